//! The clocks find each other again, whoever stalls and however often.

use crate::rig::*;
use fyrox_naia_core::{NetId, PlayerId};

const PLAYER: PlayerId = PlayerId(0);

fn playing(latency_ms: u64, with_motion: bool) -> Rig {
    let mut rig = Rig::with_player(link(latency_ms, 0, 0.0));
    rig.players[0].sends_input = true;
    if with_motion {
        rig.spawn(NetId(1), &[0]);
    }
    run(&mut rig, 300);
    rig
}

fn run(rig: &mut Rig, frames: u32) {
    for _ in 0..frames {
        rig.step(|server, tick| server.set_lanes(NetId(1), &[tick.0 as i32]));
    }
}

/// Time passes, and only the client runs, on every `every`th frame.
fn stall_server(rig: &mut Rig, frames: u32, every: u32) {
    for frame in 1..=frames {
        rig.now += rig.frame;
        rig.players[0].stalled = frame % every != 0;
        rig.run_clients();
    }
    rig.players[0].stalled = false;
}

fn lead(rig: &Rig) -> i64 {
    rig.players[0].client.tick().since(rig.server.tick())
}

/// After `frames`, every input is in time with little to spare, and the view is just behind.
#[track_caller]
fn assert_in_step_after(rig: &mut Rig, frames: u32) {
    run(rig, frames);
    rig.run(60, |server, tick| {
        server.set_lanes(NetId(1), &[tick.0 as i32]);
        let input = server.input(PLAYER);
        assert!(input.is_some_and(|input| !input.repeated), "{input:?}");
    });
    let player = &rig.players[0];
    let behind = f64::from(rig.server.tick().0) - player.client.view_time(player.now);
    assert!((1.0..20.0).contains(&behind), "the view is {behind} behind");
    assert!(lead(rig) < 35, "the lead is {}", lead(rig));
}

#[test]
fn repeated_stalls_do_not_add_up() {
    // Frames in a stall, and between two of the client's own in it.
    for (stall, every) in [(30, 31), (18, 19), (300, 301), (30, 1), (54, 18), (54, 5)] {
        for (latency_ms, with_motion) in [(0, true), (150, true), (150, false)] {
            println!("{stall} frames, every {every}, {latency_ms} ms, motion {with_motion}");
            let mut rig = playing(latency_ms, with_motion);
            for _ in 0..50 {
                stall_server(&mut rig, stall, every);
                run(&mut rig, 2);
                assert!(lead(&rig) < 110, "the lead is {}", lead(&rig));
            }
            assert_in_step_after(&mut rig, 120);
        }
    }
}

#[test]
fn a_client_does_not_run_far_ahead_of_a_server_that_stalls_alone() {
    for with_motion in [true, false] {
        let mut rig = playing(80, with_motion);
        stall_server(&mut rig, 8 * 60, 1);
        assert!(lead(&rig) < 90, "the lead is {}", lead(&rig));
        assert_in_step_after(&mut rig, 120);
        assert_eq!(rig.players[0].client.stats().clock_resyncs, 1);
        assert!((7700..7800).contains(&rig.server.time_lost().as_millis()));
    }
}

#[test]
fn every_tick_of_a_cut_counts_as_a_missed_input() {
    for (ticks, with_motion) in [(30, true), (100, false), (300, true), (300, false)] {
        let mut rig = playing(80, with_motion);
        let counts = |rig: &Rig| {
            [
                rig.server.stats(PLAYER).unwrap(),
                rig.players[0].client.stats(),
            ]
        };
        let before = counts(&rig);
        rig.players[0].wire.set_cut(true);
        run(&mut rig, ticks);
        if ticks == 300 {
            assert!(
                counts(&rig)[0].inputs_missed > 280,
                "none counted during the cut"
            );
        }
        rig.players[0].wire.set_cut(false);
        assert_in_step_after(&mut rig, 20);
        for (before, after) in before.into_iter().zip(counts(&rig)) {
            let missed = after.inputs_missed - before.inputs_missed;
            assert!(missed.abs_diff(ticks.into()) < 15, "{missed} of {ticks}");
            let used = after.inputs_used - before.inputs_used;
            assert!(used.abs_diff(80) < 15, "{used} used");
        }
    }
}

#[test]
fn a_pause_in_input_is_not_missed_and_stops_no_clock() {
    for with_motion in [true, false] {
        let mut rig = playing(80, with_motion);
        let before = rig.server.stats(PLAYER).unwrap().inputs_missed;
        rig.players[0].sends_input = false;
        for _ in 0..600 {
            run(&mut rig, 1);
            assert!(lead(&rig) > 0);
        }
        rig.players[0].sends_input = true;
        assert_in_step_after(&mut rig, 10);
        assert_eq!(rig.server.stats(PLAYER).unwrap().inputs_missed, before);
    }
}

#[test]
fn a_client_that_stalls_alone_is_in_step_at_once() {
    for frames in [20, 40, 300] {
        let mut rig = playing(80, true);
        rig.players[0].stalled = true;
        run(&mut rig, frames);
        rig.players[0].stalled = false;
        run(&mut rig, 1);
        let player = &rig.players[0];
        let behind = f64::from(rig.server.tick().0) - player.client.view_time(player.now);
        // The server sends less to a client that does not answer, so its newest word may be two ticks older.
        assert!(behind < 12.0, "the view is {behind} behind");
        assert_in_step_after(&mut rig, 10);
        assert_eq!(rig.players[0].client.stats().clock_resyncs, 0);
    }
}
