//! The chunks of this tick, found by the records in them. Clients with like round trips share all
//! but the chunks that hold their own objects, or objects of a packet that they lost.

use super::chunk::{Chunk, Planned};
use std::sync::Arc;

/// Bounds the memory, to about 7 MB, when many clients share nothing.
const MAX_RECORDS: usize = 1 << 18;

struct Cached {
    chunk: Arc<Chunk>,
    /// Of its records in [`ChunkCache::records`].
    start: usize,
    /// The chunk before it that begins with the same object.
    earlier: Option<u32>,
}

#[derive(Default)]
pub(super) struct ChunkCache {
    chunks: Vec<Cached>,
    records: Vec<Planned>,
    /// By an object's place, the last chunk that begins with it.
    latest: Vec<Option<u32>>,
    /// A chunk of more bytes than this is worth a packet of its own.
    large: usize,
}

impl ChunkCache {
    pub(super) fn clear(&mut self, large: usize) {
        self.large = large;
        for cached in self.chunks.drain(..) {
            self.latest[self.records[cached.start].place as usize] = None;
        }
        self.records.clear();
    }

    pub(super) fn insert(&mut self, records: &[Planned], chunk: &Arc<Chunk>) {
        let Some(first) = records.first().filter(|_| self.records.len() < MAX_RECORDS) else {
            return;
        };
        let place = first.place as usize;
        self.latest.resize(self.latest.len().max(place + 1), None);
        let earlier = self.latest[place].replace(self.chunks.len() as u32);
        self.chunks.push(Cached {
            chunk: chunk.clone(),
            start: self.records.len(),
            earlier,
        });
        self.records.extend_from_slice(records);
    }

    /// A chunk of at most `room` bytes that `plan` begins with, unless it would waste a packet.
    pub(super) fn start_of(&self, plan: &[Planned], room: usize) -> Option<&Arc<Chunk>> {
        self.find(plan, |chunk| {
            chunk.bytes.len() <= room && (self.is_large(chunk) || chunk.records == plan.len())
        })
    }

    /// Whether `plan` begins with a chunk that is large enough to be sent in a packet of its own.
    #[inline]
    pub(super) fn is_worth_a_break(&self, plan: &[Planned]) -> bool {
        self.find(plan, |chunk| self.is_large(chunk)).is_some()
    }

    #[inline]
    fn is_large(&self, chunk: &Chunk) -> bool {
        chunk.bytes.len() > self.large
    }

    #[inline]
    fn find(&self, plan: &[Planned], wanted: impl Fn(&Chunk) -> bool) -> Option<&Arc<Chunk>> {
        let mut next = *self.latest.get(plan.first()?.place as usize)?;
        while let Some(index) = next {
            let Cached {
                chunk,
                start,
                earlier,
            } = &self.chunks[index as usize];
            if wanted(chunk) && plan.starts_with(&self.records[*start..][..chunk.records]) {
                return Some(chunk);
            }
            next = *earlier;
        }
        None
    }
}
