//! A ray or a moving shape, against one primitive shape at any pose.

use super::{frame::planar, queries::bounding_radius};
use crate::api::{Cast, Pose};
use fyrox::{
    core::algebra::{Isometry3, Vector3},
    scene::collider::ColliderShape,
};
use rapier3d::{
    geometry::{Ray, SharedShape},
    parry::query::{self, ShapeCastOptions},
};

/// Where a sweep meets a shape.
#[derive(Clone, Copy)]
pub(crate) struct Impact {
    /// In metres along the sweep.
    pub(crate) distance: f32,
    pub(crate) normal: Vector3<f32>,
}

/// A ray, or a shape that is moved along one. A 2D sweep lies in the plane Z = 0.
pub(crate) struct Sweep {
    pub(super) start: Pose,
    pub(super) direction: Vector3<f32>,
    pub(super) length: f32,
    pub(super) shape: Option<ColliderShape>,
    /// Of a ball around the shape.
    pub(super) radius: f32,
    pub(super) is_2d: bool,
}

impl Sweep {
    /// The cast, after the rigid motion `shift`. `None` if a number is not finite or the shape is not
    /// a primitive, and for a 2D ray along Z.
    pub(crate) fn new(cast: &Cast, shift: Pose) -> Option<Self> {
        let (mut start, mut direction) = (shift * cast.start, shift.rotation * cast.direction);
        let radius = cast.shape.as_ref().map_or(Some(0.0), bounding_radius)?;
        let sizes = start.position.norm_squared() + direction.norm_squared() + radius;
        if !start.is_finite()
            || !sizes.is_finite()
            || cast.length.is_nan()
            || cast.length < 0.0
            || radius < 0.0
        {
            return None;
        }
        if cast.is_2d {
            if let Some(ColliderShape::Cylinder(_) | ColliderShape::Cone(_)) = cast.shape {
                return None;
            }
            start = flatten(start);
            direction = direction.xy().push(0.0).try_normalize(f32::EPSILON)?;
        }
        Some(Self {
            start,
            direction,
            length: cast.length.min(f32::MAX),
            shape: cast.shape.clone(),
            radius,
            is_2d: cast.is_2d,
        })
    }

    pub(crate) fn direction(&self) -> Vector3<f32> {
        self.direction
    }

    /// In metres, how far it passes from a ball. Negative if it may meet what the ball holds.
    pub(crate) fn gap_to_ball(&self, mut centre: Vector3<f32>, radius: f32) -> f32 {
        if self.is_2d {
            centre.z = 0.0;
        }
        let centre = centre - self.start.position;
        let along = centre.dot(&self.direction).min(self.length).max(0.0);
        (centre - self.direction * along).norm() - radius - self.radius
    }

    /// As [`gap_to_ball`](Self::gap_to_ball), for the ball around a primitive.
    pub(crate) fn gap_to(&self, shape: &ColliderShape, pose: Pose) -> f32 {
        self.gap_to_ball(pose.position, bounding_radius(shape).unwrap_or(0.0))
    }

    /// Where it first meets a primitive.
    pub(crate) fn impact(&self, target: &ColliderShape, pose: Pose) -> Option<Impact> {
        let pose = if self.is_2d { flatten(pose) } else { pose };
        let radius = bounding_radius(target).filter(|radius| radius.is_finite())?;
        if !pose.is_finite() || self.gap_to_ball(pose.position, radius) > 0.0 {
            return None;
        }
        // The rest is worked out in the target's space and from close by, where `f32` is precise.
        let offset = self.start.position - pose.position;
        let skipped = (-offset.dot(&self.direction) - 1.5 * (radius + self.radius)).max(0.0);
        let to_local = pose.rotation.inverse();
        let start = Pose::new(
            to_local * (offset + self.direction * skipped),
            to_local * self.start.rotation,
        );
        let local = self.local_impact(target, start, to_local * self.direction)?;
        let distance = skipped + local.distance;
        (distance <= self.length).then(|| self.tidy(distance, pose.rotation * local.normal))
    }

    /// With a normal of unit length, even if the given one is zero or NaN.
    pub(super) fn tidy(&self, distance: f32, mut normal: Vector3<f32>) -> Impact {
        if self.is_2d {
            normal.z = 0.0;
        }
        let normal = if normal.norm() > 1e-6 {
            normal.normalize()
        } else {
            -self.direction
        };
        Impact { distance, normal }
    }

