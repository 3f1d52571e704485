//! The thread that keeps Agones told of a server's state.

use super::{
    error::AgonesError,
    sidecar::{CALL_TIMEOUT, Sidecar},
};
use fyrox_naia_core::socket::lock;
use std::{
    collections::BTreeSet,
    mem,
    sync::{
        Arc, Mutex,
        mpsc::{Receiver, RecvTimeoutError, Sender, SyncSender},
    },
    thread,
    time::{Duration, Instant},
};

/// How often health and players are reported, and failed calls are tried again.
const PERIOD: Duration = Duration::from_millis(500);
/// A server that is loading its first level counts as healthy for this long, though nothing ticks.
const LONGEST_START: Duration = Duration::from_secs(600);
pub(super) const SHUTDOWN_WAIT: Duration = Duration::from_secs(3);

/// Asks for a shutdown, and takes its outcome.
pub(super) type ShutdownRequest = Sender<Result<(), AgonesError>>;

/// What the tick loop and the reporting thread tell each other.
#[derive(Debug, Default)]
pub(super) struct Shared {
    pub(super) ticked: bool,
    /// Places taken and places in all, from when players can join.
    pub(super) places: Option<(u32, u32)>,
    pub(super) allocated_at: Option<Instant>,
}

pub(super) struct Reporter {
    sidecar: Sidecar,
    shared: Arc<Mutex<Shared>>,
    errors: SyncSender<AgonesError>,
    /// The calls whose last try failed.
    failing: BTreeSet<&'static str>,
    started: Instant,
    is_ready: bool,
    reported_places: Option<(u32, u32)>,
}

impl Reporter {
    pub(super) fn new(
        port: u16,
        shared: Arc<Mutex<Shared>>,
        errors: SyncSender<AgonesError>,
    ) -> Self {
        Self {
            sidecar: Sidecar::on_loopback(port),
            shared,
            errors,
            failing: BTreeSet::new(),
            started: Instant::now(),
            is_ready: false,
            reported_places: None,
        }
    }

    pub(super) fn run(mut self, shutdown: &Receiver<ShutdownRequest>) {
        loop {
            self.report();
            match shutdown.recv_timeout(PERIOD) {
                Ok(reply) => {
                    let _ = reply.send(self.shut_down());
                    return;
                }
                Err(RecvTimeoutError::Disconnected) => return,
                Err(RecvTimeoutError::Timeout) => {}
            }
        }
    }

    fn report(&mut self) {
        let (ticked, places) = {
            let mut shared = lock(&self.shared);
            (mem::take(&mut shared.ticked), shared.places)
        };
        let is_starting = places.is_none() && self.started.elapsed() < LONGEST_START;
        if ticked || is_starting {
            self.attempt("health", |sidecar| sidecar.post("health"));
        }
        let Some((taken, capacity)) = places else {
            return;
        };
        // Before Ready, so that no allocation goes by the fleet's guess at the capacity.
        if self.reported_places != places {
            // Agones refuses a count above the capacity, as after a change to a smaller level.
            let set =
                |sidecar: &Sidecar| sidecar.set_counter("players", taken, capacity.max(taken));
            self.reported_places = self.attempt("players", set).and(places);
        }
        // Only once: a second would hand an allocated server out again.
        if !self.is_ready {
            self.is_ready = self
                .attempt("ready", |sidecar| sidecar.post("ready"))
                .is_some();
        }
        if self.is_ready && lock(&self.shared).allocated_at.is_none() {
            self.follow_allocation(taken > 0);
        }
    }

    fn follow_allocation(&mut self, has_players: bool) {
        let mut allocated = self.attempt("state", Sidecar::is_allocated) == Some(true);
        // A fleet deletes its Ready servers when it shrinks or is updated, players and all.
        if !allocated && has_players {
            allocated = self
                .attempt("allocation", |sidecar| sidecar.post("allocate"))
                .is_some();
        }
        if allocated {
            lock(&self.shared).allocated_at = Some(Instant::now());
        }
    }

    fn shut_down(&self) -> Result<(), AgonesError> {
        let last_try = Instant::now() + SHUTDOWN_WAIT - CALL_TIMEOUT - PERIOD;
        loop {
            match self.sidecar.post("shutdown") {
                Err(_) if Instant::now() < last_try => thread::sleep(PERIOD),
                outcome => return outcome.map_err(|cause| AgonesError::call("shutdown", cause)),
            }
        }
    }

    /// Makes a call, and passes on its error unless the last try failed too.
    fn attempt<T>(
        &mut self,
        what: &'static str,
        call: impl FnOnce(&Sidecar) -> Result<T, String>,
    ) -> Option<T> {
        match call(&self.sidecar) {
            Ok(answer) => {
                self.failing.remove(what);
                Some(answer)
            }
            Err(cause) => {
                if self.failing.insert(what) {
                    let error = AgonesError::call(what, format!("{cause}; trying again"));
                    let _ = self.errors.try_send(error);
                }
                None
            }
        }
    }
}
