//! Places an object between two frames. Where it ends up depends on nothing else, so a moment looks the
//! same however it was reached.

use crate::{
    api::{NetId, Pose},
    client::course::{self, ParentSpace},
    schema::{CharacterState, PartKind, PosePart},
    sim::{Stage, playback::Moment},
};
use fyrox::graph::SceneGraph;
use fyrox_naia_core::state::Span;

/// Where an object is heading: its lanes in the next frame, how far it is there, and the ticks between.
pub(super) type Heading<'a> = (&'a [i32], f32, f32);

/// With no heading, it is placed as its state says.
pub(super) fn place(stage: &mut Stage, id: NetId, heading: Option<Heading>) {
    let (sim, graph) = (&mut *stage.sim, &mut stage.scene.graph);
    let Some(object) = sim.objects.get_mut(id) else {
        return;
    };
    let (schema, from) = (object.schema().clone(), object.state().lanes.clone());
    let (to, fraction, ticks) = heading.unwrap_or((&from, 0.0, 0.0));
    let span = Span {
        from: &from,
        to,
        fraction,
        ticks,
    };
    let (player, tick_seconds) = (sim.local.player(), sim.clock.tick_seconds());
    let taken: Vec<_> = (schema.parts.iter())
        .map(|part| object.takes(part, player))
        .collect();
    for part in schema.parts.iter().filter(|part| taken[part.index]) {
        let handle = object.nodes()[part.node];
        let Ok(shown) = graph.try_get_node(handle).map(Pose::local) else {
            continue;
        };
        let (from, to) = (&from[part.lanes.clone()], &to[part.lanes.clone()]);
        match &part.kind {
            PartKind::Pose(pose) => {
                let space = ParentSpace::of(graph, handle);
                let (placed, velocity) =
                    course::between(&schema, (part, pose), span, shown, space, tick_seconds);
                pose.write_scale(&mut graph[handle], from, to, fraction);
                placed.set_local(&mut graph[handle]);
                object.set_teleports(PosePart::teleports(course::reached(part, span)));
                object.set_node_velocity(graph, part.node, space.velocity_in_world(velocity));
            }
            PartKind::Velocity(velocity) => {
                object.set_node_velocity(graph, part.node, velocity.velocity(from))
            }
            PartKind::Character(_) => {
                object.set_character(graph, CharacterState::between(from, to, fraction))
            }
            _ => {}
        }
    }
    object.animate(graph, |playback, part, node| {
        let moment = Moment {
            from: &from[part.lanes.clone()],
            to: &to[part.lanes.clone()],
            fraction,
            seconds: ticks * tick_seconds,
        };
        if taken[part.index] {
            playback.show(part, node, moment);
        }
    });
}
