//! The link: naia's connections and packets over a [`socket`](crate::socket).
//!
//! It admits peers, checks every packet before naia parses it, ticks, and times peers out. Its
//! packets are unreliable: they can be lost, doubled or reordered. No other module names naia.

mod admission;
mod client;
mod greeting;
mod guard;
mod line;
mod naia;
mod round_trip;
mod server;
mod server_clock;
mod shards;
mod ticker;
mod trailer;

pub(crate) use ticker::MOST_CATCH_UP;

pub use client::{LinkClient, LinkClientEvent};
pub use server::{LinkServer, LinkServerEvent};

use crate::{limits::Limits, socket::MAX_DATAGRAM, workers::Workers};
use std::{fmt, time::Duration};

/// Bytes in the longest link packet that naia carries, and so the longest that a client can send.
/// Three of them, in naia's 15 bytes each, fill a datagram.
pub const MAX_PAYLOAD: usize = (MAX_DATAGRAM - 1) / 3 - 15;

/// Bytes in the longest link packet that a server can send. It fills a datagram.
pub const MAX_SERVER_PAYLOAD: usize = MAX_DATAGRAM - 1 - 2 * trailer::LENGTH_BYTES;

/// Bytes in the longest hello or welcome.
pub const MAX_GREETING: usize = 32 * 1024;

/// The settings of a [`LinkServer`].
#[derive(Clone)]
pub struct LinkConfig {
    /// Ticks in a second, from 1 to 1,000.
    pub tick_rate: u32,
    /// How long a peer may be silent.
    pub timeout: Duration,
    /// What a client must know to join.
    pub password: Option<String>,
    /// Bounds on what one peer can cost.
    pub limits: Limits,
    /// Shares out naia's work in a large match.
    pub workers: Workers,
}

impl Default for LinkConfig {
    fn default() -> Self {
        Self {
            tick_rate: 60,
            timeout: Duration::from_secs(10),
            password: None,
            limits: Limits::default(),
            workers: |work| work(),
        }
    }
}

impl fmt::Debug for LinkConfig {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("LinkConfig")
            .field("tick_rate", &self.tick_rate)
            .field("timeout", &self.timeout)
            .field("password", &self.password.as_ref().map(|_| "hidden"))
            .field("limits", &self.limits)
            .finish()
    }
}

/// Measurements of one connection.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct LinkStats {
    /// The smoothed round trip, including the wait for each side to call `receive`.
    pub rtt: Duration,
    /// How far a round trip is from `rtt`, on average.
    pub jitter: Duration,
    /// Bytes received, with naia, QUIC, UDP and IP headers.
    pub bytes_in: u64,
    /// Bytes sent, with the same headers.
    pub bytes_out: u64,
    /// Whether it goes through a relay at present.
    pub relayed: bool,
}

/// How long a peer that is not silent may take to join.
fn join_deadline(timeout: Duration) -> Duration {
    timeout.max(Duration::from_secs(20))
}
