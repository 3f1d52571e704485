//! Sets up a kit.

use super::{ADDRESS, Kit};
use crate::{
    api::{Interest, Settings},
    app::headless,
    assets::asset_path,
    script::{Game, add_scripts},
};
use fyrox::{
    core::{futures::executor::block_on, log::Log},
    engine::Engine,
    graph::NodeMapping,
    resource::model::Model,
    scene::Scene,
    script::constructor::ScriptConstructorContainer,
};
use fyrox_naia_core::socket::Conditions;
use std::{path::PathBuf, rc::Rc, time::Duration};

type Edit = Box<dyn FnOnce(&mut Scene)>;

/// How a [`Kit`] starts.
#[must_use]
pub struct KitBuilder {
    game: Game,
    root: Option<PathBuf>,
    level: Option<String>,
    host: bool,
    alone: bool,
    clients: usize,
    seed: u64,
    settings: Settings,
    recording: Option<PathBuf>,
    registrations: Vec<fn(&ScriptConstructorContainer)>,
    edits: Vec<(String, Edit)>,
}

impl KitBuilder {
    pub(super) fn new(game: Game) -> Self {
        Self {
            game,
            root: None,
            level: None,
            host: false,
            alone: false,
            clients: 0,
            seed: 1,
            settings: Settings::default(),
            recording: None,
            registrations: Vec::new(),
            edits: Vec::new(),
        }
    }

    /// The folder that holds `data/`. It becomes the process's working directory, as Fyrox needs, so
    /// the tests of one binary must agree on it.
    pub fn root(self, folder: impl Into<PathBuf>) -> Self {
        Self {
            root: Some(folder.into()),
            ..self
        }
    }

    /// The level to start in, by name or path.
    pub fn level(self, level: &str) -> Self {
        Self {
            level: Some(level.to_owned()),
            ..self
        }
    }

    /// Gives the server a player of its own.
    pub fn host(self) -> Self {
        Self { host: true, ..self }
    }

    /// Plays alone, as a host with no socket, which nobody can join.
    pub fn alone(self) -> Self {
        Self {
            alone: true,
            ..self
        }
    }

    /// How many clients join at the start.
    pub fn clients(self, clients: usize) -> Self {
        Self { clients, ..self }
    }

    /// The link between each client and the server.
    pub fn conditions(self, conditions: Conditions) -> Self {
        self.settings(|settings| settings.conditions = conditions)
    }

    /// Makes every player a bot.
    pub fn bots(self) -> Self {
        self.settings(|settings| settings.bot = true)
    }

    /// Seeds the network and the scripts' random numbers. The default is 1.
    pub fn seed(self, seed: u64) -> Self {
        Self { seed, ..self }
    }

    /// Changes every peer's settings.
    pub fn settings(mut self, configure: impl FnOnce(&mut Settings)) -> Self {
        configure(&mut self.settings);
        self
    }

    /// Has the server record the match from its first tick, so that a failure can be watched.
    pub fn record(self, path: impl Into<PathBuf>) -> Self {
        Self {
            recording: Some(path.into()),
            ..self
        }
    }

    /// Registers the game's plain Fyrox scripts.
    pub fn register(mut self, register: fn(&ScriptConstructorContainer)) -> Self {
        self.registrations.push(register);
        self
    }

    /// Changes a prefab or a level in memory, for every peer. Edit prefabs before their levels.
    pub fn edit(mut self, path: &str, edit: impl FnOnce(&mut Scene) + 'static) -> Self {
        self.edits.push((path.to_owned(), Box::new(edit)));
        self
    }

    /// Starts the match, and steps until every peer plays and has every player's object.
    #[track_caller]
    pub fn start(mut self) -> Kit {
        let assets = self.load();
        self.start_with(assets)
    }

    /// An engine that holds the game's files, as edited. Many kits can use it in turn.
    #[track_caller]
    pub(super) fn load(&mut self) -> Rc<Engine> {
        if let Some(root) = &self.root {
            std::env::set_current_dir(root)
                .unwrap_or_else(|error| panic!("cannot enter {}: {error}", root.display()));
        }
        // Fyrox logs a line for every body that it creates.
        Log::set_log_info(false);
        let assets = headless::engine(&self.game).unwrap_or_else(|cause| panic!("{cause}"));
        let scripts = &assets.serialization_context.script_constructors;
        for register in &self.registrations {
            add_scripts(scripts, || register(scripts)).unwrap_or_else(|clash| panic!("{clash}"));
        }
        for (path, edit) in self.edits.drain(..) {
            let model = block_on(assets.resource_manager.request::<Model>(asset_path(&path)))
                .unwrap_or_else(|error| panic!("cannot load {path}: {error}"));
            let mut scene = model.data_ref().get_scene().clone();
            edit(&mut scene);
            *model.data_ref() = Model::new(NodeMapping::UseHandles, scene);
        }
        Rc::new(assets)
    }

    #[track_caller]
    pub(super) fn start_with(mut self, assets: Rc<Engine>) -> Kit {
        self.settings.seed.get_or_insert(self.seed);
        let level = self
            .level
            .or_else(|| self.game.levels().next().map(|(name, _)| name.to_owned()))
            .unwrap_or_default();
        let mut kit = Kit {
            game: self.game,
            assets,
            network: Default::default(),
            settings: self.settings,
            seed: self.seed,
            peers: Vec::new(),
            spectator: None,
            now: Duration::ZERO,
            tick: Duration::from_millis(1),
        };
        kit.add_peer(kit.game.clone(), |_| {});
        let network = &mut kit[0].network;
        let started = if self.alone {
            network.play_alone(&level).map(|()| ADDRESS)
        } else if self.host {
            network.host(&level, ADDRESS)
        } else {
            network.serve(&level, ADDRESS)
        };
        let started =
            started.and_then(|_| self.recording.iter().try_for_each(|it| network.record(it)));
        started.unwrap_or_else(|error| panic!("cannot start the match: {error}"));
        kit.wait_for(0);
        // Rounded up, so that no step falls just short of its tick.
        kit.tick = Duration::from_nanos(
            1_000_000_000u64.div_ceil(kit[0].network.sim().clock.tick_rate().into()),
        );
        // One after another, so that players' ids follow their indices.
        for _ in 0..self.clients {
            kit.join();
        }
        let owned = kit[0].network.sim().objects.find_living(|object| {
            object.header().owner.is_some()
                && *object.schema().identity.interest == Interest::Everyone
        });
        let players = kit[0].network.players().count();
        kit.run_until(30.0, "every peer has every player", |kit| {
            let has_all =
                |peer: &super::Peer| owned.iter().all(|id| peer.has(*id) || !kit[0].has(*id));
            kit.peers()
                .all(|peer| peer.network.players().count() == players && has_all(peer))
        });
        kit
    }
}
