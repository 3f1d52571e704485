//! Remote objects move evenly on screen.

use crate::rig::*;
use fyrox_naia_core::NetId;
use fyrox_naia_core::socket::Conditions;
use std::time::Duration;

const ID: NetId = NetId(1);
const SPEED: f64 = 1000.0;

#[derive(Debug, Default)]
struct Watched {
    uneven_percent: f64,
    extrapolated_percent: f64,
    longest_delay: Duration,
}

fn moving(conditions: Conditions) -> Rig {
    let mut rig = Rig::with_player(conditions);
    rig.frame = Duration::from_secs(1) / 144;
    rig.spawn(ID, &[0]);
    rig.until(|rig| rig.players[0].lanes(ID).is_some());
    watch(&mut rig, 3);
    rig
}

fn watch(rig: &mut Rig, seconds: u32) -> Watched {
    let (mut watched, mut previous) = (Watched::default(), None);
    let share = 100.0 / f64::from(seconds * 144);
    for _ in 0..seconds * 144 {
        rig.step(|server, tick| server.set_lanes(ID, &[tick.0 as i32 * SPEED as i32]));
        let client = &rig.players[0].client;
        let time = client.view_time(rig.now);
        let span = client.track(ID).unwrap().around(time);
        let shown = f64::from(span.from[0])
            + f64::from(span.to[0] - span.from[0]) * f64::from(span.fraction);
        if let Some((earlier, before)) = previous.replace((time, shown)) {
            assert!(time >= earlier);
            let step: f64 = (shown - before) / (SPEED * 60.0 / 144.0);
            watched.uneven_percent += share * f64::from((step - 1.0).abs() > 0.1);
        }
        watched.extrapolated_percent += share * f64::from(span.fraction > 1.0);
        watched.longest_delay = watched
            .longest_delay
            .max(client.stats().interpolation_delay);
    }
    println!("{watched:?}");
    watched
}

#[test]
fn motion_is_even_at_144_frames_a_second_on_a_bad_link() {
    let watched = watch(&mut moving(link(150, 20, 5.0)), 120);
    assert!(watched.uneven_percent + watched.extrapolated_percent < 0.5);
    assert!(watched.longest_delay < Duration::from_millis(150));
}

#[test]
fn the_delay_is_short_on_a_clean_link() {
    let watched = watch(&mut moving(link(20, 0, 0.0)), 10);
    assert_eq!(watched.uneven_percent + watched.extrapolated_percent, 0.0);
    assert!(watched.longest_delay < Duration::from_millis(55));
}

#[test]
fn the_timeline_follows_a_round_trip_from_30_to_300_ms_and_back() {
    let mut rig = moving(link(30, 0, 0.0));
    for latency in [300, 30] {
        rig.players[0].wire.set_conditions(link(latency, 0, 0.0));
        watch(&mut rig, 7);
        let watched = watch(&mut rig, 5);
        assert_eq!(watched.uneven_percent + watched.extrapolated_percent, 0.0);
        assert!(watched.longest_delay < Duration::from_millis(60));
    }
}
