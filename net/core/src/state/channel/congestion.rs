//! How fast a link can be sent to without filling a router's queue.
//!
//! Each acknowledgement says when its newest packet arrived, by the other side's clock. That gives the
//! rate at which bytes pass, and the delay of this direction alone, plus the clocks' difference. A delay
//! above the least known one is a queue. There is no limit until a queue shows. From then on the limit is
//! the rate that passes, a little less while the queue is long and a little more while it is short, which
//! keeps a short queue standing. Once that is gone, the limit tries two small steps, and then rises fast.
//! Loss plays no part, since on a wireless link it says nothing about load.

use std::collections::VecDeque;
use std::time::Duration;

// Times are in seconds, and rates in bytes a second.

/// The limit is set this often, by the least delay since the last time.
const PERIOD: f64 = 0.1;
/// The rate that passes is taken over at least this long.
const RATE_SPAN: f64 = 0.25;
/// A queue this long brings in a limit, which then aims for `STANDING`. One under `EMPTY` is none.
const CONGESTED: f64 = 0.05;
const STANDING: f64 = 0.02;
const EMPTY: f64 = 0.004;
/// With a shorter queue than its aim, the limit is at least this share of the link's capacity.
const SAFE_SHARE: f64 = 0.88;
/// Where updates are further apart than usual, this share of the further time that one takes is no queue.
const SPARSE_UPDATES: f64 = 0.5;
/// The other side reads its clock once a frame, so a delay may seem this much longer than it was.
const FRAME: f64 = 0.02;
/// A queue is brought to its aim in this long, and two round trips more.
const SETTLING: f64 = 0.25;
const LEAST_GAIN: f64 = 0.3;
/// Without a queue, the limit is these shares of the link's last capacity, each for this long and a round
/// trip. If the capacity is what it was, either makes a queue that is seen while it is still short.
const TRIALS: [(f64, f64); 2] = [(1.04, 0.3), (1.14, 0.2)];
/// It then creeps up in each period, until this share of the capacity has really passed.
const CREEP: f64 = 1.03;
const BEYOND: f64 = 1.14;
/// From then on it grows ever faster, up to this in a period, to no more than this many times the rate that passes.
const GROWTH: f64 = 2.0;
const MOST_AHEAD: f64 = 5.0;
/// A queue that never runs empty may have been there when the least delay was taken. So after it has
/// stood for the first time, the limit is this share of what passes for the second.
const DRAIN_AFTER: f64 = 2.0;
const DRAIN_TIME: f64 = 0.15;
const DRAIN_SHARE: f64 = 0.7;
/// A real queue passes at one rate. If the rate falls to this share and the queue stays, it is none.
const NO_QUEUE: f64 = 0.7;
/// After this long without a queue, the limit is lifted.
const CALM: f64 = 10.0;
/// The slowest link that is told apart from a longer route: 40 kbit/s.
const SLOWEST_LINK: f64 = 5000.0;
const LEAST_RATE: f64 = 2500.0;
/// The most by which two clocks run apart.
const MOST_DRIFT: f64 = 0.001;
/// With more than these bytes unanswered for this much longer than they should be, only the least
/// rate is sent. That bounds the queue while the first round trips through it are still on their way.
const OVERDUE_BYTES: u64 = 2000;
const OVERDUE: f64 = 0.15;
/// Until a link has shown what it carries, this many bytes may be on their way, and twice as many more
/// as have got through together without a queue.
const FIRST_WINDOW: u64 = 16 * 1024;
/// A link that has ever shown a queue starts from what it then carried in this long instead.
const SLOW_WINDOW: f64 = 0.25;
/// With a limit, no more may be on its way than makes a queue this long. That acts sooner than the limit can.
const MOST_QUEUE: f64 = 0.025;
/// The usual time between two updates, in which the room in that window may be used up.
const BURST: f64 = 0.033;
/// Bounds the memory for a peer that acknowledges nothing.
const MOST_FLIGHTS: usize = 8192;

