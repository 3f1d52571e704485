//! One object's lanes, as differences from what the receiver can predict.

use super::bits::{BitReader, BitWriter, unzigzag, zigzag};
use super::cursor::{Cursor, Put, varint_bytes};
use super::rice::{Rice, Surprise};
use super::{Decoded, Fault};
use crate::state::layout::Shape;
use crate::{NetId, Tick};
use std::hint::select_unpredictable;

/// The most ticks between the two baselines of a record. Clients keep that much history.
pub(crate) const MAX_SPAN: u32 = 64;
/// Lanes of different layouts may share a code, which costs bits and nothing else.
const CODES: usize = 64;
/// A lane that moved in this many records in a row is taken to be moving in the next object too,
/// even if its baselines are equal: at the top of a swing, saying that it woke would cost more.
const LIVELY: u8 = 4;

/// Starts each chunk of records. A frame is all the chunks of one tick.
#[derive(Clone, Copy)]
pub(crate) struct ChunkHeader {
    pub(crate) tick: Tick,
    pub(crate) index: u32,
    /// On the last chunk of a frame that leaves out only unchanged objects: the number of events
    /// sent before it, wrapping. A client that is short of one may have objects that it should not.
    pub(crate) whole_after: Option<u16>,
    pub(crate) records: usize,
}

impl ChunkHeader {
    pub(crate) fn max_bytes(tick: Tick, index: usize) -> usize {
        varint_bytes(tick.0.into()) + varint_bytes((index as u64) << 1) + 4
    }

    pub(crate) fn write(self, out: &mut Vec<u8>) {
        out.varint(self.tick.0);
        out.varint(self.index << 1 | u32::from(self.whole_after.is_some()));
        out.extend(self.whole_after.into_iter().flat_map(u16::to_le_bytes));
        out.count(self.records);
    }

    pub(crate) fn read(cursor: &mut Cursor) -> Decoded<Self> {
        let tick = Tick(cursor.u32()?);
        let place = cursor.u32()?;
        let whole_after = match place & 1 {
            1 => Some(u16::from_le_bytes([cursor.byte()?, cursor.byte()?])),
            _ => None,
        };
        Ok(Self {
            tick,
            index: place >> 1,
            whole_after,
            records: cursor.count()?,
        })
    }
}

/// Which earlier states a record is relative to, in ticks.
#[derive(Clone, Copy, Default, PartialEq, Eq)]
pub(crate) struct Basis {
    /// The baseline travels as an event that may not have arrived. Such records come last in a
    /// frame, and are never baselines themselves.
    pub(crate) tentative: bool,
    /// From the newer baseline to this record; 0 means that the baseline is all zeros.
    pub(crate) age: u32,
    /// From the older baseline to the newer; 0 means that there is only one.
    pub(crate) span: u32,
    /// How long the object rested after the newer baseline.
    pub(crate) hold: u32,
}

/// The lanes at a record's two baselines; the same slice twice if it has one.
#[derive(Clone, Copy)]
pub(crate) struct Baselines<'a> {
    pub(crate) newer: &'a [i32],
    pub(crate) older: &'a [i32],
}

/// The start of a record.
#[derive(Clone, Copy)]
pub(crate) struct Head {
    pub(crate) id: NetId,
    pub(crate) basis: Basis,
    /// A lane that was expected to stay has changed.
    woke: bool,
}

#[derive(Clone, Copy, PartialEq, Eq)]
enum Guess {
    /// Equal in both baselines, or discrete: costs nothing while it stays.
    Still,
    /// Goes on in a straight line.
    Moving,
    /// The largest part of a turning quaternion, which its length and other parts determine.
    Derived,
}

/// What a chunk has learnt about one lane of a layout.
#[derive(Clone, Copy)]
struct Lesson {
    /// One for each kind of [`Guess`].
    codes: [Rice; 3],
    /// Rises while the lane moves in each record.
    streak: u8,
}

/// What the records of one chunk learn from each other. Each chunk starts anew, to decode alone.
pub(crate) struct RecordCoder {
    lessons: [Lesson; CODES],
    next_id: u32,
    basis: Basis,
    /// `age / span` with 16 bits of fraction.
    reach: i64,
    guesses: Vec<(Guess, i32)>,
}

