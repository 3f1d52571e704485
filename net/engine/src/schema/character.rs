//! A character's capsule, and its state as lanes.

use crate::{
    api::{Character, NetId, Pose},
    character::{Capsule, Gait},
    protocol::ColliderId,
};
use fyrox::{
    core::{algebra::Vector3, pool::Handle, reflect::Reflect},
    scene::{
        collider::{Collider, ColliderShape},
        graph::Graph,
        node::Node,
        rigidbody::{RigidBody, RigidBodyType},
    },
};
use fyrox_naia_core::state::LaneKind;

/// In metres per second.
const VELOCITY_STEP: f32 = 0.01;
/// In radians, or radians per second.
const ANGLE_STEP: f32 = 0.002;

/// How a platform moves the character on it.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub(crate) struct Ride {
    /// In metres per second. It is a part of the body's velocity.
    pub(crate) velocity: Vector3<f32>,
    /// About Y, in radians per second.
    pub(crate) spin: f32,
}

/// What is observed of a character besides its body.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub(crate) struct CharacterState {
    pub(crate) gait: Gait,
    /// The ground, if that can move.
    pub(crate) platform: Option<ColliderId>,
    /// `None` until the platform has carried it for a tick.
    pub(crate) ride: Option<Ride>,
    /// Of its look, in radians.
    pub(crate) pitch: f32,
}

impl CharacterState {
    /// Flags, three timers and the platform. The ride and the pitch follow.
    const DISCRETE_LANES: usize = 6;
    const LANES: usize = 11;

    pub(super) fn lane_kinds() -> Vec<LaneKind> {
        let mut kinds = vec![LaneKind::Discrete; Self::DISCRETE_LANES];
        kinds.resize(Self::LANES, LaneKind::Smooth);
        kinds
    }

    pub(crate) fn to_lanes(self) -> [i32; Self::LANES] {
        let (gait, ride) = (self.gait, self.ride.unwrap_or_default());
        let (object, node) = match self.platform {
            None => (NetId::NONE, 0),
            Some(ColliderId::Scenery(index)) => (NetId::NONE, index),
            Some(ColliderId::Object(id, node)) => (id, node as u32),
        };
        let flags = i32::from(gait.grounded)
            | i32::from(gait.crouching) << 1
            | i32::from(gait.jump_held) << 2
            | i32::from(self.platform.is_some()) << 3
            | i32::from(self.ride.is_some()) << 4;
        let steps = |value: f32, step: f32| (value / step).round() as i32;
        [
            flags,
            gait.coyote_ticks.into(),
            gait.buffer_ticks.into(),
            gait.stagger_ticks.into(),
            object.0.cast_signed(),
            node.cast_signed(),
            steps(ride.velocity.x, VELOCITY_STEP),
            steps(ride.velocity.y, VELOCITY_STEP),
            steps(ride.velocity.z, VELOCITY_STEP),
            steps(ride.spin, ANGLE_STEP),
            steps(self.pitch, ANGLE_STEP),
        ]
    }

    pub(crate) fn from_lanes(lanes: &[i32]) -> Self {
        let lanes: [i32; Self::LANES] = lanes.try_into().unwrap_or_default();
        let [flags, coyote, buffer, stagger, object, node, ..] = lanes;
        let [.., x, y, z, spin, pitch] = lanes.map(|lane| lane as f32);
        let flag = |bit: u32| flags >> bit & 1 != 0;
        let platform = match NetId(object.cast_unsigned()) {
            NetId::NONE => ColliderId::Scenery(node.cast_unsigned()),
            id => ColliderId::Object(id, node.cast_unsigned() as usize),
        };
        Self {
            gait: Gait {
                grounded: flag(0),
                crouching: flag(1),
                jump_held: flag(2),
                coyote_ticks: coyote as u16,
                buffer_ticks: buffer as u16,
                stagger_ticks: stagger as u16,
            },
            platform: flag(3).then_some(platform),
            ride: flag(4).then_some(Ride {
                velocity: Vector3::new(x, y, z) * VELOCITY_STEP,
                spin: spin * ANGLE_STEP,
            }),
            pitch: pitch * ANGLE_STEP,
        }
    }

    /// The state that has been reached on the way from one row of lanes to the next, with a smooth pitch.
    pub(crate) fn between(from: &[i32], to: &[i32], fraction: f32) -> Self {
        let (mut from, to) = (Self::from_lanes(from), Self::from_lanes(to));
        from.pitch += (to.pitch - from.pitch) * fraction;
        if fraction < 1.0 { from } else { to }
    }

