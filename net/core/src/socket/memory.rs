//! A network inside one process, on virtual time.

use super::{
    ClientSocket, Conditions, PeerId, ServerSocket, SocketError, SocketEvent, Traffic, close,
    conditions::{DelayQueue, Dice, longest_delay},
    lock,
};
use crate::disconnect::DisconnectReason;
use std::{
    collections::BTreeMap,
    net::{IpAddr, Ipv4Addr, SocketAddr},
    sync::{Arc, Mutex, Weak},
    time::Duration,
};

/// IPv4 20, UDP 8, QUIC's header 2 to 7 and tag 16, and the datagram frame 3.
const DATAGRAM_OVERHEAD: u64 = 53;
/// A QUIC packet that only acknowledges, with the same headers.
const ACK_BYTES: u64 = 55;
/// QUIC acknowledges after this or one round trip, whichever is longer.
const ACK_DELAY: Duration = Duration::from_millis(25);
/// A socket whose clock is further behind the network's than this has another origin or drifts.
const CLOCK_SLACK: Duration = Duration::from_millis(50);

/// A network inside one process. Clones are handles on the same network.
///
/// Time passes only as the sockets are told so, and each may have a clock of its own. Dropping
/// a socket without closing it is silent, like a killed process.
#[derive(Clone, Debug, Default)]
pub struct MemoryNetwork(Arc<Mutex<Network>>);

#[derive(Debug, Default)]
struct Network {
    /// The furthest that any socket's clock has come.
    time: Duration,
    listeners: BTreeMap<SocketAddr, Weak<Mutex<ServerQueue>>>,
    connections: u64,
    ports: u16,
}

type ServerQueue = DelayQueue<(Arc<Mutex<Connection>>, SocketEvent)>;

impl Network {
    fn listener(&self, address: SocketAddr) -> Option<Arc<Mutex<ServerQueue>>> {
        self.listeners
            .iter()
            .filter(|(bound, _)| bound.port() == address.port())
            .filter(|(bound, _)| {
                bound.ip() == address.ip()
                    || bound.ip().is_unspecified()
                    || address.ip().is_unspecified()
            })
            .find_map(|(_, queue)| queue.upgrade())
    }

    fn next_port(&mut self) -> u16 {
        self.ports = self.ports.wrapping_add(1);
        0x8000 | self.ports
    }
}

impl MemoryNetwork {
    /// Listens on `address`. Port 0 picks a free one.
    pub fn listen(&self, mut address: SocketAddr) -> Result<MemoryServer, SocketError> {
        let mut network = lock(&self.0);
        network
            .listeners
            .retain(|_, queue| queue.strong_count() > 0);
        if address.port() == 0 {
            for _ in 0..0x8000 {
                address.set_port(network.next_port());
                if network.listener(address).is_none() {
                    break;
                }
            }
        }
        if network.listener(address).is_some() {
            return Err(SocketError::PortInUse(address));
        }
        let queue = Arc::default();
        network.listeners.insert(address, Arc::downgrade(&queue));
        Ok(MemoryServer {
            clock: Clock::on(self),
            address,
            queue,
            peers: BTreeMap::new(),
            after_opened: None,
            wire: MemoryWire::default(),
        })
    }

    /// Connects to `address` through `wire`. If nobody listens there, nothing answers.
    pub fn connect(&self, address: SocketAddr, wire: &MemoryWire) -> MemoryClient {
        let mut network = lock(&self.0);
        network.connections += 1;
        let id = network.connections;
        let cable = *lock(&wire.0);
        let end = |stream| End {
            dice: Dice::new(cable.conditions.seed, stream),
            traffic: Traffic::default(),
            next_ack: Duration::ZERO,
            closed: false,
        };
        let connection = Connection {
            id: PeerId(id),
            address: SocketAddr::new(cable.ip, network.next_port()),
            wire: wire.clone(),
            client: end(id * 2),
            server: end(id * 2 + 1),
            to_client: DelayQueue::default(),
        };
        MemoryClient {
            clock: Clock::on(self),
            server_address: address,
            server: None,
            connection: Arc::new(Mutex::new(connection)),
            opened: false,
        }
    }
}

/// One machine's cable to a [`MemoryNetwork`]. Clones are handles on the same cable.
#[derive(Clone, Debug)]
pub struct MemoryWire(Arc<Mutex<Cable>>);

#[derive(Clone, Copy, Debug)]
struct Cable {
    conditions: Conditions,
    cut: bool,
    ip: IpAddr,
}

impl Default for MemoryWire {
    fn default() -> Self {
        Self::new(Conditions::CLEAN)
    }
}

