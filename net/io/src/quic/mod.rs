//! QUIC datagrams: encryption, address validation and one UDP port.
//!
//! One thread runs quinn for every socket of the process. The game's thread only moves
//! datagrams in and out of bounded buffers.

mod client;
pub(crate) mod congestion;
pub(crate) mod connection;
pub(crate) mod key;
mod outbox;
mod peer;
mod remote;
mod server;
pub(crate) mod settings;
mod system_socket;
mod udp;

pub use crate::fingerprint::Fingerprint;
pub use client::QuicClient;
pub use key::{ServerKey, short_lived_key};
pub use server::QuicServer;
