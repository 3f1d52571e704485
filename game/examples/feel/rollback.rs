//! What a rollback costs.

use super::{
    CLEAN,
    field::{ROCK, each, kit, open_field, park, spawn},
    print, quantile,
};
use fyrox_naia::{NetworkIdentity, Prediction, prelude::*};
use game::tanks::FallingAsteroid;

const BODIES: usize = 200;
const TICKS: u64 = 13;

/// The median real time of rollbacks of exactly 13 ticks, among 199 rocks that tumble on the field.
pub(crate) fn cost() {
    for (name, prediction) in [
        ("rollback_one_predicted_ms", Prediction::Off),
        ("rollback_all_predicted_ms", Prediction::Everyone),
    ] {
        let rocks = kit("tanks")
            .edit(
                ROCK,
                each(move |identity: &mut NetworkIdentity| *identity.prediction = prediction),
            )
            .edit(
                ROCK,
                each(|rock: &mut FallingAsteroid| *rock.lifetime = 1e6),
            );
        let mut kit = open_field(rocks, true)
            .conditions(CLEAN.with_latency_ms(175))
            .start();
        let tank = park(&mut kit, 0.0, 0.0);
        let place = |index: usize| {
            Vector3::new(
                20.0 + (index % 15) as f32 * 12.0,
                4.0,
                (index / 15) as f32 * 12.0,
            )
        };
        let rocks: Vec<_> = (1..BODIES)
            .map(|index| spawn(&mut kit, ROCK, Spawn::at(place(index))))
            .collect();
        kit.run(2.0);
        let (mut times, mut round_trip_ms) = (Vec::new(), 175);
        for round in 0..2000 {
            if round % 10 == 0 {
                rocks
                    .iter()
                    .for_each(|rock| kit[0].with(*rock, |ctx| ctx.set_spin(Vector3::y() * 2.0)));
            }
            // Something that the client cannot foresee.
            kit[0].with(tank, |ctx| {
                ctx.set_velocity(Vector3::x() * [2.0, -2.0][round / 3 % 2])
            });
            let before = kit[1].network.stats().replayed_ticks;
            kit[1].network.take_tick_times();
            kit.step();
            let replayed = kit[1].network.stats().replayed_ticks - before;
            if replayed == TICKS {
                times.push(
                    kit[1]
                        .network
                        .take_tick_times()
                        .iter()
                        .map(|tick| tick.rollback.as_secs_f32() * 1000.0)
                        .sum(),
                );
            }
            if times.len() == 100 {
                break;
            }
            // A replay's length follows the round trip, so that is steered towards the length wanted.
            if replayed > 0 && round % 8 < 2 {
                round_trip_ms = (round_trip_ms + TICKS)
                    .saturating_sub(replayed)
                    .clamp(50, 300);
                kit[1].set_conditions(CLEAN.with_latency_ms(round_trip_ms));
            }
        }
        assert!(
            times.len() >= 20,
            "only {} rollbacks were of {TICKS} ticks",
            times.len()
        );
        print(name, true, quantile(times, 0.5), "ms");
    }
}
