//! A gate that rises.

use super::Interact;
use fyrox_naia::prelude::*;

/// In metres per second.
const SPEED: f32 = 3.0;

/// Opens for a soldier, and stays open.
#[net_script("9c4e2a70-6b1d-4f38-a7c5-0e8d3b6f1a08")]
pub struct Door {
    /// Where it stops, in metres above the level's origin.
    pub top: InheritableVariable<f32>,
    /// Played when it starts to open.
    pub sound: Prefab,
    /// Whether it is rising, or has risen.
    #[net]
    pub open: bool,
}

#[net_script]
impl NetScript for Door {
    fn tick(&mut self, ctx: &mut NetContext) {
        let left = *self.top - ctx.pose().position.y;
        if self.open && left > 0.01 {
            ctx.move_by(Vector3::y() * left.min(SPEED * ctx.dt()));
        }
    }

    #[on_message]
    fn interact(&mut self, _: &Interact, ctx: &mut NetContext) -> GameResult {
        self.open = true;
        Ok(ctx.effect(&self.sound, ctx.pose())?)
    }
}
