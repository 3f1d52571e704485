//! The recent states of one object, as a client has heard them.

use crate::ids::Tick;
use crate::state::codec::record::MAX_SPAN;
use std::sync::Arc;
use std::sync::atomic::{AtomicU32, Ordering};

/// More distinct states than a server's baselines can reach back over.
const MAX_RUNS: usize = 160;
/// Old runs are dropped this many at a time, as that moves the rest.
const PRUNE_BATCH: usize = 8;

/// The newest tick whose frame arrived whole, shared by all tracks so that resting objects cost
/// nothing to keep up to date.
#[derive(Clone, Debug, Default)]
pub(super) struct Confirmed(Arc<AtomicU32>);

impl Confirmed {
    pub(super) fn raise(&self, tick: Tick) {
        self.0.fetch_max(tick.0, Ordering::Relaxed);
    }

    fn get(&self) -> Tick {
        Tick(self.0.load(Ordering::Relaxed))
    }
}

/// Ticks over which the lanes had one value.
#[derive(Clone, Copy, Debug)]
struct Run {
    from: Tick,
    until: Tick,
}

/// About a second of one object's lanes.
#[derive(Debug)]
pub struct Track {
    /// In order, and never empty.
    runs: Vec<Run>,
    /// One row of lanes for each run.
    rows: Vec<i32>,
    width: usize,
    confirmed: Confirmed,
    /// The server may still name a baseline this old.
    needed_from: Tick,
}

/// The two states around a time.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Span<'a> {
    /// The earlier state.
    pub from: &'a [i32],
    /// The later state.
    pub to: &'a [i32],
    /// 0 at `from` and 1 at `to`; more past the newest state of a moving object.
    pub fraction: f32,
    /// Ticks between the two; 0 when they are the same state.
    pub ticks: f32,
}

impl Track {
    pub(super) fn new(tick: Tick, lanes: &[i32], confirmed: Confirmed) -> Self {
        let runs = vec![Run {
            from: tick,
            until: tick,
        }];
        Self {
            runs,
            rows: lanes.to_vec(),
            width: lanes.len(),
            confirmed,
            needed_from: Tick(0),
        }
    }

    /// The states on either side of `time`, in ticks. Before the first state it is held. Past the
    /// newest, a resting object is held, and a moving one has its last two states.
    pub fn around(&self, time: f64) -> Span<'_> {
        let index = self
            .runs
            .partition_point(|run| f64::from(run.from.0) <= time)
            .saturating_sub(1);
        let is_last = index + 1 == self.runs.len();
        if time <= f64::from(self.runs[index].until.0)
            || (is_last && self.at_rest_since().is_some())
        {
            return Span {
                from: self.row(index),
                to: self.row(index),
                fraction: 0.0,
                ticks: 0.0,
            };
        }
        let from = index - usize::from(is_last);
        let start = f64::from(self.runs[from].until.0);
        let ticks = f64::from(self.runs[from + 1].from.0) - start;
        Span {
            from: self.row(from),
            to: self.row(from + 1),
            fraction: ((time - start) / ticks) as f32,
            ticks: ticks as f32,
        }
    }

    /// The newest lanes, and the latest tick at which the server is known to have had them.
    pub fn newest(&self) -> (Tick, &[i32]) {
        let (tick, lanes) = self.last();
        (tick.max(self.confirmed.get()), lanes)
    }

    /// The newest lanes that have been inserted, and their tick.
    pub(super) fn last(&self) -> (Tick, &[i32]) {
        let last = self.runs.len() - 1;
        (self.runs[last].until, self.row(last))
    }

    /// The tick since which the lanes have been as they are, unless they are still changing.
    pub fn at_rest_since(&self) -> Option<Tick> {
        let last = self.runs.last()?;
        (last.until > last.from || self.runs.len() == 1).then_some(last.from)
    }

    fn row(&self, index: usize) -> &[i32] {
        &self.rows[index * self.width..][..self.width]
    }

    /// The number of runs that start at or before `tick`, which is nearly always among the last.
    fn runs_up_to(&self, tick: Tick) -> usize {
        self.runs
            .iter()
            .rposition(|run| run.from <= tick)
            .map_or(0, |index| index + 1)
    }

    fn run_at(&self, tick: Tick) -> Option<usize> {
        self.runs_up_to(tick)
            .checked_sub(1)
            .filter(|&index| tick <= self.runs[index].until)
    }

    /// The lanes at exactly `tick`, if they are known.
    pub(super) fn at(&self, tick: Tick) -> Option<&[i32]> {
        self.run_at(tick).map(|index| self.row(index))
    }

    /// The server used the state at `tick` as a baseline, and says that it lasted `hold` ticks more.
    pub(super) fn observe_baseline(&mut self, tick: Tick, hold: u32) {
        self.needed_from = self.needed_from.max(tick - MAX_SPAN);
        if hold > 0
            && let Some(index) = self.run_at(tick)
        {
            let limit = self
                .runs
                .get(index + 1)
                .map_or(Tick(u32::MAX), |next| next.from - 1);
            self.runs[index].until = self.runs[index].until.max((tick + hold).min(limit));
        }
    }

    /// Returns false if the state cannot be kept, and so must not become a baseline: it arrived
    /// after equal states on both sides of it, or is older than all others.
    pub(super) fn insert(&mut self, tick: Tick, lanes: &[i32], keep_ticks: u32) -> bool {
        let index = self.runs_up_to(tick);
        if index == 0 {
            return false;
        }
        let same = self.row(index - 1) == lanes;
        let before = &mut self.runs[index - 1];
        if same || tick <= before.until {
            before.until = before.until.max(tick);
            return same;
        }
        if index == self.runs.len() {
            self.rows.extend_from_slice(lanes);
        } else if self.row(index) == lanes {
            self.runs[index].from = tick;
            return true;
        } else {
            self.rows.splice(
                index * self.width..index * self.width,
                lanes.iter().copied(),
            );
        }
        self.runs.insert(
            index,
            Run {
                from: tick,
                until: tick,
            },
        );
        self.prune((tick - keep_ticks).min(self.needed_from));
        true
    }

    fn prune(&mut self, before: Tick) {
        let is_old = self.runs.len() > PRUNE_BATCH + 2 && self.runs[PRUNE_BATCH].until < before;
        if is_old || self.runs.len() > MAX_RUNS {
            self.runs.drain(..PRUNE_BATCH);
            self.rows.drain(..PRUNE_BATCH * self.width);
        }
    }

    /// Stops following whole frames, which no longer say anything about this object.
    pub(super) fn freeze(&mut self) {
        self.confirmed = Confirmed::default();
    }
}
