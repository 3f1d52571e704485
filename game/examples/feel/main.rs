//! Measures how the games feel on a bad link, with the test kit and the real prefabs. Prints one JSON
//! object per line. A name that ends in `_off` is the same measurement without the feature.
//! Arguments name the parts to run; with none, all are.

mod driving;
mod fairness;
mod field;
mod headshots;
mod outpost;
mod pushing;
mod riding;
mod rollback;
mod soldiers;
mod weaving;
mod yard;

use fyrox_naia::Conditions;
use std::{process::ExitCode, time::Duration};

const CLEAN: Conditions = Conditions::CLEAN.with_latency_ms(150);
const LINK: Conditions = CLEAN.with_jitter_ms(20).with_loss_percent(5.0);
const FRAME: Duration = Duration::from_nanos(1_000_000_000 / 144);

fn print(name: &str, on: bool, value: f32, unit: &str) {
    let suffix = if on { "" } else { "_off" };
    println!(r#"{{"name": "{name}{suffix}", "value": {value:.4}, "unit": "{unit}"}}"#);
}

fn percent(part: usize, whole: usize) -> f32 {
    assert!(whole > 0, "nothing was measured");
    100.0 * part as f32 / whole as f32
}

fn quantile(mut values: Vec<f32>, share: f32) -> f32 {
    values.sort_by(f32::total_cmp);
    values[((values.len() - 1) as f32 * share).round() as usize]
}

/// Runs a measurement on both links, with its feature and without.
fn in_yard(measure: fn(yard::Link, bool)) {
    for link in yard::LINKS {
        measure(link, true);
        measure(link, false);
    }
}

const PARTS: &[(&str, fn())] = &[
    ("driving", || {
        for on in [true, false] {
            driving::response(on);
            driving::at_rest(on);
            driving::freely(on);
        }
        driving::stutter();
    }),
    ("fairness", || {
        for on in [true, false] {
            fairness::collisions(on);
            fairness::hits(on);
        }
    }),
    ("push", || in_yard(pushing::push)),
    ("brawl", || in_yard(pushing::brawl)),
    ("shove", || in_yard(pushing::shove)),
    ("crate", || in_yard(pushing::crate_gap)),
    ("ride", || in_yard(riding::ride)),
    ("stutter", || in_yard(weaving::stutter)),
    ("headshot", headshots::measure),
    ("rollback", rollback::cost),
    ("outpost", outpost::rollbacks),
];

fn main() -> ExitCode {
    let wanted: Vec<_> = std::env::args().skip(1).collect();
    let names: Vec<_> = PARTS.iter().map(|(name, _)| *name).collect();
    if let Some(unknown) = wanted.iter().find(|it| !names.contains(&it.as_str())) {
        eprintln!("`{unknown}` is not one of {}", names.join(", "));
        return ExitCode::FAILURE;
    }
    for (name, measure) in PARTS {
        if wanted.is_empty() || wanted.iter().any(|it| it == name) {
            measure();
        }
    }
    ExitCode::SUCCESS
}
