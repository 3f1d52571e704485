//! The server's tick, which puts its parts to work in order.

use super::{
    admission,
    applicants::Applicants,
    calls::{Calls, Held},
    candidates::Candidates,
    chat::ChatRelay,
    claims::Claims,
    interest,
    level_change::LevelChange,
    migration::Succession,
    pings::Pings,
    publisher::Publisher,
    relay::Relay,
    roster::{Admitted, Roster},
    spectators::Spectators,
    tap::ServerTap,
};
use crate::{
    api::{Controller, Controls, NetId, Player, PlayerId, Settings, TickTimes, To},
    protocol::{self, Down, Inputs, RunId, SightReport, Successor, Token, Up, Welcome, encode},
    script::{
        Notice, Scripts, Situation,
        tick::{self, Pass},
    },
    sim::{
        Caller, Group, Level, Mode, Object, Order, RoomState, Sim, Stage, authority, carrying,
        characters, lifecycle, picture, rewind,
    },
    snapshot::Snapshot,
    stopwatch::Stopwatch,
};
use fyrox_naia_core::{
    DisconnectReason, Tick,
    feed::Frame,
    pack,
    session::{JoinRequest, Message, Server, ServerConfig, ServerEvent, Stats},
    socket::ServerSocket,
};
use std::time::Duration;

/// A bound on callbacks that set each other off within one tick. The rest waits for the next.
const MAX_ROUNDS: usize = 16;

pub(crate) struct ServerSide {
    core: Server,
    scripts: Scripts,
    run: RunId,
    roster: Roster,
    applicants: Applicants,
    calls: Calls,
    claims: Claims,
    chat: ChatRelay,
    pings: Pings,
    publisher: Publisher,
    relay: Relay,
    level_change: LevelChange,
    /// On a host that can be succeeded.
    succession: Option<Succession>,
    spectators: Spectators,
    /// While this peer records.
    recorded: Option<ServerTap>,
    now: Duration,
    /// Since the last tick.
    received: Vec<ServerEvent>,
    times: TickTimes,
}

impl ServerSide {
    /// The player that a new match's host is.
    pub(crate) const HOST: PlayerId = Roster::FIRST_PLAYER;

    /// `sim` must be in its level, with its clock set.
    pub(crate) fn new(
        socket: Box<dyn ServerSocket>,
        scripts: &Scripts,
        settings: &Settings,
        sim: &Sim,
        now: Duration,
    ) -> Self {
        let tick_rate = sim.clock.tick_rate();
        let send_rate = wanted_send_rate(settings, sim);
        // The link counts every connection as a player.
        let mut limits = settings.limits.clone();
        limits.players = limits.players.saturating_add(settings.spectators);
        let config = ServerConfig {
            tick_rate,
            send_rate,
            timeout: settings.timeout,
            budget_bytes_per_s: settings.budget_bytes_per_second,
            password: settings.password.clone(),
            limits,
            first_tick: sim.clock.tick() + 1,
            workers: fyrox_naia_io::workers::share,
        };
        let can_be_succeeded = settings.host_migration && sim.local.player().is_some();
        Self {
            core: Server::new(socket, config, now),
            scripts: scripts.clone(),
            run: RunId::new(fastrand::u64(..).to_le_bytes()),
            roster: Roster::new(scripts.clone(), settings.rejoin_time),
            applicants: Applicants::new(settings.timeout),
            calls: Calls::new(scripts.clone()),
            chat: ChatRelay::default(),
            pings: Pings::default(),
            claims: Claims::new(scripts.clone()),
            publisher: Publisher::default(),
            relay: Relay::default(),
            level_change: LevelChange::new(settings.same_data),
            succession: can_be_succeeded.then(|| Succession::new(settings, send_rate)),
            spectators: Spectators::new(settings),
            recorded: None,
            now,
            received: Vec::new(),
            times: TickTimes::default(),
        }
    }

