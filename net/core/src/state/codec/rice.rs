//! Rice codes whose parameter follows the size of the values seen so far.

use super::Decoded;
use super::bits::{BitReader, BitWriter};

/// A quotient this large is written as a length and digits, so no value takes over 45 bits.
const ESCAPE: u32 = 8;
const UNSEEN: u16 = u16::MAX;

/// The running mean of recent values' bit lengths, in 1/256 bit. A mean of the values themselves
/// would let one teleport spoil the next fifty codes.
#[derive(Clone, Copy)]
pub(super) struct Rice(u16);

impl Rice {
    pub(super) const NEW: Self = Self(UNSEEN);

    #[inline]
    fn low_bits(self) -> u32 {
        u32::from(self.0.saturating_sub(32) >> 8).min(23)
    }

    #[inline]
    fn learn(&mut self, value: u32) {
        let length = ((32 - value.leading_zeros()) << 8) as u16;
        self.0 = if self.0 == UNSEEN {
            length
        } else {
            self.0 - (self.0 >> 3) + (length >> 3)
        };
    }

    #[inline]
    pub(super) fn write(&mut self, bits: &mut BitWriter, value: u32) {
        let low_bits = self.low_bits();
        let quotient = value >> low_bits;
        if self.0 == UNSEEN {
            write_with_length(bits, value);
        } else if quotient < ESCAPE {
            let low = value & ((1 << low_bits) - 1);
            bits.put((low << 1 | 1) << quotient, quotient + 1 + low_bits);
        } else {
            bits.put(0, ESCAPE);
            write_with_length(bits, value);
        }
        self.learn(value);
    }

    #[inline]
    pub(super) fn read(&mut self, bits: &mut BitReader) -> Decoded<u32> {
        let quotient = bits.peek().trailing_zeros();
        let value = if self.0 == UNSEEN {
            read_with_length(bits)?
        } else if quotient < ESCAPE {
            bits.skip(quotient + 1)?;
            quotient << self.low_bits() | bits.take(self.low_bits())?
        } else {
            bits.skip(ESCAPE)?;
            read_with_length(bits)?
        };
        self.learn(value);
        Ok(value)
    }
}

fn write_with_length(bits: &mut BitWriter, value: u32) {
    let top_bit = (value | 1).ilog2();
    bits.put(top_bit, 5);
    bits.put(value, top_bit + 1);
}

fn read_with_length(bits: &mut BitReader) -> Decoded<u32> {
    let top_bit = bits.take(5)?;
    bits.take(top_bit + 1)
}
