//! What is observed of an object, and how it maps to the core's lanes and slots.

mod animation;
mod build;
mod codec;
mod compare;
mod field;
mod motion;
mod tree;

pub(crate) use animation::{AnimationPart, MachinePart};
pub(crate) use build::{build, object_nodes};
pub(crate) use codec::{Codecs, lanes_to_value, value_to_lanes};
pub(crate) use field::{FieldPart, Found, Watch, list_fields};
pub(crate) use motion::{PosePart, VelocityPart};

use crate::{Audience, Delivery, NetworkIdentity, hooks::ScriptKind};
use fyrox::scene::rigidbody::RigidBodyType;
use fyrox_naia_core::state::{Layout, Value};
use serde::{Deserialize, Serialize};
use std::ops::Range;

/// The shape of one kind of object. Nodes are indices into [`object_nodes`]; the root is 0.
pub(crate) struct Schema {
    /// The prefab's stem, or the node's name.
    pub(crate) name: String,
    pub(crate) identity: NetworkIdentity,
    pub(crate) scripts: Vec<ScriptPlace>,
    pub(crate) parts: Vec<Part>,
    /// The observed bodies, with the type that they have where they are simulated.
    pub(crate) bodies: Vec<(usize, RigidBodyType)>,
    /// The colliders, and whether each is a sensor.
    pub(crate) colliders: Vec<(usize, bool)>,
    /// The leading lanes and slots of a [`State`], which are those that the core sends.
    pub(crate) layout: Layout,
    pub(crate) lane_count: usize,
    pub(crate) slot_count: usize,
    /// For a predicted object, the lane that holds the tick of the last change to a slot. It tells a
    /// client whether a slot that differs was mispredicted or is still on its way.
    pub(crate) stamp_lane: Option<usize>,
    /// Everything that two peers must agree on, and nothing cosmetic.
    pub(crate) description: Vec<String>,
}

#[derive(Clone, Copy)]
pub(crate) struct ScriptPlace {
    pub(crate) node: usize,
    /// Among the node's scripts.
    pub(crate) index: usize,
    /// Among the game's scripts.
    pub(crate) kind_index: usize,
    pub(crate) kind: ScriptKind,
}

/// One observed thing. It has lanes, a slot, or, when reliable, lanes that travel in a slot.
pub(crate) struct Part {
    pub(crate) node: usize,
    pub(crate) label: String,
    pub(crate) audience: Audience,
    pub(crate) delivery: Delivery,
    pub(crate) kind: PartKind,
    pub(crate) lanes: Range<usize>,
    pub(crate) slot: Option<usize>,
}

pub(crate) enum PartKind {
    Pose(PosePart),
    Velocity(VelocityPart),
    Animation(AnimationPart),
    Machine(MachinePart),
    Field(FieldPart),
    /// A script's own serialisation.
    Custom(ScriptPlace),
}

/// An object's observed values, quantised.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub(crate) struct State {
    pub(crate) lanes: Vec<i32>,
    pub(crate) slots: Vec<Value>,
}

impl Part {
    /// Whether a client is sent this part; `trusted` is for its owner or controller.
    pub(crate) fn reaches(&self, trusted: bool) -> bool {
        self.audience == Audience::Everyone || (trusted && self.audience == Audience::OwnerOnly)
    }

    pub(crate) fn same_in(&self, a: &State, b: &State) -> bool {
        match self.slot {
            Some(slot) if self.lanes.is_empty() => a.slots[slot] == b.slots[slot],
            _ => a.lanes[self.lanes.clone()] == b.lanes[self.lanes.clone()],
        }
    }

    pub(crate) fn copy(&self, from: &State, to: &mut State) {
        to.lanes[self.lanes.clone()].copy_from_slice(&from.lanes[self.lanes.clone()]);
        if let Some(slot) = self.slot {
            to.slots[slot].clone_from(&from.slots[slot]);
        }
    }

    pub(crate) fn is_motion(&self) -> bool {
        matches!(self.kind, PartKind::Pose(_) | PartKind::Velocity(_))
    }

    /// The parts that a carrier decides while the object is attached.
    pub(crate) fn is_root_motion(&self) -> bool {
        self.node == 0 && self.is_motion()
    }

    pub(crate) fn is_script_data(&self) -> bool {
        matches!(self.kind, PartKind::Field(_) | PartKind::Custom(_))
    }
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

    pub(crate) fn script_of_kind(&self, kind_index: usize) -> Option<ScriptPlace> {
        self.scripts
            .iter()
            .find(|script| script.kind_index == kind_index)
            .copied()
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

    pub(crate) fn root_pose(&self) -> Option<&PosePart> {
        self.poses()
            .find(|(part, _)| part.node == 0)
            .map(|(_, pose)| pose)
    }

    /// Whether the root's whole pose is observed. If not, the header carries it.
    pub(crate) fn observes_root(&self) -> bool {
        self.root_pose()
            .is_some_and(|pose| pose.position && pose.rotation)
    }

    pub(crate) fn is_extrapolated(&self) -> bool {
        self.poses()
            .next()
            .is_some_and(|(_, pose)| pose.extrapolation_seconds.is_some())
    }
}
