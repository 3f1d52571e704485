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
pub struct Dice(fastrand::Rng);

impl Dice {
    /// Each `stream` of a seed rolls differently.
    pub fn new(seed: u64, stream: u64) -> Self {
        let seed = fastrand::Rng::with_seed(seed).u64(..);
        Self(fastrand::Rng::with_seed(seed ^ stream).fork())
    }

    /// The delay of each copy of one packet that arrives: none, one or two.
    pub fn roll(&mut self, conditions: &Conditions) -> impl Iterator<Item = Duration> + use<> {
        let arrives = self.0.f32() >= conditions.loss;
        let doubles = arrives && self.0.f32() < conditions.duplication;
        [arrives, doubles]
            .map(|copy| copy.then(|| conditions.delay(self.0.f64())))
            .into_iter()
            .flatten()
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
