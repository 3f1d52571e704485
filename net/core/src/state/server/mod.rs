//! The server's half: one store of objects, and what each client is told of it.

mod baselines;
mod chunk;
mod chunk_cache;
mod frame;
mod grid;
mod history;
mod inputs;
mod place;
mod settings;
mod store;
mod viewer;
mod visibility;

pub use inputs::PlayerInput;
pub(crate) use settings::Settings;
pub(crate) use viewer::{Dropped, MIN_UPDATE_BYTES, Viewer};

use super::codec::{Decoded, event};
use super::{Delivery, Interest, Layout, LayoutId, Message, ObjectInfo, SessionError, Value};
use crate::ids::{NetId, PlayerId, Tick};
use place::Place;
use std::collections::BTreeMap;
use std::sync::Arc;
use std::time::Duration;
use store::{ObjectStore, SEND_PHASES};
use viewer::Scratch;
use visibility::{Outgoing, PatchCache};

/// Spawns per tick for all joining clients together, so that joins cannot make a tick late.
const ADMISSIONS_PER_TICK: usize = 1024;

/// A client joins the second send phase, for good, only if the first has this many. Phases cannot share
/// chunks, so two cost more in all, and are worth it only to keep a large match's ticks short.
const ONE_PHASE: usize = 64;

/// `Server` documents these methods.
pub(crate) struct Replicator {
    pub(crate) settings: Settings,
    pub(crate) viewers: BTreeMap<PlayerId, Viewer>,
    pub(crate) dropped: Dropped,
    store: ObjectStore,
    /// Players without a connection have them too.
    viewpoints: BTreeMap<PlayerId, [f32; 3]>,
    scratch: Scratch,
}

impl Replicator {
    pub(crate) fn new(settings: Settings) -> Self {
        Self {
            settings,
            viewers: BTreeMap::new(),
            dropped: Dropped::default(),
            store: ObjectStore::default(),
            viewpoints: BTreeMap::new(),
            scratch: Scratch::default(),
        }
    }

    pub(crate) fn add_viewer(&mut self, player: PlayerId, now: Duration) {
        let viewpoint = self.viewpoints.get(&player).copied();
        let [first, second] = self.phase_sizes();
        let phase = usize::from(
            first >= ONE_PHASE && first > second && self.settings.rates.send_interval() > 1,
        );
        let viewer = Viewer::new(player, viewpoint, phase, &self.settings, now);
        self.viewers.insert(player, viewer);
    }

    pub(crate) fn blind(&mut self, player: PlayerId) {
        if let Some(viewer) = self.viewers.get_mut(&player) {
            viewer.visibility.is_blind = true;
        }
    }

    fn phase_sizes(&self) -> [usize; SEND_PHASES] {
        let mut sizes = [0; SEND_PHASES];
        self.viewers
            .values()
            .for_each(|viewer| sizes[viewer.phase] += 1);
        sizes
    }

    pub(crate) fn remove_viewer(&mut self, player: PlayerId) {
        self.viewers.remove(&player);
        self.viewpoints.remove(&player);
    }

    pub(crate) fn forget_player(&mut self, player: PlayerId) {
        self.set_viewpoint(player, None);
        for place in 0..self.store.objects.len() as Place {
            self.set_listed(place, player, false);
        }
    }

    /// Reads one of the player's packets, and returns its messages. `time` is in ticks.
    pub(crate) fn receive(
        &mut self,
        player: PlayerId,
        packet: &[u8],
        now: Duration,
        time: f64,
    ) -> Decoded<Vec<Message>> {
        let Some(viewer) = self.viewers.get_mut(&player) else {
            return Ok(Vec::new());
        };
        let mut messages = viewer.receive(packet, &self.settings, &mut self.dropped, now, time)?;
        let count = messages.len();
        let has = |id| {
            self.store
                .place(id)
                .is_some_and(|place| viewer.visibility.has(place))
        };
        messages.retain(|message| message.object.is_none_or(has));
        self.dropped.unseen_object += (count - messages.len()) as u64;
        Ok(messages)
    }

    /// `silence` tells how long a player has not been heard from.
    pub(crate) fn begin_tick(&mut self, tick: Tick, silence: impl Fn(PlayerId) -> Duration) {
        for (&player, viewer) in &mut self.viewers {
            viewer
                .inputs
                .advance(tick, self.settings.rates, || silence(player));
        }
    }

    pub(crate) fn add_layout(&mut self, layout: Layout) -> LayoutId {
        self.store.add_layout(layout)
    }