/// A packet that is on its way.
struct Flight {
    sent_at: f64,
    /// All bytes sent, up to its end.
    total: u64,
    /// Of those, the ones that were on their way.
    together: u64,
    /// And the ones that were sent in the same instant.
    burst: u64,
    /// The longest that this side's own packets can have held it up.
    own_delay: f64,
}

/// The way to the other side. Delays include the difference of the clocks.
struct Route {
    least_delay: f64,
    least_round_trip: f64,
    /// The last round trip, without this side's queue.
    round_trip: f64,
    /// How far the delay strays by chance.
    noise: f64,
    last_delay: f64,
    last_step: f64,
    observed_at: f64,
}

impl Route {
    fn new(delay: f64, round_trip: f64) -> Self {
        const FIRST_NOISE: f64 = 0.005;
        Self {
            least_delay: delay,
            least_round_trip: round_trip,
            round_trip,
            noise: FIRST_NOISE,
            last_delay: delay,
            last_step: FIRST_NOISE,
            observed_at: 0.0,
        }
    }

    fn observe(&mut self, delay: f64, round_trip: f64, own_delay: f64, now: f64) {
        // A delay that this side cannot have caused is a longer route or someone else's queue, and one
        // that the round trip lacks is the clocks' drift.
        self.least_round_trip = self.least_round_trip.min(round_trip);
        let unexplained = self.queue(delay) - (round_trip - self.least_round_trip);
        let drift = unexplained.clamp(0.0, (now - self.observed_at).max(0.0) * MOST_DRIFT);
        self.least_delay = (self.least_delay + drift).max(delay - own_delay).min(delay);
        self.observed_at = now;
        self.round_trip = round_trip - self.queue(delay).max(0.0);
        // A queue rises or falls for a while, and jitter goes back and forth.
        let step = delay - std::mem::replace(&mut self.last_delay, delay);
        if step * self.last_step <= 0.0 {
            let swing = step.abs().min(self.last_step.abs());
            self.noise += (swing - self.noise) / 16.0;
        }
        self.last_step = step;
    }

    fn margin(&self) -> f64 {
        1.5 * self.noise
    }

    fn queue(&self, delay: f64) -> f64 {
        delay - self.least_delay - self.margin()
    }
}

#[derive(Default)]
pub(super) struct Congestion {
    /// How long the other side may take to acknowledge.
    ack_period: f64,
    /// Of the packets after the newest that was acknowledged; the first has the number `first`.
    flights: VecDeque<Flight>,
    first: u64,
    sent: u64,
    /// Bytes up to the newest acknowledged packet, lost ones included, and that figure at recent
    /// times of the other side's.
    passed: u64,
    passes: VecDeque<(f64, u64)>,
    /// The bytes that would wait in front of the slowest link, and when.
    backlog: (f64, f64),
    route: Option<Route>,
    /// The most bytes that have got through together, since the last queue.
    proven: u64,
    /// When the present period began, and its least and longest delay.
    period: Option<(f64, f64, f64)>,
    limit: Option<f64>,
    /// What passed while there was a queue, and since when there has been none.
    capacity: f64,
    calm_since: Option<f64>,
    last_queue: f64,
    drained_at: f64,
    /// A long queue that has not changed since this much passed.
    plateau: Option<(f64, f64)>,
}

impl Congestion {
    pub(super) fn new(ack_period: Duration) -> Self {
        Self {
            ack_period: ack_period.as_secs_f64(),
            ..Self::default()
        }
    }

    /// Notes the next packet, which takes `bytes` on the wire.
    pub(super) fn send(&mut self, bytes: usize, now: Duration) {
        let (now, (backlog, since)) = (now.as_secs_f64(), self.backlog);
        let waiting = backlog - (now - since) * SLOWEST_LINK;
        let waiting = waiting.clamp(0.0, (self.sent - self.passed) as f64) + bytes as f64;
        self.backlog = (waiting, now);
        self.sent += bytes as u64;
        if self.flights.len() == MOST_FLIGHTS {
            self.flights.pop_front();
            self.first += 1;
        }
        let beside = self.flights.back().filter(|last| last.sent_at == now);
        let burst = beside.map_or(0, |last| last.burst) + bytes as u64;
        self.flights.push_back(Flight {
            sent_at: now,
            total: self.sent,
            burst,
            together: self.sent - self.passed,
            own_delay: waiting / SLOWEST_LINK,
        });
    }

