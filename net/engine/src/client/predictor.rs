//! Simulates ahead of the server, and reconciles where the server disagrees.
//!
//! After each tick, every predicted object is saved. When the server's state for a past tick arrives,
//! it is compared with the one saved for that tick. If any object differs, all of them are rolled back
//! to the earliest such tick, since they may have touched. The parts that were wrong take the server's
//! values, and the ticks up to the present are replayed with the inputs that were kept. Physics can
//! only step the whole world, so the other bodies are put back afterwards. The picture stays where it
//! was, and then glides to the corrected pose.

use super::{
    animations,
    interpolator::{Interpolator, track_of},
    misprediction::{Correction, FieldChange},
    saved_ticks::{Saved, SavedTicks},
    server_slots::ServerSlots,
};
use crate::{
    api::{NetId, Pose},
    physics::body::{self, Velocity},
    protocol::{Header, Inputs},
    schema::{Part, State},
    script::{
        Scripts,
        tick::{self, Pass},
    },
    sim::{Group, Mode, Sim, Stage},
};
use fyrox::{core::pool::Handle, graph::SceneGraph, scene::node::Node};
use fyrox_naia_core::{Tick, session::Client};
use std::{collections::BTreeMap, ops::RangeInclusive};

/// The longest replay. It covers a round trip of about 550 ms, and keeps a stall from spiralling.
const MAX_REPLAY_SECONDS: f32 = 0.66;
/// How far apart in time a predicted spawn and the server's count as the same.
const SPAWN_MATCH_SECONDS: f32 = 0.25;
/// How long a foreseen spawn or despawn is believed after the server's word should have arrived.
/// It allows for that word being lost a few times.
const GRACE_SECONDS: f32 = 0.3;

#[derive(Default)]
struct Predicted {
    saved: SavedTicks,
    /// The newest tick that has been compared with the server's.
    checked: Option<Tick>,
    /// Every replay that passes their ticks applies these, whether or not lanes have come with them.
    field_changes: Vec<FieldChange>,
    /// The tick of the first of them that no replay has applied yet.
    replay_from: Option<Tick>,
}

pub(super) struct Predictor {
    scripts: Scripts,
    objects: BTreeMap<NetId, Predicted>,
    /// The local player's, for as far back as a replay can go.
    inputs: BTreeMap<Tick, Inputs>,
}

impl Predictor {
    pub(super) fn new(scripts: Scripts) -> Self {
        Self {
            scripts,
            objects: BTreeMap::new(),
            inputs: BTreeMap::new(),
        }
    }

    /// Drops an object's past. If it is still predicted, it starts again from the server's state.
    pub(super) fn forget(&mut self, id: NetId) {
        self.objects.remove(&id);
    }

    pub(super) fn forget_all(&mut self) {
        self.objects.clear();
        self.inputs.clear();
    }

    pub(super) fn rename(&mut self, stand_in: NetId, id: NetId) {
        if let Some(predicted) = self.objects.remove(&stand_in) {
            self.objects.insert(id, predicted);
        }
    }

    pub(super) fn last_inputs(&self) -> Option<&Inputs> {
        self.inputs.values().next_back()
    }

    /// Runs the clock's tick for the objects that this client simulates, and saves them.
    pub(super) fn run_tick(
        &mut self,
        stage: &mut Stage,
        interpolator: &Interpolator,
        inputs: Inputs,
    ) {
        let (tick, oldest) = (
            stage.sim.clock.tick(),
            oldest_replayable(stage.sim, stage.sim.clock.tick()),
        );
        self.inputs.insert(tick, inputs);
        self.inputs.retain(|tick, _| *tick >= oldest);
        self.simulate(stage, interpolator, &simulated(stage.sim), Pass::First);
        for id in simulated(stage.sim) {
            animations::watch(stage, id, tick);
            self.save(stage, id);
            self.scripts.announce_changes(stage, id);
        }
    }

