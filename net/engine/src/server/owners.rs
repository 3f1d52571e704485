//! States from owners with authority: held until their tick, validated, then applied.

use super::ServerSide;
use crate::{
    Claim, NetId, PlayerId, Pose, Tick,
    hooks::Question,
    protocol::OwnerState,
    schema::Part,
    world::{Mode, Stage, World},
};
use std::collections::VecDeque;

/// An owner's clock runs a little ahead of the server's; this is far more than that.
const MAX_QUEUED: usize = 256;

#[derive(Default)]
pub(super) struct Claims {
    /// In the order of their ticks.
    queued: VecDeque<OwnerState>,
    /// The tick that the owner gave the last state used, and the server's tick then.
    last: Option<(Tick, Tick)>,
}

impl Claims {
    pub(super) fn restart(&mut self, now: Tick) {
        *self = Self {
            queued: VecDeque::new(),
            last: Some((Tick(0), now)),
        };
    }
}

impl ServerSide {
    pub(super) fn queue_owner_state(
        &mut self,
        world: &mut World,
        player: PlayerId,
        id: NetId,
        state: OwnerState,
    ) {
        let entitled = world.living(id).is_some_and(|object| {
            object.mode == Mode::Remote
                && object.header.owner == Some(player)
                && object.epoch == state.epoch
        });
        match self
            .published
            .get_mut(&id)
            .map(|published| &mut published.claims.queued)
        {
            Some(queued) if entitled && queued.len() < MAX_QUEUED => {
                queued.insert(
                    queued.partition_point(|other| other.tick <= state.tick),
                    state,
                );
            }
            _ => world.counters.dropped_states += 1,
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
            let due: Vec<_> =
                std::iter::from_fn(|| claims.queued.pop_front_if(|state| state.tick <= tick))
                    .collect();
            if !due.is_empty() && Self::apply_claims(stage, id, claims, due).is_none() {
                stage.world.counters.dropped_states += 1;
            }
            // What the owner wrote is not the server's own change, and need not go back.
            if let Some((published, object)) = self
                .published
                .get_mut(&id)
                .zip(stage.world.objects.get(&id))
                && published.claims.last.is_some_and(|(_, used)| used == tick)
            {
                published.agreed.clone_from(&object.state);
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
        let (schema, before) = (object.schema.clone(), object.state.clone());
        let (mut claimed, mut newest) = (before.clone(), claims.last.map(|(newest, _)| newest));
        for state in due {
            (state.epoch == object.epoch).then_some(())?;
            if newest.is_none_or(|newest| state.tick >= newest) {
                newest = Some(state.tick);
                schema
                    .receive_lanes(&mut claimed, &state.lanes)
                    .then_some(())?;
            }
            for (index, value) in state.slots {
                schema.receive_slot(&mut claimed, index, value)?;
            }
        }
        let (root, carried) = (object.root(), object.is_carried());
        let changed =
            |part: &Part| !(part.same_in(&before, &claimed) || (carried && part.is_root_motion()));
        let from = Pose::world(&stage.scene.graph, root);
        object.set_state(claimed.clone());
        stage.apply(id, changed);

        let ticks = claims.last.map_or(1, |(_, used)| tick.since(used).max(1));
        let claim = Claim {
            from,
            to: Pose::world(&stage.scene.graph, root),
            seconds: ticks as f32 * tick_seconds,
        };
        let accepted = stage.all_agree(id, Question::Validate(&claim));
        claims.last = newest.map(|newest| (newest, tick));
        if !accepted {
            let object = stage.world.objects.get_mut(&id)?;
            object.set_state(before.clone());
            object.epoch += 1;
            stage.apply(id, changed);
        }
        accepted.then_some(())
    }
}
