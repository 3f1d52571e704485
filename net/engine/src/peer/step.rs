//! Advances a peer: its connection, its level loading and its ticks.

use super::{
    dialer::Address,
    joining::{Joining, Progress, Target, join_info},
    loading::{LevelLoad, LoadedLevel},
    network::Network,
    probes::Probes,
    room_upkeep,
    state::{Connected, Opening, Serving, State},
    transport::uptime,
    venue::Surroundings,
    watching::Watching,
};
use crate::{
    api::{NetId, PlayerId, Role, Status},
    assets,
    client::ClientSide,
    script::{Notice, Situation},
    server::ServerSide,
    sim::{LocalPeer, RoomState, picture},
    snapshot::Snapshot,
    stopwatch::Stopwatch,
};
use fyrox::gui::UiContainer;
use fyrox_naia_core::{DisconnectReason, rooms::QuickMatch, socket::SocketError};
use std::{net::SocketAddr, time::Duration};

/// How soon to step again while no tick clock runs.
const IDLE_STEP: Duration = Duration::from_millis(10);
/// After this much catching up, the rest of the program gets a turn.
const LONGEST_CATCH_UP: Duration = Duration::from_millis(250);
const WENT_ON: &str = "the match has gone on under another host";

impl Network {
    /// Receives, loads levels and runs every tick that is due, physics included. Call it at least
    /// once per tick; more often costs little.
    pub fn step(&mut self, at: &mut Surroundings, now: Duration) {
        self.step_up_to(u32::MAX, at, &|| now);
    }

    /// As [`step`](Self::step), on a clock that runs meanwhile. A server that is behind receives before
    /// each tick: unread acknowledgements would make it repeat itself, and so fall further behind.
    pub(crate) fn step_by_clock(&mut self, at: &mut Surroundings, clock: impl Fn() -> Duration) {
        let deadline = clock() + LONGEST_CATCH_UP;
        loop {
            self.step_up_to(1, at, &clock);
            if self.state.server().is_none()
                || !self.until_next_tick(clock()).is_zero()
                || clock() >= deadline
            {
                break;
            }
        }
    }

    fn step_up_to(
        &mut self,
        server_ticks: u32,
        at: &mut Surroundings,
        clock: &dyn Fn() -> Duration,
    ) {
        let now = clock();
        if let Err(reason) = self.poll_quick_match() {
            self.end(reason);
        }
        self.poll_joining(now);
        self.standby.turn_away(now);
        if let State::Serving(serving) = &mut self.state {
            serving.watch_successors(&self.sim, &mut self.dialer, &self.settings, now);
        }
        if let State::Connected(connected) = &mut self.state {
            connected.client.receive(now, connected.in_level);
            self.standby.listen_to(&mut connected.client, now);
        }
        if let Err(reason) = self.poll_level(at, now) {
            self.end(reason);
        }
        self.recording
            .update(&mut self.state, &mut self.sim.log, now);
        let stage = self
            .venue
            .stage(&mut self.sim, at)
            .filter(|_| self.state.is_in_level());
        let (controls, watch) = (self.input.for_tick(), &mut Stopwatch::start(uptime));
        match (&mut self.state, stage) {
            (State::Serving(serving), Some(mut stage)) => {
                serving
                    .server
                    .step(&mut stage, controls, watch, clock, server_ticks)
            }
            (State::Connected(connected), Some(mut stage)) => {
                connected
                    .client
                    .step(&mut stage, controls, watch, self.diagnostics, now)
            }
            (State::Connected(connected), None) => connected.client.idle(now),
            (State::Watching(watching), mut stage) => {
                let played = watching.step(stage.as_mut(), now);
                if let Some((client, _)) = &mut watching.link {
                    self.standby.listen_to(client, now);
                }
                if let Err(reason) = played {
                    self.end(reason);
                }
            }
            _ => {}
        }
        self.recording
            .update(&mut self.state, &mut self.sim.log, now);
        let status = self.status();
        if status != Status::Playing {
            self.input.for_tick().consume();
        }
        if !matches!(status, Status::Playing | Status::Waiting) {
            self.input.for_frame().consume();
        }
        if status == Status::Loading {
            self.sim.orders.set_cursor_captor(None);
        }
        self.log_unknown_actions();
        self.sim.tasks.log_unclaimed(&mut self.sim.log);
        self.notice_loss(now);
        if let Some(membership) = &mut self.dialer.membership
            && membership.is_due(now)
        {
            let successors = self.standby.successors();
            room_upkeep::update(
                membership,
                &self.state,
                &mut self.sim,
                successors,
                &self.settings,
            );
        }
        if self.sim.orders.wants_to_leave() {
            self.shut_down(at);
        }
        self.tell_subscribers();
        // A lost match stays on the screen while it may yet be found again.
        if matches!(
            self.status(),
            Status::Offline | Status::Connecting | Status::Ended(_)
        ) {
            self.venue.clear(at);
        }
    }

