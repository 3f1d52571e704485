//! Objects that this client has authority over: taking them on, and reporting their state.

use super::paths;
use crate::{
    api::NetId,
    physics::body,
    protocol::{ColliderId, OwnerState, Touching, Up, encode},
    schema::State,
    sim::{Mode, Object, Sim, Stage, authority, characters, collider_id, lifecycle},
};
use fyrox::{core::algebra::Vector3, graph::SceneGraph, scene::graph::Graph};
use fyrox_naia_core::{
    Tick,
    session::{Client, Message},
};
use std::collections::BTreeMap;

/// States share messages, since a player may send only so many. This much fits one packet.
const BATCH_BYTES: usize = 320;

#[derive(Default)]
struct Reported {
    /// Of the last state that the server sent.
    stamp: u64,
    /// Whether the last state went unreliably, so that it must be repeated if nothing follows.
    unsure: bool,
    touching: Option<Vec<(usize, ColliderId)>>,
    /// At the last report, which is the nearest there is to the velocity before an impact.
    velocity: Vector3<f32>,
}

#[derive(Default)]
pub(super) struct Owned {
    objects: BTreeMap<NetId, Reported>,
    /// The last object whose news found room on a slow link, so that the next report starts after it.
    last_served: NetId,
}

/// Whether a report may wait for a slow link.
#[derive(Clone, Copy, PartialEq)]
pub(super) enum Urgency {
    Routine,
    BeforeCalls,
}

impl Owned {
    pub(super) fn forget(&mut self, id: NetId) {
        self.objects.remove(&id);
    }

    /// Simulates an object from the server's state, or takes `only` some parts of that state.
    pub(super) fn adopt(
        &mut self,
        stage: &mut Stage,
        id: NetId,
        stamp: u64,
        sent: State,
        only: Option<Vec<usize>>,
    ) {
        let player = stage.sim.local.player();
        let Some(object) = stage
            .sim
            .objects
            .get_mut(id)
            .filter(|object| object.header().owner == player)
        else {
            return;
        };
        let (schema, carried) = (object.schema().clone(), object.is_carried());
        let mut state = object.state().clone();
        if !schema.receive(&mut state, sent) {
            return;
        }
        if let Some(only) = only {
            for part in only.iter().filter_map(|index| schema.parts.get(*index)) {
                part.copy(&state, object.observed_mut().state_mut());
            }
            self.objects
                .entry(id)
                .and_modify(|reported| reported.stamp = stamp);
            return authority::write_state(stage, id, |part| only.contains(&part.index));
        }
        // Its clips would go back by a round trip. What the server sets in them comes by itself.
        let keeps_animation = object.mode() == Mode::Authority;
        *object.observed_mut().state_mut() = state;
        authority::adopt(stage, id);
        let picture = stage.sim.smoothing.motions(id);
        authority::write_state(stage, id, |part| {
            let kept = (carried && part.follows_carrier) || (keeps_animation && part.is_animated());
            part.reaches(true) && !kept
        });
        authority::restart_smoothing(stage, id);
        if let Some(picture) = picture {
            stage.sim.smoothing.glide_from(id, &picture);
        }
        self.objects.insert(
            id,
            Reported {
                stamp,
                ..Reported::default()
            },
        );
    }

    /// Notes each object's velocity, for the collisions of the step that follows.
    pub(super) fn note_velocities(&mut self, stage: &Stage) {
        for (id, reported) in &mut self.objects {
            if let Some(object) = stage.sim.objects.get(*id) {
                reported.velocity = object.velocity(&stage.scene.graph).linear;
            }
        }
    }

    /// Sends what has changed in each object. What a slow link has no room for stays news, and goes in turn.
    pub(super) fn report(&mut self, core: &mut Client, stage: &mut Stage, urgency: Urgency) {
        let [mut reliable, mut unreliable] = [true, false].map(|reliable| match urgency {
            Urgency::BeforeCalls if reliable => StateBatch::new(reliable, usize::MAX),
            _ => StateBatch::new(reliable, core.room(reliable)),
        });
        let mut objects: Vec<_> = self.objects.iter_mut().collect();
        let served = objects.partition_point(|(id, _)| **id <= self.last_served);
        objects.rotate_left(served);
        let mut is_all_sent = true;
        for (&id, reported) in objects {
            let Some(object) = stage
                .sim
                .objects
                .get(id)
                .filter(|object| object.mode() == Mode::Authority)
            else {
                continue;
            };
            // A script has removed its nodes.
            if stage.scene.graph.try_get_node(object.root()).is_err()
                && lifecycle::set_vanished(stage, id, true)
            {
                send(core, Some(id), true, &Up::Despawn);
            }
            authority::capture_state(stage, id);
            let graph = &stage.scene.graph;
            let has_room = |must_arrive: bool| {
                let fits = if must_arrive {
                    reliable.room
                } else {
                    unreliable.room
                } > 0;
                is_all_sent &= fits;
                fits
            };
            let Some(state) = reported.take_state(stage.sim, graph, id, has_room) else {
                continue;
            };
            if is_all_sent {
                self.last_served = id;
            }
            let bytes = encode(&state).len();
            if let (Err(error), Some(object)) =
                (stage.sim.local.check_size(bytes), stage.sim.objects.get(id))
            {
                stage
                    .sim
                    .log
                    .mistake(format!("{}: cannot be sent: {error}", object.schema().name));
                continue;
            }
            let batch = if reported.unsure {
                &mut unreliable
            } else {
                &mut reliable
            };
            batch.push(core, state, bytes);
        }
        if is_all_sent {
            self.last_served = NetId::NONE;
        }
        unreliable.flush(core);
        reliable.flush(core);
    }
}

