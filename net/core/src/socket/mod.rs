//! Sockets: unreliable datagrams between a server and its peers, and a close that gives a reason.
//!
//! [`MemoryNetwork`] runs on virtual time, and `fyrox-naia-io` has sockets for the real network.
//! Implement [`ServerSocket`] and [`ClientSocket`] to plug in a relay or a platform's sockets.

pub mod close;
pub mod conditions;
mod error;
mod memory;

pub use conditions::Conditions;
pub use error::SocketError;
pub use memory::{MemoryClient, MemoryNetwork, MemoryServer, MemoryWire, QueueGauge};

use crate::disconnect::DisconnectReason;
use std::{
    net::{IpAddr, Ipv6Addr, SocketAddr},
    sync::{Mutex, MutexGuard, PoisonError},
    time::Duration,
};

/// The UDP port of an address that names none.
pub const DEFAULT_PORT: u16 = 7777;

/// Bytes in the longest datagram that a socket must carry. It fits QUIC's smallest packet.
pub const MAX_DATAGRAM: usize = 1165;

/// One connection of a [`ServerSocket`]. The socket picks the number and never reuses it.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct PeerId(pub u64);

/// What happened on one connection.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum SocketEvent {
    /// Datagrams can now be sent. Comes once, before any datagram.
    Opened,
    /// A datagram arrived. Datagrams may be lost, doubled or reordered, but not altered.
    Datagram(Vec<u8>),
    /// The other side closed the connection, or it could not be made. Comes last.
    Closed(DisconnectReason),
}

/// Bytes that one connection has put on the wire and taken off it, with all headers.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Traffic {
    /// Bytes received.
    pub bytes_in: u64,
    /// Bytes sent.
    pub bytes_out: u64,
}

/// The server's end of a transport. No method may block.
///
/// `now` is the caller's clock, for sockets that simulate time. Timeouts are the caller's job.
pub trait ServerSocket: Send {
    /// The next event. Called until it gives `None`, which a flood must not put off for ever.
    fn poll(&mut self, now: Duration) -> Option<(PeerId, SocketEvent)>;

    /// Sends at most [`MAX_DATAGRAM`] bytes, or drops them if they cannot go soon.
    fn send(&mut self, peer: PeerId, datagram: &[u8], now: Duration);

    /// Ends a burst of sends. A socket may hold datagrams until this, the next `poll` or a `close`.
    fn flush(&mut self) {}

    /// Tells the peer why the connection ends, and forgets it. Unknown peers are ignored.
    fn close(&mut self, peer: PeerId, reason: &DisconnectReason, now: Duration);

    /// The address that this socket listens on, if the transport has addresses.
    fn local_addr(&self) -> Option<SocketAddr> {
        None
    }

    /// The peer's address, for per-address limits and host migration.
    fn peer_addr(&self, _peer: PeerId) -> Option<SocketAddr> {
        None
    }

    /// The totals of one connection.
    fn traffic(&self, _peer: PeerId) -> Traffic {
        Traffic::default()
    }

    /// Whether the peer's datagrams go through a relay at present.
    fn is_relayed(&self, _peer: PeerId) -> bool {
        false
    }

    /// How many connections the socket itself turned away before they opened.
    fn refused(&self) -> u64 {
        0
    }
}

/// The client's end of a transport: one connection. No method may block.
pub trait ClientSocket: Send {
    /// The next event. Called until it gives `None`, which a flood must not put off for ever.
    fn poll(&mut self, now: Duration) -> Option<SocketEvent>;

    /// Sends at most [`MAX_DATAGRAM`] bytes, or drops them if they cannot go soon.
    fn send(&mut self, datagram: &[u8], now: Duration);

    /// Tells the server why the connection ends.
    fn close(&mut self, reason: &DisconnectReason, now: Duration);

    /// The address that this socket sends from, once it is known.
    fn local_addr(&self) -> Option<SocketAddr> {
        None
    }

    /// The totals of the connection.
    fn traffic(&self) -> Traffic {
        Traffic::default()
    }

    /// Whether its datagrams go through a relay at present.
    fn is_relayed(&self) -> bool {
        false
    }

    /// Changes the simulated faults of an open connection, if the transport has any.
    fn set_conditions(&mut self, _conditions: Conditions) {}
}

/// A [`ServerSocket`] that nobody can reach, for playing alone.
#[derive(Clone, Copy, Debug, Default)]
pub struct NoSocket;

impl ServerSocket for NoSocket {
    fn poll(&mut self, _: Duration) -> Option<(PeerId, SocketEvent)> {
        None
    }

    fn send(&mut self, _: PeerId, _: &[u8], _: Duration) {}

    fn close(&mut self, _: PeerId, _: &DisconnectReason, _: Duration) {}
}

/// What per-address limits count as one address. An IPv6 subscriber owns a whole /64.
pub fn subscriber(address: SocketAddr) -> IpAddr {
    match address.ip().to_canonical() {
        IpAddr::V6(ip) if !ip.is_loopback() => {
            Ipv6Addr::from_bits(ip.to_bits() & (u128::MAX << 64)).into()
        }
        ip => ip,
    }
}

/// Locks even after a panic elsewhere: sockets lock in `Drop`, where a second panic would abort.
pub fn lock<T>(mutex: &Mutex<T>) -> MutexGuard<'_, T> {
    mutex.lock().unwrap_or_else(PoisonError::into_inner)
}
