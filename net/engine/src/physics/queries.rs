//! Rays and swept shapes, against one collider at any pose or against the whole physics world.

use crate::api::Pose;
use fyrox::{
    core::{
        algebra::{Isometry3, Vector3},
        pool::Handle,
    },
    graph::SceneGraph,
    scene::{
        collider::{Collider, ColliderShape, InteractionGroups},
        dim2,
        graph::{
            Graph,
            physics::{Intersection, QueryFilter, RayCastOptions},
        },
        node::Node,
    },
};
use rapier3d::{
    geometry::{Ray, SharedShape},
    parry::query::{ShapeCastOptions, cast_shapes},
};

/// Where physics has a collider: its offset from its body is never scaled.
pub(crate) fn collider_pose(graph: &Graph, handle: Handle<Node>) -> Pose {
    let node = graph.try_get_node(handle);
    node.map_or_else(
        |_| Pose::default(),
        |node| Pose::world(graph, node.parent()) * Pose::local(node),
    )
}

/// The radius around its origin that holds a 3D or 2D collider, if its shape is a primitive.
pub(crate) fn collider_radius(node: &Node) -> Option<f32> {
    use dim2::collider::ColliderShape as Flat;
    if let Some(collider) = node.cast::<Collider>() {
        return bounding_radius(collider.shape());
    }
    match node.cast::<dim2::collider::Collider>()?.shape() {
        Flat::Ball(ball) => Some(ball.radius),
        Flat::Cuboid(cuboid) => Some(cuboid.half_extents.norm()),
        Flat::Capsule(capsule) => {
            Some(capsule.begin.norm().max(capsule.end.norm()) + capsule.radius)
        }
        _ => None,
    }
}

/// A solid, enabled 3D collider with a primitive shape.
pub(crate) struct Target<'a> {
    shape: &'a ColliderShape,
    radius: f32,
}

impl<'a> Target<'a> {
    pub(crate) fn of(graph: &'a Graph, handle: Handle<Node>) -> Option<Self> {
        let collider = graph.try_get_node(handle).ok()?.cast::<Collider>()?;
        if collider.is_sensor() || !collider.is_globally_enabled() {
            return None;
        }
        let shape = collider.shape();
        Some(Self {
            shape,
            radius: bounding_radius(shape)?,
        })
    }

    pub(crate) fn radius(&self) -> f32 {
        self.radius
    }
}

/// A ray, or an unrotated shape that is moved along one.
pub(crate) struct Sweep {
    origin: Vector3<f32>,
    direction: Vector3<f32>,
    length: f32,
    shape: Option<SharedShape>,
    radius: f32,
}

impl Sweep {
    /// `None` if a number is not finite, or the shape is not a primitive.
    pub(crate) fn new(
        origin: Vector3<f32>,
        direction: Vector3<f32>,
        length: f32,
        shape: Option<&ColliderShape>,
    ) -> Option<Self> {
        if !(origin.norm_squared() + direction.norm_squared()).is_finite() || length.is_nan() {
            return None;
        }
        let (shape, radius) = match shape {
            Some(shape) => (Some(primitive(shape)?), bounding_radius(shape)?),
            None => (None, 0.0),
        };
        Some(Self {
            origin,
            direction,
            length,
            shape,
            radius,
        })
    }

    pub(crate) fn misses_ball(&self, centre: Vector3<f32>, radius: f32) -> bool {
        let centre = centre - self.origin;
        let along = centre.dot(&self.direction).min(self.length).max(0.0);
        (centre - self.direction * along).norm() > radius + self.radius
    }

    /// In metres, if it meets the target at this pose.
    pub(crate) fn distance_to(&self, target: &Target, pose: Pose) -> Option<f32> {
        let (target, pose) = (primitive(target.shape)?, rapier_pose(pose));
        let Some(shape) = &self.shape else {
            let ray = Ray::new(self.origin.into(), self.direction.into());
            return target.cast_ray(&pose, &ray, self.length, true);
        };
        let options = ShapeCastOptions::with_max_time_of_impact(self.length);
        let start = rapier_pose(self.origin.into());
        let hit = cast_shapes(
            &start,
            self.direction.into(),
            &**shape,
            &pose,
            Default::default(),
            &*target,
            options,
        );
        Some(hit.ok()??.time_of_impact)
    }

    /// The first solid collider that `counts`, which is also told whether its shape is a primitive.
    pub(crate) fn first_in_scene(
        &self,
        graph: &Graph,
        counts: impl Fn(Handle<Node>, bool) -> bool,
    ) -> Option<(Handle<Node>, f32)> {
        let counts = |handle: Handle<Node>, collider: &Collider| {
            !collider.is_sensor() && counts(handle, bounding_radius(collider.shape()).is_some())
        };
        if let Some(shape) = &self.shape {
            let filter = QueryFilter {
                predicate: Some(&counts),
                ..Default::default()
            };
            let start = Isometry3::from(self.origin);
            let hit = graph.physics.cast_shape(
                graph,
                &**shape,
                &start,
                &self.direction,
                self.length,
                true,
                filter,
            );
            return hit.map(|(collider, hit)| (collider, hit.toi));
        }
        let mut found: Vec<Intersection> = Vec::new();
        let options = RayCastOptions {
            ray_origin: self.origin.into(),
            ray_direction: self.direction,
            max_len: self.length,
            groups: InteractionGroups::default(),
            sort_results: false,
        };
        graph.physics.cast_ray(options, &mut found);
        found.retain(|hit| {
            graph
                .try_get(hit.collider)
                .is_ok_and(|collider| counts(hit.collider.to_base(), collider))
        });
        let first = found.iter().min_by(|a, b| a.toi.total_cmp(&b.toi))?;
        Some((first.collider.to_base(), first.toi))
    }
}

fn rapier_pose(pose: Pose) -> rapier3d::math::Pose {
    Isometry3::from_parts(pose.position.into(), pose.rotation).into()
}

/// Around its origin. `None` unless it is a [`primitive`].
fn bounding_radius(shape: &ColliderShape) -> Option<f32> {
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

fn primitive(shape: &ColliderShape) -> Option<SharedShape> {
    Some(match shape {
        ColliderShape::Ball(ball) => SharedShape::ball(ball.radius),
        ColliderShape::Cuboid(cuboid) => SharedShape::cuboid(
            cuboid.half_extents.x,
            cuboid.half_extents.y,
            cuboid.half_extents.z,
        ),
        ColliderShape::Capsule(capsule) => {
            SharedShape::capsule(capsule.begin.into(), capsule.end.into(), capsule.radius)
        }
        ColliderShape::Cylinder(cylinder) => {
            SharedShape::cylinder(cylinder.half_height, cylinder.radius)
        }
        ColliderShape::Cone(cone) => SharedShape::cone(cone.half_height, cone.radius),
        _ => return None,
    })
}
