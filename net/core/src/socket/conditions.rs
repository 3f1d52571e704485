//! A seeded bad network.

use std::{collections::BTreeMap, time::Duration};

/// Simulated faults. Given to one end, they shape both directions of that end's traffic.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
#[non_exhaustive]
pub struct Conditions {
    /// Time added to a round trip, half of it each way.
    pub latency: Duration,
    /// How far a round trip strays from `latency`, up or down. It reorders packets too.
    pub jitter: Duration,
    /// The share of packets lost each way, from 0 to 1.
    pub loss: f32,
    /// The share of packets that arrive twice, from 0 to 1.
    pub duplication: f32,
    /// What the link carries each way, in kilobits a second with all headers; 0 for no limit. The rest
    /// waits, for up to ten seconds, as in a router's queue.
    pub bandwidth_kbit: u32,
    /// The same seed gives the same faults.
    pub seed: u64,
}

impl Conditions {
    /// No faults.
    pub const CLEAN: Self = Self {
        latency: Duration::ZERO,
        jitter: Duration::ZERO,
        loss: 0.0,
        duplication: 0.0,
        bandwidth_kbit: 0,
        seed: 0,
    };

    /// Sets the time added to a round trip.
    pub const fn with_latency_ms(mut self, milliseconds: u64) -> Self {
        self.latency = Duration::from_millis(milliseconds);
        self
    }

    /// Sets how far a round trip strays from the latency.
    pub const fn with_jitter_ms(mut self, milliseconds: u64) -> Self {
        self.jitter = Duration::from_millis(milliseconds);
        self
    }

    /// Sets the packets lost each way.
    pub const fn with_loss_percent(mut self, percent: f32) -> Self {
        self.loss = percent / 100.0;
        self
    }

    /// Sets the packets that arrive twice.
    pub const fn with_duplication_percent(mut self, percent: f32) -> Self {
        self.duplication = percent / 100.0;
        self
    }

    /// Sets what the link carries each way.
    pub const fn with_bandwidth_kbit(mut self, kilobits_per_second: u32) -> Self {
        self.bandwidth_kbit = kilobits_per_second;
        self
    }

    /// Sets the seed.
    pub const fn with_seed(mut self, seed: u64) -> Self {
        self.seed = seed;
        self
    }

    fn delay(&self, roll: f64) -> Duration {
        // Capped, so that no setting overflows a clock.
        let cap = Duration::from_secs(3600);
        let (latency, jitter) = (self.latency.min(cap), self.jitter.min(cap));
        (latency / 2 + jitter.mul_f64(roll)).saturating_sub(jitter / 2)
    }
}

/// The longest that a packet takes one way.
pub fn longest_delay(conditions: &Conditions) -> Duration {
    conditions.delay(1.0)
}

/// Decides the fate of the packets in one direction of one link.
#[derive(Debug)]
pub struct Dice {
    random: fastrand::Rng,
    /// When the router will have sent all that waits.
    busy_until: Duration,
}

impl Dice {
    const DEEPEST_QUEUE: Duration = Duration::from_secs(10);

    /// Each `stream` of a seed rolls differently.
    pub fn new(seed: u64, stream: u64) -> Self {
        let seed = fastrand::Rng::with_seed(seed).u64(..);
        Self {
            random: fastrand::Rng::with_seed(seed ^ stream).fork(),
            busy_until: Duration::ZERO,
        }
    }

    /// The delay of each copy that arrives of a packet of `bytes` on the wire: none, one or two.
    pub fn roll(
        &mut self,
        conditions: &Conditions,
        bytes: usize,
        now: Duration,
    ) -> impl Iterator<Item = Duration> + use<> {
        let queued = self.enqueue(conditions, bytes, now);
        let arrives = self.random.f32() >= conditions.loss;
        let doubles = arrives && self.random.f32() < conditions.duplication;
        [arrives, doubles]
            .map(|copy| Some(queued.filter(|_| copy)? + conditions.delay(self.random.f64())))
            .into_iter()
            .flatten()
    }

    /// How long until the router has sent the packet; `None` if its queue is full.
    pub(super) fn enqueue(
        &mut self,
        conditions: &Conditions,
        bytes: usize,
        now: Duration,
    ) -> Option<Duration> {
        let sending =
            Duration::from_millis(8 * bytes as u64).checked_div(conditions.bandwidth_kbit);
        let waiting = self.queue(now);
        if waiting > Self::DEEPEST_QUEUE {
            return None;
        }
        let queued = waiting + sending.unwrap_or_default();
        self.busy_until = if queued.is_zero() {
            queued
        } else {
            now + queued
        };
        Some(queued)
    }

    /// How long a packet would wait in the router.
    pub fn queue(&self, now: Duration) -> Duration {
        self.busy_until.saturating_sub(now)
    }
}

/// Packets in flight, in order of arrival.
#[derive(Debug)]
pub struct DelayQueue<T> {
    packets: BTreeMap<(Duration, u64), T>,
    pushed: u64,
}

impl<T> Default for DelayQueue<T> {
    fn default() -> Self {
        Self {
            packets: BTreeMap::new(),
            pushed: 0,
        }
    }
}

impl<T> DelayQueue<T> {
    /// Like a real buffer, the queue drops packets when nobody reads it.
    const CAPACITY: usize = 32_768;

    /// Adds a packet that arrives at `due`.
    pub fn push(&mut self, due: Duration, packet: T) {
        if self.packets.len() < Self::CAPACITY {
            self.packets.insert((due, self.pushed), packet);
            self.pushed += 1;
        }
    }

    /// The next packet that has arrived by `now`.
    pub fn pop(&mut self, now: Duration) -> Option<T> {
        let first = self.packets.first_entry()?;
        (first.key().0 <= now).then(|| first.remove())
    }

    /// When the next packet arrives.
    pub fn next_due(&self) -> Option<Duration> {
        self.packets.first_key_value().map(|((due, _), _)| *due)
    }
}