    pub(crate) fn spawn(
        &mut self,
        id: NetId,
        layout: LayoutId,
        info: ObjectInfo,
        interest: Interest,
        lanes: &[i32],
        slots: Vec<Value>,
    ) -> Result<(), SessionError> {
        SessionError::check_size(info.header.len(), self.settings.limits.message_bytes)?;
        self.store
            .check_spawn(id, layout, lanes.len(), &slots, &self.settings.limits)?;
        let place = self.store.spawn(id, layout, info, interest, lanes, slots);
        self.review(place);
        Ok(())
    }

    pub(crate) fn despawn(&mut self, id: NetId) {
        if let Some(place) = self.store.despawn(id) {
            self.review(place);
        }
    }

    fn review(&mut self, place: Place) {
        self.viewers
            .values_mut()
            .for_each(|viewer| viewer.visibility.review(&self.store, place));
    }

    pub(crate) fn set_info(&mut self, id: NetId, info: ObjectInfo) {
        let Some(place) = self.store.place(id) else {
            return;
        };
        let old = std::mem::replace(&mut self.store.objects[place as usize].info, info);
        if old == self.store.object(place).info {
            return;
        }
        for (&player, viewer) in self
            .viewers
            .iter_mut()
            .filter(|(_, viewer)| viewer.visibility.has(place))
        {
            viewer
                .visibility
                .info_changed(&self.store, place, old.trusts(player));
        }
        self.review(place);
    }

    #[inline]
    pub(crate) fn set_lanes(&mut self, id: NetId, lanes: &[i32]) {
        if let Some(place) = self.store.place(id) {
            self.store.set_lanes(place, lanes);
        }
    }

    pub(crate) fn set_slot(
        &mut self,
        id: NetId,
        index: usize,
        value: Value,
    ) -> Result<(), SessionError> {
        let place = self
            .store
            .place(id)
            .ok_or(SessionError::UnknownObject(id))?;
        let slot = self
            .store
            .shape(self.store.object(place))
            .layout
            .slots
            .get(index);
        let slot = *slot.ok_or(SessionError::LayoutMismatch(id))?;
        let object = &mut self.store.objects[place as usize];
        value.check(&self.settings.limits)?;
        if *object.slots[index] == value {
            return Ok(());
        }
        let old = std::mem::replace(&mut object.slots[index], Arc::new(value));
        let base = (slot.delivery == Delivery::ReliableDelta).then_some(&*old);
        let mut shared: Option<Arc<[u8]>> = None;
        for (&player, viewer) in &mut self.viewers {
            if !viewer.visibility.has(place) || (slot.owner_only && !object.info.trusts(player)) {
                continue;
            }
            if slot.delivery == Delivery::Unreliable {
                viewer.visibility.mark_stale(place, index, &old);
            } else {
                let event = shared.get_or_insert_with(|| {
                    event::slot(id, index, base, &object.slots[index]).into()
                });
                viewer.visibility.push(event.clone());
            }
        }
        Ok(())
    }

    pub(crate) fn set_position(&mut self, id: NetId, position: [f32; 3]) {
        let Some(place) = self.store.place(id) else {
            return;
        };
        let is_first = self.store.object(place).position.is_none();
        self.store.set_position(place, position);
        if is_first {
            self.review(place);
        }
    }

    pub(crate) fn set_viewpoint(&mut self, player: PlayerId, viewpoint: Option<[f32; 3]>) {
        match viewpoint {
            Some(point) => self.viewpoints.insert(player, point),
            None => self.viewpoints.remove(&player),
        };
        if let Some(viewer) = self.viewers.get_mut(&player) {
            viewer.visibility.viewpoint = viewpoint;
        }
    }

    pub(crate) fn set_visible(&mut self, id: NetId, player: PlayerId, visible: bool) {
        if let Some(place) = self.store.place(id) {
            self.set_listed(place, player, visible);
        }
    }

    fn set_listed(&mut self, place: Place, player: PlayerId, visible: bool) {
        let listed = &mut self.store.objects[place as usize].listed;
        let changed = if visible {
            listed.insert(player)
        } else {
            listed.remove(&player)
        };
        if changed && let Some(viewer) = self.viewers.get_mut(&player) {
            viewer.visibility.review(&self.store, place);
        }
    }

