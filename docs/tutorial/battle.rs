use super::tank::{Shell, Tank};
use fyrox_naia::prelude::*;

pub fn add(game: Game) -> Game {
    game.script::<Tank>()
        .script::<Shell>()
        .axis("aim", KeyCode::ArrowRight, KeyCode::ArrowLeft)
        .action("fire", (KeyCode::Space, Pad::RightTrigger))
        .level("battle", "data/battle.rgs")
}
