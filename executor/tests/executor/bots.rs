//! The load generator.

use crate::program::{Program, play_for};

#[test]
fn every_bot_joins_and_drives() {
    let server = Program::start("server");
    let address = server.address();
    let bots = Program::start(&format!("bots {address} --count 3 --name Lead"));
    server.wait_for("\"Bot 3\" joined");
    let look = || Program::join(&address, "--name Eye --seconds 1").succeeds();
    let first = look();
    assert_eq!(first.names(), ["Bot 2", "Bot 3", "Eye", "Lead"]);
    let mut still = vec!["Bot 2", "Bot 3", "Lead"];
    let all_drove = (0..30).any(|_| {
        let view = look();
        still.retain(|name| view.distance(&first, name) < 3.0);
        still.is_empty()
    });
    assert!(all_drove, "{still:?} never drove");
    bots.leave();
    server.wait_for("\"Bot 3\" is gone");
}

#[test]
fn bots_make_the_leaders_calls_and_so_start_a_round_of_asteroids() {
    let server = Program::start("server --game asteroids");
    let address = server.address();
    let _bots = Program::start(&format!("bots {address} --count 3"));
    server.wait_for("\"Bot 3\" joined");
    // It is ready at once, and so holds up no round.
    let look = || Program::join(&address, "--bot --seconds 5").succeeds();
    let started = (0..10).any(|_| {
        let view = look();
        let objects = view["objects"].as_array().unwrap();
        objects
            .iter()
            .filter(|object| object["prefab"] == "ship")
            .count()
            >= 3
    });
    assert!(started, "{}", server.output());
}

#[test]
fn bots_that_get_no_answer_try_again() {
    let server = Program::start("server --timeout 100");
    let address = server.address();
    let bots = Program::start(&format!("bots {address} --count 40 --timeout 100"));
    server.wait_for("\"Bot 2\" joined");
    // Longer than a client waits for a first answer.
    server.signal("STOP");
    play_for(9);
    server.signal("CONT");
    for number in 2..=40 {
        server.wait_for(&format!("\"Bot {number}\" joined"));
    }
    let view = Program::join(&address, "--seconds 0.5").succeeds();
    assert_eq!(view.names().len(), 41);
    bots.leave();
}
