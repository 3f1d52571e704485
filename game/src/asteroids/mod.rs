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

use fyrox_naia::Game;

/// Adds the scripts, and the level `asteroids`.
pub fn add(game: Game) -> Game {
    game.value::<Phase>()
        .value::<Seat>()
        .value::<Score>()
        .script::<Referee>()
        .script::<Ship>()
        .script::<Bullet>()
        .script::<Asteroid>()
        .level("asteroids", "data/asteroids/level.rgs")
}
