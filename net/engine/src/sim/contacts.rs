//! What each object touches, from which `on_collision` follows.
//!
//! Fyrox has no contact events, so an object's contacts after a step are compared with those before.
//! On the server, the body of an owner with authority is kinematic, and physics finds no contact
//! between it and scenery. Its owner reports those, and they count as if physics had found them. So do
//! those that a character feels as it walks.

use super::objects::Objects;
use crate::{
    api::{Collision, NetId},
    physics::body,
    protocol::ColliderId,
};
use fyrox::{
    core::{algebra::Vector3, pool::Handle},
    fxhash::FxHashMap,
    graph::SceneGraph,
    scene::{graph::Graph, node::Node},
};
use std::collections::BTreeMap;

/// One of an object's own colliders, and a collider that it touches.
type Pair = (Handle<Node>, Handle<Node>);

/// A collider that an object touches. Whose it is must be remembered, since it may be gone at the end.
#[derive(Clone, Copy, PartialEq)]
pub(crate) struct Contact {
    collider: Handle<Node>,
    other: Option<NetId>,
}

impl Contact {
    pub(crate) fn new(objects: &Objects, graph: &Graph, collider: Handle<Node>) -> Self {
        Self {
            collider,
            other: objects.at_node(graph, collider),
        }
    }

    pub(crate) fn collider(&self) -> Handle<Node> {
        self.collider
    }

    /// An object with several colliders counts as one thing.
    fn is_same_thing(&self, other: &Self) -> bool {
        self.collider == other.collider || (self.other.is_some() && self.other == other.other)
    }
}

/// Whether a [`Collision`] is the beginning or the end of a contact.
#[derive(Clone, Copy)]
pub(crate) enum Edge {
    Begun,
    Ended,
}

#[derive(Default)]
struct Report {
    pairs: Vec<Pair>,
    /// Replaced before a step could see them. They count for that step, however brief they were.
    passed: Vec<Pair>,
    /// Before the impact, in metres per second; `None` once a step has used it.
    velocity: Option<Vector3<f32>>,
}

#[derive(Default)]
pub(crate) struct Contacts {
    /// Sorted by pool index.
    touching: FxHashMap<NetId, Vec<Contact>>,
    reports: BTreeMap<NetId, Report>,
    /// By the characters that walked in the last step.
    felt: BTreeMap<NetId, Vec<Pair>>,
}

impl Contacts {
    pub(crate) fn touching(&self, id: NetId) -> &[Contact] {
        self.touching.get(&id).map_or(&[], Vec::as_slice)
    }

    /// For a rollback or a migration: these contacts have begun already.
    pub(crate) fn set_touching(&mut self, id: NetId, contacts: &[Contact]) {
        let touching = self.touching.entry(id).or_default();
        contacts.clone_into(touching);
        touching.sort_by_key(|contact| contact.collider.index());
    }

    /// Takes an owner's word for what its object touches from now on.
    pub(crate) fn report(&mut self, id: NetId, pairs: Vec<Pair>, velocity: Vector3<f32>) {
        let report = self.reports.entry(id).or_default();
        let replaced = std::mem::replace(&mut report.pairs, pairs);
        if report.velocity.is_some() {
            // One that has begun already would only end late, after what followed it had begun.
            let touching = self.touching.get(&id).map_or(&[][..], Vec::as_slice);
            let is_new = |pair: &Pair| touching.iter().all(|it| it.collider != pair.1);
            report.passed.extend(replaced.into_iter().filter(is_new));
        }
        report.velocity.get_or_insert(velocity);
    }

    pub(super) fn feel(&mut self, id: NetId, pairs: Vec<Pair>) {
        self.felt.insert(id, pairs);
    }

    pub(super) fn forget_felt(&mut self) {
        self.felt.clear();
    }

    /// What one of a character's colliders touched in the last step.
    pub(crate) fn felt(&self, id: NetId, own: Handle<Node>) -> impl Iterator<Item = Handle<Node>> {
        let pairs = self.felt.get(&id).into_iter().flatten();
        pairs.filter(move |pair| pair.0 == own).map(|pair| pair.1)
    }

    pub(crate) fn is_reported(&self, id: NetId, pair: Pair) -> bool {
        self.reports
            .get(&id)
            .is_some_and(|report| report.pairs.contains(&pair))
    }

    /// Until an object's new owner reports, its contacts stay as they are, and so do not begin again.
    pub(crate) fn await_report(&mut self, id: NetId, own_collider: Handle<Node>) {
        if !self.reports.contains_key(&id) {
            let pairs = self
                .touching(id)
                .iter()
                .map(|other| (own_collider, other.collider))
                .collect();
            self.reports.insert(
                id,
                Report {
                    pairs,
                    ..Report::default()
                },
            );
        }
    }

    pub(crate) fn end_reports(&mut self, id: NetId) {
        self.reports.remove(&id);
    }

    pub(super) fn forget(&mut self, id: NetId) {
        self.touching.remove(&id);
        self.reports.remove(&id);
    }

