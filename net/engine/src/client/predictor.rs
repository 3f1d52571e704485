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
    interpolator::Interpolator,
    misprediction::{Correction, FieldChange},
    obstacles::Obstacles,
    paths::Foreseen,
    predicted::{GRACE_SECONDS, Predicted, oldest_replayable},
    relayed::Relayed,
    saved_ticks::Saved,
    server_slots::ServerSlots,
    trails::{Marks, Trails},
};
use crate::{
    api::{NetId, Pose},
    physics::body::{self, Velocity},
    protocol::{Header, InputRuns, Inputs, RUNS_REFRESH_SECONDS, Ties},
    script::{
        Scripts,
        tick::{self, Pass},
    },
    sim::{Group, Mode, Sim, Stage, carrying, characters},
};
use fyrox::{core::pool::Handle, graph::SceneGraph, scene::node::Node};
use fyrox_naia_core::{Tick, session::Client};
use serde_bytes::ByteBuf;
use std::{collections::BTreeMap, ops::RangeInclusive};

/// How far apart in time a predicted spawn and the server's count as the same.
const SPAWN_MATCH_SECONDS: f32 = 0.25;

/// The remote objects, which predicted ones run into.
#[derive(Clone, Copy)]
pub(super) struct Remotes<'a> {
    pub(super) core: &'a Client,
    pub(super) interpolator: &'a Interpolator,
    pub(super) obstacles: &'a Obstacles,
}

pub(super) struct Predictor {
    scripts: Scripts,
    objects: BTreeMap<NetId, Predicted>,
    /// The local player's, for as far back as a replay can go.
    inputs: BTreeMap<Tick, Inputs>,
    relayed: Relayed,
    trails: Trails,
}

impl Predictor {
    pub(super) fn new(scripts: Scripts) -> Self {
        Self {
            scripts,
            objects: BTreeMap::new(),
            inputs: BTreeMap::new(),
            relayed: Relayed::default(),
            trails: Trails::default(),
        }
    }

    /// Drops an object's past. If it is still predicted, it starts again from the server's state.
    pub(super) fn forget(&mut self, id: NetId) {
        self.objects.remove(&id);
        self.relayed.forget(id);
    }

    pub(super) fn forget_all(&mut self) {
        self.objects.clear();
        self.inputs.clear();
        self.relayed = Relayed::default();
        self.trails = Trails::default();
    }

    pub(super) fn rename(&mut self, stand_in: NetId, id: NetId) {
        if let Some(predicted) = self.objects.remove(&stand_in) {
            self.objects.insert(id, predicted);
        }
    }

    pub(super) fn last_inputs(&self) -> Option<&Inputs> {
        self.inputs.values().next_back()
    }

