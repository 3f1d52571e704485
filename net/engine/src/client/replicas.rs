//! The client's copies of the server's objects: plays each batch of events on them, and has each
//! moved by the part that its mode calls for.

use super::{
    course::track_of,
    events::{Batch, Event, What},
    interpolator::Interpolator,
    misprediction::FieldChange,
    neighbours::Neighbours,
    obstacles::Obstacles,
    owned::{self, Owned, Urgency},
    paths::Paths,
    predictor::{self, Predictor, Remotes},
    riders::{Riders, Survey},
    server_slots::ServerSlots,
    slides::Slides,
};
use crate::{
    api::{NetId, Pose},
    protocol::{Down, Header, InputRuns, Inputs},
    schema::{Part, State},
    script::{Notice, Scripts, Situation},
    sim::{
        Mode, Object, Sim, Stage, authority, carrying,
        lifecycle::{self, Misfit, Start},
        motion, picture,
    },
};
use fyrox::{
    core::{algebra::Matrix4, color::Color, math::aabb::AxisAlignedBoundingBox},
    graph::SceneGraph,
};
use fyrox_naia_core::{Tick, session::Client, state::Value};
use std::{
    collections::{BTreeMap, BTreeSet},
    time::Duration,
};

/// Half the side of the box that marks a pose, large enough to show around a vehicle.
const MARKER_METRES: f32 = 2.5;

pub(super) struct Replicas {
    scripts: Scripts,
    slots: ServerSlots,
    interpolator: Interpolator,
    predictor: Predictor,
    owned: Owned,
    neighbours: Neighbours,
    obstacles: Obstacles,
    slides: Slides,
    riders: Riders,
    /// State bytes of the objects that have gone, by prefab.
    spent: BTreeMap<String, u64>,
    /// How many rollbacks each object has caused.
    rollbacks: BTreeMap<NetId, u64>,
}

/// The order within a tick. Scripts hear nothing until all its values are in place.
#[derive(PartialEq, Eq, PartialOrd, Ord)]
enum Phase {
    Spawns,
    Headers,
    Fields,
    Messages,
    Despawns,
}

fn phase(event: &Event) -> Phase {
    match event.what {
        What::Spawn(..) => Phase::Spawns,
        What::Header(_) => Phase::Headers,
        What::Slot(..) | What::Message(Down::Adopt { .. } | Down::Animate { .. }) => Phase::Fields,
        What::Message(_) => Phase::Messages,
        What::Despawn => Phase::Despawns,
    }
}

impl Replicas {
    pub(super) fn new(scripts: Scripts) -> Self {
        Self {
            predictor: Predictor::new(scripts.clone()),
            scripts,
            slots: ServerSlots::default(),
            interpolator: Interpolator::default(),
            owned: Owned::default(),
            neighbours: Neighbours::default(),
            obstacles: Obstacles::default(),
            slides: Slides::default(),
            riders: Riders::default(),
            spent: BTreeMap::new(),
            rollbacks: BTreeMap::new(),
        }
    }

    /// Plays a tick's events about objects. An `Err` names one that does not fit the level.
    pub(super) fn play(
        &mut self,
        core: &Client,
        stage: &mut Stage,
        mut batch: Batch,
    ) -> Result<(), NetId> {
        batch.sort_by_key(phase);
        let rest = batch.split_off(batch.partition_point(|event| phase(event) < Phase::Messages));
        let is_last_chance = |event: &Event| event.is_call() || matches!(event.what, What::Despawn);
        let needed_now: BTreeSet<_> = rest
            .iter()
            .filter(|event| is_last_chance(event))
            .map(|event| event.id)
            .collect();
        let has_headers = batch
            .first()
            .is_some_and(|event| phase(event) < Phase::Fields);
        let changed: BTreeSet<_> = batch.iter().map(|event| event.id).collect();
        for Event { tick, id, what, .. } in batch {
            match what {
                What::Spawn(header, state) => self
                    .spawn(stage, tick, id, header, state)
                    .map_err(|Misfit| id)?,
                What::Header(header) => self.change_header(stage, tick, id, header),
                What::Slot(index, value) => {
                    self.change_slot(stage, tick, id, index, value, needed_now.contains(&id))
                }
                What::Message(Down::Adopt { stamp, state, only }) => {
                    let is_whole = only.is_none();
                    self.adopt(stage, id, stamp, state, only);
                    if is_whole {
                        owned::board(core, stage, id, tick);
                    }
                }
                What::Message(Down::Animate { part, lanes }) => {
                    owned::animate(stage, id, part, &lanes)
                }
                What::Message(_) | What::Despawn => {}
            }
        }
        if has_headers {
            carrying::follow_carriers(stage);
        }
        self.scripts.announce_spawns(stage);
        // As on the server, an object no longer exists for the other callbacks of its last tick.
        for event in rest
            .iter()
            .filter(|event| matches!(event.what, What::Despawn))
        {
            if let Some(object) = stage.sim.objects.get_mut(event.id) {
                object.set_despawned(true);
            }
        }
        for id in changed {
            self.scripts.announce_changes(stage, id);
        }
        let mut heard_despawn = BTreeSet::new();
        for Event { tick, id, what, .. } in rest {
            let despawning = matches!(what, What::Despawn | What::Message(Down::Despawning));
            if despawning && heard_despawn.insert(id) {
                self.scripts
                    .notify(stage, id, Situation::Shared, Notice::Despawning);
            }
            match what {
                What::Message(message) => self.scripts.deliver(stage, tick, id, &message),
                _ => self.remove(core, stage, id),
            }
        }
        Ok(())
    }

