//! Walking and falling: what counts as ground, and how a capsule follows slopes and stairs.
//!
//! A walk is a level motion that is tilted onto the ground, and clipped by walls as seen from above.
//! Where a low wall stops it, it is tried again from a step higher. The capsule's round end then rests
//! on the step's edge, which counts as ground, so it rolls up and down stairs with no jump.

use super::{
    solids::{Capsule, Solids, Touch},
    sweep::{GRAZE, MAX_SLIDES, SKIN, clip, free_motion, sweep},
};
use rapier3d::math::Vec3;

/// What is nearer than this, in metres, can hold a character up.
const FOOTING_GAP: f32 = SKIN + 1.5 * GRAZE;
/// A step may be this much over its limit, in metres, so that one of exactly that height is climbed.
const STEP_SLACK: f32 = 0.005;

/// What a character stands on.
#[derive(Clone, Copy, Debug)]
pub(super) struct Footing {
    pub(super) obstacle: usize,
    /// Of the plane that a walk from here follows.
    normal: Vec3,
    /// Of the point of contact, in the world.
    height: f32,
}

/// The end of a level motion.
pub(super) struct Glide {
    pub(super) feet: Vec3,
    /// What was in the way, each with a level normal.
    pub(super) walls: Vec<Touch>,
}

/// The world as one character meets it.
pub(super) struct Space<'a> {
    pub(super) solids: &'a Solids,
    pub(super) capsule: Capsule,
    /// The cosine of the steepest slope that is ground.
    pub(super) least_up: f32,
    /// In metres.
    pub(super) step_height: f32,
}

impl Space<'_> {
    pub(super) fn is_walkable(&self, normal: Vec3) -> bool {
        normal.y >= self.least_up
    }

    /// The ground under a capsule: a gentle slope, a step's edge, or the crease between steep faces.
    pub(super) fn footing(&self, feet: Vec3) -> Option<Footing> {
        let touches: Vec<_> = self
            .solids
            .touches(self.capsule, feet, FOOTING_GAP)
            .collect();
        let flattest = touches
            .iter()
            .max_by(|a, b| a.normal.y.total_cmp(&b.normal.y))?;
        let on = |touch: &Touch, normal| Footing {
            obstacle: touch.obstacle,
            normal,
            height: touch.point.y,
        };
        if self.is_walkable(flattest.normal) {
            return Some(on(flattest, flattest.normal));
        }
        if let Some(edge) = touches.iter().find(|touch| self.is_step(touch)) {
            return Some(on(edge, Vec3::Y));
        }
        let normals: Vec<_> = touches.iter().map(|touch| touch.normal).collect();
        // The length is the sine of the slope down which it would slide.
        let slip = clip(Vec3::NEG_Y, &normals).length_squared();
        (slip < 1.0 - self.least_up.powi(2)).then(|| on(flattest, Vec3::Y))
    }

    /// Whether a touch is on an edge that has ground before it and behind it, at most a step apart.
    /// Both are looked for at several distances, since an edge may be bevelled, or a thin rail.
    fn is_step(&self, touch: &Touch) -> bool {
        /// The top of a round or leaning edge may be this far below the touch, in metres.
        const DIP: f32 = 0.03;
        let outward = touch.normal.with_y(0.0).normalize_or_zero();
        let ground = |metres: f32, from: f32, to: f32| {
            let start = (touch.point + outward * metres).with_y(from);
            let (height, normal) = self.solids.surface_below(start, (from - to).max(0.0))?;
            self.is_walkable(normal).then_some(height)
        };
        let (edge, step) = (touch.point.y, self.step_height + STEP_SLACK);
        let has_top = |floor: f32| {
            let mut insets = [0.005, 0.03, 0.1, 0.2].into_iter();
            insets.any(|inset| ground(-inset, floor + step, edge - DIP).is_some())
        };
        let mut floors = [0.02, 0.1, self.capsule.radius]
            .into_iter()
            .filter_map(|outset| ground(outset, edge, edge - step));
        touch.normal.y > 0.01 && floors.any(has_top)
    }

    /// Moves by a level `motion`, up and down the slopes that are ground, and along all else.
    pub(super) fn glide(&self, mut feet: Vec3, mut motion: Vec3, mut slope: Vec3) -> Glide {
        let mut walls: Vec<Touch> = Vec::new();
        for _ in 0..MAX_SLIDES {
            let normals: Vec<_> = walls.iter().map(|it| from_above(it, slope)).collect();
            let level = clip(motion, &normals);
            let tilted = level.with_y(level.dot(gradient(slope)));
            let Some(hit) = sweep(self.solids, self.capsule, feet, tilted) else {
                feet += tilted;
                break;
            };
            feet += tilted * hit.fraction;
            motion *= 1.0 - hit.fraction;
            if self.is_walkable(hit.touch.normal) {
                slope = hit.touch.normal;
            } else {
                walls.push(hit.touch);
            }
        }
        for wall in &mut walls {
            wall.normal = from_above(wall, slope);
        }
        Glide { feet, walls }
    }

    /// As [`glide`](Self::glide) from the ground, and up a step if that gets further.
    pub(super) fn walk(&self, feet: Vec3, motion: Vec3, footing: Option<Footing>) -> Glide {
        let plain = self.glide(feet, motion, footing.map_or(Vec3::Y, |it| it.normal));
        let highest = footing.map_or(feet.y, |it| it.height) + self.step_height + STEP_SLACK;
        let Some(wall) = plain.walls.iter().find(|wall| wall.point.y <= highest) else {
            return plain;
        };
        let progress = |to: Vec3| (feet - to).dot(wall.normal);
        let enough = progress(plain.feet).midpoint(progress(feet + motion));
        // The lower try fits under a lintel.
        for share in [1.0, 0.4] {
            let up = Vec3::Y * (self.step_height + STEP_SLACK) * share;
            let lift = free_motion(self.solids, self.capsule, feet, up);
            let over = self.glide(feet + lift, motion, Vec3::Y);
            if let (landed, Some(footing)) = self.descend(over.feet, lift.y + SKIN)
                && footing.height <= highest
                && progress(landed) > enough
            {
                let walls = over.walls;
                return Glide {
                    feet: landed,
                    walls,
                };
            }
        }
        plain
    }

    /// Drops by at most this many metres, sliding down what is steep, until there is ground.
    pub(super) fn descend(&self, mut feet: Vec3, metres: f32) -> (Vec3, Option<Footing>) {
        let (mut motion, mut normals) = (Vec3::NEG_Y * metres, Vec::new());
        for _ in 0..MAX_SLIDES {
            let allowed = clip(motion, &normals);
            let Some(hit) = sweep(self.solids, self.capsule, feet, allowed) else {
                feet += allowed;
                break;
            };
            feet += allowed * hit.fraction;
            if let Some(footing) = self.footing(feet) {
                return (feet, Some(footing));
            }
            motion *= 1.0 - hit.fraction;
            normals.push(hit.touch.normal);
        }
        (feet, self.footing(feet))
    }
}

/// How much a plane rises for a metre along X and along Z.
fn gradient(normal: Vec3) -> Vec3 {
    /// A smaller gradient is rounding, and would make a level floor drift.
    const LEAST: f32 = 2e-3;
    let gradient = -normal.with_y(0.0) / normal.y;
    if gradient.length() < LEAST {
        Vec3::ZERO
    } else {
        gradient
    }
}

/// The level normal of the line in which a wall meets a slope.
fn from_above(wall: &Touch, slope: Vec3) -> Vec3 {
    (wall.normal.with_y(0.0) + gradient(slope) * wall.normal.y).normalize_or_zero()
}
