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

const UNKNOWN_ID: &str = "no file under data/ has that id";

/// Fyrox plays on without a material or a sound that failed, and says so only as information.
pub(super) fn check_loaded(resources: &ResourceManager) -> Outcome {
    let all = resources.state().resources();
    all.iter().try_for_each(|resource| {
        let header = resource.lock();
        match &header.state {
            ResourceState::LoadError { path, .. } if path.as_os_str().is_empty() => Err(format!(
                "cannot load the asset {}: {UNKNOWN_ID}",
                header.uuid
            )),
            ResourceState::LoadError { path, error } => {
                Err(format!("cannot load {}: {error}", path.display()))
            }
            _ => Ok(()),
        }
    })
}

/// Assets refer to each other by id, so a lost one's name must be found some other way: from the
/// `.meta` file that it left behind, or from Fyrox's warning in `log` that it had none.
pub(super) fn name_file(cause: String, mut log: impl Iterator<Item = String>) -> String {
    if !cause.contains(UNKNOWN_ID) {
        return cause;
    }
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
    if let Some(meta) = missing {
        return format!(
            "cannot load {}: it is missing",
            meta.with_extension("").display()
        );
    }
    let unnamed = log.find_map(|line| {
        let (path, _) = line
            .strip_prefix("Unable to load metadata for \"")?
            .split_once('"')?;
        Some(format!(
            "cannot load {path}: its .meta file was missing or damaged; restore it"
        ))
    });
    unnamed.unwrap_or(cause)
}