    fn spawn(
        &mut self,
        stage: &mut Stage,
        tick: Tick,
        id: NetId,
        header: Header,
        sent: State,
    ) -> Result<(), Misfit> {
        let sim = &*stage.sim;
        let schema = sim.level.schema(header.origin).ok_or(Misfit)?;
        let (mut state, slots) = (schema.blank_state(), sent.slots.clone());
        let has_room = sim.objects.len() < sim.local.limits().objects as usize;
        if !schema.receive(&mut state, sent)
            || id.is_provisional()
            || sim.objects.get(id).is_some()
            || !has_room
        {
            return Err(Misfit);
        }
        self.slots.insert(id, tick, slots);
        match predictor::stand_in_for(sim, tick, &header) {
            Some(stand_in) => {
                lifecycle::confirm(stage, stand_in, id, header);
                self.predictor.rename(stand_in, id);
                self.hand_over(stage, tick, id, Mode::Predicted);
            }
            None => {
                lifecycle::create(stage, id, header, Start::Received(state))?;
                if let Some(object) = stage
                    .sim
                    .objects
                    .get(id)
                    .filter(|object| object.mode() == Mode::Remote)
                {
                    self.interpolator.start(id, object, None);
                }
            }
        }
        Ok(())
    }

    fn change_header(&mut self, stage: &mut Stage, tick: Tick, id: NetId, header: Header) {
        let Some(object) = stage.sim.objects.get(id) else {
            return;
        };
        let (mode, present, servers) =
            (object.mode(), object.header().ties(), object.server_ties());
        let ties = header.ties();
        authority::receive_header(stage, id, header);
        self.interpolator.wake(id);
        self.hand_over(stage, tick, id, mode);
        if servers.attachment.is_some() && ties.attachment.is_none() {
            self.interpolator.let_go(stage.sim, id, tick);
        }
        let is_predicted = |object: &Object| object.mode() == Mode::Predicted;
        if mode == Mode::Predicted
            && stage.sim.objects.get(id).is_some_and(is_predicted)
            && (ties != servers || ties != present)
        {
            self.predictor.receive_ties(stage, id, tick, &present);
        }
    }

    /// Begins and ends the prediction of the objects that have come near or gone away.
    fn choose_neighbours(&mut self, core: &mut Client, stage: &mut Stage) {
        for (id, near) in self
            .neighbours
            .scan(stage.sim, &stage.scene.graph, &self.slides)
        {
            let Some(object) = stage.sim.objects.get(id) else {
                continue;
            };
            let (mode, ties) = (object.mode(), object.server_ties());
            authority::restore_ties(stage, id, &ties);
            authority::set_near(stage, id, near);
            self.hand_over(stage, stage.sim.clock.tick(), id, mode);
        }
        if let Some(request) = self.neighbours.take_request(stage.sim) {
            owned::send(core, None, false, &request);
        }
    }

