//! What the client's clocks know of the link.

/// The link's view of the server, in ticks.
#[derive(Clone, Copy)]
pub(crate) struct LinkTimes {
    pub(crate) server_time: f64,
    pub(crate) round_trip: f64,
    pub(crate) jitter: f64,
    /// A packet has just confirmed `server_time`.
    pub(crate) is_fresh: bool,
}

impl LinkTimes {
    /// These times, `elapsed` ticks after `earlier`, with rises in the round trip and jitter slowed.
    /// A stall of either side looks like seconds of both, and a clock that jumped ahead on that
    /// account could only wait for the server to catch up.
    pub(super) fn steadied(self, earlier: Self, elapsed: f64) -> Self {
        let rise = elapsed.clamp(0.0, 1.0) * 0.02;
        Self {
            round_trip: self.round_trip.min(earlier.round_trip + rise),
            jitter: self.jitter.min(earlier.jitter + rise),
            ..self
        }
    }
}
