//! What rapier is known to hold for one body, by which any change to its node is noticed.

use super::{body, bridge::Bridge, frame::Frame, reflected, sleep::Rest};
use crate::api::Pose;
use fyrox::{
    core::{algebra::Matrix4, pool::Handle},
    scene::{node::Node, rigidbody::RigidBodyType},
};

/// A kinematic body that is moved faster, in metres or radians per second, has been put somewhere
/// else. With the velocity of that, it would fling what it touches.
const MAX_SWEEP_SPEED: f32 = 50.0;
/// An owner's state after a longer silence than this many steps ends a rest, not a run of losses.
const MAX_LOST_STEPS: i64 = 4;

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
    /// Where it has been placed since the last step, in the world.
    placed: Option<Pose>,
    /// From where this step takes it to `pose`.
    sweep: Option<Pose>,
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
            placed: None,
            sweep: None,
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
        self.placed = Some(frame.pose());
    }

    /// Takes the way to where it has been placed as a move of this many steps, the last of which is to come.
    pub(super) fn count_as_move(&mut self, steps: i64) {
        let share = 1.0 / steps.clamp(1, MAX_LOST_STEPS) as f32;
        self.placed = self.placed.map(|placed| placed.lerp(&self.pose, share));
    }

    /// Where this step takes a kinematic body from, and where to.
    pub(super) fn sweep(&self) -> Option<(Pose, Pose)> {
        Some((self.sweep?, self.pose))
    }

    /// Where a kinematic body that has been moved to `to` begins this step, if the step is to move it.
    fn sweep_start(&self, to: Pose, seconds: f32) -> Option<Pose> {
        // Frames move a driven body too, and by more or less than a step's worth.
        let from = self.placed.or((!self.driven).then_some(self.pose))?;
        let way = (to.position - from.position)
            .norm()
            .max(from.degrees_to(&to).to_radians());
        let is_kinematic = self.body_type == RigidBodyType::KinematicPositionBased;
        (is_kinematic && self.exists && from != to && way <= MAX_SWEEP_SPEED * seconds)
            .then_some(from)
    }

    /// Gives rapier the node's pose, once Fyrox has synced the node. Returns whether it is a new one.
    /// A body that then has a [`sweep`](Self::sweep) is left where it begins the step.
    pub(super) fn write(
        &mut self,
        bridge: &mut Bridge,
        node: &Node,
        frame: &Frame,
        seconds: f32,
    ) -> bool {
        let start = self.sweep_start(frame.pose(), seconds);
        (self.placed, self.sweep) = (None, start);
        let moved = !self.exists || self.pose != frame.pose();
        self.exists = true;
        self.pose = frame.pose();
        self.matrix = Some(node.global_transform());
        bridge.write(node, start.unwrap_or(self.pose));
        moved
    }

    /// Reads the body after a step. Returns whether the step has moved it.
    pub(super) fn read(&mut self, bridge: &mut Bridge, node: &mut Node, seconds: f32) -> bool {
        // A sweep ends where the node is already, but for rounding.
        let swept = self.sweep.take().is_some();
        let moved = bridge.read(node, self.pose, seconds).filter(|_| !swept);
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
