//! How a feed's kind of object maps onto this game's, which may have gained or lost parts since.

use crate::{
    api::Audience,
    feed::stored,
    protocol::Origin,
    schema::{Part, Schema, State},
    sim::Sim,
};
use fyrox_naia_core::{
    feed::{self, Entry, Kind},
    state::Value,
};
use std::rc::Rc;

pub(super) struct Fit {
    pub(super) origin: Origin,
    pub(super) schema: Rc<Schema>,
    /// For each of the schema's parts, its first lane in the feed's objects, or else its slot.
    places: Vec<Option<usize>>,
    /// For each of the kind's calls, its number here.
    calls: Vec<Option<u32>>,
}

impl Fit {
    /// `origin` is `None` if the level no longer has such an object. What is left out is logged.
    pub(super) fn new(sim: &mut Sim, kind: &Kind, origin: Option<Origin>) -> Option<Self> {
        let found = origin.and_then(|it| Some((it, sim.level.schema(it)?.clone())));
        let name = kind.name.escape_debug();
        let Some((origin, schema)) = found else {
            let level = sim.level.path();
            sim.log
                .warning(format!("{level} no longer has `{name}`, which is left out"));
            return None;
        };
        let mut spare = with_places(&kind.parts);
        let mut places = vec![None; schema.parts.len()];
        // A label has its node's name, and nodes get renamed.
        for needs_label in [true, false] {
            for part in stored::parts(&schema, true) {
                let is_same = |(other, _): &(&feed::Part, usize)| {
                    (&other.shape, usize::from(other.lanes)) == (&part.shape, part.lanes.len())
                        && (other.label == part.label || !needs_label)
                };
                if places[part.index].is_none()
                    && let Some(index) = spare.iter().position(is_same)
                {
                    places[part.index] = Some(spare.remove(index).1);
                }
            }
        }
        if let Some((part, _)) = spare.first() {
            let label = part.label.escape_debug();
            sim.log.warning(format!(
                "{name}: {label} has gone or changed, and is left out"
            ));
        }
        let numbers = stored::call_numbers(&schema, &sim.catalog);
        let own: Vec<_> = numbers
            .map(|it| (stored::call_name(&sim.catalog, it), it))
            .collect();
        let number = |name: &String| Some(own.iter().find(|(it, _)| it == name)?.1);
        Some(Self {
            calls: kind.calls.iter().map(number).collect(),
            origin,
            schema,
            places,
        })
    }

    pub(super) fn call(&self, index: u32) -> Option<u32> {
        *self.calls.get(index as usize)?
    }

    /// A row of this game's lanes, from one of the feed's.
    pub(super) fn lanes(&self, stored: &[i32]) -> Vec<i32> {
        let mut lanes = vec![0; self.schema.lane_count];
        for (part, place) in self.known().filter(|(part, _)| !part.lanes.is_empty()) {
            lanes[part.lanes.clone()].copy_from_slice(&stored[place..][..part.lanes.len()]);
        }
        lanes
    }

    /// Copies the values that differ, and returns the indices of their parts.
    pub(super) fn update(&self, state: &mut State, entry: &Entry) -> Vec<usize> {
        let mut changed = Vec::new();
        for (part, place) in self.known() {
            let lanes = &mut state.lanes[part.lanes.clone()];
            match part.slot.filter(|_| lanes.is_empty()) {
                Some(slot) if state.slots[slot] != entry.slots[place] => {
                    state.slots[slot].clone_from(&entry.slots[place]);
                }
                None if *lanes != entry.lanes[place..][..lanes.len()] => {
                    lanes.copy_from_slice(&entry.lanes[place..][..lanes.len()]);
                }
                _ => continue,
            }
            changed.push(part.index);
        }
        changed
    }

    /// The indices of the parts that the feed has no value for. A client's recording has none for the
    /// owner-only fields of other players.
    pub(super) fn withheld(&self, entry: &Entry) -> Box<[usize]> {
        let is_withheld = |part: &&Part| {
            self.places[part.index].is_none_or(|place| {
                let is_private = part.audience == Audience::OwnerOnly;
                is_private && part.lanes.is_empty() && entry.slots[place] == Value::Unit
            })
        };
        let parts = self.schema.parts.iter().filter(is_withheld);
        parts.map(|part| part.index).collect()
    }

    fn known(&self) -> impl Iterator<Item = (&Part, usize)> {
        let parts = self.schema.parts.iter().zip(&self.places);
        parts.filter_map(|(part, place)| Some((part, (*place)?)))
    }
}

/// Each part with its first lane, or with its slot if it has no lanes.
fn with_places(parts: &[feed::Part]) -> Vec<(&feed::Part, usize)> {
    let (mut lanes, mut slots, mut placed) = (0, 0, Vec::new());
    for part in parts {
        placed.push((part, if part.lanes == 0 { slots } else { lanes }));
        lanes += usize::from(part.lanes);
        slots += usize::from(part.lanes == 0);
    }
    placed
}
