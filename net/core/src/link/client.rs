//! The client's end of the link.

use super::{
    LinkStats,
    greeting::{self, Assembler, Hello, Password, Repeater, Welcome},
    guard::Sender,
    join_deadline,
    line::{Datagram, Line},
    naia::NaiaClient,
    server_clock::ServerClock,
    ticker::MOST_CATCH_UP,
};
use crate::{
    disconnect::DisconnectReason,
    socket::{ClientSocket, Conditions, SocketEvent},
};
use std::{collections::VecDeque, net::SocketAddr, time::Duration};

/// A server that has never answered is given up after this, or after the timeout if that is shorter.
const UNREACHABLE_AFTER: Duration = Duration::from_secs(8);

/// What happened on a [`LinkClient`].
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum LinkClientEvent {
    /// The server accepted, and packets can now be sent.
    Connected {
        /// The server's welcome.
        welcome: Vec<u8>,
    },
    /// A packet arrived.
    Packet {
        /// What it holds.
        bytes: Vec<u8>,
    },
    /// The connection ended or could not be made. Comes exactly once, and last.
    Disconnected {
        /// Why.
        reason: DisconnectReason,
    },
}

enum JoinState {
    /// The hello is repeated from when the socket opens until the welcome is whole.
    Greeting {
        hello: Repeater,
        opened: Option<Duration>,
        welcome: Assembler,
    },
    Handshaking {
        welcome: Vec<u8>,
    },
    Connected,
    Ended,
}

/// What exists from the welcome on.
struct Welcomed {
    naia: NaiaClient,
    clock: ServerClock,
    tick_rate: u32,
}

/// The client's end of the link, for one connection. Each frame, call `receive`, take the events,
/// send and `flush`.
pub struct LinkClient {
    socket: Box<dyn ClientSocket>,
    state: JoinState,
    welcomed: Option<Welcomed>,
    line: Line,
    timeout: Duration,
    events: VecDeque<LinkClientEvent>,
    started: Duration,
    answered: bool,
    /// The latest time given, for the calls that take none.
    now: Duration,
}

impl LinkClient {
    /// Starts to join. `timeout` is how long the server may be silent.
    pub fn new(
        socket: Box<dyn ClientSocket>,
        hello: Vec<u8>,
        password: Option<String>,
        timeout: Duration,
        now: Duration,
    ) -> Self {
        let mut client = Self {
            socket,
            state: JoinState::Connected,
            welcomed: None,
            line: Line::new(Sender::Client, now),
            timeout,
            events: VecDeque::new(),
            started: now,
            answered: false,
            now,
        };
        if let Some(reason) = greeting::too_long("hello", &hello) {
            client.end(reason);
            return client;
        }
        let proof = Password::new(password.as_deref()).map(|password| password.proof());
        client.state = JoinState::Greeting {
            hello: Hello {
                timeout,
                proof,
                bytes: &hello,
            }
            .write(),
            opened: None,
            welcome: Assembler::default(),
        };
        client
    }

    /// See [`ClientSocket::set_conditions`].
    pub fn set_conditions(&mut self, conditions: Conditions) {
        self.socket.set_conditions(conditions);
    }

    /// Reads the socket, answers pings, goes on with the handshake, and notices a silent server.
    pub fn receive(&mut self, now: Duration) {
        if now.saturating_sub(self.now) > MOST_CATCH_UP {
            self.line.round_trip.forget_pings();
        }
        self.now = now;
        if matches!(self.state, JoinState::Ended) {
            return;
        }
        let outcome = self.read_socket().and_then(|()| self.check_deadlines());
        self.read_naia();
        match outcome {
            Err(reason) => self.end(reason),
            Ok(()) if matches!(self.state, JoinState::Connected) => self.transmit(),
            Ok(()) => self.flush(now),
        }
    }

    fn read_socket(&mut self) -> Result<(), DisconnectReason> {
        while let Some(event) = self.socket.poll(self.now) {
            match event {
                SocketEvent::Opened => {
                    if let JoinState::Greeting { opened, .. } = &mut self.state {
                        *opened = Some(self.now);
                        self.line.last_heard = self.now;
                    }
                }
                SocketEvent::Datagram(bytes) => self.read(&bytes)?,
                SocketEvent::Closed(reason) => return Err(reason),
            }
        }
        Ok(())
    }

    fn read(&mut self, bytes: &[u8]) -> Result<(), DisconnectReason> {
        let now = self.now;
        let datagram = Datagram::check(bytes, Sender::Server)?;
        self.line.last_heard = now;
        self.answered = true;
        match (datagram, &mut self.state, &mut self.welcomed) {
            (
                Datagram::GreetingPiece(piece),
                JoinState::Greeting {
                    welcome, opened, ..
                },
                _,
            ) => {
                let Some(whole) = welcome.add(piece)? else {
                    return Ok(());
                };
                let waited = now.saturating_sub(opened.unwrap_or(now));
                let welcome = Welcome::read(&whole)?;
                self.line.keep_alive_within(welcome.timeout);
                self.welcomed = Some(Welcomed {
                    naia: NaiaClient::new(welcome.tick_rate, waited, now),
                    clock: ServerClock::new(
                        welcome.tick_rate,
                        welcome.first_tick,
                        welcome.tick,
                        now,
                    ),
                    tick_rate: welcome.tick_rate,
                });
                self.state = JoinState::Handshaking {
                    welcome: welcome.bytes.to_vec(),
                };
            }
            (Datagram::Packets(packets, trailing), _, Some(Welcomed { naia, clock, .. })) => {
                for packet in packets {
                    let (bytes, round_trip) = self.line.admit(&packet, now);
                    if let Some(stamp) = packet.stamp {
                        clock.observe(stamp, round_trip, self.line.round_trip.least(), now);
                    }
                    naia.deliver(bytes);
                }
                // What naia carries was sent first.
                if !trailing.is_empty() && naia.has_unread() {
                    self.read_naia();
                }
                if matches!(self.state, JoinState::Connected) {
                    let packets = trailing.into_iter().map(<[u8]>::to_vec);
                    self.events
                        .extend(packets.map(|bytes| LinkClientEvent::Packet { bytes }));
                }
            }
            _repeated_or_early => {}
        }
        Ok(())
    }

