//! The Fyrox plugin that drives a [`Network`].

use crate::{
    api::{ControlEvent, Role},
    peer::{Network, Surroundings},
    script::Game,
};
use fyrox::{
    core::{algebra::Vector2, pool::Handle, reflect::prelude::*, visitor::prelude::*},
    engine::ApplicationLoopController,
    event::{DeviceEvent, Event, WindowEvent},
    event_loop::ControlFlow,
    graph::SceneGraph,
    gui::{
        UserInterface,
        button::ButtonMessage,
        inspector::editors::PropertyEditorDefinitionContainer,
        message::{MessageDirection, UiMessage},
        widget::WidgetMessage,
    },
    keyboard::PhysicalKey,
    plugin::{Plugin, PluginContext, PluginRegistrationContext, error::GameResult},
};
use std::{
    cell::{Cell, RefCell, RefMut},
    fmt,
    rc::Rc,
    sync::Arc,
    time::{Duration, Instant},
};

/// How much time Fyrox's own updates may catch up on. The network has its own clock.
const MAX_LAG_SECONDS: f32 = 0.25;
/// The period of Fyrox's own updates.
pub(super) const UPDATE_PERIOD: Duration = Duration::from_nanos(1_000_000_000 / 60);
/// A window that has drawn nothing for this long is hidden, so updates stand in for frames.
const UNDRAWN: Duration = Duration::from_millis(250);

/// A dedicated server rests this long after a step, unless a tick is due. Fyrox asks for several
/// steps in each update, and each costs naia some work for every client.
const SERVER_REST: Duration = Duration::from_millis(8);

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
    origin: Instant,
    last_drawn: Cell<Option<Instant>>,
    /// When the last step ended.
    stepped: Cell<Duration>,
    unfocused: Cell<bool>,
    menu_open: Cell<bool>,
}

