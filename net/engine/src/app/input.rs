//! From the window's events and the interface's clicks to the game's controls.

use crate::api::ControlEvent;
use fyrox::{
    core::algebra::Vector2,
    dpi::PhysicalSize,
    event::{DeviceEvent, Event, WindowEvent},
    graph::SceneGraph,
    gui::{
        UserInterface,
        button::ButtonMessage,
        message::{MessageDirection, UiMessage},
        widget::WidgetMessage,
    },
    keyboard::PhysicalKey,
};
use std::cell::Cell;

/// Decides which of the player's doings are meant for the game.
#[derive(Default)]
pub(super) struct Input {
    unfocused: Cell<bool>,
    menu_open: Cell<bool>,
}

impl Input {
    pub(super) fn is_focused(&self) -> bool {
        !self.unfocused.get()
    }

    /// A menu that opens releases every key.
    pub(super) fn set_menu_open(&self, open: bool) -> Option<ControlEvent> {
        let was_open = self.menu_open.replace(open);
        (open && !was_open).then_some(ControlEvent::ReleaseAll)
    }

    pub(super) fn os_event(&self, event: &Event<()>) -> Option<ControlEvent> {
        let control = match event {
            Event::WindowEvent { event, .. } => {
                if let WindowEvent::Focused(focused) = event {
                    self.unfocused.set(!focused);
                }
                window_event(event)?
            }
            Event::DeviceEvent {
                event: DeviceEvent::MouseMotion { delta },
                ..
            } if self.is_focused() => ControlEvent::Motion(Vector2::new(delta.0, delta.1).cast()),
            _ => return None,
        };
        let presses = matches!(
            control,
            ControlEvent::Key(_, true) | ControlEvent::Button(_, true) | ControlEvent::Motion(_)
        );
        if presses && self.menu_open.get() {
            return None;
        }
        Some(control)
    }

    /// `message` is one of `hud`'s.
    pub(super) fn hud_message(
        &self,
        message: &UiMessage,
        hud: &UserInterface,
    ) -> Option<ControlEvent> {
        let is_click = matches!(message.data(), Some(ButtonMessage::Click));
        if !is_click || message.direction() != MessageDirection::FromWidget {
            return None;
        }
        let button = hud.try_get_node(message.destination()).ok()?;
        // A button that kept the focus would be clicked again by Space, which games use.
        hud.send(hud.root(), WidgetMessage::Focus);
        (!self.menu_open.get()).then(|| ControlEvent::Clicked(button.name().to_owned()))
    }
}

pub(super) fn resized(size: PhysicalSize<u32>) -> ControlEvent {
    ControlEvent::Resized(Vector2::new(size.width, size.height).cast())
}

fn window_event(event: &WindowEvent) -> Option<ControlEvent> {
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
        WindowEvent::Resized(size) => resized(*size),
        WindowEvent::Focused(false) | WindowEvent::Occluded(true) => ControlEvent::ReleaseAll,
        _ => return None,
    })
}