    /// Places objects for the picture and runs [`NetScript::frame`](crate::NetScript::frame). Call it
    /// after [`step`](Self::step) and before each rendered frame; with no window, once per tick. It
    /// does nothing on a dedicated server.
    pub fn frame(&mut self, at: &mut Surroundings, now: Duration) {
        let seconds = now
            .saturating_sub(self.last_frame.replace(now).unwrap_or(now))
            .as_secs_f32();
        let shows = matches!(self.status(), Status::Playing | Status::Waiting)
            && self.sim.local.player().is_some();
        self.chat_panel.set_time(now);
        self.update_typing(at.interfaces);
        let Some(mut stage) = self.venue.stage(&mut self.sim, at).filter(|_| shows) else {
            return;
        };
        stage.sim.clock.set_frame_seconds(seconds);
        match &mut self.state {
            State::Serving(serving) => {
                picture::draw(&mut stage, serving.server.core().tick_fraction(now))
            }
            State::Connected(connected) => connected.client.draw(&mut stage, self.diagnostics, now),
            _ => {}
        }
        let controls = self.input.for_frame();
        match &mut self.state {
            State::Watching(watching) => watching.viewer.frame(&mut stage, controls),
            _ => (self.scripts).notify_all(
                &mut stage,
                NetId::NONE,
                Situation::Frame,
                Notice::Frame(controls),
            ),
        }
        self.input.for_frame().consume();
        picture::finish(&mut stage, self.input.for_frame().window_size());
    }

    /// How long the caller may sleep before the next [`step`](Self::step).
    pub fn until_next_tick(&self, now: Duration) -> Duration {
        match &self.state {
            State::Serving(serving) => serving.server.core().until_next_tick(now),
            State::Connected(connected) if connected.in_level => {
                connected.client.core().until_next_tick(now)
            }
            _ => IDLE_STEP,
        }
    }

    /// Brings the chat up to date, and finds out who has the keys. Each frame does this. So does the
    /// plugin before each key, since a quick typist gets several into one frame.
    pub(crate) fn update_typing(&mut self, interfaces: &mut UiContainer) {
        let (panel, input) = (&mut self.chat_panel, &mut self.input);
        panel.fit_level(&mut self.sim, interfaces, &self.resources);
        panel.update(
            &mut self.sim,
            interfaces,
            input.bindings(),
            input.is_menu_open(),
        );
        input.notice_text_boxes(interfaces);
    }

    fn log_unknown_actions(&mut self) {
        for mistake in self.input.for_frame().take_mistakes() {
            self.sim.log.mistake(mistake);
        }
    }

