//! Signals and time limits end a peer cleanly.

use crate::program::{Program, command};
use tempfile::TempDir;

#[test]
fn a_signalled_server_tells_its_clients() {
    for signal in ["INT", "TERM"] {
        let server = Program::start("server --timeout 1000");
        let client = Program::join(&server.address(), "--name Ann --timeout 1000");
        server.signal(signal);
        // Logged as the scripts hear of it.
        server.wait_for(r#""Ann" is gone: the match has ended"#);
        assert_eq!(server.succeeds().names(), ["Ann"]);
        client.wait_for("the server closed the game");
        client.succeeds();
    }
}

#[test]
fn a_signalled_client_gives_up_its_place() {
    let server = Program::start("server --timeout 1000");
    let client = Program::join(&server.address(), "--name Ann");
    client.signal("TERM");
    assert_eq!(client.succeeds().names(), ["Ann"]);
    server.wait_for("is gone");
    assert!(server.leave().names().is_empty());
}

#[test]
fn seconds_end_the_match() {
    let view = Program::start("host --headless --name Hal --seconds 0.5").succeeds();
    assert_eq!(view.names(), ["Hal"]);
    assert!(view.tick() > 0);
}

#[test]
fn a_client_fails_when_its_server_is_killed() {
    let server = Program::start("server");
    let mut client = Program::join(&server.address(), "--timeout 3 --rejoin 1");
    server.signal("KILL");
    assert_eq!(client.exit_code(), Some(1));
    client.wait_for("error: ");
}

#[test]
fn clients_join_a_server_that_restarts_with_its_key_at_once() {
    let folder = TempDir::new().unwrap();
    let start = |arguments: &str| {
        let mut server = command(&format!("server --seed 1 --timeout 1000 {arguments}"));
        Program::spawn(server.arg("--key").arg(folder.path().join("server.key")))
    };
    let mut first = start("");
    let (address, pin) = (first.address(), first.wait_for("fingerprint "));
    // Only being told can end their connections in time.
    let clients = ["Ann", "Bob"].map(|name| {
        Program::join(
            &address,
            &format!("--name {name} --pin {pin} --timeout 1000"),
        )
    });
    first.signal("KILL");
    first.exit_code();

    let second = start(&format!("--bind {address} --game asteroids"));
    for client in &clients {
        client.wait_for("the server has restarted");
        client.wait_for("playing again in asteroids");
    }
    assert_eq!(second.leave().names(), ["Ann", "Bob"]);
}

#[test]
fn a_client_whose_place_is_gone_is_refused_by_the_same_run_but_not_by_the_next() {
    let mut first = Program::start("server --timeout 2 --rejoin 0");
    let address = first.address();
    let mut late = Program::join(&address, "--name Late --timeout 3 --rejoin 100");
    late.signal("STOP");
    first.wait_for(r#""Late" is gone"#);
    late.signal("CONT");
    assert_eq!(late.exit_code(), Some(1));
    late.wait_for("no longer kept");

    let client = Program::join(&address, "--name Ann --timeout 3 --rejoin 100");
    first.signal("KILL");
    first.exit_code();
    let second = Program::start(&format!("server --bind {address}"));
    client.wait_for("playing again");
    assert_eq!(second.leave().names(), ["Ann"]);
}
