//! Poses and velocities as lanes.

use crate::{api::Pose, physics::body::Velocity};
use fyrox::{
    core::algebra::{Quaternion, UnitQuaternion, Vector3},
    scene::node::Node,
};
use fyrox_naia_core::state::{LaneKind, quantise};

/// Lanes: the count of teleports, then position, rotation and scale, where observed.
pub(crate) struct PosePart {
    /// Among the object's motions.
    pub(crate) motion: usize,
    pub(crate) position: bool,
    pub(crate) rotation: bool,
    pub(crate) scale: bool,
    pub(crate) precision: f32,
    pub(crate) degrees: f32,
    /// `None` to interpolate.
    pub(crate) extrapolation_seconds: Option<f32>,
}

impl PosePart {
    pub(crate) fn lane_kinds(&self) -> Vec<LaneKind> {
        let mut kinds = vec![LaneKind::Discrete];
        kinds.resize(self.rotation_at(), LaneKind::Smooth);
        kinds.resize(self.scale_at(), LaneKind::Rotation);
        kinds.resize(
            self.scale_at() + 3 * usize::from(self.scale),
            LaneKind::Smooth,
        );
        kinds
    }

    fn rotation_at(&self) -> usize {
        1 + 3 * usize::from(self.position)
    }

    fn scale_at(&self) -> usize {
        self.rotation_at() + 4 * usize::from(self.rotation)
    }

    pub(crate) fn teleports(lanes: &[i32]) -> i32 {
        lanes[0]
    }

    /// `None` if a value is NaN or out of range; its lanes then keep the last good one.
    pub(crate) fn read(&self, node: &Node, teleports: i32, lanes: &mut [i32]) -> Option<()> {
        let transform = node.local_transform();
        lanes[0] = teleports;
        if self.position {
            read_vector(transform.position(), self.precision, &mut lanes[1..])?;
        }
        if self.rotation {
            read_rotation(
                transform.rotation(),
                self.degrees,
                &mut lanes[self.rotation_at()..],
            )?;
        }
        if self.scale {
            read_vector(
                transform.scale(),
                self.precision,
                &mut lanes[self.scale_at()..],
            )?;
        }
        Some(())
    }

    /// The pose in `lanes`, with whatever is not observed taken from `rest`.
    pub(crate) fn pose(&self, lanes: &[i32], mut rest: Pose) -> Pose {
        if self.position {
            rest.position = vector(&lanes[1..], self.precision);
        }
        if self.rotation {
            rest.rotation = rotation(&lanes[self.rotation_at()..], self.degrees);
        }
        rest
    }

    pub(crate) fn scale(&self, lanes: &[i32]) -> Option<Vector3<f32>> {
        self.scale
            .then(|| vector(&lanes[self.scale_at()..], self.precision))
    }

    pub(crate) fn write_scale(&self, node: &mut Node, from: &[i32], to: &[i32], fraction: f32) {
        if let Some((from, to)) = self.scale(from).zip(self.scale(to)) {
            // A flip is a step: blended, it would pass through a scale of zero.
            let flips = from.component_mul(&to).min() < 0.0;
            let fraction = fraction.min(1.0);
            let scale = from.lerp(&to, if flips { fraction.floor() } else { fraction });
            if **node.local_transform().scale() != scale {
                node.local_transform_mut().set_scale(scale);
            }
        }
    }
}

/// Lanes: linear, then angular velocity.
pub(crate) struct VelocityPart {
    pub(crate) motion: usize,
    pub(crate) precision: f32,
}

impl VelocityPart {
    pub(crate) const LANES: usize = 6;

    pub(crate) fn read(&self, velocity: Velocity, lanes: &mut [i32]) -> Option<()> {
        read_vector(&velocity.linear, self.precision, lanes)?;
        read_vector(&velocity.angular, self.precision, &mut lanes[3..])
    }

    pub(crate) fn velocity(&self, lanes: &[i32]) -> Velocity {
        Velocity {
            linear: vector(lanes, self.precision),
            angular: vector(&lanes[3..], self.precision),
        }
    }
}

fn read_vector(vector: &Vector3<f32>, precision: f32, lanes: &mut [i32]) -> Option<()> {
    let [x, y, z] = [vector.x, vector.y, vector.z].map(|value| quantise::scalar(value, precision));
    lanes[..3].copy_from_slice(&[x?, y?, z?]);
    Some(())
}

fn vector(lanes: &[i32], precision: f32) -> Vector3<f32> {
    [lanes[0], lanes[1], lanes[2]]
        .map(|lane| quantise::unscalar(lane, precision))
        .into()
}

pub(super) fn read_rotation(
    q: &UnitQuaternion<f32>,
    degrees: f32,
    lanes: &mut [i32],
) -> Option<()> {
    let lanes = lanes.first_chunk_mut()?;
    *lanes = quantise::rotation([q.i, q.j, q.k, q.w], degrees, *lanes)?;
    Some(())
}

pub(super) fn rotation(lanes: &[i32], degrees: f32) -> UnitQuaternion<f32> {
    let [i, j, k, w] = quantise::unrotation([lanes[0], lanes[1], lanes[2], lanes[3]], degrees);
    UnitQuaternion::new_unchecked(Quaternion::new(w, i, j, k))
}
