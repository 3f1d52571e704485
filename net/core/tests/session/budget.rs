//! With too much to send, the budget holds, near objects stay smooth, and none starves.

use crate::rig::*;
use fyrox_naia_core::session::*;
use fyrox_naia_core::state::*;
use fyrox_naia_core::{NetId, PlayerId, Tick};

const OBJECTS: u32 = 2000;
const BUDGET: u64 = 16_000;

/// Circles about a point of a 45 by 45 grid, 10 m apart, whose middle is the origin.
fn position(id: u32, tick: Tick) -> [f32; 3] {
    let (sin, cos) = (tick.0 as f32 / 40.0 + id as f32).sin_cos();
    [
        (id % 45) as f32 * 10.0 - 220.0 + sin * 2.0,
        0.0,
        (id / 45) as f32 * 10.0 - 220.0 + cos * 2.0,
    ]
}

fn move_all(server: &mut Server, tick: Tick) {
    for id in 0..OBJECTS {
        server.set_position(NetId(id), position(id, tick));
        server.set_lanes(
            NetId(id),
            &position(id, tick).map(|axis| quantise::scalar(axis, 0.001).unwrap()),
        );
    }
}

#[test]
fn near_objects_stay_smooth_and_none_starves_at_16_kb_a_second() {
    let mut rig = Rig::new(ServerConfig {
        budget_bytes_per_s: BUDGET as u32,
        ..ServerConfig::default()
    });
    let player: PlayerId = rig.join(link(100, 0, 0.0));
    rig.players[0].sends_input = true;
    rig.server.set_viewpoint(player, Some([0.0; 3]));
    (0..OBJECTS).for_each(|id| rig.spawn(NetId(id), &[0; 3]));
    let own = NetId(0);
    rig.server.set_info(
        own,
        ObjectInfo {
            controller: Some(player),
            ..ObjectInfo::default()
        },
    );
    rig.run(900, move_all);

    let before = rig.server.stats(player).unwrap().bytes_out;
    let (mut near_age, mut far_age) = (0, 0);
    for _ in 0..600 {
        rig.step(move_all);
        let age = |id| {
            rig.server
                .tick()
                .since(rig.players[0].client.track(NetId(id)).unwrap().newest().0)
        };
        for id in 0..OBJECTS {
            let [x, _, z] = position(id, Tick(0));
            let oldest = if x.hypot(z) < 20.0 || id == own.0 {
                &mut near_age
            } else {
                &mut far_age
            };
            *oldest = age(id).max(*oldest);
        }
    }
    let stats = rig.server.stats(player).unwrap();
    let per_second = (stats.bytes_out - before) / 10;
    println!("{per_second} bytes/s; the oldest near state is {near_age} ticks, and far {far_age}");
    assert!(
        (BUDGET * 9 / 10..=BUDGET * 21 / 20).contains(&per_second) && stats.updates_deferred > 0
    );
    // Three ticks on the way, and at most two between updates.
    assert!(near_age <= 5);
    assert!(far_age <= 300);
}

#[test]
fn a_world_at_rest_costs_under_500_bytes_a_second() {
    let mut rig = Rig::with_player(link(20, 0, 0.0));
    (0..OBJECTS).for_each(|id| rig.spawn(NetId(id), &[0; 3]));
    rig.run(60, move_all);
    rig.idle(60);
    let before = rig.players[0].client.stats().bytes_in;
    let rest = rig.server.tick() - 60;
    rig.run(600, |server, _| move_all(server, rest));
    assert!(rig.players[0].client.stats().bytes_in - before < 5000);
}
