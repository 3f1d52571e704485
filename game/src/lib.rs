//! The example games. Each has its scripts in a module here, and its levels and prefabs in `data/`.

pub mod bumpers;
mod hud_scale;
pub mod palette;
mod scoreboard;
pub mod tanks;

use fyrox_naia::Game;

/// Every game's scripts and levels. Tanks is the default.
pub fn game() -> Game {
    let game = Game::new("fyrox-naia examples");
    let game = tanks::add(game);
    bumpers::add(game)
}
