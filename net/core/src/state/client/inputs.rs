//! The client's inputs on their way to the server.
//!
//! The server goes on with a player's last input, so one that has not changed need not be sent. It
//! rides along when a packet goes anyway, and goes alone only often enough not to lapse there.

use crate::ids::Tick;
use crate::state::channel::MAX_ITEM;
use crate::state::codec::inputs::{BASELINES, Input, MAX_INPUTS, VIEW_PARTS};
use crate::state::codec::unreliable::{self, MISSED_WRAP, Report};
use crate::state::rate::Rates;
use std::collections::VecDeque;
use std::time::Duration;

/// How much is sent twice, which depends on whether the link loses packets.
struct Redundancy {
    /// A change makes a packet of its own in this many further ticks,
    packets: u32,
    /// and is listed in any packet for this many. Later than that it is of no use.
    ticks: i64,
    /// The longest between two packets. The server's stand-in must outlast the loss of some.
    pause: Duration,
}

const CLEAN: Redundancy = Redundancy {
    packets: 1,
    ticks: 4,
    pause: Duration::from_millis(100),
};
const LOSSY: Redundancy = Redundancy {
    packets: 3,
    ticks: 8,
    pause: Duration::from_millis(34),
};
/// However large inputs are, this many are listed.
const MIN_LISTED: usize = 3;
/// A view's lag that is this far from the last one sent is a change. Less is the frames' jitter.
const LAG_TOLERANCE: u32 = VIEW_PARTS as u32 / 2;
/// An input's `steady` counts no further, which is more than the ticks between two packets.
const MOST_STEADY: u32 = 30;
/// Inputs that are remembered until a report names them.
const REMEMBERED: usize = 256;
/// About what a packet with inputs takes on the wire.
const PACKET_BYTES: f64 = 95.0;
/// Packets a second in a large match, where reading them is a quarter of the server's work.
const CROWDED_RATE: f64 = 30.0;

struct Given {
    input: Input,
    /// In local ticks.
    at: f64,
    is_change: bool,
}

/// What the channel knows of the way to the server.
#[derive(Clone, Copy)]
pub(super) struct Uplink {
    pub(super) is_lossy: bool,
    /// A packet is about to go in any case.
    pub(super) has_business: bool,
    /// In bytes a second, if it is congested.
    pub(super) rate: Option<f64>,
}

pub(super) struct InputSender {
    rates: Rates,
    /// Those that were sent, the changes that have yet to be, and the newest.
    given: VecDeque<Given>,
    /// The newest that was sent.
    sent: Option<Tick>,
    last_change: Tick,
    /// The view's lag that the server goes by, unless it is told of another.
    known_lag: i32,
    has_new: bool,
    must_repeat: bool,
    /// When inputs were last sent, in local ticks.
    last_message: f64,
    /// Ticks given out since the last input.
    idle_ticks: u32,
    /// Ticks at which the server was to have an input.
    due: u64,
    missed: u64,
    /// The newest that the server is known to have.
    reported: Option<Tick>,
    is_crowded: bool,
}

impl InputSender {
    pub(super) fn new(rates: Rates, local: f64) -> Self {
        Self {
            rates,
            given: VecDeque::new(),
            sent: None,
            last_change: Tick(0),
            known_lag: 0,
            has_new: false,
            must_repeat: false,
            last_message: local,
            idle_ticks: 0,
            due: 0,
            missed: 0,
            reported: None,
            is_crowded: false,
        }
    }

    /// Ticks that ran with the player's input, and ticks that the server reports it had none for.
    pub(super) fn counts(&self) -> (u64, u64) {
        (self.due.saturating_sub(self.missed), self.missed)
    }

    pub(super) fn count_tick(&mut self) {
        self.idle_ticks = self.idle_ticks.saturating_add(1);
    }

    /// While the clock stands still there are no new inputs, so the old ones ask the server for an answer.
    pub(super) fn ask_again(&mut self, local: f64) {
        self.must_repeat |= local - self.last_message >= 1.0;
    }

    /// Keeps the first input given for each tick, in rising order.
    pub(super) fn push(&mut self, tick: Tick, bytes: &[u8], view_time: f64, local: f64) {
        let last = self.given.back().map(|last| last.input.clone());
        if last.as_ref().is_some_and(|last| tick <= last.tick) {
            return;
        }
        // The server also misses the ticks that were skipped, unless the game had paused its input.
        let was_paused = std::mem::take(&mut self.idle_ticks) > self.rates.tick;
        self.due += match &last {
            Some(last) if !was_paused => tick.since(last.tick).unsigned_abs(),
            _ => 1,
        };

        let view_lag = ((f64::from(tick.0) - view_time) * VIEW_PARTS).round() as i32;
        let before = last.filter(|last| last.tick + 1 == tick);
        let steady = match before {
            Some(_) => (tick.0 - self.last_change.0 - 1).min(MOST_STEADY),
            None => 0,
        };
        let same = before.map(|it| it.bytes).filter(|it| **it == *bytes);
        let is_change = same.is_none() || view_lag.abs_diff(self.known_lag) > LAG_TOLERANCE;
        if is_change {
            (self.last_change, self.known_lag) = (tick, view_lag);
        }
        (self.given).pop_back_if(|last| !last.is_change && Some(last.input.tick) > self.sent);
        if self.given.len() == REMEMBERED {
            self.given.pop_front();
        }
        self.given.push_back(Given {
            input: Input {
                tick,
                steady,
                view_lag,
                bytes: same.unwrap_or_else(|| bytes.into()),
            },
            at: local,
            is_change,
        });
        self.has_new = true;
    }