    /// If an object's mode is no longer `old`, gives it to the part that moves it now.
    fn hand_over(&mut self, stage: &mut Stage, tick: Tick, id: NetId, old: Mode) {
        let (sim, graph) = (&*stage.sim, &stage.scene.graph);
        if sim
            .objects
            .get(id)
            .is_some_and(|object| object.mode() != old)
        {
            self.slides.begin(sim, graph, id, old);
        }
        let now = sim.clock.tick();
        let Some(object) = stage
            .sim
            .objects
            .get_mut(id)
            .filter(|object| object.mode() != old)
        else {
            return;
        };
        self.predictor.forget(id);
        self.interpolator.forget(id);
        self.owned.forget(id);
        self.slots.copy_to(id, object);
        if object.mode() == Mode::Remote {
            // A slide takes its picture to the past. Without a track for one, it waits for the past to come.
            let resume = if !object.schema().has_track() {
                Some(tick.max(now))
            } else {
                object.schema().is_extrapolated().then_some(Tick(0))
            };
            self.interpolator.start(id, object, resume);
            self.interpolator.hold_fields(id, tick.max(now));
            // A new owner has yet to be given its owner-only slots, which follow in this tick.
            let (slots, trusted) = (
                object.state().slots.clone(),
                object.header().trusts(stage.sim.local.player()),
            );
            let is_known = |part: &Part| {
                part.slot
                    .is_some_and(|slot| part.reaches(trusted && slots[slot] != Value::Unit))
            };
            lifecycle::set_vanished(stage, id, false);
            authority::write_state(stage, id, |part| part.is_script_data() && is_known(part));
        }
    }

    fn change_slot(
        &mut self,
        stage: &mut Stage,
        tick: Tick,
        id: NetId,
        slot: usize,
        value: Value,
        needed_now: bool,
    ) {
        let Some(object) = stage.sim.objects.get_mut(id) else {
            return;
        };
        self.slots.receive(
            id,
            tick,
            slot,
            value.clone(),
            object.mode() == Mode::Predicted,
        );
        match object.mode() {
            Mode::Predicted => self.predictor.receive_field(
                stage,
                id,
                FieldChange { tick, slot, value },
                needed_now,
            ),
            Mode::Remote => {
                self.interpolator.before_slot(id, tick, object.state());
                let schema = object.schema().clone();
                let part = schema.receive_slot(object.observed_mut().state_mut(), slot, value);
                // A reliable pose or animation is the interpolator's to show.
                if part.is_some_and(|part| {
                    part.is_script_data() && object.takes(part, stage.sim.local.player())
                }) {
                    authority::write_state(stage, id, |part| part.slot == Some(slot));
                }
            }
            // An echo of this client's own change. What the server changes comes in a `Down::Adopt`.
            Mode::Authority => {}
        }
    }

    fn adopt(
        &mut self,
        stage: &mut Stage,
        id: NetId,
        stamp: u64,
        state: State,
        only: Option<Vec<usize>>,
    ) {
        self.owned.adopt(stage, id, stamp, state, only);
        if stage
            .sim
            .objects
            .get(id)
            .is_some_and(|object| object.mode() == Mode::Authority)
        {
            self.interpolator.forget(id);
        }
    }

    fn remove(&mut self, core: &Client, stage: &mut Stage, id: NetId) {
        if let Some(object) = stage.sim.objects.get(id) {
            *self.spent.entry(object.schema().name.clone()).or_default() +=
                core.bytes_of(id.core());
        }
        lifecycle::remove(stage, id);
        self.rollbacks.remove(&id);
        self.slots.forget(id);
        self.slides.forget(id);
        self.interpolator.forget(id);
        self.predictor.forget(id);
        self.owned.forget(id);
    }

    /// Ends predicted spawns that the server will not confirm.
    pub(super) fn drop_stand_ins(&mut self, core: &Client, stage: &mut Stage, ids: Vec<NetId>) {
        for id in ids {
            lifecycle::set_vanished(stage, id, true);
            self.scripts
                .notify(stage, id, Situation::Shared, Notice::Despawning);
            self.remove(core, stage, id);
        }
    }

    /// Forgets what was predicted: its copies of scripts hold handles into another scene, or play has
    /// stood still since.
    pub(super) fn restart_prediction(&mut self) {
        self.predictor.forget_all();
        self.riders = Riders::default();
    }

    /// Takes the neighbours' inputs that came with an update. `last` is the newest tick that has been run.
    pub(super) fn receive_inputs(
        &mut self,
        from: Tick,
        inputs: Vec<(NetId, InputRuns)>,
        last: Tick,
    ) {
        for (id, runs) in inputs {
            self.predictor.receive_inputs(id, from, runs, last);
        }
    }

