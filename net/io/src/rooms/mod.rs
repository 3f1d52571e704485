//! Rooms over the real network: TLS to a lobby's directory, and iroh between the players.
//!
//! Only links can be read without the feature `rooms`.

mod link;
#[cfg(all(feature = "rooms", not(target_arch = "wasm32")))]
mod live;

pub use link::{LobbyAddress, LobbyLink};
#[cfg(all(feature = "rooms", not(target_arch = "wasm32")))]
pub use live::{Session, lobby_end, trust};

use fyrox_naia_core::{
    rooms::{Member, messages::Edition},
    socket::{Conditions, SocketError},
};
use std::time::Duration;

/// Whether this build has the feature `rooms`, which a browser never has.
pub const SUPPORTED: bool = cfg!(all(feature = "rooms", not(target_arch = "wasm32")));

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
#[cfg(all(feature = "rooms", not(target_arch = "wasm32")))]
pub fn member(setup: MemberSetup) -> Result<Box<dyn Member>, SocketError> {
    Ok(Box::new(live::LiveMember::new(setup)?))
}

/// An error that names the missing feature.
#[cfg(not(all(feature = "rooms", not(target_arch = "wasm32"))))]
pub fn member(_: MemberSetup) -> Result<Box<dyn Member>, SocketError> {
    let cause = "a lobby needs the cargo feature `rooms` of fyrox-naia";
    Err(SocketError::Setup(cause.to_owned()))
}
