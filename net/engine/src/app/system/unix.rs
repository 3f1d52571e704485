//! Linux and macOS.

use super::StopRequest;
use std::{env, ffi::OsString, io};

pub(in crate::app) fn arguments() -> Vec<OsString> {
    env::args_os().collect()
}

/// Whether what is typed at the standard input is meant for this program.
pub(in crate::app) fn owns_input() -> bool {
    true
}

/// Tells a player who cannot see the standard error why the program ends. Here, all can.
pub(in crate::app) fn show_failure(_cause: &str) {}

/// Calls `handler` for each request, on another thread.
pub(in crate::app) fn watch_stop_requests(
    handler: impl Fn(StopRequest) + Clone + Send + 'static,
) -> io::Result<()> {
    let handler = move |name| {
        handler(StopRequest {
            name,
            is_urgent: false,
        })
    };
    watch_termination(handler.clone())?;
    ctrlc::set_handler(move || handler("Ctrl-C")).map_err(io::Error::other)
}

/// `ctrlc` can take these signals too, but then also takes a hangup under `nohup`.
fn watch_termination(handler: impl Fn(&'static str) + Send + 'static) -> io::Result<()> {
    use signal_hook::{consts::*, iterator::Signals, low_level::signal_name};

    let mut signals = Signals::new([SIGTERM])?;
    if !was_started_to_ignore(SIGHUP) {
        signals.add_signal(SIGHUP)?;
    }
    std::thread::Builder::new()
        .name("signals".into())
        .spawn(move || {
            for signal in signals.forever() {
                handler(signal_name(signal).unwrap_or("a signal"));
            }
        })?;
    Ok(())
}

/// Whether the parent set `signal` to be ignored, as `nohup` does. A handler would undo that.
fn was_started_to_ignore(signal: i32) -> bool {
    use std::io::IsTerminal;

    // Asking the system itself takes `unsafe`.
    let status = std::fs::read_to_string("/proc/self/status").unwrap_or_default();
    let mask = status.lines().find_map(|line| line.strip_prefix("SigIgn:"));
    match mask.map(|mask| u128::from_str_radix(mask.trim(), 16)) {
        Some(Ok(mask)) => mask >> (signal - 1) & 1 == 1,
        // With no /proc, as on macOS: `nohup` never leaves the output on a terminal.
        _ => !io::stdout().is_terminal(),
    }
}
