//! Carries poses into and out of rapier exactly, and steps it.
//!
//! Fyrox turns a matrix into a rotation by 16 iterations from the identity, on the way in and on
//! the way out. Near a half turn they do not converge. So a pose goes in as a matrix for which the
//! first iteration lands on the answer, and comes out relative to the body's last known rotation,
//! where the answer is near the identity.
//!
//! Both need a node and a physics world at once, and a graph lends only one at a time. The worlds
//! are therefore moved into a spare graph, whose update also steps them with no pass over the
//! level's nodes.

use super::{body, frame::planar, reflected};
use crate::api::Pose;
use fyrox::{
    core::{
        algebra::{Isometry2, Isometry3, Matrix3, Matrix4, UnitQuaternion, Vector2},
        math::Matrix4Ext,
        pool::Handle,
    },
    graph::SceneGraph,
    scene::{
        base::{Base, BaseBuilder},
        dim2,
        graph::{Graph, GraphUpdateSwitches, NodePool},
        node::{Node, SyncContext, UpdateContext},
        pivot::PivotBuilder,
        rigidbody::RigidBody,
    },
};
use std::{f32::consts::PI, mem};

pub(super) struct Bridge {
    spare: Graph,
    /// Stands in for a body's own `Base` during a read, and takes the pose that Fyrox writes.
    probe: Base,
    /// Holds the probe's parent alone.
    probe_parent: NodePool,
}

impl Default for Bridge {
    fn default() -> Self {
        let mut spare = Graph::new();
        let child = spare.add_node(PivotBuilder::new(BaseBuilder::new()).build_node());
        let mut probe_parent = NodePool::new();
        // The first handle of any pool, and so also that of the spare graph's root.
        let parent = probe_parent.spawn(PivotBuilder::new(BaseBuilder::new()).build_node());
        debug_assert_eq!(parent, spare.get_root());
        Self {
            probe: Base::clone(&spare[child]),
            spare,
            probe_parent,
        }
    }
}

impl Bridge {
    /// Moves the graph's physics worlds in here while `run` runs. Every other method needs that.
    pub(super) fn lend(&mut self, graph: &mut Graph, run: impl FnOnce(&mut Self, &mut Graph)) {
        self.swap_worlds(graph);
        run(self, graph);
        self.swap_worlds(graph);
    }

    fn swap_worlds(&mut self, graph: &mut Graph) {
        mem::swap(&mut self.spare.physics, &mut graph.physics);
        mem::swap(&mut self.spare.physics2d, &mut graph.physics2d);
    }

    /// While on, the worlds step and can be read. They are off at all other times, so that Fyrox's
    /// own update leaves them alone.
    pub(super) fn set_running(&mut self, running: bool) {
        *self.spare.physics.enabled = running;
        *self.spare.physics2d.enabled = running;
    }

    pub(super) fn step(&mut self, seconds: f32) {
        self.spare.physics.integration_parameters.dt = Some(seconds);
        self.spare.physics2d.integration_parameters.dt = Some(seconds);
        self.spare
            .update(Vector2::repeat(1.0), 0.0, GraphUpdateSwitches::default());
    }

    /// Tells rapier what has changed in a node, or creates its counterpart there.
    pub(super) fn sync(&mut self, graph: &Graph, handle: Handle<Node>, node: &Node) {
        reflected::with_pool(graph, |nodes| {
            node.sync_native(handle, &mut sync_context(&mut self.spare, nodes));
        });
    }

    /// Removes a node's counterpart from rapier. The next sync creates a new one.
    pub(super) fn remove(&mut self, node: &mut Node) {
        node.on_removed_from_graph(&mut self.spare);
    }

    /// Adds the colliders that this one touches or overlaps.
    pub(super) fn touching(&self, collider: &Node, found: &mut Vec<Handle<Node>>) {
        body::touching_in(&self.spare, collider, found);
    }

    /// Tells a node that it has moved, by however little. A body takes the pose; a joint that
    /// rebinds forgets its anchors.
    pub(super) fn write(&mut self, node: &Node, pose: Pose) {
        let mut matrix = exact_matrix(node, pose);
        // Fyrox drops a matrix that is within 0.001 of the cached one. It never uses this element.
        matrix.m44 = 0.0;
        let mut context = sync_context(&mut self.spare, &self.probe_parent);
        node.on_global_transform_changed(&matrix, &mut context);
    }

