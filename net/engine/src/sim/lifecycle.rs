//! Bringing objects to life and ending them. A spawn, a late join, a level and a migration all go
//! through [`create`], and every end goes through [`remove`].

use super::{
    authority,
    level::{Level, silence},
    motion,
    object::{Home, Object},
    stage::{Sim, Stage},
    targets,
};
use crate::{
    api::{NetError, NetId, Pose, Spawn},
    physics::Physics,
    protocol::{Header, Origin},
    schema::{Part, State, object_nodes},
    view::Smoothing,
};
use fyrox::{
    core::{algebra::Vector3, pool::Handle, uuid::Uuid},
    graph::SceneGraph,
    resource::model::ModelResourceExtension,
    scene::{Scene, graph::Graph, node::Node},
};
use std::collections::BTreeSet;

/// What a new object starts from.
pub(crate) enum Start {
    /// The level's file.
    Placed,
    /// Its prefab, at a pose in the world.
    Spawned {
        pose: Pose,
        velocity: Option<Vector3<f32>>,
        spin: Option<Vector3<f32>>,
    },
    /// The parts of this state that the local player is sent.
    Received(State),
    /// All of this state.
    Restored(State),
    /// As `Received`, but for the parts with these indices.
    Watched(State, Box<[usize]>),
}

/// The level has no such prefab or placed node to spare, or the id is taken.
pub(crate) struct Misfit;

/// Gives an object its nodes, its mode and its first values. It hears `on_spawn` when the running
/// callback has ended.
pub(crate) fn create(
    stage: &mut Stage,
    id: NetId,
    header: Header,
    start: Start,
) -> Result<(), Misfit> {
    let schema = stage.sim.level.schema(header.origin).ok_or(Misfit)?.clone();
    if stage.sim.objects.get(id).is_some() {
        return Err(Misfit);
    }
    let (nodes, prefab) = take_nodes(stage, header.origin)?;
    let (sim, graph, root) = (&mut *stage.sim, &mut stage.scene.graph, nodes[0]);
    // An editor has saved the prefab, and the level has yet to be read again.
    if nodes.len() != schema.node_count {
        graph.remove_node(root);
        return Err(Misfit);
    }
    let root_node = graph.try_get_node_mut(root).map_err(|_| Misfit)?;
    root_node.set_enabled(true);
    sim.lifetimes.take_from(id, root_node, &sim.clock);
    for handle in &nodes {
        if let Ok(node) = graph.try_get_node_mut(*handle) {
            silence(node, sim.local.presents());
        }
    }
    sim.physics.admit(graph, &nodes);
    if let Some(pose) = header.pose {
        sim.physics.place(graph, root, pose);
    }
    let trusted = header.trusts(sim.local.player());
    sim.objects.insert(
        id,
        Object::new(schema, nodes, prefab, header.origin, sim.clock.tick()),
    );
    sim.objects.push_pending_spawn(id);
    authority::begin(stage, id, header);
    match start {
        Start::Placed => {}
        Start::Spawned {
            pose,
            velocity,
            spin,
        } => {
            stage.sim.physics.place(&mut stage.scene.graph, root, pose);
            motion::change_velocity(stage, id, |preset| {
                preset.linear = velocity.unwrap_or(preset.linear);
                preset.angular = spin.unwrap_or(preset.angular);
            });
        }
        Start::Received(state) => {
            set_state(stage.sim, id, state);
            authority::write_state(stage, id, |part| part.reaches(trusted));
        }
        Start::Watched(state, withheld) => {
            set_state(stage.sim, id, state);
            let is_known = |part: &Part| part.reaches(trusted) && !withheld.contains(&part.index);
            authority::write_state(stage, id, is_known);
            if let Some(object) = stage.sim.objects.get_mut(id) {
                object.set_withheld(withheld);
            }
        }
        Start::Restored(state) => {
            set_state(stage.sim, id, state);
            authority::write_state(stage, id, |_| true);
        }
    }
    authority::restart_smoothing(stage, id);
    targets::restart(stage.sim, &stage.scene.graph, id);
    Ok(())
}

fn set_state(sim: &mut Sim, id: NetId, state: State) {
    if let Some(object) = sim.objects.get_mut(id) {
        *object.observed_mut().state_mut() = state;
    }
}

