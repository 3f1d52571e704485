//! The server's CPU time per object per client, beside that of other Rust libraries. They take
//! turns tick by tick, on the same poses. See `docs/performance.md`.

mod bevy_peers;
mod naia;
mod packed;
#[path = "../../core/benches/harness/mod.rs"]
mod harness;

use harness::motion::{self, Motion, Pose};
use harness::{Bench, median, print, varied_links};
use std::time::Duration;

const WARM_UP_TICKS: usize = 70;
const TICKS: usize = 120;

/// A server with its clients. Every tick sends an update.
trait Contender {
    /// Runs one tick of everyone, and returns the server's CPU time.
    fn step(&mut self, poses: &[Pose]) -> Duration;

    /// Panics unless every client has been sent every pose.
    fn check(&self, poses: &[Pose]);
}

/// Ours, and the share of states that its links let through.
struct Ours(Bench, f64);

impl Contender for Ours {
    fn step(&mut self, poses: &[Pose]) -> Duration {
        self.0.step(poses)
    }

    fn check(&self, _: &[Pose]) {
        assert!(self.0.check() >= self.1, "states are missing");
    }
}

fn compare(case: &str, mut motion: Motion, clients: usize, with_naia: bool) {
    let first = motion();
    let ours = |loss, arriving| {
        Box::new(Ours(
            Bench::new(60, varied_links(clients, loss), &first),
            arriving,
        ))
    };
    let mut contenders: Vec<(&str, Box<dyn Contender>)> = vec![
        ("ours", ours(0.0, 1.0)),
        ("ours_lossy", ours(2.0, 0.75)),
        ("replicon", Box::new(bevy_peers::replicon(&first, clients))),
        (
            "lightyear",
            Box::new(bevy_peers::lightyear(&first, clients)),
        ),
    ];
    if with_naia {
        contenders.push(("naia", Box::new(naia::Naia::new(&first, clients))));
    }
    let mut times = vec![Vec::new(); contenders.len()];
    for tick in 0..WARM_UP_TICKS + TICKS {
        let poses = motion();
        for ((_, contender), times) in contenders.iter_mut().zip(&mut times) {
            let time = contender.step(&poses);
            if tick >= WARM_UP_TICKS {
                times.push(time);
                contender.check(&poses);
            }
        }
    }
    let pairs = (first.len() * clients) as f64;
    let nanoseconds: Vec<_> = times
        .into_iter()
        .map(|times| median(times).as_nanos() as f64 / pairs)
        .collect();
    for ((name, _), &time) in contenders.iter().zip(&nanoseconds) {
        print(&format!("{name}_{case}"), time, "ns/object/client");
    }
    let fastest_peer = nanoseconds[2..].iter().copied().fold(f64::MAX, f64::min);
    print(
        &format!("speedup_{case}"),
        fastest_peer / nanoseconds[0],
        "times",
    );
    print(
        &format!("speedup_{case}_lossy"),
        fastest_peer / nanoseconds[1],
        "times",
    );
}

/// An argument chooses one case.
fn main() {
    let chosen = std::env::args().nth(1);
    let cases = [
        ("500x16", motion::wander(500), 16, true),
        ("2000x50", motion::wander(2000), 50, false),
        ("idle", motion::at_rest(10_000), 16, false),
    ];
    for (case, motion, clients, with_naia) in cases {
        if chosen.as_ref().is_none_or(|chosen| chosen == case) {
            compare(case, motion, clients, with_naia);
        }
    }
}
