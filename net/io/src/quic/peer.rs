//! A server's connections, as the game's thread sees them.
//!
//! The network thread holds a connection's lock while it encrypts and sends, and may lose its core
//! meanwhile. A tick that took every connection's lock would often wait for that, so it takes none.

use super::{
    connection::{self, DATAGRAMS_PER_ROUND},
    remote::Remote,
};
use crate::network_thread::Job;
use fyrox_naia_core::socket::{PeerId, SocketEvent, Traffic, lock};
use std::sync::{Arc, Mutex};
use tokio::{
    runtime::Handle,
    sync::{Notify, futures::Notified},
};

/// What has arrived from all peers: each one's datagrams, and after the last of them its close.
#[derive(Debug, Default)]
pub(super) struct Inbox {
    letters: Mutex<Letters>,
    emptied: Notify,
}

#[derive(Debug, Default)]
struct Letters {
    /// Counts the times that they have been taken.
    round: u64,
    /// Each with its connection's totals at the time.
    events: Vec<(PeerId, SocketEvent, Traffic)>,
}

impl Inbox {
    pub(super) fn take(&self) -> Vec<(PeerId, SocketEvent, Traffic)> {
        let mut letters = lock(&self.letters);
        letters.round += 1;
        let room = Vec::with_capacity(letters.events.len());
        let events = std::mem::replace(&mut letters.events, room);
        drop(letters);
        self.emptied.notify_waiters();
        events
    }

    /// `share` is the peer's last round, and its events in that. If it has had its share of this round,
    /// it must wait for what is returned, and further datagrams wait in quinn's own buffer.
    fn put(
        &self,
        letter: (PeerId, SocketEvent, Traffic),
        share: &mut (u64, usize),
    ) -> Option<Notified<'_>> {
        let mut letters = lock(&self.letters);
        letters.events.push(letter);
        let earlier = if share.0 == letters.round { share.1 } else { 0 };
        *share = (letters.round, earlier + 1);
        (share.1 >= DATAGRAMS_PER_ROUND).then(|| self.emptied.notified())
    }
}

#[derive(Debug)]
pub(super) struct Peer {
    pub(super) remote: Arc<Remote>,
    /// As of the peer's last datagram.
    pub(super) traffic: Traffic,
    _reader: Job,
}

impl Peer {
    pub(super) fn new(id: PeerId, remote: Remote, inbox: Arc<Inbox>, runtime: &Handle) -> Self {
        Self {
            _reader: Job(runtime.spawn(read(id, remote.clone(), inbox))),
            remote: remote.into(),
            traffic: Traffic::default(),
        }
    }

    pub(super) fn into_remote(self) -> Remote {
        Arc::unwrap_or_clone(self.remote)
    }
}

async fn read(id: PeerId, remote: Remote, inbox: Arc<Inbox>) {
    let (mut share, mut is_closed) = ((0, 0), false);
    while !is_closed {
        let event = remote.read().await;
        is_closed = matches!(event, SocketEvent::Closed(_));
        let letter = (id, event, connection::traffic(remote.quic()));
        if let Some(emptied) = inbox.put(letter, &mut share) {
            emptied.await;
        }
    }
}
