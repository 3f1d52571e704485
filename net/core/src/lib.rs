//! The naia link and state replication of `fyrox-naia`, with no engine and no operating system.
//!
//! Games depend on `fyrox-naia`, not on this crate. Only the items that `fyrox-naia` re-exports
//! are kept compatible between releases.

#![warn(missing_docs)]

mod disconnect;
pub mod feed;
mod ids;
mod limits;
pub mod link;
pub mod pack;
pub mod parts;
pub mod rooms;
pub mod series;
pub mod session;
pub mod socket;
pub mod state;
mod workers;

pub use disconnect::DisconnectReason;
pub use ids::{NetId, PlayerId, Tick};
pub use limits::Limits;
pub use workers::Workers;
