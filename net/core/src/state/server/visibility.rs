//! Which objects one client sees, and the events that tell it so.

use super::baselines::Baselines;
use super::chunk::Baseline;
use super::grid::distance_squared;
use super::place::Place;
use super::store::{ObjectStore, SendPhase};
use crate::ids::{NetId, PlayerId, Tick};
use crate::state::channel::Channel;
use crate::state::codec::{event, unreliable};
use crate::state::{Message, Value};
use std::collections::{BTreeMap, BTreeSet, HashMap, VecDeque};
use std::sync::Arc;
use std::time::Duration;

/// The outbox keeps room for this many after a burst.
const OUTBOX_KEPT: usize = 128;
/// With this many more objects that moved than it has near, a client's grid search is the quicker.
const FEW_MOVED: usize = 32;
/// A viewpoint that has moved this many metres is searched from at once, even in a brief update.
const JUMP: f32 = 5.0;

#[derive(Clone, Copy, PartialEq, Eq)]
enum Seen {
    No,
    /// In [`Visibility::waiting`].
    Soon,
    Yes,
}

/// Held until the tick ends, when its number and the objects' lanes are final.
#[derive(Clone)]
pub(super) enum Outgoing {
    Event(Arc<[u8]>),
    Spawn { place: Place, event: Vec<u8> },
    Unreliable(Arc<Message>),
}

impl Outgoing {
    pub(super) fn message(message: &Message) -> Self {
        match message.reliable {
            true => Self::Event(event::message(message).into()),
            false => Self::Unreliable(Arc::new(message.clone())),
        }
    }
}

/// Patches by the address of the value they start from, so that clients share the work.
pub(super) type PatchCache = HashMap<(Place, usize, usize), (Arc<Value>, Arc<[u8]>)>;

pub(super) struct Visibility {
    pub(super) player: PlayerId,
    pub(super) viewpoint: Option<[f32; 3]>,
    /// It is sent messages, and no object.
    pub(super) is_blind: bool,
    pub(super) baselines: Baselines,
    /// The visible objects whose controller is this player.
    pub(super) controlled: BTreeSet<Place>,
    seen: Vec<Seen>,
    /// The visible objects that have a radius.
    nearby: BTreeSet<Place>,
    /// The objects with a radius that it has come to know of, until they are taken.
    sighted: Vec<Place>,
    searched_from: Option<[f32; 3]>,
    /// Objects have moved since, and have not been looked at.
    owes_search: bool,
    /// Objects to spawn a few at a time. `None` until the objects have been listed.
    waiting: Option<VecDeque<(NetId, Place)>>,
    known_layouts: BTreeSet<u32>,
    /// The value that the client has of each unreliable slot that has since changed.
    stale_slots: BTreeMap<(Place, usize), Arc<Value>>,
    /// The stream's end when stale slots were last sent.
    stale_slots_end: u64,
    outbox: Vec<Outgoing>,
    /// The tick of the last events that were posted.
    stamped: Tick,
}

impl Visibility {
    pub(super) fn new(player: PlayerId, viewpoint: Option<[f32; 3]>) -> Self {
        Self {
            player,
            viewpoint,
            is_blind: false,
            baselines: Baselines::default(),
            controlled: BTreeSet::new(),
            seen: Vec::new(),
            nearby: BTreeSet::new(),
            sighted: Vec::new(),
            searched_from: None,
            owes_search: false,
            waiting: None,
            known_layouts: BTreeSet::new(),
            stale_slots: BTreeMap::new(),
            stale_slots_end: 0,
            outbox: Vec::new(),
            stamped: Tick(0),
        }
    }

    fn seen(&self, place: Place) -> Seen {
        self.seen.get(place as usize).copied().unwrap_or(Seen::No)
    }

    fn set_seen(&mut self, place: Place, seen: Seen) {
        if self.seen.len() <= place as usize {
            self.seen.resize(place as usize + 1, Seen::No);
        }
        self.seen[place as usize] = seen;
    }

    fn sight(&mut self, store: &ObjectStore, place: Place, seen: Seen) {
        self.set_seen(place, seen);
        self.sighted
            .extend(store.object(place).radius().map(|_| place));
    }

    pub(super) fn take_sighted(&mut self) -> impl Iterator<Item = Place> {
        self.sighted.drain(..)
    }

    /// Whether the client has the object, or is about to get it.
    pub(super) fn knows(&self, place: Place) -> bool {
        self.seen(place) != Seen::No
    }

    /// Whether the client has been sent the object's spawn.
    pub(super) fn has(&self, place: Place) -> bool {
        self.seen(place) == Seen::Yes
    }

    /// The objects in flight that the client has.
    pub(super) fn flying(&self, store: &ObjectStore) -> impl Iterator<Item = Place> {
        (store.flying.iter().copied()).filter(|place| self.has(*place))
    }

    pub(super) fn may_see(&self, store: &ObjectStore, place: Place) -> bool {
        let was_visible = self.knows(place);
        !self.is_blind && (store.object(place)).is_visible(self.player, self.viewpoint, was_visible)
    }

