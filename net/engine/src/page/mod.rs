//! The page that the game runs in: the other side of these calls is in this crate's `web/` folder.

mod files;
mod socket;

pub(crate) use files::PackedFiles;
pub(crate) use socket::WebTransportClient;

use wasm_bindgen::prelude::wasm_bindgen;

#[wasm_bindgen(js_namespace = fyroxNaia)]
extern "C" {
    /// What the join link and the form come to, with a program's name first.
    #[wasm_bindgen(js_name = commandLine)]
    pub(crate) fn command_line() -> Vec<String>;

    pub(crate) fn log(line: &str);

    /// Covers the game with a notice of why it has ended.
    pub(crate) fn end(cause: &str);
}

/// The browser's console, in place of either standard stream.
pub(crate) struct Console;

impl Console {
    pub(crate) fn new(_: impl std::io::Write) -> Self {
        Self
    }

    pub(crate) fn write(&self, line: String) {
        log(&line);
    }

    pub(crate) fn flush(&self) {}
}
