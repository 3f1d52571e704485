//! The cannon's shell. Physics flies it, and its sensor finds what it hits.

use super::strike;
use fyrox_naia::prelude::*;

/// Explodes on the first thing that it touches.
#[derive(Visit, Reflect, Default, Debug, Clone, TypeUuidProvider, ComponentProvider)]
#[type_uuid(id = "7d1a4b20-52c3-4e8f-b6a1-3f9e0c5d7a02")]
#[visit(optional)]
pub struct Shell {
    /// The health that a hit takes.
    pub damage: InheritableVariable<u32>,
    /// Played where it hits.
    pub impact: Prefab,
}

impl ScriptTrait for Shell {}

impl NetScript for Shell {
    type Input = ();

    fn tick(&mut self, _: &(), ctx: &mut NetContext) -> GameResult {
        let fell_off_the_field = ctx.pose().position.y < -10.0;
        if fell_off_the_field {
            ctx.despawn();
        }
        Ok(())
    }

    fn on_collision(&mut self, collision: &Collision, ctx: &mut NetContext) -> GameResult {
        if ctx.despawn() {
            // An overlap is reported a step after it began, by when the shell is deep inside.
            let surface = ctx.pose().position - collision.velocity * ctx.dt() * 1.5;
            ctx.effect(&self.impact, surface)?;
            strike(collision.other, *self.damage, ctx)?;
        }
        Ok(())
    }
}
