//! One peer: what game code calls to start, join and leave matches.

use super::{
    chat_panel::ChatPanel,
    commands,
    dialer::{Address, Dialer},
    joining::{Joining, join_info},
    local_input::LocalInput,
    membership::Membership,
    quest::Quest,
    recording::Recording,
    room_browser::RoomBrowser,
    standby::Standby,
    state::{Opening, State},
    stats,
    subscribers::Subscribers,
    transport::Transport,
    venue::{Surroundings, Venue},
    watching::Watching,
};
use crate::{
    api::{
        Binding, Bindings, ChatLine, ControlEvent, Diagnostics, IntoBindings, NetError, NetEvent,
        NetId, Pad, Player, PlayerId, Report, Role, Settings, Stats, Status, TickTimes,
    },
    assets,
    client::ClientSide,
    script::{Game, NetContext, Scripts, Situation},
    server::ServerSide,
    sim::{LocalPeer, RoomState, Sim, Stage, picture, tasks::Tasks},
    watch::Viewer,
};
use fyrox::{
    asset::manager::ResourceManager,
    core::pool::Handle,
    gui::UserInterface,
    resource::model::ModelResource,
    scene::{Scene, SceneContainer},
};
use fyrox_naia_core::{
    DisconnectReason,
    rooms::{InviteCode, RoomError, RoomFilter, RoomSettings},
    session,
    socket::{Conditions, NoSocket, ServerSocket, SocketError},
};
use fyrox_naia_io::quic::{Fingerprint, ServerKey};
use std::{net::SocketAddr, path::Path, sync::mpsc::Receiver, time::Duration};

/// One peer. It can serve, host, join and leave any number of matches in turn.
///
/// [`NetworkPlugin`](crate::NetworkPlugin) and the [test kit](crate::testkit) each own one and call
/// [`step`](Self::step) and [`frame`](Self::frame). Times are measured from any fixed moment.
pub struct Network {
    /// How this peer plays.
    pub settings: Settings,
    /// Switches for debugging.
    pub diagnostics: Diagnostics,
    pub(super) scripts: Scripts,
    pub(super) resources: ResourceManager,
    pub(super) state: State,
    pub(super) standby: Standby,
    /// After `state`, so that it outlives the sockets that it has made.
    pub(super) dialer: Dialer,
    /// Always there, so that its log and counters outlive a match.
    pub(super) sim: Sim,
    pub(super) venue: Venue,
    /// False while a driver on virtual time keeps a level from counting as loaded.
    pub(super) may_finish_loading: bool,
    pub(super) input: LocalInput,
    pub(super) chat_panel: ChatPanel,
    pub(super) last_frame: Option<Duration>,
    pub(super) recording: Recording,
    subscribers: Subscribers,
}

fn offline(settings: &Settings) -> LocalPeer {
    LocalPeer::client(settings, None, settings.limits.clone())
}

impl Network {
    /// An offline peer. The game's scripts must be registered with the engine that owns `resources`.
    pub fn new(game: Game, resources: ResourceManager) -> Self {
        let settings = Settings {
            lobby: game.lobby_link().cloned(),
            ..Settings::default()
        };
        Self {
            sim: Sim::new(game.catalog().clone(), offline(&settings)),
            settings,
            diagnostics: Diagnostics::default(),
            input: LocalInput::new(game.bindings()),
            chat_panel: ChatPanel::default(),
            scripts: Scripts::new(game),
            resources,
            dialer: Dialer::default(),
            state: State::Offline,
            standby: Standby::default(),
            venue: Venue::default(),
            may_finish_loading: true,
            last_frame: None,
            recording: Recording::default(),
            subscribers: Subscribers::default(),
        }
    }

    /// Replaces QUIC for the matches that follow.
    pub fn set_transport(&mut self, transport: Box<dyn Transport>) {
        self.dialer.transport = transport;
    }

    /// Becomes a dedicated server of a level, given by name or path, and returns the bound address.
    /// A level that fails to load ends the match later, with [`Status::Ended`]. With a
    /// [lobby](Settings::lobby), the match also gets a room and an [invite code](Self::invite_code).
    pub fn serve(&mut self, level: &str, bind: SocketAddr) -> Result<SocketAddr, NetError> {
        self.listen(level, bind, None)
    }

