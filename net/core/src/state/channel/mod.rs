//! One side of a conversation over unreliable packets: acknowledgements, a reliable stream,
//! unreliable messages and chunks of state. Server and client use the same one.

mod acks;
mod congestion;
mod fragments;
mod packet;
mod stream;

pub(crate) use packet::{MAX_CHUNK, MAX_ITEM};
pub(crate) use stream::StreamSender;

use super::codec::cursor::Cursor;
use super::codec::{Decoded, Fault};
use acks::Arrivals;
use congestion::Congestion;
use fragments::Reassembly;
use packet::{CHUNK, FRAGMENT, HAS_ACKS, MAX_ITEMS, PIECE, Packer, SentPackets, UNRELIABLE};
use std::borrow::Cow;
use std::collections::VecDeque;
use std::time::Duration;
use stream::StreamReceiver;

const FRAGMENT_BYTES: usize = MAX_ITEM - fragments::HEADER_BYTES;
const PIECE_HEADER_BYTES: usize = 3;
/// A smaller gap at the end of a packet is not worth a piece's header.
const MIN_PIECE: usize = 48;
/// An unreliable message that would wait behind others for longer than this is dropped.
const UNRELIABLE_PATIENCE: Duration = Duration::from_millis(500);
/// On a congested link the wait would never end, and so would make every message old.
const CONGESTED_PATIENCE: Duration = Duration::from_millis(60);
/// A link counts as lossy for this long after a packet was lost or overtaken, and at its start.
const LOSS_MEMORY: Duration = Duration::from_secs(10);
const UNPROVEN: Duration = Duration::from_secs(2);
/// This much is acknowledged whatever it holds, since the sender's pace depends on that.
const ACK_BYTES: usize = 600;
/// On a clean link, this little need not be acknowledged again within this long.
const TRIFLE_BYTES: usize = 100;
const ACK_PAUSE: Duration = Duration::from_millis(50);
/// No piece is cut shorter than this to fit an allowance.
const SHORT_PIECE: usize = 96;

struct QueuedItem {
    kind: usize,
    bytes: Vec<u8>,
    /// `None` on all but the first fragment: an unreliable message that has started also finishes.
    queued_at: Option<Duration>,
}

/// `R` is what the caller wants back when a chunk of state is acknowledged.
pub(crate) struct Channel<R> {
    pub(crate) outgoing: StreamSender,
    pub(crate) incoming: StreamReceiver,
    sent: SentPackets<R>,
    arrivals: Arrivals,
    urgent: VecDeque<QueuedItem>,
    unreliable: VecDeque<QueuedItem>,
    split_messages: u32,
    reassembly: Reassembly,
    max_unreliable_bytes: usize,
    /// Bytes read since the last acknowledgement; at least [`ACK_BYTES`] if one is owed.
    unanswered: usize,
    answered_at: Duration,
    congestion: Congestion,
    /// One past the newest packet that was acknowledged.
    acknowledged_end: u64,
    lossy_until: Duration,
    /// From sending to the acknowledgement, so with the other side's delay in answering.
    round_trip: Duration,
    round_trip_spread: Duration,
    buffer: Vec<u8>,
}

/// The parts of a packet that the channel does not keep.
pub(crate) struct Incoming<'a> {
    pub(crate) sequence: u64,
    pub(crate) unreliable: Vec<Cow<'a, [u8]>>,
    pub(crate) chunk: Option<&'a [u8]>,
}

impl<R> Channel<R> {
    /// The other side acknowledges within `ack_period`.
    pub(crate) fn new(max_unreliable_bytes: usize, ack_period: Duration, now: Duration) -> Self {
        Self {
            outgoing: StreamSender::default(),
            incoming: StreamReceiver::default(),
            sent: SentPackets::new(),
            arrivals: Arrivals::new(),
            urgent: VecDeque::new(),
            unreliable: VecDeque::new(),
            split_messages: 0,
            reassembly: Reassembly::default(),
            max_unreliable_bytes,
            unanswered: 0,
            answered_at: now,
            congestion: Congestion::new(ack_period),
            acknowledged_end: 0,
            lossy_until: now + UNPROVEN,
            round_trip: Duration::from_millis(150),
            round_trip_spread: Duration::from_millis(30),
            buffer: Vec::new(),
        }
    }

