//! Why a socket or a key could not be made.

use std::{io, net::SocketAddr, path::PathBuf};

/// Why a socket or a key could not be made. Its `Display` is one line.
#[derive(Debug, thiserror::Error)]
#[non_exhaustive]
pub enum SocketError {
    /// Another socket has the port.
    #[error("cannot listen on {0}: the port is already in use")]
    PortInUse(SocketAddr),
    /// The system refused the address.
    #[error("cannot listen on {address}: {cause}")]
    Bind {
        /// The address that was asked for.
        address: SocketAddr,
        /// What the system said.
        cause: io::Error,
    },
    /// The text is not an address.
    #[error("bad address {address:?}: {cause}")]
    BadAddress {
        /// The text that was given.
        address: String,
        /// What is wrong with it.
        cause: &'static str,
    },
    /// The text is not a fingerprint.
    #[error("bad fingerprint {0:?}: expected 64 hexadecimal digits")]
    BadFingerprint(String),
    /// The text is not an invite code.
    #[error("bad invite code {code:?}: {cause}")]
    BadCode {
        /// The text that was given.
        code: String,
        /// What is wrong with it.
        cause: String,
    },
    /// The text is not a lobby's link.
    #[error("bad lobby link: {0}")]
    BadLink(String),
    /// A key or certificate file cannot be read, written or used.
    #[error("cannot use {}: {cause}", path.display())]
    KeyFile {
        /// The file.
        path: PathBuf,
        /// What is wrong with it.
        cause: String,
    },
    /// The network thread or the encryption could not be set up.
    #[error("cannot set up the network: {0}")]
    Setup(String),
}
