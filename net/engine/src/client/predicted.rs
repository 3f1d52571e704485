//! One predicted object's past, and what the server has said about it.

use super::{
    animations,
    course::track_of,
    misprediction::{Correction, FieldChange, TieChange},
    paths::Foreseen,
    saved_ticks::{Saved, SavedTicks},
    server_slots::ServerSlots,
};
use crate::{
    api::NetId,
    protocol::Ties,
    schema::{Part, State},
    sim::{Object, Sim, Stage, authority},
};
use fyrox_naia_core::{Tick, session::Client};

/// The longest replay. It covers a round trip of about 550 ms, and keeps a stall from spiralling.
const MAX_REPLAY_SECONDS: f32 = 0.66;
/// How long a foreseen spawn, despawn or tie is believed after the server's word should have arrived.
/// It allows for that word being lost a few times.
pub(super) const GRACE_SECONDS: f32 = 0.3;

pub(super) fn oldest_replayable(sim: &Sim, tick: Tick) -> Tick {
    tick - sim.clock.ticks_in(MAX_REPLAY_SECONDS)
}

#[derive(Default)]
pub(super) struct Predicted {
    saved: SavedTicks,
    /// The newest tick that has been compared with the server's, and whether to compare it again.
    checked: Option<Tick>,
    outdated: bool,
    /// The tick of the server's last change of ties. Earlier lanes do not fit its header.
    tied_at: Tick,
    /// Every replay that passes their ticks applies these, whether or not lanes have come with them.
    field_changes: Vec<FieldChange>,
    tie_changes: Vec<TieChange>,
    /// The tick of the first of them that no replay has applied yet.
    replay_from: Option<Tick>,
    /// The first tick that was run with another input than the server has since relayed.
    wrong_input: Option<Tick>,
}

