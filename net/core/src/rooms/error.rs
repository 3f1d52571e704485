//! Why a room cannot be joined or listed.

use crate::socket::close::plain_line;
use serde::{Deserialize, Serialize};

/// Why a room cannot be joined or listed. Its `Display` is one line, fit to show to a player.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize, thiserror::Error)]
#[non_exhaustive]
pub enum RoomError {
    /// No room of this game has the code.
    #[error("no such room: the code is wrong, or the match has ended")]
    NoSuchRoom,
    /// Every place is taken.
    #[error("the room is full")]
    Full,
    /// The room takes no more players.
    #[error("the room is closed")]
    Closed,
    /// The room is of this game, but of another version.
    #[error("the room is for another version of the game")]
    OtherVersion,
    /// No lobby of the link answers.
    #[error("lobby unreachable: {0}")]
    LobbyUnreachable(String),
    /// The lobby is at one of its limits, or has given the room to another host.
    #[error("the lobby refused: {0}")]
    LobbyRefused(String),
}

impl RoomError {
    pub(super) fn made_plain(self) -> Self {
        match self {
            Self::LobbyUnreachable(text) => Self::LobbyUnreachable(plain_line(&text)),
            Self::LobbyRefused(text) => Self::LobbyRefused(plain_line(&text)),
            other => other,
        }
    }
}
