//! A process that is stopped for a while, and continued.

use crate::program::{Program, play_for};

const BAD_LINK: &str = "--latency 150 --jitter 20 --loss 5";

/// Plays for `seconds` before, between and after stopping a client and the server for 5 s each.
fn nobody_is_lost(seconds: u64, bots: usize) {
    // A timeout far above the stall, so that a busy machine does not turn it into a lost connection.
    let server = Program::start("server --timeout 60");
    let address = server.address();
    let join = |flags: &str| Program::join(&address, &format!("{flags} --timeout 60 {BAD_LINK}"));
    let clients = ["Ann", "Bob"].map(|name| join(&format!("--name {name}")));
    let bots: Vec<_> = (0..bots).map(|_| join("--bot")).collect();
    for stalled in [&clients[0], &server] {
        play_for(seconds);
        stalled.signal("STOP");
        play_for(5);
        stalled.signal("CONT");
    }
    play_for(seconds);
    for bot in bots {
        bot.leave();
    }
    play_for(4);
    assert!(
        !server.output().contains("lost the connection"),
        "{}",
        server.output()
    );
    let truth = server.leave();
    assert_eq!(truth.names(), ["Ann", "Bob"]);
    for client in clients {
        let view = client.leave();
        assert!(
            view.tick().abs_diff(truth.tick()) < 180,
            "{view:#?} against {truth:#?}"
        );
        for name in ["Ann", "Bob"] {
            assert_eq!(view.tank(name)["id"], truth.tank(name)["id"]);
            assert!(
                view.distance(&truth, name) < 0.05,
                "{view:#?} against {truth:#?}"
            );
        }
    }
}

#[test]
fn in_a_short_match() {
    nobody_is_lost(1, 0);
}

#[test]
#[ignore = "takes ten minutes"]
fn in_ten_minutes_with_bots() {
    nobody_is_lost(200, 2);
}
