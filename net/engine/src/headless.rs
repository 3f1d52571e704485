//! Fyrox's resources and engine, for running with no window and without writing to `data/`.

use crate::script::Game;
use fyrox::{
    asset::{
        io::{FsResourceIo, ResourceIo, ResourceIoFuture},
        manager::ResourceManager,
        registry::ResourceRegistry,
    },
    core::{io::FileError, task::TaskPool},
    engine::{Engine, EngineInitParams, SerializationContext, error::EngineError},
    gui::constructor::new_widget_constructor_container,
};
use std::{
    ffi::OsStr,
    future::ready,
    path::{Path, PathBuf},
    sync::Arc,
};

/// An engine that knows the game's scripts, and the files under the working directory's `data/`.
pub(crate) fn engine(game: &Game) -> Result<Engine, EngineError> {
    let scripts = SerializationContext::new();
    game.register(&scripts.script_constructors);
    let engine = engine_with(Arc::new(scripts))?;
    engine.resource_manager.update_or_load_registry();
    Ok(engine)
}

/// A further engine that uses the resources of `first`.
pub(crate) fn engine_sharing(first: &Engine) -> Result<Engine, EngineError> {
    // `Engine::new` panics on a manager that already has loaders, so it is put in afterwards.
    let mut engine = engine_with(first.serialization_context.clone())?;
    let unused = std::mem::replace(&mut engine.resource_manager, first.resource_manager.clone());
    // Its loaders hold it in turn, so it and its threads would never be freed.
    let loaders = std::mem::take(&mut *unused.state().loaders.lock());
    drop(loaders);
    Ok(engine)
}

fn engine_with(scripts: Arc<SerializationContext>) -> Result<Engine, EngineError> {
    let resources = ResourceManager::new(Arc::new(FsResourceIo), Arc::new(TaskPool::new()));
    keep_registry_in_memory(&resources);
    Engine::new(EngineInitParams {
        graphics_context_params: Default::default(),
        resource_manager: resources,
        serialization_context: scripts,
        widget_constructors: Arc::new(new_widget_constructor_container()),
        dyn_type_constructors: Default::default(),
        task_pool: Arc::new(TaskPool::new()),
    })
}

/// Fyrox rewrites its registry file at every start, which fails in a read-only place and races with
/// other copies. The registry is rebuilt from the `.meta` files anyway, so it can stay in memory.
pub(crate) fn keep_registry_in_memory(resources: &ResourceManager) {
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
