//! Where a peer stands.

use fyrox_naia_core::DisconnectReason;

/// Where a peer stands.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Status {
    /// It has not been in a match.
    Offline,
    /// It is joining a server.
    Connecting,
    /// It is loading a level.
    Loading,
    /// It is in a match.
    Playing,
    /// It has lost its server, and is looking for it or for its successor.
    Reconnecting,
    /// Its last match ended, or never began, for this reason.
    Ended(DisconnectReason),
    /// Its player is in a match, where play stands still until everyone has loaded the next level.
    Waiting,
}

impl Status {
    /// Whether the level is in place, be it playing or waiting for others to load it.
    pub(crate) fn is_in_match(&self) -> bool {
        matches!(self, Self::Playing | Self::Waiting)
    }
}
