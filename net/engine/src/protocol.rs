//! The engine's messages, which the core carries as opaque bytes. Variants have one-letter names on
//! the wire, because MessagePack spells them out.

use crate::{
    api::{Authority, ChatLine, Controller, NetId, NetworkIdentity, PlayerId, Pose, Prediction},
    schema::{Part, State},
};
use fyrox_naia_core::{Limits, Tick};
use fyrox_naia_core::{
    pack,
    rooms::{MemberKey, Pass},
    series,
    state::{MAX_INPUT_BYTES, Value},
};
use fyrox_naia_io::quic::Fingerprint;
use serde::{Deserialize, Serialize, de::DeserializeOwned};
use serde_bytes::ByteBuf;
use std::{
    collections::BTreeMap,
    f32::consts::SQRT_2,
    net::{IpAddr, SocketAddr},
};

/// Raised by any change to this file's messages or to how a schema is laid out.
pub(crate) const VERSION: u32 = 8;

/// The secret with which a player claims its place again.
pub(crate) type Token = serde_bytes::ByteArray<16>;

/// Random, and new each time that a peer begins to serve. A seed would not do, since it can be set.
pub(crate) type RunId = serde_bytes::ByteArray<8>;

/// The engine's own types always serialise.
pub(crate) fn encode(message: &impl Serialize) -> Vec<u8> {
    pack::encode(message).unwrap_or_default()
}

/// Decodes a message or a snapshot, which may hold replicated values of the full depth allowed.
pub(crate) fn decode<T: DeserializeOwned>(
    bytes: &[u8],
    limits: &Limits,
) -> Result<T, pack::PackError> {
    // The levels of a message around its values. Each level of a `Value` takes two: variant and list.
    const ENVELOPE_DEPTH: u32 = 8;
    let mut limits = limits.clone();
    limits.message_depth = limits
        .message_depth
        .saturating_mul(2)
        .saturating_add(ENVELOPE_DEPTH);
    pack::decode(bytes, &limits)
}

/// Its version comes first and the rest as bytes, so that any release can read the version.
#[derive(Serialize, Deserialize)]
pub(crate) struct Versioned(pub(crate) u32, pub(crate) ByteBuf);

#[derive(Serialize, Deserialize)]
pub(crate) struct JoinInfo {
    pub(crate) game: String,
    pub(crate) version: String,
    /// From a peer that has a lobby.
    pub(crate) key: Option<MemberKey>,
    pub(crate) name: String,
    #[serde(with = "serde_bytes")]
    pub(crate) payload: Vec<u8>,
    pub(crate) resume: Option<(PlayerId, Token)>,
    /// From a peer that would otherwise host its own copy of the match with this seed. If its place
    /// there is gone, it asks for a new one.
    pub(crate) copy_of: Option<u64>,
    /// From a peer with no successor to turn to: the run of the server that it lost. If the server has
    /// since restarted, it asks for a place in the new match.
    pub(crate) lost_run: Option<RunId>,
    pub(crate) spectates: bool,
}

impl JoinInfo {
    pub(crate) fn encode(&self) -> Vec<u8> {
        encode(&Versioned(VERSION, encode(self).into()))
    }
}

