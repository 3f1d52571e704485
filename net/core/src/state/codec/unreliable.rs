//! Unreliable messages, which are sent once and may be lost: inputs, the reports on them, and the game's.

use super::bits::{BitReader, BitWriter, unzigzag, zigzag};
use super::cursor::{Cursor, Put};
use super::event::{read_message, write_message};
use super::{Decoded, Fault};
use crate::ids::Tick;
use crate::limits::Limits;
use crate::state::{MAX_INPUT_BYTES, Message};

const MESSAGE: u8 = 0;
const INPUTS: u8 = 1;
const REPORT: u8 = 2;

/// The most inputs in one message.
pub(crate) const MAX_INPUTS: usize = 16;
/// Times travel in this fraction of a tick.
pub(crate) const TICK_PARTS: f64 = 64.0;
/// A view's lag travels finer, since it places targets: one at 10 m/s is then off by 0.3 mm at most.
pub(crate) const VIEW_PARTS: f64 = 256.0;
/// The count of missed ticks fits two bytes, and wraps after over four minutes at 60 Hz.
pub(crate) const MISSED_WRAP: u64 = 1 << 14;

pub(crate) enum Unreliable<'a> {
    /// `after` counts, in 16 bits, the reliable events that were sent before the message.
    Message {
        tick: Tick,
        after: u16,
        message: Message,
    },
    /// Newest first.
    Inputs(Vec<Input<'a>>),
    Report(Report),
}

#[derive(Clone, Copy)]
pub(crate) struct Input<'a> {
    pub(crate) tick: Tick,
    /// From the player's view to `tick`, in [`VIEW_PARTS`].
    pub(crate) view_lag: i32,
    pub(crate) bytes: &'a [u8],
}

/// How a player's inputs have been arriving since the last report.
#[derive(Clone, Copy)]
pub(crate) struct Report {
    pub(crate) newest: Tick,
    /// The input with the least time to spare.
    pub(crate) tightest: Tick,
    /// Its time to spare in [`TICK_PARTS`]; negative if it was late.
    pub(crate) spare: i32,
    /// Ticks without an input so far, modulo [`MISSED_WRAP`].
    pub(crate) missed: u32,
}

pub(crate) fn message(tick: Tick, after: u16, message: &Message) -> Vec<u8> {
    let mut out = vec![MESSAGE];
    out.varint(tick.0);
    out.varint(after);
    write_message(&mut out, message);
    out
}

/// `inputs` has the newest first. Their descriptions are bit-packed, and the bytes of those that
/// differ from their neighbour follow.
pub(crate) fn inputs(inputs: &[Input]) -> Vec<u8> {
    // Two flags and two Golomb codes of up to 65 bits describe an input.
    let mut buffer = [0; MAX_INPUTS * 17 + BitWriter::SLACK];
    let mut bits = BitWriter::new(&mut buffer);
    let mut bodies = Vec::new();
    let mut newer = Input {
        tick: inputs[0].tick,
        view_lag: 0,
        bytes: &[],
    };
    for (index, &input) in inputs.iter().enumerate() {
        let gap = newer.tick.0 - input.tick.0 - u32::from(index > 0);
        let lag_step = input.view_lag.wrapping_sub(newer.view_lag);
        let changed = input.bytes != newer.bytes;
        let same = gap == 0 && lag_step == 0 && !changed;
        bits.flag(same);
        if !same {
            bits.golomb(gap);
            bits.golomb(zigzag(lag_step));
            bits.flag(changed);
        }
        if changed {
            bodies.blob(input.bytes);
        }
        newer = input;
    }
    let mut out = vec![INPUTS];
    out.varint(inputs[0].tick.0);
    out.count(inputs.len());
    let length = bits.bits();
    out.blob(bits.first(length));
    out.extend(bodies);
    out
}

pub(crate) fn holds_inputs(message: &[u8]) -> bool {
    message.first() == Some(&INPUTS)
}

fn read_inputs<'a>(cursor: &mut Cursor<'a>) -> Decoded<Vec<Input<'a>>> {
    let mut input = Input {
        tick: Tick(cursor.u32()?),
        view_lag: 0,
        bytes: &[],
    };
    let count = cursor.count()?;
    if count > MAX_INPUTS {
        return Err(Fault::Malformed("a packet has too many inputs"));
    }
    let mut bits = BitReader::new(cursor.blob()?);
    let mut inputs = Vec::with_capacity(count);
    for index in 0..count {
        input.tick = input.tick - u32::from(index > 0);
        if !bits.flag()? {
            input.tick = input.tick - bits.golomb()?;
            input.view_lag = input.view_lag.wrapping_add(unzigzag(bits.golomb()?));
            if bits.flag()? {
                input.bytes = cursor.blob()?;
            }
        }
        if input.bytes.len() > MAX_INPUT_BYTES {
            return Err(Fault::Malformed("an input is too large"));
        }
        inputs.push(input);
    }
    Ok(inputs)
}

pub(crate) fn report(report: Report) -> Vec<u8> {
    let mut out = vec![REPORT];
    out.varint(report.newest.0);
    out.signed(report.tightest.0.wrapping_sub(report.newest.0) as i32);
    out.signed(report.spare);
    out.varint(report.missed);
    out
}

pub(crate) fn read<'a>(bytes: &'a [u8], limits: &Limits) -> Decoded<Unreliable<'a>> {
    let cursor = &mut Cursor(bytes);
    match cursor.byte()? {
        MESSAGE => Ok(Unreliable::Message {
            tick: Tick(cursor.u32()?),
            after: cursor.u32()? as u16,
            message: read_message(cursor, false, limits)?,
        }),
        INPUTS => read_inputs(cursor).map(Unreliable::Inputs),
        REPORT => {
            let newest = Tick(cursor.u32()?);
            let tightest = Tick(newest.0.wrapping_add_signed(cursor.i32()?));
            Ok(Unreliable::Report(Report {
                newest,
                tightest,
                spare: cursor.i32()?,
                missed: cursor.u32()?,
            }))
        }
        _ => Err(Fault::Malformed(
            "an unreliable message is of no known kind",
        )),
    }
}