    /// As [`serve`](Self::serve), with a local player.
    pub fn host(&mut self, level: &str, bind: SocketAddr) -> Result<SocketAddr, NetError> {
        self.listen(level, bind, Some(ServerSide::HOST))
    }

    /// Hosts with no socket.
    pub fn play_alone(&mut self, level: &str) -> Result<(), NetError> {
        let path = self.sim.catalog.level_path(level)?;
        self.leave();
        self.open(path, Box::new(NoSocket), None, Some(ServerSide::HOST), None);
        Ok(())
    }

    /// Joins the server at a host name or IP address, with or without a port. With a
    /// [lobby](Settings::lobby), text that has no dot and no colon, other than `localhost`, is an invite code.
    /// With [`Settings::spectate`], it joins as a spectator.
    pub fn join(&mut self, address: &str) -> Result<(), NetError> {
        let address = Address::parse(address, &self.settings)?;
        let membership = Membership::new(&self.sim.catalog, &self.settings)?;
        // Before leaving, so that a bad address ends no match.
        let is_plain = matches!(address, Address::Plain(..));
        let socket = is_plain.then(|| self.dialer.connect(&address, &self.settings));
        let socket = socket.transpose()?;
        self.leave();
        self.dialer.membership = membership;
        let mut info = join_info(&self.sim.catalog, self.dialer.key(), &self.settings);
        info.spectates = self.settings.spectate;
        self.state = State::Joining(Box::new(Joining::first(address, socket, info, None)));
        self.tell_subscribers();
        Ok(())
    }

    /// Joins the fullest room that is visible, open, has a free place and no password, and passes
    /// `filter`. If there is none, it hosts `level` in such a room, which gets the filter's properties.
    /// It then also listens on [`Settings::bind`], or on another port if that one is taken.
    pub fn quick_match(&mut self, level: &str, filter: RoomFilter) -> Result<(), NetError> {
        let quest = Quest::new(self.sim.catalog.level_path(level)?, self.named(filter));
        Membership::new(&self.sim.catalog, &self.settings)?.ok_or(NetError::NoLobby)?;
        // First, or it might find the room that it is about to leave.
        self.leave();
        self.seek(quest)
    }

    /// Plays a recording, as a spectator. A file that cannot be played ends no match.
    pub fn watch(&mut self, path: impl AsRef<Path>) -> Result<(), NetError> {
        let watching = Watching::recording(path.as_ref(), &self.scripts)?;
        self.leave();
        self.state = State::Watching(Box::new(watching));
        self.tell_subscribers();
        Ok(())
    }

    /// On a spectator, whom it follows and where it is in a recording.
    pub fn viewer(&mut self) -> Option<&mut Viewer> {
        match &mut self.state {
            State::Watching(watching) => Some(&mut watching.viewer),
            _ => None,
        }
    }

    /// Records this match and those that follow into one file, in any role. An older recording at
    /// `path` is renamed, and any other file there is an error. If the disk fails later, that is
    /// logged, and only the recording ends.
    pub fn record(&mut self, path: impl AsRef<Path>) -> Result<(), NetError> {
        // One that has no frame yet removes its file when it stops.
        if self.recording() == Some(path.as_ref()) {
            self.stop_recording();
        }
        let next = Recording::start(path.as_ref(), &self.sim.catalog, &mut self.sim.log)?;
        self.stop_recording();
        self.recording = next;
        Ok(())
    }

    /// The file that is being recorded to.
    pub fn recording(&self) -> Option<&Path> {
        self.recording.path()
    }

    /// Finishes the file, for which it waits up to five seconds.
    pub fn stop_recording(&mut self) {
        self.recording.stop(&mut self.state, &mut self.sim.log);
    }

    /// Starts to list the visible rooms of this game and version that pass `filter`.
    pub fn browse_rooms(&self, filter: &RoomFilter) -> Result<RoomBrowser, NetError> {
        RoomBrowser::start(
            &self.sim.catalog,
            &self.settings,
            &self.named(filter.clone()),
        )
    }

