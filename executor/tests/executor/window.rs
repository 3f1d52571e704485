//! From a key in one real window to a tank in another.

use crate::{
    display::X11,
    program::{Program, poll},
    view::View,
};

/// The match as a passing client sees it.
fn look(address: &str) -> View {
    Program::join(address, "--seconds 0.5").succeeds()
}

#[test]
fn w_in_one_window_moves_the_tank_in_the_other() {
    let display = X11::open();
    let watcher =
        display.start("host --name Watcher --title Watcher --position 500,50 --timeout 60");
    let address = watcher.address();
    let driver = display
        .start(&format!(
            "client {address} --name Driver --title Driver --timeout 60"
        ))
        .playing();
    let before = look(&address);

    display.focus("Driver");
    display.xdotool("keydown w");
    poll(|| (look(&address).distance(&before, "Driver") > 3.0).then_some(()))
        .expect("W moved nothing");

    // Held, these keys would drive in circles for ever. They stay down, but the focus moves.
    display.xdotool("keydown a");
    look(&address);
    display.focus("Watcher");
    let mut last = look(&address);
    let stopped = poll(|| {
        let earlier = std::mem::replace(&mut last, look(&address));
        (last.distance(&earlier, "Driver") < 0.01).then_some(())
    });
    stopped.expect("the key stayed held");
    display.xdotool("keyup w keyup a");

    assert!(!driver.output().contains("OpenGL"), "{}", driver.output());
    let seen = watcher.leave();
    assert!(seen.distance(&last, "Driver") < 0.5);
    assert!(seen.stat("frames") > 0.0);
}
