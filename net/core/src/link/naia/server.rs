//! naia's server.

use super::{
    NEVER, Payload, Unreliable, connection_config, handshake_packet,
    no_world::{Entity, NoWorld},
    pipe::{Pipe, address_of, peer_at},
    protocol, set_clock, tick_interval,
};
use crate::socket::PeerId;
use naia_server::{
    ConnectEvent, MessageEvent, Server, ServerConfig, UserKey,
    transport::{
        AuthReceiver, AuthSender, ListenResult, PacketReceiver, PacketSender, RecvError, SendError,
        Socket,
    },
};
use naia_shared::{IdentityToken, Instant, ProtocolId, handshake::HandshakeHeader};
use std::{collections::BTreeMap, net::SocketAddr, time::Duration};

pub(in crate::link) struct NaiaServer {
    server: Server<Entity>,
    pipes: Pipes,
    users: BTreeMap<PeerId, UserKey>,
    /// The time by which naia decides to tick: one interval further for each of the link's ticks.
    tick_time: Instant,
    tick_interval_ms: u32,
}

impl NaiaServer {
    pub(in crate::link) fn new(tick_rate: u32, now: Duration) -> Self {
        set_clock(now);
        let config = ServerConfig {
            // The link has checked the hello before naia hears of a peer.
            require_auth: false,
            connection: connection_config(),
            pending_auth_timeout: NEVER,
            ..ServerConfig::default()
        };
        // Versions are compared in the hello too.
        let mut server =
            Server::new_with_protocol_id(config, protocol(tick_rate), ProtocolId::default());
        let pipes = Pipes::default();
        server.listen(Box::new(pipes.clone()) as Box<dyn Socket>);
        Self {
            server,
            pipes,
            users: BTreeMap::new(),
            tick_time: Instant::now(),
            tick_interval_ms: tick_interval(tick_rate).as_millis() as u32,
        }
    }

    pub(in crate::link) fn users(&self) -> usize {
        self.users.len()
    }

    /// Takes an accepted peer through naia's whole handshake at once, because naia can neither
    /// time out nor remove a user that stops half way. It answers the client's own packets later.
    pub(in crate::link) fn add_user(&mut self, peer: PeerId, now: Duration) {
        set_clock(now);
        self.pipes.auth.push(peer, Vec::new());
        self.server.receive_all_packets();
        self.deliver(
            peer,
            handshake_packet(HandshakeHeader::ClientConnectRequest, None),
        );
        self.server.receive_all_packets();
        for key in self.server.take_world_events().read::<ConnectEvent>() {
            self.users.insert(peer, key);
        }
        // A connection's budget starts empty and fills from its first send.
        self.write_packets(now);
    }

    pub(in crate::link) fn remove_user(&mut self, peer: PeerId, now: Duration) {
        if let Some(key) = self.users.remove(&peer) {
            set_clock(now);
            self.server.user_mut(&key).disconnect();
            self.server.process_all_packets(NoWorld, &Instant::now());
            self.server.take_world_events();
        }
    }

    /// Queues a packet that has passed the guard, for the next `receive`.
    pub(in crate::link) fn deliver(&mut self, peer: PeerId, packet: Vec<u8>) {
        self.pipes.incoming.push(peer, packet);
    }

    /// The payloads of the delivered packets, by peer and then in order of arrival.
    pub(in crate::link) fn receive(&mut self, now: Duration) -> Vec<(PeerId, Vec<u8>)> {
        set_clock(now);
        self.server.receive_all_packets();
        self.server.process_all_packets(NoWorld, &Instant::now());
        let mut events = self.server.take_world_events();
        let mut payloads: Vec<_> = events
            .read::<MessageEvent<Unreliable, Payload>>()
            .map(|(key, payload)| {
                (
                    peer_at(&self.server.user(&key).address()),
                    payload.0.to_vec(),
                )
            })
            .collect();
        payloads.sort_by_key(|(peer, _)| *peer);
        payloads
    }

    /// Makes naia tick once, and stamp its packets with a tick that began at `due`.
    pub(in crate::link) fn tick(&mut self, due: Duration) {
        set_clock(due);
        self.tick_time.add_millis(self.tick_interval_ms);
        self.server.take_tick_events(&self.tick_time);
    }

    pub(in crate::link) fn send(&mut self, peer: PeerId, bytes: &[u8]) {
        if let Some(key) = self.users.get(&peer) {
            // It fails only for an unknown user or a message that is too long.
            let _ = self
                .server
                .send_message::<Unreliable, _>(key, &Payload::new(bytes));
        }
    }

    pub(in crate::link) fn write_packets(&mut self, now: Duration) {
        set_clock(now);
        self.server.send_all_packets(NoWorld);
    }

    pub(in crate::link) fn drain_packets(&mut self, each: impl FnMut(PeerId, &[u8])) {
        self.pipes.outgoing.drain(each);
    }
}

#[derive(Clone, Default)]
pub(super) struct Pipes {
    pub(super) auth: Pipe,
    pub(super) incoming: Pipe,
    pub(super) outgoing: Pipe,
}

impl Socket for Pipes {
    fn listen(self: Box<Self>) -> ListenResult {
        (
            Box::new(Identifier(self.incoming.clone())),
            Box::new(self.auth),
            Box::new(self.outgoing),
            Box::new(self.incoming),
        )
    }
}

/// Hands naia's token straight back on the peer's behalf: the socket already vouches for the peer.
struct Identifier(Pipe);

impl AuthSender for Identifier {
    fn accept(&self, address: &SocketAddr, token: &IdentityToken) -> Result<(), SendError> {
        let request = HandshakeHeader::ClientIdentifyRequest(ProtocolId::default());
        self.0.push(
            peer_at(address),
            handshake_packet(request, Some(token.clone())),
        );
        Ok(())
    }

    fn reject(&self, _: &SocketAddr) -> Result<(), SendError> {
        Ok(())
    }
}

impl AuthReceiver for Pipe {
    fn receive(&mut self) -> Result<Option<(SocketAddr, &[u8])>, RecvError> {
        PacketReceiver::receive(self)
    }
}

impl PacketReceiver for Pipe {
    fn receive(&mut self) -> Result<Option<(SocketAddr, &[u8])>, RecvError> {
        Ok(self.pop().map(|(peer, packet)| (address_of(peer), packet)))
    }
}

impl PacketSender for Pipe {
    fn send(&self, address: &SocketAddr, packet: &[u8]) -> Result<(), SendError> {
        self.push(peer_at(address), packet.to_vec());
        Ok(())
    }
}
