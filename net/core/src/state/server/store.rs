//! The server's objects, stored once for all clients.

use super::grid::{Cell, Grid, distance_squared};
use super::history::{History, Version};
use super::place::Place;
use crate::ids::{NetId, PlayerId, Tick};
use crate::limits::Limits;
use crate::state::layout::Shape;
use crate::state::{Interest, Layout, LayoutId, MAX_LANES, ObjectInfo, SessionError, Value};
use std::collections::{BTreeSet, HashMap};
use std::hash::{BuildHasherDefault, Hasher};
use std::sync::Arc;

/// An object stays visible until it is this many radii away, so that it cannot flicker.
const HYSTERESIS: f32 = 1.1;

/// Clients in different send phases get their updates on different ticks, which spreads the work.
pub(super) type SendPhase = usize;
pub(super) const SEND_PHASES: usize = 2;

/// What has happened since a send phase's last update.
#[derive(Default)]
pub(super) struct DirtyList {
    /// Objects whose lanes changed: those without a radius, and those with one.
    pub(super) changed: Vec<Place>,
    pub(super) changed_local: Vec<Place>,
    /// Objects with a radius that moved.
    pub(super) moved: Vec<Place>,
}

pub(super) struct StoredObject {
    pub(super) id: NetId,
    pub(super) alive: bool,
    pub(super) layout: LayoutId,
    /// Owner-only lanes are 0 here.
    public: History,
    /// Only if the layout has owner-only lanes.
    private: Option<Box<History>>,
    /// Whether it is in each send phase's [`DirtyList`].
    pub(super) changed: [bool; SEND_PHASES],
    moved: [bool; SEND_PHASES],
    pub(super) position: Option<[f32; 3]>,
    pub(super) interest: Interest,
    pub(super) info: ObjectInfo,
    pub(super) slots: Vec<Arc<Value>>,
    pub(super) listed: BTreeSet<PlayerId>,
}

impl StoredObject {
    #[inline]
    pub(super) fn history(&self, trusted: bool) -> &History {
        self.private
            .as_deref()
            .filter(|_| trusted)
            .unwrap_or(&self.public)
    }

    #[inline]
    pub(super) fn at(&self, version: Version) -> Option<(&[i32], Option<Tick>)> {
        self.history(version & 1 == 1).get(version)
    }

    pub(super) fn seal(&self) {
        self.public.seal();
        self.private.iter().for_each(|history| history.seal());
    }

    pub(super) fn distance_squared(&self, viewpoint: Option<[f32; 3]>) -> Option<f32> {
        Some(distance_squared(viewpoint?, self.position?))
    }

    /// In metres, if that is what decides who sees it.
    #[inline]
    pub(super) fn radius(&self) -> Option<f32> {
        match self.interest {
            Interest::Radius(radius) => Some(radius.max(0.0)),
            _ => None,
        }
    }

    pub(super) fn is_visible(
        &self,
        player: PlayerId,
        viewpoint: Option<[f32; 3]>,
        was_visible: bool,
    ) -> bool {
        let interested = match self.interest {
            Interest::Everyone => true,
            Interest::OwnerOnly => false,
            Interest::Listed => self.listed.contains(&player),
            Interest::Radius(radius) => {
                let reach = radius.max(0.0) * if was_visible { HYSTERESIS } else { 1.0 };
                self.distance_squared(viewpoint)
                    .is_some_and(|squared| squared <= reach * reach)
            }
        };
        self.alive && (interested || self.info.trusts(player))
    }

    fn cell(&self) -> Option<Cell> {
        Some(Cell::new(self.position?, self.radius()?))
    }
}

/// Ids are the server's own, so they need no defence against chosen collisions, and the default
/// hash would cost more than the rest of `set_lanes`.
#[derive(Default)]
struct IdHasher(u64);

impl Hasher for IdHasher {
    fn write(&mut self, bytes: &[u8]) {
        bytes.iter().for_each(|&byte| self.write_u32(byte.into()));
    }

    fn write_u32(&mut self, id: u32) {
        self.0 = (self.0 ^ u64::from(id))
            .wrapping_mul(0x9e37_79b9_7f4a_7c15)
            .rotate_left(26);
    }

    fn finish(&self) -> u64 {
        self.0
    }
}

#[derive(Default)]
pub(super) struct ObjectStore {
    pub(super) shapes: Vec<Shape>,
    pub(super) objects: Vec<StoredObject>,
    pub(super) grid: Grid,
    /// The last tick that has ended.
    pub(super) ended: Tick,
    /// The objects that are in [flight](crate::state::flight).
    pub(super) flying: BTreeSet<Place>,
    pub(super) dirty: [DirtyList; SEND_PHASES],
    places: HashMap<NetId, Place, BuildHasherDefault<IdHasher>>,
    free: Vec<Place>,
    /// Despawned in this tick. A spawn in an outbox may still need their lanes.
    despawned: Vec<Place>,
    masked: Vec<i32>,
}

impl ObjectStore {
    pub(super) fn add_layout(&mut self, layout: Layout) -> LayoutId {
        if let Some(known) = self.shapes.iter().find(|shape| shape.layout == layout) {
            return known.id;
        }
        let id = LayoutId(self.shapes.len() as u32);
        self.shapes.push(Shape::new(id, layout));
        id
    }

    #[inline]
    pub(super) fn place(&self, id: NetId) -> Option<Place> {
        self.places.get(&id).copied()
    }

    #[inline]
    pub(super) fn object(&self, place: Place) -> &StoredObject {
        &self.objects[place as usize]
    }

