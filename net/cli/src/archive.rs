//! Archives that players' systems open by themselves.

use crate::{Outcome, files};
use flate2::{Compression, write::GzEncoder};
use std::{
    fs::File,
    io::{self, BufWriter, Write},
    path::{Path, PathBuf},
};
use zip::{ZipWriter, write::SimpleFileOptions};

/// Packs these files of `base`, under their relative paths.
pub(crate) fn tar_gz(base: &Path, members: &[PathBuf], to: &Path) -> Outcome {
    let pack = || {
        let mut tar = tar::Builder::new(GzEncoder::new(File::create(to)?, Compression::default()));
        // No owner's name or time of building goes out.
        tar.mode(tar::HeaderMode::Deterministic);
        for member in members {
            tar.append_path_with_name(base.join(member), member)?;
        }
        tar.into_inner()?.finish().map(drop)
    };
    pack().map_err(files::cannot("write", to))
}

/// As [`tar_gz`].
pub(crate) fn zip(base: &Path, members: &[PathBuf], to: &Path) -> Outcome {
    let pack = || {
        let mut zip = ZipWriter::new(BufWriter::new(File::create(to)?));
        for member in members {
            zip.start_file_from_path(member, SimpleFileOptions::default())?;
            io::copy(&mut File::open(base.join(member))?, &mut zip)?;
        }
        zip.finish()?.flush()
    };
    pack().map_err(files::cannot("write", to))
}

pub(crate) fn gzip(from: &Path, to: &Path) -> Outcome {
    let pack = || {
        let mut gzip = GzEncoder::new(File::create(to)?, Compression::best());
        io::copy(&mut File::open(from)?, &mut gzip)?;
        gzip.finish().map(drop)
    };
    pack().map_err(files::cannot("write", to))
}
