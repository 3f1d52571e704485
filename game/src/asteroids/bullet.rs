//! A bullet: predicted for its shooter, and extrapolated for everyone else.

use super::{Asteroid, Paint, field};

use fyrox_naia::prelude::*;

/// Flies until it meets an asteroid or leaves the field.
#[derive(Visit, Reflect, Default, Debug, Clone, TypeUuidProvider, ComponentProvider)]
#[type_uuid(id = "a57e201d-4c1b-4f0a-9b52-7d3e8c6f1a02")]
#[visit(optional)]
pub struct Bullet {
    /// The mesh that takes the shooter's colour.
    pub glow: InheritableVariable<Handle<Node>>,
}

impl ScriptTrait for Bullet {}

impl NetScript for Bullet {
    type Input = ();

    fn tick(&mut self, _: &(), ctx: &mut NetContext) -> GameResult {
        if !field::contains(ctx.pose().position) {
            ctx.despawn();
        }
        Ok(())
    }

    fn on_collision(&mut self, collision: &Collision, ctx: &mut NetContext) -> GameResult {
        let shooter = ctx.owner();
        // The shooter's machine only hides the bullet; `modify` does nothing off the server.
        if let Some(other) = collision.other
            && ctx.get::<Asteroid>(other).is_some()
            && ctx.despawn()
        {
            ctx.modify(other, |asteroid: &mut Asteroid, ctx| {
                asteroid.shatter(shooter, ctx)
            })
            .transpose()?;
        }
        Ok(())
    }

    fn on_spawn(&mut self, ctx: &mut NetContext) -> GameResult {
        Paint::of(ctx).apply(*self.glow, ctx);
        Ok(())
    }
}
