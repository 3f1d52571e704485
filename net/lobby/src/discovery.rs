//! The UDP port, which tells each member its public address. Without that, no path goes direct.

use crate::{
    Outcome,
    lobby::{HANDSHAKE_TIMEOUT, Lobby},
};
use fyrox_naia_io::{quic::ServerKey, rooms::lobby_end};
use iroh_relay::quic::ALPN_QUIC_ADDR_DISC;
use noq::{
    Endpoint, EndpointConfig, Incoming, ServerConfig, TokioRuntime, TransportConfig,
    crypto::rustls::QuicServerConfig,
};
use std::{error::Error, net::UdpSocket, sync::Arc};
use tokio::{
    sync::{OwnedSemaphorePermit, Semaphore},
    time::timeout,
};

/// Beyond these, a member must first prove its address, at the cost of a round trip. So forged
/// addresses hold no more places than this, and count against nobody.
const UNPROVEN_HANDSHAKES: usize = 64;

pub(crate) fn start(socket: UdpSocket, key: &ServerKey, lobby: Arc<Lobby>) -> Outcome {
    let endpoint = endpoint(socket, key).map_err(|error| format!("cannot use UDP: {error}"))?;
    tokio::spawn(accept(endpoint, lobby));
    Ok(())
}

fn endpoint(socket: UdpSocket, key: &ServerKey) -> Result<Endpoint, Box<dyn Error>> {
    let tls = QuicServerConfig::try_from(lobby_end::tls(key, &[ALPN_QUIC_ADDR_DISC])?)?;
    let mut transport = TransportConfig::default();
    transport
        .max_concurrent_uni_streams(0u32.into())
        .max_concurrent_bidi_streams(0u32.into())
        .datagram_receive_buffer_size(None)
        .mtu_discovery_config(None)
        .send_observed_address_reports(true);
    let mut config = ServerConfig::with_crypto(Arc::new(tls));
    config
        .transport_config(Arc::new(transport))
        .max_incoming(1024)
        .incoming_buffer_size(16 * 1024);
    let runtime = Arc::new(TokioRuntime);
    Ok(Endpoint::new(
        EndpointConfig::default(),
        Some(config),
        socket,
        runtime,
    )?)
}

async fn accept(endpoint: Endpoint, lobby: Arc<Lobby>) {
    let unproven = Arc::new(Semaphore::new(UNPROVEN_HANDSHAKES));
    while let Some(incoming) = endpoint.accept().await {
        if incoming.remote_address_validated() {
            tokio::spawn(serve(incoming, None, lobby.clone()));
        } else if let Ok(place) = unproven.clone().try_acquire_owned() {
            tokio::spawn(serve(incoming, Some(place), lobby.clone()));
        } else {
            let _ = incoming.retry();
        }
    }
}

/// QUIC itself reports the address, and reports again if a router changes it.
async fn serve(
    incoming: Incoming,
    unproven: Option<OwnedSemaphorePermit>,
    lobby: Arc<Lobby>,
) -> Option<()> {
    let from = incoming.remote_address();
    let permit = match unproven {
        Some(_) => None,
        None => Some(lobby.admit(from)?),
    };
    let handshake = timeout(HANDSHAKE_TIMEOUT, incoming.accept().ok()?);
    let connection = handshake.await.ok()?.ok()?;
    drop(unproven);
    let _permit = permit.or_else(|| lobby.admit(from))?;
    connection.closed().await;
    Some(())
}
