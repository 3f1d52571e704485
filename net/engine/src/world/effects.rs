//! Cosmetic prefabs, played once for each player.

use super::{Phase, Stage};
use crate::{
    NetId, Pose, Tick, To,
    protocol::{Down, PackedPose},
};
use fyrox::{core::pool::Handle, resource::model::ModelResourceExtension, scene::node::Node};

/// A sound never ends where there is no audio device, so every effect has a lifetime.
const DEFAULT_LIFETIME_SECONDS: f32 = 5.0;
/// How far apart in time and space the server's effect and a predicted one count as the same.
const MATCH_SECONDS: f32 = 0.25;
const MATCH_METRES: f32 = 20.0;
/// Longer than any round trip that can be played on.
const REMEMBER_SECONDS: f32 = 5.0;

/// An effect that prediction has played, and that the server will send too.
pub(super) struct Predicted {
    tick: Tick,
    prefab: u16,
    pose: Pose,
}

impl Stage<'_> {
    pub(crate) fn share_effect(&mut self, source: NetId, prefab: u16, pose: Pose) {
        if !pose.is_finite() {
            return;
        }
        if self.world.is_server {
            return self.send_down(
                To::All,
                source,
                true,
                Down::Effect {
                    prefab,
                    pose: PackedPose::new(pose),
                },
            );
        }
        if self.world.phase == Phase::Prediction {
            let (tick, oldest) = (
                self.world.tick,
                self.world.tick - self.world.ticks_in(REMEMBER_SECONDS),
            );
            self.world
                .predicted_effects
                .retain(|effect| effect.tick >= oldest);
            self.world
                .predicted_effects
                .push(Predicted { tick, prefab, pose });
        }
        self.play_effect(prefab, pose);
    }

    pub(crate) fn receive_effect(&mut self, tick: Tick, prefab: u16, pose: Pose) {
        let window = u64::from(self.world.ticks_in(MATCH_SECONDS));
        let foreseen = self.world.predicted_effects.iter().position(|effect| {
            effect.prefab == prefab
                && effect.tick.since(tick).unsigned_abs() <= window
                && (effect.pose.position - pose.position).norm() < MATCH_METRES
        });
        match foreseen {
            Some(index) => drop(self.world.predicted_effects.remove(index)),
            None => drop(self.play_effect(prefab, pose)),
        }
    }

    pub(crate) fn play_effect(&mut self, prefab: u16, pose: Pose) -> Option<Handle<Node>> {
        if !self.world.presents || self.world.phase == Phase::Replay {
            return None;
        }
        let root = self
            .world
            .level
            .prefabs
            .get(usize::from(prefab))?
            .resource
            .instantiate(self.scene);
        let node = &mut self.scene.graph[root];
        if node.lifetime().is_none() {
            node.set_lifetime(Some(DEFAULT_LIFETIME_SECONDS));
        }
        self.world.physics.place(&mut self.scene.graph, root, pose);
        self.world.counters.effects += 1;
        Some(root)
    }
}
