//! Finding games on the local network, with multicast DNS.

#[cfg(not(target_arch = "wasm32"))]
mod addresses;
#[cfg(not(target_arch = "wasm32"))]
mod announcer;
#[cfg(not(target_arch = "wasm32"))]
mod browser;
#[cfg(not(target_arch = "wasm32"))]
mod daemon;
#[cfg(target_arch = "wasm32")]
#[path = "../in_browser/lan.rs"]
mod in_browser;

#[cfg(target_arch = "wasm32")]
pub use in_browser::{Announcer, Browser, reachable_at};
#[cfg(not(target_arch = "wasm32"))]
pub use {addresses::reachable_at, announcer::Announcer, browser::Browser};

use std::net::SocketAddr;

/// A server on the local network, as it describes itself.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord)]
#[non_exhaustive]
pub struct LanGame {
    /// The server's name, as one plain line.
    pub name: String,
    /// The level that it plays.
    pub level: String,
    /// How many are playing.
    pub players: u32,
    /// Where to connect.
    pub address: SocketAddr,
}

/// Why discovery could not start. Joining by address still works.
#[derive(Debug, thiserror::Error)]
#[error("cannot use the local network's game list: {0}")]
pub struct DiscoveryError(String);
