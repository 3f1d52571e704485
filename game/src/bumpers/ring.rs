//! The level's own object: it looks after the crates and shows the scores.

use super::{Ball, Crate};
use crate::{hints, hud_scale, scoreboard};
use fyrox_naia::prelude::*;

const KEYS: &[(&str, &str)] = &[
    ("throttle", "roll"),
    ("steer", "roll aside"),
    ("jump", "jump"),
    ("grab", "pick up, throw"),
    ("add_computer", "add a rival (host)"),
];

/// Always the server's, so it can act on a crate while a player has authority over that.
#[net_script("2e8c6f41-9a7d-4b35-8c02-6d1f4e7b9a03")]
pub struct Ring;

#[net_script]
impl NetScript for Ring {
    fn tick(&mut self, ctx: &mut NetContext) {
        ctx.modify_all(Crate::recover);
    }

    fn frame(&mut self, controls: &Controls, ctx: &mut NetContext) -> GameResult {
        if controls.just("add_computer") {
            ctx.add_computer_player();
        }
        hud_scale::fit(controls.window_size(), ctx);
        ctx.hud().text("Keys", hints::list(controls, KEYS, "\n"));
        let scores = ctx
            .all::<Ball>()
            .filter_map(|(id, ball)| Some((ctx.owner_of(id)?, ball.points)));
        scoreboard::show(scores.collect(), ctx);
        Ok(())
    }
}
