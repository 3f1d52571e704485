//! Loading a level.

use super::venue::{Surroundings, Venue};
use crate::{
    api::Settings,
    assets::load_error,
    event_log::EventLog,
    physics::Physics,
    protocol::LevelOffer,
    rules,
    script::Game,
    sim::{Level, Sim, Stage, lifecycle},
};
use fyrox::{
    asset::manager::ResourceManager,
    gui::UserInterface,
    resource::model::{Model, ModelResource},
    scene::Scene,
};
use fyrox_naia_core::DisconnectReason;
use std::path::Path;

/// A level on its way from the disk.
pub(super) struct LevelLoad {
    path: String,
    /// `None` if there is no such scene.
    model: Option<ModelResource>,
    resources: ResourceManager,
    /// How many files were in memory at the start.
    loaded_before: usize,
    progress: f32,
}

/// A level that is ready to be entered.
pub(super) struct LoadedLevel {
    level: Level,
    scene: Scene,
    hud: Option<UserInterface>,
}

impl LevelLoad {
    /// Only a scene in the registry is opened, since a client gets this path from the network.
    pub(super) fn start(path: String, resources: &ResourceManager) -> Self {
        let registry = resources.state().resource_registry.clone();
        let known = path.ends_with(".rgs") && registry.lock().is_registered(Path::new(&path));
        let loaded_before = resources.state().count_loaded_resources();
        let model = known.then(|| resources.request::<Model>(&path));
        Self {
            path,
            model,
            resources: resources.clone(),
            loaded_before,
            progress: 0.0,
        }
    }

    pub(super) fn path(&self) -> &str {
        &self.path
    }

    pub(super) fn progress(&self) -> f32 {
        self.progress
    }

    /// A file names others only once it is read, so the total grows. The progress is held meanwhile.
    pub(super) fn measure_progress(&mut self) {
        if self.pending().is_none() {
            self.progress = 1.0;
            return;
        }
        let resources = self.resources.state();
        let done = resources
            .count_loaded_resources()
            .saturating_sub(self.loaded_before);
        let total = done + resources.count_pending_resources().max(1);
        self.progress = self.progress.max(done as f32 / total as f32);
    }

    /// The level's file, while it is being read.
    pub(super) fn pending(&self) -> Option<&ModelResource> {
        self.model.as_ref().filter(|model| model.is_loading())
    }

    /// An `Err` is one line that names the file and the cause.
    pub(super) fn finish(
        self,
        game: &Game,
        presents: bool,
        log: &mut EventLog,
    ) -> Result<LoadedLevel, String> {
        let Self {
            path,
            model,
            resources,
            ..
        } = self;
        let Some(model) = model else {
            return Err(format!(
                "cannot load the level {path:?}: there is no such scene under data/"
            ));
        };
        if let Some(cause) = load_error(&model) {
            return Err(format!("cannot load {path}: {cause}"));
        }
        let mut scene = model.data_ref().get_scene().clone();
        let level = Level::new(game.catalog(), path, model, &scene.graph, &resources)?;
        log_mistakes(game, &level, &scene, &resources, log);
        let mut hud = None;
        if let Some(interface) = &*level.manager().hud {
            if let Some(cause) = load_error(interface) {
                return Err(format!(
                    "cannot load the interface of {}: {cause}",
                    level.path()
                ));
            }
            hud = presents.then(|| interface.data_ref().clone());
        }
        level.prepare(&mut scene.graph, presents);
        Ok(LoadedLevel { level, scene, hud })
    }
}

fn log_mistakes(
    game: &Game,
    level: &Level,
    scene: &Scene,
    resources: &ResourceManager,
    log: &mut EventLog,
) {
    for (file, prefab) in level.prefabs() {
        let model = prefab.data_ref();
        let graph = &model.get_scene().graph;
        for mistake in rules::objects(game, graph, graph.get_root()) {
            log.mistake(format!("{file}: {mistake}"));
        }
        for slip in rules::probable_slips(game, graph, graph.get_root()) {
            log.warning(format!("{file}: {slip}"));
        }
    }
    for schema in level.schemas() {
        for mistake in schema.rival_handlers(game.catalog()) {
            log.mistake(format!("{}: {mistake}", schema.name));
        }
    }
    for mistake in rules::scene(game, &scene.graph, scene.graph.get_root(), resources) {
        log.mistake(format!("{}: {mistake}", level.path()));
    }
    for slip in rules::probable_slips(game, &scene.graph, scene.graph.get_root()) {
        log.warning(format!("{}: {slip}", level.path()));
    }
}

impl LoadedLevel {
    pub(super) fn level(&self) -> &Level {
        &self.level
    }

    /// See [`Level::strip`].
    pub(super) fn stripped(mut self) -> Self {
        self.level.strip(&mut self.scene.graph);
        self
    }

    /// Whether a client can play the server's level with this one. Returns the places of the data
    /// files that differ, and logs them.
    pub(super) fn compare(
        &self,
        offer: &LevelOffer,
        settings: &Settings,
        log: &mut EventLog,
    ) -> Result<Vec<usize>, DisconnectReason> {
        if let Some(difference) = self.level.mismatch(&offer.manifest) {
            return Err(DisconnectReason::Mismatch(difference));
        }
        let other_data = self.level.data().differing(&offer.digests);
        if let Some(files) = self.level.data().list(&other_data) {
            let difference = format!("other gameplay data in {files}");
            if offer.same_data || settings.same_data {
                return Err(DisconnectReason::Mismatch(format!("it has {difference}")));
            }
            log.event(format!("the server has {difference}"));
        }
        Ok(other_data)
    }

    /// Makes it the match's level, in place of the one before.
    pub(super) fn enter(self, sim: &mut Sim, venue: &mut Venue, at: &mut Surroundings) {
        let Self {
            level,
            mut scene,
            hud,
        } = self;
        let physics = Physics::new(&mut scene.graph);
        let old = at.scenes.try_get_mut(venue.scene()).ok();
        lifecycle::enter_level(
            &mut Stage {
                sim,
                scene: &mut scene,
                hud: None,
            },
            level,
            physics,
            old,
        );
        venue.replace(at, scene, hud);
    }
}
