//! The server's side of a match, on a dedicated server and on a host alike.

mod calls;
mod handover;
mod owners;
mod publish;
mod seats;

use crate::{
    Controller, Controls, DisconnectReason, NetId, PlayerId, Settings, TickTimes,
    hooks::Notice,
    network::Stopwatch,
    protocol::{Down, Inputs, LevelOffer, encode},
    world::{Level, Mode, Order, Stage, World},
};
use fyrox_naia_core::{
    pack,
    session::{Message, Server, ServerConfig, ServerEvent, Stats},
    socket::ServerSocket,
    state::LayoutId,
};
use std::{collections::BTreeMap, time::Duration};

/// How long play waits for a player to load a new level. The others then go on without that player.
const LOAD_PATIENCE: Duration = Duration::from_secs(30);
/// A bound on callbacks that set each other off within one tick. The rest waits for the next.
const MAX_ROUNDS: usize = 16;

pub(crate) struct ServerSide {
    pub(crate) core: Server,
    send_rate: u32,
    now: Duration,
    received: Vec<ServerEvent>,
    times: TickTimes,

    seats: BTreeMap<PlayerId, seats::Seat>,
    next_player: PlayerId,
    rejoin_time: Duration,
    /// The totals of the connections that have ended.
    pub(crate) departed: Stats,

    level_number: u32,
    /// The objects from here on belong to this level, and the ones before outlived another.
    first_of_level: NetId,
    paused_until: Duration,
    /// The level that a script has asked for.
    pub(crate) wanted_level: Option<String>,

    layouts: BTreeMap<Vec<String>, LayoutId>,
    published: BTreeMap<NetId, publish::Published>,
    succession: Option<handover::Succession>,
}

impl ServerSide {
    /// The world must be in its level, with its tick and tick rate set.
    pub(crate) fn new(
        socket: Box<dyn ServerSocket>,
        settings: &Settings,
        world: &World,
        send_rate: u32,
        now: Duration,
    ) -> Self {
        let send_rate = send_rate.clamp(1, world.tick_rate);
        let config = ServerConfig {
            tick_rate: world.tick_rate,
            send_rate,
            timeout: settings.timeout,
            budget_bytes_per_s: settings.budget_bytes_per_second,
            password: settings.password.clone(),
            limits: settings.limits.clone(),
            first_tick: world.tick + 1,
        };
        Self {
            core: Server::new(socket, config, now),
            send_rate,
            now,
            received: Vec::new(),
            times: TickTimes::default(),
            seats: BTreeMap::new(),
            next_player: PlayerId(1),
            rejoin_time: settings.rejoin_time,
            departed: Stats::default(),
            level_number: 0,
            first_of_level: NetId::NONE,
            paused_until: Duration::ZERO,
            wanted_level: None,
            layouts: BTreeMap::new(),
            published: BTreeMap::new(),
            succession: (settings.host_migration && world.you.is_some())
                .then(|| handover::Succession::new(settings)),
        }
    }

    /// Receives, and runs the ticks that are due, up to `most_ticks`.
    pub(crate) fn step(
        &mut self,
        stage: &mut Stage,
        controls: &mut Controls,
        now: Duration,
        most_ticks: u32,
    ) {
        let mut watch = Stopwatch::start();
        self.now = now;
        self.core.receive(now);
        self.received
            .extend(std::iter::from_fn(|| self.core.poll_event()));
        self.times.receive += watch.lap();
        for _ in 0..most_ticks {
            let Some(tick) = self.core.next_tick(now) else {
                break;
            };
            stage.undraw();
            stage.world.tick = tick;
            self.run_tick(stage, controls, &mut watch);
            stage
                .world
                .journal
                .tick_took(std::mem::take(&mut self.times));
        }
    }

