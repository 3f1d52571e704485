//! One face for 3D and 2D bodies and colliders.

use fyrox::{
    core::{
        algebra::{Vector2, Vector3},
        pool::Handle,
    },
    graph::SceneGraph,
    scene::{
        collider::Collider,
        dim2,
        graph::Graph,
        joint::Joint,
        node::Node,
        rigidbody::{RigidBody, RigidBodyType},
    },
};

type RigidBody2d = dim2::rigidbody::RigidBody;
type Collider2d = dim2::collider::Collider;

/// Evaluates one expression on whichever of two node types a node is; `None` if it is neither.
macro_rules! either {
    ($node:ident.$cast:ident, $a:ty, $b:ty, |$it:ident| $body:expr) => {
        match $node.$cast::<$a>() {
            Some($it) => Some($body),
            None => $node.$cast::<$b>().map(|$it| $body),
        }
    };
}
pub(super) use either;

/// In metres and radians per second. A 2D body moves in X and Y, and turns about Z.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub(crate) struct Velocity {
    pub(crate) linear: Vector3<f32>,
    pub(crate) angular: Vector3<f32>,
}

pub(crate) fn body_type(node: &Node) -> Option<RigidBodyType> {
    either!(node.cast, RigidBody, RigidBody2d, |body| body.body_type())
}

pub(crate) fn set_body_type(node: &mut Node, body_type: RigidBodyType) {
    either!(node.cast_mut, RigidBody, RigidBody2d, |body| body
        .set_body_type(body_type));
    wake(node);
}

pub(crate) fn wake(node: &mut Node) {
    either!(node.cast_mut, RigidBody, RigidBody2d, |body| body.wake_up());
}

pub(super) fn is_sleeping(node: &Node) -> bool {
    either!(node.cast, RigidBody, RigidBody2d, |body| body.is_sleeping()).unwrap_or(false)
}

pub(crate) fn can_sleep(node: &Node) -> bool {
    either!(node.cast, RigidBody, RigidBody2d, |body| body
        .is_can_sleep())
    .unwrap_or(false)
}

pub(crate) fn set_can_sleep(node: &mut Node, allowed: bool) {
    if can_sleep(node) == allowed {
        return;
    }
    either!(node.cast_mut, RigidBody, RigidBody2d, |body| body
        .set_can_sleep(allowed));
}

/// Whether the node is a body of the 2D world.
pub(super) fn is_2d(node: &Node) -> bool {
    node.cast::<RigidBody2d>().is_some()
}

pub(crate) fn gravity(graph: &Graph, node: &Node) -> Vector3<f32> {
    let flat = node
        .cast::<RigidBody2d>()
        .map(|body| graph.physics2d.gravity.push(0.0) * body.gravity_scale());
    node.cast::<RigidBody>()
        .map(|body| *graph.physics.gravity * body.gravity_scale())
        .or(flat)
        .unwrap_or_default()
}

/// Whether physics leaves the body where it is. Its node keeps the velocity that it last had.
pub(crate) fn is_stuck(node: &Node) -> bool {
    !node.is_globally_enabled() || body_type(node) == Some(RigidBodyType::Static)
}

/// Into how many parts the node's physics world divides a step.
pub(crate) fn substeps(graph: &Graph, node: &Node) -> usize {
    match is_2d(node) {
        true => graph.physics2d.integration_parameters.num_solver_iterations,
        false => graph.physics.integration_parameters.num_solver_iterations,
    }
    .max(1)
}

pub(crate) fn velocity(node: &Node) -> Velocity {
    if let Some(body) = node.cast::<RigidBody>() {
        Velocity {
            linear: body.lin_vel(),
            angular: body.ang_vel(),
        }
    } else if let Some(body) = node.cast::<RigidBody2d>() {
        Velocity {
            linear: body.lin_vel().push(0.0),
            angular: Vector3::z() * body.ang_vel(),
        }
    } else {
        Velocity::default()
    }
}

/// Drops a velocity that is not finite, which would spread through the physics world.
pub(crate) fn set_velocity(node: &mut Node, Velocity { linear, angular }: Velocity) {
    if !(linear.norm_squared() + angular.norm_squared()).is_finite() {
        return;
    }
    // Any write would wake it.
    if is_sleeping(node) && velocity(node) == (Velocity { linear, angular }) {
        return;
    }
    if let Some(body) = node.cast_mut::<RigidBody>() {
        body.set_lin_vel(linear);
        body.set_ang_vel(angular);
    } else if let Some(body) = node.cast_mut::<RigidBody2d>() {
        body.set_lin_vel(Vector2::new(linear.x, linear.y));
        body.set_ang_vel(angular.z);
    }
}

/// `None` if the node is not a collider.
pub(crate) fn is_sensor(node: &Node) -> Option<bool> {
    either!(node.cast, Collider, Collider2d, |collider| collider
        .is_sensor())
}

pub(crate) fn set_sensor(node: &mut Node, sensor: bool) {
    either!(node.cast_mut, Collider, Collider2d, |collider| collider
        .set_is_sensor(sensor));
}

pub(super) fn is_joint(node: &Node) -> bool {
    either!(node.cast, Joint, dim2::joint::Joint, |_joint| ()).is_some()
}

/// Whether moving the node would change the simulation.
pub(crate) fn is_physical(node: &Node) -> bool {
    is_joint(node) || body_type(node).is_some() || is_sensor(node).is_some()
}

/// Adds the colliders that this one touches or overlaps.
pub(crate) fn touching(graph: &Graph, handle: Handle<Node>, found: &mut Vec<Handle<Node>>) {
    if let Ok(node) = graph.try_get_node(handle) {
        touching_in(graph, node, found);
    }
}

/// As [`touching`], where `graph` holds the physics worlds and need not hold the node.
pub(super) fn touching_in(graph: &Graph, node: &Node, found: &mut Vec<Handle<Node>>) {
    macro_rules! collect {
        ($collider:ident, $physics:expr) => {{
            let this = node.handle().transmute();
            found.extend(
                $collider
                    .active_contacts($physics)
                    .map(|pair| pair.other(this).to_base()),
            );
            found.extend(
                $collider
                    .active_intersects($physics)
                    .map(|other| other.to_base()),
            );
        }};
    }
    if let Some(collider) = node.cast::<Collider>() {
        collect!(collider, &graph.physics);
    } else if let Some(collider) = node.cast::<Collider2d>() {
        collect!(collider, &graph.physics2d);
    }
}
