//! The script of the platforms in `data/yard/`, a bare level for measuring how things touch.

use fyrox_naia::prelude::*;
use std::f32::consts::TAU;

pub(crate) fn add(game: Game) -> Game {
    game.script::<Platform>()
}

/// A lift or a turntable. It goes by the tick alone, so a client that is near foresees it exactly.
#[net_script("c41f6d83-27ae-4b59-9d10-8e5b3a7f2c01")]
pub struct Platform {
    /// From one end of its way to the other, in metres.
    pub travel: InheritableVariable<Vector3<f32>>,
    /// Seconds for there and back.
    pub period: InheritableVariable<f32>,
    /// About the vertical, in radians per second.
    pub spin: InheritableVariable<f32>,
}

#[net_script]
impl NetScript for Platform {
    fn tick(&mut self, ctx: &mut NetContext) -> GameResult {
        let ticks = ((*self.period / ctx.dt()).round() as u32).max(1);
        let share = |tick: u32| (1.0 - (TAU * tick as f32 / ticks as f32).cos()) / 2.0;
        let tick = ctx.tick().0 % ticks;
        ctx.move_by(*self.travel * (share(tick + 1) - share(tick)));
        ctx.turn(ctx.root(), Vector3::y(), *self.spin * ctx.dt(), ..)
    }
}
