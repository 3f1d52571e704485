//! Whether two states of an object differ by more than their precision explains.

use super::{
    character::CharacterState,
    motion::{self, PosePart},
    part::{Part, PartKind, State},
};
use crate::api::{Pose, components::DEFAULT_DEGREES};
use fyrox_naia_core::state::{LaneKind, quantise};

/// Two peers that each round to the nearest step can be one step apart on every axis.
const ROUNDING_STEPS: f32 = 2.0;
/// A moving body may be off by this many seconds of its travel. Its heading is known only to the
/// rotation's precision, so without this it would be corrected on every update.
const TRAVEL_SECONDS: f32 = 0.001;
const VELOCITY_SHARE: f32 = 0.01;

impl Part {
    /// Both values as text, if they differ. `speed` is the object's, in metres per second.
    /// Animations run on frame time, not on ticks, so they never count as differing.
    pub(crate) fn difference(
        &self,
        ours: &State,
        theirs: &State,
        speed: f32,
    ) -> Option<(String, String)> {
        fn both<T: std::fmt::Debug>(a: T, b: T) -> (String, String) {
            (format!("{a:?}"), format!("{b:?}"))
        }
        let (a, b) = (
            &ours.lanes[self.lanes.clone()],
            &theirs.lanes[self.lanes.clone()],
        );
        if a.is_empty() {
            let (a, b) = self
                .slot
                .map(|slot| (&ours.slots[slot], &theirs.slots[slot]))?;
            return (a != b).then(|| both(a, b));
        }
        if a == b {
            return None;
        }
        match &self.kind {
            PartKind::Pose(part) => {
                let (p, q) = (part.pose(a, Pose::default()), part.pose(b, Pose::default()));
                let slack = part.precision * ROUNDING_STEPS;
                if PosePart::teleports(a) != PosePart::teleports(b) {
                    Some((
                        format!("teleport {}", PosePart::teleports(a)),
                        format!("teleport {}", PosePart::teleports(b)),
                    ))
                } else if (p.position - q.position).norm() > slack + speed * TRAVEL_SECONDS {
                    Some(both(p.position.as_slice(), q.position.as_slice()))
                } else if p.degrees_to(&q) > part.degrees * ROUNDING_STEPS {
                    Some(both(
                        p.rotation.coords.as_slice(),
                        q.rotation.coords.as_slice(),
                    ))
                } else {
                    let (p, q) = part.scale(a).zip(part.scale(b))?;
                    ((p - q).norm() > slack).then(|| both(p.as_slice(), q.as_slice()))
                }
            }
            PartKind::Velocity(part) => {
                let (p, q) = (part.velocity(a), part.velocity(b));
                [(p.linear, q.linear), (p.angular, q.angular)]
                    .into_iter()
                    .find(|(p, q)| {
                        (p - q).norm() > part.precision * ROUNDING_STEPS + q.norm() * VELOCITY_SHARE
                    })
                    .map(|(p, q)| both(p.as_slice(), q.as_slice()))
            }
            PartKind::Character(_) => CharacterState::differ(a, b)
                .then(|| both(CharacterState::from_lanes(a), CharacterState::from_lanes(b))),
            PartKind::Field(field) => match field.lane_kinds().first()? {
                LaneKind::Discrete => Some(both(a, b)),
                LaneKind::Smooth => {
                    let numbers = |lanes: &[i32]| -> Vec<f32> {
                        lanes
                            .iter()
                            .map(|lane| quantise::unscalar(*lane, field.precision))
                            .collect()
                    };
                    a.iter()
                        .zip(b)
                        .any(|(a, b)| a.abs_diff(*b) > 1)
                        .then(|| both(numbers(a), numbers(b)))
                }
                LaneKind::Rotation => {
                    let [p, q] = [a, b].map(|lanes| {
                        Pose::new(Default::default(), motion::rotation(lanes, DEFAULT_DEGREES))
                    });
                    (p.degrees_to(&q) > DEFAULT_DEGREES * ROUNDING_STEPS)
                        .then(|| both(p.rotation, q.rotation))
                }
            },
            PartKind::Switches => Some(both(a, b)),
            PartKind::Animation(_) | PartKind::Machine(_) | PartKind::Custom(_) => None,
        }
    }
}
