//! Reports to Agones, through the REST API of its sidecar.

use std::{
    collections::BTreeSet,
    env,
    sync::{
        Arc,
        atomic::{AtomicBool, AtomicU32, Ordering::Relaxed},
        mpsc::{self, Receiver, RecvTimeoutError, Sender, SyncSender},
    },
    thread,
    time::{Duration, Instant},
};
use ureq::http::{Method, Request};

const DEFAULT_PORT: u16 = 9358;
/// How often health and players are reported, and failed calls are tried again.
const PERIOD: Duration = Duration::from_millis(500);
const CALL_TIMEOUT: Duration = Duration::from_secs(1);
const SHUTDOWN_WAIT: Duration = Duration::from_secs(3);

/// What went wrong with Agones. Its `Display` is one line.
#[derive(Debug, thiserror::Error)]
#[non_exhaustive]
pub enum AgonesError {
    /// The sidecar's port is not a port.
    #[error("AGONES_SDK_HTTP_PORT is {0:?}, not a port number")]
    Port(String),
    /// A call to the sidecar failed.
    #[error("cannot report {what} to Agones: {cause}")]
    Call {
        /// What was being reported.
        what: &'static str,
        /// Why it failed.
        cause: String,
    },
}

/// Reports this server's state to the Agones sidecar, from a thread of its own.
///
/// Dropping it stops the reports, and Agones then replaces the server as unhealthy.
#[derive(Debug)]
pub struct Agones {
    pulse: Arc<Pulse>,
    errors: Receiver<AgonesError>,
    shutdown: Sender<Sender<Result<(), AgonesError>>>,
}

/// What the tick loop tells the reporting thread.
#[derive(Debug, Default)]
struct Pulse {
    ticked: AtomicBool,
    players: AtomicU32,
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

    /// Reports the server as ready to the sidecar on this loopback port, trying until it answers.
    pub fn start(port: u16) -> Result<Self, AgonesError> {
        let pulse = Arc::<Pulse>::default();
        let (report, errors) = mpsc::sync_channel(8);
        let (shutdown, asked) = mpsc::channel();
        let config = ureq::Agent::config_builder()
            .proxy(None)
            .max_redirects(0)
            .timeout_global(Some(CALL_TIMEOUT));
        let sidecar = Sidecar {
            agent: config.build().into(),
            port,
            report,
            failing: BTreeSet::new(),
        };
        let shared = pulse.clone();
        thread::Builder::new()
            .name("agones".into())
            .spawn(move || sidecar.run(&shared, &asked))
            .map_err(|error| failed("ready", error))?;
        Ok(Self {
            pulse,
            errors,
            shutdown,
        })
    }

    /// Call this every tick. Health is reported only while it is, so a hung match is replaced.
    pub fn beat(&self) {
        self.pulse.ticked.store(true, Relaxed);
    }

    /// Sets the game server's counter named `players`.
    pub fn set_players(&self, players: u32) {
        self.pulse.players.store(players, Relaxed);
    }

    /// A call that has begun to fail, for the log. It is tried again without further errors.
    pub fn poll_error(&self) -> Option<AgonesError> {
        self.errors.try_recv().ok()
    }

    /// Asks Agones to delete this server, waiting at most three seconds.
    pub fn shutdown(self) -> Result<(), AgonesError> {
        let (reply, outcome) = mpsc::channel();
        let _ = self.shutdown.send(reply);
        let outcome = outcome.recv_timeout(SHUTDOWN_WAIT);
        outcome.unwrap_or_else(|_| Err(failed("shutdown", "the sidecar does not answer")))
    }
}

fn failed(what: &'static str, cause: impl ToString) -> AgonesError {
    let cause = cause.to_string();
    AgonesError::Call { what, cause }
}

struct Sidecar {
    agent: ureq::Agent,
    port: u16,
    report: SyncSender<AgonesError>,
    failing: BTreeSet<&'static str>,
}

impl Sidecar {
    fn run(mut self, pulse: &Pulse, shutdown: &Receiver<Sender<Result<(), AgonesError>>>) {
        let (mut ready, mut reported_players) = (false, None);
        loop {
            // Only once: a second would hand an allocated server out again.
            ready = ready || self.attempt("ready", Method::POST, "ready", "{}");
            if ready && pulse.ticked.swap(false, Relaxed) {
                self.attempt("health", Method::POST, "health", "{}");
            }
            let players = pulse.players.load(Relaxed);
            if ready && reported_players != Some(players) {
                let body = format!(r#"{{"count":"{players}"}}"#);
                let done =
                    self.attempt("players", Method::PATCH, "v1beta1/counters/players", &body);
                reported_players = done.then_some(players);
            }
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

    fn shut_down(&self) -> Result<(), AgonesError> {
        let last_try = Instant::now() + SHUTDOWN_WAIT - CALL_TIMEOUT - PERIOD;
        loop {
            match self.call(Method::POST, "shutdown", "{}") {
                Err(_) if Instant::now() < last_try => thread::sleep(PERIOD),
                outcome => return outcome.map_err(|error| failed("shutdown", error)),
            }
        }
    }

    fn attempt(&mut self, what: &'static str, method: Method, path: &str, body: &str) -> bool {
        let Err(error) = self.call(method, path, body) else {
            self.failing.remove(what);
            return true;
        };
        if self.failing.insert(what) {
            let _ = self
                .report
                .try_send(failed(what, format!("{error}; trying again")));
        }
        false
    }

    fn call(&self, method: Method, path: &str, body: &str) -> Result<(), ureq::Error> {
        let request = Request::builder()
            .method(method)
            .uri(format!("http://127.0.0.1:{}/{path}", self.port))
            .header("Content-Type", "application/json")
            .body(body)?;
        // Reading the answer lets the connection be used again.
        self.agent.run(request)?.body_mut().read_to_vec()?;
        Ok(())
    }
}