    /// Spawns or despawns the object for this client, if its visibility changed.
    pub(super) fn review(&mut self, store: &ObjectStore, place: Place) {
        match (
            self.seen(place),
            self.may_see(store, place),
            &mut self.waiting,
        ) {
            (Seen::No, true, Some(waiting)) if waiting.is_empty() => self.show(store, place),
            (Seen::No, true, Some(waiting)) => {
                waiting.push_back((store.object(place).id, place));
                self.sight(store, place, Seen::Soon);
            }
            (Seen::Soon, false, _) => self.set_seen(place, Seen::No),
            (Seen::Yes, false, _) => self.hide(store, place),
            _ => {}
        }
    }

    fn show(&mut self, store: &ObjectStore, place: Place) {
        let object = store.object(place);
        let layout = &store.shape(object).layout;
        if self.known_layouts.insert(object.layout.0) {
            self.push(event::layout(object.layout, layout).into());
        }
        let trusted = object.info.trusts(self.player);
        let slots = object.slots.iter().zip(&layout.slots);
        let slots = slots.map(|(value, slot)| {
            if slot.owner_only && !trusted {
                &Value::Unit
            } else {
                &**value
            }
        });
        let event = event::spawn(object.id, object.layout, &object.info, slots);
        self.outbox.push(Outgoing::Spawn { place, event });
        self.sight(store, place, Seen::Yes);
        if object.radius().is_some() {
            self.nearby.insert(place);
        }
        if object.info.controller == Some(self.player) {
            self.controlled.insert(place);
        }
    }

    fn hide(&mut self, store: &ObjectStore, place: Place) {
        self.refresh_slots_of(store, place);
        self.push(event::despawn(store.object(place).id).into());
        self.set_seen(place, Seen::No);
        self.nearby.remove(&place);
        self.controlled.remove(&place);
        self.baselines.close(place);
    }

    /// Tells a client that has the object of its new info, and of what it may now see or not.
    pub(super) fn info_changed(&mut self, store: &ObjectStore, place: Place, was_trusted: bool) {
        let object = store.object(place);
        self.refresh_slots_of(store, place);
        self.push(event::info(object.id, &object.info).into());
        if object.info.controller == Some(self.player) {
            self.controlled.insert(place);
        } else {
            self.controlled.remove(&place);
        }
        let trusted = object.info.trusts(self.player);
        if trusted == was_trusted {
            return;
        }
        self.baselines.set_trusted(store, place, trusted);
        for (index, (value, slot)) in object
            .slots
            .iter()
            .zip(&store.shape(object).layout.slots)
            .enumerate()
        {
            if slot.owner_only {
                self.push(
                    event::slot(
                        object.id,
                        index,
                        None,
                        if trusted { value } else { &Value::Unit },
                    )
                    .into(),
                );
            }
        }
    }

    pub(super) fn push(&mut self, event: Arc<[u8]>) {
        self.outbox.push(Outgoing::Event(event));
    }

    /// Returns false if the message is about an object that the client may not see.
    pub(super) fn send(
        &mut self,
        store: &ObjectStore,
        place: Option<Place>,
        message: Outgoing,
    ) -> bool {
        if let Some(place) = place {
            if !self.may_see(store, place) {
                return false;
            }
            if !self.has(place) {
                self.show(store, place);
            }
            self.refresh_slots_of(store, place);
        }
        self.outbox.push(message);
        true
    }

    pub(super) fn mark_stale(&mut self, place: Place, index: usize, old: &Arc<Value>) {
        self.stale_slots
            .entry((place, index))
            .or_insert_with(|| old.clone());
    }

    fn refresh_slots_of(&mut self, store: &ObjectStore, place: Place) {
        if self.stale_slots.is_empty() {
            return;
        }
        let stale: Vec<_> = self
            .stale_slots
            .extract_if((place, 0)..=(place, usize::MAX), |_, _| true)
            .collect();
        self.refresh_slots(store, stale, &mut PatchCache::new());
    }

    fn refresh_slots(
        &mut self,
        store: &ObjectStore,
        stale: impl IntoIterator<Item = ((Place, usize), Arc<Value>)>,
        patches: &mut PatchCache,
    ) {
        for ((place, index), old) in stale {
            let object = store.object(place);
            if old != object.slots[index] {
                let (_, event) = patches
                    .entry((place, index, Arc::as_ptr(&old).addr()))
                    .or_insert_with(|| {
                        let event = event::slot(object.id, index, Some(&old), &object.slots[index]);
                        (old, event.into())
                    });
                self.push(event.clone());
            }
        }
    }

