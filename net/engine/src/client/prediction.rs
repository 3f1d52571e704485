//! Simulates ahead of the server, and restores and replays where the server disagrees.

use super::{ClientSide, Replica, remote};
use crate::{
    Diagnostics, NetId, Pose, Tick,
    hooks::Hooks,
    protocol::Header,
    schema::{Part, State},
    world::{
        Mode, Object, Phase, Stage,
        body::{self, Velocity},
    },
};
use fyrox::{core::pool::Handle, graph::SceneGraph, scene::node::Node};
use fyrox_naia_core::state::Value;
use std::{
    collections::{BTreeMap, VecDeque},
    time::Duration,
};

/// The longest replay. It covers a round trip of about 550 ms, and keeps a stall from spiralling.
const MAX_REPLAY_SECONDS: f32 = 0.66;
/// How far apart in time a predicted spawn and the server's count as the same.
const SPAWN_MATCH_SECONDS: f32 = 0.25;
/// How long a foreseen spawn or despawn is believed after the server's word should have arrived.
/// It allows for that word being lost a few times.
const GRACE_SECONDS: f32 = 0.3;

/// A predicted object after one tick.
struct Saved {
    tick: Tick,
    state: State,
    /// Unquantised, for each motion.
    exact: Vec<(Pose, Velocity)>,
    scripts: Vec<Option<Box<dyn Hooks>>>,
    touching: Vec<Handle<Node>>,
    cuts: i32,
    vanished: bool,
}

#[derive(Default)]
pub(super) struct History {
    saved: VecDeque<Saved>,
    /// The newest tick that has been compared with the server's.
    checked: Option<Tick>,
    /// The server's slots from after the newest tick that its lanes are known for.
    early_slots: VecDeque<(Tick, usize, Value)>,
}

impl History {
    fn at(&self, tick: Tick) -> Option<&Saved> {
        self.saved
            .binary_search_by_key(&tick, |saved| saved.tick)
            .ok()
            .map(|index| &self.saved[index])
    }
}

impl Replica {
    pub(super) fn expect_slot(&mut self, tick: Tick, index: usize, value: Value) {
        // Lanes follow within a round trip, unless the server holds them back.
        const MAX_EARLY_SLOTS: usize = 1024;
        if self.history.early_slots.len() >= MAX_EARLY_SLOTS {
            self.accept_slots_until(self.history.early_slots[0].0);
        }
        self.history.early_slots.push_back((tick, index, value));
        self.history.checked = None;
    }

    fn accept_slots_until(&mut self, tick: Tick) {
        while let Some((tick, index, value)) = self
            .history
            .early_slots
            .pop_front_if(|(at, ..)| *at <= tick)
        {
            if let Some(slot) = self.slots.get_mut(index) {
                (*slot, self.slots_tick) = (value, tick);
            }
        }
    }

    /// Forgets what was predicted, and gives the object the server's slots.
    pub(super) fn restart_prediction(&mut self, object: &mut Object) {
        self.accept_slots_until(Tick(u32::MAX));
        self.history = History::default();
        for (index, value) in self.slots.iter().enumerate() {
            object
                .schema
                .receive_slot(&mut object.state, index, value.clone());
        }
    }
}

/// The server's state of one object at one tick, where the prediction was wrong or absent.
struct Correction {
    tick: Tick,
    state: State,
    /// For each part, whether to take the server's.
    wrong: Vec<bool>,
    /// False when prediction of the object is only beginning.
    mispredicted: bool,
}

impl ClientSide {
    /// Runs the world's tick for the objects that this client simulates.
    pub(super) fn predict(&mut self, stage: &mut Stage, now: Duration) {
        let tick = stage.world.tick;
        self.simulate(
            stage,
            &stage.world.select(|object| object.mode != Mode::Remote),
        );
        let simulated = stage
            .world
            .objects
            .iter()
            .filter(|(_, object)| object.mode != Mode::Remote);
        for id in simulated.map(|(id, _)| *id).collect::<Vec<_>>() {
            self.save(stage, id);
            stage.notice_changes(id, true);
        }
        let oldest = tick - stage.world.ticks_in(MAX_REPLAY_SECONDS);
        self.inputs.retain(|tick, _| *tick >= oldest);

        let one_way = self.core.stats().rtt.as_secs_f32() / 2.0;
        let patience = stage
            .world
            .ticks_in(one_way + SPAWN_MATCH_SECONDS + GRACE_SECONDS);
        for id in stage.world.select_provisional() {
            if f64::from((stage.world.objects[&id].born + patience).0) < self.core.server_time(now)
            {
                self.despawn(stage, id);
            }
        }
    }

