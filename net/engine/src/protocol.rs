//! The engine's messages, which the core carries as opaque bytes. Variants have one-letter names on
//! the wire, because MessagePack spells them out.

use crate::{
    Authority, Controller, Fingerprint, Limits, NetId, NetworkIdentity, PlayerId, Pose, Prediction,
    Tick, schema::State,
};
use fyrox_naia_core::{pack, state::Value};
use serde::{Deserialize, Serialize, de::DeserializeOwned};
use serde_bytes::ByteBuf;
use std::{
    collections::BTreeMap,
    net::{IpAddr, SocketAddr},
    time::Duration,
};

/// Raised by any change to this file's messages or to how a schema is laid out.
pub(crate) const VERSION: u32 = 1;

/// A player's join payload is in every snapshot for successors, so it must stay small.
pub(crate) const MAX_PAYLOAD_BYTES: usize = 4096;

/// The secret with which a player claims its place again.
pub(crate) type Token = serde_bytes::ByteArray<16>;

/// The engine's own types always serialise.
pub(crate) fn encode(message: &impl Serialize) -> Vec<u8> {
    pack::encode(message).unwrap_or_default()
}

/// Decodes an [`Up`] or a [`Down`], which may hold replicated values of the full depth allowed.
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
pub(crate) struct Hello {
    pub(crate) game: String,
    pub(crate) name: String,
    #[serde(with = "serde_bytes")]
    pub(crate) payload: Vec<u8>,
    pub(crate) resume: Option<(PlayerId, Token)>,
}

impl Hello {
    pub(crate) fn encode(&self) -> Vec<u8> {
        encode(&Versioned(VERSION, encode(self).into()))
    }
}

#[derive(Serialize, Deserialize)]
pub(crate) struct Welcome {
    pub(crate) token: Token,
    pub(crate) seed: u64,
    /// From a host that can be succeeded: the address that it sees this player at.
    pub(crate) standby_on: Option<IpAddr>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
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

    /// Whether a client with this player simulates the object, by prediction or by authority.
    pub(crate) fn is_simulated_by(
        &self,
        identity: &NetworkIdentity,
        player: Option<PlayerId>,
    ) -> bool {
        match *identity.prediction {
            _ if self.owner_decides(identity) => self.owner == player,
            Prediction::Off => false,
            Prediction::Controller => self.controlling_player() == player,
            Prediction::Everyone => true,
        }
    }

    /// Whether a player owns or controls the object.
    pub(crate) fn trusts(&self, player: Option<PlayerId>) -> bool {
        player.is_some() && (self.owner == player || self.controlling_player() == player)
    }
}

/// One player's input for one tick: for each object, one value for each script that takes any.
pub(crate) type Inputs = BTreeMap<NetId, Vec<ByteBuf>>;

/// What two peers must agree on to play a level: each script and prefab, with its description.
pub(crate) type Manifest = Vec<(String, Vec<String>)>;

#[derive(Clone, Serialize, Deserialize)]
pub(crate) struct LevelOffer {
    /// Counts the match's level changes.
    pub(crate) number: u32,
    pub(crate) path: String,
    pub(crate) manifest: Manifest,
}

/// A player who would take over as host.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub(crate) struct Successor {
    pub(crate) player: PlayerId,
    pub(crate) address: SocketAddr,
    pub(crate) fingerprint: Fingerprint,
}

#[derive(Clone, Serialize, Deserialize)]
pub(crate) struct HandedPlayer {
    pub(crate) id: PlayerId,
    pub(crate) name: String,
    #[serde(with = "serde_bytes")]
    pub(crate) payload: Vec<u8>,
    pub(crate) token: Token,
    pub(crate) greeted: bool,
}

/// The host's settings that belong to the match, and so outlive it.
#[derive(Clone, Default, Serialize, Deserialize)]
pub(crate) struct Rules {
    pub(crate) has_password: bool,
    pub(crate) players: u32,
    pub(crate) message_bytes: u32,
    pub(crate) rejoin_time: Duration,
}

/// The whole match, for a successor.
#[derive(Clone, Serialize, Deserialize)]
pub(crate) struct Handover {
    pub(crate) host: PlayerId,
    pub(crate) rules: Rules,
    pub(crate) tick: Tick,
    pub(crate) tick_rate: u32,
    pub(crate) send_rate: u32,
    pub(crate) seed: u64,
    pub(crate) level: String,
    pub(crate) next_object: NetId,
    pub(crate) next_player: PlayerId,
    pub(crate) players: Vec<HandedPlayer>,
    pub(crate) objects: Vec<(NetId, Header, State)>,
}

