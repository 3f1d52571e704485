//! An asteroid, large or small. Nobody owns it, and clients extrapolate it.

use super::{Referee, field};
use fyrox_naia::prelude::*;

/// Metres past the edge at which asteroids enter and wrap. A client cannot foresee either, so it is
/// far enough out that the news arrives before the asteroid is in view.
const MARGIN: f32 = 5.5;

/// A message from a bullet.
pub(super) struct Shot;

/// Drifts, and breaks when shot.
#[net_script("a57e201d-4c1b-4f0a-9b52-7d3e8c6f1a03")]
pub struct Asteroid {
    /// What shooting it scores.
    pub points: InheritableVariable<u32>,
    /// What it splits into. Empty for an asteroid that just crumbles.
    pub fragment: Prefab,
    /// Played where it is shot.
    pub break_effect: Prefab,
}

impl Asteroid {
    /// Sends an asteroid from a random edge towards `target`, at `speed` metres per second.
    pub(super) fn launch(
        prefab: &Prefab,
        target: Vector3<f32>,
        speed: f32,
        ctx: &mut NetContext,
    ) -> GameResult {
        let position = field::random_edge(MARGIN - 0.1, ctx);
        let velocity = (target - position).normalize() * speed;
        let spin = random_spin(1.2, ctx);
        ctx.spawn(prefab, Spawn::at(position).velocity(velocity).spin(spin))?;
        Ok(())
    }
}

fn random_spin(most: f32, ctx: &mut NetContext) -> Vector3<f32> {
    Vector3::from_fn(|_, _| ctx.random(-most..most))
}

#[net_script]
impl NetScript for Asteroid {
    fn tick(&mut self, ctx: &mut NetContext) {
        field::wrap(MARGIN, ctx);
    }

    /// Breaks it up and scores it, once, however many bullets hit in this tick.
    #[on_message]
    fn shatter(&mut self, _: &Shot, ctx: &mut NetContext) -> GameResult {
        let (position, velocity) = (ctx.pose().position, ctx.velocity());
        if !ctx.despawn() {
            return Ok(());
        }
        ctx.effect(&self.break_effect, position)?;
        Referee::award(ctx.sender(), *self.points, ctx);
        let fragments = if self.fragment.is_some() {
            3 + ctx.random_index(3)
        } else {
            0
        };
        for index in 0..fragments {
            let outwards = field::heading((index as f32 + ctx.random(0.0..0.8)) / fragments as f32)
                * Vector3::z();
            let velocity = velocity * 0.8 + outwards * ctx.random(3.0..7.0);
            let spin = random_spin(3.0, ctx);
            ctx.spawn(
                &self.fragment,
                Spawn::at(position + outwards * 1.4)
                    .velocity(velocity)
                    .spin(spin),
            )?;
        }
        Ok(())
    }
}
