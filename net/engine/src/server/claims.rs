//! States from owners with authority: held until their tick, validated, then applied.
//!
//! The server hands an owner a state to start from, which begins an *epoch*. Whenever it overrules the
//! owner it begins another, which voids all that is in flight. Within an epoch it keeps the state that
//! both are known to have, so that it takes only what the owner has changed, and sends back only what
//! its own scripts have. Each thing that it sends has a rising *stamp*, and the owner's states carry the
//! last one seen, so a state from before a change of the server's cannot undo that change.

use super::roster::Roster;
use crate::{
    api::{Claim, NetId, PlayerId, Pose, To},
    physics::{body, queries},
    protocol::{Down, OwnerState, Touching},
    schema::{Part, Schema, State},
    script::{Question, Scripts},
    sim::{Group, Mode, Object, Sim, Stage, authority, collider_handle},
};
use fyrox::{
    core::pool::Handle,
    graph::SceneGraph,
    scene::{graph::Graph, node::Node, rigidbody::RigidBodyType},
};
use fyrox_naia_core::Tick;
use std::collections::{BTreeMap, VecDeque};

/// An owner's clock runs a little ahead of the server's, so only a flood or a stall fills this.
const MAX_QUEUED: usize = 256;
/// A state waits for its tick for at most this long.
const MAX_LEAD_SECONDS: f32 = 2.0;
/// More contacts than this in one report are ignored.
const MAX_CONTACTS: usize = 64;
/// A reported contact is believed between colliders that are this far apart on the server, plus
/// what they travel in [`CONTACT_SLACK_SECONDS`]: the owner sees others in the past.
const CONTACT_SLACK_METRES: f32 = 1.0;
const CONTACT_SLACK_SECONDS: f32 = 1.0;

/// One owner's time with one object.
struct Epoch {
    first_stamp: u64,
    /// For each part, the stamp with which the server last sent it.
    stamps: Vec<u64>,
    /// In the order of their ticks, each with the tick at which it is due.
    queued: VecDeque<(Tick, OwnerState)>,
    /// The tick that the owner gave the last state used, and the server's tick then.
    newest: Tick,
    used: Tick,
    /// The state that the owner is known to have.
    agreed: State,
}

impl Epoch {
    fn new(object: &Object, stamp: u64, now: Tick) -> Self {
        Self {
            first_stamp: stamp,
            stamps: vec![stamp; object.schema().parts.len()],
            queued: VecDeque::new(),
            newest: Tick(0),
            used: now,
            agreed: object.state().clone(),
        }
    }

    /// When the queue is full its two oldest states become one, so the newest is never the one lost.
    fn queue(&mut self, state: OwnerState, latest: Tick) {
        let place = self
            .queued
            .partition_point(|(_, other)| other.tick <= state.tick);
        self.queued.insert(place, (state.tick.min(latest), state));
        if self.queued.len() > MAX_QUEUED
            && let Some((_, oldest)) = self.queued.pop_front()
        {
            let next = &mut self.queued[0].1;
            let merged: BTreeMap<_, _> = oldest
                .slots
                .into_iter()
                .chain(next.slots.drain(..))
                .collect();
            next.slots
                .extend(merged.into_iter().take(self.agreed.slots.len()));
            next.touching = next.touching.take().or(oldest.touching);
        }
    }

    fn take_due(&mut self, now: Tick) -> Vec<OwnerState> {
        let last = self.queued.iter().rposition(|(due, _)| *due <= now);
        let due = self.queued.drain(..last.map_or(0, |last| last + 1));
        due.map(|(_, state)| state).collect()
    }

    /// The owner's state after all of `due`, and its reports of contacts. `None` if one does not fit.
    fn merge(&mut self, schema: &Schema, due: Vec<OwnerState>) -> Option<(State, Vec<Touching>)> {
        let (mut claimed, mut reports) = (self.agreed.clone(), Vec::new());
        for state in due {
            if state.tick >= self.newest {
                self.newest = state.tick;
                if !schema.receive_lanes(&mut claimed, &state.lanes) {
                    return None;
                }
            }
            for (index, value) in state.slots {
                schema.receive_slot(&mut claimed, index, value)?;
            }
            for part in schema
                .parts
                .iter()
                .filter(|part| self.stamps[part.index] > state.stamp)
            {
                part.copy(&self.agreed, &mut claimed);
            }
            reports.extend(state.touching);
        }
        Some((claimed, reports))
    }

    /// The parts that the server's scripts have changed, which from now on count as agreed.
    fn take_server_changes(&mut self, object: &Object, stamp: u64) -> Vec<usize> {
        let mut changed = Vec::new();
        for part in &object.schema().parts {
            if part.is_set_by_scripts()
                && part.reaches(true)
                && !part.same_in(&self.agreed, object.state())
            {
                part.copy(object.state(), &mut self.agreed);
                self.stamps[part.index] = stamp;
                changed.push(part.index);
            }
        }
        changed
    }
}

