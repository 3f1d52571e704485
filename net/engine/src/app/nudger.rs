//! While a window is dragged, resized or shows its system menu, Windows runs a loop of its own in
//! place of winit's. That loop still delivers posted messages, so a thread posts one for each step.

use fyrox::event_loop::EventLoopProxy;
use std::{
    sync::atomic::{AtomicBool, Ordering::Relaxed},
    thread,
    time::Duration,
};

/// Half a tick at the usual rate.
const PERIOD: Duration = Duration::from_millis(8);

// A process has one event loop.
static HAS_TURNED: AtomicBool = AtomicBool::new(false);
/// At most one nudge is on its way, so that a long frame piles none up.
static IS_POSTED: AtomicBool = AtomicBool::new(false);

/// The thread ends with the event loop.
pub(super) fn start(events: EventLoopProxy<()>) {
    thread::spawn(move || {
        loop {
            thread::sleep(PERIOD);
            let is_stuck = !HAS_TURNED.swap(false, Relaxed);
            if is_stuck && !IS_POSTED.swap(true, Relaxed) && events.send_event(()).is_err() {
                return;
            }
        }
    });
}

/// Call it at each turn of winit's own loop.
pub(super) fn note_turn() {
    HAS_TURNED.store(true, Relaxed);
}

/// Call it when a nudge arrives.
pub(super) fn note_nudge() {
    IS_POSTED.store(false, Relaxed);
}
