//! Which objects carry which.

use crate::api::NetId;
use fyrox::{
    core::pool::Handle,
    graph::SceneGraph,
    scene::{graph::Graph, node::Node},
};
use fyrox_naia_core::Tick;
use std::collections::{BTreeMap, BTreeSet};

/// A bound on chains, which a hostile server could make endless.
const MAX_DEPTH: usize = 16;

struct Ride {
    carrier: NetId,
    last_placed: Option<Tick>,
    /// While the object is hidden for want of its carrier, the visibility to give back.
    visibility: Option<bool>,
}

impl Ride {
    fn reveal(&mut self, graph: &mut Graph, root: Handle<Node>) {
        if let Some(visibility) = self.visibility.take()
            && let Ok(root) = graph.try_get_node_mut(root)
        {
            root.set_visibility(visibility);
        }
    }
}

#[derive(Default)]
pub(crate) struct Attachments {
    rides: BTreeMap<NetId, Ride>,
    by_carrier: BTreeSet<(NetId, NetId)>,
}

impl Attachments {
    pub(super) fn set_carrier(
        &mut self,
        id: NetId,
        carrier: Option<NetId>,
        graph: &mut Graph,
        root: Handle<Node>,
    ) {
        if self.rides.get(&id).map(|ride| ride.carrier) == carrier {
            return;
        }
        if let Some(mut old) = self.rides.remove(&id) {
            self.by_carrier.remove(&(old.carrier, id));
            old.reveal(graph, root);
        }
        if let Some(carrier) = carrier {
            self.by_carrier.insert((carrier, id));
            self.rides.insert(
                id,
                Ride {
                    carrier,
                    last_placed: None,
                    visibility: None,
                },
            );
        }
    }

    /// Every carried object, each after its carrier.
    pub(super) fn carriers_first(&self) -> Vec<NetId> {
        let mut carried: Vec<_> = self.rides.keys().copied().collect();
        carried.sort_by_cached_key(|id| self.carriers(*id).count());
        carried
    }

    pub(super) fn carried(&self) -> impl Iterator<Item = NetId> {
        self.rides.keys().copied()
    }

    pub(super) fn carried_by(&self, carrier: NetId) -> Vec<NetId> {
        let pairs = self
            .by_carrier
            .range((carrier, NetId::NONE)..=(carrier, NetId(u32::MAX)));
        pairs.map(|(_, id)| *id).collect()
    }

    /// An object's carrier, that one's carrier, and so on.
    pub(crate) fn carriers(&self, id: NetId) -> impl Iterator<Item = NetId> {
        let carrier_of = |id: &NetId| self.rides.get(id).map(|ride| ride.carrier);
        std::iter::successors(carrier_of(&id), carrier_of).take(MAX_DEPTH)
    }

    pub(super) fn is_hidden(&self, id: NetId) -> bool {
        self.rides
            .get(&id)
            .is_some_and(|ride| ride.visibility.is_some())
    }

    pub(super) fn note_placed(
        &mut self,
        id: NetId,
        tick: Tick,
        graph: &mut Graph,
        root: Handle<Node>,
    ) {
        if let Some(ride) = self.rides.get_mut(&id) {
            ride.last_placed = Some(tick);
            ride.reveal(graph, root);
        }
    }

    /// A client may see an object and not its carrier, and then has no place for it. It is hidden,
    /// unless it was placed at `since` or later.
    pub(super) fn note_adrift(
        &mut self,
        id: NetId,
        since: Tick,
        graph: &mut Graph,
        root: Handle<Node>,
    ) {
        if let Some(ride) = self.rides.get_mut(&id)
            && ride.last_placed.is_none_or(|placed| placed < since)
            && let Ok(root) = graph.try_get_node_mut(root)
        {
            ride.visibility
                .get_or_insert_with(|| root.set_visibility(false));
        }
    }
}
