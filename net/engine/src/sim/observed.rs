//! An object's observed values: its quantised state, and what has changed in it.

use crate::schema::{FieldPart, Part, PartKind, Schema, State, Watch, lanes_to_value};
use fyrox::{core::arrayvec::ArrayVec, scene::node::Node};
use fyrox_naia_core::state::Value;

/// A script's own bytes go as a list of pieces this long, so that a delta sends only some.
const CUSTOM_PIECE_BYTES: usize = 64;

/// A value is NaN or out of range. Its last good value stands.
pub(crate) struct Unsendable;

pub(crate) struct Observed {
    /// As last captured or received.
    state: State,
    /// Since they were last sent.
    changed_lanes: bool,
    changed_slots: Vec<bool>,
    /// Each field's value when scripts last heard of it.
    watches: Vec<Option<Watch>>,
}

impl Observed {
    pub(super) fn new(schema: &Schema) -> Self {
        Self {
            state: schema.blank_state(),
            changed_lanes: false,
            changed_slots: vec![false; schema.slot_count],
            watches: schema.fields().map(|_| None).collect(),
        }
    }

    pub(crate) fn state(&self) -> &State {
        &self.state
    }

    /// For values from the server, which are not to be sent on.
    pub(crate) fn state_mut(&mut self) -> &mut State {
        &mut self.state
    }

    /// Replaces the state, and notes what that changes.
    pub(crate) fn set_state(&mut self, state: State) {
        self.changed_lanes |= state.lanes != self.state.lanes;
        for (index, changed) in self.changed_slots.iter_mut().enumerate() {
            *changed |= state.slots[index] != self.state.slots[index];
        }
        self.state = state;
    }

    pub(crate) fn changed_lanes(&self) -> bool {
        self.changed_lanes
    }

    pub(crate) fn changed_slots(&self) -> impl Iterator<Item = usize> {
        (0..self.changed_slots.len()).filter(|index| self.changed_slots[*index])
    }

    pub(crate) fn has_changed(&self) -> bool {
        self.changed_lanes || self.changed_slots.contains(&true)
    }

    pub(crate) fn mark_sent(&mut self) {
        self.changed_lanes = false;
        self.changed_slots.fill(false);
    }

    /// Lets `read` write a part's lanes, and notes whether that changed them.
    pub(super) fn capture_lanes(
        &mut self,
        part: &Part,
        read: impl FnOnce(&mut [i32]) -> Option<()>,
    ) -> Result<(), Unsendable> {
        let lanes = &mut self.state.lanes[part.lanes.clone()];
        // Nearly every part is short, and this runs for each on every tick.
        let short = ArrayVec::<i32, 16>::try_from(&*lanes).ok();
        let long = short.is_none().then(|| lanes.to_vec());
        let result = read(lanes).ok_or(Unsendable);
        let changed = short.as_deref().or(long.as_deref()) != Some(lanes);
        match part.slot {
            Some(slot) if changed || self.state.slots[slot] == Value::Unit => {
                self.state.slots[slot] = lanes_to_value(lanes);
                self.changed_slots[slot] = true;
            }
            Some(_) => {}
            None => self.changed_lanes |= changed,
        }
        result
    }

    /// Reads a part that travels as a value tree.
    pub(super) fn capture_value(&mut self, part: &Part, node: &Node) -> Result<(), Unsendable> {
        let Some(slot) = part.slot else {
            return Ok(());
        };
        let value = &mut self.state.slots[slot];
        self.changed_slots[slot] |= match &part.kind {
            PartKind::Field(field) => {
                let watch = self.watches[field.watch].as_ref();
                field.read_value(node, watch, value).ok_or(Unsendable)?
            }
            PartKind::Custom(place) => {
                let script = node.script(place.index).ok_or(Unsendable)?;
                let bytes = (place.kind.write_state)(script).unwrap_or_default();
                let pieces = bytes
                    .chunks(CUSTOM_PIECE_BYTES)
                    .map(|piece| Value::Bytes(piece.to_vec()));
                std::mem::replace(value, Value::List(pieces.collect())) != *value
            }
            _ => false,
        };
        Ok(())
    }

    /// Writes a field, or a script's own state, to its script. An `Err` says why it does not fit.
    pub(super) fn write_script_data(&self, part: &Part, node: &mut Node) -> Result<(), String> {
        let misfit = || "it is not a value of this type".to_owned();
        let lanes = &self.state.lanes[part.lanes.clone()];
        match (&part.kind, part.slot.map(|slot| &self.state.slots[slot])) {
            (PartKind::Field(field), Some(value)) if lanes.is_empty() => {
                field.write_value(node, value).ok_or_else(misfit)
            }
            (PartKind::Field(field), _) => field.write_lanes(node, lanes).ok_or_else(misfit),
            (PartKind::Custom(place), Some(Value::List(pieces))) => {
                let mut bytes = Vec::new();
                for piece in pieces {
                    if let Value::Bytes(piece) = piece {
                        bytes.extend_from_slice(piece);
                    }
                }
                let script = node.script_mut(place.index).ok_or_else(misfit)?;
                (place.kind.read_state)(script, &bytes).map_err(|error| error.kind.to_string())
            }
            _ => Err(misfit()),
        }
    }

    /// The field's new value, if it differs from the one that scripts last heard of.
    pub(crate) fn field_change(&self, field: &FieldPart, node: &Node) -> Option<Watch> {
        field.changed(node, self.watches[field.watch].as_ref())
    }

    /// Sets the value that scripts last heard of, and returns the one before.
    pub(crate) fn replace_watch(
        &mut self,
        field: &FieldPart,
        watch: Option<Watch>,
    ) -> Option<Watch> {
        std::mem::replace(&mut self.watches[field.watch], watch)
    }
}
