//! A server's figures, served to Prometheus.

mod endpoint;
mod exposition;
mod server;

pub use endpoint::{MetricsEndpoint, MetricsError};
pub use exposition::{Snapshot, family};
pub use server::MetricsServer;
