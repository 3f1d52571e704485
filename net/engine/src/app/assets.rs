//! Finding `data/`.

use super::Outcome;
use crate::script::Game;
use std::{
    env,
    ffi::OsStr,
    path::{Path, PathBuf},
};

/// Makes the folder that holds `data/` the working directory, as Fyrox needs.
pub(super) fn enter_folder(game: &Game, project: Option<&Path>) -> Outcome {
    if cfg!(target_arch = "wasm32") {
        return Ok(());
    }
    // Under the `\\?\` form that the standard library gives on Windows, `data/a.rgs` is not found.
    let program = env::current_exe().and_then(dunce::canonicalize).ok();
    let beside = program
        .as_deref()
        .and_then(Path::parent)
        .map(Path::to_owned);
    let places: Vec<_> = env::current_dir().ok().into_iter().chain(beside).collect();
    let has_level = |place: &&Path| game.levels().any(|(_, path)| place.join(path).is_file());
    let has_data = |place: &&Path| place.join("data").is_dir();
    let nearby = || places.iter().map(PathBuf::as_path);
    // The working directory's data/ may well be some other program's.
    let folder = nearby()
        .find(has_level)
        .or_else(|| nearby().chain(project).find(has_data));
    let folder =
        folder.ok_or("cannot find data/ in the working directory or beside the program")?;
    env::set_current_dir(folder)
        .map_err(|error| format!("cannot enter {}: {error}", folder.display()))
}

/// A scene's path as the resource manager wants it: relative to the working directory.
pub(super) fn scene_name(path: &Path) -> Outcome<String> {
    let cannot = |cause: String| format!("cannot open {}: {cause}", path.display());
    // A config file that was written on Windows has its separators.
    let with_slashes = |_| Path::new(&path.to_string_lossy().replace('\\', "/")).canonicalize();
    let file = path
        .canonicalize()
        .or_else(with_slashes)
        .map_err(|error| cannot(error.to_string()))?;
    let data = Path::new("data")
        .canonicalize()
        .map_err(|error| cannot(error.to_string()))?;
    let inside = file
        .strip_prefix(&data)
        .map_err(|_| cannot(format!("it is not in {}", data.display())))?;
    let parts: Vec<_> = inside.iter().map(OsStr::to_string_lossy).collect();
    Ok(format!("data/{}", parts.join("/")))
}
