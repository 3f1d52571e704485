//! What only the picture needs. Nothing here changes the simulation.

pub(crate) mod chat_box;
mod effects;
mod hud;
mod smoothing;

pub(crate) use effects::Effects;
pub use hud::Hud;
pub(crate) use smoothing::{Offset, Smoothing};
