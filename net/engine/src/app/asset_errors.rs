//! Names the file behind an asset that did not load.

use super::Outcome;
use crate::assets::{MetadataProblem, describe_failure, metadata_problems};
use fyrox::{
    asset::{manager::ResourceManager, state::ResourceState},
    core::uuid::Uuid,
};

/// Fyrox plays on without a material or a sound that failed, and says so only as information.
pub(super) fn check_loaded(resources: &ResourceManager) -> Outcome {
    let all = resources.state().resources();
    for resource in all {
        let (id, state) = (resource.resource_uuid(), resource.lock());
        let ResourceState::LoadError { path, error } = &state.state else {
            continue;
        };
        if !path.as_os_str().is_empty() {
            let cause = describe_failure(error);
            return Err(format!("cannot load {}: {cause}", path.display()));
        }
        drop(state);
        return Err(explain_unknown_id(id, resources));
    }
    Ok(())
}

/// The fullest account of a match that failed with `cause`.
pub(super) fn explain(cause: String, resources: &ResourceManager) -> String {
    if let Err(asset) = check_loaded(resources) {
        return asset;
    }
    let problems = metadata_problems(resources);
    let is_hidden =
        |it: &&MetadataProblem| it.is_hidden() && cause.contains(&*it.asset().to_string_lossy());
    match problems.iter().find(is_hidden) {
        Some(problem) => format!("cannot load {problem}"),
        None => cause,
    }
}

/// Assets name each other by id, so the name of a lost one must come from the `.meta` files.
fn explain_unknown_id(id: Uuid, resources: &ResourceManager) -> String {
    let problems = metadata_problems(resources);
    if let Some(problem) = problems.iter().find(|problem| problem.explains(id)) {
        return format!("cannot load {problem}");
    }
    let suspects: Vec<_> = problems.iter().filter(|it| it.has_lost_its_id()).collect();
    let unknown = format!("cannot load the asset {id}: no file under data/ has that id");
    match suspects[..] {
        [] => unknown,
        [only] => format!("{unknown}; it may be {only}"),
        [first, ..] => {
            format!("{unknown}; it may be one of the files that `check` lists, such as {first}")
        }
    }
}
