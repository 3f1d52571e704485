//! Bit streams, least significant bit first.

use super::{Decoded, Fault};

const CUT_SHORT: Fault = Fault::Malformed("a state chunk is cut short");

/// Writes a whole word at every step and moves on by the bytes that it completed: whether a word
/// is full is a branch that no processor can predict.
pub(crate) struct BitWriter<'a> {
    buffer: &'a mut [u8],
    bytes: u32,
    pending: u64,
    /// Always under 8 between calls.
    pending_bits: u32,
}

impl<'a> BitWriter<'a> {
    /// The buffer must be this much longer than what is written.
    pub(crate) const SLACK: usize = 8;

    pub(crate) fn new(buffer: &'a mut [u8]) -> Self {
        Self {
            buffer,
            bytes: 0,
            pending: 0,
            pending_bits: 0,
        }
    }

    /// `value` must fit in `count` bits, at most 32.
    #[inline(always)]
    pub(crate) fn put(&mut self, value: u32, count: u32) {
        self.pending |= u64::from(value) << self.pending_bits;
        let at = self.bytes as usize;
        self.buffer[at..at + 8].copy_from_slice(&self.pending.to_le_bytes());
        let total = self.pending_bits + count;
        self.bytes += total / 8;
        self.pending >>= total & !7;
        self.pending_bits = total & 7;
    }

    #[inline(always)]
    pub(crate) fn flag(&mut self, value: bool) {
        self.put(value.into(), 1);
    }

    /// Exponential Golomb: 0 takes one bit, and each doubling two more.
    #[inline(always)]
    pub(crate) fn golomb(&mut self, value: u32) {
        let shifted = u64::from(value) + 1;
        let zeros = shifted.ilog2();
        self.put(0, zeros);
        self.flag(true);
        self.put((shifted - (1 << zeros)) as u32, zeros);
    }

    #[inline(always)]
    pub(crate) fn bits(&self) -> usize {
        (self.bytes * 8 + self.pending_bits) as usize
    }

    /// The first `bits` bits written, padded with zeros to a whole byte.
    pub(crate) fn first(self, bits: usize) -> &'a [u8] {
        self.buffer[bits / 8] &= (1 << (bits % 8)) - 1;
        &self.buffer[..bits.div_ceil(8)]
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
