//! The client's copy of the objects' lanes, kept up from events and chunks.

use super::mirrored::Mirrored;
use super::track::Confirmed;
use crate::ids::{NetId, Tick};
use crate::state::codec::bits::BitReader;
use crate::state::codec::event::Event;
use crate::state::codec::record::{ChunkHeader, RecordCoder};
use crate::state::codec::{Decoded, Fault};
use crate::state::layout::Shape;
use crate::state::{Layout, LayoutId, MAX_LANES};
use std::collections::{BTreeMap, BTreeSet, VecDeque};
use std::sync::Arc;
use std::time::Duration;

/// A despawned object is still being shown for a while, and late chunks may name it.
const LINGER: Duration = Duration::from_secs(2);
/// Lanes in all layouts together; a bound on memory that is far above real use.
const MAX_LAYOUT_LANES: usize = 1 << 20;
/// Frames whose chunks are being counted.
const OPEN_FRAMES: usize = 16;

#[derive(Default)]
struct Progress {
    chunks: u32,
    /// Known from the last chunk, if the frame is a whole one.
    total: Option<u32>,
    /// The events that were sent before it had all been read by then.
    is_in_order: bool,
}

#[derive(Default)]
pub(super) struct Mirror {
    pub(super) objects: BTreeMap<NetId, Mirrored>,
    /// The ticks of history that a track keeps.
    pub(super) keep_ticks: u32,
    shapes: BTreeMap<LayoutId, Arc<Shape>>,
    layout_lanes: usize,
    alive: usize,
    /// The objects whose tracks have had a record since the caller last asked.
    updated: BTreeSet<NetId>,
    /// Those in flight, and some that no longer are.
    flying: BTreeSet<NetId>,
    lingering: VecDeque<(Duration, NetId)>,
    frames: BTreeMap<Tick, Progress>,
    confirmed: Confirmed,
    coder: RecordCoder,
    lanes: Vec<i32>,
}

impl Mirror {
    /// Takes in an event of `size` bytes, and fails if it does not fit those before it. A spawn is left
    /// with the lanes of its tick.
    pub(super) fn follow(
        &mut self,
        event: &mut Event,
        size: usize,
        tick: Tick,
        max_objects: u32,
        now: Duration,
    ) -> Decoded<()> {
        match event {
            Event::Tick { .. } | Event::Slot { .. } => Ok(()),
            Event::Layout(id, layout) => self.add_layout(*id, layout.clone()),
            Event::Lanes(id, tick, lanes) => self.set_lanes(*id, *tick, lanes, size),
            Event::Spawn {
                id, layout, lanes, ..
            } => self.spawn(*id, *layout, tick, lanes, max_objects),
            Event::Despawn(id) => self.despawn(*id, now),
            Event::Info(id, _) => self.require(*id),
            Event::Message(message) => message.object.map_or(Ok(()), |id| self.require(id)),
        }
    }

    fn add_layout(&mut self, id: LayoutId, layout: Layout) -> Decoded<()> {
        self.layout_lanes += layout.lanes.len() + 16;
        if layout.lanes.len() > MAX_LANES || self.layout_lanes > MAX_LAYOUT_LANES {
            return Err(Fault::Malformed("the layouts have too many lanes"));
        }
        self.shapes.insert(id, Arc::new(Shape::new(id, layout)));
        Ok(())
    }

    /// The tick of the object's spawn, if it has not been despawned since.
    pub(super) fn alive_since(&self, id: NetId) -> Option<Tick> {
        self.objects
            .get(&id)
            .filter(|object| object.despawned_at().is_none())
            .map(|object| object.spawned)
    }

    fn require(&self, id: NetId) -> Decoded<()> {
        self.alive_since(id)
            .map(drop)
            .ok_or(Fault::Malformed("an event names an unknown object"))
    }

    fn spawn(
        &mut self,
        id: NetId,
        layout: LayoutId,
        tick: Tick,
        lanes: &mut Vec<i32>,
        max_objects: u32,
    ) -> Decoded<()> {
        let shape = self
            .shapes
            .get(&layout)
            .filter(|shape| shape.zeros.len() == lanes.len());
        let shape = shape
            .ok_or(Fault::Malformed("a spawn does not match its layout"))?
            .clone();
        if self.alive_since(id).is_some() {
            return Err(Fault::Malformed("an object is spawned twice"));
        }
        if self.alive >= max_objects as usize {
            return Err(Fault::OverLimit("objects"));
        }
        self.alive += 1;
        let object = Mirrored::new(shape, tick, lanes, &self.confirmed);
        object.track().last().1.clone_into(lanes);
        self.flying.extend(object.is_flying().then_some(id));
        self.objects.insert(id, object);
        Ok(())
    }

