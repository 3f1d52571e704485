//! The playing field: a rectangle in the XZ plane, around the origin.

use fyrox_naia::prelude::*;
use std::f32::consts::TAU;

/// Metres from the centre to the edges, along X and Z.
pub const HALF_SIZE: Vector2<f32> = Vector2::new(32.0, 20.0);
const START_CIRCLE_RADIUS: f32 = 9.0;

pub(super) fn contains(position: Vector3<f32>) -> bool {
    wrapped(position, 0.0).is_none()
}

/// Where a thing that is more than `margin` metres past an edge comes back in; `None` if it is not.
fn wrapped(position: Vector3<f32>, margin: f32) -> Option<Vector3<f32>> {
    let wrap = |value: f32, half: f32| match value.abs() > half {
        true => (value + half).rem_euclid(2.0 * half) - half,
        false => value,
    };
    let x = wrap(position.x, HALF_SIZE.x + margin);
    let z = wrap(position.z, HALF_SIZE.y + margin);
    Some(Vector3::new(x, position.y, z)).filter(|wrapped| *wrapped != position)
}

/// Cuts the object to the opposite edge, once it is `margin` metres past one.
pub(super) fn wrap(margin: f32, ctx: &mut NetContext) {
    let pose = ctx.pose();
    if let Some(position) = wrapped(pose.position, margin) {
        ctx.teleport(Pose { position, ..pose });
    }
}

/// A random point, `margin` metres outside one of the edges.
pub(super) fn random_edge(margin: f32, ctx: &mut NetContext) -> Vector3<f32> {
    let along = ctx.random(-1.0..1.0);
    let (x, z) = [(1.0, along), (-1.0, along), (along, 1.0), (along, -1.0)][ctx.random_index(4)];
    Vector3::new(x * (HALF_SIZE.x + margin), 0.0, z * (HALF_SIZE.y + margin))
}

/// A heading, as a fraction of a whole turn from +Z.
pub(super) fn heading(turns: f32) -> UnitQuaternion<f32> {
    UnitQuaternion::from_axis_angle(&Vector3::y_axis(), turns * TAU)
}

/// One of `count` evenly spaced places on the start circle, facing outwards.
pub(super) fn start_pose(place: usize, count: usize) -> Pose {
    let rotation = heading(place as f32 / count as f32);
    Pose::new(rotation * Vector3::z() * START_CIRCLE_RADIUS, rotation)
}
