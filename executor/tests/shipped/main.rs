//! The Windows and web packages against Linux peers. `./dev test --target windows` and
//! `./dev test --target web` build a package, name its archive in `FYROX_NAIA_PACKAGE` and run these.
#![cfg(target_os = "linux")]

mod chromium;
#[allow(dead_code, reason = "the executor's tests use the rest")]
#[path = "../executor/display.rs"]
mod display;
#[allow(dead_code, reason = "the executor's tests use the rest")]
#[path = "../executor/program.rs"]
mod program;
#[allow(dead_code, reason = "the executor's tests use the rest")]
#[path = "../executor/view.rs"]
mod view;
mod web;
mod windows;

use display::X11;
use program::{Program, poll, run};
use std::{env, path::PathBuf, process::Command};
use tempfile::TempDir;
use view::View;

const BAD_LINK: &str = "--latency 150 --loss 5";
const HIDDEN_SECONDS: u64 = 30;
/// Far shorter than the time hidden, so that a peer which stalls is lost for good.
const IMPATIENT: &str = "--timeout 8 --rejoin 0";

fn archive() -> PathBuf {
    env::var_os("FYROX_NAIA_PACKAGE")
        .expect("run ./dev test --target windows or web")
        .into()
}

/// The package as a player has it, under a name with a space and an accent.
fn unpacked() -> TempDir {
    let folder = TempDir::with_prefix("Jeux vidéo ").unwrap();
    run(Command::new("unzip")
        .arg("-q")
        .arg(archive())
        .arg("-d")
        .arg(folder.path()));
    folder
}

/// Beside the package, for a person to look at.
fn screenshot(display: &X11, name: &str) {
    let file = archive().with_file_name(format!("{name}.png"));
    run(display.shows(Command::new("import").args(["-window", "root"]).arg(&file)));
    println!("screenshot: {}", file.display());
}

/// What a Linux player who joins now sees.
fn look(address: &str) -> View {
    Program::join(address, "--name Looker --seconds 0.5 --no-migration").succeeds()
}

/// Holds keys in the focused window until a Linux player has seen that player's tank move.
fn drive(display: &X11, address: &str, name: &str) {
    let before = look(address);
    // In a curve, so that no wall can hold it.
    display.xdotool("keydown w keydown a");
    let moved = poll(|| (look(address).distance(&before, name) > 2.0).then_some(()));
    display.xdotool("keyup w keyup a");
    moved.expect("the keys moved nothing");
}
