//! The network in a Fyrox executor that the game has made itself.

use super::{
    closer::Closer, frame_limiter::FrameLimiter, listing::Listing, plugin::NetworkPlugin,
    window_tools::WindowTools,
};
use fyrox::{
    core::{pool::Handle, reflect::prelude::*, visitor::prelude::*},
    engine::executor::Executor,
    event::Event,
    gui::{UserInterface, message::UiMessage},
    plugin::{
        Plugin, PluginContext,
        error::{GameError, GameResult},
    },
};
use std::{fmt, time::Duration};
use web_time::Instant;

const LISTING_PERIOD: Duration = Duration::from_secs(1);

impl NetworkPlugin {
    /// Runs your own executor, in place of `Executor::run`, and adds this plugin if you have not.
    ///
    /// As under [`Launcher`](crate::Launcher), a hidden window draws nothing and keeps ticking, a
    /// server is listed on the local network, F3 opens the overlay, a spectator has its bar, F11 fills the screen, and the
    /// system's fonts fill in missing letters. The command line, log and signals stay yours.
    pub fn run_in(&self, mut executor: Executor) {
        let has_network = self.network().is_some();
        let count_before = executor.plugins().len();
        let limiter = FrameLimiter::new(None);
        let skipper = limiter.skipper();
        executor.add_plugin(Companion {
            plugin: self.clone(),
            limiter,
            tools: None,
            listing: Listing::default(),
            listed: None,
        });
        if !has_network {
            executor.add_plugin(self.clone());
        }
        // The skipper must be last and the limiter first, or a plugin could find the window gone.
        executor.plugins_mut().rotate_left(count_before);
        executor.add_plugin(Closer(self.clone(), None));
        executor.add_plugin(skipper);
        executor.run();
    }
}

/// The part of the launcher's loop that needs no command line.
#[derive(Visit, Reflect)]
#[reflect(non_cloneable, hide_all)]
struct Companion {
    #[visit(skip)]
    plugin: NetworkPlugin,
    #[visit(skip)]
    limiter: FrameLimiter,
    /// `None` with no window.
    #[visit(skip)]
    tools: Option<WindowTools>,
    #[visit(skip)]
    listing: Listing,
    #[visit(skip)]
    listed: Option<Instant>,
}

impl Plugin for Companion {
    fn on_graphics_context_initialized(&mut self, mut context: PluginContext) -> GameResult {
        if self.tools.is_none() {
            self.tools = Some(WindowTools::open(false, &mut context).map_err(GameError::str)?);
        }
        Ok(())
    }

    fn update(&mut self, context: &mut PluginContext) -> GameResult {
        let Some(mut network) = self.plugin.network() else {
            return Ok(());
        };
        if self.listed.is_none_or(|at| at.elapsed() >= LISTING_PERIOD) {
            self.listed = Some(Instant::now());
            self.listing.update(&network);
        }
        if let Some(tools) = &mut self.tools {
            tools.update(&mut network, context);
        }
        Ok(())
    }

    fn on_os_event(&mut self, event: &Event<()>, mut context: PluginContext) -> GameResult {
        self.limiter.handle(event, &self.plugin, &mut context);
        if let Event::WindowEvent { event, .. } = event
            && let (Some(tools), Some(mut network)) = (&mut self.tools, self.plugin.network())
        {
            tools.window_event(event, &mut network, &context);
        }
        Ok(())
    }

    fn on_ui_message(
        &mut self,
        context: &mut PluginContext,
        message: &UiMessage,
        from: Handle<UserInterface>,
    ) -> GameResult {
        if let (Some(tools), Some(mut network)) = (&mut self.tools, self.plugin.network()) {
            tools.message(message, from, &mut network, context);
        }
        Ok(())
    }
}

impl fmt::Debug for Companion {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str("Companion")
    }
}