    /// Whether two rows of lanes differ by more than rounding.
    pub(super) fn differ(a: &[i32], b: &[i32]) -> bool {
        const ROUNDING_STEPS: u32 = 3;
        let mut pairs = a.iter().zip(b).enumerate();
        pairs.any(|(lane, (a, b))| {
            a != b && (lane < Self::DISCRETE_LANES || a.abs_diff(*b) > ROUNDING_STEPS)
        })
    }
}

/// A character's capsule, as its prefab has it.
#[derive(Clone, Copy)]
pub(crate) struct CharacterPart {
    /// Among the object's nodes.
    pub(crate) collider: usize,
    pub(crate) standing: Capsule,
    pub(crate) crouching: Capsule,
    /// How far the feet are above the root, in metres.
    pub(crate) feet: f32,
    /// The lower and the upper end of the standing capsule's axis, in the collider's space.
    ends: [Vector3<f32>; 2],
}

impl CharacterPart {
    /// For the object of these nodes, whose root has the `settings`. An `Err` is a set-up mistake.
    pub(super) fn new(
        graph: &Graph,
        nodes: &[Handle<Node>],
        settings: &Character,
    ) -> Result<Self, String> {
        /// In metres.
        const OFF_AXIS: f32 = 0.005;
        let body_type = graph[nodes[0]].cast().map(RigidBody::body_type);
        if body_type != Some(RigidBodyType::KinematicPositionBased) {
            return Err("it has a Character, so it must be a 3D rigid body whose type is Kinematic Position Based".into());
        }
        let found = nodes.iter().enumerate().find_map(|(index, handle)| {
            let collider = graph[*handle].cast::<Collider>()?;
            let ColliderShape::Capsule(capsule) = collider.shape() else {
                return None;
            };
            (collider.parent() == nodes[0] && !collider.is_sensor()).then_some((index, capsule))
        });
        let Some((collider, capsule)) = found else {
            return Err("it has a Character but no solid capsule; add a collider with that shape as its child".into());
        };
        let place = Pose::local(&graph[nodes[collider]]);
        let on_root = |end: Vector3<f32>| (place * Pose::from(end)).position;
        let mut ends = [capsule.begin, capsule.end];
        ends.sort_by(|a, b| on_root(*a).y.total_cmp(&on_root(*b).y));
        let [low, high] = ends.map(on_root);
        let standing = Capsule {
            radius: capsule.radius,
            height: high.y - low.y + 2.0 * capsule.radius,
        };
        let is_upright = low.xz().norm() < OFF_AXIS && high.xz().norm() < OFF_AXIS;
        if !(is_upright && standing.radius >= 0.01 && standing.height.is_finite()) {
            return Err("its Character's capsule must be at least 0.01 m in radius, and upright on the body's own Y axis; set its X and Z to zero".into());
        }
        Ok(Self {
            collider,
            standing,
            crouching: standing.with_height(settings.crouch_height.min(standing.height)),
            feet: low.y - capsule.radius,
            ends,
        })
    }

    pub(crate) fn capsule(&self, crouching: bool) -> Capsule {
        if crouching {
            self.crouching
        } else {
            self.standing
        }
    }

    /// Gives the collider the height of a stance, with its feet where they are.
    pub(crate) fn fit(&self, collider: &mut Node, crouching: bool) {
        let [low, high] = self.ends;
        let lowered = self.standing.height - self.capsule(crouching).height;
        let down = (low - high).try_normalize(0.0).unwrap_or_default();
        let shape = ColliderShape::capsule(low, high + down * lowered, self.standing.radius);
        if let Some(collider) = collider.cast_mut::<Collider>()
            && *collider.shape() != shape
        {
            collider.set_shape(shape);
        }
    }
}

/// A mistake for each setting that is out of range.
pub(super) fn bad_settings(settings: &Character) -> Vec<String> {
    let mut mistakes = Vec::new();
    settings.fields_ref(&mut |fields| {
        for field in fields {
            let mut number = None;
            let value = field.value.field_value_as_reflect();
            value.as_any(&mut |any| number = any.downcast_ref::<f32>().copied());
            let most = field.max_value.map_or(f32::MAX, |most| most as f32);
            if let Some(number) = number.filter(|number| !(0.0..=most).contains(number)) {
                let range = match field.max_value {
                    Some(most) => format!("from 0 to {most}"),
                    None => "to zero or more".to_owned(),
                };
                let name = field.name;
                mistakes.push(format!(
                    "its Character's `{name}` is {number}; set it {range}"
                ));
            }
        }
    });
    mistakes
}
