//! Encodes one tick's state into chunks, each once for all clients that need the same records.

use super::chunk::{Chunk, Planned};
use super::chunk_cache::ChunkCache;
use super::place::Place;
use super::store::{ObjectStore, StoredObject};
use crate::ids::Tick;
use crate::state::MAX_LANES;
use crate::state::channel::MAX_CHUNK;
use crate::state::codec::bits::BitWriter;
use crate::state::codec::model::BaselineLanes;
use crate::state::codec::record::{Basis, ChunkHeader, Head, MAX_SPAN, RecordCoder};
use std::sync::Arc;

/// Baselines are asked of memory this many records before they are needed.
const LOOKAHEAD: usize = 6;

/// An owner cannot share the chunk that holds its owner-only lanes. Such chunks are short enough
/// that one for each client comes to about this many bytes, which bounds the time to write them.
const PRIVATE_BYTES: usize = 16 * 1024;
/// Below this, headers and the learning of codes would take too much of a chunk.
const SHORTEST_CHUNK: usize = 160;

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
    coder: RecordCoder,
    /// Bytes in a chunk that holds an object with owner-only lanes.
    short: usize,
    buffer: Vec<u8>,
}

impl FrameEncoder {
    /// `clients` get an update in this tick.
    pub(super) fn begin_tick(&mut self, clients: usize) {
        self.short = (PRIVATE_BYTES / clients.max(1)).clamp(SHORTEST_CHUNK, MAX_CHUNK);
        self.cache.clear(self.short / 2);
    }

    /// `interval` is the ticks between updates: a shorter pause is not a rest. A frame that is not
    /// shared has chunks of its own, each as long as a datagram allows.
    pub(super) fn encode(
        &mut self,
        store: &ObjectStore,
        tick: Tick,
        interval: u32,
        plan: &[Planned],
        is_shared: bool,
    ) -> &Frame {
        self.frame.chunks.clear();
        self.frame.oversized.clear();
        let mut rest = plan;
        while !rest.is_empty() || self.frame.chunks.is_empty() {
            let room = MAX_CHUNK - ChunkHeader::max_bytes(tick, self.frame.chunks.len());
            let chunk = match is_shared.then(|| self.cache.start_of(rest, room)).flatten() {
                Some(shared) => shared.clone(),
                None => self.write_chunk(store, tick, interval, rest, room, is_shared),
            };
            if let (0, [oversized, others @ ..]) = (chunk.records, rest) {
                self.frame.oversized.push(oversized.place);
                rest = others;
            } else {
                rest = &rest[chunk.records..];
                self.frame.chunks.push(chunk);
            }
        }
        &self.frame
    }

    /// Encodes as many of the first records of `plan` as fit in `room` bytes, which may be none.
    fn write_chunk(
        &mut self,
        store: &ObjectStore,
        tick: Tick,
        interval: u32,
        plan: &[Planned],
        room: usize,
        is_shared: bool,
    ) -> Arc<Chunk> {
        self.buffer.resize(
            MAX_CHUNK + RecordCoder::max_bytes(MAX_LANES) + BitWriter::SLACK,
            0,
        );
        let mut bits = BitWriter::new(&mut self.buffer);
        self.coder.start_chunk();
        let (mut records, mut length, mut limit) = (0, 0, room);
        for planned in plan {
            // It ends early where a shared chunk can follow, so one record of a client's own costs
            // it one chunk and not all the later ones.
            if is_shared && records > 0 && self.cache.is_worth_a_break(&plan[records..]) {
                break;
            }
            if let Some(later) = plan.get(records + LOOKAHEAD) {
                let history = store.object(later.place).history(later.version & 1 == 1);
                history.prefetch(later.newer.version);
                history.prefetch(later.older.version);
            }
            let object = store.object(planned.place);
            let shape = store.shape(object);
            if is_shared && shape.has_private {
                limit = room.min(self.short);
            }
            let zeros = BaselineLanes {
                newer: &shape.zeros,
                older: &shape.zeros,
            };
            let (mut basis, from) = baseline_lanes(object, planned, tick, interval)
                .unwrap_or((Basis::default(), zeros));
            basis.tentative = planned.tentative;
            let lanes = object.history(planned.version & 1 == 1).newest();
            self.coder.write(
                &mut bits,
                Head {
                    id: object.id,
                    basis,
                },
                shape,
                from,
                lanes,
            );
            // A chunk's first record may still fill a packet.
            let most_bytes = if records == 0 { room } else { limit };
            if bits.bits() > 8 * most_bytes {
                break;
            }
            (records, length) = (records + 1, bits.bits());
        }
        let written = &plan[..records];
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
        if is_shared {
            self.cache.insert(written, &chunk);
        }
        chunk
    }
}

/// `None` if the client's baseline is no longer in the object's history.
#[inline(always)]
fn baseline_lanes<'a>(
    object: &'a StoredObject,
    planned: &Planned,
    tick: Tick,
    interval: u32,
) -> Option<(Basis, BaselineLanes<'a>)> {
    let (newer, true_until) = object.at(planned.newer.version)?;
    let mut basis = Basis {
        age: tick.0 - planned.newer.tick.0,
        ..Basis::default()
    };
    let mut from = BaselineLanes {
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
