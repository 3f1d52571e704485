//! The Build section, Fyrox's own export, and its profiles for hot reloading.

use crate::remote::{FITS_PANEL, TINY, with_editor};
use fyrox::core::platform::TargetPlatform;
use fyrox_build_tools::export::asset::copy_and_convert_assets;
use fyroxed_base::{Message, Mode, export::ExportWindow};
use std::{
    env, fs,
    io::{BufRead, BufReader},
    process::{Command, Stdio},
};

#[test]
fn build_makes_the_ticked_packages_and_names_a_failure() {
    with_editor(FITS_PANEL, |editor| {
        editor.open_panel();
        editor.click("Build packages");
        editor.wait_for_text("Build status", "Failed: could not find `Cargo.toml`");

        // A program with no engine, which builds at once.
        fs::create_dir("src").unwrap();
        fs::write("src/main.rs", "fn main() {}").unwrap();
        fs::write(
            "Cargo.toml",
            "[package]\nname = 'executor'\nedition = '2024'",
        )
        .unwrap();
        editor.click("Desktop");
        editor.click("Server");
        editor.click("Build packages");
        editor.wait_for_text("Build status", "Made in dist/: game-server-linux-");
        assert_eq!(fs::read_dir("dist").unwrap().count(), 2);
    });
}

#[test]
fn exported_data_plays_with_the_projects_own() {
    with_editor(TINY, |editor| {
        editor.ask(|editor| {
            let ui = editor.engine.user_interfaces.first_mut();
            editor.export_window = Some(ExportWindow::new(&mut ui.build_ctx()));
            let (resources, pc) = (&editor.engine.resource_manager, TargetPlatform::PC);
            copy_and_convert_assets("./data/", "build/data", pc, &|_| true, resources, true)
                .unwrap();
        });
        editor.wait_for_log("only for PC");
        assert_ne!(
            fs::read("build/data/tanks/arena.rgs").unwrap(),
            fs::read("data/tanks/arena.rgs").unwrap()
        );
        let executor = |folder: &str, arguments: &str| {
            let mut command = Command::new(env::var_os("FYROX_NAIA_EXECUTOR").unwrap());
            command.current_dir(folder).args(arguments.split(' '));
            command
        };
        assert!(executor("build", "check").status().unwrap().success());
        for game in ["tanks", "outpost"] {
            let flags =
                format!("server --game {game} --bind 127.0.0.1:0 --same-data --exit-with-stdin");
            let mut server = executor("build", &flags);
            let mut server = server
                .stdin(Stdio::piped())
                .stdout(Stdio::piped())
                .spawn()
                .unwrap();
            let line = BufReader::new(server.stdout.as_mut().unwrap())
                .lines()
                .next()
                .unwrap()
                .unwrap();
            let address = line.strip_prefix("listening on ").unwrap();
            let flags = format!("client {address} --headless --bot --seconds 1 --bind 127.0.0.1:0");
            assert!(executor(".", &flags).status().unwrap().success());
            assert!(server.wait().unwrap().success());
        }
    });
}

#[test]
fn a_profile_for_hot_reloading_is_refused_at_once() {
    with_editor(TINY, |editor| {
        editor.open("data/board/level.rgs");
        editor.ask(|editor| {
            let build = &mut editor.settings.data_mut().build;
            build.selected_profile = build
                .profiles
                .iter()
                .position(|it| it.name == "Debug (HR)")
                .unwrap();
        });
        editor.send(|| Message::SwitchToBuildMode {
            play_after_build: true,
        });
        editor.wait_for_log("cannot be hot reloaded");
        editor.wait_until("it edits again", |editor| matches!(editor.mode, Mode::Edit));
    });
}
