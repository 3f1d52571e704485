//! Rice codes whose parameter follows the size of the values seen so far.

use super::Decoded;
use super::bits::{BitReader, BitWriter};

/// A quotient this large is written as a length and digits, so no value takes over 45 bits.
const ESCAPE: u32 = 8;
/// The mean follows its first values fast, and from this many on it moves a sixteenth of the way.
const SETTLED: u8 = 6;

/// The running mean of recent values' [`length`]s. A mean of the values themselves would let one
/// teleport spoil the next fifty codes.
#[derive(Clone, Copy, Default)]
pub(super) struct Rice {
    mean: i16,
    seen: u8,
}

/// How much longer than their codes expected the values of one record have been, in 1/256 bit.
/// An object that swerves does so in all its lanes.
#[derive(Clone, Copy, Default)]
pub(super) struct Surprise(i32);

impl Rice {
    #[inline(always)]
    fn low_bits(self, surprise: Surprise) -> u32 {
        ((i32::from(self.mean) + surprise.0 - 32) >> 8).clamp(0, 23) as u32
    }

    #[inline(always)]
    fn start(&mut self, value: u32) {
        *self = Self {
            mean: length(value) as i16,
            seen: 1,
        };
    }

    #[inline(always)]
    fn learn(&mut self, value: u32, surprise: Surprise) -> Surprise {
        let excess = length(value) - i32::from(self.mean);
        self.mean += (excess >> (1 + self.seen / 2)) as i16;
        self.seen += u8::from(self.seen < SETTLED);
        Surprise(surprise.0 + (((excess - surprise.0) * 3) >> 3))
    }

    #[inline(always)]
    pub(super) fn write(
        &mut self,
        bits: &mut BitWriter,
        value: u32,
        surprise: Surprise,
    ) -> Surprise {
        if self.seen == 0 {
            self.start(value);
            write_with_length(bits, value);
            return surprise;
        }
        let low_bits = self.low_bits(surprise);
        let quotient = value >> low_bits;
        if quotient < ESCAPE {
            let low = value & ((1 << low_bits) - 1);
            bits.put((low << 1 | 1) << quotient, quotient + 1 + low_bits);
        } else {
            bits.put(0, ESCAPE);
            write_with_length(bits, value);
        }
        self.learn(value, surprise)
    }

    #[inline(always)]
    pub(super) fn read(
        &mut self,
        bits: &mut BitReader,
        surprise: Surprise,
    ) -> Decoded<(u32, Surprise)> {
        if self.seen == 0 {
            let value = read_with_length(bits)?;
            self.start(value);
            return Ok((value, surprise));
        }
        let low_bits = self.low_bits(surprise);
        let ahead = bits.peek();
        let quotient = ahead.trailing_zeros();
        let value = if quotient < ESCAPE {
            bits.skip(quotient + 1 + low_bits)?;
            quotient << low_bits | (ahead >> (quotient + 1)) as u32 & ((1 << low_bits) - 1)
        } else {
            bits.skip(ESCAPE)?;
            read_with_length(bits)?
        };
        Ok((value, self.learn(value, surprise)))
    }
}

/// About log2(2 * value + 1), in 1/256 bit: the exponent of that number as a float, which holds it
/// exactly, and the next eight bits. Counting leading zeros is coarser, and slow on plain x86-64.
#[inline(always)]
fn length(value: u32) -> i32 {
    (((i64::from(value) * 2 + 1) as f64).to_bits() >> 44) as i32 - (1023 << 8)
}

#[inline(always)]
fn write_with_length(bits: &mut BitWriter, value: u32) {
    let top_bit = (value | 1).ilog2();
    bits.put(top_bit, 5);
    bits.put(value, top_bit + 1);
}

fn read_with_length(bits: &mut BitReader) -> Decoded<u32> {
    let top_bit = bits.take(5)?;
    bits.take(top_bit + 1)
}
