//! Joining, leaving and joining again.

use crate::rig::*;
use fyrox_naia_core::session::*;
use fyrox_naia_core::socket::Conditions;
use fyrox_naia_core::{DisconnectReason, NetId, PlayerId};
use std::time::Duration;

const PLAYER: PlayerId = PlayerId(0);

fn spawned(events: &[ClientEvent]) -> Vec<u32> {
    events
        .iter()
        .filter_map(|event| {
            if let ClientEvent::Spawn { id, .. } = event {
                Some(id.0)
            } else {
                None
            }
        })
        .collect()
}

#[test]
fn a_world_of_10_000_objects_arrives_in_order_within_3_s_while_others_play_on() {
    let mut rig = Rig::with_player(Conditions::CLEAN);
    (0..10_000).for_each(|id| {
        rig.spawn(
            NetId(id),
            &[id as i32 * 100, 500, -(id as i32) * 70, 0, 0, 0, 1151],
        )
    });
    rig.until(|rig| rig.players[0].events.len() == 10_000);
    rig.connect(PlayerId(1), link(100, 10, 2.0));
    let start = rig.now;
    while rig.players[1].events.len() <= 10_000 {
        rig.step(|server, tick| server.set_lanes(NetId(0), &[tick.0 as i32; 7]));
        assert!(rig.now - start < Duration::from_secs(3));
        let (heard, _) = rig.players[0].client.track(NetId(0)).unwrap().newest();
        assert!(rig.server.tick().since(heard) <= 2 || rig.now - start < Duration::from_millis(50));
    }
    assert!(spawned(&rig.players[1].events).into_iter().eq(0..10_000));
}

#[test]
fn a_message_sent_on_joining_precedes_the_world() {
    let mut rig = Rig::new(ServerConfig::default());
    rig.spawn(NetId(1), &[0]);
    rig.connect(PLAYER, link(150, 30, 10.0));
    loop {
        rig.begin_frame();
        if !rig.events.is_empty() {
            break rig
                .server
                .send(PLAYER, message(None, true, b"level"))
                .unwrap();
        }
        rig.end_frame(|_, _| {});
    }
    rig.until(|rig| !spawned(&rig.players[0].events).is_empty());
    let events = &rig.players[0].events[..];
    assert!(matches!(
        events,
        [
            ClientEvent::Connected { .. },
            ClientEvent::Message { .. },
            ClientEvent::Spawn { .. }
        ]
    ));
}

#[test]
fn a_player_who_leaves_and_returns_sees_the_changed_world() {
    on_every_link(|conditions| {
        let mut rig = Rig::with_player(conditions);
        rig.spawn(NetId(1), &[0]);
        rig.idle(60);
        rig.players[0].client.disconnect(DisconnectReason::Left);
        rig.until(|rig| rig.events.len() == 2);
        assert!(matches!(
            rig.events[1],
            ServerEvent::Left { player: PLAYER, .. }
        ));
        rig.server.despawn(NetId(1));
        rig.spawn(NetId(2), &[0]);
        rig.connect(PLAYER, conditions);
        rig.idle(300);
        assert_eq!(spawned(&rig.players[1].events), [2]);
    });
}

#[test]
fn joining_with_a_connected_id_replaces_that_connection() {
    let mut rig = Rig::with_player(Conditions::CLEAN);
    rig.spawn(NetId(1), &[0]);
    rig.connect(PLAYER, Conditions::CLEAN);
    rig.idle(60);
    assert_eq!(rig.events, vec![ServerEvent::Joined { player: PLAYER }; 2]);
    assert!(matches!(
        rig.players[0].events.last(),
        Some(ClientEvent::Disconnected { .. })
    ));
    assert_eq!(spawned(&rig.players[1].events), [1]);
}

#[test]
fn a_kicked_player_gets_the_last_message_and_the_reason_and_leaves_once() {
    let mut rig = Rig::with_player(link(50, 0, 0.0));
    let reason = DisconnectReason::Kicked("idle".into());
    rig.server
        .send(PLAYER, message(None, true, b"bye"))
        .unwrap();
    rig.server.disconnect(PLAYER, reason.clone());
    rig.server.disconnect(PLAYER, reason.clone());
    rig.idle(60);
    assert_eq!(
        rig.events[1..],
        [ServerEvent::Left {
            player: PLAYER,
            reason: reason.clone()
        }]
    );
    assert!(
        matches!(&rig.players[0].events[..], [ClientEvent::Message { .. }, ClientEvent::Disconnected { reason: told }] if *told == reason)
    );
    assert_eq!(
        rig.players[0].client.send(message(None, true, &[])),
        Err(SessionError::NotConnected)
    );
}
