//! One object's lanes, as differences from what the receiver can predict.

use super::bits::{BitReader, BitWriter, unzigzag, zigzag};
use super::cursor::{Cursor, Put, varint_bytes};
use super::model::{BaselineLanes, Coding, LayoutModel, Models, Reach};
use super::rice::{Context, Rice};
use super::{Decoded, Fault};
use crate::ids::{NetId, Tick};
use crate::state::layout::Shape;
use std::convert::Infallible;

/// The most ticks between the two baselines of a record. Clients keep that much history.
pub(crate) const MAX_SPAN: u32 = 64;

/// The two bits after a record's moving lanes, low bit first, if some of its still lanes changed.
/// No head starts like this, and neither does the padding.
const WOKE: u32 = 0b10;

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
    /// Fewer records than this share a byte with the index.
    const FEW: u32 = 15;

    pub(crate) fn max_bytes(tick: Tick, index: usize) -> usize {
        varint_bytes(tick.0.into()) + varint_bytes((index as u64) << 5) + 4
    }

    pub(crate) fn write(self, out: &mut Vec<u8>) {
        let few = Self::FEW.min(self.records as u32);
        out.varint(self.tick.0);
        out.varint(self.index << 5 | few << 1 | u32::from(self.whole_after.is_some()));
        out.extend(self.whole_after.into_iter().flat_map(u16::to_le_bytes));
        if few == Self::FEW {
            out.count(self.records);
        }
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
            index: place >> 5,
            whole_after,
            records: match place >> 1 & Self::FEW {
                Self::FEW => cursor.count()?,
                few => few as usize,
            },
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

/// The start of a record.
#[derive(Clone, Copy)]
pub(crate) struct Head {
    pub(crate) id: NetId,
    pub(crate) basis: Basis,
}

/// What the records of one chunk learn from each other. Each chunk starts anew, to decode alone.
#[derive(Default)]
pub(crate) struct RecordCoder {
    models: Models,
    next_id: u32,
    basis: Basis,
    reach: Reach,
}

impl RecordCoder {
    /// The most bytes that a record of this many lanes can take.
    pub(crate) const fn max_bytes(lanes: usize) -> usize {
        35 + lanes * 6
    }

    pub(crate) fn start_chunk(&mut self) {
        self.models.reset();
        self.next_id = 0;
        self.set_basis(Basis::default());
    }

    fn set_basis(&mut self, basis: Basis) {
        self.basis = basis;
        self.reach = Reach::new(basis.age, basis.span);
    }

    #[inline(always)]
    pub(crate) fn write(
        &mut self,
        bits: &mut BitWriter,
        head: Head,
        shape: &Shape,
        from: BaselineLanes,
        lanes: &[i32],
    ) {
        self.write_head(bits, head);
        let model = self.models.of(shape);
        let lanes = &lanes[..from.newer.len()];
        let mut writer = Writer {
            bits,
            lanes,
            changes: 0,
        };
        let Ok(()) = model.code(shape, from, self.reach, &mut writer);
        if writer.changes != 0 {
            write_woken(bits, model, from.newer, lanes);
        }
    }

    #[inline(always)]
    fn write_head(&mut self, bits: &mut BitWriter, Head { id, basis }: Head) {
        let gap = id.0.wrapping_sub(self.next_id);
        self.next_id = id.0.wrapping_add(1);
        let rebased = basis != self.basis;
        if gap == 0 && !rebased {
            return bits.flag(true);
        }
        bits.put(0, 2);
        bits.golomb(gap);
        bits.flag(rebased);
        if rebased {
            self.set_basis(basis);
            bits.flag(basis.tentative);
            for ticks in [basis.age, basis.span, basis.hold] {
                bits.golomb(ticks);
            }
        }
    }

    pub(crate) fn read_head(&mut self, bits: &mut BitReader) -> Decoded<Head> {
        let mut gap = 0;
        if !bits.flag()? {
            if bits.flag()? {
                return Err(Fault::Malformed("a record has no head"));
            }
            gap = bits.golomb()?;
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
        })
    }

    pub(crate) fn read_lanes(
        &mut self,
        bits: &mut BitReader,
        shape: &Shape,
        from: BaselineLanes,
        lanes: &mut Vec<i32>,
    ) -> Decoded<()> {
        lanes.clear();
        lanes.extend_from_slice(from.newer);
        let model = self.models.of(shape);
        model.code(shape, from, self.reach, &mut Reader { bits, lanes })?;
        if bits.peek() as u32 & 3 != WOKE {
            return Ok(());
        }
        bits.skip(2)?;
        let mut context = Context::default();
        let mut still = model.still_lanes();
        loop {
            let woken = still.nth(bits.golomb()? as usize);
            let (lane, code) = woken.ok_or(Fault::Malformed("a record has too many lanes"))?;
            let error = code.read(bits, &mut context)?.wrapping_add(1);
            lanes[lane] = lanes[lane].wrapping_add(unzigzag(error));
            if !bits.flag()? {
                return Ok(());
            }
        }
    }
}

/// Each follows the count of the still lanes that it skips, and is followed by whether there is another.
#[inline(always)]
fn write_woken(bits: &mut BitWriter, model: &mut LayoutModel, baseline: &[i32], lanes: &[i32]) {
    bits.put(WOKE, 2);
    let mut context = Context::default();
    let (mut unchanged, mut is_first) = (0, true);
    for (lane, code) in model.still_lanes() {
        let error = zigzag(lanes[lane].wrapping_sub(baseline[lane]));
        if error == 0 {
            unchanged += 1;
            continue;
        }
        if !std::mem::take(&mut is_first) {
            bits.flag(true);
        }
        bits.golomb(std::mem::take(&mut unchanged));
        code.write(bits, error - 1, &mut context);
    }
    bits.flag(false);
}

struct Writer<'a, 'b> {
    bits: &'a mut BitWriter<'b>,
    lanes: &'a [i32],
    /// The bits in which any still lane differs from its baseline.
    changes: i32,
}

impl Coding for Writer<'_, '_> {
    type Fault = Infallible;

    #[inline(always)]
    fn still(&mut self, lane: usize, expected: i32) {
        self.changes |= self.lanes[lane] ^ expected;
    }

    #[inline(always)]
    fn moving(
        &mut self,
        lane: usize,
        expected: i32,
        code: &mut Rice,
        context: &mut Context,
    ) -> Result<i32, Infallible> {
        let value = self.lanes[lane];
        code.write(self.bits, zigzag(value.wrapping_sub(expected)), context);
        Ok(value)
    }
}

struct Reader<'a, 'b> {
    bits: &'a mut BitReader<'b>,
    /// Starts as the newer baseline.
    lanes: &'a mut [i32],
}

impl Coding for Reader<'_, '_> {
    type Fault = Fault;

    #[inline(always)]
    fn still(&mut self, _: usize, _: i32) {}

    #[inline(always)]
    fn moving(
        &mut self,
        lane: usize,
        expected: i32,
        code: &mut Rice,
        context: &mut Context,
    ) -> Decoded<i32> {
        self.lanes[lane] = expected.wrapping_add(unzigzag(code.read(self.bits, context)?));
        Ok(self.lanes[lane])
    }
}
