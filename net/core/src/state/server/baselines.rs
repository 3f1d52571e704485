//! What one client has of each object's lanes, and so what to send it next.

use super::chunk::{Baseline, Chunk, Planned};
use super::place::Place;
use super::store::{ObjectStore, StoredObject};
use crate::ids::{NetId, PlayerId, Tick};
use crate::state::channel::StreamSender;

/// When the budget is short, an object at this distance in metres is sent half as often as one at
/// the viewpoint. Further away, priority falls with the sixth power, faster than objects add up.
const NEAR: f32 = 25.0;
/// The least priority an object gains per update, where the nearest gains 1, so none starves.
const LEAST_WEIGHT: f32 = 1.0 / 256.0;
/// Puts what the player drives in every update, unless that alone is over the budget.
const CONTROLLED_WEIGHT: f32 = 1024.0;

/// What each update reads of each moving object, kept small for the cache's sake.
#[derive(Clone, Copy, Default)]
struct Entry {
    /// The client has the object.
    open: bool,
    /// It is in [`Baselines::unsettled`].
    listed: bool,
    trusted: bool,
    /// The event that carries the first baseline is known to have arrived.
    delivered: bool,
    newer: Baseline,
    older: Baseline,
}

/// The rest of an [`Entry`].
#[derive(Clone, Copy, Default)]
struct Details {
    /// States before this tick cannot settle the object.
    settles_from: Tick,
    priority: f32,
    /// The end, in the reliable stream, of the event that carries the first baseline.
    event_end: u64,
}

/// An object is settled once the client has acknowledged its present value twice, from which the
/// client can tell that it rests. A settled object costs nothing until it changes.
#[derive(Default)]
pub(super) struct Baselines {
    entries: Vec<Entry>,
    details: Vec<Details>,
    unsettled: Vec<(NetId, Place)>,
    needs_sort: bool,
}

impl Baselines {
    /// The client is sent the object's present lanes in an event that ends at `event_end`.
    pub(super) fn open(&mut self, place: Place, baseline: Baseline, trusted: bool, event_end: u64) {
        if self.entries.len() <= place as usize {
            self.entries.resize(place as usize + 1, Entry::default());
            self.details.resize(place as usize + 1, Details::default());
        }
        self.entries[place as usize] = Entry {
            open: true,
            trusted,
            newer: baseline,
            older: baseline,
            ..Entry::default()
        };
        self.details[place as usize] = Details {
            event_end,
            ..Details::default()
        };
    }

    /// As [`open`](Self::open), for an object that the client has, and does not know to rest.
    pub(super) fn rebase(&mut self, place: Place, baseline: Baseline, event_end: u64) {
        let entry = &mut self.entries[place as usize];
        (entry.newer, entry.older, entry.delivered) = (baseline, baseline, false);
        let details = &mut self.details[place as usize];
        (details.event_end, details.settles_from) = (event_end, baseline.tick + 1);
    }

    pub(super) fn close(&mut self, place: Place) {
        if let Some(entry) = self.entries.get_mut(place as usize) {
            *entry = Entry::default();
        }
    }

    pub(super) fn set_trusted(&mut self, store: &ObjectStore, place: Place, trusted: bool) {
        if let Some(entry) = self.entries.get_mut(place as usize) {
            entry.trusted = trusted;
            self.details[place as usize].settles_from = store.ended + 1;
        }
        self.unsettle(store, place);
    }

    #[inline]
    pub(super) fn unsettle(&mut self, store: &ObjectStore, place: Place) {
        if let Some(entry) = self.entries.get_mut(place as usize)
            && entry.open
            && !entry.listed
        {
            entry.listed = true;
            self.unsettled.push((store.object(place).id, place));
            self.needs_sort = true;
        }
    }

    pub(super) fn acknowledge(&mut self, chunk: &Chunk) {
        for &(place, version) in &chunk.states {
            // A reused place has a later baseline than any chunk about its last object.
            let entry = &mut self.entries[place as usize];
            if chunk.tick > entry.newer.tick {
                entry.older = std::mem::replace(
                    &mut entry.newer,
                    Baseline {
                        tick: chunk.tick,
                        version,
                    },
                );
            }
        }
    }

    pub(super) fn count_unsettled(&self) -> usize {
        self.unsettled.len()
    }

    /// Lists every unsettled object in id order, but for those that `can_wait`. Returns false if any
    /// was left out.
    pub(super) fn plan(
        &mut self,
        store: &ObjectStore,
        tick: Tick,
        stream: &StreamSender,
        can_wait: impl Fn(&StoredObject) -> bool,
        plan: &mut Vec<Planned>,
    ) -> bool {
        if std::mem::take(&mut self.needs_sort) {
            self.unsettled.sort();
            self.unsettled.dedup();
        }
        plan.clear();
        let (sent, delivered) = (stream.sent(), stream.delivered());
        let (mut whole, mut kept) = (true, 0);
        let (unsettled, entries) = (&mut self.unsettled[..], &mut self.entries[..]);
        for index in 0..unsettled.len() {
            let (id, place) = unsettled[index];
            let (object, entry) = (store.object(place), &mut entries[place as usize]);
            if object.id != id || !entry.listed {
                continue;
            }
            let details = || &self.details[place as usize];
            let version = object.history(entry.trusted).version();
            let Entry { newer, older, .. } = *entry;
            if older.version == version
                && newer.version == version
                && older.tick >= details().settles_from
            {
                entry.listed = false;
                continue;
            }
            unsettled[kept] = (id, place);
            kept += 1;
            entry.delivered = entry.delivered || details().event_end <= delivered;
            let waits = match entry.delivered {
                true => !entry.trusted && can_wait(object),
                false => details().event_end > sent,
            };
            if waits || newer.tick >= tick {
                whole = false;
            } else {
                plan.push(Planned {
                    place,
                    version,
                    newer,
                    older,
                    tentative: !entry.delivered,
                });
            }
        }
        self.unsettled.truncate(kept);
        whole
    }

    /// Cuts `plan` to `count` records: the player's own objects, then those that have waited
    /// longest for their distance.
    pub(super) fn prioritise(
        &mut self,
        store: &ObjectStore,
        player: PlayerId,
        viewpoint: Option<[f32; 3]>,
        count: usize,
        plan: &mut Vec<Planned>,
    ) {
        let mut ranked = Vec::with_capacity(plan.len());
        let mut chosen = vec![false; plan.len()];
        for (index, planned) in plan.iter().enumerate() {
            let (object, details) = (
                store.object(planned.place),
                &mut self.details[planned.place as usize],
            );
            let squared = object.distance_squared(viewpoint).unwrap_or(0.0);
            let weight = (1.0 / (1.0 + (squared / (NEAR * NEAR)).powi(3))).max(LEAST_WEIGHT);
            details.priority += if object.info.controller == Some(player) {
                CONTROLLED_WEIGHT
            } else {
                weight
            };
            ranked.push((details.priority, index));
        }
        ranked.select_nth_unstable_by(count, |a, b| b.0.total_cmp(&a.0).then(a.1.cmp(&b.1)));
        for &(_, index) in &ranked[..count] {
            chosen[index] = true;
            self.details[plan[index].place as usize].priority = 0.0;
        }
        let mut chosen = chosen.into_iter();
        plan.retain(|_| chosen.next() == Some(true));
    }

    /// Lists an object that may be settled, so that the client hears of it in this update.
    pub(super) fn confirm(&mut self, store: &ObjectStore, place: Place, tick: Tick) {
        if let Some(details) = self.details.get_mut(place as usize) {
            details.settles_from = tick;
        }
        self.unsettle(store, place);
    }
}
