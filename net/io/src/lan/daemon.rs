//! The mDNS thread, and the names in an announcement.

use super::DiscoveryError;
use mdns_sd::{IfKind, ServiceDaemon};

pub(super) const SERVICE: &str = "_fyrox-naia._udp.local.";
pub(super) const NAME: &str = "name";
pub(super) const GAME: &str = "title";
pub(super) const LEVEL: &str = "game";
pub(super) const PLAYERS: &str = "players";

/// A text record holds 255 bytes, with its key.
const MAX_TEXT_BYTES: usize = 200;

pub(super) fn cut(text: &str) -> String {
    text[..text.floor_char_boundary(MAX_TEXT_BYTES)].to_owned()
}

pub(super) fn failed(error: mdns_sd::Error) -> DiscoveryError {
    DiscoveryError(error.to_string())
}

/// The mDNS thread, which runs for as long as this exists.
pub(super) struct Daemon(pub(super) ServiceDaemon);

impl Daemon {
    /// Uses only `interfaces`, and never loopback, whose addresses are no use to anyone else.
    pub(super) fn start(interfaces: IfKind) -> Result<Self, DiscoveryError> {
        let daemon = Self(ServiceDaemon::new().map_err(failed)?);
        daemon.0.disable_interface(IfKind::All).map_err(failed)?;
        daemon.0.enable_interface(interfaces).map_err(failed)?;
        let loopback = vec![IfKind::LoopbackV4, IfKind::LoopbackV6];
        daemon.0.disable_interface(loopback).map_err(failed)?;
        Ok(daemon)
    }
}

impl Drop for Daemon {
    fn drop(&mut self) {
        let _ = self.0.shutdown();
    }
}
