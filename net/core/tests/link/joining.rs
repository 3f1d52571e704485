//! How connections begin and end, on virtual time.

use crate::rig::{BAD, Rig, SECOND, STEP};
use fyrox_naia_core::{
    DisconnectReason::{self, *},
    link::{LinkClient, LinkConfig, MAX_GREETING},
    socket::{Conditions, MemoryWire},
};

#[test]
fn takes_three_round_trips() {
    let mut rig = Rig::memory(LinkConfig::default());
    rig.join(Conditions::CLEAN.with_latency_ms(200));
    assert!(rig.now < SECOND * 7 / 10, "{:?}", rig.now);
    assert_eq!(rig.players[0].welcome.as_deref(), Some(&b"hello"[..]));
}

#[test]
fn works_on_a_terrible_link() {
    let terrible = BAD.with_latency_ms(1000).with_loss_percent(25.0);
    let mut rig = Rig::memory(LinkConfig::default());
    let players: Vec<_> = (0..20)
        .map(|seed| rig.add(terrible.with_seed(seed)))
        .collect();
    rig.run(SECOND * 60);
    assert!(players.into_iter().all(|index| rig.outcome(index).is_ok()));
    assert_eq!((rig.peers.len(), rig.gone.len()), (20, 0));
}

#[test]
fn the_longest_greetings_arrive_whole() {
    let mut rig = Rig::memory(LinkConfig::default());
    for length in [0, MAX_GREETING, MAX_GREETING + 1] {
        let hello: Vec<u8> = (0..length).map(|index| (index % 251) as u8).collect();
        let socket = rig.socket(&MemoryWire::new(BAD));
        let index = rig.add_link(LinkClient::new(
            socket,
            hello.clone(),
            None,
            SECOND * 10,
            rig.now,
        ));
        match rig.outcome(index) {
            Ok(()) => assert_eq!(rig.players[index].welcome, Some(hello)),
            Err(reason) => assert!(
                length > MAX_GREETING && matches!(reason, OverLimit(_)),
                "{reason}"
            ),
        }
    }
    assert_eq!(rig.peers.len(), 2);
}

#[test]
fn a_refusal_gives_its_reason_as_one_plain_line() {
    let mut rig = Rig::memory(LinkConfig::default());
    rig.accepts = false;
    rig.add(BAD);
    rig.until(|rig| !rig.asking.is_empty());
    rig.server
        .refuse(rig.asking[0], Mismatch("tank\n\x1b[2Jé".into()));
    assert_eq!(rig.end_of(0), Mismatch("tank  [2Jé".into()));
    assert_eq!((rig.gone.len(), rig.refusals("game")), (1, 1));
}

#[test]
fn last_packets_come_before_the_end() {
    let mut rig = Rig::memory(LinkConfig::default());
    let kicked = rig.join(Conditions::CLEAN);
    rig.join(Conditions::CLEAN);
    rig.server.send(kicked, b"out");
    rig.server.disconnect(kicked, Kicked("idle".into()));
    rig.players[1].link.send(b"bye");
    rig.players[1].link.disconnect(Left);
    rig.step();
    assert_eq!(rig.players[0].packets, [b"out"]);
    assert_eq!(rig.players[0].ended, Some(Kicked("idle".into())));
    assert_eq!(rig.packets, [b"bye"]);
    assert_eq!(rig.gone, [Kicked("idle".into()), Left]);
}

#[test]
fn a_shutdown_reaches_everyone() {
    let mut rig = Rig::memory(LinkConfig::default());
    rig.join(BAD);
    rig.server.shutdown(ServerClosed);
    rig.add(BAD);
    assert_eq!([rig.end_of(0), rig.end_of(1)], [ServerClosed, ServerClosed]);
}

#[test]
fn silence_ends_both_sides_at_the_setting() {
    let timeout = SECOND * 3;
    let mut rig = Rig::memory(LinkConfig {
        timeout,
        ..LinkConfig::default()
    });
    let wire = MemoryWire::default();
    rig.add_link(LinkClient::new(
        rig.socket(&wire),
        Vec::new(),
        None,
        timeout,
        rig.now,
    ));
    rig.run(SECOND);
    rig.server.send(rig.peers[0], b"last");
    rig.players[0].link.send(b"last");
    rig.step();
    wire.set_cut(true);
    rig.run(timeout - STEP);
    assert_eq!((rig.gone.len(), &rig.players[0].ended), (0, &None));
    rig.run(STEP * 2);
    assert_eq!(rig.gone, [TimedOut]);
    assert_eq!(rig.players[0].ended, Some(TimedOut));
}

#[test]
fn an_idle_connection_outlives_the_other_sides_short_timeout() {
    for (on_server, on_client) in [(SECOND / 2, SECOND * 10), (SECOND * 10, SECOND / 2)] {
        let mut rig = Rig::memory(LinkConfig {
            timeout: on_server,
            ..LinkConfig::default()
        });
        let socket = rig.socket(&MemoryWire::new(BAD));
        rig.add_link(LinkClient::new(
            socket,
            Vec::new(),
            None,
            on_client,
            rig.now,
        ));
        rig.run(SECOND * 60);
        assert_eq!((rig.outcome(0), rig.gone.len()), (Ok(()), 0));
    }
}

#[test]
fn nobody_listening_is_unreachable_within_nine_seconds() {
    let mut rig = Rig::memory(LinkConfig::default());
    let nowhere = rig
        .network
        .connect(([127, 0, 0, 1], 1).into(), &MemoryWire::default());
    rig.add_on(Box::new(nowhere), None);
    assert_eq!(
        rig.end_of(0).to_string(),
        "cannot reach the server: no answer in 8 s"
    );
    assert!(rig.now < SECOND * 9);
}

#[test]
fn a_hello_that_is_never_answered_ends() {
    let mut rig = Rig::memory(LinkConfig::default());
    rig.accepts = false;
    rig.add(Conditions::CLEAN);
    assert_eq!(rig.end_of(0), DisconnectReason::TimedOut);
    rig.step();
    assert_eq!(rig.gone, [TimedOut]);
}

#[test]
fn every_reason_arrives_as_itself() {
    let with_text = [
        Unreachable,
        Refused,
        Kicked,
        Mismatch,
        Malformed,
        OverLimit,
        Failed,
    ];
    let with_text = with_text.map(|reason| reason("why".into()));
    let mut rig = Rig::memory(LinkConfig::default());
    for (index, reason) in [Left, ServerClosed, TimedOut]
        .into_iter()
        .chain(with_text)
        .enumerate()
    {
        let peer = rig.join(Conditions::CLEAN);
        rig.server.disconnect(peer, reason.clone());
        assert_eq!(rig.end_of(index), reason);
    }
}
