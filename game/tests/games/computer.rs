//! Every game has an opponent for a player who is alone.

use crate::table::{for_two, tap};
use fyrox_naia::{Conditions, prelude::*};

#[test]
fn a_host_adds_one_that_plays() {
    for (level, prefab) in [
        ("tanks", "tank"),
        ("outpost", "soldier"),
        ("bumpers", "ball"),
        ("asteroids", "ship"),
    ] {
        let mut kit = for_two(level, true, Conditions::CLEAN).start();
        kit.run(1.0);
        tap(&mut kit, 0, KeyCode::KeyB);
        if level == "asteroids" {
            (0..2).for_each(|peer| {
                kit[peer].control(fyrox_naia::ControlEvent::Clicked("ready".to_owned()))
            });
        }
        kit.run_until(10.0, "there is a third", |kit| {
            kit[1].objects(prefab).len() == 3
        });
        let third = kit[1].objects(prefab)[2];
        let start = kit[1].pose(third).position;
        kit.run_until(15.0, "it moves", |kit| {
            (kit[1].pose(third).position - start).xz().norm() > 2.0
        });
    }
}