    /// The code by which others can join this match. A server has it once its room is ready for them.
    pub fn invite_code(&self) -> Option<InviteCode> {
        self.dialer.membership.as_ref()?.code()
    }

    /// On a server, why the lobby does not have its room as it now is. It keeps asking.
    pub fn room_problem(&self) -> Option<&RoomError> {
        self.dialer.membership.as_ref()?.problem()
    }

    /// On a server that is in a level, whether the match takes newcomers and how a lobby lists it.
    /// Scripts have the same in [`NetContext::room`].
    pub fn room(&mut self) -> Option<&mut RoomSettings> {
        self.state.server()?;
        Some(&mut RoomState::of(&mut self.sim).settings)
    }

    /// Leaves the match, and tells the others at once. Its scene goes at the next step.
    pub fn leave(&mut self) {
        if self.role().is_some() {
            self.end(DisconnectReason::Left);
        }
    }

    /// As [`leave`](Self::leave), but a server or a host first runs
    /// [`on_player_left`](crate::NetScript::on_player_left) for everyone, so that a game can save.
    pub fn shut_down(&mut self, at: &mut Surroundings) {
        if let (State::Serving(serving), Some(mut stage)) =
            (&mut self.state, self.venue.stage(&mut self.sim, at))
        {
            serving.server.dismiss_players(&mut stage);
        }
        self.leave();
    }

    /// Blocks until the scripts' [tasks](NetContext::start_task) have ended, or for `limit`. Call it
    /// after [`shut_down`](Self::shut_down), before the process exits. No callback runs, and failures
    /// are logged. Returns how many tasks had to be stopped.
    pub fn finish_tasks(&mut self, limit: Duration) -> usize {
        self.sim.tasks.finish(limit, &mut self.sim.log)
    }

    /// Where this peer stands.
    pub fn status(&self) -> Status {
        match &self.state {
            State::Offline => Status::Offline,
            State::Ended(reason) => Status::Ended(reason.clone()),
            State::Joining(joining) if joining.is_recovery() => Status::Reconnecting,
            State::Seeking(_) | State::Joining(..) => Status::Connecting,
            State::Opening(_) => Status::Loading,
            State::Connected(connected)
                if !connected.in_level || connected.client.offer().is_some() =>
            {
                Status::Loading
            }
            State::Watching(watching) if watching.is_showing(&self.sim) => Status::Playing,
            State::Watching(_) => Status::Loading,
            _ if self.sim.clock.is_waiting() && self.sim.local.player().is_some() => {
                Status::Waiting
            }
            State::Serving(_) | State::Connected(_) => Status::Playing,
        }
    }

    /// What this peer is, while it is in a match.
    pub fn role(&self) -> Option<Role> {
        let player = match &self.state {
            State::Offline | State::Ended(_) => return None,
            State::Watching(_) => return Some(Role::Spectator),
            State::Joining(joining) if joining.spectates() => return Some(Role::Spectator),
            State::Seeking(_) | State::Joining(..) | State::Connected(_) => {
                return Some(Role::Client);
            }
            State::Opening(opening) => opening.player,
            State::Serving(_) => self.sim.local.player(),
        };
        Some(if player.is_some() {
            Role::Host
        } else {
            Role::Server
        })
    }

    /// This peer's player, once it is in a level. A spectator has none.
    pub fn local_player(&self) -> Option<PlayerId> {
        self.sim
            .local
            .own_player()
            .filter(|_| self.scene().is_some())
    }

    /// The address that this peer listens on or sends from.
    pub fn local_addr(&self) -> Option<SocketAddr> {
        match &self.state {
            State::Opening(opening) => opening.socket.local_addr(),
            State::Serving(serving) => serving.server.core().local_addr(),
            state => state.client()?.core().local_addr(),
        }
    }

    /// On a server, the fingerprint of its key, for clients to pin.
    pub fn fingerprint(&self) -> Option<Fingerprint> {
        match &self.state {
            State::Opening(opening) => opening.fingerprint,
            State::Serving(serving) => serving.fingerprint,
            _ => None,
        }
    }

    /// The level's scene, or `Handle::NONE`.
    pub fn scene(&self) -> Handle<Scene> {
        self.venue.scene()
    }

