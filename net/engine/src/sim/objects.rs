//! The table of objects, and the lists that spare a tick from going through all of it.

use super::object::{Home, Mode, Object};
use crate::api::{Interest, NetId, PlayerId};
use fyrox::{
    core::pool::Handle,
    fxhash::{FxBuildHasher, FxHashMap},
    graph::SceneGraph,
    scene::{graph::Graph, node::Node},
};
use indexmap::IndexMap;
use std::collections::{BTreeMap, BTreeSet, VecDeque};

/// The objects that some step of a tick is about.
#[derive(Clone, Copy)]
pub(crate) enum Group {
    /// They have network scripts.
    Scripted,
    /// They have network scripts or observed fields, so there may be changes to report.
    Watched,
    Predicted,
    /// Their owner has authority over them, here or elsewhere.
    OwnerDecides,
    /// Their scripts are asked who may see them.
    Hooked,
    Characters,
    /// They have colliders, or are predicted near a player.
    Touchable,
}

impl Group {
    const ALL: [Self; 7] = [
        Self::Scripted,
        Self::Watched,
        Self::Predicted,
        Self::OwnerDecides,
        Self::Hooked,
        Self::Characters,
        Self::Touchable,
    ];

    fn includes(self, object: &Object) -> bool {
        let schema = object.schema();
        match self {
            Self::Scripted => !schema.scripts.is_empty(),
            Self::Watched => !schema.scripts.is_empty() || schema.fields().next().is_some(),
            Self::Predicted => object.mode() == Mode::Predicted,
            Self::OwnerDecides => object.header().owner_decides(&schema.identity),
            Self::Hooked => *schema.identity.interest == Interest::Hook,
            Self::Characters => object.walker().is_some(),
            Self::Touchable => schema.is_nearby() || !schema.bodies.colliders().is_empty(),
        }
    }
}

/// Sorts a player's objects with those that take input first.
type ControlKey = (PlayerId, bool, NetId);

fn control_key(id: NetId, object: &Object) -> Option<ControlKey> {
    let player = object.header().controlling_player()?;
    Some((player, !object.schema().takes_input(), id))
}

pub(crate) struct Objects {
    table: IndexMap<NetId, Object, FxBuildHasher>,
    roots: FxHashMap<Handle<Node>, NetId>,
    groups: [BTreeSet<NetId>; Group::ALL.len()],
    controlled: BTreeSet<ControlKey>,
    homes: BTreeMap<NetId, Home>,
    /// Changed in a way that their nodes may not show, such as a new owner.
    touched: BTreeSet<NetId>,
    /// The server has moved these or given them away, so their owners' states in flight are void.
    overruled: BTreeSet<NetId>,
    /// They have yet to hear `on_spawn`.
    pending_spawns: VecDeque<NetId>,
    /// They have yet to hear `on_despawn`.
    pending_despawns: VecDeque<NetId>,
    next_id: NetId,
}

impl Objects {
    /// Its ids are a client's own until [`set_next_id`](Self::set_next_id).
    pub(super) fn new() -> Self {
        Self {
            table: IndexMap::default(),
            roots: FxHashMap::default(),
            groups: Default::default(),
            controlled: BTreeSet::new(),
            homes: BTreeMap::new(),
            touched: BTreeSet::new(),
            overruled: BTreeSet::new(),
            pending_spawns: VecDeque::new(),
            pending_despawns: VecDeque::new(),
            next_id: NetId::FIRST_PROVISIONAL,
        }
    }

    pub(crate) fn len(&self) -> usize {
        self.table.len()
    }

    /// Also one that has been despawned in this tick.
    pub(crate) fn get(&self, id: NetId) -> Option<&Object> {
        self.table.get(&id)
    }

    pub(crate) fn get_mut(&mut self, id: NetId) -> Option<&mut Object> {
        self.table.get_mut(&id)
    }

    pub(crate) fn living(&self, id: NetId) -> Option<&Object> {
        self.get(id).filter(|object| !object.is_despawned())
    }

    /// All of them, in no particular order.
    pub(crate) fn iter(&self) -> impl Iterator<Item = (NetId, &Object)> {
        self.table.iter().map(|(id, object)| (*id, object))
    }

    /// The ids of all that pass a test, in order. It looks at every object, so it is not for each tick.
    pub(crate) fn find_all(&self, test: impl Fn(&Object) -> bool) -> Vec<NetId> {
        let mut ids: Vec<_> = self
            .iter()
            .filter(|(_, object)| test(object))
            .map(|(id, _)| id)
            .collect();
        ids.sort_unstable();
        ids
    }

    /// As [`find_all`](Self::find_all), without the despawned.
    pub(crate) fn find_living(&self, test: impl Fn(&Object) -> bool) -> Vec<NetId> {
        self.find_all(|object| !object.is_despawned() && test(object))
    }

    /// In the order of their ids, the despawned included.
    pub(crate) fn group(&self, group: Group) -> &BTreeSet<NetId> {
        &self.groups[group as usize]
    }

    /// The living members of a group that pass a test. A list, so that callbacks can change the table.
    pub(crate) fn select(&self, group: Group, test: impl Fn(&Object) -> bool) -> Vec<NetId> {
        let members = self.group(group).iter().copied();
        members
            .filter(|id| self.living(*id).is_some_and(&test))
            .collect()
    }