#[derive(Serialize, Deserialize)]
pub(crate) struct Welcome {
    pub(crate) token: Token,
    pub(crate) run: RunId,
    pub(crate) seed: u64,
    /// From a host that can be succeeded: the address that it sees this player at.
    pub(crate) standby_on: Option<IpAddr>,
    /// Whether a successor must be able to take browsers.
    pub(crate) takes_browsers: bool,
    /// `None` from a new host that may yet step down, whose players keep those of the old one.
    pub(crate) successors: Option<Vec<Successor>>,
    /// Those to whom such a host would give way. The player's own list may be too new to have them.
    pub(crate) earlier: Vec<Successor>,
    /// `None` from a dedicated server.
    pub(crate) host: Option<PlayerId>,
    /// If the match has a room, and the player a key.
    pub(crate) room: Option<Pass>,
    /// Whether it is sent the match in [`Down::Feed`], and has no player.
    pub(crate) spectates: bool,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub(crate) enum Origin {
    /// An index into the level's prefabs.
    #[serde(rename = "p")]
    Prefab(u16),
    /// The pool index of its root in the level's file, which the editor keeps through edits.
    #[serde(rename = "l")]
    Placed(u32),
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub(crate) struct Attachment {
    pub(crate) carrier: NetId,
    pub(crate) node: String,
    pub(crate) offset: Pose,
}

/// The part of a header that prediction may change.
#[derive(Clone, PartialEq)]
pub(crate) struct Ties {
    pub(crate) attachment: Option<Attachment>,
    controller: Option<Controller>,
}

/// What is known of an object besides its observed state.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub(crate) struct Header {
    pub(crate) origin: Origin,
    pub(crate) owner: Option<PlayerId>,
    /// `None` for the owner, which is the usual case and so the cheapest.
    controller: Option<Controller>,
    pub(crate) attachment: Option<Attachment>,
    /// The root's local pose, where no component observes it.
    pub(crate) pose: Option<Pose>,
    #[serde(with = "serde_bytes")]
    pub(crate) data: Vec<u8>,
}

impl Header {
    pub(crate) fn new(origin: Origin) -> Self {
        Self {
            origin,
            owner: None,
            controller: None,
            attachment: None,
            pose: None,
            data: Vec::new(),
        }
    }

    pub(crate) fn controller(&self) -> Controller {
        self.controller.unwrap_or_default()
    }

    pub(crate) fn set_controller(&mut self, controller: Controller) {
        self.controller = Some(controller).filter(|controller| *controller != Controller::Owner);
    }

    pub(crate) fn ties(&self) -> Ties {
        Ties {
            attachment: self.attachment.clone(),
            controller: self.controller,
        }
    }

    pub(crate) fn set_ties(&mut self, ties: Ties) {
        (self.attachment, self.controller) = (ties.attachment, ties.controller);
    }

    pub(crate) fn controlling_player(&self) -> Option<PlayerId> {
        match self.controller() {
            Controller::Owner => self.owner,
            Controller::Player(player) => Some(player),
            Controller::Bot => None,
        }
    }

    pub(crate) fn owner_decides(&self, identity: &NetworkIdentity) -> bool {
        *identity.authority == Authority::Owner && self.owner.is_some()
    }

    /// Whether a client with this player simulates the object wherever it is, by prediction or by
    /// authority.
    pub(crate) fn is_simulated_by(
        &self,
        identity: &NetworkIdentity,
        player: Option<PlayerId>,
    ) -> bool {
        if self.owner_decides(identity) {
            return self.owner == player;
        }
        match *identity.prediction {
            Prediction::Off => false,
            Prediction::Controller | Prediction::Nearby => self.controlling_player() == player,
            Prediction::Everyone => true,
        }
    }

    /// Whether a client with this player is sent the part, and does not place it from a carrier.
    pub(crate) fn brings(&self, part: &Part, player: Option<PlayerId>) -> bool {
        part.reaches(self.trusts(player)) && !(part.follows_carrier && self.attachment.is_some())
    }

    /// Whether a player owns or controls the object.
    pub(crate) fn trusts(&self, player: Option<PlayerId>) -> bool {
        player.is_some() && (self.owner == player || self.controlling_player() == player)
    }
}

/// One player's input for one tick: for each object, one value for each script that takes any.
pub(crate) type Inputs = BTreeMap<NetId, Vec<ByteBuf>>;

/// The most objects of others that a client brings into its present.
pub(crate) const MAX_NEAR: usize = 24;

/// One object's input in a tick and its known changes after that, each with how many ticks later it begins.
pub(crate) type InputRuns = Vec<(u8, Vec<ByteBuf>)>;

/// The most ticks later that a run begins. An honest client's inputs are rarely further ahead.
pub(crate) const MAX_AHEAD: u8 = 12;
/// Runs that have not changed are sent again after this long.
pub(crate) const RUNS_REFRESH_SECONDS: f32 = 0.15;

/// The runs of several objects, each as its difference from the one before.
#[derive(Clone, Serialize, Deserialize)]
pub(crate) struct PackedRuns(ByteBuf);

impl PackedRuns {
    pub(crate) fn new(objects: &[(NetId, &InputRuns)]) -> Self {
        let entries = objects.iter().flat_map(|(id, runs)| {
            runs.iter().map(|(ahead, values)| {
                // Nearly always one script takes input, and its value needs no list around it.
                let (is_list, bytes) = match &values[..] {
                    [only] => (0, only.to_vec()),
                    list => (1, encode(&list)),
                };
                series::Entry {
                    key: id.0,
                    place: ahead << 1 | is_list,
                    bytes,
                }
            })
        });
        Self(series::pack(&entries.collect::<Vec<_>>()).into())
    }

