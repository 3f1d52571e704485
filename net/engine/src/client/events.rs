//! Decides when the server's events are played.
//!
//! The events of one tick are played together. A client shows two times at once, so a tick may be
//! played in two batches: on arrival for the objects in the player's present, which are predicted,
//! extrapolated or the player's own, and for the rest when the interpolation timeline reaches it.
//! Where a script in the present could tell the difference, because it gets a call or the id of an
//! object that has yet to appear, the timeline's events up to that tick are played early.

use crate::{
    api::NetId,
    protocol::{Down, Header, LevelOffer},
    schema::{Part, State},
    sim::{Mode, Sim},
};
use fyrox::fxhash::FxHashSet;
use fyrox_naia_core::{Limits, Tick, pack, session::ClientEvent, state::Value};
use std::collections::VecDeque;

/// Events take about this many times more room in memory than on the wire.
const HELD_PER_QUEUED_BYTE: usize = 16;

pub(super) struct Event {
    pub(super) tick: Tick,
    /// [`NetId::NONE`] for a message about the match.
    pub(super) id: NetId,
    pub(super) what: What,
    reliable: bool,
    /// About the memory that it takes.
    bytes: usize,
}

impl Event {
    /// Whether it runs a handler.
    pub(super) fn is_call(&self) -> bool {
        matches!(
            self.what,
            What::Message(Down::Call { .. } | Down::Answer { .. })
        )
    }
}

#[derive(Clone)]
pub(super) enum What {
    Spawn(Header, State),
    Header(Header),
    Slot(usize, Value),
    Message(Down),
    Despawn,
}

/// Events of one tick, in the order in which they arrived. It is never empty.
pub(super) type Batch = Vec<Event>;

#[derive(Default)]
pub(super) struct Events {
    /// Received, and not yet looked at.
    inbox: VecDeque<Event>,
    /// Waiting for the interpolation timeline to reach their ticks.
    timeline: VecDeque<Batch>,
    held_bytes: usize,
}

impl Events {
    /// Hands back, with its tick, a message that must not wait for a level to load: one about the
    /// host's succession, relayed inputs, or a spectator's feed.
    pub(super) fn push(
        &mut self,
        event: ClientEvent,
        limits: &Limits,
    ) -> Result<Option<(Tick, Down)>, pack::PackError> {
        let Some(event) = decode(event, limits)? else {
            return Ok(None);
        };
        if let What::Message(
            message @ (Down::Successors(_) | Down::Snapshot(_) | Down::Inputs(_) | Down::Feed(..)),
        ) = event.what
        {
            return Ok(Some((event.tick, message)));
        }
        self.held_bytes += event.bytes;
        self.inbox.push_back(event);
        Ok(None)
    }

    pub(super) fn is_overfull(&self, limits: &Limits) -> bool {
        self.held_bytes / HELD_PER_QUEUED_BYTE > limits.queue_bytes as usize
    }

    /// The offer of a level that a connection begins with, once it has come.
    pub(super) fn take_first_offer(&mut self) -> Result<Option<LevelOffer>, String> {
        let Some(event) = self.inbox.pop_front() else {
            return Ok(None);
        };
        self.held_bytes -= event.bytes;
        match event.what {
            What::Message(Down::Level(offer)) => Ok(Some(offer)),
            _ => Err("the server did not begin with a level".to_owned()),
        }
    }

    /// Looks at the next tick that has arrived, and returns the batches to play for it now. They must
    /// be played before the next call, since they decide which objects are in the present.
    pub(super) fn take_arrived(&mut self, sim: &Sim) -> Option<Vec<Batch>> {
        let batch = self.take_tick()?;
        let present = present_objects(sim, &batch);
        let mut due = Vec::new();
        if self.must_play_whole(sim, &batch, &present) {
            due.extend(self.timeline.drain(..));
            due.push(batch);
        } else {
            // A call may overtake its object's state, but not its spawn.
            let unborn = batch
                .iter()
                .filter(|event| is_at_once(sim, event) && sim.objects.get(event.id).is_none());
            let hurried: FxHashSet<_> = unborn.map(|event| event.id).chain(present).collect();
            if hurried.iter().any(|id| *id != NetId::NONE) {
                due.extend(self.timeline.iter_mut().map(|waiting| {
                    waiting
                        .extract_if(.., |event| hurried.contains(&event.id))
                        .collect()
                }));
            }
            let (now, later) = batch
                .into_iter()
                .partition(|event| hurried.contains(&event.id) || is_at_once(sim, event));
            due.push(now);
            self.timeline.push_back(later);
            self.timeline.retain(|waiting| !waiting.is_empty());
            due.retain(|batch| !batch.is_empty());
        }
        self.held_bytes -= due.iter().flatten().map(|event| event.bytes).sum::<usize>();
        Some(due)
    }

    /// The next batch that the interpolation timeline has reached.
    pub(super) fn take_due(&mut self, view_time: f64) -> Option<Batch> {
        let batch = self
            .timeline
            .pop_front_if(|batch| f64::from(batch[0].tick.0) <= view_time)?;
        self.held_bytes -= batch.iter().map(|event| event.bytes).sum::<usize>();
        Some(batch)
    }

