//! Rates: of ticks, of state updates, and of whatever a peer may do only so often.

use crate::ids::Tick;
use crate::link::MOST_CATCH_UP;
use std::time::Duration;

/// Ticks and state updates in a second.
#[derive(Clone, Copy)]
pub(crate) struct Rates {
    pub(crate) tick: u32,
    pub(crate) send: u32,
}

impl Rates {
    pub(crate) fn new(tick: u32, send: u32) -> Self {
        let tick = tick.max(1);
        Self {
            tick,
            send: send.clamp(1, tick),
        }
    }

    /// Whether state is due at `tick`, when the tick before it that ended was `previous`.
    pub(crate) fn sends_between(self, previous: Tick, tick: Tick) -> bool {
        let update = |tick: Tick| u64::from(tick.0) * u64::from(self.send) / u64::from(self.tick);
        update(tick) > update(previous)
    }

    /// The most ticks from one update to the next.
    pub(crate) fn send_interval(self) -> u32 {
        self.tick.div_ceil(self.send)
    }

    pub(crate) fn send_period(self) -> Duration {
        self.duration(self.send_interval().into())
    }

    /// The most ticks that a server runs at once, after a stall.
    pub(crate) fn longest_step(self) -> f64 {
        self.ticks(MOST_CATCH_UP) + 1.0
    }

    pub(crate) fn ticks(self, time: Duration) -> f64 {
        time.as_secs_f64() * f64::from(self.tick)
    }

    pub(crate) fn duration(self, ticks: f64) -> Duration {
        Duration::try_from_secs_f64(ticks / f64::from(self.tick)).unwrap_or_default()
    }
}

/// A token bucket, which starts full.
pub(crate) struct Bucket {
    pub(crate) tokens: f64,
    pub(crate) capacity: f64,
    per_second: f64,
    filled_at: Duration,
}

impl Bucket {
    pub(crate) fn new(per_second: f64, capacity: f64, now: Duration) -> Self {
        Self {
            tokens: capacity,
            capacity,
            per_second,
            filled_at: now,
        }
    }

    /// Changes the rate from the last refill on. Tokens that no longer fit are lost.
    pub(crate) fn resize(&mut self, per_second: f64, capacity: f64) {
        (self.per_second, self.capacity) = (per_second, capacity);
        self.tokens = self.tokens.min(capacity);
    }

    /// Adds what is due, and returns the tokens that did not fit.
    pub(crate) fn refill(&mut self, now: Duration) -> f64 {
        let elapsed = now.saturating_sub(self.filled_at);
        self.filled_at += elapsed;
        self.add(elapsed.as_secs_f64() * self.per_second)
    }

    /// Returns the tokens that did not fit.
    pub(crate) fn add(&mut self, tokens: f64) -> f64 {
        let total = self.tokens + tokens;
        self.tokens = total.min(self.capacity);
        total - self.tokens
    }

    /// Takes one token, if that leaves `reserve`.
    pub(crate) fn take_one(&mut self, reserve: f64) -> bool {
        let allowed = self.tokens >= reserve + 1.0;
        self.tokens -= f64::from(allowed);
        allowed
    }
}
