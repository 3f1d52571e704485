//! What a character is told, where its player looks, and how it stands.

use super::{axis::Axis, ids::NetId, pose::Pose};
use fyrox::core::algebra::{UnitQuaternion, Vector2, Vector3};
use serde::{Deserialize, Serialize};
use std::f32::consts::{FRAC_PI_2, PI, TAU};

/// What a [`Character`](crate::Character) should do in one tick. It can be a script's input, or a part
/// of it, and is in range whatever a client sends. The default is to stand still.
#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(from = "PackedWalk", into = "PackedWalk")]
#[non_exhaustive]
#[must_use]
pub struct Walk {
    /// From -1 to 1, to the right of `yaw`.
    pub right: f32,
    /// From -1 to 1, along `yaw`.
    pub forward: f32,
    /// Where it looks, in radians from +Z towards +X. With `None`, it looks where it did.
    pub yaw: Option<f32>,
    /// In radians above the horizon. It counts only with a `yaw`.
    pub pitch: f32,
    /// Whether jump is held. Each press is one jump.
    pub jump: bool,
    /// Whether to crouch.
    pub crouch: bool,
    /// Whether to go at the run speed.
    pub run: bool,
}

impl Walk {
    /// Along a direction in the world, as a bot would. One that is shorter than 1 is slower.
    pub fn towards(direction: Vector3<f32>) -> Self {
        let length = direction.xz().norm();
        Self {
            forward: length.min(1.0),
            yaw: (length > 0.0).then(|| direction.x.atan2(direction.z)),
            ..Self::default()
        }
    }

    /// The same, with jump held or not.
    pub fn jump(self, jump: bool) -> Self {
        Self { jump, ..self }
    }

    /// The same, crouching or not.
    pub fn crouch(self, crouch: bool) -> Self {
        Self { crouch, ..self }
    }

    /// The same, running or not.
    pub fn run(self, run: bool) -> Self {
        Self { run, ..self }
    }

    /// The direction of the look, for a shot.
    pub fn aim(&self) -> Option<Vector3<f32>> {
        Some(look_rotation(self.yaw?, self.pitch) * Vector3::z())
    }

    /// As it would arrive over the network: finite, and in range.
    pub(crate) fn rounded(self) -> Self {
        PackedWalk::from(self).into()
    }
}

/// An angle travels in steps of 0.0055 degrees, which is 1 cm at 100 m.
const STEPS_PER_RADIAN: f32 = 32768.0 / PI;

/// Right, forward, yaw and pitch, and a bit for each button.
#[derive(Serialize, Deserialize)]
struct PackedWalk(Axis, Axis, Option<(i16, i16)>, u8);

impl From<Walk> for PackedWalk {
    fn from(walk: Walk) -> Self {
        let steps = |radians: f32| (radians * STEPS_PER_RADIAN).round() as i16;
        let look = walk.yaw.map(|yaw| (steps(wrapped(yaw)), steps(walk.pitch)));
        let buttons = u8::from(walk.jump) | u8::from(walk.crouch) << 1 | u8::from(walk.run) << 2;
        Self(walk.right.into(), walk.forward.into(), look, buttons)
    }
}

impl From<PackedWalk> for Walk {
    fn from(PackedWalk(right, forward, look, buttons): PackedWalk) -> Self {
        let radians = |steps: i16| f32::from(steps) / STEPS_PER_RADIAN;
        let pitch = look.map_or(0.0, |(_, pitch)| radians(pitch));
        Self {
            right: *right,
            forward: *forward,
            yaw: look.map(|(yaw, _)| radians(yaw)),
            pitch: pitch.clamp(-FRAC_PI_2, FRAC_PI_2),
            jump: buttons & 1 != 0,
            crouch: buttons & 2 != 0,
            run: buttons & 4 != 0,
        }
    }
}

/// Where a player looks. Keep it in a `#[net(local)]` field, so that no correction touches it, and turn
/// it in `frame` with [`NetContext::look`](crate::NetContext::look). The default starts as its character
/// faces.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct Look {
    /// Yaw and pitch, in radians.
    angles: Option<(f32, f32)>,
    /// Above the feet, in metres. It follows a crouch smoothly.
    eye_height: Option<f32>,
    /// The platform of the last frame, and its heading as it was drawn.
    deck: Option<(Deck, f32)>,
}

/// An object or none, and the number of one of its colliders or of the level's.
pub(crate) type Deck = (NetId, usize);