    fn simulate(&self, stage: &mut Stage, ids: &[NetId]) {
        let (tick, you) = (stage.world.tick, stage.world.you);
        if !ids.is_empty() {
            self.place_obstacles(stage, tick - 1);
        }
        for &id in ids {
            let Some(object) = stage.world.objects.get_mut(&id) else {
                continue;
            };
            object.draws = (tick - 1, 0);
            // Another's input is unknown here, and coasting is a better guess than neutral.
            let steered = object.header.controlling_player().is_some()
                || object.header.controller() == crate::Controller::Bot;
            if !(steered
                && object.schema.takes_input()
                && object.header.controlling_player() != you)
            {
                let inputs = self.inputs.get(&tick).and_then(|inputs| inputs.get(&id));
                stage.tick_object(id, inputs.map_or(&[], Vec::as_slice));
            }
        }
        let mut colliding = stage.colliding_objects();
        if stage.world.phase == Phase::Replay {
            colliding.retain(|id| ids.contains(id));
        }
        stage.step_physics(&colliding);
        stage.report_collisions(&colliding);
    }

    fn save(&mut self, stage: &mut Stage, id: NetId) -> Option<()> {
        let (tick, keep) = (stage.world.tick, stage.world.ticks_in(MAX_REPLAY_SECONDS));
        let graph = &stage.scene.graph;
        let object = stage.world.objects.get_mut(&id)?;
        object.advance_motions(graph);
        (object.mode == Mode::Predicted).then_some(())?;
        // A value that cannot be sent is the server's to report.
        object.capture(graph);
        let node = |index: usize| graph.try_get_node(object.nodes[index]).ok();
        let exact = object
            .schema
            .poses()
            .map(|(part, _)| node(part.node).map(|node| (Pose::local(node), body::velocity(node))));
        let scripts =
            object.schema.scripts.iter().map(|place| {
                Some((place.kind.cast)(node(place.node)?.script(place.index)?)?.save())
            });
        let saved = Saved {
            tick,
            state: object.state.clone(),
            exact: exact.map(Option::unwrap_or_default).collect(),
            scripts: scripts.collect(),
            touching: object.touching.clone(),
            cuts: object.cuts,
            vanished: object.despawned,
        };
        let history = &mut self.replicas.entry(id).or_default().history.saved;
        match history.binary_search_by_key(&tick, |saved| saved.tick) {
            Ok(index) => history[index] = saved,
            Err(index) => history.insert(index, saved),
        }
        while history
            .pop_front_if(|saved| saved.tick < tick - keep)
            .is_some()
        {}
        Some(())
    }

    /// Compares the newest states from the server with what was predicted, up to the tick `last`.
    pub(super) fn reconcile(&mut self, stage: &mut Stage, last: Tick, diagnostics: Diagnostics) {
        let predicted = stage
            .world
            .objects
            .iter()
            .filter(|(_, object)| object.mode == Mode::Predicted);
        let predicted: Vec<_> = predicted.map(|(id, _)| *id).collect();
        let corrections: BTreeMap<_, _> = predicted
            .iter()
            .filter_map(|id| Some((*id, self.check(stage, *id, last, diagnostics)?)))
            .collect();
        let Some(first) = corrections.values().map(|correction| correction.tick).min() else {
            return;
        };
        let drawn: Vec<_> = predicted
            .iter()
            .map(|id| &stage.world.objects[id])
            .map(|object| (object.motions.clone(), object.cuts))
            .collect();

        // Physics steps every body, so those that are not being replayed are put back afterwards.
        let nodes = stage.world.physics.simulated_bodies(&stage.scene.graph);
        let replayed = |node: &Handle<Node>| {
            stage
                .object_at(*node)
                .is_some_and(|id| predicted.binary_search(&id).is_ok())
        };
        let bystanders = nodes
            .iter()
            .filter(|node| !replayed(node))
            .map(|handle| (*handle, &stage.scene.graph[*handle]));
        let bystanders = bystanders.filter(|(_, node)| body::body_type(node).is_some());
        let mut bystanders: Vec<_> = bystanders
            .map(|(handle, node)| (handle, Pose::local(node), body::velocity(node)))
            .collect();
        bystanders.sort_by_key(|(handle, ..)| handle.index());

        stage.in_phase(Phase::Replay, |stage| {
            self.replay(stage, &predicted, &corrections, first..=last)
        });

        for (handle, pose, velocity) in bystanders {
            if stage
                .scene
                .graph
                .try_get_node(handle)
                .is_ok_and(|node| Pose::local(node) != pose)
            {
                stage
                    .world
                    .physics
                    .place(&mut stage.scene.graph, handle, pose);
                body::set_velocity(&mut stage.scene.graph[handle], velocity);
            }
        }
        let mut furthest = 0f32;
        for (id, (old_motions, old_cuts)) in predicted.iter().zip(drawn) {
            let Some(object) = stage.world.objects.get_mut(id) else {
                continue;
            };
            for (motion, old) in object
                .motions
                .iter_mut()
                .zip(old_motions)
                .filter(|_| object.cuts == old_cuts)
            {
                motion.error = old.error;
                motion.error.absorb(&old.after, &motion.after);
                if corrections
                    .get(id)
                    .is_some_and(|correction| correction.mispredicted)
                {
                    furthest = furthest.max((old.after.position - motion.after.position).norm());
                }
            }
        }
        if corrections
            .values()
            .any(|correction| correction.mispredicted)
        {
            let counters = &mut stage.world.counters;
            counters.rollbacks += 1;
            counters.replayed_ticks += last.since(first).unsigned_abs();
            counters.last_correction_m = furthest;
        }
    }

