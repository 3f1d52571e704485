//! What the launcher does differently on Unix, on Windows and in a browser.

#[cfg_attr(unix, path = "unix.rs")]
#[cfg_attr(windows, path = "windows.rs")]
#[cfg_attr(target_arch = "wasm32", path = "browser.rs")]
mod this;

pub(super) use this::{arguments, owns_input, show_failure, watch_stop_requests};

/// One request to stop.
pub(super) struct StopRequest {
    pub(super) name: &'static str,
    /// The system is about to end the process, so no round can be played out.
    pub(super) is_urgent: bool,
}