    fn simulate(&self, stage: &mut Stage, interpolator: &Interpolator, ids: &[NetId], pass: Pass) {
        let tick = stage.sim.clock.tick();
        if !ids.is_empty() {
            interpolator.place_obstacles(stage, tick - 1);
        }
        stage.sim.random.restart_tick();
        for &id in ids {
            // Another's input is unknown here, and coasting is a better guess than neutral.
            let object = stage.sim.objects.get(id);
            if !object.is_some_and(|object| object.is_steered_by_another(stage.sim.local.player()))
            {
                let inputs = self.inputs.get(&tick).and_then(|inputs| inputs.get(&id));
                tick::run_object(
                    &self.scripts,
                    stage,
                    id,
                    inputs.map_or(&[], Vec::as_slice),
                    pass,
                );
            }
        }
        let listeners = match pass {
            // With those that the scripts have just spawned.
            Pass::First => stage.sim.objects.select(Group::Predicted, |_| true),
            Pass::Replay => ids.to_vec(),
        };
        let colliding = tick::step_physics(stage, &listeners);
        tick::report_collisions(&self.scripts, stage, &colliding, pass);
    }

    fn save(&mut self, stage: &mut Stage, id: NetId) {
        let sim = &mut *stage.sim;
        let Some(object) = sim.objects.get(id) else {
            return;
        };
        sim.smoothing.advance(
            id,
            object.teleports(),
            &stage.scene.graph,
            sim.clock.tick_seconds(),
        );
        let oldest = oldest_replayable(sim, sim.clock.tick());
        if object.mode() == Mode::Predicted
            && let Some(saved) = Saved::take(stage, id)
        {
            let predicted = self.objects.entry(id).or_default();
            predicted.saved.insert(saved, oldest);
            predicted
                .field_changes
                .retain(|change| change.tick >= oldest);
        }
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
        let predicted = self.objects.entry(id).or_default();
        predicted.checked = None;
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
        let then = predicted
            .saved
            .nearest(change.tick)
            .and_then(|tick| Some((tick, predicted.saved.at(tick)?)));
        let (Some((tick, then)), Some(newest)) = (then, predicted.saved.newest()) else {
            return change.apply(stage, id);
        };
        let mut theirs = then.state().clone();
        schema.receive_slot(&mut theirs, change.slot, change.value.clone());
        // What is saved is out of date for a field that has a change waiting for its replay.
        let outdated = predicted.replay_from.is_some()
            && predicted
                .field_changes
                .iter()
                .any(|other| other.slot == change.slot);
        if !outdated && part.difference(then.state(), &theirs, 0.0).is_none() {
            return;
        }
        // If prediction changed it just before, the server may be making the same changes a little later.
        let since = predicted
            .saved
            .nearest(tick - stage.sim.clock.ticks_in(GRACE_SECONDS));
        let earlier = since
            .and_then(|tick| predicted.saved.at(tick))
            .unwrap_or(then);
        let is_steady = [earlier, newest]
            .iter()
            .all(|other| part.same_in(then.state(), other.state()));
        if needed_now || is_steady {
            change.apply(stage, id);
        }
        change.tick = tick;
        predicted.replay_from = Some(predicted.replay_from.map_or(tick, |from| from.min(tick)));
        predicted.field_changes.push(change);
    }

