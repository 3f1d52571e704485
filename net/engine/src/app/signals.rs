//! The system's requests to stop.

use std::io;

/// Calls `handler` with the name of each request, on another thread.
pub(super) fn watch(handler: impl Fn(&str) + Clone + Send + 'static) -> io::Result<()> {
    #[cfg(unix)]
    watch_termination(handler.clone())?;
    ctrlc::set_handler(move || handler("Ctrl-C")).map_err(io::Error::other)
}

/// `ctrlc` can take these signals too, but then also takes a hangup under `nohup`.
#[cfg(unix)]
fn watch_termination(handler: impl Fn(&str) + Send + 'static) -> io::Result<()> {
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
#[cfg(unix)]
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