impl NetworkPlugin {
    /// A plugin for this game, offline until its [`network`](Self::network) serves, hosts or joins.
    pub fn new(game: Game) -> Self {
        Self {
            shared: Rc::new(Shared {
                game,
                network: RefCell::new(None),
                origin: Instant::now(),
                last_drawn: Cell::new(None),
                stepped: Cell::default(),
                unfocused: Cell::new(false),
                menu_open: Cell::new(false),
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

    /// While a menu is open, the game gets no input.
    pub(super) fn set_menu_open(&self, open: bool) {
        if self.shared.menu_open.replace(open) != open && open {
            self.control(&ControlEvent::ReleaseAll);
        }
    }

    pub(super) fn is_focused(&self) -> bool {
        !self.shared.unfocused.get()
    }

    /// The network's clock.
    fn now(&self) -> Duration {
        self.shared.origin.elapsed()
    }

    pub(super) fn step(&self, context: &mut PluginContext) {
        let (Some(mut network), now) = (self.network(), self.now()) else {
            return;
        };
        let resting = network.role() == Some(Role::Server)
            && now < self.shared.stepped.get() + SERVER_REST
            && !network.until_next_tick(now).is_zero();
        if !resting {
            network.step_by_clock(&mut surroundings(context), || self.now());
            self.shared.stepped.set(self.now());
        }
    }

    /// The time to the next tick, or to Fyrox's next update if that is sooner.
    pub(super) fn until_next_step(&self) -> Duration {
        let now = self.now();
        self.network().map_or(UPDATE_PERIOD, |it| {
            it.until_next_tick(now).min(UPDATE_PERIOD)
        })
    }

    fn frame(&self, context: &mut PluginContext) {
        if let Some(mut network) = self.network() {
            network.frame(&mut surroundings(context), self.now());
        }
    }

    fn control(&self, event: &ControlEvent) {
        let presses = matches!(
            event,
            ControlEvent::Key(_, true)
                | ControlEvent::Button(_, true)
                | ControlEvent::Motion(_)
                | ControlEvent::Clicked(_)
        );
        if !(presses && self.shared.menu_open.get())
            && let Some(mut network) = self.network()
        {
            network.control(event);
        }
    }
}

fn surroundings<'a>(context: &'a mut PluginContext) -> Surroundings<'a> {
    Surroundings::new(context.scenes, context.user_interfaces)
}

fn control_event(event: &WindowEvent) -> Option<ControlEvent> {
    Some(match event {
        // A synthetic press is a key that was held in another window, such as the Tab of Alt-Tab.
        WindowEvent::KeyboardInput {
            event,
            is_synthetic: false,
            ..
        } => {
            let PhysicalKey::Code(key) = event.physical_key else {
                return None;
            };
            ControlEvent::Key(key, event.state.is_pressed())
        }
        WindowEvent::MouseInput { state, button, .. } => {
            ControlEvent::Button(*button, state.is_pressed())
        }
        WindowEvent::CursorMoved { position, .. } => {
            ControlEvent::Cursor(Vector2::new(position.x, position.y).cast())
        }
        WindowEvent::Resized(size) => {
            ControlEvent::Resized(Vector2::new(size.width, size.height).cast())
        }
        WindowEvent::Focused(false) | WindowEvent::Occluded(true) => ControlEvent::ReleaseAll,
        _ => return None,
    })
}

impl Plugin for NetworkPlugin {
    fn register(&self, context: PluginRegistrationContext) -> GameResult {
        let game = self.game();
        game.register(&context.serialization_context.script_constructors);
        let network = Network::new(game.clone(), context.resource_manager.clone());
        self.shared.network.replace(Some(network));
        Ok(())
    }

    fn register_property_editors(&self, editors: Arc<PropertyEditorDefinitionContainer>) {
        self.game().register_property_editors(&editors);
    }

    fn on_deinit(&mut self, _: PluginContext) -> GameResult {
        if let Some(mut network) = self.network() {
            network.leave();
        }
        Ok(())
    }

    fn update(&mut self, context: &mut PluginContext) -> GameResult {
        *context.lag = context.lag.min(MAX_LAG_SECONDS);
        self.step(context);
        if self
            .shared
            .last_drawn
            .get()
            .is_none_or(|drawn| drawn.elapsed() > UNDRAWN)
        {
            self.frame(context);
        }
        Ok(())
    }

    fn on_os_event(&mut self, event: &Event<()>, mut context: PluginContext) -> GameResult {
        match event {
            Event::WindowEvent { event, .. } => {
                if let WindowEvent::Focused(focused) = event {
                    self.shared.unfocused.set(!focused);
                }
                if let Some(event) = control_event(event) {
                    self.control(&event);
                }
            }
            Event::DeviceEvent {
                event: DeviceEvent::MouseMotion { delta },
                ..
            } if self.is_focused() => {
                self.control(&ControlEvent::Motion(Vector2::new(delta.0, delta.1).cast()));
            }
            Event::AboutToWait => {
                self.step(&mut context);
                // Fyrox sleeps until the next redraw, which a hidden Wayland window never gets.
                if let ApplicationLoopController::ActiveEventLoop(events) = context.loop_controller
                {
                    events.set_control_flow(ControlFlow::wait_duration(self.until_next_step()));
                }
            }
            _ => {}
        }
        Ok(())
    }

    fn on_graphics_context_initialized(&mut self, context: PluginContext) -> GameResult {
        let size = context
            .graphics_context
            .as_initialized_ref()
            .window
            .inner_size();
        self.control(&ControlEvent::Resized(
            Vector2::new(size.width, size.height).cast(),
        ));
        Ok(())
    }

    fn before_rendering(&mut self, mut context: PluginContext) -> GameResult {
        self.step(&mut context);
        self.frame(&mut context);
        self.shared.last_drawn.set(Some(Instant::now()));
        Ok(())
    }

    fn on_ui_message(
        &mut self,
        context: &mut PluginContext,
        message: &UiMessage,
        interface: Handle<UserInterface>,
    ) -> GameResult {
        if let Some(ButtonMessage::Click) = message.data()
            && message.direction() == MessageDirection::FromWidget
            && self
                .network()
                .is_some_and(|network| network.hud() == interface)
            && let Ok(ui) = context.user_interfaces.try_get(interface)
            && let Ok(button) = ui.try_get_node(message.destination())
        {
            self.control(&ControlEvent::Clicked(button.name().to_owned()));
            // A button that kept the focus would be clicked again by Space, which games use.
            ui.send(ui.root(), WidgetMessage::Focus);
        }
        Ok(())
    }
}

impl fmt::Debug for NetworkPlugin {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_tuple("NetworkPlugin").field(self.game()).finish()
    }
}
