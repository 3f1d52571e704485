//! Text chat: the component, and a line of it.

use crate::api::ids::PlayerId;
use fyrox::{
    asset::Resource,
    core::{
        reflect::prelude::*, type_traits::prelude::*, variable::InheritableVariable,
        visitor::prelude::*,
    },
    gui::UserInterface,
    script::ScriptTrait,
};
use serde::{Deserialize, Serialize};
use std::fmt;

/// Gives a level text chat. Put it on any one node; it needs no other script.
#[derive(Visit, Reflect, Debug, Clone, TypeUuidProvider, ComponentProvider)]
#[type_uuid(id = "8a3e5c70-1d24-4f6b-a9e8-2c7b4d0f6a10")]
#[visit(optional)]
#[non_exhaustive]
pub struct Chat {
    /// Whether Enter opens it. It never does while one of the game's actions is bound to that key.
    pub opens_with_enter: InheritableVariable<bool>,
    /// The same for T.
    pub opens_with_t: InheritableVariable<bool>,
    /// The server cuts a longer line.
    #[reflect(min_value = 1.0, max_value = 500.0)]
    pub max_chars: InheritableVariable<u32>,
    /// For each player, after a burst of five.
    #[reflect(min_value = 1.0)]
    pub lines_per_minute: InheritableVariable<u32>,
    /// How long a line stays on the screen while the chat is closed.
    #[reflect(min_value = 0.0, display_name = "Show Time (s)")]
    pub show_seconds: InheritableVariable<f32>,
    /// A layout of your own, made from a copy of the library's `chat.ui`.
    pub interface: InheritableVariable<Option<Resource<UserInterface>>>,
}

impl Default for Chat {
    fn default() -> Self {
        Self {
            opens_with_enter: true.into(),
            opens_with_t: true.into(),
            max_chars: 200.into(),
            lines_per_minute: 30.into(),
            show_seconds: 12.0.into(),
            interface: Default::default(),
        }
    }
}

impl ScriptTrait for Chat {}

/// Something that was said in the chat. It displays as `name: text`, or as the server's bare text.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct ChatLine {
    /// `None` for the server itself.
    pub from: Option<PlayerId>,
    /// That player's name, which outlasts the player. Empty for the server.
    pub name: String,
    /// One line of plain text.
    pub text: String,
}

impl ChatLine {
    pub(crate) fn from_server(text: String) -> Self {
        Self {
            from: None,
            name: String::new(),
            text,
        }
    }
}

impl fmt::Display for ChatLine {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self.from {
            Some(_) => write!(f, "{}: {}", self.name, self.text),
            None => f.write_str(&self.text),
        }
    }
}