    /// The core gives out only whole ticks. One is cut after the offer of a level, and where an object
    /// that it has despawned comes back.
    fn take_tick(&mut self) -> Option<Batch> {
        let tick = self.inbox.front()?.tick;
        let (mut batch, mut despawned) = (Vec::new(), FxHashSet::default());
        // An unreliable message of an earlier tick may arrive in the middle.
        while let Some(event) = self.inbox.pop_front_if(|event| {
            (event.tick == tick || (!event.reliable && event.tick < tick))
                && !despawned.contains(&event.id)
        }) {
            if matches!(event.what, What::Despawn) {
                despawned.insert(event.id);
            }
            if is_level_offer(batch.push_mut(event)) {
                break;
            }
        }
        Some(batch)
    }

    fn must_play_whole(&self, sim: &Sim, batch: &Batch, present: &FxHashSet<NetId>) -> bool {
        let in_present = || batch.iter().filter(|event| present.contains(&event.id));
        let is_timed_call = |event: &Event| event.is_call() && !is_at_once(sim, event);
        let is_waiting_spawn =
            |event: &Event| matches!(event.what, What::Spawn(..)) && !present.contains(&event.id);
        batch.last().is_some_and(is_level_offer)
            || in_present().any(is_timed_call)
            || (in_present().any(|event| may_refer(sim, event))
                && self
                    .timeline
                    .iter()
                    .flatten()
                    .chain(batch)
                    .any(is_waiting_spawn))
    }
}

fn is_level_offer(event: &Event) -> bool {
    matches!(event.what, What::Message(Down::Level(_)))
}

fn is_at_once(sim: &Sim, event: &Event) -> bool {
    match event.what {
        _ if event.id == NetId::NONE => true,
        What::Message(Down::Call { number, .. }) => {
            sim.catalog.call(number).is_some_and(|call| call.at_once)
        }
        _ => false,
    }
}

/// The batch's objects that are in the player's present, or that it puts there.
fn present_objects(sim: &Sim, batch: &Batch) -> FxHashSet<NetId> {
    let is_present = |header: &Header| {
        let schema = sim.level.schema(header.origin);
        schema.is_some_and(|schema| {
            schema.is_extrapolated() || header.is_simulated_by(&schema.identity, sim.local.player())
        })
    };
    let is_about_present = |event: &&Event| match &event.what {
        What::Spawn(header, _) | What::Header(header) if is_present(header) => true,
        _ => sim
            .objects
            .get(event.id)
            .is_some_and(|object| object.mode() == Mode::Predicted || is_present(object.header())),
    };
    batch
        .iter()
        .filter(is_about_present)
        .map(|event| event.id)
        .collect()
}

/// Whether an event can give a script the id of another object.
fn may_refer(sim: &Sim, event: &Event) -> bool {
    let schema = sim.objects.get(event.id).map(|object| object.schema());
    match &event.what {
        What::Spawn(header, _) => {
            let has_reference = sim
                .level
                .schema(header.origin)
                .is_some_and(|schema| schema.parts.iter().any(Part::may_refer));
            has_reference || header.attachment.is_some() || !header.data.is_empty()
        }
        What::Header(header) => header.attachment.is_some(),
        What::Slot(index, _) => schema
            .and_then(|schema| schema.part_in_slot(*index))
            .is_some_and(Part::may_refer),
        What::Message(_) | What::Despawn => false,
    }
}

fn value_bytes(value: &Value) -> usize {
    let inner = match value {
        Value::Bytes(bytes) => bytes.len(),
        Value::List(items) => items.iter().map(value_bytes).sum(),
        _ => 0,
    };
    size_of::<Value>() + inner
}

fn decode(event: ClientEvent, limits: &Limits) -> Result<Option<Event>, pack::PackError> {
    let reliable = !matches!(&event, ClientEvent::Message { message, .. } if !message.reliable);
    let (tick, id, bytes, what) = match event {
        ClientEvent::Spawn {
            tick,
            id,
            info,
            lanes,
            slots,
        } => {
            let bytes = info.header.len()
                + size_of_val(&lanes[..])
                + slots.iter().map(value_bytes).sum::<usize>();
            (
                tick,
                id,
                bytes,
                What::Spawn(pack::decode(&info.header, limits)?, State { lanes, slots }),
            )
        }
        ClientEvent::Info { tick, id, info } => (
            tick,
            id,
            info.header.len(),
            What::Header(pack::decode(&info.header, limits)?),
        ),
        ClientEvent::Slot {
            tick,
            id,
            index,
            value,
        } => (tick, id, value_bytes(&value), What::Slot(index, value)),
        ClientEvent::Despawn { tick, id } => (tick, id, 0, What::Despawn),
        ClientEvent::Message { tick, message } => {
            let what = What::Message(Down::decode(&message.bytes, limits)?);
            (
                tick,
                message.object.unwrap_or(NetId::NONE.core()),
                message.bytes.len(),
                what,
            )
        }
        ClientEvent::Connected { .. } | ClientEvent::Disconnected { .. } => return Ok(None),
    };
    Ok(Some(Event {
        tick,
        id: NetId(id.0),
        what,
        reliable,
        bytes: size_of::<Event>() + bytes,
    }))
}
