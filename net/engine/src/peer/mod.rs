//! One peer's life: starting, joining, loading, recovering and leaving.

mod chat_panel;
mod commands;
mod dialer;
mod gamepads;
pub(crate) mod joining;
mod loading;
mod local_input;
mod membership;
mod network;
mod probes;
mod quest;
mod room_browser;
mod room_upkeep;
mod standby;
mod state;
mod stats;
mod step;
mod subscribers;
mod transport;
mod venue;

pub use network::Network;
pub use room_browser::RoomBrowser;
pub use transport::{Quic, Transport};
pub use venue::Surroundings;
