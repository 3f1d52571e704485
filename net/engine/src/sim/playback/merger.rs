//! Brings what the server sets to the clips or the state machine of a predicted object.
//!
//! They do not run on ticks, so they are never rolled back. A setting that differs from the server's
//! is taken from the server once that has passed the tick at which this client last changed it: by
//! then it is either the server's own doing or a misprediction. A clip's time is taken only when the
//! server starts, stops or moves the clip and this client has not.

use super::{
    lanes::{self, Lane},
    signals::PLAYED_SECONDS,
};
use crate::schema::{ClipState, Part};
use fyrox::scene::node::Node;

/// How much later than this client the server may do the same thing, as when input is late.
const LATE_SECONDS: f64 = 0.1;

#[derive(Clone, Copy, Default)]
struct Record {
    /// When this client last changed the setting, or moved the clip.
    changed_at: Option<f64>,
    /// The value that was last taken from the server, and when.
    taken: Option<(i32, f64)>,
}

impl Record {
    /// Whether this client changed the value straight back, as a script that sets it on each frame does.
    fn has_refused(&self, theirs: i32) -> bool {
        self.taken
            .zip(self.changed_at)
            .is_some_and(|((value, taken_at), changed_at)| {
                value == theirs && (taken_at..taken_at + LATE_SECONDS).contains(&changed_at)
            })
    }

    fn is_unchanged_since(&self, time: f64) -> bool {
        self.changed_at
            .is_none_or(|changed_at| changed_at + LATE_SECONDS <= time)
    }
}

/// Times are in seconds of the match.
pub(crate) struct Merger {
    /// This client's lanes as last seen, and when.
    ours: Vec<i32>,
    now: f64,
    /// The server's last lanes, and their time.
    theirs: Option<(Vec<i32>, f64)>,
    records: Vec<Record>,
}

impl Merger {
    pub(super) fn begin(part: &Part, node: &Node) -> Self {
        Self {
            ours: lanes::read(part, node).unwrap_or_else(|| vec![0; part.lanes.len()]),
            now: 0.0,
            theirs: None,
            records: vec![Record::default(); part.lanes.len()],
        }
    }

    /// Notes what this client has changed.
    pub(crate) fn watch(&mut self, part: &Part, node: &Node, now: f64) {
        let Some(ours) = lanes::read(part, node) else {
            return;
        };
        for (lane, record) in self.records.iter_mut().enumerate() {
            if Lane::of(part, lane) == Lane::Setting && ours[lane] != self.ours[lane] {
                record.changed_at = Some(now);
            }
        }
        for (lane, step) in lanes::steps(part, node, &self.ours, &ours, PLAYED_SECONDS) {
            if step.is_jump() {
                self.records[lane].changed_at = Some(now);
            }
        }
        (self.ours, self.now) = (ours, now);
    }

    /// Undoes what a replay has changed since [`watch`](Self::watch). It was done once already.
    pub(crate) fn undo_replay(&self, part: &Part, node: &mut Node) {
        let Some(replayed) = lanes::read(part, node) else {
            return;
        };
        let restore = |(before, now): (&i32, i32)| (*before != now).then_some(*before);
        let edits: Vec<_> = self.ours.iter().zip(replayed).map(restore).collect();
        lanes::edit(part, node, &edits);
    }

    /// Takes in the server's lanes as of a time. Call [`watch`](Self::watch) first.
    pub(crate) fn merge(&mut self, part: &Part, node: &mut Node, theirs: &[i32], time: f64) {
        let mut edits = vec![None; theirs.len()];
        for (lane, record) in self.records.iter_mut().enumerate() {
            let differs = Lane::of(part, lane) == Lane::Setting && self.ours[lane] != theirs[lane];
            if differs && record.is_unchanged_since(time) && !record.has_refused(theirs[lane]) {
                record.taken = Some((theirs[lane], self.now));
                edits[lane] = Some(theirs[lane]);
            } else if Lane::of(part, lane) == Lane::Transition {
                edits[lane] = Some(theirs[lane]);
            }
        }
        let before = self.theirs.replace((theirs.to_vec(), time));
        let (before, since) = before.unwrap_or_else(|| (theirs.to_vec(), time));
        let seconds = (time - since) as f32;
        for (lane, step) in lanes::steps(part, node, &before, theirs, seconds) {
            let switched = edits[lane - ClipState::TIME + ClipState::ENABLED].is_some();
            if switched || (step.is_jump() && self.records[lane].is_unchanged_since(since)) {
                edits[lane] = Some(theirs[lane]);
            }
        }
        lanes::edit_and_fire(part, node, &edits, seconds);
        if let Some(ours) = lanes::read(part, node) {
            self.ours = ours;
        }
    }
}
