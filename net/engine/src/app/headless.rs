//! Fyrox's resources and engine, for running with no window and without writing to `data/`.

use crate::{assets, script::Game};
use fyrox::{
    asset::{io::FsResourceIo, manager::ResourceManager},
    core::task::TaskPool,
    engine::{Engine, EngineInitParams, SerializationContext, error::EngineError},
    gui::constructor::new_widget_constructor_container,
};
use std::sync::Arc;

/// An engine that knows the game's scripts, and the files under the working directory's `data/`.
pub(crate) fn engine(game: &Game) -> Result<Engine, String> {
    let scripts = SerializationContext::new();
    game.register(&scripts.script_constructors)?;
    let engine = engine_with(Arc::new(scripts))
        .map_err(|error| format!("cannot start the engine: {error:?}"))?;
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

    let engine = Engine::new(EngineInitParams {
        graphics_context_params: Default::default(),
        resource_manager: resources,
        serialization_context: scripts,
        widget_constructors: Arc::new(new_widget_constructor_container()),
        dyn_type_constructors: Default::default(),
        task_pool: Arc::new(TaskPool::new()),
    })?;
    assets::guard_for_play(&engine);
    Ok(engine)
}
