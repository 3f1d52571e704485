//! What rapier is known to hold for one body, by which any change to its node is noticed.

use super::{body, bridge::Bridge, frame::Frame, reflected, sleep::Rest};
use crate::api::Pose;
use fyrox::{
    core::{algebra::Matrix4, pool::Handle},
    scene::{node::Node, rigidbody::RigidBodyType},
};

pub(super) struct Tracked {
    handle: Handle<Node>,
    body_type: RigidBodyType,
    driven: bool,
    /// Whether rapier has the body. It has none for a disabled node.
    exists: bool,
    /// In the world.
    pose: Pose,
    /// The node's global transform at that pose. `None` if Fyrox may have written another since.
    matrix: Option<Matrix4<f32>>,
    rest: Rest,
}

impl Tracked {
    pub(super) fn new(handle: Handle<Node>, body_type: RigidBodyType) -> Self {
        Self {
            handle,
            body_type,
            driven: false,
            exists: false,
            pose: Pose::default(),
            matrix: None,
            rest: Rest::default(),
        }
    }

    pub(super) fn handle(&self) -> Handle<Node> {
        self.handle
    }

    pub(super) fn exists(&self) -> bool {
        self.exists
    }

    pub(super) fn is_dynamic(&self) -> bool {
        self.body_type == RigidBodyType::Dynamic
    }

    pub(super) fn is_driven(&self) -> bool {
        self.driven
    }

    /// Whether a step may move it.
    pub(super) fn is_simulated(&self) -> bool {
        self.exists && !self.driven && self.body_type != RigidBodyType::Static
    }

    pub(super) fn set_driven(&mut self, driven: bool) {
        if self.driven != driven {
            self.driven = driven;
            self.matrix = None;
        }
    }

    /// Notes that rapier has no such body, or may have a new one.
    pub(super) fn forget(&mut self) {
        self.exists = false;
        self.matrix = None;
        self.rest = Rest::default();
    }

    /// Notes what Fyrox's own updates have done since the last step. Returns whether rapier needs
    /// a new body in place of this one.
    pub(super) fn inspect(&mut self, node: &mut Node) -> bool {
        if !node.is_globally_enabled() {
            self.forget();
        } else if self.has_moved(node) {
            // Even if it has been moved back since.
            self.matrix = None;
        }
        let before = self.body_type;
        self.body_type = body::body_type(node).unwrap_or(before);
        if self.body_type == before {
            return false;
        }
        self.rest = Rest::default();
        body::wake(node);
        // rapier does not regroup its islands for this, and later panics over them.
        before == RigidBodyType::Static || self.body_type == RigidBodyType::Static
    }

    pub(super) fn has_moved(&self, node: &Node) -> bool {
        self.matrix != Some(node.global_transform())
    }

    /// Gives rapier the node's pose at once, so that the rest of the tick finds it there.
    pub(super) fn place(&mut self, bridge: &mut Bridge, node: &Node, frame: &Frame) {
        bridge.write(node, frame.pose());
        reflected::set_global_transform(node, frame.matrix());
        self.matrix = None;
    }

    /// Gives rapier the node's pose, once Fyrox has synced the node. Returns whether it is a new one.
    pub(super) fn write(&mut self, bridge: &mut Bridge, node: &Node, frame: &Frame) -> bool {
        let moved = !self.exists || self.pose != frame.pose();
        self.exists = true;
        self.pose = frame.pose();
        self.matrix = Some(node.global_transform());
        bridge.write(node, self.pose);
        moved
    }

    /// Reads the body after a step. Returns whether the step has moved it.
    pub(super) fn read(&mut self, bridge: &mut Bridge, node: &mut Node, seconds: f32) -> bool {
        let moved = bridge.read(node, self.pose, seconds);
        self.pose = moved.unwrap_or(self.pose);
        moved.is_some()
    }

    /// Whether the node, under this parent, is no longer where rapier last had it.
    pub(super) fn is_displaced(&self, node: &Node, parent: &Frame) -> bool {
        self.matrix != Some(parent.matrix_of_child(node))
    }

    /// Moves the node to where rapier has the body.
    pub(super) fn follow(&mut self, node: &mut Node, parent: &Frame) {
        let mut local = parent.localise(node, self.pose);
        if body::is_2d(node) {
            // Z is the layer that it is drawn in.
            local.position.z = node.local_transform().position().z;
        }
        local.set_local(node);
        // With the cache up to date, Fyrox sees no move, and does not write the pose back.
        let matrix = parent.matrix_of_child(node);
        reflected::set_global_transform(node, matrix);
        self.matrix = Some(matrix);
    }

    pub(super) fn rest(&mut self) -> &mut Rest {
        &mut self.rest
    }
}
