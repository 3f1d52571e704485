//! One peer: what game code calls to start, join and leave matches.

mod crowd;
mod joining;
mod report;
mod settings;
mod step;
mod survey;
mod transport;

pub(crate) use crowd::Crowd;
pub use report::{Diagnostics, ObjectReport, PlayerReport, Report, Role, Stats, TickTimes};
pub use settings::Settings;
pub use transport::{Quic, Transport};

use crate::{
    ControlEvent, Controls, DisconnectReason, Fingerprint, Game, NetContext, NetError, NetId,
    Player, PlayerId, ServerKey,
    client::ClientSide,
    protocol::Handover,
    server::ServerSide,
    world::{Journal, LevelLoad, Stage, World},
};
use fyrox::{
    asset::manager::ResourceManager,
    core::pool::Handle,
    gui::{UiContainer, UserInterface},
    scene::{Scene, SceneContainer},
};
use fyrox_naia_core::socket::{NoSocket, ServerSocket};
use joining::{Joining, Standby, Target};
use std::{
    net::SocketAddr,
    sync::Arc,
    time::{Duration, Instant},
};

/// The parts of the engine that a match is played in.
#[non_exhaustive]
pub struct Surroundings<'a> {
    /// Gets the level's scene.
    pub scenes: &'a mut SceneContainer,
    /// Gets the level's interface.
    pub interfaces: &'a mut UiContainer,
}

impl<'a> Surroundings<'a> {
    /// From the containers of an engine or of a plugin's context.
    pub fn new(scenes: &'a mut SceneContainer, interfaces: &'a mut UiContainer) -> Self {
        Self { scenes, interfaces }
    }
}

/// Where a peer stands.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Status {
    /// It has not been in a match.
    Offline,
    /// It is joining a server.
    Connecting,
    /// It is loading a level.
    Loading,
    /// It is in a match.
    Playing,
    /// It has lost its server, and is looking for it or for its successor.
    Reconnecting,
    /// Its last match ended, or never began, for this reason.
    Ended(DisconnectReason),
}

enum Side {
    Idle(Status),
    /// A server that is loading its first level.
    Opening(Opening),
    Server(Box<ServerSide>),
    Client(Box<ClientSide>, Target),
}

struct Opening {
    socket: Box<dyn ServerSocket>,
    player: Option<PlayerId>,
    handover: Option<Box<Handover>>,
}

/// One peer. It can serve, host, join and leave any number of matches in turn.
///
/// [`NetworkPlugin`](crate::NetworkPlugin) and the [test kit](crate::testkit) each own one and call
/// [`step`](Self::step) and [`frame`](Self::frame). Times are measured from any fixed moment.
pub struct Network {
    /// How this peer plays.
    pub settings: Settings,
    /// Switches for debugging.
    pub diagnostics: Diagnostics,
    game: Arc<Game>,
    resources: ResourceManager,
    transport: Box<dyn Transport>,

    side: Side,
    joining: Option<Joining>,
    standby: Option<Standby>,
    fingerprint: Option<Fingerprint>,
    /// The level to load at the next step, and the one that is being loaded.
    wanted_level: Option<String>,
    pub(crate) loading: Option<LevelLoad>,
    /// For tests: a level counts as loaded only while this is false.
    pub(crate) hold_loading: bool,

    /// Always there, so that its journal and counters outlive a match.
    pub(crate) world: World,
    /// Whether the world belongs to the present side, and not to a connection that was lost.
    in_level: bool,
    scene: Handle<Scene>,
    hud: Handle<UserInterface>,

    tick_controls: Controls,
    frame_controls: Controls,
    last_frame: Option<Duration>,
}

impl Network {
    /// An offline peer. The game's scripts must be registered with the engine that owns `resources`.
    pub fn new(game: Game, resources: ResourceManager) -> Self {
        let (game, settings) = (Arc::new(game), Settings::default());
        Self {
            world: World::new(game.clone(), &settings, false, None),
            settings,
            diagnostics: Diagnostics::default(),
            game,
            resources,
            transport: Box::new(Quic),
            side: Side::Idle(Status::Offline),
            joining: None,
            standby: None,
            fingerprint: None,
            wanted_level: None,
            loading: None,
            hold_loading: false,
            in_level: false,
            scene: Handle::NONE,
            hud: Handle::NONE,
            tick_controls: Controls::default(),
            frame_controls: Controls::default(),
            last_frame: None,
        }
    }