    /// Compares the server's newest states with what was predicted up to the tick `last`, and replays
    /// if they differ.
    pub(super) fn reconcile(
        &mut self,
        core: &Client,
        stage: &mut Stage,
        (slots, interpolator): (&mut ServerSlots, &Interpolator),
        last: Tick,
        log: bool,
    ) {
        let ids: Vec<_> = stage
            .sim
            .objects
            .group(Group::Predicted)
            .iter()
            .copied()
            .collect();
        let (mut corrections, mut starts, mut mispredicted) =
            (BTreeMap::new(), Vec::new(), Vec::new());
        for &id in &ids {
            animations::watch(stage, id, last);
            let correction = self.check(core, stage, slots, id, last, log);
            let changed_at = self
                .objects
                .get_mut(&id)
                .and_then(|predicted| predicted.replay_from.take());
            if changed_at.is_some()
                || correction
                    .as_ref()
                    .is_some_and(Correction::is_misprediction)
            {
                mispredicted.push(id);
            }
            starts.extend(
                changed_at
                    .into_iter()
                    .chain(correction.as_ref().map(Correction::tick)),
            );
            corrections.extend(correction.map(|correction| (id, correction)));
        }
        let Some(first) = starts.into_iter().min() else {
            return;
        };
        let first = first.clamp(oldest_replayable(stage.sim, last), last);
        let pictures: Vec<_> = ids
            .iter()
            .filter_map(|id| Some((*id, stage.sim.smoothing.motions(*id)?)))
            .collect();
        let bystanders = Bystanders::note(stage, &ids);
        self.replay(stage, interpolator, &ids, &corrections, first..=last);
        bystanders.put_back(stage);
        for &id in &ids {
            animations::undo_replay(stage, id);
        }
        let mut furthest = 0f32;
        for (id, picture) in pictures {
            let distance = stage.sim.smoothing.glide_from(id, &picture);
            if mispredicted.contains(&id) {
                furthest = furthest.max(distance);
            }
        }
        if !mispredicted.is_empty() {
            let counters = &mut stage.sim.counters;
            counters.rollbacks += 1;
            counters.replayed_ticks += last.since(first).unsigned_abs();
            counters.last_correction_m = furthest;
        }
    }

