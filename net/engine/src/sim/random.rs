//! Random numbers that are the same on the server, in prediction and in a replay.

use crate::api::NetId;
use fyrox::fxhash::FxHashMap;
use fyrox_naia_core::Tick;

pub(crate) struct Random {
    seed: u64,
    tick: Tick,
    /// How often each object has drawn in that tick.
    draws: FxHashMap<NetId, u32>,
}

impl Random {
    pub(crate) fn new(seed: u64) -> Self {
        Self {
            seed,
            tick: Tick(0),
            draws: FxHashMap::default(),
        }
    }

    pub(crate) fn seed(&self) -> u64 {
        self.seed
    }

    /// Forgets this tick's draws, so that a predicted tick starts as the server's does.
    pub(crate) fn restart_tick(&mut self) {
        self.draws.clear();
    }

    /// A generator that depends only on the match, the object, the tick and the draws before it.
    pub(crate) fn draw(&mut self, id: NetId, tick: Tick) -> fastrand::Rng {
        if std::mem::replace(&mut self.tick, tick) != tick {
            self.draws.clear();
        }
        let draws = self.draws.entry(id).or_default();
        let parts = [id.0, tick.0, *draws];
        *draws = draws.wrapping_add(1);
        let mix = |seed: u64, part: u32| fastrand::Rng::with_seed(seed ^ u64::from(part)).u64(..);
        fastrand::Rng::with_seed(parts.into_iter().fold(self.seed, mix))
    }
}
