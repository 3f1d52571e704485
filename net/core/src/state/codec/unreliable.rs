//! Unreliable messages, which are sent once and may be lost: inputs, the reports on them, and the game's.

use super::cursor::{Cursor, Put};
use super::event::{read_message, write_message};
use super::inputs::{self, Input};
use super::{Decoded, Fault};
use crate::ids::Tick;
use crate::limits::Limits;
use crate::state::Message;

const MESSAGE: u8 = 0;
const INPUTS: u8 = 1;
const REPORT: u8 = 2;
const CROWDED_REPORT: u8 = 3;

/// Times travel in this fraction of a tick.
pub(crate) const TICK_PARTS: f64 = 64.0;
/// The count of missed ticks fits two bytes, and wraps after over four minutes at 60 Hz.
pub(crate) const MISSED_WRAP: u64 = 1 << 14;

pub(crate) enum Unreliable<'a> {
    /// `after` counts, in 16 bits, the reliable events that were sent before the message.
    Message {
        tick: Tick,
        after: u16,
        message: Message,
    },
    /// For [`inputs::read`].
    Inputs(&'a [u8]),
    Report(Report),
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
    /// The match is large, so inputs should come in fewer packets.
    pub(crate) is_crowded: bool,
}

pub(crate) fn message(tick: Tick, after: u16, message: &Message) -> Vec<u8> {
    let mut out = vec![MESSAGE];
    out.varint(tick.0);
    out.varint(after);
    write_message(&mut out, message);
    out
}

/// See [`inputs::write`].
pub(crate) fn inputs(inputs: &[&Input], baseline: Option<&Input>) -> Vec<u8> {
    let mut out = vec![INPUTS];
    inputs::write(&mut out, inputs, baseline);
    out
}

pub(crate) fn holds_inputs(message: &[u8]) -> bool {
    message.first() == Some(&INPUTS)
}

pub(crate) fn report(report: Report) -> Vec<u8> {
    let mut out = vec![if report.is_crowded {
        CROWDED_REPORT
    } else {
        REPORT
    }];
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
        INPUTS => Ok(Unreliable::Inputs(cursor.rest())),
        kind @ (REPORT | CROWDED_REPORT) => {
            let newest = Tick(cursor.u32()?);
            let tightest = Tick(newest.0.wrapping_add_signed(cursor.i32()?));
            Ok(Unreliable::Report(Report {
                newest,
                tightest,
                spare: cursor.i32()?,
                missed: cursor.u32()?,
                is_crowded: kind == CROWDED_REPORT,
            }))
        }
        _ => Err(Fault::Malformed(
            "an unreliable message is of no known kind",
        )),
    }
}
