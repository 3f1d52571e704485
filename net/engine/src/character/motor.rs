//! One tick of a character: from what it wants and what is around it to where it is.

use super::{
    overlap::{Trapped, push_out},
    solids::{Capsule, Solids, Touch},
    space::{Footing, Space},
    sweep::{SKIN, clip, slide, sweep},
};
use rapier3d::math::Vec3;

/// In metres per second. It bounds the work of one tick.
const MAX_SPEED: f32 = 200.0;
/// A character on the ground that is given more upward speed, in metres per second, leaves it.
const LAUNCH_SPEED: f32 = 0.1;

/// A character's settings, in metres, seconds, kilograms and newtons.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Tuning {
    pub(crate) standing: Capsule,
    pub(crate) crouch_height: f32,
    pub(crate) acceleration: f32,
    pub(crate) air_acceleration: f32,
    /// Downwards.
    pub(crate) gravity: f32,
    pub(crate) max_fall_speed: f32,
    pub(crate) jump_height: f32,
    pub(crate) coyote_ticks: u16,
    pub(crate) buffer_ticks: u16,
    pub(crate) max_slope_radians: f32,
    pub(crate) step_height: f32,
    pub(crate) snap_distance: f32,
    pub(crate) crouch_speed: f32,
    pub(crate) mass: f32,
    pub(crate) push_force: f32,
    pub(crate) tick_seconds: f32,
}

impl Tuning {
    pub(crate) fn capsule(&self, crouching: bool) -> Capsule {
        if crouching {
            let height = self.crouch_height.min(self.standing.height);
            self.standing.with_height(height)
        } else {
            self.standing
        }
    }
}

/// What a character wants in one tick.
#[derive(Clone, Copy, Debug, Default)]
pub(crate) struct Intent {
    /// Level, and at most of unit length.
    pub(crate) direction: Vec3,
    /// Unless it crouches, in metres per second.
    pub(crate) speed: f32,
    pub(crate) jump: bool,
    pub(crate) crouch: bool,
}

/// All that a character remembers besides its pose and velocity.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub(crate) struct Gait {
    pub(crate) grounded: bool,
    pub(crate) crouching: bool,
    /// A jump needs a new press.
    pub(crate) jump_held: bool,
    /// For how much longer it may jump though it has left the ground.
    pub(crate) coyote_ticks: u16,
    /// For how much longer a press waits for the ground.
    pub(crate) buffer_ticks: u16,
    /// For how much longer a knock-back keeps it from walking.
    pub(crate) stagger_ticks: u16,
}

/// A character in motion.
#[derive(Clone, Copy, Debug, Default)]
pub(crate) struct Motor {
    pub(crate) feet: Vec3,
    /// Relative to its platform. On the ground it is level, even on a slope.
    pub(crate) velocity: Vec3,
    pub(crate) gait: Gait,
}

/// What a tick means for the obstacles.
#[derive(Debug, Default)]
pub(crate) struct Outcome {
    /// The obstacle that the character stands on.
    pub(crate) ground: Option<usize>,
    /// Obstacles, each with a change to its velocity.
    pub(crate) pushes: Vec<(usize, Vec3)>,
}

impl Motor {
    /// How far from its capsule the next tick can reach, in metres.
    pub(crate) fn reach(&self, tuning: &Tuning, intent: &Intent) -> f32 {
        let jump = (2.0 * tuning.gravity.abs() * tuning.jump_height).sqrt();
        let speed = self.velocity.length() + intent.speed.max(tuning.crouch_speed) + jump;
        let probes = tuning.step_height.max(tuning.snap_distance);
        speed.min(MAX_SPEED) * tuning.tick_seconds + probes + tuning.standing.radius
    }

