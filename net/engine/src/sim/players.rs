//! Who is in the match.

use crate::api::{Player, PlayerId};
use std::{collections::BTreeMap, net::SocketAddr};

#[derive(Default)]
pub(crate) struct Players(BTreeMap<PlayerId, Player>);

impl Players {
    pub(crate) fn get(&self, id: PlayerId) -> Option<&Player> {
        self.0.get(&id)
    }

    pub(crate) fn is_computer(&self, id: PlayerId) -> bool {
        self.get(id).is_some_and(|player| player.computer)
    }

    /// In the order of their ids.
    pub(crate) fn iter(&self) -> impl ExactSizeIterator<Item = &Player> {
        self.0.values()
    }

    /// The player, unless that player has left: only someone in the match can own an object.
    pub(crate) fn present(&self, id: Option<PlayerId>) -> Option<PlayerId> {
        id.filter(|id| self.0.contains_key(id))
    }

    /// Adds a player, or replaces what is known of one.
    pub(crate) fn insert(&mut self, player: Player) {
        self.0.insert(player.id, player);
    }

    pub(crate) fn remove(&mut self, id: PlayerId) -> Option<Player> {
        self.0.remove(&id)
    }

    pub(crate) fn set_address(&mut self, id: PlayerId, address: Option<SocketAddr>) {
        if let Some(player) = self.0.get_mut(&id) {
            player.address = address;
        }
    }

    pub(crate) fn set_pings(&mut self, pings: &[(PlayerId, u32)]) {
        for (id, ping_ms) in pings {
            if let Some(player) = self.0.get_mut(id) {
                player.ping_ms = *ping_ms;
            }
        }
    }

    pub(crate) fn set_connected(&mut self, id: PlayerId, connected: bool) -> Option<&Player> {
        let player = self.0.get_mut(&id)?;
        player.connected = connected;
        Some(player)
    }
}
