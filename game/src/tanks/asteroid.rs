//! The rock that tumbles onto the field now and then.

use super::{Battle, Damage};
use fyrox_naia::prelude::*;

/// Worth a point to whoever destroys it before it crumbles.
#[net_script("7d1a4b20-52c3-4e8f-b6a1-3f9e0c5d7a03")]
pub struct FallingAsteroid {
    /// How much damage destroys it.
    #[net(next_host)]
    pub health: InheritableVariable<u32>,
    /// Seconds from its spawn until it crumbles.
    pub lifetime: InheritableVariable<f32>,
    /// Played when it is destroyed.
    pub explosion: Prefab,
    /// Played when it crumbles.
    pub dust: Prefab,
    /// When it crumbles.
    #[net(next_host)]
    pub crumbles: Timer,
}

#[net_script]
impl NetScript for FallingAsteroid {
    fn on_spawn(&mut self, ctx: &mut NetContext) {
        self.crumbles = ctx.timer(*self.lifetime);
    }

    fn tick(&mut self, ctx: &mut NetContext) -> GameResult {
        if self.crumbles.finished(ctx) && ctx.despawn() {
            ctx.effect(&self.dust, ctx.pose().position)?;
        }
        Ok(())
    }

    #[on_message]
    fn damage(&mut self, &Damage(amount): &Damage, ctx: &mut NetContext) -> GameResult {
        *self.health = self.health.saturating_sub(amount);
        if *self.health == 0 && ctx.despawn() {
            ctx.effect(&self.explosion, ctx.pose().position)?;
            Battle::award(ctx.sender(), Battle::ASTEROID_POINTS, ctx);
        }
        Ok(())
    }
}