    /// Replaces QUIC for the matches that follow.
    pub fn set_transport(&mut self, transport: Box<dyn Transport>) {
        self.transport = transport;
    }

    /// Becomes a dedicated server of a level, given by name or path, and returns the bound address.
    /// A level that fails to load ends the match later, with [`Status::Ended`].
    pub fn serve(&mut self, level: &str, bind: SocketAddr) -> Result<SocketAddr, NetError> {
        self.listen(level, bind, None)
    }

    /// As [`serve`](Self::serve), with a local player.
    pub fn host(&mut self, level: &str, bind: SocketAddr) -> Result<SocketAddr, NetError> {
        self.listen(level, bind, Some(PlayerId::default()))
    }

    /// Hosts with no socket.
    pub fn play_alone(&mut self, level: &str) -> Result<(), NetError> {
        let path = self.game.level_path(level)?;
        self.leave();
        self.open(
            path,
            Opening {
                socket: Box::new(NoSocket),
                player: Some(PlayerId::default()),
                handover: None,
            },
        );
        Ok(())
    }

    /// Joins the server at a host name or IP address, with or without a port.
    pub fn join(&mut self, address: &str) -> Result<(), NetError> {
        let joining = Joining::first(
            address,
            &self.game.name,
            &self.settings,
            &mut *self.transport,
        )?;
        self.leave();
        (self.side, self.joining) = (Side::Idle(Status::Connecting), Some(joining));
        Ok(())
    }

    /// Leaves the match, and tells the others at once. Its scene goes at the next step.
    pub fn leave(&mut self) {
        if !matches!(self.side, Side::Idle(Status::Offline | Status::Ended(_))) {
            self.end(DisconnectReason::Left);
        }
    }

    /// Passes on something that the local player did.
    pub fn control(&mut self, event: &ControlEvent) {
        self.tick_controls.handle(event);
        self.frame_controls.handle(event);
    }

    /// Where this peer stands.
    pub fn status(&self) -> Status {
        match &self.side {
            Side::Idle(status) => status.clone(),
            Side::Server(_) => Status::Playing,
            Side::Client(client, _) if self.in_level && client.offer.is_none() => Status::Playing,
            Side::Client(..) | Side::Opening(_) => Status::Loading,
        }
    }

    /// What this peer is, while it is in a match.
    pub fn role(&self) -> Option<Role> {
        match &self.side {
            Side::Idle(Status::Offline | Status::Ended(_)) => None,
            Side::Idle(_) | Side::Client(..) => Some(Role::Client),
            Side::Opening(opening) => Some(if opening.player.is_some() {
                Role::Host
            } else {
                Role::Server
            }),
            Side::Server(_) => Some(if self.world.you.is_some() {
                Role::Host
            } else {
                Role::Server
            }),
        }
    }

    /// This peer's player, once it is in a level.
    pub fn local_player(&self) -> Option<PlayerId> {
        self.world.you.filter(|_| self.scene.is_some())
    }

    /// The address that this peer listens on or sends from.
    pub fn local_addr(&self) -> Option<SocketAddr> {
        match &self.side {
            Side::Idle(_) => None,
            Side::Opening(opening) => opening.socket.local_addr(),
            Side::Server(server) => server.core.local_addr(),
            Side::Client(client, _) => client.core.local_addr(),
        }
    }

    /// On a server, the fingerprint of its key, for clients to pin.
    pub fn fingerprint(&self) -> Option<Fingerprint> {
        self.fingerprint
    }

    /// The level's scene, or `Handle::NONE`.
    pub fn scene(&self) -> Handle<Scene> {
        self.scene
    }

    /// The level's interface, or `Handle::NONE`.
    pub fn hud(&self) -> Handle<UserInterface> {
        self.hud
    }

    /// The game that this peer plays.
    pub fn game(&self) -> &Game {
        &self.game
    }

    /// Everyone in the match, in the order of their ids.
    pub fn players(&self) -> impl Iterator<Item = &Player> {
        self.world.players.values()
    }

    /// What scripts last told [`NetContext::set_round_in_progress`].
    pub fn round_in_progress(&self) -> bool {
        self.world.round_in_progress
    }

