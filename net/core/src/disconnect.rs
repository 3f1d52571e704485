//! Why a connection ended.

use crate::rooms::RoomError;
use serde::{Deserialize, Serialize};

/// Why a connection ended or never began. Its `Display` is one line, fit to show to a player.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize, thiserror::Error)]
#[non_exhaustive]
pub enum DisconnectReason {
    /// The player chose to leave.
    #[error("left the game")]
    Left,
    /// The server stopped.
    #[error("the server closed the game")]
    ServerClosed,
    /// The other side was silent for longer than the timeout.
    #[error("the connection timed out")]
    TimedOut,
    /// No connection could be made.
    #[error("cannot reach the server: {0}")]
    Unreachable(String),
    /// The server or the game turned the player away.
    #[error("the server refused to let you in: {0}")]
    Refused(String),
    /// The game removed the player.
    #[error("removed from the game: {0}")]
    Kicked(String),
    /// The two builds cannot play together.
    #[error("this build differs from the server's: {0}")]
    Mismatch(String),
    /// The other side sent something that the protocol does not allow.
    #[error("malformed data: {0}")]
    Malformed(String),
    /// One of the [`Limits`](crate::Limits) was passed.
    #[error("over a limit: {0}")]
    OverLimit(String),
    /// This peer could not go on, for example because an asset is damaged.
    #[error("{0}")]
    Failed(String),
    /// The room of an invite code or a quick match cannot be joined.
    #[error(transparent)]
    Room(#[from] RoomError),
}
