//! A lift.

use fyrox_naia::prelude::*;
use std::f32::consts::TAU;

/// Goes up and down, and waits at each end. Its height follows from the tick alone, so a client
/// predicts it exactly. It knows nothing of its riders: a character follows what it stands on.
#[net_script("9c4e2a70-6b1d-4f38-a7c5-0e8d3b6f1a09")]
pub struct Lift {
    /// Its lowest place, in metres above the level's origin.
    pub bottom: InheritableVariable<f32>,
    /// Its highest place.
    pub top: InheritableVariable<f32>,
    /// For one trip up and down.
    #[reflect(min_value = 1.0)]
    pub seconds: InheritableVariable<f32>,
}

#[net_script]
impl NetScript for Lift {
    fn tick(&mut self, ctx: &mut NetContext) {
        let ticks = ((*self.seconds / ctx.dt()).round() as u32).max(1);
        let phase = (ctx.tick().0 % ticks) as f32 / ticks as f32;
        // A wave with its crests cut off.
        let share = (0.5 - 0.8 * (phase * TAU).cos()).clamp(0.0, 1.0);
        let height = *self.bottom + (*self.top - *self.bottom) * share;
        ctx.move_by(Vector3::y() * (height - ctx.pose().position.y));
    }
}
