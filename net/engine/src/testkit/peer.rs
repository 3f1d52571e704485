//! One machine in a kit.

use crate::{
    api::{ControlEvent, NetId, Pad, PlayerId, Pose, Report, Role, Settings, Status},
    app::headless,
    peer::{Network, Surroundings, Transport},
    script::{Game, NetContext, NetScript},
    sim::{Object, motion},
    watch::Viewer,
};
use fyrox::{
    core::futures::executor::block_on,
    engine::{ApplicationLoopController, Engine},
    gui::message::{self, ButtonState, OsEvent},
    keyboard::KeyCode,
    scene::Scene,
};
use fyrox_naia_core::socket::{
    ClientSocket, Conditions, MemoryNetwork, MemoryWire, ServerSocket, SocketError,
};
use fyrox_naia_io::quic::{Fingerprint, ServerKey};
use std::{cell::Cell, net::SocketAddr, time::Duration};

/// In real time. A task that takes longer is taken never to end.
const TASK_PATIENCE: Duration = Duration::from_secs(30);

/// One machine in a [`Kit`](super::Kit).
#[non_exhaustive]
pub struct Peer {
    /// Its network layer.
    pub network: Network,
    /// Its engine, which has no window.
    pub engine: Engine,
    wire: MemoryWire,
    /// Of the socket on which it would take over as host.
    standby_wire: MemoryWire,
    frozen: bool,
    loads_from: Duration,
    tasks_from: Duration,
    /// Its own time, and how much faster than the kit's that runs.
    clock: Duration,
    clock_rate: f64,
}

struct InMemory {
    memory: MemoryNetwork,
    wire: MemoryWire,
    standby_wire: MemoryWire,
}

impl Transport for InMemory {
    fn listen(
        &mut self,
        bind: SocketAddr,
        _: &ServerKey,
        _: &Settings,
    ) -> Result<Box<dyn ServerSocket>, SocketError> {
        Ok(Box::new(
            self.memory.listen(bind)?.behind(&self.standby_wire),
        ))
    }

    fn connect(
        &mut self,
        address: &str,
        _: Option<Fingerprint>,
        _: &Settings,
    ) -> Result<Box<dyn ClientSocket>, SocketError> {
        Ok(Box::new(self.memory.connect(
            address.parse().unwrap_or(super::ADDRESS),
            &self.wire,
        )))
    }
}

impl Peer {
    pub(super) fn new(
        game: Game,
        assets: &Engine,
        memory: MemoryNetwork,
        settings: Settings,
    ) -> Self {
        let engine = headless::engine_sharing(assets);
        let wire = MemoryWire::new(settings.conditions);
        let mut network = Network::new(game, assets.resource_manager.clone());
        network.settings = settings;
        network.tasks().pace();
        let standby_wire = MemoryWire::default();
        network.set_transport(Box::new(InMemory {
            memory,
            wire: wire.clone(),
            standby_wire: standby_wire.clone(),
        }));
        let engine = engine.expect("an engine with no window starts");
        Self {
            network,
            engine,
            wire,
            standby_wire,
            frozen: false,
            loads_from: Duration::ZERO,
            tasks_from: Duration::ZERO,
            clock: Duration::ZERO,
            clock_rate: 1.0,
        }
    }