    /// The ticks between two packets, beyond the usual one, that a large match asks for.
    pub(super) fn crowding(&self) -> f64 {
        match self.is_crowded {
            true => self.ticks_between(CROWDED_RATE) - 1.0,
            false => 0.0,
        }
    }

    /// The whole ticks from one packet to the next that keep to this many a second, or a tenth more.
    fn ticks_between(&self, packets_per_second: f64) -> f64 {
        (0.9 * f64::from(self.rates.tick) / packets_per_second).ceil()
    }

    /// Whether an input was given so lately that another is about to be.
    pub(super) fn is_flowing(&self, local: f64) -> bool {
        self.given.back().is_some_and(|last| local - last.at < 1.5)
    }

    /// The message to send now, if any.
    pub(super) fn take_message(&mut self, local: f64, uplink: Uplink) -> Option<Vec<u8>> {
        let redundancy = if uplink.is_lossy { &LOSSY } else { &CLEAN };
        let newest = self.given.back()?.input.clone();
        let is_due = std::mem::take(&mut self.has_new) && self.is_due(&newest, redundancy, uplink);
        if !(std::mem::take(&mut self.must_repeat) || is_due) {
            return None;
        }
        let message = self.write(&newest, redundancy);
        (self.sent, self.known_lag) = (Some(newest.tick), newest.view_lag);
        self.last_message = local;
        Some(message)
    }

    fn is_due(&self, newest: &Input, redundancy: &Redundancy, uplink: Uplink) -> bool {
        let Some(sent) = self.sent else { return true };
        let waited = newest.tick.since(sent) as f64;
        let pause = self.rates.ticks(redundancy.pause).min(MOST_STEADY.into());
        // A link that cannot carry a packet in every tick gets several inputs in one.
        let link_gap = (uplink.rate).map_or(1.0, |rate| self.ticks_between(rate / PACKET_BYTES));
        let gap = link_gap.max(1.0 + self.crowding());
        let is_wanted = uplink.has_business || sent < self.last_change + redundancy.packets;
        waited + 0.999 > pause || (is_wanted && waited >= gap)
    }

    fn write(&self, newest: &Input, redundancy: &Redundancy) -> Vec<u8> {
        let is_unsent = |input: &Input| Some(input.tick) > self.sent;
        let is_useful = |input: &&Input| {
            let is_recent = newest.tick.since(input.tick) < redundancy.ticks;
            is_unsent(input) || (is_recent && Some(input.tick) > self.reported)
        };
        let changes = self.given.iter().rev().skip(1).filter(|it| it.is_change);
        let changes = changes.map(|it| &it.input).take_while(is_useful);
        let mut listed: Vec<_> = [newest]
            .into_iter()
            .chain(changes)
            .take(MAX_INPUTS)
            .collect();
        listed.reverse();
        let fewest = MIN_LISTED.max(listed.iter().filter(|it| is_unsent(it)).count());

        let baseline = self.reported.and_then(|tick| self.given_for(tick));
        let baseline = baseline.map(|it| &it.input).filter(|baseline| {
            baseline.tick < newest.tick && newest.tick.since(baseline.tick) < BASELINES as i64 / 2
        });
        let mut listed = &listed[..];
        loop {
            let baseline = baseline.filter(|baseline| baseline.tick < listed[0].tick);
            let message = unreliable::inputs(listed, baseline);
            if message.len() <= MAX_ITEM / 2 || listed.len() <= fewest {
                return message;
            }
            listed = &listed[1..];
        }
    }

    fn given_for(&self, tick: Tick) -> Option<&Given> {
        self.given.iter().rfind(|it| it.input.tick == tick)
    }

    /// Returns when the report's tightest input was given, in local ticks.
    pub(super) fn reported(&mut self, report: Report) -> Option<f64> {
        if Some(report.newest) > self.reported {
            (self.reported, self.is_crowded) = (Some(report.newest), report.is_crowded);
            self.missed += u64::from(report.missed).wrapping_sub(self.missed) % MISSED_WRAP;
        }
        Some(self.given_for(report.tightest)?.at)
    }
}
