//! Which objects one client sees, and the events that tell it so.

use super::frame::Baseline;
use super::ledger::Ledger;
use super::world::{Place, Shift, World};
use crate::state::channel::Channel;
use crate::state::codec::{event, note};
use crate::state::{Interest, Message, Value};
use crate::{NetId, PlayerId, Tick};
use std::collections::{BTreeMap, BTreeSet, HashMap, VecDeque};
use std::sync::Arc;
use std::time::Duration;

/// The outbox keeps room for this many after a burst.
const OUTBOX_KEPT: usize = 128;

#[derive(Clone, Copy, PartialEq, Eq)]
enum Seen {
    No,
    /// In [`Sight::waiting`].
    Soon,
    Yes,
}

/// Held until the tick ends, when its number and the objects' lanes are final.
#[derive(Clone)]
pub(super) enum Outgoing {
    Event(Arc<[u8]>),
    Spawn { place: Place, event: Vec<u8> },
    Note(Arc<Message>),
}

impl Outgoing {
    pub(super) fn message(message: &Message) -> Self {
        match message.reliable {
            true => Self::Event(event::message(message).into()),
            false => Self::Note(Arc::new(message.clone())),
        }
    }
}

/// Patches by the address of the value they start from, so that clients share the work.
pub(super) type PatchCache = HashMap<(Place, usize, usize), (Arc<Value>, Arc<[u8]>)>;

pub(super) struct Sight {
    pub(super) player: PlayerId,
    pub(super) viewpoint: Option<[f32; 3]>,
    pub(super) ledger: Ledger,
    /// The objects in sight whose controller is this player.
    pub(super) controlled: BTreeSet<Place>,
    seen: Vec<Seen>,
    /// The objects in sight that have a radius.
    nearby: BTreeSet<Place>,
    searched_from: Option<[f32; 3]>,
    /// Objects to spawn a few at a time. `None` until the world has been listed.
    waiting: Option<VecDeque<(NetId, Place)>>,
    known_layouts: BTreeSet<u32>,
    /// The value that the client has of each unreliable slot that has since changed.
    stale_slots: BTreeMap<(Place, usize), Arc<Value>>,
    /// The stream's end when stale slots were last sent.
    stale_slots_end: u64,
    outbox: Vec<Outgoing>,
    stamped: Option<Tick>,
}

