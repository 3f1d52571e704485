//! When to leave: a request to stop, and a round that may end first.

use super::{Outcome, options::Operation, output, system};
use std::{
    process,
    sync::{
        Arc,
        atomic::{AtomicU32, Ordering},
    },
    time::Duration,
};
use web_time::Instant;

const AGONES_DRAIN: Duration = Duration::from_secs(600);
/// The first request lets a round end, and the second does not wait.
const IMPATIENT: u32 = 2;
/// What shells report for a program ended by Ctrl-C.
const INTERRUPTED: i32 = 130;

pub(super) struct Stop {
    requests: Arc<AtomicU32>,
    drain: Duration,
    draining_since: Option<Instant>,
}

impl Stop {
    pub(super) fn watch(options: &Operation) -> Outcome<Self> {
        let requests = Arc::new(AtomicU32::new(0));
        let counted = requests.clone();
        system::watch_stop_requests(move |request| {
            output::log(&format!("asked to stop by {}", request.name));
            if request.is_urgent {
                counted.fetch_max(IMPATIENT, Ordering::Relaxed);
                return;
            }
            // A third signal means that the game's loop is stuck.
            if counted.fetch_add(1, Ordering::Relaxed) >= IMPATIENT {
                process::exit(INTERRUPTED);
            }
        })
        .map_err(|error| format!("cannot handle signals: {error}"))?;
        let default_drain = if options.agones {
            AGONES_DRAIN
        } else {
            Duration::ZERO
        };
        Ok(Self {
            requests,
            drain: options.drain.unwrap_or(default_drain),
            draining_since: None,
        })
    }

    /// What to call, from any thread, to stop without waiting for a round.
    pub(super) fn at_once(&self) -> impl Fn() + Send + use<> {
        let requests = self.requests.clone();
        move || {
            requests.fetch_max(IMPATIENT, Ordering::Relaxed);
        }
    }

    /// Whether it waits for a round to end.
    pub(super) fn is_draining(&self) -> bool {
        self.draining_since.is_some()
    }

    pub(super) fn is_due(&mut self, round_in_progress: impl FnOnce() -> bool) -> bool {
        let requests = self.requests.load(Ordering::Relaxed);
        if requests == 0 {
            return false;
        }
        if requests >= IMPATIENT || self.drain.is_zero() || !round_in_progress() {
            return true;
        }
        let since = self.draining_since.get_or_insert_with(|| {
            output::log("stopping when the round ends; signal again to stop now");
            Instant::now()
        });
        since.elapsed() >= self.drain
    }
}
