//! The rock that tumbles onto the field now and then.

use super::Battle;
use fyrox_naia::prelude::*;

/// Worth a point to whoever destroys it before it crumbles.
#[derive(Visit, Reflect, Default, Debug, Clone, TypeUuidProvider, ComponentProvider)]
#[type_uuid(id = "7d1a4b20-52c3-4e8f-b6a1-3f9e0c5d7a03")]
#[visit(optional)]
pub struct FallingAsteroid {
    /// How much damage destroys it.
    #[reflect(tag = "net.next_host")]
    pub health: InheritableVariable<u32>,
    /// Seconds from its spawn until it crumbles.
    pub lifetime: InheritableVariable<f32>,
    /// Played when it is destroyed.
    pub explosion: Prefab,
    /// Played when it crumbles.
    pub dust: Prefab,
    /// When it crumbles.
    #[reflect(tag = "net.next_host", read_only)]
    #[visit(skip)]
    pub crumbles: Timer,
}

impl ScriptTrait for FallingAsteroid {}

impl NetScript for FallingAsteroid {
    type Input = ();

    fn on_spawn(&mut self, ctx: &mut NetContext) -> GameResult {
        if ctx.is_server() {
            self.crumbles = ctx.timer(*self.lifetime);
        }
        Ok(())
    }

    fn tick(&mut self, _: &(), ctx: &mut NetContext) -> GameResult {
        if self.crumbles.finished(ctx) && ctx.despawn() {
            ctx.effect(&self.dust, ctx.pose().position)?;
        }
        Ok(())
    }
}

impl FallingAsteroid {
    /// Takes a hit. Call it on the server.
    pub fn damage(
        &mut self,
        amount: u32,
        attacker: Option<PlayerId>,
        ctx: &mut NetContext,
    ) -> GameResult {
        *self.health = self.health.saturating_sub(amount);
        if *self.health == 0 && ctx.despawn() {
            ctx.effect(&self.explosion, ctx.pose().position)?;
            Battle::award(attacker, Battle::ASTEROID_POINTS, ctx);
        }
        Ok(())
    }
}
