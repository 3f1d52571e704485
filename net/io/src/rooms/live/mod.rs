//! A member on the real network. All its work runs on the network thread.

mod browser;
mod client;
mod congestion;
mod endpoint;
mod frames;
mod holder;
mod lobbies;
pub mod lobby_end;
mod member;
mod pump;
mod search;
mod server;
mod session;
mod shared;

pub use endpoint::trust;
pub(super) use member::LiveMember;
pub use session::Session;
