//! The wire format stays as it is, and no bytes make a decoder panic.

use fyrox_naia_core::state::fuzz;

fn hex(bytes: &[u8]) -> String {
    let line = |bytes: &[u8]| {
        bytes
            .iter()
            .map(|byte| format!("{byte:02x}"))
            .collect::<String>()
            + "\n"
    };
    bytes.chunks(32).map(line).collect()
}

/// If this has to change, old and new builds cannot play together: raise `VERSION` in
/// `link/greeting.rs`, and update `docs/wire-format.md`.
#[test]
fn golden_bytes() {
    let transcript = fuzz::transcript();
    let actual = format!(
        "to client\n{}to server\n{}",
        hex(&transcript.to_client),
        hex(&transcript.to_server)
    );
    assert!(
        actual.lines().eq(include_str!("golden.txt").lines()),
        "the bytes are now:\n{actual}"
    );
}

#[test]
fn a_transcript_replays() {
    let transcript = fuzz::transcript();
    assert_eq!(fuzz::client(&transcript.to_client).unwrap(), transcript);
    assert_eq!(fuzz::server(&transcript.to_server).unwrap(), transcript);
}

pub(crate) fn damage(valid: &[u8], seed: u64) -> Vec<u8> {
    let mut random = fastrand::Rng::with_seed(seed);
    let mut bytes = valid.to_vec();
    for _ in 0..random.usize(1..4) {
        let at = random.usize(..bytes.len());
        match random.u8(..4) {
            0 => bytes[at] ^= 1 << random.u8(..8),
            1 => bytes[at] = random.u8(..),
            2 => bytes[at..]
                .iter_mut()
                .take(random.usize(1..10))
                .for_each(|byte| *byte = 0xff),
            _ => bytes[at..]
                .iter_mut()
                .take(random.usize(1..10))
                .for_each(|byte| *byte = random.u8(..4)),
        }
    }
    bytes
}

#[test]
fn damaged_packets_are_refused_or_survived() {
    let transcript = fuzz::transcript();
    for (feed, valid) in [
        (fuzz::client as fn(&[u8]) -> _, &transcript.to_client),
        (fuzz::server, &transcript.to_server),
    ] {
        let refused = (0..10_000)
            .filter(|&seed| feed(&damage(valid, seed)).is_err())
            .count();
        assert!((1_000..9_000).contains(&refused), "{refused} were refused");
    }
}
