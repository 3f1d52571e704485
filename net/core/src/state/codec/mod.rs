//! Everything that turns state into bytes and back. `docs/wire-format.md` describes the result.

pub(crate) mod bits;
pub(crate) mod cursor;
pub(crate) mod event;
pub(crate) mod inputs;
pub(crate) mod model;
pub(crate) mod patch;
pub(crate) mod record;
mod rice;
pub(crate) mod unreliable;
pub(crate) mod welcome;

use crate::disconnect::DisconnectReason;

/// What was wrong with bytes from the other side.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Fault {
    Malformed(&'static str),
    /// Names the field of [`Limits`](crate::Limits) that was passed.
    OverLimit(&'static str),
}

pub(crate) type Decoded<T> = Result<T, Fault>;

impl From<Fault> for DisconnectReason {
    fn from(fault: Fault) -> Self {
        match fault {
            Fault::Malformed(what) => Self::Malformed(what.into()),
            Fault::OverLimit(limit) => Self::OverLimit(limit.into()),
        }
    }
}