    /// Catches up with everything that changed since the last update. Unreliable slots wait until
    /// their last values are on their way, so a slow client skips values and builds no queue. In a brief
    /// update, what is at the edge of its radius can wait.
    pub(super) fn update<R>(
        &mut self,
        store: &ObjectStore,
        phase: SendPhase,
        is_brief: bool,
        channel: &Channel<R>,
        patches: &mut PatchCache,
    ) {
        let dirty = &store.dirty[phase];
        self.look_around(store, &dirty.moved, is_brief);
        // The shorter of the two lists, so that a client's work does not grow with the whole match.
        let mut unsettle = |&place: &Place| self.baselines.unsettle(store, place);
        if dirty.changed_local.len() <= self.nearby.len() {
            dirty.changed_local.iter().for_each(&mut unsettle);
        } else {
            let has_changed = |place: &&Place| store.object(**place).changed[phase];
            (self.nearby.iter().filter(has_changed)).for_each(&mut unsettle);
        }
        dirty.changed.iter().for_each(unsettle);
        if channel.outgoing.sent() >= self.stale_slots_end && !self.stale_slots.is_empty() {
            let stale = std::mem::take(&mut self.stale_slots);
            self.refresh_slots(store, stale, patches);
            self.stale_slots_end = u64::MAX;
        }
    }

    /// Reviews the objects with a radius that may have come into it or left it.
    fn look_around(&mut self, store: &ObjectStore, moved: &[Place], is_brief: bool) {
        let is_settled = self.searched_from == self.viewpoint && !self.owes_search;
        if is_settled && moved.len() <= self.nearby.len() + FEW_MOVED {
            return moved.iter().for_each(|&place| self.review(store, place));
        }
        let way = (self.searched_from.zip(self.viewpoint)).map(|(a, b)| distance_squared(a, b));
        self.owes_search = is_brief && way.is_some_and(|it| it < JUMP * JUMP);
        if self.owes_search {
            return;
        }
        self.searched_from = self.viewpoint;
        let known = self.nearby.iter().copied();
        let leaving: Vec<_> = known.filter(|&place| !self.may_see(store, place)).collect();
        for place in leaving {
            self.hide(store, place);
        }
        for place in (self.viewpoint.into_iter()).flat_map(|point| store.grid.around(point)) {
            if !self.has(place) {
                self.review(store, place);
            }
        }
    }

    /// Spawns waiting objects in id order, until `bytes` or `objects` runs out.
    pub(super) fn admit(&mut self, store: &ObjectStore, mut bytes: usize, objects: &mut usize) {
        let mut waiting = self
            .waiting
            .take()
            .unwrap_or_else(|| self.list_visible(store));
        while bytes > 0
            && *objects > 0
            && let Some((id, place)) = waiting.pop_front()
        {
            if store.object(place).id != id || self.seen(place) != Seen::Soon {
                continue;
            }
            self.set_seen(place, Seen::No);
            if self.may_see(store, place) {
                self.show(store, place);
                *objects -= 1;
                if let Some(Outgoing::Spawn { event, .. }) = self.outbox.last() {
                    bytes = bytes
                        .saturating_sub(event.len() + store.shape(store.object(place)).zeros.len());
                }
            }
        }
        if waiting.is_empty() {
            waiting.shrink_to_fit();
        }
        self.waiting = Some(waiting);
    }

    fn list_visible(&mut self, store: &ObjectStore) -> VecDeque<(NetId, Place)> {
        let unseen = (0..store.objects.len() as Place)
            .filter(|&place| !self.has(place) && self.may_see(store, place));
        let mut waiting: Vec<_> = unseen
            .map(|place| (store.object(place).id, place))
            .collect();
        waiting.sort();
        waiting
            .iter()
            .for_each(|&(_, place)| self.sight(store, place, Seen::Soon));
        waiting.into()
    }

    /// Moves this tick's events and unreliable messages into the channel.
    pub(super) fn post<R>(
        &mut self,
        store: &ObjectStore,
        tick: Tick,
        channel: &mut Channel<R>,
        now: Duration,
    ) {
        let mut outbox = std::mem::take(&mut self.outbox);
        let is_event = |outgoing: &&Outgoing| !matches!(outgoing, Outgoing::Unreliable(_));
        let events = outbox.iter().filter(is_event).count();
        if events > 0 {
            let previous = std::mem::replace(&mut self.stamped, tick);
            channel
                .outgoing
                .push(&event::tick(tick.0.wrapping_sub(previous.0), events));
        }
        for outgoing in outbox.drain(..) {
            match outgoing {
                Outgoing::Event(event) => drop(channel.outgoing.push(&event)),
                Outgoing::Unreliable(message) => channel.push_unreliable(
                    unreliable::message(tick, channel.outgoing.events(), &message),
                    now,
                ),
                Outgoing::Spawn { place, mut event } => {
                    let object = store.object(place);
                    object.seal();
                    let trusted = object.info.trusts(self.player);
                    let history = object.history(trusted);
                    event::append_lanes(&mut event, history.newest());
                    let end = channel.outgoing.push(&event);
                    if self.has(place) {
                        self.baselines.open(
                            place,
                            Baseline {
                                tick,
                                version: history.version(),
                            },
                            trusted,
                            end,
                        );
                    }
                }
            }
        }
        outbox.shrink_to(OUTBOX_KEPT);
        self.outbox = outbox;
        if self.stale_slots_end == u64::MAX {
            self.stale_slots_end = channel.outgoing.end();
        }
    }
}
