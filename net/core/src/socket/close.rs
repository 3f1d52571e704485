//! A [`DisconnectReason`] as the code and text of a QUIC close.

use crate::{
    disconnect::DisconnectReason::{self, *},
    rooms::RoomError,
};

/// The text must fit one packet beside QUIC's own fields.
const MAX_TEXT_BYTES: usize = 900;

/// The code, and the text cut to fit.
pub fn encode(reason: &DisconnectReason) -> (u32, &[u8]) {
    let (code, text) = match reason {
        // 0 is also what quinn sends for the handshakes that a stopping server drops.
        ServerClosed => (0, ""),
        Left => (1, ""),
        TimedOut => (2, ""),
        Unreachable(text) => (3, text.as_str()),
        Refused(text) => (4, text.as_str()),
        Kicked(text) => (5, text.as_str()),
        Mismatch(text) => (6, text.as_str()),
        Malformed(text) => (7, text.as_str()),
        OverLimit(text) => (8, text.as_str()),
        Failed(text) => (9, text.as_str()),
        Room(RoomError::Closed) => (10, ""),
        // The others come from a lobby, and pass between no peers.
        Room(_) => (9, "the room cannot be joined"),
    };
    let end = text.floor_char_boundary(MAX_TEXT_BYTES);
    (code, &text.as_bytes()[..end])
}

/// The reason that a peer gave, with its text made plain.
pub fn decode(code: u64, text: &[u8]) -> DisconnectReason {
    let text = plain_line(&String::from_utf8_lossy(text));
    match code {
        0 => ServerClosed,
        1 => Left,
        2 => TimedOut,
        3 => Unreachable(text),
        4 => Refused(text),
        5 => Kicked(text),
        6 => Mismatch(text),
        7 => Malformed(text),
        8 => OverLimit(text),
        10 => Room(RoomError::Closed),
        _ => Failed(text),
    }
}

/// A peer's text ends up in logs and terminals, so it may not break lines or carry escapes.
pub fn plain_line(text: &str) -> String {
    let steers = |c: char| matches!(c, '\u{2028}'..='\u{202e}' | '\u{2066}'..='\u{2069}');
    text.replace(|c: char| c.is_control() || steers(c), " ")
}
