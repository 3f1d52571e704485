//! The games' program: server, host and client in one. See `executor --help`.

use fyrox_naia::Launcher;
use std::process::ExitCode;

fn main() -> ExitCode {
    let launcher = Launcher::new(game::game());
    // A development build runs from anywhere; a packaged one never looks for the checkout.
    #[cfg(debug_assertions)]
    let launcher = launcher.project_folder(concat!(env!("CARGO_MANIFEST_DIR"), "/.."));
    launcher.run()
}
