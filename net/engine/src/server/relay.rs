//! Passes the inputs of objects on to the clients that predict them for being near.
//!
//! Each update takes along the input that its state was made with, and the changes that have arrived
//! early for the ticks after it. A lost one is not repeated, since the next state makes it needless.

use crate::{
    api::{NetId, PlayerId},
    protocol::{Down, InputRuns, Inputs, MAX_NEAR, encode},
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
/// An honest client's inputs are rarely further ahead, in ticks.
const MAX_AHEAD: u8 = 12;
/// For one player's update. It keeps one player's large inputs from using up another's budget.
const MAX_BYTES: usize = 800;

#[derive(Default)]
pub(super) struct Relay {
    /// What each player has asked for, and the tick at which that lapses.
    wanted: BTreeMap<PlayerId, (Vec<NetId>, Tick)>,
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
        let end = sim.clock.tick() + sim.clock.ticks_in(LEASE_SECONDS);
        self.wanted.insert(player, (ids, end));
    }

    /// Takes the input that an object's `tick` has just run with.
    pub(super) fn note(&mut self, id: NetId, values: Vec<ByteBuf>) {
        if let Some(current) = self.current.get_mut(&id) {
            *current = values;
        }
    }

    /// Call it at the end of each tick.
    pub(super) fn send(&mut self, core: &mut Server, sim: &Sim) {
        self.wanted.retain(|_, (_, end)| *end > sim.clock.tick());
        let mut known = BTreeMap::new();
        for (player, (ids, _)) in &self.wanted {
            if !core.is_update_due(player.core()) {
                continue;
            }
            let (mut inputs, mut room) = (Vec::new(), MAX_BYTES);
            for &id in ids.iter().filter(|id| core.sees(player.core(), id.core())) {
                let (runs, bytes) = known.entry(id).or_insert_with(|| {
                    let runs = self.runs(core, sim, id);
                    let bytes = encode(&(id, &runs)).len();
                    (runs, bytes)
                });
                if let Some(left) = room.checked_sub(*bytes) {
                    room = left;
                    inputs.push((id, runs.clone()));
                }
            }
            if !inputs.is_empty() {
                let message = Message {
                    object: None,
                    reliable: false,
                    bytes: encode(&Down::Inputs(inputs)),
                };
                // It fails only for a player who has just gone, or under a tiny limit on messages.
                let _ = core.send(player.core(), message);
            }
        }
        let ids = self.wanted.values().flat_map(|(ids, _)| ids);
        self.current = ids.map(|id| (*id, Vec::new())).collect();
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
