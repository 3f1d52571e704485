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
/// How far a rollback may move an effect in time.
const MOVE_SECONDS: f64 = 0.5;
/// Longer than any round trip that can be played on.
const REMEMBER_SECONDS: f64 = 5.0;

/// An effect that prediction has played, and that the server will send too.
struct Predicted {
    /// Of the match, in seconds.
    time: f64,
    prefab: u16,
    pose: Pose,
    /// A rollback has taken its tick back, and no tick has asked for it again yet.
    undone: bool,
}

impl Predicted {
    fn matches(&self, time: f64, prefab: u16, pose: Pose) -> bool {
        let window = if self.undone {
            MOVE_SECONDS
        } else {
            MATCH_SECONDS
        };
        self.prefab == prefab
            && (self.time - time).abs() <= window
            && (self.pose.position - pose.position).norm() < MATCH_METRES
    }
}

#[derive(Default)]
pub(crate) struct Effects {
    predicted: Vec<Predicted>,
    /// While a spectator's scene is made anew.
    muted: bool,
}

impl Effects {
    pub(crate) fn is_muted(&self) -> bool {
        self.muted
    }

    pub(crate) fn set_muted(&mut self, muted: bool) {
        self.muted = muted;
    }

    /// Notes that prediction asks for an effect, so that the server's copy will be skipped. False if
    /// it has been played already, before a rollback put its cause off until now.
    pub(crate) fn expect(&mut self, time: f64, prefab: u16, pose: Pose) -> bool {
        self.predicted
            .retain(|effect| effect.time >= time - REMEMBER_SECONDS);
        if self.redo(time, prefab, pose) {
            return false;
        }
        self.predicted.push(Predicted {
            time,
            prefab,
            pose,
            undone: false,
        });
        true
    }

    /// The ticks after `time` are about to be replayed.
    pub(crate) fn undo_after(&mut self, time: f64) {
        for effect in &mut self.predicted {
            effect.undone |= effect.time > time;
        }
    }

    /// Moves an effect that was undone to where a tick now asks for it. False if there is none.
    pub(crate) fn redo(&mut self, time: f64, prefab: u16, pose: Pose) -> bool {
        let mut undone = self.predicted.iter_mut().filter(|effect| effect.undone);
        let Some(effect) = undone.find(|effect| effect.matches(time, prefab, pose)) else {
            return false;
        };
        (effect.time, effect.pose, effect.undone) = (time, pose, false);
        true
    }

    /// Whether prediction has already played this effect of the server's. Each counts once.
    pub(crate) fn take_expected(&mut self, time: f64, prefab: u16, pose: Pose) -> bool {
        let matches = |effect: &Predicted| effect.matches(time, prefab, pose);
        let index = self.predicted.iter().position(matches);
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
