//! A player that is only a connection.

use super::recording::{Callee, Recording, StepInputs};
use crate::{
    api::{NetId, PlayerId},
    protocol::{Down, Header, Inputs, Origin, Up, decode, encode},
};
use fyrox_naia_core::{
    DisconnectReason, Limits, pack,
    session::{Client, ClientEvent, Message},
};
use std::{collections::BTreeMap, time::Duration};

/// From the offer of a level to the first call. The server drops calls to objects that it has not sent yet.
const CALLS_AFTER: Duration = Duration::from_secs(1);

pub(super) struct LightPlayer {
    client: Client,
    id: Option<PlayerId>,
    controlled: BTreeMap<NetId, Origin>,
    /// The step of the recording whose input it played last.
    input_step: usize,
    /// The first step whose calls it has not made.
    call_step: usize,
    /// `None` until it is in a level.
    calls_from: Option<Duration>,
}

impl LightPlayer {
    pub(super) fn new(client: Client, input_step: usize) -> Self {
        Self {
            client,
            id: None,
            controlled: BTreeMap::new(),
            input_step,
            call_step: 0,
            calls_from: None,
        }
    }

    pub(super) fn is_in(&self) -> bool {
        self.id.is_some()
    }

    pub(super) fn leave(&mut self) {
        self.client.disconnect(DisconnectReason::Left);
    }

    pub(super) fn step(
        &mut self,
        recording: &Recording,
        limits: &Limits,
        now: Duration,
    ) -> Result<(), DisconnectReason> {
        self.client.receive(now);
        while let Some(event) = self.client.poll_event() {
            self.handle(event, limits, now)?;
        }
        if self.calls_from.is_some_and(|from| now >= from) {
            self.repeat_calls(recording);
        }
        let recorded = recording.advance(&mut self.input_step);
        let inputs = recorded.map(|it| self.own_inputs(it)).unwrap_or_default();
        while let Some(tick) = self.client.next_tick(now) {
            self.client
                .send_input(tick, &encode(&inputs), self.client.view_time(now));
        }
        self.client.flush(now);
        Ok(())
    }

    fn handle(
        &mut self,
        event: ClientEvent,
        limits: &Limits,
        now: Duration,
    ) -> Result<(), DisconnectReason> {
        match event {
            ClientEvent::Connected { player, .. } => {
                self.id = Some(PlayerId(player.0));
                self.client.ack_only();
            }
            ClientEvent::Disconnected { reason } => return Err(reason),
            ClientEvent::Spawn { id, info, .. } | ClientEvent::Info { id, info, .. } => {
                self.controlled.remove(&NetId(id.0));
                if info.controller == self.id.map(PlayerId::core)
                    && let Ok(header) = pack::decode::<Header>(&info.header, limits)
                {
                    self.controlled.insert(NetId(id.0), header.origin);
                }
            }
            ClientEvent::Despawn { id, .. } => drop(self.controlled.remove(&NetId(id.0))),
            ClientEvent::Message { message, .. } if message.object.is_none() => {
                if let Ok(Down::Level(offer)) = decode(&message.bytes, limits) {
                    self.send(
                        None,
                        true,
                        encode(&Up::Loaded {
                            number: offer.number,
                            other_data: Vec::new(),
                        }),
                    );
                    self.calls_from = Some(now + CALLS_AFTER);
                }
            }
            _ => {}
        }
        Ok(())
    }

    fn own_inputs(&self, recorded: &StepInputs) -> Inputs {
        let mut inputs = Inputs::new();
        for (id, origin) in &self.controlled {
            if let Some((_, values)) = recorded.iter().find(|(kind, _)| kind == origin) {
                inputs.insert(*id, values.clone());
            }
        }
        inputs
    }

    fn repeat_calls(&mut self, recording: &Recording) {
        for call in recording.calls_from(self.call_step) {
            let object = match call.callee {
                Callee::Shared(id) => Some(id),
                Callee::Own(kind) => {
                    let own = self.controlled.iter().find(|(_, origin)| **origin == kind);
                    own.map(|(id, _)| *id)
                }
            };
            if object.is_some() {
                self.send(object, call.reliable, call.bytes.clone());
            }
        }
        self.call_step = recording.steps();
    }

    fn send(&mut self, object: Option<NetId>, reliable: bool, bytes: Vec<u8>) {
        let object = object.map(NetId::core);
        // The leader's messages are within the limits, and a connection that has ended says so itself.
        let _ = self.client.send(Message {
            object,
            reliable,
            bytes,
        });
    }
}
