//! The server's half: one store of objects, and what each client is told of it.

mod audience;
mod baselines;
mod budget;
mod chunk;
mod chunk_cache;
mod crowd;
mod frame;
mod grid;
mod group;
mod history;
mod inputs;
mod place;
mod reception;
mod settings;
mod store;
mod viewer;
mod visibility;

pub(crate) use budget::MIN_UPDATE_BYTES;
pub use inputs::PlayerInput;
pub(crate) use reception::Heard;
pub(crate) use settings::Settings;
pub(crate) use viewer::{Dropped, Viewer};

use super::codec::event;
use super::{Delivery, Interest, Layout, LayoutId, Message, ObjectInfo, SessionError, Value};
use crate::ids::{NetId, PlayerId, Tick};
use audience::Audience;
use group::{Groups, Round};
use place::Place;
use reception::Reception;
use std::collections::BTreeMap;
use std::sync::Arc;
use std::time::Duration;
use store::{ObjectStore, SEND_PHASES};
use visibility::Outgoing;

/// Spawns per tick for all joining clients together, so that joins cannot make a tick late.
const ADMISSIONS_PER_TICK: usize = 1024;

/// A client joins the second send phase, for good, only if the first has this many. Phases cannot share
/// chunks, so two cost more in all, and are worth it only to keep a large match's ticks short.
const ONE_PHASE: usize = 64;

/// How soon a message must leave.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Haste {
    /// In this tick, in a packet of its own if need be.
    Now,
    /// With the player's next update.
    WithUpdate,
    /// Likewise, or never if a slow link would bring it late. For what is only shown.
    Fleeting,
}

/// `Server` documents these methods.
pub(crate) struct Replicator {
    pub(crate) settings: Settings,
    pub(crate) viewers: BTreeMap<PlayerId, Viewer>,
    pub(crate) dropped: Dropped,
    store: ObjectStore,
    audience: Audience,
    groups: Groups,
}

impl Replicator {
    pub(crate) fn new(settings: Settings) -> Self {
        Self {
            settings,
            viewers: BTreeMap::new(),
            dropped: Dropped::default(),
            store: ObjectStore::default(),
            audience: Audience::default(),
            groups: Groups::default(),
        }
    }

    pub(crate) fn add_viewer(&mut self, player: PlayerId, now: Duration) {
        let viewpoint = self.audience.viewpoint(player);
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
        self.audience.set_viewpoint(player, None);
    }

    pub(crate) fn forget_player(&mut self, player: PlayerId) {
        self.set_viewpoint(player, None);
        for place in 0..self.store.objects.len() as Place {
            self.set_listed(place, player, false);
        }
    }