    pub(crate) fn unpack(&self, limits: &Limits) -> Option<Vec<(NetId, InputRuns)>> {
        let entries = series::unpack(&self.0, MAX_NEAR * usize::from(MAX_AHEAD + 2))?;
        let run = |it: &series::Entry| {
            let values = match it.place & 1 {
                0 => vec![it.bytes.clone().into()],
                _ => pack::decode(&it.bytes, limits).ok()?,
            };
            Some((it.place >> 1, values))
        };
        let objects = entries.chunk_by(|a, b| a.key == b.key);
        objects
            .map(|its| {
                Some((
                    NetId(its[0].key),
                    its.iter().map(run).collect::<Option<_>>()?,
                ))
            })
            .collect()
    }
}

/// What two peers must agree on to play a level: each script and prefab, with its description.
pub(crate) type Manifest = Vec<(String, Vec<String>)>;

#[derive(Clone, Serialize, Deserialize)]
pub(crate) struct LevelOffer {
    /// Counts the match's level changes.
    pub(crate) number: u32,
    pub(crate) path: String,
    pub(crate) manifest: Manifest,
    /// One for each of the level's data files, and whether a client with others must leave.
    pub(crate) digests: Vec<u64>,
    pub(crate) same_data: bool,
    /// The files that an editor has saved since the level before.
    pub(crate) edited: Vec<String>,
}

/// A socket on which a player could take over as host.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub(crate) struct Place {
    pub(crate) address: SocketAddr,
    pub(crate) fingerprint: Fingerprint,
}

/// A player who would take over as host. It has a place, a key in the match's room, or both.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub(crate) struct Successor {
    pub(crate) player: PlayerId,
    pub(crate) place: Option<Place>,
    pub(crate) key: Option<MemberKey>,
}

/// How the ticks in which play stood still are left out of the time that scripts see.
#[derive(Clone, Copy, Default, PartialEq, Serialize, Deserialize)]
pub(crate) struct Pause {
    /// Whether play stands still now.
    pub(crate) waiting: bool,
    /// The scripts' tick when it last stopped.
    pub(crate) stopped_at: Tick,
    /// The length of all finished pauses, in ticks.
    pub(crate) skipped: u32,
}

/// A collider, named in the same way on every peer.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub(crate) enum ColliderId {
    /// Its pool index in the level's file.
    #[serde(rename = "l")]
    Scenery(u32),
    /// An index into the object's nodes.
    #[serde(rename = "o")]
    Object(NetId, usize),
}

/// What an object touches on the machine of its owner with authority.
#[derive(Clone, Serialize, Deserialize)]
pub(crate) struct Touching {
    /// The index of one of the object's own colliders among its nodes, and what that touches.
    pub(crate) pairs: Vec<(usize, ColliderId)>,
    /// Before the step in which these pairs came about, in metres per second.
    pub(crate) velocity: [f32; 3],
}

/// A spawn that an owner with authority asks for.
#[derive(Serialize, Deserialize)]
pub(crate) struct AskedSpawn {
    pub(crate) prefab: u16,
    pub(crate) pose: Pose,
    /// Whether the player who asks will own it. Nobody else can.
    pub(crate) owned: bool,
    pub(crate) controller: Controller,
    pub(crate) velocity: Option<[f32; 3]>,
    pub(crate) spin: Option<[f32; 3]>,
    #[serde(with = "serde_bytes")]
    pub(crate) data: Vec<u8>,
}

