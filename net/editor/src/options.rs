//! The panel's options, which it remembers in a file beside the editor's `settings.ron`.

use fyrox::core::log::Log;
use fyrox_naia::live::Order;
use fyrox_naia_io::text_file;
use serde::{Deserialize, Serialize};
use std::{fs, io::ErrorKind, path::Path};

const FILE: &str = "network-panel.toml";
/// Raised when a key changes its meaning. A new key needs no new version.
const VERSION: u32 = 1;

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub(crate) struct Options {
    pub(crate) version: u32,
    pub(crate) dedicated: bool,
    pub(crate) clients: u32,
    /// How many of the clients play by themselves.
    pub(crate) bots: u32,
    pub(crate) hide_bots: bool,
    pub(crate) record: bool,
    pub(crate) latency_ms: u32,
    pub(crate) jitter_ms: u32,
    pub(crate) loss_percent: u32,
}

impl Default for Options {
    fn default() -> Self {
        Self {
            version: VERSION,
            dedicated: false,
            clients: 1,
            bots: 0,
            hide_bots: false,
            record: false,
            latency_ms: 0,
            jitter_ms: 0,
            loss_percent: 0,
        }
    }
}

impl Options {
    /// Whether the panel has been in this project before.
    pub(crate) fn are_saved() -> bool {
        Path::new(FILE).exists()
    }

    pub(crate) fn load() -> Self {
        let read = match text_file::read(Path::new(FILE)) {
            Err(error) if error.kind() == ErrorKind::NotFound => return Self::default(),
            Err(error) => Err(error.to_string()),
            Ok(text) => toml::from_str(&text).map_err(|error| error.message().to_owned()),
        };
        read.inspect_err(|cause| Log::warn(format!("ignoring {FILE}: {cause}")))
            .unwrap_or_default()
    }

    /// A file of a later version is left as it is.
    pub(crate) fn save(&self) {
        if self.version <= VERSION
            && let Err(error) = fs::write(FILE, toml::to_string(self).unwrap_or_default())
        {
            Log::warn(format!("cannot write {FILE}: {error}"));
        }
    }

    pub(crate) fn conditions(&self) -> Order {
        Order::Conditions {
            latency_ms: self.latency_ms,
            jitter_ms: self.jitter_ms,
            loss_percent: self.loss_percent,
        }
    }
}
