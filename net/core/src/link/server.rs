//! The server's end of the link.

use super::{
    LinkConfig, LinkStats, MAX_PAYLOAD, MAX_SERVER_PAYLOAD,
    admission::{Admission, Allowance, Cause},
    greeting::{self, Assembler, Hello, Password, Repeater, Welcome},
    guard::{Checked, Kind, Sender},
    join_deadline,
    line::{Datagram, Line},
    shards::Shards,
    ticker::{MOST_CATCH_UP, Ticker},
};
use crate::{
    disconnect::DisconnectReason,
    ids::Tick,
    socket::{PeerId, ServerSocket, SocketEvent, subscriber},
};
use std::{
    collections::{BTreeMap, VecDeque},
    net::{IpAddr, SocketAddr},
    time::Duration,
};

/// What happened on a [`LinkServer`].
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum LinkServerEvent {
    /// A peer that knows the password asks to join. Answer with `accept` or `refuse`.
    Hello {
        /// Who asks.
        peer: PeerId,
        /// The client's hello.
        bytes: Vec<u8>,
    },
    /// An accepted peer can now be sent packets.
    Connected {
        /// Who joined.
        peer: PeerId,
    },
    /// A packet arrived.
    Packet {
        /// Who sent it.
        peer: PeerId,
        /// What it holds.
        bytes: Vec<u8>,
    },
    /// A peer is gone. Comes exactly once for every `Hello`, whichever side ended it.
    Disconnected {
        /// Who is gone.
        peer: PeerId,
        /// Why.
        reason: DisconnectReason,
    },
}

enum JoinState {
    Greeting(Assembler),
    /// The caller has the hello.
    Asking,
    /// The welcome is repeated until the peer starts naia's handshake.
    Welcoming {
        welcome: Repeater,
        since: Duration,
    },
    Handshaking,
    Connected,
}

struct Peer {
    state: JoinState,
    line: Line,
    allowance: Allowance,
    from: Option<IpAddr>,
    opened: Duration,
    /// It has been sent a packet since the last flush.
    sent_to: bool,
}

/// The server's end of the link. Each step, call `receive`, take the events, tick, send and `flush`.
pub struct LinkServer {
    socket: Box<dyn ServerSocket>,
    naia: Shards,
    admission: Admission,
    ticker: Ticker,
    first_tick: Tick,
    timeout: Duration,
    peers: BTreeMap<PeerId, Peer>,
    events: VecDeque<LinkServerEvent>,
    /// The latest time given, for the calls that take none.
    now: Duration,
    last_receive: Duration,
    /// Set by `shutdown`, and told to whoever comes later.
    closed: Option<DisconnectReason>,
}

impl LinkServer {
    /// Starts at `first_tick`. The tick after it is due one period from `now`.
    pub fn new(
        socket: Box<dyn ServerSocket>,
        config: LinkConfig,
        first_tick: Tick,
        now: Duration,
    ) -> Self {
        let ticker = Ticker::new(config.tick_rate, now);
        Self {
            socket,
            naia: Shards::new(ticker.rate, config.workers, now),
            admission: Admission::new(config.limits, Password::new(config.password.as_deref())),
            ticker,
            first_tick,
            timeout: config.timeout,
            peers: BTreeMap::new(),
            events: VecDeque::new(),
            now,
            last_receive: now,
            closed: None,
        }
    }

    /// Reads the socket, answers pings and handshakes, and drops silent peers.
    pub fn receive(&mut self, now: Duration) {
        self.now = now;
        let elapsed = now.saturating_sub(std::mem::replace(&mut self.last_receive, now));
        for peer in self.peers.values_mut() {
            self.admission.refill(&mut peer.allowance, elapsed);
            if elapsed > MOST_CATCH_UP {
                peer.line.round_trip.forget_pings();
            }
        }
        // Ended only after naia has given up the packets that came before the end.
        let mut ending = BTreeMap::new();
        while let Some((id, event)) = self.socket.poll(now) {
            let outcome = match event {
                _ if ending.contains_key(&id) => Ok(()),
                SocketEvent::Opened => self.open(id),
                SocketEvent::Datagram(bytes) => self
                    .read(id, &bytes)
                    .inspect_err(|fault| self.admission.count_fault(fault)),
                SocketEvent::Closed(reason) => Err(reason),
            };
            if let Err(reason) = outcome {
                ending.insert(id, reason);
            }
        }
        let packets = self.naia.receive(now);
        self.events
            .extend(packets.map(|(peer, bytes)| LinkServerEvent::Packet { peer, bytes }));
        for (id, peer) in &self.peers {
            let joining = !matches!(peer.state, JoinState::Connected);
            if now.saturating_sub(peer.line.last_heard) >= self.timeout
                || joining && now.saturating_sub(peer.opened) >= join_deadline(self.timeout)
            {
                ending.entry(*id).or_insert(DisconnectReason::TimedOut);
            }
        }
        for (id, reason) in ending {
            self.end(id, reason);
        }
        self.transmit(false);
    }