    pub(super) fn rename(&mut self, stand_in: NetId, id: NetId) {
        if let Some(touching) = self.touching.remove(&stand_in) {
            self.touching.insert(id, touching);
        }
        let contacts = self.touching.values_mut().flatten();
        for contact in contacts.filter(|contact| contact.other == Some(stand_in)) {
            contact.other = Some(id);
        }
    }

    /// The contacts that have ended or begun in the last step, for these objects with their velocities before it.
    pub(crate) fn changes(
        &mut self,
        objects: &Objects,
        graph: &Graph,
        movers: &[(NetId, Vector3<f32>)],
    ) -> Vec<(NetId, Edge, Collision)> {
        let reported = self.take_reported(objects, graph);
        let (mut changes, mut now) = (Vec::new(), Vec::new());
        for &(id, velocity) in movers {
            let Some(object) = objects.living(id) else {
                continue;
            };
            now.clear();
            for collider in object.schema().bodies.colliders() {
                body::touching(graph, object.nodes()[collider.node], &mut now);
            }
            now.extend(reported.get(&id).into_iter().flatten());
            now.sort_by_key(|collider| collider.index());
            now.dedup();
            let before = self.touching(id);
            if before.iter().map(Contact::collider).eq(now.iter().copied()) {
                continue;
            }
            let velocity = self
                .reports
                .get(&id)
                .and_then(|report| report.velocity)
                .unwrap_or(velocity);
            let after: Vec<_> = now
                .iter()
                .map(|collider| Contact::new(objects, graph, *collider))
                .collect();
            for (edge, from, to) in [
                (Edge::Ended, &after[..], before),
                (Edge::Begun, before, &after[..]),
            ] {
                for Contact { collider, other } in
                    added(from, to).filter(|contact| contact.other != Some(id))
                {
                    changes.push((
                        id,
                        edge,
                        Collision {
                            other,
                            collider,
                            velocity,
                        },
                    ));
                }
            }
            self.set_touching(id, &after);
        }
        for report in self.reports.values_mut() {
            report.velocity = None;
        }
        changes
    }

    /// Ends every contact of the living objects, as when they leave their level.
    pub(crate) fn end_all(
        &mut self,
        objects: &Objects,
        graph: &Graph,
    ) -> Vec<(NetId, Edge, Collision)> {
        let mut changes = Vec::new();
        for (id, object) in objects.iter().filter(|(_, object)| !object.is_despawned()) {
            let touching = self.touching.remove(&id).unwrap_or_default();
            let velocity = object.velocity(graph).linear;
            for Contact { collider, other } in
                added(&[], &touching).filter(|contact| contact.other != Some(id))
            {
                changes.push((
                    id,
                    Edge::Ended,
                    Collision {
                        other,
                        collider,
                        velocity,
                    },
                ));
            }
        }
        changes
    }

    /// The reported contacts of each object, on both of their sides.
    fn take_reported(
        &mut self,
        objects: &Objects,
        graph: &Graph,
    ) -> FxHashMap<NetId, Vec<Handle<Node>>> {
        let mut reported = FxHashMap::<_, Vec<_>>::default();
        let mut add = |id: NetId, (own, other): Pair| {
            reported.entry(id).or_default().push(other);
            if let Some(other_id) = objects.at_node(graph, other) {
                reported.entry(other_id).or_default().push(own);
            }
        };
        for (id, report) in &mut self.reports {
            let pairs = report.passed.drain(..).chain(report.pairs.iter().copied());
            pairs.for_each(|pair| add(*id, pair));
        }
        for (id, pairs) in &self.felt {
            pairs.iter().for_each(|pair| add(*id, *pair));
        }
        reported
    }
}

/// The things that `to` touches and `from` does not, each once.
fn added(from: &[Contact], to: &[Contact]) -> impl Iterator<Item = Contact> {
    let is_new = |(index, contact): &(usize, &Contact)| {
        !from
            .iter()
            .chain(&to[..*index])
            .any(|known| known.is_same_thing(contact))
    };
    to.iter()
        .enumerate()
        .filter(is_new)
        .map(|(_, contact)| *contact)
}

/// The name by which other peers know a collider. `None` for one that a script added to an object.
pub(crate) fn collider_id(
    objects: &Objects,
    graph: &Graph,
    collider: Handle<Node>,
) -> Option<ColliderId> {
    let Some(id) = objects.at_node(graph, collider) else {
        return Some(ColliderId::Scenery(collider.index()));
    };
    let node = objects
        .get(id)?
        .nodes()
        .iter()
        .position(|node| *node == collider)?;
    Some(ColliderId::Object(id, node))
}

/// The collider that another peer names, if this one has it.
pub(crate) fn collider_handle(
    objects: &Objects,
    graph: &Graph,
    id: ColliderId,
) -> Option<Handle<Node>> {
    let handle = match id {
        ColliderId::Scenery(index) => Some(graph.handle_from_index(index))
            .filter(|handle| objects.at_node(graph, *handle).is_none()),
        ColliderId::Object(id, node) => objects.living(id)?.nodes().get(node).copied(),
    };
    handle.filter(|handle| {
        graph
            .try_get_node(*handle)
            .is_ok_and(|node| body::is_sensor(node).is_some())
    })
}
