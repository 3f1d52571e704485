//! Reading files again, after an editor has saved them.
//!
//! Fyrox's own reloading also rewrites the running scene at some later update, over what the network
//! has put there. Here the files are unloaded and requested again, which touches no scene.

use super::failure::describe_failure;
use fyrox::{
    asset::{manager::ResourceManager, state::ResourceState, untyped::UntypedResource},
    core::futures::executor::block_on,
    resource::model::Model,
};
use std::{mem, path::Path};

/// Blocks until the files, and the scenes with instances of them, are read. Returns whether any was in
/// use. After an `Err`, all are as they were.
pub(crate) fn reread(resources: &ResourceManager, files: &[String]) -> Result<bool, String> {
    let find = |file: &String| resources.state().find_by_path(Path::new(file)).cloned();
    let mut stale: Vec<_> = files.iter().filter_map(find).collect();
    if stale.is_empty() {
        return Ok(false);
    }
    // The saved files may name new ones.
    resources.update_or_load_registry();
    let mut others = resources.state().resources();
    others.retain(|other| !stale.contains(other));
    while let Some(index) = others.iter().position(|it| has_instance_of(it, &stale)) {
        stale.push(others.swap_remove(index));
    }
    stale.dedup();
    stale
        .iter()
        .for_each(|resource| drop(block_on(resource.clone())));
    let unload = |it: &UntypedResource| mem::replace(&mut it.lock().state, ResourceState::Unloaded);
    let before: Vec<_> = stale.iter().map(unload).collect();
    for resource in &mut stale {
        resources.state().request_resource(resource);
    }
    let results: Vec<_> = stale.iter().map(|it| block_on(it.clone())).collect();
    let Some(error) = results.into_iter().find_map(Result::err) else {
        return Ok(true);
    };
    for (resource, state) in stale.iter().zip(before) {
        resource.lock().state = state;
    }
    Err(format!(
        "cannot reload {}: {}",
        files.join(", "),
        describe_failure(&error)
    ))
}

fn has_instance_of(resource: &UntypedResource, prefabs: &[UntypedResource]) -> bool {
    let Some(model) = resource.try_cast::<Model>().filter(|model| model.is_ok()) else {
        return false;
    };
    let model = model.data_ref();
    let mut sources = model
        .get_scene()
        .graph
        .linear_iter()
        .filter_map(|node| node.resource());
    sources.any(|source| prefabs.contains(source.as_ref()))
}
