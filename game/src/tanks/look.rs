//! How a tank looks and sounds. Nothing here affects the game.

use super::Tank;
use crate::palette::{player_color, tint};
use fyrox::scene::{particle_system::ParticleSystem, sound::Sound};
use fyrox_naia::prelude::*;

/// Paints a tank in its owner's colour, and runs its smoke and its engine's sound.
#[net_script("7d1a4b20-52c3-4e8f-b6a1-3f9e0c5d7a05")]
pub struct TankLook {
    /// Meshes whose first surface takes the owner's colour.
    pub painted: InheritableVariable<Vec<Handle<Node>>>,
    /// A particle system that plays while the tank is badly damaged.
    pub smoke: InheritableVariable<Handle<Node>>,
    /// A looping sound.
    pub engine: InheritableVariable<Handle<Node>>,
}

#[net_script]
impl NetScript for TankLook {
    fn on_spawn(&mut self, ctx: &mut NetContext) {
        if let Some(owner) = ctx.owner().filter(|_| ctx.is_client()) {
            for mesh in self.painted.iter() {
                tint(ctx.graph(), *mesh, player_color(owner));
            }
        }
    }

    fn frame(&mut self, _: &Controls, ctx: &mut NetContext) -> GameResult {
        let health = ctx.get(ctx.id()).map_or(0.0, health_left);
        let effort = (ctx.velocity().norm() / 10.0 + ctx.spin().norm() / 4.0).min(1.0);

        let smoke = ctx
            .graph()
            .try_get_mut_of_type::<ParticleSystem>(*self.smoke)?;
        let smoking = health < 0.5;
        if smoke.is_playing() != smoking {
            smoke.play(smoking);
            smoke.clear_particles();
        }

        let engine = ctx.graph().try_get_mut_of_type::<Sound>(*self.engine)?;
        engine.set_pitch(f64::from(0.8 + 0.7 * effort));
        engine.set_gain(if health == 0.0 {
            0.0
        } else {
            0.2 + 0.25 * effort
        });
        Ok(())
    }
}

/// A tank's share of its full health, from 0 to 1.
pub fn health_left(tank: &Tank) -> f32 {
    *tank.health as f32 / tank.full_health.max(1) as f32
}
