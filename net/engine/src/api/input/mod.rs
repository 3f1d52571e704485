//! What the local player does, and the names that a game gives it.

mod actions;
mod binding;
mod controls;

pub use actions::Bindings;
pub use binding::{Binding, IntoBindings, Pad, Wheel};
pub use controls::{ControlEvent, Controls};