    /// Replays if the server has corrected anything up to the tick `last`. Call it before each tick.
    pub(super) fn reconcile(
        &mut self,
        core: &mut Client,
        stage: &mut Stage,
        last: Tick,
        log: bool,
    ) {
        self.choose_neighbours(core, stage);
        let (sim, graph) = (&*stage.sim, &stage.scene.graph);
        self.obstacles = Obstacles::around(sim, graph, &self.neighbours, &self.interpolator);
        let remotes = Remotes {
            core,
            interpolator: &self.interpolator,
            obstacles: &self.obstacles,
        };
        for id in (self.predictor).reconcile(stage, remotes, &mut self.slots, last, log) {
            *self.rollbacks.entry(id).or_default() += 1;
        }
        self.obstacles.put_back(stage);
    }

    /// Runs the clock's tick for the objects that this client simulates.
    pub(super) fn run_tick(
        &mut self,
        core: &mut Client,
        stage: &mut Stage,
        inputs: Inputs,
        now: Duration,
    ) {
        self.owned.note_velocities(stage);
        let remotes = Remotes {
            core,
            interpolator: &self.interpolator,
            obstacles: &self.obstacles,
        };
        self.predictor.run_tick(stage, remotes, inputs);
        let survey = Survey {
            sim: stage.sim,
            graph: &stage.scene.graph,
            paths: Paths {
                core,
                foreseen: &|id| self.predictor.foreseen(id),
            },
            slides: &self.slides,
            obstacles: &self.obstacles,
        };
        self.riders.find(&survey, self.neighbours.shortlist());
        self.obstacles.put_back(stage);
        let one_way = core.stats().rtt.as_secs_f32() / 2.0;
        let unconfirmed = predictor::unconfirmed_spawns(stage.sim, core.server_time(now), one_way);
        self.drop_stand_ins(core, stage, unconfirmed);
        self.owned.report(core, stage, Urgency::Routine);
    }

    pub(super) fn report_owned(&mut self, core: &mut Client, stage: &mut Stage) {
        self.owned.report(core, stage, Urgency::BeforeCalls);
    }

    /// Places every object for a frame. `present` is in ticks, and `fraction` of the way through the last.
    pub(super) fn draw(
        &mut self,
        core: &mut Client,
        stage: &mut Stage,
        present: f64,
        fraction: f32,
    ) {
        for id in core.take_updated() {
            self.interpolator.wake(NetId(id.0));
        }
        let neighbours = self.neighbours.members();
        self.slides.begin_frame(stage, neighbours, present);
        for id in self.interpolator.place(core, stage, present) {
            self.scripts.announce_changes(stage, id);
        }
        picture::blend_ticks(stage, fraction, |id| self.slides.contains(id));
        let paths = Paths {
            core,
            foreseen: &|id| self.predictor.foreseen(id),
        };
        self.slides.draw(stage, paths, neighbours);
        self.riders.draw(stage, paths, &self.slides);
        picture::draw_carried(stage);
    }

    pub(super) fn rollbacks_of(&self, id: NetId) -> u64 {
        self.rollbacks.get(&id).copied().unwrap_or(0)
    }

    pub(super) fn last_inputs(&self) -> Option<&Inputs> {
        self.predictor.last_inputs()
    }

    pub(super) fn bytes_by_prefab(&self, core: &Client, sim: &Sim) -> BTreeMap<String, u64> {
        let mut bytes = self.spent.clone();
        for (id, object) in sim.objects.iter() {
            *bytes.entry(object.schema().name.clone()).or_default() += core.bytes_of(id.core());
        }
        bytes
    }
}

/// Draws each object's newest pose from the server in red, and the shown one in green.
pub(super) fn draw_server_poses(core: &Client, stage: &mut Stage) {
    let (marker, graph) = (
        AxisAlignedBoundingBox::from_radius(MARKER_METRES),
        &stage.scene.graph,
    );
    for (id, object) in stage.sim.objects.iter() {
        let bodies = &object.schema().bodies;
        let observed = object
            .schema()
            .poses()
            .find(|(part, _)| part.node == bodies.anchor() && part.slot.is_none());
        let (Some((part, pose)), Some(track), Ok(node)) = (
            observed,
            track_of(core, id, object),
            graph.try_get_node(object.anchor()),
        ) else {
            continue;
        };
        let newest = pose.pose(&track.newest().1[part.lanes.clone()], Pose::local(node));
        let theirs = bodies.object_pose(newest.in_world(graph, node.parent()));
        for (pose, color) in [
            (theirs, Color::RED),
            (motion::drawn_pose(stage.sim, graph, object), Color::GREEN),
        ] {
            let matrix = Matrix4::new_translation(&pose.position) * pose.rotation.to_homogeneous();
            stage.scene.drawing_context.draw_oob(&marker, matrix, color);
        }
    }
}