    fn check(
        &mut self,
        stage: &mut Stage,
        id: NetId,
        last: Tick,
        diagnostics: Diagnostics,
    ) -> Option<Correction> {
        let world = &mut *stage.world;
        let (object, replica) = (world.objects.get(&id)?, self.replicas.get_mut(&id)?);
        let (tick, lanes) = self
            .core
            .track(id.core())
            .filter(|track| remote::fits(track, object))?
            .newest();
        let begun = !replica.history.saved.is_empty();
        if replica
            .history
            .checked
            .is_some_and(|checked| checked >= tick)
            || (tick > last && begun)
        {
            return None;
        }
        replica.history.checked = Some(tick);
        replica.accept_slots_until(tick);
        let (schema, trusted) = (&object.schema, object.header.trusts(world.you));
        let mut state = object.state.clone();
        schema
            .receive(
                &mut state,
                State {
                    lanes: lanes.to_vec(),
                    slots: replica.slots.clone(),
                },
            )
            .then_some(())?;
        let slots_known = schema
            .stamp_lane
            .is_none_or(|lane| lanes[lane].cast_unsigned() <= replica.slots_tick.0);
        let comparable = |part: &Part| {
            part.reaches(trusted)
                && (part.slot.is_none() || slots_known)
                && !(part.is_root_motion() && object.is_carried())
        };
        let oldest = last - world.ticks_in(MAX_REPLAY_SECONDS);
        let Some(saved) = replica.history.at(tick) else {
            let wrong = schema.parts.iter().map(comparable).collect();
            return Some(Correction {
                tick: tick.clamp(oldest, last),
                state,
                wrong,
                mispredicted: false,
            });
        };
        if saved.vanished
            && !replica
                .history
                .at(tick - world.ticks_in(GRACE_SECONDS))
                .is_some_and(|earlier| earlier.vanished)
        {
            return None;
        }
        let speed = saved
            .exact
            .first()
            .map_or(0.0, |(_, velocity)| velocity.linear.norm());
        let mut wrong = Vec::new();
        for part in &schema.parts {
            let difference = comparable(part)
                .then(|| part.difference(&saved.state, &state, speed))
                .flatten();
            if let Some((ours, theirs)) = difference
                .as_ref()
                .filter(|_| diagnostics.log_mispredictions)
            {
                let (name, label) = (&schema.name, &part.label);
                world.journal.event(format!("mispredicted at tick {tick}: {name} {id}: {label}: predicted {ours}, server {theirs}"));
            }
            wrong.push(difference.is_some());
        }
        // Poses and velocities are taken together, or jointed bodies would be pulled apart.
        let moved = saved.vanished
            || schema
                .parts
                .iter()
                .zip(&wrong)
                .any(|(part, wrong)| *wrong && part.is_motion());
        for (part, wrong) in schema.parts.iter().zip(&mut wrong) {
            *wrong |= moved && part.is_motion() && comparable(part);
        }
        (moved || wrong.contains(&true)).then_some(Correction {
            tick,
            state,
            wrong,
            mispredicted: true,
        })
    }

