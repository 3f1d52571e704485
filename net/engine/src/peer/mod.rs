//! One peer's life: starting, joining, loading, recovering and leaving.

mod chat_panel;
mod commands;
mod dialer;
mod gamepads;
mod glimpse;
pub(crate) mod joining;
mod loading;
mod local_input;
mod membership;
mod network;
mod probes;
mod quest;
mod recording;
mod room_browser;
mod room_upkeep;
mod standby;
mod state;
mod stats;
mod step;
mod subscribers;
mod transport;
mod venue;
mod watching;

pub(crate) use glimpse::Glimpses;
pub use network::Network;
pub use room_browser::RoomBrowser;
pub use transport::{Quic, Transport};
pub use venue::Surroundings;