impl Sight {
    pub(super) fn new(player: PlayerId, viewpoint: Option<[f32; 3]>) -> Self {
        Self {
            player,
            viewpoint,
            ledger: Ledger::default(),
            controlled: BTreeSet::new(),
            seen: Vec::new(),
            nearby: BTreeSet::new(),
            searched_from: None,
            waiting: None,
            known_layouts: BTreeSet::new(),
            stale_slots: BTreeMap::new(),
            stale_slots_end: 0,
            outbox: Vec::new(),
            stamped: None,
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

    /// Whether the client has been sent the object's spawn.
    pub(super) fn has(&self, place: Place) -> bool {
        self.seen(place) == Seen::Yes
    }

    pub(super) fn may_see(&self, world: &World, place: Place) -> bool {
        world
            .object(place)
            .is_visible(self.player, self.viewpoint, self.seen(place) != Seen::No)
    }

    /// Spawns or despawns the object for this client, if its visibility changed.
    pub(super) fn review(&mut self, world: &World, place: Place) {
        match (
            self.seen(place),
            self.may_see(world, place),
            &mut self.waiting,
        ) {
            (Seen::No, true, Some(waiting)) if waiting.is_empty() => self.show(world, place),
            (Seen::No, true, Some(waiting)) => {
                waiting.push_back((world.object(place).id, place));
                self.set_seen(place, Seen::Soon);
            }
            (Seen::Soon, false, _) => self.set_seen(place, Seen::No),
            (Seen::Yes, false, _) => self.hide(world, place),
            _ => {}
        }
    }

    fn show(&mut self, world: &World, place: Place) {
        let object = world.object(place);
        let layout = &world.shape(object).layout;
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
        self.set_seen(place, Seen::Yes);
        if let Interest::Radius(_) = object.interest {
            self.nearby.insert(place);
        }
        if object.info.controller == Some(self.player) {
            self.controlled.insert(place);
        }
    }

    fn hide(&mut self, world: &World, place: Place) {
        self.refresh_slots_of(world, place);
        self.push(event::despawn(world.object(place).id).into());
        self.set_seen(place, Seen::No);
        self.nearby.remove(&place);
        self.controlled.remove(&place);
        self.ledger.close(place);
    }

    /// Tells a client that has the object of its new info, and of what it may now see or not.
    pub(super) fn info_changed(&mut self, world: &World, place: Place, was_trusted: bool) {
        let object = world.object(place);
        self.refresh_slots_of(world, place);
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
        self.ledger.set_trusted(world, place, trusted);
        for (index, (value, slot)) in object
            .slots
            .iter()
            .zip(&world.shape(object).layout.slots)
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
    pub(super) fn send(&mut self, world: &World, place: Option<Place>, message: Outgoing) -> bool {
        if let Some(place) = place {
            if !self.may_see(world, place) {
                return false;
            }
            if !self.has(place) {
                self.show(world, place);
            }
            self.refresh_slots_of(world, place);
        }
        self.outbox.push(message);
        true
    }

    pub(super) fn mark_stale(&mut self, place: Place, index: usize, old: &Arc<Value>) {
        self.stale_slots
            .entry((place, index))
            .or_insert_with(|| old.clone());
    }

    fn refresh_slots_of(&mut self, world: &World, place: Place) {
        if self.stale_slots.is_empty() {
            return;
        }
        let stale: Vec<_> = self
            .stale_slots
            .extract_if((place, 0)..=(place, usize::MAX), |_, _| true)
            .collect();
        self.refresh_slots(world, stale, &mut PatchCache::new());
    }

    fn refresh_slots(
        &mut self,
        world: &World,
        stale: impl IntoIterator<Item = ((Place, usize), Arc<Value>)>,
        patches: &mut PatchCache,
    ) {
        for ((place, index), old) in stale {
            let object = world.object(place);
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
    /// their last values are on their way, so a slow client skips values and builds no queue.
    pub(super) fn update<R>(
        &mut self,
        world: &World,
        shift: Shift,
        channel: &Channel<R>,
        patches: &mut PatchCache,
    ) {
        let news = &world.news[shift];
        if std::mem::replace(&mut self.searched_from, self.viewpoint) == self.viewpoint {
            news.moved
                .iter()
                .for_each(|&place| self.review(world, place));
        } else {
            let leaving: Vec<_> = self
                .nearby
                .iter()
                .copied()
                .filter(|&place| !self.may_see(world, place))
                .collect();
            let around = self
                .viewpoint
                .into_iter()
                .flat_map(|point| world.grid.around(point));
            leaving
                .into_iter()
                .chain(around)
                .for_each(|place| self.review(world, place));
        }
        news.changed
            .iter()
            .for_each(|&place| self.ledger.unsettle(world, place));
        if channel.outgoing.sent() >= self.stale_slots_end && !self.stale_slots.is_empty() {
            let stale = std::mem::take(&mut self.stale_slots);
            self.refresh_slots(world, stale, patches);
            self.stale_slots_end = u64::MAX;
        }
    }

    /// Spawns waiting objects in id order, until `bytes` or `objects` runs out.
    pub(super) fn admit(&mut self, world: &World, mut bytes: usize, objects: &mut usize) {
        let mut waiting = self
            .waiting
            .take()
            .unwrap_or_else(|| self.list_world(world));
        while bytes > 0
            && *objects > 0
            && let Some((id, place)) = waiting.pop_front()
        {
            if world.object(place).id != id || self.seen(place) != Seen::Soon {
                continue;
            }
            self.set_seen(place, Seen::No);
            if self.may_see(world, place) {
                self.show(world, place);
                *objects -= 1;
                if let Some(Outgoing::Spawn { event, .. }) = self.outbox.last() {
                    bytes = bytes
                        .saturating_sub(event.len() + world.shape(world.object(place)).zeros.len());
                }
            }
        }
        if waiting.is_empty() {
            waiting.shrink_to_fit();
        }
        self.waiting = Some(waiting);
    }

    fn list_world(&mut self, world: &World) -> VecDeque<(NetId, Place)> {
        let unseen = (0..world.objects.len() as Place)
            .filter(|&place| !self.has(place) && self.may_see(world, place));
        let mut waiting: Vec<_> = unseen
            .map(|place| (world.object(place).id, place))
            .collect();
        waiting.sort();
        waiting
            .iter()
            .for_each(|&(_, place)| self.set_seen(place, Seen::Soon));
        waiting.into()
    }

    /// Moves this tick's events and notes into the channel.
    pub(super) fn post<R>(
        &mut self,
        world: &mut World,
        tick: Tick,
        channel: &mut Channel<R>,
        now: Duration,
    ) {
        let mut outbox = std::mem::take(&mut self.outbox);
        for outgoing in outbox.drain(..) {
            if !matches!(outgoing, Outgoing::Note(_)) && self.stamped.replace(tick) != Some(tick) {
                channel.outgoing.push(&event::tick(tick));
            }
            match outgoing {
                Outgoing::Event(event) => drop(channel.outgoing.push(&event)),
                Outgoing::Note(message) => channel.push_note(
                    note::message(tick, channel.outgoing.events(), &message),
                    now,
                ),
                Outgoing::Spawn { place, mut event } => {
                    let object = &mut world.objects[place as usize];
                    object.seal();
                    let trusted = object.info.trusts(self.player);
                    let history = object.history(trusted);
                    event::append_lanes(&mut event, history.newest());
                    let end = channel.outgoing.push(&event);
                    if self.has(place) {
                        self.ledger.open(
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
