//! The local player's actions, keys, mouse and interface buttons.

use super::{
    actions::Bindings,
    binding::{Binding, Pad},
};
use crate::api::error::NetError;
use fyrox::{core::algebra::Vector2, event::MouseButton, keyboard::KeyCode};
use std::{
    collections::BTreeSet,
    sync::{Arc, Mutex},
};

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
    /// The wheel turned by this many notches; away from the player is positive.
    Wheel(f32),
    /// On the gamepad with this number, a part is this far from rest: 0 to 1, before its dead zone.
    /// One direction of a stick replaces its opposite.
    Pad(usize, Pad, f32),
    /// The gamepad with this number has gone, so nothing on it is held any more.
    PadUnplugged(usize),
}

/// What the local player holds now, and what happened since this callback last ran. A press between
/// two ticks counts for the next one, however short it was.
#[derive(Clone, Debug, Default)]
pub struct Controls {
    bindings: Bindings,
    held: Vec<Binding>,
    pressed: Vec<Binding>,
    /// Of the gamepads' parts that are past their dead zones.
    strengths: Vec<(Pad, f32)>,
    clicked: Vec<String>,
    motion: Vector2<f32>,
    wheel: f32,
    cursor: Vector2<f32>,
    window_size: Vector2<f32>,
    /// Whether the last press was on a gamepad.
    uses_pad: bool,
    /// The names asked for that no action has. Clones share it.
    unknown: Arc<Mutex<BTreeSet<String>>>,
}

impl Controls {
    /// Whether an [action](crate::Game::action) is held, or was tapped.
    pub fn held(&self, action: &str) -> bool {
        let mut bindings = self.sides(action).into_iter().flatten();
        bindings.any(|binding| self.is_down(*binding))
    }

    /// Whether one of an action's bindings has just gone down.
    pub fn just(&self, action: &str) -> bool {
        let mut bindings = self.sides(action).into_iter().flatten();
        bindings.any(|binding| self.pressed.contains(binding))
    }

    /// An [axis](crate::Game::axis), from -1 to 1; or how far an action is pressed, from 0 to 1.
    pub fn value(&self, action: &str) -> f32 {
        let [negative, positive] = self.sides(action).map(|bindings| {
            let strengths = bindings.iter().map(|binding| self.strength(*binding));
            strengths.fold(0.0, f32::max)
        });
        positive - negative
    }

    /// Whether the key is held, or was tapped.
    pub fn down(&self, key: KeyCode) -> bool {
        self.is_down(Binding::Key(key))
    }

    /// Whether the key has just gone down.
    pub fn pressed(&self, key: KeyCode) -> bool {
        self.pressed.contains(&Binding::Key(key))
    }

    /// -1, 0 or 1, from a pair of keys.
    pub fn axis(&self, negative: KeyCode, positive: KeyCode) -> f32 {
        f32::from(self.down(positive)) - f32::from(self.down(negative))
    }

    /// Whether the mouse button is held, or was tapped.
    pub fn button_down(&self, button: MouseButton) -> bool {
        self.is_down(Binding::Mouse(button))
    }

    /// Whether the mouse button has just gone down.
    pub fn button_pressed(&self, button: MouseButton) -> bool {
        self.pressed.contains(&Binding::Mouse(button))
    }

    /// Whether the interface button with this name has just been clicked.
    pub fn clicked(&self, name: &str) -> bool {
        self.clicked.iter().any(|clicked| clicked == name)
    }

    /// How far the mouse has just moved, in the device's units.
    pub fn mouse_motion(&self) -> Vector2<f32> {
        self.motion
    }

    /// How many notches the wheel has just turned; away from the player is positive.
    pub fn wheel(&self) -> f32 {
        self.wheel
    }

    /// Where the cursor is, in pixels from the window's top left.
    pub fn cursor(&self) -> Vector2<f32> {
        self.cursor
    }

    /// The window's size in pixels; zero with no window.
    pub fn window_size(&self) -> Vector2<f32> {
        self.window_size
    }