    fn open(&mut self, id: PeerId) -> Result<(), DisconnectReason> {
        if let Some(reason) = &self.closed {
            return Err(reason.clone());
        }
        let from = self.socket.peer_addr(id).map(subscriber);
        let peers = || self.peers.values();
        let pending = peers()
            .filter(|peer| !matches!(peer.state, JoinState::Connected))
            .count();
        let from_there = peers().filter(|peer| peer.from == from).count();
        self.admission.check_connection(from, pending, from_there)?;
        self.peers.entry(id).or_insert_with(|| Peer {
            state: JoinState::Greeting(Assembler::default()),
            line: Line::new(Sender::Server, self.now),
            allowance: self.admission.allowance(),
            from,
            opened: self.now,
            sent_to: false,
        });
        Ok(())
    }

    fn read(&mut self, id: PeerId, bytes: &[u8]) -> Result<(), DisconnectReason> {
        let Some(peer) = self.peers.get_mut(&id) else {
            return Ok(());
        };
        let datagram = Datagram::check(bytes, Sender::Client)?;
        self.admission
            .spend(&mut peer.allowance, datagram.packet_count(), bytes.len())?;
        peer.line.last_heard = self.now;
        match (datagram, &mut peer.state) {
            (Datagram::GreetingPiece(piece), JoinState::Greeting(assembler)) => {
                let Some(whole) = assembler.add(piece)? else {
                    return Ok(());
                };
                let hello = Hello::read(&whole)?;
                self.admission
                    .check_password(peer.from, hello.proof, self.now)?;
                peer.line.keep_alive_within(hello.timeout);
                peer.state = JoinState::Asking;
                let bytes = hello.bytes.to_vec();
                self.events
                    .push_back(LinkServerEvent::Hello { peer: id, bytes });
                Ok(())
            }
            (Datagram::GreetingPiece(_repeated), _) => Ok(()),
            (Datagram::Packets(packets, _), _) => packets
                .iter()
                .try_for_each(|packet| self.read_packet(id, packet)),
        }
    }

    fn read_packet(&mut self, id: PeerId, packet: &Checked) -> Result<(), DisconnectReason> {
        let Some(peer) = self.peers.get_mut(&id) else {
            return Ok(());
        };
        if let JoinState::Welcoming { since, .. } = peer.state {
            peer.line.round_trip.add(self.now.saturating_sub(since));
            peer.state = JoinState::Handshaking;
        }
        match (&peer.state, packet.kind) {
            (JoinState::Handshaking, Kind::Connect) => {
                peer.state = JoinState::Connected;
                self.events
                    .push_back(LinkServerEvent::Connected { peer: id });
            }
            (JoinState::Handshaking, Kind::Ping(_)) | (JoinState::Connected, _) => {}
            _ => {
                return Err(DisconnectReason::Malformed(
                    "a packet before joining".into(),
                ));
            }
        }
        self.naia.deliver(id, peer.line.admit(packet, self.now).0);
        Ok(())
    }

    /// The next event, in the order that they happened to each peer.
    pub fn poll_event(&mut self) -> Option<LinkServerEvent> {
        self.events.pop_front()
    }

    /// The next event, if it is a packet.
    pub fn poll_packet(&mut self) -> Option<(PeerId, Vec<u8>)> {
        match self.events.pop_front()? {
            LinkServerEvent::Packet { peer, bytes } => Some((peer, bytes)),
            other => {
                self.events.push_front(other);
                None
            }
        }
    }

    /// Whether `accept` would refuse for want of room.
    pub fn is_full(&self) -> bool {
        self.admission.is_full(self.naia.users())
    }

    /// Lets in a peer that said hello, unless the server is full.
    pub fn accept(&mut self, peer: PeerId, welcome: &[u8]) {
        let tick = self.tick();
        let Some(asking) = self
            .peers
            .get_mut(&peer)
            .filter(|p| matches!(p.state, JoinState::Asking))
        else {
            return;
        };
        let no_room = self.admission.check_room(self.naia.users()).err();
        if let Some(reason) = no_room.or_else(|| greeting::too_long("welcome", welcome)) {
            return self.end(peer, reason);
        }
        let welcome = Welcome {
            timeout: self.timeout,
            tick_rate: self.ticker.rate,
            first_tick: self.first_tick.0,
            tick: tick.0,
            bytes: welcome,
        };
        asking.state = JoinState::Welcoming {
            welcome: welcome.write(),
            since: self.now,
        };
        self.naia.add_user(peer, self.now);
    }

    /// Turns away a peer that said hello.
    pub fn refuse(&mut self, peer: PeerId, reason: DisconnectReason) {
        if self.peers.contains_key(&peer) {
            self.admission.count(Cause::Game);
            self.end(peer, reason);
        }
    }

