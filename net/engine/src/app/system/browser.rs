//! A browser, where the page stands in for the command line and the terminal.

use super::StopRequest;
use crate::page;
use std::{ffi::OsString, io, panic};

/// It also sends panics to the page, since nothing else would show them.
pub(in crate::app) fn arguments() -> Vec<OsString> {
    panic::set_hook(Box::new(|panic| {
        page::log(&panic.to_string());
        let cause = panic.payload_as_str().unwrap_or("no cause given");
        show_failure(&format!("the game has crashed: {cause}"));
    }));
    page::command_line().into_iter().map(Into::into).collect()
}

pub(in crate::app) fn owns_input() -> bool {
    false
}

pub(in crate::app) fn show_failure(cause: &str) {
    page::end(cause);
}

pub(in crate::app) fn watch_stop_requests(_: impl Fn(StopRequest)) -> io::Result<()> {
    Ok(())
}
