//! The round trip, timed from naia's pings as they pass.
//!
//! naia's own average starts at a fixed guess on the server and takes a minute to leave it.

use std::{collections::VecDeque, time::Duration};

const PINGS_KEPT: usize = 32;
const SAMPLES_KEPT: usize = 8;
/// Pings leave a second apart, so pongs closer than this were held up together by a stall.
const TOGETHER: Duration = Duration::from_millis(200);

#[derive(Default)]
pub(super) struct RoundTrip {
    pings: VecDeque<(u16, Duration)>,
    samples: VecDeque<Duration>,
    last_pong: Option<Duration>,
    /// Of the samples. A server reads them for every peer in every tick.
    mean: Duration,
    jitter: Duration,
}

impl RoundTrip {
    pub(super) fn ping_sent(&mut self, index: u16, now: Duration) {
        self.pings.truncate(PINGS_KEPT - 1);
        self.pings.push_front((index, now));
    }

    /// This side has stalled, so the pings that are out would time that, and not the network.
    pub(super) fn forget_pings(&mut self) {
        if !self.samples.is_empty() {
            self.pings.clear();
        }
    }

    /// The round trip that this pong ends, unless it is a duplicate or answers no ping.
    pub(super) fn pong_received(&mut self, index: u16, now: Duration) -> Option<Duration> {
        let place = self.pings.iter().position(|(sent, _)| *sent == index)?;
        let sample = now.saturating_sub(self.pings.remove(place)?.1);
        let previous = self.last_pong.replace(now);
        match self.samples.front_mut() {
            Some(last) if previous.is_some_and(|at| now.saturating_sub(at) < TOGETHER) => {
                *last = sample.min(*last);
                self.sum_up();
            }
            _ => self.add(sample),
        }
        Some(sample)
    }

    pub(super) fn add(&mut self, sample: Duration) {
        self.samples.truncate(SAMPLES_KEPT - 1);
        self.samples.push_front(sample);
        self.sum_up();
    }

    fn sum_up(&mut self) {
        self.mean = self.average(|sample| sample);
        self.jitter = self.average(|sample| sample.abs_diff(self.mean));
    }

    pub(super) fn least(&self) -> Duration {
        self.samples.iter().min().copied().unwrap_or_default()
    }

    pub(super) fn mean(&self) -> Duration {
        self.mean
    }

    pub(super) fn jitter(&self) -> Duration {
        self.jitter
    }

    /// Leaves out the longest of three or more samples, which may span a stall of either side.
    fn average(&self, of: impl Fn(Duration) -> Duration) -> Duration {
        let count = self.samples.len() as u32;
        let sum: Duration = self.samples.iter().map(|sample| of(*sample)).sum();
        match self.samples.iter().max() {
            Some(longest) if count >= 3 => (sum - of(*longest)) / (count - 1),
            _ => sum / count.max(1),
        }
    }
}
