//! Casts against colliders where a player saw them.

use super::{Object, Stage};
use crate::{Cast, Hit, NetId, Pose, Tick};
use fyrox::{
    core::{
        algebra::{Isometry3, Vector3},
        pool::Handle,
    },
    graph::SceneGraph,
    scene::{
        collider::{Collider, ColliderShape, InteractionGroups},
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

impl Object {
    /// Notes where the colliders are after `tick`. Call it only when the object has moved.
    pub(crate) fn extend_trail(&mut self, graph: &Graph, tick: Tick, keep_ticks: u32) {
        if self.schema.colliders.is_empty() {
            return;
        }
        let colliders = self.schema.colliders.iter().map(|(index, _)| {
            let handle = self.nodes[*index];
            let collider = graph
                .try_get_node(handle)
                .ok()
                .and_then(|node| node.cast::<Collider>());
            let radius = collider.and_then(|collider| bounding_radius(collider.shape()));
            (Pose::world(graph, handle), radius.unwrap_or(0.0))
        });
        self.trail.extend(tick, keep_ticks, colliders);
    }
}

impl Stage<'_> {
    pub(crate) fn cast(&self, shooter: NetId, cast: &Cast) -> Option<Hit> {
        if !(cast.origin.norm_squared() + cast.direction.norm_squared()).is_finite()
            || cast.length.is_nan()
        {
            return None;
        }
        let swept = match &cast.shape {
            Some(shape) => Some(primitive(shape)?),
            None => None,
        };
        let mut hits = self.cast_at_objects(shooter, cast, swept.as_ref());
        // Physics answers for the rest. It knows only where things were at its last step.
        let is_rest = |handle: Handle<Node>, collider: &Collider| {
            let object = self.object_at(handle);
            !collider.is_sensor()
                && object != Some(shooter)
                && (object.is_none() || bounding_radius(collider.shape()).is_none())
        };
        let graph = &self.scene.graph;
        if let Some(swept) = &swept {
            let filter = QueryFilter {
                predicate: Some(&is_rest),
                ..Default::default()
            };
            let start = Isometry3::from(cast.origin);
            let hit = graph.physics.cast_shape(
                graph,
                &**swept,
                &start,
                &cast.direction,
                cast.length,
                true,
                filter,
            );
            hits.extend(hit.map(|(collider, hit)| (collider, hit.toi)));
        } else {
            let mut found: Vec<Intersection> = Vec::new();
            let options = RayCastOptions {
                ray_origin: cast.origin.into(),
                ray_direction: cast.direction,
                max_len: cast.length,
                groups: InteractionGroups::default(),
                sort_results: false,
            };
            graph.physics.cast_ray(options, &mut found);
            let counts = |hit: &&Intersection| {
                graph
                    .try_get(hit.collider)
                    .is_ok_and(|collider| is_rest(hit.collider.to_base(), collider))
            };
            hits.extend(
                found
                    .iter()
                    .filter(counts)
                    .map(|hit| (hit.collider.to_base(), hit.toi)),
            );
        }
        let (collider, distance) = hits.into_iter().min_by(|a, b| a.1.total_cmp(&b.1))?;
        Some(Hit {
            object: self.object_at(collider),
            collider,
            distance,
            point: cast.origin + cast.direction * distance,
        })
    }

    fn cast_at_objects(
        &self,
        shooter: NetId,
        cast: &Cast,
        swept: Option<&SharedShape>,
    ) -> Vec<(Handle<Node>, f32)> {
        let (world, graph) = (&self.world, &self.scene.graph);
        let player = world
            .objects
            .get(&shooter)
            .and_then(|object| object.header.controlling_player());
        let oldest = f64::from(world.tick.0)
            - f64::from(world.level.max_rewind_seconds) * f64::from(world.tick_rate);
        let seen_at = player
            .and_then(|player| world.view_times.get(&player))
            .map(|time| time.max(oldest));
        let start = Pose::from(cast.origin);
        let swept_radius = cast.shape.as_ref().and_then(bounding_radius).unwrap_or(0.0);
        // Most are nowhere near, and this is far cheaper than a shape and a rotation.
        let misses = |centre: Vector3<f32>, radius: f32| {
            let centre = centre - cast.origin;
            let along = centre.dot(&cast.direction).min(cast.length).max(0.0);
            (centre - cast.direction * along).norm() > radius + swept_radius
        };
        let mut hits = Vec::new();
        for (_, object) in world
            .objects
            .iter()
            .filter(|(id, object)| **id != shooter && !object.despawned)
        {
            // What the player extrapolates or predicts, the player sees in the present.
            let seen_at = seen_at
                .filter(|_| !object.schema.is_extrapolated() && !object.is_simulated_by(player));
            if let Some((time, bounds)) = seen_at.zip(object.trail.bounds)
                && time < f64::from(bounds.tick.0)
                && misses(bounds.centre, bounds.radius)
            {
                continue;
            }
            for (collider, (index, _)) in object.schema.colliders.iter().enumerate() {
                let handle = object.nodes[*index];
                let node = graph
                    .try_get_node(handle)
                    .ok()
                    .and_then(|node| node.cast::<Collider>());
                let Some(node) =
                    node.filter(|node| !node.is_sensor() && node.is_globally_enabled())
                else {
                    continue;
                };
                let Some(radius) = bounding_radius(node.shape()) else {
                    continue;
                };
                let past = seen_at.and_then(|time| object.trail.collider_at(collider, time));
                let (from, to, fraction) = past.unwrap_or_else(|| {
                    let pose = Pose::world(graph, handle);
                    (pose, pose, 0.0)
                });
                if misses(from.position.lerp(&to.position, fraction), radius) {
                    continue;
                }
                let pose = from.lerp(&to, fraction).into_physics();
                let Some(shape) = primitive(node.shape()) else {
                    continue;
                };
                let distance = match swept {
                    None => shape.cast_ray(
                        &pose,
                        &Ray::new(cast.origin.into(), cast.direction.into()),
                        cast.length,
                        true,
                    ),
                    Some(swept) => {
                        let options = ShapeCastOptions::with_max_time_of_impact(cast.length);
                        cast_shapes(
                            &start.into_physics(),
                            cast.direction.into(),
                            &**swept,
                            &pose,
                            Default::default(),
                            &*shape,
                            options,
                        )
                        .ok()
                        .flatten()
                        .map(|hit| hit.time_of_impact)
                    }
                };
                hits.extend(distance.map(|distance| (handle, distance)));
            }
        }
        hits
    }
}

impl Pose {
    fn into_physics(self) -> rapier3d::math::Pose {
        Isometry3::from_parts(self.position.into(), self.rotation).into()
    }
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
