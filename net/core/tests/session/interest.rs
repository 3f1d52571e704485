//! A client is sent only what it may see.

use crate::rig::*;
use fyrox_naia_core::socket::Conditions;
use fyrox_naia_core::state::*;
use fyrox_naia_core::{NetId, PlayerId};

const ID: NetId = NetId(1);
const PLAYER: PlayerId = PlayerId(0);

fn settle(rig: &mut Rig) -> Vec<&'static str> {
    rig.idle(4);
    let name = |event| match event {
        ClientEvent::Spawn { .. } => "spawn",
        ClientEvent::Despawn { .. } => "despawn",
        _ => "other",
    };
    rig.players[0].events.drain(..).map(name).collect()
}

#[test]
fn a_radius_does_not_flicker_whichever_side_moves() {
    for viewer_moves in [false, true] {
        let mut rig = Rig::with_player(Conditions::CLEAN);
        spawn(&mut rig.server, ID, Interest::Radius(100.0), &[0]);
        for (distance, expected) in [
            (500.0, None),
            (101.0, None),
            (99.0, Some("spawn")),
            (109.0, None),
            (99.0, None),
            (111.0, Some("despawn")),
            (101.0, None),
            (0.0, Some("spawn")),
            (1e30, Some("despawn")),
        ] {
            let (object, viewer) = if viewer_moves {
                (0.0, distance)
            } else {
                (distance, 0.0)
            };
            rig.server.set_position(ID, [object - 3.0, 5.0, 0.0]);
            rig.server
                .set_viewpoint(PLAYER, Some([viewer - 3.0, 5.0, 0.0]));
            assert_eq!(settle(&mut rig), Vec::from_iter(expected), "at {distance}");
        }
    }
}

#[test]
fn listed_objects_and_their_messages_reach_only_those_listed() {
    let mut rig = Rig::with_player(Conditions::CLEAN);
    spawn(&mut rig.server, ID, Interest::Listed, &[0]);
    for (visible, expected) in [
        (false, &[][..]),
        (true, &["spawn", "other"]),
        (false, &["despawn"]),
    ] {
        rig.server.set_visible(ID, PLAYER, visible);
        rig.server
            .send(PLAYER, message(Some(ID), true, b"secret"))
            .unwrap();
        assert_eq!(settle(&mut rig), expected);
        assert_eq!(rig.server.sees(PLAYER, ID), visible);
        rig.events.clear();
        rig.players[0]
            .client
            .send(message(Some(ID), true, b"touch"))
            .unwrap();
        rig.idle(4);
        assert_eq!(rig.events.len(), usize::from(visible));
    }
    assert!(
        rig.server
            .refusals()
            .contains(&("message_for_unseen_object", 2))
    );
}

#[test]
fn owner_only_data_follows_the_owner_and_costs_others_nothing() {
    on_every_link(|conditions| {
        let mut rig = Rig::with_player(conditions);
        rig.join(conditions);
        let layout = rig.server.add_layout(Layout {
            body: None,
            lanes: [false, true]
                .map(|owner_only| Lane {
                    kind: LaneKind::Smooth,
                    owner_only,
                })
                .into(),
            slots: vec![Slot {
                delivery: Delivery::ReliableDelta,
                owner_only: true,
            }],
        });
        let owned_by = |player| ObjectInfo {
            owner: Some(PlayerId(player)),
            ..ObjectInfo::default()
        };
        rig.server
            .spawn(
                ID,
                layout,
                owned_by(0),
                Interest::Everyone,
                &[1, 2],
                vec![Value::Int(3)],
            )
            .unwrap();
        rig.run(60, |server, tick| server.set_lanes(ID, &[1, tick.0 as i32]));
        rig.server.set_lanes(ID, &[1, 5]);
        rig.server.set_slot(ID, 0, Value::Int(4)).unwrap();
        rig.idle(120);
        assert_eq!(
            (rig.players[0].lanes(ID), rig.players[1].lanes(ID)),
            (Some(&[1, 5][..]), Some(&[1, 0][..]))
        );
        assert_eq!(rig.players[1].client.bytes_of(ID), 0);
        assert!(
            matches!(&rig.players[1].events[..], [ClientEvent::Spawn { slots, .. }] if slots == &[Value::Unit])
        );

        rig.server.set_info(ID, owned_by(1));
        rig.idle(120);
        assert_eq!(
            (rig.players[0].lanes(ID), rig.players[1].lanes(ID)),
            (Some(&[1, 0][..]), Some(&[1, 5][..]))
        );
        assert!(matches!(
            rig.players[0].events.last(),
            Some(ClientEvent::Slot {
                value: Value::Unit,
                ..
            })
        ));
        assert!(matches!(
            rig.players[1].events.last(),
            Some(ClientEvent::Slot {
                value: Value::Int(4),
                ..
            })
        ));
    });
}

#[test]
fn a_player_who_is_forgotten_keeps_no_viewpoint_and_is_on_no_list() {
    let mut rig = Rig::with_player(Conditions::CLEAN);
    let (server, gone) = (&mut rig.server, PlayerId(7));
    spawn(server, NetId(1), Interest::Listed, &[]);
    spawn(server, NetId(2), Interest::Radius(10.0), &[]);
    server.set_position(NetId(2), [0.0; 3]);
    for player in [PlayerId(0), gone] {
        server.set_visible(NetId(1), player, true);
        server.set_viewpoint(player, Some([0.0; 3]));
    }
    server.forget_player(gone);
    let seen = |player| [1, 2].map(|id| server.sees(player, NetId(id)));
    assert_eq!([seen(PlayerId(0)), seen(gone)], [[true; 2], [false; 2]]);
}

#[test]
fn the_rest_of_a_crowded_cell_is_found_after_many_despawn() {
    let mut rig = Rig::with_player(Conditions::CLEAN);
    let mut ids = Vec::from_iter((0..1000).map(NetId));
    for &id in &ids {
        spawn(&mut rig.server, id, Interest::Radius(10.0), &[0]);
        rig.server.set_position(id, [1.0; 3]);
    }
    rig.idle(4);
    fastrand::Rng::with_seed(1).shuffle(&mut ids);
    let (gone, kept) = ids.split_at(900);
    gone.iter().for_each(|&id| rig.server.despawn(id));
    rig.server.set_viewpoint(PlayerId(0), Some([0.0; 3]));
    rig.idle(30);
    let has = |id: &NetId| rig.players[0].lanes(*id).is_some();
    assert!(kept.iter().all(has) && !gone.iter().any(has));
}
