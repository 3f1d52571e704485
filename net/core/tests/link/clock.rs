//! The server's ticks, and the client's estimate of them.

use crate::rig::{BAD, Rig, SECOND};
use fyrox_naia_core::{
    Tick,
    link::{LinkConfig, LinkServer},
    socket::{Conditions, NoSocket},
};
use std::time::Duration;

fn alone(tick_rate: u32) -> LinkServer {
    let config = LinkConfig {
        tick_rate,
        ..LinkConfig::default()
    };
    LinkServer::new(Box::new(NoSocket), config, Tick(7), Duration::ZERO)
}

#[test]
fn the_long_run_rate_is_exact() {
    for rate in [1, 60, 144, 1000] {
        let mut server = alone(rate);
        for frame in 0..=10_000 {
            while server
                .next_tick(Duration::from_millis(13) * frame)
                .is_some()
            {}
        }
        assert_eq!(server.tick(), Tick(7 + rate * 130));
    }
}

#[test]
fn a_rounded_period_gives_one_tick_a_step() {
    let mut server = alone(60);
    for step in 1..1000 {
        let now = SECOND / 60 * step;
        assert_eq!(
            [server.next_tick(now), server.next_tick(now)],
            [Some(Tick(7 + step)), None]
        );
    }
}

#[test]
fn catching_up_is_capped() {
    let mut server = alone(60);
    assert_eq!(
        std::iter::from_fn(|| server.next_tick(SECOND * 30)).count(),
        16
    );
    assert!(server.until_next_tick(SECOND * 30) <= SECOND / 59);
}

/// The estimate less the truth, in ticks.
fn error(rig: &Rig) -> f64 {
    let truth = f64::from(rig.server.tick().0) + f64::from(rig.server.tick_fraction(rig.now));
    rig.players[0]
        .link
        .server_time(rig.now.mul_f64(rig.players[0].speed))
        - truth
}

#[test]
fn the_estimate_holds_through_drift_and_naias_wraps() {
    for speed in [0.9998, 1.0002] {
        let mut rig = Rig::memory_from(LinkConfig::default(), Tick(3_000_000_000));
        rig.add(BAD);
        rig.players[0].speed = speed;
        rig.run(SECOND * 5);
        // naia's ticks wrap after 18 minutes and its clock after 70.
        for _ in 0..75 * 60 {
            rig.run(SECOND);
            assert!(error(&rig).abs() < 2.0, "{} at {:?}", error(&rig), rig.now);
        }
    }
}

#[test]
fn a_late_joiner_learns_the_rate_and_the_tick() {
    let mut rig = Rig::memory(LinkConfig {
        tick_rate: 144,
        ..LinkConfig::default()
    });
    rig.run(SECOND * 600);
    rig.join(Conditions::CLEAN.with_latency_ms(100));
    assert_eq!(rig.players[0].link.tick_rate(), 144);
    assert!(error(&rig).abs() < 1.0, "{}", error(&rig));
}

#[test]
fn the_estimate_recovers_from_a_stalled_server() {
    let mut rig = Rig::memory(LinkConfig::default());
    rig.join(Conditions::CLEAN.with_latency_ms(100));
    rig.run(SECOND * 10);
    rig.server_runs = false;
    rig.run(SECOND * 5);
    rig.server_runs = true;
    rig.run(SECOND / 2);
    assert!(error(&rig).abs() < 1.0, "{}", error(&rig));
    rig.run(SECOND);
    let rtt = rig.players[0].link.stats().rtt;
    assert!(rtt < SECOND / 5, "{rtt:?}");
}
