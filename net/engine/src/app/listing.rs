//! A server's entry in the local network's list of games.

use crate::{api::Role, peer::Network};
use fyrox::core::log::Log;
use fyrox_naia_io::lan::Announcer;
use std::net::SocketAddr;

#[derive(Default)]
pub(super) struct Listing {
    /// The address and the level.
    announced: Option<(SocketAddr, String)>,
    announcer: Option<Announcer>,
}

impl Listing {
    /// Follows the role, since a client can become the host. Once a second is often enough.
    pub(super) fn update(&mut self, network: &Network) {
        let address = listening_address(network).filter(|_| network.settings.announces);
        let wanted = address.zip(network.level().map(str::to_owned));
        if wanted != self.announced {
            self.announcer = None;
            if let Some((address, level)) = &wanted {
                let (name, game) = (&network.settings.name, network.game().name());
                match Announcer::start(*address, name, game, level) {
                    Ok(announcer) => self.announcer = Some(announcer),
                    Err(error) => Log::warn(error.to_string()),
                }
            }
            self.announced = wanted;
        }
        if let Some(announcer) = &mut self.announcer {
            let players = network.players().filter(|player| player.connected);
            announcer.set_players(players.count() as u32);
        }
    }
}

pub(super) fn listening_address(network: &Network) -> Option<SocketAddr> {
    network
        .local_addr()
        .filter(|_| matches!(network.role(), Some(Role::Server | Role::Host)))
}