    /// The share of the other side's packets that were lost lately.
    pub(crate) fn loss(&self) -> f32 {
        self.arrivals.loss()
    }

    /// Whether this side's packets may be getting lost, so that sending things twice is worth its bytes.
    pub(crate) fn is_lossy(&self, now: Duration) -> bool {
        now < self.lossy_until
    }

    pub(crate) fn round_trip(&self) -> Duration {
        self.round_trip
    }

    /// See [`Congestion::limit`].
    pub(crate) fn link_rate(&self) -> Option<f64> {
        self.congestion.limit()
    }

    /// Whether less than `rate` may be sent until more has been acknowledged, as at the start and in a stall.
    pub(crate) fn awaits_acks(&self, rate: f64, now: Duration) -> bool {
        self.congestion.headroom(now) < rate.min(self.link_rate().unwrap_or(rate))
    }

    /// The bytes a second that the link takes now, of `budget`.
    pub(crate) fn rate(&self, budget: f64, now: Duration) -> f64 {
        let most = budget.min(self.link_rate().unwrap_or(budget));
        most.min(self.congestion.headroom(now))
    }

    /// How many more bytes of reliable or unreliable messages would go without much of a wait.
    pub(crate) fn room(&self, reliable: bool) -> usize {
        let Some(rate) = self.link_rate() else {
            return usize::MAX;
        };
        let waiting = match reliable {
            true => self.outgoing.unsent_bytes(),
            false => self.unreliable.iter().map(|it| it.bytes.len()).sum(),
        };
        ((rate * CONGESTED_PATIENCE.as_secs_f64() / 2.0) as usize).saturating_sub(waiting)
    }

    /// Whether a packet is about to go, for an acknowledgement or for what is queued.
    pub(crate) fn has_business(&self) -> bool {
        self.unanswered >= ACK_BYTES
            || self.outgoing.unsent_bytes() > 0
            || !self.unreliable.is_empty()
    }

    /// Queues an unreliable message that goes out with the next packet, whatever the allowance.
    pub(crate) fn push_urgent(&mut self, message: Vec<u8>, now: Duration) {
        enqueue(&mut self.urgent, &mut self.split_messages, message, now);
    }

    /// Queues an unreliable message, which is dropped if it has to wait long for the allowance.
    pub(crate) fn push_unreliable(&mut self, message: Vec<u8>, now: Duration) {
        enqueue(&mut self.unreliable, &mut self.split_messages, message, now);
    }

    pub(crate) fn drop_stale_unreliable(&mut self, now: Duration) {
        let patience = match self.link_rate() {
            Some(_) => CONGESTED_PATIENCE,
            None => UNRELIABLE_PATIENCE,
        };
        let start_of = |wanted: &dyn Fn(Duration) -> bool| {
            let position = self
                .unreliable
                .iter()
                .position(|message| message.queued_at.is_some_and(wanted));
            position.unwrap_or(self.unreliable.len())
        };
        let stale = start_of(&|_| true)..start_of(&|queued_at| queued_at + patience > now);
        self.unreliable.drain(stale);
    }