impl RecordCoder {
    pub(crate) fn new() -> Self {
        let lessons = [Lesson {
            codes: [Rice::default(); 3],
            streak: 0,
        }; CODES];
        Self {
            lessons,
            next_id: 0,
            basis: Basis::default(),
            reach: 0,
            guesses: Vec::new(),
        }
    }

    /// The most bytes that a record of this many lanes can take.
    pub(crate) const fn max_bytes(lanes: usize) -> usize {
        34 + lanes * 6
    }

    fn set_basis(&mut self, basis: Basis) {
        self.basis = basis;
        self.reach = (i64::from(basis.age) << 16)
            .checked_div(basis.span.into())
            .unwrap_or(0);
    }

    #[inline(always)]
    fn guess(&mut self, shape: &Shape, Baselines { newer, older }: Baselines) {
        let count = shape.smooth.len();
        self.guesses.resize(count, (Guess::Still, 0));
        let (guesses, newer, older) =
            (&mut self.guesses[..count], &newer[..count], &older[..count]);
        let in_motion = newer.iter().zip(older).any(|(newer, older)| newer != older);
        for lane in 0..count {
            guesses[lane] = (Guess::Still, newer[lane]);
            if in_motion && shape.smooth[lane] {
                let step = newer[lane].wrapping_sub(older[lane]);
                let streak = &mut self.lessons[code_index(shape, lane)].streak;
                let moving = (step != 0) | (*streak >= LIVELY);
                *streak =
                    select_unpredictable(step != 0, (*streak + 1).min(4 * LIVELY), *streak / 2);
                let ahead = i64::from(step)
                    .wrapping_mul(self.reach)
                    .wrapping_add(1 << 15)
                    >> 16;
                guesses[lane] = (
                    if moving { Guess::Moving } else { Guess::Still },
                    newer[lane].wrapping_add(ahead as i32),
                );
            }
        }
    }

    /// Marks and returns the lane to derive in the quaternion at `first`, if it is turning.
    #[inline(always)]
    fn derived_lane(&mut self, first: usize, newer: &[i32]) -> Option<usize> {
        let parts = &newer[first..first + 4];
        let rank = |part: usize| u64::from(parts[part].unsigned_abs()) << 2 | part as u64;
        let lane = first + (rank(0).max(rank(1)).max(rank(2).max(rank(3))) & 3) as usize;
        let guess = &mut self.guesses[lane].0;
        (*guess != Guess::Still).then(|| {
            *guess = Guess::Derived;
            lane
        })
    }

    #[inline(always)]
    pub(crate) fn write(
        &mut self,
        bits: &mut BitWriter,
        id: NetId,
        basis: Basis,
        shape: &Shape,
        from: Baselines,
        lanes: &[i32],
    ) {
        let rebased = basis != self.basis;
        if rebased {
            self.set_basis(basis);
        }
        self.guess(shape, from);
        for &first in &shape.rotations {
            if let Some(lane) = self.derived_lane(first, from.newer) {
                self.guesses[lane].1 = derive(first, lane, from.newer, lanes);
            }
        }
        let woke = self
            .guesses
            .iter()
            .zip(lanes)
            .any(|(&(guess, expected), &lane)| guess == Guess::Still && lane != expected);
        self.write_head(bits, Head { id, basis, woke }, rebased);
        let mut surprise = Surprise::default();
        for (index, (&(guess, expected), &lane)) in self.guesses.iter().zip(lanes).enumerate() {
            let mut error = zigzag(lane.wrapping_sub(expected));
            if guess == Guess::Still {
                if woke {
                    bits.flag(error != 0);
                }
                if error == 0 {
                    continue;
                }
                error -= 1;
            }
            let after = code(&mut self.lessons, shape, index, guess).write(bits, error, surprise);
            surprise = select_unpredictable(guess == Guess::Derived, surprise, after);
        }
    }