    /// Compares one object's newest state from the server, if that is new and not after `last`.
    fn check(
        &mut self,
        core: &Client,
        stage: &mut Stage,
        slots: &mut ServerSlots,
        id: NetId,
        last: Tick,
        log: bool,
    ) -> Option<Correction> {
        let sim = &*stage.sim;
        let (object, predicted) = (sim.objects.get(id)?, self.objects.entry(id).or_default());
        let (tick, lanes) = track_of(core, id, object)?.newest();
        let begun = predicted.saved.newest().is_some();
        if predicted.checked >= Some(tick) || (tick > last && begun) {
            return None;
        }
        predicted.checked = Some(tick);
        let (schema, (slots, slots_tick)) = (object.schema().clone(), slots.at(id, tick));
        let mut state = object.state().clone();
        if !schema.receive(
            &mut state,
            State {
                lanes: lanes.to_vec(),
                slots,
            },
        ) {
            return None;
        }
        let slots_known = schema
            .stamp_lane
            .is_none_or(|lane| lanes[lane].cast_unsigned() <= slots_tick.0);
        let is_known = |part: &Part| {
            object.takes(part, sim.local.player()) && (part.slot.is_none() || slots_known)
        };
        let mut known: Vec<_> = schema.parts.iter().map(is_known).collect();
        animations::merge(stage, id, tick, &state, &known);
        for part in schema.parts.iter().filter(|part| part.is_animated()) {
            known[part.index] = false;
        }
        let sim = &mut *stage.sim;
        let Some(saved) = predicted.saved.at(tick) else {
            // Nothing moved while play waited, so those ticks are not replayed.
            let tick = tick
                .max(sim.clock.pause_end())
                .clamp(oldest_replayable(sim, last), last);
            return Some(Correction::whole(tick, state, known));
        };
        let earlier = predicted.saved.at(tick - sim.clock.ticks_in(GRACE_SECONDS));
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

    /// Each object joins the replay at the first tick that it has a past or a correction for.
    fn replay(
        &mut self,
        stage: &mut Stage,
        interpolator: &Interpolator,
        ids: &[NetId],
        corrections: &BTreeMap<NetId, Correction>,
        ticks: RangeInclusive<Tick>,
    ) {
        let start = stage.sim.clock.seconds_at(*ticks.start());
        stage.sim.effects.undo_after(start);
        let mut joined: Vec<NetId> = Vec::new();
        for tick in (ticks.start().0..=ticks.end().0).map(Tick) {
            stage.sim.clock.set_tick(tick);
            if !joined.is_empty() {
                self.simulate(stage, interpolator, &joined, Pass::Replay);
            }
            for &id in ids {
                let predicted = self.objects.entry(id).or_default();
                let correction = corrections
                    .get(&id)
                    .filter(|correction| correction.tick().max(*ticks.start()) == tick);
                if let Err(place) = joined.binary_search(&id) {
                    match predicted.saved.at(tick) {
                        Some(saved) => saved.restore(stage, id),
                        None if correction.is_some() => {}
                        None => continue,
                    }
                    joined.insert(place, id);
                }
                if let Some(correction) = correction {
                    correction.apply(stage, id);
                }
                for change in predicted
                    .field_changes
                    .iter()
                    .filter(|change| change.tick == tick)
                {
                    change.apply(stage, id);
                }
                self.save(stage, id);
            }
        }
    }
}

fn oldest_replayable(sim: &Sim, tick: Tick) -> Tick {
    tick - sim.clock.ticks_in(MAX_REPLAY_SECONDS)
}

/// The objects that this client predicts or has authority over, in the order of their ids.
fn simulated(sim: &Sim) -> Vec<NetId> {
    let ids = sim
        .objects
        .group(Group::Predicted)
        .union(sim.objects.group(Group::OwnerDecides));
    ids.copied()
        .filter(|id| {
            sim.objects
                .get(*id)
                .is_some_and(|object| object.mode() != Mode::Remote)
        })
        .collect()
}

/// The predicted spawn that the server's spawn at `tick` confirms, if any.
pub(super) fn stand_in_for(sim: &Sim, tick: Tick, header: &Header) -> Option<NetId> {
    let ticks_apart = |id: NetId| {
        let object = sim.objects.get(id)?;
        let alike =
            (object.header().origin, object.header().owner) == (header.origin, header.owner);
        alike.then(|| (object.born().since(tick).unsigned_abs(), id))
    };
    let (apart, id) = sim
        .objects
        .provisional()
        .into_iter()
        .filter_map(ticks_apart)
        .min()?;
    (apart <= u64::from(sim.clock.ticks_in(SPAWN_MATCH_SECONDS))).then_some(id)
}

/// The predicted spawns that the server would have confirmed by now. `server_time` is in ticks.
pub(super) fn unconfirmed_spawns(sim: &Sim, server_time: f64, one_way_seconds: f32) -> Vec<NetId> {
    let patience = sim
        .clock
        .ticks_in(one_way_seconds + SPAWN_MATCH_SECONDS + GRACE_SECONDS);
    let mut ids = sim.objects.provisional();
    ids.retain(|id| {
        sim.objects
            .get(*id)
            .is_some_and(|object| f64::from((object.born() + patience).0) < server_time)
    });
    ids
}

/// The bodies that a replay steps, though they are not being replayed.
struct Bystanders(Vec<(Handle<Node>, Pose, Velocity)>);

impl Bystanders {
    /// `replayed` is sorted.
    fn note(stage: &mut Stage, replayed: &[NetId]) -> Self {
        let (sim, graph) = (&mut *stage.sim, &stage.scene.graph);
        let mut bodies = sim.physics.simulated_bodies(graph);
        bodies.retain(|body| {
            sim.objects
                .at_node(graph, *body)
                .is_none_or(|id| replayed.binary_search(&id).is_err())
        });
        Self(
            bodies
                .into_iter()
                .map(|body| {
                    (
                        body,
                        Pose::local(&graph[body]),
                        body::velocity(&graph[body]),
                    )
                })
                .collect(),
        )
    }

    fn put_back(self, stage: &mut Stage) {
        let graph = &mut stage.scene.graph;
        for (handle, pose, velocity) in self.0 {
            if graph
                .try_get_node(handle)
                .is_ok_and(|node| Pose::local(node) != pose)
            {
                stage.sim.physics.place(graph, handle, pose);
                body::set_velocity(&mut graph[handle], velocity);
            }
        }
    }
}
