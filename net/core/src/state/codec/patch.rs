//! [`Value`]s on the wire, whole or as the difference from an earlier one.

use super::cursor::{Cursor, Put};
use super::{Decoded, Fault};
use crate::state::Value;

// A value starts with `length << 2 | kind`.
const SCALAR: u64 = 0;
const BYTES: u64 = 1;
const LIST: u64 = 2;
/// In a patch only: steps over the old list, each `count << 2 | step`.
const STEPS: u64 = 3;
const INT: u64 = 1 << 2 | SCALAR;

const KEEP: u64 = 0;
const REMOVE: u64 = 1;
const INSERT: u64 = 2;
const EDIT: u64 = 3;
/// Keeps the rest of the list.
const END: u64 = KEEP;

/// How far to look for an element that has shifted. It bounds the time that a diff takes.
const LOOKAHEAD: usize = 8;

fn tag(out: &mut Vec<u8>, count: usize, kind: u64) {
    out.varint((count as u64) << 2 | kind);
}

fn read_tag(cursor: &mut Cursor) -> Decoded<(usize, u64)> {
    let tag = cursor.u32()?;
    Ok((tag as usize >> 2, u64::from(tag & 3)))
}

fn descend(depth: u32) -> Decoded<u32> {
    depth
        .checked_sub(1)
        .ok_or(Fault::OverLimit("message_depth"))
}

/// A whole value is also a patch, one that replaces.
pub(crate) fn write_value(out: &mut Vec<u8>, value: &Value) {
    match value {
        Value::Unit => out.varint(SCALAR),
        Value::Int(number) => {
            out.varint(INT);
            out.signed(*number);
        }
        Value::Bytes(bytes) => {
            tag(out, bytes.len(), BYTES);
            out.extend_from_slice(bytes);
        }
        Value::List(items) => {
            tag(out, items.len(), LIST);
            items.iter().for_each(|item| write_value(out, item));
        }
    }
}

/// `depth` is the nesting still allowed.
pub(crate) fn read_value(cursor: &mut Cursor, depth: u32) -> Decoded<Value> {
    match read_tag(cursor)? {
        (0, SCALAR) => Ok(Value::Unit),
        (1, SCALAR) => Ok(Value::Int(cursor.signed()?)),
        (length, BYTES) => Ok(Value::Bytes(cursor.take(length)?.to_vec())),
        (length, LIST) => {
            let depth = descend(depth)?;
            let mut items = Vec::new();
            for _ in 0..length {
                items.push(read_value(cursor, depth)?);
            }
            Ok(Value::List(items))
        }
        _ => Err(Fault::Malformed("a value is of no known kind")),
    }
}

pub(crate) fn write_patch(out: &mut Vec<u8>, old: &Value, new: &Value) {
    let (Value::List(old), Value::List(items)) = (old, new) else {
        return write_value(out, new);
    };
    let start = out.len();
    out.varint(STEPS);
    write_steps(out, old, items);
    out.varint(END);
    if out.len() - start > new.wire_bytes() {
        out.truncate(start);
        write_value(out, new);
    }
}

fn write_steps(out: &mut Vec<u8>, mut old: &[Value], mut new: &[Value]) {
    let same_tail = old
        .iter()
        .rev()
        .zip(new.iter().rev())
        .take_while(|(a, b)| a == b)
        .count();
    old = &old[..old.len() - same_tail];
    new = &new[..new.len() - same_tail];
    while !old.is_empty() || !new.is_empty() {
        let (step, count) = next_step(old, new);
        tag(out, count, step);
        match step {
            INSERT => new[..count].iter().for_each(|item| write_value(out, item)),
            EDIT => write_patch(out, &old[0], &new[0]),
            _ => {}
        }
        old = &old[if step == INSERT { 0 } else { count }..];
        new = &new[if step == REMOVE { 0 } else { count }..];
    }
}

fn next_step(old: &[Value], new: &[Value]) -> (u64, usize) {
    let same = old.iter().zip(new).take_while(|(a, b)| a == b).count();
    let find = |list: &[Value], item| list.iter().take(LOOKAHEAD).position(|other| other == item);
    match (old, new) {
        _ if same > 0 => (KEEP, same),
        ([], _) => (INSERT, new.len()),
        (_, []) => (REMOVE, old.len()),
        _ if old.get(1) == new.get(1) => (EDIT, 1),
        _ => (find(old, &new[0]).map(|count| (REMOVE, count)))
            .or_else(|| find(new, &old[0]).map(|count| (INSERT, count)))
            .unwrap_or((EDIT, 1)),
    }
}

pub(crate) fn apply_patch(cursor: &mut Cursor, old: Value, depth: u32) -> Decoded<Value> {
    const MISFIT: Fault = Fault::Malformed("a patch does not fit its value");
    if cursor.0.first() != Some(&(STEPS as u8)) {
        return read_value(cursor, depth);
    }
    cursor.byte()?;
    let Value::List(old) = old else {
        return Err(MISFIT);
    };
    let depth = descend(depth)?;
    let mut new = Vec::with_capacity(old.len());
    let mut old = old.into_iter();
    loop {
        let (count, step) = read_tag(cursor)?;
        if (count, step) == (0, END) {
            new.extend(old);
            return Ok(Value::List(new));
        }
        for _ in 0..count {
            match step {
                KEEP => new.push(old.next().ok_or(MISFIT)?),
                REMOVE => drop(old.next().ok_or(MISFIT)?),
                INSERT => new.push(read_value(cursor, depth)?),
                _ => new.push(apply_patch(cursor, old.next().ok_or(MISFIT)?, depth)?),
            }
        }
    }
}
