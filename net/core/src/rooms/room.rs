//! A room as a game sees it.

use super::code::InviteCode;
use crate::socket::close::plain_line;
use serde::{Deserialize, Serialize};
use std::collections::BTreeMap;

/// What a game decides about its room.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct RoomSettings {
    /// Whether newcomers may join, by code or by address. A player whose place is kept always may.
    pub open: bool,
    /// Whether lists and quick matches find it. Otherwise only its code does.
    pub visible: bool,
    /// The game's own facts, such as a mode or a region, for lists to show and filters to match.
    pub properties: BTreeMap<String, String>,
}

impl Default for RoomSettings {
    fn default() -> Self {
        Self {
            open: true,
            visible: false,
            properties: BTreeMap::new(),
        }
    }
}

/// A room in a list. Its texts are other players', and have been made into plain lines.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct Room {
    /// What to join it by.
    pub code: InviteCode,
    /// The name of its host or server.
    pub name: String,
    /// The level's name, or its path if it has none.
    pub level: String,
    /// The places taken, with those of computer players and those kept for lost players.
    pub players: u32,
    /// All places.
    pub capacity: u32,
    /// Whether it needs a password.
    pub locked: bool,
    /// See [`RoomSettings::open`].
    pub open: bool,
    /// See [`RoomSettings::properties`].
    pub properties: BTreeMap<String, String>,
}

impl Room {
    pub(super) fn made_plain(self) -> Self {
        let plain = |(name, value): (&String, &String)| (plain_line(name), plain_line(value));
        Self {
            name: plain_line(&self.name),
            level: plain_line(&self.level),
            properties: self.properties.iter().map(plain).collect(),
            ..self
        }
    }
}

/// Which rooms a list or a quick match takes. The default takes all.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct RoomFilter {
    /// The level that a room must be in.
    pub level: Option<String>,
    /// The properties that a room must have, with these values.
    pub properties: BTreeMap<String, String>,
}

impl RoomFilter {
    /// Takes only rooms that are in the level of this name.
    #[must_use]
    pub fn with_level(mut self, level: impl Into<String>) -> Self {
        self.level = Some(level.into());
        self
    }

    /// Takes only rooms whose property has this value.
    #[must_use]
    pub fn with_property(mut self, name: impl Into<String>, value: impl Into<String>) -> Self {
        self.properties.insert(name.into(), value.into());
        self
    }

    pub(super) fn takes(&self, level: &str, settings: &RoomSettings) -> bool {
        let has = |(name, value)| settings.properties.get(name) == Some(value);
        self.level.as_ref().is_none_or(|wanted| wanted == level) && self.properties.iter().all(has)
    }
}
