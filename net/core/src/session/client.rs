//! One connection to a server.

use super::{ClientConfig, Stats};
use crate::disconnect::DisconnectReason;
use crate::ids::{NetId, Tick};
use crate::limits::Limits;
use crate::link::{LinkClient, LinkClientEvent};
use crate::socket::{ClientSocket, Conditions};
use crate::state::client::{LinkTimes, Replica};
use crate::state::codec::Decoded;
use crate::state::codec::welcome::Terms;
use crate::state::rate::Rates;
use crate::state::{ClientEvent, MAX_INPUT_BYTES, Message, SessionError, Track};
use std::net::SocketAddr;
use std::time::Duration;

/// How long to sleep between steps of joining.
const JOINING_STEP: Duration = Duration::from_millis(10);

/// One connection to a server.
///
/// Each frame, call [`receive`](Self::receive), poll the events, send an input for each tick from
/// [`next_tick`](Self::next_tick), and [`flush`](Self::flush). Show objects as their
/// [`track`](Self::track)s were at [`view_time`](Self::view_time).
pub struct Client {
    link: LinkClient,
    limits: Limits,
    /// From `Connected` on, and kept after the end so that tracks can still be read.
    replica: Option<Replica>,
    ended: bool,
    /// Polled before and after the replica's events.
    first_event: Option<ClientEvent>,
    last_event: Option<ClientEvent>,
    now: Duration,
}

impl Client {
    /// Starts to join. `hello` reaches the server in [`ServerEvent::Joining`](super::ServerEvent).
    pub fn new(
        socket: Box<dyn ClientSocket>,
        config: ClientConfig,
        hello: Vec<u8>,
        now: Duration,
    ) -> Self {
        Self {
            link: LinkClient::new(socket, hello, config.password, config.timeout, now),
            limits: config.limits,
            replica: None,
            ended: false,
            first_event: None,
            last_event: None,
            now,
        }
    }

    /// Reads the socket, and adjusts both clocks.
    pub fn receive(&mut self, now: Duration) {
        self.now = now;
        self.link.receive(now);
        while !self.ended
            && let Some(event) = self.link.poll_event()
        {
            let outcome = self.handle(event, now);
            self.end_on_fault(outcome);
        }
        if let Some(replica) = &mut self.replica {
            replica.update(now, link_times(&self.link, replica.rates, now));
        }
    }

    fn handle(&mut self, event: LinkClientEvent, now: Duration) -> Decoded<()> {
        match (event, &mut self.replica) {
            (LinkClientEvent::Connected { welcome }, _) => {
                let (terms, welcome) = Terms::read(&welcome)?;
                self.limits.message_bytes = terms.message_bytes.min(self.limits.queue_bytes);
                let times = link_times(&self.link, terms.rates, now);
                self.replica = Some(Replica::new(terms, self.limits.clone(), now, times));
                self.first_event = Some(ClientEvent::Connected {
                    player: terms.player,
                    welcome: welcome.to_vec(),
                });
            }
            (LinkClientEvent::Packet { bytes }, Some(replica)) => replica.receive(&bytes, now)?,
            (LinkClientEvent::Packet { .. }, None) => {}
            (LinkClientEvent::Disconnected { reason }, _) => self.end(reason),
        }
        Ok(())
    }

    fn end(&mut self, reason: DisconnectReason) {
        if !std::mem::replace(&mut self.ended, true) {
            self.link.disconnect(reason.clone());
            self.last_event = Some(ClientEvent::Disconnected { reason });
        }
    }

    fn end_on_fault<T>(&mut self, outcome: Decoded<T>) -> Option<T> {
        outcome.map_err(|fault| self.end(fault.into())).ok()
    }

    /// The next event, in the server's order. A tick's reliable events come once all of them have arrived.
    pub fn poll_event(&mut self) -> Option<ClientEvent> {
        if self.first_event.is_some() {
            return self.first_event.take();
        }
        let polled = self.replica.as_mut().map_or(Ok(None), Replica::poll_event);
        self.end_on_fault(polled)
            .flatten()
            .or_else(|| self.last_event.take())
    }

    fn connected(&mut self) -> Option<&mut Replica> {
        self.replica.as_mut().filter(|_| !self.ended)
    }

    /// The next tick to send an input for, if it is due. This clock runs just far enough ahead of
    /// the server's. It never repeats a tick, but skips some after a stall, and waits for a server
    /// that has left inputs unanswered for a second.
    pub fn next_tick(&mut self, now: Duration) -> Option<Tick> {
        self.connected()?.next_tick(now)
    }

    /// The latest tick of the input clock.
    pub fn tick(&self) -> Tick {
        self.replica.as_ref().map_or(Tick(0), Replica::tick)
    }

    /// How far `now` is from that tick to the next, from 0 to 1.
    pub fn tick_fraction(&self, now: Duration) -> f32 {
        self.replica
            .as_ref()
            .map_or(0.0, |replica| replica.tick_fraction(now))
    }

    /// How long the caller may sleep.
    pub fn until_next_tick(&self, now: Duration) -> Duration {
        let replica = self.replica.as_ref().filter(|_| !self.ended);
        replica.map_or(JOINING_STEP, |replica| replica.until_next_tick(now))
    }

