//! A hidden host keeps the match going, and draws nothing.

use crate::{
    display::{IdleWayland, X11},
    program::{Program, play_for},
};
use std::time::Instant;

/// Much longer than the client's timeout, so that a host which stalls loses its client.
const HIDDEN_SECONDS: u64 = 30;
/// So few that even a busy machine would draw them all.
const FRAMES_PER_SECOND: f64 = 2.0;

fn host_flags() -> String {
    format!("host --name Hal --title Hal --no-migration --fps {FRAMES_PER_SECOND}")
}

fn stays_connected(host: Program, hide: impl FnOnce()) {
    let started = Instant::now();
    let address = host.address();
    hide();
    let frames_allowed = (started.elapsed().as_secs_f64() + 3.0) * FRAMES_PER_SECOND;
    let client = Program::join(&address, "--name Ann --timeout 8 --rejoin 0 --no-migration");
    play_for(HIDDEN_SECONDS);
    let view = host.leave();
    assert_eq!(view.names(), ["Ann", "Hal"]);
    assert!(
        view.stat("frames") < frames_allowed,
        "{} frames",
        view.stat("frames")
    );
    assert_eq!(client.succeeds().names(), ["Ann", "Hal"]);
}

#[test]
fn minimised_on_x11() {
    let display = X11::open();
    let host = display.start(&host_flags());
    stays_connected(host, || {
        display.xdotool(&format!("windowminimize --sync {}", display.focus("Hal")))
    });
}

#[test]
fn without_frames_on_wayland() {
    let display = IdleWayland::open();
    stays_connected(display.start(&host_flags()), || ());
}
