//! What a window has besides the game: the menu, the overlay and the volume.

use super::{
    Outcome, interface::Interface, menu::Menu, options::Options, overlay::Overlay,
    stepper::surroundings,
};
use crate::{api::Role, peer::Network};
use fyrox::{
    core::pool::Handle,
    event::KeyEvent,
    graph::SceneGraph,
    gui::{UserInterface, message::UiMessage},
    keyboard::PhysicalKey,
    plugin::PluginContext,
    scene::{Scene, camera::Camera},
};

pub(super) struct Screens {
    menu: Menu,
    menu_ui: Interface,
    overlay: Overlay,
    overlay_ui: Interface,
    /// The level, and the gain that its author gave it.
    level_gain: (Handle<Scene>, f32),
}

impl Screens {
    pub(super) fn open(
        options: &Options,
        network: &Network,
        context: &mut PluginContext,
    ) -> Outcome<Self> {
        let overlay_ui =
            Interface::open("overlay.ui", include_bytes!("../../ui/overlay.ui"), context)?;
        let menu_ui = Interface::open("menu.ui", include_bytes!("../../ui/menu.ui"), context)?;
        Ok(Self {
            menu: Menu::new(
                options,
                network,
                &mut context.user_interfaces[menu_ui.handle],
            ),
            menu_ui,
            overlay: Overlay::new(options.testing.overlay),
            overlay_ui,
            level_gain: (Handle::NONE, 1.0),
        })
    }

    pub(super) fn menu_is_open(&self) -> bool {
        self.menu.is_open()
    }

    pub(super) fn wants_to_quit(&self) -> bool {
        self.menu.wants_to_quit
    }

    pub(super) fn update(&mut self, network: &Network, context: &mut PluginContext) {
        let interfaces = &mut *context.user_interfaces;
        self.overlay_ui.fit(interfaces, network.hud());
        self.menu_ui.fit(interfaces, self.overlay_ui.handle);
        if let Ok(ui) = interfaces.try_get_mut(self.overlay_ui.handle) {
            self.overlay.update(network, ui);
        }
        if let Ok(ui) = interfaces.try_get_mut(self.menu_ui.handle) {
            self.menu.update(network, ui);
        }
        if let Ok(scene) = context.scenes.try_get_mut(network.scene()) {
            // A server's window shows only its status page, so drawing the level would be wasted.
            if self.level_gain.0 != network.scene() && network.role() == Some(Role::Server) {
                let cameras = scene
                    .graph
                    .linear_iter_mut()
                    .filter_map(|node| node.cast_mut::<Camera>());
                cameras.for_each(|camera| _ = camera.set_enabled(false));
            }
            let mut sound = scene.graph.sound_context.state();
            let bus = sound.bus_graph_mut().primary_bus_mut();
            if self.level_gain.0 != network.scene() {
                self.level_gain = (network.scene(), bus.gain());
            }
            bus.set_gain(self.level_gain.1 * self.menu.volume);
        }
    }

    pub(super) fn key(
        &mut self,
        event: &KeyEvent,
        network: &mut Network,
        context: &mut PluginContext,
    ) {
        if let PhysicalKey::Code(key) = event.physical_key
            && event.state.is_pressed()
            && !event.repeat
        {
            self.overlay.key(key, network);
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
        interface: Handle<UserInterface>,
        network: &mut Network,
        context: &mut PluginContext,
    ) {
        if interface == self.menu_ui.handle {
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
        if let Ok(ui) = context.user_interfaces.try_get_mut(self.menu_ui.handle) {
            action(&mut self.menu, network, ui);
        }
        if self.menu.take_leave_request() {
            network.shut_down(&mut surroundings(context));
        }
    }
}
