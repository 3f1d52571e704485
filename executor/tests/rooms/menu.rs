//! Rooms in the stock menu, in a real window.

use crate::{
    display::X11,
    internet::start_lobby,
    program::{Program, play_for, poll},
};

pub(crate) fn hosts_copies_lists_and_joins() {
    let (lobby, display) = (start_lobby(""), X11::open());
    let flags = format!("--lobby {} --game board --timeout 60", lobby.link);
    let player = display.start(&format!("{flags} --title Menu --name Ann"));
    let await_count = |text: &str, count: usize| {
        let seen = poll(|| (player.output().matches(text).count() >= count).then_some(()));
        assert!(seen.is_some(), "no {text:?} in {}", player.output());
    };
    player.wait_for("in the menu");
    display.focus("Menu");

    // A public room, which a quick match finds. Its code is copied.
    display.xdotool("key Up Return Down Return");
    let code = player.wait_for("invite ");
    let bob = Program::start(&format!("quick --headless {flags} --name Bob")).playing();
    bob.wait_for(&format!("joined {code}"));
    poll(|| (lobby.metric("players") == 2).then_some(())).unwrap();
    play_for(2);
    display.xdotool("key Escape Up Return Up Return");
    assert_eq!(bob.wait_for("invite "), code);

    // By the pasted code, from the list, and by quick match.
    for (round, keys) in [
        (1, "Tab Tab ctrl+v Return"),
        (2, "Tab Tab Tab Tab Tab Return"),
        (3, "Tab Tab Tab Tab Return"),
    ] {
        await_count("back in the menu", round);
        display.xdotool(&format!("key {keys}"));
        if round == 2 {
            // The list has no sign in the log.
            play_for(5);
            display.xdotool("key Up Return");
        }
        await_count(&format!("joined {code}"), round);
        await_count("playing board as", round + 1);
        // Downwards, since the button that copies the code comes a moment later.
        display.xdotool("key Escape Down Down Down Return");
    }
    await_count("back in the menu", 4);
}
