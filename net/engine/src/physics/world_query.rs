//! What a sweep learns from Fyrox's 3D or 2D world, as that stood after its last step.

use super::{
    queries,
    sweep::{Impact, Sweep, parry_shape},
};
use fyrox::{
    core::{
        algebra::{Isometry2, Isometry3, Vector3},
        pool::Handle,
    },
    graph::SceneGraph,
    scene::{
        collider::{Collider, ColliderShape, InteractionGroups},
        dim2::{self, physics as flat},
        graph::{Graph, physics as solid},
        node::Node,
    },
};
use rapier2d::geometry::SharedShape;
use std::cell::RefCell;

/// In metres. rapier finds nothing for a sweep with no length, and a ray is given this much width.
const LEAST_SIZE: f32 = 1e-4;

/// At least the colliders that lie in the sweep's way.
pub(crate) fn colliders_along(graph: &Graph, sweep: &Sweep) -> Vec<Handle<Node>> {
    if sweep.is_2d {
        return flat_colliders_along(graph, sweep);
    }
    // Fyrox has no such query. A filter that refuses everything is shown each of them.
    let found = RefCell::new(Vec::new());
    let ball = ColliderShape::ball(sweep.radius + LEAST_SIZE);
    cast_shape(graph, sweep, &ball, |collider| {
        found.borrow_mut().push(collider);
        false
    });
    found.into_inner()
}

/// Fyrox's 2D world lists all that a ray meets, but only the first thing that a shape does.
fn flat_colliders_along(graph: &Graph, sweep: &Sweep) -> Vec<Handle<Node>> {
    if sweep.shape.is_none() {
        return cast_ray(graph, sweep)
            .into_iter()
            .map(|(collider, _)| collider)
            .collect();
    }
    let is_near = |(handle, node): &(Handle<Node>, &Node)| {
        node.cast::<dim2::collider::Collider>().is_some()
            && queries::has_body(graph, node)
            && queries::collider_radius(node).is_none_or(|radius| {
                sweep.gap_to_ball(queries::collider_pose(graph, *handle).position, radius) <= 0.0
            })
    };
    graph
        .pair_iter()
        .filter(is_near)
        .map(|(handle, _)| handle)
        .collect()
}

/// Where the sweep first meets each of these colliders, which may be of any shape.
pub(crate) fn impacts(
    graph: &Graph,
    sweep: &Sweep,
    colliders: &[Handle<Node>],
) -> Vec<(Handle<Node>, Impact)> {
    if colliders.is_empty() {
        return Vec::new();
    }
    let Some(shape) = &sweep.shape else {
        let mut hits = cast_ray(graph, sweep);
        hits.retain(|(collider, _)| colliders.contains(collider));
        return hits;
    };
    let impact = |&wanted: &Handle<Node>| {
        let impact = if sweep.is_2d {
            cast_flat_shape(graph, sweep, shape, wanted)?
        } else {
            cast_shape(graph, sweep, shape, |collider| collider == wanted)?
        };
        Some((wanted, impact))
    };
    colliders.iter().filter_map(impact).collect()
}

fn cast_ray(graph: &Graph, sweep: &Sweep) -> Vec<(Handle<Node>, Impact)> {
    // A mesh has no outside, so the normal is that of the side that the ray came from.
    let facing = |distance: f32, normal: Vector3<f32>| {
        sweep.tidy(distance, normal * -normal.dot(&sweep.direction).signum())
    };
    if sweep.is_2d {
        let options = flat::RayCastOptions {
            ray_origin: sweep.start.position.xy().into(),
            ray_direction: sweep.direction.xy(),
            max_len: sweep.length,
            groups: InteractionGroups::default(),
            sort_results: false,
        };
        let mut found: Vec<flat::Intersection> = Vec::new();
        graph.physics2d.cast_ray(options, &mut found);
        let hits = found.into_iter();
        return hits
            .map(|hit| {
                (
                    hit.collider.to_base(),
                    facing(hit.toi, hit.normal.push(0.0)),
                )
            })
            .collect();
    }
    let options = solid::RayCastOptions {
        ray_origin: sweep.start.position.into(),
        ray_direction: sweep.direction,
        max_len: sweep.length,
        groups: InteractionGroups::default(),
        sort_results: false,
    };
    let mut found: Vec<solid::Intersection> = Vec::new();
    graph.physics.cast_ray(options, &mut found);
    let hits = found.into_iter();
    hits.map(|hit| (hit.collider.to_base(), facing(hit.toi, hit.normal)))
        .collect()
}

/// Moves a 3D shape along the sweep, to the first collider that `counts`.
fn cast_shape(
    graph: &Graph,
    sweep: &Sweep,
    shape: &ColliderShape,
    counts: impl Fn(Handle<Node>) -> bool,
) -> Option<Impact> {
    let (start, length) = (sweep.start, sweep.length + LEAST_SIZE);
    let counts = |handle, _: &Collider| counts(handle);
    let filter = solid::QueryFilter {
        predicate: Some(&counts),
        ..Default::default()
    };
    let (_, hit) = graph.physics.cast_shape(
        graph,
        &*parry_shape(shape, None)?,
        &Isometry3::from_parts(start.position.into(), start.rotation),
        &sweep.direction,
        length,
        true,
        filter,
    )?;
    Some(sweep.tidy(hit.toi.min(sweep.length), *hit.normal1))
}

/// Moves a 2D shape along the sweep, to one collider. Fyrox panics on a 2D filter, and can leave out
/// only one collider, so the shape is moved past the others in turn.
fn cast_flat_shape(
    graph: &Graph,
    sweep: &Sweep,
    shape: &ColliderShape,
    wanted: Handle<Node>,
) -> Option<Impact> {
    const MAX_PASSES: usize = 64;
    let (shape, angle) = (flat_shape(shape)?, sweep.start.rotation.scaled_axis().z);
    let (mut gone, mut passing) = (0.0, None);
    for _ in 0..MAX_PASSES {
        let filter = flat::QueryFilter {
            flags: Default::default(),
            groups: None,
            exclude_collider: passing,
            exclude_rigid_body: None,
            predicate: None,
        };
        let start = Isometry2::new((sweep.start.position + sweep.direction * gone).xy(), angle);
        let (direction, left) = (sweep.direction.xy(), sweep.length - gone + LEAST_SIZE);
        let (met, hit) = graph
            .physics2d
            .cast_shape(graph, &*shape, &start, &direction, left, true, filter)?;
        gone += hit.toi;
        if met == wanted {
            return Some(sweep.tidy(gone.min(sweep.length), hit.normal1.push(0.0)));
        }
        // It is inside two others at once, and must creep out of one.
        if passing.replace(met).is_some() && hit.toi == 0.0 {
            gone += sweep.radius / 8.0;
        }
        if gone > sweep.length + LEAST_SIZE {
            break;
        }
    }
    None
}

fn flat_shape(shape: &ColliderShape) -> Option<SharedShape> {
    Some(match shape {
        ColliderShape::Ball(ball) => SharedShape::ball(ball.radius),
        ColliderShape::Cuboid(cuboid) => {
            SharedShape::cuboid(cuboid.half_extents.x, cuboid.half_extents.y)
        }
        ColliderShape::Capsule(capsule) => SharedShape::capsule(
            capsule.begin.xy().into(),
            capsule.end.xy().into(),
            capsule.radius,
        ),
        _ => return None,
    })
}
