//! Finding `data/`, and using it without writing to it.

use super::Outcome;
use crate::Game;
use fyrox::{
    asset::{
        io::{FsResourceIo, ResourceIo, ResourceIoFuture},
        manager::ResourceManager,
        registry::ResourceRegistry,
    },
    core::io::FileError,
};
use std::{
    env,
    ffi::OsStr,
    future::ready,
    path::{Path, PathBuf},
    sync::Arc,
};

/// Makes the folder that holds `data/` the working directory, as Fyrox needs.
pub(super) fn enter_folder(game: &Game, project: Option<&Path>) -> Outcome {
    let program = env::current_exe().and_then(|path| path.canonicalize()).ok();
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
    let file = path
        .canonicalize()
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

/// Fyrox rewrites its registry file at every start, which fails in a read-only place and races with
/// other copies. The registry is rebuilt from the `.meta` files anyway, so it can stay in memory.
pub(super) fn keep_registry_in_memory(resources: &ResourceManager) {
    *resources.state().resource_registry.lock() = ResourceRegistry::new(Arc::new(ReadOnly));
}

struct ReadOnly;

type Pending<'a, T = ()> = ResourceIoFuture<'a, Result<T, FileError>>;

fn refuse(path: &Path) -> Result<(), FileError> {
    Err(FileError::Custom(format!(
        "a running game does not change {}",
        path.display()
    )))
}

impl ResourceIo for ReadOnly {
    fn can_write(&self) -> bool {
        false
    }

    fn can_read_directories(&self) -> bool {
        false
    }

    fn load_file<'a>(&'a self, path: &'a Path) -> Pending<'a, Vec<u8>> {
        FsResourceIo.load_file(path)
    }

    fn write_file<'a>(&'a self, path: &'a Path, _: Vec<u8>) -> Pending<'a> {
        Box::pin(ready(refuse(path)))
    }

    fn write_file_sync(&self, path: &Path, _: &[u8]) -> Result<(), FileError> {
        refuse(path)
    }

    fn create_dir_all_sync(&self, path: &Path) -> Result<(), FileError> {
        refuse(path)
    }

    fn move_file<'a>(&'a self, source: &'a Path, _: &'a Path) -> Pending<'a> {
        Box::pin(ready(refuse(source)))
    }

    fn delete_file<'a>(&'a self, path: &'a Path) -> Pending<'a> {
        Box::pin(ready(refuse(path)))
    }

    fn delete_file_sync(&self, path: &Path) -> Result<(), FileError> {
        refuse(path)
    }

    fn copy_file<'a>(&'a self, _: &'a Path, target: &'a Path) -> Pending<'a> {
        Box::pin(ready(refuse(target)))
    }

    fn canonicalize_path<'a>(&'a self, path: &'a Path) -> Result<PathBuf, FileError> {
        FsResourceIo.canonicalize_path(path)
    }

    fn is_valid_file_name(&self, name: &OsStr) -> bool {
        FsResourceIo.is_valid_file_name(name)
    }

    fn exists<'a>(&'a self, path: &'a Path) -> ResourceIoFuture<'a, bool> {
        FsResourceIo.exists(path)
    }

    fn exists_sync(&self, path: &Path) -> bool {
        FsResourceIo.exists_sync(path)
    }

    fn is_file<'a>(&'a self, path: &'a Path) -> ResourceIoFuture<'a, bool> {
        FsResourceIo.is_file(path)
    }

    fn is_dir<'a>(&'a self, path: &'a Path) -> ResourceIoFuture<'a, bool> {
        FsResourceIo.is_dir(path)
    }
}
