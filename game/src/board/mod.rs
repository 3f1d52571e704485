//! Breakthrough on six squares by six: a turn-based game in which every move is a request to the server.

mod hand;
mod piece;
mod rules;
mod table;

pub use piece::Piece;
pub use rules::{Move, Position, Refusal, Side, Square};
pub use table::{Board, Entrant};

use fyrox_naia::Game;

/// Adds the scripts, and the level `board`.
pub fn add(game: Game) -> Game {
    game.value::<Side>()
        .value::<Entrant>()
        .script::<Board>()
        .script::<Piece>()
        .level("board", "data/board/level.rgs")
}
