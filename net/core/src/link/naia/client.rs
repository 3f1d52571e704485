//! naia's client.

use super::{
    Payload, Unreliable, connection_config, handshake_packet,
    no_world::{Entity, NoWorld},
    pipe::{Pipe, address_of},
    protocol, set_clock,
};
use crate::socket::PeerId;
use naia_client::{
    Client, ClientConfig, JitterBufferType, MessageEvent,
    transport::{
        IdentityReceiver, IdentityReceiverResult, PacketReceiver, PacketSender, RecvError,
        SendError, ServerAddr, Socket,
    },
};
use naia_shared::{Instant, handshake::HandshakeHeader};
use std::time::Duration;

const SERVER: PeerId = PeerId(0);
/// naia drops the oldest of more than 1,024 queued messages, so packets are written before that.
const MOST_QUEUED: u32 = 1000;

pub(in crate::link) struct NaiaClient {
    client: Client<Entity>,
    pipes: Pipes,
    queued: u32,
}

impl NaiaClient {
    /// Starts naia's handshake after a welcome that took `round_trip` to come.
    pub(in crate::link) fn new(tick_rate: u32, round_trip: Duration, now: Duration) -> Self {
        // A moment ago, so that the handshake's first packet is due now.
        set_clock(now.saturating_sub(Duration::from_millis(1)));
        let config = ClientConfig {
            connection: connection_config(),
            // naia remembers 32 pings, so fewer than that must be in flight.
            send_handshake_interval: (round_trip / 8)
                .clamp(Duration::from_millis(5), Duration::from_millis(200)),
            handshake_pings: 1,
            jitter_buffer: JitterBufferType::Bypass,
            ..ClientConfig::default()
        };
        let mut client = Client::new(config, protocol(tick_rate));
        let pipes = Pipes::default();
        client.connect(Box::new(pipes.clone()) as Box<dyn Socket>);
        let mut this = Self {
            client,
            pipes,
            queued: 0,
        };
        // The welcome says as much, a round trip sooner.
        this.deliver(handshake_packet(
            HandshakeHeader::ServerIdentifyResponse,
            None,
        ));
        this
    }

    pub(in crate::link) fn is_connected(&self) -> bool {
        self.client.connection_status().is_connected()
    }

    /// Queues a packet that has passed the guard, for the next `receive`.
    pub(in crate::link) fn deliver(&mut self, packet: Vec<u8>) {
        self.pipes.incoming.push(SERVER, packet);
    }

    /// Whether a delivered packet waits for `receive`.
    pub(in crate::link) fn has_unread(&self) -> bool {
        self.pipes.incoming.len() > 0
    }

    /// The payloads of the delivered packets, in order of arrival.
    pub(in crate::link) fn receive(&mut self, now: Duration) -> Vec<Vec<u8>> {
        set_clock(now);
        if !self.is_connected() {
            self.client.receive_all_packets();
            if !self.is_connected() {
                return Vec::new();
            }
            // A connection's budget starts empty and fills from its first send.
            self.write_packets(now.saturating_sub(Duration::from_millis(1)));
            set_clock(now);
        }
        self.client.receive_all_packets();
        // This is where naia decodes data packets.
        self.client.take_tick_events(&Instant::now());
        self.client.process_all_packets(NoWorld, &Instant::now());
        let mut events = self.client.take_world_events();
        let payloads = events.read::<MessageEvent<Unreliable, Payload>>();
        payloads.map(|payload| payload.0.to_vec()).collect()
    }

    pub(in crate::link) fn send(&mut self, bytes: &[u8], now: Duration) {
        // It fails only for a message that is too long.
        let _ = self
            .client
            .send_message::<Unreliable, _>(&Payload::new(bytes));
        self.queued += 1;
        if self.queued >= MOST_QUEUED {
            self.write_packets(now);
        }
    }

    pub(in crate::link) fn write_packets(&mut self, now: Duration) {
        const PACKETS_PER_CALL: usize = 6;
        set_clock(now);
        self.queued = 0;
        loop {
            let before = self.pipes.outgoing.len();
            self.client.send_all_packets(NoWorld);
            if self.pipes.outgoing.len() < before + PACKETS_PER_CALL {
                return;
            }
        }
    }

    pub(in crate::link) fn drain_packets(&mut self, mut each: impl FnMut(&[u8])) {
        self.pipes.outgoing.drain(|_, packet| each(packet));
    }
}

#[derive(Clone, Default)]
pub(super) struct Pipes {
    pub(super) incoming: Pipe,
    pub(super) outgoing: Pipe,
}

type Ends = (
    Box<dyn IdentityReceiver>,
    Box<dyn PacketSender>,
    Box<dyn PacketReceiver>,
);

impl Socket for Pipes {
    fn connect(self: Box<Self>) -> Ends {
        (
            Box::new(Identified),
            Box::new(self.outgoing),
            Box::new(self.incoming),
        )
    }

    fn connect_with_auth(self: Box<Self>, _: Vec<u8>) -> Ends {
        self.connect()
    }

    fn connect_with_auth_headers(self: Box<Self>, _: Vec<(String, String)>) -> Ends {
        self.connect()
    }

    fn connect_with_auth_and_headers(
        self: Box<Self>,
        _: Vec<u8>,
        _: Vec<(String, String)>,
    ) -> Ends {
        self.connect()
    }
}

/// The socket vouches for a peer, so no token travels.
#[derive(Clone)]
struct Identified;

impl IdentityReceiver for Identified {
    fn receive(&mut self) -> IdentityReceiverResult {
        IdentityReceiverResult::Success(String::new())
    }
}

impl PacketSender for Pipe {
    fn send(&self, packet: &[u8]) -> Result<(), SendError> {
        self.push(SERVER, packet.to_vec());
        Ok(())
    }

    fn server_addr(&self) -> ServerAddr {
        ServerAddr::Found(address_of(SERVER))
    }
}

impl PacketReceiver for Pipe {
    fn receive(&mut self) -> Result<Option<&[u8]>, RecvError> {
        Ok(self.pop().map(|(_, packet)| packet))
    }

    fn server_addr(&self) -> ServerAddr {
        PacketSender::server_addr(self)
    }
}