    /// Joins or hosts, once a lobby has said which.
    fn poll_quick_match(&mut self) -> Result<(), DisconnectReason> {
        let (State::Seeking(quest), Some(membership)) = (&self.state, &mut self.dialer.membership)
        else {
            return Ok(());
        };
        let Some(found) = membership.member().take_found().transpose()? else {
            return Ok(());
        };
        let mut quest = (**quest).clone();
        if let QuickMatch::Join(code) = found {
            quest.note_try(code);
            let info = join_info(&self.sim.catalog, self.dialer.key(), &self.settings);
            let joining = Joining::first(Address::Room(code), None, info, Some(quest));
            self.state = State::Joining(Box::new(joining));
            return Ok(());
        }
        let bound = match self.bind(self.settings.bind) {
            Err(SocketError::PortInUse(taken)) => self.bind(SocketAddr::new(taken.ip(), 0)),
            bound => bound,
        };
        let (socket, key) = bound.map_err(|error| DisconnectReason::Failed(error.to_string()))?;
        let (level, settings) = (
            quest.level().to_owned(),
            quest.host_settings(&self.settings),
        );
        self.open(
            level,
            socket,
            Some(key),
            Some(ServerSide::HOST),
            Some(settings),
        );
        Ok(())
    }

    fn poll_joining(&mut self, now: Duration) {
        let Some(joining) = self.state.joining() else {
            return;
        };
        let (is_recovery, lost_run) = (joining.is_recovery(), joining.lost_run());
        match joining.poll(&mut self.dialer, &self.scripts, &self.settings, now) {
            Progress::Waiting => {}
            Progress::Joined(client, target) => {
                let has_restarted = lost_run.is_some_and(|run| run != client.welcome().run);
                if has_restarted {
                    self.sim
                        .log
                        .event("the server has restarted, with a new match".to_owned());
                }
                self.connect(*client, target, is_recovery && !has_restarted);
            }
            Progress::TakeOver(snapshot, player) => self.begin_taking_over(*snapshot, player),
            Progress::Deposed(reason) => {
                self.sim.log.event(WENT_ON.to_owned());
                self.end(reason);
            }
            Progress::Failed(reason) => match &mut self.state {
                State::Opening(opening) => opening.rivals = None,
                State::Serving(serving) => serving.rivals = None,
                state => {
                    let quest = state.joining().and_then(Joining::take_quest);
                    let quest = quest.filter(|quest| quest.goes_on_after(&reason));
                    if quest.is_none_or(|quest| self.seek(quest).is_err()) {
                        self.end(reason);
                    }
                }
            },
        }
        if let State::Serving(serving) = &mut self.state {
            let server = &serving.server;
            serving
                .rivals
                .take_if(|rivals| rivals.can_stop(server, now));
            serving
                .server
                .set_earlier_successors(serving.rivals.as_ref().map(Joining::earlier_successors));
        }
    }

    fn connect(&mut self, client: ClientSide, target: Target, is_recovery: bool) {
        if self.state.server().is_some() {
            self.sim.log.event(WENT_ON.to_owned());
        }
        let verb = if is_recovery { "rejoined" } else { "joined" };
        let spectates = client.welcome().spectates;
        let role = match spectates {
            true => "a spectator".to_owned(),
            false => format!("player {}", client.player()),
        };
        (self.sim.log).event(format!("{verb} {} as {role}", target.name()));
        if let (Some(membership), Some(pass)) = (&mut self.dialer.membership, client.welcome().room)
        {
            membership.member().enter(pass);
        }
        self.standby.begin_connection(&client.welcome().earlier);
        if spectates {
            let mut watching = Watching::live(client, target, &self.scripts);
            let followed = self
                .sim
                .local
                .player()
                .filter(|it| *it != LocalPeer::NOBODY);
            watching.viewer.follow(followed.filter(|_| is_recovery));
            self.state = State::Watching(Box::new(watching));
            return;
        }
        let connected = Connected {
            client,
            target,
            load: None,
            in_level: false,
        };
        self.state.close(
            &DisconnectReason::Left,
            State::Connected(Box::new(connected)),
        );
        // At once, since it may be a successor already. A newcomer first shows that it has the level.
        if let (true, State::Connected(connected)) = (is_recovery, &mut self.state) {
            self.standby
                .offer(&mut connected.client, &mut self.dialer, &self.settings);
        }
    }

