//! A match's server and client: [`state`](crate::state) over a [`link`](crate::link).
//!
//! Time is an argument everywhere: `now` is measured from any fixed origin, and never goes back.

mod client;
mod config;
mod objects;
mod server;
mod stats;

pub use crate::state::{ClientEvent, Haste, Message, PlayerInput, SessionError};
pub use client::Client;
pub use config::{ClientConfig, ServerConfig};
pub use server::{JoinRequest, Server, ServerEvent};
pub use stats::Stats;
