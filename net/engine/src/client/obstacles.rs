//! Moves the remote bodies around the player through each predicted tick, with their velocity, so
//! that they carry and push.
//!
//! A platform is put where the server will have it in that tick, by its track and its velocity. A
//! body that players steer or throw cannot be foreseen so, and is met where it is shown. The exception
//! is one that an owned body goes along behind: its picture may be behind that body, and each would
//! then push the other on for ever.

use super::{
    bounds::{self, Ball},
    course::ParentSpace,
    interpolator::Interpolator,
    neighbours::Neighbours,
    paths,
    sample::Sample,
};
use crate::{
    api::{NetId, Pose},
    sim::{Mode, Object, Sim, Stage},
};
use fyrox::{
    core::{algebra::UnitQuaternion, pool::Handle},
    graph::SceneGraph,
    scene::{graph::Graph, node::Node, rigidbody::RigidBodyType},
};
use fyrox_naia_core::session::Client;

struct Obstacle {
    id: NetId,
    /// Whether it is met in the present.
    foreseen: bool,
    shown: Sample,
}

#[derive(Default)]
pub(super) struct Obstacles(Vec<Obstacle>);

/// Nodes, and the local poses that they are to have after a step.
pub(super) struct Moves(Vec<(Handle<Node>, Pose)>);

impl Moves {
    pub(super) fn make(self, graph: &mut Graph) {
        for (handle, pose) in self.0 {
            if let Ok(node) = graph.try_get_node_mut(handle) {
                pose.set_local(node);
            }
        }
    }
}

impl Obstacles {
    /// The moving remote bodies that could touch something that this client simulates.
    pub(super) fn around(
        sim: &Sim,
        graph: &Graph,
        neighbours: &Neighbours,
        interpolator: &Interpolator,
    ) -> Self {
        let is_remote = |id: &NetId| {
            sim.objects
                .get(*id)
                .is_some_and(|it| it.mode() == Mode::Remote)
        };
        let (mut remote, simulated): (Vec<_>, Vec<_>) =
            neighbours.shortlist().iter().copied().partition(is_remote);
        remote.retain(|id| interpolator.is_moving(*id));
        if remote.is_empty() {
            return Self::default();
        }
        let ball = |id: NetId| Ball::of(sim, graph, id);
        let simulated: Vec<_> = simulated.into_iter().filter_map(ball).collect();
        let lag = bounds::lag_seconds(sim);
        let obstacle = |ball: Ball| {
            let object = sim.objects.get(ball.id)?;
            // Its ball is in the present, and it may be met in the past.
            let behind = ball.velocity.norm() * lag;
            let is_close = |other: &Ball| ball.gap(other) < ball.reach(other, lag) + behind;
            let is_pushed = |other: &Ball| {
                let is_owned = sim
                    .objects
                    .get(other.id)
                    .is_some_and(|it| it.mode() == Mode::Authority && is_dynamic(it));
                is_owned && is_dynamic(object) && other.trails(&ball)
            };
            let must_be = neighbours.contains(ball.id) || simulated.iter().any(is_pushed);
            let counts = object.schema().bodies.is_solid() && !object.is_carried();
            (counts && simulated.iter().any(is_close)).then(|| Obstacle {
                id: ball.id,
                foreseen: can_be_foreseen(object, must_be),
                shown: Sample::of(object, graph),
            })
        };
        Self(
            remote
                .into_iter()
                .filter_map(ball)
                .filter_map(obstacle)
                .collect(),
        )
    }

    /// Whether a remote object is met in the present. `None` if it is not an obstacle.
    pub(super) fn is_foreseen(&self, id: NetId) -> Option<bool> {
        let obstacle = self.0.iter().find(|obstacle| obstacle.id == id)?;
        Some(obstacle.foreseen)
    }

    /// Puts each where the clock's tick finds it. Returns the moves to make before scripts run, and after.
    pub(super) fn begin_tick(&self, core: &Client, stage: &mut Stage) -> [Moves; 2] {
        let (sim, graph) = (&mut *stage.sim, &mut stage.scene.graph);
        let (time, mut early, mut late) = (f64::from(sim.clock.tick().0), Vec::new(), Vec::new());
        for obstacle in &self.0 {
            let Some(object) = sim.objects.get(obstacle.id) else {
                continue;
            };
            let at = |time| paths::on_track(core, sim, graph, obstacle.id, time);
            let foreseen = obstacle.foreseen.then(|| at(time - 1.0).zip(at(time)));
            let (from, to) = match foreseen.flatten() {
                Some((from, to)) if from.teleports == to.teleports => (from, to),
                Some((_, to)) => (to.clone(), to),
                None => (
                    tick_before(sim, graph, object, &obstacle.shown),
                    obstacle.shown.clone(),
                ),
            };
            for (node, pose) in moves(object, &from).0 {
                sim.physics.place(graph, node, pose);
            }
            // As on the server, where physics moves the one kind, and scripts or claims the other.
            if object.schema().bodies.moves_by_physics() {
                late.extend(moves(object, &to).0);
            } else {
                early.extend(moves(object, &to).0);
            }
        }
        [early, late].map(Moves)
    }

    /// Puts each back where it is shown.
    pub(super) fn put_back(&self, stage: &mut Stage) {
        for obstacle in &self.0 {
            if let Some(object) = stage.sim.objects.get(obstacle.id) {
                moves(object, &obstacle.shown).make(&mut stage.scene.graph);
            }
        }
    }
}

fn is_dynamic(object: &Object) -> bool {
    object.schema().bodies.has(RigidBodyType::Dynamic)
}

fn can_be_foreseen(object: &Object, must_be: bool) -> bool {
    let schema = object.schema();
    let is_platform = !is_dynamic(object) && !schema.takes_input();
    schema.has_track() && (is_platform || must_be || schema.is_extrapolated())
}

fn moves(object: &Object, to: &Sample) -> Moves {
    let nodes = object
        .schema()
        .poses()
        .map(|(part, _)| object.nodes()[part.node]);
    Moves(nodes.zip(to.poses.iter().copied()).collect())
}

/// From where its velocities take an object to `shown` in one tick.
fn tick_before(sim: &Sim, graph: &Graph, object: &Object, shown: &Sample) -> Sample {
    let (mut sample, seconds) = (shown.clone(), sim.clock.tick_seconds());
    for ((part, _), pose) in object.schema().poses().zip(&mut sample.poses) {
        let space = ParentSpace::of(graph, object.nodes()[part.node]);
        let velocity = space.velocity_from_world(object.node_velocity(graph, part.node));
        pose.position -= velocity.linear * seconds;
        pose.rotation =
            UnitQuaternion::from_scaled_axis(velocity.angular * -seconds) * pose.rotation;
    }
    sample
}