    /// Reads a packet; `None` for a duplicate. The caller then drains `incoming`, and calls
    /// [`accept`](Self::accept) unless the chunk was of no use.
    pub(crate) fn read<'a>(
        &mut self,
        packet: &'a [u8],
        now: Duration,
        mut acknowledged: impl FnMut(R),
    ) -> Decoded<Option<Incoming<'a>>> {
        let mut cursor = Cursor(packet);
        let head = cursor.u24()?;
        if head >= HAS_ACKS << 1 {
            return Err(Fault::Malformed("a packet has unknown flags"));
        }
        let Some(sequence) = self.arrivals.see(head) else {
            return Ok(None);
        };
        if head & HAS_ACKS != 0 {
            self.read_acks(&mut cursor, now, &mut acknowledged)?;
        }
        let mut incoming = Incoming {
            sequence,
            unreliable: Vec::new(),
            chunk: None,
        };
        for _ in 0..MAX_ITEMS {
            if cursor.0.is_empty() {
                break;
            }
            let tag = cursor.count()?;
            let mut item = Cursor(cursor.take(tag >> 2)?);
            match tag & 3 {
                UNRELIABLE => incoming.unreliable.push(item.0.into()),
                FRAGMENT => {
                    let message = self.reassembly.insert(
                        item.0,
                        FRAGMENT_BYTES,
                        self.max_unreliable_bytes,
                    )?;
                    incoming.unreliable.extend(message.map(Cow::Owned));
                }
                PIECE => self.incoming.insert(item.u24()?, item.0)?,
                _ => incoming.chunk = Some(item.0),
            }
            if matches!(tag & 3, PIECE | CHUNK) {
                self.unanswered = ACK_BYTES;
            }
        }
        self.unanswered = (self.unanswered + packet.len()).min(ACK_BYTES);
        if !cursor.0.is_empty() {
            return Err(Fault::Malformed("a packet has too many items"));
        }
        Ok(Some(incoming))
    }

    fn read_acks(
        &mut self,
        cursor: &mut Cursor,
        now: Duration,
        acknowledged: &mut impl FnMut(R),
    ) -> Decoded<()> {
        let mut newest = None;
        let acks = acks::read(cursor, self.sent.count())?;
        self.congestion
            .acknowledge(acks.newest, acks.arrived_ms, now);
        for range in acks.ranges.into_iter().rev() {
            if range.start > self.acknowledged_end {
                self.lossy_until = now + LOSS_MEMORY;
            }
            self.acknowledged_end = self.acknowledged_end.max(range.end);
            for contents in self.sent.take(range) {
                contents
                    .pieces
                    .into_iter()
                    .for_each(|piece| self.outgoing.acknowledge(piece));
                contents.receipt.into_iter().for_each(&mut *acknowledged);
                newest = Some(contents.sent_at);
            }
        }
        if let Some(sent_at) = newest {
            let sample = now.saturating_sub(sent_at);
            self.round_trip_spread =
                (self.round_trip_spread * 3 + sample.abs_diff(self.round_trip)) / 4;
            self.round_trip = (self.round_trip * 7 + sample) / 8;
        }
        Ok(())
    }

    /// How many packets lie between the newest that was accepted and this one.
    pub(crate) fn missing_before(&self, sequence: u64) -> u64 {
        sequence.saturating_sub(self.arrivals.accepted_end())
    }

    pub(crate) fn accept(&mut self, sequence: u64, now: Duration) {
        self.arrivals.accept(sequence, now);
    }

    /// Starts a batch of packets, each of which is passed to `emit`.
    pub(crate) fn batch<'a>(
        &'a mut self,
        now: Duration,
        emit: &'a mut dyn FnMut(&[u8]),
    ) -> Batch<'a, R> {
        self.sent.forget_old(now);
        let is_lossy = self.is_lossy(now);
        let answers =
            is_lossy || self.unanswered >= TRIFLE_BYTES || now >= self.answered_at + ACK_PAUSE;
        Batch {
            is_lossy,
            timeout: self.round_trip + (self.round_trip_spread * 3).max(Duration::from_millis(25)),
            packer: Packer::new(
                &mut self.sent,
                &mut self.congestion,
                answers.then_some(&mut self.arrivals),
                &mut self.buffer,
                emit,
                now,
            ),
            stream: &mut self.outgoing,
            urgent: &mut self.urgent,
            unreliable: &mut self.unreliable,
            unanswered: &mut self.unanswered,
            answered_at: answers.then_some(&mut self.answered_at),
            now,
        }
    }
}

