//! Objects that end by themselves.
//!
//! Fyrox would count a root's Lifetime down by frames, and remove the node on each peer with no word
//! to the match. So the lifetime is taken off the node, and the server despawns the object on time.

use super::clock::Clock;
use crate::api::NetId;
use fyrox::scene::node::Node;
use fyrox_naia_core::Tick;
use std::collections::{BTreeMap, BTreeSet};

#[derive(Default)]
pub(crate) struct Lifetimes {
    /// In play ticks.
    ends: BTreeMap<NetId, Tick>,
    by_end: BTreeSet<(Tick, NetId)>,
}

impl Lifetimes {
    /// Takes over the lifetime of an object's root, if it has one.
    pub(crate) fn take_from(&mut self, id: NetId, root: &mut Node, clock: &Clock) {
        if let Some(seconds) = root.lifetime() {
            root.set_lifetime(None);
            self.set_end(id, Some(clock.play_tick() + clock.ticks_in(seconds)));
        }
    }

    pub(crate) fn end(&self, id: NetId) -> Option<Tick> {
        self.ends.get(&id).copied()
    }

    pub(crate) fn set_end(&mut self, id: NetId, end: Option<Tick>) {
        if let Some(old) = self.ends.remove(&id) {
            self.by_end.remove(&(old, id));
        }
        if let Some(end) = end {
            self.ends.insert(id, end);
            self.by_end.insert((end, id));
        }
    }

    /// The next object whose time is up.
    pub(crate) fn pop_ended(&mut self, now: Tick) -> Option<NetId> {
        let &(_, id) = self.by_end.first().filter(|(end, _)| *end <= now)?;
        self.set_end(id, None);
        Some(id)
    }
}
