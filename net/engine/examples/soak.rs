//! Plays a day of virtual time with players, objects, levels and hosts coming and going on a bad
//! link, then an hour on a dreadful one. It stops at the first disagreement, ghost, or lost or doubled
//! message, and otherwise prints its counts and its memory as one JSON object per line.
//!
//! Usage: `soak [HOURS] [SEED]`.

// The tests' game and their random play; this uses only part of the former.
#[path = "../tests/engine/chaos.rs"]
mod chaos;
#[allow(dead_code, unused_imports)]
#[path = "../tests/engine/lab/mod.rs"]
mod lab;

use chaos::Chaos;
use fyrox_naia::{Conditions, testkit::BAD_LINK};
use std::process::ExitCode;

const DREADFUL: Conditions = Conditions::CLEAN
    .with_latency_ms(1000)
    .with_loss_percent(25.0)
    .with_duplication_percent(25.0);
const ROUND_SECONDS: u32 = 60;
/// In the second half of a run. The number of peers alone, from two to four, moves it by a few MB.
const MOST_GROWTH_MB: f64 = 10.0;

fn print(name: &str, value: f64, unit: &str) {
    println!(r#"{{"name": "{name}", "value": {value:.2}, "unit": "{unit}"}}"#);
}

/// Resident memory in MB, where the system says.
fn memory() -> Option<f64> {
    let status = std::fs::read_to_string("/proc/self/status").ok()?;
    let kilobytes = status
        .lines()
        .find_map(|line| line.strip_prefix("VmRSS:"))?;
    Some(
        kilobytes
            .trim()
            .trim_end_matches(" kB")
            .parse::<f64>()
            .ok()?
            / 1000.0,
    )
}

fn soak(name: &str, conditions: Conditions, hours: f64, seed: u64) {
    let mut chaos = Chaos::new(seed, conditions);
    let mut halfway = f64::MAX;
    for quarter in 1..=4 {
        while chaos.kit.now().as_secs_f64() < hours * 900.0 * f64::from(quarter) {
            chaos.round(ROUND_SECONDS);
        }
        if let Some(megabytes) = memory() {
            print(&format!("{name}_rss_quarter_{quarter}"), megabytes, "MB");
            assert!(megabytes - halfway < MOST_GROWTH_MB, "memory keeps growing");
            if quarter == 2 {
                halfway = megabytes;
            }
        }
    }
    print(
        &format!("{name}_hours"),
        chaos.kit.now().as_secs_f64() / 3600.0,
        "h",
    );
    let tally = &chaos.tally;
    for (what, count) in [
        ("joins", tally.joins),
        ("leaves", tally.leaves),
        ("migrations", tally.migrations),
        ("level_changes", tally.level_changes),
        ("spawns", tally.spawns),
        ("handovers", tally.handovers),
        ("messages", tally.messages),
    ] {
        print(&format!("{name}_{what}"), count as f64, "count");
    }
}

fn main() -> ExitCode {
    let mut arguments = std::env::args().skip(1);
    let hours = arguments
        .next()
        .map_or(Ok(24.0), |hours| hours.parse::<f64>());
    let (Ok(hours), Ok(seed)) = (hours, arguments.next().map_or(Ok(1), |seed| seed.parse())) else {
        eprintln!("usage: soak [HOURS] [SEED]");
        return ExitCode::FAILURE;
    };
    soak("dreadful_link", DREADFUL, hours / 24.0, seed);
    soak("bad_link", BAD_LINK, hours, seed);
    ExitCode::SUCCESS
}
