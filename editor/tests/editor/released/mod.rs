//! Frozen with release 0.1.0: never edit this file. If it fails, a change has broken that release.
//!
//! The editor's part: `install`, and the level that the release saved, in an editor with no window.

// The lints of later compilers, and deprecations, must not force an edit.
#![allow(clippy::all, dead_code, deprecated)]

#[path = "../../../../net/engine/tests/released/game.rs"]
mod game;
#[path = "../../../../net/engine/tests/released/saved.rs"]
mod saved;

use fyrox::engine::ApplicationLoopController;
use fyrox_naia::Game;
use fyroxed_base::{Editor, StartupData, plugin::EditorPlugin, scene::GameScene};
use std::{
    env,
    path::{Path, PathBuf},
    process::Command,
    thread,
    time::{Duration, Instant},
};
use tempfile::TempDir;

const INSTALL: fn(&mut Editor, Game) = fyrox_naia_editor::install;
const INSIDE_VARIABLE: &str = "FYROX_NAIA_TEST_RELEASED";
const WHOLE: &str = "the level is whole";
/// Only a failing test waits this long.
const PATIENCE: Duration = Duration::from_secs(400);

struct Inspect(Instant);

impl EditorPlugin for Inspect {
    fn on_post_update(&mut self, editor: &mut Editor, controller: ApplicationLoopController) {
        assert!(self.0.elapsed() < PATIENCE, "the level never opened");
        let entry = editor.scenes.current_scene_entry_ref();
        if entry.path.is_some()
            && let Some(scene) = entry.controller.downcast_ref::<GameScene>()
        {
            let engine = &editor.engine;
            saved::assert_level(&engine.scenes[scene.scene].graph, &engine.resource_manager);
            println!("{WHOLE}");
            controller.exit();
        }
    }
}

#[test]
fn the_saved_level_opens_whole() {
    if env::var_os(INSIDE_VARIABLE).is_some() {
        let mut editor = Editor::new(Some(StartupData {
            working_directory: PathBuf::new(),
            scenes: vec!["data/field.rgs".into()],
            named_objects: false,
        }));
        INSTALL(&mut editor, game::game());
        editor.add_editor_plugin(Inspect(Instant::now()));
        return editor.run_headless();
    }
    // An editor takes the working directory and writes there, so it gets a process and a copy.
    let package = env::var_os("CARGO_MANIFEST_DIR").expect("run by cargo");
    let data = Path::new(&package).join("../net/engine/tests/released/project/data");
    let folder = TempDir::new().unwrap();
    let copied = Command::new("cp")
        .arg("-R")
        .arg(data)
        .arg(folder.path())
        .status();
    assert!(copied.unwrap().success());
    let output = Command::new(env::current_exe().unwrap())
        .args(["--exact", thread::current().name().unwrap(), "--nocapture"])
        .current_dir(&folder)
        .env(INSIDE_VARIABLE, "1")
        .output()
        .unwrap();
    let text = String::from_utf8_lossy(&output.stdout) + String::from_utf8_lossy(&output.stderr);
    assert!(output.status.success() && text.contains(WHOLE), "{text}");
}