    fn begin_taking_over(&mut self, snapshot: Snapshot, player: PlayerId) {
        let (socket, fingerprint) = self.standby.take_socket();
        let address = socket.local_addr().map(|address| format!(" on {address}"));
        self.sim.log.event(format!(
            "taking over as host{}",
            address.unwrap_or_default()
        ));
        let rivals = match std::mem::replace(&mut self.state, State::Offline) {
            State::Joining(rivals) => Some(*rivals),
            _ => None,
        };
        self.state = State::Opening(Box::new(Opening {
            socket,
            fingerprint,
            player: Some(player),
            level: snapshot.level().to_owned(),
            load: None,
            settings: None,
            snapshot: Some(snapshot),
            rivals,
        }));
    }

    fn notice_loss(&mut self, now: Duration) {
        let Some((client, target)) = self.state.link() else {
            return;
        };
        let Some(cause) = client.take_end() else {
            return;
        };
        let Some(joining) = Joining::again(
            (client, target.clone()),
            &self.standby,
            &cause,
            &self.sim.catalog,
            &self.dialer,
            &self.settings,
            now,
        ) else {
            return self.end(cause);
        };
        self.sim.log.event(format!("reconnecting: {cause}"));
        self.state.close(&cause, State::Joining(Box::new(joining)));
    }

    /// Starts to load the level that this peer needs, and enters it once it is there.
    fn poll_level(&mut self, at: &mut Surroundings, now: Duration) -> Result<(), DisconnectReason> {
        // A successor that is in the snapshot's level already, as a client, keeps its scene.
        if let State::Opening(opening) = &self.state
            && opening.snapshot.is_some()
            && opening.level == self.sim.level.path()
            && !self.sim.local.is_server()
            && opening.player == self.sim.local.player()
        {
            self.start_serving(at, None, now);
        }
        let Some(load) = self.take_finished_load() else {
            return Ok(());
        };
        let is_dedicated = self.role() == Some(Role::Server);
        let presents = self.settings.presents && !is_dedicated;
        let loaded = load.finish(self.scripts.game(), presents, &mut self.sim.log);
        let loaded = loaded.map(|it| if is_dedicated { it.stripped() } else { it });
        match (loaded, &mut self.state) {
            // A match that is under way outlives a script's mistake.
            (Err(cause), State::Serving(serving)) => {
                self.sim.log.mistake(cause);
                serving.server.abandon_loading();
            }
            (Err(cause), _) => return Err(DisconnectReason::Failed(cause)),
            (Ok(loaded), State::Serving(serving)) => {
                if let Some(mut stage) = self.venue.stage(&mut self.sim, at) {
                    serving.server.end_level(&mut stage, loaded.level());
                }
                loaded.enter(&mut self.sim, &mut self.venue, at);
                if let Some(mut stage) = self.venue.stage(&mut self.sim, at) {
                    serving.server.begin_level(&mut stage);
                }
            }
            (Ok(loaded), State::Opening(_)) => self.start_serving(at, Some(loaded), now),
            (Ok(loaded), State::Watching(watching)) => {
                if self.sim.local.is_spectator()
                    && let Some(mut stage) = self.venue.stage(&mut self.sim, at)
                {
                    watching.viewer.end_level(&mut stage);
                }
                self.sim.restart(LocalPeer::spectator(&self.settings));
                loaded.enter(&mut self.sim, &mut self.venue, at);
                watching.in_level = true;
                watching.viewer.begin_level();
            }
            (Ok(loaded), _) => return self.enter_as_client(at, loaded),
        }
        Ok(())
    }

