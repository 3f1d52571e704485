//! Breakthrough on six squares by six: a turn-based game in which every move is a request to the server.

mod hand;
mod piece;
mod rules;
mod table;

pub use piece::Piece;
pub use rules::{Move, Position, Refusal, Side, Square};
pub use table::{Board, Entrant};

use fyrox_naia::prelude::*;

/// Adds the scripts, and the level `board`.
pub fn add(game: Game) -> Game {
    game.value::<Side>()
        .value::<Entrant>()
        .script::<Board>()
        .script::<Piece>()
        .action(
            "cursor_left",
            (KeyCode::ArrowLeft, KeyCode::KeyA, Pad::Left),
        )
        .action(
            "cursor_right",
            (KeyCode::ArrowRight, KeyCode::KeyD, Pad::Right),
        )
        .action("cursor_up", (KeyCode::ArrowUp, KeyCode::KeyW, Pad::Up))
        .action(
            "cursor_down",
            (KeyCode::ArrowDown, KeyCode::KeyS, Pad::Down),
        )
        .action("pick", (KeyCode::Enter, KeyCode::Space, Pad::South))
        .level("board", "data/board/level.rgs")
}
