//! Running a dedicated server: Prometheus metrics, and reports to an Agones fleet.

mod agones;
mod exposition;
mod metrics;

pub use agones::Agones;
pub use exposition::Snapshot;
pub use metrics::MetricsServer;

use std::{io, net::SocketAddr};

/// What went wrong with metrics or Agones. Its `Display` is one line.
#[derive(Debug, thiserror::Error)]
#[non_exhaustive]
pub enum OpsError {
    /// The metrics port could not be opened.
    #[error("cannot serve metrics on {address}: {cause}")]
    Metrics {
        /// The address that was asked for.
        address: SocketAddr,
        /// What the system said.
        cause: io::Error,
    },
    /// The sidecar's port is not a port.
    #[error("AGONES_SDK_HTTP_PORT is {0:?}, not a port number")]
    AgonesPort(String),
    /// A call to the sidecar failed.
    #[error("cannot report {what} to Agones: {cause}")]
    Agones {
        /// What was being reported.
        what: &'static str,
        /// Why it failed.
        cause: String,
    },
}
