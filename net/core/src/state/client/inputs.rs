//! The client's inputs, and the clock that gets them to the server just in time.

use super::clock::{Slew, SlewedClock};
use super::link_times::LinkTimes;
use super::stall_watch::Pacing;
use crate::ids::Tick;
use crate::state::channel::MAX_ITEM;
use crate::state::codec::unreliable::{self, Input, MISSED_WRAP, Report, TICK_PARTS, VIEW_PARTS};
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
/// An input is repeated in this many packets at most. Later than that it is of no use.
const REPEATS: usize = 8;
/// However large inputs are, each is sent this often.
const MIN_REPEATS: usize = 3;
/// After a stall, no more than this many ticks are run to catch up.
const MAX_CATCH_UP: u32 = 8;
/// Inputs whose sending time is remembered until a report names them.
const REMEMBERED: usize = 256;

struct Pending {
    tick: Tick,
    view_lag: i32,
    bytes: Vec<u8>,
}

pub(super) struct InputSender {
    rates: Rates,
    clock: SlewedClock,
    pub(super) tick: Tick,
    pending: VecDeque<Pending>,
    has_new: bool,
    /// When each input was first sent, in local ticks.
    sent_at: VecDeque<(Tick, f64)>,
    /// For each recent report: when it came, and what the clock's offset from local time had to be
    /// for its input to be just in time. Offsets do not depend on the lead at the time, so
    /// correcting the lead cannot oscillate. Kept in falling order: only the highest matters.
    needed: VecDeque<(f64, f64)>,
    /// Reports on inputs that were sent before this local time say nothing about the lead.
    timed_from: f64,
    /// When inputs were last sent, in local ticks.
    last_message: f64,
    /// Ticks given out since the last input.
    idle_ticks: u32,
    /// Ticks at which the server was to have an input.
    pub(super) due: u64,
    pub(super) missed: u64,
    reported: Tick,
}

impl InputSender {
    pub(super) fn new(rates: Rates, local: f64, link: LinkTimes) -> Self {
        let time = estimate(link);
        Self {
            rates,
            clock: SlewedClock::new(local, time, rates.longest_step()),
            tick: Tick(time as u32),
            pending: VecDeque::new(),
            has_new: false,
            sent_at: VecDeque::new(),
            needed: VecDeque::new(),
            timed_from: local,
            last_message: local,
            idle_ticks: 0,
            due: 0,
            missed: 0,
            reported: Tick(0),
        }
    }

    pub(super) fn steer(&mut self, local: f64, link: LinkTimes, pacing: Pacing) {
        match pacing {
            // With no new inputs, the old ones ask the server for an answer.
            Pacing::Hold => self.has_new |= local - self.last_message >= 1.0,
            Pacing::Resync => {
                self.needed.clear();
                self.timed_from = local;
            }
            Pacing::Follow | Pacing::CatchUp => {}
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
        let target = target.min(estimate(link) + self.rates.ticks(MAX_EXTRA_LEAD));
        if self.clock.steer(local, target, &SLEW, pacing) {
            self.tick = self.tick.max(Tick(target as u32) - MAX_CATCH_UP);
        }
    }

    pub(super) fn next_tick(&mut self, local: f64) -> Option<Tick> {
        let due = Tick(self.clock.time(local) as u32);
        (due > self.tick).then(|| {
            self.idle_ticks = self.idle_ticks.saturating_add(1);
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

    /// Keeps the first input given for each tick, in rising order.
    pub(super) fn push(&mut self, tick: Tick, bytes: &[u8], view_time: f64, local: f64) {
        let last = self
            .pending
            .back()
            .map(|input| input.tick)
            .max(self.sent_at.back().map(|sent| sent.0));
        if last.is_some_and(|last| tick <= last) {
            return;
        }
        // Repeating an input from before a pause would look to the server like a long delay.
        if self
            .sent_at
            .back()
            .is_some_and(|&(_, at)| local - at > REPEATS as f64)
            && !self.has_new
        {
            self.pending.clear();
        }
        if self.pending.len() == unreliable::MAX_INPUTS {
            self.pending.pop_front();
        }
        let view_lag = ((f64::from(tick.0) - view_time) * VIEW_PARTS).round() as i32;
        self.pending.push_back(Pending {
            tick,
            view_lag,
            bytes: bytes.to_vec(),
        });
        self.has_new = true;
        // The server also misses the ticks that were skipped, unless the game had paused its input.
        let was_paused = std::mem::take(&mut self.idle_ticks) > self.rates.tick;
        self.due += match last {
            Some(last) if !was_paused => tick.since(last).unsigned_abs(),
            _ => 1,
        };
    }

    /// Whether an input went out so lately that another is about to.
    pub(super) fn is_flowing(&self, local: f64) -> bool {
        self.sent_at.back().is_some_and(|&(_, at)| local - at < 1.5)
    }

    /// The message to send now, if there is a new input.
    pub(super) fn take_message(&mut self, local: f64) -> Option<Vec<u8>> {
        if !std::mem::take(&mut self.has_new) {
            return None;
        }
        self.last_message = local;
        let last_sent = self.sent_at.back().map(|&(tick, _)| tick);
        let unsent = self
            .pending
            .iter()
            .filter(|input| Some(input.tick) > last_sent);
        let remembered = self.sent_at.len();
        self.sent_at.extend(unsent.map(|input| (input.tick, local)));
        let new = self.sent_at.len() - remembered;
        self.sent_at
            .drain(..self.sent_at.len().saturating_sub(REMEMBERED));
        let inputs = self.pending.iter().rev().take(REPEATS.max(new));
        let inputs: Vec<_> = inputs
            .map(|input| Input {
                tick: input.tick,
                view_lag: input.view_lag,
                bytes: &input.bytes,
            })
            .collect();
        let fewest = MIN_REPEATS.max(new);
        let mut messages = (1..=inputs.len())
            .rev()
            .map(|count| (count, unreliable::inputs(&inputs[..count])));
        messages
            .find(|(count, message)| message.len() <= MAX_ITEM / 2 || *count <= fewest)
            .map(|(_, message)| message)
    }

    pub(super) fn reported(&mut self, report: Report, local: f64) {
        while self
            .pending
            .pop_front_if(|input| input.tick <= report.newest)
            .is_some()
        {}
        if report.newest > self.reported {
            self.reported = report.newest;
            self.missed += u64::from(report.missed).wrapping_sub(self.missed) % MISSED_WRAP;
        }
        let Some(&(_, sent_at)) = self
            .sent_at
            .iter()
            .rfind(|&&(tick, _)| tick == report.tightest)
        else {
            return;
        };
        if sent_at < self.timed_from {
            return;
        }
        let offset = f64::from(report.tightest.0) - sent_at - f64::from(report.spare) / TICK_PARTS;
        if self
            .needed
            .front()
            .is_some_and(|&(_, highest)| highest - offset > self.rates.ticks(SERVER_STALL))
        {
            self.needed.clear();
        }
        while self
            .needed
            .pop_back_if(|(_, other)| *other <= offset)
            .is_some()
        {}
        if self.needed.len() < REMEMBERED {
            self.needed.push_back((local, offset));
        }
    }
}

/// Where the clock should be while the server has reported nothing.
fn estimate(link: LinkTimes) -> f64 {
    link.server_time + link.round_trip / 2.0 + 2.0 * link.jitter + MARGIN + 1.0
}
