//! Who is in the match.

use crate::api::{NetId, Player, PlayerId};
use fyrox_naia_core::rooms::MemberKey;
use std::{collections::BTreeMap, net::SocketAddr};

#[derive(Default)]
pub(crate) struct Players {
    all: BTreeMap<PlayerId, Player>,
    /// On the server, the objects that scripts have players look from.
    viewpoints: BTreeMap<PlayerId, NetId>,
}

impl Players {
    pub(crate) fn get(&self, id: PlayerId) -> Option<&Player> {
        self.all.get(&id)
    }

    pub(crate) fn is_computer(&self, id: PlayerId) -> bool {
        self.get(id).is_some_and(|player| player.computer)
    }

    /// In the order of their ids.
    pub(crate) fn iter(&self) -> impl ExactSizeIterator<Item = &Player> {
        self.all.values()
    }

    /// The player, unless that player has left: only someone in the match can own an object.
    pub(crate) fn present(&self, id: Option<PlayerId>) -> Option<PlayerId> {
        id.filter(|id| self.all.contains_key(id))
    }

    /// Adds a player, or replaces what is known of one.
    pub(crate) fn insert(&mut self, player: Player) {
        self.all.insert(player.id, player);
    }

    pub(crate) fn remove(&mut self, id: PlayerId) -> Option<Player> {
        self.viewpoints.remove(&id);
        self.all.remove(&id)
    }

    pub(crate) fn viewpoint(&self, id: PlayerId) -> Option<NetId> {
        self.viewpoints.get(&id).copied()
    }

    pub(crate) fn set_viewpoint(&mut self, id: PlayerId, object: Option<NetId>) {
        match self.present(Some(id)).and(object) {
            Some(object) => self.viewpoints.insert(id, object),
            None => self.viewpoints.remove(&id),
        };
    }

    pub(crate) fn set_origin(
        &mut self,
        id: PlayerId,
        address: Option<SocketAddr>,
        key: Option<MemberKey>,
    ) {
        if let Some(player) = self.all.get_mut(&id) {
            (player.address, player.key) = (address, key);
        }
    }

    pub(crate) fn set_pings(&mut self, pings: &[(PlayerId, u32)]) {
        for (id, ping_ms) in pings {
            if let Some(player) = self.all.get_mut(id) {
                player.ping_ms = *ping_ms;
            }
        }
    }

    pub(crate) fn set_connected(&mut self, id: PlayerId, connected: bool) -> Option<&Player> {
        let player = self.all.get_mut(&id)?;
        player.connected = connected;
        Some(player)
    }
}
