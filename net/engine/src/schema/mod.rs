//! What is observed of an object, and how it maps to the core's lanes and slots.

mod animation;
mod bodies;
mod body_lanes;
pub(crate) mod build;
mod catalog;
mod character;
mod codec;
mod compare;
mod digest;
mod field;
mod filler;
mod machine;
mod mistake;
mod motion;
mod nodes;
mod part;
pub(crate) mod shape;
mod tree;

pub(crate) use animation::{AnimationPart, ClipState, clips, clips_mut};
pub(crate) use bodies::Bodies;
pub(crate) use body_lanes::BodyLanes;
pub(crate) use catalog::{CallKind, CallType, Catalog, MessageType, ScriptType};
pub(crate) use character::{CharacterPart, CharacterState, Ride};
pub(crate) use codec::lanes_to_value;
pub(crate) use digest::Digester;
pub(crate) use field::{FieldPart, Found, Watch, list_fields, short_name};
pub(crate) use machine::{restore_conditions, take_conditions};
pub use mistake::Mistake;
pub(crate) use motion::PosePart;
pub(crate) use nodes::{active_nodes, object_nodes};
pub(crate) use part::{Part, PartKind, ScriptPlace, State};

use crate::api::{NetworkIdentity, Prediction};
use codec::value_to_lanes;
use fyrox::scene::rigidbody::RigidBodyType;
use fyrox_naia_core::state::{Layout, Value};

/// The shape of one kind of object. Nodes are indices into [`object_nodes`]; the root is 0.
pub(crate) struct Schema {
    /// The prefab's stem, or the node's name.
    pub(crate) name: String,
    pub(crate) identity: NetworkIdentity,
    pub(crate) scripts: Vec<ScriptPlace>,
    pub(crate) parts: Vec<Part>,
    pub(crate) bodies: Bodies,
    /// The leading lanes and slots of a [`State`], which are those that the core sends.
    pub(crate) layout: Layout,
    pub(crate) node_count: usize,
    pub(crate) lane_count: usize,
    pub(crate) slot_count: usize,
    /// For a predicted object, the lanes that hold the tick of the last change to a slot. They tell a
    /// client whether a slot that differs was mispredicted or is still on its way.
    pub(crate) stamp_lanes: Vec<usize>,
    pub(crate) body_lanes: Option<BodyLanes>,
    /// Everything that two peers must agree on, and nothing cosmetic.
    pub(crate) description: Vec<String>,
}

impl Schema {
    pub(crate) fn blank_state(&self) -> State {
        State {
            lanes: vec![0; self.lane_count],
            slots: vec![Value::Unit; self.slot_count],
        }
    }

    pub(crate) fn fits(&self, state: &State) -> bool {
        state.lanes.len() == self.lane_count && state.slots.len() == self.slot_count
    }

    /// The part of `state` that the core sends.
    pub(crate) fn sent(&self, state: &State) -> State {
        State {
            lanes: state.lanes[..self.layout.lanes.len()].to_vec(),
            slots: state.slots[..self.layout.slots.len()].to_vec(),
        }
    }

    /// Overwrites `state` with what was sent. False, with nothing written, if it does not fit.
    pub(crate) fn receive(&self, state: &mut State, sent: State) -> bool {
        if sent.slots.len() != self.layout.slots.len() || !self.receive_lanes(state, &sent.lanes) {
            return false;
        }
        for (index, value) in sent.slots.into_iter().enumerate() {
            self.receive_slot(state, index, value);
        }
        true
    }

    pub(crate) fn receive_lanes(&self, state: &mut State, lanes: &[i32]) -> bool {
        let fits = lanes.len() == self.layout.lanes.len();
        if fits {
            state.lanes[..lanes.len()].copy_from_slice(lanes);
        }
        fits
    }

    /// Returns the part that the slot belongs to, or `None` if there is no such slot.
    pub(crate) fn receive_slot(
        &self,
        state: &mut State,
        index: usize,
        value: Value,
    ) -> Option<&Part> {
        let part = self
            .part_in_slot(index)
            .filter(|_| index < self.layout.slots.len())?;
        value_to_lanes(&value, &mut state.lanes[part.lanes.clone()]);
        // Written anew from the lanes, so that nothing else that an owner put in the value is passed on.
        state.slots[index] = match part.lanes.is_empty() || value == Value::Unit {
            true => value,
            false => lanes_to_value(&state.lanes[part.lanes.clone()]),
        };
        Some(part)
    }

    pub(crate) fn part_in_slot(&self, index: usize) -> Option<&Part> {
        self.parts.iter().find(|part| part.slot == Some(index))
    }

