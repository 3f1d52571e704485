//! Where a collider is and what shape it has, as casts need to know.

use super::{body, frame::Frame};
use crate::api::Pose;
use fyrox::{
    core::pool::Handle,
    graph::SceneGraph,
    scene::{
        collider::{Collider, ColliderShape, InteractionGroups},
        dim2,
        graph::Graph,
        node::Node,
    },
};

/// Where physics has a collider: its offset from its body is never scaled. One with no body, such as
/// a hitbox, is where its node is drawn.
pub(crate) fn collider_pose(graph: &Graph, handle: Handle<Node>) -> Pose {
    let Ok(node) = graph.try_get_node(handle) else {
        return Pose::default();
    };
    if has_body(graph, node) {
        Frame::of(graph, node.parent()).pose() * Pose::local(node)
    } else {
        Frame::of(graph, handle).pose()
    }
}

/// Physics knows only the colliders that are a body's children.
pub(crate) fn has_body(graph: &Graph, collider: &Node) -> bool {
    let parent = graph.try_get_node(collider.parent());
    parent.is_ok_and(|parent| body::body_type(parent).is_some())
}

/// The radius around its origin that holds a 3D or 2D collider, if its shape is a primitive.
pub(crate) fn collider_radius(node: &Node) -> Option<f32> {
    match node.cast::<Collider>() {
        Some(collider) => bounding_radius(collider.shape()),
        None => bounding_radius(&embed(node.cast::<dim2::collider::Collider>()?.shape())?),
    }
}

/// An enabled collider, 3D or 2D.
pub(crate) struct Target {
    /// `None` unless it is a primitive.
    pub(crate) shape: Option<ColliderShape>,
    pub(crate) groups: InteractionGroups,
    pub(crate) is_sensor: bool,
}

impl Target {
    /// `None` also for a collider of the other dimension.
    pub(crate) fn of(graph: &Graph, handle: Handle<Node>, is_2d: bool) -> Option<Self> {
        let node = graph.try_get_node(handle).ok()?;
        if !node.is_globally_enabled() {
            return None;
        }
        let (shape, groups) = if is_2d {
            let collider = node.cast::<dim2::collider::Collider>()?;
            (embed(collider.shape()), collider.collision_groups())
        } else {
            let collider = node.cast::<Collider>()?;
            let shape = bounding_radius(collider.shape()).map(|_| collider.shape().clone());
            (shape, collider.collision_groups())
        };
        Some(Self {
            shape,
            groups,
            is_sensor: body::is_sensor(node)?,
        })
    }
}

/// The 3D shape whose section at Z = 0 is this 2D one. In that plane the two meet the same things.
fn embed(shape: &dim2::collider::ColliderShape) -> Option<ColliderShape> {
    use dim2::collider::ColliderShape as Flat;
    Some(match shape {
        Flat::Ball(ball) => ColliderShape::ball(ball.radius),
        Flat::Cuboid(cuboid) => {
            ColliderShape::cuboid(cuboid.half_extents.x, cuboid.half_extents.y, 0.0)
        }
        Flat::Capsule(capsule) => ColliderShape::capsule(
            capsule.begin.push(0.0),
            capsule.end.push(0.0),
            capsule.radius,
        ),
        _ => return None,
    })
}

/// Around its origin. `None` unless it is a primitive: a ball, cuboid, capsule, cylinder or cone.
pub(super) fn bounding_radius(shape: &ColliderShape) -> Option<f32> {
    Some(match shape {
        ColliderShape::Ball(ball) => ball.radius,
        ColliderShape::Cuboid(cuboid) => cuboid.half_extents.norm(),
        ColliderShape::Capsule(capsule) => {
            capsule.begin.norm().max(capsule.end.norm()) + capsule.radius
        }
        ColliderShape::Cylinder(cylinder) => cylinder.half_height.hypot(cylinder.radius),
        ColliderShape::Cone(cone) => cone.half_height.hypot(cone.radius),
        _ => return None,
    })
}