    fn take_finished_load(&mut self) -> Option<LevelLoad> {
        if self.state.load()?.is_none() {
            let path = match &mut self.state {
                State::Opening(opening) => opening.level.clone(),
                State::Serving(serving) => serving.server.start_loading()?,
                State::Watching(watching) => watching.wanted_level(&self.sim)?.to_owned(),
                state => {
                    let offer = state.client()?.offer()?;
                    if self.settings.follows_editor
                        && let Err(cause) = assets::reread(&self.resources, &offer.edited)
                    {
                        self.sim.log.mistake(cause);
                    }
                    offer.path.clone()
                }
            };
            *self.state.load()? = Some(LevelLoad::start(path, &self.resources));
            self.tell_subscribers();
        }
        self.state.load()?.as_mut()?.measure_progress();
        self.tell_subscribers();
        self.state
            .load()?
            .take_if(|load| load.pending().is_none() && self.may_finish_loading)
    }

    /// `loaded` is `None` for a successor that is in the level already.
    fn start_serving(&mut self, at: &mut Surroundings, loaded: Option<LoadedLevel>, now: Duration) {
        let State::Opening(opening) = std::mem::replace(&mut self.state, State::Offline) else {
            return;
        };
        let Opening {
            mut socket,
            fingerprint,
            player,
            settings,
            snapshot,
            rivals,
            ..
        } = *opening;
        let settings = snapshot.as_ref().map_or_else(
            || settings.unwrap_or_else(|| self.settings.clone()),
            |snapshot| snapshot.settings_from(&self.settings),
        );
        if let Some(loaded) = loaded {
            // A snapshot is restored by a client.
            self.sim.restart(LocalPeer::client(
                &settings,
                player,
                settings.limits.clone(),
            ));
            self.sim.begin_match(
                *loaded.level().manager().tick_rate,
                settings.seed.unwrap_or_else(|| fastrand::u64(..)),
            );
            loaded.enter(&mut self.sim, &mut self.venue, at);
        }
        let Some(mut stage) = self.venue.stage(&mut self.sim, at) else {
            return self.end(DisconnectReason::Failed(
                "the level's scene has been removed".to_owned(),
            ));
        };
        picture::undraw(&mut stage);
        match &snapshot {
            Some(snapshot) => snapshot.restore(&self.scripts, &mut stage),
            None => stage.sim.objects.set_next_id(NetId::FIRST),
        }
        stage.sim.local = LocalPeer::server(&settings, player);
        // A successor opens no room for a match that had none, nor at a lobby that it does not know.
        let has_room = self.dialer.is_in_room() && RoomState::of(stage.sim).claim.is_some();
        (self.dialer.membership).take_if(|_| snapshot.is_some() && !has_room);
        if let Some(membership) = &mut self.dialer.membership {
            socket = membership.listen(socket, stage.sim);
        }
        let mut server = ServerSide::new(socket, &self.scripts, &settings, stage.sim, now);
        server.set_earlier_successors(rivals.as_ref().map(Joining::earlier_successors));
        match &snapshot {
            Some(snapshot) => server.take_over(&mut stage, snapshot),
            None => server.open(&mut stage, &settings),
        }
        self.state = State::Serving(Box::new(Serving {
            server,
            has_password: settings.has_password(),
            fingerprint,
            load: None,
            rivals,
            probes: Probes::default(),
        }));
    }

    fn enter_as_client(
        &mut self,
        at: &mut Surroundings,
        loaded: LoadedLevel,
    ) -> Result<(), DisconnectReason> {
        let State::Connected(connected) = &mut self.state else {
            return Ok(());
        };
        let client = &mut connected.client;
        let Some(offer) = client.offer() else {
            return Ok(());
        };
        let other_data = loaded.compare(offer, &self.settings, &mut self.sim.log)?;
        if !std::mem::replace(&mut connected.in_level, true) {
            let limits = client.core().limits().clone();
            self.sim.restart(LocalPeer::client(
                &self.settings,
                Some(client.player()),
                limits,
            ));
            self.sim.chat.forget_lines();
            self.sim
                .begin_match(client.core().tick_rate(), client.welcome().seed);
            self.standby.offer(client, &mut self.dialer, &self.settings);
        }
        loaded.enter(&mut self.sim, &mut self.venue, at);
        client.begin_level(&mut self.sim, other_data);
        Ok(())
    }
}
