//! Spares a dedicated server the part of Fyrox's update that does nothing there.
//!
//! Sixty times a second, Fyrox calls every script and visits every node. In a level of network scripts,
//! bodies and meshes, all that comes of it is that global transforms are brought up to date. So such a
//! level is disabled for that part, and has only its transforms updated. Once a second it gets the
//! whole update, which lets Fyrox drop old scripts, and more often it is searched for what needs more.

use crate::{
    api::{
        Character, Chat, Hitbox, NetworkIdentity, NetworkManager, ObservedAnimation,
        ObservedFields, ObservedRigidBody, ObservedTransform, Role, SpawnPoint,
    },
    peer::Network,
    physics::body,
    script::{BasicPlayer, macro_support::OnlyTicks},
    sim::is_looks,
};
use fyrox::{
    core::{ComponentProvider, TypeUuidProvider, algebra::Vector2, pool::Handle},
    fxhash::FxHashSet,
    graph::SceneGraph,
    scene::{
        Scene, SceneContainer,
        camera::Camera,
        graph::{GraphUpdateSwitches, event::GraphEvent},
        navmesh::NavigationalMesh,
        node::Node,
        pivot::Pivot,
        sound::listener::Listener,
    },
    script::Script,
};
use fyrox_naia_core::Tick;
use std::{
    any::TypeId,
    sync::mpsc::{Receiver, channel},
};

/// Of Fyrox's updates, one in this many is whole.
const WHOLE_EVERY: u32 = 60;
/// A new node is seen at once, and a script or a lifetime that is given to an old one within this many.
const SEARCH_EVERY: u32 = 15;

struct Level {
    scene: Handle<Scene>,
    events: Receiver<GraphEvent>,
    needs_updates: bool,
    /// They are updated all the same, since a script may cast from one.
    cameras: FxHashSet<Handle<Node>>,
    updates: u32,
    /// As of the last update.
    tick: Tick,
}

#[derive(Default)]
pub(super) struct Dormancy {
    level: Option<Level>,
    disabled: Option<Handle<Scene>>,
}

impl Dormancy {
    /// Call it after the last plugin's update.
    pub(super) fn begin(&mut self, network: &Network, scenes: &mut SceneContainer) {
        let handle = network.scene();
        self.level.take_if(|level| level.scene != handle);
        let Ok(scene) = scenes.try_get_mut(handle) else {
            return;
        };
        if network.role() != Some(Role::Server) {
            self.level = None;
            return;
        }
        let level = self.level.get_or_insert_with(|| {
            let (sender, events) = channel();
            scene.graph.event_broadcaster.subscribe(sender);
            Level {
                scene: handle,
                events,
                needs_updates: true,
                cameras: FxHashSet::default(),
                updates: 0,
                tick: Tick(0),
            }
        });
        for event in level.events.try_iter() {
            if let GraphEvent::Added(handle) = event
                && let Ok(node) = scene.graph.try_get_node(handle)
            {
                level.needs_updates |= needs_updates(node);
                level.cameras.extend(node.is_camera().then_some(handle));
            }
        }
        let tick = network.sim().clock.tick();
        let has_ticked = std::mem::replace(&mut level.tick, tick) != tick;
        let is_whole = level.updates.is_multiple_of(WHOLE_EVERY);
        if level.updates.is_multiple_of(SEARCH_EVERY) {
            level.needs_updates = scene.graph.linear_iter().any(needs_updates);
        }
        if is_whole {
            let cameras = scene.graph.pair_iter().filter(|(_, node)| node.is_camera());
            level.cameras = cameras.map(|(handle, _)| handle).collect();
        }
        level.updates = level.updates.wrapping_add(1);
        if is_whole || level.needs_updates || !*scene.enabled {
            return;
        }
        if has_ticked {
            let switches = GraphUpdateSwitches {
                node_overrides: Some(level.cameras.clone()),
                ..Default::default()
            };
            scene.graph.update(Vector2::repeat(1.0), 0.0, switches);
        }
        *scene.enabled = false;
        self.disabled = Some(handle);
    }

    /// Call it before the first plugin's update.
    pub(super) fn end(&mut self, scenes: &mut SceneContainer) {
        if let Some(Ok(scene)) = self.disabled.take().map(|it| scenes.try_get_mut(it)) {
            *scene.enabled = true;
        }
    }
}

fn needs_updates(node: &Node) -> bool {
    let kinds = [
        Pivot::type_uuid(),
        Camera::type_uuid(),
        Listener::type_uuid(),
        NavigationalMesh::type_uuid(),
    ];
    let is_passive = kinds.contains(&node.id()) || is_looks(node) || body::is_physical(node);
    !is_passive || node.lifetime().is_some() || !node.scripts().all(only_ticks)
}

fn only_ticks(script: &Script) -> bool {
    let components = [
        NetworkIdentity::type_uuid(),
        ObservedTransform::type_uuid(),
        ObservedRigidBody::type_uuid(),
        ObservedFields::type_uuid(),
        ObservedAnimation::type_uuid(),
        BasicPlayer::type_uuid(),
        Character::type_uuid(),
        Chat::type_uuid(),
        Hitbox::type_uuid(),
        NetworkManager::type_uuid(),
        SpawnPoint::type_uuid(),
    ];
    components.contains(&script.id())
        || ComponentProvider::query_component_ref(&**script, TypeId::of::<OnlyTicks>()).is_some()
}
