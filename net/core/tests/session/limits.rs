//! A peer that passes a limit is disconnected with its name, and the others play on.

use crate::rig::*;
use fyrox_naia_core::link::LinkClient;
use fyrox_naia_core::session::*;
use fyrox_naia_core::socket::{Conditions, MemoryWire};
use fyrox_naia_core::state::*;
use fyrox_naia_core::{DisconnectReason, Limits, NetId, PlayerId};
use std::time::Duration;

const PLAYER: PlayerId = PlayerId(0);

fn limited(change: impl FnOnce(&mut Limits)) -> Rig {
    let mut config = ServerConfig::default();
    change(&mut config.limits);
    let mut rig = Rig::new(config);
    rig.join(Conditions::CLEAN);
    rig
}

fn departures(rig: &Rig) -> Vec<(PlayerId, DisconnectReason)> {
    let left = |event: &ServerEvent| {
        if let ServerEvent::Left { player, reason } = event {
            Some((*player, reason.clone()))
        } else {
            None
        }
    };
    rig.events.iter().filter_map(left).collect()
}

fn flood(reliable: bool) -> Rig {
    let mut rig = limited(|limits| limits.rpcs_per_second = 100);
    for _ in 0..120 {
        for _ in 0..10 {
            let _ = rig.players[0]
                .client
                .send(message(None, reliable, b"again"));
        }
        rig.idle(1);
    }
    rig
}

#[test]
fn too_many_reliable_messages_end_the_connection() {
    assert_eq!(
        departures(&flood(true)),
        [(
            PLAYER,
            DisconnectReason::OverLimit("rpcs_per_second".into())
        )]
    );
}

#[test]
fn too_many_unreliable_messages_are_dropped_and_counted() {
    let rig = flood(false);
    assert_eq!(departures(&rig), []);
    assert!(
        (250..310).contains(&rig.events.len()),
        "{}",
        rig.events.len()
    );
    assert!(
        rig.server
            .refusals()
            .iter()
            .any(|&(cause, count)| cause == "unreliable_over_rate" && count > 800)
    );
}

#[test]
fn a_client_that_stops_reading_is_dropped_when_its_queue_is_full() {
    let mut rig = limited(|limits| limits.queue_bytes = 100_000);
    let other = rig.join(Conditions::CLEAN);
    rig.players[0].stalled = true;
    rig.run(120, |server, _| {
        let _ = server.send(PLAYER, message(None, true, &[0; 2000]));
        server.send(other, message(None, true, &[0; 2000])).unwrap();
    });
    rig.idle(10);
    assert_eq!(
        departures(&rig),
        [(PLAYER, DisconnectReason::OverLimit("queue_bytes".into()))]
    );
    assert_eq!(rig.players[1].events.len(), 120);
}

#[test]
fn a_malformed_packet_ends_only_its_senders_connection() {
    let mut rig = Rig::with_player(Conditions::CLEAN);
    let socket = rig.network.connect(
        rig.server.local_addr().unwrap(),
        &MemoryWire::new(Conditions::CLEAN),
    );
    let mut raw = LinkClient::new(
        Box::new(socket),
        vec![9, 0, 0, 0],
        None,
        Duration::from_secs(10),
        rig.now,
    );
    for _ in 0..60 {
        raw.receive(rig.now);
        raw.send(&[0, 0, 0, 0xff]);
        raw.flush(rig.now);
        rig.idle(1);
    }
    assert_eq!(
        departures(&rig),
        [(
            PlayerId(9),
            DisconnectReason::Malformed("a packet is cut short".into())
        )]
    );
    assert!(rig.server.stats(PLAYER).is_some());
}

#[test]
fn calls_over_a_limit_are_refused() {
    let mut rig = limited(|limits| {
        (limits.message_bytes, limits.objects, limits.message_depth) = (100, 1, 2)
    });
    let too_large = Err(SessionError::TooLarge {
        bytes: 101,
        limit: 100,
    });
    assert_eq!(
        rig.server.send(PLAYER, message(None, true, &[0; 101])),
        too_large
    );
    assert_eq!(
        rig.players[0].client.send(message(None, false, &[0; 101])),
        too_large
    );

    let slots = vec![Slot {
        delivery: Delivery::Reliable,
        owner_only: false,
    }];
    let layout = rig.server.add_layout(Layout {
        body: None,
        lanes: Vec::new(),
        slots,
    });
    let mut spawn = |id, lanes: &[i32]| {
        rig.server.spawn(
            NetId(id),
            layout,
            ObjectInfo::default(),
            Interest::Everyone,
            lanes,
            vec![Value::Unit],
        )
    };
    assert_eq!(spawn(1, &[0]), Err(SessionError::LayoutMismatch(NetId(1))));
    assert_eq!(spawn(1, &[]), Ok(()));
    assert_eq!(spawn(1, &[]), Err(SessionError::DuplicateObject(NetId(1))));
    assert_eq!(
        spawn(2, &[]),
        Err(SessionError::TooManyObjects { limit: 1 })
    );
    let deep = (0..3).fold(Value::Unit, |inner, _| Value::List(vec![inner]));
    assert_eq!(
        rig.server.set_slot(NetId(1), 0, deep),
        Err(SessionError::TooDeep { limit: 2 })
    );
    assert_eq!(
        rig.server.set_slot(NetId(1), 0, Value::Bytes(vec![0; 99])),
        too_large
    );
}
