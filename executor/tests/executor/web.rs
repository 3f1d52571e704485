//! `--web`, with a folder that stands for the package. `tests/shipped` has the browser.

use crate::program::Program;
use std::{
    fs,
    io::{Read, Write},
    net::TcpStream,
};
use tempfile::TempDir;

fn package() -> TempDir {
    let folder = TempDir::new().unwrap();
    for file in ["game.json", "game.pack", "index.html"] {
        fs::write(folder.path().join(file), file).unwrap();
    }
    folder
}

#[test]
fn the_link_names_the_page_the_server_and_what_to_trust() {
    let folder = package();
    let config = folder.path().join("server.toml");
    fs::write(&config, "web = 'localhost:0'\nweb-folder = '.'").unwrap();
    let server = Program::start(&format!("server --config {}", config.display()));
    let link = server.wait_for("web http://");
    let (page, rest) = link.split_once("/#server=").unwrap();
    let (address, trust) = rest.split_once("&trust=").unwrap();
    assert_eq!(address, server.address());

    let mut stream = TcpStream::connect(page).unwrap();
    write!(stream, "GET /trust.json HTTP/1.0\r\n\r\n").unwrap();
    let mut response = String::new();
    stream.read_to_string(&mut response).unwrap();
    assert!(
        response.ends_with(&format!("[\"{}\"]", trust.replace(',', "\",\""))),
        "{response}"
    );
    let pin = server.wait_for("fingerprint ");
    assert!(!trust.contains(&pin));
    let native = Program::join(address, &format!("--pin {pin} --name Nat"));
    assert_eq!(native.leave().names(), ["Nat"]);
}

#[test]
fn mistakes_are_named() {
    let folder = package();
    let web = format!("--web 127.0.0.1:0 --web-folder {}", folder.path().display());
    for (arguments, cause) in [
        (
            "server --web 127.0.0.1:0 --web-folder data".to_owned(),
            "not a web package",
        ),
        ("server --web-host play.example".to_owned(), "need --web"),
        (
            format!("client 127.0.0.1:1 --headless {web}"),
            "for a server or a host",
        ),
        (
            format!("server {web} --web-host https://play.example"),
            "no scheme",
        ),
        (format!("server {web} --web-key a.pem"), "give both"),
        (
            format!("server {web} --web-key a.pem --web-certificate a.pem"),
            "--web-host",
        ),
        (
            format!("server {web} --web-key a.pem --web-certificate a.pem --web-host a"),
            "a.pem",
        ),
    ] {
        Program::start(&arguments).fails(&[cause]);
    }
}