    /// The script that a call's number names, and the index of that call among the game's.
    pub(crate) fn handler(&self, catalog: &Catalog, number: u32) -> Option<(ScriptPlace, usize)> {
        let (call, ordinal) = catalog.split_call_number(number)?;
        let kind_index = catalog.calls[call].script;
        let place = self
            .scripts
            .iter()
            .find(|place| (place.kind_index, place.ordinal) == (kind_index, ordinal))?;
        Some((*place, call))
    }

    /// Each call that each of its scripts handles, with the call's index among the game's.
    pub(crate) fn handlers<'a>(
        &'a self,
        catalog: &'a Catalog,
    ) -> impl Iterator<Item = (&'a ScriptPlace, usize, &'a CallType)> {
        self.scripts.iter().flat_map(|place| {
            let own = catalog
                .calls
                .iter()
                .enumerate()
                .filter(|(_, call)| call.script == place.kind_index);
            own.map(move |(index, call)| (place, index, call))
        })
    }

    /// A mistake for each argument type that two different handlers take, since a call runs only one.
    pub(crate) fn rival_handlers(&self, catalog: &Catalog) -> Vec<String> {
        let mut mistakes = Vec::new();
        for (place, index, call) in self.handlers(catalog) {
            let is_rival = |(_, other, rival): &(_, usize, &CallType)| {
                *other > index && (rival.kind, rival.argument) == (call.kind, call.argument)
            };
            if let Some((other, ..)) = self.handlers(catalog).find(is_rival) {
                mistakes.push(format!(
"`{}` has a handler in {} and another in {}, and a call runs only one; give each its own argument type",
call.name, place.kind.name, other.kind.name,
));
            }
        }
        mistakes
    }

    pub(crate) fn takes_input(&self) -> bool {
        self.scripts
            .iter()
            .any(|script| script.kind.input.is_some())
    }

    pub(crate) fn poses(&self) -> impl Iterator<Item = (&Part, &PosePart)> {
        self.parts.iter().filter_map(|part| match &part.kind {
            PartKind::Pose(pose) => Some((part, pose)),
            _ => None,
        })
    }

    pub(crate) fn fields(&self) -> impl Iterator<Item = (&Part, &FieldPart)> {
        self.parts.iter().filter_map(|part| match &part.kind {
            PartKind::Field(field) => Some((part, field)),
            _ => None,
        })
    }

    pub(crate) fn pose_of(&self, node: usize) -> Option<&PosePart> {
        self.poses()
            .find(|(part, _)| part.node == node)
            .map(|(_, pose)| pose)
    }

    pub(crate) fn character(&self) -> Option<&CharacterPart> {
        self.parts.iter().find_map(|part| match &part.kind {
            PartKind::Character(character) => Some(character),
            _ => None,
        })
    }

    pub(crate) fn switches(&self) -> Option<&Part> {
        self.parts
            .last()
            .filter(|part| matches!(part.kind, PartKind::Switches))
    }

    /// Whether a row of lanes has this node as a static body.
    pub(crate) fn is_static(&self, node: usize, lanes: &[i32]) -> bool {
        let body = self.bodies.observed().iter().find(|it| it.node == node);
        body.zip(self.switches()).is_some_and(|(body, switches)| {
            body.body_type(&lanes[switches.lanes.clone()]) == RigidBodyType::Static
        })
    }

    /// Whether the root's whole pose is observed. If not, the header carries it.
    pub(crate) fn observes_root(&self) -> bool {
        self.pose_of(0)
            .is_some_and(|pose| pose.position && pose.rotation)
    }

    /// Whether all that it observes is in its nodes' transforms, bodies and colliders.
    pub(crate) fn is_only_physical(&self) -> bool {
        self.parts
            .iter()
            .all(|part| part.is_motion() || matches!(part.kind, PartKind::Switches))
    }

    pub(crate) fn is_nearby(&self) -> bool {
        *self.identity.prediction == Prediction::Nearby
    }

    /// Whether `tick` or physics can move it. If not, something that a client cannot run ahead does,
    /// such as an animation or a plain script.
    pub(crate) fn moves_on_ticks(&self) -> bool {
        !self.scripts.is_empty() || self.bodies.moves_by_physics()
    }

    /// Whether a client can tell its poses at any recent time. Reliable ones leave no track.
    pub(crate) fn has_track(&self) -> bool {
        self.poses().all(|(part, _)| part.slot.is_none())
    }

    pub(crate) fn is_extrapolated(&self) -> bool {
        self.poses()
            .next()
            .is_some_and(|(_, pose)| pose.extrapolation_seconds.is_some())
    }
}
