//! When to leave: signals, a closed standard input, and a round that may end first.

use super::{Outcome, options::Operation, output, signals};
use std::{
    io, process,
    sync::{
        Arc,
        atomic::{AtomicU32, Ordering},
    },
    thread,
    time::{Duration, Instant},
};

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
        signals::watch(move |name| {
            output::log(&format!("asked to stop by {name}"));
            // A third signal means that the game's loop is stuck.
            if counted.fetch_add(1, Ordering::Relaxed) >= IMPATIENT {
                process::exit(INTERRUPTED);
            }
        })
        .map_err(|error| format!("cannot handle signals: {error}"))?;
        if options.exit_with_stdin {
            let closed = requests.clone();
            thread::spawn(move || {
                let _ = io::copy(&mut io::stdin(), &mut io::sink());
                closed.fetch_add(IMPATIENT, Ordering::Relaxed);
            });
        }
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
