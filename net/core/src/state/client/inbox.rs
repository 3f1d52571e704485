//! Events on their way to the caller.

use crate::disconnect::DisconnectReason;
use crate::ids::{NetId, PlayerId, Tick};
use crate::limits::Limits;
use crate::state::codec::cursor::Cursor;
use crate::state::codec::patch::apply_patch;
use crate::state::codec::{Decoded, Fault};
use crate::state::{Message, ObjectInfo, Value};
use std::collections::{HashMap, VecDeque};

/// What a client has heard from the server. `tick` is when it happened there.
#[derive(Clone, Debug, PartialEq, Eq)]
#[allow(missing_docs, reason = "each variant says what its fields are")]
pub enum ClientEvent {
    /// The server let this client in as `player`, and passed `welcome` to `accept`.
    Connected { player: PlayerId, welcome: Vec<u8> },
    /// The connection ended or could not be made. No event follows.
    Disconnected { reason: DisconnectReason },
    /// An object came into being or became visible, with its lanes at the end of that tick.
    Spawn {
        tick: Tick,
        id: NetId,
        info: ObjectInfo,
        lanes: Vec<i32>,
        slots: Vec<Value>,
    },
    /// An object ended or is no longer visible.
    Despawn { tick: Tick, id: NetId },
    /// An object's owner, controller or header changed.
    Info {
        tick: Tick,
        id: NetId,
        info: ObjectInfo,
    },
    /// A slot has a new value, given whole.
    Slot {
        tick: Tick,
        id: NetId,
        index: usize,
        value: Value,
    },
    /// The server sent a message.
    Message { tick: Tick, message: Message },
}

enum Queued {
    Ready(ClientEvent),
    /// Applied only when polled: a burst of small patches to a large value would otherwise queue
    /// a copy of the value for each.
    Patch {
        tick: Tick,
        id: NetId,
        index: usize,
        patch: Vec<u8>,
    },
}

#[derive(Default)]
pub(super) struct Inbox {
    queue: VecDeque<Queued>,
    /// The events of a tick that has not arrived whole yet, and how many it still lacks.
    partial: Vec<Queued>,
    missing: u32,
    /// Of the packets since that tick began.
    partial_bytes: usize,
    /// Each object's slots as of the last event polled.
    slots: HashMap<NetId, Vec<Value>>,
}

impl Inbox {
    pub(super) fn push(&mut self, event: ClientEvent) {
        self.enqueue(Queued::Ready(event));
    }

    pub(super) fn push_patch(&mut self, tick: Tick, id: NetId, index: usize, patch: Vec<u8>) {
        self.enqueue(Queued::Patch {
            tick,
            id,
            index,
            patch,
        });
    }

    fn enqueue(&mut self, queued: Queued) {
        if self.is_mid_tick() {
            self.partial.push(queued);
        } else {
            self.queue.push_back(queued);
        }
    }

    pub(super) fn is_mid_tick(&self) -> bool {
        self.missing > 0
    }

    /// Holds back what follows until the tick's `events` have been counted, and this one.
    pub(super) fn begin_tick(&mut self, events: u32) {
        self.end_tick();
        self.missing = events.saturating_add(1);
    }

    /// Counts an event of the reliable stream.
    pub(super) fn count_event(&mut self) {
        self.missing = self.missing.saturating_sub(1);
        if self.missing == 0 {
            self.end_tick();
        }
    }

    /// Counts a packet. A tick that is larger than `queue_bytes` is given out in pieces, so that a server
    /// cannot make this hold more.
    pub(super) fn count_packet(&mut self, bytes: usize, limits: &Limits) {
        if self.is_mid_tick() {
            self.partial_bytes += bytes;
        }
        if self.partial_bytes > limits.queue_bytes as usize {
            self.end_tick();
        }
    }

    fn end_tick(&mut self) {
        self.queue.extend(std::mem::take(&mut self.partial));
        (self.missing, self.partial_bytes) = (0, 0);
    }

    /// After a fault nothing more is given out.
    pub(super) fn poll(&mut self, limits: &Limits) -> Decoded<Option<ClientEvent>> {
        let event = match self.queue.pop_front() {
            None => return Ok(None),
            Some(Queued::Ready(event)) => event,
            Some(Queued::Patch {
                tick,
                id,
                index,
                patch,
            }) => {
                let value = self
                    .patch(id, index, &patch, limits)
                    .inspect_err(|_| self.queue.clear())?;
                ClientEvent::Slot {
                    tick,
                    id,
                    index,
                    value,
                }
            }
        };
        match &event {
            ClientEvent::Spawn { id, slots, .. } if !slots.is_empty() => {
                drop(self.slots.insert(*id, slots.clone()))
            }
            ClientEvent::Despawn { id, .. } => drop(self.slots.remove(id)),
            _ => {}
        }
        Ok(Some(event))
    }

    fn patch(&mut self, id: NetId, index: usize, patch: &[u8], limits: &Limits) -> Decoded<Value> {
        let slot = self
            .slots
            .get_mut(&id)
            .and_then(|slots| slots.get_mut(index));
        let slot = slot.ok_or(Fault::Malformed("an event names an unknown slot"))?;
        *slot = apply_patch(
            &mut Cursor(patch),
            std::mem::take(slot),
            limits.message_depth,
        )?;
        slot.check(limits)
            .map_err(|_| Fault::OverLimit("message_bytes"))?;
        Ok(slot.clone())
    }
}
