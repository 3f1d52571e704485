//! The server's QUIC socket.

use super::{
    key::ServerKey,
    outbox::Outbox,
    peer::{Inbox, Peer},
    remote::Remote,
    settings,
    udp::ShapedSocket,
};
use crate::network_thread::{finish, runtime};
use fyrox_naia_core::{
    DisconnectReason, Limits,
    socket::{Conditions, PeerId, ServerSocket, SocketError, SocketEvent, Traffic, subscriber},
};
use quinn::Endpoint;
use std::{
    collections::{BTreeMap, HashMap, VecDeque},
    io, mem,
    net::{IpAddr, SocketAddr},
    sync::{
        Arc,
        atomic::{AtomicU64, Ordering},
    },
    time::Duration,
};
use tokio::{
    runtime::Handle,
    sync::mpsc,
    task::{Id, JoinHandle, JoinSet},
    time::timeout,
};

const HANDSHAKE_TIMEOUT: Duration = Duration::from_secs(10);
/// With this many handshakes under way, a client must first prove its address, at the cost of a
/// round trip. Forged addresses therefore never hold more places than this.
const UNPROVEN_HANDSHAKES: usize = 16;

/// A [`ServerSocket`] on one UDP port. Dropping it tells the peers, waiting at most a second.
#[derive(Debug)]
pub struct QuicServer {
    runtime: &'static Handle,
    udp: Arc<ShapedSocket>,
    endpoint: Endpoint,
    acceptor: JoinHandle<()>,
    accepted: mpsc::Receiver<Remote>,
    refused: Arc<AtomicU64>,
    peers: BTreeMap<PeerId, Peer>,
    inbox: Arc<Inbox>,
    outbox: Outbox,
    next_peer: u64,
    /// The events of the round of polling that is under way.
    round: Option<VecDeque<(PeerId, SocketEvent)>>,
    closing: JoinSet<()>,
}

impl QuicServer {
    /// Listens on `address`. Port 0 picks a free one, and `[::]` takes IPv4 too.
    pub fn bind(
        address: SocketAddr,
        key: &ServerKey,
        limits: &Limits,
        conditions: Conditions,
    ) -> Result<Self, SocketError> {
        let runtime = runtime()?;
        let _context = runtime.enter();
        let udp = ShapedSocket::bind(address, conditions).map_err(|cause| match cause.kind() {
            io::ErrorKind::AddrInUse => SocketError::PortInUse(address),
            _ => SocketError::Bind { address, cause },
        })?;
        let endpoint = settings::server_endpoint(udp.clone(), key)?;
        let (sender, accepted) =
            mpsc::channel(limits.pending_handshakes.clamp(1, 1 << 20) as usize);
        let refused = Arc::<AtomicU64>::default();
        let acceptor = accept(endpoint.clone(), limits.clone(), sender, refused.clone());
        Ok(Self {
            runtime,
            udp,
            endpoint,
            acceptor: runtime.spawn(acceptor),
            accepted,
            refused,
            peers: BTreeMap::new(),
            inbox: Arc::default(),
            outbox: Outbox::default(),
            next_peer: 0,
            round: None,
            closing: JoinSet::new(),
        })
    }

    fn gather(&mut self) -> VecDeque<(PeerId, SocketEvent)> {
        self.flush();
        let mut events = VecDeque::new();
        while self.closing.try_join_next().is_some() {}
        while let Ok(remote) = self.accepted.try_recv() {
            self.next_peer += 1;
            let id = PeerId(self.next_peer);
            let peer = Peer::new(id, remote, self.inbox.clone(), self.runtime);
            self.peers.insert(id, peer);
            events.push_back((id, SocketEvent::Opened));
        }
        for (id, event, traffic) in self.inbox.take() {
            if let Some(peer) = self.peers.get_mut(&id) {
                peer.traffic = traffic;
                events.push_back((id, event));
            }
        }
        events
    }
}

