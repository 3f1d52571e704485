//! QUIC datagrams: encryption, address validation and one UDP port.
//!
//! One thread runs quinn for every socket of the process. The game's thread only moves
//! datagrams in and out of bounded buffers.

mod address;
mod client;
mod congestion;
mod connection;
mod key;
mod outbox;
mod peer;
mod server;
mod settings;
mod udp;

pub use client::QuicClient;
pub use key::{Fingerprint, ServerKey};
pub use server::QuicServer;

use super::SocketError;
use std::{
    sync::{OnceLock, mpsc},
    thread,
    time::Duration,
};
use tokio::runtime::{Builder, Handle};

/// The network thread, which starts on first use and sleeps while there is no traffic.
pub(crate) fn runtime() -> Result<&'static Handle, SocketError> {
    static RUNTIME: OnceLock<std::io::Result<Handle>> = OnceLock::new();
    let started = RUNTIME.get_or_init(|| {
        let runtime = Builder::new_current_thread().enable_all().build()?;
        let handle = runtime.handle().clone();
        thread::Builder::new()
            .name("network".into())
            .spawn(move || runtime.block_on(std::future::pending::<()>()))?;
        Ok(handle)
    });
    started.as_ref().map_err(SocketError::setup)
}

/// Runs a socket's last work on the network thread and waits for it, since the process may exit next.
fn finish(work: impl Future<Output = ()> + Send + 'static) {
    const LONGEST_WAIT: Duration = Duration::from_secs(1);
    let Ok(runtime) = runtime() else { return };
    let (done, wait) = mpsc::channel::<()>();
    runtime.spawn(async move {
        work.await;
        drop(done);
    });
    let _ = wait.recv_timeout(LONGEST_WAIT);
}
