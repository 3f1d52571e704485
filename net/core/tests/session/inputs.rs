//! Inputs reach the server in time for their tick, and little earlier.

use crate::rig::*;
use fyrox_naia_core::socket::Conditions;
use fyrox_naia_core::{PlayerId, Tick};
use std::time::Duration;

const PLAYER: PlayerId = PlayerId(0);

fn playing(conditions: Conditions, frames_per_second: u32) -> Rig {
    let mut rig = Rig::with_player(conditions);
    rig.frame = Duration::from_secs(1) / frames_per_second;
    rig.players[0].sends_input = true;
    rig.idle(300);
    rig
}

/// The ticks without their own input, and the mean wait of the others' inputs.
fn play(rig: &mut Rig, ticks: u32) -> (u32, f32) {
    let waited = |rig: &Rig| {
        rig.server
            .stats(PLAYER)
            .map(|stats| stats.input_wait_ticks * stats.inputs_used as f32)
            .unwrap()
    };
    let (before, mut missed) = (waited(rig), 0);
    rig.run(ticks, |server, tick| {
        match server.input(PLAYER).filter(|input| !input.repeated) {
            Some(input) => assert_eq!(input.bytes, tick.0.to_le_bytes()),
            None => missed += 1,
        }
    });
    (missed, (waited(rig) - before) / (ticks - missed) as f32)
}

#[test]
fn inputs_wait_at_most_two_ticks_on_a_clean_link() {
    for (latency, frames_per_second) in [
        (0, 60),
        (20, 60),
        (150, 60),
        (0, 144),
        (150, 144),
        (75, 1000),
    ] {
        let (missed, wait) = play(&mut playing(link(latency, 0, 0.0), frames_per_second), 1800);
        assert!(
            missed == 0 && wait <= 2.0,
            "{latency} ms, {frames_per_second} frames/s: missed {missed}, waited {wait}"
        );
    }
}

#[test]
fn under_half_a_percent_are_missed_on_a_bad_link() {
    for (seed, frames_per_second) in [(1, 60), (2, 144), (3, 30)] {
        let (missed, wait) = play(
            &mut playing(link(150, 20, 5.0).with_seed(seed), frames_per_second),
            12_000,
        );
        println!("{frames_per_second} frames/s: missed {missed}, waited {wait}");
        assert!(missed < 60 && wait < 6.0);
    }
}

#[test]
fn the_lead_follows_a_round_trip_from_30_to_300_ms_and_back() {
    let mut rig = playing(link(30, 0, 0.0), 60);
    rig.players[0].wire.set_conditions(link(300, 0, 0.0));
    assert!(play(&mut rig, 60).0 < 40);
    assert_eq!(play(&mut rig, 600).0, 0);
    rig.players[0].wire.set_conditions(link(30, 0, 0.0));
    assert_eq!(play(&mut rig, 420).0, 0);
    let (missed, wait) = play(&mut rig, 300);
    assert!(
        missed == 0 && wait <= 2.01,
        "missed {missed}, waited {wait}"
    );
}

#[test]
fn inputs_are_on_time_again_after_either_side_stalls() {
    let mut rig = playing(link(80, 0, 0.0), 60);
    rig.players[0].stalled = true;
    rig.idle(300);
    rig.players[0].stalled = false;
    rig.idle(30);
    assert_eq!(play(&mut rig, 120).0, 0);
    for _ in 0..300 {
        rig.now += rig.frame;
        rig.run_clients();
    }
    rig.idle(480);
    let (missed, wait) = play(&mut rig, 120);
    assert!(
        missed == 0 && wait <= 2.01,
        "missed {missed}, waited {wait}"
    );
    let player = &rig.players[0];
    let behind = f64::from(rig.server.tick().0) - player.client.view_time(player.now);
    assert!((2.0..10.0).contains(&behind), "{behind}");
}

#[test]
fn the_last_input_is_repeated_briefly() {
    let mut rig = playing(Conditions::CLEAN, 60);
    rig.players[0].sends_input = false;
    let last = rig.players[0].client.tick();
    rig.run(60, |server, tick| {
        let expected =
            (tick <= last + 15).then(|| (tick.min(last).0.to_le_bytes().to_vec(), tick > last));
        assert_eq!(
            server
                .input(PLAYER)
                .map(|input| (input.bytes.to_vec(), input.repeated)),
            expected
        );
    });
}

#[test]
fn sending_inputs_faster_gains_nothing() {
    let mut rig = Rig::with_player(Conditions::CLEAN);
    let mut next = rig.server.tick() + 2;
    for _ in 0..120 {
        for _ in 0..3 {
            rig.players[0]
                .client
                .send_input(next, &next.0.to_le_bytes(), 0.0);
            next = next + 1;
        }
        rig.step(|server, tick| {
            if let Some(input) = server.input(PLAYER) {
                assert!(Tick(u32::from_le_bytes(input.bytes.try_into().unwrap())) <= tick);
            }
        });
    }
    assert!((100..=120).contains(&rig.server.stats(PLAYER).unwrap().inputs_used));
}

#[test]
fn a_large_input_and_its_view_time_arrive() {
    let mut rig = Rig::with_player(Conditions::CLEAN);
    let due = rig.server.tick() + 5;
    rig.players[0]
        .client
        .send_input(due, &[7; 4096], f64::from(due.0) - 9.25);
    rig.idle(5);
    let input = rig.server.input(PLAYER).unwrap();
    assert_eq!(
        (input.bytes, input.view_time),
        (&[7; 4096][..], f64::from(due.0) - 9.25)
    );
}

#[test]
fn inputs_lost_before_a_pause_do_not_raise_the_lead_after_it() {
    let mut rig = playing(link(80, 0, 0.0), 60);
    rig.players[0].wire.set_cut(true);
    rig.idle(3);
    rig.players[0].sends_input = false;
    rig.players[0].wire.set_cut(false);
    rig.idle(300);
    rig.players[0].sends_input = true;
    rig.idle(30);
    let (missed, wait) = play(&mut rig, 120);
    assert!(missed == 0 && wait < 3.0, "missed {missed}, waited {wait}");
}
