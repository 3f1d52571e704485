//! Rooms: matches that a lobby knows by an invite code.
//!
//! This has the lobby's [`Directory`] and its messages, with no sockets and no clock. A game reaches
//! a lobby through a [`Member`], which `fyrox-naia-io` provides.

mod code;
mod directory;
mod entry;
mod error;
pub mod fuzz;
mod keys;
mod limits;
mod member;
pub mod messages;
mod room;

pub use code::InviteCode;
pub use directory::{Directory, Visitor};
pub use error::RoomError;
pub use keys::{LobbyId, LobbyKey, MemberKey, Pass, RoomSecret, Ticket};
pub use limits::{Cause, LobbyLimits, PerMinute, Refusals};
pub use member::{CHANGING_HOSTS, Member, NOT_HOSTING, QuickMatch, Standing};
pub use room::{Room, RoomFilter, RoomSettings};