    /// Starts a new match.
    pub(crate) fn open(&mut self, stage: &mut Stage, settings: &Settings) {
        let (wanted, rate) = (wanted_send_rate(settings, stage.sim), self.core.send_rate());
        if rate < wanted {
            let budget = settings.budget_bytes_per_second;
            stage.sim.log.event(format!(
                "a budget of {budget} bytes a second lowers the send rate from {wanted} to {rate}"
            ));
        }
        RoomState::of(stage.sim).settings = settings.room.clone();
        if stage.sim.local.player().is_some() {
            self.roster.seat_host(stage.sim, settings);
        }
        self.begin_level(stage);
    }

    /// Carries on the match of a host that has gone, from a snapshot that has been restored.
    pub(crate) fn take_over(&mut self, stage: &mut Stage, snapshot: &Snapshot) {
        let room = RoomState::of(stage.sim);
        room.generation = room.generation.saturating_add(1);
        let (players, next_player) = snapshot.players();
        self.roster
            .restore(stage.sim, players, next_player, self.now);
        if let Some(succession) = &mut self.succession {
            succession.inherit(snapshot, stage.sim.local.player(), self.now);
        }
        self.level_change.begin(NetId::NONE, self.now);
        if let Some(path) = snapshot.next_level() {
            self.level_change.request(path.clone());
        }
        authority::become_server(stage);
        self.scripts.notify_all(
            stage,
            NetId::NONE,
            Situation::outside(true),
            Notice::HostMigrated,
        );
        for request in stage.sim.calls.unanswered_requests() {
            self.scripts.answer(
                stage,
                request,
                Err("the host left before it answered"),
                Situation::Local,
            );
        }
        self.roster
            .remove(&mut self.core, stage, snapshot.host(), "was the host");
        // Now, so that what these callbacks changed counts as a change, and not as a first value.
        self.publisher.publish_state(&mut self.core, stage);
    }

    /// Receives, and runs the ticks that are due, up to `most_ticks`.
    pub(crate) fn step(
        &mut self,
        stage: &mut Stage,
        controls: &mut Controls,
        watch: &mut Stopwatch,
        clock: &dyn Fn() -> Duration,
        most_ticks: u32,
    ) {
        let now = clock();
        if let Some(succession) = &mut self.succession {
            succession.resume_after(now.saturating_sub(self.now));
        }
        self.now = now;
        self.core.receive(now);
        self.received
            .extend(std::iter::from_fn(|| self.core.poll_event()));
        self.times.receive += watch.lap();
        for _ in 0..most_ticks {
            let Some(tick) = self.core.next_tick(now) else {
                break;
            };
            picture::undraw(stage);
            stage.sim.clock.set_tick(tick);
            self.run_tick(stage, controls, watch);
            // By the clock, or the time of a slow tick would seem to have been spent in a router's queue.
            self.core.encode(clock());
            self.times.encode += watch.lap();
            self.core.flush(clock());
            self.times.send += watch.lap();
            stage.sim.log.tick_took(std::mem::take(&mut self.times));
        }
    }

    fn run_tick(&mut self, stage: &mut Stage, controls: &mut Controls, watch: &mut Stopwatch) {
        self.calls.begin_tick();
        self.take_results(stage);
        for event in std::mem::take(&mut self.received) {
            self.handle(stage, event);
            self.scripts.announce_spawns(stage);
        }
        self.roster
            .enforce_deadlines(&mut self.core, stage, self.now);
        let waiting = self
            .level_change
            .holds_play(self.roster.all_have_loaded(), self.now);
        let loading = self.roster.loading().filter(|_| waiting);
        if self
            .level_change
            .set_awaited(stage.sim.local.player(), loading)
        {
            let awaited = Down::Awaited(self.awaited().to_vec());
            self.roster.broadcast(&mut self.core, &awaited);
        }
        if stage.sim.clock.set_waiting(waiting) {
            self.roster
                .broadcast(&mut self.core, &Down::Pause(stage.sim.clock.pause()));
        }
        if !waiting {
            self.roster
                .let_enter(stage, self.level_change.first_object());
            self.claims.apply_due(stage);
            self.calls.run_due(stage, &self.roster);
            self.run_scripts(stage, controls);
            self.times.scripts += watch.lap();
            let listeners = stage.sim.objects.select(Group::Scripted, |_| true);
            let colliding = tick::step_physics(stage, &listeners);
            self.times.physics += watch.lap();
            tick::report_collisions(&self.scripts, stage, &colliding, Pass::First);
            while let Some(id) = stage.sim.lifetimes.pop_ended(stage.sim.clock.play_tick()) {
                lifecycle::despawn(stage.sim, id);
            }
        }
        self.run_consequences(stage);
        self.times.scripts += watch.lap();
        self.publish(stage);
        self.relay.send(&mut self.core, stage.sim);
        self.chat
            .update(&mut self.core, &self.roster, stage.sim, self.now);
        self.pings
            .update(&mut self.core, &self.roster, stage.sim, self.now);
        if let Some(succession) = &mut self.succession {
            succession.update(
                &mut self.core,
                stage,
                &self.roster,
                self.level_change.next_level(),
                self.now,
            );
        }
        let send_rate = self.core.send_rate();
        self.taps()
            .for_each(|tap| tap.end_tick(stage.sim, send_rate));
        let successors = self.succession.as_ref().and_then(Succession::named);
        self.spectators
            .update(&mut self.core, stage.sim, successors, self.now);
        self.times.capture += watch.lap();
    }

