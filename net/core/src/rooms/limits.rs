//! Bounds on what strangers can cost a lobby, and the count of its refusals.

use super::error::RoomError;
use serde::{Deserialize, Serialize};
use std::time::Duration;

const MINUTE: Duration = Duration::from_secs(60);

/// Bounds on what strangers can cost a lobby. Loopback is exempt from those `per_address`.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct LobbyLimits {
    /// Rooms of all games together.
    pub rooms: u32,
    /// Rooms made from one address.
    pub rooms_per_address: u32,
    /// Open connections. A host keeps three, and a guest two.
    pub connections: u32,
    /// Open connections from one address.
    pub connections_per_address: u32,
    /// New connections from one address in a minute.
    pub connections_per_address_per_minute: u32,
    /// Codes of no room, from one address in a minute.
    pub guesses_per_minute: u32,
    /// Requests on one connection in a minute. A list counts as ten.
    pub requests_per_minute: u32,
    /// Bytes in all the texts of one room.
    pub text_bytes: u32,
    /// Bytes that one peer may send through the relay in a second. More is slowed down.
    pub relayed_bytes_per_second: u32,
    /// Bytes through the whole relay in a second, above which no room is made.
    pub total_relayed_bytes_per_second: u32,
}

impl Default for LobbyLimits {
    fn default() -> Self {
        Self {
            rooms: 4_000,
            rooms_per_address: 64,
            connections: 16_000,
            connections_per_address: 256,
            connections_per_address_per_minute: 1_200,
            guesses_per_minute: 10,
            requests_per_minute: 900,
            text_bytes: 1024,
            relayed_bytes_per_second: 1024 * 1024,
            total_relayed_bytes_per_second: 25_000_000,
        }
    }
}

macro_rules! causes {
    ($($cause:ident $name:literal $text:literal,)*) => {
        /// Why a lobby refused something. Most are named after their limit.
        #[derive(Clone, Copy, Debug, PartialEq, Eq)]
        pub enum Cause {
            $(#[doc = $text] $cause,)*
        }

        const CAUSES: &[(&str, &str)] = &[$(($name, $text),)*];
    };
}

causes! {
    Rooms "rooms" "it has too many rooms",
    RoomsPerAddress "rooms_per_address" "too many rooms from your address",
    Connections "connections" "it has too many connections",
    ConnectionsPerAddress "connections_per_address" "too many connections from your address",
    ConnectionRate "connections_per_address_per_minute" "too many new connections",
    Guesses "guesses_per_minute" "too many wrong codes; wait a minute",
    Requests "requests_per_minute" "too many requests; wait a minute",
    Text "text_bytes" "the room's name and properties are too long",
    RelayBusy "total_relayed_bytes_per_second" "its relay is too busy for another room",
    NotHost "not_host" "another host has the room",
    Malformed "malformed" "it cannot read the request",
}

/// How often each [`Cause`] has come up.
#[derive(Clone, Debug, Default)]
pub struct Refusals([u64; CAUSES.len()]);

impl Refusals {
    /// Counts one, and returns what the member is told.
    pub fn count(&mut self, cause: Cause) -> RoomError {
        self.0[cause as usize] += 1;
        RoomError::LobbyRefused(CAUSES[cause as usize].1.to_owned())
    }

    /// Every cause's name and count.
    pub fn iter(&self) -> impl Iterator<Item = (&'static str, u64)> {
        CAUSES.iter().map(|(name, _)| *name).zip(self.0)
    }
}

/// A count that starts over a minute after its first use.
#[derive(Clone, Copy, Debug, Default)]
pub struct PerMinute {
    until: Duration,
    count: u32,
}

impl PerMinute {
    /// The count in the present minute.
    pub fn get(&self, now: Duration) -> u32 {
        if now < self.until { self.count } else { 0 }
    }

    /// Returns the new count.
    pub fn add(&mut self, amount: u32, now: Duration) -> u32 {
        if now >= self.until {
            (self.until, self.count) = (now + MINUTE, 0);
        }
        self.count = self.count.saturating_add(amount);
        self.count
    }
}
