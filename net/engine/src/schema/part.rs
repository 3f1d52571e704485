//! One observed thing of an object, and where its values lie in the object's state.

use super::{
    animation::AnimationPart,
    catalog::ScriptType,
    character::CharacterPart,
    field::FieldPart,
    machine::MachinePart,
    motion::{PosePart, VelocityPart},
};
use crate::api::{Audience, Delivery};
use fyrox_naia_core::state::Value;
use serde::{Deserialize, Serialize};
use std::ops::Range;

#[derive(Clone, Copy)]
pub(crate) struct ScriptPlace {
    pub(crate) node: usize,
    /// Among the node's scripts.
    pub(crate) index: usize,
    /// Among the game's scripts.
    pub(crate) kind_index: usize,
    /// Among the object's scripts of that type.
    pub(crate) ordinal: usize,
    pub(crate) kind: ScriptType,
}

/// One observed thing. It has lanes, a slot, or, when reliable, lanes that travel in a slot.
pub(crate) struct Part {
    /// Among the schema's parts.
    pub(crate) index: usize,
    pub(crate) node: usize,
    pub(crate) label: String,
    /// What its numbers mean. Recordings know it by this text, so a change leaves it out of older ones.
    pub(crate) shape: String,
    pub(crate) audience: Audience,
    pub(crate) delivery: Delivery,
    pub(crate) kind: PartKind,
    pub(crate) lanes: Range<usize>,
    pub(crate) slot: Option<usize>,
    /// Whether a carrier decides it while the object is attached.
    pub(crate) follows_carrier: bool,
}

pub(crate) enum PartKind {
    Pose(PosePart),
    Velocity(VelocityPart),
    Animation(AnimationPart),
    Machine(MachinePart),
    Character(CharacterPart),
    Field(FieldPart),
    /// A script's own serialisation.
    Custom(ScriptPlace),
    /// The types of the bodies and the sensor flags of the colliders, which scripts may change.
    Switches,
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

    pub(crate) fn is_animated(&self) -> bool {
        matches!(self.kind, PartKind::Animation(_) | PartKind::Machine(_))
    }

    /// Whether only scripts change it, and never physics or the passing of time.
    pub(crate) fn is_set_by_scripts(&self) -> bool {
        self.is_script_data() || matches!(self.kind, PartKind::Switches)
    }

    /// Whether its value can name another object.
    pub(crate) fn may_refer(&self) -> bool {
        match &self.kind {
            PartKind::Field(field) => field.may_refer,
            PartKind::Custom(_) => true,
            _ => false,
        }
    }

    pub(crate) fn is_script_data(&self) -> bool {
        matches!(self.kind, PartKind::Field(_) | PartKind::Custom(_))
    }
}
