//! Bit streams, least significant bit first.

use super::{Decoded, Fault};

const CUT_SHORT: Fault = Fault::Malformed("a state chunk is cut short");

#[derive(Default)]
pub(crate) struct BitWriter {
    bytes: Vec<u8>,
    pending: u64,
    /// Always under 32 between calls.
    pending_bits: u32,
}

/// A place that a [`BitWriter`] can go back to.
#[derive(Clone, Copy)]
pub(crate) struct Mark(usize, u64, u32);

impl BitWriter {
    pub(crate) fn with_capacity(bytes: usize) -> Self {
        Self {
            bytes: Vec::with_capacity(bytes),
            ..Self::default()
        }
    }

    /// `value` must fit in `count` bits, at most 32.
    #[inline]
    pub(crate) fn put(&mut self, value: u32, count: u32) {
        self.pending |= u64::from(value) << self.pending_bits;
        self.pending_bits += count;
        if self.pending_bits >= 32 {
            self.bytes
                .extend_from_slice(&(self.pending as u32).to_le_bytes());
            self.pending >>= 32;
            self.pending_bits -= 32;
        }
    }

    #[inline]
    pub(crate) fn flag(&mut self, value: bool) {
        self.put(value.into(), 1);
    }

    /// Exponential Golomb: 0 takes one bit, and each doubling two more.
    pub(crate) fn golomb(&mut self, value: u32) {
        let shifted = u64::from(value) + 1;
        let zeros = shifted.ilog2();
        self.put(0, zeros);
        self.flag(true);
        self.put((shifted - (1 << zeros)) as u32, zeros);
    }

    #[inline]
    pub(crate) fn bits(&self) -> usize {
        self.bytes.len() * 8 + self.pending_bits as usize
    }

    #[inline]
    pub(crate) fn mark(&self) -> Mark {
        Mark(self.bytes.len(), self.pending, self.pending_bits)
    }

    pub(crate) fn rewind(&mut self, Mark(length, pending, pending_bits): Mark) {
        self.bytes.truncate(length);
        self.pending = pending;
        self.pending_bits = pending_bits;
    }

    pub(crate) fn finish(mut self) -> Vec<u8> {
        let tail = self.pending_bits.div_ceil(8) as usize;
        self.bytes
            .extend_from_slice(&self.pending.to_le_bytes()[..tail]);
        self.bytes
    }
}

pub(crate) struct BitReader<'a> {
    bytes: &'a [u8],
    position: usize,
}

impl<'a> BitReader<'a> {
    pub(crate) fn new(bytes: &'a [u8]) -> Self {
        Self { bytes, position: 0 }
    }

    pub(crate) fn position(&self) -> usize {
        self.position
    }

    /// At least the next 57 bits, with zeros past the end.
    #[inline]
    pub(crate) fn peek(&self) -> u64 {
        let rest = &self.bytes[self.position / 8..];
        let word = rest.first_chunk().copied().unwrap_or_else(|| {
            let mut padded = [0; 8];
            padded[..rest.len()].copy_from_slice(rest);
            padded
        });
        u64::from_le_bytes(word) >> (self.position % 8)
    }

    #[inline]
    pub(crate) fn skip(&mut self, count: u32) -> Decoded<()> {
        let end = self.position + count as usize;
        if end > self.bytes.len() * 8 {
            return Err(CUT_SHORT);
        }
        self.position = end;
        Ok(())
    }

    /// `count` is at most 32.
    #[inline]
    pub(crate) fn take(&mut self, count: u32) -> Decoded<u32> {
        let value = self.peek() & ((1 << count) - 1);
        self.skip(count)?;
        Ok(value as u32)
    }

    #[inline]
    pub(crate) fn flag(&mut self) -> Decoded<bool> {
        Ok(self.take(1)? == 1)
    }

    pub(crate) fn golomb(&mut self) -> Decoded<u32> {
        const TOO_LARGE: Fault = Fault::Malformed("a number in a state chunk is too large");
        let zeros = self.peek().trailing_zeros();
        if zeros > 32 {
            return Err(TOO_LARGE);
        }
        self.skip(zeros + 1)?;
        let shifted = (1u64 << zeros) + u64::from(self.take(zeros)?);
        u32::try_from(shifted - 1).map_err(|_| TOO_LARGE)
    }
}

/// Maps 0, -1, 1, -2 to 0, 1, 2, 3, so that small differences of either sign are short.
#[inline]
pub(crate) fn zigzag(value: i32) -> u32 {
    ((value << 1) ^ (value >> 31)) as u32
}

#[inline]
pub(crate) fn unzigzag(value: u32) -> i32 {
    (value >> 1) as i32 ^ -((value & 1) as i32)
}