    fn despawn(&mut self, id: NetId, now: Duration) -> Decoded<()> {
        self.require(id)?;
        self.objects.entry(id).and_modify(|it| it.despawn(now));
        self.alive -= 1;
        self.lingering.push_back((now, id));
        Ok(())
    }

    pub(super) fn forget_despawned(&mut self, now: Duration) {
        while let Some((at, id)) = self.lingering.pop_front_if(|(at, _)| *at + LINGER < now) {
            if self
                .objects
                .get(&id)
                .is_some_and(|object| object.despawned_at() == Some(at))
            {
                self.objects.remove(&id);
                self.updated.remove(&id);
            }
        }
    }

    pub(super) fn take_updated(&mut self) -> Vec<NetId> {
        let ids: Vec<_> = std::mem::take(&mut self.updated).into_iter().collect();
        for id in &ids {
            self.objects
                .entry(*id)
                .and_modify(|object| object.updated = false);
        }
        ids
    }

    fn set_lanes(&mut self, id: NetId, tick: Tick, lanes: &[i32], bytes: usize) -> Decoded<()> {
        let object = self
            .objects
            .get_mut(&id)
            .filter(|object| object.shape.zeros.len() == lanes.len());
        let object = object.ok_or(Fault::Malformed("state does not match its object"))?;
        object.state_bits += 8 * bytes as u64;
        self.updated.insert(id);
        object.observe_baseline(tick - self.keep_ticks, 0);
        object.insert(tick, lanes, self.keep_ticks);
        self.flying.extend(object.is_flying().then_some(id));
        Ok(())
    }

    /// Returns whether the chunk may be acknowledged. One that was overtaken by much newer packets
    /// can name objects or baselines that are gone, and is then as good as lost.
    pub(super) fn read_chunk(
        &mut self,
        header: ChunkHeader,
        body: &[u8],
        events_read: u16,
    ) -> Decoded<bool> {
        let mut bits = BitReader::new(body);
        let coder = &mut self.coder;
        coder.start_chunk();
        let mut all_kept = true;
        for _ in 0..header.records {
            let start = bits.position();
            let head = coder.read_head(&mut bits)?;
            let object = self.objects.get_mut(&head.id);
            let object =
                object.filter(|object| !head.basis.tentative || object.despawned_at().is_none());
            let Some(object) = object else {
                return Ok(all_kept && head.basis.tentative);
            };
            let Some(from) = object.baselines(head.basis, header.tick) else {
                return Ok(all_kept && head.basis.tentative);
            };
            coder.read_lanes(&mut bits, &object.shape, from, &mut self.lanes)?;
            object.state_bits += (bits.position() - start) as u64;
            if !std::mem::replace(&mut object.updated, true) {
                self.updated.insert(head.id);
            }
            if head.basis.age > 0 {
                object.observe_baseline(header.tick - head.basis.age, head.basis.hold);
            }
            all_kept &= object.insert(header.tick, &self.lanes, self.keep_ticks);
            if object.shape.is_flying(&self.lanes) {
                self.flying.insert(head.id);
            }
        }
        if all_kept {
            self.count_chunk(header, events_read);
        }
        Ok(all_kept)
    }

    fn count_chunk(&mut self, header: ChunkHeader, events_read: u16) {
        let progress = self.frames.entry(header.tick).or_default();
        progress.chunks = progress.chunks.saturating_add(1);
        if let Some(events) = header.whole_after {
            (progress.total, progress.is_in_order) =
                (Some(header.index + 1), events == events_read);
        }
        if progress.total == Some(progress.chunks) {
            if progress.is_in_order {
                self.confirmed.raise(header.tick);
            }
            // Even so: a missing event can only despawn a flying object, which should move until then.
            self.fly_to(header.tick);
        }
        if self.frames.len() > OPEN_FRAMES {
            self.frames.pop_first();
        }
    }

    fn fly_to(&mut self, tick: Tick) {
        self.flying.retain(|id| {
            let Some(object) = self.objects.get_mut(id).filter(|it| it.is_flying()) else {
                return false;
            };
            object.fly_to(tick, self.keep_ticks);
            if !std::mem::replace(&mut object.updated, true) {
                self.updated.insert(*id);
            }
            true
        });
    }
}
