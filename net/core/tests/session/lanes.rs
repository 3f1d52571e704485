//! Lanes arrive exactly, and rest is known as rest.

use crate::rig::*;
use fyrox_naia_core::session::*;
use fyrox_naia_core::socket::Conditions;
use fyrox_naia_core::state::*;
use fyrox_naia_core::{NetId, Tick};

const ID: NetId = NetId(1);

fn at(rig: &Rig, time: f64) -> f64 {
    let span = rig.players[0].client.track(ID).unwrap().around(time);
    f64::from(span.from[0]) + f64::from(span.to[0] - span.from[0]) * f64::from(span.fraction)
}

#[test]
fn every_state_that_a_client_has_is_one_that_the_server_had() {
    on_every_link(|conditions| {
        let mut rig = Rig::with_player(conditions);
        let mut random = fastrand::Rng::with_seed(conditions.seed);
        let kinds = [
            (LaneKind::Smooth, 3),
            (LaneKind::Rotation, 4),
            (LaneKind::Discrete, 2),
        ];
        let lanes = kinds
            .into_iter()
            .flat_map(|(kind, count)| lanes_of(kind, count))
            .collect();
        let layout = rig.server.add_layout(Layout {
            body: None,
            lanes,
            slots: Vec::new(),
        });
        let id = |index: usize| NetId(index as u32 * 7 + 3);
        let mut world = vec![[0i32; 9]; 120];
        for (index, lanes) in world.iter().enumerate() {
            rig.server
                .spawn(
                    id(index),
                    layout,
                    ObjectInfo::default(),
                    Interest::Everyone,
                    lanes,
                    Vec::new(),
                )
                .unwrap();
        }
        let mut history = std::collections::BTreeMap::new();
        for step in 0..900 {
            rig.step(|server, tick| {
                for (index, lanes) in world.iter_mut().enumerate() {
                    let moving = step < 780 && (step / (index + 1)) % 2 == 0;
                    for lane in lanes.iter_mut().filter(|_| moving) {
                        *lane = match random.u8(..40) {
                            0 => random.i32(..),
                            1 => [i32::MIN, i32::MAX, 0][random.usize(..3)],
                            _ if index % 3 == 0 => *lane,
                            _ => lane.wrapping_add(random.i32(20..30)),
                        };
                    }
                    server.set_lanes(id(index), lanes);
                }
                history.insert(tick, world.clone());
            });
            for (index, _) in world.iter().enumerate() {
                if let Some((tick, lanes)) =
                    rig.players[0].client.track(id(index)).map(Track::newest)
                {
                    assert_eq!(
                        lanes, history[&tick][index],
                        "object {index} at tick {tick}"
                    );
                }
            }
        }
        for (index, lanes) in world.iter().enumerate() {
            let track = rig.players[0].client.track(id(index)).unwrap();
            assert_eq!(track.newest().1, lanes);
            assert!(track.at_rest_since().is_some());
        }
    });
}

#[test]
fn objects_of_a_hundred_layouts_share_chunks() {
    let mut rig = Rig::with_player(link(60, 10, 5.0));
    let mut random = fastrand::Rng::with_seed(4);
    let kinds = [LaneKind::Smooth, LaneKind::Discrete, LaneKind::Rotation];
    // Runs of one kind, so that quaternions come whole, side by side and cut short.
    let layouts = Vec::from_iter((0..100).map(|_| {
        let runs = (0..3).flat_map(|_| lanes_of(kinds[random.usize(..3)], random.usize(1..10)));
        let lanes = Vec::from_iter(runs);
        let (count, slots) = (lanes.len(), Vec::new());
        (
            rig.server.add_layout(Layout {
                body: None,
                lanes,
                slots,
            }),
            count,
        )
    }));
    let mut world = Vec::from_iter((0..300).map(|id| {
        let (layout, count) = layouts[random.usize(..layouts.len())];
        let (info, lanes) = (ObjectInfo::default(), vec![0; count]);
        let spawned = (rig.server).spawn(
            NetId(id),
            layout,
            info,
            Interest::Everyone,
            &lanes,
            Vec::new(),
        );
        spawned.map(|()| lanes).unwrap()
    }));
    rig.run(90, |server, _| {
        for (id, lanes) in (0..).zip(&mut world) {
            lanes
                .iter_mut()
                .for_each(|lane| *lane += random.i32(-3..3).max(0));
            server.set_lanes(NetId(id), lanes);
        }
    });
    rig.idle(60);
    for (id, lanes) in (0..).zip(&world) {
        assert_eq!(
            rig.players[0].lanes(NetId(id)),
            Some(&lanes[..]),
            "object {id}"
        );
    }
}

#[test]
fn a_late_joiner_sees_objects_where_they_came_to_rest() {
    on_every_link(|conditions| {
        let mut rig = Rig::new(ServerConfig::default());
        rig.spawn(ID, &[0, 0]);
        rig.run(100, |server, tick| {
            server.set_lanes(ID, &[tick.0 as i32, 2_000_000_000])
        });
        rig.join(conditions);
        rig.until(|rig| !rig.players[0].events.is_empty());
        assert!(
            matches!(&rig.players[0].events[..], [ClientEvent::Spawn { lanes, .. }] if lanes == &[100, 2_000_000_000])
        );
    });
}

