//! One player's inputs, held until their ticks.

use crate::ids::Tick;
use crate::state::codec::unreliable::{Input, MISSED_WRAP, Report, TICK_PARTS, VIEW_PARTS};
use crate::state::rate::Rates;
use std::collections::BTreeMap;
use std::time::Duration;

/// How long the last input stands in for missing ones.
const REPEAT_FOR: Duration = Duration::from_millis(250);
/// A player who is heard from, but sends no input for this long, has none rather than has lost it.
const PAUSE_AFTER: Duration = Duration::from_secs(1);
/// A player who is not heard from for this long, which covers two pings, is cut off or stalled.
const CUT_AFTER: Duration = Duration::from_millis(2500);
/// Inputs further ahead than this many ticks are not kept.
const MAX_AHEAD: i64 = 128;

/// A player's input for the current tick.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct PlayerInput<'a> {
    /// As the client sent it.
    pub bytes: &'a [u8],
    /// This tick's input has not come, and the latest earlier one stands in.
    pub repeated: bool,
    /// The time, in ticks, that the client says it was showing.
    pub view_time: f64,
}

struct Held {
    bytes: Vec<u8>,
    view_lag: i32,
    /// The server's time in ticks when it came.
    arrived: f64,
}

#[derive(Default)]
pub(crate) struct InputBuffer {
    future: BTreeMap<Tick, Held>,
    current: Option<(Tick, Held)>,
    tick: Tick,
    newest: Option<Tick>,
    /// The input with the least time to spare since the last report, and that time in ticks.
    tightest: Option<(Tick, f64)>,
    /// Ticks without an input since the last arrival. They count as missed once another comes.
    gap: u64,
    /// The server's time in ticks when inputs last came, new or not.
    received_at: f64,
    is_paused: bool,
    pub(crate) used: u64,
    pub(crate) missed: u64,
    pub(crate) waited_ticks: f64,
}

impl InputBuffer {
    /// `inputs` has the newest first. `time` is the server's, in ticks.
    pub(super) fn receive(&mut self, inputs: &[Input], time: f64) {
        self.tick = self.tick.max(Tick(time as u32));
        self.received_at = time;
        for input in inputs.iter().rev() {
            let spare = f64::from(input.tick.0) - time;
            let is_new = self.newest.is_none_or(|newest| input.tick > newest);
            if is_new && self.tightest.is_none_or(|(_, least)| spare < least) {
                self.tightest = Some((input.tick, spare));
            }
            self.newest = self.newest.max(Some(input.tick));
            if input.tick.since(self.tick) > MAX_AHEAD {
                continue;
            }
            let held = || Held {
                bytes: input.bytes.to_vec(),
                view_lag: input.view_lag,
                arrived: time,
            };
            if input.tick > self.tick {
                self.future.entry(input.tick).or_insert_with(held);
            } else if is_new {
                // Too late for its tick, but a better stand-in than an older one.
                self.future.retain(|&tick, _| tick > input.tick);
                self.future.insert(input.tick, held());
            }
            if is_new {
                self.missed += std::mem::take(&mut self.gap);
            }
        }
    }

    /// `silence` tells how long the player has not been heard from at all.
    pub(super) fn advance(&mut self, tick: Tick, rates: Rates, silence: impl FnOnce() -> Duration) {
        self.tick = tick;
        while let Some(entry) = self
            .future
            .first_entry()
            .filter(|entry| *entry.key() <= tick)
        {
            self.current = Some(entry.remove_entry());
            self.is_paused = false;
        }
        match &self.current {
            Some((due, held)) if *due == tick => {
                self.used += 1;
                self.waited_ticks += f64::from(tick.0) - held.arrived;
            }
            Some(_) if !self.is_paused => self.count_gap(rates, silence()),
            _ => {}
        }
    }

    fn count_gap(&mut self, rates: Rates, silence: Duration) {
        self.gap += 1;
        let waited = rates.duration(f64::from(self.tick.0) - self.received_at);
        let was_heard_since = silence + REPEAT_FOR < waited;
        if was_heard_since && waited > PAUSE_AFTER {
            (self.gap, self.is_paused) = (0, true);
        } else if silence > CUT_AFTER {
            self.missed += std::mem::take(&mut self.gap);
        }
    }

    pub(crate) fn current(&self, rates: Rates) -> Option<PlayerInput<'_>> {
        let (due, held) = self.current.as_ref()?;
        let now = f64::from(self.tick.0);
        (now - held.arrived.max(due.0.into()) <= rates.ticks(REPEAT_FOR)).then(|| PlayerInput {
            bytes: &held.bytes,
            repeated: *due != self.tick,
            view_time: now - f64::from(held.view_lag) / VIEW_PARTS,
        })
    }

    /// The inputs that have come for later ticks, earliest first.
    pub(crate) fn ahead(&self) -> impl Iterator<Item = (Tick, &[u8])> {
        let held = self.future.iter();
        held.map(|(tick, held)| (*tick, held.bytes.as_slice()))
    }

    pub(super) fn take_report(&mut self) -> Option<Report> {
        let (tightest, spare) = self.tightest.take()?;
        let newest = self.newest.unwrap_or_default();
        Some(Report {
            newest,
            tightest,
            spare: (spare * TICK_PARTS) as i32,
            missed: (self.missed % MISSED_WRAP) as u32,
        })
    }
}
