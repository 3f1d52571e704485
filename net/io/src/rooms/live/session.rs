//! A connection to one lobby's directory.

use super::frames;
use crate::{
    quic::{
        key::SERVER_NAME,
        settings::{PinCheck, tls_client},
    },
    rooms::LobbyAddress,
};
use fyrox_naia_core::rooms::{
    MemberKey,
    messages::{self, Answer, Hello, MOST_ANSWER_BYTES, PROTOCOL, Request},
};
use iroh::SecretKey;
use rustls::pki_types::ServerName;
use std::{io, sync::Arc};
use tokio::net::TcpStream;
use tokio_rustls::{TlsConnector, client::TlsStream};

/// A connection to one lobby's directory. It has no time limits of its own.
pub struct Session(TlsStream<TcpStream>);

impl Session {
    /// Connects, checks the lobby's fingerprint, and proves `key`.
    pub async fn open(lobby: &LobbyAddress, key: &SecretKey) -> io::Result<Self> {
        let tcp = TcpStream::connect((lobby.host.as_str(), lobby.port)).await?;
        tcp.set_nodelay(true)?;
        let pin = Arc::new(PinCheck::new(Some(lobby.fingerprint)));
        let config = tls_client(pin.clone(), PROTOCOL).map_err(io::Error::other)?;
        let name = ServerName::try_from(SERVER_NAME).map_err(io::Error::other)?;
        let opened = TlsConnector::from(Arc::new(config))
            .connect(name, tcp)
            .await;
        let mut stream = opened.map_err(|error| match pin.refusal.get() {
            Some(_) => io::Error::other("it has another key than the link says"),
            None => error,
        })?;
        let hello = Hello {
            key: MemberKey(*key.public().as_bytes()),
            signature: key.sign(&frames::challenge(stream.get_ref().1)?).to_bytes(),
        };
        frames::write(&mut stream, &messages::encode(&hello)).await?;
        Ok(Self(stream))
    }

    /// After an error, or if this is cancelled, the session is of no more use.
    pub async fn ask(&mut self, request: &Request) -> io::Result<Answer> {
        frames::write(&mut self.0, &messages::encode(request)).await?;
        let answer = frames::read(&mut self.0, MOST_ANSWER_BYTES).await?;
        Answer::decode(&answer).map_err(io::Error::other)
    }
}