    pub(super) fn step(&mut self, elapsed: Duration) {
        self.clock += elapsed.mul_f64(self.clock_rate);
        let now = self.clock;
        if self.frozen {
            return;
        }
        // Loading takes no virtual time, or the disk would decide how a run goes.
        if let Some(level) = self.network.pace_loading(now >= self.loads_from) {
            // The network reports a level that fails to load.
            let _ = block_on(level);
        }
        // Nor do tasks.
        assert!(
            now < self.tasks_from || self.network.tasks().run_paced(TASK_PATIENCE),
            "a task ran for {TASK_PATIENCE:?}; the kit waits for each to end, so use `delay_tasks` for a slow one"
        );
        let engine = &mut self.engine;
        self.network.step(
            &mut Surroundings::new(&mut engine.scenes, &mut engine.user_interfaces),
            now,
        );
        let scene = self.network.scene();
        if scene.is_some() && !engine.has_scripted_scene(scene) {
            engine.register_scripted_scene(scene);
        }
        let controller = ApplicationLoopController::Headless {
            running: &Cell::new(true),
        };
        engine.update(
            elapsed.as_secs_f32(),
            controller,
            &mut 0.0,
            Default::default(),
        );
        self.network.frame(
            &mut Surroundings::new(&mut engine.scenes, &mut engine.user_interfaces),
            now,
        );
        for interface in engine.user_interfaces.iter_mut() {
            while interface.poll_message().is_some() {}
        }
    }

    pub(super) fn is_playing(&self) -> bool {
        !self.frozen && matches!(self.status(), Status::Playing | Status::Waiting)
    }

    pub(super) fn is_out(&self) -> bool {
        self.frozen || matches!(self.network.role(), None | Some(Role::Spectator))
    }

    /// Where it stands.
    pub fn status(&self) -> Status {
        self.network.status()
    }

    /// Its player.
    #[track_caller]
    pub fn player(&self) -> PlayerId {
        self.network
            .local_player()
            .expect("this peer has no player")
    }

    /// Its view of the match.
    #[track_caller]
    pub fn report(&self) -> Report {
        self.network
            .report(&self.engine.scenes)
            .expect("this peer is not in a match")
    }

    /// On a spectator, whom it follows and where it is in a recording.
    #[track_caller]
    pub fn viewer(&mut self) -> &mut Viewer {
        self.network.viewer().expect("this peer watches nothing")
    }

    /// Its level's scene.
    #[track_caller]
    pub fn scene(&self) -> &Scene {
        self.engine
            .scenes
            .try_get(self.network.scene())
            .expect("this peer is not in a level")
    }

    /// The objects that it has of a prefab, given by its file's stem, or of a placed node's name.
    /// Predicted spawns are among them.
    pub fn objects(&self, prefab: &str) -> Vec<NetId> {
        self.network
            .sim()
            .objects
            .find_living(|object| object.schema().name == prefab)
    }

    /// Its player's first object of a prefab.
    #[track_caller]
    pub fn own(&self, prefab: &str) -> NetId {
        let own = self.network.sim().objects.find_living(|object| {
            object.schema().name == prefab && object.header().owner == Some(self.player())
        });
        *own.first()
            .unwrap_or_else(|| panic!("this peer's player owns no {prefab}"))
    }

    /// Whether it has an object.
    pub fn has(&self, id: NetId) -> bool {
        self.network.sim().objects.living(id).is_some()
    }

    /// An object's owner, as far as this peer knows.
    #[track_caller]
    pub fn owner(&self, id: NetId) -> Option<PlayerId> {
        self.object(id).header().owner
    }

    /// An object's pose, as drawn in the last frame.
    #[track_caller]
    pub fn pose(&self, id: NetId) -> Pose {
        motion::drawn_pose(self.network.sim(), &self.scene().graph, self.object(id))
    }

    /// An object's script.
    #[track_caller]
    pub fn script<T: NetScript>(&self, id: NetId) -> &T {
        let found = self
            .object(id)
            .nodes()
            .iter()
            .find_map(|node| self.scene().graph[*node].try_get_script());
        found.unwrap_or_else(|| panic!("object {id} has no {}", std::any::type_name::<T>()))
    }

    /// Runs code with an object's context; for `None`, with a context of no object.
    #[track_caller]
    pub fn with<R>(
        &mut self,
        id: impl Into<Option<NetId>>,
        run: impl FnOnce(&mut NetContext) -> R,
    ) -> R {
        let (id, engine) = (id.into(), &mut self.engine);
        let mut at = Surroundings::new(&mut engine.scenes, &mut engine.user_interfaces);
        self.network
            .with_context(&mut at, id, run)
            .unwrap_or_else(|| panic!("this peer is not in a match, or lacks {id:?}"))
    }

