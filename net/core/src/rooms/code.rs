//! The code that a host gives to friends.

use crate::socket::SocketError;
use serde::{Deserialize, Serialize};
use std::{fmt, str::FromStr};

/// No two of these look alike.
const ALPHABET: &[u8; 25] = b"23456789ACDEFHJKMNPRTVWXY";
/// Letters that are left out, each with what it can only have been taken for.
const MISREAD: [(char, char); 5] = [('B', '8'), ('G', '6'), ('S', '5'), ('U', 'V'), ('Z', '2')];
const LENGTH: usize = 8;

/// The eight letters and digits that name a room.
///
/// Parsing takes any letter case, and ignores spaces and dashes. `{:#}` puts a dash in the middle.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
#[serde(try_from = "String", into = "String")]
pub struct InviteCode([u8; LENGTH]);

impl InviteCode {
    /// The first character stands for the lobby, and the other seven for `number`.
    pub(super) fn new(lobby: u8, mut number: u64) -> Self {
        let base = ALPHABET.len() as u64;
        let mut code = [initial(lobby); LENGTH];
        for character in &mut code[1..] {
            *character = ALPHABET[(number % base) as usize];
            number /= base;
        }
        Self(code)
    }

    pub(super) fn may_be_of(self, lobby: u8) -> bool {
        self.0[0] == initial(lobby)
    }
}

fn initial(lobby: u8) -> u8 {
    ALPHABET[usize::from(lobby) % ALPHABET.len()]
}

/// Chat programs turn a hyphen into other dashes, and add characters of no width.
fn is_separator(character: char) -> bool {
    character.is_whitespace()
        || matches!(
            character,
            '-' | '\u{ad}' | '\u{200b}'..='\u{2015}' | '\u{2212}' | '\u{feff}'
        )
}

impl FromStr for InviteCode {
    type Err = SocketError;

    fn from_str(text: &str) -> Result<Self, SocketError> {
        let read = |typed: char| {
            let upper = typed.to_ascii_uppercase();
            let misread = MISREAD.iter().find(|(seen, _)| *seen == upper);
            let meant = u8::try_from(misread.map_or(upper, |(_, meant)| *meant)).ok();
            meant.filter(|it| ALPHABET.contains(it)).ok_or(typed)
        };
        let typed = Vec::from_iter(text.chars().filter(|it| !is_separator(*it)).map(read));
        let bad = |cause| SocketError::BadCode {
            code: text.to_owned(),
            cause,
        };
        let typed = <[_; LENGTH]>::try_from(typed)
            .map_err(|typed| bad(format!("it has {} characters, not {LENGTH}", typed.len())))?;
        let mut code = [0; LENGTH];
        for (place, character) in code.iter_mut().zip(typed) {
            *place = character.map_err(|wrong| bad(format!("no code has {wrong:?} in it")))?;
        }
        Ok(Self(code))
    }
}

impl fmt::Display for InviteCode {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let mut text = String::from_iter(self.0.map(char::from));
        if f.alternate() {
            text.insert(LENGTH / 2, '-');
        }
        f.pad(&text)
    }
}

impl fmt::Debug for InviteCode {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "InviteCode({self})")
    }
}

impl TryFrom<String> for InviteCode {
    type Error = SocketError;

    fn try_from(text: String) -> Result<Self, SocketError> {
        text.parse()
    }
}

impl From<InviteCode> for String {
    fn from(code: InviteCode) -> Self {
        code.to_string()
    }
}
