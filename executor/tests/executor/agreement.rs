//! Every peer sees the same world over a bad link.

use crate::program::{Program, command, copy_of_data, play_for};
use std::fs;

const BAD_LINK: &str = "--latency 150 --loss 5";

fn peers_agree(arguments: &str, role: &str, names: &[&str]) {
    let server = Program::start(arguments);
    let address = server.address();
    let clients = ["Ann", "Zoë"].map(|name| {
        (
            name,
            Program::join(&address, &format!("--name {name} {BAD_LINK}")),
        )
    });
    play_for(4);
    let truth = server.leave();
    assert_eq!(truth["role"], role);
    assert_eq!(truth["you"].is_null(), role == "server");
    assert_eq!(truth.names(), names);
    for (own_name, client) in clients {
        // The link may lose the news that the server has closed.
        let view = client.leave();
        assert_eq!(view["role"], "client");
        assert_eq!(view["you"], *truth.player(own_name));
        assert_eq!(view["players"], truth["players"]);
        for name in names {
            assert_eq!(view.tank(name)["id"], truth.tank(name)["id"]);
            assert_eq!(view.tank(name)["fields"], truth.tank(name)["fields"]);
            assert!(
                view.distance(&truth, name) < 0.05,
                "{name}: {view:#?} against {truth:#?}"
            );
        }
        assert!(view.stat("rtt_ms") > 100.0);
        assert!(view.stat("bytes_in") > 0.0 && view.stat("bytes_out") > 0.0);
    }
    assert!(truth.stat("inputs_used") > 0.0);
    assert!(
        truth.stat("tick_mean_ms") > truth.stat("physics_mean_ms")
            && truth.stat("physics_p99_ms") > 0.0
    );
}

#[test]
fn a_server_and_two_clients() {
    peers_agree("server", "server", &["Ann", "Zoë"]);
}

#[test]
fn a_host_and_two_clients() {
    peers_agree(
        "host --headless --name Hal --no-migration",
        "host",
        &["Ann", "Hal", "Zoë"],
    );
}

#[test]
fn a_bot_is_seen_driving() {
    let server = Program::start("server");
    let address = server.address();
    let _bot = Program::join(&address, &format!("--name Bot --bot {BAD_LINK}"));
    let look = || Program::join(&address, &format!("--seconds 1 {BAD_LINK}")).succeeds();
    let first = look();
    assert!((0..20).any(|_| look().distance(&first, "Bot") > 3.0));
}

#[test]
fn a_client_plays_its_servers_game() {
    let server = Program::start("server --game asteroids");
    assert_eq!(
        Program::join(&server.address(), "--game tanks").leave()["level"],
        "asteroids"
    );
}

#[test]
fn a_client_finds_a_server_by_name() {
    let server = Program::start("server");
    let address = server.address().replace("127.0.0.1", "localhost");
    assert_eq!(
        Program::join(&address, "--name Ann").leave().names(),
        ["Ann"]
    );
}

#[test]
fn the_editors_scene_is_played_alone() {
    let scene = crate::program::checkout().join("data/tanks/arena.rgs");
    let mut command =
        crate::program::command("--headless --seconds 0.5 --name Solo --override-scene");
    let view = Program::spawn(command.arg(scene)).succeeds();
    assert_eq!(view.tank("Solo")["owner"], view["you"]);
}

#[test]
fn every_game_has_the_same_data_in_two_processes() {
    for game in ["tanks", "asteroids", "outpost", "bumpers", "board"] {
        let server = Program::start(&format!("server --game {game} --same-data"));
        Program::join(&server.address(), "--seconds 1").succeeds();
    }
}

#[test]
fn client_with_another_tank_speed_is_named_or_refused() {
    let copy = copy_of_data();
    let tank = copy.path().join("data/tanks/tank.rgs");
    let text = fs::read_to_string(&tank).unwrap();
    let faster = text.replacen("Speed[Value<f32:10>", "Speed[Value<f32:20>", 1);
    assert_ne!(faster, text);
    fs::write(&tank, faster).unwrap();

    let server = Program::start("server");
    let join = |flags: &str| {
        let arguments = format!("client {} --headless {flags}", server.address());
        Program::spawn(command(&arguments).current_dir(copy.path()))
    };
    let client = join("");
    for peer in [&client, &server] {
        assert!(
            peer.wait_for("other gameplay data")
                .contains("data/tanks/tank.rgs")
        );
    }
    join("--same-data").fails(&["gameplay data", "data/tanks/tank.rgs"]);
}
