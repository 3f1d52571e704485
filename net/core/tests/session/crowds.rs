//! Many players who each see a part of the match.

use crate::rig::*;
use fyrox_naia_core::session::*;
use fyrox_naia_core::state::*;
use fyrox_naia_core::{NetId, PlayerId, Tick, Workers};
use std::collections::{BTreeMap, BTreeSet};

const RADIUS: f32 = 100.0;
const OBJECTS: u32 = 200;

/// Circles about a point of a grid, 25 m apart.
fn position(id: u32, tick: Tick) -> [f32; 3] {
    let (sin, cos) = (tick.0 as f32 / 90.0 + id as f32).sin_cos();
    [
        (id % 14) as f32 * 25.0 + sin * 20.0,
        0.0,
        (id / 14) as f32 * 25.0 + cos * 20.0,
    ]
}

fn distance(a: u32, b: u32, tick: Tick) -> f32 {
    let (a, b) = (position(a, tick), position(b, tick));
    (a[0] - b[0]).hypot(a[2] - b[2])
}

fn lanes(id: u32, tick: Tick) -> [i32; 3] {
    position(id, tick).map(|axis| quantise::scalar(axis, 0.001).unwrap())
}

fn place_all(server: &mut Server, tick: Tick) {
    for id in 0..OBJECTS {
        server.set_position(NetId(id), position(id, tick));
        server.set_lanes(NetId(id), &lanes(id, tick));
        server.set_viewpoint(PlayerId(id), Some(position(id, tick)));
    }
}

/// Each player looks from the object with its own number.
fn crowd(players: impl Iterator<Item = u32>, loss_percent: f32, workers: Workers) -> Rig {
    let mut rig = Rig::new(ServerConfig {
        workers,
        ..ServerConfig::default()
    });
    for id in players {
        let latency = if loss_percent > 0.0 { 20 + id } else { 0 };
        rig.connect(PlayerId(id), link(latency.into(), 0, loss_percent));
    }
    (0..OBJECTS).for_each(|id| {
        spawn(
            &mut rig.server,
            NetId(id),
            Interest::Radius(RADIUS),
            &[0; 3],
        )
    });
    rig.run(150, place_all);
    rig
}

fn shown(player: &Player) -> BTreeSet<u32> {
    let mut shown = BTreeSet::new();
    for event in &player.events {
        match event {
            ClientEvent::Spawn { id, .. } => assert!(shown.insert(id.0)),
            ClientEvent::Despawn { id, .. } => assert!(shown.remove(&id.0)),
            _ => {}
        }
    }
    shown
}

/// The most ticks by which a state is old: within 25 m, and beyond.
fn oldest_states(players: u32) -> [i64; 2] {
    let mut rig = crowd(60..60 + players, 0.0, |work| work());
    let mut oldest = [0; 2];
    for _ in 0..120 {
        rig.step(place_all);
        let now = rig.server.tick();
        for player in rig.players.iter().step_by(7) {
            let shown = shown(player);
            for id in 0..OBJECTS {
                let metres = distance(player.id.0, id, now);
                let is_at_the_edge = (RADIUS - 4.0..RADIUS * 1.1 + 4.0).contains(&metres);
                assert!(is_at_the_edge || shown.contains(&id) == (metres < RADIUS));
                if shown.contains(&id) {
                    let (tick, seen) = player.client.track(NetId(id)).unwrap().newest();
                    assert_eq!(seen, lanes(id, tick));
                    let oldest = &mut oldest[usize::from(metres > 25.0)];
                    *oldest = now.since(tick).max(*oldest);
                }
            }
        }
    }
    oldest
}

#[test]
fn only_in_a_large_match_far_objects_are_in_every_third_update() {
    assert_eq!(oldest_states(64), [1, 1]);
    assert_eq!(oldest_states(65), [1, 5]);
}

#[test]
fn a_crowd_that_comes_to_rest_is_seen_as_it_is() {
    let mut rig = crowd(40..110, 5.0, |work| work());
    let end = rig.server.tick();
    rig.idle(120);
    for player in &rig.players {
        let shown = shown(player);
        for id in (0..OBJECTS).filter(|id| distance(player.id.0, *id, end) < RADIUS) {
            assert!(shown.contains(&id));
            assert_eq!(player.lanes(NetId(id)).unwrap(), lanes(id, end));
        }
    }
}

