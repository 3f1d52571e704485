//! Windows. A desktop package is a windowed program, which starts with no console.

use super::StopRequest;
use std::{env, ffi::OsString, io, os::windows::io::AsRawHandle, sync::LazyLock, thread};
use tokio::{runtime::Builder, signal::windows as signal};
use winsafe::{AttachConsole, HWND, PidParent, co, prelude::*};

#[derive(PartialEq)]
enum Output {
    /// A console program's, or a redirection.
    Given,
    /// The terminal's that started it, whose shell does not wait for a windowed program.
    Borrowed,
    /// It was started by a double-click.
    None,
}

static OUTPUT: LazyLock<Output> = LazyLock::new(|| {
    // Attaching would undo a redirection.
    if !io::stdout().as_raw_handle().is_null() || !io::stderr().as_raw_handle().is_null() {
        Output::Given
    } else if AttachConsole(PidParent::Parent).is_ok() {
        Output::Borrowed
    } else {
        Output::None
    }
});

/// It also finds the console, and so must come before any output.
pub(in crate::app) fn arguments() -> Vec<OsString> {
    LazyLock::force(&OUTPUT);
    env::args_os().collect()
}

pub(in crate::app) fn owns_input() -> bool {
    *OUTPUT == Output::Given
}

pub(in crate::app) fn show_failure(cause: &str) {
    // With arguments it may be a service, at which nobody would close the box.
    if *OUTPUT == Output::None && env::args_os().len() == 1 {
        let _ = HWND::NULL.MessageBox(cause, "The game has stopped", co::MB::ICONERROR);
    }
}

/// tokio holds Windows back after a close, so the program has its few seconds to say goodbye.
pub(in crate::app) fn watch_stop_requests(
    handler: impl Fn(StopRequest) + Clone + Send + 'static,
) -> io::Result<()> {
    let runtime = Builder::new_current_thread().enable_all().build()?;
    let (mut interrupt, mut pause, mut close, mut shutdown) = {
        let _context = runtime.enter();
        let keys = (signal::ctrl_c()?, signal::ctrl_break()?);
        (
            keys.0,
            keys.1,
            signal::ctrl_close()?,
            signal::ctrl_shutdown()?,
        )
    };
    let watch = async move {
        loop {
            let (name, is_urgent) = tokio::select! {
                _ = interrupt.recv() => ("Ctrl-C", false),
                _ = pause.recv() => ("Ctrl-Break", false),
                _ = close.recv() => ("the console's closing", true),
                _ = shutdown.recv() => ("the system's shutdown", true),
            };
            handler(StopRequest { name, is_urgent });
        }
    };
    thread::Builder::new()
        .name("signals".into())
        .spawn(move || runtime.block_on(watch))
        .map(drop)
}
