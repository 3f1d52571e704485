//! The server's fixed steps.

use std::time::Duration;

/// Ticks that are further behind than this are skipped, not run.
pub(crate) const MOST_CATCH_UP: Duration = Duration::from_millis(250);
pub(super) const TICK_RATES: std::ops::RangeInclusive<u32> = 1..=1000;
/// A caller that steps by a rounded period still gets one tick in each step.
const TOLERANCE: Duration = Duration::from_micros(100);

pub(super) struct Ticker {
    pub(super) rate: u32,
    /// Ticks given so far.
    pub(super) count: u64,
    /// When tick 0 was due. Stalls move it on.
    origin: Duration,
    /// How far stalls have moved it.
    pub(super) lost: Duration,
}

impl Ticker {
    pub(super) fn new(rate: u32, now: Duration) -> Self {
        Self {
            rate: rate.clamp(*TICK_RATES.start(), *TICK_RATES.end()),
            count: 0,
            origin: now,
            lost: Duration::ZERO,
        }
    }

    /// Computed from the count, so that rounding never adds up.
    fn due(&self, count: u64) -> Duration {
        self.origin + Duration::from_secs(count) / self.rate
    }

    /// Takes the next tick if it is due, and says when it was.
    pub(super) fn advance(&mut self, now: Duration) -> Option<Duration> {
        let lost = now.saturating_sub(self.due(self.count + 1) + MOST_CATCH_UP);
        self.origin += lost;
        self.lost += lost;
        let due = self.due(self.count + 1);
        (due <= now + TOLERANCE).then(|| {
            self.count += 1;
            due
        })
    }

    pub(super) fn fraction(&self, now: Duration) -> f32 {
        (now.saturating_sub(self.due(self.count)).as_secs_f32() * self.rate as f32).min(1.0)
    }

    pub(super) fn until_next(&self, now: Duration) -> Duration {
        self.due(self.count + 1).saturating_sub(now)
    }
}
