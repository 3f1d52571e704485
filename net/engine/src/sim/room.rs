//! The match's room, as far as it outlives a host.

use super::stage::Sim;
use fyrox_naia_core::rooms::{InviteCode, LobbyId, MemberKey, Pass, RoomSecret, RoomSettings};
use serde::{Deserialize, Serialize};
use std::net::SocketAddr;

/// What shows a lobby that the room is this match's.
#[derive(Clone, Copy, Serialize, Deserialize)]
pub(crate) struct RoomClaim {
    pub(crate) lobby: LobbyId,
    pub(crate) code: InviteCode,
    pub(crate) secret: RoomSecret,
}

impl RoomClaim {
    /// For a player who has come by address, and may yet have to follow a successor by key.
    pub(crate) fn pass(&self, key: MemberKey, from: SocketAddr) -> Pass {
        Pass {
            lobby: self.lobby,
            code: self.code,
            ticket: self.secret.ticket(key, from),
        }
    }
}

/// A match with no lobby has one too, so that scripts behave the same in it.
#[derive(Default, Serialize, Deserialize)]
pub(crate) struct RoomState {
    pub(crate) settings: RoomSettings,
    pub(crate) claim: Option<RoomClaim>,
    /// How many successors have taken over.
    pub(crate) generation: u32,
}

impl RoomState {
    /// It is match state, and so passes to the next host.
    pub(crate) fn of(sim: &mut Sim) -> &mut Self {
        sim.match_state.get(sim.local.limits(), &mut sim.log)
    }
}