    /// Sends the input for `tick`, and the [`view_time`](Self::view_time) that the player saw.
    /// An input over [`MAX_INPUT_BYTES`] ends the connection.
    pub fn send_input(&mut self, tick: Tick, bytes: &[u8], view_time: f64) {
        if bytes.len() > MAX_INPUT_BYTES {
            let cause = format!(
                "an input of {} bytes, where {MAX_INPUT_BYTES} are allowed",
                bytes.len()
            );
            self.end(DisconnectReason::OverLimit(cause));
        } else if let Some(replica) = self.connected() {
            replica.send_input(tick, bytes, view_time);
        }
    }

    /// The time, in ticks, at which to show remote objects. It never goes back.
    pub fn view_time(&self, now: Duration) -> f64 {
        self.replica
            .as_ref()
            .map_or(0.0, |replica| replica.view_time(now))
    }

    /// An estimate of the server's present time, in ticks.
    pub fn server_time(&self, now: Duration) -> f64 {
        self.link.server_time(now)
    }

    /// An object's recent lanes, until 2 s after its despawn arrives.
    pub fn track(&self, id: NetId) -> Option<&Track> {
        self.replica.as_ref()?.track(id)
    }

    /// Every [`track`](Self::track), in the order of their ids.
    pub fn tracks(&self) -> impl Iterator<Item = (NetId, &Track)> {
        self.replica.iter().flat_map(Replica::tracks)
    }

    /// The objects whose tracks have had news since the last call.
    pub fn take_updated(&mut self) -> Vec<NetId> {
        self.replica
            .as_mut()
            .map(Replica::take_updated)
            .unwrap_or_default()
    }

    /// For a load generator, once connected: from now on everything is acknowledged, but little is
    /// read. Tracks are neither made nor kept up. Slots, messages about objects, and the spawns of
    /// objects that this player does not control are left out; their infos and despawns are not.
    pub fn ack_only(&mut self) {
        if let Some(replica) = &mut self.replica {
            replica.ack_only = true;
        }
    }

    /// Sends a message with the next [`flush`](Self::flush).
    pub fn send(&mut self, message: Message) -> Result<(), SessionError> {
        let now = self.now;
        self.connected()
            .ok_or(SessionError::NotConnected)?
            .send(&message, now)
    }

    /// How many more bytes of reliable or unreliable messages a slow link would take without much of a wait.
    pub fn room(&mut self, reliable: bool) -> usize {
        self.connected().map_or(usize::MAX, |it| it.room(reliable))
    }

    /// Sends inputs, messages and acknowledgements.
    pub fn flush(&mut self, now: Duration) {
        self.now = now;
        if let Some(replica) = self.replica.as_mut().filter(|_| !self.ended) {
            let outcome = replica.flush(now, &mut |packet| self.link.send(packet));
            self.end_on_fault(outcome);
        }
        self.link.flush(now);
    }

    /// Sends what is waiting once more, and leaves. `Disconnected` follows.
    pub fn disconnect(&mut self, reason: DisconnectReason) {
        self.flush(self.now);
        self.end(reason);
    }

    /// See [`ClientSocket::set_conditions`].
    pub fn set_conditions(&mut self, conditions: Conditions) {
        self.link.set_conditions(conditions);
    }

    /// Measurements of the connection.
    pub fn stats(&self) -> Stats {
        let stats = self.link.stats().into();
        let Some(replica) = &self.replica else {
            return stats;
        };
        let (inputs_used, inputs_missed) = replica.input_counts();
        Stats {
            loss: replica.loss(),
            interpolation_delay: replica.interpolation_delay(),
            inputs_used,
            inputs_missed,
            clock_resyncs: replica.clock_resyncs(),
            ..stats
        }
    }

    /// The bytes of lanes received for an object since its spawn, without headers.
    pub fn bytes_of(&self, id: NetId) -> u64 {
        self.replica
            .as_ref()
            .map_or(0, |replica| replica.bytes_of(id))
    }

    /// How long the server had been silent at the last [`receive`](Self::receive).
    pub fn silence(&self) -> Duration {
        self.link.silence()
    }

    /// This client's limits. From `Connected` on, `message_bytes` is the server's, up to `queue_bytes`.
    pub fn limits(&self) -> &Limits {
        &self.limits
    }

    /// The server's ticks in a second; the default before `Connected`.
    pub fn tick_rate(&self) -> u32 {
        self.link.tick_rate()
    }

    /// The server's state updates in a second; the tick rate before `Connected`.
    pub fn send_rate(&self) -> u32 {
        self.replica
            .as_ref()
            .map_or(self.tick_rate(), |replica| replica.rates.send)
    }

    /// The address that the socket sends from, once it is known.
    pub fn local_addr(&self) -> Option<SocketAddr> {
        self.link.local_addr()
    }
}

fn link_times(link: &LinkClient, rates: Rates, now: Duration) -> LinkTimes {
    let stats = link.stats();
    LinkTimes {
        server_time: link.server_time(now),
        round_trip: rates.ticks(stats.rtt),
        jitter: rates.ticks(stats.jitter),
        is_fresh: link.heard_time(),
    }
}