impl Predicted {
    pub(super) fn foreseen(&self) -> Option<Foreseen<'_>> {
        Some((&self.saved, self.checked?))
    }

    pub(super) fn saved_at(&self, tick: Tick) -> Option<&Saved> {
        self.saved.at(tick)
    }

    /// Adds or replaces a tick, and drops all that is older than `oldest`.
    pub(super) fn save(&mut self, saved: Saved, oldest: Tick) {
        self.saved.insert(saved, oldest);
        self.field_changes.retain(|change| change.tick >= oldest);
        self.tie_changes.retain(|change| change.tick >= oldest);
    }

    fn replay_since(&mut self, tick: Tick) {
        self.replay_from = Some(self.replay_from.map_or(tick, |from| from.min(tick)));
    }

    pub(super) fn note_wrong_input(&mut self, tick: Tick) {
        self.wrong_input = Some(self.wrong_input.map_or(tick, |first| first.min(tick)));
    }

    /// The tick to roll back to for the changes that have come since the last call.
    pub(super) fn take_replay_start(&mut self) -> Option<Tick> {
        // Up to the state that has been compared, inputs no longer matter.
        let input = self.wrong_input.take().zip(self.checked);
        let input = input.map(|(wrong, checked)| (wrong - 1).max(checked));
        self.replay_from.take().into_iter().chain(input).min()
    }

    /// In a replay, applies the server's changes of ties at a tick.
    pub(super) fn apply_ties(&self, stage: &mut Stage, id: NetId, tick: Tick) {
        for change in self.tie_changes.iter().filter(|it| it.tick == tick) {
            change.apply(stage, id);
        }
    }

    /// In a replay, applies the server's changes of fields at a tick.
    pub(super) fn apply_fields(&self, stage: &mut Stage, id: NetId, tick: Tick) {
        for change in self.field_changes.iter().filter(|it| it.tick == tick) {
            change.apply(stage, id);
        }
    }

    /// The object has just been given the server's header of `tick`, with new ties or in place of
    /// foreseen ones. `present` are the ties that it had.
    pub(super) fn receive_ties(
        &mut self,
        stage: &mut Stage,
        id: NetId,
        tick: Tick,
        present: &Ties,
    ) {
        let Some(ties) = stage.sim.objects.get(id).map(Object::server_ties) else {
            return;
        };
        (self.tied_at, self.outdated) = (tick, true);
        let Some(tick) = self.saved.nearest(tick) else {
            return;
        };
        let is_foreseen = self
            .saved
            .at(tick)
            .is_some_and(|saved| *saved.ties() == ties);
        if is_foreseen && self.replay_from.is_none() {
            return authority::restore_ties(stage, id, present);
        }
        self.tie_changes.push(TieChange { tick, ties });
        self.replay_since(tick);
    }

    /// Takes a field that the server has changed. If prediction did not foresee the value, the next
    /// replay applies it at its tick. It is also shown now, so that `on_change` and a call of the same
    /// tick see it, unless prediction is itself changing the field and no call or despawn needs it.
    pub(super) fn receive_field(
        &mut self,
        stage: &mut Stage,
        id: NetId,
        mut change: FieldChange,
        needed_now: bool,
    ) {
        self.outdated = true;
        let Some(object) = stage.sim.objects.get(id) else {
            return;
        };
        let schema = object.schema().clone();
        let Some(part) = schema
            .part_in_slot(change.slot)
            .filter(|part| part.is_script_data() && object.takes(part, stage.sim.local.player()))
        else {
            return;
        };
        let then = self
            .saved
            .nearest(change.tick)
            .and_then(|tick| Some((tick, self.saved.at(tick)?)));
        let (Some((tick, then)), Some(newest)) = (then, self.saved.newest()) else {
            return change.apply(stage, id);
        };
        let mut theirs = then.state().clone();
        schema.receive_slot(&mut theirs, change.slot, change.value.clone());
        // What is saved is out of date for a field that has a change waiting for its replay.
        let is_waiting = self.replay_from.is_some()
            && self
                .field_changes
                .iter()
                .any(|other| other.slot == change.slot);
        if !is_waiting && part.difference(then.state(), &theirs, 0.0).is_none() {
            return;
        }
        // If prediction changed it just before, the server may be making the same changes a little later.
        let since = self
            .saved
            .nearest(tick - stage.sim.clock.ticks_in(GRACE_SECONDS));
        let earlier = since.and_then(|tick| self.saved.at(tick)).unwrap_or(then);
        let is_steady = [earlier, newest]
            .iter()
            .all(|other| part.same_in(then.state(), other.state()));
        // What has changed it lately may have been the server, and not prediction.
        let mut servers = self.field_changes.iter().rev();
        let is_servers = servers
            .find(|it| it.slot == change.slot)
            .is_some_and(|last| {
                schema.receive_slot(&mut theirs, last.slot, last.value.clone());
                part.same_in(&theirs, object.state())
            });
        if needed_now || is_steady || is_servers {
            change.apply(stage, id);
        }
        change.tick = tick;
        self.replay_since(tick);
        self.field_changes.push(change);
    }

    /// Compares the object's newest state from the server, if that is new and not after `last`.
    pub(super) fn check(
        &mut self,
        core: &Client,
        stage: &mut Stage,
        slots: &mut ServerSlots,
        id: NetId,
        last: Tick,
        log: bool,
    ) -> Option<Correction> {
        let sim = &*stage.sim;
        let object = sim.objects.get(id)?;
        let (tick, lanes) = track_of(core, id, object)?.newest();
        let is_new = self.outdated || self.checked < Some(tick);
        if !is_new || tick < self.tied_at || (tick > last && self.saved.newest().is_some()) {
            return None;
        }
        let ties = object.server_ties();
        let has_other_ties = self
            .saved
            .at(tick)
            .is_some_and(|saved| *saved.ties() != ties);
        if has_other_ties && self.is_tie_new(sim, tick, &ties) {
            return None;
        }
        (self.checked, self.outdated) = (Some(tick), false);
        let (schema, (slots, slots_tick)) = (object.schema().clone(), slots.at(id, tick));
        let (mut state, sent) = (object.state().clone(), lanes.to_vec());
        if !schema.receive(&mut state, State { lanes: sent, slots }) {
            return None;
        }
        let mut stamps = schema.stamp_lanes.iter();
        let slots_known = stamps.all(|lane| lanes[*lane].cast_unsigned() <= slots_tick.0);
        let mut header = object.header().clone();
        header.set_ties(ties.clone());
        let is_known = |part: &Part| {
            header.brings(part, sim.local.player()) && (part.slot.is_none() || slots_known)
        };
        let mut known: Vec<_> = schema.parts.iter().map(is_known).collect();
        animations::merge(stage, id, tick, &state, &known);
        for part in schema.parts.iter().filter(|part| part.is_animated()) {
            known[part.index] = false;
        }
        let sim = &mut *stage.sim;
        let Some(saved) = self.saved.at(tick) else {
            // Nothing moved while play waited, so those ticks are not replayed.
            let tick = tick
                .max(sim.clock.pause_end())
                .clamp(oldest_replayable(sim, last), last);
            self.tie_changes.push(TieChange { tick, ties });
            return Some(Correction::whole(tick, state, known));
        };
        if *saved.ties() != ties {
            self.tie_changes.push(TieChange { tick, ties });
            self.replay_since(tick);
            return Some(Correction::whole(tick, state, known));
        }
        let earlier = self.saved.at(tick - sim.clock.ticks_in(GRACE_SECONDS));
        if saved.vanished() && !earlier.is_some_and(Saved::vanished) {
            return None;
        }
        Correction::between(
            tick,
            saved,
            state,
            &schema.parts,
            &known,
            |part, (ours, theirs)| {
                if log {
                    let (name, label) = (&schema.name, &part.label);
                    sim.log.event(format!("mispredicted at tick {tick}: {name} {id}: {label}: predicted {ours}, server {theirs}"));
                }
            },
        )
    }

    /// Whether prediction had the server's ties so shortly before `tick` that the server's word on its
    /// own change of them may still come.
    fn is_tie_new(&self, sim: &Sim, tick: Tick, servers: &Ties) -> bool {
        let since = (tick - sim.clock.ticks_in(GRACE_SECONDS)).max(self.tied_at);
        let mut saved = (since.0..tick.0).filter_map(|tick| self.saved.at(Tick(tick)));
        saved.any(|saved| saved.ties() == servers)
    }
}