    fn check_deadlines(&self) -> Result<(), DisconnectReason> {
        let since_start = self.now.saturating_sub(self.started);
        let silent = self.silence() >= self.timeout;
        let joining = !matches!(self.state, JoinState::Connected);
        if !self.answered && (silent || since_start >= UNREACHABLE_AFTER) {
            let seconds = since_start.as_secs_f32();
            Err(DisconnectReason::Unreachable(format!(
                "no answer in {seconds:.0} s"
            )))
        } else if silent || joining && since_start >= join_deadline(self.timeout) {
            Err(DisconnectReason::TimedOut)
        } else {
            Ok(())
        }
    }

    fn read_naia(&mut self) {
        let Some(Welcomed { naia, clock, .. }) = &mut self.welcomed else {
            return;
        };
        let packets = naia.receive(self.now).into_iter();
        if let JoinState::Handshaking { welcome } = &mut self.state
            && naia.is_connected()
        {
            let welcome = std::mem::take(welcome);
            self.events
                .push_back(LinkClientEvent::Connected { welcome });
            self.state = JoinState::Connected;
            clock.snap();
        }
        self.events
            .extend(packets.map(|bytes| LinkClientEvent::Packet { bytes }));
    }

    /// The next event.
    pub fn poll_event(&mut self) -> Option<LinkClientEvent> {
        self.events.pop_front()
    }

    /// An estimate of the server's tick at `now`, with its fraction; 0 before the welcome.
    ///
    /// It runs at most 2% fast or slow, but jumps either way after the server has stalled.
    pub fn server_time(&self, now: Duration) -> f64 {
        self.welcomed
            .as_ref()
            .map_or(0.0, |welcomed| welcomed.clock.time(now))
    }

    /// Whether the last `receive` read a packet that says what time the server has.
    pub fn heard_time(&self) -> bool {
        self.welcomed
            .as_ref()
            .is_some_and(|welcomed| welcomed.clock.stamped_at() == self.now)
    }

    /// The server's ticks in a second; the default before the welcome.
    pub fn tick_rate(&self) -> u32 {
        let default = || super::LinkConfig::default().tick_rate;
        self.welcomed
            .as_ref()
            .map_or_else(default, |welcomed| welcomed.tick_rate)
    }

    /// Queues a packet, if connected.
    ///
    /// # Panics
    /// If it is longer than [`MAX_PAYLOAD`](super::MAX_PAYLOAD).
    pub fn send(&mut self, bytes: &[u8]) {
        if let (JoinState::Connected, Some(welcomed)) = (&self.state, &mut self.welcomed) {
            welcomed.naia.send(bytes, self.now);
        }
    }

    /// Sends everything that is queued.
    pub fn flush(&mut self, now: Duration) {
        self.now = now;
        match (&mut self.state, &mut self.welcomed) {
            (
                JoinState::Greeting {
                    hello,
                    opened: Some(_),
                    ..
                },
                _,
            ) => {
                hello
                    .due(now)
                    .iter()
                    .for_each(|piece| self.socket.send(piece, now));
            }
            (JoinState::Handshaking { .. } | JoinState::Connected, Some(welcomed)) => {
                welcomed.naia.write_packets(now);
                self.transmit();
            }
            _ => {}
        }
    }

    fn transmit(&mut self) {
        let (socket, line, now) = (&mut self.socket, &mut self.line, self.now);
        if let Some(Welcomed { naia, .. }) = &mut self.welcomed {
            naia.drain_packets(|packet| line.queue(packet, now, |full| socket.send(full, now)));
            line.flush(now, |datagram| socket.send(datagram, now));
        }
    }

    /// Sends what is queued, then ends the connection.
    pub fn disconnect(&mut self, reason: DisconnectReason) {
        if matches!(self.state, JoinState::Connected) {
            self.flush(self.now);
        }
        self.end(reason);
    }

    fn end(&mut self, reason: DisconnectReason) {
        if !matches!(
            std::mem::replace(&mut self.state, JoinState::Ended),
            JoinState::Ended
        ) {
            self.socket.close(&reason, self.now);
            self.events
                .push_back(LinkClientEvent::Disconnected { reason });
        }
    }

    /// How long the server had been silent at the last [`receive`](Self::receive).
    pub fn silence(&self) -> Duration {
        self.now.saturating_sub(self.line.last_heard)
    }

    /// Measurements of the connection.
    pub fn stats(&self) -> LinkStats {
        self.line
            .stats(self.socket.traffic(), self.socket.is_relayed())
    }

    /// The address that the socket sends from, once it is known.
    pub fn local_addr(&self) -> Option<SocketAddr> {
        self.socket.local_addr()
    }
}
