//! The 3D colliders around one of them, for a character to move among.

use super::{collider_shapes::ColliderShapes, queries::collider_pose};
use fyrox::{
    core::{
        algebra::{Isometry3, Vector3},
        pool::Handle,
    },
    graph::SceneGraph,
    scene::{
        collider::{Collider, InteractionGroups},
        graph::{Graph, physics::QueryFilter},
        node::Node,
        rigidbody::{RigidBody, RigidBodyType},
    },
};
use rapier3d::{
    geometry::{Aabb, Cuboid},
    math::Pose,
};
use std::cell::RefCell;

/// What has moved since the last step is found if it has moved by less than this, in metres.
const MARGIN: f32 = 0.5;

/// A collider that another's collision groups let it meet.
pub(crate) struct Neighbour {
    pub(crate) collider: Handle<Node>,
    pub(crate) body: Handle<Node>,
    /// False for a sensor, and where the solver groups differ.
    pub(crate) solid: bool,
}

impl Neighbour {
    /// Where its node has it now.
    pub(crate) fn pose(&self, graph: &Graph) -> Pose {
        let pose = collider_pose(graph, self.collider);
        Isometry3::from_parts(pose.position.into(), pose.rotation).into()
    }
}

/// The enabled colliders that `own` may meet in a region, by pool index. rapier's index of them is
/// as of the last step.
pub(crate) fn around(graph: &Graph, own: Handle<Node>, region: Aabb) -> Vec<Neighbour> {
    let Some(own) = graph
        .try_get_node(own)
        .ok()
        .and_then(Node::cast::<Collider>)
    else {
        return Vec::new();
    };
    let found = RefCell::new(Vec::new());
    // Fyrox has no query for a region, but a cast offers its filter all that its box overlaps.
    let note = |handle: Handle<Node>, other: &Collider| {
        if other.is_globally_enabled() && meet(own.collision_groups(), other.collision_groups()) {
            found.borrow_mut().push(Neighbour {
                collider: handle,
                body: other.parent(),
                solid: !other.is_sensor() && meet(own.solver_groups(), other.solver_groups()),
            });
        }
        false
    };
    let filter = QueryFilter {
        predicate: Some(&note),
        ..Default::default()
    };
    let shape = Cuboid::new(region.half_extents() + MARGIN);
    let centre = Isometry3::from(Vector3::from(region.center()));
    let physics = &graph.physics;
    physics.cast_shape(graph, &shape, &centre, &Vector3::zeros(), 1.0, true, filter);
    let mut found = found.into_inner();
    found.sort_by_key(|neighbour| neighbour.collider.index());
    found
}

fn meet(a: InteractionGroups, b: InteractionGroups) -> bool {
    a.memberships.0 & b.filter.0 != 0 && b.memberships.0 & a.filter.0 != 0
}

/// A dynamic body's mass with that of its colliders, in kilograms. `None` if no push can move it.
pub(crate) fn loose_mass(
    graph: &Graph,
    shapes: &mut ColliderShapes,
    body: Handle<Node>,
) -> Option<f32> {
    let body = graph.try_get_node(body).ok()?.cast::<RigidBody>()?;
    if body.body_type() != RigidBodyType::Dynamic || body.is_translation_locked() {
        return None;
    }
    let mut mass = body.mass();
    for &child in body.children() {
        if let Some(collider) = graph[child].cast::<Collider>()
            && let Some(shape) = shapes.get(graph, child)
        {
            let density = collider.density().unwrap_or(1.0);
            mass += shape.mass_properties(density).mass();
        }
    }
    (mass > 0.0).then_some(mass)
}
