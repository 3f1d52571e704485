//! Getting a capsule out of what it overlaps.

use super::{
    solids::{Capsule, Solids, Touch},
    sweep::{GRAZE, MAX_SLIDES, SKIN, slide, sweep_piece},
};
use rapier3d::math::{Rotation, Vec3};
use std::f32::consts::FRAC_PI_4;

/// How far a trapped character looks for room, in metres.
pub(crate) const ESCAPE_METRES: f32 = 3.0;
/// A smaller gap is an overlap, in metres. A sweep would take it for a hit before long.
const LEAST_GAP: f32 = SKIN - 0.6 * GRAZE;

/// The capsule is buried or crushed, and needs an [`escape`].
#[derive(Debug)]
pub(crate) struct Trapped;

/// Slides the capsule out of each overlap that `counts`, the deepest first, and never through
/// anything else. Returns its feet, and what has pushed it.
pub(super) fn push_out(
    solids: &Solids,
    capsule: Capsule,
    mut feet: Vec3,
    counts: impl Fn(&Touch) -> bool,
) -> Result<(Vec3, Vec<Touch>), Trapped> {
    let deepest = |feet| {
        let overlaps = solids.touches(capsule, feet, LEAST_GAP).filter(&counts);
        overlaps.min_by(|a, b| a.gap.total_cmp(&b.gap))
    };
    let mut pushers = Vec::new();
    while let Some(touch) = deepest(feet) {
        if pushers.len() == MAX_SLIDES {
            if touch.gap < -0.5 * capsule.radius {
                return Err(Trapped);
            }
            break;
        }
        feet = slide(solids, capsule, feet, touch.normal * (SKIN - touch.gap));
        pushers.push(touch);
    }
    Ok((feet, pushers))
}

/// The nearest free place above or beside the capsule that is not behind a wall. `heading` is the
/// side that is tried first, in radians.
pub(crate) fn escape(solids: &Solids, capsule: Capsule, feet: Vec3, heading: f32) -> Option<Vec3> {
    const STRIDE_METRES: f32 = 0.1;
    let probe = Capsule {
        radius: SKIN,
        height: 2.0 * SKIN,
    };
    let middle = feet + Vec3::Y * capsule.height / 2.0;
    let walls: Vec<_> = solids
        .pieces_in(capsule.bounds(feet, ESCAPE_METRES))
        .filter(|piece| piece.touch(capsule, feet).gap >= 0.0)
        .collect();
    let is_free = |motion: &Vec3| {
        let is_hit = |wall| sweep_piece(wall, probe, middle, *motion).is_some();
        solids.touches(capsule, feet + motion, 0.0).next().is_none()
            && !walls.iter().copied().any(is_hit)
    };
    let side = |eighth: u8| Rotation::from_rotation_y(heading + f32::from(eighth) * FRAC_PI_4);
    // A little upwards, to clear a floor that the feet are on.
    let sides = (0..8).map(|eighth| (side(eighth) * Vec3::Z).with_y(0.02));
    let directions: Vec<_> = [Vec3::Y].into_iter().chain(sides).collect();
    (1..=(ESCAPE_METRES / STRIDE_METRES) as u8).find_map(|strides| {
        let distance = f32::from(strides) * STRIDE_METRES;
        let mut motions = directions.iter().map(|direction| direction * distance);
        Some(feet + motions.find(is_free)?)
    })
}
