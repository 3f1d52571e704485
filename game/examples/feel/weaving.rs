//! How evenly another player's tank moves on screen while it comes near and goes again.

use super::{
    FRAME, percent,
    yard::{Link, TANK, put, spot, steer},
};
use fyrox::core::rand::{Rng, SeedableRng, rngs::StdRng};
use fyrox_naia::{Prediction, prelude::*};
use std::time::Duration;

const BURST: Duration = Duration::from_millis(100);

/// It passes at 8 to 20 m, from 100 m away to as far, and steers anew every quarter of a second. Both
/// links lose their packets in bursts. Without the feature it is predicted by everyone.
pub(crate) fn stutter(link: Link, on: bool) {
    let yard = link.yard(2, on, &[(TANK, Prediction::Everyone)]);
    let mut kit = yard
        .conditions(link.conditions.with_loss_percent(0.0))
        .start();
    let [watcher, tank] = [1, 2].map(|peer| kit[peer].own("tank"));
    put(&mut kit, watcher, spot(0.0, 0.0, 0.0));
    kit[2].press(KeyCode::KeyW);
    let (mut frames, mut uneven, mut cut_until) = (0, 0, [Duration::ZERO; 2]);
    let burst_chance = link.loss_percent / 100.0 * FRAME.div_duration_f32(BURST);
    let mut dice = StdRng::seed_from_u64(1);
    for _ in 0..6 {
        put(&mut kit, tank, spot(14.0, -120.0, 0.0));
        steer(&mut kit[2], 0);
        kit.run(2.0);
        while kit[0].pose(tank).position.z < 100.0 {
            if frames % 36 == 0 {
                let pose = kit[2].pose(tank);
                let aside = pose.position.x + pose.forward().x * 15.0 - 14.0;
                let turn = if aside.abs() > 5.0 {
                    -aside as i32
                } else {
                    dice.gen_range(-1..=1)
                };
                steer(&mut kit[2], turn);
            }
            for (peer, until) in (1..).zip(&mut cut_until) {
                let now = kit.now();
                if now >= *until && dice.gen_range(0.0..1.0) < burst_chance {
                    *until = now + BURST;
                }
                kit[peer].cut_link(now < *until);
            }
            let before = kit[1].pose(tank).position;
            kit.step_by(FRAME);
            let even = kit[0].with(tank, |ctx| ctx.velocity().norm()) * FRAME.as_secs_f32();
            let step = (kit[1].pose(tank).position - before).norm();
            uneven += usize::from((step / even - 1.0).abs() > 0.1);
            frames += 1;
        }
        (1..=2).for_each(|peer| kit[peer].cut_link(false));
    }
    link.print("stutter_percent", on, percent(uneven, frames), "%");
}