    #[inline]
    pub(super) fn shape(&self, object: &StoredObject) -> &Shape {
        &self.shapes[object.layout.0 as usize]
    }

    pub(super) fn check_spawn(
        &self,
        id: NetId,
        layout: LayoutId,
        lanes: usize,
        slots: &[Value],
        limits: &Limits,
    ) -> Result<(), SessionError> {
        let layout = self
            .shapes
            .get(layout.0 as usize)
            .map(|shape| &shape.layout);
        if self.places.contains_key(&id) {
            Err(SessionError::DuplicateObject(id))
        } else if self.places.len() >= limits.objects as usize {
            Err(SessionError::TooManyObjects {
                limit: limits.objects,
            })
        } else if lanes > MAX_LANES {
            Err(SessionError::TooManyLanes { lanes })
        } else if layout
            .is_none_or(|layout| (layout.lanes.len(), layout.slots.len()) != (lanes, slots.len()))
        {
            Err(SessionError::LayoutMismatch(id))
        } else {
            slots.iter().try_for_each(|value| value.check(limits))
        }
    }

    /// The arguments have passed [`check_spawn`](Self::check_spawn).
    pub(super) fn spawn(
        &mut self,
        id: NetId,
        layout: LayoutId,
        info: ObjectInfo,
        interest: Interest,
        lanes: &[i32],
        slots: Vec<Value>,
    ) -> Place {
        let shape = &self.shapes[layout.0 as usize];
        let object = StoredObject {
            id,
            alive: true,
            layout,
            public: History::new(mask(&mut self.masked, shape, lanes), false),
            private: shape
                .has_private
                .then(|| Box::new(History::new(lanes, true))),
            changed: [false; SEND_PHASES],
            moved: [false; SEND_PHASES],
            position: None,
            interest,
            info,
            slots: slots.into_iter().map(Arc::new).collect(),
            listed: BTreeSet::new(),
        };
        let place = self.free.pop().unwrap_or(self.objects.len() as Place);
        match self.objects.get_mut(place as usize) {
            Some(vacant) => *vacant = object,
            None => self.objects.push(object),
        }
        self.flying.extend(shape.is_flying(lanes).then_some(place));
        self.places.insert(id, place);
        place
    }

    pub(super) fn despawn(&mut self, id: NetId) -> Option<Place> {
        let place = self.places.remove(&id)?;
        let object = &mut self.objects[place as usize];
        object.alive = false;
        object
            .cell()
            .into_iter()
            .for_each(|cell| self.grid.remove(cell, place));
        self.flying.remove(&place);
        self.despawned.push(place);
        Some(place)
    }

    #[inline]
    pub(super) fn set_lanes(&mut self, place: Place, lanes: &[i32]) {
        let object = &mut self.objects[place as usize];
        let shape = &self.shapes[object.layout.0 as usize];
        assert_eq!(
            lanes.len(),
            shape.zeros.len(),
            "object {} has another number of lanes",
            object.id
        );
        let changed = match &mut object.private {
            None => object.public.set(lanes, self.ended),
            Some(private) => {
                object
                    .public
                    .set(mask(&mut self.masked, shape, lanes), self.ended);
                private.set(lanes, self.ended)
            }
        };
        if changed && shape.layout.flier().is_some() {
            match shape.is_flying(lanes) {
                true => self.flying.insert(place),
                false => self.flying.remove(&place),
            };
        }
        let is_local = object.radius().is_some();
        for (listed, dirty) in object.changed.iter_mut().zip(&mut self.dirty) {
            if changed && !std::mem::replace(listed, true) {
                match is_local {
                    true => dirty.changed_local.push(place),
                    false => dirty.changed.push(place),
                }
            }
        }
    }

    pub(super) fn set_position(&mut self, place: Place, position: [f32; 3]) {
        let object = &mut self.objects[place as usize];
        if object.position == Some(position) {
            return;
        }
        let before = object.cell();
        object.position = Some(position);
        let Some((cell, radius)) = object.cell().zip(object.radius()) else {
            return;
        };
        self.grid.locate(place, position, radius);
        if before != Some(cell) {
            before
                .into_iter()
                .for_each(|before| self.grid.remove(before, place));
            self.grid.insert(cell, place);
        }
        for (listed, dirty) in object.moved.iter_mut().zip(&mut self.dirty) {
            if !std::mem::replace(listed, true) {
                dirty.moved.push(place);
            }
        }
    }

    /// The send phase's update is over. `sent` says that it has clients, who may now have the changes.
    pub(super) fn end_update(&mut self, phase: SendPhase, sent: bool) {
        let dirty = &mut self.dirty[phase];
        for place in dirty.changed.drain(..).chain(dirty.changed_local.drain(..)) {
            let object = &mut self.objects[place as usize];
            object.changed[phase] = false;
            if sent {
                object.seal();
            }
        }
        for place in dirty.moved.drain(..) {
            self.objects[place as usize].moved[phase] = false;
        }
    }

    pub(super) fn end_tick(&mut self, tick: Tick) {
        self.ended = tick;
        for place in self.despawned.drain(..) {
            let object = &mut self.objects[place as usize];
            (object.public, object.private) = (History::new(&[], false), None);
            (object.info, object.slots, object.listed) = Default::default();
            self.free.push(place);
        }
    }
}

fn mask<'a>(masked: &'a mut Vec<i32>, shape: &Shape, lanes: &[i32]) -> &'a [i32] {
    masked.clear();
    masked.extend(
        lanes
            .iter()
            .zip(&shape.layout.lanes)
            .map(|(&value, lane)| if lane.owner_only { 0 } else { value }),
    );
    masked
}
