//! Moving an object and its parts, in the ways that most games need.

use super::NetContext;
use crate::api::Pose;
use fyrox::{
    core::{
        algebra::{UnitQuaternion, Vector3},
        pool::Handle,
    },
    graph::SceneGraph,
    plugin::error::GameResult,
    scene::node::Node,
};
use std::{
    f32::consts::{PI, TAU},
    ops::{Bound, RangeBounds},
};

impl NetContext<'_> {
    /// Moves the root by this many metres in the world, with no cut. It is for objects that have no body,
    /// and for position-based kinematic ones, such as lifts.
    pub fn move_by(&mut self, metres: Vector3<f32>) {
        let (root, graph) = (self.root(), &mut self.stage.scene.graph);
        let pose = Pose::world(graph, root);
        let local =
            Pose::new(pose.position + metres, pose.rotation).relative_to_parent(graph, root);
        if metres != Vector3::zeros()
            && let Ok(root) = graph.try_get_node_mut(root)
        {
            root.local_transform_mut().set_position(local.position);
        }
    }

    /// Brings the body's velocity along the ground towards `wanted`, by at most `acceleration` metres
    /// per second squared. Its rising and falling are left to physics.
    pub fn drive(&mut self, wanted: Vector3<f32>, acceleration: f32) {
        let mut change = wanted - self.velocity();
        change.y = 0.0;
        self.set_velocity(self.velocity() + change.cap_magnitude(acceleration * self.dt()));
    }

    /// Turns a node about an axis of its parent by this many radians, as far as `limits` allow. Those
    /// are angles about that axis from -π to π, or `..` for none.
    pub fn turn(
        &mut self,
        node: Handle<Node>,
        axis: Vector3<f32>,
        radians: f32,
        limits: impl RangeBounds<f32>,
    ) -> GameResult {
        let node = self.stage.scene.graph.try_get_node_mut(node)?;
        let (rotation, Some(axis)) = (
            **node.local_transform().rotation(),
            axis.try_normalize(f32::EPSILON),
        ) else {
            return Ok(());
        };
        let angle = (2.0 * rotation.imag().dot(&axis).atan2(rotation.w) + PI).rem_euclid(TAU) - PI;
        let limit = |bound: Bound<&f32>, none: f32| match bound {
            Bound::Included(limit) | Bound::Excluded(limit) => *limit,
            Bound::Unbounded => none,
        };
        let wanted = (angle + radians)
            .max(limit(limits.start_bound(), f32::MIN))
            .min(limit(limits.end_bound(), f32::MAX));
        if radians != 0.0 && radians.is_finite() {
            let mut turned = UnitQuaternion::new(axis * (wanted - angle)) * rotation;
            turned.renormalize_fast();
            node.local_transform_mut().set_rotation(turned);
        }
        Ok(())
    }
}
