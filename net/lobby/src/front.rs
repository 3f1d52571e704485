//! The TCP port. TLS says whether a connection is for the directory or for the relay.

use crate::{
    Outcome,
    connections::Permit,
    lobby::{HANDSHAKE_TIMEOUT, Lobby},
    relay::Relay,
};
use fyrox_naia_core::rooms::{
    Cause, Visitor,
    messages::{self, LONGEST_SILENCE, MOST_REQUEST_BYTES, PROTOCOL},
};
use fyrox_naia_io::{quic::ServerKey, rooms::lobby_end};
use std::{io, net::SocketAddr, sync::Arc, time::Duration};
use tokio::{
    net::{TcpListener, TcpStream},
    time::{sleep, timeout},
};
use tokio_rustls::{TlsAcceptor, server::TlsStream};

struct Front {
    tls: TlsAcceptor,
    lobby: Arc<Lobby>,
    relay: Arc<Relay>,
}

pub(crate) fn start(
    listener: std::net::TcpListener,
    key: &ServerKey,
    lobby: Arc<Lobby>,
    relay: Arc<Relay>,
) -> Outcome {
    let listener = TcpListener::from_std(listener).map_err(|error| error.to_string())?;
    let tls = lobby_end::tls(key, &[PROTOCOL, b"http/1.1"]).map_err(|error| error.to_string())?;
    let tls = TlsAcceptor::from(Arc::new(tls));
    tokio::spawn(Arc::new(Front { tls, lobby, relay }).accept(listener));
    Ok(())
}

impl Front {
    async fn accept(self: Arc<Self>, listener: TcpListener) {
        loop {
            let Ok((stream, from)) = listener.accept().await else {
                // Out of file descriptors, most likely.
                sleep(Duration::from_millis(100)).await;
                continue;
            };
            // One too many is closed before it has cost a signature.
            if let Some(permit) = self.lobby.admit(from) {
                tokio::spawn(self.clone().serve(stream, from, permit));
            }
        }
    }

    async fn serve(self: Arc<Self>, stream: TcpStream, from: SocketAddr, permit: Permit) {
        let _ = stream.set_nodelay(true);
        let Ok(Ok(stream)) = timeout(HANDSHAKE_TIMEOUT, self.tls.accept(stream)).await else {
            return;
        };
        if stream.get_ref().1.alpn_protocol() != Some(PROTOCOL) {
            // Boxed, so that the directory's lasting connections do not carry its size.
            return Box::pin(self.relay.serve(stream, permit)).await;
        }
        if let Err(error) = self.visit(stream, from).await
            && error.kind() == io::ErrorKind::InvalidData
        {
            self.lobby.count(Cause::Malformed);
        }
    }

    async fn visit(&self, mut stream: TlsStream<TcpStream>, from: SocketAddr) -> io::Result<()> {
        let key = timeout(LONGEST_SILENCE, lobby_end::greet(&mut stream)).await??;
        let mut visitor = self.lobby.directory().visitor(key, from);
        let error = loop {
            let exchange = timeout(LONGEST_SILENCE, self.answer(&mut stream, &mut visitor));
            if let Err(error) = exchange.await.unwrap_or_else(|silent| Err(silent.into())) {
                break error;
            }
        };
        self.lobby.directory().leave(&mut visitor, self.lobby.now());
        Err(error)
    }

    async fn answer(
        &self,
        stream: &mut TlsStream<TcpStream>,
        visitor: &mut Visitor,
    ) -> io::Result<()> {
        let request = lobby_end::read(stream, MOST_REQUEST_BYTES).await?;
        let answer = (self.lobby.directory()).answer(visitor, &request, self.lobby.now());
        lobby_end::write(stream, &messages::encode(&answer)).await?;
        // A member that does not slow down would get refusals as fast as it could ask.
        match visitor.is_flooding(self.lobby.limits(), self.lobby.now()) {
            true => Err(io::ErrorKind::QuotaExceeded.into()),
            false => Ok(()),
        }
    }
}
