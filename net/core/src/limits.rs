//! Bounds on what one peer can cost another.

use serde::{Deserialize, Serialize};

/// Bounds on what one peer can cost another. Each default is above real use.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(default, deny_unknown_fields)]
#[non_exhaustive]
pub struct Limits {
    /// Connected players. A level's `NetworkManager` may set a lower number.
    pub players: u32,
    /// Connections that have not finished joining.
    pub pending_handshakes: u32,
    /// Connections from one IP address. Loopback is exempt.
    pub connections_per_address: u32,
    /// Wrong passwords from one IP address in a minute.
    pub password_guesses_per_minute: u32,
    /// Packets from one player in a second.
    pub packets_per_second: u32,
    /// Bytes from one player in a second.
    pub bytes_per_second: u32,
    /// RPCs and other messages from one player in a second.
    pub rpcs_per_second: u32,
    /// Bytes in one message or replicated value. A client goes by its server's.
    pub message_bytes: u32,
    /// Levels of nesting in one message or replicated value.
    pub message_depth: u32,
    /// Network objects in the match.
    pub objects: u32,
    /// Bytes of reliable data that wait for one peer to acknowledge them.
    pub queue_bytes: u32,
    /// Characters in a player's name; longer names are cut.
    pub name_chars: u32,
}

impl Default for Limits {
    fn default() -> Self {
        Self {
            players: 256,
            pending_handshakes: 256,
            connections_per_address: 32,
            password_guesses_per_minute: 5,
            packets_per_second: 2_000,
            bytes_per_second: 512 * 1024,
            rpcs_per_second: 1_000,
            message_bytes: 1024 * 1024,
            message_depth: 32,
            objects: 100_000,
            queue_bytes: 16 * 1024 * 1024,
            name_chars: 32,
        }
    }
}