/// A pose in 18 bytes, or 12 if it is not turned: three `f32`, and the quaternion's three smallest parts in
/// 15 bits each, with the place of the largest. All is little-endian.
#[derive(Clone, Serialize, Deserialize)]
pub(crate) struct PackedPose(ByteBuf);

impl PackedPose {
    const PART_BITS: usize = 15;
    /// The parts are from -1/√2 to 1/√2, and travel as so many steps either side of the middle.
    const MIDDLE: f32 = ((1 << (Self::PART_BITS - 1)) - 1) as f32;

    pub(crate) fn new(pose: Pose) -> Self {
        let [x, y, z, rotation @ ..] = <[f32; 7]>::from(pose);
        let mut bytes = [x, y, z].map(f32::to_le_bytes).concat();
        if pose.rotation != Pose::default().rotation {
            let largest = pose.rotation.coords.iamax();
            let scale = Self::MIDDLE * SQRT_2.copysign(rotation[largest]);
            let mut bits = largest as u64;
            for index in 0..3 {
                let part = rotation[(largest + 1 + index) % 4] * scale + Self::MIDDLE;
                bits |= (part.round() as u64) << (2 + index * Self::PART_BITS);
            }
            bytes.extend(&bits.to_le_bytes()[..6]);
        }
        Self(bytes.into())
    }

    pub(crate) fn unpack(&self) -> Option<Pose> {
        let (position, packed) = self.0.split_first_chunk::<12>()?;
        let mut parts = <[f32; 7]>::from(Pose::default());
        for (part, bytes) in parts.iter_mut().zip(position.as_chunks().0) {
            *part = f32::from_le_bytes(*bytes);
        }
        if let &[a, b, c, d, e, f] = packed {
            let bits = u64::from_le_bytes([a, b, c, d, e, f, 0, 0]);
            let (rotation, largest, mut rest) = (&mut parts[3..], (bits & 3) as usize, 1.0);
            for index in 0..3 {
                let steps = bits >> (2 + index * Self::PART_BITS) & ((1 << Self::PART_BITS) - 1);
                let part = (steps as f32 / Self::MIDDLE - 1.0) / SQRT_2;
                rotation[(largest + 1 + index) % 4] = part;
                rest -= part * part;
            }
            rotation[largest] = f32::sqrt(rest);
        }
        Some(Pose::from(parts)).filter(Pose::is_finite)
    }
}

/// What a client had on its screen when it gave an input, besides the time of interpolated objects.
/// It travels among the [`Inputs`], under no object's id.
#[derive(Serialize, Deserialize)]
pub(crate) struct SightReport {
    /// From the time of predicted and extrapolated objects to the input's tick, in `TICK_PARTS`.
    present_lag: u16,
    sightings: Vec<Sighting>,
}

impl SightReport {
    pub(crate) const MAX_SIGHTINGS: usize = 6;
    const TICK_PARTS: f64 = 256.0;

    /// `present_lag` is in ticks.
    pub(crate) fn new(present_lag: f64, sightings: Vec<Sighting>) -> Self {
        Self {
            present_lag: (present_lag * Self::TICK_PARTS).round() as u16,
            sightings,
        }
    }

    /// Unless that would make the inputs too large to send.
    pub(crate) fn add_to(&self, inputs: &mut Inputs) {
        inputs.insert(NetId::NONE, vec![encode(self).into()]);
        if encode(inputs).len() > MAX_INPUT_BYTES {
            inputs.remove(&NetId::NONE);
        }
    }

    pub(crate) fn take_from(inputs: &mut Inputs, limits: &Limits) -> Option<Self> {
        pack::decode(inputs.remove(&NetId::NONE)?.first()?, limits).ok()
    }

    /// In ticks.
    pub(crate) fn present_lag(&self) -> f64 {
        f64::from(self.present_lag) / Self::TICK_PARTS
    }