    fn handle(&mut self, stage: &mut Stage, event: ServerEvent) {
        match event {
            ServerEvent::Joining { request, hello } => {
                let answer = self.admit(stage, request, &hello);
                self.answer_join(stage, request, answer);
            }
            ServerEvent::Joined { player } => {
                if self.spectators.connect(stage.sim, PlayerId(player.0)) {
                    return;
                }
                let offer = self.level_change.offer(&stage.sim.level);
                self.roster
                    .bring_online(&mut self.core, stage.sim, PlayerId(player.0), &offer);
                ChatRelay::catch_up(&mut self.core, &self.roster, stage.sim, PlayerId(player.0));
                if !self.awaited().is_empty() {
                    let awaited = Down::Awaited(self.awaited().to_vec());
                    self.roster
                        .tell(&mut self.core, PlayerId(player.0), &awaited);
                }
            }
            ServerEvent::Left { player, reason } => {
                let player = PlayerId(player.0);
                if self.spectators.lose(stage.sim, player, &reason) {
                    return;
                }
                if self.roster.entered_at(player).is_some() {
                    self.calls.run_held(stage, player, Tick(u32::MAX));
                }
                if let Some(succession) = &mut self.succession {
                    succession.lose(player, &reason, self.now);
                }
                self.roster
                    .lose(&mut self.core, stage, player, &reason, self.now);
            }
            ServerEvent::Message { player, message } => {
                self.read_message(stage, PlayerId(player.0), message)
            }
        }
    }

    /// The first players for whom play stands still.
    pub(crate) fn awaited(&self) -> &[PlayerId] {
        self.level_change.awaited()
    }

    /// Hands over what async work has given since the last tick.
    fn take_results(&mut self, stage: &mut Stage) {
        if !stage.sim.clock.is_waiting() {
            self.scripts.deliver_results(stage);
        }
        let answers = self
            .applicants
            .review(&self.core, &mut self.roster, stage, self.now);
        for (request, answer) in answers {
            self.answer_join(stage, request, answer);
        }
        self.scripts.announce_spawns(stage);
    }

    fn answer_join(
        &mut self,
        stage: &mut Stage,
        request: JoinRequest,
        answer: Result<Admitted, DisconnectReason>,
    ) {
        match answer {
            Ok(Admitted::NotYet(player)) => self.applicants.add(request, player, self.now),
            Ok(Admitted::Seated(id, token)) => {
                let Some(player) = stage.sim.players.get(id).cloned() else {
                    return;
                };
                let mut welcome = self.welcome(stage.sim, &player, token);
                if let Some(succession) = &mut self.succession {
                    welcome.successors = succession.welcome(id);
                    welcome.standby_on = self.core.request_addr(request).map(|it| it.ip());
                }
                self.core.accept(request, id.core(), &encode(&welcome));
            }
            // Others may have come while the scripts checked this one.
            Ok(Admitted::Watching(spectator)) => match self.spectators.check_room() {
                Ok(()) => {
                    let welcome = self.welcome(stage.sim, &spectator, Token::default());
                    self.core
                        .accept(request, spectator.id.core(), &encode(&welcome));
                    self.core.blind(spectator.id.core());
                    self.spectators.add(spectator);
                }
                Err(reason) => self.core.refuse(request, reason),
            },
            Err(reason) => self.core.refuse(request, reason),
        }
    }

