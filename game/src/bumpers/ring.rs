//! The level's own object: it looks after the crates and shows the scores.

use super::{Ball, Crate};
use crate::{hud_scale, scoreboard};
use fyrox_naia::prelude::*;

/// Always the server's, so it can act on a crate while a player has authority over that.
#[derive(Visit, Reflect, Default, Debug, Clone, TypeUuidProvider, ComponentProvider)]
#[type_uuid(id = "2e8c6f41-9a7d-4b35-8c02-6d1f4e7b9a03")]
#[visit(optional)]
pub struct Ring {}

impl ScriptTrait for Ring {}

impl NetScript for Ring {
    type Input = ();

    fn tick(&mut self, _: &(), ctx: &mut NetContext) -> GameResult {
        let crates: Vec<_> = ctx.all::<Crate>().map(|(id, _)| id).collect();
        for id in crates {
            ctx.modify(id, Crate::recover);
        }
        Ok(())
    }

    fn frame(&mut self, controls: &Controls, ctx: &mut NetContext) -> GameResult {
        hud_scale::fit(controls.window_size(), ctx);
        let scores = ctx
            .all::<Ball>()
            .filter_map(|(id, ball)| Some((ctx.owner_of(id)?, ball.points)));
        scoreboard::show(scores.collect(), ctx);
        Ok(())
    }
}
