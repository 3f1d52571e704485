//! The command line, with a lobby on loopback.

use crate::{
    internet::start_lobby,
    program::{Program, play_for, poll},
};
use std::{collections::BTreeMap, fs};
use tempfile::TempDir;

pub(crate) fn each_refusal_has_a_reason() {
    let mut lobby = start_lobby("");
    let link = lobby.link.clone();
    let start = |arguments: &str| Program::start(&format!("--headless --lobby {link} {arguments}"));
    let host = start("host --limit players=1");
    let code = host.wait_for("invite ");
    start(&format!("client {code}")).fails(&["the room is full"]);
    start("client 2222-2222.").fails(&["no such room"]);
    start("client 2222-222").fails(&["bad invite code", "7 characters"]);
    start(&format!("client {code} --pin {}", "0".repeat(64))).fails(&["pinned server"]);
    start("server --no-lobby").fails(&["--no-lobby"]);
    start("quick --password sesame").fails(&["no password"]);
    Program::start("quick --headless").fails(&["needs a lobby"]);
    Program::start("server --public").fails(&["needs a lobby"]);
    Program::start("server --lobby 127.0.0.1:1").fails(&["bad lobby link"]);

    let folder = TempDir::new().unwrap();
    let config = folder.path().join("server.toml");
    fs::write(
        &config,
        format!("lobby = '{link}'\r\npublic = true\r\ndrain = 100\r\n"),
    )
    .unwrap();
    let server = Program::start(&format!("server --config {}", config.display()));
    let code = server.wait_for("invite ");
    let _players = [0; 2].map(|_| start("quick").playing());
    assert_eq!(lobby.metric("rooms"), 2);
    play_for(1);
    server.signal("TERM");
    server.wait_for("stopping when the round ends");
    start(&format!("client {code}")).fails(&["the room is closed"]);

    lobby.kill();
    start(&format!("client {code}")).fails(&["lobby unreachable"]);
    start("quick").fails(&["lobby unreachable"]);
    let late = start("server");
    late.wait_for("warning: lobby unreachable");
    lobby.restart();
    late.wait_for("invite ");
}

pub(crate) fn guests_by_address_and_by_code_share_a_match_and_its_migration() {
    let lobby = start_lobby("");
    let start = |arguments: String| {
        Program::start(&format!("--headless --lobby {} {arguments}", lobby.link)).playing()
    };
    let host = start("host".to_owned());
    let code = host.wait_for("invite ");
    let near = start(format!("client {} --name Near", host.address()));
    let far = start(format!("client {code} --name Far"));
    let last = start(format!("client {} --name Last", host.address()));
    play_for(3);
    host.leave();
    // The first successor came by code, and so has no address.
    assert_eq!(far.wait_for("invite "), code);
    near.wait_for("playing again");
    last.wait_for("playing again");
    play_for(3);
    assert_eq!(far.leave().names(), ["Far", "Last", "Near"]);
    assert_eq!(near.wait_for("invite "), code);
    let view = start(format!("client {code} --name New --seconds 1")).succeeds();
    assert_eq!(view.names(), ["Last", "Near", "New"]);
    assert_eq!(near.output().matches("invite ").count(), 1);
}

pub(crate) fn twenty_quick_matches_fill_five_rooms_of_four() {
    let lobby = start_lobby("");
    let flags = "--headless --game board --limit players=4 --timeout 60";
    let players = [0; 20].map(|_| Program::start(&format!("quick {flags} --lobby {}", lobby.link)));
    let players = players.map(Program::playing);
    poll(|| (lobby.metric("players") == 20).then_some(())).unwrap();
    let mut rooms: BTreeMap<String, u32> = BTreeMap::new();
    for player in &players {
        let output = player.output();
        let code = match output.lines().find_map(|line| line.strip_prefix("joined ")) {
            Some(rest) => rest[..8].to_owned(),
            None => player.wait_for("invite "),
        };
        *rooms.entry(code).or_default() += 1;
    }
    assert_eq!(Vec::from_iter(rooms.into_values()), [4; 5]);
    assert_eq!(lobby.metric("rooms"), 5);
}
