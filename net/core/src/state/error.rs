//! Why a session refused a call.

use crate::ids::{NetId, PlayerId};

/// Why a session refused a call. Nothing has changed when one is returned.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[non_exhaustive]
#[allow(missing_docs, reason = "each message says what its fields are")]
pub enum SessionError {
    #[error("{bytes} bytes is over the limit of {limit} for one message or value (message_bytes)")]
    TooLarge { bytes: usize, limit: u32 },
    #[error("the value is nested more than {limit} levels deep (message_depth)")]
    TooDeep { limit: u32 },
    #[error("the match already has {limit} network objects (objects)")]
    TooManyObjects { limit: u32 },
    #[error(
        "an object can have {} observed numbers, not {lanes}",
        super::MAX_LANES
    )]
    TooManyLanes { lanes: usize },
    #[error("object {0} already exists")]
    DuplicateObject(NetId),
    #[error("there is no object {0}")]
    UnknownObject(NetId),
    #[error("the lanes or slots given for object {0} do not match its layout")]
    LayoutMismatch(NetId),
    #[error("player {0} is not connected")]
    UnknownPlayer(PlayerId),
    #[error("not connected to a server")]
    NotConnected,
}

impl SessionError {
    pub(crate) fn check_size(bytes: usize, limit: u32) -> Result<(), Self> {
        if bytes > limit as usize {
            return Err(Self::TooLarge { bytes, limit });
        }
        Ok(())
    }
}
