//! The scene and the interface that a match is played in.

use crate::sim::{Sim, Stage};
use fyrox::{
    core::pool::Handle,
    gui::{UiContainer, UserInterface},
    scene::{Scene, SceneContainer},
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

/// The level's scene and interface among the engine's. Both are `Handle::NONE` outside a level.
#[derive(Default)]
pub(super) struct Venue {
    scene: Handle<Scene>,
    hud: Handle<UserInterface>,
}

impl Venue {
    pub(super) fn scene(&self) -> Handle<Scene> {
        self.scene
    }

    pub(super) fn hud(&self) -> Handle<UserInterface> {
        self.hud
    }

    pub(super) fn stage<'a>(
        &self,
        sim: &'a mut Sim,
        at: &'a mut Surroundings,
    ) -> Option<Stage<'a>> {
        Some(Stage {
            sim,
            scene: at.scenes.try_get_mut(self.scene).ok()?,
            hud: at.interfaces.try_get_mut(self.hud).ok(),
        })
    }

    /// Puts a level in place of the one before.
    pub(super) fn replace(
        &mut self,
        at: &mut Surroundings,
        scene: Scene,
        hud: Option<UserInterface>,
    ) {
        self.clear(at);
        self.scene = at.scenes.add(scene);
        self.hud = hud.map(|hud| at.interfaces.add(hud)).unwrap_or_default();
    }

    pub(super) fn clear(&mut self, at: &mut Surroundings) {
        let Self { scene, hud } = std::mem::take(self);
        if at.scenes.try_get(scene).is_ok() {
            at.scenes.remove(scene);
        }
        if at.interfaces.try_get(hud).is_ok() {
            at.interfaces.remove(hud);
        }
    }
}