    /// Sends what is queued, then ends the peer's connection.
    pub fn disconnect(&mut self, peer: PeerId, reason: DisconnectReason) {
        if self.peers.contains_key(&peer) {
            self.flush(self.now);
            self.end(peer, reason);
        }
    }

    /// Disconnects every peer, and any that comes later.
    pub fn shutdown(&mut self, reason: DisconnectReason) {
        self.flush(self.now);
        while let Some(peer) = self.peers.keys().next().copied() {
            self.end(peer, reason.clone());
        }
        self.closed = Some(reason);
    }

    fn end(&mut self, id: PeerId, reason: DisconnectReason) {
        self.socket.close(id, &reason, self.now);
        self.naia.remove_user(id, self.now);
        if let Some(peer) = self.peers.remove(&id)
            && !matches!(peer.state, JoinState::Greeting(_))
        {
            self.events
                .push_back(LinkServerEvent::Disconnected { peer: id, reason });
        }
    }

    /// The next tick, if it is due. After a stall, at most a quarter of a second is caught up.
    pub fn next_tick(&mut self, now: Duration) -> Option<Tick> {
        self.now = now;
        let due = self.ticker.advance(now)?;
        self.naia.tick(due);
        Some(self.tick())
    }

    /// The latest tick.
    pub fn tick(&self) -> Tick {
        self.first_tick + u32::try_from(self.ticker.count).unwrap_or(u32::MAX)
    }

    /// The time of stalls that was not caught up, by which the ticks are behind the clock.
    pub fn time_lost(&self) -> Duration {
        self.ticker.lost
    }

    /// How long ago the peer's last datagram was read.
    pub fn silence(&self, peer: PeerId) -> Option<Duration> {
        Some(
            self.now
                .saturating_sub(self.peers.get(&peer)?.line.last_heard),
        )
    }

    /// How far `now` is from the latest tick to the next, from 0 to 1.
    pub fn tick_fraction(&self, now: Duration) -> f32 {
        self.ticker.fraction(now)
    }

    /// How long the caller may sleep.
    pub fn until_next_tick(&self, now: Duration) -> Duration {
        self.ticker.until_next(now)
    }

    /// Queues a packet for a connected peer. naia carries the first of each flush, and stamps it with
    /// the tick, if it is no longer than [`MAX_PAYLOAD`].
    ///
    /// # Panics
    /// If it is longer than [`MAX_SERVER_PAYLOAD`].
    pub fn send(&mut self, id: PeerId, bytes: &[u8]) {
        let length = bytes.len();
        assert!(
            length <= MAX_SERVER_PAYLOAD,
            "a link packet of {length} bytes"
        );
        let peer = self.peers.get_mut(&id);
        let Some(peer) = peer.filter(|peer| matches!(peer.state, JoinState::Connected)) else {
            return;
        };
        if std::mem::replace(&mut peer.sent_to, true) || length > MAX_PAYLOAD {
            peer.line.trailer.push(bytes);
        } else {
            self.naia.send(id, bytes);
        }
    }

    /// Sends everything that is queued.
    pub fn flush(&mut self, now: Duration) {
        self.now = now;
        self.naia.write_packets(now);
        self.transmit(true);
    }

    fn transmit(&mut self, flushing: bool) {
        let (socket, now) = (&mut self.socket, self.now);
        self.naia.drain_packets(|id, packet| {
            if let Some(peer) = self.peers.get_mut(&id) {
                let answering = matches!(peer.state, JoinState::Handshaking | JoinState::Connected);
                if answering {
                    peer.line
                        .queue(packet, now, |datagram| socket.send(id, datagram, now));
                }
            }
        });
        for (id, peer) in &mut self.peers {
            if let JoinState::Welcoming { welcome, .. } = &mut peer.state {
                welcome
                    .due(now)
                    .iter()
                    .for_each(|piece| socket.send(*id, piece, now));
            }
            let send = |datagram: &[u8]| socket.send(*id, datagram, now);
            if flushing {
                peer.sent_to = false;
                peer.line.flush_with_trailer(now, send);
            } else {
                peer.line.flush(now, send);
            }
        }
        socket.flush();
    }

    /// Measurements of a peer's connection.
    pub fn stats(&self, peer: PeerId) -> Option<LinkStats> {
        let (traffic, relayed) = (self.socket.traffic(peer), self.socket.is_relayed(peer));
        Some(self.peers.get(&peer)?.line.stats(traffic, relayed))
    }

    /// A peer's address, if the socket has addresses.
    pub fn peer_addr(&self, peer: PeerId) -> Option<SocketAddr> {
        self.socket.peer_addr(peer)
    }

    /// The address that the socket listens on.
    pub fn local_addr(&self) -> Option<SocketAddr> {
        self.socket.local_addr()
    }

    /// How many peers were turned away or removed for each cause, including causes with none.
    pub fn refusals(&self) -> Vec<(&'static str, u64)> {
        self.admission.refusals(self.socket.refused())
    }
}
