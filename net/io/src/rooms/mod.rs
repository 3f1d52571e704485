//! Rooms over the real network: TLS to a lobby's directory, and iroh between the players.
//!
//! Only links can be read without the feature `rooms`.

mod link;
#[cfg(feature = "rooms")]
mod live;

pub use link::{LobbyAddress, LobbyLink};
#[cfg(feature = "rooms")]
pub use live::{Session, lobby_end, trust};

use fyrox_naia_core::{
    rooms::{Member, messages::Edition},
    socket::{Conditions, SocketError},
};
use std::time::Duration;

/// Whether this build has the feature `rooms`.
pub const SUPPORTED: bool = cfg!(feature = "rooms");

/// What a [`Member`] needs to know.
#[derive(Clone, Debug)]
pub struct MemberSetup {
    /// The only lobbies that it contacts.
    pub link: LobbyLink,
    /// Of the rooms that it finds and makes.
    pub edition: Edition,
    /// For its connections to other members.
    pub conditions: Conditions,
    /// How long its caller lets the other side be silent.
    pub timeout: Duration,
}

/// A member with a new key.
#[cfg(feature = "rooms")]
pub fn member(setup: MemberSetup) -> Result<Box<dyn Member>, SocketError> {
    Ok(Box::new(live::LiveMember::new(setup)?))
}

/// An error that names the missing feature.
#[cfg(not(feature = "rooms"))]
pub fn member(_: MemberSetup) -> Result<Box<dyn Member>, SocketError> {
    let cause = "a lobby needs the cargo feature `rooms` of fyrox-naia";
    Err(SocketError::Setup(cause.to_owned()))
}
