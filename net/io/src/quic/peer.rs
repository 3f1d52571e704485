//! A server's connection, as the game's thread sees it.
//!
//! The network thread holds a connection's lock while it encrypts and sends, and may lose its core
//! meanwhile. A tick that took every connection's lock would often wait for that, so it takes none.

use super::{
    connection::{self, DATAGRAMS_PER_ROUND},
    remote::Remote,
};
use fyrox_naia_core::socket::{SocketEvent, Traffic, lock};
use std::sync::{Arc, Mutex};
use tokio::{runtime::Handle, sync::mpsc};

#[derive(Debug)]
pub(super) struct Peer {
    pub(super) remote: Arc<Remote>,
    events: mpsc::Receiver<SocketEvent>,
    traffic: Arc<Mutex<Traffic>>,
}

impl Peer {
    pub(super) fn new(remote: Remote, runtime: &Handle) -> Self {
        // Further ones wait in quinn's own buffer.
        let (sender, events) = mpsc::channel(DATAGRAMS_PER_ROUND);
        let traffic = Arc::default();
        runtime.spawn(read(remote.clone(), sender, Arc::clone(&traffic)));
        Self {
            remote: remote.into(),
            events,
            traffic,
        }
    }

    /// What has arrived: datagrams, and after the last of them the close.
    pub(super) fn events(&mut self) -> impl Iterator<Item = SocketEvent> {
        std::iter::from_fn(|| self.events.try_recv().ok()).take(DATAGRAMS_PER_ROUND)
    }

    /// As of the peer's last datagram.
    pub(super) fn traffic(&self) -> Traffic {
        *lock(&self.traffic)
    }

    pub(super) fn into_remote(self) -> Remote {
        Arc::unwrap_or_clone(self.remote)
    }
}

/// Ends when either side has closed the connection.
async fn read(remote: Remote, events: mpsc::Sender<SocketEvent>, traffic: Arc<Mutex<Traffic>>) {
    loop {
        let event = remote.read().await;
        let totals = connection::traffic(remote.quic());
        *lock(&traffic) = totals;
        let closed = matches!(event, SocketEvent::Closed(_));
        if events.send(event).await.is_err() || closed {
            return;
        }
    }
}
