//! Passwords and limits.

use crate::rig::{Rig, SECOND};
use fyrox_naia_core::{
    DisconnectReason::{self, *},
    Limits,
    link::{LinkConfig, MAX_PAYLOAD},
    socket::{Conditions, MemoryWire},
};

fn limited(change: impl FnOnce(&mut Limits)) -> Rig {
    let mut config = LinkConfig::default();
    change(&mut config.limits);
    Rig::memory(config)
}

fn try_from(rig: &mut Rig, ip: &str, password: Option<&str>) -> Result<(), DisconnectReason> {
    let socket = rig.socket(&MemoryWire::default().with_ip(ip.parse().unwrap()));
    let index = rig.add_on(socket, password);
    rig.outcome(index)
}

fn refused(text: &str) -> Result<(), DisconnectReason> {
    Err(Refused(text.into()))
}

#[test]
fn guesses_are_limited_by_address_for_a_minute() {
    let config = LinkConfig {
        password: Some("sesame".into()),
        ..LinkConfig::default()
    };
    assert!(!format!("{config:?}").contains("sesame"));
    let rig = &mut Rig::memory(config);
    assert_eq!(
        try_from(rig, "192.0.2.1", None),
        refused("a password is needed")
    );
    for _ in 0..5 {
        assert_eq!(
            try_from(rig, "192.0.2.1", Some("sesam")),
            refused("wrong password")
        );
    }
    let blocked = try_from(rig, "192.0.2.1", Some("sesame"));
    assert_eq!(blocked, refused("too many wrong passwords; wait a minute"));
    assert_eq!(try_from(rig, "192.0.2.2", Some("sesame")), Ok(()));
    rig.run(SECOND * 60);
    assert_eq!(try_from(rig, "192.0.2.1", Some("sesame")), Ok(()));
    assert_eq!((rig.refusals("password"), rig.gone.len()), (6, 0));
}

#[test]
fn a_full_server_has_room_again_when_someone_leaves() {
    let rig = &mut limited(|limits| limits.players = 1);
    rig.join(Conditions::CLEAN);
    assert_eq!(
        try_from(rig, "127.0.0.1", None),
        refused("the server is full")
    );
    rig.players[0].link.disconnect(Left);
    assert_eq!(try_from(rig, "127.0.0.1", None), Ok(()));
    assert_eq!(rig.refusals("players"), 1);
}

#[test]
fn one_address_is_a_host_or_an_ipv6_network_but_never_loopback() {
    let rig = &mut limited(|limits| limits.connections_per_address = 1);
    for ip in [
        "192.0.2.1",
        "2001:db8::1",
        "2001:db8:0:1::1",
        "127.0.0.1",
        "127.0.0.1",
    ] {
        assert_eq!(try_from(rig, ip, None), Ok(()), "{ip}");
    }
    for ip in ["192.0.2.1", "::ffff:192.0.2.1", "2001:db8::2"] {
        assert_eq!(
            try_from(rig, ip, None),
            refused("too many connections from your address")
        );
    }
}

#[test]
fn pending_handshakes_are_limited() {
    let rig = &mut limited(|limits| limits.pending_handshakes = 1);
    rig.join(Conditions::CLEAN);
    rig.accepts = false;
    rig.add(Conditions::CLEAN);
    assert_eq!(
        try_from(rig, "127.0.0.1", None),
        refused("too many players are joining at once")
    );
    assert_eq!(rig.asking.len(), 1);
}

#[test]
fn a_flood_ends_only_its_sender() {
    for (length, excess) in [(0, "2000 packets"), (MAX_PAYLOAD, "524288 bytes")] {
        let mut rig = Rig::memory(LinkConfig::default());
        rig.join(Conditions::CLEAN);
        rig.join(Conditions::CLEAN);
        rig.until(|rig| {
            (0..100).for_each(|_| rig.players[0].link.send(&vec![0; length]));
            rig.players[0].ended.is_some()
        });
        assert_eq!(
            rig.gone,
            [OverLimit(format!("more than {excess} a second"))]
        );
    }
}

#[test]
fn packets_that_waited_for_a_stalled_server_are_no_flood() {
    let mut rig = limited(|limits| limits.packets_per_second = 250);
    rig.join(Conditions::CLEAN);
    rig.server_runs = false;
    for _ in 0..1000 {
        rig.players[0].link.send(b"input");
        rig.step();
    }
    rig.server_runs = true;
    rig.step();
    assert_eq!((rig.packets.len(), rig.gone.len()), (1000, 0));
}