    fn run_tick(&mut self, stage: &mut Stage, controls: &mut Controls, watch: &mut Stopwatch) {
        for event in std::mem::take(&mut self.received) {
            match event {
                ServerEvent::Joining { request, hello } => self.consider(stage, request, &hello),
                ServerEvent::Joined { player } => self.introduce(stage.world, PlayerId(player.0)),
                ServerEvent::Left { player, reason } => {
                    self.lose(stage, PlayerId(player.0), &reason)
                }
                ServerEvent::Message { player, message } => {
                    self.read_message(stage, PlayerId(player.0), message)
                }
            }
            stage.greet_newborn();
        }
        self.tend_seats(stage);
        if !self.is_paused() {
            self.apply_owner_states(stage);
            self.run_scripts(stage, controls);
            self.times.scripts += watch.lap();
            let colliding = stage.colliding_objects();
            stage.step_physics(&colliding);
            self.times.physics += watch.lap();
            stage.report_collisions(&colliding);
        }
        self.settle(stage);
        self.times.scripts += watch.lap();
        self.publish(stage);
        self.hand_over(stage);
        self.times.capture += watch.lap();
        self.core.encode(self.now);
        self.times.encode += watch.lap();
        self.core.flush(self.now);
        self.times.send += watch.lap();
    }

    fn is_paused(&mut self) -> bool {
        if self.seats.values().all(|seat| !seat.online || seat.loaded) {
            self.paused_until = Duration::ZERO;
        }
        self.now < self.paused_until
    }

    fn run_scripts(&mut self, stage: &mut Stage, controls: &mut Controls) {
        let mut inputs = stage.sample_local_inputs(controls);
        let world = &mut *stage.world;
        world.view_times.clear();
        for &player in self.seats.keys() {
            let Some(input) = self.core.input(player.core()) else {
                continue;
            };
            world.view_times.insert(player, input.view_time);
            let Ok(given) = pack::decode::<Inputs>(input.bytes, &world.limits) else {
                world.counters.dropped_inputs += 1;
                continue;
            };
            for (id, values) in given {
                match world
                    .objects
                    .get(&id)
                    .is_some_and(|object| object.header.controlling_player() == Some(player))
                {
                    true => drop(inputs.insert(id, values)),
                    false => world.counters.dropped_inputs += u64::from(!input.repeated),
                }
            }
        }
        for id in world
            .select(|object| object.mode == Mode::Authority && !object.schema.scripts.is_empty())
        {
            let Some(header) = stage.world.living(id).map(|object| &object.header) else {
                continue;
            };
            let values = match header.controller() {
                Controller::Bot => stage.sample_input(id, None),
                _ => inputs.remove(&id).unwrap_or_default(),
            };
            let queued = stage.world.calls.len();
            stage.tick_object(id, &values);
            for call in stage.world.calls.split_off(queued) {
                self.handle_own_call(stage, call);
            }
        }
    }

    /// Runs what this tick's callbacks have set off, in the order in which a client hears of it:
    /// spawns, changes, calls, despawns.
    fn settle(&mut self, stage: &mut Stage) {
        let mut delivered = 0;
        for _ in 0..MAX_ROUNDS {
            for call in std::mem::take(&mut stage.world.calls) {
                self.handle_own_call(stage, call);
            }
            for order in std::mem::take(&mut stage.world.orders) {
                match order {
                    Order::Kick(player, reason) => self.kick(stage, player, &reason),
                    Order::ChangeLevel(path) => self.wanted_level = Some(path),
                }
            }
            stage.greet_newborn();
            let watched = stage
                .world
                .objects
                .iter()
                .filter(|(_, object)| object.may_have_news());
            for id in watched.map(|(id, _)| *id).collect::<Vec<_>>() {
                // What changes in the tick of its spawn is an object's first value, as on a client.
                stage.notice_changes(id, self.published.contains_key(&id));
            }
            delivered = Self::deliver_locally(stage, delivered, false);
            while let Some(id) = stage.world.doomed.pop_front() {
                stage.detach_all_from(id);
                stage.notify(id, Notice::Despawning);
                stage.greet_newborn();
            }
            let world = &stage.world;
            if world.calls.is_empty() && world.orders.is_empty() && delivered == world.outbox.len()
            {
                return;
            }
        }
        Self::deliver_locally(stage, delivered, true);
    }

