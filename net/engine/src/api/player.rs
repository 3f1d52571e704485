//! Players, and who gives an object its input.

use super::ids::PlayerId;
use fyrox_naia_core::{Limits, pack, rooms::MemberKey};
use serde::{Deserialize, Serialize, de::DeserializeOwned};
use std::net::SocketAddr;

/// Someone in the match.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct Player {
    /// Never reused in a match.
    pub id: PlayerId,
    /// One line of plain text, in any script.
    pub name: String,
    /// False while the server keeps this player's place after a lost connection.
    pub connected: bool,
    /// Whether the server plays for it, after [`add_computer_player`](crate::NetContext::add_computer_player).
    pub computer: bool,
    /// The round trip to the server in milliseconds, to about 10%. Zero for the host, and until measured.
    pub ping_ms: u32,
    /// Whether it only asks to watch. Scripts meet such a one in [`admit`](crate::NetScript::admit) alone.
    pub spectator: bool,
    pub(crate) payload: Vec<u8>,
    pub(crate) address: Option<SocketAddr>,
    pub(crate) key: Option<MemberKey>,
}

impl Player {
    /// A connected person, of whom nothing else is known.
    pub(crate) fn new(id: PlayerId, name: String) -> Self {
        Self {
            id,
            name,
            connected: true,
            computer: false,
            ping_ms: 0,
            spectator: false,
            payload: Vec::new(),
            address: None,
            key: None,
        }
    }

    /// What the player joined with (see [`Settings::set_payload`](crate::Settings::set_payload)).
    /// `None` off the server, or when it is not a `T`.
    pub fn payload<T: DeserializeOwned>(&self) -> Option<T> {
        pack::decode(&self.payload, &Limits::default()).ok()
    }

    /// Where the player last connected from. `None` off the server, for the host's own player, and on
    /// a transport with no addresses. For a player who came by an invite code, it is where the lobby saw it.
    pub fn address(&self) -> Option<SocketAddr> {
        self.address
    }
}

/// Who gives an object its input.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[non_exhaustive]
pub enum Controller {
    /// Whoever owns it. With no owner, the input is neutral.
    #[default]
    Owner,
    /// A player who need not own it, such as a gunner.
    Player(PlayerId),
    /// The server, through [`NetScript::bot`](crate::NetScript::bot).
    Bot,
}

/// Cuts a name or a reason to length and removes what could break a line of a log or reorder the
/// text around it. Joiners stay, since several scripts and emoji need them, but text that shows nothing is empty.
pub(crate) fn plain_text(text: &str, max_chars: usize) -> String {
    let breaks_layout =
        |c: char| c.is_control() || matches!(c, '\u{2028}'..='\u{202e}' | '\u{2066}'..='\u{2069}');
    let kept: String = text
        .trim()
        .chars()
        .filter(|c| !breaks_layout(*c))
        .take(max_chars)
        .collect();
    let is_blank = |c: char| {
        c.is_whitespace()
            || matches!(
                c,
                '\u{200b}'..='\u{200f}' | '\u{2060}' | '\u{3164}' | '\u{feff}'
            )
    };
    if kept.chars().all(is_blank) {
        return String::new();
    }
    kept.trim().to_owned()
}
