//! Starting and stopping games from the editor.

use crate::{
    desktop::{PATIENCE, Window, poll},
    remote::{FITS_PANEL, Remote, with_editor},
};
use fyroxed_base::Message;

/// Not the default level, and cheap to draw.
const LEVEL: &str = "data/board/level.rgs";
const LABELS: [&str; 3] = ["Host", "Client 1", "Client 2"];

fn start(editor: &Remote) -> [Window; 3] {
    editor.click("Start");
    editor.wait_for_text("Network status", "3 running on 127.0.0.1:");
    LABELS.map(Window::titled)
}

#[test]
fn a_host_and_two_clients_start_and_stop() {
    with_editor(FITS_PANEL, |editor| {
        editor.open(LEVEL);
        editor.open_panel();
        editor.set_number("Clients", 2);

        let windows = start(editor);
        for label in LABELS {
            editor.wait_for_log(&format!("[{label}] playing board as player"));
        }
        editor.wait_for_text("Network log", "[Client 2] ");
        let tiled = || {
            let [a, b, c] = LABELS.map(Window::titled);
            (!a.overlaps(&b) && !a.overlaps(&c) && !b.overlaps(&c)).then_some(())
        };
        poll(PATIENCE, tiled).expect("the windows overlap");
        assert!(windows.iter().all(Window::program_runs));
        editor.click("Stop");
        editor.wait_for_text("Network status", "Stopped");
        assert!(!windows.iter().any(Window::program_runs));

        let windows = start(editor);
        editor.close();
        assert!(!windows.iter().any(Window::program_runs));
    });
}

#[test]
fn the_play_button_plays_the_open_level() {
    with_editor(FITS_PANEL, |editor| {
        editor.open(LEVEL);
        editor.send(|| Message::SwitchToBuildMode {
            play_after_build: true,
        });
        // Not the log, since Fyrox drops some of the lines that a game writes in a burst.
        let window = Window::titled(game::game().name());
        assert_eq!(window.program_arguments(), ["--override-scene", LEVEL]);
        editor.send(|| Message::SwitchToEditMode);
        poll(PATIENCE, || (!window.program_runs()).then_some(())).expect("the game goes on");
        editor.close();
        let settings = std::fs::read_to_string("settings.ron").unwrap();
        let executor = std::env::var("FYROX_NAIA_EXECUTOR").unwrap();
        assert!(!settings.contains(&executor));
    });
}