    /// Each object joins the replay at the first tick that it has a past for.
    fn replay(
        &mut self,
        stage: &mut Stage,
        predicted: &[NetId],
        corrections: &BTreeMap<NetId, Correction>,
        ticks: std::ops::RangeInclusive<Tick>,
    ) {
        let mut joined: Vec<NetId> = Vec::new();
        for tick in (ticks.start().0..=ticks.end().0).map(Tick) {
            stage.world.tick = tick;
            if !joined.is_empty() {
                self.simulate(stage, &joined);
            }
            for &id in predicted {
                let correction = corrections
                    .get(&id)
                    .filter(|correction| correction.tick == tick);
                if let Err(place) = joined.binary_search(&id) {
                    match self
                        .replicas
                        .get(&id)
                        .and_then(|replica| replica.history.at(tick))
                    {
                        Some(saved) => restore(stage, id, saved),
                        None if correction.is_some() => {}
                        None => continue,
                    }
                    joined.insert(place, id);
                }
                if let Some(correction) = correction {
                    correct(stage, id, correction);
                }
                self.save(stage, id);
            }
        }
    }

    /// If this spawn was predicted, gives the stand-in the server's id and returns true.
    pub(super) fn confirm_spawn(
        &mut self,
        stage: &mut Stage,
        tick: Tick,
        id: NetId,
        header: &Header,
    ) -> bool {
        let world = &mut *stage.world;
        let window = u64::from(world.ticks_in(SPAWN_MATCH_SECONDS));
        let alike = world
            .objects
            .range(NetId::FIRST_PROVISIONAL..)
            .filter(|(_, object)| {
                (object.header.origin, object.header.owner) == (header.origin, header.owner)
            });
        let nearest = alike
            .map(|(id, object)| (object.born.since(tick).unsigned_abs(), *id))
            .min();
        let Some((_, stand_in)) =
            nearest.filter(|(apart, _)| *apart <= window && !world.objects.contains_key(&id))
        else {
            return false;
        };
        if let Some(mut object) = world.objects.remove(&stand_in) {
            object.header = header.clone();
            world.roots.insert(object.root(), id);
            world.objects.insert(id, object);
        }
        let replica = self.replicas.remove(&stand_in).unwrap_or_default();
        self.replicas.insert(id, replica);
        stage.refresh_mode(id);
        true
    }
}

fn restore(stage: &mut Stage, id: NetId, saved: &Saved) {
    stage.set_vanished(id, saved.vanished);
    let Some(object) = stage.world.objects.get_mut(&id) else {
        return;
    };
    let (schema, graph) = (object.schema.clone(), &mut stage.scene.graph);
    object.state.clone_from(&saved.state);
    object.touching.clone_from(&saved.touching);
    object.cuts = saved.cuts;
    for ((part, _), (pose, velocity)) in schema
        .poses()
        .zip(&saved.exact)
        .filter(|((part, _), _)| !object.is_driven(part.node))
    {
        stage
            .world
            .physics
            .place(graph, object.nodes[part.node], *pose);
        if let Ok(node) = graph.try_get_node_mut(object.nodes[part.node]) {
            body::set_velocity(node, *velocity);
        }
    }
    // Observed fields first, for plain scripts; the saved scripts then overwrite them exactly.
    stage.apply(id, |part| {
        matches!(part.kind, crate::schema::PartKind::Field(_))
    });
    let nodes = &stage.world.objects[&id].nodes;
    for (place, saved) in schema.scripts.iter().zip(&saved.scripts) {
        let script = stage
            .scene
            .graph
            .try_get_node_mut(nodes[place.node])
            .ok()
            .and_then(|node| node.script_mut(place.index));
        if let Some((script, saved)) = script.and_then(place.kind.cast_mut).zip(saved.as_deref()) {
            script.restore(saved);
        }
    }
}

fn correct(stage: &mut Stage, id: NetId, correction: &Correction) {
    stage.set_vanished(id, false);
    let Some(object) = stage.world.objects.get_mut(&id) else {
        return;
    };
    object.state.clone_from(&correction.state);
    let schema = object.schema.clone();
    stage.apply(id, |part| {
        schema
            .parts
            .iter()
            .zip(&correction.wrong)
            .any(|(other, wrong)| *wrong && std::ptr::eq(part, other))
    });
}
