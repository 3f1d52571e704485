//! Bytes from server to client, with naia, QUIC, UDP and IP headers. See `docs/performance.md`.

#[cfg(feature = "bench-cubes")]
mod cubes;
#[path = "../harness/mod.rs"]
mod harness;
#[path = "../../tests/session/slow_link.rs"]
mod slow_link;

use fyrox_naia_core::socket::Conditions;
use harness::motion::{self, Motion};
use harness::{Bench, print, rig, rig::link};
use slow_link::SlowLink;

const UPDATES_PER_SECOND: u32 = 20;
const TICKS_PER_UPDATE: u32 = 60 / UPDATES_PER_SECOND;
const WARM_UP_TICKS: u32 = 60;
const SECONDS: u32 = 30;

/// Also returns the number of objects.
fn bytes_per_second(mut motion: Motion, conditions: Conditions) -> (f64, usize) {
    let first = motion();
    let mut bench = Bench::new(UPDATES_PER_SECOND, [conditions], &first);
    let sent = |bench: &Bench| {
        bench
            .rig
            .server
            .stats(bench.rig.players[0].id)
            .unwrap()
            .bytes_out
    };
    for _ in 0..WARM_UP_TICKS {
        bench.step(&motion());
    }
    let before = sent(&bench);
    let mut arrived = 0.0;
    for _ in 0..SECONDS * 60 {
        bench.step(&motion());
        if bench.checked_tick().0.is_multiple_of(TICKS_PER_UPDATE) {
            arrived += bench.check();
        }
    }
    let arrived = arrived / f64::from(SECONDS * UPDATES_PER_SECOND);
    assert!(
        arrived >= 1.0 - 2.0 * f64::from(conditions.loss),
        "only {arrived} of the states arrived"
    );
    (
        (sent(&bench) - before) as f64 / f64::from(SECONDS),
        first.len(),
    )
}

fn per_object(name: &str, motion: impl Fn() -> Motion) {
    for (suffix, conditions) in [("", link(20, 0, 0.0)), ("_lossy", link(100, 0, 2.0))] {
        let (bytes, objects) = bytes_per_second(motion(), conditions);
        let per_update = bytes / f64::from(UPDATES_PER_SECOND) / objects as f64;
        print(
            &format!("{name}{suffix}"),
            per_update,
            "bytes/object/update",
        );
    }
}

/// 700 moving objects behind a router's queue. With `upload`, the player has too much to send as well.
fn slow_links(suffix: &str, route: Conditions, upload: usize) {
    let start = |conditions| {
        let mut game = SlowLink::new(conditions);
        game.upload = upload;
        game
    };
    let mut free = start(route);
    free.play(3.0);
    let full = free.play(2.0).rates;
    for kbit in [64, 256, 1000] {
        let mut game = start(route.with_bandwidth_kbit(kbit));
        let (joining, outcome) = (game.play(15.0), game.play(60.0));
        let ms = |time: std::time::Duration| time.as_secs_f64() * 1e3;
        let used = outcome.rates[1] / full[1].min(f64::from(kbit) * 125.0);
        for (name, value, unit) in [
            (
                "queue_ms",
                ms(outcome.queues[0].max(outcome.queues[1])),
                "ms",
            ),
            (
                "joining_queue_ms",
                ms(joining.queues[0].max(joining.queues[1])),
                "ms",
            ),
            ("near_age_ms", ms(outcome.near_age), "ms"),
            ("missed_inputs", outcome.missed_inputs as f64, "ticks"),
            ("used_percent", 100.0 * used, "%"),
            ("recovery_s", game.recover(route, full), "s"),
        ] {
            print(&format!("slow_{kbit}{suffix}_{name}"), value, unit);
        }
    }
}

fn stall() {
    let route = link(40, 0, 0.0);
    let mut rig = rig::Rig::with_player(route);
    rig.players[0].sends_input = true;
    rig.idle(300);
    let usual = slow_link::lead(&rig);
    slow_link::stall(&mut rig, route);
    rig.idle(60);
    print(
        "stall_extra_lead_after_1s",
        slow_link::lead(&rig) - usual,
        "ticks",
    );
}

fn main() {
    per_object("bytes_y", || motion::sine_on_y(500));
    per_object("bytes_all_axes", || motion::sine_on_all_axes(500));
    per_object("bytes_wander", || motion::wander(500));
    per_object("bytes_random", || motion::unpredictable(500));
    #[cfg(feature = "bench-cubes")]
    per_object("bytes_cubes", cubes::tumbling);
    print(
        "bytes_idle_per_s",
        bytes_per_second(motion::at_rest(10_000), link(20, 0, 0.0)).0,
        "bytes/s",
    );
    slow_links("", link(40, 0, 0.0), 0);
    slow_links("_both_ways", link(40, 0, 0.0), 2400);
    slow_links("_uneven", link(100, 10, 1.0), 0);
    stall();
}