    /// The level's interface, or `Handle::NONE`.
    pub fn hud(&self) -> Handle<UserInterface> {
        self.venue.hud()
    }

    /// The name of the level that is being played, or its path if it has none.
    pub fn level(&self) -> Option<&str> {
        let path = self.sim.level.path();
        (!path.is_empty()).then(|| self.sim.catalog.level_name(path))
    }

    /// The game that this peer plays.
    pub fn game(&self) -> &Game {
        self.scripts.game()
    }

    /// Everyone in the match, in the order of their ids.
    pub fn players(&self) -> impl Iterator<Item = &Player> {
        self.sim.players.iter()
    }

    /// What scripts last told [`NetContext::set_round_in_progress`].
    pub fn round_in_progress(&self) -> bool {
        self.sim.orders.round_in_progress()
    }

    /// The set-up mistakes and script errors so far, up to the newest 1,024. Each has been logged once.
    pub fn mistakes(&self) -> impl Iterator<Item = &str> {
        self.sim.log.mistakes()
    }

    /// A queue of what happens to this peer from now on, starting with its present phase. Read it
    /// with `try_iter` in each update. Every subscriber gets every event, and up to 1,024 wait unread.
    pub fn subscribe(&mut self) -> Receiver<NetEvent> {
        self.subscribers.add()
    }

    /// What has happened since the last call, as lines for a log. The first 1,024 are kept.
    pub fn take_events(&mut self) -> Vec<String> {
        self.sim.log.take_events()
    }

    /// The ticks since the last call. The first 1,024 are kept.
    pub fn take_tick_times(&mut self) -> Vec<TickTimes> {
        self.sim.log.take_tick_times()
    }

    /// This peer's view of the match; `None` outside one.
    pub fn report(&self, scenes: &SceneContainer) -> Option<Report> {
        let graph = &scenes.try_get(self.scene()).ok()?.graph;
        Some(Report {
            role: self.role()?,
            level: self.level()?.to_owned(),
            tick: self.sim.clock.tick(),
            you: self.sim.local.own_player(),
            players: stats::players(&self.sim),
            objects: stats::objects(&self.sim, graph),
            invite: self.invite_code(),
            stats: self.stats(),
        })
    }

    /// This peer's measurements.
    pub fn stats(&self) -> Stats {
        stats::stats(&self.state, &self.sim)
    }

    /// Passes on something that the local player did.
    pub fn control(&mut self, event: &ControlEvent) {
        self.sim.sight.note_control(event);
        if let ControlEvent::Key(key, true) = *event
            && !self.input.is_down(Binding::Key(key))
            && !self.sim.local.is_spectator()
        {
            self.chat_panel.press(key, !self.input.is_muted());
            if self.chat_panel.is_open() {
                self.input.begin_typing();
            }
        }
        self.input.handle(event);
    }

    /// While a menu is open, the game gets no input and the cursor is free.
    pub fn set_menu_open(&mut self, open: bool) {
        self.input.set_menu_open(open);
    }

    /// Whether a text box has the focus while no menu is open. The game then gets no input, and a
    /// program should leave the keys alone too.
    pub fn is_typing(&self) -> bool {
        self.input.is_typing()
    }

    /// What this player's actions are bound to now. [`Game::bindings`](crate::Game::bindings) has
    /// the defaults.
    pub fn bindings(&self) -> &Bindings {
        self.input.bindings()
    }

    /// Replaces all of one action's bindings, for this match and those that follow.
    pub fn rebind(&mut self, action: &str, bindings: impl IntoBindings) -> Result<(), NetError> {
        self.input.rebind(action, bindings.into_bindings())
    }

    /// What the player last pressed since the last call, even in a menu. For "press a key": call it
    /// once to forget what came before, and then until it gives something.
    pub fn take_pressed(&mut self) -> Option<Binding> {
        self.input.take_pressed()
    }

    /// Whether the cursor should be hidden and held in the window: a script has
    /// [asked](crate::NetContext::capture_cursor), and no menu or text box needs it.
    pub fn captures_cursor(&self) -> bool {
        let captor = self.sim.orders.cursor_captor();
        self.status() == Status::Playing
            && !self.input.is_muted()
            && !self.sim.local.is_spectator()
            && captor.is_some_and(|id| self.sim.objects.living(id).is_some())
    }

