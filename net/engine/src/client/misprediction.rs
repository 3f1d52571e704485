//! What to take from the server's state of a predicted object.

use super::saved_ticks::Saved;
use crate::{
    api::NetId,
    protocol::Ties,
    schema::{Part, State},
    sim::{Stage, authority, carrying, lifecycle},
};
use fyrox_naia_core::{Tick, state::Value};

/// The server's state of one object at one tick, where the prediction was wrong or absent.
pub(super) struct Correction {
    tick: Tick,
    state: State,
    /// For each part, whether to take the server's.
    wrong: Vec<bool>,
    /// False when prediction of the object is only beginning.
    mispredicted: bool,
}

impl Correction {
    /// For a tick that was not predicted: takes every part that is `known`.
    pub(super) fn whole(tick: Tick, state: State, known: Vec<bool>) -> Self {
        Self {
            tick,
            state,
            wrong: known,
            mispredicted: false,
        }
    }

    /// Compares the `known` parts with what was predicted, and tells `differs` of each difference.
    pub(super) fn between(
        tick: Tick,
        saved: &Saved,
        state: State,
        parts: &[Part],
        known: &[bool],
        mut differs: impl FnMut(&Part, (String, String)),
    ) -> Option<Self> {
        let mut wrong = vec![false; parts.len()];
        let mut moved = saved.vanished();
        for part in parts.iter().filter(|part| known[part.index]) {
            if let Some(values) = part.difference(saved.state(), &state, saved.speed()) {
                differs(part, values);
                wrong[part.index] = true;
                moved |= part.is_motion();
            }
        }
        // Poses and velocities are taken together, or jointed bodies would be pulled apart.
        for part in parts.iter().filter(|part| moved && part.is_motion()) {
            wrong[part.index] = known[part.index];
        }
        (moved || wrong.contains(&true)).then_some(Self {
            tick,
            state,
            wrong,
            mispredicted: true,
        })
    }

    pub(super) fn tick(&self) -> Tick {
        self.tick
    }

    pub(super) fn is_misprediction(&self) -> bool {
        self.mispredicted
    }

    pub(super) fn apply(&self, stage: &mut Stage, id: NetId) {
        lifecycle::set_vanished(stage, id, false);
        if let Some(object) = stage.sim.objects.get_mut(id) {
            object.observed_mut().state_mut().clone_from(&self.state);
        }
        authority::write_state(stage, id, |part| self.wrong[part.index]);
    }
}

/// A value that the server gave a field at a tick, and prediction did not.
pub(super) struct FieldChange {
    pub(super) tick: Tick,
    pub(super) slot: usize,
    pub(super) value: Value,
}

impl FieldChange {
    pub(super) fn apply(&self, stage: &mut Stage, id: NetId) {
        if let Some(object) = stage.sim.objects.get_mut(id) {
            let schema = object.schema().clone();
            schema.receive_slot(
                object.observed_mut().state_mut(),
                self.slot,
                self.value.clone(),
            );
        }
        authority::write_state(stage, id, |part| part.slot == Some(self.slot));
    }
}

/// What carried or controlled an object on the server from a tick on, where prediction had it otherwise.
pub(super) struct TieChange {
    pub(super) tick: Tick,
    pub(super) ties: Ties,
}

impl TieChange {
    pub(super) fn apply(&self, stage: &mut Stage, id: NetId) {
        if self.ties.attachment.is_none() {
            authority::foresee(stage, id, |stage| carrying::detach(stage, id));
        }
        authority::restore_ties(stage, id, &self.ties);
    }
}
