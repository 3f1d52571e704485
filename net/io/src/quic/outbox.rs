//! Hands a server's datagrams to the network thread a tick's worth at a time.
//!
//! Giving each to quinn from the game's thread would wake the network thread, contend for the
//! connection's lock, and pull the connection's state from one core to the other.

use super::{connection, remote::Remote};
use bytes::{Bytes, BytesMut};
use fyrox_naia_core::socket::lock;
use std::sync::{Arc, Mutex};
use tokio::runtime::Handle;

/// Datagrams are cut from blocks of this size, which saves an allocation for each.
const BLOCK_BYTES: usize = 32 * 1024;
/// While the network thread is this far behind, further datagrams are dropped.
const MOST_WAITING: usize = 1 << 15;

type Datagrams = Vec<(Arc<Remote>, Bytes)>;

#[derive(Debug, Default)]
pub(super) struct Outbox {
    block: BytesMut,
    written: Datagrams,
    /// A task is on its way whenever this is not empty.
    waiting: Arc<Mutex<Datagrams>>,
}

impl Outbox {
    pub(super) fn push(&mut self, remote: Arc<Remote>, datagram: &[u8]) {
        if self.block.capacity() < datagram.len() {
            self.block.reserve(BLOCK_BYTES);
        }
        self.block.extend_from_slice(datagram);
        self.written.push((remote, self.block.split().freeze()));
    }

    /// The datagrams reach quinn before any task that is spawned after this runs.
    pub(super) fn flush(&mut self, runtime: &Handle) {
        if self.written.is_empty() {
            return;
        }
        let mut waiting = lock(&self.waiting);
        let is_first = waiting.is_empty();
        self.written.truncate(MOST_WAITING - waiting.len());
        waiting.append(&mut self.written);
        drop(waiting);
        if is_first {
            let waiting = self.waiting.clone();
            runtime.spawn(async move {
                let datagrams = std::mem::take(&mut *lock(&waiting));
                datagrams
                    .chunk_by(|a, b| Arc::ptr_eq(&a.0, &b.0))
                    .for_each(send_burst);
            });
        }
    }
}

/// Sends all of one connection's datagrams, or none.
fn send_burst(burst: &[(Arc<Remote>, Bytes)]) {
    let queued = connection::queued_bytes(burst[0].0.quic());
    if connection::is_backed_up(queued) {
        return;
    }
    for (remote, datagram) in burst {
        let bytes = match queued {
            0 => datagram.clone(),
            // One that has to wait must not keep its whole block in memory.
            _ => Bytes::copy_from_slice(datagram),
        };
        remote.send(bytes);
    }
}
