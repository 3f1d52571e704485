//! The list of a game's public rooms.

use super::membership::new_member;
use crate::{
    api::{NetError, Settings},
    schema::Catalog,
};
use fyrox_naia_core::rooms::{Member, Room, RoomError, RoomFilter};

/// Asks the lobbies for their visible rooms every two seconds, for as long as it exists. It comes from
/// [`Network::browse_rooms`](crate::Network::browse_rooms).
pub struct RoomBrowser(Box<dyn Member>);

impl RoomBrowser {
    pub(super) fn start(
        game: &Catalog,
        settings: &Settings,
        filter: &RoomFilter,
    ) -> Result<Self, NetError> {
        let mut member = new_member(game, settings)?.ok_or(NetError::NoLobby)?;
        member.browse(filter);
        Ok(Self(member))
    }

    /// The newest list, or `None` before the first. Each lobby gives up to 100 rooms: first those that
    /// can be joined, and of those the fullest. It is an error only if no lobby answers.
    pub fn rooms(&self) -> Option<Result<Vec<Room>, RoomError>> {
        self.0.rooms()
    }
}
