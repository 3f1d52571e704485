//! Where a node is in the world, from local transforms alone: no cache, and no matrix to decompose.

use super::body;
use crate::api::Pose;
use fyrox::{
    core::{
        algebra::{Matrix4, UnitQuaternion, Vector3},
        pool::Handle,
    },
    graph::SceneGraph,
    scene::{graph::Graph, node::Node},
};

#[derive(Clone, Copy)]
pub(super) struct Frame {
    /// Multiplied in Fyrox's own order, so that it equals a fresh global transform bit for bit.
    matrix: Matrix4<f32>,
    rotation: UnitQuaternion<f32>,
    /// How many of the node and its ancestors are bodies.
    bodies: usize,
}

impl Frame {
    /// The world's own frame for a dead handle.
    pub(super) fn of(graph: &Graph, handle: Handle<Node>) -> Self {
        match graph.try_get_node(handle) {
            Ok(node) => Self::of(graph, node.parent()).child(node),
            Err(_) => Self {
                matrix: Matrix4::identity(),
                rotation: UnitQuaternion::identity(),
                bodies: 0,
            },
        }
    }

    pub(super) fn child(&self, node: &Node) -> Self {
        let local = node.local_transform();
        let turn = **local.pre_rotation() * **local.rotation() * local.post_rotation().inverse();
        Self {
            matrix: self.matrix_of_child(node),
            rotation: self.rotation * turn,
            bodies: self.bodies + usize::from(body::body_type(node).is_some()),
        }
    }

    pub(super) fn matrix_of_child(&self, node: &Node) -> Matrix4<f32> {
        self.matrix * node.local_transform().matrix()
    }

    pub(super) fn matrix(&self) -> Matrix4<f32> {
        self.matrix
    }

    pub(super) fn bodies(&self) -> usize {
        self.bodies
    }

    pub(super) fn pose(&self) -> Pose {
        let rotation = UnitQuaternion::new_normalize(*self.rotation);
        Pose::new(self.matrix.column(3).xyz(), rotation)
    }

    /// The local pose that puts a child of this frame at a pose in the world.
    pub(super) fn localise(&self, child: &Node, world: Pose) -> Pose {
        let local = child.local_transform();
        let basis = self.matrix.fixed_view::<3, 3>(0, 0).into_owned();
        let position = match basis.try_inverse() {
            Some(inverse) => inverse * (world.position - self.matrix.column(3).xyz()),
            None => **local.position(),
        };
        let before = self.rotation * **local.pre_rotation();
        let rotation = before.inverse() * world.rotation * **local.post_rotation();
        Pose::new(position, rotation)
    }
}

/// Finds parents' frames, and remembers the last, since bodies in a row mostly share theirs.
#[derive(Default)]
pub(super) struct ParentFrames(Option<(Handle<Node>, Frame)>);

impl ParentFrames {
    pub(super) fn get(&mut self, graph: &Graph, parent: Handle<Node>) -> &Frame {
        self.0.take_if(|(last, _)| *last != parent);
        let (_, frame) = self
            .0
            .get_or_insert_with(|| (parent, Frame::of(graph, parent)));
        frame
    }
}

/// The turn about Z that 2D physics sees. It goes by the Y axis, which a sprite's flip leaves alone.
pub(super) fn planar(rotation: UnitQuaternion<f32>) -> UnitQuaternion<f32> {
    let up = rotation * Vector3::y();
    UnitQuaternion::from_axis_angle(&Vector3::z_axis(), (-up.x).atan2(up.y))
}
