//! What the launcher's window has besides the game: the menu, the tools and the volume.

use super::{
    Outcome,
    interface::Interface,
    menu::{Menu, MenuSetup},
    options::Options,
    stepper::surroundings,
    window_tools::{self, WindowTools},
};
use crate::{api::Role, peer::Network};
use fyrox::{
    core::pool::Handle,
    event::WindowEvent,
    graph::SceneGraph,
    gui::{UserInterface, message::UiMessage},
    plugin::PluginContext,
    scene::{Scene, SceneContainer, camera::Camera},
};

pub(super) struct Screens {
    /// `None` in a game that has a menu of its own, or needs none.
    menu: Option<(Menu, Interface)>,
    tools: WindowTools,
    volume: f32,
    /// The level, and the gain that its author gave it.
    level_gain: (Handle<Scene>, f32),
}

impl Screens {
    pub(super) fn open(
        options: &Options,
        setup: Option<MenuSetup>,
        network: &mut Network,
        context: &mut PluginContext,
    ) -> Outcome<Self> {
        let tools = WindowTools::open(options.testing.overlay, context)?;
        let mut menu = None;
        if let Some(setup) = setup {
            let built_in = include_bytes!("../../ui/menu.ui");
            let interface = Interface::open("menu.ui", built_in, context)?;
            let ui = &mut context.user_interfaces[interface.handle];
            menu = Some((Menu::new(options, setup, network, ui), interface));
        }
        Ok(Self {
            menu,
            tools,
            volume: options.window.volume(),
            level_gain: (Handle::NONE, 1.0),
        })
    }

    pub(super) fn wants_to_quit(&self) -> bool {
        self.menu
            .as_ref()
            .is_some_and(|(menu, _)| menu.wants_to_quit())
    }

    pub(super) fn update(&mut self, network: &mut Network, context: &mut PluginContext) {
        self.tools.update(network, context);
        if let Some((menu, interface)) = &mut self.menu {
            interface.fit(context.user_interfaces, self.tools.overlay_ui());
            if let Ok(ui) = context.user_interfaces.try_get_mut(interface.handle) {
                menu.update(network, ui, context.graphics_context);
            }
            self.volume = menu.volume();
        }
        self.adjust_level(network, context.scenes);
    }

    fn adjust_level(&mut self, network: &Network, scenes: &mut SceneContainer) {
        let Ok(scene) = scenes.try_get_mut(network.scene()) else {
            return;
        };
        let is_new = self.level_gain.0 != network.scene();
        // A server's window shows only its status page, so drawing the level would be wasted.
        if is_new && network.role() == Some(Role::Server) {
            let nodes = scene.graph.linear_iter_mut();
            for camera in nodes.filter_map(|node| node.cast_mut::<Camera>()) {
                camera.set_enabled(false);
            }
        }
        let mut sound = scene.graph.sound_context.state();
        let bus = sound.bus_graph_mut().primary_bus_mut();
        if is_new {
            self.level_gain = (network.scene(), bus.gain());
        }
        bus.set_gain(self.level_gain.1 * self.volume);
    }

    pub(super) fn window_event(
        &mut self,
        event: &WindowEvent,
        network: &mut Network,
        context: &mut PluginContext,
    ) {
        if let (WindowEvent::MouseInput { state, .. }, Some((menu, _))) = (event, &mut self.menu) {
            menu.set_mouse_down(state.is_pressed());
        }
        // A text box looks at Ctrl only when it gets the key, which may be after Ctrl is up again.
        if let WindowEvent::ModifiersChanged(_) = event {
            self.use_menu(network, context, Menu::drain);
        }
        self.tools.window_event(event, network, context);
        if let Some(key) = window_tools::pressed_key(event) {
            // The key before this one may have asked to leave, and so to turn the page.
            self.use_menu(network, context, Menu::drain);
            self.use_menu(network, context, |menu, network, ui| {
                menu.key(key, network, ui)
            });
        }
    }

    pub(super) fn message(
        &mut self,
        message: &UiMessage,
        from: Handle<UserInterface>,
        network: &mut Network,
        context: &mut PluginContext,
    ) {
        self.tools.message(message, from, network, context);
        if self.menu.as_ref().is_some_and(|(_, it)| it.handle == from) {
            self.use_menu(network, context, |menu, network, ui| {
                menu.message(message, network, ui)
            });
        }
    }

    /// Leaving runs scripts, which need the interfaces that the menu has borrowed until it is done.
    fn use_menu(
        &mut self,
        network: &mut Network,
        context: &mut PluginContext,
        action: impl FnOnce(&mut Menu, &mut Network, &mut UserInterface),
    ) {
        let Some((menu, interface)) = &mut self.menu else {
            return;
        };
        if let Ok(ui) = context.user_interfaces.try_get_mut(interface.handle) {
            action(menu, network, ui);
        }
        if menu.take_leave_request() {
            network.shut_down(&mut surroundings(context));
        }
    }
}
