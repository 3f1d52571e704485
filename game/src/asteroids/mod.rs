//! Asteroids: predicted ships among extrapolated rocks, in rounds that start from a lobby.

mod asteroid;
mod bullet;
mod field;
mod paint;
mod referee;
mod screens;
mod ship;

pub use asteroid::Asteroid;
pub use bullet::Bullet;
pub use field::HALF_SIZE;
pub use paint::Paint;
pub use referee::{Phase, Referee, Score, Seat, SetReady};
pub use ship::{Ship, ShipInput};

use fyrox_naia::prelude::*;

/// Adds the scripts, and the level `asteroids`.
pub fn add(game: Game) -> Game {
    game.value::<Phase>()
        .value::<Seat>()
        .value::<Score>()
        .script::<Referee>()
        .script::<Ship>()
        .script::<Bullet>()
        .script::<Asteroid>()
        .axis(
            "turn",
            (KeyCode::KeyD, KeyCode::ArrowRight, Pad::LeftStickRight),
            (KeyCode::KeyA, KeyCode::ArrowLeft, Pad::LeftStickLeft),
        )
        .action(
            "thrust",
            (KeyCode::KeyW, KeyCode::ArrowUp, Pad::RightTrigger),
        )
        .action("fire", (KeyCode::Space, Pad::South))
        .action("ready", (KeyCode::Enter, Pad::West))
        .level("asteroids", "data/asteroids/level.rgs")
}
