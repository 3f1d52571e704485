//! Moves one connection's datagrams between iroh and the game's thread.
//!
//! iroh has no hook beneath QUIC, so simulated conditions apply here, above it.

use crate::quic::{
    connection::{DATAGRAMS_PER_ROUND, is_backed_up},
    settings::SEND_BUFFER_BYTES,
};
use bytes::Bytes;
use fyrox_naia_core::{
    DisconnectReason,
    socket::{
        Conditions, SocketEvent, Traffic,
        close::{self, plain_line},
        conditions::{DelayQueue, Dice},
        lock,
    },
};
use iroh::endpoint::{Connection, ConnectionError};
use std::{
    sync::{Arc, Mutex},
    time::Duration,
};
use tokio::{
    sync::{mpsc, oneshot},
    time::{Instant, MissedTickBehavior, interval, sleep, sleep_until},
};

/// Room for the largest update.
const MOST_OUTGOING: usize = 4096;
const GAUGE_PERIOD: Duration = Duration::from_millis(100);
/// UDP's and IPv4's. A relayed packet costs more, in TCP and TLS, which cannot be seen from here.
const HEADER_BYTES: u64 = 28;

#[derive(Clone, Copy, Default)]
pub(super) struct Gauges {
    pub(super) traffic: Traffic,
    pub(super) is_relayed: bool,
}

/// The game's end. Dropping it closes the connection.
pub(super) struct Line {
    events: mpsc::Receiver<SocketEvent>,
    outgoing: mpsc::Sender<Bytes>,
    closer: oneshot::Sender<DisconnectReason>,
    gauges: Arc<Mutex<Gauges>>,
}

/// The network thread's end.
pub(super) struct Pump {
    events: mpsc::Sender<SocketEvent>,
    outgoing: mpsc::Receiver<Bytes>,
    closer: oneshot::Receiver<DisconnectReason>,
    gauges: Arc<Mutex<Gauges>>,
}

pub(super) fn line() -> (Line, Pump) {
    let (to_game, events) = mpsc::channel(DATAGRAMS_PER_ROUND);
    let (outgoing, from_game) = mpsc::channel(MOST_OUTGOING);
    let (closer, closed) = oneshot::channel();
    let gauges = Arc::<Mutex<Gauges>>::default();
    let pump = Pump {
        events: to_game,
        outgoing: from_game,
        closer: closed,
        gauges: gauges.clone(),
    };
    let line = Line {
        events,
        outgoing,
        closer,
        gauges,
    };
    (line, pump)
}

impl Line {
    /// What had arrived by this call, so that a flood cannot hold the tick.
    pub(super) fn events(&mut self) -> impl Iterator<Item = SocketEvent> {
        let waiting = self.events.len();
        std::iter::from_fn(|| self.events.try_recv().ok()).take(waiting)
    }

    pub(super) fn send(&self, datagram: &[u8]) {
        let _ = self.outgoing.try_send(Bytes::copy_from_slice(datagram));
    }

    /// What has been sent goes first.
    pub(super) fn close(self, reason: &DisconnectReason) {
        let _ = self.closer.send(reason.clone());
    }

    pub(super) fn gauges(&self) -> Gauges {
        *lock(&self.gauges)
    }
}

/// The datagrams of one direction that the simulated network has yet to deliver.
struct Lane {
    conditions: Conditions,
    dice: Dice,
    began: Instant,
    waiting: DelayQueue<Bytes>,
}

impl Lane {
    fn new(conditions: Conditions, stream: u64) -> Self {
        Self {
            conditions,
            dice: Dice::new(conditions.seed, stream),
            began: Instant::now(),
            waiting: DelayQueue::default(),
        }
    }

    fn push(&mut self, datagram: Bytes) {
        /// Of QUIC, UDP and IPv4, which are added after this.
        const HEADER_BYTES: usize = 56;
        let (now, bytes) = (self.began.elapsed(), datagram.len() + HEADER_BYTES);
        for delay in self.dice.roll(&self.conditions, bytes, now) {
            self.waiting.push(now + delay, datagram.clone());
        }
    }

    fn arrived(&mut self) -> impl Iterator<Item = Bytes> {
        let now = self.began.elapsed();
        std::iter::from_fn(move || self.waiting.pop(now))
    }

    fn next_due(&self) -> Option<Instant> {
        Some(self.began + self.waiting.next_due()?)
    }
}

impl Pump {
    /// Ends when the game has no more use for the connection.
    pub(super) async fn abandoned(&self) {
        self.events.closed().await;
    }

    /// Reports a connection that could not be made.
    pub(super) async fn fail(self, reason: DisconnectReason) {
        let _ = self.events.send(SocketEvent::Closed(reason)).await;
    }

