//! Measures a recording of ten minutes of Tanks with eight computer players, on virtual time. Prints one
//! JSON object per line.

mod processes;

use fyrox_naia::{
    Status,
    testkit::{Kit, KitBuilder},
};
use processes::print;
use std::{
    error::Error,
    time::{Duration, Instant},
};

const PLAYERS: usize = 8;
const LENGTH: Duration = Duration::from_secs(600);
const SEEKS: u32 = 200;

fn start(configure: impl FnOnce(KitBuilder) -> KitBuilder) -> Kit {
    let builder = Kit::builder(game::game()).root(concat!(env!("CARGO_MANIFEST_DIR"), "/.."));
    let mut kit = configure(builder.level("tanks")).start();
    kit[0].with(None, |ctx| {
        (0..PLAYERS).for_each(|_| ctx.add_computer_player())
    });
    kit
}

fn main() -> Result<(), Box<dyn Error>> {
    let folder = tempfile::tempdir()?;
    let path = folder.path().join("match.rec");
    // One seed, and so one match, played in turns so that both meet the same noise.
    let mut kits = [start(|it| it), start(|it| it.record(&path))];
    let (mut steps, mut ticks) = ([Duration::ZERO; 2], Duration::ZERO);
    while kits[1].now() < LENGTH {
        for (kit, spent) in kits.iter_mut().zip(&mut steps) {
            let began = Instant::now();
            kit.run(1.0);
            *spent += began.elapsed();
        }
        ticks += kits[0][0]
            .network
            .take_tick_times()
            .iter()
            .map(|it| it.total())
            .sum::<Duration>();
    }
    let [plain, mut kit] = kits;
    assert_eq!(plain[0].report().objects, kit[0].report().objects);
    assert_eq!(kit[0].objects("tank").len(), PLAYERS);
    let added = steps[1].as_secs_f64() - steps[0].as_secs_f64();
    print(
        "tick_ms",
        1e3 * ticks.as_secs_f64() / f64::from(plain[0].report().tick.0),
        "ms",
    );
    print(
        "recording_tick_percent",
        100.0 * added / ticks.as_secs_f64(),
        "%",
    );
    assert!(kit[0].network.recording().is_some());
    kit[0].network.stop_recording();
    print("recording_mb", path.metadata()?.len() as f64 / 1e6, "MB");

    kit[0].freeze(true);
    let (viewer, mut times) = (kit.watch(&path), Vec::new());
    for turn in 0..SEEKS {
        let (to, began) = (
            LENGTH.mul_f64((f64::from(turn) * 0.618_034).fract()),
            Instant::now(),
        );
        kit[viewer].viewer().seek(to);
        kit.step();
        times.push(began.elapsed());
        let is_there = f64::from(kit[viewer].report().tick.0) / 60.0 - to.as_secs_f64();
        assert!(kit[viewer].status() == Status::Playing && is_there.abs() < 0.1);
    }
    times.sort_unstable();
    print(
        "seek_median_ms",
        1e3 * times[times.len() / 2].as_secs_f64(),
        "ms",
    );
    print(
        "seek_worst_ms",
        1e3 * times[times.len() - 1].as_secs_f64(),
        "ms",
    );
    Ok(())
}
