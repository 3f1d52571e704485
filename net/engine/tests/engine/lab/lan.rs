//! A network in memory that has firewalls, and that peers of several kits can share.

use fyrox_naia::{
    Conditions, DisconnectReason, Fingerprint, ServerKey, Settings,
    testkit::Peer,
    transport::{ClientSocket, PeerId, ServerSocket, SocketError, SocketEvent, Transport},
};
use fyrox_naia_core::socket::{MemoryNetwork, MemoryServer, MemoryWire};
use std::{
    net::SocketAddr,
    sync::{
        Arc,
        atomic::{AtomicBool, Ordering},
    },
    time::Duration,
};

const ADDRESS: &str = "127.0.0.1:7777";

#[derive(Default)]
pub(crate) struct Lan(MemoryNetwork);

/// While it is closed, its machine can connect to others and nobody can connect to it.
#[derive(Clone, Default)]
pub(crate) struct Firewall(Arc<AtomicBool>);

impl Firewall {
    pub(crate) fn set_closed(&self, closed: bool) {
        self.0.store(closed, Ordering::Relaxed);
    }
}

impl Lan {
    /// Makes a peer leave its kit's match and host the lab here.
    pub(crate) fn host(&self, peer: &mut Peer) {
        self.plug(peer);
        peer.network.host("lab", ADDRESS.parse().unwrap()).unwrap();
    }

    /// Makes a peer leave its kit's match and join the first host here.
    pub(crate) fn join(&self, peer: &mut Peer) -> Firewall {
        let firewall = self.plug(peer);
        peer.network.join(ADDRESS).unwrap();
        firewall
    }

    fn plug(&self, peer: &mut Peer) -> Firewall {
        let firewall = Firewall::default();
        peer.network.set_transport(Box::new(Machine {
            network: self.0.clone(),
            wire: MemoryWire::new(Conditions::CLEAN.with_latency_ms(40)),
            firewall: firewall.clone(),
        }));
        firewall
    }
}

struct Machine {
    network: MemoryNetwork,
    wire: MemoryWire,
    firewall: Firewall,
}

impl Transport for Machine {
    fn listen(
        &mut self,
        bind: SocketAddr,
        _: &ServerKey,
        _: &Settings,
    ) -> Result<Box<dyn ServerSocket>, SocketError> {
        let socket = self.network.listen(bind)?;
        Ok(Box::new(Guarded(socket, self.firewall.clone())))
    }

    fn connect(
        &mut self,
        address: &str,
        _: Option<Fingerprint>,
        _: &Settings,
    ) -> Result<Box<dyn ClientSocket>, SocketError> {
        let address = address.parse().unwrap();
        Ok(Box::new(self.network.connect(address, &self.wire)))
    }
}

struct Guarded(MemoryServer, Firewall);

impl ServerSocket for Guarded {
    fn poll(&mut self, now: Duration) -> Option<(PeerId, SocketEvent)> {
        let Self(socket, Firewall(closed)) = self;
        std::iter::from_fn(|| socket.poll(now)).find(|_| !closed.load(Ordering::Relaxed))
    }

    fn send(&mut self, peer: PeerId, datagram: &[u8], now: Duration) {
        self.0.send(peer, datagram, now);
    }

    fn close(&mut self, peer: PeerId, reason: &DisconnectReason, now: Duration) {
        self.0.close(peer, reason, now);
    }

    fn local_addr(&self) -> Option<SocketAddr> {
        self.0.local_addr()
    }

    fn peer_addr(&self, peer: PeerId) -> Option<SocketAddr> {
        self.0.peer_addr(peer)
    }
}
