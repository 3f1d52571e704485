//! What every window has, whoever made its menu: the overlay, a spectator's bar, F11, and letters of other scripts.

use super::{
    Outcome, fonts::Fonts, interface::Interface, overlay::Overlay, watch_bar::WatchBar, window,
};
use crate::peer::Network;
use fyrox::{
    core::pool::Handle,
    event::WindowEvent,
    gui::{UserInterface, message::UiMessage},
    keyboard::{KeyCode, PhysicalKey},
    plugin::PluginContext,
};

pub(super) struct WindowTools {
    overlay: Overlay,
    overlay_ui: Interface,
    bar: WatchBar,
    bar_ui: Interface,
    fonts: Fonts,
}

impl WindowTools {
    pub(super) fn open(shows_overlay: bool, context: &mut PluginContext) -> Outcome<Self> {
        let built_in = include_bytes!("../../ui/overlay.ui");
        Ok(Self {
            bar: WatchBar::default(),
            bar_ui: Interface::open("watch.ui", include_bytes!("../../ui/watch.ui"), context)?,
            overlay: Overlay::new(shows_overlay),
            overlay_ui: Interface::open("overlay.ui", built_in, context)?,
            fonts: Fonts::default(),
        })
    }

    pub(super) fn overlay_ui(&self) -> Handle<UserInterface> {
        self.overlay_ui.handle
    }

    pub(super) fn update(&mut self, network: &mut Network, context: &mut PluginContext) {
        let interfaces = &mut *context.user_interfaces;
        self.bar_ui.fit(interfaces, network.hud());
        if let Ok(ui) = interfaces.try_get_mut(self.bar_ui.handle) {
            self.bar.update(network, ui);
        }
        self.overlay_ui.fit(interfaces, self.bar_ui.handle);
        if let Ok(ui) = interfaces.try_get_mut(self.overlay_ui.handle) {
            self.overlay.update(network, ui);
        }
        self.fonts.update(interfaces);
    }

    pub(super) fn window_event(
        &mut self,
        event: &WindowEvent,
        network: &mut Network,
        context: &PluginContext,
    ) {
        if let WindowEvent::MouseInput { state, .. } = event {
            self.bar.set_mouse_down(state.is_pressed());
        }
        let Some(key) = pressed_key(event) else {
            return;
        };
        if key == KeyCode::F11 {
            window::toggle_fullscreen(context.graphics_context);
        }
        self.overlay.key(key, network);
        self.bar.key(key, network);
    }

    pub(super) fn message(
        &mut self,
        message: &UiMessage,
        from: Handle<UserInterface>,
        network: &mut Network,
        context: &PluginContext,
    ) {
        if let (true, Ok(ui)) = (
            from == self.bar_ui.handle,
            context.user_interfaces.try_get(from),
        ) {
            self.bar.message(message, network, ui);
        }
    }
}

/// The key that has just gone down, if that is what happened.
pub(super) fn pressed_key(event: &WindowEvent) -> Option<KeyCode> {
    let WindowEvent::KeyboardInput {
        event,
        is_synthetic: false,
        ..
    } = event
    else {
        return None;
    };
    match event.physical_key {
        PhysicalKey::Code(key) if event.state.is_pressed() && !event.repeat => Some(key),
        _ => None,
    }
}
