//! Spectators and recordings, as real processes.

use crate::{
    display::X11,
    program::{Program, copy_of_data, play_for, poll, run},
};
use std::{fs, path::Path, process::Command};
use tempfile::TempDir;

fn watch(file: &Path, flags: &str) -> Program {
    Program::start(&format!("watch {} --headless {flags}", file.display()))
}

#[test]
fn a_spectator_sees_the_players_and_is_not_one() {
    let server = Program::start("server --spectators 1 --password sesame");
    let address = server.address();
    let ann = Program::join(&address, "--name Ann --password sesame");
    let spectate =
        |flags| Program::start(&format!("client {address} --headless --spectate {flags}"));
    spectate("").fails(&["password"]);
    let spectator = spectate("--name Sam --password sesame");
    spectator.wait_for("watching tanks");
    spectate("--password sesame").fails(&["no room for more spectators than 1"]);
    play_for(1);
    let (seen, own) = (spectator.leave(), ann.leave());
    assert_eq!(
        (seen.names(), seen["role"].as_str()),
        (vec!["Ann"], Some("spectator"))
    );
    assert!(seen["you"].is_null() && seen.distance(&own, "Ann") < 0.5);
    assert_eq!(own.names(), ["Ann"]);
    Program::start("server --spectate").fails(&["--spectators N"]);
}

#[test]
fn a_killed_host_and_its_successor_both_leave_recordings_that_play() {
    let folder = TempDir::new().unwrap();
    let [hals, anns] = ["hal.rec", "ann.rec"].map(|name| folder.path().join(name));
    let host = Program::start(&format!(
        "host --headless --bot --name Hal --record {}",
        hals.display()
    ));
    let ann = Program::join(
        &host.address(),
        &format!("--name Ann --timeout 3 --record {}", anns.display()),
    );
    play_for(3);
    // It is written while the match goes on.
    let sizes = std::cell::Cell::new((0, 0));
    let has_grown_twice = || {
        let (size, (last, count)) = (fs::metadata(&hals).unwrap().len(), sizes.get());
        sizes.set((size, count + u32::from(size > last)));
        (count > 2).then_some(())
    };
    poll(has_grown_twice).unwrap();
    host.signal("KILL");
    ann.wait_for("playing again");
    play_for(1);
    let own = ann.leave();

    let end = watch(&hals, "--seek 9999").succeeds();
    assert_eq!(end.names(), ["Ann", "Hal"]);
    assert!(end.tick() > 180 && end.distance(&own, "Ann") < 0.5);
    assert_eq!(
        watch(&anns, "--seek 1 --seconds 0.2").succeeds().names(),
        ["Ann", "Hal"]
    );
    assert_eq!(watch(&anns, "--seek 9999").succeeds().names(), ["Ann"]);

    let mut bytes = fs::read(&hals).unwrap();
    let middle = bytes.len() / 2;
    bytes[middle] ^= 1;
    fs::write(&hals, &bytes).unwrap();
    watch(&hals, "").fails(&["hal.rec", "damaged at byte"]);
    watch(&folder.path().join("none.rec"), "").fails(&["cannot play", "none.rec"]);
}

#[test]
fn a_full_disk_ends_the_recording_and_not_the_match() {
    let server = Program::start("server --record /dev/full");
    server.wait_for("the recording to /dev/full has ended: No space left on device");
    assert_eq!(
        Program::join(&server.address(), "--name Ann")
            .leave()
            .names(),
        ["Ann"]
    );
    server.leave();
    Program::start("server --record Cargo.toml").fails(&["Cargo.toml", "is not a recording"]);

    let folder = TempDir::new().unwrap();
    let pipe = folder.path().join("pipe");
    run(Command::new("mkfifo").arg(&pipe));
    Program::start(&format!("server --record {}", pipe.display())).fails(&["is a pipe"]);
    watch(&pipe, "").fails(&["it is not a file"]);
}

#[test]
fn the_menu_lists_a_recording_and_the_keys_move_through_it() {
    let folder = copy_of_data();
    let sample = crate::program::checkout().join("game/tests/games/format_1.rec");
    fs::copy(sample, folder.path().join("kept")).unwrap();
    let display = X11::open();
    let mut command = display.command("--title Menu");
    let player = Program::spawn(
        command
            .current_dir(&folder)
            .env("XDG_DATA_HOME", folder.path()),
    );
    player.wait_for("in the menu");
    display.focus("Menu");
    display.xdotool("key Up Up Up Up Return Down Return");
    player.wait_for("watching tanks");
    display.xdotool("key space Right Tab");
    play_for(2);
    let view = player.leave();
    assert_eq!(view.names(), ["Ann", "Zoë"]);
    assert!(view.tick() >= 300, "it did not skip five seconds");
}
