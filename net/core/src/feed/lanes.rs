//! The lanes of the objects that have changed in a frame.
//!
//! Each lane is expected to change as it did in the frame before. An object takes the distance from the
//! id before it, then for each eight lanes a mask of those that did otherwise, and by how much.

use super::{Entry, FeedError};
use crate::state::codec::cursor::{Cursor, Put};

const GROUP: usize = u8::BITS as usize;

/// `id_step` is the distance from the id that was written before.
pub(super) fn write(bytes: &mut Vec<u8>, id_step: u32, entry: &Entry, lanes: &[i32]) {
    bytes.varint(id_step);
    let mut mask_at = 0;
    for (index, (lane, expected)) in lanes.iter().zip(entry.expected()).enumerate() {
        if index % GROUP == 0 {
            mask_at = bytes.len();
            bytes.push(0);
        }
        if *lane != expected {
            bytes[mask_at] |= 1 << (index % GROUP);
            bytes.signed(lane.wrapping_sub(expected));
        }
    }
}

/// Each object's id and its new lanes, in the order of the ids.
pub(super) fn read<'a>(
    bytes: &[u8],
    entry: impl Fn(u32) -> Option<&'a Entry>,
) -> Result<Vec<(u32, Vec<i32>)>, FeedError> {
    let (mut cursor, mut moved) = (Cursor(bytes), Vec::<(u32, _)>::new());
    while !cursor.0.is_empty() {
        let (before, step) = (moved.last().map_or(0, |(id, _)| *id), cursor.u32()?);
        let found = before.checked_add(step).filter(|_| step > 0);
        let Some((id, entry)) = found.and_then(|id| Some((id, entry(id)?))) else {
            return Err(FeedError::Malformed("an unknown object moves".to_owned()));
        };
        let mut lanes: Vec<_> = entry.expected().collect();
        for group in lanes.chunks_mut(GROUP) {
            let mask = cursor.byte()?;
            for (bit, lane) in group.iter_mut().enumerate() {
                if mask & 1 << bit != 0 {
                    *lane = lane.wrapping_add(cursor.i32()?);
                }
            }
        }
        moved.push((id, lanes));
    }
    Ok(moved)
}
