//! What one client may be sent: its budget, or what its link carries if that is less.

use super::settings::Settings;
use crate::state::rate::Bucket;
use std::time::Duration;

/// With less for each update, headers and input reports would leave nothing for events.
pub(crate) const MIN_UPDATE_BYTES: u32 = 256;
/// A budget can always save up for one full datagram. On a slow link that alone would be a long queue.
const MIN_BURST_BYTES: f64 = 1200.0;
const MIN_SLOW_BURST_BYTES: f64 = 300.0;
/// On a slow link an update waits until there is this much for state, or it would be mostly headers.
const WORTH_AN_UPDATE: f64 = 150.0;

/// Events and state each have half, and whatever the other leaves. Amounts are bytes on the wire.
pub(super) struct Budget {
    per_second: f64,
    updates_per_second: f64,
    is_held_back: bool,
    events: Bucket,
    state: Bucket,
    bytes_per_record: f64,
}

impl Budget {
    pub(super) fn new(settings: &Settings, now: Duration) -> Self {
        let updates = settings.rates.send;
        let mut budget = Self {
            per_second: (settings.budget_bytes_per_s.max(MIN_UPDATE_BYTES * updates)).into(),
            updates_per_second: updates.into(),
            is_held_back: false,
            events: Bucket::new(0.0, f64::MAX, now),
            state: Bucket::new(0.0, f64::MAX, now),
            bytes_per_record: 8.0,
        };
        budget.refill(budget.per_second, now);
        budget
    }

    pub(super) fn per_second(&self) -> f64 {
        self.per_second
    }

    /// `rate` is what the link takes of [`per_second`](Self::per_second).
    pub(super) fn refill(&mut self, rate: f64, now: Duration) {
        self.is_held_back = rate < self.per_second;
        let least = match self.is_held_back {
            true => MIN_SLOW_BURST_BYTES,
            false => MIN_BURST_BYTES,
        };
        let burst = (rate * 1.25 / self.updates_per_second).max(least);
        // On a slow link the two together must not come to a long queue.
        let event_burst = if burst < MIN_BURST_BYTES {
            burst / 2.0
        } else {
            burst
        };
        self.events.resize(rate / 2.0, event_burst);
        self.state.resize(rate / 2.0, burst);
        let (from_events, from_state) = (self.events.refill(now), self.state.refill(now));
        self.state.add(from_events);
        self.events.add(from_state);
    }

    pub(super) fn for_events(&self) -> f64 {
        self.events.tokens
    }

    pub(super) fn spend_on_events(&mut self, bytes: f64) {
        self.events.tokens -= bytes;
    }

    pub(super) fn affords_an_update(&self) -> bool {
        !self.is_held_back || self.state.tokens >= WORTH_AN_UPDATE
    }

    /// Whether events may go between updates.
    pub(super) fn affords_extra_packets(&self) -> bool {
        self.events.capacity >= MIN_BURST_BYTES
    }

    pub(super) fn affordable_records(&self) -> usize {
        // A record that is larger than can be saved up goes on credit.
        (self.state.tokens / self.bytes_per_record.min(self.state.capacity)) as usize
    }

    pub(super) fn spend_on_records(&mut self, bytes: f64, records: usize) {
        self.state.tokens -= bytes;
        if records > 0 {
            // Weighted by records, so that the headers of a tiny frame say little about a large one.
            let weight = (records as f64 / 64.0).min(0.5);
            self.bytes_per_record += (bytes / records as f64 - self.bytes_per_record) * weight;
        }
    }
}
