//! The local player's keys, mouse and interface buttons.

use fyrox::{core::algebra::Vector2, event::MouseButton, keyboard::KeyCode};

/// Something that the local player did. The plugin makes these from window events; tests make their own.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub enum ControlEvent {
    /// A key went down (`true`) or up.
    Key(KeyCode, bool),
    /// A mouse button went down (`true`) or up.
    Button(MouseButton, bool),
    /// The mouse moved by this much, in the device's units.
    Motion(Vector2<f32>),
    /// The cursor is here, in pixels from the window's top left.
    Cursor(Vector2<f32>),
    /// The window has this size, in pixels.
    Resized(Vector2<f32>),
    /// The interface button with this name was clicked.
    Clicked(String),
    /// The window lost the focus, so nothing is held any more.
    ReleaseAll,
}

#[derive(Clone, Copy, Debug, PartialEq)]
enum Switch {
    Key(KeyCode),
    Button(MouseButton),
}

/// What the local player holds now, and what happened since this callback last ran. A press between
/// two ticks counts for the next one, however short it was.
#[derive(Clone, Debug, Default)]
pub struct Controls {
    held: Vec<Switch>,
    pressed: Vec<Switch>,
    clicked: Vec<String>,
    motion: Vector2<f32>,
    cursor: Vector2<f32>,
    window_size: Vector2<f32>,
}

impl Controls {
    /// Whether the key is held, or was tapped.
    pub fn down(&self, key: KeyCode) -> bool {
        self.is_down(Switch::Key(key))
    }

    /// Whether the key has just gone down.
    pub fn pressed(&self, key: KeyCode) -> bool {
        self.pressed.contains(&Switch::Key(key))
    }

    /// -1, 0 or 1, from a pair of keys.
    pub fn axis(&self, negative: KeyCode, positive: KeyCode) -> f32 {
        f32::from(self.down(positive)) - f32::from(self.down(negative))
    }

    /// Whether the mouse button is held, or was tapped.
    pub fn button_down(&self, button: MouseButton) -> bool {
        self.is_down(Switch::Button(button))
    }

    /// Whether the mouse button has just gone down.
    pub fn button_pressed(&self, button: MouseButton) -> bool {
        self.pressed.contains(&Switch::Button(button))
    }

    /// Whether the interface button with this name has just been clicked.
    pub fn clicked(&self, name: &str) -> bool {
        self.clicked.iter().any(|clicked| clicked == name)
    }

    /// How far the mouse has just moved, in the device's units.
    pub fn mouse_motion(&self) -> Vector2<f32> {
        self.motion
    }

    /// Where the cursor is, in pixels from the window's top left.
    pub fn cursor(&self) -> Vector2<f32> {
        self.cursor
    }

    /// The window's size in pixels; zero with no window.
    pub fn window_size(&self) -> Vector2<f32> {
        self.window_size
    }

    fn is_down(&self, switch: Switch) -> bool {
        self.held.contains(&switch) || self.pressed.contains(&switch)
    }

    pub(crate) fn handle(&mut self, event: &ControlEvent) {
        match event {
            ControlEvent::Key(key, down) => self.switch(Switch::Key(*key), *down),
            ControlEvent::Button(button, down) => self.switch(Switch::Button(*button), *down),
            ControlEvent::Motion(motion) => self.motion += motion,
            ControlEvent::Cursor(cursor) => self.cursor = *cursor,
            ControlEvent::Resized(size) => self.window_size = *size,
            ControlEvent::Clicked(name) => self.clicked.push(name.clone()),
            ControlEvent::ReleaseAll => self.held.clear(),
        }
    }

    fn switch(&mut self, switch: Switch, down: bool) {
        if !down {
            self.held.retain(|held| *held != switch);
        } else if !self.held.contains(&switch) {
            self.held.push(switch);
            self.pressed.push(switch);
        }
    }

    /// Forgets what has now been seen.
    pub(crate) fn consume(&mut self) {
        self.pressed.clear();
        self.clicked.clear();
        self.motion = Vector2::zeros();
    }
}
