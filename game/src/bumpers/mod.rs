//! Bumpers: physics by input sync. Clients send movement, and only the server simulates the balls.

mod ball;
mod cargo;
mod ring;

pub use ball::{Ball, BallInput};
pub use cargo::Crate;
pub use ring::Ring;

use fyrox_naia::prelude::*;

/// Whatever is lower than this, in metres, has fallen out of the ring.
const FALLEN: f32 = -8.0;

pub(crate) fn add(game: Game) -> Game {
    game.script::<Ball>()
        .script::<Crate>()
        .script::<Ring>()
        .action("grab", (KeyCode::KeyE, Pad::West))
        .level("bumpers", "data/bumpers/ring.rgs")
}
