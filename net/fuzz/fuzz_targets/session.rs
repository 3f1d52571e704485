//! Our own decoders: changed packets reach a server or a client in the middle of a match.

#![no_main]

use fyrox_naia_core::state::fuzz::{self, Transcript};
use fyrox_naia_fuzz::Script;
use std::sync::LazyLock;

static HONEST: LazyLock<Transcript> = LazyLock::new(fuzz::transcript);

/// Runs the script over a transcript: packets that each follow their length as a varint.
fn changed(mut honest: &[u8], mut script: Script) -> Vec<u8> {
    let mut output = Vec::new();
    loop {
        let (length, rest) = match honest {
            [low @ 0..0x80, rest @ ..] => (usize::from(*low), rest),
            [low, high, rest @ ..] => (usize::from(low & 0x7f) | usize::from(*high) << 7, rest),
            _ => return output,
        };
        let packet;
        (packet, honest) = rest.split_at(length);
        for mut packet in script.apply(packet.to_vec()) {
            packet.truncate(fyrox_naia_core::link::MAX_SERVER_PAYLOAD);
            match packet.len() {
                short @ 0..0x80 => output.push(short as u8),
                long => output.extend([long as u8 | 0x80, (long >> 7) as u8]),
            }
            output.extend(packet);
        }
    }
}

libfuzzer_sys::fuzz_target!(|input: &[u8]| {
    let [choice, rest @ ..] = input else { return };
    // An error is a clean disconnection. Only a panic, a hang or a huge allocation is a finding.
    match choice % 8 {
        0..3 => drop(fuzz::client(&changed(&HONEST.to_client, Script::new(rest)))),
        3..5 => drop(fuzz::server(&changed(&HONEST.to_server, Script::new(rest)))),
        5 => drop(fuzz::client(rest)),
        6 => drop(fuzz::server(rest)),
        _ => drop(fuzz::pack(rest)),
    }
});
