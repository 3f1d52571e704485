//! Encodes one tick's state into chunks, once for all clients that have the same baselines.

use super::history::Version;
use super::world::{Object, Place, World};
use crate::Tick;
use crate::state::channel::MAX_ITEM;
use crate::state::codec::bits::BitWriter;
use crate::state::codec::record::{Baselines, Basis, ChunkHeader, MAX_SPAN, RecordCoder};
use std::sync::Arc;

const CHUNK_BITS: usize = (MAX_ITEM - ChunkHeader::MAX_BYTES) * 8;
/// Frames kept for reuse within a tick. Clients share one when their round trips are alike.
const CACHED_FRAMES: usize = 16;

/// A state that a client is known to have.
#[derive(Clone, Copy, Default, PartialEq, Eq)]
pub(super) struct Baseline {
    pub(super) tick: Tick,
    pub(super) version: Version,
}

/// One record to write. The bytes of a frame depend on nothing but its list of these.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) struct Planned {
    pub(super) place: Place,
    pub(super) version: Version,
    pub(super) newer: Baseline,
    pub(super) older: Baseline,
    pub(super) tentative: bool,
}

pub(crate) struct Chunk {
    pub(super) tick: Tick,
    pub(super) bytes: Vec<u8>,
    pub(super) records: usize,
    /// What becomes a baseline when the chunk is acknowledged.
    pub(super) states: Vec<(Place, Version)>,
}

pub(super) struct Frame {
    plan: Vec<Planned>,
    /// Never empty.
    pub(super) chunks: Vec<Arc<Chunk>>,
    /// Objects whose record fits no packet.
    pub(super) oversized: Vec<Place>,
}

#[derive(Default)]
pub(super) struct FrameCache {
    frames: Vec<Frame>,
}

impl FrameCache {
    pub(super) fn clear(&mut self) {
        self.frames.clear();
    }

    /// `interval` is the ticks between updates: a shorter pause is not a rest.
    pub(super) fn frame(
        &mut self,
        world: &World,
        tick: Tick,
        interval: u32,
        plan: &[Planned],
    ) -> &Frame {
        let index = self
            .frames
            .iter()
            .position(|frame| frame.plan == plan)
            .unwrap_or_else(|| {
                self.frames.truncate(CACHED_FRAMES - 1);
                self.frames.push(encode(world, tick, interval, plan));
                self.frames.len() - 1
            });
        &self.frames[index]
    }
}

fn encode(world: &World, tick: Tick, interval: u32, plan: &[Planned]) -> Frame {
    let mut frame = Frame {
        plan: plan.to_vec(),
        chunks: Vec::new(),
        oversized: Vec::new(),
    };
    let mut rest = plan;
    while !rest.is_empty() || frame.chunks.is_empty() {
        let mut bits = BitWriter::with_capacity(MAX_ITEM + 64);
        let mut coder = RecordCoder::new();
        let mut records = 0;
        for planned in rest {
            let object = world.object(planned.place);
            let shape = world.shape(object);
            let absolute = (
                Basis::default(),
                Baselines {
                    newer: &shape.zeros,
                    older: &shape.zeros,
                },
            );
            let (mut basis, from) = baselines(object, planned, tick, interval).unwrap_or(absolute);
            basis.tentative = planned.tentative;
            let mark = bits.mark();
            coder.write(
                &mut bits,
                object.id,
                basis,
                shape,
                from,
                object.history(planned.version & 1 == 1).newest(),
            );
            if bits.bits() > CHUNK_BITS {
                bits.rewind(mark);
                break;
            }
            records += 1;
        }
        if let (0, [oversized, others @ ..]) = (records, rest) {
            frame.oversized.push(oversized.place);
            rest = others;
            continue;
        }
        let firm = rest[..records]
            .iter()
            .take_while(|planned| !planned.tentative);
        let mut states = Vec::with_capacity(records);
        states.extend(firm.map(|planned| (planned.place, planned.version)));
        frame.chunks.push(Arc::new(Chunk {
            tick,
            bytes: bits.finish(),
            records,
            states,
        }));
        rest = &rest[records..];
    }
    frame
}

/// `None` if the client's baseline is no longer in the object's history.
#[inline]
fn baselines<'a>(
    object: &'a Object,
    planned: &Planned,
    tick: Tick,
    interval: u32,
) -> Option<(Basis, Baselines<'a>)> {
    let (newer, true_until) = object.at(planned.newer.version)?;
    let mut basis = Basis {
        age: tick.0 - planned.newer.tick.0,
        ..Basis::default()
    };
    let mut from = Baselines {
        newer,
        older: newer,
    };
    let Some(true_until) = true_until else {
        // Unchanged since the baseline, or changed only by who may see it.
        basis.hold = if planned.version == planned.newer.version {
            0
        } else {
            basis.age - 1
        };
        return Some((basis, from));
    };
    let rested = true_until.0.saturating_sub(planned.newer.tick.0);
    let span = planned.newer.tick.0 - planned.older.tick.0;
    if rested >= interval {
        basis.hold = rested;
    } else if (1..=MAX_SPAN).contains(&span)
        && let Some((older, _)) = object.at(planned.older.version)
    {
        basis.span = span;
        from.older = older;
    }
    Some((basis, from))
}
