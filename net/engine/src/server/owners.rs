//! States from owners with authority: held until their tick, validated, then applied.

use super::ServerSide;
use crate::{
    Claim, NetId, PlayerId, Pose, Tick,
    hooks::Question,
    protocol::{Down, OwnerState},
    schema::{Part, State},
    world::{Mode, Object, Stage, World},
};
use std::collections::{BTreeMap, VecDeque};

/// An owner's clock runs a little ahead of the server's. Only a pause for loading fills this.
const MAX_QUEUED: usize = 256;
/// A state waits for its tick for at most this long.
const MAX_LEAD_SECONDS: f32 = 2.0;

#[derive(Default)]
pub(super) struct Claims {
    /// In the order of their ticks, each with the tick at which it is due.
    queued: VecDeque<(Tick, OwnerState)>,
    /// The tick that the owner gave the last state used, and the server's tick then.
    newest: Tick,
    used: Tick,
    /// The epoch that the owner has been handed, and the state that it is known to have.
    epoch: Option<u32>,
    agreed: State,
}

impl Claims {
    /// When the queue is full its two oldest states become one, so the newest is never the one lost.
    fn queue(&mut self, state: OwnerState, latest: Tick) {
        let place = self
            .queued
            .partition_point(|(_, other)| other.tick <= state.tick);
        self.queued.insert(place, (state.tick.min(latest), state));
        if self.queued.len() > MAX_QUEUED
            && let Some((_, oldest)) = self.queued.pop_front()
        {
            let next = &mut self.queued[0].1.slots;
            let merged: BTreeMap<_, _> = oldest.slots.into_iter().chain(next.drain(..)).collect();
            next.extend(merged.into_iter().take(self.agreed.slots.len()));
        }
    }
    fn take_due(&mut self, now: Tick) -> Vec<OwnerState> {
        let last = self.queued.iter().rposition(|(due, _)| *due <= now);
        let due = self.queued.drain(..last.map_or(0, |last| last + 1));
        due.map(|(_, state)| state).collect()
    }

    /// What the owner must be told to have the server's state, if anything: all of it in a new
    /// epoch, and otherwise the scripts' data that the server has changed.
    pub(super) fn adoption(&mut self, object: &Object, now: Tick) -> Option<Down> {
        let (schema, state) = (&object.schema, &object.state);
        let only = if self.epoch == Some(object.epoch) {
            let stale = |part: &Part| {
                part.is_script_data() && part.reaches(true) && !part.same_in(&self.agreed, state)
            };
            let stale: Vec<_> = (0..schema.parts.len())
                .filter(|index| stale(&schema.parts[*index]))
                .collect();
            stale.first()?;
            stale
                .iter()
                .for_each(|index| schema.parts[*index].copy(state, &mut self.agreed));
            Some(stale)
        } else {
            *self = Self {
                epoch: Some(object.epoch),
                agreed: state.clone(),
                used: now,
                ..Self::default()
            };
            None
        };
        Some(Down::Adopt {
            epoch: object.epoch,
            state: schema.sent(state),
            only,
        })
    }
}

impl ServerSide {
    pub(super) fn queue_owner_state(
        &mut self,
        world: &mut World,
        player: PlayerId,
        state: OwnerState,
    ) {
        let id = state.object;
        let latest = world.tick + world.ticks_in(MAX_LEAD_SECONDS);
        let entitled = world.living(id).is_some_and(|object| {
            object.mode == Mode::Remote
                && object.header.owner == Some(player)
                && object.epoch == state.epoch
        });
        match self.published.get_mut(&id).filter(|_| entitled) {
            Some(published) => published.claims.queue(state, latest),
            None => world.counters.dropped_states += 1,
        }
    }

    pub(super) fn apply_owner_states(&mut self, stage: &mut Stage) {
        let tick = stage.world.tick;
        for id in stage.world.select(|object| object.mode == Mode::Remote) {
            let Some(claims) = self
                .published
                .get_mut(&id)
                .map(|published| &mut published.claims)
            else {
                continue;
            };
            let due = claims.take_due(tick);
            if !due.is_empty() && Self::apply_claims(stage, id, claims, due).is_none() {
                stage.world.counters.dropped_states += 1;
            }
        }
    }

    /// The states that are due count as one move, so sending more of them gains nothing.
    fn apply_claims(
        stage: &mut Stage,
        id: NetId,
        claims: &mut Claims,
        due: Vec<OwnerState>,
    ) -> Option<()> {
        let (tick, tick_seconds) = (stage.world.tick, stage.world.tick_seconds());
        stage.capture(id);
        let object = stage.world.objects.get_mut(&id)?;
        (claims.epoch == Some(object.epoch)).then_some(())?;
        let (schema, before) = (object.schema.clone(), object.state.clone());
        let mut claimed = claims.agreed.clone();
        for state in due {
            if state.tick >= claims.newest {
                claims.newest = state.tick;
                schema
                    .receive_lanes(&mut claimed, &state.lanes)
                    .then_some(())?;
            }
            for (index, value) in state.slots {
                schema.receive_slot(&mut claimed, index, value)?;
            }
        }
        // Only what the owner has changed, so that what the server has just changed stands.
        let (root, carried) = (object.root(), object.is_carried());
        let agreed = std::mem::replace(&mut claims.agreed, claimed.clone());
        let changed =
            |part: &Part| !(part.same_in(&agreed, &claimed) || (carried && part.is_root_motion()));
        let mut merged = before.clone();
        schema
            .parts
            .iter()
            .filter(|part| changed(part))
            .for_each(|part| part.copy(&claimed, &mut merged));
        let from = Pose::world(&stage.scene.graph, root);
        object.set_state(merged);
        stage.apply(id, changed);

        let ticks = tick.since(std::mem::replace(&mut claims.used, tick)).max(1);
        let claim = Claim {
            from,
            to: Pose::world(&stage.scene.graph, root),
            seconds: ticks as f32 * tick_seconds,
        };
        let accepted = stage.all_agree(id, Question::Validate(&claim));
        if !accepted {
            let object = stage.world.objects.get_mut(&id)?;
            object.set_state(before);
            object.epoch += 1;
            stage.apply(id, changed);
        }
        accepted.then_some(())
    }
}
