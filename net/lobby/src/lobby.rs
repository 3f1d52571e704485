//! What all of a lobby's connections share.

use crate::connections::{Connections, Permit};
use fyrox_naia_core::{
    rooms::{Cause, Directory, LobbyLimits, MemberKey},
    socket::lock,
};
use fyrox_naia_io::{quic::ServerKey, rooms::lobby_end};
use std::{
    collections::BTreeSet,
    net::SocketAddr,
    sync::{Mutex, MutexGuard},
    time::{Duration, Instant},
};

/// How long a connection of any kind may take to get going.
pub(crate) const HANDSHAKE_TIMEOUT: Duration = Duration::from_secs(10);

pub(crate) struct Lobby {
    limits: LobbyLimits,
    directory: Mutex<Directory>,
    connections: Connections,
    began: Instant,
}

impl Lobby {
    pub(crate) fn new(key: &ServerKey, limits: LobbyLimits) -> Self {
        Self {
            directory: Mutex::new(Directory::new(lobby_end::lobby_key(key), limits.clone())),
            limits,
            connections: Connections::default(),
            began: Instant::now(),
        }
    }

    pub(crate) fn now(&self) -> Duration {
        self.began.elapsed()
    }

    pub(crate) fn limits(&self) -> &LobbyLimits {
        &self.limits
    }

    pub(crate) fn directory(&self) -> MutexGuard<'_, Directory> {
        lock(&self.directory)
    }

    pub(crate) fn count(&self, cause: Cause) {
        self.directory().refusals().count(cause);
    }

    /// A place for a connection from an address that it has proved, unless a limit is reached.
    pub(crate) fn admit(&self, from: SocketAddr) -> Option<Permit> {
        let permit = self.connections.admit(from, &self.limits, self.now());
        permit.map_err(|cause| self.count(cause)).ok()
    }

    pub(crate) fn connections(&self) -> u32 {
        self.connections.open()
    }

    /// See [`Directory::sweep`].
    pub(crate) fn sweep(&self, relayed_bytes_per_second: u64, online: &BTreeSet<MemberKey>) {
        let is_online = |member: &MemberKey| online.contains(member);
        (self.directory()).sweep(relayed_bytes_per_second, is_online, self.now());
        self.connections.sweep(self.now());
    }
}
