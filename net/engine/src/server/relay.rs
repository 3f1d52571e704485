//! Passes the inputs of objects on to the clients that predict them for being near.
//!
//! Each update takes along the input that its state was made with, and the changes that have arrived
//! early for the ticks after it. A lost one is not repeated, since the next state makes it needless.
//! While a link loses nothing, what the client would assume anyway is mostly left out.

use crate::{
    api::{NetId, PlayerId},
    protocol::{
        Down, InputRuns, Inputs, MAX_AHEAD, MAX_NEAR, PackedRuns, RUNS_REFRESH_SECONDS, encode,
    },
    sim::Sim,
};
use fyrox_naia_core::{
    Tick, pack,
    session::{Message, Server},
};
use serde_bytes::ByteBuf;
use std::collections::BTreeMap;

/// A client repeats its list several times in this long.
const LEASE_SECONDS: f32 = 1.5;
/// For one player's update. It keeps one player's large inputs from using up another's budget.
const MAX_BYTES: usize = 800;

/// What one player has asked for.
struct Subscription {
    /// Nearest first, each with the tick at which it was last sent, and the runs then.
    objects: Vec<(NetId, Option<(Tick, InputRuns)>)>,
    lapses: Tick,
}

#[derive(Default)]
pub(super) struct Relay {
    wanted: BTreeMap<PlayerId, Subscription>,
    /// This tick's input, for each object that somebody wants.
    current: BTreeMap<NetId, Vec<ByteBuf>>,
}

impl Relay {
    pub(super) fn subscribe(&mut self, sim: &Sim, player: PlayerId, mut ids: Vec<NetId>) {
        ids.truncate(MAX_NEAR);
        ids.retain(|id| {
            sim.objects
                .get(*id)
                .is_some_and(|it| it.schema().is_nearby())
        });
        for id in &ids {
            self.current.entry(*id).or_default();
        }
        let subscription = Subscription {
            objects: ids.into_iter().map(|id| (id, None)).collect(),
            lapses: sim.clock.tick() + sim.clock.ticks_in(LEASE_SECONDS),
        };
        self.wanted.insert(player, subscription);
    }

    /// Takes the input that an object's `tick` has just run with.
    pub(super) fn note(&mut self, id: NetId, values: Vec<ByteBuf>) {
        if let Some(current) = self.current.get_mut(&id) {
            *current = values;
        }
    }

    /// Call it at the end of each tick.
    pub(super) fn send(&mut self, core: &mut Server, sim: &Sim) {
        let (tick, refresh) = (sim.clock.tick(), sim.clock.ticks_in(RUNS_REFRESH_SECONDS));
        let mut wanted = std::mem::take(&mut self.wanted);
        wanted.retain(|_, subscription| subscription.lapses > tick);
        let mut known = BTreeMap::new();
        for (player, Subscription { objects, .. }) in &mut wanted {
            if !core.is_update_due(player.core()) {
                continue;
            }
            let (mut inputs, mut room) = (Vec::new(), MAX_BYTES);
            let is_in_step = core.is_in_step(player.core());
            for (id, told) in objects {
                if !core.sees(player.core(), id.core()) {
                    *told = None;
                    continue;
                }
                let (runs, bytes) = known.entry(*id).or_insert_with(|| {
                    let runs = self.runs(core, sim, *id);
                    let bytes = encode(&(*id, &runs)).len();
                    (runs, bytes)
                });
                let is_known = told.as_ref().is_some_and(|(at, old)| {
                    tick < *at + refresh && foretell(old, tick.since(*at), runs)
                });
                if !(is_known && is_in_step)
                    && let Some(left) = room.checked_sub(*bytes)
                {
                    room = left;
                    inputs.push((*id, &told.insert((tick, runs.clone())).1));
                }
            }
            if !inputs.is_empty() {
                let message = Message {
                    object: None,
                    reliable: false,
                    bytes: Down::Inputs(PackedRuns::new(&inputs)).encode(),
                };
                // It fails only for a player who has just gone, or under a tiny limit on messages.
                let _ = core.send(player.core(), message);
            }
        }
        let objects = wanted.values().flat_map(|it| &it.objects);
        self.current = objects.map(|(id, _)| (*id, Vec::new())).collect();
        self.wanted = wanted;
    }

    fn runs(&self, core: &Server, sim: &Sim, id: NetId) -> InputRuns {
        let mut runs = vec![(0, self.current.get(&id).cloned().unwrap_or_default())];
        let object = sim.objects.get(id);
        let Some(player) = object.and_then(|object| object.header().controlling_player()) else {
            return runs;
        };
        for (tick, bytes) in core.inputs_ahead(player.core()) {
            let Ok(ahead @ ..=MAX_AHEAD) = u8::try_from(tick.since(sim.clock.tick())) else {
                break;
            };
            let inputs = pack::decode::<Inputs>(bytes, sim.local.limits());
            let values = inputs.unwrap_or_default().remove(&id).unwrap_or_default();
            if runs.last().is_none_or(|(_, last)| *last != values) {
                runs.push((ahead, values));
            }
        }
        runs
    }
}

/// Whether runs that were sent `age` ticks ago say the same as the `new` ones.
fn foretell(old: &InputRuns, age: i64, new: &InputRuns) -> bool {
    let begun = old.partition_point(|(ahead, _)| i64::from(*ahead) <= age);
    let left = old[begun.saturating_sub(1)..].iter();
    left.map(|(ahead, values)| ((i64::from(*ahead) - age).max(0), values))
        .eq(new.iter().map(|(ahead, values)| ((*ahead).into(), values)))
}
