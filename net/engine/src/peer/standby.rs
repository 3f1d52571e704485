//! What a client keeps ready for its host's going: the successors, a snapshot if it is one of them,
//! and a way to be reached: an open socket at a known address, or a key in the match's room.
//!
//! All of it outlives a connection, because the next host may go before it has sent any of its own.

use super::{dialer::Dialer, transport::Transport};
use crate::{
    api::{PlayerId, Settings},
    client::ClientSide,
    protocol::{Successor, Up},
    snapshot::{HeldSnapshot, Snapshot},
};
use fyrox_naia_core::{
    DisconnectReason,
    rooms::NOT_HOSTING,
    socket::{NoSocket, ServerSocket, SocketEvent},
};
use fyrox_naia_io::quic::{Fingerprint, ServerKey, short_lived_key};
use std::{
    net::{IpAddr, SocketAddr},
    time::Duration,
};

/// A host names fewer, unless it is hostile.
const MAX_SUCCESSORS: usize = 4;

#[derive(Default)]
pub(super) struct Standby {
    successors: Vec<Successor>,
    /// The newest.
    snapshot: Option<HeldSnapshot>,
    /// Where the other players know to look for this one, and with which key.
    place: Option<(SocketAddr, ServerKey)>,
    /// `None` while this peer hosts on it.
    socket: Option<Box<dyn ServerSocket>>,
    /// Whether it has offered its key, and has not taken over since.
    in_room: bool,
    /// Whether browsers may follow this peer, which then needs a key of the kind that they accept.
    takes_browsers: bool,
}

impl Standby {
    pub(super) fn successors(&self) -> &[Successor] {
        &self.successors
    }

    /// The newest snapshot, if there is one that can be read.
    pub(super) fn snapshot(&self) -> Option<Snapshot> {
        let can_host = self.socket.is_some() || self.in_room;
        self.snapshot.as_ref().filter(|_| can_host)?.decode()
    }

    /// Takes what the host has sent since the last call.
    pub(super) fn listen_to(&mut self, client: &mut ClientSide, now: Duration) {
        let (successors, snapshot) = client.take_succession();
        self.snapshot = snapshot.or(self.snapshot.take());
        if let Some(snapshot) = &mut self.snapshot {
            snapshot.complete(client.core(), now);
        }
        if let Some(successors) = successors {
            self.name(successors, client.player());
        }
    }

    /// There is a new connection. Puts its `earlier` successors before the known ones, unless they are known.
    pub(super) fn begin_connection(&mut self, earlier: &[Successor]) {
        self.snapshot.iter_mut().for_each(HeldSnapshot::seal);
        let is_new = |new: &&Successor| self.successors.iter().all(|it| it.player != new.player);
        let room = (2 * MAX_SUCCESSORS).saturating_sub(self.successors.len());
        let new = Vec::from_iter(earlier.iter().filter(is_new).take(room).cloned());
        self.successors.splice(..0, new);
    }

    fn name(&mut self, mut successors: Vec<Successor>, own: PlayerId) {
        successors.truncate(MAX_SUCCESSORS);
        // No newer one will come, and this one would be old by the time that it was needed.
        if successors.iter().all(|successor| successor.player != own) {
            self.snapshot = None;
        }
        self.successors = successors;
    }

    /// Tells the host how this peer could be reached as its successor.
    pub(super) fn offer(
        &mut self,
        client: &mut ClientSide,
        dialer: &mut Dialer,
        settings: &Settings,
    ) {
        let Some(seen_as) = client
            .welcome()
            .standby_on
            .filter(|_| settings.host_migration)
        else {
            return;
        };
        self.takes_browsers = client.welcome().takes_browsers;
        // Behind address translation the host sees another address, at which nobody could reach a socket.
        let own = client.core().local_addr().map(|it| it.ip().to_canonical());
        let own = own.filter(|own| *own == seen_as.to_canonical());
        let socket = own.and_then(|own| self.listen(own, &mut *dialer.transport, settings));
        let in_room = dialer.is_in_room();
        self.in_room = in_room;
        if socket.is_some() || in_room {
            client.tell(&Up::Standby { socket, in_room });
        }
    }

    /// Returns the port and the fingerprint of a socket on this interface.
    fn listen(
        &mut self,
        own: IpAddr,
        transport: &mut dyn Transport,
        settings: &Settings,
    ) -> Option<(u16, Fingerprint)> {
        self.place.take_if(|(address, _)| address.ip() != own);
        if self.socket.is_none() || self.place.is_none() {
            self.socket = self.open(own, transport, settings);
        }
        let (address, key) = self.socket.as_ref().and(self.place.as_ref())?;
        Some((address.port(), key.fingerprint()))
    }

    /// At the same place as before, if that is still free.
    fn open(
        &mut self,
        own: IpAddr,
        transport: &mut dyn Transport,
        settings: &Settings,
    ) -> Option<Box<dyn ServerSocket>> {
        if let Some((address, key)) = &self.place
            && let Ok(socket) = transport.listen(*address, key, settings)
        {
            return Some(socket);
        }
        let key = match self.takes_browsers {
            true => short_lived_key().ok()?,
            false => ServerKey::generate().ok()?,
        };
        let socket = transport
            .listen(SocketAddr::new(own, 0), &key, settings)
            .ok()?;
        self.place = Some((SocketAddr::new(own, socket.local_addr()?.port()), key));
        Some(socket)
    }

    /// The refusal also tells the host that this socket can be reached.
    pub(super) fn turn_away(&mut self, now: Duration) {
        let Some(socket) = &mut self.socket else {
            return;
        };
        while let Some((peer, event)) = socket.poll(now) {
            if event == SocketEvent::Opened {
                let reason = DisconnectReason::Unreachable(NOT_HOSTING.to_owned());
                socket.close(peer, &reason, now);
            }
        }
    }

    /// The socket to host on, and the fingerprint of its key. One that is reached only by its key in
    /// the room has neither.
    pub(super) fn take_socket(&mut self) -> (Box<dyn ServerSocket>, Option<Fingerprint>) {
        self.in_room = false;
        match self.socket.take().zip(self.place.as_ref()) {
            Some((socket, (_, key))) => (socket, Some(key.fingerprint())),
            None => (Box::new(NoSocket), None),
        }
    }
}
