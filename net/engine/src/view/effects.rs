//! Cosmetic prefabs, played once for each player.

use crate::{api::Pose, physics::Physics};
use fyrox::{
    core::pool::Handle,
    resource::model::{ModelResource, ModelResourceExtension},
    scene::{Scene, node::Node},
};

/// A sound never ends where there is no audio device, so every effect has a lifetime.
const DEFAULT_LIFETIME_SECONDS: f32 = 5.0;
/// How far apart in time and space the server's effect and a predicted one count as the same.
const MATCH_SECONDS: f64 = 0.25;
const MATCH_METRES: f32 = 20.0;
/// Longer than any round trip that can be played on.
const REMEMBER_SECONDS: f64 = 5.0;

/// An effect that prediction has played, and that the server will send too.
struct Predicted {
    /// Of the match, in seconds.
    time: f64,
    prefab: u16,
    pose: Pose,
}

#[derive(Default)]
pub(crate) struct Effects {
    predicted: Vec<Predicted>,
}

impl Effects {
    /// Notes that prediction plays an effect, so that the server's copy will be skipped.
    pub(crate) fn expect(&mut self, time: f64, prefab: u16, pose: Pose) {
        self.predicted
            .retain(|effect| effect.time >= time - REMEMBER_SECONDS);
        self.predicted.push(Predicted { time, prefab, pose });
    }

    /// Whether prediction has already played this effect of the server's. Each counts once.
    pub(crate) fn take_expected(&mut self, time: f64, prefab: u16, pose: Pose) -> bool {
        let index = self.predicted.iter().position(|effect| {
            effect.prefab == prefab
                && (effect.time - time).abs() <= MATCH_SECONDS
                && (effect.pose.position - pose.position).norm() < MATCH_METRES
        });
        index.map(|index| self.predicted.remove(index)).is_some()
    }

    /// Adds an instance that removes itself, and returns its root.
    pub(crate) fn play(
        scene: &mut Scene,
        physics: &mut Physics,
        prefab: &ModelResource,
        pose: Pose,
    ) -> Handle<Node> {
        let root = prefab.instantiate(scene);
        let node = &mut scene.graph[root];
        if node.lifetime().is_none() {
            node.set_lifetime(Some(DEFAULT_LIFETIME_SECONDS));
        }
        physics.place(&mut scene.graph, root, pose);
        root
    }
}
