//! Reading and changing where a whole object is and how it moves, in the world's space.

use super::{
    authority,
    object::{Mode, Object},
    objects::Group,
    stage::{Sim, Stage},
    targets,
};
use crate::{
    api::{NetId, Pose},
    physics::body::{self, Velocity},
};
use fyrox::{
    core::pool::Handle,
    graph::SceneGraph,
    scene::{graph::Graph, node::Node},
};

/// During a frame as it is drawn, and otherwise as it is simulated.
pub(crate) fn drawn_pose(sim: &Sim, graph: &Graph, object: &Object) -> Pose {
    let anchor = sim.smoothing.drawn_pose(graph, object.anchor());
    object.schema().bodies.object_pose(anchor)
}

/// Moves the picture of a whole object, by a change of pose in the world.
pub(crate) fn shift_picture(stage: &mut Stage, id: NetId, shift: Pose) {
    let (sim, graph) = (&mut *stage.sim, &mut stage.scene.graph);
    let Some(object) = sim.objects.get(id) else {
        return;
    };
    for node in object.schema().bodies.frame() {
        let handle = object.nodes()[*node];
        let drawn = shift * sim.smoothing.drawn_pose(graph, handle);
        let local = drawn.relative_to_parent(graph, handle);
        sim.smoothing.draw_at(graph, handle, local);
    }
}

/// The local poses that put the object at `to`, with its bodies as they are to each other.
pub(super) fn frame_at(graph: &Graph, object: &Object, to: Pose) -> Vec<(Handle<Node>, Pose)> {
    let bodies = &object.schema().bodies;
    if bodies.anchor() == 0 {
        return vec![(object.root(), to.relative_to_parent(graph, object.root()))];
    }
    let shift = to * object.pose(graph).inverse();
    let moved = |node: &usize| {
        let handle = object.nodes()[*node];
        let mut pose = shift * Pose::world(graph, handle);
        pose.rotation.renormalize_fast();
        (handle, pose.relative_to_parent(graph, handle))
    };
    bodies.frame().iter().map(moved).collect()
}

/// It works on the server, and wherever the object is simulated.
pub(crate) fn teleport(stage: &mut Stage, id: NetId, to: Pose) {
    let (sim, graph) = (&mut *stage.sim, &mut stage.scene.graph);
    let Some(object) = sim.objects.get_mut(id) else {
        return;
    };
    let remote = object.mode() == Mode::Remote;
    if remote && !sim.local.is_server() {
        return;
    }
    if !to.is_finite() {
        let name = &object.schema().name;
        return sim.log.mistake(format!(
            "{name}: cannot teleport to a pose that is not finite"
        ));
    }
    for (handle, pose) in frame_at(graph, object, to) {
        sim.physics.place(graph, handle, pose);
        if let Ok(node) = graph.try_get_node_mut(handle) {
            body::wake(node);
        }
    }
    if let Some(walker) = object.walker_mut() {
        (walker.state.platform, walker.state.ride) = (None, None);
    }
    object.set_teleports(object.teleports().wrapping_add(1));
    let schema = object.schema();
    let header_has_pose = schema.bodies.anchor() == 0 && !schema.observes_root();
    let root_pose = graph.try_get_node(object.root()).ok().map(Pose::local);
    targets::restart(sim, graph, id);
    sim.objects.touch(id);
    if remote {
        sim.objects.overrule(id);
    }
    if header_has_pose {
        authority::edit_header(stage, id, |header| header.pose = root_pose);
    }
}

/// Changes the object's velocity. A set of bodies gets the change as one rigid thing would.
pub(crate) fn change_velocity(stage: &mut Stage, id: NetId, change: impl FnOnce(&mut Velocity)) {
    let (sim, graph) = (&mut *stage.sim, &mut stage.scene.graph);
    let Some(object) = sim.objects.get_mut(id) else {
        return;
    };
    let remote = object.mode() == Mode::Remote;
    let old = object.velocity(graph);
    let mut new = old;
    change(&mut new);
    let finite = (new.linear.norm_squared() + new.angular.norm_squared()).is_finite();
    let schema = object.schema().clone();
    let anchor = schema.bodies.anchor();
    let is_sent_here = remote && !sim.local.is_server() && schema.pose_of(anchor).is_some();
    if !finite || is_sent_here {
        return;
    }
    object.set_node_velocity(graph, anchor, new);
    for &node in schema.bodies.frame().iter().filter(|node| **node != anchor) {
        let arm = Pose::world(graph, object.nodes()[node]).position
            - Pose::world(graph, object.anchor()).position;
        let spin = new.angular - old.angular;
        let mut velocity = object.node_velocity(graph, node);
        velocity.linear += new.linear - old.linear + spin.cross(&arm);
        velocity.angular += spin;
        object.set_node_velocity(graph, node, velocity);
    }
    if remote && sim.local.is_server() {
        sim.objects.overrule(id);
    }
}

/// A spawn point that is clear of the objects that take input, `except` aside.
pub(crate) fn free_spawn_point(sim: &Sim, graph: &Graph, except: NetId) -> Pose {
    let mut taken = Vec::new();
    for &id in sim.objects.group(Group::Scripted) {
        if let Some(object) = sim.objects.living(id)
            && id != except
            && object.schema().takes_input()
        {
            taken.push(object.pose(graph).position);
        }
    }
    sim.level.spawn_points().free(graph, &taken)
}
