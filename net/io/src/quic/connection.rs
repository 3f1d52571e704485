//! An open QUIC connection, as either end uses it.

use super::settings::SEND_BUFFER_BYTES;
use bytes::Bytes;
use fyrox_naia_core::{
    DisconnectReason,
    socket::{
        SocketEvent, Traffic,
        close::{self, plain_line},
    },
};
use quinn::{Connection, ConnectionError};
use std::{
    pin::pin,
    task::{Context, Poll, Waker},
    time::Duration,
};
use tokio::time::{Instant, sleep};

/// Datagrams taken from one connection in one round of polling, so that a flood cannot hold the tick.
pub(crate) const DATAGRAMS_PER_ROUND: usize = 1024;
/// A few ticks of a busy connection.
const MOST_QUEUED_BYTES: usize = 64 * 1024;
const STEP: Duration = Duration::from_millis(1);

/// The next datagram, or the close once all are read.
pub(super) fn poll(connection: &Connection) -> Option<SocketEvent> {
    match pin!(connection.read_datagram()).poll(&mut Context::from_waker(Waker::noop())) {
        Poll::Pending => None,
        Poll::Ready(read) => Some(event(read)),
    }
}

pub(super) fn event(read: Result<Bytes, ConnectionError>) -> SocketEvent {
    match read {
        Ok(datagram) => SocketEvent::Datagram(datagram.into()),
        Err(error) => SocketEvent::Closed(reason(error)),
    }
}

pub(super) fn queued_bytes(connection: &Connection) -> usize {
    // The margin is quinn's bookkeeping for an empty queue.
    SEND_BUFFER_BYTES.saturating_sub(connection.datagram_send_buffer_space() + size_of::<Bytes>())
}

/// Whether what is sent now would be stale by the time that it left, and is better dropped.
pub(crate) fn is_backed_up(queued_bytes: usize) -> bool {
    queued_bytes > MOST_QUEUED_BYTES
}

pub(super) fn send(connection: &Connection, datagram: Bytes) {
    // A closed connection shows in `poll`, and one that takes no datagrams times out.
    let _ = connection.send_datagram(datagram);
}

pub(super) fn traffic(connection: &Connection) -> Traffic {
    let ipv4 = connection.remote_address().ip().to_canonical().is_ipv4();
    let udp_and_ip = if ipv4 { 28 } else { 48 };
    let stats = connection.stats();
    Traffic {
        bytes_in: stats.udp_rx.bytes + stats.udp_rx.datagrams * udp_and_ip,
        bytes_out: stats.udp_tx.bytes + stats.udp_tx.datagrams * udp_and_ip,
    }
}

/// Gives queued datagrams a moment to leave, since quinn discards them on closing.
pub(super) async fn send_queued(connection: &Connection, reason: &DisconnectReason) {
    let peer_is_gone = *reason == DisconnectReason::TimedOut;
    let deadline = Instant::now() + Duration::from_millis(100);
    while queued_bytes(connection) > 0 && !peer_is_gone && Instant::now() < deadline {
        sleep(STEP).await;
    }
}

/// Sends what is queued and then the close. Ends when the process may exit without losing either.
pub(super) async fn close(connection: Connection, reason: DisconnectReason) {
    if connection.close_reason().is_some() {
        return;
    }
    let peer_is_gone = reason == DisconnectReason::TimedOut;
    send_queued(&connection, &reason).await;
    let (code, text) = close::encode(&reason);
    connection.close(code.into(), text);
    // quinn repeats a close only in answer to further packets, so on a lossy path stay for some.
    let lossy = connection.stats().path.lost_packets > 0 && !peer_is_gone;
    sleep(if lossy {
        Duration::from_millis(200)
    } else {
        STEP
    })
    .await;
}

pub(super) fn reason(error: ConnectionError) -> DisconnectReason {
    match error {
        ConnectionError::ApplicationClosed(closed) => {
            close::decode(closed.error_code.into_inner(), &closed.reason)
        }
        ConnectionError::ConnectionClosed(closed)
            if closed.error_code == quinn::TransportErrorCode::CONNECTION_REFUSED =>
        {
            DisconnectReason::Refused("too many players are joining at once".into())
        }
        // A reset says that the peer has forgotten this connection, as a restarted server has.
        ConnectionError::TimedOut | ConnectionError::Reset => DisconnectReason::TimedOut,
        ConnectionError::LocallyClosed => DisconnectReason::Left,
        other => DisconnectReason::Failed(plain_line(&format!("the connection failed: {other}"))),
    }
}
