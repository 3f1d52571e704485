//! What each lane of a record is expected to be. Writing and reading take the same walk over the
//! lanes, so they cannot disagree.

use super::rice::{Context, Rice};
use crate::state::LayoutId;
use crate::state::layout::Shape;

/// Layouts whose ids are this far apart displace each other's models, which costs only bits.
const LAYOUTS: usize = 64;
/// A lane that moved in this many of the last seven records is taken to be moving in the next too,
/// even if its baselines are equal: at the top of a swing, saying that it woke would cost more.
const LIVELY: u32 = 5;

/// By [`LaneModel::moves`]. Plain x86-64 has no instruction to count bits.
static IS_MOVING: [bool; 256] = {
    let (mut table, mut moves) = ([false; 256], 0usize);
    while moves < 256 {
        table[moves] = moves & 1 == 1 || moves.count_ones() >= LIVELY;
        moves += 1;
    }
    table
};

/// The lanes at a record's two baselines; the same slice twice if it has one.
#[derive(Clone, Copy)]
pub(crate) struct BaselineLanes<'a> {
    pub(crate) newer: &'a [i32],
    pub(crate) older: &'a [i32],
}

/// How far a record is from its baselines.
#[derive(Clone, Copy, Default)]
pub(super) struct Reach {
    /// In ticks from the newer one.
    age: u32,
    /// That over the ticks between the two, with 16 bits of fraction.
    share: i64,
}

impl Reach {
    pub(super) fn new(age: u32, span: u32) -> Self {
        let share = (i64::from(age) << 16).checked_div(span.into()).unwrap_or(0);
        Self { age, share }
    }
}

/// Writes or reads one record's lanes.
pub(super) trait Coding {
    type Fault;

    /// A lane that is expected to stay, and costs nothing while it does.
    fn still(&mut self, lane: usize, expected: i32);

    /// Codes a lane's difference from `expected`, and returns its value.
    fn moving(
        &mut self,
        lane: usize,
        expected: i32,
        code: &mut Rice,
        context: &mut Context,
    ) -> Result<i32, Self::Fault>;
}

/// What a chunk has learnt about each layout.
pub(super) struct Models([LayoutModel; LAYOUTS]);

impl Default for Models {
    fn default() -> Self {
        Self(std::array::from_fn(|_| LayoutModel::default()))
    }
}

impl Models {
    pub(super) fn reset(&mut self) {
        self.0.iter_mut().for_each(|model| model.layout = None);
    }

    #[inline(always)]
    pub(super) fn of(&mut self, shape: &Shape) -> &mut LayoutModel {
        let model = &mut self.0[shape.id.0 as usize % LAYOUTS];
        // A faulty server can give one id to two layouts.
        if model.layout != Some(shape.id) || model.lanes.len() != shape.zeros.len() {
            model.start(shape);
        }
        model
    }
}

/// What a chunk has learnt about one layout.
#[derive(Default)]
pub(super) struct LayoutModel {
    layout: Option<LayoutId>,
    lanes: Vec<LaneModel>,
    /// Derived lanes all err alike, whichever part of a quaternion they are, and so share one code.
    derived: Rice,
    /// The last record's baselines differed.
    in_motion: bool,
}

#[derive(Clone, Copy, Default)]
struct LaneModel {
    moving: Rice,
    woken: Rice,
    /// A bit for each of the last records in motion, the newest lowest: whether this lane moved.
    moves: u8,
}

impl LayoutModel {
    #[cold]
    fn start(&mut self, shape: &Shape) {
        self.layout = Some(shape.id);
        self.lanes.clear();
        self.lanes.resize(shape.zeros.len(), LaneModel::default());
        self.derived = Rice::default();
    }

