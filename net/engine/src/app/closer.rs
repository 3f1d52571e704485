//! Lets a game save when a plugin ends a loop that has no window. No event tells of that, and Fyrox
//! removes the scenes before `on_deinit`.

use super::{plugin::NetworkPlugin, stepper::surroundings};
use fyrox::{
    core::{reflect::prelude::*, visitor::prelude::*},
    engine::ApplicationLoopController,
    plugin::{Plugin, PluginContext, error::GameResult},
};

/// It must come after the game's plugins.
#[derive(Visit, Reflect, Debug)]
#[reflect(non_cloneable, hide_all)]
pub(super) struct Closer(#[visit(skip)] pub(super) NetworkPlugin);

impl Plugin for Closer {
    fn update(&mut self, context: &mut PluginContext) -> GameResult {
        if let ApplicationLoopController::Headless { running } = context.loop_controller
            && !running.get()
            && let Some(mut network) = self.0.network()
        {
            network.shut_down(&mut surroundings(context));
        }
        Ok(())
    }
}
