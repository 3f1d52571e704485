//! The clips and state machines of predicted objects, which play on and are never rolled back.

use crate::{
    api::NetId,
    schema::{Part, State},
    sim::{Stage, playback::Merger},
};
use fyrox::scene::node::Node;
use fyrox_naia_core::Tick;

fn each(stage: &mut Stage, id: NetId, mut visit: impl FnMut(&mut Merger, &Part, &mut Node)) {
    let Some(object) = stage.sim.objects.get_mut(id) else {
        return;
    };
    object.animate(&mut stage.scene.graph, |playback, part, node| {
        if let Some(merger) = playback.merger() {
            visit(merger, part, node);
        }
    });
}

/// Notes what this client has changed by the end of a tick.
pub(super) fn watch(stage: &mut Stage, id: NetId, tick: Tick) {
    let now = stage.sim.clock.seconds_at(tick);
    each(stage, id, |merger, part, node| {
        merger.watch(part, node, now)
    });
}

/// Takes in the `known` parts of the server's state at a tick.
pub(super) fn merge(stage: &mut Stage, id: NetId, tick: Tick, state: &State, known: &[bool]) {
    let time = stage.sim.clock.seconds_at(tick);
    each(stage, id, |merger, part, node| {
        if known[part.index] {
            merger.merge(part, node, &state.lanes[part.lanes.clone()], time);
        }
    });
}

pub(super) fn undo_replay(stage: &mut Stage, id: NetId) {
    each(stage, id, |merger, part, node| {
        merger.undo_replay(part, node)
    });
}
