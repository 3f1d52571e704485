//! Replicated data that is not a fixed set of numbers.

use super::SessionError;
use super::codec::cursor::varint_bytes;
use crate::limits::Limits;
use serde::{Deserialize, Serialize};

/// A tree of data in a slot. Changing, inserting or removing one element of a list, at any depth,
/// costs about that element on the wire.
#[derive(Clone, Debug, Default, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub enum Value {
    /// Nothing.
    #[default]
    Unit,
    /// A number; small ones are shorter.
    Int(i64),
    /// Bytes, sent whole when any of them changes.
    Bytes(#[serde(with = "serde_bytes")] Vec<u8>),
    /// Other values.
    List(Vec<Value>),
}

impl Value {
    /// The size of the whole value on the wire.
    pub(crate) fn wire_bytes(&self) -> usize {
        match self {
            Self::Unit => 1,
            Self::Int(number) => 1 + varint_bytes(((number << 1) ^ (number >> 63)) as u64),
            Self::Bytes(bytes) => varint_bytes((bytes.len() as u64) << 2) + bytes.len(),
            Self::List(items) => {
                varint_bytes((items.len() as u64) << 2)
                    + items.iter().map(Self::wire_bytes).sum::<usize>()
            }
        }
    }

    fn fits_depth(&self, depth: u32) -> bool {
        match self {
            Self::List(items) => depth > 0 && items.iter().all(|item| item.fits_depth(depth - 1)),
            _ => true,
        }
    }

    pub(crate) fn check(&self, limits: &Limits) -> Result<(), SessionError> {
        if !self.fits_depth(limits.message_depth) {
            return Err(SessionError::TooDeep {
                limit: limits.message_depth,
            });
        }
        SessionError::check_size(self.wire_bytes(), limits.message_bytes)
    }
}
