//! The server's connections and ticks. `objects.rs` has the rest of [`Server`].

use super::{ServerConfig, Stats};
use crate::disconnect::DisconnectReason;
use crate::ids::{PlayerId, Tick};
use crate::link::{LinkConfig, LinkServer, LinkServerEvent};
use crate::socket::{PeerId, ServerSocket};
use crate::state::codec::Fault;
use crate::state::codec::welcome::{MAX_TICK_RATE, Terms};
use crate::state::rate::Rates;
use crate::state::server::{Heard, MIN_UPDATE_BYTES, Replicator, Settings};
use crate::state::{Message, PlayerInput};
use std::collections::{BTreeMap, BTreeSet, VecDeque};
use std::net::SocketAddr;
use std::time::Duration;

/// Someone who asks to join, to pass to [`Server::accept`] or [`Server::refuse`].
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct JoinRequest(PeerId);

/// What happened on a [`Server`].
#[derive(Clone, Debug, PartialEq, Eq)]
#[allow(missing_docs, reason = "each variant says what its fields are")]
pub enum ServerEvent {
    /// Someone who knows the password asks to join, with the `hello` given to their client.
    Joining {
        request: JoinRequest,
        hello: Vec<u8>,
    },
    /// An accepted player is connected. Messages sent now arrive before the objects' spawns.
    Joined { player: PlayerId },
    /// An accepted player is gone, possibly before `Joined`.
    Left {
        player: PlayerId,
        reason: DisconnectReason,
    },
    /// A player sent a message.
    Message { player: PlayerId, message: Message },
}

/// The authority of a match.
///
/// Each step, call [`receive`](Self::receive), then [`poll_event`](Self::poll_event) until it has
/// no more. For each tick from [`next_tick`](Self::next_tick), read inputs, change objects, and call
/// [`end_tick`](Self::end_tick). Changes made between two ticks belong to the second.
pub struct Server {
    link: LinkServer,
    pub(super) state: Replicator,
    asking: BTreeSet<PeerId>,
    players: BTreeMap<PeerId, PlayerId>,
    peers: BTreeMap<PlayerId, PeerId>,
    events: VecDeque<ServerEvent>,
    now: Duration,
    /// The time in ticks at the last `receive`.
    received_at: f64,
    malformed: u64,
    over_limit: u64,
}

impl Server {
    /// Starts a match with no objects.
    pub fn new(socket: Box<dyn ServerSocket>, config: ServerConfig, now: Duration) -> Self {
        let ServerConfig {
            tick_rate,
            send_rate,
            timeout,
            budget_bytes_per_s,
            password,
            limits,
            first_tick,
            workers,
        } = config;
        let send_rate = send_rate.min(budget_bytes_per_s / MIN_UPDATE_BYTES);
        let rates = Rates::new(tick_rate.min(MAX_TICK_RATE), send_rate);
        let link = LinkConfig {
            tick_rate: rates.tick,
            timeout,
            password,
            limits: limits.clone(),
            workers,
        };
        Self {
            link: LinkServer::new(socket, link, first_tick, now),
            state: Replicator::new(Settings {
                rates,
                budget_bytes_per_s,
                limits,
                workers,
            }),
            asking: BTreeSet::new(),
            players: BTreeMap::new(),
            peers: BTreeMap::new(),
            events: VecDeque::new(),
            now,
            received_at: 0.0,
            malformed: 0,
            over_limit: 0,
        }
    }

    /// Reads the socket. Inputs and acknowledgements take effect as the events are polled.
    pub fn receive(&mut self, now: Duration) {
        self.now = now;
        self.link.receive(now);
        // A tick that is due but has not run can still take an input.
        self.received_at = f64::from(self.tick().0) + f64::from(self.tick_fraction(now)).min(0.999);
    }

    /// The next event. A player's id is valid from `accept` until its `Left` has been queued.
    pub fn poll_event(&mut self) -> Option<ServerEvent> {
        while self.events.is_empty() {
            match self.link.poll_event()? {
                LinkServerEvent::Hello { peer, bytes } => {
                    self.asking.insert(peer);
                    return Some(ServerEvent::Joining {
                        request: JoinRequest(peer),
                        hello: bytes,
                    });
                }
                LinkServerEvent::Connected { peer } => self.connected(peer),
                LinkServerEvent::Packet { peer, bytes } => self.read_packets((peer, bytes)),
                LinkServerEvent::Disconnected { peer, reason } => {
                    self.asking.remove(&peer);
                    self.forget(peer, reason);
                }
            }
        }
        self.events.pop_front()
    }

