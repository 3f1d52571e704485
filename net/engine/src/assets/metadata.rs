//! Assets name each other by the ids in their `.meta` files. This finds what is wrong with those.

use super::io::{AssetIo, files, is_metadata};
use fyrox::{
    asset::{io::ResourceIo, manager::ResourceManager, metadata::ResourceMetadata},
    core::{append_extension, futures::executor::block_on, replace_slashes, uuid::Uuid},
};
use std::{
    collections::BTreeMap,
    fmt,
    path::{Path, PathBuf},
};

/// Its `Display` starts with the asset's path.
pub(crate) struct MetadataProblem {
    asset: PathBuf,
    cause: Cause,
}

enum Cause {
    NoMetadata,
    /// With the file's text.
    DamagedMetadata(String),
    /// The `.meta` file is there, with this id, and the asset is not.
    NoAsset(Uuid),
    SameIdAs(PathBuf),
}

impl MetadataProblem {
    /// Whether it is surely why no asset has this id.
    pub(crate) fn explains(&self, id: Uuid) -> bool {
        match &self.cause {
            Cause::DamagedMetadata(text) => text.contains(&id.to_string()),
            Cause::NoAsset(lost) => *lost == id,
            Cause::NoMetadata | Cause::SameIdAs(_) => false,
        }
    }

    /// Whether the asset's id is not known, so that it could be any that is asked for in vain.
    pub(crate) fn has_lost_its_id(&self) -> bool {
        matches!(self.cause, Cause::NoMetadata | Cause::DamagedMetadata(_))
    }

    /// A `.meta` file that was left behind does no harm unless something asks for its id.
    pub(crate) fn is_leftover(&self) -> bool {
        matches!(self.cause, Cause::NoAsset(_))
    }

    /// Whether Fyrox knows nothing of the asset, because another has its id.
    pub(crate) fn is_hidden(&self) -> bool {
        matches!(self.cause, Cause::SameIdAs(_))
    }

    pub(crate) fn asset(&self) -> &Path {
        &self.asset
    }
}

impl fmt::Display for MetadataProblem {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{}: ", self.asset.display())?;
        match &self.cause {
            Cause::NoMetadata => f.write_str(
                "its .meta file is missing; restore it, or for a new file, open the editor to make one",
            ),
            Cause::DamagedMetadata(text) if text.contains("<<<<<<<") => f.write_str(
                "its .meta file has a merge conflict; resolve it before opening the editor",
            ),
            Cause::DamagedMetadata(_) => {
                f.write_str("its .meta file is damaged; restore it before opening the editor")
            }
            Cause::NoAsset(_) => f.write_str("it is missing"),
            Cause::SameIdAs(other) => write!(
                f,
                "it has the same id as {}, which hides it; delete the .meta file of whichever is the copy",
                other.display()
            ),
        }
    }
}

/// Those of the working directory's `data/`, in the order of their paths. The registry must be loaded.
pub(crate) fn metadata_problems(resources: &ResourceManager) -> Vec<MetadataProblem> {
    let io = AssetIo::new(files());
    let read_id = |path: &Path| {
        let metadata = block_on(ResourceMetadata::load_from_file_async(path, &io));
        metadata.ok().map(|metadata| metadata.resource_id)
    };
    let mut causes = BTreeMap::new();
    let paths = block_on(io.walk_directory("data".as_ref(), usize::MAX));
    for path in paths.into_iter().flatten().map(replace_slashes) {
        if is_metadata(&path) {
            let asset = path.with_extension("");
            if !io.exists_sync(&asset)
                && let Some(id) = read_id(&path)
            {
                causes.insert(asset, Cause::NoAsset(id));
            }
            continue;
        }
        if !resources.is_supported_resource(&path) || !block_on(io.is_file(&path)) {
            continue;
        }
        let metadata = append_extension(&path, ResourceMetadata::EXTENSION);
        let cause = match read_id(&metadata) {
            Some(id) => match resources.uuid_to_resource_path(id) {
                Some(holder) if holder != path => Cause::SameIdAs(holder),
                _ => continue,
            },
            None => match block_on(io.load_file(&metadata)) {
                Ok(bytes) => Cause::DamagedMetadata(String::from_utf8_lossy(&bytes).into_owned()),
                Err(_) => Cause::NoMetadata,
            },
        };
        causes.insert(path, cause);
    }
    let problem = |(asset, cause)| MetadataProblem { asset, cause };
    causes.into_iter().map(problem).collect()
}
