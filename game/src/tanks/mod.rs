//! Tanks: predicted vehicles and shells, a machine gun with hit rewind, and rounds.

mod asteroid;
mod battle;
mod bot;
mod look;
mod mouse_aim;
mod shell;
mod tank;
mod view;

pub use asteroid::FallingAsteroid;
pub use battle::{Battle, Kill, Score};
pub use look::{TankLook, health_left};
pub use shell::Shell;
pub use tank::{ELEVATION, RELOAD_SECONDS, Tank, TankInput};
pub use view::BattleView;

use fyrox_naia::prelude::*;

pub(crate) fn add(game: Game) -> Game {
    game.script::<Tank>()
        .script::<TankLook>()
        .script::<Shell>()
        .script::<FallingAsteroid>()
        .script::<Battle>()
        .script::<BattleView>()
        .axis(
            "turn_turret",
            (KeyCode::ArrowRight, Pad::RightStickRight),
            (KeyCode::ArrowLeft, Pad::RightStickLeft),
        )
        .axis(
            "raise_gun",
            (KeyCode::ArrowDown, Pad::RightStickDown),
            (KeyCode::ArrowUp, Pad::RightStickUp),
        )
        .action(
            "cannon",
            (KeyCode::Space, MouseButton::Left, Pad::RightTrigger),
        )
        .action(
            "machine_gun",
            (KeyCode::KeyF, MouseButton::Right, Pad::LeftTrigger),
        )
        .value::<Score>()
        .value::<Kill>()
        .level("tanks", "data/tanks/arena.rgs")
}

/// A message to whatever was hit: the health that it loses.
pub struct Damage(pub u32);
