//! The example games. Each has its scripts in a module here, and its levels and prefabs in `data/`.

pub mod asteroids;
pub mod board;
pub mod bumpers;
mod hints;
mod hud_scale;
pub mod outpost;
pub mod palette;
mod scoreboard;
mod screen;
pub mod swarm;
pub mod tanks;
mod top_view;
pub mod yard;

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
        .action("add_computer", (KeyCode::KeyB, Pad::North))
        .action("jump", (KeyCode::Space, Pad::South));
    let game = tanks::add(game);
    let game = asteroids::add(game);
    let game = outpost::add(game);
    let game = bumpers::add(game);
    let game = board::add(game);
    add_labels(add_previews(swarm::add(yard::add(game))))
}

fn add_previews(mut game: Game) -> Game {
    for (level, description) in [
        (
            "tanks",
            "Drive, aim and fire. The most kills win the round.",
        ),
        (
            "outpost",
            "Fight through the raiders' canyon together, on foot and by jeep.",
        ),
        (
            "asteroids",
            "Shoot rocks for points until nobody has a life left.",
        ),
        (
            "bumpers",
            "Roll, jump and throw crates to knock the others off the ring.",
        ),
        (
            "board",
            "Take turns, and be the first to reach the far row.",
        ),
    ] {
        game = game.preview(level, &format!("data/{level}/preview.png"), description);
    }
    game
}

fn add_labels(mut game: Game) -> Game {
    for (axis, negative, positive) in [
        ("throttle", "Backward", "Forward"),
        ("steer", "Right", "Left"),
        ("turn_turret", "Turret right", "Turret left"),
        ("raise_gun", "Gun down", "Gun up"),
        ("turn", "Ship right", "Ship left"),
        ("look_aside", "Look left", "Look right"),
        ("look_up", "Look down", "Look up"),
    ] {
        game = game
            .label(&format!("{axis}-"), negative)
            .label(&format!("{axis}+"), positive);
    }
    game
}