#[test]
fn a_new_object_moves_before_its_spawn_is_acknowledged() {
    let mut rig = Rig::with_player(link(300, 0, 0.0));
    rig.idle(30);
    rig.spawn(ID, &[0]);
    rig.run(16, |server, tick| server.set_lanes(ID, &[tick.0 as i32]));
    let [
        ClientEvent::Spawn {
            tick: spawned,
            lanes,
            ..
        },
    ] = &rig.players[0].events[..]
    else {
        panic!("no spawn")
    };
    assert_eq!(lanes, &[spawned.0 as i32]);
    assert!(rig.players[0].lanes(ID).unwrap()[0] >= lanes[0] + 4);
}

#[test]
fn motion_after_rest_starts_evenly() {
    on_every_link(|conditions| {
        for pause in [200, 201] {
            let mut rig = Rig::with_player(conditions);
            rig.spawn(ID, &[0]);
            rig.idle(pause);
            let start = rig.server.tick();
            rig.run(40, |server, tick| {
                server.set_lanes(ID, &[tick.since(start) as i32 * 100])
            });
            for step in -20..40 {
                let ticks = f64::from(step) / 2.0;
                assert!(
                    (at(&rig, f64::from(start.0) + ticks) - ticks.max(0.0) * 100.0).abs() < 0.01,
                    "at {ticks}"
                );
            }
        }
    });
}

#[test]
fn a_stopped_object_rests_in_place_though_its_last_updates_are_lost() {
    let mut rig = Rig::with_player(link(100, 0, 0.0));
    rig.spawn(ID, &[0]);
    rig.run(60, |server, tick| server.set_lanes(ID, &[tick.0 as i32]));
    rig.players[0].wire.set_cut(true);
    rig.run(10, |server, _| server.set_lanes(ID, &[-5]));
    rig.players[0].wire.set_cut(false);
    rig.idle(60);
    assert_eq!(at(&rig, 1e6), -5.0);
}

#[test]
fn an_object_changes_after_40_000_idle_ticks_across_tick_65_535() {
    let mut rig = Rig::new(ServerConfig {
        first_tick: Tick(30_000),
        ..ServerConfig::default()
    });
    rig.join(link(150, 30, 10.0));
    rig.spawn(ID, &[1]);
    rig.idle(40_000);
    rig.server.set_lanes(ID, &[2]);
    rig.until(|rig| rig.players[0].lanes(ID) == Some(&[2]));
    let behind = f64::from(rig.server.tick().0) - rig.players[0].client.view_time(rig.now);
    assert!((4.0..16.0).contains(&behind), "{behind}");
}

#[test]
fn resting_objects_are_confirmed_to_a_player_who_sends_input() {
    let mut rig = Rig::with_player(Conditions::CLEAN);
    rig.players[0].sends_input = true;
    rig.spawn(ID, &[7]);
    rig.idle(200);
    let (tick, lanes) = rig.players[0].client.track(ID).unwrap().newest();
    assert_eq!(lanes, [7]);
    assert!(rig.server.tick().since(tick) <= 2);
    assert_eq!(rig.players[0].client.bytes_of(ID), 0);
}

#[test]
fn an_object_larger_than_a_packet_keeps_up() {
    on_every_link(|conditions| {
        let mut rig = Rig::with_player(conditions);
        let mut random = fastrand::Rng::with_seed(1);
        let mut lanes = vec![0; 500];
        rig.spawn(ID, &lanes);
        rig.run(120, |server, _| {
            lanes.fill_with(|| random.i32(..));
            server.set_lanes(ID, &lanes);
        });
        rig.idle(180);
        let track = rig.players[0].client.track(ID).unwrap();
        assert_eq!(track.newest().1, lanes);
        assert!(track.at_rest_since().is_some());
    });
}

#[test]
fn clients_that_share_chunks_get_exact_states_and_only_their_own_secrets() {
    const OBJECTS: u32 = 400;
    // Enough for the chunks to be shortened.
    const PLAYERS: usize = 24;
    let lanes_at = |id: u32, tick: Tick| {
        let mut random = fastrand::Rng::with_seed(u64::from(id) << 32 | u64::from(tick.0));
        [random.i32(0..5000), random.i32(1..5000)]
    };
    on_every_link(|conditions| {
        let mut rig = Rig::new(ServerConfig::default());
        let players = Vec::from_iter((0..PLAYERS).map(|_| rig.join(conditions)));
        let mut lanes = lanes_of(LaneKind::Smooth, 2);
        lanes[1].owner_only = true;
        let layout = rig.server.add_layout(Layout {
            body: None,
            lanes,
            slots: Vec::new(),
        });
        let owner_of = |id: u32| id.is_multiple_of(50).then(|| players[id as usize / 50 % 6]);
        for id in 0..OBJECTS {
            let info = ObjectInfo {
                owner: owner_of(id),
                ..ObjectInfo::default()
            };
            rig.server
                .spawn(
                    NetId(id),
                    layout,
                    info,
                    Interest::Everyone,
                    &[0; 2],
                    Vec::new(),
                )
                .unwrap();
        }
        for step in 0..300 {
            rig.step(|server, tick| {
                (0..OBJECTS).for_each(|id| server.set_lanes(NetId(id), &lanes_at(id, tick)))
            });
            for player in rig.players.iter().filter(|_| step >= 240) {
                for id in 0..OBJECTS {
                    let (tick, lanes) = player.client.track(NetId(id)).unwrap().newest();
                    let [open, secret] = lanes_at(id, tick);
                    let owns = owner_of(id) == Some(player.id);
                    assert_eq!(lanes, [open, if owns { secret } else { 0 }], "object {id}");
                    assert!(rig.server.tick().since(tick) < 60, "object {id} is stale");
                }
            }
        }
    });
}
