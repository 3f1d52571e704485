//! Attaching, detaching and placing carried objects. One is placed after its carrier on every tick
//! and frame, and never re-parented, so removing the carrier's nodes cannot take it along.

use super::{
    authority, motion,
    object::Object,
    stage::{Sim, Stage},
    targets,
};
use crate::{
    api::{NetError, NetId, Pose},
    physics::body::Velocity,
    protocol::Attachment,
};
use fyrox::{graph::SceneGraph, scene::graph::Graph};

/// A carrier's despawn can be played this long before the detachment that came with it.
const GRACE_SECONDS: f32 = 0.5;

pub(crate) fn attach(stage: &mut Stage, id: NetId, attachment: Attachment) -> Result<(), NetError> {
    let refuse = |cause: String| Err(NetError::Attach(cause));
    let (sim, carrier) = (&*stage.sim, attachment.carrier);
    let Some(carrier_object) = sim.objects.living(carrier) else {
        return refuse(format!("object {carrier} does not exist"));
    };
    if mount_pose(sim, &stage.scene.graph, carrier_object, &attachment.node).is_none() {
        return refuse(format!(
            "the carrier has no node named `{}`",
            attachment.node
        ));
    }
    if carrier == id || sim.attachments.carriers(carrier).any(|above| above == id) {
        return refuse("the objects would carry each other".to_owned());
    }
    if !attachment.offset.is_finite() {
        return refuse("the offset is not finite".to_owned());
    }
    authority::edit_header(stage, id, |header| header.attachment = Some(attachment));
    follow_carrier(stage, id);
    Ok(())
}

pub(crate) fn detach(stage: &mut Stage, id: NetId) {
    if !stage.sim.objects.get(id).is_some_and(Object::is_carried) {
        return;
    }
    follow_carrier(stage, id);
    authority::edit_header(stage, id, |header| header.attachment = None);
    // Its lanes jump from where it was picked up to here.
    if let Some(object) = stage.sim.objects.get(id) {
        let here = object.pose(&stage.scene.graph);
        motion::teleport(stage, id, here);
        // Its picture goes on from here, and does not wait for a tick as after a cut.
        authority::restart_smoothing(stage, id);
    }
}

pub(crate) fn detach_all_from(stage: &mut Stage, carrier: NetId) {
    for id in stage.sim.attachments.carried_by(carrier) {
        detach(stage, id);
    }
}

pub(crate) fn follow_carriers(stage: &mut Stage) {
    for id in stage.sim.attachments.carriers_first() {
        follow_carrier(stage, id);
    }
}

fn follow_carrier(stage: &mut Stage, id: NetId) {
    let (sim, graph) = (&mut *stage.sim, &mut stage.scene.graph);
    let place = place_on_carrier(sim, graph, id);
    let Some(object) = sim.objects.get_mut(id) else {
        return;
    };
    let Some((pose, velocity)) = place else {
        let since = sim.clock.tick() - sim.clock.ticks_in(GRACE_SECONDS);
        return sim.attachments.note_adrift(id, since, graph, object.root());
    };
    for (handle, local) in motion::frame_at(graph, object, pose) {
        if let Ok(node) = graph.try_get_node_mut(handle) {
            local.set_local(node);
        }
    }
    if let Some(velocity) = velocity {
        for &node in object.schema().clone().bodies.frame() {
            object.set_node_velocity(graph, node, velocity);
        }
    }
    sim.attachments
        .note_placed(id, sim.clock.tick(), graph, object.root());
    targets::note_seated(sim, graph, id);
}

/// Where its carrier has the object, and how fast, unless that has just been despawned and so stopped.
/// `None` if this peer does not show the carrier.
fn place_on_carrier(sim: &Sim, graph: &Graph, id: NetId) -> Option<(Pose, Option<Velocity>)> {
    let object = sim.objects.get(id)?;
    let attachment = object.header().attachment.as_ref()?;
    // The server may have seated the carrier on this object, while prediction did the reverse.
    let is_wrong = sim.attachments.carriers(id).any(|above| above == id)
        && object.server_ties() != object.header().ties();
    if is_wrong || sim.attachments.is_hidden(attachment.carrier) {
        return None;
    }
    let carrier = sim.objects.get(attachment.carrier)?;
    // A recording may name a node that has since been renamed.
    let mount = |name| mount_pose(sim, graph, carrier, name);
    let pose = mount(&attachment.node).or_else(|| mount(""))? * attachment.offset;
    let Velocity { linear, angular } = carrier.velocity(graph);
    let arm = pose.position - motion::drawn_pose(sim, graph, carrier).position;
    let velocity = Velocity {
        linear: linear + angular.cross(&arm),
        ..Velocity::default()
    };
    Some((
        sim.transfers.drawn(id, pose),
        (!carrier.is_despawned()).then_some(velocity),
    ))
}

/// The drawn pose of the carrier's node with this name; for no name, of the carrier itself.
fn mount_pose(sim: &Sim, graph: &Graph, carrier: &Object, name: &str) -> Option<Pose> {
    let is_named = |handle| {
        graph
            .try_get_node(handle)
            .is_ok_and(|node| node.name() == name)
    };
    if name.is_empty() || is_named(carrier.root()) {
        return Some(motion::drawn_pose(sim, graph, carrier));
    }
    let mount = carrier.nodes().iter().find(|handle| is_named(**handle))?;
    Some(sim.smoothing.drawn_pose(graph, *mount))
}
