//! QUIC datagrams: encryption, address validation and one UDP port.
//!
//! One thread runs quinn for every socket of the process. The game's thread only moves
//! datagrams in and out of bounded buffers.

pub(crate) mod address;
mod client;
pub(crate) mod congestion;
pub(crate) mod connection;
pub(crate) mod key;
mod outbox;
mod peer;
mod server;
pub(crate) mod settings;
mod udp;

pub use client::QuicClient;
pub use key::{Fingerprint, ServerKey};
pub use server::QuicServer;
