//! Objects that this client has authority over: taking them on, and reporting their state.

use super::ClientSide;
use crate::{
    NetId, Pose,
    protocol::{OwnerState, Up, encode},
    schema::State,
    world::{Mode, Stage},
};
use fyrox::graph::SceneGraph;

#[derive(Default)]
pub(super) struct Sent {
    /// Whether the last state went unreliably, so that it must be repeated if nothing follows.
    unsure: bool,
}

/// States share messages, since a player may send only so many. This much fits one packet.
const BATCH_BYTES: usize = 320;

#[derive(Default)]
struct Batch {
    states: Vec<OwnerState>,
    bytes: usize,
}

impl ClientSide {
    pub(super) fn adopt(
        stage: &mut Stage,
        id: NetId,
        epoch: u32,
        sent: State,
        only: Option<Vec<usize>>,
    ) -> Option<()> {
        let object = stage
            .world
            .objects
            .get_mut(&id)
            .filter(|object| object.header.owner == stage.world.you)?;
        let (schema, cuts, carried) = (object.schema.clone(), object.cuts, object.is_carried());
        let mut state = object.state.clone();
        schema.receive(&mut state, sent).then_some(())?;
        if let Some(only) = only {
            // They go back as this owner's own change, which overrules any that is still in flight.
            let mut merged = object.state.clone();
            let parts: Vec<_> = only
                .iter()
                .filter_map(|index| schema.parts.get(*index))
                .collect();
            parts.iter().for_each(|part| part.copy(&state, &mut merged));
            object.set_state(merged);
            stage.apply(id, |part| {
                parts.iter().any(|chosen| std::ptr::eq(*chosen, part))
            });
        } else {
            let graph = &stage.scene.graph;
            let local = |node: usize| {
                graph
                    .try_get_node(object.nodes[node])
                    .map(Pose::local)
                    .unwrap_or_default()
            };
            let shown: Vec<_> = schema.poses().map(|(part, _)| local(part.node)).collect();
            (object.state, object.epoch, object.adopted) = (state, epoch, true);
            stage.refresh_mode(id);
            stage.apply(id, |part| {
                part.reaches(true) && !(carried && part.is_root_motion())
            });
            let object = stage.world.objects.get_mut(&id)?;
            object.rest_motions(&stage.scene.graph);
            for (motion, shown) in object
                .motions
                .iter_mut()
                .zip(shown)
                .filter(|_| object.cuts == cuts)
            {
                motion.error.absorb(&shown, &motion.after);
            }
        }
        stage.notice_changes(id, true);
        Some(())
    }

    pub(super) fn send_owner_states(&mut self, stage: &mut Stage) {
        let mut batches = [Batch::default(), Batch::default()];
        for id in stage.world.select(|object| object.mode == Mode::Authority) {
            stage.capture(id);
            let (Some(object), Some(replica)) =
                (stage.world.objects.get_mut(&id), self.replicas.get_mut(&id))
            else {
                continue;
            };
            let layout = &object.schema.layout;
            let changed = (0..layout.slots.len())
                .filter(|index| std::mem::take(&mut object.changed_slots[*index]));
            let slots: Vec<_> = changed
                .map(|index| (index, object.state.slots[index].clone()))
                .collect();
            let moved = std::mem::take(&mut object.changed_lanes);
            if moved || replica.sent.unsure || !slots.is_empty() {
                let reliable = !moved || !slots.is_empty();
                replica.sent.unsure = !reliable;
                let lanes = object.state.lanes[..layout.lanes.len()].to_vec();
                let state = OwnerState {
                    object: id,
                    epoch: object.epoch,
                    tick: stage.world.tick,
                    lanes,
                    slots,
                };
                let bytes = encode(&state).len();
                if let Err(error) = stage.world.check_size(bytes) {
                    let name = &stage.world.objects[&id].schema.name;
                    stage
                        .world
                        .journal
                        .mistake(format!("{name}: cannot be sent: {error}"));
                    continue;
                }
                let batch = &mut batches[usize::from(reliable)];
                if batch.bytes + bytes > BATCH_BYTES {
                    self.send_batch(reliable, std::mem::take(batch));
                }
                batch.states.push(state);
                batch.bytes += bytes;
            }
        }
        for (reliable, batch) in [false, true].into_iter().zip(batches) {
            self.send_batch(reliable, batch);
        }
    }

    fn send_batch(&mut self, reliable: bool, batch: Batch) {
        if !batch.states.is_empty() {
            self.send(None, reliable, &Up::States(batch.states));
        }
    }
}
