//! The server's side of discovery.

use super::{
    DiscoveryError,
    daemon::{Daemon, GAME, LEVEL, NAME, PLAYERS, SERVICE, cut, failed},
};
use mdns_sd::{IfKind, IfPredicate, ServiceInfo};
use std::{
    net::{IpAddr, SocketAddr},
    time::Duration,
};

/// How long dropping waits for the withdrawal to be sent, since the process may exit next.
const WITHDRAW_WAIT: Duration = Duration::from_millis(200);

/// Lists a server on the local network until it is dropped.
pub struct Announcer {
    /// `None` for a server on loopback.
    daemon: Option<Daemon>,
    port: u16,
    /// Names need not be unique, so this is.
    id: String,
    name: String,
    game: String,
    level: String,
    players: u32,
    /// Makes each announcement new: mdns-sd's browser ignores a text that it has seen before.
    revision: u32,
}

impl Announcer {
    /// Announces a server that listens on `bound`, on those interfaces only. For loopback, it
    /// announces nothing and opens no socket.
    pub fn start(
        bound: SocketAddr,
        name: &str,
        game: &str,
        level: &str,
    ) -> Result<Self, DiscoveryError> {
        let interfaces = match bound.ip().to_canonical() {
            ip if ip.is_loopback() => None,
            // `IfKind::Addr` would also take the interface's other addresses.
            ip if !ip.is_unspecified() => {
                let is_bound = IfPredicate::new(move |interface| interface.ip() == ip);
                Some(IfKind::Predicate(is_bound))
            }
            IpAddr::V4(_) => Some(IfKind::IPv4),
            IpAddr::V6(_) => Some(IfKind::All),
        };
        let id = getrandom::u64().map_err(|error| DiscoveryError(error.to_string()))?;
        let mut announcer = Self {
            daemon: interfaces.map(Daemon::start).transpose()?,
            port: bound.port(),
            id: format!("game-{id:016x}"),
            name: cut(name),
            game: cut(game),
            level: cut(level),
            players: 0,
            revision: 0,
        };
        announcer.announce().map_err(failed)?;
        Ok(announcer)
    }

    /// Changes the number of players that the list shows.
    pub fn set_players(&mut self, players: u32) {
        let before = std::mem::replace(&mut self.players, players);
        if before != players && self.announce().is_err() {
            // The mDNS thread is busy, so the next call tries again.
            self.players = before;
        }
    }

    fn announce(&mut self) -> mdns_sd::Result<()> {
        let Some(Daemon(daemon)) = &self.daemon else {
            return Ok(());
        };
        self.revision = self.revision.wrapping_add(1);
        let (players, revision) = (self.players.to_string(), self.revision.to_string());
        let texts = [
            (NAME, &self.name),
            (GAME, &self.game),
            (LEVEL, &self.level),
            (PLAYERS, &players),
            ("revision", &revision),
        ];
        let host = format!("{}.local.", self.id);
        // The addresses are those of the daemon's interfaces, including any that comes up later.
        let mut service = ServiceInfo::new(SERVICE, &self.id, &host, (), self.port, &texts[..])?
            .enable_addr_auto();
        // A random name needs no check for conflicts, which takes a second.
        service.set_requires_probe(false);
        daemon.register(service)
    }
}

impl Drop for Announcer {
    fn drop(&mut self) {
        if let Some(Daemon(daemon)) = &self.daemon
            && let Ok(sent) = daemon.unregister(&format!("{}.{SERVICE}", self.id))
        {
            let _ = sent.recv_timeout(WITHDRAW_WAIT);
        }
    }
}
