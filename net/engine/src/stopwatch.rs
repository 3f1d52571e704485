//! Measures where a tick's time goes. Nothing that is simulated depends on it.

use std::time::Duration;

pub(crate) struct Stopwatch {
    /// Real time since any fixed moment.
    clock: fn() -> Duration,
    lap_start: Duration,
}

impl Stopwatch {
    pub(crate) fn start(clock: fn() -> Duration) -> Self {
        Self {
            clock,
            lap_start: clock(),
        }
    }

    /// The time since the start, or since the last lap.
    pub(crate) fn lap(&mut self) -> Duration {
        let start = std::mem::replace(&mut self.lap_start, (self.clock)());
        self.lap_start.saturating_sub(start)
    }
}