/// A new instance of a prefab, or a placed object's nodes; and the prefab that they come from.
fn take_nodes(
    stage: &mut Stage,
    origin: Origin,
) -> Result<(Vec<Handle<Node>>, Option<Uuid>), Misfit> {
    let sim = &mut *stage.sim;
    match origin {
        Origin::Prefab(index) => {
            let resource = sim.level.prefab(index).ok_or(Misfit)?;
            let template = sim.level.bare_prefab(index).unwrap_or(resource);
            let root = template.instantiate(stage.scene);
            sim.shelves.stow(&mut stage.scene.graph, root);
            Ok((
                object_nodes(&stage.scene.graph, root),
                Some(resource.resource_uuid()),
            ))
        }
        Origin::Placed(key) => {
            let (nodes, prefab) = sim.level.placed(key).ok_or(Misfit)?;
            if sim.objects.has_root(nodes[0]) {
                return Err(Misfit);
            }
            Ok((nodes.to_vec(), prefab))
        }
    }
}

/// Spawns one of the level's prefabs. On a client the object is a stand-in for the server's.
pub(crate) fn spawn(stage: &mut Stage, prefab: u16, mut how: Spawn) -> Result<NetId, NetError> {
    let sim = &mut *stage.sim;
    let schema = sim.level.spawnable(prefab)?;
    let out_of_ids = sim.local.is_server() && sim.objects.next_id().is_provisional();
    if sim.objects.len() >= sim.local.limits().objects as usize || out_of_ids {
        return Err(NetError::OverLimit(format!(
            "the match already has {} objects",
            sim.objects.len()
        )));
    }
    if !how.pose.is_finite() {
        return Err(NetError::Encoding(format!(
            "the pose for a new {} is not finite",
            schema.name
        )));
    }
    let mut header = Header::new(Origin::Prefab(prefab));
    header.owner = sim.players.present(how.owner);
    header.set_controller(how.controller);
    header.data = how.take_data()?;
    header.pose = (!schema.observes_root()).then_some(how.pose);
    sim.local.check_size(header.data.len())?;
    let id = sim.objects.take_id();
    let start = Start::Spawned {
        pose: how.pose,
        velocity: how.velocity,
        spin: how.spin,
    };
    create(stage, id, header, start).map_err(|Misfit| NetError::NoPrefab)?;
    Ok(id)
}

/// On the server, brings the level's placed objects to life, but for those that have outlived an
/// earlier visit.
pub(crate) fn spawn_placed(stage: &mut Stage) {
    let sim = &*stage.sim;
    let level = sim.level.path().to_owned();
    let homes = sim.objects.homes().filter(|home| home.level == level);
    let alive: BTreeSet<_> = homes.map(|home| home.key).collect();
    for key in sim.level.placed_keys() {
        if alive.contains(&key) {
            continue;
        }
        let id = stage.sim.objects.take_id();
        let created = create(stage, id, Header::new(Origin::Placed(key)), Start::Placed);
        let objects = &mut stage.sim.objects;
        if created.is_ok()
            && objects
                .get(id)
                .is_some_and(|object| *object.schema().identity.persistent)
        {
            objects.set_home(
                id,
                Some(Home {
                    level: level.clone(),
                    key,
                }),
            );
        }
    }
}

/// On the server, ends an object when the tick's callbacks have run. True only the first time.
pub(crate) fn despawn(sim: &mut Sim, id: NetId) -> bool {
    let Some(object) = sim
        .objects
        .get_mut(id)
        .filter(|object| !object.is_despawned())
    else {
        return false;
    };
    object.set_despawned(true);
    sim.objects.push_pending_despawn(id);
    sim.objects.touch(id);
    true
}

/// On a client, hides an object whose despawn is foreseen, or brings it back. True if that is a change.
pub(crate) fn set_vanished(stage: &mut Stage, id: NetId, vanished: bool) -> bool {
    let object = stage.sim.objects.get_mut(id);
    let Some(object) = object.filter(|object| object.is_despawned() != vanished) else {
        return false;
    };
    object.set_despawned(vanished);
    set_enabled(&mut stage.scene.graph, object.root(), !vanished);
    true
}

fn set_enabled(graph: &mut Graph, root: Handle<Node>, enabled: bool) {
    if let Ok(node) = graph.try_get_node_mut(root) {
        node.set_enabled(enabled);
        graph.update_hierarchical_data_for_descendants(root);
    }
}

