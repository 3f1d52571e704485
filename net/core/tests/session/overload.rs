//! A player with far more to be sent than its budget allows, for a test and a benchmark.

use crate::rig::*;
use fyrox_naia_core::session::*;
use fyrox_naia_core::state::*;
use fyrox_naia_core::{NetId, PlayerId, Tick};

pub(crate) const OBJECTS: u32 = 2000;
pub(crate) const BUDGET: u64 = 16_000;

/// Circles about a point of a 45 by 45 grid, 10 m apart, whose middle is the origin.
fn position(id: u32, tick: Tick) -> [f32; 3] {
    let (sin, cos) = (tick.0 as f32 / 40.0 + id as f32).sin_cos();
    [
        (id % 45) as f32 * 10.0 - 220.0 + sin * 2.0,
        0.0,
        (id / 45) as f32 * 10.0 - 220.0 + cos * 2.0,
    ]
}

pub(crate) fn move_all(server: &mut Server, tick: Tick) {
    for id in 0..OBJECTS {
        server.set_position(NetId(id), position(id, tick));
        server.set_lanes(
            NetId(id),
            &position(id, tick).map(|axis| quantise::scalar(axis, 0.001).unwrap()),
        );
    }
}

pub(crate) struct Outcome {
    pub(crate) bytes_per_second: u64,
    /// The oldest that a state got, in ticks: within 20 m or the player's own, and of the others.
    pub(crate) near_age: i64,
    pub(crate) far_age: i64,
}

pub(crate) fn play() -> Outcome {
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
    assert!(stats.updates_deferred > 0, "the budget was enough");
    Outcome {
        bytes_per_second: (stats.bytes_out - before) / 10,
        near_age,
        far_age,
    }
}