impl Look {
    /// In radians: from +Z towards +X, and above the horizon.
    pub fn new(yaw: f32, pitch: f32) -> Self {
        Self {
            angles: Some((yaw, pitch)),
            eye_height: None,
            deck: None,
        }
    }

    /// A walk relative to this look, from two axes.
    pub fn walk(&self, right: f32, forward: f32) -> Walk {
        Walk {
            right,
            forward,
            yaw: self.angles.map(|(yaw, _)| yaw),
            pitch: self.angles.map_or(0.0, |(_, pitch)| pitch),
            ..Walk::default()
        }
    }

    /// Turns right and down by `radians`, from `start` if it has no direction yet.
    pub(crate) fn turn(
        &mut self,
        start: UnitQuaternion<f32>,
        radians: Vector2<f32>,
    ) -> UnitQuaternion<f32> {
        const MAX_PITCH: f32 = 89f32.to_radians();
        let forward = start * Vector3::z();
        let first = (heading(start), forward.y.atan2(forward.xz().norm()));
        let (yaw, pitch) = self.angles.unwrap_or(first);
        let (mut yaw, mut pitch) = (yaw - radians.x, pitch - radians.y);
        if !(yaw + pitch).is_finite() {
            (yaw, pitch) = first;
        }
        let (yaw, pitch) = (wrapped(yaw), pitch.clamp(-MAX_PITCH, MAX_PITCH));
        self.angles = Some((yaw, pitch));
        look_rotation(yaw, pitch)
    }

    /// How many radians the platform has turned to the left since the last frame.
    pub(crate) fn follow(&mut self, deck: Option<(Deck, f32)>) -> f32 {
        match (std::mem::replace(&mut self.deck, deck), deck) {
            (Some((old, before)), Some((new, now))) if old == new => wrapped(now - before),
            _ => 0.0,
        }
    }

    /// Moves the eyes towards a height for this many seconds, and returns theirs.
    pub(crate) fn raise_eyes(&mut self, to: f32, seconds: f32) -> f32 {
        /// The distance that is left shrinks to 37% in this time.
        const SECONDS: f32 = 0.06;
        let left = self.eye_height.map_or(0.0, |height| height - to);
        *self
            .eye_height
            .insert(to + left * (-seconds / SECONDS).exp())
    }
}

/// How a character stands, on any peer. See [`NetContext::stance`](crate::NetContext::stance).
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct Stance {
    /// Whether it is on the ground.
    pub grounded: bool,
    /// Whether it crouches, by choice or for lack of room.
    pub crouching: bool,
    /// Whether a knock-back keeps it from walking.
    pub staggered: bool,
    /// The network object that it stands on, unless that is a character.
    pub platform: Option<NetId>,
    /// Relative to what it stands on, in metres per second. This is the speed for its legs.
    pub velocity: Vector3<f32>,
    /// Its eyes in the world, facing as its body does, and pitched as it looks.
    pub eyes: Pose,
}

/// The same angle, from -π to π.
pub(crate) fn wrapped(radians: f32) -> f32 {
    if radians.abs() <= PI {
        return radians;
    }
    (radians + PI).rem_euclid(TAU) - PI
}

/// A rotation's yaw, in radians.
pub(crate) fn heading(rotation: UnitQuaternion<f32>) -> f32 {
    let forward = rotation * Vector3::z();
    forward.x.atan2(forward.z)
}

pub(crate) fn look_rotation(yaw: f32, pitch: f32) -> UnitQuaternion<f32> {
    UnitQuaternion::from_axis_angle(&Vector3::y_axis(), yaw)
        * UnitQuaternion::from_axis_angle(&Vector3::x_axis(), -pitch)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_walk_is_brought_into_range() {
        let wild = Look::new(7.0, 9.0).walk(f32::NAN, -5.0).run(true).rounded();
        assert_eq!((wild.right, wild.forward), (0.0, -1.0));
        assert!((wild.yaw.unwrap() - (7.0 - TAU)).abs() < 1e-4);
        assert!((wild.aim().unwrap() - Vector3::y()).norm() < 1e-4);
        assert!(wild.run && !wild.jump && !wild.crouch);
        assert_eq!(wild.rounded(), wild);
        let lost = Look::new(f32::NAN, f32::NAN).walk(0.0, 0.0).rounded();
        assert_eq!(lost.aim(), Some(Vector3::z()));
    }
}
