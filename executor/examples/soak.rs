//! Plays a day of virtual time in a storm, shared between the tests' game and the five example games.
//! Hosts go, players come and go, levels change and peers hitch, at any moment. It stops at the first
//! lost player, disagreement, ghost, or lost or doubled call, and otherwise prints its counts and its
//! memory as one JSON object per line.
//!
//! Usage: `soak [HOURS] [SEED] [PART]`. With a part's name, that part alone is played for the hours.

// The library's tests have the storm and their own game. This uses only part of the latter.
#[path = "../../net/engine/tests/engine/chaos/mod.rs"]
mod chaos;
#[allow(dead_code, unused_imports)]
#[path = "../../net/engine/tests/engine/lab/mod.rs"]
mod lab;

use chaos::{BAD, Chaos, DREADFUL, Storm};
use fyrox_naia::testkit::Kit;
use std::process::ExitCode;

const ROUND_SECONDS: u32 = 60;
/// In the second half of a part. The number of peers alone, from one to five, moves it by some MB.
const MOST_GROWTH_MB: f64 = 20.0;
/// Each part's name, which is its level for an example game, and its hours in a day.
const PARTS: &[(&str, f64)] = &[
    ("dreadful_link", 1.0),
    ("bad_link", 14.5),
    ("tanks", 0.5),
    ("asteroids", 2.0),
    ("outpost", 0.5),
    ("bumpers", 0.5),
    ("board", 5.0),
];

enum Play {
    Lab(Chaos),
    Bots(Storm),
}

impl Play {
    fn start(part: &'static str, seed: u64) -> Self {
        match part {
            "dreadful_link" => Self::Lab(Chaos::new(seed, DREADFUL)),
            "bad_link" => Self::Lab(Chaos::new(seed, BAD)),
            level => {
                let root = concat!(env!("CARGO_MANIFEST_DIR"), "/..");
                let builder = Kit::builder(game::game()).root(root).bots();
                // Interfaces and effects would take most of the time.
                let builder = builder.settings(|settings| settings.presents = false);
                Self::Bots(Storm::new(builder, &[level], seed, BAD.0, BAD.1))
            }
        }
    }

    fn storm(&self) -> &Storm {
        match self {
            Self::Lab(chaos) => &chaos.storm,
            Self::Bots(storm) => storm,
        }
    }

    fn round(&mut self) {
        match self {
            Self::Lab(chaos) => chaos.round(ROUND_SECONDS),
            Self::Bots(storm) => {
                storm.rage(ROUND_SECONDS as f32);
                storm.abate();
                // Bots never rest, so poses cannot be compared.
                storm.kit.assert_agree_on_fields();
                storm.check_and_resume();
            }
        }
    }
}

fn print(name: &str, value: f64, unit: &str) {
    println!(r#"{{"name": "{name}", "value": {value:.2}, "unit": "{unit}"}}"#);
}

/// Resident memory in MB, where the system says.
fn memory() -> Option<f64> {
    let status = std::fs::read_to_string("/proc/self/status").ok()?;
    let line = status
        .lines()
        .find_map(|line| line.strip_prefix("VmRSS:"))?;
    let kilobytes: f64 = line.trim().trim_end_matches(" kB").parse().ok()?;
    Some(kilobytes / 1000.0)
}

fn soak(name: &'static str, hours: f64, seed: u64) {
    let mut play = Play::start(name, seed);
    let played = |play: &Play| play.storm().kit.now().as_secs_f64() / 3600.0;
    let mut halfway = f64::MAX;
    for quarter in 1..=4 {
        while played(&play) < hours * f64::from(quarter) / 4.0 {
            play.round();
        }
        if let Some(megabytes) = memory() {
            print(&format!("{name}_rss_quarter_{quarter}"), megabytes, "MB");
            assert!(megabytes - halfway < MOST_GROWTH_MB, "memory keeps growing");
            if quarter == 2 {
                halfway = megabytes;
            }
        }
    }
    print(&format!("{name}_hours"), played(&play), "h");
    let tally = &play.storm().tally;
    let mut counts = vec![
        ("joins", tally.joins),
        ("leaves", tally.leaves),
        ("migrations", tally.migrations),
        ("untimely_migrations", tally.untimely_migrations),
        ("level_changes", tally.level_changes),
        ("hitches", tally.hitches),
        ("cuts", tally.cuts),
        ("excused", tally.excused),
    ];
    if let Play::Lab(chaos) = &play {
        counts.push(("spawns", chaos.spawns));
        counts.push(("handovers", chaos.handovers));
        counts.push(("messages", chaos.messages));
    }
    for (what, count) in counts {
        print(&format!("{name}_{what}"), count as f64, "count");
    }
}

fn main() -> ExitCode {
    let argument = |index| std::env::args().nth(index);
    let hours = argument(1).map_or(Ok(24.0), |hours| hours.parse::<f64>());
    let seed = argument(2).map_or(Ok(1), |seed| seed.parse());
    let mut parts = PARTS.to_vec();
    if let Some(chosen) = argument(3) {
        parts.retain(|(name, _)| *name == chosen);
    }
    let (Ok(hours), Ok(seed), false) = (hours, seed, parts.is_empty()) else {
        let names = Vec::from_iter(PARTS.iter().map(|(name, _)| *name)).join("|");
        eprintln!("usage: soak [HOURS] [SEED] [{names}]");
        return ExitCode::FAILURE;
    };
    let shares: f64 = parts.iter().map(|(_, share)| share).sum();
    for (name, share) in parts {
        soak(name, hours * share / shares, seed);
    }
    ExitCode::SUCCESS
}