    pub(crate) fn into_sightings(mut self) -> Vec<Sighting> {
        self.sightings.truncate(Self::MAX_SIGHTINGS);
        self.sightings
    }
}

/// Where a client drew one of an object's colliders or hitboxes, or the object itself.
#[derive(Serialize, Deserialize)]
pub(crate) struct Sighting {
    pub(crate) object: NetId,
    /// Counts the colliders, then the hitboxes, then the object.
    pub(crate) place: usize,
    pose: PackedPose,
}

impl Sighting {
    pub(crate) fn new(object: NetId, place: usize, pose: Pose) -> Self {
        let pose = PackedPose::new(pose);
        Self {
            object,
            place,
            pose,
        }
    }

    pub(crate) fn pose(&self) -> Option<Pose> {
        self.pose.unpack()
    }
}

/// From the server to a player.
#[derive(Clone, Serialize, Deserialize)]
pub(crate) enum Down {
    #[serde(rename = "l")]
    Level(LevelOffer),
    #[serde(rename = "p")]
    Player {
        id: PlayerId,
        name: String,
        connected: bool,
        computer: bool,
        ping_ms: u32,
    },
    /// Those that have changed, in milliseconds.
    #[serde(rename = "P")]
    Pings(Vec<(PlayerId, u32)>),
    #[serde(rename = "C")]
    Chat(ChatLine),
    /// A line from the server for this player alone.
    #[serde(rename = "N")]
    ChatNotice(String),
    #[serde(rename = "q")]
    PlayerLeft(PlayerId),
    #[serde(rename = "c")]
    Call {
        /// See [`Schema::handler`](crate::schema::Schema::handler).
        number: u32,
        #[serde(with = "serde_bytes")]
        argument: Vec<u8>,
    },
    #[serde(rename = "a")]
    Answer {
        request: u32,
        answer: Result<ByteBuf, String>,
    },
    #[serde(rename = "e")]
    Effect { prefab: u16, pose: PackedPose },
    /// To an owner with authority: simulate from this state, or take only these parts of it, and send
    /// this stamp with yours.
    #[serde(rename = "o")]
    Adopt {
        stamp: u64,
        state: State,
        only: Option<Vec<usize>>,
    },
    /// To an owner with authority: a script on the server has set these lanes of an animated part.
    #[serde(rename = "A")]
    Animate {
        part: usize,
        lanes: Vec<Option<i32>>,
    },
    /// The first players for whom play stands still.
    #[serde(rename = "W")]
    Awaited(Vec<PlayerId>),
    #[serde(rename = "s")]
    Successors(Vec<Successor>),
    /// For a successor: how the snapshot's parts have changed since the last.
    #[serde(rename = "h")]
    Snapshot(ByteBuf),
    #[serde(rename = "w")]
    Pause(Pause),
    /// The object's `on_despawn` ran here, ahead of the calls that follow.
    #[serde(rename = "d")]
    Despawning,
    /// For the objects that the player has named in [`Up::Near`].
    #[serde(rename = "i")]
    Inputs(PackedRuns),
    /// For the timeline of a recording.
    #[serde(rename = "m")]
    Marker(String),
    /// To a spectator: a piece of a frame, and whether it is the last.
    #[serde(rename = "f")]
    Feed(ByteBuf, bool),
}

impl Down {
    /// The first bytes of the two commonest kinds, with which no MessagePack of the others starts.
    const EFFECT: u8 = 0;
    const INPUTS: u8 = 1;

    /// As [`encode`], but shorter for effects and inputs, of which that would be a fifth.
    pub(crate) fn encode(&self) -> Vec<u8> {
        match self {
            Self::Effect { prefab, pose } if *prefab <= u8::MAX.into() => {
                [&[Self::EFFECT, *prefab as u8], &pose.0[..]].concat()
            }
            Self::Inputs(runs) => [&[Self::INPUTS], &runs.0[..]].concat(),
            other => encode(other),
        }
    }

