//! Hands the tick's spawns, state, messages and despawns to the core, in that order.

use super::{ServerSide, owners::Claims};
use crate::{
    Interest, NetId, PlayerId, Pose, Prediction, Tick, To,
    hooks::Question,
    protocol::{Down, encode},
    world::{Mode, Object, Stage},
};
use fyrox_naia_core::{
    session::{Message, SessionError},
    state::{self, ObjectInfo},
};
use std::collections::BTreeMap;

/// What the server remembers of an object that the core has been told about.
#[derive(Default)]
pub(super) struct Published {
    /// When a request for it was last granted.
    pub(super) granted: Option<Tick>,
    pub(super) claims: Claims,
}

impl ServerSide {
    pub(super) fn publish(&mut self, stage: &mut Stage) {
        let (world, graph) = (&mut *stage.world, &stage.scene.graph);
        let (tick, keep_ticks) = (world.tick, world.ticks_in(world.level.max_rewind_seconds));
        let mut viewpoints: BTreeMap<PlayerId, (bool, NetId)> = BTreeMap::new();
        let mut special = Vec::new();
        for (&id, object) in &mut world.objects {
            for mistake in object.capture(graph) {
                world.journal.mistake(mistake);
            }
            let is_new = !self.published.contains_key(&id);
            if is_new
                || object.changed_lanes
                || object.changed_header
                || object.is_carried()
                || object.changed_slots.contains(&true)
            {
                object.extend_trail(graph, tick, keep_ticks);
                if let Err(error) = self.publish_object(id, object, tick) {
                    world
                        .journal
                        .mistake(format!("{}: cannot be sent: {error}", object.schema.name));
                }
                self.core
                    .set_position(id.core(), Pose::world(graph, object.root()).position.into());
            }
            if world.you.is_some() {
                object.advance_motions(graph);
            }
            // A player looks from the first object that it steers, or else from the first that it owns.
            if let Some(player) = object.header.controlling_player() {
                let rank = (!object.schema.takes_input(), id);
                viewpoints
                    .entry(player)
                    .and_modify(|best| *best = rank.min(*best))
                    .or_insert(rank);
            }
            if object.despawned
                || object.mode == Mode::Remote
                || *object.schema.identity.interest == Interest::Hook
            {
                special.push(id);
            }
        }
        for (player, (_, id)) in viewpoints {
            self.core.set_viewpoint(
                player.core(),
                Some(
                    Pose::world(graph, world.objects[&id].root())
                        .position
                        .into(),
                ),
            );
        }
        for &id in &special {
            self.hand_to_owner(stage, id);
            self.ask_who_sees(stage, id);
        }
        self.send_outbox(stage);
        for id in special {
            if stage
                .world
                .objects
                .get(&id)
                .is_some_and(|object| object.despawned)
                && !stage.world.doomed.contains(&id)
            {
                self.core.despawn(id.core());
                self.published.remove(&id);
                stage.remove(id);
            }
        }
    }

    pub(crate) fn has_published(&self, id: NetId) -> bool {
        self.published.contains_key(&id)
    }

    fn publish_object(
        &mut self,
        id: NetId,
        object: &mut Object,
        tick: Tick,
    ) -> Result<(), SessionError> {
        let schema = object.schema.clone();
        let sent_slots = &schema.layout.slots;
        let private = *schema.identity.prediction == Prediction::Controller;
        if let Some(stamp) = schema.stamp_lane
            && sent_slots
                .iter()
                .zip(&object.changed_slots)
                .any(|(slot, changed)| *changed && (private || !slot.owner_only))
        {
            object.state.lanes[stamp] = tick.0.cast_signed();
        }
        let header = &object.header;
        let info = || ObjectInfo {
            owner: header.owner.map(PlayerId::core),
            controller: header.controlling_player().map(PlayerId::core),
            header: encode(header),
        };
        let lanes = &object.state.lanes[..schema.layout.lanes.len()];
        let mut result = Ok(());
        if self.published.contains_key(&id) {
            if object.changed_header {
                self.core.set_info(id.core(), info());
            }
            self.core.set_lanes(id.core(), lanes);
            for index in (0..sent_slots.len()).filter(|index| object.changed_slots[*index]) {
                result = result.and(self.core.set_slot(
                    id.core(),
                    index,
                    object.state.slots[index].clone(),
                ));
            }
        } else {
            let layout = match self.layouts.get(&schema.description) {
                Some(layout) => *layout,
                None => *self
                    .layouts
                    .entry(schema.description.clone())
                    .or_insert(self.core.add_layout(schema.layout.clone())),
            };
            let interest = match *schema.identity.interest {
                Interest::Everyone => state::Interest::Everyone,
                Interest::OwnerOnly => state::Interest::OwnerOnly,
                Interest::Radius => state::Interest::Radius(*schema.identity.interest_radius),
                Interest::Hook => state::Interest::Listed,
            };
            self.core.spawn(
                id.core(),
                layout,
                info(),
                interest,
                lanes,
                object.state.slots[..sent_slots.len()].to_vec(),
            )?;
            self.published.insert(id, Published::default());
        }
        (object.changed_lanes, object.changed_header) = (false, false);
        object.changed_slots.fill(false);
        result
    }

    fn hand_to_owner(&mut self, stage: &mut Stage, id: NetId) {
        let (Some(object), Some(published)) = (stage.world.living(id), self.published.get_mut(&id))
        else {
            return;
        };
        let loaded = object
            .header
            .owner
            .and_then(|owner| self.seats.get(&owner))
            .is_some_and(|seat| seat.loaded);
        if object.mode == Mode::Remote
            && loaded
            && let Some(adopt) = published.claims.adoption(object, stage.world.tick)
        {
            stage.send_down(To::Owner, id, true, adopt);
        }
    }

    fn send_outbox(&mut self, stage: &mut Stage) {
        let online: Vec<_> = self.online().collect();
        for outgoing in stage.world.outbox.drain(..) {
            let message = Message {
                object: Some(outgoing.object.core()),
                reliable: outgoing.reliable,
                bytes: encode(&outgoing.message),
            };
            let addressed = |player: fyrox_naia_core::PlayerId| {
                let player = PlayerId(player.0);
                outgoing.is_for(player) && online.binary_search(&player).is_ok()
            };
            // Its size was checked when it was queued. It fails only for an object that is gone.
            let _ = match outgoing.message {
                Down::Effect { .. } => self.core.send_with_update(addressed, &message),
                _ => self.core.send_to_each(addressed, &message),
            };
        }
    }

    fn ask_who_sees(&mut self, stage: &mut Stage, id: NetId) {
        if stage
            .world
            .living(id)
            .is_some_and(|object| *object.schema.identity.interest == Interest::Hook)
        {
            for player in self.online().collect::<Vec<_>>() {
                self.core.set_visible(
                    id.core(),
                    player.core(),
                    stage.all_agree(id, Question::VisibleTo(player)),
                );
            }
        }
    }
}
