//! One peer's life: starting, joining, loading, recovering and leaving.

mod chat_panel;
mod commands;

mod gamepads;
pub(crate) mod joining;
mod loading;
mod local_input;
mod network;
mod probes;
mod standby;
mod state;
mod stats;
mod step;
mod subscribers;
mod transport;
mod venue;

pub use network::Network;
pub use transport::{Quic, Transport};
pub use venue::Surroundings;
