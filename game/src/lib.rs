//! The example games. Each has its scripts in a module here, and its levels and prefabs in `data/`.

pub mod asteroids;
pub mod board;
pub mod bumpers;
mod hud_scale;
pub mod palette;
mod scoreboard;
pub mod swarm;
pub mod tanks;
mod top_view;

use fyrox_naia::prelude::*;

/// Every game's scripts and levels. Tanks is the default.
pub fn game() -> Game {
    let game = Game::new("fyrox-naia examples")
        .axis(
            "throttle",
            (KeyCode::KeyS, Pad::LeftStickDown),
            (KeyCode::KeyW, Pad::LeftStickUp),
        )
        .axis(
            "steer",
            (KeyCode::KeyD, Pad::LeftStickRight),
            (KeyCode::KeyA, Pad::LeftStickLeft),
        )
        .action("add_computer", (KeyCode::KeyB, Pad::North));
    let game = tanks::add(game);
    let game = asteroids::add(game);
    let game = bumpers::add(game);
    let game = board::add(game);
    swarm::add(game)
}
