//! Light players for load tests. They have no scene and run no scripts: each acknowledges all that it is
//! sent, and plays back the input of one full bot, with a delay of its own.

use super::{Network, Side, joining::hello};
use crate::{
    DisconnectReason, Limits, NetId, PlayerId, Status,
    protocol::{Down, Header, Inputs, Origin, Up, encode},
};
use fyrox_naia_core::{
    pack,
    session::{Client, ClientEvent, Message},
};
use serde_bytes::ByteBuf;
use std::{
    collections::{BTreeMap, VecDeque},
    time::Duration,
};

/// About a minute of steps, so that the players do not move in unison.
const RECORDED_STEPS: usize = 4000;
/// A prime, which spreads the delays over the recording.
const DELAY_STRIDE: usize = 397;

type Recorded = Vec<(Origin, Vec<ByteBuf>)>;

pub(crate) struct Crowd {
    address: String,
    size: usize,
    players: Vec<LightPlayer>,
    recording: VecDeque<Recorded>,
    recorded: usize,
}

struct LightPlayer {
    client: Client,
    id: Option<PlayerId>,
    controlled: BTreeMap<NetId, Origin>,
    /// The step of the recording that it plays next.
    position: usize,
}

impl Crowd {
    pub(crate) fn new(address: &str, size: usize) -> Self {
        Self {
            address: address.to_owned(),
            size,
            players: Vec::new(),
            recording: VecDeque::new(),
            recorded: 0,
        }
    }

    /// One more joins on each step, once `leader` plays. An `Err` says why one could not.
    pub(crate) fn step(&mut self, leader: &mut Network, now: Duration) -> Result<(), String> {
        if let Side::Client(client, _) = &leader.side {
            self.recording.push_back(client.last_inputs(&leader.world));
            self.recording
                .drain(..self.recording.len().saturating_sub(RECORDED_STEPS));
            self.recorded += 1;
        }
        if self.players.len() < self.size && leader.status() == Status::Playing {
            self.add(leader, now)?;
        }
        let first = self.recorded - self.recording.len();
        for (index, player) in self.players.iter_mut().enumerate() {
            // Each loops over the recording so far.
            player.position = if (first..self.recorded).contains(&(player.position + 1)) {
                player.position + 1
            } else {
                first
            };
            match player.step(
                self.recording.get(player.position - first),
                &leader.settings.limits,
                now,
            ) {
                // The leader hears of that too, and ends the run.
                Ok(()) | Err(DisconnectReason::ServerClosed) => {}
                Err(reason) => return Err(format!("bot {}: {reason}", index + 2)),
            }
        }
        Ok(())
    }

    fn add(&mut self, leader: &mut Network, now: Duration) -> Result<(), String> {
        let (mut settings, number) = (leader.settings.clone(), self.players.len() + 2);
        settings.name = format!("Bot {number}");
        settings.conditions.seed ^= number as u64;
        let socket = leader
            .transport
            .connect(&self.address, settings.pin, &settings)
            .map_err(|error| error.to_string())?;
        let client = Client::new(
            socket,
            settings.client_config(),
            hello(&leader.game.name, &settings, None),
            now,
        );
        let position = number * DELAY_STRIDE % self.recorded.max(1);
        self.players.push(LightPlayer {
            client,
            id: None,
            controlled: BTreeMap::new(),
            position,
        });
        Ok(())
    }
}

impl Drop for Crowd {
    fn drop(&mut self) {
        self.players
            .iter_mut()
            .for_each(|player| player.client.disconnect(DisconnectReason::Left));
    }
}

impl LightPlayer {
    fn step(
        &mut self,
        recorded: Option<&Recorded>,
        limits: &Limits,
        now: Duration,
    ) -> Result<(), DisconnectReason> {
        self.client.receive(now);
        while let Some(event) = self.client.poll_event() {
            match event {
                ClientEvent::Connected { player, .. } => {
                    self.id = Some(PlayerId(player.0));
                    self.client.skim();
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
                    if let Ok(Down::Level(offer)) = crate::protocol::decode(&message.bytes, limits)
                    {
                        let loaded = Message {
                            object: None,
                            reliable: true,
                            bytes: encode(&Up::Loaded(offer.number)),
                        };
                        self.client
                            .send(loaded)
                            .map_err(|error| DisconnectReason::Failed(error.to_string()))?;
                    }
                }
                _ => {}
            }
        }
        let for_kind = |origin: &Origin| {
            recorded?
                .iter()
                .find(|(kind, _)| kind == origin)
                .map(|(_, values)| values.clone())
        };
        let inputs: Inputs = self
            .controlled
            .iter()
            .filter_map(|(id, origin)| Some((*id, for_kind(origin)?)))
            .collect();
        while let Some(tick) = self.client.next_tick(now) {
            self.client
                .send_input(tick, &encode(&inputs), self.client.view_time(now));
        }
        self.client.flush(now);
        Ok(())
    }
}