    fn welcome(&self, sim: &mut Sim, player: &Player, token: Token) -> Welcome {
        let (succession, claim) = (self.succession.as_ref(), RoomState::of(sim).claim);
        Welcome {
            token,
            run: self.run,
            seed: sim.random.seed(),
            standby_on: None,
            takes_browsers: succession.is_some_and(Succession::takes_browsers),
            room: (claim.zip(player.key).zip(player.address))
                .map(|((it, key), from)| it.pass(key, from)),
            successors: self.successors().map(<[_]>::to_vec),
            earlier: succession
                .map(Succession::earlier_successors)
                .unwrap_or_default(),
            host: sim.local.player(),
            spectates: player.spectator,
        }
    }

    fn admit(
        &mut self,
        stage: &mut Stage,
        request: JoinRequest,
        bytes: &[u8],
    ) -> Result<Admitted, DisconnectReason> {
        let mut info = admission::read_request(stage.sim, bytes)?;
        if info.spectates {
            self.spectators.check_room()?;
            info.copy_of = None;
        }
        if info.spectates || info.lost_run.is_some_and(|run| run != self.run) {
            info.resume = None;
        }
        if let Some(succession) = &mut self.succession
            && let Some(reason) = succession.puts_off(&info, self.now)
        {
            return Err(DisconnectReason::Unreachable(reason.to_owned()));
        }
        // A socket that takes both kinds shows an IPv4 address as an IPv6 one.
        let address = self.core.request_addr(request);
        let address = address.map(|from| (from.ip().to_canonical(), from.port()).into());
        if info.spectates {
            let spectator =
                admission::newcomer(stage.sim, self.spectators.take_id(), info, address);
            return self.roster.consider(stage, spectator);
        }
        self.roster.admit(stage, info, self.now, address)
    }

    fn read_message(&mut self, stage: &mut Stage, player: PlayerId, message: Message) {
        if !self.roster.hear_from(player) {
            return;
        }
        match protocol::decode(&message.bytes, stage.sim.local.limits()) {
            Ok(Up::Loaded { number, other_data }) => {
                if number == self.level_change.number() && self.roster.confirm_load(player) {
                    self.claims.restart_for(stage.sim, player);
                    if let Some(files) = stage.sim.level.data().list(&other_data) {
                        let line = format!("player {player} has other gameplay data in {files}");
                        stage.sim.log.event(line);
                    }
                }
            }
            Ok(Up::Standby { socket, in_room }) => {
                let key = stage.sim.players.get(player).and_then(|it| it.key);
                if let Some(succession) = &mut self.succession {
                    succession.enlist(&self.core, player, socket, key.filter(|_| in_room));
                }
            }
            Ok(Up::Near(ids)) => self.relay.subscribe(stage.sim, player, ids),
            Ok(Up::Chat(text)) => self.chat.hear(player, text),
            Ok(Up::States(states)) => {
                for state in states {
                    self.claims.receive(stage.sim, player, state);
                }
            }
            Ok(call) => self.read_call(stage, player, call, &message),
            Err(error) => self.core.disconnect(
                player.core(),
                DisconnectReason::Malformed(error.to_string()),
            ),
        }
    }

