//! The client's estimate of the server's tick.
//!
//! naia stamps the server's tick on every packet, but its client fixes its offset once, at the
//! handshake, and so drifts away. This follows the stamps instead. A packet can only be late, so
//! the earliest recent one is the best guide.

use super::{guard::Stamp, ticker::MOST_CATCH_UP};
use std::{collections::VecDeque, time::Duration};

/// Stamps older than this are forgotten, which is what follows drift.
const WINDOW: Duration = Duration::from_secs(4);
/// Small errors are removed by running this much fast or slow.
const SLEW: f64 = 0.02;
/// Larger errors than this, in seconds, are removed at once.
const JUMP: f64 = 0.1;

/// A stamp that is this many seconds later than the best shows that the server has lost time.
const STALL: f64 = 0.25;

/// Offsets are the server's time less ours, in seconds. The server's time is its tick over its rate.
pub(super) struct ServerClock {
    rate: f64,
    first_tick: u32,
    /// Recent offsets and when each was seen, largest and oldest first.
    best: VecDeque<(Duration, f64)>,
    /// The estimate was `offset` at `since`, and slews from there to `target`.
    offset: f64,
    since: Duration,
    target: f64,
}

impl ServerClock {
    pub(super) fn new(rate: u32, first_tick: u32, tick: u32, now: Duration) -> Self {
        let offset = f64::from(tick) / f64::from(rate) - now.as_secs_f64();
        Self {
            rate: rate.into(),
            first_tick,
            best: VecDeque::new(),
            offset,
            since: now,
            target: offset,
        }
    }

    /// The server's tick at `now`, with its fraction.
    pub(super) fn time(&self, now: Duration) -> f64 {
        ((now.as_secs_f64() + self.offset_at(now)) * self.rate).clamp(0.0, u32::MAX.into())
    }

    /// When the last stamp was read.
    pub(super) fn stamped_at(&self) -> Duration {
        self.since
    }

    fn offset_at(&self, now: Duration) -> f64 {
        let reach = now.saturating_sub(self.since).as_secs_f64() * SLEW;
        self.offset + (self.target - self.offset).clamp(-reach, reach)
    }

    /// Takes in a packet's stamp. For a pong, `round_trip` is how long ago its ping left.
    pub(super) fn observe(
        &mut self,
        stamp: Stamp,
        round_trip: Option<Duration>,
        least_round_trip: Duration,
        now: Duration,
    ) {
        // naia counts 16 bits from the server's first tick.
        let near = self.time(now) as i64;
        let low_bits = (near - i64::from(self.first_tick)) as u16;
        let tick = near + i64::from(stamp.tick.wrapping_sub(low_bits) as i16);
        let into_tick = stamp
            .age
            .as_secs_f64()
            .min(MOST_CATCH_UP.as_secs_f64() + 1.0 / self.rate);
        let sample = tick as f64 / self.rate + into_tick - now.as_secs_f64();

        // A pong is no older than its ping. Stamps further ahead than that are from before a stall.
        // If a packet was merely late, the next one puts the estimate right again.
        let slack = round_trip.map_or(STALL, |trip| STALL.min(trip.as_secs_f64() + 0.002));
        let ceiling = sample + slack;
        self.best.retain(|(seen, offset)| {
            *offset > sample && *offset <= ceiling && now.saturating_sub(*seen) < WINDOW
        });
        // Bounded against a server whose stamps fall for ever.
        self.best.truncate(255);
        self.best.push_back((now, sample));

        self.offset = self.offset_at(now);
        self.since = now;
        self.target = self.best[0].1 + least_round_trip.as_secs_f64() / 2.0;
        if (self.target - self.offset).abs() > JUMP {
            self.snap();
        }
    }

    /// Removes the whole error now, while nothing depends on the estimate being smooth.
    pub(super) fn snap(&mut self) {
        self.offset = self.target;
    }
}
