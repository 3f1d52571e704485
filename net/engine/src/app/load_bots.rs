//! Light players for load tests. They have no scene and run no scripts: each acknowledges all that it is
//! sent, and plays back the input of one full bot, with a delay of its own. They have a thread of
//! their own, so that they stay punctual when that bot's scene is slow.

use crate::{
    api::{NetId, PlayerId, Status},
    peer::{Network, joining::join_info},
    protocol::{Down, Header, Inputs, Origin, Up, decode, encode},
};
use fyrox_naia_core::{
    DisconnectReason, Limits, pack,
    session::{Client, ClientConfig, ClientEvent, Message},
    socket::ClientSocket,
};
use serde_bytes::ByteBuf;
use std::{
    collections::{BTreeMap, VecDeque},
    sync::mpsc::{self, Receiver, Sender, TryRecvError},
    thread::{self, JoinHandle},
    time::{Duration, Instant},
};

const STEP: Duration = Duration::from_nanos(1_000_000_000 / 60);
/// About a minute of steps, so that the players do not move in unison.
const RECORDED_STEPS: usize = 4000;
/// A prime, which spreads the delays over the recording.
const DELAY_STRIDE: usize = 397;

type Recorded = Vec<(Origin, Vec<ByteBuf>)>;

type Outcome = Result<(), String>;

pub(crate) struct LoadBots {
    address: String,
    size: usize,
    added: usize,
    /// The thread ends when the sender is dropped, or with the reason why a player was lost.
    running: Option<(Sender<Order>, JoinHandle<Outcome>)>,
}

enum Order {
    Record(Recorded),
    Join(Box<dyn ClientSocket>, ClientConfig, Vec<u8>),
}

struct LightPlayer {
    client: Client,
    id: Option<PlayerId>,
    controlled: BTreeMap<NetId, Origin>,
    /// The step of the recording that it plays next.
    position: usize,
}

impl LoadBots {
    pub(crate) fn new(address: &str, size: usize, limits: Limits) -> Self {
        let (sender, orders) = mpsc::channel();
        Self {
            address: address.to_owned(),
            size,
            added: 0,
            running: Some((
                sender,
                thread::spawn(move || Playback::default().play(&orders, &limits)),
            )),
        }
    }

    /// One more joins on each step, once `leader` plays. An `Err` says why one could not.
    pub(crate) fn step(&mut self, leader: &mut Network) -> Outcome {
        if let Some(client) = leader.client() {
            self.order(Order::Record(client.last_inputs(leader.sim())))?;
        }
        if self.added == self.size || leader.status() != Status::Playing {
            return Ok(());
        }
        let (mut settings, number) = (leader.settings.clone(), self.added + 2);
        settings.name = format!("Bot {number}");
        settings.conditions.seed ^= number as u64;
        let socket = leader
            .transport()
            .connect(&self.address, settings.pin, &settings)
            .map_err(|error| error.to_string())?;
        self.added += 1;
        let join_info = join_info(leader.game().name(), &settings, None);
        self.order(Order::Join(socket, settings.client_config(), join_info))
    }

    fn order(&mut self, order: Order) -> Outcome {
        match &self.running {
            Some((sender, _)) if sender.send(order).is_ok() => Ok(()),
            _ => self.stop(),
        }
    }

    fn stop(&mut self) -> Outcome {
        let Some((sender, thread)) = self.running.take() else {
            return Ok(());
        };
        drop(sender);
        thread
            .join()
            .unwrap_or_else(|_| Err("the bots' thread panicked".into()))
    }
}

impl Drop for LoadBots {
    fn drop(&mut self) {
        let _ = self.stop();
    }
}

/// What the bots' thread owns.
#[derive(Default)]
struct Playback {
    players: Vec<LightPlayer>,
    recording: VecDeque<Recorded>,
    recorded: usize,
}

impl Playback {
    fn play(&mut self, orders: &Receiver<Order>, limits: &Limits) -> Outcome {
        let (origin, mut due) = (Instant::now(), Duration::ZERO);
        loop {
            match orders.try_recv() {
                Ok(order) => self.obey(order, origin.elapsed()),
                Err(TryRecvError::Empty) => {
                    self.step(limits, origin)?;
                    due = (due + STEP).max(origin.elapsed());
                    thread::sleep(due.saturating_sub(origin.elapsed()));
                }
                Err(TryRecvError::Disconnected) => return Ok(()),
            }
        }
    }

    fn obey(&mut self, order: Order, now: Duration) {
        match order {
            Order::Record(inputs) => {
                self.recording.push_back(inputs);
                self.recording
                    .drain(..self.recording.len().saturating_sub(RECORDED_STEPS));
                self.recorded += 1;
            }
            Order::Join(socket, config, join_info) => self.players.push(LightPlayer {
                client: Client::new(socket, config, join_info, now),
                id: None,
                controlled: BTreeMap::new(),
                position: (self.players.len() + 2) * DELAY_STRIDE % self.recorded.max(1),
            }),
        }
    }

    fn step(&mut self, limits: &Limits, origin: Instant) -> Outcome {
        let kept = self.recorded - self.recording.len()..self.recorded;
        for (player, number) in self.players.iter_mut().zip(2..) {
            // Each loops over the recording so far.
            let next = player.position + 1;
            player.position = if kept.contains(&next) {
                next
            } else {
                kept.start
            };
            let inputs = self.recording.get(player.position - kept.start);
            match player.step(inputs, limits, origin.elapsed()) {
                // The leader hears of that too, and ends the run.
                Ok(()) | Err(DisconnectReason::ServerClosed) => {}
                Err(reason) => return Err(format!("bot {number}: {reason}")),
            }
        }
        Ok(())
    }
}

impl Drop for Playback {
    /// All leave at once: each waits for its own goodbye when it is dropped.
    fn drop(&mut self) {
        for player in &mut self.players {
            player.client.disconnect(DisconnectReason::Left);
        }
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
