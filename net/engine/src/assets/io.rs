//! The layer between Fyrox's loaders and the files.

use super::{hierarchy, outline, path::asset_path, references::References};
use encoding_rs::Encoding;
use fyrox::{
    asset::{
        io::{FileReader, ResourceIo, ResourceIoFuture},
        manager::ResourceManager,
        metadata::ResourceMetadata,
        registry::{RegistryContainer, RegistryContainerExt, ResourceRegistry},
    },
    core::{append_extension, io::FileError, uuid::Uuid, visitor::Visitor},
    engine::Engine,
    fxhash,
};
use std::{
    ffi::OsStr,
    future::ready,
    path::{Path, PathBuf},
    sync::Arc,
};

/// The text files that Fyrox reads besides those in its own format.
const TEXT_EXTENSIONS: [&str; 3] = [ResourceMetadata::EXTENSION, "options", "shader"];

/// Where `data/` is read from: the working directory, or the page's archive.
pub(crate) fn files() -> Arc<dyn ResourceIo> {
    #[cfg(not(target_arch = "wasm32"))]
    return Arc::new(fyrox::asset::io::FsResourceIo);
    #[cfg(target_arch = "wasm32")]
    return Arc::new(crate::page::PackedFiles);
}

/// Makes Fyrox take text files in any Unicode form, and refuse those that would crash it.
pub(crate) fn guard(resources: &ResourceManager) {
    let io = AssetIo::new(resources.resource_io());
    resources.state().set_resource_io(Arc::new(io));
}

/// As [`guard`], on the file system, and Fyrox's records of the files stay in memory. It would
/// otherwise rewrite its registry at every start, which fails in a read-only place and races with
/// other copies, and overwrite any `.meta` file that it cannot read.
pub(crate) fn guard_for_play(engine: &Engine) {
    let io = Arc::new(AssetIo {
        files: files(),
        in_play: Some(References::new(engine.serialization_context.clone())),
    });
    let mut state = engine.resource_manager.state();
    state.set_resource_io(io.clone());
    *state.resource_registry.lock() = ResourceRegistry::new(io);
}

pub(super) struct AssetIo {
    files: Arc<dyn ResourceIo>,
    /// `None` in the editor, which keeps records on disk, and reloads scenes one at a time.
    in_play: Option<References>,
}

impl AssetIo {
    pub(super) fn new(files: Arc<dyn ResourceIo>) -> Self {
        Self {
            files,
            in_play: None,
        }
    }

    /// Whether a write to this path is dropped.
    fn keeps_in_memory(&self, path: &Path) -> bool {
        // Fyrox also makes the registry's folder.
        let is_registry = Path::new(ResourceRegistry::DEFAULT_PATH).starts_with(path);
        self.in_play.is_some() && (is_registry || is_metadata(path))
    }

    /// In a browser, Fyrox does not look for assets, and only reads this list of them.
    async fn registry(&self) -> Result<Vec<u8>, FileError> {
        let mut registry = RegistryContainer::default();
        for path in self.walk_directory("data".as_ref(), usize::MAX).await? {
            if !is_metadata(&path) && self.is_file(&path).await {
                let metadata = append_extension(&path, ResourceMetadata::EXTENSION);
                let metadata = ResourceMetadata::load_from_file_async(&metadata, self).await?;
                registry.insert(metadata.resource_id, path);
            }
        }
        registry.serialize_to_string().map(String::into_bytes)
    }

    async fn load(&self, path: &Path) -> Result<Vec<u8>, FileError> {
        if cfg!(target_arch = "wasm32") && path == Path::new(ResourceRegistry::DEFAULT_PATH) {
            return self.registry().await;
        }
        if self.in_play.is_some() && is_metadata(path) {
            let plain = Self::new(self.files.clone());
            if ResourceMetadata::load_from_file_async(path, &plain)
                .await
                .is_err()
            {
                return Ok(stand_in_metadata(path));
            }
        }
        let bytes = as_utf8(path, self.files.load_file(path).await?);
        if bytes.is_empty() && has_extension(path, &["rgs", "ui"]) {
            return Err(FileError::Custom("it is empty; restore it".to_owned()));
        }
        if let Some(file) = outline::read(&bytes)? {
            hierarchy::check(&file)?;
            if let Some(references) = &self.in_play
                && file.child("Scene").is_some()
            {
                let metadata = append_extension(path, ResourceMetadata::EXTENSION);
                let metadata = ResourceMetadata::load_from_file_async(&metadata, self).await?;
                references.add(metadata.resource_id, path, &file)?;
            }
        }
        Ok(bytes)
    }
}