/// A pose in 20 bytes, or 12 if it is not turned: three `f32` and four `i16`, little-endian.
#[derive(Clone, Serialize, Deserialize)]
pub(crate) struct PackedPose(ByteBuf);

impl PackedPose {
    pub(crate) fn new(pose: Pose) -> Self {
        let [x, y, z, rotation @ ..] = <[f32; 7]>::from(pose);
        let mut bytes = [x, y, z].map(f32::to_le_bytes).concat();
        if pose.rotation != Pose::default().rotation {
            bytes.extend(
                rotation
                    .iter()
                    .flat_map(|part| ((part * f32::from(i16::MAX)).round() as i16).to_le_bytes()),
            );
        }
        Self(bytes.into())
    }

    pub(crate) fn unpack(&self) -> Option<Pose> {
        let (position, rotation) = self.0.split_at_checked(12)?;
        let mut parts = <[f32; 7]>::from(Pose::default());
        let position = position
            .as_chunks()
            .0
            .iter()
            .copied()
            .map(f32::from_le_bytes);
        let rotation = rotation
            .as_chunks()
            .0
            .iter()
            .map(|part| f32::from(i16::from_le_bytes(*part)));
        parts
            .iter_mut()
            .zip(position.chain(rotation))
            .for_each(|(part, value)| *part = value);
        Some(Pose::from(parts)).filter(Pose::is_finite)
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
    },
    #[serde(rename = "q")]
    PlayerLeft(PlayerId),
    #[serde(rename = "c")]
    Call {
        rpc: u16,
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
    /// To an owner with authority: simulate from this state, or take only these parts of it, and stamp
    /// yours with this epoch.
    #[serde(rename = "o")]
    Adopt {
        epoch: u32,
        state: State,
        only: Option<Vec<usize>>,
    },
    #[serde(rename = "s")]
    Successors(Vec<Successor>),
    #[serde(rename = "h")]
    Handover(Box<Handover>),
}

/// From a player to the server.
#[derive(Serialize, Deserialize)]
pub(crate) enum Up {
    #[serde(rename = "l")]
    Loaded(u32),
    #[serde(rename = "c")]
    Call {
        rpc: u16,
        request: u32,
        #[serde(with = "serde_bytes")]
        argument: Vec<u8>,
    },
    #[serde(rename = "o")]
    RequestOwnership,
    #[serde(rename = "r")]
    ReleaseOwnership,
    #[serde(rename = "t")]
    States(Vec<OwnerState>),
    #[serde(rename = "s")]
    Standby { port: u16, fingerprint: Fingerprint },
}

/// A state from an owner with authority.
#[derive(Serialize, Deserialize)]
pub(crate) struct OwnerState {
    pub(crate) object: NetId,
    pub(crate) epoch: u32,
    pub(crate) tick: Tick,
    pub(crate) lanes: Vec<i32>,
    /// Those that changed. A state with any is sent reliably.
    pub(crate) slots: Vec<(usize, Value)>,
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn packed_pose_is_close_and_never_infinite() {
        use fyrox::core::algebra::{UnitQuaternion, Vector3};
        for (angle, bytes) in [(0.0, 12), (0.3, 20), (3.1, 20)] {
            let pose = Pose::new(
                Vector3::new(1.5, -2.0, 900.25),
                UnitQuaternion::new(Vector3::y() * angle),
            );
            let packed = PackedPose::new(pose);
            let unpacked = packed.unpack().unwrap();
            assert_eq!((packed.0.len(), unpacked.position), (bytes, pose.position));
            assert!((unpacked.forward() - pose.forward()).norm() < 1e-4);
        }
        for bytes in [vec![0; 11], vec![0xff; 20]] {
            assert_eq!(PackedPose(bytes.into()).unpack(), None);
        }
    }

    #[test]
    fn message_holds_a_value_of_the_full_depth_and_not_much_more() {
        let limits = Limits::default();
        let decodes = |depth: u32| {
            let value = (0..depth).fold(Value::Int(1), |inner, _| Value::List(vec![inner]));
            let state = State {
                lanes: Vec::new(),
                slots: vec![value],
            };
            let handover = Handover {
                host: PlayerId(1),
                rules: Rules::default(),
                tick: Tick(0),
                tick_rate: 60,
                send_rate: 30,
                seed: 0,
                level: String::new(),
                next_object: NetId(2),
                next_player: PlayerId(2),
                players: Vec::new(),
                objects: vec![(NetId(1), Header::new(Origin::Prefab(0)), state)],
            };
            decode::<Down>(&encode(&Down::Handover(Box::new(handover))), &limits).is_ok()
        };
        assert!(decodes(limits.message_depth));
        assert!(!decodes(limits.message_depth + 4));
    }
}
