//! The sockets, threads and files of `fyrox-naia`.
//!
//! Games depend on `fyrox-naia`, not on this crate. Only the items that `fyrox-naia` re-exports
//! are kept compatible between releases.

#![warn(missing_docs)]

pub mod agones;
pub mod lan;
pub mod metrics;
mod network_thread;
pub mod quic;
pub mod rooms;
pub mod task;
pub mod text_file;
