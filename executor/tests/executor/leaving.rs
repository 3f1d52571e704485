//! Signals and time limits end a peer cleanly.

use crate::program::Program;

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