    /// What the player presses for an action, for a hint: `Space`, or `W/S` for an axis. It follows
    /// rebinding, and names a part of the gamepad while the player uses one.
    pub fn key_name(&self, action: &str) -> String {
        let label = |bindings: &[Binding]| {
            let is_in_hand = |it: &&Binding| matches!(it, Binding::Pad(_)) == self.uses_pad;
            let binding = bindings.iter().find(is_in_hand).or(bindings.first());
            binding.map(|binding| binding.label())
        };
        match self.sides(action).map(label) {
            [Some(negative), Some(positive)] => {
                // `Left stick up/down` says the shared words once.
                let shared = positive.rfind(' ').map_or("", |space| &positive[..=space]);
                let rest = negative.strip_prefix(shared).unwrap_or(&negative);
                format!("{positive}/{rest}")
            }
            [negative, positive] => positive.or(negative).unwrap_or_else(|| "No key".to_owned()),
        }
    }

    fn sides(&self, action: &str) -> [&[Binding]; 2] {
        let sides = self.bindings.sides(action);
        if sides.is_none()
            && let Ok(mut unknown) = self.unknown.lock()
        {
            unknown.insert(action.to_owned());
        }
        sides.unwrap_or_default()
    }

    fn is_down(&self, binding: Binding) -> bool {
        self.held.contains(&binding) || self.pressed.contains(&binding)
    }

    fn strength(&self, binding: Binding) -> f32 {
        let moved = self
            .strengths
            .iter()
            .find(|(part, _)| Binding::Pad(*part) == binding);
        moved.map_or(f32::from(self.is_down(binding)), |(_, strength)| *strength)
    }

    pub(crate) fn new(bindings: Bindings) -> Self {
        Self {
            bindings,
            ..Self::default()
        }
    }

    pub(crate) fn bindings(&self) -> &Bindings {
        &self.bindings
    }

    pub(crate) fn rebind(&mut self, action: &str, to: Vec<Binding>) -> Result<(), NetError> {
        self.bindings.rebind(action, to)
    }

    pub(crate) fn take_mistakes(&mut self) -> Vec<String> {
        let Ok(mut unknown) = self.unknown.lock() else {
            return Vec::new();
        };
        let names = std::mem::take(&mut *unknown).into_iter();
        names
            .map(|name| self.bindings.unknown(&name).to_string())
            .collect()
    }

    /// Takes the events that hold nothing down.
    pub(crate) fn note(&mut self, event: &ControlEvent) {
        match event {
            ControlEvent::Motion(motion) => self.motion += motion,
            ControlEvent::Wheel(notches) => self.wheel += notches,
            ControlEvent::Cursor(cursor) => self.cursor = *cursor,
            ControlEvent::Resized(size) => self.window_size = *size,
            ControlEvent::Clicked(name) => self.clicked.push(name.clone()),
            _ => {}
        }
    }

    pub(crate) fn switch(&mut self, binding: Binding, down: bool, is_new: bool) {
        self.held.retain(|held| *held != binding);
        if down {
            self.held.push(binding);
        }
        if is_new && !self.pressed.contains(&binding) {
            self.pressed.push(binding);
            self.uses_pad = matches!(binding, Binding::Pad(_));
        }
    }

    pub(crate) fn set_strengths(&mut self, strengths: &[(Pad, f32)]) {
        strengths.clone_into(&mut self.strengths);
    }

    /// The same window and bindings, with nothing pressed.
    pub(crate) fn untouched(&self) -> Self {
        let mut controls = self.clone();
        controls.release_all();
        controls.consume();
        controls
    }

    pub(crate) fn release_all(&mut self) {
        self.held.clear();
        self.strengths.clear();
    }

    /// Forgets what has now been seen.
    pub(crate) fn consume(&mut self) {
        self.pressed.clear();
        self.clicked.clear();
        self.motion = Vector2::zeros();
        self.wheel = 0.0;
    }
}
