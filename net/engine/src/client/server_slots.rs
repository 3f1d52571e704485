//! The server's slots of each object, kept beside the values that prediction or an owner gives them.

use crate::{api::NetId, sim::Object};
use fyrox::fxhash::FxHashMap;
use fyrox_naia_core::{Tick, state::Value};
use std::collections::VecDeque;

/// Lanes follow their slots within a round trip, unless the server holds them back.
const MAX_EARLY: usize = 1024;

#[derive(Default)]
struct Slots {
    values: Vec<Value>,
    /// Of the newest of them.
    tick: Tick,
    /// For a predicted object, changes from after the newest tick that its lanes are known for.
    early: VecDeque<(Tick, usize, Value)>,
}

impl Slots {
    fn advance_to(&mut self, tick: Tick) {
        while let Some((tick, index, value)) = self.early.pop_front_if(|(at, ..)| *at <= tick) {
            if let Some(slot) = self.values.get_mut(index) {
                (*slot, self.tick) = (value, tick);
            }
        }
    }
}

#[derive(Default)]
pub(super) struct ServerSlots(FxHashMap<NetId, Slots>);

impl ServerSlots {
    pub(super) fn insert(&mut self, id: NetId, tick: Tick, values: Vec<Value>) {
        if !values.is_empty() {
            self.0.insert(
                id,
                Slots {
                    values,
                    tick,
                    early: VecDeque::new(),
                },
            );
        }
    }

    pub(super) fn forget(&mut self, id: NetId) {
        self.0.remove(&id);
    }

    /// With `early`, the change counts only from when [`at`](Self::at) is asked for its tick.
    pub(super) fn receive(
        &mut self,
        id: NetId,
        tick: Tick,
        index: usize,
        value: Value,
        early: bool,
    ) {
        let Some(slots) = self.0.get_mut(&id) else {
            return;
        };
        slots.early.push_back((tick, index, value));
        if !early {
            slots.advance_to(tick);
        } else if slots.early.len() > MAX_EARLY {
            slots.advance_to(slots.early[0].0);
        }
    }

    /// An object's slots as of `tick`, as far as they have arrived, and the tick of the newest.
    pub(super) fn at(&mut self, id: NetId, tick: Tick) -> (Vec<Value>, Tick) {
        let Some(slots) = self.0.get_mut(&id) else {
            return (Vec::new(), tick);
        };
        slots.advance_to(tick);
        (slots.values.clone(), slots.tick)
    }

    /// Puts the server's newest slots in the object's state.
    pub(super) fn copy_to(&mut self, id: NetId, object: &mut Object) {
        let schema = object.schema().clone();
        for (index, value) in self.at(id, Tick(u32::MAX)).0.into_iter().enumerate() {
            schema.receive_slot(object.observed_mut().state_mut(), index, value);
        }
    }
}