    /// The packet `newest` arrived at `arrived_ms`, by a clock of the other side's that wraps.
    pub(super) fn acknowledge(&mut self, newest: u64, arrived_ms: u16, now: Duration) {
        let Some(earlier) = newest.checked_sub(self.first) else {
            return;
        };
        let Some(flight) = self.flights.drain(..=earlier as usize).next_back() else {
            return;
        };
        (self.first, self.passed) = (newest + 1, flight.total);
        let now = now.as_secs_f64();
        let expected = flight.sent_at + self.route.as_ref().map_or(0.0, |route| route.last_delay);
        let expected_ms = (expected * 1e3).round() as i64;
        let surprise_ms = arrived_ms.wrapping_sub(expected_ms as u16) as i16;
        let arrived = (expected_ms + i64::from(surprise_ms)) as f64 / 1e3;
        self.note_pass(arrived);

        let (delay, round_trip) = (arrived - flight.sent_at, now - flight.sent_at);
        let route = self.route.get_or_insert(Route::new(delay, round_trip));
        route.observe(delay, round_trip, flight.own_delay, now);
        self.proven = match self.limit {
            _ if route.queue(delay) < CONGESTED => self.proven.max(flight.together),
            Some(limit) => self.proven.min((limit * route.round_trip.max(0.0)) as u64),
            None => self.proven,
        };
        let sending = self
            .limit
            .map_or(0.0, |it| flight.burst as f64 / it.max(self.capacity));
        let delay = delay - (sending - 1.5 * BURST).max(0.0) * SPARSE_UPDATES;
        let (began, least, most) = self.period.get_or_insert((now, delay, delay));
        (*least, *most) = (least.min(delay), most.max(delay));
        if now - *began >= PERIOD * 0.95 {
            let (queue, round_trip) = (route.queue(*least), route.round_trip.clamp(0.0, 1.0));
            let swell = ((*most - *least) / 2.0).min(FRAME / 2.0);
            self.period = Some((now, f64::INFINITY, f64::NEG_INFINITY));
            self.limit = self.next_limit(queue, swell, round_trip, now);
        }
    }

    fn note_pass(&mut self, time: f64) {
        self.passes.push_back((time, self.passed));
        while (self.passes.get(1)).is_some_and(|(at, _)| time - at >= RATE_SPAN)
            || self.passes.len() > MOST_FLIGHTS
        {
            self.passes.pop_front();
        }
    }

    fn passing_rate(&self) -> f64 {
        match (self.passes.front(), self.passes.back()) {
            (Some(from), Some(to)) => (to.1 - from.1) as f64 / (to.0 - from.0).max(PERIOD / 2.0),
            _ => 0.0,
        }
    }