    /// A call waits until the player has entered the level, and until the states that its object's
    /// owner sent before it have been applied. The player's later calls wait behind it.
    fn read_call(&mut self, stage: &mut Stage, player: PlayerId, call: Up, message: &Message) {
        let object = message.object.map_or(NetId::NONE, |id| NetId(id.0));
        let entered = self.roster.entered_at(player).is_some();
        let is_owner = stage
            .sim
            .objects
            .get(object)
            .is_some_and(|object| object.header().owner == Some(player));
        let states_due = self.claims.last_due(object).filter(|_| is_owner);
        if entered && states_due.is_none() && !self.calls.holds_any_from(player) {
            return self.calls.run(stage, Caller::Player(player), object, call);
        }
        if !entered && !message.reliable {
            stage.sim.counters.dropped_rpcs += 1;
            return;
        }
        let bytes = message.bytes.len() + size_of::<Held>();
        let held = Held {
            not_before: states_due.unwrap_or_default(),
            object,
            call,
            bytes,
        };
        if self.calls.hold(player, held) / 2 > stage.sim.local.limits().message_bytes as usize {
            let cause = "too many calls before the level began (message_bytes)".to_owned();
            self.core
                .disconnect(player.core(), DisconnectReason::OverLimit(cause));
        }
    }

    /// Gives each object its controller's input, and runs its `tick`.
    fn run_scripts(&mut self, stage: &mut Stage, controls: &mut Controls) {
        let mut inputs = self.scripts.sample_local_inputs(stage, controls);
        self.read_inputs(stage.sim, &mut inputs);
        characters::begin_tick(stage, |_| true);
        for id in stage
            .sim
            .objects
            .select(Group::Scripted, |object| object.mode() == Mode::Authority)
        {
            let is_bots = stage.sim.objects.living(id).is_some_and(|object| {
                let header = object.header();
                header.controller() == Controller::Bot
                    || header
                        .controlling_player()
                        .is_some_and(|player| stage.sim.players.is_computer(player))
            });
            let values = if is_bots {
                self.scripts.sample_input(stage, id, None)
            } else {
                inputs.remove(&id).unwrap_or_default()
            };
            let earlier_calls = stage.sim.calls.queued();
            tick::run_object(&self.scripts, stage, id, &values, Pass::First);
            self.calls.run_own(stage, earlier_calls);
            self.relay.note(id, values);
        }
    }

    fn read_inputs(&self, sim: &mut Sim, inputs: &mut Inputs) {
        let mut views = Vec::new();
        for player in sim.players.iter().map(|player| player.id) {
            let Some(input) = self.core.input(player.core()) else {
                continue;
            };
            let Ok(mut given) = pack::decode::<Inputs>(input.bytes, sim.local.limits()) else {
                sim.counters.dropped_inputs += 1;
                continue;
            };
            let sight = SightReport::take_from(&mut given, sim.local.limits());
            views.push((player, input.view_time, sight.filter(|_| !input.repeated)));
            for (id, values) in given {
                if sim
                    .objects
                    .get(id)
                    .is_some_and(|object| object.header().controlling_player() == Some(player))
                {
                    inputs.insert(id, values);
                } else if !input.repeated {
                    sim.counters.dropped_inputs += 1;
                }
            }
        }
        rewind::set_views(sim, views);
    }

    /// Runs what this tick's callbacks have set off, in the order in which a client hears of it:
    /// spawns, changes, calls, despawns.
    fn run_consequences(&mut self, stage: &mut Stage) {
        for _ in 0..MAX_ROUNDS {
            self.calls.run_own(stage, 0);
            for order in stage.sim.orders.take() {
                match order {
                    Order::Kick(player, reason) => {
                        self.roster.kick(&mut self.core, stage, player, &reason)
                    }
                    Order::AddComputer => self.roster.seat_computer(&mut self.core, stage.sim),
                    Order::ChangeLevel(path) => self.level_change.request(path),
                    Order::Mark(text) => {
                        self.taps().for_each(|tap| tap.mark(&text));
                        (self.roster).broadcast_with_update(&mut self.core, &Down::Marker(text));
                    }
                }
            }
            self.scripts.announce_spawns(stage);
            self.announce_changes(stage);
            let mut ran = self.deliver_to_host(stage);
            while let Some(id) = stage.sim.objects.pop_pending_despawn() {
                self.announce_despawn(stage, id);
                ran = true;
            }
            let sim = &*stage.sim;
            if !ran && sim.calls.queued() == 0 && sim.orders.is_empty() && !sim.outbox.has_new() {
                return;
            }
        }
        self.deliver_to_host(stage);
        stage.sim.log.mistake(
            "callbacks keep calling each other within one tick; break the cycle".to_owned(),
        );
    }

