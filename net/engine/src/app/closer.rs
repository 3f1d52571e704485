//! What must come after every other plugin's update.

use super::{app_loop::AppLoop, plugin::NetworkPlugin, stepper::surroundings};
use fyrox::{
    core::{reflect::prelude::*, visitor::prelude::*},
    engine::ApplicationLoopController,
    plugin::{Plugin, PluginContext, error::GameResult},
};
use std::{cell::RefCell, fmt, rc::Rc};

/// It must come after the game's plugins.
#[derive(Visit, Reflect)]
#[reflect(non_cloneable, hide_all)]
pub(super) struct Closer(
    #[visit(skip)] pub(super) NetworkPlugin,
    /// `None` in a game's own executor.
    #[visit(skip)]
    pub(super) Option<Rc<RefCell<AppLoop>>>,
);

impl Plugin for Closer {
    fn update(&mut self, context: &mut PluginContext) -> GameResult {
        // Lets a game save when a plugin ends a loop that has no window. No event tells of that, and
        // Fyrox removes the scenes before `on_deinit`.
        if let ApplicationLoopController::Headless { running } = context.loop_controller
            && !running.get()
            && let Some(mut network) = self.0.network()
        {
            network.shut_down(&mut surroundings(context));
        }
        if let Some(app_loop) = &self.1 {
            app_loop.borrow_mut().end_update(context);
        }
        Ok(())
    }
}

impl fmt::Debug for Closer {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str("Closer")
    }
}
