//! The shapes around a character, as convex pieces, and the distance from its capsule to each.
//!
//! parry's shape casts are iterative, and their error grows with the size of the shape, which shows
//! as jitter on a large floor. Its projection of a point is exact, so all is built on that.

use rapier3d::{
    geometry::{Aabb, Ray, SharedShape, Triangle},
    math::{Pose, Vec3},
    parry::{
        bounding_volume::BoundingVolume,
        query::{PointQuery, RayCast},
    },
};

/// An upright capsule, in metres. It is placed by its feet, which are its lowest point.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) struct Capsule {
    pub(crate) radius: f32,
    /// From its feet to its top.
    pub(crate) height: f32,
}

impl Capsule {
    /// The box that holds it, and all within `margin` of it.
    pub(crate) fn bounds(&self, feet: Vec3, margin: f32) -> Aabb {
        let side = Vec3::new(self.radius, 0.0, self.radius);
        Aabb::new(feet - side, feet + side + Vec3::Y * self.height).loosened(margin)
    }

    /// The same capsule at another height, which is at least that of a ball.
    pub(crate) fn with_height(self, height: f32) -> Self {
        let height = height.max(2.0 * self.radius);
        Self { height, ..self }
    }
}

/// How the owner of a shape takes part in a collision.
#[derive(Clone, Copy, Debug, Default)]
pub(crate) struct Obstacle {
    /// Near the character, and relative to the character's platform, in metres per second.
    pub(crate) velocity: Vec3,
    /// In kilograms, if it can be pushed.
    pub(crate) mass: Option<f32>,
}

/// Where a piece is nearest to a capsule.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Touch {
    /// Among the [`Solids`]' obstacles.
    pub(crate) obstacle: usize,
    /// In metres, and negative in an overlap.
    pub(crate) gap: f32,
    /// Towards the capsule. It is zero if the piece reaches the capsule's axis.
    pub(super) normal: Vec3,
    pub(super) point: Vec3,
}

enum Convex {
    /// In the world.
    Triangle(Triangle),
    Primitive(SharedShape, Pose),
}

pub(super) struct Piece {
    convex: Convex,
    bounds: Aabb,
    obstacle: usize,
}

impl Piece {
    /// From the piece's nearest point to `point`.
    fn offset(&self, point: Vec3) -> Vec3 {
        let nearest = match &self.convex {
            Convex::Triangle(triangle) => triangle.project_local_point(point, true),
            Convex::Primitive(shape, pose) => shape.project_point(pose, point, true),
        };
        point - nearest.point
    }

    /// The distance to a convex piece has one minimum along the capsule's axis. That is at an end,
    /// or else where the offset is level, which bisection finds.
    pub(super) fn touch(&self, capsule: Capsule, feet: Vec3) -> Touch {
        /// An offset that rises by less than this, in metres, is level.
        const LEVEL: f32 = 1e-4;
        const BISECTIONS: usize = 16;
        let mut low = feet + Vec3::Y * capsule.radius;
        let mut high = feet + Vec3::Y * (capsule.height - capsule.radius);
        let mut offset = self.offset(low);
        if offset.y > -LEVEL {
            return self.touch_at(low, offset, capsule.radius);
        }
        offset = self.offset(high);
        if offset.y < LEVEL {
            return self.touch_at(high, offset, capsule.radius);
        }
        let mut middle = high;
        for _ in 0..BISECTIONS {
            middle = low.midpoint(high);
            offset = self.offset(middle);
            if offset.y > LEVEL {
                high = middle;
            } else if offset.y < -LEVEL {
                low = middle;
            } else {
                break;
            }
        }
        self.touch_at(middle, offset.with_y(0.0), capsule.radius)
    }

    fn touch_at(&self, on_axis: Vec3, offset: Vec3, radius: f32) -> Touch {
        /// A shorter offset, in metres, has no direction to trust.
        const LEAST: f32 = 1e-3;
        let distance = offset.length();
        Touch {
            obstacle: self.obstacle,
            gap: distance - radius,
            normal: if distance > LEAST {
                offset / distance
            } else {
                Vec3::ZERO
            },
            point: on_axis - offset,
        }
    }
}

/// The shapes in one region of the world.
pub(crate) struct Solids {
    region: Aabb,
    pieces: Vec<Piece>,
    obstacles: Vec<Obstacle>,
}

impl Solids {
    pub(crate) fn new(region: Aabb) -> Self {
        Self {
            region,
            pieces: Vec::new(),
            obstacles: Vec::new(),
        }
    }

    /// Adds the next obstacle. Of a mesh or a height field, only the triangles in the region are kept.
    pub(crate) fn add(&mut self, shape: &SharedShape, pose: Pose, obstacle: Obstacle) {
        let local = self.region.transform_by(&pose.inverse());
        if let Some(mesh) = shape.as_trimesh() {
            for index in mesh.bvh().intersect_aabb(&local) {
                self.add_triangle(mesh.triangle(index).transformed(&pose));
            }
        } else if let Some(field) = shape.as_heightfield() {
            field.map_elements_in_local_aabb(&local, &mut |_, triangle| {
                self.add_triangle(triangle.transformed(&pose));
            });
        } else {
            let convex = Convex::Primitive(shape.clone(), pose);
            self.add_piece(convex, shape.compute_aabb(&pose));
        }
        self.obstacles.push(obstacle);
    }

    fn add_triangle(&mut self, triangle: Triangle) {
        // One with no area has no nearest point.
        if triangle.normal().is_some() {
            self.add_piece(Convex::Triangle(triangle), triangle.local_aabb());
        }
    }

    fn add_piece(&mut self, convex: Convex, bounds: Aabb) {
        if bounds.intersects(&self.region) {
            self.pieces.push(Piece {
                convex,
                bounds,
                obstacle: self.obstacles.len(),
            });
        }
    }

    pub(super) fn obstacle(&self, index: usize) -> Obstacle {
        self.obstacles[index]
    }

    pub(super) fn pieces_in(&self, bounds: Aabb) -> impl Iterator<Item = &Piece> {
        let pieces = self.pieces.iter();
        pieces.filter(move |piece| piece.bounds.intersects(&bounds))
    }

    /// Each piece whose gap from the capsule is less than `gap`.
    pub(crate) fn touches(
        &self,
        capsule: Capsule,
        feet: Vec3,
        gap: f32,
    ) -> impl Iterator<Item = Touch> {
        self.pieces_in(capsule.bounds(feet, gap.max(0.0)))
            .map(move |piece| piece.touch(capsule, feet))
            .filter(move |touch| touch.gap < gap)
    }

    /// The height and the normal of the first surface within `depth` below a point. From inside a
    /// piece, the normal is zero.
    pub(super) fn surface_below(&self, from: Vec3, depth: f32) -> Option<(f32, Vec3)> {
        let ray = Ray::new(from, Vec3::NEG_Y);
        let hits = self
            .pieces_in(Aabb::new(ray.point_at(depth), from))
            .filter_map(|piece| match &piece.convex {
                Convex::Triangle(triangle) => {
                    triangle.cast_local_ray_and_get_normal(&ray, depth, true)
                }
                Convex::Primitive(shape, pose) => {
                    shape.cast_ray_and_get_normal(pose, &ray, depth, true)
                }
            });
        let first = hits.min_by(|a, b| a.time_of_impact.total_cmp(&b.time_of_impact))?;
        if first.time_of_impact == 0.0 {
            return Some((from.y, Vec3::ZERO));
        }
        Some((from.y - first.time_of_impact, first.normal))
    }
}
