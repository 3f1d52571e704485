//! Congestion control for a game.
//!
//! A game sends at its own steady rate, so the window is only a safety net. quinn's controllers
//! shrink at every loss, which starves a wireless link. This one shrinks only when the path shows
//! real overload: heavy loss or a standing queue.

use quinn::congestion::{Controller, ControllerFactory};
use quinn_proto::RttEstimator;
use std::{
    any::Any,
    sync::Arc,
    time::{Duration, Instant},
};

/// Bytes in flight. The least still carries 100 kB/s at a 300 ms round trip.
const LEAST_WINDOW: u64 = 32 * 1024;
pub(crate) const FIRST_WINDOW: u64 = 128 * 1024;
const MOST_WINDOW: u64 = 4 * 1024 * 1024;
/// The window changes once in this time, or once in a round trip if that is longer.
const PERIOD: Duration = Duration::from_millis(250);
/// Delay, beyond twice the best round trip, that counts as a standing queue.
const QUEUE_DELAY: Duration = Duration::from_millis(200);

pub(crate) struct GameCongestion;

impl ControllerFactory for GameCongestion {
    fn build(self: Arc<Self>, now: Instant, _mtu: u16) -> Box<dyn Controller> {
        Box::new(Window::new(now))
    }
}

#[derive(Clone, Debug)]
pub(crate) struct Window {
    bytes: u64,
    since: Instant,
    acked: u64,
    lost: u64,
}

impl Window {
    pub(crate) fn new(now: Instant) -> Self {
        Self {
            bytes: FIRST_WINDOW,
            since: now,
            acked: 0,
            lost: 0,
        }
    }

    pub(crate) fn bytes(&self) -> u64 {
        self.bytes
    }

    pub(crate) fn acknowledge(&mut self, bytes: u64, now: Instant, rtt: Duration, best: Duration) {
        self.acked += bytes;
        self.adjust(now, rtt, best);
    }

    pub(crate) fn lose(&mut self, bytes: u64) {
        self.lost += bytes;
    }

    fn adjust(&mut self, now: Instant, rtt: Duration, best_rtt: Duration) {
        if now.saturating_duration_since(self.since) < PERIOD.max(rtt) {
            return;
        }
        // Over 40% lost, of enough bytes for that not to be chance.
        let heavy_loss = self.lost * 3 > self.acked * 2 && self.lost > LEAST_WINDOW / 4;
        if heavy_loss || rtt > best_rtt * 2 + QUEUE_DELAY {
            self.bytes = (self.bytes / 2).max(LEAST_WINDOW);
        } else if self.acked > self.bytes / 2 {
            self.bytes = (self.bytes + self.bytes / 4).min(MOST_WINDOW);
        }
        (self.since, self.acked, self.lost) = (now, 0, 0);
    }
}

impl Controller for Window {
    fn on_ack(&mut self, now: Instant, _: Instant, bytes: u64, _: bool, rtt: &RttEstimator) {
        self.acknowledge(bytes, now, rtt.get(), rtt.min());
    }

    fn on_congestion_event(&mut self, _: Instant, _: Instant, _persistent: bool, lost: u64) {
        self.lose(lost);
    }

    fn on_mtu_update(&mut self, _: u16) {}

    fn window(&self) -> u64 {
        self.bytes()
    }

    fn clone_box(&self) -> Box<dyn Controller> {
        Box::new(self.clone())
    }

    fn initial_window(&self) -> u64 {
        FIRST_WINDOW
    }

    fn into_any(self: Box<Self>) -> Box<dyn Any> {
        self
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn window_after(acked: u64, lost: u64, rtt_ms: u64) -> u64 {
        let since = Instant::now();
        let mut window = Window {
            bytes: FIRST_WINDOW,
            since,
            acked,
            lost,
        };
        let (rtt, best) = (Duration::from_millis(rtt_ms), Duration::from_millis(50));
        window.adjust(since + Duration::from_secs(1), rtt, best);
        window.bytes
    }

    #[test]
    fn only_overload_shrinks_the_window() {
        assert_eq!(window_after(30_000, 10_000, 80), FIRST_WINDOW);
        assert!(window_after(100_000, 10_000, 80) > FIRST_WINDOW);
        assert_eq!(window_after(30_000, 30_000, 80), FIRST_WINDOW / 2);
        assert_eq!(window_after(30_000, 0, 400), FIRST_WINDOW / 2);
    }
}