    fn announce_changes(&self, stage: &mut Stage) {
        for id in stage
            .sim
            .objects
            .group(Group::Watched)
            .iter()
            .copied()
            .collect::<Vec<_>>()
        {
            // What changes in the tick of its spawn is an object's first value, as on a client.
            if self.publisher.has_published(id) {
                self.scripts.announce_changes(stage, id);
            } else {
                self.scripts.accept_changes(stage, id);
            }
        }
        self.scripts.announce_spawns(stage);
    }

    fn announce_despawn(&mut self, stage: &mut Stage, id: NetId) {
        carrying::detach_all_from(stage, id);
        if stage.sim.objects.group(Group::Scripted).contains(&id) {
            stage
                .sim
                .outbox
                .push(To::All, id, None, true, Down::Despawning);
            self.scripts
                .notify(stage, id, Situation::Shared, Notice::Despawning);
            self.deliver_to_host(stage);
        }
        self.publisher.finish(id);
    }

    /// Runs the new messages that are for this peer's own player. Returns whether a script ran.
    fn deliver_to_host(&self, stage: &mut Stage) -> bool {
        self.scripts.announce_spawns(stage);
        let mut ran = false;
        for (id, message) in stage.sim.outbox.take_local(stage.sim.local.player()) {
            ran |= matches!(message, Down::Call { .. } | Down::Answer { .. });
            self.scripts
                .deliver(stage, stage.sim.clock.tick(), id, &message);
            self.scripts.announce_spawns(stage);
        }
        ran
    }

    fn publish(&mut self, stage: &mut Stage) {
        self.claims.relay_animations(stage, &self.roster);
        self.publisher.publish_state(&mut self.core, stage);
        self.claims.update_owners(stage.sim, &self.roster);
        interest::publish(&self.scripts, &mut self.core, stage, &self.roster);
        for tap in self.recorded.iter_mut().chain(self.spectators.tap()) {
            tap.observe(stage.sim, &self.publisher);
        }
        self.publisher
            .publish_events(&mut self.core, stage, &self.roster);
    }

    fn taps(&mut self) -> impl Iterator<Item = &mut ServerTap> {
        self.recorded.iter_mut().chain(self.spectators.tap())
    }

    /// The frames since the last call. They begin with a call that has `wanted`, and end with one that has not.
    pub(crate) fn record(&mut self, wanted: bool) -> Vec<Frame> {
        self.recorded.take_if(|_| !wanted);
        match wanted {
            true => (self.recorded.get_or_insert_with(|| ServerTap::new(true))).take_frames(),
            false => Vec::new(),
        }
    }

    pub(crate) fn spectators(&self) -> impl Iterator<Item = &Player> {
        self.spectators.iter()
    }

    /// See [`LevelChange::reload`].
    pub(crate) fn reload(&mut self, sim: &Sim, files: Vec<String>) {
        self.level_change.reload(sim.level.path(), files);
    }

    /// The level that this peer must now load, if a script has asked for one.
    pub(crate) fn start_loading(&mut self) -> Option<String> {
        self.level_change.start_loading()
    }

    /// The level could not be loaded, so play goes on in this one.
    pub(crate) fn abandon_loading(&mut self) {
        self.level_change.abandon_loading();
    }

