//! Taking connections from a room's members.

use super::{
    endpoint::TOUCH,
    pump::{self, Line},
};
use fyrox_naia_core::{
    DisconnectReason,
    rooms::{MemberKey, NOT_HOSTING, RoomSecret, Ticket, messages},
    socket::{Conditions, PeerId, ServerSocket, SocketEvent, Traffic, lock},
};
use iroh::{
    Endpoint,
    endpoint::{Connection, Incoming},
};
use std::{
    collections::{BTreeMap, VecDeque},
    net::SocketAddr,
    sync::{
        Arc, Mutex,
        atomic::{AtomicU64, Ordering},
    },
    time::Duration,
};
use tokio::{
    sync::{OwnedSemaphorePermit, Semaphore, mpsc, watch},
    time::timeout,
};

const HANDSHAKE_TIMEOUT: Duration = Duration::from_secs(10);
const MOST_HANDSHAKES: usize = 256;
const MOST_TOUCHES: usize = 256;
const MOST_TICKET_BYTES: usize = 256;

/// A connection with a good ticket, and the address in that.
type Guest = (Line, SocketAddr);

/// Lets guests through to a [`RoomServer`] while there is one.
pub(super) struct Door {
    conditions: Conditions,
    busy: watch::Sender<()>,
    room: Mutex<Option<RoomSecret>>,
    guests: Mutex<Option<mpsc::Sender<Guest>>>,
    touches: Semaphore,
    admitted: AtomicU64,
    refused: AtomicU64,
}

impl Door {
    pub(super) fn new(conditions: Conditions, busy: watch::Sender<()>) -> Self {
        Self {
            conditions,
            busy,
            room: Mutex::default(),
            guests: Mutex::default(),
            touches: Semaphore::new(MOST_TOUCHES),
            admitted: AtomicU64::default(),
            refused: AtomicU64::default(),
        }
    }

    /// The room whose tickets it takes.
    pub(super) fn set_room(&self, secret: RoomSecret) {
        *lock(&self.room) = Some(secret);
    }

    /// Ends when the endpoint closes.
    pub(super) async fn serve(self: Arc<Self>, endpoint: Endpoint) {
        let handshakes = Arc::new(Semaphore::new(MOST_HANDSHAKES));
        while let Some(incoming) = endpoint.accept().await {
            match handshakes.clone().try_acquire_owned() {
                Ok(place) => drop(tokio::spawn(self.clone().take(incoming, place))),
                Err(_) => {
                    self.refused.fetch_add(1, Ordering::Relaxed);
                    incoming.refuse();
                }
            }
        }
    }

    async fn take(self: Arc<Self>, incoming: Incoming, place: OwnedSemaphorePermit) {
        let handshake = timeout(HANDSHAKE_TIMEOUT, handshake(incoming)).await;
        drop(place);
        let Ok(Some((connection, ticket))) = handshake else {
            return;
        };
        if connection.alpn() == TOUCH {
            if let Ok(_place) = self.touches.try_acquire() {
                connection.closed().await;
            }
            return;
        }
        let _busy = self.busy.subscribe();
        let (line, mut pump) = pump::line();
        if let Err(reason) = self.admit(&connection, ticket, line) {
            return pump::close(&connection, &reason);
        }
        let number = self.admitted.fetch_add(1, Ordering::Relaxed) + 1;
        if let Some(reason) = pump.run(&connection, self.conditions, number).await {
            pump.fail(reason).await;
        }
    }

    fn admit(
        &self,
        connection: &Connection,
        ticket: Option<Ticket>,
        line: Line,
    ) -> Result<(), DisconnectReason> {
        let guests = lock(&self.guests).clone().filter(|it| !it.is_closed());
        let guests = guests.ok_or(DisconnectReason::Unreachable(NOT_HOSTING.to_owned()))?;
        let member = MemberKey(*connection.remote_id().as_bytes());
        let room = ticket.zip(*lock(&self.room));
        let refusal = match room.and_then(|(ticket, room)| room.check(&ticket, member)) {
            Some(from) if guests.try_send((line, from)).is_ok() => return Ok(()),
            Some(_) => "the server is busy",
            None => "the ticket is not for this room",
        };
        self.refused.fetch_add(1, Ordering::Relaxed);
        Err(DisconnectReason::Refused(refusal.to_owned()))
    }
}

