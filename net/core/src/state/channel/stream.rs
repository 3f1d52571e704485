//! Reliable, ordered events: a stream of bytes cut into pieces, each repeated until acknowledged.

use super::acks::widen;
use crate::state::codec::cursor::{Cursor, Put};
use crate::state::codec::{Decoded, Fault};
use std::collections::{BTreeMap, VecDeque};
use std::time::Duration;

/// Pieces in flight. It bounds what a receiver holds while it waits for a lost one.
const WINDOW: u64 = 2048;
/// While no more than this is in flight, pieces are repeated without waiting for a loss, since a
/// round trip later the event's tick has been shown.
const EAGER_BYTES: usize = 600;
const EAGER_SENDS: u8 = 3;
/// What a buffer keeps of its memory after a burst.
const SPARE_BYTES: usize = 8192;

struct Piece {
    start: u64,
    end: u64,
    acknowledged: bool,
    sent_at: Duration,
    sends: u8,
}

/// Positions count bytes from the start of the stream.
#[derive(Default)]
pub(crate) struct StreamSender {
    /// The end of the stream, from position `kept_from` on, which is at most `delivered`.
    bytes: Vec<u8>,
    kept_from: u64,
    pieces: VecDeque<Piece>,
    first_piece: u64,
    sent: u64,
    delivered: u64,
    bytes_in_flight: usize,
    events: u16,
}

impl StreamSender {
    /// Queues an event, and returns the position of its end.
    pub(crate) fn push(&mut self, event: &[u8]) -> u64 {
        self.bytes.blob(event);
        self.events = self.events.wrapping_add(1);
        self.end()
    }

    pub(crate) fn end(&self) -> u64 {
        self.kept_from + self.bytes.len() as u64
    }

    /// Everything before this position has been sent at least once.
    pub(crate) fn sent(&self) -> u64 {
        self.sent
    }

    /// Everything before this position has been read by the other side.
    pub(crate) fn delivered(&self) -> u64 {
        self.delivered
    }

    pub(crate) fn unsent_bytes(&self) -> usize {
        (self.end() - self.sent) as usize
    }

    pub(crate) fn queued_bytes(&self) -> u64 {
        self.end() - self.delivered
    }

    /// Events pushed so far, wrapping.
    pub(crate) fn events(&self) -> u16 {
        self.events
    }

    /// The first piece from number `from` on that should be sent again.
    pub(super) fn next_due(
        &self,
        from: u64,
        now: Duration,
        timeout: Duration,
        eager_after: Option<Duration>,
    ) -> Option<u64> {
        let eager_after = eager_after.filter(|_| self.bytes_in_flight <= EAGER_BYTES);
        let skipped = from.saturating_sub(self.first_piece);
        let index = self
            .pieces
            .iter()
            .skip(skipped as usize)
            .position(|piece| {
                let wait = eager_after
                    .filter(|_| piece.sends < EAGER_SENDS)
                    .unwrap_or(timeout);
                !piece.acknowledged && now.saturating_sub(piece.sent_at) >= wait
            })?;
        Some(self.first_piece + skipped + index as u64)
    }

    pub(super) fn can_cut(&self) -> bool {
        self.sent < self.end() && (self.pieces.len() as u64) < WINDOW
    }

    /// Makes a new piece of at most `room` bytes, and returns its number.
    pub(super) fn cut(&mut self, room: usize) -> u64 {
        let (start, length) = (self.sent, room.min(self.unsent_bytes()));
        self.sent += length as u64;
        self.bytes_in_flight += length;
        self.pieces.push_back(Piece {
            start,
            end: self.sent,
            acknowledged: false,
            sent_at: Duration::ZERO,
            sends: 0,
        });
        self.first_piece + self.pieces.len() as u64 - 1
    }

    /// The bytes of a piece that is about to be sent.
    pub(super) fn send(&mut self, number: u64, now: Duration) -> &[u8] {
        let piece = &mut self.pieces[(number - self.first_piece) as usize];
        piece.sent_at = now;
        piece.sends = piece.sends.saturating_add(1);
        &self.bytes[(piece.start - self.kept_from) as usize..(piece.end - self.kept_from) as usize]
    }

    pub(super) fn acknowledge(&mut self, number: u64) {
        let index = number.checked_sub(self.first_piece);
        if let Some(piece) = index.and_then(|index| self.pieces.get_mut(index as usize))
            && !std::mem::replace(&mut piece.acknowledged, true)
        {
            self.bytes_in_flight -= (piece.end - piece.start) as usize;
        }
        while let Some(piece) = self.pieces.pop_front_if(|piece| piece.acknowledged) {
            self.delivered = piece.end;
            self.first_piece += 1;
        }
        // Only once half is done with, so that each byte is moved once on average.
        let done = (self.delivered - self.kept_from) as usize;
        if 2 * done >= self.bytes.len() {
            self.bytes.drain(..done);
            self.bytes.shrink_to(SPARE_BYTES + 4 * self.bytes.len());
            self.kept_from = self.delivered;
        }
    }
}

#[derive(Default)]
pub(crate) struct StreamReceiver {
    early: BTreeMap<u64, Vec<u8>>,
    next_piece: u64,
    bytes: Vec<u8>,
    read: usize,
}

impl StreamReceiver {
    pub(super) fn insert(&mut self, short: u32, piece: &[u8]) -> Decoded<()> {
        let number = widen(short, self.next_piece);
        if number >= self.next_piece + WINDOW {
            return Err(Fault::Malformed("a piece is too far ahead"));
        }
        if number > self.next_piece {
            self.early.entry(number).or_insert_with(|| piece.to_vec());
        } else if number == self.next_piece {
            self.bytes.drain(..std::mem::take(&mut self.read));
            if self.bytes.is_empty() {
                self.bytes.shrink_to(SPARE_BYTES);
            }
            self.bytes.extend_from_slice(piece);
            self.next_piece += 1;
            while let Some(piece) = self.early.remove(&self.next_piece) {
                self.bytes.extend(piece);
                self.next_piece += 1;
            }
        }
        Ok(())
    }

    /// The next event, once all of it is here.
    pub(crate) fn next_event(&mut self, max_bytes: usize) -> Decoded<Option<&[u8]>> {
        let mut cursor = Cursor(&self.bytes[self.read..]);
        if cursor.0.len() < 5 && cursor.0.iter().all(|&byte| byte >= 0x80) {
            return Ok(None);
        }
        let length = cursor.count()?;
        if length > max_bytes {
            return Err(Fault::OverLimit("message_bytes"));
        }
        let event = cursor.take(length).ok();
        if event.is_some() {
            self.read = self.bytes.len() - cursor.0.len();
        }
        Ok(event)
    }
}
