//! Where players start.

use crate::api::{Pose, SpawnPoint};
use fyrox::{
    core::{algebra::Vector3, pool::Handle},
    scene::{graph::Graph, node::Node},
};

/// When every point is taken, players start above each other, at most this far apart.
const MAX_STACK_METRES: f32 = 8.0;
/// Points this close are one that was pasted and never moved.
const SAME_PLACE_METRES: f32 = 0.01;

#[derive(Default)]
pub(crate) struct SpawnPoints {
    nodes: Vec<Handle<Node>>,
    /// In metres: the level's setting, and the least room that a player needs.
    clearance: f32,
    stack_spacing: f32,
}

impl SpawnPoints {
    pub(super) fn new(graph: &Graph, active: &[Handle<Node>], clearance: f32) -> Self {
        let nodes: Vec<_> = active
            .iter()
            .copied()
            .filter(|node| graph[*node].has_script::<SpawnPoint>())
            .collect();
        let positions: Vec<_> = nodes
            .iter()
            .map(|node| Pose::world(graph, *node).position)
            .collect();
        // Half the least distance between two points is the room that the level's maker gives a player.
        let mut stack_spacing = MAX_STACK_METRES;
        for (index, a) in positions.iter().enumerate() {
            for distance in positions[..index].iter().map(|b| (a - b).norm()) {
                if distance > SAME_PLACE_METRES {
                    stack_spacing = stack_spacing.min(distance / 2.0);
                }
            }
        }
        Self {
            nodes,
            clearance,
            stack_spacing,
        }
    }

    /// The first point that is clear of `taken`, or else the emptiest, or a pose above that.
    pub(crate) fn free(&self, graph: &Graph, taken: &[Vector3<f32>]) -> Pose {
        let room = |pose: &Pose| {
            let distances = taken.iter().map(|other| (other - pose.position).norm());
            distances.fold(f32::MAX, f32::min)
        };
        let (mut best, mut best_room) = (Pose::default(), -1.0);
        let enough = self.clearance.max(self.stack_spacing);
        for pose in self.nodes.iter().map(|node| Pose::world(graph, *node)) {
            // In a crowd most points are ruled out by the first few who are near them.
            let is_near = |other: &Vector3<f32>| (other - pose.position).norm() <= best_room;
            if best_room < enough && !taken.iter().any(is_near) {
                (best, best_room) = (pose, room(&pose));
            }
        }
        // Each of `taken` can be in the way twice. The bound is for heights at which a step is lost.
        for _ in 0..=2 * taken.len() {
            if room(&best) >= self.stack_spacing {
                break;
            }
            best.position.y += self.stack_spacing;
        }
        best
    }
}
