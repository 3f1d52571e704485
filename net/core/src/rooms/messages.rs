//! What a member and a lobby say. After the member's [`Hello`], each [`Request`] gets one [`Answer`].
//!
//! One lobby serves games of many releases, so a change here needs a new [`PROTOCOL`] beside this one.

use super::{
    code::InviteCode,
    error::RoomError,
    keys::{MemberKey, Pass, RoomSecret},
    room::{Room, RoomFilter, RoomSettings},
};
use crate::{
    Limits,
    pack::{self, PackError},
};
use serde::{Deserialize, Serialize, de::DeserializeOwned};
use std::time::Duration;

/// The name that TLS agrees on for the directory.
pub const PROTOCOL: &[u8] = b"fyrox-naia-lobby/1";
/// A host repeats its [`Hold`] this often.
pub const HEARTBEAT: Duration = Duration::from_secs(2);
/// A lobby ends a connection that has asked nothing for this long.
pub const LONGEST_SILENCE: Duration = Duration::from_secs(8);
/// The most bytes in a member's message.
pub const MOST_REQUEST_BYTES: usize = 16 * 1024;
/// The most bytes in a lobby's message.
pub const MOST_ANSWER_BYTES: usize = u16::MAX as usize;
/// The most of [`Holding::seated`] that count.
pub const MOST_SEATED: usize = 64;

/// Our own types always serialise.
pub fn encode(message: &impl Serialize) -> Vec<u8> {
    pack::encode(message).unwrap_or_default()
}

/// Decodes bytes from the network.
pub fn decode<T: DeserializeOwned>(bytes: &[u8]) -> Result<T, PackError> {
    pack::decode(bytes, &Limits::default())
}

/// A member's first message.
#[derive(Serialize, Deserialize)]
pub struct Hello {
    /// Who it is.
    pub key: MemberKey,
    /// By that key, of a secret of this TLS connection, so that it is of no use in another.
    #[serde(with = "serde_bytes")]
    pub signature: [u8; 64],
}

/// Rooms of one edition are kept apart from all others.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct Edition {
    /// The game's name.
    pub game: String,
    /// The game's own version.
    pub version: String,
    /// The version of the messages between its peers.
    pub protocol: u32,
}

/// What a host says of its room.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Holding {
    /// The name of the host or server.
    pub name: String,
    /// The level's name.
    pub level: String,
    /// The places taken.
    pub players: u32,
    /// All places. `None` while nobody can join yet.
    pub capacity: Option<u32>,
    /// Whether it needs a password.
    pub locked: bool,
    /// What the game has decided.
    pub settings: RoomSettings,
    /// How many successors have taken over for good. A later generation wins the room.
    pub generation: u32,
    /// Who may take the room over. `None` from a host that may yet step down.
    pub successors: Option<Vec<MemberKey>>,
    /// How long a successor may take to claim the room after this host has gone.
    pub handover: Duration,
    /// The tags of the newest players, whose reservations have now been taken up.
    pub seated: Vec<u32>,
}

/// Makes a room, changes it, keeps it alive or takes it over.
#[derive(Clone, Serialize, Deserialize)]
pub struct Hold {
    /// The room's edition.
    pub edition: Edition,
    /// The room's secret.
    pub secret: RoomSecret,
    /// The room's present state.
    pub holding: Holding,
}

/// Reserves a place in any room that will do.
#[derive(Clone, Serialize, Deserialize)]
pub struct Quick {
    /// The member's edition.
    pub edition: Edition,
    /// Which rooms will do.
    pub filter: RoomFilter,
    /// Rooms that have turned the member away.
    pub avoid: Vec<InviteCode>,
    /// Whether to wait for a room whose host is still loading.
    pub patient: bool,
    /// The level and the secret of the room to make if there is none.
    pub or_host: Option<(String, RoomSecret)>,
}

/// From a member.
#[derive(Clone, Serialize, Deserialize)]
pub enum Request {
    /// Gets [`Answer::Held`] or [`Answer::Taken`].
    Hold(Hold),
    /// Gets [`Answer::Found`] or [`Answer::Wait`].
    Find(Edition, InviteCode),
    /// Gets any answer of those two.
    Quick(Quick),
    /// Gets [`Answer::Rooms`].
    List(Edition, RoomFilter),
}

/// From a lobby.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub enum Answer {
    /// The member is the room's host. With an error, the lobby has taken all but the texts.
    Held(Pass, Option<RoomError>),
    /// The secret gives the code of another room.
    Taken,
    /// The room's host is this member.
    Found(MemberKey, Pass),
    /// The room's host is loading or changing. Ask again.
    Wait,
    /// Those that can be joined come first, and of those the fullest.
    Rooms(Vec<Room>),
    /// Any request may get this.
    Refused(RoomError),
}

impl Answer {
    /// Decodes it, with its texts made into plain lines.
    pub fn decode(bytes: &[u8]) -> Result<Self, PackError> {
        Ok(match decode(bytes)? {
            Self::Rooms(rooms) => Self::Rooms(rooms.into_iter().map(Room::made_plain).collect()),
            Self::Refused(error) => Self::Refused(error.made_plain()),
            Self::Held(pass, error) => Self::Held(pass, error.map(RoomError::made_plain)),
            other => other,
        })
    }
}
