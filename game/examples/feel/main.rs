//! Measures how the games feel on a bad link, with the test kit and the real prefabs. Prints one JSON
//! object per line. A name that ends in `_off` is the same measurement without the feature.

mod driving;
mod fairness;
mod field;
mod rollback;

use fyrox_naia::Conditions;
use std::time::Duration;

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

fn main() {
    for on in [true, false] {
        driving::response(on);
        driving::at_rest(on);
        driving::freely(on);
        fairness::collisions(on);
        fairness::hits(on);
    }
    driving::stutter();
    rollback::cost();
}
