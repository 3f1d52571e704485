//! What a program hears of its peer's life.

use super::{ids::PlayerId, player::Player};
use fyrox_naia_core::DisconnectReason;

/// Something that a menu may want to show; see [`Network::subscribe`](crate::Network::subscribe).
///
/// `Connecting`, `Loading`, `Waiting`, `Playing`, `Reconnecting` and `Ended` are phases: each holds
/// until the next. The rest happen within a match.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub enum NetEvent {
    /// This peer is joining a server.
    Connecting {
        /// As it was given to [`Network::join`](crate::Network::join). For a quick match, it is
        /// `a quick match` and then the room's code.
        address: String,
    },
    /// This peer is loading a level. It comes again as the progress grows.
    Loading {
        /// The level's name, or its path if it has none.
        level: String,
        /// The share that has been read of the files known so far, from 0 to 1. It never falls.
        progress: f32,
    },
    /// Play stands still while others load the level. It comes again as they finish.
    Waiting {
        /// Who is awaited, up to the first 16. It is empty while a dedicated server itself loads.
        players: Vec<PlayerId>,
    },
    /// Play begins or goes on.
    Playing {
        /// The level's name, or its path if it has none.
        level: String,
    },
    /// The server is lost, and this peer is looking for it or for its successor.
    Reconnecting {
        /// How it was lost.
        cause: DisconnectReason,
    },
    /// The match is over for this peer, or never began.
    Ended(DisconnectReason),
    /// Nothing has come from the server for a second and a half.
    ServerSilent,
    /// The silent server has been heard again. If it stays silent, another phase follows instead.
    ServerBack,
    /// The match goes on under this player, who may be the local one.
    NewHost(Player),
    /// Someone has joined after this peer did.
    PlayerJoined(Player),
    /// Someone has left for good. A lost connection is only [`Player::connected`] until then.
    PlayerLeft(Player),
}
