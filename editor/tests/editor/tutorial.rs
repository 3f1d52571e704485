//! The code and the scenes of `docs/tutorial.md`.

use crate::desktop::checkout;
use fyrox::keyboard::KeyCode;
use fyrox_naia::testkit::{BAD_LINK, Kit};
use std::fs;

#[allow(unreachable_pub, reason = "in the tutorial it is a crate of its own")]
#[path = "../../../docs/tutorial/lib.rs"]
mod my_game;

#[allow(dead_code, reason = "these own the process, so they are only compiled")]
mod programs {
    use super::my_game;

    include!("../../../docs/tutorial/executor.rs");

    fn editor_main(mut editor: fyroxed_base::Editor) {
        fyrox_naia_editor::install(&mut editor, my_game::network::game());
    }
}

#[test]
fn its_code_is_the_code_that_is_compiled_here() {
    let read = |path: &str| fs::read_to_string(checkout().join(path)).unwrap();
    let compiled = [
        "docs/tutorial/lib.rs",
        "docs/tutorial/network.rs",
        "docs/tutorial/executor.rs",
        "docs/tutorial/tank.rs",
        "docs/tutorial/battle.rs",
        "editor/tests/editor/tutorial.rs",
    ]
    .map(read);
    let page = read("docs/tutorial.md");
    let blocks: Vec<_> = page.split("```rust\n").skip(1).collect();
    assert!(blocks.len() >= compiled.len());
    for block in blocks {
        let code = block.split_once("```").unwrap().0;
        assert!(compiled.iter().any(|file| file.contains(code)), "{code}");
    }
}

#[test]
fn two_players_see_each_other_move() {
    let mut kit = Kit::builder(my_game::network::game())
        .root(checkout().join("docs/tutorial"))
        .level("main")
        .host()
        .clients(1)
        .conditions(BAD_LINK)
        .start();
    let walkers = [0, 1].map(|peer| kit[peer].own("walker"));
    let starts = walkers.map(|walker| kit[0].pose(walker).position);
    assert_ne!(starts[0], starts[1]);

    kit[0].press(KeyCode::KeyW);
    kit[1].press(KeyCode::KeyA);
    kit.run(1.0);
    kit[0].release(KeyCode::KeyW);
    kit[1].release(KeyCode::KeyA);
    kit.assert_agree();

    let host_moved = kit[1].pose(walkers[0]).position - starts[0];
    let client_moved = kit[0].pose(walkers[1]).position - starts[1];
    assert!((host_moved.z - 4.0).abs() < 0.5, "{host_moved}");
    assert!((client_moved.x - 4.0).abs() < 1.0, "{client_moved}");
}

fn tanks() -> fyrox_naia::Game {
    my_game::battle::add(my_game::network::game())
}

#[test]
fn the_tank_drives_aims_fires_is_damaged_and_dies() {
    let builder = Kit::builder(tanks())
        .root(checkout().join("docs/tutorial"))
        .level("battle");
    let mut kit = builder.host().clients(1).conditions(BAD_LINK).start();
    let [target, tank] = [0, 1].map(|peer| kit[peer].own("tank"));
    kit.run(1.0);
    let mut hold = |key, seconds| {
        kit[1].press(key);
        kit.run(seconds);
        kit[1].release(key);
        kit.run(1.0);
        let health = kit[0]
            .has(target)
            .then(|| *kit[0].script::<my_game::tank::Tank>(target).health);
        (kit[0].pose(tank).position.z, health)
    };
    let (z, _) = hold(KeyCode::KeyW, 0.5);
    assert!((1.5..3.5).contains(&z), "{z}");
    assert_eq!(hold(KeyCode::Space, 0.3).1, Some(75));
    hold(KeyCode::ArrowLeft, 0.5);
    assert_eq!(hold(KeyCode::Space, 0.3).1, Some(75));
    hold(KeyCode::ArrowRight, 0.5);
    assert_eq!(hold(KeyCode::Space, 2.0).1, None);
    kit.run(3.0);
    assert!(!kit[1].has(target) && kit[0].objects("shell").is_empty());
    assert_eq!(kit[0].network.mistakes().count(), 0);
}

#[test]
fn the_tanks_scripts_stay_short() {
    for (path, most) in [
        ("docs/tutorial/tank.rs", 60),
        ("game/src/tanks/tank.rs", 95),
    ] {
        let text = fs::read_to_string(checkout().join(path)).unwrap();
        let code = text
            .lines()
            .map(str::trim)
            .filter(|line| !line.is_empty() && !line.starts_with("//"));
        assert!(code.count() <= most, "{path}");
    }
}
