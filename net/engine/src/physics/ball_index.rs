//! A spatial index of balls that move all the time and may never be searched.
//!
//! Moving a ball only puts it on a list, which each search goes through. Once the searches have spent
//! on that list what a new tree costs, the tree is built again and the list emptied. So a match with few
//! casts builds no tree, and one with many, or with much at rest, searches in logarithmic time.

use super::sweep::Sweep;
use crate::api::NetId;
use fyrox::{core::algebra::Vector3, fxhash::FxBuildHasher};
use indexmap::IndexMap;
use rapier3d::{
    geometry::{Aabb, Ray},
    parry::partitioning::{Bvh, BvhBuildStrategy, BvhNode},
};

/// Putting a ball into a new tree takes about as long as testing this many.
const BUILD_COST: usize = 32;
/// In metres. A ball that reaches further stays on the list, since parry's sums would overflow.
const TREE_REACH: f32 = 1e7;

#[derive(Clone, Copy)]
pub(crate) struct Ball {
    pub(crate) centre: Vector3<f32>,
    pub(crate) radius: f32,
}

#[derive(Default)]
pub(crate) struct BallIndex {
    /// Those that the tree has, as it has them.
    settled: IndexMap<NetId, Ball, FxBuildHasher>,
    moved: IndexMap<NetId, Ball, FxBuildHasher>,
    tree: Bvh,
    /// The tree's leaves, some of which have since moved or gone.
    leaves: Vec<NetId>,
    /// Tests of moved balls since the tree was built.
    spent: usize,
}

impl BallIndex {
    pub(crate) fn set(&mut self, id: NetId, ball: Ball) {
        if self.moved.insert(id, ball).is_none() {
            self.settled.swap_remove(&id);
        }
    }

    pub(crate) fn remove(&mut self, id: NetId) {
        self.settled.swap_remove(&id);
        self.moved.swap_remove(&id);
    }

    /// Those that the sweep meets, or passes within `margin` metres of.
    pub(crate) fn along(&mut self, sweep: &Sweep, margin: f32) -> Vec<NetId> {
        self.spent += self.moved.len();
        if self.spent > BUILD_COST * (self.settled.len() + self.moved.len()) {
            self.build();
        }
        let ray = Ray::new(sweep.start.position.into(), sweep.direction.into());
        let mut reach = Vector3::repeat(sweep.radius + margin);
        if sweep.is_2d {
            reach.z = 2.0 * TREE_REACH;
        }
        let is_in_way = |node: &BvhNode| {
            let bounds = node.aabb().add_half_extents(reach.into());
            let span = bounds.clip_ray_parameters(&ray);
            span.is_some_and(|(entry, _)| entry <= sweep.length)
        };
        let in_tree = self.tree.leaves(is_in_way);
        let settled = in_tree.filter_map(|leaf| {
            let id = self.leaves.get(leaf as usize)?;
            self.settled.get_key_value(id)
        });
        settled
            .chain(&self.moved)
            .filter(|(_, ball)| sweep.gap_to_ball(ball.centre, ball.radius) <= margin)
            .map(|(id, _)| *id)
            .collect()
    }

    fn build(&mut self) {
        self.moved.retain(|id, ball| {
            let fits = ball.centre.norm() + ball.radius.abs() < TREE_REACH;
            if fits {
                self.settled.insert(*id, *ball);
            }
            !fits
        });
        let boxes = self.settled.values().map(|ball| {
            // To the metre, since parry divides by the distance between centres.
            let centre = ball.centre.map(f32::round);
            let half = Vector3::repeat(ball.radius.abs().ceil() + 0.5);
            Aabb::from_half_extents(centre.into(), half.into())
        });
        self.tree = Bvh::from_iter(BvhBuildStrategy::Binned, boxes.enumerate());
        self.leaves = self.settled.keys().copied().collect();
        self.spent = 0;
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::api::{Cast, Pose};
    use std::collections::BTreeMap;

    #[test]
    fn it_finds_what_a_plain_search_finds() {
        let mut random = fastrand::Rng::with_seed(1);
        let (mut index, mut all) = (BallIndex::default(), BTreeMap::new());
        let (mut found, mut most_in_tree) = (0, 0);
        for round in 0..5000 {
            let [centre, origin, direction] =
                [(); 3].map(|()| Vector3::from_fn(|_, _| random.f32() * 60.0 - 30.0));
            let id = NetId(random.u32(1..2 + round / 20));
            if random.u8(..4) == 0 {
                index.remove(id);
                all.remove(&id);
            } else {
                let radius = [f32::NAN, 1e30, 0.0].get(random.usize(..60)).copied();
                let radius = radius.unwrap_or(random.f32() * 5.0);
                index.set(id, Ball { centre, radius });
                all.insert(id, Ball { centre, radius });
            }
            let mut cast = Cast::ray(origin, direction, [0.0, 30.0][random.usize(..2)]);
            cast.is_2d = random.bool();
            let sweep = Sweep::new(&cast, Pose::default()).unwrap();
            let mut met = index.along(&sweep, 0.5);
            met.sort();
            let due = all
                .iter()
                .filter(|(_, ball)| sweep.gap_to_ball(ball.centre, ball.radius) <= 0.5);
            assert_eq!(met, due.map(|(id, _)| *id).collect::<Vec<_>>());
            found += met.len();
            most_in_tree = most_in_tree.max(index.settled.len());
        }
        assert!(found > 1000 && most_in_tree > 100);
    }
}
