//! What a window has besides the game: the menu, the overlay and the volume.

use super::{Outcome, interface::Interface, menu::Menu, options::Options, overlay::Overlay};
use crate::{api::Role, peer::Network};
use fyrox::{
    core::pool::Handle,
    event::KeyEvent,
    graph::SceneGraph,
    gui::{UiContainer, UserInterface, message::UiMessage},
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
        interfaces: &mut UiContainer,
    ) {
        if let PhysicalKey::Code(key) = event.physical_key
            && event.state.is_pressed()
            && !event.repeat
        {
            self.overlay.key(key, network);
            if let Ok(ui) = interfaces.try_get_mut(self.menu_ui.handle) {
                self.menu.key(key, network, ui);
            }
        }
    }

    pub(super) fn message(
        &mut self,
        message: &UiMessage,
        interface: Handle<UserInterface>,
        network: &mut Network,
        interfaces: &mut UiContainer,
    ) {
        if interface == self.menu_ui.handle
            && let Ok(ui) = interfaces.try_get_mut(interface)
        {
            self.menu.message(message, network, ui);
        }
    }
}
