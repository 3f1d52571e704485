//! A quick match that has not yet found its room.

use super::membership::Membership;
use crate::{
    api::{NetError, Settings},
    schema::Catalog,
};
use fyrox_naia_core::{
    DisconnectReason,
    rooms::{InviteCode, RoomError, RoomFilter},
};

/// After this many rooms have turned it away, the fault is taken to be its own.
const MOST_TRIES: usize = 8;

#[derive(Clone)]
pub(super) struct Quest {
    /// The path of the level to host if there is no room.
    level: String,
    filter: RoomFilter,
    tried: Vec<InviteCode>,
}

impl Quest {
    pub(super) fn new(level: String, filter: RoomFilter) -> Self {
        Self {
            level,
            filter,
            tried: Vec::new(),
        }
    }

    pub(super) fn level(&self) -> &str {
        &self.level
    }

    /// A new member that has begun to ask the lobbies.
    pub(super) fn seek(&self, game: &Catalog, settings: &Settings) -> Result<Membership, NetError> {
        let mut membership = Membership::new(game, settings)?.ok_or(NetError::NoLobby)?;
        let level = game.level_name(&self.level);
        membership.member().seek(level, &self.filter, &self.tried);
        Ok(membership)
    }

    pub(super) fn note_try(&mut self, room: InviteCode) {
        self.tried.push(room);
    }

    /// Whether another room may do better than the one that has failed for this reason.
    pub(super) fn goes_on_after(&self, reason: &DisconnectReason) -> bool {
        use RoomError::{LobbyRefused, LobbyUnreachable};
        let is_lobbys = matches!(
            reason,
            DisconnectReason::Room(LobbyUnreachable(_) | LobbyRefused(_))
        );
        !is_lobbys && self.tried.len() < MOST_TRIES
    }

    /// For a room that the next quick match with the same filter will find.
    pub(super) fn host_settings(&self, own: &Settings) -> Settings {
        let mut settings = own.clone();
        settings.password = None;
        (settings.room.open, settings.room.visible) = (true, true);
        let properties = self.filter.properties.clone();
        settings.room.properties.extend(properties);
        settings
    }
}