    /// Says something in the chat as this peer's player. The server drops it if the level has no
    /// [`Chat`](crate::Chat), or the player is writing too fast.
    pub fn say(&mut self, text: &str) {
        if self.sim.local.own_player().is_some() {
            self.sim.chat.say(text);
        }
    }

    /// Says something in the chat as the server itself, with no limit on the rate.
    pub fn announce(&mut self, text: &str) -> Result<(), NetError> {
        if !matches!(self.role(), Some(Role::Server | Role::Host)) {
            return Err(NetError::NotServer("announce"));
        }
        self.sim.chat.announce(text);
        Ok(())
    }

    /// The match's last 32 lines of chat, oldest first.
    pub fn chat(&self) -> impl Iterator<Item = &ChatLine> {
        self.sim.chat.lines()
    }

    /// The chat's interface, or `Handle::NONE`.
    pub fn chat_interface(&self) -> Handle<UserInterface> {
        self.chat_panel.interface()
    }

    /// Runs one line of a server's console, such as `kick 3 idle`, or one of the game's own
    /// [commands](crate::Game::command). Returns the reply, which may have several lines or none.
    pub fn run_command(&mut self, at: &mut Surroundings, line: &str) -> Result<String, String> {
        commands::run(self, at, line)
    }

    /// Runs code with an object's context, or with one of no object. `None` if there is no such
    /// object, or no match.
    pub fn with_context<R>(
        &mut self,
        at: &mut Surroundings,
        id: Option<NetId>,
        run: impl FnOnce(&mut NetContext) -> R,
    ) -> Option<R> {
        let scripts = self.scripts.clone();
        let mut stage = self.stage(at)?;
        let node = match id {
            Some(id) => stage.sim.objects.living(id)?.root(),
            None => Handle::NONE,
        };
        let situation = Situation::outside(stage.sim.local.is_server());
        let result = run(&mut NetContext::new(
            stage.reborrow(),
            id.unwrap_or(NetId::NONE),
            node,
            situation,
        ));
        scripts.announce_spawns(&mut stage);
        Some(result)
    }

    /// The match as it is simulated, with nothing moved for the picture.
    pub(crate) fn stage<'a>(&'a mut self, at: &'a mut Surroundings) -> Option<Stage<'a>> {
        let mut stage = self
            .venue
            .stage(&mut self.sim, at)
            .filter(|_| self.state.is_in_level())?;
        picture::undraw(&mut stage);
        Some(stage)
    }

    /// The invite code, once the lobby sends newcomers to this server.
    #[cfg(not(target_arch = "wasm32"))]
    pub(crate) fn own_invite_code(&self) -> Option<InviteCode> {
        let membership = self.dialer.membership.as_ref()?;
        membership.code().filter(|_| membership.is_open())
    }

    /// Each connection's own figures.
    pub(crate) fn connections(&self) -> Vec<(PlayerId, session::Stats)> {
        stats::connections(&self.state)
    }

    /// What has been pressed on gamepads since the last call, even in a menu.
    pub(crate) fn take_pad_presses(&mut self) -> Vec<Pad> {
        self.input.take_pad_presses()
    }

    /// Whether a menu or a text box has the keys.
    pub(crate) fn is_muted(&self) -> bool {
        self.input.is_muted()
    }

    /// Changes the simulated faults of a client's connection, and of those that follow.
    pub(crate) fn set_conditions(&mut self, conditions: Conditions) {
        self.settings.conditions = conditions;
        if let Some((client, _)) = self.state.link() {
            client.set_conditions(conditions);
        }
    }

    /// On a server, reads files that an editor has saved, and starts the level again if it uses any.
    pub(crate) fn reload(&mut self, files: Vec<String>) {
        let State::Serving(serving) = &mut self.state else {
            return;
        };
        match assets::reread(&self.resources, &files) {
            Ok(false) => {}
            Ok(true) => {
                self.sim
                    .log
                    .event(format!("reloading for {}", files.join(", ")));
                serving.server.reload(&self.sim, files);
            }
            Err(cause) => self.sim.log.mistake(cause),
        }
    }