    /// The set-up mistakes and script errors so far. Each has been logged once.
    pub fn mistakes(&self) -> impl Iterator<Item = &str> {
        self.world.journal.mistakes.iter().map(String::as_str)
    }

    /// What has happened since the last call, as lines for a log. The first 1,024 are kept.
    pub fn take_events(&mut self) -> Vec<String> {
        std::mem::take(&mut self.world.journal.events)
    }

    /// The ticks since the last call. The first 1,024 are kept.
    pub fn take_tick_times(&mut self) -> Vec<TickTimes> {
        std::mem::take(&mut self.world.journal.tick_times)
    }

    /// Runs code with an object's context, or with one of no object. `None` if there is no such
    /// object, or no match.
    pub fn with_context<R>(
        &mut self,
        at: &mut Surroundings,
        id: Option<NetId>,
        run: impl FnOnce(&mut NetContext) -> R,
    ) -> Option<R> {
        let mut stage =
            stage(&mut self.world, at, self.scene, self.hud).filter(|_| self.in_level)?;
        let node = id.map_or(Some(Handle::NONE), |id| {
            Some(stage.world.living(id)?.root())
        })?;
        stage.undraw();
        let result = run(&mut stage.context(id.unwrap_or(NetId::NONE), node));
        stage.greet_newborn();
        Some(result)
    }

    fn listen(
        &mut self,
        level: &str,
        bind: SocketAddr,
        player: Option<PlayerId>,
    ) -> Result<SocketAddr, NetError> {
        let path = self.game.level_path(level)?;
        // First, so that a match can be restarted on the same port.
        self.leave();
        let key = self
            .settings
            .key
            .clone()
            .map_or_else(ServerKey::generate, Ok)?;
        let socket = self.transport.listen(bind, &key, &self.settings)?;
        let address = socket.local_addr().unwrap_or(bind);
        self.fingerprint = Some(key.fingerprint());
        self.open(
            path,
            Opening {
                socket,
                player,
                handover: None,
            },
        );
        Ok(address)
    }

    fn open(&mut self, path: String, opening: Opening) {
        (self.side, self.wanted_level, self.loading) = (Side::Opening(opening), Some(path), None);
    }

    /// Closes the present side, and tells whoever is at its other end.
    fn close(&mut self, reason: &DisconnectReason, next: Side) {
        match std::mem::replace(&mut self.side, next) {
            Side::Server(mut server) => server.core.shutdown(DisconnectReason::ServerClosed),
            Side::Client(mut client, _) => client.core.disconnect(reason.clone()),
            Side::Idle(_) | Side::Opening(_) => {}
        }
        (
            self.in_level,
            self.wanted_level,
            self.loading,
            self.fingerprint,
        ) = (false, None, None, None);
    }

    fn end(&mut self, reason: DisconnectReason) {
        self.close(&reason.clone(), Side::Idle(Status::Ended(reason)));
        (self.joining, self.standby) = (None, None);
        self.renew_world(false, None);
        self.world.counters = Default::default();
    }

    fn renew_world(&mut self, is_server: bool, you: Option<PlayerId>) {
        let old = std::mem::replace(
            &mut self.world,
            World::new(self.game.clone(), &self.settings, is_server, you),
        );
        (self.world.journal, self.world.counters) = (old.journal, old.counters);
    }

    fn journal(&mut self) -> &mut Journal {
        &mut self.world.journal
    }
}

fn stage<'a>(
    world: &'a mut World,
    at: &'a mut Surroundings,
    scene: Handle<Scene>,
    hud: Handle<UserInterface>,
) -> Option<Stage<'a>> {
    Some(Stage {
        world,
        scene: at.scenes.try_get_mut(scene).ok()?,
        hud: at.interfaces.try_get_mut(hud).ok(),
    })
}

/// Measures real time, for [`TickTimes`] only. Nothing that is simulated depends on it.
pub(crate) struct Stopwatch(Instant);

impl Stopwatch {
    pub(crate) fn start() -> Self {
        Self(Instant::now())
    }

    pub(crate) fn lap(&mut self) -> Duration {
        let start = std::mem::replace(&mut self.0, Instant::now());
        self.0 - start
    }
}
