//! The cannon's shell. Physics flies it, and its sensor finds what it hits.

use super::Damage;
use fyrox::scene::rigidbody::RigidBody;
use fyrox_naia::prelude::*;

/// Explodes on the first thing that it touches.
#[net_script("7d1a4b20-52c3-4e8f-b6a1-3f9e0c5d7a02")]
pub struct Shell {
    /// The health that a hit takes.
    pub damage: InheritableVariable<u32>,
    /// Played where it hits.
    pub impact: Prefab,
}

#[net_script]
impl NetScript for Shell {
    fn tick(&mut self, ctx: &mut NetContext) {
        let fell_off_the_field = ctx.pose().position.y < -10.0;
        if fell_off_the_field {
            ctx.despawn();
        }
    }

    fn on_collision(&mut self, collision: &Collision, ctx: &mut NetContext) -> GameResult {
        if ctx.despawn() {
            // An overlap is reported a step after it began, by when the shell is deep inside.
            let surface = ctx.pose().position - collision.velocity * ctx.dt() * 1.5;
            ctx.effect(&self.impact, surface)?;
            ctx.send(collision.other, Damage(*self.damage))?;
        }
        Ok(())
    }
}

impl Shell {
    /// How fast the shells of a prefab fall, in metres per second squared.
    pub fn gravity(prefab: &Prefab, ctx: &mut NetContext) -> f32 {
        let Some(prefab) = prefab.as_ref().filter(|prefab| prefab.is_ok()) else {
            return 0.0;
        };
        let prefab = prefab.data_ref();
        let graph = &prefab.get_scene().graph;
        let body = graph[graph.get_root()].cast::<RigidBody>();
        -ctx.graph().physics.gravity.y * body.map_or(0.0, RigidBody::gravity_scale)
    }
}
