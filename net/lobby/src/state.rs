//! What a lobby keeps through a restart, so that its link stays the same.

use crate::Outcome;
use fyrox_naia_io::{quic::ServerKey, text_file};
use serde::{Deserialize, Serialize};
use std::{
    fs,
    path::{Path, PathBuf},
};

const VERSION: u32 = 1;

/// `lobby.toml`, which only a lobby that was given port 0 needs.
#[derive(Serialize, Deserialize)]
struct Stored {
    version: u32,
    port: Option<u16>,
}

pub(crate) struct State {
    key: ServerKey,
    has_run_before: bool,
    file: PathBuf,
    port: Option<u16>,
}

impl State {
    pub(crate) fn open(folder: &Path) -> Outcome<Self> {
        let key_file = folder.join("key.pem");
        let has_run_before = key_file.exists();
        let key = ServerKey::load_or_create(&key_file);
        let file = folder.join("lobby.toml");
        let port =
            read_port(&file).map_err(|cause| format!("cannot use {}: {cause}", file.display()));
        Ok(Self {
            key: key.map_err(|error| error.to_string())?,
            has_run_before,
            port: port?,
            file,
        })
    }

    pub(crate) fn key(&self) -> &ServerKey {
        &self.key
    }

    pub(crate) fn has_run_before(&self) -> bool {
        self.has_run_before
    }

    /// The port that was picked for port 0.
    pub(crate) fn port(&self) -> Option<u16> {
        self.port
    }

    pub(crate) fn remember_port(&mut self, port: u16) -> Outcome {
        if self.port.replace(port) == Some(port) {
            return Ok(());
        }
        let stored = Stored {
            version: VERSION,
            port: self.port,
        };
        let text = toml::to_string(&stored).map_err(|error| error.to_string())?;
        fs::write(&self.file, text)
            .map_err(|error| format!("cannot write {}: {error}", self.file.display()))
    }
}

fn read_port(file: &Path) -> Outcome<Option<u16>> {
    if !file.exists() {
        return Ok(None);
    }
    let text = text_file::read(file).map_err(|error| error.to_string())?;
    let stored: Stored = toml::from_str(&text).map_err(|error| error.message().to_owned())?;
    match stored.version {
        VERSION => Ok(stored.port),
        other => Err(format!(
            "it is of version {other}, and this lobby reads {VERSION}"
        )),
    }
}