async fn handshake(incoming: Incoming) -> Option<(Connection, Option<Ticket>)> {
    let connection = incoming.accept().ok()?.await.ok()?;
    if connection.alpn() == TOUCH {
        return Some((connection, None));
    }
    let mut stream = connection.accept_uni().await.ok()?;
    let ticket = stream.read_to_end(MOST_TICKET_BYTES).await.ok()?;
    Some((connection, messages::decode(&ticket).ok()))
}

/// A room's guests, together with the peers of a plain socket.
pub(super) struct RoomServer {
    plain: Box<dyn ServerSocket>,
    door: Arc<Door>,
    arrivals: mpsc::Receiver<Guest>,
    guests: BTreeMap<PeerId, Guest>,
    /// It counts down from the top, where a plain socket's numbers are not.
    last_id: u64,
    /// The guests' events in the round of polling that is under way.
    round: Option<VecDeque<(PeerId, SocketEvent)>>,
}

impl RoomServer {
    pub(super) fn new(door: Arc<Door>, plain: Box<dyn ServerSocket>) -> Self {
        let (sender, arrivals) = mpsc::channel(MOST_HANDSHAKES);
        *lock(&door.guests) = Some(sender);
        Self {
            plain,
            door,
            arrivals,
            guests: BTreeMap::new(),
            last_id: u64::MAX,
            round: None,
        }
    }

    fn gather(&mut self) -> VecDeque<(PeerId, SocketEvent)> {
        while let Ok(guest) = self.arrivals.try_recv() {
            self.last_id -= 1;
            self.guests.insert(PeerId(self.last_id), guest);
        }
        let mut events = VecDeque::new();
        for (id, (line, _)) in &mut self.guests {
            events.extend(line.events().map(|event| (*id, event)));
        }
        events
    }
}

impl ServerSocket for RoomServer {
    fn poll(&mut self, now: Duration) -> Option<(PeerId, SocketEvent)> {
        let mut round = self.round.take().unwrap_or_else(|| self.gather());
        let (peer, event) = round.pop_front().or_else(|| self.plain.poll(now))?;
        self.round = Some(round);
        if matches!(event, SocketEvent::Closed(_)) {
            self.guests.remove(&peer);
        }
        Some((peer, event))
    }

    fn send(&mut self, peer: PeerId, datagram: &[u8], now: Duration) {
        match self.guests.get(&peer) {
            Some((line, _)) => line.send(datagram),
            None => self.plain.send(peer, datagram, now),
        }
    }

    fn flush(&mut self) {
        self.plain.flush();
    }

    fn close(&mut self, peer: PeerId, reason: &DisconnectReason, now: Duration) {
        match self.guests.remove(&peer) {
            Some((line, _)) => line.close(reason),
            None => self.plain.close(peer, reason, now),
        }
    }

    fn local_addr(&self) -> Option<SocketAddr> {
        self.plain.local_addr()
    }

    fn peer_addr(&self, peer: PeerId) -> Option<SocketAddr> {
        let guest = self.guests.get(&peer);
        guest.map_or_else(|| self.plain.peer_addr(peer), |(_, from)| Some(*from))
    }

    fn traffic(&self, peer: PeerId) -> Traffic {
        let guest = self.guests.get(&peer);
        guest.map_or_else(|| self.plain.traffic(peer), |(it, _)| it.gauges().traffic)
    }

    fn is_relayed(&self, peer: PeerId) -> bool {
        let guest = self.guests.get(&peer);
        guest.map_or_else(
            || self.plain.is_relayed(peer),
            |(it, _)| it.gauges().is_relayed,
        )
    }

    fn refused(&self) -> u64 {
        self.plain.refused() + self.door.refused.load(Ordering::Relaxed)
    }
}

impl Drop for RoomServer {
    fn drop(&mut self) {
        self.arrivals.close();
        let unpolled = std::iter::from_fn(|| self.arrivals.try_recv().ok());
        for (line, _) in std::mem::take(&mut self.guests)
            .into_values()
            .chain(unpolled)
        {
            line.close(&DisconnectReason::ServerClosed);
        }
    }
}
