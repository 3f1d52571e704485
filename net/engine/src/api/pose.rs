//! A position and a rotation.

use fyrox::{
    core::{
        algebra::{Quaternion, UnitQuaternion, Vector3},
        pool::Handle,
    },
    graph::SceneGraph,
    scene::{graph::Graph, node::Node},
};
use serde::{Deserialize, Serialize};
use std::ops::Mul;

/// A position in metres and a rotation. As in Fyrox, +Z is forward and +Y is up.
#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(from = "[f32; 7]", into = "[f32; 7]")]
pub struct Pose {
    /// In metres.
    pub position: Vector3<f32>,
    /// The orientation.
    pub rotation: UnitQuaternion<f32>,
}

impl Pose {
    /// A pose from its parts.
    pub fn new(position: Vector3<f32>, rotation: UnitQuaternion<f32>) -> Self {
        Self { position, rotation }
    }

    /// The direction that it faces.
    pub fn forward(&self) -> Vector3<f32> {
        self.rotation * Vector3::z()
    }

    /// The pose that undoes this one: `pose.inverse() * other` is `other` as seen from `pose`.
    pub fn inverse(&self) -> Self {
        let rotation = self.rotation.inverse();
        Self::new(rotation * -self.position, rotation)
    }

    pub(crate) fn is_finite(&self) -> bool {
        <[f32; 7]>::from(*self)
            .iter()
            .all(|number| number.is_finite())
    }

    pub(crate) fn lerp(&self, to: &Self, fraction: f32) -> Self {
        // Through the shorter arc, which also keeps opposite quaternions from cancelling.
        let turn = (to.rotation * self.rotation.inverse()).scaled_axis();
        Self::new(
            self.position.lerp(&to.position, fraction),
            UnitQuaternion::from_scaled_axis(turn * fraction) * self.rotation,
        )
    }

    /// As [`lerp`](Self::lerp), for a body whose spin turns it by about `turn` radians on the way. The
    /// shorter arc would show more than a half turn as a turn backwards.
    pub(crate) fn lerp_turning(&self, to: &Self, turn: Vector3<f32>, fraction: f32) -> Self {
        const SMALL_TURN: f32 = 1.0;
        let mut pose = self.lerp(to, fraction);
        if turn.norm() > SMALL_TURN {
            let spun = |share: f32| UnitQuaternion::from_scaled_axis(turn * share) * self.rotation;
            let rest = (to.rotation * spun(1.0).inverse()).scaled_axis();
            pose.rotation = UnitQuaternion::from_scaled_axis(rest * fraction) * spun(fraction);
        }
        pose
    }

    /// From the quaternion's vector part, since `acos` of its scalar loses small angles in `f32`.
    pub(crate) fn degrees_to(&self, other: &Self) -> f32 {
        let turn = other.rotation * self.rotation.inverse();
        (2.0 * turn.imag().norm().min(1.0).asin()).to_degrees()
    }

    pub(crate) fn local(node: &Node) -> Self {
        let transform = node.local_transform();
        Self::new(**transform.position(), **transform.rotation())
    }

    /// Writes nothing when nothing differs, since any write makes Fyrox update the whole subtree.
    pub(crate) fn set_local(&self, node: &mut Node) {
        if Self::local(node) != *self {
            node.local_transform_mut()
                .set_position(self.position)
                .set_rotation(self.rotation);
        }
    }

    /// Built from the local transforms, because Fyrox's cached global one is a step stale.
    pub(crate) fn world(graph: &Graph, handle: Handle<Node>) -> Self {
        graph.try_get_node(handle).map_or_else(
            |_| Self::default(),
            |node| Self::local(node).in_world(graph, node.parent()),
        )
    }

    /// This pose of a child of `parent`, as a pose in the world.
    pub(crate) fn in_world(mut self, graph: &Graph, mut parent: Handle<Node>) -> Self {
        while let Ok(node) = graph.try_get_node(parent) {
            self.position
                .component_mul_assign(node.local_transform().scale());
            self = Self::local(node) * self;
            parent = node.parent();
        }
        self
    }

    /// This world pose as a local one for `handle`.
    pub(crate) fn relative_to_parent(&self, graph: &Graph, handle: Handle<Node>) -> Self {
        let parent = graph
            .try_get_node(handle)
            .map(|node| node.parent())
            .unwrap_or_default();
        let Ok(node) = graph.try_get_node(parent) else {
            return *self;
        };
        let mut pose = Self::local(node).inverse() * self.relative_to_parent(graph, parent);
        // Under a scale of zero, every position is the same place.
        let divisor = node
            .local_transform()
            .scale()
            .map(|factor| if factor == 0.0 { 1.0 } else { factor });
        pose.position.component_div_assign(&divisor);
        pose
    }
}

impl Mul for Pose {
    type Output = Pose;

    fn mul(self, child: Pose) -> Pose {
        Pose::new(
            self.position + self.rotation * child.position,
            self.rotation * child.rotation,
        )
    }
}

impl From<Vector3<f32>> for Pose {
    fn from(position: Vector3<f32>) -> Self {
        Self::new(position, UnitQuaternion::identity())
    }
}

/// Position, then the quaternion's x, y, z and w, which need not be of unit length.
impl From<[f32; 7]> for Pose {
    fn from([x, y, z, i, j, k, w]: [f32; 7]) -> Self {
        let rotation = UnitQuaternion::try_new(Quaternion::new(w, i, j, k), f32::EPSILON);
        Self::new(Vector3::new(x, y, z), rotation.unwrap_or_default())
    }
}

impl From<Pose> for [f32; 7] {
    fn from(
        Pose {
            position: p,
            rotation: q,
        }: Pose,
    ) -> Self {
        [p.x, p.y, p.z, q.i, q.j, q.k, q.w]
    }
}