impl MemoryWire {
    /// A cable with these faults, of a machine whose address is 127.0.0.1.
    pub fn new(conditions: Conditions) -> Self {
        Self(Arc::new(Mutex::new(Cable {
            conditions,
            cut: false,
            ip: Ipv4Addr::LOCALHOST.into(),
        })))
    }

    /// Gives the machine another address.
    pub fn with_ip(self, ip: IpAddr) -> Self {
        lock(&self.0).ip = ip;
        self
    }

    /// Changes the faults of packets sent from now on. Open connections keep their seed.
    pub fn set_conditions(&self, conditions: Conditions) {
        lock(&self.0).conditions = conditions;
    }

    /// While cut, the cable loses everything that is sent either way.
    pub fn set_cut(&self, cut: bool) {
        lock(&self.0).cut = cut;
    }
}

/// Turns one socket's clock into the network's.
#[derive(Debug)]
struct Clock {
    network: MemoryNetwork,
    behind: Duration,
}

impl Clock {
    fn on(network: &MemoryNetwork) -> Self {
        Self {
            network: network.clone(),
            behind: Duration::ZERO,
        }
    }

    fn network_time(&mut self, now: Duration) -> Duration {
        let mut network = lock(&self.network.0);
        if now + self.behind + CLOCK_SLACK < network.time {
            self.behind = network.time - now;
        }
        network.time = network.time.max(now + self.behind);
        network.time
    }
}

#[derive(Debug)]
struct Connection {
    id: PeerId,
    address: SocketAddr,
    wire: MemoryWire,
    client: End,
    server: End,
    to_client: DelayQueue<SocketEvent>,
}

/// One end of a connection: the fate of what it sends, and its totals.
#[derive(Debug)]
struct End {
    dice: Dice,
    traffic: Traffic,
    next_ack: Duration,
    closed: bool,
}

impl End {
    /// Passes `event` through the wire, and calls `arrive` with each copy and its delay.
    fn send(
        &mut self,
        wire: &MemoryWire,
        event: SocketEvent,
        time: Duration,
        mut arrive: impl FnMut(Duration, SocketEvent),
    ) {
        let Cable {
            conditions, cut, ..
        } = *lock(&wire.0);
        if self.closed {
            return;
        }
        if let SocketEvent::Datagram(datagram) = &event {
            let bytes = datagram.len() + DATAGRAM_OVERHEAD as usize;
            self.traffic.bytes_out += bytes as u64;
            for delay in self.dice.roll(&conditions, bytes, time).filter(|_| !cut) {
                arrive(delay, event.clone());
            }
        } else {
            self.closed = true;
            // QUIC repeats a close, so only a cut loses it.
            if !cut {
                arrive(self.dice.queue(time) + longest_delay(&conditions), event);
            }
        }
    }

    /// Counts `event`, and the acknowledgement that QUIC would send back to `sender` for it.
    fn receive(
        &mut self,
        event: &SocketEvent,
        sender: &mut Self,
        wire: &MemoryWire,
        time: Duration,
    ) {
        let SocketEvent::Datagram(datagram) = event else {
            self.closed = true;
            return;
        };
        self.traffic.bytes_in += datagram.len() as u64 + DATAGRAM_OVERHEAD;
        if time >= self.next_ack {
            self.next_ack = time.saturating_add(ACK_DELAY.max(lock(&wire.0).conditions.latency));
            self.traffic.bytes_out += ACK_BYTES;
            (self.dice).enqueue(&lock(&wire.0).conditions, ACK_BYTES as usize, time);
            sender.traffic.bytes_in += ACK_BYTES;
        }
    }
}

/// The reason as it would come out of a real connection.
fn closed(reason: &DisconnectReason) -> SocketEvent {
    let (code, text) = close::encode(reason);
    SocketEvent::Closed(close::decode(code.into(), text))
}

/// A [`ServerSocket`] on a [`MemoryNetwork`].
#[derive(Debug)]
pub struct MemoryServer {
    clock: Clock,
    address: SocketAddr,
    queue: Arc<Mutex<ServerQueue>>,
    peers: BTreeMap<PeerId, Arc<Mutex<Connection>>>,
    /// A new peer's first datagram, which waits for its `Opened`.
    after_opened: Option<(PeerId, SocketEvent)>,
    wire: MemoryWire,
}

impl MemoryServer {
    /// While `wire` is cut, nothing comes or goes. All other faults are those of the clients' wires.
    pub fn behind(mut self, wire: &MemoryWire) -> Self {
        self.wire = wire.clone();
        self
    }

    fn is_cut(&self) -> bool {
        lock(&self.wire.0).cut
    }

