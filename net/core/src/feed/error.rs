//! Why a feed cannot be played.

use crate::state::codec::Fault;

/// Why a feed cannot be played. Each message follows a file's name and a colon.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
pub enum FeedError {
    /// The file could not be read.
    #[error("{0}")]
    Io(String),
    /// It does not begin as a recording does.
    #[error("it is not a recording")]
    NotARecording,
    /// It is of a later format.
    #[error("it has format {0}, and needs a newer version of the game")]
    Newer(u32),
    /// It has no whole block.
    #[error("it ends before its first second")]
    Empty,
    /// A checksum differs.
    #[error("it is damaged at byte {0}; a copy that is cut off there plays up to the damage")]
    Damaged(u64),
    /// What it holds makes no sense, or is too large.
    #[error("it is damaged: {0}")]
    Malformed(String),
}

impl FeedError {
    pub(super) fn unless(holds: bool, otherwise: &str) -> Result<(), Self> {
        match holds {
            true => Ok(()),
            false => Err(Self::Malformed(otherwise.to_owned())),
        }
    }
}

impl From<std::io::Error> for FeedError {
    fn from(error: std::io::Error) -> Self {
        Self::Io(error.to_string())
    }
}

impl From<Fault> for FeedError {
    fn from(_: Fault) -> Self {
        Self::Malformed("a frame is cut short".to_owned())
    }
}