    /// Reads packets, and returns what came of them in the order of the players' ids. `time` is in ticks.
    pub(crate) fn receive(
        &mut self,
        mut packets: Vec<(PlayerId, Vec<u8>)>,
        now: Duration,
        time: f64,
    ) -> Vec<Heard> {
        packets.sort_by_key(|(player, _)| *player);
        let reception = Reception {
            store: &self.store,
            settings: &self.settings,
            now,
            time,
        };
        reception.read(&mut self.viewers, &packets, &mut self.dropped)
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

    /// Visits every client that an object may concern, or all of them if there is none.
    fn visit(&mut self, place: Option<Place>, mut visit: impl FnMut(&ObjectStore, &mut Viewer)) {
        let players = place.and_then(|place| self.audience.take(&self.store, place));
        let Some((place, players)) = place.zip(players) else {
            return (self.viewers.values_mut()).for_each(|viewer| visit(&self.store, viewer));
        };
        for player in players {
            if let Some(viewer) = self.viewers.get_mut(&player) {
                visit(&self.store, viewer);
                self.audience.follow(&mut viewer.visibility);
                if viewer.visibility.knows(place) {
                    self.audience.add(place, player);
                }
            }
        }
    }

    fn review(&mut self, place: Place) {
        self.visit(Some(place), |store, viewer| {
            viewer.visibility.review(store, place)
        });
    }

    pub(crate) fn set_info(&mut self, id: NetId, info: ObjectInfo) {
        let Some(place) = self.store.place(id) else {
            return;
        };
        let old = std::mem::replace(&mut self.store.objects[place as usize].info, info);
        if old == self.store.object(place).info {
            return;
        }
        self.visit(Some(place), |store, Viewer { visibility, .. }| {
            if visibility.has(place) {
                visibility.info_changed(store, place, old.trusts(visibility.player));
            }
            visibility.review(store, place);
        });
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
        self.visit(Some(place), |store, Viewer { visibility, .. }| {
            let object = store.object(place);
            let is_hidden = slot.owner_only && !object.info.trusts(visibility.player);
            if !visibility.has(place) || is_hidden {
                return;
            }
            if slot.delivery == Delivery::Unreliable {
                visibility.mark_stale(place, index, &old);
            } else {
                let event = shared.get_or_insert_with(|| {
                    event::slot(id, index, base, &object.slots[index]).into()
                });
                visibility.push(event.clone());
            }
        });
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
        self.audience.set_viewpoint(player, viewpoint);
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
            self.audience.follow(&mut viewer.visibility);
        }
    }

    pub(crate) fn has_shown(&self, player: PlayerId, id: NetId) -> bool {
        let found = self.viewers.get(&player).zip(self.store.place(id));
        found.is_some_and(|(viewer, place)| viewer.visibility.has(place))
    }

    pub(crate) fn sees(&self, player: PlayerId, id: NetId) -> bool {
        self.store
            .place(id)
            .is_some_and(|place| match self.viewers.get(&player) {
                Some(viewer) => viewer.visibility.may_see(&self.store, place),
                None => self.store.object(place).is_visible(
                    player,
                    self.audience.viewpoint(player),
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
        self.audience.follow(&mut viewer.visibility);
        Ok(())
    }

    pub(crate) fn send_to_each(
        &mut self,
        addressed: impl Fn(PlayerId) -> bool,
        message: &Message,
        haste: Haste,
    ) -> Result<(), SessionError> {
        let place = self.check_message(message)?;
        let outgoing = Outgoing::message(message);
        // An unreliable one would be dropped as stale if updates are rare.
        let hurry = haste == Haste::Now || !message.reliable;
        self.visit(place, |store, viewer| {
            let is_too_late = haste == Haste::Fleeting && viewer.is_behind();
            if addressed(viewer.visibility.player) && !is_too_late {
                viewer.hurry |= viewer.visibility.send(store, place, outgoing.clone()) && hurry;
            }
        });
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
                .post(&self.store, tick, &mut viewer.channel, now);
            viewer.send_events_now(now, emit);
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
        emit: impl FnMut(PlayerId, &[u8]),
    ) -> Vec<PlayerId> {
        let due: [_; SEND_PHASES] = std::array::from_fn(|phase| self.is_due(phase, tick));
        let sizes = self.phase_sizes();
        let updated = sizes
            .iter()
            .zip(due)
            .filter_map(|(size, due)| due.then_some(size));
        let mut admissions = ADMISSIONS_PER_TICK;
        for viewer in self.viewers.values_mut() {
            let room = viewer.refill(now);
            if viewer.connected {
                viewer.visibility.admit(&self.store, room, &mut admissions);
            }
        }
        let round = Round {
            store: &self.store,
            settings: &self.settings,
            tick,
            now,
            due,
            updated: updated.sum(),
            clients: self.viewers.len(),
        };
        (self.groups).write(self.viewers.values_mut().collect(), &round, emit);
        let mut overflowed = Vec::new();
        for (&player, viewer) in &mut self.viewers {
            self.audience.follow(&mut viewer.visibility);
            overflowed.extend(viewer.has_overflowed(&self.settings).then_some(player));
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