    /// Despawns what does not go on to the next level.
    pub(crate) fn end_level(&mut self, stage: &mut Stage, next: &Level) {
        picture::undraw(stage);
        let keeps_any = !self.level_change.is_reloading();
        let is_persistent = |object: &Object| keeps_any && *object.schema().identity.persistent;
        // What `on_despawn` spawns must go too.
        for _ in 0..MAX_ROUNDS {
            let going = stage
                .sim
                .objects
                .find_living(|object| !is_persistent(object) || next.origin_for(object).is_none());
            for &id in &going {
                if let Some(object) = stage
                    .sim
                    .objects
                    .get(id)
                    .filter(|object| is_persistent(object))
                {
                    let (name, level) = (&object.schema().name, next.path());
                    stage.sim.log.mistake(format!(
                        "{name}: it cannot outlive its level; list its prefab, unchanged, in the NetworkManager of {level}"
                    ));
                }
                lifecycle::despawn(stage.sim, id);
            }
            tick::end_contacts(&self.scripts, stage);
            self.run_consequences(stage);
            if going.is_empty() {
                break;
            }
        }
        self.publish(stage);
        self.taps().for_each(|tap| tap.end_level(stage.sim));
    }

    /// Offers the level that has just been entered to the players, and waits for them.
    pub(crate) fn begin_level(&mut self, stage: &mut Stage) {
        self.level_change
            .begin(stage.sim.objects.next_id(), self.now);
        self.roster.begin_level(stage.sim);
        self.roster
            .broadcast(&mut self.core, &self.level_change.offer(&stage.sim.level));
        lifecycle::spawn_placed(stage);
        // Here, as part of loading, and not in a tick that a large level would make late.
        self.run_consequences(stage);
        self.publish(stage);
    }

    /// Lets the scripts hear of every player's leaving. A successor is told nothing of it, and may be gone.
    pub(crate) fn dismiss_players(&mut self, stage: &mut Stage) {
        picture::undraw(stage);
        self.roster.unseat_all(stage);
    }

    /// Tells the clients at once that the server has gone.
    pub(crate) fn close(&mut self) {
        self.core.shutdown(DisconnectReason::ServerClosed);
    }

    /// See [`Succession::puts_off`]. `None` once this host can no longer step down.
    pub(crate) fn set_earlier_successors(&mut self, earlier: Option<Vec<Successor>>) {
        if let Some(succession) = &mut self.succession {
            succession.set_earlier_successors(earlier);
        }
    }

    /// See [`Succession::knocked_for`].
    pub(crate) fn knocked_for(&self) -> Duration {
        let succession = self.succession.as_ref();
        succession.map_or(Duration::ZERO, Succession::knocked_for)
    }

    /// See [`Roster::has_players`].
    pub(crate) fn has_players(&self) -> bool {
        self.roster.has_players()
    }

    /// See [`Roster::is_away`].
    pub(crate) fn is_away(&self, player: PlayerId) -> bool {
        self.roster.is_away(player)
    }

    /// On a host that can be succeeded.
    pub(crate) fn candidates(&mut self) -> Option<&mut Candidates> {
        Some(self.succession.as_mut()?.candidates())
    }

    /// See [`Succession::named`].
    pub(crate) fn successors(&self) -> Option<&[Successor]> {
        self.succession
            .as_ref()
            .map_or(Some(&[]), Succession::named)
    }

    /// See [`Succession::take_silent`].
    pub(crate) fn take_silent_successors(&mut self) -> Vec<Successor> {
        let (succession, is_alone) = (self.succession.as_mut(), !self.roster.has_players());
        succession.map_or_else(Vec::new, |it| it.take_silent(is_alone, self.now))
    }

    pub(crate) fn core(&self) -> &Server {
        &self.core
    }

    /// Each connection's own figures.
    pub(crate) fn connections(&self) -> impl Iterator<Item = (PlayerId, Stats)> {
        self.roster
            .online()
            .filter_map(|player| Some((player, self.core.stats(player.core())?)))
    }

    /// The totals of the connections that have ended.
    pub(crate) fn departed(&self) -> Stats {
        self.roster.departed()
    }

    /// When the level's scripts heard of a player.
    pub(crate) fn entered_at(&self, player: PlayerId) -> Option<Tick> {
        self.roster.entered_at(player)
    }

    pub(crate) fn has_published(&self, id: NetId) -> bool {
        self.publisher.has_published(id)
    }
}

fn wanted_send_rate(settings: &Settings, sim: &Sim) -> u32 {
    let of_level = *sim.level.manager().send_rate;
    settings
        .send_rate
        .unwrap_or(of_level)
        .clamp(1, sim.clock.tick_rate())
}
