//! The game's `data/`, which the page has fetched as one archive.
//!
//! Fyrox alone would fetch each file when it is first needed, could list no folder, and would take a
//! server's error page for a missing file.

use fyrox::{
    asset::io::{ResourceIo, ResourceIoFuture, normalize_path},
    core::io::FileError,
};
use std::{
    collections::{BTreeMap, BTreeSet},
    ffi::OsStr,
    future::ready,
    io::{self, Read},
    path::{Component, Path, PathBuf},
    sync::LazyLock,
};
use wasm_bindgen::prelude::wasm_bindgen;

#[wasm_bindgen(js_namespace = fyroxNaia)]
extern "C" {
    /// A tar archive. The page then frees its own copy.
    #[wasm_bindgen(js_name = takeData)]
    fn take_data() -> Vec<u8>;
}

static FILES: LazyLock<BTreeMap<PathBuf, Vec<u8>>> = LazyLock::new(|| {
    unpack(&take_data()).unwrap_or_else(|error| {
        super::end(&format!("the game's data is damaged: {error}"));
        BTreeMap::new()
    })
});

fn unpack(archive: &[u8]) -> io::Result<BTreeMap<PathBuf, Vec<u8>>> {
    let mut files = BTreeMap::new();
    for entry in tar::Archive::new(archive).entries()? {
        let mut entry = entry?;
        if entry.header().entry_type().is_file() {
            let mut bytes = Vec::new();
            entry.read_to_end(&mut bytes)?;
            files.insert(entry.path()?.into_owned(), bytes);
        }
    }
    Ok(files)
}

/// All that lies under `folder`, to a depth of `depth`.
fn under(folder: &Path, depth: usize) -> BTreeSet<PathBuf> {
    let is_within = |path: &&Path| {
        let rest = path.strip_prefix(folder);
        rest.is_ok_and(|rest| (1..=depth).contains(&rest.iter().count()))
    };
    let paths = FILES.keys().flat_map(|file| file.ancestors());
    paths.filter(is_within).map(Path::to_owned).collect()
}

fn is_folder(path: &Path) -> bool {
    let mut later = FILES.range(path.to_owned()..).map(|(file, _)| file);
    later
        .next()
        .is_some_and(|file| file != path && file.starts_with(path))
}

fn read_only<T>() -> Result<T, FileError> {
    Err(FileError::Custom("a page cannot change files".to_owned()))
}

pub(crate) struct PackedFiles;

type Pending<'a, T = ()> = ResourceIoFuture<'a, Result<T, FileError>>;
type Paths = Box<dyn Iterator<Item = PathBuf> + Send>;

impl ResourceIo for PackedFiles {
    fn can_write(&self) -> bool {
        false
    }

    fn can_read_directories(&self) -> bool {
        true
    }

    fn load_file<'a>(&'a self, path: &'a Path) -> Pending<'a, Vec<u8>> {
        let missing = || FileError::Io(io::ErrorKind::NotFound.into());
        let path = self.canonicalize_path(path);
        Box::pin(ready(
            path.and_then(|path| FILES.get(&path).cloned().ok_or_else(missing)),
        ))
    }

    fn write_file<'a>(&'a self, _: &'a Path, _: Vec<u8>) -> Pending<'a> {
        Box::pin(ready(read_only()))
    }

    fn write_file_sync(&self, _: &Path, _: &[u8]) -> Result<(), FileError> {
        read_only()
    }

    fn create_dir_all_sync(&self, _: &Path) -> Result<(), FileError> {
        read_only()
    }

    fn move_file<'a>(&'a self, _: &'a Path, _: &'a Path) -> Pending<'a> {
        Box::pin(ready(read_only()))
    }

    fn delete_file<'a>(&'a self, _: &'a Path) -> Pending<'a> {
        Box::pin(ready(read_only()))
    }

    fn delete_file_sync(&self, _: &Path) -> Result<(), FileError> {
        read_only()
    }

    fn copy_file<'a>(&'a self, _: &'a Path, _: &'a Path) -> Pending<'a> {
        Box::pin(ready(read_only()))
    }

    fn canonicalize_path<'a>(&'a self, path: &'a Path) -> Result<PathBuf, FileError> {
        // Fyrox panics on a path that climbs out of the project.
        let climb = |depth: usize, part| match part {
            Component::ParentDir => depth.checked_sub(1),
            part => Some(depth + usize::from(matches!(part, Component::Normal(_)))),
        };
        match path.components().try_fold(0, climb) {
            Some(_) => normalize_path(path),
            None => Err(FileError::Io(io::ErrorKind::NotFound.into())),
        }
    }

    fn read_directory<'a>(&'a self, path: &'a Path) -> Pending<'a, Paths> {
        self.walk_directory(path, 1)
    }

    fn walk_directory<'a>(&'a self, path: &'a Path, max_depth: usize) -> Pending<'a, Paths> {
        Box::pin(ready(Ok(
            Box::new(under(path, max_depth).into_iter()) as Paths
        )))
    }

    fn is_valid_file_name(&self, _: &OsStr) -> bool {
        true
    }

    fn exists<'a>(&'a self, path: &'a Path) -> ResourceIoFuture<'a, bool> {
        Box::pin(ready(self.exists_sync(path)))
    }

    fn exists_sync(&self, path: &Path) -> bool {
        FILES.contains_key(path) || is_folder(path)
    }

    fn is_file<'a>(&'a self, path: &'a Path) -> ResourceIoFuture<'a, bool> {
        Box::pin(ready(FILES.contains_key(path)))
    }

    fn is_dir<'a>(&'a self, path: &'a Path) -> ResourceIoFuture<'a, bool> {
        Box::pin(ready(is_folder(path)))
    }
}
