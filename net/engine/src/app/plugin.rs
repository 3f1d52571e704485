//! The Fyrox plugin that drives a [`Network`].

use super::{
    input::{self, Input},
    stepper::{Stepper, UPDATE_PERIOD, surroundings},
};
use crate::{api::ControlEvent, assets, peer::Network, script::Game};
use fyrox::{
    core::{pool::Handle, reflect::prelude::*, visitor::prelude::*},
    engine::{ApplicationLoopController, GraphicsContext},
    event::Event,
    event_loop::ControlFlow,
    gui::{
        UserInterface, inspector::editors::PropertyEditorDefinitionContainer, message::UiMessage,
    },
    plugin::{Plugin, PluginContext, PluginRegistrationContext, error::GameResult},
};
use std::{
    cell::{RefCell, RefMut},
    fmt,
    rc::Rc,
    sync::Arc,
    time::Duration,
};

/// How much time Fyrox's own updates may catch up on. The network has its own clock.
const MAX_LAG_SECONDS: f32 = 0.25;
/// How long the scripts' async work may go on when Fyrox drops the plugin.
const TASK_WAIT: Duration = Duration::from_secs(5);

/// Registers the library's scripts and the game's, in a game or in the editor, and runs the
/// [`Network`]: ticks, frames, keys, mouse and the interface's buttons.
///
/// [`Launcher`](crate::Launcher) adds it by itself. Clones share one network, so another plugin can
/// keep a clone; add only one of them to Fyrox.
#[derive(Clone, Visit, Reflect)]
pub struct NetworkPlugin {
    #[visit(skip)]
    #[reflect(hidden)]
    shared: Rc<Shared>,
}

struct Shared {
    game: Game,
    network: RefCell<Option<Network>>,
    stepper: Stepper,
    input: Input,
}

impl NetworkPlugin {
    /// A plugin for this game, offline until its [`network`](Self::network) serves, hosts or joins.
    pub fn new(game: Game) -> Self {
        Self {
            shared: Rc::new(Shared {
                game,
                network: RefCell::new(None),
                stepper: Stepper::new(),
                input: Input::default(),
            }),
        }
    }

    /// The network: `None` until the plugin is added to Fyrox, and while it is already borrowed.
    pub fn network(&self) -> Option<RefMut<'_, Network>> {
        RefMut::filter_map(self.shared.network.try_borrow_mut().ok()?, Option::as_mut).ok()
    }

    pub(super) fn game(&self) -> &Game {
        &self.shared.game
    }

    pub(super) fn is_focused(&self) -> bool {
        self.shared.input.is_focused()
    }

    pub(super) fn step(&self, context: &mut PluginContext) {
        if let Some(mut network) = self.network() {
            self.shared.stepper.step(&mut network, context);
        }
    }

    pub(super) fn until_next_step(&self) -> Duration {
        self.network().map_or(UPDATE_PERIOD, |network| {
            self.shared.stepper.until_next_step(&network)
        })
    }

    fn control(&self, event: Option<ControlEvent>) {
        if let (Some(event), Some(mut network)) = (event, self.network()) {
            network.control(&event);
        }
    }
}

impl Plugin for NetworkPlugin {
    fn register(&self, context: PluginRegistrationContext) -> GameResult {
        let game = self.game();
        // Fyrox would only log an `Err`, and the editor would then save scenes without the script.
        if let Err(clash) = game.register(&context.serialization_context.script_constructors) {
            panic!("{clash}");
        }
        assets::guard(context.resource_manager);
        let network = Network::new(game.clone(), context.resource_manager.clone());
        self.shared.network.replace(Some(network));
        Ok(())
    }

    fn register_property_editors(&self, editors: Arc<PropertyEditorDefinitionContainer>) {
        self.game().register_property_editors(&editors);
    }

    fn on_deinit(&mut self, mut context: PluginContext) -> GameResult {
        if let Some(mut network) = self.network() {
            network.shut_down(&mut surroundings(&mut context));
            network.stop_recording();
            network.finish_tasks(TASK_WAIT);
        }
        Ok(())
    }

    fn update(&mut self, context: &mut PluginContext) -> GameResult {
        *context.lag = context.lag.min(MAX_LAG_SECONDS);
        if let Some(mut network) = self.network() {
            self.shared.stepper.update(&mut network, context);
            if let GraphicsContext::Initialized(graphics) = &*context.graphics_context {
                self.shared
                    .input
                    .capture_cursor(&graphics.window, network.captures_cursor());
            }
        }
        Ok(())
    }

    fn on_os_event(&mut self, event: &Event<()>, mut context: PluginContext) -> GameResult {
        let control = self.shared.input.os_event(event);
        if let (Some(ControlEvent::Key(_, true)), Some(mut network)) = (&control, self.network()) {
            network.update_typing(context.user_interfaces);
        }
        self.control(control);
        // By `on_deinit`, a Fyrox that is being dropped has removed the scenes and their scripts.
        if let Event::LoopExiting = event
            && let Some(mut network) = self.network()
        {
            network.shut_down(&mut surroundings(&mut context));
        }
        if let Event::AboutToWait = event {
            for event in self.shared.input.gamepad_events() {
                self.control(Some(event));
            }
            self.step(&mut context);
            // Fyrox sleeps until the next redraw, which a hidden Wayland window never gets.
            if let ApplicationLoopController::ActiveEventLoop(events) = context.loop_controller {
                // A hidden tab's own timers fire once a second, and a worker's at any rate.
                #[cfg(target_arch = "wasm32")]
                {
                    use fyrox::platform::web::{ActiveEventLoopExtWebSys, WaitUntilStrategy};
                    events.set_wait_until_strategy(WaitUntilStrategy::Worker);
                }
                events.set_control_flow(ControlFlow::wait_duration(self.until_next_step()));
            }
        }
        Ok(())
    }

    fn on_graphics_context_initialized(&mut self, context: PluginContext) -> GameResult {
        let window = &context.graphics_context.as_initialized_ref().window;
        self.control(Some(input::resized(window.inner_size())));
        self.shared.input.open_gamepads();
        Ok(())
    }

    fn before_rendering(&mut self, mut context: PluginContext) -> GameResult {
        if let Some(mut network) = self.network() {
            self.shared.stepper.draw(&mut network, &mut context);
        }
        Ok(())
    }

    fn on_ui_message(
        &mut self,
        context: &mut PluginContext,
        message: &UiMessage,
        interface: Handle<UserInterface>,
    ) -> GameResult {
        let is_hud = self
            .network()
            .is_some_and(|network| network.hud() == interface);
        if is_hud && let Ok(hud) = context.user_interfaces.try_get(interface) {
            self.control(self.shared.input.hud_message(message, hud));
        }
        Ok(())
    }
}

impl fmt::Debug for NetworkPlugin {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_tuple("NetworkPlugin").field(self.game()).finish()
    }
}
