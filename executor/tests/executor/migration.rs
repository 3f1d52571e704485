//! A match outlives its host.

use crate::program::{Program, play_for};

fn the_match_goes_on(signal: &str) {
    let host = Program::start("host --headless --name Hal --timeout 8");
    let address = host.address();
    let [ann, bob] =
        ["Ann", "Bob"].map(|name| Program::join(&address, &format!("--name {name} --timeout 8")));
    play_for(2);
    let before = Program::join(&address, "--seconds 1").succeeds();
    host.signal(signal);

    let new_address = ann.address();
    bob.wait_for("playing again");
    let after = Program::join(&new_address, "--seconds 1").succeeds();
    assert!(after.tick() > before.tick());
    let (bob, ann) = (bob.leave(), ann.leave());
    assert_eq!([&ann["role"], &bob["role"]], ["host", "client"]);
    for (name, own) in [("Ann", &ann), ("Bob", &bob)] {
        assert_eq!(own["you"], *before.player(name));
        for view in [own, &after] {
            assert_eq!(view.tank(name)["id"], before.tank(name)["id"]);
            assert!(view.distance(&before, name) < 0.5);
        }
    }
}

#[test]
fn after_a_kill() {
    the_match_goes_on("KILL");
}

#[test]
fn after_a_quit() {
    the_match_goes_on("TERM");
}

#[test]
fn scores_outlive_a_host_that_is_killed_mid_round() {
    let host = Program::start("host --headless --name Hal --timeout 8");
    let address = host.address();
    let [ann, bob] = ["Ann", "Bob"]
        .map(|name| Program::join(&address, &format!("--name {name} --bot --timeout 8")));
    let look = |address: &str| Program::join(address, "--seconds 1 --no-migration").succeeds();
    let before = (0..120)
        .map(|_| look(&address))
        .find(|view| view.points("Ann") + view.points("Bob") > 0)
        .expect("the bots score");
    // A successor's snapshot may be half a second old.
    play_for(2);
    host.signal("KILL");

    let new_address = ann.address();
    bob.wait_for("playing again");
    let after = look(&new_address);
    for name in ["Ann", "Bob"] {
        assert!(
            after.points(name) >= before.points(name),
            "{after:#?} after {before:#?}"
        );
    }
}