    /// Passes every lane to `coding`.
    #[inline(always)]
    pub(super) fn code<C: Coding>(
        &mut self,
        shape: &Shape,
        BaselineLanes { newer, older }: BaselineLanes,
        Reach { age, share }: Reach,
        coding: &mut C,
    ) -> Result<(), C::Fault> {
        // Equal lengths leave one bounds check for each lane.
        let (older, lanes) = (&older[..newer.len()], &mut self.lanes[..newer.len()]);
        self.in_motion = newer.iter().zip(older).any(|(newer, older)| newer != older);
        if !self.in_motion {
            (0..newer.len()).for_each(|lane| coding.still(lane, newer[lane]));
            return Ok(());
        }
        for &lane in &shape.discrete {
            coding.still(lane, newer[lane]);
        }
        let context = &mut Context::default();
        let straight = |lane: usize| {
            let step = newer[lane].wrapping_sub(older[lane]);
            let ahead = i64::from(step).wrapping_mul(share).wrapping_add(1 << 15) >> 16;
            Line {
                newer: newer[lane],
                moved: step != 0,
                ahead: ahead as i32,
            }
        };
        // A body leaves the straight line by as much as its velocity has changed.
        if let Some(body) = &shape.layout.body {
            // IEEE 754 fixes these products, so all platforms agree.
            let per_step = body.stride * age as f32 * 0.5;
            for axis in 0..3 {
                let (position, velocity) = (body.position + axis, body.velocity + axis);
                let now = lanes[velocity].code(velocity, straight(velocity), context, coding)?;
                let bend = now.wrapping_sub(older[velocity]) as f32 * per_step;
                let mut line = straight(position);
                line.ahead = line.ahead.wrapping_add(bend as i32);
                lanes[position].code(position, line, context, coding)?;
            }
        }
        for &lane in &shape.smooth {
            lanes[lane].code(lane, straight(lane), context, coding)?;
        }
        // The largest part of a turning quaternion is whatever keeps its length.
        for &first in &shape.rotations {
            let largest = largest_part(&newer[first..first + 4]);
            let derived = first + largest;
            let mut squared = square(newer[derived]);
            let mut turning = newer[derived] != older[derived];
            for part in 0..3 {
                let lane = first + part + usize::from(part >= largest);
                let model = &mut lanes[lane];
                let value = model.code(lane, straight(lane), context, coding)?;
                squared = squared.wrapping_add(square(newer[lane]) - square(value));
                turning |= model.is_moving();
            }
            if lanes[derived].observe(turning) {
                // IEEE 754 fixes the result of a square root, so all platforms agree.
                let size = ((squared.max(0) as f64).sqrt() + 0.5) as i32;
                let expected = size * (newer[derived] >> 31 | 1);
                coding.moving(derived, expected, &mut self.derived, &mut { *context })?;
            } else {
                coding.still(derived, newer[derived]);
            }
        }
        Ok(())
    }

    /// The lanes that the last record expected to stay, each with the code for its change.
    #[inline(always)]
    pub(super) fn still_lanes(&mut self) -> impl Iterator<Item = (usize, &mut Rice)> {
        let in_motion = self.in_motion;
        (self.lanes.iter_mut().enumerate())
            .filter(move |(_, model)| !(in_motion && model.is_moving()))
            .map(|(lane, model)| (lane, &mut model.woken))
    }
}

impl LaneModel {
    #[inline(always)]
    fn is_moving(&self) -> bool {
        IS_MOVING[usize::from(self.moves)]
    }

    /// Returns whether the lane is coded as moving in this record.
    #[inline(always)]
    fn observe(&mut self, moved: bool) -> bool {
        self.moves = self.moves << 1 | u8::from(moved);
        self.is_moving()
    }

    /// Returns the lane's value, or its baseline if it is still.
    #[inline(always)]
    fn code<C: Coding>(
        &mut self,
        lane: usize,
        line: Line,
        context: &mut Context,
        coding: &mut C,
    ) -> Result<i32, C::Fault> {
        if !self.observe(line.moved) {
            coding.still(lane, line.newer);
            return Ok(line.newer);
        }
        coding.moving(
            lane,
            line.newer.wrapping_add(line.ahead),
            &mut self.moving,
            context,
        )
    }
}

/// Where one lane is heading.
struct Line {
    newer: i32,
    /// Whether its baselines differ.
    moved: bool,
    /// How far from `newer` it is expected to be.
    ahead: i32,
}

#[inline(always)]
fn largest_part(parts: &[i32]) -> usize {
    let rank = |part: usize| u64::from(parts[part].unsigned_abs()) << 2 | part as u64;
    (rank(0).max(rank(1)).max(rank(2).max(rank(3))) & 3) as usize
}

#[inline(always)]
fn square(value: i32) -> i64 {
    i64::from(value) * i64::from(value)
}
