//! Filling packets, and remembering what each one held.

use super::acks::{self, Arrivals, SEQUENCE_BITS, WINDOW};
use super::congestion::Congestion;
use crate::link::{MAX_PAYLOAD, MAX_SERVER_PAYLOAD};
use crate::socket::MAX_DATAGRAM;
use crate::state::codec::cursor::Put;
use smallvec::SmallVec;
use std::collections::VecDeque;
use std::ops::Range;
use std::time::Duration;

pub(super) const HAS_ACKS: u32 = 1 << SEQUENCE_BITS;
const HEADER_BYTES: usize = 3;
const ITEM_HEADER_BYTES: usize = 2;
/// The largest item other than a chunk, which fills a packet that naia can carry.
pub(crate) const MAX_ITEM: usize = MAX_PAYLOAD - HEADER_BYTES - ITEM_HEADER_BYTES;
/// The largest chunk, which fills a datagram.
pub(crate) const MAX_CHUNK: usize = MAX_SERVER_PAYLOAD - HEADER_BYTES - ITEM_HEADER_BYTES;
/// Bounds the work that one packet can ask for.
pub(super) const MAX_ITEMS: usize = 64;
/// What the layers below add, roughly, for the budget: to each packet, and to each datagram.
const PACKET_OVERHEAD: usize = 16;
const DATAGRAM_OVERHEAD: usize = 58;
/// An acknowledgement later than this is not waited for.
const FORGET_AFTER: Duration = Duration::from_secs(4);

// An item starts with `length << 2 | kind`.
pub(super) const UNRELIABLE: usize = 0;
pub(super) const FRAGMENT: usize = 1;
pub(super) const PIECE: usize = 2;
pub(super) const CHUNK: usize = 3;

/// What to do when a packet is acknowledged. `R` stands for its chunk of state.
pub(super) struct Contents<R> {
    pub(super) sent_at: Duration,
    pub(super) pieces: SmallVec<[u64; 2]>,
    pub(super) receipt: Option<R>,
}

/// The packets sent lately; `None` for those acknowledged.
pub(super) struct SentPackets<R> {
    packets: VecDeque<Option<Contents<R>>>,
    first: u64,
}

impl<R> SentPackets<R> {
    pub(super) fn new() -> Self {
        Self {
            packets: VecDeque::new(),
            first: 0,
        }
    }

    pub(super) fn count(&self) -> u64 {
        self.first + self.packets.len() as u64
    }

    pub(super) fn take(&mut self, range: Range<u64>) -> impl Iterator<Item = Contents<R>> {
        let index = |sequence: u64| sequence.saturating_sub(self.first) as usize;
        let range = index(range.start)..index(range.end);
        self.packets.range_mut(range).filter_map(Option::take)
    }

    pub(super) fn forget_old(&mut self, now: Duration) {
        while let Some(oldest) = self.packets.front() {
            let awaited = oldest
                .as_ref()
                .is_some_and(|packet| packet.sent_at + FORGET_AFTER > now);
            if awaited && self.packets.len() as u64 <= 2 * WINDOW {
                break;
            }
            self.packets.pop_front();
            self.first += 1;
        }
    }
}

/// Packs items into as few packets as hold them, in order.
pub(super) struct Packer<'a, R> {
    sent: &'a mut SentPackets<R>,
    congestion: &'a mut Congestion,
    emit: &'a mut dyn FnMut(&[u8]),
    bytes: &'a mut Vec<u8>,
    /// Taken when the first packet starts, which alone carries acknowledgements.
    arrivals: Option<&'a mut Arrivals>,
    pub(super) contents: Contents<R>,
    items: usize,
    pub(super) packets: usize,
    /// Bytes of the closed packets in the datagram that the link is taken to be filling.
    datagram_bytes: usize,
    /// Bytes on the wire so far.
    pub(super) cost: usize,
    /// Those of the closed packets.
    closed_cost: usize,
}

impl<'a, R> Packer<'a, R> {
    pub(super) fn new(
        sent: &'a mut SentPackets<R>,
        congestion: &'a mut Congestion,
        arrivals: Option<&'a mut Arrivals>,
        bytes: &'a mut Vec<u8>,
        emit: &'a mut dyn FnMut(&[u8]),
        now: Duration,
    ) -> Self {
        let contents = Contents {
            sent_at: now,
            pieces: SmallVec::new(),
            receipt: None,
        };
        Self {
            sent,
            congestion,
            emit,
            bytes,
            arrivals,
            contents,
            items: 0,
            packets: 0,
            datagram_bytes: 0,
            cost: 0,
            closed_cost: 0,
        }
    }

    /// Starts a packet if none is open.
    pub(super) fn open(&mut self) {
        if !self.bytes.is_empty() {
            return;
        }
        self.bytes.u24(acks::shorten(self.sent.count()));
        if self
            .arrivals
            .take()
            .is_some_and(|arrivals| arrivals.write(self.bytes))
        {
            self.bytes[2] |= (HAS_ACKS >> 16) as u8;
        }
        let starts_datagram = self.packets == 0;
        self.cost +=
            self.bytes.len() + PACKET_OVERHEAD + usize::from(starts_datagram) * DATAGRAM_OVERHEAD;
        self.packets += 1;
    }

    /// Makes room for an item of `length` bytes, and returns the largest that now fits. A long
    /// chunk gets a packet to itself, which is never the first: that one is for naia to carry.
    pub(super) fn reserve(&mut self, length: usize) -> usize {
        self.open();
        let full = self.items == MAX_ITEMS || self.contents.receipt.is_some();
        if full || self.bytes.len() + ITEM_HEADER_BYTES + length > MAX_PAYLOAD {
            self.close();
            self.open();
        }
        MAX_PAYLOAD - ITEM_HEADER_BYTES - self.bytes.len()
    }

    pub(super) fn put(&mut self, kind: usize, head: &[u8], body: &[u8]) {
        let length = head.len() + body.len();
        self.reserve(length);
        let before = self.bytes.len();
        self.bytes.count(length << 2 | kind);
        self.bytes.extend_from_slice(head);
        self.bytes.extend_from_slice(body);
        self.items += 1;
        self.cost += self.bytes.len() - before;
    }

    pub(super) fn close(&mut self) {
        if self.bytes.is_empty() {
            return;
        }
        (self.emit)(self.bytes);
        let size = self.bytes.len() + PACKET_OVERHEAD;
        self.datagram_bytes += size;
        if self.datagram_bytes > MAX_DATAGRAM {
            self.datagram_bytes = size;
            self.cost += DATAGRAM_OVERHEAD;
        }
        let cost = self.cost - std::mem::replace(&mut self.closed_cost, self.cost);
        self.congestion.send(cost, self.contents.sent_at);
        self.bytes.clear();
        self.items = 0;
        let Contents {
            sent_at,
            pieces,
            receipt,
        } = &mut self.contents;
        let awaited = !pieces.is_empty() || receipt.is_some();
        let contents = Contents {
            sent_at: *sent_at,
            pieces: std::mem::take(pieces),
            receipt: receipt.take(),
        };
        self.sent.packets.push_back(awaited.then_some(contents));
    }
}