/// Has a character that was handed over at `tick` keep its place on a platform that has moved since.
pub(super) fn board(core: &Client, stage: &mut Stage, id: NetId, tick: Tick) {
    characters::board_in_past(stage, id, |sim, graph, body| {
        let platform = sim.objects.at_node(graph, body)?;
        let then = paths::on_track(core, sim, graph, platform, tick.0.into())?;
        Some(then.world_pose(sim.objects.get(platform)?, graph, body))
    });
}

/// Sets the lanes of an animated part that a script has set on the server.
pub(super) fn animate(stage: &mut Stage, id: NetId, index: usize, lanes: &[Option<i32>]) {
    if let Some(object) = stage.sim.objects.get_mut(id) {
        object.animate(&mut stage.scene.graph, |playback, part, node| {
            if part.index == index {
                playback.take_edits(part, node, lanes);
            }
        });
    }
}

impl Reported {
    /// The state to send, if there is news or the last may have been lost. `has_room` is told whether it is reliable.
    fn take_state(
        &mut self,
        sim: &mut Sim,
        graph: &Graph,
        id: NetId,
        has_room: impl FnOnce(bool) -> bool,
    ) -> Option<OwnerState> {
        let pairs = contact_pairs(sim, graph, id, sim.objects.get(id)?);
        let touching = (self.touching.as_ref() != Some(&pairs)).then(|| {
            self.touching = Some(pairs.clone());
            let velocity = self
                .velocity
                .map(|part| if part.is_finite() { part } else { 0.0 });
            Touching {
                pairs,
                velocity: velocity.into(),
            }
        });
        let object = sim.objects.get_mut(id)?;
        let (layout, state) = (&object.schema().layout, object.state());
        let changed = object
            .observed()
            .changed_slots()
            .filter(|index| *index < layout.slots.len());
        let slots: Vec<_> = changed
            .map(|index| (index, state.slots[index].clone()))
            .collect();
        let lanes = state.lanes[..layout.lanes.len()].to_vec();
        let (moved, must_arrive) = (
            object.observed().changed_lanes(),
            !slots.is_empty() || touching.is_some(),
        );
        let is_due = moved || must_arrive || self.unsure;
        // A contact may be over by the next turn.
        if is_due && touching.is_none() && !has_room(must_arrive || !moved) {
            return None;
        }
        object.observed_mut().mark_sent();
        if !is_due {
            return None;
        }
        self.unsure = moved && !must_arrive;
        Some(OwnerState {
            object: id,
            stamp: self.stamp,
            tick: sim.clock.tick(),
            lanes,
            slots,
            touching,
        })
    }
}

/// What each of an object's colliders touches, the object itself aside.
fn contact_pairs(sim: &Sim, graph: &Graph, id: NetId, object: &Object) -> Vec<(usize, ColliderId)> {
    let (mut pairs, mut touched) = (Vec::new(), Vec::new());
    for collider in object.schema().bodies.colliders() {
        touched.clear();
        body::touching(graph, object.nodes()[collider.node], &mut touched);
        touched.extend(sim.contacts.felt(id, object.nodes()[collider.node]));
        touched.retain(|other| !object.nodes().contains(other));
        touched.sort_by_key(|other| other.index());
        touched.dedup();
        let named = touched
            .iter()
            .filter_map(|other| collider_id(&sim.objects, graph, *other));
        pairs.extend(named.map(|other| (collider.node, other)));
    }
    pairs
}

struct StateBatch {
    reliable: bool,
    states: Vec<OwnerState>,
    bytes: usize,
    /// The bytes that the link has room for.
    room: usize,
}

impl StateBatch {
    fn new(reliable: bool, room: usize) -> Self {
        Self {
            room,
            reliable,
            states: Vec::new(),
            bytes: 0,
        }
    }

    fn push(&mut self, core: &mut Client, state: OwnerState, bytes: usize) {
        if self.bytes + bytes > BATCH_BYTES {
            self.flush(core);
        }
        self.states.push(state);
        self.bytes += bytes;
        self.room = self.room.saturating_sub(bytes);
    }

    fn flush(&mut self, core: &mut Client) {
        if !self.states.is_empty() {
            send(
                core,
                None,
                self.reliable,
                &Up::States(std::mem::take(&mut self.states)),
            );
        }
        self.bytes = 0;
    }
}

pub(super) fn send(core: &mut Client, object: Option<NetId>, reliable: bool, message: &Up) {
    // Its size was checked when it was queued. It fails only for a connection that is ending.
    let _ = core.send(Message {
        object: object.map(NetId::core),
        reliable,
        bytes: encode(message),
    });
}
