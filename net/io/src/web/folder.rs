//! A web package, read into memory. A request can only look a file up here, and never names a path
//! to the system.

use bytes::Bytes;
use percent_encoding::percent_decode_str;
use std::{collections::BTreeMap, fs, io, path::Path};
use walkdir::WalkDir;

/// Every web package has these, so that no other folder is published by mistake.
const MARKS: [&str; 2] = ["game.json", "game.pack"];
const MOST_BYTES: u64 = 1 << 30;

/// The files of a web package, by the paths of their URLs.
#[derive(Debug)]
pub struct Folder(BTreeMap<String, Bytes>);

impl Folder {
    /// Whether `path` holds a web package.
    pub fn is_package(path: &Path) -> bool {
        MARKS.iter().all(|file| path.join(file).is_file())
    }

    /// Hidden files are left out, and so are links, which could lead anywhere.
    pub fn read(path: &Path) -> io::Result<Self> {
        if !Self::is_package(path) {
            fs::metadata(path)?;
            return Err(io::Error::other("it is not a web package"));
        }
        let (mut files, mut bytes) = (BTreeMap::new(), 0);
        let entries = WalkDir::new(path).min_depth(1).into_iter();
        for entry in entries.filter_entry(|it| !it.file_name().to_string_lossy().starts_with('.')) {
            let entry = entry?;
            if !entry.file_type().is_file() {
                continue;
            }
            bytes += entry.metadata()?.len();
            if bytes > MOST_BYTES {
                return Err(io::Error::other("it is larger than 1 GB"));
            }
            let parts = entry.path().iter().rev().take(entry.depth());
            let url = parts.fold(String::new(), |rest, part| {
                format!("/{}{rest}", part.display())
            });
            files.insert(url, fs::read(entry.path())?.into());
        }
        let folder = Self(files);
        match folder.is_whole() {
            Some(false) => Err(io::Error::other("a .pack file is missing or cut short")),
            _ => Ok(folder),
        }
    }

    /// `None` if `game.json` does not give the packs' size.
    fn is_whole(&self) -> Option<bool> {
        let manifest: serde_json::Value = serde_json::from_slice(self.0.get("/game.json")?).ok()?;
        let sizes = ["/game.pack", "/data.pack"].map(|it| self.0.get(it).map_or(0, Bytes::len));
        Some(manifest["bytes"].as_u64()? == sizes.iter().sum::<usize>() as u64)
    }

    /// The file's bytes and media type.
    pub(super) fn get(&self, url_path: &str) -> Option<(Bytes, &'static str)> {
        let decoded = percent_decode_str(url_path).decode_utf8().ok()?;
        let path = if decoded == "/" {
            "/index.html"
        } else {
            &decoded
        };
        let media_type = match path.rsplit('.').next() {
            Some("html") => "text/html; charset=utf-8",
            Some("js") => "text/javascript; charset=utf-8",
            Some("css") => "text/css; charset=utf-8",
            Some("json") => "application/json",
            Some("png") => "image/png",
            Some("jpg" | "jpeg") => "image/jpeg",
            Some("ico") => "image/x-icon",
            Some("woff2") => "font/woff2",
            Some("svg") => "image/svg+xml",
            _ => "application/octet-stream",
        };
        Some((self.0.get(path)?.clone(), media_type))
    }
}