    pub(crate) fn sim(&self) -> &Sim {
        &self.sim
    }

    /// For a driver on virtual time, which decides when they run.
    pub(crate) fn tasks(&mut self) -> &mut Tasks {
        &mut self.sim.tasks
    }

    /// Whether this peer is about to serve, once its first level has loaded.
    pub(crate) fn is_opening(&self) -> bool {
        matches!(self.state, State::Opening(_))
    }

    pub(crate) fn server(&self) -> Option<&ServerSide> {
        self.state.server()
    }

    pub(crate) fn client(&self) -> Option<&ClientSide> {
        self.state.client()
    }

    pub(crate) fn client_mut(&mut self) -> Option<&mut ClientSide> {
        match &mut self.state {
            State::Connected(connected) => Some(&mut connected.client),
            _ => None,
        }
    }

    pub(crate) fn transport(&mut self) -> &mut dyn Transport {
        &mut *self.dialer.transport
    }

    /// For a driver on virtual time, where the disk must not decide how a run goes. A level counts as
    /// loaded only if it is `allowed`, and was asked for in an earlier step. Returns the file to wait for.
    pub(crate) fn pace_loading(&mut self, allowed: bool) -> Option<ModelResource> {
        let load = self.state.load().and_then(|load| load.as_ref());
        self.may_finish_loading = allowed && load.is_some();
        load?.pending().cloned()
    }

    fn listen(
        &mut self,
        level: &str,
        bind: SocketAddr,
        player: Option<PlayerId>,
    ) -> Result<SocketAddr, NetError> {
        let path = self.sim.catalog.level_path(level)?;
        let membership = Membership::new(&self.sim.catalog, &self.settings)?;
        // First, so that a match can be restarted on the same port.
        self.leave();
        let (socket, fingerprint) = self.bind(bind)?;
        let address = socket.local_addr().unwrap_or(bind);
        self.dialer.membership = membership;
        self.open(path, socket, Some(fingerprint), player, None);
        Ok(address)
    }

    pub(super) fn bind(
        &mut self,
        address: SocketAddr,
    ) -> Result<(Box<dyn ServerSocket>, Fingerprint), SocketError> {
        let key = self.settings.key.clone();
        let key = key.map_or_else(ServerKey::generate, Ok)?;
        let socket = (self.dialer.transport).listen(address, &key, &self.settings)?;
        Ok((socket, key.fingerprint()))
    }

    /// Rooms give their level by name, and a filter may have its path.
    fn named(&self, mut filter: RoomFilter) -> RoomFilter {
        let catalog = &self.sim.catalog;
        if let Some(Ok(path)) = filter.level.as_ref().map(|it| catalog.level_path(it)) {
            filter.level = Some(catalog.level_name(&path).to_owned());
        }
        filter
    }

    pub(super) fn seek(&mut self, quest: Quest) -> Result<(), NetError> {
        self.dialer.membership = Some(quest.seek(&self.sim.catalog, &self.settings)?);
        self.state = State::Seeking(Box::new(quest));
        self.tell_subscribers();
        Ok(())
    }

    pub(super) fn open(
        &mut self,
        level: String,
        socket: Box<dyn ServerSocket>,
        fingerprint: Option<Fingerprint>,
        player: Option<PlayerId>,
        settings: Option<Settings>,
    ) {
        let opening = Opening {
            socket,
            fingerprint,
            player,
            level,
            settings,
            load: None,
            snapshot: None,
            rivals: None,
        };
        self.state = State::Opening(Box::new(opening));
        self.tell_subscribers();
    }

    pub(super) fn tell_subscribers(&mut self) {
        self.subscribers.update(&self.state, &self.sim);
    }

    pub(super) fn end(&mut self, reason: DisconnectReason) {
        self.state.close(&reason, State::Ended(reason.clone()));
        self.standby = Standby::default();
        self.dialer.membership = None;
        self.sim.restart(offline(&self.settings));
        self.sim.counters = Default::default();
        self.sim.chat.forget_lines();
        self.sim.chat.take_unsent();
        self.tell_subscribers();
    }
}
