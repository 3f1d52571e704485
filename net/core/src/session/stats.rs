//! Measurements of a connection.

use crate::link::LinkStats;
use std::time::Duration;

/// Measurements of one connection, from one of its ends.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
#[non_exhaustive]
pub struct Stats {
    /// The smoothed round trip.
    pub rtt: Duration,
    /// How far a round trip is from `rtt`, on average.
    pub jitter: Duration,
    /// The share, from 0 to 1, of the other end's recent packets that did not arrive.
    pub loss: f32,
    /// Bytes received, with naia, QUIC, UDP and IP headers.
    pub bytes_in: u64,
    /// Bytes sent, with the same headers.
    pub bytes_out: u64,
    /// Whether it goes through a relay at present.
    pub relayed: bool,
    /// On a client: how long a state usually waits between arriving and being shown.
    pub interpolation_delay: Duration,
    /// Ticks that ran with the player's input: it was in time, or had not changed.
    pub inputs_used: u64,
    /// Ticks that did not. It does not count a pause of over a second in which the client
    /// was heard from.
    pub inputs_missed: u64,
    /// On a client: how often its clocks had to wait for a server that was silent or had lost time.
    pub clock_resyncs: u64,
    /// On a server: the mean ticks from an input's first arrival to its use.
    pub input_wait_ticks: f32,
    /// On a server: how often a changed object was left out of an update to keep to the budget or
    /// to a slow link.
    pub updates_deferred: u64,
}

impl From<LinkStats> for Stats {
    fn from(
        LinkStats {
            rtt,
            jitter,
            bytes_in,
            bytes_out,
            relayed,
        }: LinkStats,
    ) -> Self {
        Self {
            rtt,
            jitter,
            bytes_in,
            bytes_out,
            relayed,
            ..Self::default()
        }
    }
}
