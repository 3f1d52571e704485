//! A peer's dealings with lobbies, for one match.

use super::{
    code::InviteCode,
    error::RoomError,
    keys::{MemberKey, Pass, RoomSecret},
    messages::Holding,
    room::{Room, RoomFilter},
};
use crate::socket::{ClientSocket, ServerSocket};

/// How a player who could take over as host answers a connection until then.
pub const NOT_HOSTING: &str = "this player is not hosting";

/// How a newcomer is put off while no host has settled. It then asks again.
pub const CHANGING_HOSTS: &str = "the match is changing hosts";

/// Where a member stands with its room.
#[derive(Clone)]
pub struct Standing {
    /// Once it has found, entered or made a room. It has only one in its life.
    pub pass: Option<Pass>,
    /// The host that the room's code last led to.
    pub host: Option<MemberKey>,
    /// Of the room that it holds, or would make.
    pub secret: RoomSecret,
    /// Whether the room has ever been ready for guests under this member.
    pub has_opened: bool,
    /// Why the lobby does not have the room as it was last given to [`Member::hold`].
    pub problem: Option<RoomError>,
}

/// What a quick match is to do.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum QuickMatch {
    /// A place is reserved in this room.
    Join(InviteCode),
    /// The lobby has made a room, and others wait for its host.
    Host,
}

/// A peer's dealings with lobbies, for one match. No method blocks, and it contacts nobody until one
/// needs to. Dropping it ends all that it has started, waiting at most a second.
pub trait Member: Send {
    /// What others dial it by.
    fn key(&self) -> MemberKey;

    /// Where it stands.
    fn standing(&self) -> Standing;

    /// Becomes reachable in the room of a match that it has joined by address. Nothing happens if the
    /// room's lobby is not in its own link.
    fn enter(&mut self, pass: Pass);

    /// Connects to whoever hosts the room.
    fn dial_room(&mut self, code: InviteCode) -> Box<dyn ClientSocket>;

    /// Connects to another member of its room.
    fn dial(&mut self, member: MemberKey) -> Box<dyn ClientSocket>;

    /// Keeps a path open to these members, so that it can dial them even if the lobby has gone.
    fn keep_in_touch(&mut self, members: &[MemberKey]);

    /// A socket that takes the room's guests as well as those of `plain`. A successor gives the secret.
    fn listen(
        &mut self,
        inherited: Option<RoomSecret>,
        plain: Box<dyn ServerSocket>,
    ) -> Box<dyn ServerSocket>;

    /// Keeps the room at a lobby in this state, or gives it up.
    fn hold(&mut self, holding: Option<Holding>);

    /// Starts to look for a room to join, or else makes one in `level`.
    fn seek(&mut self, level: &str, filter: &RoomFilter, avoid: &[InviteCode]);

    /// The result of [`seek`](Self::seek), once.
    fn take_found(&mut self) -> Option<Result<QuickMatch, RoomError>>;

    /// Starts to keep [`rooms`](Self::rooms) up to date.
    fn browse(&mut self, filter: &RoomFilter);

    /// The newest list, or `None` before the first.
    fn rooms(&self) -> Option<Result<Vec<Room>, RoomError>>;
}