    /// `queue` is the least of the period, and `swell` about how much longer it mostly was.
    fn next_limit(&mut self, queue: f64, swell: f64, round_trip: f64, now: f64) -> Option<f64> {
        let passing = self.passing_rate().max(LEAST_RATE);
        if let Some(before) = self.find_longer_route(queue, passing) {
            (self.capacity, self.calm_since) = (before, None);
            return Some(before);
        }
        // A packet that just misses a frame of the other side's looks like a short queue, but only once.
        let is_blip = std::mem::replace(&mut self.last_queue, queue) < EMPTY && queue < FRAME;
        // With jitter it does so again and again. After the first trial, a real queue will soon be longer.
        let is_rising =
            (self.calm_since).is_some_and(|since| now - since > TRIALS[0].1 + round_trip);
        let margin = self.route.as_ref().map_or(0.0, Route::margin);
        let is_blip = is_blip || (is_rising && queue + margin < FRAME);
        self.capacity = match queue {
            // As a queue runs out, less passes than could.
            CONGESTED.. if passing > self.capacity * NO_QUEUE => passing.max(self.capacity / CREEP),
            CONGESTED.. => passing,
            _ if self.limit.is_none() => return None,
            _ if is_blip => return self.grown_limit(passing, round_trip, now),
            EMPTY.. => passing.max(self.capacity),
            _ => return self.grown_limit(passing, round_trip, now),
        };
        self.calm_since = None;
        let gain = 1.0 + (STANDING - queue - swell) / (SETTLING + 2.0 * round_trip);
        let overdue = now - self.drained_at - DRAIN_AFTER;
        if overdue > DRAIN_TIME {
            self.drained_at = now;
        }
        let limit = match gain {
            _ if (0.0..=DRAIN_TIME).contains(&overdue) => {
                passing * gain.clamp(LEAST_GAIN, DRAIN_SHARE)
            }
            1.0.. => (passing * gain).max(self.capacity * SAFE_SHARE),
            _ => passing * gain.max(LEAST_GAIN),
        };
        Some(limit.max(LEAST_RATE))
    }

    /// Takes a queue that sending less does not shorten as part of the route. Returns what passed before.
    fn find_longer_route(&mut self, queue: f64, passing: f64) -> Option<f64> {
        (self.plateau).take_if(|(level, _)| (queue - *level).abs() > FRAME);
        if queue >= CONGESTED {
            self.plateau.get_or_insert((queue, passing));
        }
        let (_, before) = (self.plateau).take_if(|(_, before)| passing < *before * NO_QUEUE)?;
        self.route.as_mut()?.least_delay += queue;
        Some(before)
    }

    fn grown_limit(&mut self, passing: f64, round_trip: f64, now: f64) -> Option<f64> {
        let (limit, calm) = (self.limit?, now - *self.calm_since.get_or_insert(now));
        self.drained_at = now;
        let mut end = 0.0;
        for (share, time) in TRIALS {
            end += time + round_trip;
            if calm < end {
                return Some(self.capacity * share);
            }
        }
        let growth = if passing > self.capacity * BEYOND {
            (limit / self.capacity).clamp(CREEP, GROWTH)
        } else {
            CREEP
        };
        (calm < CALM).then(|| (limit * growth).min(passing * MOST_AHEAD).max(limit))
    }

    /// What the link has been found to carry, if it has shown a queue lately.
    pub(super) fn limit(&self) -> Option<f64> {
        self.limit
    }

    /// Whether so much is unanswered that the link or the other side has stalled.
    fn is_stalled(&self, now: Duration) -> bool {
        let Some(route) = &self.route else {
            return false;
        };
        let total = self.passed + OVERDUE_BYTES;
        if self.sent <= total {
            return false;
        }
        let beyond = self.flights.partition_point(|it| it.total <= total);
        let waited = (self.flights.get(beyond)).map(|it| now.as_secs_f64() - it.sent_at);
        let patience = route.round_trip + 2.0 * route.margin() + self.ack_period + OVERDUE;
        waited.is_some_and(|waited| waited > patience)
    }

    /// What may be sent now, as far as the acknowledgements that are due go.
    pub(super) fn headroom(&self, now: Duration) -> f64 {
        let first = match self.capacity {
            0.0 => FIRST_WINDOW,
            known => ((known * SLOW_WINDOW) as u64).clamp(OVERDUE_BYTES, FIRST_WINDOW),
        };
        let mut window = first + 2 * self.proven;
        if let (Some(limit), Some(route)) = (self.limit, &self.route) {
            let seconds = route.round_trip + self.ack_period + MOST_QUEUE;
            window = window.min((limit.max(self.capacity) * seconds) as u64);
        }
        let room = window.saturating_sub(self.sent - self.passed);
        match self.is_stalled(now) {
            true => LEAST_RATE,
            false => (room as f64 / BURST).max(LEAST_RATE),
        }
    }
}