    pub(crate) fn sees(&self, player: PlayerId, id: NetId) -> bool {
        self.store
            .place(id)
            .is_some_and(|place| match self.viewers.get(&player) {
                Some(viewer) => viewer.visibility.may_see(&self.store, place),
                None => self.store.object(place).is_visible(
                    player,
                    self.viewpoints.get(&player).copied(),
                    false,
                ),
            })
    }

    pub(crate) fn send(&mut self, player: PlayerId, message: Message) -> Result<(), SessionError> {
        let place = self.check_message(&message)?;
        let viewer = self
            .viewers
            .get_mut(&player)
            .ok_or(SessionError::UnknownPlayer(player))?;
        viewer.hurry |= viewer
            .visibility
            .send(&self.store, place, Outgoing::message(&message));
        Ok(())
    }

    pub(crate) fn send_to_each(
        &mut self,
        addressed: impl Fn(PlayerId) -> bool,
        message: &Message,
        hurry: bool,
    ) -> Result<(), SessionError> {
        let place = self.check_message(message)?;
        let outgoing = Outgoing::message(message);
        for (_, viewer) in self
            .viewers
            .iter_mut()
            .filter(|(player, _)| addressed(**player))
        {
            viewer.hurry |= viewer.visibility.send(&self.store, place, outgoing.clone()) && hurry;
        }
        Ok(())
    }

    /// Returns the place of the object that it is about.
    fn check_message(&self, message: &Message) -> Result<Option<Place>, SessionError> {
        SessionError::check_size(message.bytes.len(), self.settings.limits.message_bytes)?;
        let place = message
            .object
            .map(|id| self.store.place(id).ok_or(SessionError::UnknownObject(id)));
        place.transpose()
    }

    /// Sends a player who is about to be disconnected what is waiting, once.
    pub(crate) fn send_last(
        &mut self,
        player: PlayerId,
        tick: Tick,
        now: Duration,
        emit: &mut dyn FnMut(&[u8]),
    ) {
        if let Some(viewer) = self
            .viewers
            .get_mut(&player)
            .filter(|viewer| viewer.connected)
        {
            viewer
                .visibility
                .post(&mut self.store, tick, &mut viewer.channel, now);
            viewer.hurry = true;
            viewer.send_events(now, emit);
        }
    }

    fn is_due(&self, phase: usize, tick: Tick) -> bool {
        let (rates, shift) = (self.settings.rates, phase as u32);
        rates.sends_between(self.store.ended + shift, tick + shift)
    }

    pub(crate) fn is_update_due(&self, player: PlayerId, tick: Tick) -> bool {
        let viewer = self.viewers.get(&player);
        viewer.is_some_and(|viewer| self.is_due(viewer.phase, tick))
    }

    /// Ends `tick`, passing every packet to `emit`. Returns the players whose queue has overflowed.
    pub(crate) fn encode(
        &mut self,
        tick: Tick,
        now: Duration,
        mut emit: impl FnMut(PlayerId, &[u8]),
    ) -> Vec<PlayerId> {
        let due: [_; SEND_PHASES] = std::array::from_fn(|phase| self.is_due(phase, tick));
        let sizes = self.phase_sizes();
        let updated = sizes
            .iter()
            .zip(due)
            .filter_map(|(size, due)| due.then_some(size));
        self.scratch.frames.begin_tick(updated.sum());
        let mut admissions = ADMISSIONS_PER_TICK;
        let mut patches = PatchCache::new();
        let mut overflowed = Vec::new();
        for (&player, viewer) in &mut self.viewers {
            let (room, is_update) = (viewer.refill(now), due[viewer.phase]);
            if is_update {
                viewer
                    .visibility
                    .update(&self.store, viewer.phase, &viewer.channel, &mut patches);
            }
            if viewer.connected {
                viewer.visibility.admit(&self.store, room, &mut admissions);
            }
            viewer
                .visibility
                .post(&mut self.store, tick, &mut viewer.channel, now);
            let emit = &mut |packet: &[u8]| emit(player, packet);
            if viewer.channel.outgoing.queued_bytes() > self.settings.limits.queue_bytes.into() {
                overflowed.push(player);
            } else if viewer.connected && is_update {
                viewer.send_update(
                    &self.store,
                    tick,
                    &self.settings,
                    &mut self.scratch,
                    now,
                    emit,
                );
            } else if viewer.connected {
                viewer.send_events(now, emit);
            }
        }

        for (phase, size) in sizes.into_iter().enumerate() {
            if due[phase] {
                self.store.end_update(phase, size > 0);
            }
        }
        self.store.end_tick(tick);
        overflowed
    }
}
