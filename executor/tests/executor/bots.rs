//! The load generator.

use crate::program::Program;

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
