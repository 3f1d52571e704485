//! Which packets have arrived, and how the other side is told.

use crate::state::codec::cursor::{Cursor, Put};
use crate::state::codec::{Decoded, Fault};
use smallvec::SmallVec;
use std::ops::Range;
use std::time::Duration;

/// Packets further than this behind the newest are dropped.
pub(super) const WINDOW: u64 = 4096;
/// Sequence numbers travel as their low 20 bits.
pub(super) const SEQUENCE_BITS: u32 = 20;
const SEQUENCE_MASK: u64 = (1 << SEQUENCE_BITS) - 1;
/// Each packet is named in this many acknowledgements, as those get lost too.
const REPEATS: usize = 6;
const MAX_GAPS: u32 = 15;
/// The loss figure covers about this many packets.
const LOSS_MEMORY: f32 = 400.0;

pub(super) fn shorten(sequence: u64) -> u32 {
    (sequence & SEQUENCE_MASK) as u32
}

/// The sequence number with these low bits that is nearest to `near`.
pub(super) fn widen(short: u32, near: u64) -> u64 {
    let lowest = near.saturating_sub(SEQUENCE_MASK / 2);
    lowest + (u64::from(short).wrapping_sub(lowest) & SEQUENCE_MASK)
}

#[derive(Clone, Copy, PartialEq, Eq)]
enum Arrival {
    Missing,
    /// Arrived, but its state was of no use, so the sender must not build on it.
    Seen,
    Accepted,
}

pub(super) struct Arrivals {
    window: Vec<Arrival>,
    /// One past the newest packet seen.
    end: u64,
    /// One past the newest packet accepted.
    accepted_end: u64,
    /// When that packet was read.
    accepted_at: Duration,
    /// The oldest packet accepted before each of the last acknowledgements, newest first.
    floors: [u64; REPEATS],
    expected: f32,
    lost: f32,
}

impl Arrivals {
    pub(super) fn new() -> Self {
        let window = vec![Arrival::Missing; WINDOW as usize];
        Self {
            window,
            end: 0,
            accepted_end: 0,
            accepted_at: Duration::ZERO,
            floors: [u64::MAX; REPEATS],
            expected: 0.0,
            lost: 0.0,
        }
    }

    fn at(&mut self, sequence: u64) -> &mut Arrival {
        &mut self.window[(sequence % WINDOW) as usize]
    }

    /// The packet's full number, or `None` for a duplicate or a packet too old to tell.
    pub(super) fn see(&mut self, short: u32) -> Option<u64> {
        let sequence = widen(short, self.end);
        if sequence >= self.end {
            let missing = (sequence - self.end).min(WINDOW);
            let start = (self.end % WINDOW) as usize;
            let wrapped = (start + missing as usize).saturating_sub(WINDOW as usize);
            self.window[start..start + missing as usize - wrapped].fill(Arrival::Missing);
            self.window[..wrapped].fill(Arrival::Missing);
            self.end = sequence + 1;
            let keep = 1.0 - ((missing + 1) as f32 / LOSS_MEMORY).min(1.0);
            self.expected = self.expected * keep + (missing + 1) as f32;
            self.lost = self.lost * keep + missing as f32;
        } else if self.end - sequence > WINDOW || *self.at(sequence) != Arrival::Missing {
            return None;
        } else {
            self.lost = (self.lost - 1.0).max(0.0);
        }
        *self.at(sequence) = Arrival::Seen;
        Some(sequence)
    }

    pub(super) fn accept(&mut self, sequence: u64, now: Duration) {
        *self.at(sequence) = Arrival::Accepted;
        if sequence >= self.accepted_end {
            (self.accepted_end, self.accepted_at) = (sequence + 1, now);
        }
        self.floors[0] = self.floors[0].min(sequence);
    }

    pub(super) fn accepted_end(&self) -> u64 {
        self.accepted_end
    }

    pub(super) fn loss(&self) -> f32 {
        self.lost / self.expected.max(1.0)
    }

    /// Writes the newest accepted packet and when it arrived, then the lengths of the runs and gaps below it.
    /// Returns false if there is nothing to tell.
    pub(super) fn write(&mut self, out: &mut Vec<u8>) -> bool {
        let floor = self
            .floors
            .into_iter()
            .min()
            .unwrap_or(u64::MAX)
            .max(self.end.saturating_sub(WINDOW));
        self.floors.rotate_right(1);
        self.floors[0] = u64::MAX;
        if floor >= self.accepted_end {
            return false;
        }
        let start = out.len();
        out.u24(shorten(self.accepted_end - 1));
        out.extend((self.accepted_at.as_millis() as u16).to_le_bytes());
        let mut next = self.accepted_end;
        let mut run = |accepted: bool| {
            let from = next;
            while next > floor && (*self.at(next - 1) == Arrival::Accepted) == accepted {
                next -= 1;
            }
            from - next
        };
        out.varint(run(true));
        let mut gaps = 0;
        while gaps < MAX_GAPS {
            let (gap, length) = (run(false), run(true));
            if length == 0 {
                break;
            }
            out.varint(gap);
            out.varint(length);
            gaps += 1;
        }
        out[start + 2] |= (gaps << (SEQUENCE_BITS - 16)) as u8;
        true
    }
}

pub(super) struct Acks {
    /// The acknowledged packets, newest first.
    pub(super) ranges: SmallVec<[Range<u64>; 4]>,
    pub(super) newest: u64,
    /// When the newest arrived, by a clock of the other side's that wraps.
    pub(super) arrived_ms: u16,
}

/// `sent` packets have been sent.
pub(super) fn read(cursor: &mut Cursor, sent: u64) -> Decoded<Acks> {
    const UNSENT: Fault = Fault::Malformed("a packet that was never sent is acknowledged");
    let head = cursor.u24()?;
    let arrived_ms = u16::from_le_bytes([cursor.byte()?, cursor.byte()?]);
    let newest = widen(head, sent);
    if newest >= sent {
        return Err(UNSENT);
    }
    let (mut ranges, mut end) = (SmallVec::new(), newest + 1);
    for index in 0..=head >> SEQUENCE_BITS {
        if index > 0 {
            end = end.checked_sub(cursor.varint()?).ok_or(UNSENT)?;
        }
        let start = end.checked_sub(cursor.varint()?).ok_or(UNSENT)?;
        ranges.push(start..end);
        end = start;
    }
    Ok(Acks {
        ranges,
        newest,
        arrived_ms,
    })
}
