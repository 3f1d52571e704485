//! No datagram, from a client or from a server, ends the process or disturbs another player.

use crate::rig::Rig;
use fyrox_naia_core::{
    DisconnectReason::{self, *},
    link::LinkConfig,
    socket::{ClientSocket, Conditions, MemoryWire, SocketEvent},
};
use naia_shared::{
    BitWriter, PacketType, Serde, StandardHeader, UnsignedVariableInteger,
    handshake::HandshakeHeader,
};
use std::time::Duration;

type Tamper = Box<dyn FnMut(&mut Vec<u8>) + Send>;

/// A socket that changes the datagrams of one direction.
struct Tampered {
    inner: Box<dyn ClientSocket>,
    to_server: bool,
    tamper: Tamper,
}

impl ClientSocket for Tampered {
    fn poll(&mut self, now: Duration) -> Option<SocketEvent> {
        let mut event = self.inner.poll(now)?;
        if let (SocketEvent::Datagram(bytes), false) = (&mut event, self.to_server) {
            (self.tamper)(bytes);
        }
        Some(event)
    }

    fn send(&mut self, datagram: &[u8], now: Duration) {
        let mut bytes = datagram.to_vec();
        if self.to_server {
            (self.tamper)(&mut bytes);
        }
        self.inner.send(&bytes, now);
    }

    fn close(&mut self, reason: &DisconnectReason, now: Duration) {
        self.inner.close(reason, now);
    }
}

/// Plays beside an honest player, and gives how the tampered connection ended, if it did.
fn play(
    to_server: bool,
    tamper: impl FnMut(&mut Vec<u8>) + Send + 'static,
) -> Option<DisconnectReason> {
    const STEPS: usize = 250;
    let mut rig = Rig::memory(LinkConfig::default());
    let honest = rig.join(Conditions::CLEAN);
    let inner = rig.socket(&MemoryWire::default());
    rig.add_on(
        Box::new(Tampered {
            inner,
            to_server,
            tamper: Box::new(tamper),
        }),
        None,
    );
    for step in 0..STEPS {
        rig.server.send(honest, b"fine");
        if let (Some(peer), 0) = (rig.peers.get(1), step % 25) {
            rig.server.send(*peer, b"down");
            if step % 50 == 0 {
                rig.server.send(*peer, b"trailing");
            }
            rig.players[1].link.send(b"up");
        }
        rig.step();
        assert!(rig.players[1].link.server_time(rig.now).is_finite());
    }
    assert_eq!(
        (rig.players[0].packets.len(), &rig.players[0].ended),
        (STEPS, &None)
    );
    rig.players[1].ended.clone()
}

/// Replaces every datagram from the `first` on.
fn replace_from(mut first: u32, with: Vec<u8>) -> impl FnMut(&mut Vec<u8>) + Send {
    move |bytes| match first {
        0 => bytes.clone_from(&with),
        _ => first -= 1,
    }
}

fn packet(kind: PacketType, write: impl FnOnce(&mut BitWriter)) -> Vec<u8> {
    let mut writer = BitWriter::new();
    StandardHeader::new(kind, 0, 0, 0).ser(&mut writer);
    write(&mut writer);
    [&[0], &*writer.to_bytes()].concat()
}

#[test]
fn packets_that_end_bare_naia_end_only_the_connection() {
    let huge_token = packet(PacketType::Handshake, |writer| {
        HandshakeHeader::Disconnect.ser(writer);
        UnsignedVariableInteger::<9>::new(1u64 << 50).ser(writer);
    });
    let all_ones = packet(PacketType::Data, |writer| [u64::MAX; 4].ser(writer));
    let cut_ping = packet(PacketType::Ping, |_| {});
    for datagram in [
        huge_token,
        all_ones,
        cut_ping,
        vec![],
        vec![9],
        vec![0; 2000],
        vec![2, 0],
        vec![2, 0, 0, 9, 0, 1],
    ] {
        for (to_server, first) in [(true, 0), (true, 6), (false, 0), (false, 6)] {
            let ended = play(to_server, replace_from(first, datagram.clone()));
            assert!(
                matches!(ended, Some(Malformed(_))),
                "{datagram:?}: {ended:?}"
            );
        }
    }
}

#[test]
fn only_a_server_may_send_packets_past_naia() {
    let trailed = || replace_from(6, vec![2, 0, 0, 1, 0, 7]);
    assert_eq!(play(false, trailed()), None);
    assert_eq!(
        play(true, trailed()),
        Some(Malformed("an unknown kind of datagram".into()))
    );
}

#[test]
fn another_version_is_named() {
    let ended = play(true, replace_from(0, vec![1, 9, 0]));
    assert_eq!(
        ended,
        Some(Mismatch(
            "network protocol 9 cannot play with protocol 6".into()
        ))
    );
}

#[test]
fn damaged_datagrams_never_panic() {
    let mut refused = 0;
    for seed in 0..1000 {
        let mut random = fastrand::Rng::with_seed(seed);
        let ended = play(seed % 2 == 0, move |bytes| {
            let at = random.usize(..bytes.len());
            match random.u8(..24) {
                0..4 => bytes[at] ^= 1 << random.u8(..8),
                4 => bytes.truncate(at),
                5 => random.fill(&mut bytes[at..]),
                6 => bytes[at..].fill(0xff),
                7 => bytes.extend_from_within(at..),
                _ => {}
            }
        });
        refused += u32::from(matches!(ended, Some(Malformed(_))));
    }
    // Both kinds of damage occurred: what the guard refuses, and what it lets naia read.
    assert!((300..990).contains(&refused), "{refused}");
}