    fn connected(&mut self, peer: PeerId) {
        if let Some(&player) = self.players.get(&peer) {
            self.state
                .viewers
                .entry(player)
                .and_modify(|viewer| viewer.connected = true);
            self.events.push_back(ServerEvent::Joined { player });
        }
    }

    /// Reads a packet and all that directly follow it.
    fn read_packets(&mut self, first: (PeerId, Vec<u8>)) {
        let packets = std::iter::once(first).chain(std::iter::from_fn(|| self.link.poll_packet()));
        let packets = packets.filter_map(|(peer, bytes)| Some((*self.players.get(&peer)?, bytes)));
        let packets = packets.collect();
        for Heard {
            player,
            messages,
            fault,
        } in self.state.receive(packets, self.now, self.received_at)
        {
            let events = messages
                .into_iter()
                .map(|message| ServerEvent::Message { player, message });
            self.events.extend(events);
            if let Some(fault) = fault {
                self.expel(player, fault);
            }
        }
    }

    fn expel(&mut self, player: PlayerId, fault: Fault) {
        match fault {
            Fault::Malformed(_) => self.malformed += 1,
            Fault::OverLimit(_) => self.over_limit += 1,
        }
        self.state.remove_viewer(player);
        self.disconnect(player, fault.into());
    }

    fn forget(&mut self, peer: PeerId, reason: DisconnectReason) {
        if let Some(player) = self.players.remove(&peer) {
            self.peers.remove(&player);
            self.state.remove_viewer(player);
            self.events.push_back(ServerEvent::Left { player, reason });
        }
    }

    /// Lets someone in as `player`. One `Left` follows in the end, even if they have already gone.
    /// If `player` is connected, the new connection takes the place of the old, with no `Left`.
    pub fn accept(&mut self, JoinRequest(peer): JoinRequest, player: PlayerId, welcome: &[u8]) {
        if !self.asking.remove(&peer) {
            if !self.peers.contains_key(&player) {
                self.events.push_back(ServerEvent::Left {
                    player,
                    reason: DisconnectReason::Left,
                });
            }
            return;
        }
        if let Some(old) = self.peers.insert(player, peer) {
            self.players.remove(&old);
            self.link.disconnect(
                old,
                DisconnectReason::Kicked("you joined again from elsewhere".into()),
            );
        }
        self.players.insert(peer, player);
        self.state.add_viewer(player, self.now);
        self.link.accept(
            peer,
            &Terms::new(
                player,
                self.state.settings.rates,
                &self.state.settings.limits,
            )
            .write(welcome),
        );
    }

    /// Whether someone who asked to join is still there, and has had no answer.
    pub fn is_asking(&self, request: JoinRequest) -> bool {
        self.asking.contains(&request.0)
    }

    /// Turns someone away.
    pub fn refuse(&mut self, JoinRequest(peer): JoinRequest, reason: DisconnectReason) {
        if self.asking.remove(&peer) {
            self.link.refuse(peer, reason);
        }
    }

    /// Removes a player. What is waiting for them is sent once more, and `Left` is queued.
    pub fn disconnect(&mut self, player: PlayerId, reason: DisconnectReason) {
        let Some(&peer) = self.peers.get(&player) else {
            return;
        };
        self.state
            .send_last(player, self.link.tick(), self.now, &mut |packet| {
                self.link.send(peer, packet)
            });
        self.link.disconnect(peer, reason.clone());
        self.forget(peer, reason);
    }

    /// Disconnects everyone at once, and anyone who comes later.
    pub fn shutdown(&mut self, reason: DisconnectReason) {
        while let Some((&player, _)) = self.peers.first_key_value() {
            self.disconnect(player, reason.clone());
        }
        self.link.shutdown(reason);
    }

    /// Starts the next tick, if it is due.
    pub fn next_tick(&mut self, now: Duration) -> Option<Tick> {
        self.now = now;
        let tick = self.link.next_tick(now)?;
        let silence = |player| self.link.silence(*self.peers.get(&player)?);
        self.state
            .begin_tick(tick, |player| silence(player).unwrap_or_default());
        Some(tick)
    }

    /// State updates in a second: the setting, or fewer if the budget is too small for that.
    pub fn send_rate(&self) -> u32 {
        self.state.settings.rates.send
    }

