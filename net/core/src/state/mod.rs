//! Replication with no sockets and no clock: deltas, events, interest, inputs and timelines.
//!
//! An object is a fixed row of *lanes*, quantised integers whose newest values are sent until
//! acknowledged, and of *slots*, trees of [`Value`]s that travel as events. [`crate::session`]
//! runs all this over a link.

pub(crate) mod channel;
pub(crate) mod client;
pub(crate) mod codec;
mod error;
mod flight;
#[doc(hidden)]
pub mod fuzz;
mod layout;
mod object;
pub mod quantise;
pub(crate) mod rate;
pub(crate) mod server;
mod value;

pub use client::{ClientEvent, Span, Track};
pub use error::SessionError;
pub use flight::{Flier, Launch};
pub use layout::{Body, Delivery, Lane, LaneKind, Layout, LayoutId, MAX_LANES, Slot};
pub use object::{Interest, Message, ObjectInfo};
pub use server::{Haste, PlayerInput};
pub use value::Value;

/// The most bytes in one tick's input.
pub const MAX_INPUT_BYTES: usize = 4096;
