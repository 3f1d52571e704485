//! A slow link gives fewer updates, never old ones.

use crate::rig::*;
use crate::slow_link::{SlowLink, lead, stall};
use fyrox_naia_core::session::{Haste, ServerConfig};
use fyrox_naia_core::socket::Conditions;
use fyrox_naia_core::state::ClientEvent;
use fyrox_naia_core::{NetId, PlayerId};
use std::time::Duration;

const fn ms(milliseconds: u64) -> Duration {
    Duration::from_millis(milliseconds)
}

/// `longest_queue` holds up to 128 kbit/s, where one packet is much of it. Faster links must keep under 100 ms.
fn check_slow_link(route: Conditions, upload: usize, longest_queue: Duration) {
    let mut free = SlowLink::new(route);
    free.upload = upload;
    free.play(3.0);
    let full = free.play(2.0).rates;
    let mut failures = Vec::new();
    for kbit in [64, 128, 256, 1000] {
        let mut game = SlowLink::new(route.with_bandwidth_kbit(kbit));
        game.upload = upload;
        game.play(15.0);
        let outcome = game.play(15.0);
        let back = game.recover(route, full);
        println!("{kbit} kbit/s: {outcome:.0?}, back in {back:.1} s to {full:.0?}");
        let carried = f64::from(kbit) * 125.0 * f64::from(1.0 - route.loss);
        let longest = if kbit <= 128 { longest_queue } else { ms(100) };
        let checks = [
            ("queue", outcome.queues.iter().all(|it| *it < longest)),
            (
                "age",
                outcome.near_age.max(outcome.upload_age) < ms(230) + route.latency / 2,
            ),
            ("inputs", outcome.missed_inputs <= 4),
            (
                "use",
                (0..2).all(|way| outcome.rates[way] > 0.7 * carried.min(full[way])),
            ),
            ("recovery", back <= 1.8 + 5.0 * route.latency.as_secs_f64()),
        ];
        failures.extend(checks.iter().filter(|it| !it.1).map(|it| (kbit, it.0)));
    }
    assert_eq!(failures, []);
}

#[test]
fn the_queue_stays_short_and_the_link_is_used() {
    check_slow_link(link(40, 0, 0.0), 0, ms(100));
}

#[test]
fn that_holds_both_ways() {
    check_slow_link(link(40, 0, 0.0), 2400, ms(120));
}

#[test]
fn that_holds_on_a_long_uneven_route() {
    check_slow_link(link(100, 10, 1.0).with_seed(1), 0, ms(130));
}

#[test]
fn jitter_does_not_keep_the_rate_down_once_the_link_is_fast_again() {
    for seed in 0..10 {
        let route = link(100 + seed, 10, 1.0).with_seed(seed);
        let mut game = SlowLink::new(route.with_bandwidth_kbit(128));
        game.play(8.0);
        let back = game.recover(route, [0.0, 97_000.0]);
        assert!(back < 3.0, "{back} s with seed {seed}");
    }
}

#[test]
fn a_link_is_used_at_a_low_send_rate_too() {
    for (send_rate, kbit) in [(10, 64), (10, 256), (20, 128), (60, 128)] {
        let config = ServerConfig {
            send_rate,
            ..ServerConfig::default()
        };
        let mut game = SlowLink::on(config, link(40, 0, 0.0).with_bandwidth_kbit(kbit));
        game.play(15.0);
        let outcome = game.play(10.0);
        println!("{send_rate} a second at {kbit} kbit/s: {outcome:.0?}");
        assert!(outcome.rates[1] > 0.7 * 125.0 * f64::from(kbit));
        // An update is sent at once, and so is itself a queue as long as the time between two.
        assert!(outcome.queues[1] < ms(2500 / u64::from(send_rate)).max(ms(100)));
    }
}

#[test]
fn loss_and_jitter_alone_hold_nothing_back() {
    for route in [link(40, 0, 10.0), link(150, 30, 10.0), link(200, 20, 1.0)] {
        for seed in 0..2 {
            let mut game = SlowLink::new(route.with_seed(seed));
            let deferred = |rig: &Rig| rig.server.stats(PlayerId(0)).unwrap().updates_deferred;
            game.play(3.0);
            let before = deferred(&game.rig);
            game.play(20.0);
            assert_eq!(deferred(&game.rig), before, "{route:?}");
        }
    }
}

#[test]
fn a_longer_route_is_not_taken_for_a_queue_for_long() {
    let mut game = SlowLink::new(link(30, 0, 0.0));
    game.play(3.0);
    let full = game.play(1.0).rates[1];
    game.rig.players[0].wire.set_conditions(link(300, 0, 0.0));
    game.play(5.0);
    assert!(game.play(1.0).rates[1] > full);
}

#[test]
fn a_link_that_slows_down_is_followed() {
    let route = link(40, 0, 0.0);
    let mut game = SlowLink::new(route);
    game.play(3.0);
    game.rig.players[0]
        .wire
        .set_conditions(route.with_bandwidth_kbit(256));
    let worst = game.play(3.0).queues[1];
    let later = game.play(3.0);
    assert!(
        worst < ms(1000) && later.queues[1] < ms(100),
        "{worst:?} {later:?}"
    );
}

#[test]
fn what_is_only_shown_is_left_out_and_not_late() {
    let mut rig = Rig::with_player(link(40, 0, 0.0).with_bandwidth_kbit(64));
    rig.spawn(NetId(1), &[0]);
    rig.run(1200, |server, _| {
        let bang = message(Some(NetId(1)), true, &[7; 300]);
        server
            .send_to_each(|_| true, &bang, Haste::Fleeting)
            .unwrap();
    });
    let Some(ClientEvent::Message { tick, .. }) = rig.players[0].events.last() else {
        panic!("nothing was shown");
    };
    let age = rig.server.tick().since(*tick);
    assert!(age < 30, "{age} ticks");
}

#[test]
fn the_input_delay_is_back_within_a_second_of_a_stall() {
    for (route, start) in [
        (link(40, 0, 0.0), 300),
        (link(40, 0, 0.0), 301),
        (link(150, 0, 0.0), 303),
    ] {
        for input in [None, Some(vec![1])] {
            let mut rig = Rig::with_player(route);
            (rig.players[0].sends_input, rig.players[0].input) = (true, input);
            rig.idle(start);
            let usual = lead(&rig);
            stall(&mut rig, route);
            rig.idle(60);
            assert!(
                (lead(&rig) - usual).abs() < 1.0,
                "{} for {usual}",
                lead(&rig)
            );
        }
    }
}
