//! The time at which remote objects are shown: far enough behind the arriving state that the next
//! one is nearly always there.

use super::clock::{Slew, SlewedClock};
use super::link_times::LinkTimes;
use super::stall_watch::Pacing;
use crate::ids::Tick;
use crate::state::rate::Rates;
use std::collections::VecDeque;
use std::time::Duration;

/// An object at constant speed stays well within a tenth of its true step on screen.
const SLEW: Slew = Slew {
    gain: 0.02,
    gentle: 0.04,
    large_gap: 4.0,
    jump_gap: 45.0,
};
const MEMORY: Duration = Duration::from_secs(2);
/// With fewer arrivals than this, as in a world at rest, the link's figures are used instead.
const MIN_ARRIVALS: usize = 8;
/// This share of frames may come later than the delay allows for.
const LATE_SHARE: f64 = 0.04;
/// In ticks.
const MARGIN: f64 = 0.5;
/// From this loss on, the delay also covers one lost frame.
const NOTABLE_LOSS: f32 = 0.005;
/// Packets read after a longer pause were held up by this client, not by the network.
const STALL: Duration = Duration::from_millis(120);

pub(super) struct Timeline {
    rates: Rates,
    clock: SlewedClock,
    /// When each recent frame came, and its tick less that time: higher is earlier.
    arrivals: VecDeque<(f64, f64)>,
    /// The median of those offsets and a late one; `None` while they are few.
    offsets: Option<(f64, f64)>,
    newest: Tick,
    steered_at: f64,
    delay: f64,
}

impl Timeline {
    pub(super) fn new(rates: Rates, local: f64, link: LinkTimes) -> Self {
        let (arriving, spread) = estimate(link);
        let delay = spread + f64::from(rates.send_interval()) + MARGIN;
        let clock = SlewedClock::new(local, arriving - delay, rates.longest_step());
        Self {
            rates,
            clock,
            arrivals: VecDeque::new(),
            offsets: None,
            newest: Tick(0),
            steered_at: local,
            delay,
        }
    }

    pub(super) fn time(&self, local: f64) -> f64 {
        self.clock.time(local)
    }

    /// Ticks from a state's usual arrival to its showing.
    pub(super) fn delay(&self) -> f64 {
        self.delay.max(0.0)
    }

    pub(super) fn frame_arrived(&mut self, tick: Tick, local: f64) {
        if tick <= self.newest {
            return;
        }
        self.newest = tick;
        let has_room = (self.arrivals.len() as f64) < 2.0 * self.rates.ticks(MEMORY);
        if has_room && local - self.steered_at < self.rates.ticks(STALL) {
            self.arrivals.push_back((local, f64::from(tick.0) - local));
            self.offsets = None;
        }
    }

    pub(super) fn steer(&mut self, local: f64, link: LinkTimes, loss: f32, pacing: Pacing) {
        self.steered_at = local;
        if pacing == Pacing::Resync {
            self.arrivals.clear();
            self.offsets = None;
        }
        while self
            .arrivals
            .pop_front_if(|(at, _)| local - *at > self.rates.ticks(MEMORY))
            .is_some()
        {
            self.offsets = None;
        }
        if self.offsets.is_none() && self.arrivals.len() >= MIN_ARRIVALS {
            let mut offsets: Vec<f64> = self.arrivals.iter().map(|&(_, offset)| offset).collect();
            offsets.sort_by(f64::total_cmp);
            self.offsets = Some((
                offsets[offsets.len() / 2],
                offsets[(offsets.len() as f64 * LATE_SHARE) as usize],
            ));
        }
        let (arriving, spread) = self.offsets.map_or_else(
            || estimate(link),
            |(median, late)| (local + median, median - late),
        );
        let frames = if loss > NOTABLE_LOSS { 2.0 } else { 1.0 };
        let delay = spread + frames * f64::from(self.rates.send_interval()) + MARGIN;
        self.clock.steer(local, arriving - delay, &SLEW, pacing);
        if pacing != Pacing::Hold {
            self.delay = arriving - self.clock.time(local);
        }
    }
}

/// The tick that would be arriving now, and how much later it might.
fn estimate(link: LinkTimes) -> (f64, f64) {
    (
        link.server_time - link.round_trip / 2.0 - MARGIN,
        link.jitter,
    )
}