/// Runs the handshakes, within the limits, and hands over the connections that open.
async fn accept(
    endpoint: Endpoint,
    limits: Limits,
    accepted: mpsc::Sender<Remote>,
    refused: Arc<AtomicU64>,
) {
    let most = limits.pending_handshakes as usize;
    let mut handshakes = JoinSet::new();
    let mut proven: HashMap<Id, IpAddr> = HashMap::new();
    loop {
        let incoming = tokio::select! {
            biased;
            Some(ended) = handshakes.join_next_with_id() => {
                proven.remove(&ended.as_ref().map_or_else(|error| error.id(), |(id, _)| *id));
                if let Ok((_, Ok(Some(remote)))) = ended
                    && let Err(full) = accepted.try_send(remote)
                {
                    refused.fetch_add(1, Ordering::Relaxed);
                    let busy = DisconnectReason::Refused("the server is busy".into());
                    tokio::spawn(full.into_inner().close(busy));
                }
                continue;
            }
            incoming = endpoint.accept() => incoming,
        };
        let Some(incoming) = incoming else { return };
        let is_proven = incoming.remote_address_validated();
        let from = subscriber(incoming.remote_address());
        let crowded = || {
            let from_there = proven.values().filter(|other| **other == from).count();
            !from.is_loopback() && from_there >= limits.connections_per_address as usize
        };
        if !is_proven && handshakes.len() >= UNPROVEN_HANDSHAKES.min(most / 2) {
            let _ = incoming.retry();
        } else if handshakes.len() >= most || crowded() {
            refused.fetch_add(1, Ordering::Relaxed);
            incoming.refuse();
        } else if let Ok(connecting) = incoming.accept() {
            let task = handshakes.spawn(timeout(HANDSHAKE_TIMEOUT, Remote::open(connecting)));
            if is_proven {
                proven.insert(task.id(), from);
            }
            // Each handshake signs, which is slow: let the players' packets go in between.
            tokio::task::yield_now().await;
        }
    }
}

impl ServerSocket for QuicServer {
    fn poll(&mut self, _: Duration) -> Option<(PeerId, SocketEvent)> {
        let mut round = self.round.take().unwrap_or_else(|| self.gather());
        let (peer, event) = round.pop_front()?;
        self.round = Some(round);
        if matches!(event, SocketEvent::Closed(_)) {
            self.peers.remove(&peer);
        }
        Some((peer, event))
    }

    fn send(&mut self, peer: PeerId, datagram: &[u8], _: Duration) {
        if let Some(peer) = self.peers.get(&peer) {
            self.outbox.push(peer.remote.clone(), datagram);
        }
    }

    fn flush(&mut self) {
        self.outbox.flush(self.runtime);
    }

    fn close(&mut self, peer: PeerId, reason: &DisconnectReason, _: Duration) {
        if let Some(peer) = self.peers.remove(&peer) {
            self.flush();
            let close = peer.into_remote().close(reason.clone());
            self.closing.spawn_on(close, self.runtime);
        }
    }

    fn local_addr(&self) -> Option<SocketAddr> {
        Some(self.udp.address)
    }

    fn peer_addr(&self, peer: PeerId) -> Option<SocketAddr> {
        let mut address = self.peers.get(&peer)?.remote.quic().remote_address();
        address.set_ip(address.ip().to_canonical());
        Some(address)
    }

    fn traffic(&self, peer: PeerId) -> Traffic {
        self.peers
            .get(&peer)
            .map(|it| it.traffic)
            .unwrap_or_default()
    }

    fn refused(&self) -> u64 {
        self.refused.load(Ordering::Relaxed)
    }
}

impl Drop for QuicServer {
    fn drop(&mut self) {
        self.flush();
        self.endpoint.set_server_config(None);
        let mut closing = mem::take(&mut self.closing);
        let unpolled = std::iter::from_fn(|| self.accepted.try_recv().ok());
        let open = mem::take(&mut self.peers).into_values();
        for remote in open.map(Peer::into_remote).chain(unpolled) {
            let close = remote.close(DisconnectReason::ServerClosed);
            closing.spawn_on(close, self.runtime);
        }
        self.acceptor.abort();
        if !closing.is_empty() {
            let udp = self.udp.clone();
            finish(async move {
                while closing.join_next().await.is_some() {}
                udp.drain().await;
            });
        }
        self.udp.release();
    }
}