/// Takes an object out of the match and the scene.
pub(crate) fn remove(stage: &mut Stage, id: NetId) {
    let graph = &mut stage.scene.graph;
    let Some(object) = forget(stage.sim, graph, id) else {
        return;
    };
    match object.header().origin {
        // Only disabled: the level's scripts hold handles to its nodes, and on a client it may come
        // back into interest.
        Origin::Placed(_) => set_enabled(graph, object.root(), false),
        Origin::Prefab(_) if graph.try_get_node(object.root()).is_ok() => {
            graph.remove_node(object.root())
        }
        Origin::Prefab(_) => {}
    }
}

/// Takes an object out of every part's table.
fn forget(sim: &mut Sim, graph: &mut Graph, id: NetId) -> Option<Object> {
    let object = sim.objects.remove(id)?;
    sim.objects.set_home(id, None);
    sim.attachments.set_carrier(id, None, graph, object.root());
    sim.lifetimes.set_end(id, None);
    sim.contacts.forget(id);
    targets::forget(sim, id);
    sim.smoothing.forget(id);
    sim.calls.forget(id);
    sim.tasks.forget(id);
    Some(object)
}

/// Makes a predicted spawn's stand-in the server's object.
pub(crate) fn confirm(stage: &mut Stage, stand_in: NetId, id: NetId, header: Header) {
    let sim = &mut *stage.sim;
    let Some(object) = sim.objects.remove(stand_in) else {
        return;
    };
    sim.objects.insert(id, object);
    sim.lifetimes.set_end(stand_in, None);
    sim.contacts.rename(stand_in, id);
    sim.smoothing.rename(stand_in, id);
    sim.calls.rename(stand_in, id);
    sim.tasks.rename(stand_in, id);
    targets::forget(sim, stand_in);
    targets::restart(sim, &stage.scene.graph, id);
    authority::edit_header(stage, id, |own| *own = header);
}

/// Moves into a level. The objects that still exist are copied over from the scene before.
pub(crate) fn enter_level(
    stage: &mut Stage,
    level: Level,
    physics: Physics,
    old: Option<&mut Scene>,
) {
    let sim = &mut *stage.sim;
    (sim.level, sim.physics) = (level, physics);
    sim.shelves = Default::default();
    sim.contacts = Default::default();
    sim.rewind = Default::default();
    sim.transfers = Default::default();
    sim.effects = Default::default();
    sim.orders.set_round_in_progress(false);
    let Some(old) = old.map(|scene| &mut scene.graph) else {
        return;
    };
    std::mem::take::<Smoothing>(&mut sim.smoothing).undraw(old);
    // All are taken out first, since a new root may have the handle of another's old one.
    let mut staying = Vec::new();
    for id in sim.objects.find_all(|_| true) {
        let has_root = |object: &&Object| old.try_get_node(object.root()).is_ok();
        match sim
            .objects
            .get(id)
            .filter(has_root)
            .and_then(|object| sim.level.origin_for(object))
        {
            Some(origin) => {
                staying.extend(sim.objects.remove(id).map(|object| (id, object, origin)))
            }
            None => drop(forget(sim, old, id)),
        }
    }
    for (id, mut object, origin) in staying {
        let (sim, graph) = (&mut *stage.sim, &mut stage.scene.graph);
        let (root, copies) = old.copy_node(
            object.root(),
            graph,
            false,
            &mut |_, _| true,
            &mut |_, _| {},
            &mut |_, _, _| {},
        );
        let copy_of = |node: &Handle<Node>| copies.inner().get(node).copied().unwrap_or_default();
        let nodes: Vec<_> = object.nodes().iter().map(copy_of).collect();
        sim.shelves.stow(graph, root);
        // It leaves its group behind, but not the place and size that the group gave it.
        let pose = Pose::world(old, object.root());
        graph[root]
            .local_transform_mut()
            .set_scale(old.global_scale(object.root()));
        sim.physics.admit(graph, &nodes);
        sim.physics.place(graph, root, pose);
        // Its pose travels in its parent's space, so other peers would see it fly to the new one.
        if pose != Pose::local(&old[object.root()]) {
            object.set_teleports(object.teleports().wrapping_add(1));
        }
        object.transplant(nodes, origin);
        object.write_switches(graph, &mut sim.physics);
        let header_has_pose = !object.schema().observes_root();
        sim.objects.insert(id, object);
        if header_has_pose {
            authority::edit_header(stage, id, |header| header.pose = Some(pose));
        }
        authority::restart_smoothing(stage, id);
        targets::restart(stage.sim, &stage.scene.graph, id);
    }
}