    /// Has the next step move a position-based kinematic body from the pose that was written to
    /// another, with the velocity of that move.
    pub(super) fn sweep(
        &mut self,
        graph: &mut Graph,
        handle: Handle<Node>,
        from: Pose,
        mut to: Pose,
    ) {
        let node = &mut graph[handle];
        // Between quaternions of opposite signs, rapier spins the long way round. This is Fyrox's conversion.
        let (basis, guess) = (exact_matrix(node, from).basis(), UnitQuaternion::identity());
        if UnitQuaternion::from_matrix_eps(&basis, f32::EPSILON, 16, guess).dot(&to.rotation) < 0.0
        {
            to.rotation = UnitQuaternion::new_unchecked(-*to.rotation);
        }
        if let Some(body) = node.cast_mut::<RigidBody>() {
            body.set_next_kinematic_position(Isometry3::from_parts(
                to.position.into(),
                to.rotation,
            ));
        } else if let Some(body) = node.cast_mut::<dim2::rigidbody::RigidBody>() {
            let angle = planar(to.rotation).scaled_axis().z;
            body.set_next_kinematic_position(Isometry2::new(to.position.xy(), angle));
        }
        self.sync(graph, handle, &graph[handle]);
    }

    /// A body's pose in rapier after a step, or `None` if it is still `known`. Also brings the
    /// node's velocity and sleep up to date.
    pub(super) fn read(&mut self, node: &mut Node, known: Pose, seconds: f32) -> Option<Pose> {
        /// Up to this turn from the guess, in radians, Fyrox's conversion is exact.
        const EASY_RADIANS: f32 = 1.0;
        const MAX_REFINEMENTS: usize = 3;
        let (mut pose, mut turn) = self.read_near(node, known);
        // An exact half turn reads as no turn at all, so a fast spin gives the better guess.
        let spin = body::velocity(node).angular * seconds;
        if spin.norm() > EASY_RADIANS {
            pose.rotation = UnitQuaternion::from_scaled_axis(spin) * known.rotation;
            (pose, turn) = self.read_near(node, pose);
        }
        for _ in 0..MAX_REFINEMENTS {
            if turn <= EASY_RADIANS {
                break;
            }
            (pose, turn) = self.read_near(node, pose);
        }
        // The way out rounds a position a few times, which must not look like movement.
        let rounding = 4.0 * f32::EPSILON * known.position.amax();
        if (pose.position - known.position).amax() <= rounding {
            pose.position = known.position;
        }
        (pose != known).then_some(pose)
    }

    /// Returns the pose, and about how far it is turned from the guess, in radians.
    fn read_near(&mut self, node: &mut Node, guess: Pose) -> (Pose, f32) {
        /// A smaller turn, in radians, is rounding.
        const LEAST_RADIANS: f32 = 5e-7;
        let flat = body::is_2d(node);
        let pivot = if flat {
            planar(guess.rotation)
        } else {
            guess.rotation
        };
        let parent = &self.probe_parent[self.probe.parent()];
        reflected::set_global_transform(parent, pivot.to_homogeneous());

        mem::swap::<Base>(node, &mut self.probe);
        node.update(&mut UpdateContext {
            frame_size: Vector2::repeat(1.0),
            dt: 0.0,
            nodes: &mut self.probe_parent,
            physics: &mut self.spare.physics,
            physics2d: &mut self.spare.physics2d,
            sound_context: &mut self.spare.sound_context,
        });
        mem::swap::<Base>(node, &mut self.probe);

        let relative = self.probe.local_transform();
        let mut position = pivot * **relative.position();
        let turn = **relative.rotation();
        let mut rotation = guess.rotation * turn;
        if flat {
            position.z = guess.position.z;
            rotation = turn * guess.rotation;
        }
        rotation.renormalize_fast();
        let radians = 2.0 * turn.imag().norm();
        if radians < LEAST_RADIANS {
            rotation = guess.rotation;
        }
        (Pose::new(position, rotation), radians)
    }
}

fn sync_context<'a>(worlds: &'a mut Graph, nodes: &'a NodePool) -> SyncContext<'a, 'static> {
    SyncContext {
        nodes,
        physics: &mut worlds.physics,
        physics2d: &mut worlds.physics2d,
        sound_context: &mut worlds.sound_context,
        switches: None,
    }
}

/// A matrix from which Fyrox gets this pose for this node.
///
/// Its first iteration turns by 2 sin θ / |trace| about the right axis. Stretching the basis along
/// that axis sets the trace so that this is θ, and does not change the nearest rotation.
pub(super) fn exact_matrix(node: &Node, pose: Pose) -> Matrix4<f32> {
    /// At a half turn itself, sin θ is lost in rounding. This is 0.003 degrees short of it.
    const MAX_RADIANS: f32 = PI - 5e-5;
    let rotation = if body::is_2d(node) {
        planar(pose.rotation)
    } else {
        pose.rotation
    };
    let mut basis = rotation.to_rotation_matrix().into_inner();
    let angle = rotation.angle().min(MAX_RADIANS);
    if let Some(axis) = rotation.axis()
        && angle > 1.0
    {
        let stretch = 2.0 * angle.sin() / angle - 2.0 * angle.cos();
        let turn = UnitQuaternion::from_axis_angle(&axis, angle).to_rotation_matrix();
        basis = turn * (Matrix3::identity() + (stretch - 1.0) * *axis * axis.transpose());
    }
    basis.to_homogeneous().append_translation(&pose.position)
}