    pub(crate) fn tick(
        &mut self,
        tuning: &Tuning,
        intent: &Intent,
        solids: &Solids,
    ) -> Result<Outcome, Trapped> {
        let mut outcome = Outcome::default();
        let mut space = Space {
            solids,
            capsule: tuning.capsule(self.gait.crouching),
            // So that a slope of exactly the limit is ground.
            least_up: tuning.max_slope_radians.cos() - 1e-3,
            step_height: tuning.step_height,
        };
        self.give_way(tuning, &space, &mut outcome)?;
        self.crouch(tuning, intent, &space);
        space.capsule = tuning.capsule(self.gait.crouching);
        self.accelerate(tuning, intent);
        self.jump(tuning, intent);
        self.velocity = self.velocity.clamp_length_max(MAX_SPEED);
        let (footing, walls) = if self.gait.grounded {
            self.walk(tuning, &space)
        } else {
            self.fly(tuning, &space)
        };
        self.gait.grounded = footing.is_some();
        if self.gait.grounded {
            self.velocity.y = 0.0;
            self.gait.coyote_ticks = tuning.coyote_ticks;
        }
        outcome.ground = footing.map(|footing| footing.obstacle);
        self.meet_walls(tuning, solids, &walls, &mut outcome);
        Ok(outcome)
    }

    /// Gets out of what has moved into it. A lighter body is left for physics to move.
    fn give_way(
        &mut self,
        tuning: &Tuning,
        space: &Space,
        outcome: &mut Outcome,
    ) -> Result<(), Trapped> {
        let solids = space.solids;
        let counts = |touch: &Touch| {
            let mass = solids.obstacle(touch.obstacle).mass;
            mass.is_none_or(|mass| mass > tuning.mass) || space.is_walkable(touch.normal)
        };
        let pushers;
        (self.feet, pushers) = push_out(solids, space.capsule, self.feet, counts)?;
        for touch in pushers {
            let obstacle = solids.obstacle(touch.obstacle);
            if space.is_walkable(touch.normal) {
                // A floor that rises faster than a jump has caught up with it.
                let rise = (SKIN - touch.gap) / tuning.tick_seconds;
                if !self.gait.grounded && self.velocity.y < rise.max(obstacle.velocity.y) {
                    self.velocity.y = self.velocity.y.min(0.0);
                }
            } else if let Some(mass) = obstacle.mass
                && !outcome.has_pushed(touch.obstacle)
            {
                // An inelastic collision.
                let normal = touch.normal.with_y(0.0).normalize_or_zero();
                let closing = normal * (obstacle.velocity - self.velocity).dot(normal).max(0.0);
                let share = mass / (mass + tuning.mass);
                self.velocity += closing * share;
                let recoil = closing * (share - 1.0);
                outcome.pushes.push((touch.obstacle, recoil));
            }
        }
        Ok(())
    }

    /// It stands up only where there is room.
    fn crouch(&mut self, tuning: &Tuning, intent: &Intent, space: &Space) {
        let growth = Vec3::Y * (tuning.standing.height - space.capsule.height);
        let is_cramped = || sweep(space.solids, space.capsule, self.feet, growth).is_some();
        self.gait.crouching = intent.crouch || (self.gait.crouching && is_cramped());
    }

    fn accelerate(&mut self, tuning: &Tuning, intent: &Intent) {
        let gait = &mut self.gait;
        let speed = if gait.crouching {
            tuning.crouch_speed
        } else {
            intent.speed
        };
        let (level, wanted) = (self.velocity.with_y(0.0), intent.direction * speed);
        let in_air = tuning.air_acceleration * tuning.tick_seconds;
        let level = match (gait.grounded, gait.stagger_ticks > 0) {
            (true, false) => level.move_towards(wanted, tuning.acceleration * tuning.tick_seconds),
            (true, true) => level.move_towards(Vec3::ZERO, in_air),
            // It steers, and keeps the speed that a platform or a knock has given it.
            (false, false) => (level + intent.direction * in_air)
                .clamp_length_max(level.length().max(wanted.length())),
            (false, true) => level,
        };
        self.velocity = level.with_y(self.velocity.y);
        gait.stagger_ticks = gait.stagger_ticks.saturating_sub(1);
    }