    fn transmit(&mut self, peer: PeerId, event: SocketEvent, now: Duration) {
        let time = self.clock.network_time(now);
        if let Some(connection) = self.peers.get(&peer).filter(|_| !self.is_cut()) {
            let Connection {
                server,
                wire,
                to_client,
                ..
            } = &mut *lock(connection);
            server.send(wire, event, time, |delay, copy| {
                to_client.push(time + delay, copy)
            });
        }
    }
}

impl ServerSocket for MemoryServer {
    fn poll(&mut self, now: Duration) -> Option<(PeerId, SocketEvent)> {
        let time = self.clock.network_time(now);
        if let Some(first) = self.after_opened.take()
            && self.peers.contains_key(&first.0)
        {
            return Some(first);
        }
        loop {
            let (connection, event) = lock(&self.queue).pop(time)?;
            let Connection {
                id,
                server,
                client,
                wire,
                ..
            } = &mut *lock(&connection);
            if server.closed || self.is_cut() {
                continue;
            }
            server.receive(&event, client, wire, time);
            if server.closed {
                if self.peers.remove(id).is_none() {
                    continue;
                }
            } else if self.peers.insert(*id, connection.clone()).is_none() {
                self.after_opened = Some((*id, event));
                return Some((*id, SocketEvent::Opened));
            }
            return Some((*id, event));
        }
    }

    fn send(&mut self, peer: PeerId, datagram: &[u8], now: Duration) {
        self.transmit(peer, SocketEvent::Datagram(datagram.to_vec()), now);
    }

    fn close(&mut self, peer: PeerId, reason: &DisconnectReason, now: Duration) {
        self.transmit(peer, closed(reason), now);
        self.peers.remove(&peer);
    }

    fn local_addr(&self) -> Option<SocketAddr> {
        Some(self.address)
    }

    fn peer_addr(&self, peer: PeerId) -> Option<SocketAddr> {
        Some(lock(self.peers.get(&peer)?).address)
    }

    fn traffic(&self, peer: PeerId) -> Traffic {
        let connection = self.peers.get(&peer);
        connection.map_or_else(Traffic::default, |found| lock(found).server.traffic)
    }
}

/// A [`ClientSocket`] on a [`MemoryNetwork`].
#[derive(Debug)]
pub struct MemoryClient {
    clock: Clock,
    server_address: SocketAddr,
    /// The first listener found. A later one on the same address does not know this connection.
    server: Option<Weak<Mutex<ServerQueue>>>,
    connection: Arc<Mutex<Connection>>,
    opened: bool,
}

impl MemoryClient {
    /// Reads the queues of this connection's routers, after the client has been given away.
    pub fn gauge(&self) -> QueueGauge {
        QueueGauge(self.clock.network.clone(), self.connection.clone())
    }

    fn transmit(&mut self, event: SocketEvent, now: Duration) {
        let time = self.clock.network_time(now);
        if self.server.is_none() {
            let listener = lock(&self.clock.network.0).listener(self.server_address);
            self.server = listener.as_ref().map(Arc::downgrade);
        }
        let server = self.server.as_ref().and_then(Weak::upgrade);
        let Connection { client, wire, .. } = &mut *lock(&self.connection);
        client.send(wire, event, time, |delay, copy| {
            if let Some(queue) = &server {
                lock(queue).push(time + delay, (self.connection.clone(), copy));
            }
        });
    }
}

impl ClientSocket for MemoryClient {
    fn poll(&mut self, now: Duration) -> Option<SocketEvent> {
        let time = self.clock.network_time(now);
        if !std::mem::replace(&mut self.opened, true) {
            return Some(SocketEvent::Opened);
        }
        let Connection {
            client,
            server,
            wire,
            to_client,
            ..
        } = &mut *lock(&self.connection);
        let event = to_client.pop(time).filter(|_| !client.closed)?;
        client.receive(&event, server, wire, time);
        Some(event)
    }

    fn send(&mut self, datagram: &[u8], now: Duration) {
        self.transmit(SocketEvent::Datagram(datagram.to_vec()), now);
    }

    fn close(&mut self, reason: &DisconnectReason, now: Duration) {
        self.transmit(closed(reason), now);
    }

    fn local_addr(&self) -> Option<SocketAddr> {
        Some(lock(&self.connection).address)
    }

    fn traffic(&self) -> Traffic {
        lock(&self.connection).client.traffic
    }
}

/// See [`MemoryClient::gauge`].
#[derive(Debug)]
pub struct QueueGauge(MemoryNetwork, Arc<Mutex<Connection>>);

impl QueueGauge {
    /// How long the newest packet has yet to wait: on the way to the server, and to the client.
    pub fn read(&self) -> [Duration; 2] {
        let (time, connection) = (lock(&self.0.0).time, lock(&self.1));
        [&connection.client, &connection.server].map(|end| end.dice.queue(time))
    }
}