pub(super) fn is_metadata(path: &Path) -> bool {
    has_extension(path, &[ResourceMetadata::EXTENSION])
}

fn has_extension(path: &Path, extensions: &[&str]) -> bool {
    extensions
        .iter()
        .any(|it| path.extension() == Some(it.as_ref()))
}

/// An id made from the path, so that every peer and every run gives the file the same one.
fn stand_in_metadata(path: &Path) -> Vec<u8> {
    let id = Uuid::from_u64_pair(
        u64::MAX,
        fxhash::hash64(&*asset_path(&path.to_string_lossy())),
    );
    format!("(resource_id: \"{id}\")").into_bytes()
}

/// Fyrox reads text only as UTF-8 with no byte order mark. Any other file is left as it is.
fn as_utf8(path: &Path, bytes: Vec<u8>) -> Vec<u8> {
    let Some((encoding, _)) = Encoding::for_bom(&bytes) else {
        return bytes;
    };
    let (text, is_damaged) = encoding.decode_with_bom_removal(&bytes);
    let is_text =
        text.starts_with(Visitor::MAGIC_ASCII_CURRENT) || has_extension(path, &TEXT_EXTENSIONS);
    if is_text && !is_damaged {
        return text.into_owned().into_bytes();
    }
    bytes
}

type Pending<'a, T = ()> = ResourceIoFuture<'a, Result<T, FileError>>;
/// Fyrox's own alias differs from its trait's type in a browser.
type PathIter = Box<dyn Iterator<Item = PathBuf> + Send>;

impl ResourceIo for AssetIo {
    fn load_file<'a>(&'a self, path: &'a Path) -> Pending<'a, Vec<u8>> {
        Box::pin(self.load(path))
    }

    fn write_file<'a>(&'a self, path: &'a Path, data: Vec<u8>) -> Pending<'a> {
        if self.keeps_in_memory(path) {
            return Box::pin(ready(Ok(())));
        }
        self.files.write_file(path, data)
    }

    fn write_file_sync(&self, path: &Path, data: &[u8]) -> Result<(), FileError> {
        if self.keeps_in_memory(path) {
            return Ok(());
        }
        self.files.write_file_sync(path, data)
    }

    fn create_dir_all_sync(&self, path: &Path) -> Result<(), FileError> {
        if self.keeps_in_memory(path) {
            return Ok(());
        }
        self.files.create_dir_all_sync(path)
    }

    fn can_write(&self) -> bool {
        self.files.can_write()
    }

    fn can_read_directories(&self) -> bool {
        self.files.can_read_directories()
    }

    fn move_file<'a>(&'a self, source: &'a Path, target: &'a Path) -> Pending<'a> {
        self.files.move_file(source, target)
    }

    fn delete_file<'a>(&'a self, path: &'a Path) -> Pending<'a> {
        self.files.delete_file(path)
    }

    fn delete_file_sync(&self, path: &Path) -> Result<(), FileError> {
        self.files.delete_file_sync(path)
    }

    fn copy_file<'a>(&'a self, source: &'a Path, target: &'a Path) -> Pending<'a> {
        self.files.copy_file(source, target)
    }

    fn canonicalize_path<'a>(&'a self, path: &'a Path) -> Result<PathBuf, FileError> {
        self.files.canonicalize_path(path)
    }

    fn read_directory<'a>(&'a self, path: &'a Path) -> Pending<'a, PathIter> {
        self.files.read_directory(path)
    }

    fn walk_directory<'a>(&'a self, path: &'a Path, max_depth: usize) -> Pending<'a, PathIter> {
        self.files.walk_directory(path, max_depth)
    }

    fn file_reader<'a>(&'a self, path: &'a Path) -> Pending<'a, Box<dyn FileReader>> {
        self.files.file_reader(path)
    }

    fn is_valid_file_name(&self, name: &OsStr) -> bool {
        self.files.is_valid_file_name(name)
    }

    fn exists<'a>(&'a self, path: &'a Path) -> ResourceIoFuture<'a, bool> {
        self.files.exists(path)
    }

    fn exists_sync(&self, path: &Path) -> bool {
        self.files.exists_sync(path)
    }

    fn is_file<'a>(&'a self, path: &'a Path) -> ResourceIoFuture<'a, bool> {
        self.files.is_file(path)
    }

    fn is_dir<'a>(&'a self, path: &'a Path) -> ResourceIoFuture<'a, bool> {
        self.files.is_dir(path)
    }
}
