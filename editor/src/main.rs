//! The Fyrox editor with the games and the network tools. Its arguments are the scenes to open.

use fyrox::event_loop::EventLoop;
use fyroxed_base::{Editor, StartupData};
use std::{
    env,
    path::{Path, PathBuf},
    process::ExitCode,
};

fn main() -> ExitCode {
    match run() {
        Ok(()) => ExitCode::SUCCESS,
        Err(cause) => {
            eprintln!("error: {cause}");
            ExitCode::FAILURE
        }
    }
}

fn run() -> Result<(), String> {
    if !Path::new("data").is_dir() {
        return Err("start the editor in the folder that holds data/".into());
    }
    let game = game::game();
    let mut scenes: Vec<PathBuf> = env::args_os().skip(1).map(PathBuf::from).collect();
    if let Some(missing) = scenes.iter().find(|scene| !scene.is_file()) {
        return Err(format!(
            "{} is not a file; usage: editor [SCENE]...",
            missing.display()
        ));
    }
    if scenes.is_empty() {
        scenes.extend(game.levels().next().map(|(_, path)| path.into()));
    }
    let event_loop =
        EventLoop::new().map_err(|error| format!("the editor needs a display: {error}"))?;
    let mut editor = Editor::new(Some(StartupData {
        working_directory: PathBuf::new(),
        scenes,
        named_objects: false,
    }));
    fyrox_naia_editor::install(&mut editor, game);
    editor.run(event_loop);
    Ok(())
}
