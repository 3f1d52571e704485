//! The player's side of discovery.

use super::{
    DiscoveryError, LanGame,
    daemon::{Daemon, GAME, LEVEL, NAME, PLAYERS, SERVICE, cut, failed},
};
use fyrox_naia_core::socket::close::plain_line;
use mdns_sd::{IfKind, Receiver, ResolvedService, ScopedIp, ServiceEvent};
use std::{
    collections::BTreeMap,
    net::{SocketAddr, SocketAddrV6},
};

/// Anyone on the network can announce, so the list is bounded.
const MOST_GAMES: usize = 256;

/// Looks for games on the local network until it is dropped.
pub struct Browser {
    events: Receiver<ServiceEvent>,
    _daemon: Daemon,
    game: String,
    games: BTreeMap<String, LanGame>,
}

impl Browser {
    /// Starts to look for servers of `game`, on every interface but loopback.
    pub fn start(game: &str) -> Result<Self, DiscoveryError> {
        let daemon = Daemon::start(IfKind::All)?;
        Ok(Self {
            events: daemon.0.browse(SERVICE).map_err(failed)?,
            _daemon: daemon,
            game: cut(game),
            games: BTreeMap::new(),
        })
    }

    /// The games known now, by name. It never blocks; call it every frame.
    pub fn games(&mut self) -> Vec<LanGame> {
        for event in self.events.try_iter().take(MOST_GAMES) {
            match event {
                ServiceEvent::ServiceResolved(service) => {
                    self.games.remove(&service.fullname);
                    if service.get_property_val_str(GAME) == Some(&self.game)
                        && self.games.len() < MOST_GAMES
                        && let Some(game) = read(&service)
                    {
                        self.games.insert(service.fullname, game);
                    }
                }
                ServiceEvent::ServiceRemoved(_, fullname) => _ = self.games.remove(&fullname),
                _ => {}
            }
        }
        let mut games: Vec<_> = self.games.values().cloned().collect();
        games.sort();
        games
    }
}

fn read(service: &ResolvedService) -> Option<LanGame> {
    let with_port = |ip: &ScopedIp| match ip {
        ScopedIp::V6(ip) if ip.addr().is_unicast_link_local() => {
            SocketAddrV6::new(*ip.addr(), service.port, 0, ip.scope_id().index).into()
        }
        _ => SocketAddr::new(ip.to_ip_addr().to_canonical(), service.port),
    };
    let remote = |address: &SocketAddr| {
        let ip = address.ip();
        !(ip.is_loopback() || ip.is_unspecified() || ip.is_multicast())
    };
    let text = |key| service.get_property_val_str(key);
    Some(LanGame {
        name: plain_line(text(NAME)?),
        level: plain_line(text(LEVEL)?),
        players: text(PLAYERS)?.parse().ok()?,
        // IPv4 sorts first, and link-local IPv6 last.
        address: service
            .addresses
            .iter()
            .map(with_port)
            .filter(remote)
            .min()?,
    })
}
