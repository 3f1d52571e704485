//! An object's recent [poses](super::targets), on the server.

use crate::{api::Pose, physics::ball_index::Ball};
use fyrox_naia_core::Tick;
use std::collections::VecDeque;

struct Step {
    tick: Tick,
    poses: Vec<Pose>,
    /// Metres that the colliders have gone so far: in each step, the one that went furthest.
    travelled: f64,
}

#[derive(Default)]
pub(super) struct ColliderHistory {
    steps: VecDeque<Step>,
    /// Holds the colliders throughout the steps kept.
    bounds: Option<Ball>,
}

impl ColliderHistory {
    pub(super) fn bounds(&self) -> Option<Ball> {
        self.bounds
    }

    /// `colliders` gives each one's pose after `tick`, and its radius. `own` is the object's pose.
    pub(super) fn extend(
        &mut self,
        tick: Tick,
        keep_ticks: u32,
        colliders: impl Iterator<Item = (Pose, f32)>,
        own: Pose,
    ) {
        // It stood still until the tick before, and must not seem to have crept here since.
        if let Some(last) = self.steps.back().filter(|last| last.tick < tick - 1) {
            self.steps.push_back(Step {
                tick: tick - 1,
                poses: last.poses.clone(),
                ..*last
            });
        }
        let mut poses = Vec::new();
        while self
            .steps
            .get(1)
            .is_some_and(|second| second.tick < tick - keep_ticks)
        {
            poses = self
                .steps
                .pop_front()
                .map(|step| step.poses)
                .unwrap_or_default();
        }
        poses.clear();
        let (last, mut size, mut furthest) = (self.steps.back(), 0f32, 0f32);
        for (index, (pose, radius)) in colliders.enumerate() {
            poses.push(pose);
            size = size.max((pose.position - poses[0].position).norm() + radius);
            let before = last.map_or(pose, |last| last.poses[index]);
            furthest = furthest.max((pose.position - before.position).norm());
        }
        let travelled = last.map_or(0.0, |last| last.travelled) + f64::from(furthest);
        let since_oldest = travelled
            - self
                .steps
                .front()
                .map_or(travelled, |first| first.travelled);
        self.bounds = poses.first().map(|first| Ball {
            centre: first.position,
            radius: size + since_oldest as f32,
        });
        poses.push(own);
        self.steps.push_back(Step {
            tick,
            poses,
            travelled,
        });
    }

    /// `None` from the newest step on.
    pub(super) fn pose_at(&self, place: usize, time: f64) -> Option<Pose> {
        let later = self
            .steps
            .partition_point(|step| f64::from(step.tick.0) <= time);
        let to = self.steps.get(later)?;
        let Some(from) = later.checked_sub(1).map(|earlier| &self.steps[earlier]) else {
            return Some(to.poses[place]);
        };
        let fraction = (time - f64::from(from.tick.0)) / to.tick.since(from.tick) as f64;
        Some(from.poses[place].lerp(&to.poses[place], fraction as f32))
    }

    /// The most metres and the most radians that a pose has gone in one tick, after `since`.
    pub(super) fn fastest(&self, place: usize, since: Tick) -> (f32, f32) {
        let (mut metres, mut radians) = (0f32, 0f32);
        for (from, to) in self.steps.iter().zip(self.steps.iter().skip(1)) {
            if to.tick > since {
                let (from, to) = (from.poses[place], to.poses[place]);
                metres = metres.max((to.position - from.position).norm());
                radians = radians.max(from.degrees_to(&to).to_radians());
            }
        }
        (metres, radians)
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use fyrox::core::algebra::Vector3;

    #[test]
    fn bounds_hold_every_collider_at_every_time_kept() {
        const RADII: [f32; 2] = [0.5, 2.0];
        let mut random = fastrand::Rng::with_seed(1);
        let (mut history, mut tick, mut positions) =
            (ColliderHistory::default(), Tick(20), [Vector3::zeros(); 2]);
        for _ in 0..200 {
            tick = tick + random.u32(1..4);
            for position in &mut positions {
                *position += Vector3::from_fn(|_, _| random.f32() - 0.2);
            }
            history.extend(
                tick,
                10,
                positions.map(Pose::from).into_iter().zip(RADII),
                Pose::default(),
            );
            let bounds = history.bounds().unwrap();
            for (collider, radius) in RADII.into_iter().enumerate() {
                let time = f64::from(tick.0) - 0.01 - random.f64() * 10.0;
                let position = history.pose_at(collider, time).unwrap().position;
                assert!((position - bounds.centre).norm() + radius <= bounds.radius + 1e-3);
            }
            assert!(bounds.radius < 20.0 + (positions[0] - positions[1]).norm());
        }
    }
}
