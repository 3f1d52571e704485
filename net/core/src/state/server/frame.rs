//! Encodes one tick's state into chunks, each once for all clients that need the same records.

use super::chunk_cache::ChunkCache;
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

/// A state that a client is known to have.
#[derive(Clone, Copy, Default, PartialEq, Eq)]
pub(super) struct Baseline {
    pub(super) tick: Tick,
    pub(super) version: Version,
}

/// One record to write. The bytes of a chunk depend on nothing but its list of these.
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

#[derive(Default)]
pub(super) struct Frame {
    /// Never empty.
    pub(super) chunks: Vec<Arc<Chunk>>,
    /// Objects whose record fits no packet.
    pub(super) oversized: Vec<Place>,
}

#[derive(Default)]
pub(super) struct FrameEncoder {
    cache: ChunkCache,
    frame: Frame,
    buffer: Vec<u8>,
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

impl FrameEncoder {
    pub(super) fn end_tick(&mut self) {
        self.cache.clear();
    }

    /// `interval` is the ticks between updates: a shorter pause is not a rest.
    pub(super) fn encode(
        &mut self,
        world: &World,
        tick: Tick,
        interval: u32,
        plan: &[Planned],
    ) -> &Frame {
        let Self {
            cache,
            frame,
            buffer,
        } = self;
        buffer.resize(
            MAX_ITEM + RecordCoder::max_bytes(MAX_LANES) + BitWriter::SLACK,
            0,
        );
        frame.chunks.clear();
        frame.oversized.clear();
        // The first records of `rest`, looked up.
        let mut ready = VecDeque::new();
        let mut rest = plan;
        while !rest.is_empty() || frame.chunks.is_empty() {
            let room = MAX_ITEM - ChunkHeader::max_bytes(tick, frame.chunks.len());
            if let Some(chunk) = cache.start_of(rest, room) {
                rest = &rest[chunk.records..];
                ready.clear();
                frame.chunks.push(chunk.clone());
                continue;
            }
            let mut bits = BitWriter::new(buffer);
            let mut coder = RecordCoder::new();
            let (mut records, mut length) = (0, 0);
            // It ends early where a shared chunk can follow, so one record of a client's own costs
            // it one chunk and not all the later ones.
            while records == 0 || !cache.is_worth_a_break(&rest[records..], room) {
                if ready.is_empty() {
                    let upcoming = rest[records..].iter().take(LOOKAHEAD);
                    ready.extend(
                        upcoming.map(|planned| Record::new(world, planned, tick, interval)),
                    );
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
                if bits.bits() > room * 8 {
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
            let (written, later) = rest.split_at(records);
            let firm = &written[..written.partition_point(|planned| !planned.tentative)];
            let chunk = Arc::new(Chunk {
                tick,
                bytes: bits.first(length).to_vec(),
                records,
                states: firm
                    .iter()
                    .map(|planned| (planned.place, planned.version))
                    .collect(),
            });
            cache.insert(written, &chunk);
            frame.chunks.push(chunk);
            rest = later;
        }
        frame
    }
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
