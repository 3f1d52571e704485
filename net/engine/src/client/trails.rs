//! Where the objects that this client has authority over have been. They are never replayed, so a
//! replay moves them along their trails, for predicted objects to meet and ride.

use crate::{
    api::{NetId, Pose},
    physics::body::{self, Velocity},
    sim::{Group, Mode, Stage},
};
use fyrox::{
    core::pool::Handle,
    graph::SceneGraph,
    scene::{graph::Graph, node::Node, rigidbody::RigidBodyType},
};
use fyrox_naia_core::Tick;
use std::collections::BTreeMap;

/// An observed node's local pose and its velocity.
type Mark = (NetId, Handle<Node>, Pose, Velocity);

/// By the tick after which they were noted.
#[derive(Default)]
pub(super) struct Trails(BTreeMap<Tick, Vec<Mark>>);

/// The owned objects' marks at one moment.
pub(super) struct Marks(Vec<Mark>);

impl Marks {
    pub(super) fn take(stage: &Stage) -> Self {
        let (sim, graph, mut marks) = (&*stage.sim, &stage.scene.graph, Vec::new());
        for &id in sim.objects.group(Group::OwnerDecides) {
            let object = sim.objects.get(id);
            let Some(object) = object.filter(|it| it.mode() == Mode::Authority && !it.is_carried())
            else {
                continue;
            };
            for observed in object.schema().bodies.observed() {
                let handle = object.nodes()[observed.node];
                if let Ok(node) = graph.try_get_node(handle) {
                    marks.push((id, handle, Pose::local(node), body::velocity(node)));
                }
            }
        }
        Self(marks)
    }

    pub(super) fn restore(&self, stage: &mut Stage) {
        self.0.iter().for_each(|mark| place(stage, mark));
    }
}

impl Trails {
    /// Notes the clock's tick, and forgets those before `oldest`.
    pub(super) fn extend(&mut self, stage: &Stage, oldest: Tick) {
        self.0.insert(stage.sim.clock.tick(), Marks::take(stage).0);
        self.0
            .retain(|tick, marks| *tick >= oldest && !marks.is_empty());
    }

    /// Puts each of `present` where it was before `tick`.
    pub(super) fn begin_tick(&self, stage: &mut Stage, present: &Marks, tick: Tick) {
        for mark in self.at(present, tick - 1) {
            place(stage, mark);
        }
    }

    /// Makes the moves that their scripts made in `tick`.
    pub(super) fn steer(&self, graph: &mut Graph, present: &Marks, tick: Tick) {
        for (_, handle, pose, velocity) in self.at(present, tick) {
            let Ok(node) = graph.try_get_node_mut(*handle) else {
                continue;
            };
            if body::body_type(node) == Some(RigidBodyType::KinematicPositionBased) {
                pose.set_local(node);
            } else {
                body::set_velocity(node, *velocity);
            }
        }
    }

    fn at<'a>(&'a self, present: &'a Marks, tick: Tick) -> impl Iterator<Item = &'a Mark> {
        let is_present = |mark: &&Mark| present.0.iter().any(|it| (it.0, it.1) == (mark.0, mark.1));
        self.0.get(&tick).into_iter().flatten().filter(is_present)
    }
}

fn place(stage: &mut Stage, &(_, handle, pose, velocity): &Mark) {
    let graph = &mut stage.scene.graph;
    if graph
        .try_get_node(handle)
        .is_ok_and(|node| Pose::local(node) != pose)
    {
        stage.sim.physics.place(graph, handle, pose);
    }
    if let Ok(node) = graph.try_get_node_mut(handle)
        && body::velocity(node) != velocity
    {
        body::set_velocity(node, velocity);
    }
}
