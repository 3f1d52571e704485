//! A process that is stopped for a while, and continued.

use crate::program::{Program, play_for};
use std::{thread, time::Duration};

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

#[test]
fn stalls_of_both_are_counted_and_logged_and_leave_no_lead() {
    let server = Program::start("server --timeout 60");
    let client = Program::join(&server.address(), "--timeout 60");
    for _ in 0..20 {
        for (signal, milliseconds) in [("STOP", 500), ("CONT", 40)] {
            server.signal(signal);
            client.signal(signal);
            thread::sleep(Duration::from_millis(milliseconds));
        }
    }
    // The client first, so that a busy machine can only make its lead look smaller.
    client.wait_for("the clock waited for the server");
    let view = client.leave();
    server.wait_for("the server stalled, and the match lost");
    let truth = server.leave();
    assert!(
        view.tick() < truth.tick() + 60,
        "{view:#?} against {truth:#?}"
    );
    assert!(view["stats"]["clock_resyncs"].as_u64().unwrap() > 0);
    assert!(truth["stats"]["time_lost_ms"].as_f64().unwrap() > 4000.0);
}
