//! A predicted object's recent past, to compare with the server's and to roll back to.

use super::sample::Sample;
use crate::{
    api::{NetId, Pose},
    physics::body::{self, Velocity},
    protocol::Ties,
    schema::{PartKind, State},
    sim::{Contact, Stage, authority, lifecycle},
};
use fyrox::graph::SceneGraph;
use fyrox_naia_core::Tick;
use std::{any::Any, collections::VecDeque};

/// A predicted object after one tick.
pub(super) struct Saved {
    tick: Tick,
    state: State,
    /// Unquantised, for each observed pose.
    exact: Vec<(Pose, Velocity)>,
    scripts: Vec<Option<Box<dyn Any>>>,
    touching: Vec<Contact>,
    ties: Ties,
    teleports: i32,
    vanished: bool,
}

impl Saved {
    pub(super) fn take(stage: &mut Stage, id: NetId) -> Option<Self> {
        let (sim, graph) = (&mut *stage.sim, &stage.scene.graph);
        let object = sim.objects.get_mut(id)?;
        // A value that cannot be sent is the server's to report.
        object.capture(graph);
        let schema = object.schema();
        let node = |index: usize| graph.try_get_node(object.nodes()[index]).ok();
        let exact = schema
            .poses()
            .map(|(part, _)| node(part.node).map(|node| (Pose::local(node), body::velocity(node))));
        let scripts = schema
            .scripts
            .iter()
            .map(|place| (place.kind.save)(node(place.node)?.script(place.index)?));
        Some(Self {
            tick: sim.clock.tick(),
            state: object.state().clone(),
            exact: exact.map(Option::unwrap_or_default).collect(),
            scripts: scripts.collect(),
            touching: sim.contacts.touching(id).to_vec(),
            ties: object.header().ties(),
            teleports: object.teleports(),
            vanished: object.is_despawned(),
        })
    }

    pub(super) fn state(&self) -> &State {
        &self.state
    }

    pub(super) fn ties(&self) -> &Ties {
        &self.ties
    }

    pub(super) fn sample(&self) -> Sample {
        Sample {
            poses: self.exact.iter().map(|(pose, _)| *pose).collect(),
            teleports: self.teleports,
        }
    }

    /// Whether its despawn was foreseen.
    pub(super) fn vanished(&self) -> bool {
        self.vanished
    }

    /// In metres per second.
    pub(super) fn speed(&self) -> f32 {
        self.exact
            .first()
            .map_or(0.0, |(_, velocity)| velocity.linear.norm())
    }

    pub(super) fn restore(&self, stage: &mut Stage, id: NetId) {
        lifecycle::set_vanished(stage, id, self.vanished);
        authority::restore_ties(stage, id, &self.ties);
        let Some(object) = stage.sim.objects.get_mut(id) else {
            return;
        };
        object.observed_mut().state_mut().clone_from(&self.state);
        object.set_teleports(self.teleports);
        stage.sim.contacts.set_touching(id, &self.touching);
        // Observed fields first, for plain scripts; the saved scripts then overwrite them exactly.
        authority::write_state(stage, id, |part| {
            matches!(
                part.kind,
                PartKind::Field(_) | PartKind::Switches | PartKind::Character(_)
            )
        });
        let (sim, graph) = (&mut *stage.sim, &mut stage.scene.graph);
        let Some(object) = sim.objects.get_mut(id) else {
            return;
        };
        let schema = object.schema().clone();
        for ((part, _), (pose, velocity)) in schema.poses().zip(&self.exact) {
            if !object.is_driven(part.node) {
                sim.physics.place(graph, object.nodes()[part.node], *pose);
                object.set_node_velocity(graph, part.node, *velocity);
            }
        }
        for (place, saved) in schema.scripts.iter().zip(&self.scripts) {
            if let Ok(node) = graph.try_get_node_mut(object.nodes()[place.node])
                && let (Some(script), Some(saved)) = (node.script_mut(place.index), saved)
            {
                (place.kind.restore)(script, &**saved);
            }
        }
    }
}

/// In the order of their ticks.
#[derive(Default)]
pub(super) struct SavedTicks(VecDeque<Saved>);

impl SavedTicks {
    pub(super) fn at(&self, tick: Tick) -> Option<&Saved> {
        let index = self
            .0
            .binary_search_by_key(&tick, |saved| saved.tick)
            .ok()?;
        self.0.get(index)
    }

    pub(super) fn newest(&self) -> Option<&Saved> {
        self.0.back()
    }

    /// The first tick that is saved from `tick` on, or else the newest.
    pub(super) fn nearest(&self, tick: Tick) -> Option<Tick> {
        let index = self.0.partition_point(|saved| saved.tick < tick);
        self.0.get(index).or(self.0.back()).map(|saved| saved.tick)
    }

    /// Adds or replaces a tick, and drops those before `oldest`.
    pub(super) fn insert(&mut self, saved: Saved, oldest: Tick) {
        match self.0.binary_search_by_key(&saved.tick, |other| other.tick) {
            Ok(index) => self.0[index] = saved,
            Err(index) => self.0.insert(index, saved),
        }
        while self.0.pop_front_if(|saved| saved.tick < oldest).is_some() {}
    }
}
