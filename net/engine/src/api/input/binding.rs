//! One thing that a player can press, and its name as text.

use crate::api::error::NetError;
use fyrox::{event::MouseButton, keyboard::KeyCode};
use serde::{
    Deserialize, Serialize,
    de::{self, IntoDeserializer},
};
use std::{fmt, str::FromStr};
use strum_macros::EnumString;

/// A gamepad's button, a trigger, or one direction of a stick. `South` is an Xbox pad's A.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, EnumString)]
#[non_exhaustive]
#[allow(missing_docs)]
pub enum Pad {
    South,
    East,
    North,
    West,
    LeftBumper,
    RightBumper,
    LeftTrigger,
    RightTrigger,
    Select,
    Start,
    Up,
    Down,
    Left,
    Right,
    LeftStickClick,
    LeftStickUp,
    LeftStickDown,
    LeftStickLeft,
    LeftStickRight,
    RightStickClick,
    RightStickUp,
    RightStickDown,
    RightStickLeft,
    RightStickRight,
}

impl Pad {
    pub(crate) fn is_stick(self) -> bool {
        use Pad::*;
        matches!(
            self,
            LeftStickUp
                | LeftStickDown
                | LeftStickLeft
                | LeftStickRight
                | RightStickUp
                | RightStickDown
                | RightStickLeft
                | RightStickRight
        )
    }
}

/// A notch of the mouse wheel, which counts as a tap.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, EnumString)]
#[non_exhaustive]
pub enum Wheel {
    /// Away from the player.
    Up,
    /// Towards the player.
    Down,
}

/// Something that can set off an action. As text it reads `W`, `Space`, `MouseLeft`, `WheelUp` or
/// `PadSouth`.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
#[serde(into = "String", try_from = "String")]
#[non_exhaustive]
pub enum Binding {
    /// A key, by its place on a US keyboard.
    Key(KeyCode),
    /// A mouse button.
    Mouse(MouseButton),
    /// The mouse wheel.
    Wheel(Wheel),
    /// A part of any gamepad.
    Pad(Pad),
}

impl Binding {
    /// For players: `PadLeftStickUp` reads `Left stick up`.
    pub(crate) fn label(self) -> String {
        let mut label = String::new();
        for letter in self.to_string().trim_start_matches("Pad").chars() {
            if letter.is_ascii_uppercase() && !label.is_empty() {
                label.extend([' ', letter.to_ascii_lowercase()]);
            } else {
                label.push(letter);
            }
        }
        label
    }
}

impl fmt::Display for Binding {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Key(key) => {
                let name = format!("{key:?}");
                f.write_str(name.trim_start_matches("Key").trim_start_matches("Digit"))
            }
            Self::Mouse(MouseButton::Other(number)) => write!(f, "Mouse{number}"),
            Self::Mouse(button) => write!(f, "Mouse{button:?}"),
            Self::Wheel(wheel) => write!(f, "Wheel{wheel:?}"),
            Self::Pad(pad) => write!(f, "Pad{pad:?}"),
        }
    }
}

impl FromStr for Binding {
    type Err = NetError;

    fn from_str(text: &str) -> Result<Self, NetError> {
        let name = text.trim();
        let binding = if let Some(button) = name.strip_prefix("Mouse") {
            let numbered = button.parse().ok().map(MouseButton::Other);
            numbered.or_else(|| variant(button)).map(Self::Mouse)
        } else if let Some(wheel) = name.strip_prefix("Wheel") {
            wheel.parse().ok().map(Self::Wheel)
        } else if let Some(pad) = name.strip_prefix("Pad") {
            pad.parse().ok().map(Self::Pad)
        } else {
            let letter = format!("Key{}", name.to_ascii_uppercase());
            let spellings = [name, &letter, &format!("Digit{name}")];
            spellings.into_iter().find_map(variant).map(Self::Key)
        };
        binding.ok_or_else(|| NetError::UnknownBinding(name.to_owned()))
    }
}

/// Winit's enums can be read from their variants' names only through serde.
fn variant<T: de::DeserializeOwned>(name: &str) -> Option<T> {
    T::deserialize(IntoDeserializer::<de::value::Error>::into_deserializer(
        name,
    ))
    .ok()
}

impl From<Binding> for String {
    fn from(binding: Binding) -> Self {
        binding.to_string()
    }
}

impl TryFrom<String> for Binding {
    type Error = NetError;

    fn try_from(text: String) -> Result<Self, NetError> {
        text.parse()
    }
}

/// A key, a mouse button, a [`Wheel`], a [`Pad`] or a [`Binding`]; or a tuple, array or `Vec` of them.
pub trait IntoBindings {
    /// The bindings, in order.
    fn into_bindings(self) -> Vec<Binding>;
}

macro_rules! one_binding {
    ($($kind:ty => $wrap:path),*) => {$(
        impl IntoBindings for $kind {
            fn into_bindings(self) -> Vec<Binding> {
                vec![$wrap(self)]
            }
        }
    )*};
}

one_binding!(
    KeyCode => Binding::Key,
    MouseButton => Binding::Mouse,
    Wheel => Binding::Wheel,
    Pad => Binding::Pad,
    Binding => std::convert::identity
);

macro_rules! tuple_of_bindings {
    ($($kind:ident $index:tt),*) => {
        impl<$($kind: IntoBindings),*> IntoBindings for ($($kind,)*) {
            fn into_bindings(self) -> Vec<Binding> {
                [$(self.$index.into_bindings()),*].concat()
            }
        }
    };
}

tuple_of_bindings!(A 0, B 1);
tuple_of_bindings!(A 0, B 1, C 2);
tuple_of_bindings!(A 0, B 1, C 2, D 3);
tuple_of_bindings!(A 0, B 1, C 2, D 3, E 4);
tuple_of_bindings!(A 0, B 1, C 2, D 3, E 4, F 5);

impl<T: IntoBindings> IntoBindings for Vec<T> {
    fn into_bindings(self) -> Vec<Binding> {
        self.into_iter().flat_map(T::into_bindings).collect()
    }
}

impl<T: IntoBindings, const N: usize> IntoBindings for [T; N] {
    fn into_bindings(self) -> Vec<Binding> {
        Vec::from(self).into_bindings()
    }
}