    fn jump(&mut self, tuning: &Tuning, intent: &Intent) {
        let gait = &mut self.gait;
        let pressed = intent.jump && !gait.jump_held;
        gait.jump_held = intent.jump;
        if gait.grounded && self.velocity.y > LAUNCH_SPEED {
            (gait.grounded, gait.coyote_ticks) = (false, 0);
        }
        let may_jump = (gait.grounded || gait.coyote_ticks > 0)
            && gait.stagger_ticks == 0
            && tuning.jump_height > 0.0;
        if may_jump && (pressed || gait.buffer_ticks > 0) {
            let speed = (2.0 * tuning.gravity.max(0.0) * tuning.jump_height).sqrt();
            self.velocity.y = self.velocity.y.max(speed);
            (gait.grounded, gait.coyote_ticks, gait.buffer_ticks) = (false, 0, 0);
        } else if pressed {
            gait.buffer_ticks = tuning.buffer_ticks;
        } else {
            gait.buffer_ticks = gait.buffer_ticks.saturating_sub(1);
        }
        if !gait.grounded {
            gait.coyote_ticks = gait.coyote_ticks.saturating_sub(1);
        }
    }

    /// In strides that are short enough to meet each stair.
    fn walk(&mut self, tuning: &Tuning, space: &Space) -> (Option<Footing>, Vec<Touch>) {
        const MAX_STRIDES: f32 = 16.0;
        self.velocity.y = 0.0;
        let motion = self.velocity * tuning.tick_seconds;
        let strides = (3.0 * motion.length() / space.capsule.radius).ceil();
        let strides = strides.clamp(1.0, MAX_STRIDES);
        let (mut footing, mut walls) = (space.footing(self.feet), Vec::new());
        for _ in 0..strides as usize {
            let glide = space.walk(self.feet, motion / strides, footing);
            walls.extend(glide.walls);
            let snapped;
            (snapped, footing) = space.descend(glide.feet, tuning.snap_distance.max(SKIN));
            self.feet = if footing.is_some() {
                snapped
            } else {
                glide.feet
            };
        }
        (footing, walls)
    }

    /// Rising and falling are apart from the level motion, so that steering climbs no steep slope.
    fn fly(&mut self, tuning: &Tuning, space: &Space) -> (Option<Footing>, Vec<Touch>) {
        let (seconds, before) = (tuning.tick_seconds, self.velocity.y);
        let fastest_fall = before.min(-tuning.max_fall_speed);
        self.velocity.y = (before - tuning.gravity * seconds).max(fastest_fall);
        let rise = before.midpoint(self.velocity.y) * seconds;
        if rise > 0.0 {
            let risen = slide(space.solids, space.capsule, self.feet, Vec3::Y * rise);
            if risen.y - self.feet.y < rise / 2.0 {
                self.velocity.y = self.velocity.y.min(0.0);
            }
            self.feet = risen;
        }
        let glide = space.glide(self.feet, self.velocity.with_y(0.0) * seconds, Vec3::Y);
        self.feet = glide.feet;
        let mut footing = None;
        if rise <= 0.0 {
            (self.feet, footing) = space.descend(self.feet, -rise);
        }
        (footing, glide.walls)
    }

    /// Pushes the walls that are loose, and loses the speed at which it would still go into any.
    fn meet_walls(
        &mut self,
        tuning: &Tuning,
        solids: &Solids,
        walls: &[Touch],
        outcome: &mut Outcome,
    ) {
        // It keeps up with a wall that moves away, or it would follow in fits and starts.
        let mut following = Vec3::ZERO;
        for wall in walls {
            let (obstacle, inward) = (solids.obstacle(wall.obstacle), -wall.normal);
            let (own, mut theirs) = (self.velocity.dot(inward), obstacle.velocity.dot(inward));
            if let Some(mass) = obstacle.mass
                && own > theirs
                && outcome.ground != Some(wall.obstacle)
                && !outcome.has_pushed(wall.obstacle)
            {
                let gain = (own - theirs).min(tuning.push_force * tuning.tick_seconds / mass);
                outcome.pushes.push((wall.obstacle, inward * gain));
                theirs += gain;
            }
            if theirs.min(own) > following.length() {
                following = inward * theirs.min(own);
            }
        }
        let normals: Vec<_> = walls.iter().map(|wall| wall.normal).collect();
        let level = following + clip(self.velocity.with_y(0.0) - following, &normals);
        self.velocity = level.with_y(self.velocity.y);
    }
}

impl Outcome {
    fn has_pushed(&self, obstacle: usize) -> bool {
        self.pushes.iter().any(|(pushed, _)| *pushed == obstacle)
    }
}