pub(super) struct Claims {
    scripts: Scripts,
    /// For each object that has been handed to its owner.
    epochs: BTreeMap<NetId, Epoch>,
    last_stamp: u64,
}

impl Claims {
    pub(super) fn new(scripts: Scripts) -> Self {
        Self {
            scripts,
            epochs: BTreeMap::new(),
            last_stamp: 0,
        }
    }

    pub(super) fn receive(&mut self, sim: &mut Sim, player: PlayerId, state: OwnerState) {
        self.end_overruled(sim);
        let latest = sim.clock.tick() + sim.clock.ticks_in(MAX_LEAD_SECONDS);
        let is_owner = sim
            .objects
            .living(state.object)
            .is_some_and(|object| object.header().owner == Some(player));
        match self.epochs.get_mut(&state.object) {
            Some(epoch) if is_owner && state.stamp >= epoch.first_stamp => {
                epoch.queue(state, latest)
            }
            _ => sim.counters.dropped_states += 1,
        }
    }

    /// The tick by which all that an object's owner has sent so far will have been applied.
    pub(super) fn last_due(&self, id: NetId) -> Option<Tick> {
        self.epochs
            .get(&id)?
            .queued
            .iter()
            .map(|(due, _)| *due)
            .max()
    }

    /// A player who has loaded a level has a new scene, and must be handed each object anew.
    pub(super) fn restart_for(&mut self, sim: &Sim, player: PlayerId) {
        self.epochs.retain(|id, _| {
            sim.objects
                .get(*id)
                .is_some_and(|object| object.header().owner != Some(player))
        });
    }

    fn end_overruled(&mut self, sim: &mut Sim) {
        for id in sim.objects.take_overruled() {
            self.epochs.remove(&id);
            let Some(object) = sim.objects.get(id) else {
                continue;
            };
            match object.schema().bodies.colliders().first() {
                Some(first) if object.mode() == Mode::Remote => {
                    sim.contacts.await_report(id, object.nodes()[first.node])
                }
                _ => sim.contacts.end_reports(id),
            }
        }
    }

    /// Applies the states whose tick has come.
    pub(super) fn apply_due(&mut self, stage: &mut Stage) {
        self.end_overruled(stage.sim);
        let tick = stage.sim.clock.tick();
        for id in self.epochs.keys().copied().collect::<Vec<_>>() {
            let due = self
                .epochs
                .get_mut(&id)
                .map(|epoch| epoch.take_due(tick))
                .unwrap_or_default();
            if !due.is_empty() && !self.apply(stage, id, due) {
                stage.sim.counters.dropped_states += 1;
            }
            self.scripts.announce_spawns(stage);
            self.end_overruled(stage.sim);
        }
    }

    /// The states that are due count as one move, so sending more of them gains nothing. Returns
    /// whether they were accepted.
    fn apply(&mut self, stage: &mut Stage, id: NetId, due: Vec<OwnerState>) -> bool {
        authority::capture_state(stage, id);
        let (tick, tick_seconds) = (stage.sim.clock.tick(), stage.sim.clock.tick_seconds());
        let (Some(object), Some(epoch)) = (stage.sim.objects.get_mut(id), self.epochs.get_mut(&id))
        else {
            return false;
        };
        let (schema, before, carried) = (
            object.schema().clone(),
            object.state().clone(),
            object.is_carried(),
        );
        let Some((claimed, reports)) = epoch.merge(&schema, due) else {
            return false;
        };
        // Only what the owner has changed, so that what the server has just changed stands.
        let agreed = std::mem::replace(&mut epoch.agreed, claimed.clone());
        let changed = |part: &Part| {
            !(part.same_in(&agreed, &claimed)
                || (carried && part.follows_carrier)
                || part.is_animated())
        };
        let mut merged = before.clone();
        for part in schema.parts.iter().filter(|part| changed(part)) {
            part.copy(&claimed, &mut merged);
        }
        let ticks = tick.since(std::mem::replace(&mut epoch.used, tick)).max(1);
        let from = object.pose(&stage.scene.graph);
        let teleports = object.teleports();
        let to = set_state(stage, id, merged, changed).unwrap_or(from);
        if let Some(object) = stage.sim.objects.get(id)
            && object.teleports() == teleports
        {
            for body in schema.bodies.observed() {
                let node = object.nodes()[body.node];
                stage.sim.physics.count_as_move(node, ticks);
            }
        }
        let claim = Claim {
            from,
            to,
            seconds: ticks as f32 * tick_seconds,
        };
        if !self
            .scripts
            .all_agree(stage, id, Question::Validate(&claim))
        {
            set_state(stage, id, before, changed);
            self.epochs.remove(&id);
            return false;
        }
        if let Some(object) = stage.sim.objects.get_mut(id) {
            object.animate(&mut stage.scene.graph, |playback, part, _| {
                playback.claim(&claimed.lanes[part.lanes.clone()]);
            });
        }
        for touching in reports {
            report_contacts(stage, id, touching, (to.position - from.position).norm());
        }
        true
    }