    #[inline(always)]
    fn write_head(&mut self, bits: &mut BitWriter, Head { id, basis, woke }: Head, rebased: bool) {
        let gap = id.0.wrapping_sub(self.next_id);
        self.next_id = id.0.wrapping_add(1);
        let ordinary = gap == 0 && !rebased && !woke;
        bits.flag(ordinary);
        if ordinary {
            return;
        }
        bits.golomb(gap);
        bits.flag(woke);
        bits.flag(rebased);
        if rebased {
            bits.flag(basis.tentative);
            for ticks in [basis.age, basis.span, basis.hold] {
                bits.golomb(ticks);
            }
        }
    }

    pub(crate) fn read_head(&mut self, bits: &mut BitReader) -> Decoded<Head> {
        let (mut gap, mut woke) = (0, false);
        if !bits.flag()? {
            gap = bits.golomb()?;
            woke = bits.flag()?;
            if bits.flag()? {
                let basis = Basis {
                    tentative: bits.flag()?,
                    age: bits.golomb()?,
                    span: bits.golomb()?,
                    hold: bits.golomb()?,
                };
                if basis.span > MAX_SPAN || basis.hold > basis.age {
                    return Err(Fault::Malformed("a record has impossible baselines"));
                }
                self.set_basis(basis);
            }
        }
        let id = self.next_id.wrapping_add(gap);
        self.next_id = id.wrapping_add(1);
        Ok(Head {
            id: NetId(id),
            basis: self.basis,
            woke,
        })
    }

    pub(crate) fn read_lanes(
        &mut self,
        bits: &mut BitReader,
        head: Head,
        shape: &Shape,
        from: Baselines,
        lanes: &mut Vec<i32>,
    ) -> Decoded<()> {
        self.guess(shape, from);
        for &first in &shape.rotations {
            if let Some(lane) = self.derived_lane(first, from.newer) {
                self.guesses[lane].1 = 0;
            }
        }
        lanes.clear();
        let mut surprise = Surprise::default();
        for (index, &(guess, expected)) in self.guesses.iter().enumerate() {
            if guess == Guess::Still && !(head.woke && bits.flag()?) {
                lanes.push(expected);
                continue;
            }
            let (value, after) =
                code(&mut self.lessons, shape, index, guess).read(bits, surprise)?;
            surprise = select_unpredictable(guess == Guess::Derived, surprise, after);
            let error = value.wrapping_add((guess == Guess::Still).into());
            lanes.push(expected.wrapping_add(unzigzag(error)));
        }
        for &first in &shape.rotations {
            if let Some(lane) = self.derived_lane(first, from.newer) {
                lanes[lane] = lanes[lane].wrapping_add(derive(first, lane, from.newer, lanes));
            }
        }
        Ok(())
    }
}

#[inline]
fn code_index(shape: &Shape, lane: usize) -> usize {
    (shape.id.0 as usize * 23 + lane) % CODES
}

/// Derived lanes all err alike, whichever part of a quaternion they are, and so share one code.
#[inline(always)]
fn code<'a>(
    lessons: &'a mut [Lesson; CODES],
    shape: &Shape,
    lane: usize,
    guess: Guess,
) -> &'a mut Rice {
    let lane = select_unpredictable(guess == Guess::Derived, 0, lane);
    &mut lessons[code_index(shape, lane)].codes[guess as usize]
}

/// The value of `lane` that keeps the quaternion as long as it was at the baseline. IEEE 754
/// fixes the result of a square root, so all platforms agree.
#[inline(always)]
fn derive(first: usize, lane: usize, baseline: &[i32], lanes: &[i32]) -> i32 {
    let square = |value: i32| i64::from(value) * i64::from(value);
    let length = |lanes: &[i32]| {
        lanes[first..first + 4]
            .iter()
            .fold(0i64, |sum, &part| sum.wrapping_add(square(part)))
    };
    let rest = length(baseline)
        .wrapping_sub(length(lanes))
        .wrapping_add(square(lanes[lane]));
    let size = ((rest.max(0) as f64).sqrt() + 0.5) as i32;
    size * (baseline[lane] >> 31 | 1)
}
