//! Rice codes whose parameter follows the size of the values seen so far.

use super::Decoded;
use super::bits::{BitReader, BitWriter};
use std::hint::cold_path;

/// A quotient this large is written as a length and digits, so no value takes over 46 bits.
const ESCAPE: u32 = 8;
/// The mean follows its first values fast, and from this many on it moves a sixteenth of the way.
const WARMED_UP: u8 = 6;

/// Each `i8` clamped to 0 to 23. `clamp` compiles to branches, which small errors keep mispredicting.
static LOW_BITS: [u8; 256] = {
    let (mut table, mut index) = ([0; 256], 0);
    while index < 128 {
        table[index] = if index < 23 { index as u8 } else { 23 };
        index += 1;
    }
    table
};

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
pub(super) struct Context(i32);

impl Rice {
    #[inline(always)]
    fn low_bits(self, context: Context) -> u32 {
        LOW_BITS[usize::from(((i32::from(self.mean) + context.0 - 32) >> 8) as u8)].into()
    }

    #[inline(always)]
    fn start(&mut self, value: u32) {
        *self = Self {
            mean: length(value) as i16,
            seen: 1,
        };
    }

    #[inline(always)]
    fn learn(&mut self, value: u32, context: &mut Context) {
        let excess = length(value) - i32::from(self.mean);
        if self.seen == WARMED_UP {
            self.mean += (excess >> (1 + WARMED_UP / 2)) as i16;
        } else {
            cold_path();
            self.mean += (excess >> (1 + self.seen / 2)) as i16;
            self.seen += 1;
        }
        context.0 += ((excess - context.0) * 3) >> 3;
    }

    #[inline(always)]
    pub(super) fn write(&mut self, bits: &mut BitWriter, value: u32, context: &mut Context) {
        if self.seen == 0 {
            cold_path();
            self.start(value);
            return write_with_length(bits, value);
        }
        let low_bits = self.low_bits(*context);
        let quotient = value >> low_bits;
        if quotient < ESCAPE {
            let low = value - (quotient << low_bits);
            bits.put((low * 2 + 1) << quotient, quotient + 1 + low_bits);
        } else {
            cold_path();
            bits.put(0, ESCAPE);
            write_with_length(bits, value);
        }
        self.learn(value, context);
    }

    #[inline(always)]
    pub(super) fn read(&mut self, bits: &mut BitReader, context: &mut Context) -> Decoded<u32> {
        if self.seen == 0 {
            let value = read_with_length(bits)?;
            self.start(value);
            return Ok(value);
        }
        let low_bits = self.low_bits(*context);
        let ahead = bits.peek();
        let quotient = ahead.trailing_zeros();
        let value = if quotient < ESCAPE {
            bits.skip(quotient + 1 + low_bits)?;
            quotient << low_bits | (ahead >> (quotient + 1)) as u32 & ((1 << low_bits) - 1)
        } else {
            bits.skip(ESCAPE)?;
            read_with_length(bits)?
        };
        self.learn(value, context);
        Ok(value)
    }
}

/// About log2(2 * value + 1), in 1/256 bit: the exponent of that number as a float, which holds it
/// exactly, and the next eight bits. Counting leading zeros is coarser, and slow on plain x86-64.
#[inline(always)]
fn length(value: u32) -> i32 {
    (((i64::from(value) * 2 + 1) as f64).to_bits() >> 44) as i32 - (1023 << 8)
}

/// A small match's chunk has few records, so each lane's first value should be short too.
#[inline(always)]
fn write_with_length(bits: &mut BitWriter, value: u32) {
    let top_bit = (value | 1).ilog2();
    match top_bit {
        0 => bits.flag(true),
        1..=4 => bits.put((top_bit - 1) << 2 | 0b10, 4),
        _ => bits.put(top_bit << 2, 7),
    }
    // Above 1, the top bit goes without saying.
    let digits = top_bit.max(1);
    bits.put(value & !(1 << digits), digits);
}

fn read_with_length(bits: &mut BitReader) -> Decoded<u32> {
    if bits.flag()? {
        return bits.take(1);
    }
    let top_bit = match bits.flag()? {
        true => bits.take(2)? + 1,
        false => bits.take(5)?,
    };
    Ok(1 << top_bit | bits.take(top_bit)?)
}
