//! With too much to send, the budget holds, near objects stay smooth, and none starves.

use crate::overload::{self, BUDGET, OBJECTS, move_all};
use crate::rig::*;
use fyrox_naia_core::{NetId, session::ServerConfig};

#[test]
fn near_objects_stay_smooth_and_none_starves_at_16_kb_a_second() {
    let outcome = overload::play();
    assert!((BUDGET * 9 / 10..=BUDGET * 21 / 20).contains(&outcome.bytes_per_second));
    // Three ticks on the way, and at most two between updates.
    assert!(outcome.near_age <= 5);
    assert!(outcome.far_age <= 300);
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

#[test]
fn an_object_that_fills_a_datagram_does_not_stop_the_updates_of_a_small_budget() {
    for width in (225..265).step_by(5) {
        let mut rig = Rig::new(ServerConfig {
            budget_bytes_per_s: 16_000,
            ..ServerConfig::default()
        });
        rig.join(link(20, 0, 0.0));
        let (mut random, mut lanes) = (fastrand::Rng::with_seed(1), vec![0; width]);
        rig.spawn(NetId(1), &lanes);
        rig.run(3000, |server, _| {
            lanes.fill_with(|| random.i32(..));
            server.set_lanes(NetId(1), &lanes);
        });
        rig.idle(600);
        assert!(
            rig.players[0].lanes(NetId(1)) == Some(&lanes),
            "{width} lanes"
        );
    }
}

#[test]
fn a_tiny_budget_is_kept_by_updating_less_often() {
    for budget in [1000, 3000] {
        let mut rig = Rig::new(ServerConfig {
            budget_bytes_per_s: budget,
            ..ServerConfig::default()
        });
        let player = rig.join(link(150, 0, 0.0));
        rig.players[0].sends_input = true;
        (0..100).for_each(|id| rig.spawn(NetId(id), &[0; 3]));
        rig.run(900, move_all);
        let before = rig.server.stats(player).unwrap().bytes_out;
        rig.run(1200, move_all);
        let per_second = (rig.server.stats(player).unwrap().bytes_out - before) / 20;
        // Pings and QUIC's acknowledgements come on top.
        assert!(
            per_second < u64::from(budget) + 600,
            "{per_second} of {budget}"
        );
        let newest = rig.players[0].client.track(NetId(99)).unwrap().newest().0;
        assert!(rig.server.tick().since(newest) < 300);
    }
}
