//! A client's inputs: only those that changed and the newest, each as the bytes that differ.

use super::bits::{BitReader, BitWriter, unzigzag, zigzag};
use super::cursor::{Cursor, Put};
use super::{Decoded, Fault};
use crate::ids::Tick;
use crate::state::MAX_INPUT_BYTES;
use std::sync::Arc;

/// The most inputs in one message.
pub(crate) const MAX_INPUTS: usize = 16;
/// A server keeps this many of the inputs that it may have reported, as baselines.
pub(crate) const BASELINES: usize = 64;
/// A view's lag travels in this fraction of a tick. A target at 10 m/s is then off by 0.3 mm at most.
pub(crate) const VIEW_PARTS: f64 = 256.0;
/// A bound on a message: each byte may take nine bits, and an input's numbers 40 bytes.
pub(crate) const MAX_MESSAGE_BYTES: usize = MAX_INPUTS * most_bytes(MAX_INPUT_BYTES);

pub(crate) const fn most_bytes(input_bytes: usize) -> usize {
    input_bytes + input_bytes / 8 + 40
}

#[derive(Clone, Default)]
pub(crate) struct Input {
    pub(crate) tick: Tick,
    /// In this many ticks before it, the input stayed as it was.
    pub(crate) steady: u32,
    /// From the player's view to `tick`, in [`VIEW_PARTS`].
    pub(crate) view_lag: i32,
    pub(crate) bytes: Arc<[u8]>,
}

/// `inputs` is in rising order, after `baseline`, and not empty.
pub(super) fn write(out: &mut Vec<u8>, inputs: &[&Input], baseline: Option<&Input>) {
    let most: usize = inputs.iter().map(|it| most_bytes(it.bytes.len())).sum();
    let mut buffer = vec![0; most + 2 * BitWriter::SLACK];
    let mut bits = BitWriter::new(&mut buffer);
    let (first, blank) = (inputs[0].tick, Input::default());
    bits.golomb(inputs.len() as u32 - 1);
    bits.golomb(baseline.map_or(0, |baseline| first.0 - baseline.tick.0));
    let mut before = baseline.unwrap_or(&blank);
    for (index, &input) in inputs.iter().enumerate() {
        if index == 0 {
            bits.golomb(input.steady);
        } else {
            let between = input.tick.0 - before.tick.0 - 1;
            bits.golomb(input.steady.min(between));
            bits.golomb(between.saturating_sub(input.steady));
        }
        bits.golomb(zigzag(input.view_lag.wrapping_sub(before.view_lag)));
        write_bytes(&mut bits, &input.bytes, &before.bytes);
        before = input;
    }
    out.varint(first.0);
    let length = bits.bits();
    out.extend_from_slice(bits.first(length));
}

pub(crate) fn write_bytes(bits: &mut BitWriter, bytes: &[u8], before: &[u8]) {
    bits.flag(bytes != before);
    if bytes == before {
        return;
    }
    bits.golomb(zigzag(bytes.len() as i32 - before.len() as i32));
    for (index, &byte) in bytes.iter().enumerate() {
        if let Some(&old) = before.get(index) {
            bits.flag(byte != old);
        }
        if before.get(index) != Some(&byte) {
            bits.put(byte.into(), 8);
        }
    }
}

/// The inputs in rising order; none if `baseline` does not have the tick that they build on.
pub(crate) fn read<'a>(
    message: &[u8],
    baseline: impl FnOnce(Tick) -> Option<&'a Input>,
) -> Decoded<Vec<Input>> {
    let mut cursor = Cursor(message);
    let first = Tick(cursor.u32()?);
    let mut bits = BitReader::new(cursor.rest());
    let more = bits.golomb()? as usize;
    if more >= MAX_INPUTS {
        return Err(Fault::Malformed("a packet has too many inputs"));
    }
    let before = match bits.golomb()? {
        0 => Some(Input::default()),
        age => baseline(first - age).cloned(),
    };
    let Some(mut input) = before else {
        return Ok(Vec::new());
    };
    let mut inputs = Vec::with_capacity(more + 1);
    for index in 0..=more {
        input.steady = bits.golomb()?;
        input.tick = match index {
            0 => first,
            _ => input.tick + 1 + input.steady + bits.golomb()?,
        };
        input.view_lag = input.view_lag.wrapping_add(unzigzag(bits.golomb()?));
        if bits.flag()? {
            input.bytes = read_bytes(&mut bits, &input.bytes)?.into();
        }
        inputs.push(input.clone());
    }
    Ok(inputs)
}

pub(crate) fn read_bytes(bits: &mut BitReader, before: &[u8]) -> Decoded<Vec<u8>> {
    let growth = unzigzag(bits.golomb()?) as isize;
    let length = (before.len().checked_add_signed(growth)).filter(|it| *it <= MAX_INPUT_BYTES);
    let length = length.ok_or(Fault::Malformed("an input is too large"))?;
    let mut bytes = Vec::with_capacity(length.min(before.len()));
    for index in 0..length {
        bytes.push(match before.get(index) {
            Some(&old) if !bits.flag()? => old,
            _ => bits.take(8)? as u8,
        });
    }
    Ok(bytes)
}
