//! The other end of a server's connection: a native client, or a browser over WebTransport.

use super::connection;
use bytes::Bytes;
use fyrox_naia_core::{
    DisconnectReason,
    socket::{MAX_DATAGRAM, SocketEvent, close},
};
use quinn::{Connecting, Connection, crypto::rustls::HandshakeData};
use std::time::Duration;
use tokio::time::timeout;
use web_transport_quinn::{Request, Session, SessionError, WebTransportError};

/// How long a browser has to confirm a close, which travels on a stream.
const CLOSE_WAIT: Duration = Duration::from_millis(600);

#[derive(Clone, Debug)]
pub(super) enum Remote {
    Native(Connection),
    Browser(Box<Session>),
}

impl Remote {
    /// Ends the handshake, and for a browser HTTP/3's as well.
    pub(super) async fn open(connecting: Connecting) -> Option<Self> {
        let connection = connecting.await.ok()?;
        let handshake = connection.handshake_data()?;
        let protocol = handshake.downcast::<HandshakeData>().ok()?.protocol?;
        if protocol != web_transport_quinn::ALPN.as_bytes() {
            return Some(Self::Native(connection));
        }
        let session = Request::accept(connection).await.ok()?.ok().await.ok()?;
        let carries_packets = session.max_datagram_size() >= MAX_DATAGRAM;
        let browser = Self::Browser(Box::new(session));
        if !carries_packets {
            let cause = "this browser's datagrams are too small for the game";
            browser.close(DisconnectReason::Refused(cause.into())).await;
            return None;
        }
        Some(browser)
    }

    pub(super) fn quic(&self) -> &Connection {
        match self {
            Self::Native(connection) => connection,
            Self::Browser(session) => session,
        }
    }

    /// The next datagram, or the close once all are read.
    pub(super) async fn read(&self) -> SocketEvent {
        match self {
            Self::Native(connection) => connection::event(connection.read_datagram().await),
            Self::Browser(session) => match session.read_datagram().await {
                Ok(datagram) => SocketEvent::Datagram(datagram.into()),
                Err(error) => {
                    // The session would keep its connection open after a bad datagram.
                    session.close(0, b"");
                    SocketEvent::Closed(browser_reason(error))
                }
            },
        }
    }

    pub(super) fn send(&self, datagram: Bytes) {
        match self {
            Self::Native(connection) => connection::send(connection, datagram),
            Self::Browser(session) => _ = session.send_datagram(datagram),
        }
    }

    /// Sends what is queued and then the close. Ends when the process may exit without losing either.
    pub(super) async fn close(self, reason: DisconnectReason) {
        match self {
            Self::Native(connection) => connection::close(connection, reason).await,
            Self::Browser(session) => {
                connection::send_queued(&session, &reason).await;
                let (code, text) = close::encode(&reason);
                session.close(code, text);
                let _ = timeout(CLOSE_WAIT, session.closed()).await;
            }
        }
    }
}

fn browser_reason(error: SessionError) -> DisconnectReason {
    use quinn::ConnectionError::{ApplicationClosed, ConnectionClosed};
    match error {
        // A tab that is closed gives no reason of ours.
        SessionError::WebTransportError(WebTransportError::Closed(0, _))
        | SessionError::ConnectionError(ApplicationClosed(_) | ConnectionClosed(_)) => {
            DisconnectReason::Left
        }
        SessionError::WebTransportError(WebTransportError::Closed(code, text)) => {
            close::decode(code.into(), text.as_bytes())
        }
        SessionError::ConnectionError(error) => connection::reason(error),
        other => DisconnectReason::Malformed(close::plain_line(&other.to_string())),
    }
}