#[test]
fn those_who_have_just_left_an_object_hear_of_its_end_and_those_who_have_just_come_of_its_message()
{
    let mut rig = crowd([0, 199].into_iter(), 0.0, |work| work());
    let now = rig.server.tick();
    rig.server
        .set_viewpoint(PlayerId(0), Some(position(199, now)));
    rig.server
        .set_viewpoint(PlayerId(199), Some(position(0, now)));
    (rig.server
        .send_to_each(|_| true, &message(Some(NetId(1)), true, b"hi"), Haste::Now))
    .unwrap();
    rig.server.despawn(NetId(1));
    // Another object takes its place in the server's tables.
    rig.idle(1);
    spawn(&mut rig.server, NetId(500), Interest::OwnerOnly, &[0]);
    rig.idle(4);
    let heard = |player: &Player| {
        assert!(!shown(player).contains(&1));
        (player.events.iter()).any(|event| matches!(event, ClientEvent::Message { .. }))
    };
    assert_eq!(Vec::from_iter(rig.players.iter().map(heard)), [false, true]);
}

#[test]
fn the_packets_are_the_same_for_any_number_of_threads() {
    fn threads<const COUNT: usize>(work: &(dyn Fn() + Sync)) {
        std::thread::scope(|scope| (0..COUNT).for_each(|_| drop(scope.spawn(work))));
    }
    let outcome = |workers: Workers| {
        let rig = crowd(0..130, 2.0, workers);
        let of = |player: &Player| {
            let lanes = (0..OBJECTS).map(|id| player.lanes(NetId(id)).map(<[_]>::to_vec));
            (
                player.client.stats(),
                player.events.clone(),
                Vec::from_iter(lanes),
            )
        };
        Vec::from_iter(rig.players.iter().map(of))
    };
    let alone = outcome(|work| work());
    assert!(alone.iter().all(|(_, events, _)| events.len() > 10));
    assert!(alone == outcome(threads::<2>) && alone == outcome(threads::<5>));
}

#[test]
fn in_a_large_match_inputs_come_in_half_the_packets_and_none_is_missed() {
    let [small, large] = [64, 65].map(|players| {
        let mut rig = crowd(0..players, 0.0, |work| work());
        // In a large match, naia's second server has this player.
        let last = rig.players.last_mut().unwrap();
        last.sends_input = true;
        let id = last.id;
        rig.idle(300);
        let before = rig.server.stats(id).unwrap();
        rig.run(120, |server, tick| {
            assert_eq!(server.input(id).unwrap().bytes, tick.0.to_le_bytes());
        });
        (rig.server.stats(id).unwrap().bytes_in - before.bytes_in) as f32
    });
    assert!((0.5..0.7).contains(&(large / small)), "{large} and {small}");
}

#[test]
fn a_player_who_is_the_first_on_a_further_naia_server_has_the_right_time() {
    let mut rig = crowd(0..64, 0.0, |work| work());
    rig.idle(1000);
    rig.join(link(80, 0, 0.0));
    rig.idle(300);
    let player = &rig.players[64];
    let ahead = player.client.server_time(player.now) - f64::from(rig.server.tick().0);
    assert!(ahead.abs() < 1.5, "{ahead}");
}

#[test]
fn a_large_match_loses_hardly_more_taps_than_a_small_one() {
    for loss_percent in [1.0, 5.0] {
        let [small, large] = [64, 65].map(|players| {
            let mut rig = Rig::new(ServerConfig::default());
            for id in 0..players {
                rig.connect(
                    PlayerId(id),
                    link(40, 15, loss_percent).with_seed(id.into()),
                );
                rig.players[id as usize].sends_input = true;
            }
            let (mut given, mut wrong) = (BTreeMap::new(), 0);
            for frame in 0..2400 {
                let before = Vec::from_iter(rig.players.iter().map(|it| it.client.tick()));
                let tap = |id: PlayerId| u8::from((frame + id.0).is_multiple_of(5));
                (rig.players.iter_mut()).for_each(|it| it.input = Some(vec![tap(it.id)]));
                rig.step(|server, tick| {
                    for id in (0..players).map(PlayerId).filter(|_| frame > 300) {
                        let used = server.input(id).map(|it| it.bytes[0]);
                        wrong += u32::from(used != given.remove(&(id, tick)));
                    }
                });
                for (player, before) in rig.players.iter().zip(before) {
                    let ticks = before.0 + 1..=player.client.tick().0;
                    given.extend(ticks.map(|tick| ((player.id, Tick(tick)), tap(player.id))));
                }
            }
            wrong
        });
        // Of 27,000 taps.
        assert!(large < small + 10, "{large} for {small} at {loss_percent}%");
    }
}