    /// Runs until either side closes, and returns the other side's reason if that was first.
    /// `stream` makes this connection's simulated faults differ from another's.
    pub(super) async fn run(
        &mut self,
        connection: &Connection,
        conditions: Conditions,
        stream: u64,
    ) -> Option<DisconnectReason> {
        let mut inward = Lane::new(conditions, 2 * stream);
        let mut outward = Lane::new(conditions, 2 * stream + 1);
        let mut gauging = interval(GAUGE_PERIOD);
        gauging.set_missed_tick_behavior(MissedTickBehavior::Delay);
        self.gauge(connection);
        let _ = self.events.try_send(SocketEvent::Opened);
        let mut burst = Vec::new();
        loop {
            let due = inward
                .next_due()
                .into_iter()
                .chain(outward.next_due())
                .min();
            tokio::select! {
                biased;
                1.. = self.outgoing.recv_many(&mut burst, MOST_OUTGOING) => {
                    burst.drain(..).for_each(|datagram| outward.push(datagram));
                }
                reason = &mut self.closer => {
                    while let Ok(datagram) = self.outgoing.try_recv() {
                        outward.push(datagram);
                    }
                    let reason = reason.unwrap_or(DisconnectReason::Left);
                    flush_and_close(connection, outward, &reason).await;
                    return None;
                }
                _ = gauging.tick() => self.gauge(connection),
                read = connection.read_datagram() => match read {
                    Ok(datagram) => inward.push(datagram),
                    Err(error) => {
                        while let Some(due) = inward.next_due() {
                            sleep_until(due).await;
                            self.deliver(&mut inward);
                        }
                        return Some(reason(error));
                    }
                },
                () = sleep_until(due.unwrap_or_else(Instant::now)), if due.is_some() => {}
            }
            self.deliver(&mut inward);
            send(connection, &mut outward);
        }
    }

    fn deliver(&self, inward: &mut Lane) {
        for datagram in inward.arrived() {
            let _ = self.events.try_send(SocketEvent::Datagram(datagram.into()));
        }
    }

    fn gauge(&self, connection: &Connection) {
        let stats = connection.stats();
        let traffic = Traffic {
            bytes_in: stats.udp_rx.bytes + stats.udp_rx.datagrams * HEADER_BYTES,
            bytes_out: stats.udp_tx.bytes + stats.udp_tx.datagrams * HEADER_BYTES,
        };
        let paths = connection.paths();
        let is_relayed = !paths.iter().any(|it| it.is_selected() && it.is_ip());
        *lock(&self.gauges) = Gauges {
            traffic,
            is_relayed,
        };
    }
}

fn queued_bytes(connection: &Connection) -> usize {
    // The margin is QUIC's bookkeeping for an empty queue.
    SEND_BUFFER_BYTES.saturating_sub(connection.datagram_send_buffer_space() + size_of::<Bytes>())
}

/// Sends all that is due, or none of it: through an outage it would only grow stale.
fn send(connection: &Connection, outward: &mut Lane) {
    let mut due = outward.arrived().peekable();
    if due.peek().is_some() && !is_backed_up(queued_bytes(connection)) {
        due.by_ref().for_each(|it| _ = connection.send_datagram(it));
    }
    due.for_each(drop);
}

async fn flush_and_close(connection: &Connection, mut outward: Lane, reason: &DisconnectReason) {
    // A process that is leaving waits a second at most.
    let deadline = Instant::now() + Duration::from_millis(400);
    let peer_is_gone = *reason == DisconnectReason::TimedOut;
    // QUIC discards queued datagrams on closing.
    while !peer_is_gone && Instant::now() < deadline && connection.close_reason().is_none() {
        send(connection, &mut outward);
        if outward.next_due().is_none() && queued_bytes(connection) == 0 {
            break;
        }
        sleep(Duration::from_millis(1)).await;
    }
    close(connection, reason);
}

pub(super) fn close(connection: &Connection, reason: &DisconnectReason) {
    let (code, text) = close::encode(reason);
    connection.close(code.into(), text);
}

pub(super) fn reason(error: ConnectionError) -> DisconnectReason {
    match error {
        ConnectionError::ApplicationClosed(closed) => {
            close::decode(closed.error_code.into_inner(), &closed.reason)
        }
        ConnectionError::LocallyClosed => DisconnectReason::Left,
        // QUIC itself gives up when it has no path left, and a new connection may find one.
        ConnectionError::TimedOut
        | ConnectionError::Reset
        | ConnectionError::TransportError(_)
        | ConnectionError::ConnectionClosed(_) => DisconnectReason::TimedOut,
        other => DisconnectReason::Failed(plain_line(&format!("the connection failed: {other}"))),
    }
}