    /// Runs code with an object's script and context, on any role.
    #[track_caller]
    pub fn with_script<T: NetScript, R>(
        &mut self,
        id: NetId,
        run: impl FnOnce(&mut T, &mut NetContext) -> R,
    ) -> R {
        let result = self.with(id, |ctx| ctx.with_script(id, run));
        result.unwrap_or_else(|| panic!("object {id} has no {}", std::any::type_name::<T>()))
    }

    /// Holds a key down.
    pub fn press(&mut self, key: KeyCode) {
        self.control(ControlEvent::Key(key, true));
    }

    /// Lets a key go.
    pub fn release(&mut self, key: KeyCode) {
        self.control(ControlEvent::Key(key, false));
    }

    /// Types into the text box that has the focus, such as the chat's.
    pub fn type_text(&mut self, text: &str) {
        self.network.update_typing(&mut self.engine.user_interfaces);
        let typed = OsEvent::KeyboardInput {
            button: message::KeyCode::Unknown,
            state: ButtonState::Pressed,
            text: text.to_owned(),
        };
        for interface in self.engine.user_interfaces.iter_mut() {
            interface.process_os_event(&typed);
        }
    }

    /// Moves a part of the first gamepad, from 0 at rest to 1.
    pub fn pad(&mut self, part: Pad, travel: f32) {
        self.control(ControlEvent::Pad(0, part, travel));
    }

    /// Does anything else that a player can.
    pub fn control(&mut self, event: ControlEvent) {
        self.network.control(&event);
    }

    /// Changes a client's link.
    pub fn set_conditions(&mut self, conditions: Conditions) {
        self.wire
            .set_conditions(conditions.with_seed(self.network.settings.conditions.seed));
    }

    /// Cuts a client's link in both directions, or mends it.
    pub fn cut_link(&mut self, cut: bool) {
        self.wire.set_cut(cut);
        let is_client = self.network.role() == Some(Role::Client);
        self.standby_wire.set_cut(cut && is_client);
    }

    /// Stops stepping it, as if its process were stopped or killed, or continues.
    pub fn freeze(&mut self, frozen: bool) {
        self.frozen = frozen;
    }

    /// Makes its clock run fast, or slow if negative, by this many parts per million.
    pub fn set_clock_drift(&mut self, ppm: f64) {
        self.clock_rate = 1.0 + ppm / 1e6;
    }

    /// Keeps any level from finishing loading for this many seconds from now.
    pub fn delay_loading(&mut self, seconds: f32) {
        self.loads_from = self.clock + Duration::from_secs_f32(seconds);
    }

    /// Keeps any [task](NetContext::start_task) from running for this many seconds from now.
    /// Otherwise each runs to its end before the next step.
    pub fn delay_tasks(&mut self, seconds: f32) {
        self.tasks_from = self.clock + Duration::from_secs_f32(seconds);
    }

    /// Runs one line of a server's console, and returns the reply.
    pub fn command(&mut self, line: &str) -> Result<String, String> {
        let engine = &mut self.engine;
        let mut at = Surroundings::new(&mut engine.scenes, &mut engine.user_interfaces);
        self.network.run_command(&mut at, line)
    }

    /// Stops as a program does: [shuts down](Network::shut_down), and lets its tasks finish.
    pub fn shut_down(&mut self) {
        let engine = &mut self.engine;
        let mut at = Surroundings::new(&mut engine.scenes, &mut engine.user_interfaces);
        self.network.shut_down(&mut at);
        self.network.finish_tasks(TASK_PATIENCE);
    }

    /// Leaves the match.
    pub fn leave(&mut self) {
        self.network.leave();
    }

    #[track_caller]
    pub(super) fn object(&self, id: NetId) -> &Object {
        self.network
            .sim()
            .objects
            .get(id)
            .unwrap_or_else(|| panic!("this peer does not have object {id}"))
    }
}
