//! What a lobby needs to talk to members.

pub use super::frames::{read, write};

use super::frames::challenge;
use crate::quic::{ServerKey, settings};
use fyrox_naia_core::{
    rooms::{
        LobbyId, LobbyKey, MemberKey,
        messages::{self, Hello, MOST_REQUEST_BYTES},
    },
    socket::SocketError,
};
use iroh::{PublicKey, Signature};
use std::io;
use tokio::net::TcpStream;
use tokio_rustls::server::TlsStream;

/// TLS with the lobby's certificate, for these protocols.
pub fn tls(key: &ServerKey, protocols: &[&[u8]]) -> Result<rustls::ServerConfig, SocketError> {
    settings::tls_server(key, protocols)
}

/// What the lobby with this certificate makes its codes with.
pub fn lobby_key(key: &ServerKey) -> LobbyKey {
    let secret = key.derive("fyrox-naia invite codes");
    LobbyKey::new(LobbyId(key.fingerprint().0), secret.as_ref())
}

/// Reads a member's first message. A key that is not proved is an error of the kind `InvalidData`.
pub async fn greet(stream: &mut TlsStream<TcpStream>) -> io::Result<MemberKey> {
    let message = read(stream, MOST_REQUEST_BYTES).await?;
    let challenge = challenge(stream.get_ref().1)?;
    let is_proved = |hello: &Hello| {
        let signature = Signature::from_bytes(&hello.signature);
        PublicKey::from_bytes(&hello.key.0)
            .is_ok_and(|it| it.verify(&challenge, &signature).is_ok())
    };
    let hello = messages::decode(&message).ok().filter(is_proved);
    Ok(hello.ok_or(io::ErrorKind::InvalidData)?.key)
}
