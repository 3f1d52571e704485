//! What is said about an object, apart from its state.

use crate::ids::{NetId, PlayerId};

/// Who an object belongs to, and what it is.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct ObjectInfo {
    /// The player it belongs to.
    pub owner: Option<PlayerId>,
    /// The player whose input drives it.
    pub controller: Option<PlayerId>,
    /// The engine's own description, passed on unread.
    pub header: Vec<u8>,
}

impl ObjectInfo {
    /// Whether `player` always sees the object, and its owner-only parts.
    pub(crate) fn trusts(&self, player: PlayerId) -> bool {
        self.owner == Some(player) || self.controller == Some(player)
    }
}

/// Who sees an object, besides its owner and its controller.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Interest {
    /// Every player.
    Everyone,
    /// Nobody else.
    OwnerOnly,
    /// Players whose viewpoint comes within this distance, until it is a tenth further away.
    Radius(f32),
    /// The players passed to `Server::set_visible`.
    Listed,
}

/// Bytes for the other side.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Message {
    /// With an object, the message passes only to and from players who see it, and never before
    /// its spawn or after its despawn.
    pub object: Option<NetId>,
    /// Reliable messages arrive once and in order. Others arrive at most once.
    pub reliable: bool,
    /// At most [`Limits::message_bytes`](crate::Limits::message_bytes).
    pub bytes: Vec<u8>,
}
