//! A page cannot use the local network, so discovery always fails to start.

use super::{DiscoveryError, LanGame};
use std::{convert::Infallible, net::SocketAddr};

fn unsupported() -> DiscoveryError {
    DiscoveryError("a browser cannot reach it".to_owned())
}

/// Looks for games on the local network. A page has none of these.
pub struct Browser(Infallible);

impl Browser {
    /// Fails.
    pub fn start(_game: &str) -> Result<Self, DiscoveryError> {
        Err(unsupported())
    }

    /// The games known now.
    pub fn games(&mut self) -> Vec<LanGame> {
        match self.0 {}
    }
}

/// Lists a server on the local network. A page has none of these.
pub struct Announcer(Infallible);

impl Announcer {
    /// Fails.
    pub fn start(_: SocketAddr, _: &str, _: &str, _: &str) -> Result<Self, DiscoveryError> {
        Err(unsupported())
    }

    /// Sets how many are playing.
    pub fn set_players(&mut self, _: u32) {
        match self.0 {}
    }
}

/// Nobody can reach a page.
pub fn reachable_at(_: SocketAddr) -> Vec<SocketAddr> {
    Vec::new()
}
