//! What a frame holds. These types are stored, as MessagePack lists of their fields.
#![allow(
    missing_docs,
    reason = "docs/recording-format.md describes every field"
)]

use super::{FeedError, blocks::checksum};
use crate::{Limits, pack, state::Value};
use serde::{Deserialize, Serialize, de::DeserializeOwned};
use serde_bytes::ByteBuf;
use std::time::Duration;

/// A key frame of 100,000 simple objects fits.
pub const MAX_FRAME_BYTES: usize = 8 * 1024 * 1024;
/// Each level of a [`Value`] takes two.
const MAX_DEPTH: u32 = 136;

/// What has changed since the frame before.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Frame {
    pub tick: u32,
    /// With one, nothing is left of the frames before.
    pub setting: Option<Box<Setting>>,
    /// They are numbered in the order in which they come.
    pub kinds: Vec<Kind>,
    pub spawns: Vec<Spawn>,
    pub headers: Vec<(u32, Header)>,
    /// See `lanes.rs`.
    pub lanes: ByteBuf,
    /// The object, the slot's index and its value.
    pub slots: Vec<(u32, u32, Value)>,
    pub events: Vec<Event>,
    pub despawns: Vec<u32>,
}

/// What holds from one cut to the next.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Setting {
    pub level: String,
    pub tick_rate: u32,
    pub seed: u64,
    /// One tick, and its time in the feed.
    pub start_tick: u32,
    pub start_micros: u64,
}

/// A prefab, or an object that was built in the level.
#[derive(Clone, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub struct Kind {
    pub name: String,
    /// The path of a prefab that the level lists.
    pub file: Option<String>,
    pub parts: Vec<Part>,
    /// What its scripts handle on clients.
    pub calls: Vec<String>,
}

/// One observed thing. With no lanes, it has a slot.
#[derive(Clone, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub struct Part {
    pub label: String,
    /// Says what its numbers mean.
    pub shape: String,
    pub lanes: u16,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Spawn {
    pub id: u32,
    pub kind: u32,
    pub placed: Option<Placed>,
    pub header: Header,
    pub lanes: Vec<i32>,
    /// In a key frame, how much each lane changed in the frame before. Empty if none did.
    pub steps: Vec<i32>,
    pub slots: Vec<Value>,
}

/// Which of the level's objects it is, by two marks that outlast edits to the level.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub struct Placed {
    /// From the id that the editor keeps for its root.
    pub id: u64,
    /// From its root's name, for a level that is generated, and so gets new ids.
    pub name: u32,
}

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Header {
    pub owner: Option<u32>,
    /// `None` for the owner.
    pub controller: Option<Controller>,
    pub attachment: Option<Box<Attachment>>,
    pub pose: Option<[f32; 7]>,
    pub data: ByteBuf,
}

#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub enum Controller {
    Player(u32),
    Bot,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Attachment {
    pub carrier: u32,
    pub node: String,
    pub offset: [f32; 7],
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub enum Event {
    /// A player has joined, or changed.
    #[serde(rename = "p")]
    Player(Player),
    #[serde(rename = "q")]
    Left(u32),
    #[serde(rename = "w")]
    Pause(Pause),
    #[serde(rename = "t")]
    Chat(ChatLine),
    #[serde(rename = "m")]
    Marker(String),
    #[serde(rename = "c")]
    Call(Call),
    /// Its kind, its position in millimetres, and its quaternion in 4,096ths.
    #[serde(rename = "e")]
    Effect(u32, [i32; 7]),
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Player {
    pub id: u32,
    pub name: String,
    pub connected: bool,
    pub computer: bool,
    pub ping_ms: u32,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Pause {
    pub waiting: bool,
    pub stopped_at: u32,
    pub skipped: u32,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct ChatLine {
    pub from: Option<u32>,
    pub name: String,
    pub text: String,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Call {
    pub object: u32,
    /// Among the calls of the object's kind.
    pub call: u32,
    /// The one player that it is for, or the one that it is not for.
    pub only: Option<u32>,
    pub except: Option<u32>,
    pub argument: ByteBuf,
}

impl Frame {
    pub fn encode(&self) -> Result<Vec<u8>, FeedError> {
        let bytes = encode(self);
        FeedError::unless(bytes.len() <= MAX_FRAME_BYTES, "a frame is over 8 MiB")?;
        Ok(bytes)
    }

    pub fn decode(bytes: &[u8]) -> Result<Self, FeedError> {
        decode(bytes)
    }
}

impl Setting {
    /// The time of a tick in the feed.
    pub fn time_of(&self, tick: u32) -> Duration {
        let ticks = Duration::from_secs(tick.saturating_sub(self.start_tick).into());
        Duration::from_micros(self.start_micros) + ticks / self.tick_rate.max(1)
    }

    /// Makes `tick` come one tick after the time `last`, or else begin the feed.
    pub(super) fn start_after(&mut self, last: Option<Duration>, tick: u32) {
        let start = last.map(|last| last + Duration::from_secs(1) / self.tick_rate.max(1));
        (self.start_tick, self.start_micros) = (tick, start.unwrap_or_default().as_micros() as u64);
    }
}

impl Placed {
    /// For the object that has `namesakes` of the same name before it.
    pub fn new(id: u64, name: &str, namesakes: usize) -> Self {
        let sum = checksum(format!("{name} {namesakes}").as_bytes());
        let name = u32::from_le_bytes(sum);
        Self { id, name }
    }
}

impl Kind {
    pub(super) fn lane_count(&self) -> usize {
        self.parts.iter().map(|part| usize::from(part.lanes)).sum()
    }

    pub(super) fn slot_count(&self) -> usize {
        self.parts.iter().filter(|part| part.lanes == 0).count()
    }
}

/// The feed's own types always serialise.
pub(super) fn encode(value: &impl Serialize) -> Vec<u8> {
    pack::encode(value).unwrap_or_default()
}

pub(super) fn decode<T: DeserializeOwned>(bytes: &[u8]) -> Result<T, FeedError> {
    let limits = Limits {
        message_bytes: MAX_FRAME_BYTES as u32,
        message_depth: MAX_DEPTH,
        ..Limits::default()
    };
    pack::decode(bytes, &limits).map_err(|error| FeedError::Malformed(error.to_string()))
}
