//! Rays, sweeps and overlaps.

use super::NetContext;
use crate::{
    api::{Cast, Hit},
    script::situation::Situation,
    sim::casting,
};

impl NetContext<'_> {
    /// Finds the first collider or [hitbox](crate::Hitbox) in the way, skipping sensors and this object's own.
    ///
    /// On the server, objects are where this object's controller saw them when giving this tick's
    /// input, as far back as the level allows. Colliders that are not primitives are not rewound.
    pub fn cast(&self, cast: &Cast) -> Option<Hit> {
        self.cast_all(cast).first().copied()
    }

    /// As [`cast`](Self::cast), but finds each collider or hitbox in the way, nearest first.
    pub fn cast_all(&self, cast: &Cast) -> Vec<Hit> {
        let predicting = self.situation == Situation::Prediction && self.is_local();
        let graph = &self.stage.scene.graph;
        casting::hits(self.stage.sim, graph, cast, self.id, predicting)
    }
}
