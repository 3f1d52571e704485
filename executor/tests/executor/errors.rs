//! Whatever goes wrong is one line and a failing exit code.

use crate::program::{Program, command, copy_of_data};
use std::{fs, net::UdpSocket, path::Path};
use tempfile::TempDir;

#[test]
fn bad_flags() {
    for (arguments, cause) in [
        ("server --sped 3", "--sped"),
        ("serve", "serve"),
        ("client", "<ADDR>"),
        ("server --loss 101", "from 0 to 100"),
        ("server --bandwidth 0", "--bandwidth"),
        ("server --latency NaN", "--latency"),
        ("server --seconds=-1", "--seconds"),
        ("host --window 400", "400x300"),
        ("server --bind 127.0.0.1", "a port"),
        ("server --limit player=3", "players"),
        ("server --limit players=0", "from 1"),
        ("server --game chess", "tanks, asteroids"),
        ("server --override-scene data/none.rgs", "data/none.rgs"),
        ("server --report /none/report.json", "/none/report.json"),
        ("server --certificate cert.pem", "--key"),
        ("client 127.0.0.1:99999 --headless", "127.0.0.1:99999"),
        ("client 127.0.0.1:1 --headless --pin abc", "fingerprint"),
        ("--headless", "needs a command"),
    ] {
        Program::start(arguments).fails(&[cause]);
    }
}

#[test]
fn no_display() {
    Program::start("host").fails(&["cannot open a window", "--headless"]);
}

#[test]
fn a_port_in_use() {
    let taken = UdpSocket::bind("127.0.0.1:0").unwrap();
    let address = taken.local_addr().unwrap().to_string();
    Program::start(&format!("server --bind {address}")).fails(&[&address, "in use"]);
}

#[test]
fn a_silent_server() {
    let silent = UdpSocket::bind("127.0.0.1:0").unwrap();
    let address = silent.local_addr().unwrap();
    Program::start(&format!(
        "client {address} --headless --timeout 1 --seconds 0.1"
    ))
    .fails(&["cannot reach"]);
}

fn truncate(path: &Path) {
    let bytes = fs::read(path).unwrap();
    fs::write(path, &bytes[..bytes.len() / 2]).unwrap();
}

#[test]
fn missing_or_damaged_assets() {
    let faults: [fn(&Path); 4] = [
        truncate,
        |path| fs::remove_file(path).unwrap(),
        |path| fs::write(path, "").unwrap(),
        |path| fs::write(path, b"FBAF\xff\xff\xff\x7f not a scene").unwrap(),
    ];
    for file in ["data/tanks/arena.rgs", "data/tanks/tank.rgs"] {
        for fault in faults {
            let folder = copy_of_data();
            fault(&folder.path().join(file));
            Program::spawn(command("server").current_dir(&folder)).fails(&[file]);
        }
    }
}

#[test]
fn other_assets_are_named_too() {
    for (file, named) in [
        ("data/tanks/hud.ui", "data/tanks/hud.ui"),
        (
            "data/tanks/textures/grass.png",
            "data/tanks/textures/grass.png",
        ),
        ("data/tanks/tank.rgs.meta", "data/tanks/tank.rgs: its .meta"),
    ] {
        let folder = copy_of_data();
        truncate(&folder.path().join(file));
        Program::spawn(command("server").current_dir(&folder)).fails(&[named]);
    }
}

/// As a bad merge leaves it. Fyrox would read it, and then panic.
#[test]
fn a_prefab_whose_node_has_a_child_that_does_not_exist() {
    let folder = copy_of_data();
    let path = folder.path().join("data/tanks/tank.rgs");
    let mut text = fs::read_to_string(&path).unwrap();
    let children = text.find("Children").unwrap();
    let index = children + text[children..].find("Index<u32:").unwrap() + "Index<u32:".len();
    text.insert_str(index, "777");
    fs::write(path, text).unwrap();
    Program::spawn(command("server").current_dir(&folder))
        .fails(&["data/tanks/tank.rgs", "does not exist"]);
    let check = Program::spawn(command("check").current_dir(&folder));
    check.wait_for("a child that does not exist");
    check.fails(&["mistake"]);
}

/// A copy of the data in which the falling asteroid is a mere effect, with no `NetworkIdentity`.
fn data_with_another_asteroid() -> TempDir {
    let folder = copy_of_data();
    let tanks = folder.path().join("data/tanks");
    fs::copy(tanks.join("effects/dust.rgs"), tanks.join("asteroid.rgs")).unwrap();
    folder
}

#[test]
fn a_build_that_differs_from_the_servers() {
    let (server, folder) = (Program::start("server"), data_with_another_asteroid());
    let mut client = command(&format!("client {} --headless", server.address()));
    Program::spawn(client.current_dir(&folder)).fails(&["differs", "asteroid"]);
}

#[test]
fn a_scripts_error_is_logged_without_a_window() {
    let folder = data_with_another_asteroid();
    let host = Program::spawn(command("host --headless").current_dir(&folder));
    host.wait_for("`asteroid` cannot be spawned");
    host.leave();
}

#[test]
fn a_client_with_a_damaged_level() {
    let server = Program::start("server");
    let folder = copy_of_data();
    truncate(&folder.path().join("data/tanks/arena.rgs"));
    let mut client = command(&format!("client {} --headless", server.address()));
    Program::spawn(client.current_dir(&folder)).fails(&["data/tanks/arena.rgs"]);
}

#[test]
fn check_passes_the_data_and_names_a_damaged_file() {
    let mut check = Program::start("check");
    assert_eq!(check.exit_code(), Some(0), "{}", check.output());

    let folder = copy_of_data();
    truncate(&folder.path().join("data/tanks/tank.rgs"));
    let check = Program::spawn(command("check").current_dir(&folder));
    check.wait_for("data/tanks/tank.rgs");
    check.fails(&["mistake"]);
}
