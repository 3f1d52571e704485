//! A server's life in an Agones fleet.

mod error;
mod reporter;
mod sidecar;

pub use error::AgonesError;

use fyrox_naia_core::socket::lock;
use reporter::{Reporter, SHUTDOWN_WAIT, Shared, ShutdownRequest};
use std::{
    env,
    sync::{
        Arc, Mutex,
        mpsc::{self, Receiver, Sender},
    },
    thread,
    time::Duration,
};

const DEFAULT_PORT: u16 = 9358;

/// Reports this server's state to the Agones sidecar, from a thread of its own.
///
/// Dropping it stops the reports, and Agones then replaces the server as unhealthy.
#[derive(Debug)]
pub struct Agones {
    shared: Arc<Mutex<Shared>>,
    errors: Receiver<AgonesError>,
    shutdown: Sender<ShutdownRequest>,
}

impl Agones {
    /// Like [`start`](Self::start), on the port in `AGONES_SDK_HTTP_PORT`, or else on 9358.
    pub fn from_env() -> Result<Self, AgonesError> {
        let Some(text) = env::var_os("AGONES_SDK_HTTP_PORT") else {
            return Self::start(DEFAULT_PORT);
        };
        let text = text.to_string_lossy();
        let port = text.trim().parse().ok().filter(|port| *port != 0);
        Self::start(port.ok_or_else(|| AgonesError::Port(text.into_owned()))?)
    }

    /// Reports the server as healthy, but not yet ready, to the sidecar on this loopback port.
    pub fn start(port: u16) -> Result<Self, AgonesError> {
        let shared = Arc::<Mutex<Shared>>::default();
        let (report, errors) = mpsc::sync_channel(8);
        let (shutdown, asked) = mpsc::channel();
        let reporter = Reporter::new(port, shared.clone(), report);
        thread::Builder::new()
            .name("agones".into())
            .spawn(move || reporter.run(&asked))
            .map_err(|error| AgonesError::call("health", error))?;
        Ok(Self {
            shared,
            errors,
            shutdown,
        })
    }

    /// Call this every tick. A ready server is healthy only while it is, so a hung match is replaced.
    pub fn beat(&self) {
        lock(&self.shared).ticked = true;
    }

    /// Sets the counter named `players`. The first call reports the server as ready, and the first
    /// with a place taken reports it as allocated.
    pub fn set_places(&self, taken: u32, capacity: u32) {
        lock(&self.shared).places = Some((taken, capacity));
    }

    /// How long the server has been allocated, if it is.
    pub fn allocated_for(&self) -> Option<Duration> {
        lock(&self.shared).allocated_at.map(|at| at.elapsed())
    }

    /// A call that has begun to fail, for the log. It is tried again without further errors.
    pub fn poll_error(&self) -> Option<AgonesError> {
        self.errors.try_recv().ok()
    }

    /// Asks Agones to delete this server, waiting at most three seconds.
    pub fn shutdown(self) -> Result<(), AgonesError> {
        let (reply, outcome) = mpsc::channel();
        let _ = self.shutdown.send(reply);
        let silent = || AgonesError::call("shutdown", "the sidecar does not answer");
        outcome
            .recv_timeout(SHUTDOWN_WAIT)
            .unwrap_or_else(|_| Err(silent()))
    }
}