    pub(crate) fn decode(bytes: &[u8], limits: &Limits) -> Result<Self, pack::PackError> {
        match bytes {
            [Self::EFFECT, prefab, pose @ ..] => Ok(Self::Effect {
                prefab: (*prefab).into(),
                pose: PackedPose(pose.to_vec().into()),
            }),
            [Self::INPUTS, runs @ ..] => Ok(Self::Inputs(PackedRuns(runs.to_vec().into()))),
            other => decode(other, limits),
        }
    }
}

/// From a player to the server.
#[derive(Serialize, Deserialize)]
pub(crate) enum Up {
    #[serde(rename = "l")]
    Loaded {
        number: u32,
        /// The places among the offer's digests of those that differ here.
        other_data: Vec<usize>,
    },
    #[serde(rename = "c")]
    Call {
        /// See [`Schema::handler`](crate::schema::Schema::handler).
        number: u32,
        request: u32,
        #[serde(with = "serde_bytes")]
        argument: Vec<u8>,
    },
    #[serde(rename = "C")]
    Chat(String),
    #[serde(rename = "o")]
    RequestOwnership,
    #[serde(rename = "r")]
    ReleaseOwnership,
    #[serde(rename = "t")]
    States(Vec<OwnerState>),
    #[serde(rename = "e")]
    Effect { prefab: u16, pose: PackedPose },
    #[serde(rename = "n")]
    Spawn(Box<AskedSpawn>),
    #[serde(rename = "d")]
    Despawn,
    /// The objects that others steer and this player predicts, nearest first.
    #[serde(rename = "i")]
    Near(Vec<NetId>),
    #[serde(rename = "s")]
    Standby {
        /// The port and the fingerprint of its standby socket.
        socket: Option<(u16, Fingerprint)>,
        /// Whether it can be dialled by the key that it joined with.
        in_room: bool,
    },
}

/// A state from an owner with authority.
#[derive(Serialize, Deserialize)]
pub(crate) struct OwnerState {
    pub(crate) object: NetId,
    pub(crate) stamp: u64,
    pub(crate) tick: Tick,
    pub(crate) lanes: Vec<i32>,
    /// Those that changed. A state with any is sent reliably.
    pub(crate) slots: Vec<(usize, Value)>,
    /// If that changed, which also makes the state reliable.
    pub(crate) touching: Option<Touching>,
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_short_forms_of_messages_come_back() {
        let (limits, value) = (Limits::default(), |byte| ByteBuf::from([byte; 3]));
        let runs = vec![
            (0, vec![value(1)]),
            (3, vec![]),
            (MAX_AHEAD, vec![value(1), value(2)]),
        ];
        let inputs = Down::Inputs(PackedRuns::new(&[(NetId(7), &runs)]));
        let Ok(Down::Inputs(packed)) = Down::decode(&inputs.encode(), &limits) else {
            panic!("not inputs");
        };
        assert_eq!(packed.unpack(&limits), Some(vec![(NetId(7), runs)]));
        for (prefab, bytes) in [(0, 14), (255, 14), (256, 21)] {
            let pose = PackedPose::new(Pose::default());
            let effect = Down::Effect { prefab, pose };
            let decoded = Down::decode(&effect.encode(), &limits).unwrap();
            assert_eq!(
                (effect.encode().len(), encode(&decoded)),
                (bytes, encode(&effect))
            );
        }
    }

    #[test]
    fn packed_pose_is_close_and_never_infinite() {
        use fyrox::core::algebra::{UnitQuaternion, Vector3};
        for (angle, bytes) in [(0.0, 12), (0.3, 18), (-1.6, 18), (3.1, 18), (-4.0, 18)] {
            let pose = Pose::new(
                Vector3::new(1.5, -2.0, 900.25),
                UnitQuaternion::new(Vector3::new(0.3, 0.9, -0.2) * angle),
            );
            let packed = PackedPose::new(pose);
            let unpacked = packed.unpack().unwrap();
            assert_eq!((packed.0.len(), unpacked.position), (bytes, pose.position));
            assert!((unpacked.forward() - pose.forward()).norm() < 2e-4);
        }
        for bytes in [vec![0; 11], vec![0xff; 18]] {
            assert_eq!(PackedPose(bytes.into()).unpack(), None);
        }
    }
}
