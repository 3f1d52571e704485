//! A body in free flight travels as its start alone.
//!
//! While a body follows the curve on which it set out, the server leaves its lanes as they were then, so
//! it costs what an object at rest does. Clients work out its lanes for each tick that they hear of.

use super::layout::{Body, Shape};
use crate::ids::Tick;

/// The parts of a velocity lane's step in which a flight's trim and its fall travel.
const TRIM_PARTS: f64 = 64.0;
const FALL_PARTS: f64 = 16384.0;
/// A curve that holds for fewer ticks than this costs more than it saves, since a new one is repeated
/// until it is acknowledged. Only the first is free, as it comes with the spawn.
const WORTHWHILE: i64 = 120;

/// How a body would go on if nothing touched it, in steps of its velocity lanes.
#[derive(Clone, Copy, Debug)]
pub struct Launch {
    /// With it, the body goes `velocity * ticks + fall * ticks² / 2`.
    pub velocity: [f64; 3],
    /// What the velocity gains in a tick.
    pub fall: [f64; 3],
}

impl Body {
    /// Writes the lanes that `sent` stands for at `tick`.
    fn advance(&self, sent: &[i32], tick: Tick, lanes: &mut Vec<i32>) {
        let (start, curve) = sent.split_at(sent.len() - Flier::LANES);
        start.clone_into(lanes);
        let Some(ticks) = started(sent).map(|at| tick.since(at) as f64) else {
            return;
        };
        for axis in 0..3 {
            let trim = f64::from(curve[1 + axis]) / TRIM_PARTS;
            let gain = f64::from(curve[4 + axis]) / FALL_PARTS * ticks;
            let (position, velocity) = (self.position + axis, self.velocity + axis);
            let mean = f64::from(start[velocity]) + trim + gain / 2.0;
            let way = mean * ticks * f64::from(self.stride);
            lanes[position] = start[position].saturating_add(way.round() as i32);
            lanes[velocity] = start[velocity].saturating_add(gain.round() as i32);
        }
    }

    fn curve(&self, lanes: &[i32], tick: Tick, launch: Launch) -> [i32; Flier::LANES] {
        let mut curve = [tick.0.cast_signed(); Flier::LANES];
        for axis in 0..3 {
            let trim = launch.velocity[axis] - f64::from(lanes[self.velocity + axis]);
            curve[1 + axis] = (trim * TRIM_PARTS).round() as i32;
            curve[4 + axis] = (launch.fall[axis] * FALL_PARTS).round() as i32;
        }
        curve
    }

    /// Whether position and velocity are within one step, and all else is equal.
    fn agree(&self, a: &[i32], b: &[i32]) -> bool {
        let moves = |lane| {
            [self.position, self.velocity]
                .iter()
                .any(|it| (*it..it + 3).contains(&lane))
        };
        (0..a.len()).all(|lane| a[lane].abs_diff(b[lane]) <= moves(lane).into())
    }
}

/// The start of the flight that `sent` describes, if it does.
fn started(sent: &[i32]) -> Option<Tick> {
    let start = sent[sent.len().checked_sub(Flier::LANES)?];
    (start != 0).then_some(Tick(start.cast_unsigned()))
}

impl Shape {
    pub(crate) fn is_flying(&self, sent: &[i32]) -> bool {
        self.layout.flier().is_some() && started(sent).is_some()
    }

    /// The lanes at `tick`, from those that were sent for it.
    pub(crate) fn lanes_at(&self, sent: &[i32], tick: Tick) -> Vec<i32> {
        let mut lanes = Vec::new();
        match self.layout.flier() {
            Some(body) => body.advance(sent, tick, &mut lanes),
            None => lanes.extend(sent),
        }
        lanes
    }
}

/// Decides, on the server, whether one body is in flight.
#[derive(Default)]
pub struct Flier {
    /// The lanes at the start of the curve that it has followed so far, and that curve. Empty if there is none.
    start: Vec<i32>,
    /// The last curve was not worthwhile, so this one is only watched until it is.
    is_doubted: bool,
    scratch: Vec<i32>,
}

impl Flier {
    /// The lanes that describe a curve: the tick of its start, or 0 for none; what the velocity's lanes
    /// lack; and the fall.
    pub const LANES: usize = 7;

    /// While it is, [`lanes`](Self::lanes) must be called in every tick, even if nothing has changed.
    pub fn is_flying(&self) -> bool {
        !self.start.is_empty() && !self.is_doubted
    }

    /// What to give the server in place of `lanes`. `launch` is `None` for a body that cannot be in flight.
    pub fn lanes(
        &mut self,
        body: &Body,
        tick: Tick,
        lanes: &[i32],
        launch: Option<Launch>,
    ) -> &[i32] {
        let age = started(&self.start).map(|at| tick.since(at));
        let holds = age.is_some() && launch.is_some() && {
            body.advance(&self.start, tick, &mut self.scratch);
            body.agree(&self.scratch, lanes)
        };
        let has_lasted = age.is_some_and(|age| age >= WORTHWHILE);
        if !holds || (self.is_doubted && has_lasted) {
            self.is_doubted = (self.is_doubted || age.is_some()) && !has_lasted;
            self.start.clear();
            if let Some(launch) = launch {
                self.start.extend(lanes);
                self.start.extend(body.curve(lanes, tick, launch));
            }
        }
        if self.is_flying() {
            return &self.start;
        }
        lanes.clone_into(&mut self.scratch);
        self.scratch.extend([0; Flier::LANES]);
        &self.scratch
    }
}