    /// Predicted spawns that the server has yet to confirm.
    pub(crate) fn provisional(&self) -> Vec<NetId> {
        self.group(Group::Predicted)
            .range(NetId::FIRST_PROVISIONAL..)
            .copied()
            .collect()
    }

    /// The objects that get a player's input, in the order of their ids.
    pub(crate) fn steered_by(&self, player: PlayerId) -> impl Iterator<Item = NetId> {
        let keys = self
            .controlled
            .range((player, false, NetId::NONE)..(player, true, NetId::NONE));
        keys.map(|(_, _, id)| *id)
    }

    /// The objects that a player controls, with or without input.
    pub(crate) fn controlled_by(&self, player: PlayerId) -> impl Iterator<Item = NetId> {
        let keys = (player, false, NetId::NONE)..=(player, true, NetId(u32::MAX));
        self.controlled.range(keys).map(|(_, _, id)| *id)
    }

    /// What a player looks from: the first object that takes that player's input, or else the first
    /// that the player controls.
    pub(crate) fn viewpoint_of(&self, player: PlayerId) -> Option<&Object> {
        let (found, _, id) = self
            .controlled
            .range((player, false, NetId::NONE)..)
            .next()?;
        self.get(*id).filter(|_| *found == player)
    }

    /// The object that a node is part of.
    pub(crate) fn at_node(&self, graph: &Graph, mut node: Handle<Node>) -> Option<NetId> {
        loop {
            if let Some(id) = self.roots.get(&node) {
                return Some(*id);
            }
            node = graph.try_get_node(node).ok()?.parent();
        }
    }

    pub(super) fn has_root(&self, root: Handle<Node>) -> bool {
        self.roots.contains_key(&root)
    }

    pub(crate) fn next_id(&self) -> NetId {
        self.next_id
    }

    pub(crate) fn set_next_id(&mut self, id: NetId) {
        self.next_id = id;
    }

    pub(super) fn take_id(&mut self) -> NetId {
        let next = self
            .next_id
            .0
            .checked_add(1)
            .map_or(NetId::FIRST_PROVISIONAL, NetId);
        std::mem::replace(&mut self.next_id, next)
    }

    pub(super) fn insert(&mut self, id: NetId, object: Object) {
        self.roots.insert(object.root(), id);
        self.table.insert(id, object);
        self.list(id);
    }

    pub(super) fn remove(&mut self, id: NetId) -> Option<Object> {
        self.unlist(id);
        self.touched.remove(&id);
        self.overruled.remove(&id);
        let object = self.table.swap_remove(&id)?;
        self.roots.remove(&object.root());
        Some(object)
    }

    /// Changes an object's header or mode, which decide the lists that it is in.
    pub(super) fn change(&mut self, id: NetId, change: impl FnOnce(&mut Object)) {
        self.unlist(id);
        if let Some(object) = self.table.get_mut(&id) {
            change(object);
        }
        self.list(id);
    }

    fn list(&mut self, id: NetId) {
        let Some(object) = self.table.get(&id) else {
            return;
        };
        for group in Group::ALL {
            if group.includes(object) {
                self.groups[group as usize].insert(id);
            }
        }
        self.controlled.extend(control_key(id, object));
        self.touched.insert(id);
    }

    fn unlist(&mut self, id: NetId) {
        for group in &mut self.groups {
            group.remove(&id);
        }
        if let Some(key) = self
            .table
            .get(&id)
            .and_then(|object| control_key(id, object))
        {
            self.controlled.remove(&key);
        }
    }

    pub(crate) fn home(&self, id: NetId) -> Option<&Home> {
        self.homes.get(&id)
    }

    pub(super) fn homes(&self) -> impl Iterator<Item = &Home> {
        self.homes.values()
    }

    pub(crate) fn set_home(&mut self, id: NetId, home: Option<Home>) {
        match home {
            Some(home) => self.homes.insert(id, home),
            None => self.homes.remove(&id),
        };
    }

    pub(super) fn touch(&mut self, id: NetId) {
        self.touched.insert(id);
    }

    /// The objects that were added, teleported or given another header since the last call.
    pub(crate) fn take_touched(&mut self) -> BTreeSet<NetId> {
        std::mem::take(&mut self.touched)
    }

    pub(super) fn overrule(&mut self, id: NetId) {
        self.overruled.insert(id);
    }

    pub(crate) fn take_overruled(&mut self) -> BTreeSet<NetId> {
        std::mem::take(&mut self.overruled)
    }

    pub(super) fn push_pending_spawn(&mut self, id: NetId) {
        self.pending_spawns.push_back(id);
    }

    /// Whether an object has yet to hear `on_spawn`.
    pub(crate) fn is_pending_spawn(&self, id: NetId) -> bool {
        self.pending_spawns.contains(&id)
    }

    pub(crate) fn pop_pending_spawn(&mut self) -> Option<NetId> {
        self.pending_spawns.pop_front()
    }

    pub(super) fn push_pending_despawn(&mut self, id: NetId) {
        self.pending_despawns.push_back(id);
    }

    pub(crate) fn pop_pending_despawn(&mut self) -> Option<NetId> {
        self.pending_despawns.pop_front()
    }
}
