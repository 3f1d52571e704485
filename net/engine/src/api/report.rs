//! One peer's view of the match, as data.

use super::ids::{NetId, PlayerId};
use fyrox_naia_core::{Tick, rooms::InviteCode};
use serde::{Deserialize, Serialize};
use std::{collections::BTreeMap, time::Duration};

/// What a peer is in its match.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
#[non_exhaustive]
pub enum Role {
    /// A server with no player of its own.
    Server,
    /// A server with a local player.
    Host,
    /// A player on someone else's server.
    Client,
    /// It watches someone else's server, or a recording.
    Spectator,
}

/// The way that a connection's packets take.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
#[non_exhaustive]
pub enum NetPath {
    /// Straight from one peer to the other.
    Direct,
    /// Through a lobby's relay, which cannot read them.
    Relayed,
}

/// One peer's view of the match. `--report` writes it as JSON.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct Report {
    /// What this peer is now.
    pub role: Role,
    /// The level's name, or its path if it has none.
    pub level: String,
    /// The last tick that this peer simulated.
    pub tick: Tick,
    /// The local player.
    pub you: Option<PlayerId>,
    /// Those who are connected, in the order of their ids.
    pub players: Vec<PlayerReport>,
    /// In the order of their ids.
    pub objects: Vec<ObjectReport>,
    /// The code of the match's room, if it has one.
    #[serde(default)]
    pub invite: Option<InviteCode>,
    /// Measurements.
    pub stats: Stats,
}

/// A player in a [`Report`].
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct PlayerReport {
    /// The player's id.
    pub id: PlayerId,
    /// The player's name.
    pub name: String,
}

/// An object in a [`Report`].
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct ObjectReport {
    /// The object's id.
    pub id: NetId,
    /// The stem of its prefab's file; the node's name for an object built in the level.
    pub prefab: String,
    /// Its owner.
    pub owner: Option<PlayerId>,
    /// In the world, in metres.
    pub position: [f32; 3],
    /// The fields that everyone is sent, by path, as Rust's `Debug` prints them.
    pub fields: BTreeMap<String, String>,
}

/// Measurements of one peer. On a server, bytes and inputs are totals over its clients, and the
/// link's figures are means.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
#[non_exhaustive]
pub struct Stats {
    /// The round trip.
    pub rtt_ms: f32,
    /// Its variation.
    pub jitter_ms: f32,
    /// Packets lost lately.
    pub loss_percent: f32,
    /// On a server, it is relayed if any player's is. `None` with no connection.
    pub path: Option<NetPath>,
    /// On a server, the players whose path is relayed.
    pub relayed_players: u32,
    /// Received, with all headers.
    pub bytes_in: u64,
    /// Sent, with all headers.
    pub bytes_out: u64,
    /// On a client, state received for each prefab's objects.
    pub bytes_by_prefab: BTreeMap<String, u64>,
    /// How far behind the newest state interpolated objects are shown.
    pub interpolation_delay_ms: f32,
    /// Times that prediction was wrong, and replayed.
    pub rollbacks: u64,
    /// Ticks replayed in them.
    pub replayed_ticks: u64,
    /// How far the last rollback moved the object that it moved most, those that are only near aside.
    pub last_correction_m: f32,
    /// On a server, ticks for which a player's input had arrived.
    pub inputs_used: u64,
    /// On a server, ticks for which it had not.
    pub inputs_missed: u64,
    /// On a client, times that its clock waited for a server that had stalled or was cut off.
    pub clock_resyncs: u64,
    /// On a server, the time of stalls that it did not catch up.
    pub time_lost_ms: f32,
    /// On a server, the mean time from an input's arrival to its use.
    pub input_wait_ticks: f32,
    /// On a server, objects that were left out of an update for want of budget.
    pub updates_deferred: u64,
    /// Inputs that were dropped as invalid, or as not the sender's to give.
    pub dropped_inputs: u64,
    /// Owners' states that were dropped for the same causes, or refused by a script.
    pub dropped_states: u64,
    /// RPCs and ownership requests that were dropped for the same causes.
    pub dropped_rpcs: u64,
    /// On a server, casts that could not be rewound as far as their player was seeing.
    pub clipped_rewinds: u64,
    /// Effects played on this peer.
    pub effects: u64,
    /// On a server, connections and packets refused, by cause.
    pub refusals: BTreeMap<String, u64>,
}

/// Where the time of one tick went.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
#[non_exhaustive]
pub struct TickTimes {
    /// Reading packets, since the tick before.
    pub receive: Duration,
    /// The game's callbacks.
    pub scripts: Duration,
    /// The physics step.
    pub physics: Duration,
    /// Reading observed values from the scene.
    pub capture: Duration,
    /// Writing each client's packets.
    pub encode: Duration,
    /// Handing them to the socket.
    pub send: Duration,
    /// On a client, restoring and replaying.
    pub rollback: Duration,
}

impl TickTimes {
    /// The whole tick.
    pub fn total(&self) -> Duration {
        self.receive
            + self.scripts
            + self.physics
            + self.capture
            + self.encode
            + self.send
            + self.rollback
    }
}

/// Switches for finding out why an object moves as it does.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub struct Diagnostics {
    /// Draws each object's newest pose from the server beside the shown one.
    pub draw_server_poses: bool,
    /// Logs each misprediction: tick, object, field and both values.
    pub log_mispredictions: bool,
}
