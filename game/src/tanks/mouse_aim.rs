//! Aiming with the mouse. The turret turns only so fast, so it follows the mouse over several ticks.

use super::TankInput;
use fyrox_naia::prelude::*;

const RADIANS_PER_COUNT: f32 = 0.0025;
/// The turret follows for at most this long after the mouse has stopped.
const MAX_LAG_SECONDS: f32 = 0.5;

#[derive(Default, Debug, Clone)]
pub(super) struct MouseAim {
    /// The turn to the left and up that the mouse has asked for, and the tank has yet to make, in radians.
    pending: Vector2<f32>,
}

impl MouseAim {
    /// The player's actions, with the mouse's aim added. `turn_rate` is the turret's, in radians per second.
    pub(super) fn input(
        &mut self,
        controls: &Controls,
        turn_rate: f32,
        ctx: &NetContext,
    ) -> TankInput {
        let mut input = TankInput::from(controls);
        self.pending -= controls.mouse_motion() * RADIANS_PER_COUNT;
        input.turn_turret = follow(&mut self.pending.x, input.turn_turret, turn_rate, ctx.dt());
        input.raise_gun = follow(
            &mut self.pending.y,
            input.raise_gun,
            turn_rate / 4.0,
            ctx.dt(),
        );
        input
    }
}

/// Takes one tick's turn out of `pending`. Keys and sticks overrule the mouse.
fn follow(pending: &mut f32, keys: Axis, rate: f32, seconds: f32) -> Axis {
    if *keys != 0.0 || rate <= 0.0 {
        *pending = 0.0;
        return keys;
    }
    let axis = Axis::from(*pending / (rate * seconds));
    let most = rate * MAX_LAG_SECONDS;
    *pending = (*pending - *axis * rate * seconds).clamp(-most, most);
    axis
}
