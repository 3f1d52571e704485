//! A server's figures, served to Prometheus.

mod endpoint;
mod exposition;

pub use endpoint::{MetricsError, MetricsServer};
pub use exposition::Snapshot;
