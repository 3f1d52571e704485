//! One's own tank, and someone else's.

use super::{
    CLEAN, FRAME,
    field::{kit, open_field, park},
    percent, print, quantile,
};
use fyrox_naia::{ControlEvent, prelude::*};

/// From a key going down, at any moment of a tick, to the first frame in which the tank has moved 1 mm.
pub(crate) fn response(predicted: bool) {
    const TRIALS: u32 = 60;
    let mut kit = open_field(kit("tanks"), predicted).start();
    let tank = park(&mut kit, 0.0, 0.0);
    let mut seconds = 0.0;
    for trial in 0..TRIALS {
        kit.step_by(FRAME * 3 * trial / TRIALS);
        let (start, pressed) = (kit[1].pose(tank).position, kit.now());
        kit[1].press(KeyCode::KeyW);
        while (kit[1].pose(tank).position - start).norm() < 0.001 {
            kit.step_by(FRAME);
        }
        seconds += (kit.now() - pressed).as_secs_f32();
        kit[1].release(KeyCode::KeyW);
        kit.run(2.0);
    }
    print(
        "response_ticks",
        predicted,
        seconds * 60.0 / TRIALS as f32,
        "ticks",
    );
}

pub(crate) fn at_rest(predicted: bool) {
    let mut kit = open_field(kit("tanks"), predicted)
        .conditions(CLEAN)
        .start();
    park(&mut kit, 0.0, 0.0);
    let before = kit[1].network.stats().rollbacks;
    kit.run(60.0);
    print(
        "rollbacks_at_rest",
        predicted,
        (kit[1].network.stats().rollbacks - before) as f32,
        "rollbacks",
    );
    print(
        "input_wait_ticks",
        predicted,
        kit[0].network.stats().input_wait_ticks,
        "ticks",
    );
}

/// Five minutes of random throttle, steering and aim, with a change every quarter of a second.
pub(crate) fn freely(predicted: bool) {
    use KeyCode::{ArrowLeft, ArrowUp, KeyA, KeyD, KeyS, KeyW};
    let mut kit = open_field(kit("tanks"), predicted).start();
    park(&mut kit, 0.0, 0.0);
    let (start, mut corrections) = (kit[0].network.stats(), Vec::new());
    for _ in 0..1200 {
        let key = kit[0].with(None, |ctx| ctx.random_index(12));
        kit[1].control(ControlEvent::Key(
            [KeyW, KeyS, KeyA, KeyD, ArrowLeft, ArrowUp][key / 2],
            key.is_multiple_of(2),
        ));
        // The server's updates come every second tick, and each may bring a correction.
        for _ in 0..8 {
            let before = kit[1].network.stats().rollbacks;
            (0..2).for_each(|_| kit.step());
            let after = kit[1].network.stats();
            corrections.push(if after.rollbacks > before {
                after.last_correction_m
            } else {
                0.0
            });
        }
    }
    let end = kit[0].network.stats();
    let (missed, used) = (
        end.inputs_missed - start.inputs_missed,
        end.inputs_used - start.inputs_used,
    );
    print(
        "input_missed_percent",
        predicted,
        percent(missed as usize, (missed + used) as usize),
        "%",
    );
    if predicted {
        let corrected = corrections.iter().filter(|metres| **metres > 0.0).count();
        print(
            "updates_corrected_percent",
            true,
            percent(corrected, corrections.len()),
            "%",
        );
        print(
            "correction_p99_m",
            true,
            quantile(corrections.clone(), 0.99),
            "m",
        );
        print("correction_max_m", true, quantile(corrections, 1.0), "m");
    }
}

/// A second client watches the first drive straight at full speed for 80 s.
pub(crate) fn stutter() {
    let mut kit = open_field(kit("tanks"), true).clients(2).start();
    let tank = park(&mut kit, 200.0, -450.0);
    kit[1].press(KeyCode::KeyW);
    kit.run(3.0);
    let even = kit[0].with(tank, |ctx| ctx.velocity().norm()) * FRAME.as_secs_f32();
    let (frames, mut uneven, mut delays) = (80 * 144, 0, Vec::new());
    for _ in 0..frames {
        let before = kit[2].pose(tank).position;
        kit.step_by(FRAME);
        uneven +=
            usize::from(((kit[2].pose(tank).position - before).norm() / even - 1.0).abs() > 0.1);
        delays.push(kit[2].network.stats().interpolation_delay_ms);
    }
    print(
        "stutter_straight_percent",
        true,
        percent(uneven, frames),
        "%",
    );
    print(
        "interpolation_delay_max_ms",
        true,
        quantile(delays, 1.0),
        "ms",
    );
}
