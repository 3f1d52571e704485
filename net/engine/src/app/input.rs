//! From the window's events and the interface's clicks to the game's controls.

use super::gamepads::Gamepads;
use crate::api::ControlEvent;
use fyrox::{
    core::algebra::Vector2,
    dpi::PhysicalSize,
    event::{DeviceEvent, Event, MouseScrollDelta, WindowEvent},
    graph::SceneGraph,
    gui::{
        UserInterface,
        button::ButtonMessage,
        message::{MessageDirection, UiMessage},
        widget::WidgetMessage,
    },
    keyboard::PhysicalKey,
    window::{CursorGrabMode, Window},
};
use std::cell::{Cell, RefCell};

/// A touchpad scrolls by pixels.
const PIXELS_PER_NOTCH: f32 = 40.0;

/// Decides which of the player's doings are meant for the game.
#[derive(Default)]
pub(super) struct Input {
    unfocused: Cell<bool>,
    cursor_captured: Cell<bool>,
    /// A browser frees the cursor without a word, and captures it only just after a click.
    capture_again: Cell<bool>,
    gamepads: RefCell<Gamepads>,
}

impl Input {
    pub(super) fn is_focused(&self) -> bool {
        !self.unfocused.get()
    }

    pub(super) fn open_gamepads(&self) {
        self.gamepads.replace(Gamepads::open());
    }

    /// Unlike keys, a gamepad's events reach every window.
    pub(super) fn gamepad_events(&self) -> Vec<ControlEvent> {
        let events = self.gamepads.borrow_mut().poll();
        if self.is_focused() {
            events
        } else {
            Vec::new()
        }
    }

    /// Hides the cursor and holds it in the window, while that is `wanted` and the window has the focus.
    pub(super) fn capture_cursor(&self, window: &Window, wanted: bool) {
        let capture = wanted && self.is_focused();
        if !self.capture_again.take() && capture == self.cursor_captured.get() {
            return;
        }
        // X11 can only confine the cursor, and macOS can only lock it.
        let modes: &[_] = if capture {
            &[CursorGrabMode::Locked, CursorGrabMode::Confined]
        } else {
            &[CursorGrabMode::None]
        };
        // X11 refuses while another program has the pointer, so the next update tries again.
        if modes
            .iter()
            .any(|mode| window.set_cursor_grab(*mode).is_ok())
        {
            window.set_cursor_visible(!capture);
            self.cursor_captured.set(capture);
        }
    }

    pub(super) fn os_event(&self, event: &Event<()>) -> Option<ControlEvent> {
        let control = match event {
            Event::WindowEvent { event, .. } => {
                if let WindowEvent::Focused(focused) = event {
                    self.unfocused.set(!focused);
                }
                if cfg!(target_arch = "wasm32") && matches!(event, WindowEvent::MouseInput { .. }) {
                    self.capture_again.set(true);
                }
                window_event(event)?
            }
            Event::DeviceEvent {
                event: DeviceEvent::MouseMotion { delta },
                ..
            } if self.is_focused() => ControlEvent::Motion(Vector2::new(delta.0, delta.1).cast()),
            _ => return None,
        };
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
        Some(ControlEvent::Clicked(button.name().to_owned()))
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
        WindowEvent::MouseWheel { delta, .. } => ControlEvent::Wheel(match delta {
            MouseScrollDelta::LineDelta(_, notches) => *notches,
            MouseScrollDelta::PixelDelta(pixels) => pixels.y as f32 / PIXELS_PER_NOTCH,
        }),
        WindowEvent::CursorMoved { position, .. } => {
            ControlEvent::Cursor(Vector2::new(position.x, position.y).cast())
        }
        // Windows gives a minimised window no size, which no script should have to divide by.
        WindowEvent::Resized(size) if size.width > 0 && size.height > 0 => resized(*size),
        WindowEvent::Focused(false) | WindowEvent::Occluded(true) => ControlEvent::ReleaseAll,
        _ => return None,
    })
}
