//! Unreliable messages that are larger than a packet.

use crate::state::codec::cursor::{Cursor, Put};
use crate::state::codec::{Decoded, Fault};
use std::collections::{BTreeMap, VecDeque};

/// The most that a fragment's header takes.
pub(super) const HEADER_BYTES: usize = 9;
/// Unreliable messages being put together at once. The one longest untouched gives way, as it has lost a part.
const OPEN_MESSAGES: usize = 4;

/// Each fragment is the message's number, its own index, whether it is the last, and `size` bytes.
pub(super) fn split(number: u32, message: &[u8], size: usize) -> impl Iterator<Item = Vec<u8>> {
    let last = (message.len() - 1) / size;
    message.chunks(size).enumerate().map(move |(index, bytes)| {
        let mut fragment = Vec::with_capacity(HEADER_BYTES + bytes.len());
        fragment.varint(number);
        fragment.count(index << 1 | usize::from(index == last));
        fragment.extend_from_slice(bytes);
        fragment
    })
}

#[derive(Default)]
struct Partial {
    number: u32,
    parts: BTreeMap<usize, Vec<u8>>,
    count: Option<usize>,
}

#[derive(Default)]
pub(super) struct Reassembly {
    open: VecDeque<Partial>,
}

impl Reassembly {
    /// Returns the message that this fragment completes.
    pub(super) fn insert(
        &mut self,
        fragment: &[u8],
        size: usize,
        max_bytes: usize,
    ) -> Decoded<Option<Vec<u8>>> {
        let mut cursor = Cursor(fragment);
        let (number, place) = (cursor.u32()?, cursor.count()?);
        let (index, last) = (place >> 1, place & 1 == 1);
        if index > max_bytes / size {
            return Err(Fault::OverLimit("message_bytes"));
        }
        let found = self
            .open
            .iter()
            .position(|partial| partial.number == number);
        let mut partial = found
            .and_then(|at| self.open.remove(at))
            .unwrap_or(Partial {
                number,
                ..Partial::default()
            });
        partial.parts.insert(index, cursor.rest().to_vec());
        if last {
            partial.count = Some(index + 1);
        }
        if partial.count == Some(partial.parts.len()) {
            return Ok(Some(partial.parts.into_values().flatten().collect()));
        }
        self.open.truncate(OPEN_MESSAGES - 1);
        self.open.push_front(partial);
        Ok(None)
    }
}
