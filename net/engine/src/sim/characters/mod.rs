//! Moving the objects that have a [`Character`].
//!
//! Scripts only say where a character wants to go. It moves after the step of physics, when every
//! platform and body is where the tick leaves it and rapier's index of them is fresh, in a replay too.
//! First each platform carries its riders, and then each character walks, in the order of their ids.

mod platforms;
mod surroundings;
mod walking;

pub(crate) use platforms::{board_in_past, drawn_deck};
pub(crate) use surroundings::room_for_camera;

use super::{
    carrying,
    object::{Mode, Object},
    objects::Group,
    stage::{Sim, Stage},
};
use crate::{
    api::{Character, NetId, Pose, Stance, Walk, walk},
    physics::body::{self, Velocity},
    schema::CharacterState,
};
use fyrox::{
    core::algebra::Vector3,
    graph::SceneGraph,
    scene::{graph::Graph, rigidbody::RigidBodyType},
};

/// What an object keeps for its character.
#[derive(Default)]
pub(crate) struct Walker {
    pub(crate) state: CharacterState,
    /// What a script has asked for in this tick.
    pub(crate) walk: Option<Walk>,
    /// Whether it moves in this tick.
    due: bool,
    sighting: Option<platforms::Sighting>,
}

/// Before the scripts of a tick, in which the characters that pass `moves` will move.
pub(crate) fn begin_tick(stage: &mut Stage, moves: impl Fn(NetId) -> bool) {
    for id in simulated(stage.sim) {
        if let Some(walker) = stage.sim.objects.get_mut(id).and_then(Object::walker_mut) {
            (walker.walk, walker.due) = (None, moves(id));
        }
        if moves(id) {
            platforms::note_start(stage, id);
        }
    }
}

/// The characters' velocities before a step, in which rapier sets those of kinematic bodies to zero.
pub(crate) struct Velocities(Vec<(NetId, Velocity)>);

pub(crate) fn before_step(sim: &Sim, graph: &Graph) -> Velocities {
    let velocity = |id| {
        let object = sim.objects.get(id)?;
        is_on_foot(object, graph).then(|| (id, object.velocity(graph)))
    };
    Velocities(simulated(sim).into_iter().filter_map(velocity).collect())
}

pub(crate) fn after_step(stage: &mut Stage, Velocities(velocities): Velocities) {
    stage.sim.contacts.forget_felt();
    if stage.sim.local.is_server() {
        for id in stage
            .sim
            .objects
            .select(Group::Characters, |it| it.mode() == Mode::Remote)
        {
            platforms::carry_unclaimed(stage, id);
        }
    }
    let mut due = Vec::new();
    for id in simulated(stage.sim) {
        let Some(object) = stage.sim.objects.get_mut(id) else {
            continue;
        };
        let found = velocities.binary_search_by_key(&id, |(id, _)| *id);
        if let Ok(index) = found {
            object.set_node_velocity(&mut stage.scene.graph, 0, velocities[index].1);
        }
        let Some(walker) = object.walker_mut().filter(|walker| walker.due) else {
            continue;
        };
        walker.due = false;
        if found.is_ok() {
            due.push(id);
        } else {
            let state = &mut walker.state;
            (state.platform, state.ride) = (None, None);
            (state.gait.grounded, state.gait.coyote_ticks) = (false, 0);
        }
    }
    if due.is_empty() {
        return;
    }
    // A platform may itself be carried.
    carrying::follow_carriers(stage);
    for &id in &due {
        platforms::carry(stage, id);
    }
    for &id in &due {
        walking::walk(stage, id);
    }
}

/// In the order of their ids.
fn simulated(sim: &Sim) -> Vec<NetId> {
    sim.objects
        .select(Group::Characters, |object| object.mode() != Mode::Remote)
}

/// False while it is carried, or a script has made it a rag doll or disabled it.
fn is_on_foot(object: &Object, graph: &Graph) -> bool {
    let is_walker = graph.try_get_node(object.root()).is_ok_and(|root| {
        root.is_globally_enabled()
            && body::body_type(root) == Some(RigidBodyType::KinematicPositionBased)
    });
    is_walker && !object.is_carried()
}

fn settings<'a>(object: &Object, graph: &'a Graph) -> Option<&'a Character> {
    graph.try_get_node(object.root()).ok()?.try_get_script()
}

/// How a character stands, with its eyes over this pose of its root.
pub(crate) fn stance(object: &Object, graph: &Graph, root: Pose) -> Option<Stance> {
    let (part, state) = (object.schema().character()?, object.walker()?.state);
    let top = part.feet + part.capsule(state.gait.crouching).height;
    let eyes = Vector3::y() * (top - settings(object, graph)?.eyes_below_top.max(0.0));
    let look = walk::look_rotation(walk::heading(root.rotation), state.pitch);
    Some(Stance {
        grounded: state.gait.grounded,
        crouching: state.gait.crouching,
        staggered: state.gait.stagger_ticks > 0,
        platform: object.platform(),
        velocity: object.velocity(graph).linear - state.ride.unwrap_or_default().velocity,
        eyes: Pose::new(root.position + eyes, look),
    })
}
