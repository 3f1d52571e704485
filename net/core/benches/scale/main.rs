//! The server's time and memory as a match grows, as a player joins, and as one misbehaves.
//! See `docs/performance.md`.

mod flood;
#[path = "../harness/mod.rs"]
mod harness;
#[path = "../../tests/session/overload.rs"]
mod overload;

use flood::{Flood, Flooder};
use fyrox_naia_core::PlayerId;
use harness::motion::{self, Motion};
use harness::{Bench, median, print, rig, rig::link, varied_links};
use peak_alloc::PeakAlloc;
use std::time::Duration;

#[global_allocator]
static HEAP: PeakAlloc = PeakAlloc;

fn milliseconds(time: Duration) -> f64 {
    time.as_secs_f64() * 1e3
}

/// A match at 30 updates a second in which every client sends input, once its histories are full.
fn running(mut motion: Motion, clients: usize) -> (Bench, Motion) {
    let mut bench = Bench::new(30, varied_links(clients, 1.0), &motion());
    bench
        .rig
        .players
        .iter_mut()
        .for_each(|player| player.sends_input = true);
    for _ in 0..150 {
        bench.step(&motion());
    }
    (bench, motion)
}

/// The megabytes that dropping the server frees.
fn server_megabytes(bench: Bench) -> f64 {
    let before = HEAP.current_usage();
    drop(bench.rig.server);
    (before - HEAP.current_usage()) as f64 / 1e6
}

fn growth() {
    let measure = |objects: usize, clients: usize| {
        let (mut bench, mut motion) = running(motion::wander(objects), clients);
        // Ticks are timed in pairs, as every second one has an update.
        let time = median(
            (0..60)
                .map(|_| bench.step(&motion()) + bench.step(&motion()))
                .collect(),
        ) / 2;
        // Each client has an update at one of two ticks.
        let arrived = bench.check();
        bench.step(&motion());
        assert!(arrived + bench.check() > 0.8);
        let figures = (milliseconds(time), server_megabytes(bench));
        print(&format!("tick_ms_{objects}x{clients}"), figures.0, "ms");
        print(&format!("heap_mb_{objects}x{clients}"), figures.1, "MB");
        figures
    };
    let base = measure(1000, 16);
    for (name, (time, memory)) in [
        ("objects", measure(10_000, 16)),
        ("clients", measure(1000, 160)),
    ] {
        print(&format!("time_at_10x_{name}"), time / base.0, "times");
        print(&format!("memory_at_10x_{name}"), memory / base.1, "times");
    }
}

fn join() {
    let (mut bench, mut motion) = running(motion::at_rest(10_000), 16);
    bench.rig.connect(PlayerId(16), link(100, 10, 2.0));
    let (start, mut slowest) = (bench.rig.now, Duration::ZERO);
    while bench.rig.players[16].events.len() <= 10_000 {
        slowest = slowest.max(bench.step(&motion()));
    }
    print(
        "lossy_join_10000_s",
        (bench.rig.now - start).as_secs_f64(),
        "s",
    );
    print("lossy_join_slowest_tick_ms", milliseconds(slowest), "ms");
}

/// Matches of 200 players and 200 moving objects, with and without one more who floods the
/// server, take turns tick by tick.
fn misbehaving(name: &str, flood: Flood) {
    let mut matches = [
        running(motion::wander(200), 200),
        running(motion::wander(200), 200),
    ];
    let mut flooder = Flooder::join(&mut matches[1].0.rig, flood);
    let mut times = [Vec::new(), Vec::new()];
    for _ in 0..300 {
        for (index, (bench, motion)) in matches.iter_mut().enumerate() {
            let mut tick = || {
                if index == 1 {
                    flooder.send(bench.rig.now);
                }
                bench.step(&motion())
            };
            times[index].push(tick() + tick());
            bench.rig.events.clear();
        }
    }
    assert!(
        flooder.is_connected(&matches[1].0.rig),
        "the flood should stay just within the limits"
    );
    let [calm, flooded] = times.map(|times| milliseconds(median(times)) / 2.0);
    let [calm_heap, flooded_heap] = matches.map(|(bench, _)| server_megabytes(bench));
    print(&format!("{name}_calm_tick_ms"), calm, "ms");
    print(
        &format!("{name}_added_tick_percent"),
        (flooded / calm - 1.0) * 100.0,
        "%",
    );
    print(
        &format!("{name}_added_heap_mb"),
        flooded_heap - calm_heap,
        "MB",
    );
}

fn budget() {
    let outcome = overload::play();
    print(
        "budget_bytes_per_s",
        outcome.bytes_per_second as f64,
        "bytes/s",
    );
    print("budget_near_age_ticks", outcome.near_age as f64, "ticks");
    print("budget_far_age_ticks", outcome.far_age as f64, "ticks");
}

fn main() {
    growth();
    join();
    budget();
    misbehaving("flood_of_messages", Flood::TinyMessages);
    misbehaving("flood_of_pieces", Flood::UnfinishedPieces);
}