    pub(super) fn foreseen(&self, id: NetId) -> Option<Foreseen<'_>> {
        self.objects.get(&id)?.foreseen()
    }

    /// Runs the clock's tick for the objects that this client simulates, and saves them.
    pub(super) fn run_tick(&mut self, stage: &mut Stage, remotes: Remotes, inputs: Inputs) {
        let (tick, oldest) = (
            stage.sim.clock.tick(),
            oldest_replayable(stage.sim, stage.sim.clock.tick()),
        );
        self.inputs.insert(tick, inputs);
        self.inputs.retain(|tick, _| *tick >= oldest);
        self.simulate(stage, remotes, &simulated(stage.sim), None);
        self.trails.extend(stage, oldest);
        for id in simulated(stage.sim) {
            animations::watch(stage, id, tick);
            self.save(stage, id);
            self.scripts.announce_changes(stage, id);
        }
    }

    /// In a replay, `owned` is how the objects that this client has authority over stand in the present.
    fn simulate(&self, stage: &mut Stage, remotes: Remotes, ids: &[NetId], owned: Option<&Marks>) {
        let (tick, pass) = (
            stage.sim.clock.tick(),
            owned.map_or(Pass::First, |_| Pass::Replay),
        );
        if let Some(owned) = owned {
            self.trails.begin_tick(stage, owned, tick);
        }
        if !ids.is_empty() {
            remotes.interpolator.place_obstacles(stage, tick - 1);
        }
        let [early, late] = remotes.obstacles.begin_tick(remotes.core, stage);
        stage.sim.random.restart_tick();
        characters::begin_tick(stage, |id| ids.contains(&id));
        early.make(&mut stage.scene.graph);
        if let Some(owned) = owned {
            self.trails.steer(&mut stage.scene.graph, owned, tick);
        }
        for &id in ids {
            if let Some(input) = self.input(stage.sim, id) {
                tick::run_object(&self.scripts, stage, id, input, pass);
            }
        }
        let listeners = match pass {
            // With those that the scripts have just spawned.
            Pass::First => stage.sim.objects.select(Group::Predicted, |_| true),
            Pass::Replay => ids.to_vec(),
        };
        late.make(&mut stage.scene.graph);
        let colliding = tick::step_physics(stage, &listeners);
        tick::report_collisions(&self.scripts, stage, &colliding, pass);
    }

    /// An object's input for the clock's tick. `None` if it is another's and unknown, since coasting
    /// is then a better guess than neutral.
    fn input(&self, sim: &Sim, id: NetId) -> Option<&[ByteBuf]> {
        let tick = sim.clock.tick();
        if sim
            .objects
            .get(id)?
            .is_steered_by_another(sim.local.player())
        {
            let oldest = oldest_replayable(sim, tick) - sim.clock.ticks_in(RUNS_REFRESH_SECONDS);
            return self.relayed.at(id, tick, oldest);
        }
        let own = self.inputs.get(&tick).and_then(|inputs| inputs.get(&id));
        Some(own.map_or(&[], Vec::as_slice))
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
            self.objects.entry(id).or_default().save(saved, oldest);
        }
    }

    /// See [`Predicted::receive_field`].
    pub(super) fn receive_field(
        &mut self,
        stage: &mut Stage,
        id: NetId,
        change: FieldChange,
        needed_now: bool,
    ) {
        let predicted = self.objects.entry(id).or_default();
        predicted.receive_field(stage, id, change, needed_now);
    }

    /// See [`Predicted::receive_ties`].
    pub(super) fn receive_ties(
        &mut self,
        stage: &mut Stage,
        id: NetId,
        tick: Tick,
        present: &Ties,
    ) {
        let predicted = self.objects.entry(id).or_default();
        predicted.receive_ties(stage, id, tick, present);
    }

    /// Takes a neighbour's inputs from the tick `from` on. `last` is the newest tick that has been run.
    pub(super) fn receive_inputs(&mut self, id: NetId, from: Tick, runs: InputRuns, last: Tick) {
        if let Some(predicted) = self.objects.get_mut(&id)
            && let Some(changed) = self.relayed.receive(id, from, runs, last)
        {
            predicted.note_wrong_input(changed);
        }
    }

    /// Compares the server's newest states with what was predicted up to the tick `last`, and replays
    /// if they differ. Returns the objects that were mispredicted.
    pub(super) fn reconcile(
        &mut self,
        stage: &mut Stage,
        remotes: Remotes,
        slots: &mut ServerSlots,
        last: Tick,
        log: bool,
    ) -> Vec<NetId> {
        let ids = Vec::from_iter(stage.sim.objects.group(Group::Predicted).iter().copied());
        let (mut corrections, mut starts, mut mispredicted) =
            (BTreeMap::new(), Vec::new(), Vec::new());
        for &id in &ids {
            animations::watch(stage, id, last);
            let predicted = self.objects.entry(id).or_default();
            let correction = predicted.check(remotes.core, stage, slots, id, last, log);
            let changed_at = predicted.take_replay_start();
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
            return mispredicted;
        };
        let first = first.clamp(oldest_replayable(stage.sim, last), last);
        let pictures: Vec<_> = ids
            .iter()
            .filter_map(|id| Some((*id, stage.sim.smoothing.motions(*id)?)))
            .collect();
        let bystanders = Bystanders::note(stage, &ids);
        self.replay(stage, remotes, &ids, &corrections, first..=last);
        bystanders.put_back(stage);
        for &id in &ids {
            animations::undo_replay(stage, id);
        }
        let sim = &mut *stage.sim;
        let is_neighbour = |id: &NetId| {
            let object = sim.objects.get(*id);
            object.is_some_and(|object| object.is_neighbour(sim.local.player()))
        };
        // A neighbour that was elsewhere may well have pushed the player's own objects elsewhere.
        let (mut furthest, pushed) = (0f32, mispredicted.iter().any(is_neighbour));
        for (id, picture) in pictures {
            let distance = sim.smoothing.glide_from(id, &picture);
            if (pushed || mispredicted.contains(&id)) && !is_neighbour(&id) {
                furthest = furthest.max(distance);
            }
        }
        if !mispredicted.is_empty() {
            sim.counters.rollbacks += 1;
            sim.counters.replayed_ticks += last.since(first).unsigned_abs();
            sim.counters.last_correction_m = furthest;
        }
        mispredicted
    }

    /// Each object joins the replay at the first tick that it has a past or a correction for.
    fn replay(
        &mut self,
        stage: &mut Stage,
        remotes: Remotes,
        ids: &[NetId],
        corrections: &BTreeMap<NetId, Correction>,
        ticks: RangeInclusive<Tick>,
    ) {
        let start = stage.sim.clock.seconds_at(*ticks.start());
        stage.sim.effects.undo_after(start);
        let (mut joined, owned) = (Vec::<NetId>::new(), Marks::take(stage));
        for tick in (ticks.start().0..=ticks.end().0).map(Tick) {
            stage.sim.clock.set_tick(tick);
            if !joined.is_empty() {
                self.simulate(stage, remotes, &joined, Some(&owned));
            }
            let correction = |id: NetId| {
                let correction = corrections.get(&id);
                correction.filter(|correction| correction.tick().max(*ticks.start()) == tick)
            };
            for &id in ids {
                let Err(place) = joined.binary_search(&id) else {
                    continue;
                };
                match self.objects.get(&id).and_then(|it| it.saved_at(tick)) {
                    Some(saved) => saved.restore(stage, id),
                    None if correction(id).is_some() => {}
                    None => continue,
                }
                joined.insert(place, id);
            }
            // After all are restored, since one that is let go starts from where its carrier is.
            for &id in &joined {
                let predicted = self.objects.entry(id).or_default();
                predicted.apply_ties(stage, id, tick);
                if let Some(correction) = correction(id) {
                    correction.apply(stage, id);
                }
                predicted.apply_fields(stage, id, tick);
            }
            carrying::follow_carriers(stage);
            for &id in &joined {
                self.save(stage, id);
            }
        }
        owned.restore(stage);
    }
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
