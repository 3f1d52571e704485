//! Hit queries that are fair to the shooter.

use super::ids::NetId;
use fyrox::{
    core::{algebra::Vector3, pool::Handle},
    scene::{collider::ColliderShape, node::Node},
};

/// A ray, or a shape swept along one.
#[derive(Clone, Debug)]
#[must_use]
pub struct Cast {
    pub(crate) origin: Vector3<f32>,
    pub(crate) direction: Vector3<f32>,
    pub(crate) length: f32,
    pub(crate) shape: Option<ColliderShape>,
}

impl Cast {
    /// A ray of `length` metres.
    pub fn ray(origin: Vector3<f32>, direction: Vector3<f32>, length: f32) -> Self {
        let direction = direction
            .try_normalize(f32::EPSILON)
            .unwrap_or_else(Vector3::z);
        Self {
            origin,
            direction,
            length,
            shape: None,
        }
    }

    /// Sweeps an unrotated ball, cuboid, capsule, cylinder or cone along the ray.
    pub fn shape(self, shape: ColliderShape) -> Self {
        Self {
            shape: Some(shape),
            ..self
        }
    }
}

/// The first thing that a [`Cast`] meets.
#[derive(Clone, Copy, Debug)]
#[non_exhaustive]
pub struct Hit {
    /// The network object that was hit; `None` for scenery.
    pub object: Option<NetId>,
    /// The collider that was hit.
    pub collider: Handle<Node>,
    /// Metres along the ray.
    pub distance: f32,
    /// That point on the ray.
    pub point: Vector3<f32>,
}
