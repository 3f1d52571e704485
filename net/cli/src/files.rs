//! Copying files, with errors that name them.

use crate::Outcome;
use std::{
    fmt::Display,
    fs,
    path::{Path, PathBuf},
};
use walkdir::WalkDir;

/// For `map_err`.
pub(crate) fn cannot<E: Display>(verb: &str, path: &Path) -> impl Fn(E) -> String + use<E> {
    let action = format!("cannot {verb} {}", path.display());
    move |error| format!("{action}: {error}")
}

/// The files under `folder`, relative to it and sorted. Hidden ones, such as `.git`, are left out.
pub(crate) fn list(folder: &Path) -> Outcome<Vec<PathBuf>> {
    let walk = WalkDir::new(folder).min_depth(1).follow_links(true);
    let is_shown = |it: &walkdir::DirEntry| !it.file_name().to_string_lossy().starts_with('.');
    let mut files = Vec::new();
    for entry in walk.sort_by_file_name().into_iter().filter_entry(is_shown) {
        let entry = entry.map_err(cannot("read", folder))?;
        if entry.file_type().is_file() {
            files.extend(entry.path().strip_prefix(folder).map(Path::to_owned));
        }
    }
    Ok(files)
}

fn make_parent(path: &Path) -> Outcome {
    let parent = path.parent().unwrap_or(path);
    fs::create_dir_all(parent).map_err(cannot("make", parent))
}

pub(crate) fn write(path: &Path, bytes: impl AsRef<[u8]>) -> Outcome {
    make_parent(path)?;
    fs::write(path, bytes).map_err(cannot("write", path))
}

pub(crate) fn copy(from: &Path, to: &Path) -> Outcome {
    make_parent(to)?;
    fs::copy(from, to).map(drop).map_err(cannot("copy", from))
}

/// Copies these files of the folder `from` to the same places under `to`.
pub(crate) fn copy_all(files: &[PathBuf], from: &Path, to: &Path) -> Outcome {
    (files.iter()).try_for_each(|file| copy(&from.join(file), &to.join(file)))
}