fn enqueue(
    queue: &mut VecDeque<QueuedItem>,
    split_messages: &mut u32,
    message: Vec<u8>,
    queued_at: Duration,
) {
    if message.len() <= MAX_ITEM {
        return queue.push_back(QueuedItem {
            kind: UNRELIABLE,
            bytes: message,
            queued_at: Some(queued_at),
        });
    }
    *split_messages = split_messages.wrapping_add(1);
    let fragments = fragments::split(*split_messages, &message, FRAGMENT_BYTES);
    let mut queued_at = Some(queued_at);
    queue.extend(fragments.map(|bytes| QueuedItem {
        kind: FRAGMENT,
        bytes,
        queued_at: queued_at.take(),
    }));
}

/// The packets that leave together. Ends with [`finish`](Self::finish).
pub(crate) struct Batch<'a, R> {
    pub(crate) stream: &'a mut StreamSender,
    packer: Packer<'a, R>,
    urgent: &'a mut VecDeque<QueuedItem>,
    unreliable: &'a mut VecDeque<QueuedItem>,
    unanswered: &'a mut usize,
    /// `None` if it leaves the acknowledgements out.
    answered_at: Option<&'a mut Duration>,
    is_lossy: bool,
    timeout: Duration,
    now: Duration,
}

impl<R> Batch<'_, R> {
    /// Bytes on the wire so far, with an estimate of the headers below.
    pub(crate) fn cost(&self) -> f64 {
        self.packer.cost as f64
    }

    /// Adds unreliable messages, then pieces to repeat, then new pieces, until `allowance` bytes are passed.
    /// On a lossy link a small piece is repeated as soon as `eager_after`, if that is given.
    pub(crate) fn events(&mut self, allowance: f64, eager_after: Option<Duration>) {
        for message in self.urgent.drain(..) {
            self.packer.put(message.kind, &[], &message.bytes);
        }
        let start = self.cost();
        self.queued_unreliable(start + allowance / 2.0);
        // However much the unreliable messages overshoot, the stream gets its half.
        let limit = (start + allowance).max(self.cost() + allowance / 2.0);
        let (mut from, eager_after) = (0, eager_after.filter(|_| self.is_lossy));
        while self.cost() < limit
            && let Some(piece) = self
                .stream
                .next_due(from, self.now, self.timeout, eager_after)
        {
            self.piece(piece);
            from = piece + 1;
        }
        while self.cost() < limit && self.stream.can_cut() {
            let room = self
                .packer
                .reserve(PIECE_HEADER_BYTES + self.stream.unsent_bytes().min(MIN_PIECE));
            let left = ((limit - self.cost()) as usize).max(SHORT_PIECE);
            let piece = self.stream.cut((room - PIECE_HEADER_BYTES).min(left));
            self.piece(piece);
        }
        self.queued_unreliable(start + allowance);
    }

    fn queued_unreliable(&mut self, limit: f64) {
        while self.cost() < limit
            && let Some(message) = self.unreliable.pop_front()
        {
            self.packer.put(message.kind, &[], &message.bytes);
        }
    }

    fn piece(&mut self, number: u64) {
        let head = acks::shorten(number).to_le_bytes();
        self.packer.put(
            PIECE,
            &head[..PIECE_HEADER_BYTES],
            self.stream.send(number, self.now),
        );
        self.packer.contents.pieces.push(number);
    }

    /// `head` and `body` together are at most [`MAX_CHUNK`] bytes.
    pub(crate) fn chunk(&mut self, head: &[u8], body: &[u8], receipt: R) {
        self.packer.put(CHUNK, head, body);
        self.packer.contents.receipt = Some(receipt);
    }

    /// With `must_ack`, an owed acknowledgement goes even if nothing else does. Returns the cost.
    pub(crate) fn finish(mut self, must_ack: bool) -> f64 {
        if must_ack && *self.unanswered >= ACK_BYTES && self.packer.packets == 0 {
            self.packer.open();
        }
        self.packer.close();
        if let Some(answered_at) = self.answered_at.take().filter(|_| self.packer.packets > 0) {
            (*self.unanswered, *answered_at) = (0, self.now);
        }
        self.cost()
    }
}
