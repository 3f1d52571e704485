//! What the editor and the instances that it starts say to each other, as lines of JSON after
//! [`PREFIX`]. Both are built from one checkout, so this is internal.
#![allow(missing_docs, reason = "it is hidden, and the names say it")]

use super::{
    ids::{NetId, PlayerId},
    pose::Pose,
};
use serde::{Deserialize, Serialize};

/// The flag that makes an instance speak this.
pub const FLAG: &str = "--editor-link";
pub const PREFIX: &str = "@editor ";

/// To an instance's standard input.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub enum Order {
    Conditions {
        latency_ms: u32,
        jitter_ms: u32,
        loss_percent: u32,
    },
    /// These files have been saved.
    Reload(Vec<String>),
}

/// From an instance's standard output, ten times a second.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub struct Glimpse {
    /// From the one that serves.
    pub served: Option<Served>,
    pub player: Option<PlayerId>,
    /// Of its connection, both ways.
    pub cost: Cost,
    /// What it has been sent of each object, and how often it has mispredicted that.
    pub objects: Vec<(NetId, Cost)>,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Cost {
    pub bytes_per_second: u64,
    pub rollbacks: u64,
}

#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub struct Served {
    pub level: String,
    /// Each one's id, name and ping in milliseconds.
    pub players: Vec<(PlayerId, String, u32)>,
    /// The first few hundred of `object_count`.
    pub objects: Vec<Object>,
    pub object_count: usize,
}

#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Object {
    pub id: NetId,
    pub name: String,
    /// Its prefab, or the level that it was built in.
    pub file: String,
    pub owner: Option<PlayerId>,
    pub authority: String,
    pub prediction: String,
    pub fields: Vec<(String, String)>,
    pub pose: Pose,
    /// The least and the greatest corner of what it draws, from its pose.
    pub bounds: [[f32; 3]; 2],
}

/// A message as a line, without its end.
pub fn write(message: &impl Serialize) -> String {
    format!(
        "{PREFIX}{}",
        serde_json::to_string(message).unwrap_or_default()
    )
}

/// `None` for any other line.
pub fn read<T: serde::de::DeserializeOwned>(line: &str) -> Option<T> {
    serde_json::from_str(line.strip_prefix(PREFIX)?).ok()
}
