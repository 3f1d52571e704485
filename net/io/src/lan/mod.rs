//! Finding games on the local network, with multicast DNS.

mod addresses;
mod announcer;
mod browser;

pub use addresses::reachable_at;
pub use announcer::Announcer;
pub use browser::{Browser, LanGame};

use mdns_sd::{IfKind, ServiceDaemon};

const SERVICE: &str = "_fyrox-naia._udp.local.";
const NAME: &str = "name";
const GAME: &str = "title";
const LEVEL: &str = "game";
const PLAYERS: &str = "players";

/// A text record holds 255 bytes, with its key.
const MAX_TEXT_BYTES: usize = 200;

fn cut(text: &str) -> String {
    text[..text.floor_char_boundary(MAX_TEXT_BYTES)].to_owned()
}

/// Why discovery could not start. Joining by address still works.
#[derive(Debug, thiserror::Error)]
#[error("cannot use the local network's game list: {0}")]
pub struct DiscoveryError(String);

fn failed(error: mdns_sd::Error) -> DiscoveryError {
    DiscoveryError(error.to_string())
}

/// The mDNS thread, which runs for as long as this exists.
struct Daemon(ServiceDaemon);

impl Daemon {
    /// Uses only `interfaces`, and never loopback, whose addresses are no use to anyone else.
    fn start(interfaces: IfKind) -> Result<Self, DiscoveryError> {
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
