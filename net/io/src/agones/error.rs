//! What can go wrong with Agones.

/// What went wrong with Agones. Its `Display` is one line.
#[derive(Debug, thiserror::Error)]
#[non_exhaustive]
pub enum AgonesError {
    /// The sidecar's port is not a port.
    #[error("AGONES_SDK_HTTP_PORT is {0:?}, not a port number")]
    Port(String),
    /// A call to the sidecar failed.
    #[error("cannot report {what} to Agones: {cause}")]
    Call {
        /// What was being reported.
        what: &'static str,
        /// Why it failed.
        cause: String,
    },
}

impl AgonesError {
    pub(super) fn call(what: &'static str, cause: impl ToString) -> Self {
        let cause = cause.to_string();
        Self::Call { what, cause }
    }
}
