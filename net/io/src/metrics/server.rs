//! A game server's figures, and the endpoint that shows them.

use super::{
    endpoint::{MetricsEndpoint, MetricsError},
    exposition::{Figures, Snapshot},
};
use fyrox_naia_core::socket::lock;
use std::{
    net::SocketAddr,
    sync::{Arc, Mutex},
    time::Duration,
};

/// Serves a game server's figures until it is dropped.
#[derive(Debug)]
pub struct MetricsServer {
    endpoint: MetricsEndpoint,
    figures: Arc<Mutex<Figures>>,
}

impl MetricsServer {
    /// Listens on the TCP `address`. Port 0 picks a free one.
    pub fn bind(address: SocketAddr) -> Result<Self, MetricsError> {
        let figures = Arc::<Mutex<Figures>>::default();
        let shown = figures.clone();
        let endpoint = MetricsEndpoint::bind(address, move || {
            // Copied, so that the tick never waits for the formatting.
            let figures = lock(&shown).clone();
            figures.to_string()
        })?;
        Ok(Self { endpoint, figures })
    }

    /// The address that it listens on.
    pub fn local_addr(&self) -> SocketAddr {
        self.endpoint.local_addr()
    }

    /// Counts one tick and the time that it took.
    pub fn record_tick(&self, took: Duration) {
        lock(&self.figures).record_tick(took);
    }

    /// Replaces the figures that a scrape shows.
    pub fn publish(&self, snapshot: Snapshot) {
        lock(&self.figures).snapshot = snapshot;
    }
}
