//! The one thread that serves every socket of the process.

use fyrox_naia_core::socket::SocketError;
use std::{
    cell::Cell,
    sync::{OnceLock, mpsc},
    thread,
    time::{Duration, Instant},
};
use tokio::{
    runtime::{Builder, Handle},
    task::JoinHandle,
};

/// A task that ends when this is dropped.
#[derive(Debug)]
pub(crate) struct Job(pub(crate) JoinHandle<()>);

impl Drop for Job {
    fn drop(&mut self) {
        self.0.abort();
    }
}

/// Being woken for each packet would be a third of a busy server's network thread. So once it has run
/// out of work several times within a millisecond, it sleeps for one, and then takes all that has come.
fn let_packets_gather() {
    const NAP: Duration = Duration::from_millis(1);
    const BUSY_WAKES: u32 = 5;
    thread_local!(static WAKES: Cell<(Instant, u32)> = Cell::new((Instant::now(), 0)));
    let (now, (since, count)) = (Instant::now(), WAKES.get());
    WAKES.set(match count {
        _ if now > since + NAP => (now, 0),
        // Being so busy, it naps again as soon as it has dealt with what gathered.
        BUSY_WAKES.. => {
            thread::sleep(NAP);
            (Instant::now(), BUSY_WAKES - 1)
        }
        _ => (since, count + 1),
    });
}

/// The network thread, which starts on first use and sleeps while there is no traffic.
pub(crate) fn runtime() -> Result<&'static Handle, SocketError> {
    static RUNTIME: OnceLock<std::io::Result<Handle>> = OnceLock::new();
    let started = RUNTIME.get_or_init(|| {
        let runtime = (Builder::new_current_thread().enable_all())
            .on_thread_park(let_packets_gather)
            .build()?;
        let handle = runtime.handle().clone();
        thread::Builder::new()
            .name("network".into())
            .spawn(move || runtime.block_on(std::future::pending::<()>()))?;
        Ok(handle)
    });
    started.as_ref().map_err(setup_error)
}

/// Runs a socket's last work on the network thread and waits for it, since the process may exit next.
pub(crate) fn finish(work: impl Future<Output = ()> + Send + 'static) {
    const LONGEST_WAIT: Duration = Duration::from_secs(1);
    let Ok(runtime) = runtime() else { return };
    let (done, wait) = mpsc::channel::<()>();
    runtime.spawn(async move {
        work.await;
        drop(done);
    });
    let _ = wait.recv_timeout(LONGEST_WAIT);
}

pub(crate) fn setup_error(cause: impl ToString) -> SocketError {
    SocketError::Setup(cause.to_string())
}