    /// The time of stalls that was not caught up, by which the ticks are behind the clock.
    pub fn time_lost(&self) -> Duration {
        self.link.time_lost()
    }

    /// The latest tick.
    pub fn tick(&self) -> Tick {
        self.link.tick()
    }

    /// How far `now` is from the latest tick to the next, from 0 to 1.
    pub fn tick_fraction(&self, now: Duration) -> f32 {
        self.link.tick_fraction(now)
    }

    /// How long the caller may sleep.
    pub fn until_next_tick(&self, now: Duration) -> Duration {
        self.link.until_next_tick(now)
    }

    /// The player's input for this tick. The last one stands in for 250 ms, and then there is none.
    pub fn input(&self, player: PlayerId) -> Option<PlayerInput<'_>> {
        self.state
            .viewers
            .get(&player)?
            .inputs
            .current(self.state.settings.rates)
    }

    /// The player's inputs that have come for later ticks, earliest first.
    pub fn inputs_ahead(&self, player: PlayerId) -> impl Iterator<Item = (Tick, &[u8])> {
        let viewer = self.state.viewers.get(&player);
        viewer.into_iter().flat_map(|viewer| viewer.inputs.ahead())
    }

    /// Whether the end of this tick sends the player a state update.
    pub fn is_update_due(&self, player: PlayerId) -> bool {
        self.state.is_update_due(player, self.tick())
    }

    /// Whether the player is all but sure to get the whole state of this tick: an update is due, and
    /// lately none was cut short or lost.
    pub fn is_in_step(&self, player: PlayerId) -> bool {
        let viewer = self.state.viewers.get(&player);
        self.is_update_due(player) && viewer.is_some_and(|it| it.gets_whole_updates(self.now))
    }

    /// The bytes a second that a player's link has been found to carry, while that holds anything back.
    pub fn link_rate(&self, player: PlayerId) -> Option<f64> {
        self.state.viewers.get(&player)?.channel.link_rate()
    }

    /// About how many seconds a reliable message for the player would wait for the budget or the link.
    pub fn backlog(&self, player: PlayerId) -> f64 {
        (self.state.viewers.get(&player)).map_or(0.0, |viewer| viewer.backlog())
    }

    /// [`encode`](Self::encode), then [`flush`](Self::flush).
    pub fn end_tick(&mut self, now: Duration) {
        self.encode(now);
        self.flush(now);
    }

    /// Ends the tick: decides who sees what, and writes each client's packets.
    pub fn encode(&mut self, now: Duration) {
        self.now = now;
        let overflowed = self.state.encode(self.link.tick(), now, |player, packet| {
            if let Some(&peer) = self.peers.get(&player) {
                self.link.send(peer, packet);
            }
        });
        for player in overflowed {
            self.expel(player, Fault::OverLimit("queue_bytes"));
        }
    }

    /// Hands the written packets to the socket.
    pub fn flush(&mut self, now: Duration) {
        self.link.flush(now);
    }

    /// Measurements of a player's connection.
    pub fn stats(&self, player: PlayerId) -> Option<Stats> {
        let viewer = self.state.viewers.get(&player)?;
        let inputs = &viewer.inputs;
        Some(Stats {
            loss: viewer.channel.loss(),
            updates_deferred: viewer.deferred,
            inputs_used: inputs.used,
            inputs_missed: inputs.missed,
            input_wait_ticks: inputs.mean_wait() as f32,
            ..self.link.stats(*self.peers.get(&player)?)?.into()
        })
    }

    /// A player's address, if the socket has addresses.
    pub fn peer_addr(&self, player: PlayerId) -> Option<SocketAddr> {
        self.link.peer_addr(*self.peers.get(&player)?)
    }

    /// The address of someone who asks to join, if the socket has addresses.
    pub fn request_addr(&self, request: JoinRequest) -> Option<SocketAddr> {
        self.link.peer_addr(request.0)
    }

    /// The address that the socket listens on.
    pub fn local_addr(&self) -> Option<SocketAddr> {
        self.link.local_addr()
    }

    /// How many connections or messages were refused for each cause, including causes with none.
    pub fn refusals(&self) -> Vec<(&'static str, u64)> {
        let mut refusals = self.link.refusals();
        refusals.extend([
            ("malformed_state", self.malformed),
            ("rpc_or_queue_limit", self.over_limit),
            ("unreliable_over_rate", self.state.dropped.over_rate),
            (
                "message_for_unseen_object",
                self.state.dropped.unseen_object,
            ),
        ]);
        refusals
    }
}
