//! The menu, in a real window.

use crate::{
    display::X11,
    program::{Program, copy_of_data, poll},
};
use std::{fs, process::Command};
use tempfile::TempDir;

const FLAGS: &str = "--title Menu --timeout 60";

fn open_menu(display: &X11, command: &mut Command) -> Program {
    let player = Program::spawn(command);
    player.wait_for("in the menu");
    display.focus("Menu");
    player
}

#[track_caller]
fn wait_for_returns(player: &Program, count: usize) {
    let returned =
        poll(|| (player.output().matches("back in the menu").count() >= count).then_some(()));
    assert!(returned.is_some(), "{}", player.output());
}

/// `to_name` and `to_host` are the keys that lead there, the second by way of the next game.
fn hosts_leaves_and_joins(folder: &TempDir, to_name: &str, to_host: &str, to_leave: &str) {
    let server = Program::start("server --timeout 60");
    let display = X11::open();
    let player = open_menu(&display, display.command(FLAGS).current_dir(folder));

    display.xdotool(&format!("key {to_name}"));
    display.xdotool("type Ann");
    display.xdotool(&format!("key {to_host} Return"));
    let address = player.address();
    display.xdotool("key Escape Return");
    let view = Program::join(&address, "--name Bob").leave();
    assert_eq!(
        (view.names(), view["level"].as_str()),
        (vec!["Ann", "Bob"], Some("asteroids"))
    );

    display.xdotool(&format!("key Escape {to_leave} Return"));
    player.wait_for(r#""Ann" is gone: the match has ended"#);
    player.wait_for("back in the menu");
    display.xdotool("key Tab Tab");
    display.xdotool(&format!("type {}", server.address()));
    display.xdotool("key Return");
    player.wait_for("playing tanks");
    let view = player.leave();
    assert_eq!(
        (view.names(), view["role"].as_str()),
        (vec!["Ann"], Some("client"))
    );
}

#[test]
fn the_built_in_menu_hosts_leaves_and_joins_by_keyboard() {
    hosts_leaves_and_joins(&copy_of_data(), "Up Up", "Down Down Right", "Up Up");
}

#[test]
fn so_does_a_games_copy_of_the_first_releases_menu() {
    let folder = copy_of_data();
    fs::create_dir(folder.path().join("data/ui")).unwrap();
    fs::write(
        folder.path().join("data/ui/menu.ui"),
        include_bytes!("first_menu.ui"),
    )
    .unwrap();
    hosts_leaves_and_joins(&folder, "Up Up Up", "Down Down Return Down", "Up");
}

#[test]
fn enter_tries_a_failed_join_again() {
    let server = Program::start("server --password sesame --timeout 60");
    let display = X11::open();
    let player = open_menu(&display, &mut display.command(FLAGS));
    display.xdotool("key Tab Tab");
    display.xdotool(&format!("type {}", server.address()));
    for count in [1, 2] {
        display.xdotool("key Return");
        wait_for_returns(&player, count);
    }
    display.xdotool("key Up Up Up");
    display.xdotool("type sesame");
    display.xdotool("key Return");
    player.wait_for("playing tanks");
    assert_eq!(player.leave()["role"], "client");
}

#[test]
fn a_server_outlives_escape_and_enter_and_its_address_is_copied() {
    let (display, folder) = (X11::open(), TempDir::new().unwrap());
    let file = folder.path().join("player.toml");
    let flags = format!("{FLAGS} --game board --preferences {}", file.display());
    let player = open_menu(&display, &mut display.command(&flags));
    display.xdotool("key Tab Return");
    let address = player.address();
    display.xdotool("key Escape Return");
    assert_eq!(
        Program::join(&address, "--name Bob").leave().names(),
        ["Bob"]
    );

    display.xdotool("key Tab Return");
    player.wait_for("back in the menu");
    display.xdotool("key Tab Tab ctrl+v Return");
    let saved = || fs::read_to_string(&file).unwrap_or_default();
    assert!(
        poll(|| saved().contains(&address).then_some(())).is_some(),
        "{}",
        saved()
    );
}

#[test]
fn the_name_and_address_are_remembered_despite_a_damaged_file() {
    let server = Program::start("server --game board --timeout 60");
    let (display, folder) = (X11::open(), TempDir::new().unwrap());
    let file = folder.path().join("player.toml");
    fs::write(&file, "name = ").unwrap();
    let flags = format!("{FLAGS} --preferences {}", file.display());
    let player = open_menu(&display, &mut display.command(&flags));
    player.wait_for(&format!("warning: ignoring {}: line 1", file.display()));
    display.xdotool("key Up Up");
    display.xdotool("type Ann");
    display.xdotool("key Down Down Down Down");
    display.xdotool(&format!("type {}", server.address()));
    display.xdotool("key Return");
    player.playing().leave();

    for (flag, name) in [("--name Bo", "Bo"), ("", "Ann")] {
        let player = open_menu(&display, &mut display.command(&format!("{flags} {flag}")));
        display.xdotool("key Tab Tab Return");
        player.wait_for("playing board");
        server.wait_for(&format!("{name:?} joined"));
        assert_eq!(player.leave().names(), [name]);
    }
}

#[test]
fn preferences_that_cannot_be_saved_are_a_warning() {
    let (display, folder) = (X11::open(), TempDir::new().unwrap());
    let file = folder.path().join("file/player.toml");
    fs::write(folder.path().join("file"), "").unwrap();
    let flags = format!("{FLAGS} --game board --preferences {}", file.display());
    let player = open_menu(&display, &mut display.command(&flags));
    display.xdotool("key Up Up A Down Down Return");
    player.wait_for("warning: cannot save");
    assert_eq!(player.playing().leave().names(), ["A"]);
}

#[test]
fn f11_fills_the_screen_and_gives_it_back() {
    let display = X11::open();
    let _player = open_menu(&display, &mut display.command(FLAGS));
    for size in ["1024x768", "400x300"] {
        display.xdotool("key F11");
        let resized = poll(|| {
            display
                .ask("getactivewindow getwindowgeometry")
                .filter(|it| it.contains(size))
        });
        assert!(resized.is_some(), "never {size}");
    }
}

#[test]
fn a_damaged_menu_is_named() {
    let folder = copy_of_data();
    fs::create_dir(folder.path().join("data/ui")).unwrap();
    fs::write(folder.path().join("data/ui/menu.ui"), "not an interface").unwrap();
    let display = X11::open();
    let mut player = Program::spawn(display.command("").current_dir(&folder));
    assert_eq!(player.exit_code(), Some(1));
    player.wait_for("error: cannot load data/ui/menu.ui");
}
