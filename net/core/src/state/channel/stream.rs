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

struct Piece {
    /// Empty once acknowledged.
    bytes: Vec<u8>,
    end: u64,
    sent_at: Duration,
    sends: u8,
}

/// Positions count bytes from the start of the stream.
#[derive(Default)]
pub(crate) struct StreamSender {
    unsent: VecDeque<u8>,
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
        match u8::try_from(event.len()) {
            Ok(length @ ..0x80) => self.unsent.push_back(length),
            _ => {
                let mut length = Vec::new();
                length.count(event.len());
                self.unsent.extend(length);
            }
        }
        self.unsent.extend(event);
        self.events = self.events.wrapping_add(1);
        self.end()
    }

    pub(crate) fn end(&self) -> u64 {
        self.sent + self.unsent.len() as u64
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
        self.unsent.len()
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
                !piece.bytes.is_empty() && now.saturating_sub(piece.sent_at) >= wait
            })?;
        Some(self.first_piece + skipped + index as u64)
    }

    pub(super) fn can_cut(&self) -> bool {
        !self.unsent.is_empty() && (self.pieces.len() as u64) < WINDOW
    }

    /// Makes a new piece of at most `room` bytes, and returns its number.
    pub(super) fn cut(&mut self, room: usize) -> u64 {
        let bytes: Vec<u8> = self.unsent.drain(..room.min(self.unsent.len())).collect();
        if self.unsent.is_empty() {
            self.unsent.shrink_to(4096);
        }
        self.sent += bytes.len() as u64;
        self.bytes_in_flight += bytes.len();
        self.pieces.push_back(Piece {
            bytes,
            end: self.sent,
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
        &piece.bytes
    }

    pub(super) fn acknowledge(&mut self, number: u64) {
        let index = number.checked_sub(self.first_piece);
        if let Some(piece) = index.and_then(|index| self.pieces.get_mut(index as usize)) {
            self.bytes_in_flight -= std::mem::take(&mut piece.bytes).len();
        }
        while let Some(piece) = self.pieces.pop_front_if(|piece| piece.bytes.is_empty()) {
            self.delivered = piece.end;
            self.first_piece += 1;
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
                self.bytes.shrink_to(4096);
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
