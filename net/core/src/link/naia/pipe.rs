//! Queues of packets between the link and naia, which owns its end of each.

use crate::socket::{PeerId, lock};
use std::{
    collections::VecDeque,
    net::{Ipv6Addr, SocketAddr},
    sync::{Arc, Mutex},
};

/// naia knows peers by address, so each gets one that is made of its id.
pub(super) fn address_of(peer: PeerId) -> SocketAddr {
    SocketAddr::new(Ipv6Addr::from_bits(peer.0.into()).into(), 1)
}

#[cfg(not(target_arch = "wasm32"))]
pub(super) fn peer_at(address: &SocketAddr) -> PeerId {
    match address.ip() {
        std::net::IpAddr::V6(ip) => PeerId(ip.to_bits() as u64),
        std::net::IpAddr::V4(ip) => PeerId(ip.to_bits().into()),
    }
}

type Packets = VecDeque<(PeerId, Vec<u8>)>;

/// Clones are handles on the same queue.
#[derive(Clone, Default)]
pub(super) struct Pipe {
    queue: Arc<Mutex<Packets>>,
    /// naia borrows the packet that it is reading.
    lent: Vec<u8>,
}

impl Pipe {
    pub(super) fn push(&self, peer: PeerId, packet: Vec<u8>) {
        lock(&self.queue).push_back((peer, packet));
    }

    pub(super) fn pop(&mut self) -> Option<(PeerId, &[u8])> {
        let (peer, packet) = lock(&self.queue).pop_front()?;
        self.lent = packet;
        Some((peer, &self.lent))
    }

    pub(super) fn len(&self) -> usize {
        lock(&self.queue).len()
    }

    pub(super) fn drain(&self, mut each: impl FnMut(PeerId, &[u8])) {
        for (peer, packet) in lock(&self.queue).drain(..) {
            each(peer, &packet);
        }
    }
}
