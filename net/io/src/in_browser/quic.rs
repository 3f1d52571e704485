//! A page has no QUIC of its own. It keeps the types that settings name.

pub use crate::fingerprint::Fingerprint;
use fyrox_naia_core::socket::SocketError;
use std::{convert::Infallible, path::Path};

/// A server's certificate and private key. A page cannot serve, and so has none.
#[derive(Clone, Debug)]
pub struct ServerKey(Infallible);

/// Why a page has no key, and no socket to listen on.
pub fn cannot_serve() -> SocketError {
    SocketError::Setup("a browser can join a match, but cannot serve one".to_owned())
}

impl ServerKey {
    /// Fails.
    pub fn generate() -> Result<Self, SocketError> {
        Err(cannot_serve())
    }

    /// Fails.
    pub fn load_or_create(_: &Path) -> Result<Self, SocketError> {
        Err(cannot_serve())
    }

    /// Fails.
    pub fn from_pem_files(_: impl AsRef<Path>, _: impl AsRef<Path>) -> Result<Self, SocketError> {
        Err(cannot_serve())
    }

    /// What a client pins.
    pub fn fingerprint(&self) -> Fingerprint {
        match self.0 {}
    }
}

/// Fails.
pub fn short_lived_key() -> Result<ServerKey, SocketError> {
    Err(cannot_serve())
}