    fn local_impact(
        &self,
        target: &ColliderShape,
        start: Pose,
        direction: Vector3<f32>,
    ) -> Option<Impact> {
        let is_round = matches!(self.shape, None | Some(ColliderShape::Ball(_)));
        if is_round && let Some(capsule) = Capsule::of(target, self.radius) {
            let mut impact = capsule.impact(start.position, direction)?;
            if impact.distance == 0.0 && self.shape.is_none() {
                impact.normal = -direction;
            }
            return Some(impact);
        }
        // A rectangle is made deep, so that the shortest way out of it is never along Z.
        let depth = (self.is_2d).then(|| self.radius + bounding_radius(target).unwrap_or(0.0));
        let target = parry_shape(target, depth)?;
        let Some(shape) = &self.shape else {
            let ray = Ray::new(start.position.into(), direction.into());
            let hit = target.cast_local_ray_and_get_normal(&ray, f32::MAX, true)?;
            return Some(Impact {
                distance: hit.time_of_impact,
                normal: if hit.time_of_impact > 0.0 {
                    hit.normal.into()
                } else {
                    -direction
                },
            });
        };
        let shape = parry_shape(shape, depth)?;
        let (origin, start) = (parry_pose(Pose::default()), parry_pose(start));
        if let Ok(Some(contact)) = query::contact(&origin, &*target, &start, &*shape, 0.0) {
            return Some(Impact {
                distance: 0.0,
                normal: contact.normal1.into(),
            });
        }
        let (still, options) = (Default::default(), ShapeCastOptions::default());
        let hit = query::cast_shapes(
            &origin,
            still,
            &*target,
            &start,
            direction.into(),
            &*shape,
            options,
        );
        let Some(hit) = hit.ok()? else {
            return advance(&target, &shape, start, direction.into());
        };
        Some(Impact {
            distance: hit.time_of_impact,
            normal: hit.normal1.into(),
        })
    }
}

/// A second opinion on a miss, since parry loses up to one in a hundred shapes that are aimed at a
/// middle. The gap between convex shapes is convex along the path, so no step goes too far.
fn advance(
    target: &SharedShape,
    shape: &SharedShape,
    mut pose: rapier3d::math::Pose,
    direction: rapier3d::math::Vec3,
) -> Option<Impact> {
    const MOST_STEPS: usize = 32;
    /// In metres. The normal is poor at a smaller gap.
    const NEAR: f32 = 1e-3;
    let (origin, mut distance) = (parry_pose(Pose::default()), 0.0);
    for _ in 0..MOST_STEPS {
        let gap = query::contact(&origin, &**target, &pose, &**shape, f32::MAX).ok()??;
        let (closing, normal) = (-direction.dot(gap.normal1), gap.normal1.into());
        if gap.dist <= 0.0 {
            return Some(Impact { distance, normal });
        }
        if closing <= 0.0 {
            return None;
        }
        if gap.dist < 2.0 * NEAR && gap.dist < 20.0 * NEAR * closing {
            let distance = distance + gap.dist / closing;
            return Some(Impact { distance, normal });
        }
        let step = (gap.dist - NEAR).max(gap.dist.min(NEAR)) / closing;
        pose.translation += direction * step;
        distance += step;
    }
    None
}

/// The points within `radius` of a segment. parry searches for where a ray meets one, and now and
/// then loses a ray through its middle, so it is solved for here.
struct Capsule {
    begin: Vector3<f32>,
    end: Vector3<f32>,
    radius: f32,
}

impl Capsule {
    /// A ball or a capsule, grown by `margin` metres.
    fn of(shape: &ColliderShape, margin: f32) -> Option<Self> {
        let (begin, end, radius) = match shape {
            ColliderShape::Ball(ball) => (Vector3::zeros(), Vector3::zeros(), ball.radius),
            ColliderShape::Capsule(capsule) => (capsule.begin, capsule.end, capsule.radius),
            _ => return None,
        };
        let radius = radius + margin;
        Some(Self { begin, end, radius })
    }

    /// The normal is not of unit length.
    fn impact(&self, origin: Vector3<f32>, direction: Vector3<f32>) -> Option<Impact> {
        let (axis, length) = (self.end - self.begin, (self.end - self.begin).norm());
        let axis = axis.try_normalize(f32::EPSILON).unwrap_or_default();
        let height = |point: Vector3<f32>| (point - self.begin).dot(&axis);
        let outwards =
            |point: Vector3<f32>| point - self.begin - axis * height(point).max(0.0).min(length);
        let distance = if outwards(origin).norm() <= self.radius {
            0.0
        } else {
            let across = |vector: Vector3<f32>| vector - axis * vector.dot(&axis);
            let side = self
                .entry(across(origin - self.begin), across(direction))
                .filter(|at| (0.0..=length).contains(&height(origin + direction * *at)));
            let caps = [self.begin, self.end].map(|centre| self.entry(origin - centre, direction));
            caps.into_iter().flatten().chain(side).reduce(f32::min)?
        };
        Some(Impact {
            distance,
            normal: outwards(origin + direction * distance),
        })
    }

