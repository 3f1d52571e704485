//! The sockets, threads and files of `fyrox-naia`.
//!
//! Games depend on `fyrox-naia`, not on this crate. Only the items that `fyrox-naia` re-exports
//! are kept compatible between releases.

#![warn(missing_docs)]

mod address;
#[cfg(not(target_arch = "wasm32"))]
pub mod agones;
mod fingerprint;
#[cfg(not(target_arch = "wasm32"))]
mod http;
pub mod lan;
#[cfg(not(target_arch = "wasm32"))]
pub mod metrics;
#[cfg(not(target_arch = "wasm32"))]
mod network_thread;
#[cfg_attr(target_arch = "wasm32", path = "in_browser/quic.rs")]
pub mod quic;
pub mod recorder;
pub mod rooms;
#[cfg_attr(target_arch = "wasm32", path = "in_browser/task.rs")]
pub mod task;
pub mod text_file;
#[cfg(not(target_arch = "wasm32"))]
pub mod web;
pub mod workers;
