//! The program as its operator sees it.

use crate::{
    LOBBY,
    members::{Host, member, until},
    process::Lobby,
};
use std::{
    fs,
    io::{Read, Write},
    net::TcpStream,
    path::Path,
    process::Command,
};
use tempfile::TempDir;

pub(crate) fn link_is_the_same_after_a_restart() {
    let mut lobby = Lobby::start(LOBBY, "");
    let link = lobby.link.clone();
    assert!(link.ends_with(&lobby.address) && !link.contains(' '));
    lobby.restart();
    assert_eq!(lobby.link, link);
    assert_ne!(Lobby::start(LOBBY, "").link[..64], link[..64]);
}

pub(crate) fn link_names_the_public_address() {
    let lobby = Lobby::start(LOBBY, "--address lobby.example");
    let port = lobby.address.rsplit(':').next().unwrap();
    assert!(lobby.link.ends_with(&format!("@lobby.example:{port}")));
    let lobby = Lobby::start(LOBBY, "--address [2001:db8::1]:443");
    assert!(lobby.link.ends_with("@[2001:db8::1]:443"));
}

pub(crate) fn mistakes_are_one_clear_line() {
    let fails = |state: &Path, arguments: &str, cause: &str| {
        let mut command = Command::new(LOBBY);
        command
            .args(["--bind", "127.0.0.1:0", "--state"])
            .arg(state);
        let output = command.args(arguments.split_whitespace()).output().unwrap();
        let text = String::from_utf8(output.stderr).unwrap();
        let error = text.lines().find(|line| line.starts_with("error: "));
        assert!(error.is_some_and(|line| line.contains(cause)), "{text}");
        assert!(!output.status.success() && output.stdout.is_empty());
    };
    let (running, state) = (Lobby::start(LOBBY, ""), TempDir::new().unwrap());
    let state = state.path();
    fails(
        state,
        &format!("--bind {}", running.address),
        "already in use",
    );
    fails(state, "--limit room=1", "no limit `room`");
    fails(state, "--limit rooms=0", "whole number");
    fails(state, "--address https://a", "no host name");
    fails(state, "--address 0.0.0.0", "to connect to");
    fs::write(state.join("lobby.toml"), "\u{feff}version = 2\r\n").unwrap();
    fails(state, "", "version 2");
    fs::write(state.join("key.pem"), "damaged").unwrap();
    fails(state, "", "key.pem");
    assert_eq!(
        fs::read_to_string(state.join("key.pem")).unwrap(),
        "damaged"
    );
}

pub(crate) fn connections_are_limited_and_silent_ones_ended() {
    let lobby = Lobby::start(LOBBY, "--limit connections=6");
    let connect = || TcpStream::connect(&lobby.address).unwrap();
    let ends = |mut stream: TcpStream| _ = stream.read_to_end(&mut Vec::new());
    let mut rude = connect();
    rude.write_all(b"GET / HTTP/1.1\r\n\r\n").unwrap();
    ends(rude);
    until(|| (lobby.metric("connections") == 0).then_some(()));

    let silent = [0; 6].map(|_| connect());
    ends(connect());
    assert_eq!(lobby.refusals("connections"), 1);
    silent.into_iter().for_each(ends);

    // Every kind gives its place back.
    let host = Host::start(member(&lobby.link));
    host.code();
    assert!(lobby.metric("connections") >= 2 && lobby.metric("rooms") == 1);
    drop(host);
    until(|| (lobby.metric("connections") + lobby.metric("rooms") == 0).then_some(()));
}
