//! The menu, in a real window.

use crate::{
    display::X11,
    program::{Program, copy_of_data},
};
use std::fs;

#[test]
fn the_built_in_menu_hosts_leaves_and_joins_by_keyboard() {
    let folder = copy_of_data();
    let server = Program::start("server --timeout 60");
    let display = X11::open();
    let player = Program::spawn(
        display
            .command("--title Menu --timeout 60")
            .current_dir(&folder),
    );
    player.wait_for("in the menu");
    display.focus("Menu");

    display.xdotool("key Up Up Up");
    display.xdotool("type Ann");
    display.xdotool("key Down Down Return Down Return");
    let view = Program::join(&player.address(), "--name Bob").leave();
    assert_eq!(
        (view.names(), view["level"].as_str()),
        (vec!["Ann", "Bob"], Some("asteroids"))
    );

    display.xdotool("key Escape Return");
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
fn a_damaged_menu_is_named() {
    let folder = copy_of_data();
    fs::create_dir(folder.path().join("data/ui")).unwrap();
    fs::write(folder.path().join("data/ui/menu.ui"), "not an interface").unwrap();
    let display = X11::open();
    let mut player = Program::spawn(display.command("").current_dir(&folder));
    assert_eq!(player.exit_code(), Some(1));
    player.wait_for("error: cannot load data/ui/menu.ui");
}
