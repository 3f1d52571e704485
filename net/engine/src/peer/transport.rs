//! Where a peer gets its sockets, and what it takes from the operating system by default.

use crate::api::Settings;
use fyrox_naia_core::socket::{ClientSocket, ServerSocket, SocketError};
use fyrox_naia_io::quic::{Fingerprint, ServerKey};
#[cfg(not(target_arch = "wasm32"))]
use fyrox_naia_io::quic::{QuicClient, QuicServer};
use std::{net::SocketAddr, sync::LazyLock, time::Duration};
use web_time::Instant;

/// Opens a peer's sockets. It is asked again to rejoin and for host migration.
pub trait Transport: Send {
    /// Listens on `bind`, proving who it is with `key` if the transport can.
    fn listen(
        &mut self,
        bind: SocketAddr,
        key: &ServerKey,
        settings: &Settings,
    ) -> Result<Box<dyn ServerSocket>, SocketError>;

    /// Starts to connect, without blocking. With a `pin`, only the server with that key will do.
    fn connect(
        &mut self,
        address: &str,
        pin: Option<Fingerprint>,
        settings: &Settings,
    ) -> Result<Box<dyn ClientSocket>, SocketError>;
}

/// The default transport: encrypted QUIC datagrams on one UDP port. In a browser it joins over
/// WebTransport, and cannot listen.
#[derive(Clone, Copy, Debug, Default)]
pub struct Quic;

#[cfg(not(target_arch = "wasm32"))]
impl Transport for Quic {
    fn listen(
        &mut self,
        bind: SocketAddr,
        key: &ServerKey,
        settings: &Settings,
    ) -> Result<Box<dyn ServerSocket>, SocketError> {
        Ok(Box::new(QuicServer::bind(
            bind,
            key,
            &settings.limits,
            settings.conditions,
        )?))
    }

    fn connect(
        &mut self,
        address: &str,
        pin: Option<Fingerprint>,
        settings: &Settings,
    ) -> Result<Box<dyn ClientSocket>, SocketError> {
        Ok(Box::new(QuicClient::connect(
            address,
            pin,
            settings.conditions,
        )?))
    }
}

#[cfg(target_arch = "wasm32")]
impl Transport for Quic {
    fn listen(
        &mut self,
        _: SocketAddr,
        _: &ServerKey,
        _: &Settings,
    ) -> Result<Box<dyn ServerSocket>, SocketError> {
        Err(fyrox_naia_io::quic::cannot_serve())
    }

    fn connect(
        &mut self,
        address: &str,
        pin: Option<Fingerprint>,
        _: &Settings,
    ) -> Result<Box<dyn ClientSocket>, SocketError> {
        Ok(Box::new(crate::page::WebTransportClient::connect(
            address, pin,
        )))
    }
}

/// Real time, for [`TickTimes`](crate::TickTimes) only.
pub(super) fn uptime() -> Duration {
    static START: LazyLock<Instant> = LazyLock::new(Instant::now);
    START.elapsed()
}
