//! A bullet: predicted for its shooter, and extrapolated for everyone else.

use super::{Asteroid, Paint, asteroid::Shot, field};

use fyrox_naia::prelude::*;

/// Flies until it meets an asteroid or leaves the field.
#[net_script("a57e201d-4c1b-4f0a-9b52-7d3e8c6f1a02")]
pub struct Bullet {
    /// The mesh that takes the shooter's colour.
    pub glow: InheritableVariable<Handle<Node>>,
}

#[net_script]
impl NetScript for Bullet {
    fn tick(&mut self, ctx: &mut NetContext) {
        if !field::contains(ctx.pose().position) {
            ctx.despawn();
        }
    }

    fn on_collision(&mut self, collision: &Collision, ctx: &mut NetContext) -> GameResult {
        // The shooter's machine only hides the bullet; `send` does nothing off the server.
        if let Some(other) = collision.other
            && ctx.get::<Asteroid>(other).is_some()
            && ctx.despawn()
        {
            ctx.send(other, Shot)?;
        }
        Ok(())
    }

    fn on_spawn(&mut self, ctx: &mut NetContext) {
        Paint::of(ctx).apply(*self.glow, ctx);
    }
}