    /// Runs the queued messages, from `first` on, that are for this peer's own player.
    fn deliver_locally(stage: &mut Stage, first: usize, last_round: bool) -> usize {
        let end = stage.world.outbox.len();
        for index in first..end {
            let outgoing = &stage.world.outbox[index];
            if stage.world.you.is_some_and(|you| outgoing.is_for(you)) {
                let (id, message) = (outgoing.object, outgoing.message.clone());
                stage.deliver(stage.world.tick, id, &message);
            }
        }
        if last_round {
            stage.world.journal.mistake(
                "callbacks keep calling each other within one tick; break the cycle".to_owned(),
            );
        }
        end
    }

    /// Starts a new match in the world's level.
    pub(crate) fn open(&mut self, stage: &mut Stage, settings: &Settings) {
        if stage.world.you.is_some() {
            self.seat_host(stage.world, settings);
        }
        self.begin_level(stage);
    }

    /// Despawns what does not go on to the next level.
    pub(crate) fn end_level(&mut self, stage: &mut Stage, next: &Level) {
        stage.undraw();
        // What `on_despawn` spawns must go too.
        for _ in 0..MAX_ROUNDS {
            let staying = |object: &crate::world::Object| {
                *object.schema.identity.persistent && next.origin_for(object).is_some()
            };
            let going = stage.world.select(|object| !staying(object));
            if going.is_empty() {
                break;
            }
            for id in going {
                let schema = &stage.world.objects[&id].schema;
                if *schema.identity.persistent {
                    let (name, level) = (&schema.name, &next.path);
                    let mistake = format!(
                        "{name}: it cannot outlive its level; list its prefab, unchanged, in the NetworkManager of {level}"
                    );
                    stage.world.journal.mistake(mistake);
                }
                stage.despawn(id);
            }
            self.settle(stage);
        }
        self.publish(stage);
    }

    /// Offers the world's level to the players, and waits for them.
    pub(crate) fn begin_level(&mut self, stage: &mut Stage) {
        self.level_number += 1;
        self.first_of_level = stage.world.next_id;
        self.paused_until = self.now + LOAD_PATIENCE;
        for (player, seat) in &mut self.seats {
            (seat.loaded, seat.greeted) = (Some(*player) == stage.world.you, None);
        }
        self.broadcast(&self.offer(stage.world));
        stage.spawn_placed();
        // Here, as part of loading, and not in a tick that a large level would make late.
        self.publish(stage);
    }

    fn offer(&self, world: &World) -> Down {
        let level = &world.level;
        Down::Level(LevelOffer {
            number: self.level_number,
            path: level.path.clone(),
            manifest: level.manifest.clone(),
        })
    }

    /// Sends a reliable message that is about no object.
    fn tell(&mut self, player: PlayerId, message: &Down) {
        self.tell_encoded(player, encode(message));
    }

    fn tell_encoded(&mut self, player: PlayerId, bytes: Vec<u8>) {
        let message = Message {
            object: None,
            reliable: true,
            bytes,
        };
        if let Err(error) = self.core.send(player.core(), message)
            && self.seats.get(&player).is_some_and(|seat| seat.online)
        {
            self.core.disconnect(
                player.core(),
                DisconnectReason::OverLimit(error.to_string()),
            );
        }
    }

    fn broadcast(&mut self, message: &Down) {
        let bytes = encode(message);
        for player in self.online().collect::<Vec<_>>() {
            self.tell_encoded(player, bytes.clone());
        }
    }

    /// The players who are connected over the network.
    pub(crate) fn online(&self) -> impl Iterator<Item = PlayerId> {
        self.seats
            .iter()
            .filter(|(_, seat)| seat.online)
            .map(|(player, _)| *player)
    }
}
