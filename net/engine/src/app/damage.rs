//! Names the file behind an asset that did not load.

use super::Outcome;
use fyrox::{
    asset::{
        io::FsResourceIo, manager::ResourceManager, metadata::ResourceMetadata,
        state::ResourceState,
    },
    core::futures::executor::block_on,
    walkdir::WalkDir,
};

/// Fyrox plays on without a material or a sound that failed, and says so only as information.
pub(super) fn check_loaded(resources: &ResourceManager) -> Outcome {
    let all = resources.state().resources();
    all.iter().try_for_each(|resource| {
        let header = resource.lock();
        match &header.state {
            ResourceState::LoadError { path, .. } if path.as_os_str().is_empty() => Err(format!(
                "cannot load the asset {}: it, or its .meta file, is missing",
                header.uuid
            )),
            ResourceState::LoadError { path, error } => {
                Err(format!("cannot load {}: {error}", path.display()))
            }
            _ => Ok(()),
        }
    })
}

/// Assets refer to each other by id. Only the `.meta` file that a missing one left behind still
/// knows its name.
pub(super) fn name_missing_file(cause: String) -> String {
    let metas = WalkDir::new("data")
        .into_iter()
        .flatten()
        .map(|entry| entry.into_path());
    let missing = metas
        .filter(|meta| {
            meta.extension()
                .is_some_and(|it| it == ResourceMetadata::EXTENSION)
        })
        .filter(|meta| !meta.with_extension("").exists())
        .find(|meta| {
            let metadata = block_on(ResourceMetadata::load_from_file_async(meta, &FsResourceIo));
            metadata.is_ok_and(|metadata| cause.contains(&metadata.resource_id.to_string()))
        });
    missing.map_or(cause, |meta| {
        format!(
            "cannot load {}: it is missing",
            meta.with_extension("").display()
        )
    })
}
