//! The games' program: server, host and client in one. See `executor --help`.

use fyrox_naia::Launcher;
use std::process::ExitCode;

/// A busy server frees many packets on another thread than made them, at which the system's is slow.
#[cfg(not(target_arch = "wasm32"))]
#[global_allocator]
static ALLOCATOR: mimalloc::MiMalloc = mimalloc::MiMalloc;

fn main() -> ExitCode {
    let launcher = Launcher::new(game::game());
    // A development build runs from anywhere; a packaged one never looks for the checkout.
    #[cfg(debug_assertions)]
    let launcher = launcher.project_folder(concat!(env!("CARGO_MANIFEST_DIR"), "/.."));
    launcher.run()
}
