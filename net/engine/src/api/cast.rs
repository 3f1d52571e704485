//! Hit queries that are fair to the shooter.

use super::{ids::NetId, pose::Pose};
use fyrox::{
    core::{
        algebra::{UnitQuaternion, Vector3},
        pool::Handle,
    },
    scene::{collider::ColliderShape, node::Node},
};

/// What a rewound cast's start moves with.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Mount {
    World,
    Seat,
    Shooter,
}

/// A ray, a shape swept along one, or a shape at rest.
#[derive(Clone, Debug)]
#[must_use]
pub struct Cast {
    /// Its origin, and its shape's rotation.
    pub(crate) start: Pose,
    pub(crate) direction: Vector3<f32>,
    pub(crate) length: f32,
    pub(crate) shape: Option<ColliderShape>,
    pub(crate) is_2d: bool,
    pub(crate) layers: Option<u32>,
    pub(crate) ignored_objects: Vec<NetId>,
    pub(crate) ignored_nodes: Vec<Handle<Node>>,
    pub(crate) meets_hitboxes: bool,
    pub(crate) rewinds: bool,
    pub(crate) mount: Mount,
    pub(crate) keeps_direction: bool,
}

impl Cast {
    /// A ray of `length` metres.
    pub fn ray(origin: Vector3<f32>, direction: Vector3<f32>, length: f32) -> Self {
        let direction = direction
            .try_normalize(f32::EPSILON)
            .unwrap_or_else(Vector3::z);
        Self {
            start: origin.into(),
            direction,
            length,
            shape: None,
            is_2d: false,
            layers: None,
            ignored_objects: Vec::new(),
            ignored_nodes: Vec::new(),
            meets_hitboxes: true,
            rewinds: true,
            mount: Mount::Seat,
            keeps_direction: false,
        }
    }

    /// A ball, cuboid, capsule, cylinder or cone at rest, which meets what it overlaps.
    pub fn overlap(at: impl Into<Pose>, shape: ColliderShape) -> Self {
        let at = at.into();
        Self::ray(at.position, Vector3::x(), 0.0)
            .shape(shape)
            .rotation(at.rotation)
    }

    /// Sweeps a ball, cuboid, capsule, cylinder or cone along the ray.
    pub fn shape(mut self, shape: ColliderShape) -> Self {
        self.shape = Some(shape);
        self
    }

    /// Turns the shape, which is otherwise unrotated.
    pub fn rotation(mut self, rotation: UnitQuaternion<f32>) -> Self {
        self.start.rotation = rotation;
        self
    }

    /// Meets 2D colliders, and no 3D ones. Z is ignored, and a shape must be a ball, a cuboid or a capsule.
    pub fn in_2d(mut self) -> Self {
        self.is_2d = true;
        self
    }

    /// Meets only colliders whose collision group memberships have one of these bits.
    pub fn layers(mut self, mask: u32) -> Self {
        self.layers = Some(mask);
        self
    }

    /// Passes through an object. Each call adds one.
    pub fn ignore(mut self, object: impl Into<Option<NetId>>) -> Self {
        self.ignored_objects.extend(object.into());
        self
    }

    /// Passes through the colliders at and beneath a node. Each call adds one.
    pub fn ignore_node(mut self, node: Handle<Node>) -> Self {
        self.ignored_nodes.push(node);
        self
    }

    /// Meets the solid colliders of objects that have a [`Hitbox`](crate::Hitbox), and no hitboxes.
    pub fn without_hitboxes(mut self) -> Self {
        self.meets_hitboxes = false;
        self
    }

    /// Meets everything where it is now. Use it for what nobody aims, such as a probe for the ground.
    pub fn without_rewind(mut self) -> Self {
        self.rewinds = false;
        self
    }

    /// Says that it starts on the object that casts it, as a shot from a gun does. It then starts
    /// where the player saw that object, which is a little behind where the object is.
    pub fn from_shooter(mut self) -> Self {
        self.mount = Mount::Shooter;
        self
    }

    /// Says that its direction was chosen in the world, as [`Walk::aim`](crate::Walk::aim) is, so it is
    /// not turned with a seat.
    pub fn keep_direction(mut self) -> Self {
        self.keeps_direction = true;
        self
    }

    /// Says that it does not start on the object that casts it, so it is not moved with that object's seat.
    pub fn from_world(mut self) -> Self {
        self.mount = Mount::World;
        self
    }
}

/// Something that a [`Cast`] meets.
#[derive(Clone, Copy, Debug)]
#[non_exhaustive]
pub struct Hit {
    /// The network object that was hit; `None` for scenery.
    pub object: Option<NetId>,
    /// The collider or the hitbox that was hit.
    pub collider: Handle<Node>,
    /// Metres along the ray; zero if the cast starts inside.
    pub distance: f32,
    /// That point on the ray.
    pub point: Vector3<f32>,
    /// The surface's outward direction there, of unit length. For a shape that starts inside it is
    /// the way out, and for a ray that does, the way back.
    pub normal: Vector3<f32>,
}
