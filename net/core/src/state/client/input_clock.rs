//! The clock that gets the client's inputs to the server just in time.

use super::clock::{Slew, SlewedClock};
use super::link_times::LinkTimes;
use super::stall_watch::Pacing;
use crate::ids::Tick;
use crate::state::codec::unreliable::{Report, TICK_PARTS};
use crate::state::rate::Rates;
use std::collections::VecDeque;
use std::time::Duration;

/// A late input is worse than a skipped tick, so the clock jumps early.
const SLEW: Slew = Slew {
    gain: 0.05,
    gentle: 0.08,
    large_gap: 6.0,
    jump_gap: 3.0,
};
/// The lead covers the slowest input of this long.
const MEMORY: Duration = Duration::from_secs(3);
/// An input that is this much earlier than the others shows that the server's clock fell behind.
const SERVER_STALL: Duration = Duration::from_millis(500);
/// Reports cannot raise the lead further than this over the link's estimate. The clock never goes
/// back, so whatever it gained from one freak delay it would have to sit out.
const MAX_EXTRA_LEAD: Duration = Duration::from_millis(400);
/// The time to spare, in ticks, that the slowest input should have.
const MARGIN: f64 = 1.25;
/// A rise of the delay by more than this may be a stall of the link, which a longer lead would not
/// have mended, and which the player would then feel for seconds.
const SPIKE: Duration = Duration::from_millis(110);
/// A spike is believed if it stays for the first time, and what is left of one after the second.
const SPIKE_STAYS: Duration = Duration::from_millis(120);
const SPIKE_ENDS: Duration = Duration::from_millis(500);
/// After a stall, no more than this many ticks are run to catch up.
const MAX_CATCH_UP: u32 = 8;
/// The share that one frame has in their usual length.
const FRAME_WEIGHT: f64 = 0.05;
/// Bounds what a server's reports can make this hold.
const MOST_REPORTS: usize = 256;

pub(super) struct InputClock {
    rates: Rates,
    clock: SlewedClock,
    tick: Tick,
    /// For each recent report: when it came, and what the clock's offset from local time had to be
    /// for its input to be just in time. Offsets do not depend on the lead at the time, so
    /// correcting the lead cannot oscillate. Kept in falling order: only the highest matters.
    needed: VecDeque<(f64, f64)>,
    /// Reports on inputs that were sent before this local time say nothing about the lead.
    timed_from: f64,
    /// When the reports began to show a spike that is not believed yet.
    spike_since: Option<f64>,
    /// The local time of the last frame, and the usual ticks between two.
    steered_at: f64,
    frame: f64,
}

impl InputClock {
    pub(super) fn new(rates: Rates, local: f64, link: LinkTimes) -> Self {
        let time = estimate(link);
        Self {
            rates,
            clock: SlewedClock::new(local, time, rates.longest_step()),
            tick: Tick(time as u32),
            needed: VecDeque::new(),
            timed_from: local,
            spike_since: None,
            steered_at: local,
            frame: 0.0,
        }
    }

    pub(super) fn tick(&self) -> Tick {
        self.tick
    }

    /// A lost packet is made up for `crowding` ticks later than usual, which the lead must cover.
    pub(super) fn steer(&mut self, local: f64, link: LinkTimes, pacing: Pacing, crowding: f64) {
        if pacing == Pacing::Resync {
            self.needed.clear();
            (self.timed_from, self.spike_since) = (local, None);
        }
        while self
            .needed
            .pop_front_if(|(at, _)| local - *at > self.rates.ticks(MEMORY))
            .is_some()
        {}
        let target = self
            .needed
            .front()
            .map_or_else(|| estimate(link), |&(_, offset)| local + offset + MARGIN);
        // A long frame runs several ticks at its end, and the first of them must be in time too.
        let frame = local - std::mem::replace(&mut self.steered_at, local);
        self.frame += (frame.min(MAX_CATCH_UP.into()) - self.frame) * FRAME_WEIGHT;
        let target = target + (self.frame - 1.0).max(0.0) + crowding;
        let target = target.min(estimate(link) + self.rates.ticks(MAX_EXTRA_LEAD));
        if self.clock.steer(local, target, &SLEW, pacing) {
            self.tick = self.tick.max(Tick(target as u32) - MAX_CATCH_UP);
        }
    }

    pub(super) fn next_tick(&mut self, local: f64) -> Option<Tick> {
        let due = Tick(self.clock.time(local) as u32);
        (due > self.tick).then(|| {
            self.tick = (self.tick + 1).max(due - MAX_CATCH_UP);
            self.tick
        })
    }

    pub(super) fn fraction(&self, local: f64) -> f32 {
        (self.clock.time(local) - f64::from(self.tick.0)).clamp(0.0, 1.0) as f32
    }

    pub(super) fn until_next_tick(&self, local: f64) -> f64 {
        self.clock.until(local, f64::from(self.tick.0) + 1.0)
    }

    /// Takes a report whose tightest input was given at the local time `given_at`.
    pub(super) fn reported(&mut self, report: Report, given_at: f64, local: f64) {
        let offset = f64::from(report.tightest.0) - given_at - f64::from(report.spare) / TICK_PARTS;
        let rise = (self.needed.front()).map_or(0.0, |&(_, highest)| offset - highest);
        if given_at < self.timed_from || self.is_passing_spike(rise, local) {
            return;
        }
        if -rise > self.rates.ticks(SERVER_STALL) {
            self.needed.clear();
        }
        while (self.needed.pop_back_if(|(_, other)| *other <= offset)).is_some() {}
        if self.needed.len() < MOST_REPORTS {
            self.needed.push_back((local, offset));
        }
    }

    /// `rise` is how many ticks later an input was than the slowest lately.
    fn is_passing_spike(&mut self, rise: f64, local: f64) -> bool {
        let is_spike = rise > self.rates.ticks(SPIKE).max(2.0);
        if is_spike {
            self.spike_since.get_or_insert(local);
        }
        let patience = (self.rates).ticks(if is_spike { SPIKE_STAYS } else { SPIKE_ENDS });
        (self.spike_since).take_if(|since| rise <= 1.0 || local - *since >= patience);
        self.spike_since.is_some()
    }
}

/// Where the clock should be while the server has reported nothing.
fn estimate(link: LinkTimes) -> f64 {
    link.server_time + link.round_trip / 2.0 + 2.0 * link.jitter + MARGIN + 1.0
}
