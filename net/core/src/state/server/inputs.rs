//! One player's inputs, held until their ticks.

use crate::ids::Tick;
use crate::state::codec::Decoded;
use crate::state::codec::inputs::{self, BASELINES, Input, VIEW_PARTS};
use crate::state::codec::unreliable::{MISSED_WRAP, Report, TICK_PARTS};
use crate::state::rate::Rates;
use std::collections::{BTreeMap, VecDeque};
use std::sync::Arc;
use std::time::Duration;

/// How long the last input stands in for missing ones.
const REPEAT_FOR: Duration = Duration::from_millis(250);
/// A player who is heard from, but sends no input for this long, has none rather than has lost it.
const PAUSE_AFTER: Duration = Duration::from_secs(1);
/// A player who is not heard from for this long, which covers two pings, is cut off or stalled.
const CUT_AFTER: Duration = Duration::from_millis(2500);
/// Inputs further ahead than this many ticks are not kept.
const MAX_AHEAD: i64 = 128;
/// An input with less time to spare than this, in ticks, is reported at once.
const TIGHT: f64 = 0.75;
/// A client repeats a change no more often than this.
const MOST_LOST: u64 = 3;

/// A player's input for the current tick.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct PlayerInput<'a> {
    /// As the client sent it.
    pub bytes: &'a [u8],
    /// The latest earlier input stands in: this tick's is the same, or has not come.
    pub repeated: bool,
    /// The time, in ticks, that the client says it was showing.
    pub view_time: f64,
}

struct Held {
    bytes: Arc<[u8]>,
    view_lag: i32,
    /// From this tick until its own, the input before it is known to have stayed as it was.
    steady_from: Tick,
    /// The server's time in ticks when it came.
    arrived: f64,
}

#[derive(Default)]
pub(crate) struct InputBuffer {
    future: BTreeMap<Tick, Held>,
    current: Option<(Tick, Held)>,
    tick: Tick,
    /// The newest input of each recent message, on which later messages build.
    baselines: VecDeque<Input>,
    /// When an input last differed from the one before.
    changed: Tick,
    /// The input with the least time to spare since the last report, and that time in ticks.
    tightest: Option<(Tick, f64)>,
    /// Ticks without an input since the last arrival. The next tells whether they were missed.
    gap: u64,
    /// The server's time in ticks when inputs last came, new or not.
    received_at: f64,
    is_paused: bool,
    pub(crate) used: u64,
    pub(crate) missed: u64,
    /// The inputs that came before their ticks, and how long they waited in all.
    in_time: u64,
    waited_ticks: f64,
}

impl InputBuffer {
    /// `lost` packets are missing just before this one. `time` is the server's, in ticks.
    pub(super) fn receive(
        &mut self,
        message: &[u8],
        lost: u64,
        rates: Rates,
        time: f64,
    ) -> Decoded<()> {
        let baseline = |tick| self.baselines.iter().rfind(|it| it.tick == tick);
        let inputs = inputs::read(message, baseline)?;
        self.tick = self.tick.max(Tick(time as u32));
        self.received_at = time;
        let mut newest = self.baselines.back().cloned();
        for input in inputs {
            let is_new = newest.as_ref().is_none_or(|it| input.tick > it.tick);
            let is_kept = input.tick.since(self.tick) <= MAX_AHEAD;
            let before = newest
                .as_ref()
                .filter(|it| it.tick + 1 + input.steady >= input.tick);
            let steady_from = before.map_or(input.tick, |before| before.tick + 1);
            if is_new {
                let is_same = newest.as_ref().is_some_and(|it| it.bytes == input.bytes);
                // An unchanged input goes in every other tick, so its arrivals alone would give too short
                // a lead for a change, which comes a tick later for each lost packet.
                let allowance = if is_same {
                    (2 * lost).min(input.steady.into())
                } else {
                    0
                };
                let spare = f64::from(input.tick.0) - time - allowance.min(MOST_LOST) as f64;
                if self.tightest.is_none_or(|(_, least)| spare < least) {
                    self.tightest = Some((input.tick, spare));
                }
                if is_kept {
                    self.judge_gap(steady_from, input.tick, is_same, rates);
                }
                newest = Some(input.clone());
            }
            let held = Held {
                bytes: input.bytes,
                view_lag: input.view_lag,
                steady_from,
                arrived: time,
            };
            if is_kept && input.tick > self.tick {
                self.future.entry(input.tick).or_insert(held);
            } else if is_kept && is_new {
                // Too late for its tick, but a better stand-in than an older one.
                self.future.retain(|&tick, _| tick > input.tick);
                self.future.insert(input.tick, held);
            }
        }
        if let Some(newest) = newest.filter(|it| Some(it.tick) > self.newest()) {
            if self.baselines.len() == BASELINES {
                self.baselines.pop_front();
            }
            self.baselines.push_back(newest);
        }
        Ok(())
    }

    fn newest(&self) -> Option<Tick> {
        Some(self.baselines.back()?.tick)
    }

    /// Counts the ticks that have run before the input for `tick` came. Those in which the player's input
    /// stayed as it was had the right one, for as long as that stood in.
    fn judge_gap(&mut self, steady_from: Tick, tick: Tick, is_same: bool, rates: Rates) {
        if !is_same {
            self.changed = tick;
        }
        let right = tick.since(steady_from).unsigned_abs() + u64::from(is_same);
        // Of the ticks after an unchanged input that is late, the next one will tell.
        let open = match is_same {
            true => self.gap.min(self.tick.since(tick).max(0) as u64),
            false => 0,
        };
        let judged = std::mem::replace(&mut self.gap, open) - open;
        let right = right.min(judged).min(rates.ticks(REPEAT_FOR) as u64);
        self.used += right;
        self.missed += judged - right;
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
        let next = self.future.values().next();
        let is_steady = next.is_some_and(|next| next.steady_from <= tick);
        match &self.current {
            Some((due, held)) if *due == tick => {
                self.used += 1;
                self.in_time += 1;
                self.waited_ticks += f64::from(tick.0) - held.arrived;
            }
            Some(_) if is_steady => self.used += 1,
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
        held.map(|(tick, held)| (*tick, &*held.bytes))
    }

    /// The mean ticks from an input's first arrival to its use.
    pub(crate) fn mean_wait(&self) -> f64 {
        self.waited_ticks / self.in_time.max(1) as f64
    }

    /// The tick of the last input that differed from the one before.
    pub(super) fn changed(&self) -> Tick {
        self.changed
    }

    pub(super) fn has_come_within(&self, ticks: u32) -> bool {
        f64::from((self.tick - ticks).0) <= self.received_at
    }

    /// Whether an input since the last report was late, or nearly so.
    pub(super) fn is_tight(&self) -> bool {
        self.tightest.is_some_and(|(_, spare)| spare < TIGHT)
    }

    pub(super) fn take_report(&mut self, is_crowded: bool) -> Option<Report> {
        let (tightest, spare) = self.tightest.take()?;
        let newest = self.newest().unwrap_or_default();
        Some(Report {
            newest,
            tightest,
            spare: (spare * TICK_PARTS) as i32,
            missed: (self.missed % MISSED_WRAP) as u32,
            is_crowded,
        })
    }
}
