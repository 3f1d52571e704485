//! Moving a capsule in a straight line until it meets something, and along what it meets.

use super::solids::{Capsule, Piece, Solids, Touch};
use rapier3d::{math::Vec3, parry::bounding_volume::BoundingVolume};

/// The gap that a character keeps from everything, in metres.
pub(crate) const SKIN: f32 = 0.01;
/// A piece is hit only if the path goes this far into the skin, in metres. Otherwise each seam of a
/// floor or a wall, which the path grazes, would be a bump.
pub(super) const GRAZE: f32 = 0.001;
/// A gap is found to within this many metres.
const PRECISION: f32 = 1e-4;
/// The most surfaces that one move follows.
pub(super) const MAX_SLIDES: usize = 6;

pub(super) struct Hit {
    /// The share of the motion that is free.
    pub(super) fraction: f32,
    pub(super) touch: Touch,
}

/// The first piece in the way. One that the capsule overlaps only keeps it from going deeper.
pub(super) fn sweep(solids: &Solids, capsule: Capsule, feet: Vec3, motion: Vec3) -> Option<Hit> {
    let [from, to] = [feet, feet + motion].map(|feet| capsule.bounds(feet, SKIN));
    solids
        .pieces_in(from.merged(&to))
        .filter_map(|piece| sweep_piece(piece, capsule, feet, motion))
        .min_by(|a, b| a.fraction.total_cmp(&b.fraction))
}

pub(super) fn sweep_piece(
    piece: &Piece,
    capsule: Capsule,
    feet: Vec3,
    motion: Vec3,
) -> Option<Hit> {
    const MAX_ITERATIONS: usize = 24;
    let start = piece.touch(capsule, feet);
    // Newton's method. The gap is convex along the path, so a step never goes too far.
    let advance_to = |gap: f32| {
        let (mut fraction, mut touch) = (0.0, start);
        for _ in 0..MAX_ITERATIONS {
            if touch.gap < gap + PRECISION {
                break;
            }
            let closing = -touch.normal.dot(motion);
            if closing * (1.0 - fraction) <= touch.gap - gap {
                return None;
            }
            fraction += (touch.gap - gap) / closing;
            touch = piece.touch(capsule, feet + motion * fraction);
        }
        Some(Hit { fraction, touch })
    };
    advance_to((SKIN - GRAZE).min(start.gap - 2.0 * PRECISION))?;
    advance_to(SKIN)
}

/// Where a motion ends that slides along whatever it meets.
pub(crate) fn slide(solids: &Solids, capsule: Capsule, mut feet: Vec3, mut motion: Vec3) -> Vec3 {
    let mut normals = Vec::new();
    for _ in 0..MAX_SLIDES {
        let allowed = clip(motion, &normals);
        let Some(hit) = sweep(solids, capsule, feet, allowed) else {
            return feet + allowed;
        };
        feet += allowed * hit.fraction;
        motion *= 1.0 - hit.fraction;
        normals.push(hit.touch.normal);
    }
    feet
}

/// How far a motion gets before it meets something.
pub(crate) fn free_motion(solids: &Solids, capsule: Capsule, feet: Vec3, motion: Vec3) -> Vec3 {
    motion * sweep(solids, capsule, feet, motion).map_or(1.0, |hit| hit.fraction)
}

/// The nearest vector that goes into none of these planes: along one, or along the crease of two.
pub(super) fn clip(vector: Vec3, normals: &[Vec3]) -> Vec3 {
    let rounding = 1e-4 * vector.length();
    let is_allowed = |vector: Vec3| normals.iter().all(|it| it.dot(vector) >= -rounding);
    if is_allowed(vector) {
        return vector;
    }
    let mut best = Vec3::ZERO;
    let mut consider = |candidate: Vec3| {
        if candidate.length_squared() > best.length_squared() && is_allowed(candidate) {
            best = candidate;
        }
    };
    for (index, normal) in normals.iter().enumerate() {
        consider(vector - *normal * normal.dot(vector));
        for other in &normals[..index] {
            let crease = normal.cross(*other).normalize_or_zero();
            consider(crease * crease.dot(vector));
        }
    }
    best
}
