//! The keys that the games show are those that the player has to press.

use crate::{senses::shown, table::for_two};
use fyrox_naia::{Conditions, prelude::*};

#[test]
fn hints_follow_rebinding_and_the_device_in_hand() {
    let mut kit = for_two("tanks", true, Conditions::CLEAN).start();
    kit.run(1.0);
    let keys = shown(&kit, 1, "Keys");
    assert!(
        keys.starts_with("W/S: drive\nA/D: steer\nArrow left/right: aim"),
        "{keys}"
    );

    kit[1]
        .network
        .rebind("cannon", (KeyCode::KeyQ, Pad::South))
        .unwrap();
    kit[1]
        .network
        .rebind("machine_gun", Vec::<KeyCode>::new())
        .unwrap();
    kit.run(0.1);
    let keys = shown(&kit, 1, "Keys");
    assert!(keys.contains("Q: cannon\nNo key: machine gun"), "{keys}");

    kit[1].pad(Pad::LeftStickUp, 1.0);
    kit.run(0.1);
    let keys = shown(&kit, 1, "Keys");
    assert!(keys.starts_with("Left stick up/down: drive"), "{keys}");
    assert!(keys.contains("South: cannon"), "{keys}");
}

#[test]
fn every_game_shows_its_keys() {
    for (level, widget) in [
        ("outpost", "Keys"),
        ("bumpers", "Keys"),
        ("asteroids", "keys"),
        ("board", "keys"),
    ] {
        let mut kit = for_two(level, true, Conditions::CLEAN).start();
        kit.run(1.0);
        let on_keyboard = shown(&kit, 1, widget);
        kit[1].pad(Pad::LeftStickUp, 1.0);
        kit.run(0.1);
        assert!(on_keyboard.ends_with("Esc: menu"), "{level}: {on_keyboard}");
        assert!(
            level == "board" || shown(&kit, 1, widget) != on_keyboard,
            "{level}"
        );
    }
}
