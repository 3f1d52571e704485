//! Encodes one tick's state into chunks, once for all clients that have the same baselines.

use super::history::Version;
use super::world::{Object, Place, World};
use crate::state::MAX_LANES;
use crate::state::channel::MAX_ITEM;
use crate::state::codec::bits::BitWriter;
use crate::state::codec::record::{Baselines, Basis, ChunkHeader, MAX_SPAN, RecordCoder};
use crate::state::layout::Shape;
use crate::{NetId, Tick};
use std::collections::VecDeque;
use std::hint::black_box;
use std::sync::Arc;

/// Records looked up before any of them is coded, so that their cache misses overlap.
const LOOKAHEAD: usize = 32;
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
    buffer: Vec<u8>,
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
                self.frames
                    .push(encode(world, tick, interval, plan, &mut self.buffer));
                self.frames.len() - 1
            });
        &self.frames[index]
    }
}

/// A record with its lanes looked up.
struct Record<'a> {
    id: NetId,
    basis: Basis,
    shape: &'a Shape,
    from: Baselines<'a>,
    lanes: &'a [i32],
}

impl<'a> Record<'a> {
    #[inline(always)]
    fn new(world: &'a World, planned: &Planned, tick: Tick, interval: u32) -> Self {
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
        let lanes = object.history(planned.version & 1 == 1).newest();
        // Touches the rows, so that they are fetched from memory while the next ones are found.
        black_box(
            [lanes, from.newer, from.older]
                .map(|row| row.first().unwrap_or(&0) ^ row.last().unwrap_or(&0)),
        );
        Self {
            id: object.id,
            basis,
            shape,
            from,
            lanes,
        }
    }
}

fn encode(
    world: &World,
    tick: Tick,
    interval: u32,
    plan: &[Planned],
    buffer: &mut Vec<u8>,
) -> Frame {
    buffer.resize(
        MAX_ITEM + RecordCoder::max_bytes(MAX_LANES) + BitWriter::SLACK,
        0,
    );
    let mut frame = Frame {
        plan: plan.to_vec(),
        chunks: Vec::new(),
        oversized: Vec::new(),
    };
    let mut ready = VecDeque::with_capacity(LOOKAHEAD.min(plan.len()));
    let mut upcoming = plan
        .iter()
        .map(|planned| Record::new(world, planned, tick, interval));
    let mut rest = plan;
    while !rest.is_empty() || frame.chunks.is_empty() {
        let room = (MAX_ITEM - ChunkHeader::max_bytes(tick, frame.chunks.len())) * 8;
        let mut bits = BitWriter::new(buffer);
        let mut coder = RecordCoder::new();
        let (mut records, mut length) = (0, 0);
        loop {
            if ready.is_empty() {
                ready.extend(upcoming.by_ref().take(LOOKAHEAD));
            }
            let Some(record) = ready.front() else { break };
            coder.write(
                &mut bits,
                record.id,
                record.basis,
                record.shape,
                record.from,
                record.lanes,
            );
            if bits.bits() > room {
                break;
            }
            ready.pop_front();
            (records, length) = (records + 1, bits.bits());
        }
        if let (0, [oversized, others @ ..]) = (records, rest) {
            frame.oversized.push(oversized.place);
            ready.pop_front();
            rest = others;
            continue;
        }
        let firm = &rest[..rest[..records].partition_point(|planned| !planned.tentative)];
        let states = firm
            .iter()
            .map(|planned| (planned.place, planned.version))
            .collect();
        frame.chunks.push(Arc::new(Chunk {
            tick,
            bytes: bits.first(length).to_vec(),
            records,
            states,
        }));
        rest = &rest[records..];
    }
    frame
}

/// `None` if the client's baseline is no longer in the object's history.
#[inline(always)]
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