    /// When a point that starts at `offset` from a centre comes within the radius of it.
    fn entry(&self, offset: Vector3<f32>, velocity: Vector3<f32>) -> Option<f32> {
        let nearest = -offset.dot(&velocity) / velocity.norm_squared();
        let depth = self.radius.powi(2) - (offset + velocity * nearest).norm_squared();
        // NaN if it passes by, or does not move.
        let entry = nearest - (depth / velocity.norm_squared()).sqrt();
        (entry >= 0.0).then_some(entry)
    }
}

fn flatten(pose: Pose) -> Pose {
    Pose::new(pose.position.xy().push(0.0), planar(pose.rotation))
}

fn parry_pose(pose: Pose) -> rapier3d::math::Pose {
    Isometry3::from_parts(pose.position.into(), pose.rotation).into()
}

/// `depth` replaces a cuboid's half extent along Z. parry panics on a negative size.
pub(super) fn parry_shape(shape: &ColliderShape, depth: Option<f32>) -> Option<SharedShape> {
    Some(match shape {
        ColliderShape::Ball(ball) => SharedShape::ball(ball.radius),
        ColliderShape::Cuboid(cuboid) => {
            let half = cuboid.half_extents;
            SharedShape::cuboid(half.x, half.y, depth.unwrap_or(half.z))
        }
        ColliderShape::Capsule(capsule) => {
            SharedShape::capsule(capsule.begin.into(), capsule.end.into(), capsule.radius)
        }
        ColliderShape::Cylinder(cylinder) => {
            SharedShape::cylinder(cylinder.half_height.abs(), cylinder.radius.abs())
        }
        ColliderShape::Cone(cone) => SharedShape::cone(cone.half_height.abs(), cone.radius.abs()),
        _ => return None,
    })
}

#[cfg(test)]
mod tests {
    use super::*;
    use fyrox::core::algebra::UnitQuaternion;

    fn primitives() -> [ColliderShape; 5] {
        [
            ColliderShape::ball(0.4),
            ColliderShape::capsule_y(0.5, 0.4),
            ColliderShape::cuboid(0.3, 0.5, 0.4),
            ColliderShape::cylinder(0.5, 0.4),
            ColliderShape::cone(0.5, 0.4),
        ]
    }

    fn vector(random: &mut fastrand::Rng) -> Vector3<f32> {
        Vector3::from_fn(|_, _| random.f32() * 2.0 - 1.0)
    }

    #[test]
    fn whatever_is_aimed_at_an_exact_middle_hits() {
        let mut random = fastrand::Rng::with_seed(1);
        let mut missed = std::collections::BTreeMap::<_, u32>::new();
        for (row, target) in primitives().iter().enumerate() {
            let shapes = primitives().map(Some).into_iter().chain([None]);
            for (column, shape) in shapes.enumerate() {
                for attempt in 0..4000 {
                    let mut pose = Pose::from(vector(&mut random) * 30.0);
                    let mut offset = vector(&mut random);
                    match attempt % 3 {
                        0 => pose.rotation = UnitQuaternion::new(vector(&mut random) * 3.0),
                        1 => offset.y = 0.0,
                        _ => {}
                    }
                    let offset = offset.normalize() * (3.0 + random.f32() * 40.0);
                    let mut cast = Cast::ray(pose.position + offset, -offset, 100.0);
                    cast.shape.clone_from(&shape);
                    let sweep = Sweep::new(&cast, Pose::default()).unwrap();
                    let is_right = |hit: Impact| {
                        (0.1..1.85).contains(&(offset.norm() - hit.distance))
                            && hit.normal.dot(&offset) > 0.0
                    };
                    if !sweep.impact(target, pose).is_some_and(is_right) {
                        *missed.entry((row, column)).or_default() += 1;
                    }
                }
            }
        }
        assert!(missed.is_empty(), "{missed:?}");
    }

    #[test]
    fn a_ray_meets_a_capsule_on_its_surface_and_misses_only_beside_it() {
        let mut random = fastrand::Rng::with_seed(2);
        for _ in 0..2000 {
            let target = ColliderShape::capsule(vector(&mut random), vector(&mut random), 0.3);
            let solid = parry_shape(&target, None).unwrap();
            let origin = vector(&mut random).normalize() * 3.0;
            let cast = Cast::ray(origin, vector(&mut random) - origin, 10.0);
            let gap = |distance: f32| {
                let point = origin + cast.direction * distance;
                solid.distance_to_local_point(point.into(), false)
            };
            let sweep = Sweep::new(&cast, Pose::default()).unwrap();
            let hit = sweep.impact(&target, Pose::default());
            let clear = hit.map_or(6.0, |hit| hit.distance);
            assert!((0..100).all(|step| gap(clear * step as f32 / 100.0) > -1e-4));
            assert!(hit.is_none_or(|hit| gap(hit.distance).abs() < 1e-4));
        }
    }
}
