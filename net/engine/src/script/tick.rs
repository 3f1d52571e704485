//! The steps of one tick, which the server, prediction and a replay share: each object's `tick`, one
//! step of physics, then `on_collision`.

use super::{hooks::Notice, scripts::Scripts, situation::Situation};
use crate::{
    api::{Collision, NetId, PlayerId},
    sim::{Edge, Mode, Object, Stage, carrying, characters},
};
use fyrox::core::algebra::Vector3;
use serde_bytes::ByteBuf;

/// Whether a tick runs for the first time.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum Pass {
    First,
    Replay,
}

/// The objects that hear of collisions in a step, with their velocities before it.
pub(crate) struct Colliding(Vec<(NetId, Vector3<f32>)>);

/// For `on_collision`, and for `tick` unless the owner has authority.
fn simulation(object: &Object, local: Option<PlayerId>, pass: Pass) -> Situation {
    match (object.mode(), pass) {
        (_, Pass::Replay) if object.is_neighbour(local) => Situation::CoastingReplay,
        (_, Pass::Replay) => Situation::Replay,
        _ if object.is_neighbour(local) => Situation::Coasting,
        (Mode::Predicted, _) if object.is_steered_by_another(local) => Situation::Coasting,
        (Mode::Predicted, _) => Situation::Prediction,
        _ => Situation::ServerTick {
            controller: object.header().controlling_player(),
        },
    }
}

/// Runs an object's `tick`, if it still lives.
pub(crate) fn run_object(
    scripts: &Scripts,
    stage: &mut Stage,
    id: NetId,
    inputs: &[ByteBuf],
    pass: Pass,
) {
    let Some(object) = stage.sim.objects.living(id) else {
        return;
    };
    // The server's own tick serves a computer player that has authority.
    let header = object.header();
    let owner_decides = object.mode() == Mode::Authority
        && header.owner_decides(&object.schema().identity)
        && header.owner == stage.sim.local.player();
    let situation = if owner_decides {
        Situation::OwnerTick
    } else {
        simulation(object, stage.sim.local.player(), pass)
    };
    scripts.tick(stage, id, situation, inputs);
    scripts.announce_spawns(stage);
}

/// Steps physics by one tick. Of `listeners`, those with scripts and colliders will hear of collisions.
pub(crate) fn step_physics(stage: &mut Stage, listeners: &[NetId]) -> Colliding {
    let (sim, graph) = (&mut *stage.sim, &mut stage.scene.graph);
    let mut colliding = Vec::new();
    for &id in listeners {
        if let Some(object) = sim.objects.living(id)
            && !object.schema().scripts.is_empty()
            && !object.schema().bodies.colliders().is_empty()
        {
            colliding.push((id, object.velocity(graph).linear));
        }
    }
    let velocities = characters::before_step(sim, graph);
    sim.physics.step(graph, sim.clock.tick_seconds());
    characters::after_step(stage, velocities);
    carrying::follow_carriers(stage);
    Colliding(colliding)
}

pub(crate) fn report_collisions(
    scripts: &Scripts,
    stage: &mut Stage,
    colliding: &Colliding,
    pass: Pass,
) {
    // All are found first, so that both sides hear of a contact even if one despawns the other.
    let sim = &mut *stage.sim;
    let changes = sim
        .contacts
        .changes(&sim.objects, &stage.scene.graph, &colliding.0);
    announce_contacts(scripts, stage, changes, pass);
}

/// On the server, tells the objects that outlive a level that they no longer touch anything.
pub(crate) fn end_contacts(scripts: &Scripts, stage: &mut Stage) {
    let sim = &mut *stage.sim;
    let changes = sim.contacts.end_all(&sim.objects, &stage.scene.graph);
    announce_contacts(scripts, stage, changes, Pass::First);
}

fn announce_contacts(
    scripts: &Scripts,
    stage: &mut Stage,
    changes: Vec<(NetId, Edge, Collision)>,
    pass: Pass,
) {
    for (id, edge, collision) in changes {
        if let Some(object) = stage.sim.objects.living(id) {
            let situation = simulation(object, stage.sim.local.player(), pass);
            let notice = match edge {
                Edge::Begun => Notice::Collided(&collision),
                Edge::Ended => Notice::Parted(&collision),
            };
            scripts.notify(stage, id, situation, notice);
            scripts.announce_spawns(stage);
        }
    }
}
