//! The engine-independent half of `fyrox-naia`: sockets, the naia link and state replication.
//!
//! Games depend on `fyrox-naia`, not on this crate. Only the items that `fyrox-naia` re-exports
//! are kept compatible between releases.

#![warn(missing_docs)]

mod disconnect;
pub mod discovery;
mod ids;
mod limits;
pub mod link;
pub mod ops;
pub mod pack;
pub mod session;
pub mod socket;
pub mod state;

pub use disconnect::DisconnectReason;
pub use ids::{NetId, PlayerId, Tick};
pub use limits::Limits;