    /// Shows the owners' animations, and tells each owner what the server's scripts have set in them.
    pub(super) fn relay_animations(&self, stage: &mut Stage, roster: &Roster) {
        let sim = &mut *stage.sim;
        let seconds = sim.clock.tick_seconds();
        for id in sim
            .objects
            .select(Group::OwnerDecides, |object| object.mode() == Mode::Remote)
        {
            let Some(object) = sim.objects.get_mut(id) else {
                continue;
            };
            let owner = object
                .header()
                .owner
                .filter(|owner| roster.has_loaded(*owner));
            let has_begun = self.epochs.contains_key(&id);
            object.animate(&mut stage.scene.graph, |playback, part, node| {
                if let Some(lanes) = playback.relay(part, node, seconds, has_begun)
                    && owner.is_some()
                {
                    let message = Down::Animate {
                        part: part.index,
                        lanes,
                    };
                    sim.outbox.push(To::Owner, id, owner, true, message);
                }
            });
        }
    }

    /// Tells each owner what it needs in order to have the server's state: all of it in a new epoch,
    /// and otherwise what the server's scripts have changed.
    pub(super) fn update_owners(&mut self, sim: &mut Sim, roster: &Roster) {
        self.end_overruled(sim);
        self.epochs.retain(|id, _| sim.objects.get(*id).is_some());
        for &id in sim.objects.group(Group::OwnerDecides) {
            let Some(object) = sim
                .objects
                .get(id)
                .filter(|object| object.mode() == Mode::Remote)
            else {
                continue;
            };
            let owner = object.header().owner;
            if !owner.is_some_and(|owner| roster.has_loaded(owner)) {
                continue;
            }
            let stamp = self.last_stamp + 1;
            let only = self
                .epochs
                .get_mut(&id)
                .map(|epoch| epoch.take_server_changes(object, stamp));
            match &only {
                Some(parts) if parts.is_empty() => continue,
                Some(_) => {}
                None => drop(
                    self.epochs
                        .insert(id, Epoch::new(object, stamp, sim.clock.tick())),
                ),
            }
            self.last_stamp = stamp;
            let state = object.schema().sent(object.state());
            sim.outbox.push(
                To::Owner,
                id,
                owner,
                true,
                Down::Adopt { stamp, state, only },
            );
        }
    }
}

/// Gives an object a state, writes the `changed` parts to its nodes, and returns its pose then.
fn set_state(
    stage: &mut Stage,
    id: NetId,
    state: State,
    changed: impl Fn(&Part) -> bool,
) -> Option<Pose> {
    stage
        .sim
        .objects
        .get_mut(id)?
        .observed_mut()
        .set_state(state);
    authority::write_state(stage, id, changed);
    Some(stage.sim.objects.get(id)?.pose(&stage.scene.graph))
}

/// Takes those of an owner's contacts that are plausible, and that physics cannot find here.
/// `moved` is how far the object has just been moved, in metres.
fn report_contacts(stage: &mut Stage, id: NetId, touching: Touching, moved: f32) {
    let (sim, graph) = (&mut *stage.sim, &stage.scene.graph);
    let Some(object) = sim.objects.get(id) else {
        return;
    };
    let mut pairs = Vec::new();
    for (node, other) in touching.pairs.into_iter().take(MAX_CONTACTS) {
        let is_collider = object
            .schema()
            .bodies
            .colliders()
            .iter()
            .any(|collider| collider.node == node);
        let Some(other) = collider_handle(&sim.objects, graph, other).filter(|_| is_collider)
        else {
            continue;
        };
        let pair = (object.nodes()[node], other);
        let other_body = graph
            .try_get_node(graph[other].parent())
            .ok()
            .and_then(body::body_type);
        if other_body != Some(RigidBodyType::Dynamic)
            && (sim.contacts.is_reported(id, pair) || could_touch(sim, graph, pair.into(), moved))
        {
            pairs.push(pair);
        }
    }
    sim.contacts.report(id, pairs, touching.velocity.into());
}

/// A collider that is not a primitive may be of any size, so it can touch anything.
fn could_touch(sim: &Sim, graph: &Graph, colliders: [Handle<Node>; 2], moved: f32) -> bool {
    let reach = |collider: Handle<Node>| {
        let radius = queries::collider_radius(graph.try_get_node(collider).ok()?)?;
        let Some(id) = sim.objects.at_node(graph, collider) else {
            return Some(radius);
        };
        let speed = sim.objects.get(id)?.velocity(graph).linear.norm();
        Some(
            radius
                + sim
                    .rewind
                    .recent_reach(id)
                    .max(speed * CONTACT_SLACK_SECONDS),
        )
    };
    let [a, b] = colliders.map(|collider| queries::collider_pose(graph, collider).position);
    let reaches = reach(colliders[0]).zip(reach(colliders[1]));
    reaches.is_none_or(|(first, second)| {
        (a - b).norm() <= first + second + moved + CONTACT_SLACK_METRES
    })
}
