//! Lets bodies at rest sleep, and wakes them where Fyrox and rapier would not.

use super::{body, bridge::Bridge, reflected};
use fyrox::{
    core::pool::Handle,
    graph::SceneGraph,
    scene::{
        base::BaseBuilder,
        collider::Collider,
        dim2,
        graph::Graph,
        joint::{Joint, JointBuilder},
        node::Node,
        rigidbody::RigidBody,
    },
};

/// A slower body is at rest, in metres or radians per second. rapier's own limits are 0.4 and 0.5,
/// at which it would stop a drifting rock dead.
const REST_SPEED: f32 = 0.01;
/// rapier puts a body to sleep after 2 s at rest. From a little before, it is watched.
const DROWSY_SECONDS: f32 = 1.5;

/// How long a dynamic body has been at rest.
#[derive(Default)]
pub(super) struct Rest {
    seconds: f32,
}

impl Rest {
    /// Whether the body is asleep, or may be by the end of the next step.
    pub(super) fn is_drowsy(&self) -> bool {
        self.seconds >= DROWSY_SECONDS
    }

    /// Call after each step. `length_unit` is rapier's, by which it scales its limit of speed.
    pub(super) fn advance(&mut self, node: &mut Node, seconds: f32, length_unit: f32) {
        /// Above this speed, rapier keeps a body awake by itself.
        const BRISK_SPEED: f32 = 0.5;
        let velocity = body::velocity(node);
        let speed = (velocity.linear.norm() / length_unit).max(velocity.angular.norm());
        if !body::can_sleep(node) {
            self.seconds = 0.0;
        } else if body::is_2d(node) {
            // Nothing tells of a force on a sleeping 2D body, which would ignore it.
            self.seconds = 0.0;
            body::wake(node);
        } else if speed > REST_SPEED {
            self.seconds = 0.0;
            if speed <= BRISK_SPEED {
                body::wake(node);
            }
        } else if !self.is_drowsy() {
            self.seconds += seconds;
            if self.is_drowsy() {
                watch(node);
            }
        }
    }

    /// Whether anything has pushed or edited the body since it became drowsy.
    pub(super) fn is_disturbed(&self, node: &Node) -> bool {
        self.is_drowsy()
            && node
                .cast::<RigidBody>()
                .is_some_and(|body| !reflected::mass_properties_need_sync(body))
    }
}

/// Forces and impulses wait in a private queue, and Fyrox applies them without waking the body.
/// It syncs the mass properties only along with that queue or another change, so their flag
/// stays set until there is one.
fn watch(node: &mut Node) {
    if let Some(body) = node.cast_mut::<RigidBody>() {
        reflected::set_needs_sync(body, "mass_properties_type", true);
    }
}

/// Fyrox never clears this flag, and so wakes the collider's body on every step.
pub(super) fn clear_density_flag(node: &mut Node) {
    body::either!(
        node.cast_mut,
        Collider,
        dim2::collider::Collider,
        |collider| reflected::set_needs_sync(collider, "density", false)
    );
}

/// Wakes a body for the step that is about to run. `ground` is any static 3D and 2D body.
///
/// `RigidBody::wake_up` would need another sync of the body, which discards the forces of this
/// tick. Setting a joint's motor wakes its bodies without one.
pub(super) fn wake_now(
    bridge: &mut Bridge,
    graph: &Graph,
    sleeper: Handle<Node>,
    ground: [Handle<Node>; 2],
) {
    let mut node = if graph.try_get_node(sleeper).is_ok_and(body::is_2d) {
        dim2::joint::JointBuilder::new(BaseBuilder::new())
            .with_body1(sleeper.transmute())
            .with_body2(ground[1].transmute())
            .build_node()
    } else {
        JointBuilder::new(BaseBuilder::new())
            .with_body1(sleeper.transmute())
            .with_body2(ground[0].transmute())
            .build_node()
    };
    bridge.sync(graph, Handle::NONE, &node);
    body::either!(node.cast_mut, Joint, dim2::joint::Joint, |joint| {
        joint.set_motor_params(Default::default());
    });
    bridge.sync(graph, Handle::NONE, &node);
    bridge.remove(&mut node);
}
