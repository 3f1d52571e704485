//! quinn and rustls, set up for small, frequent datagrams.

use super::{
    congestion::GameCongestion,
    key::{ServerKey, fingerprint_of, provider},
    udp::ShapedSocket,
};
use crate::{fingerprint::Fingerprint, network_thread::setup_error};
use fyrox_naia_core::socket::SocketError;
use quinn::{
    AckFrequencyConfig, Endpoint, EndpointConfig, TokioRuntime, TransportConfig,
    crypto::rustls::{QuicClientConfig, QuicServerConfig},
};
use quinn_proto::RandomConnectionIdGenerator;
use rustls::{
    CertificateError, DigitallySignedStruct, SignatureScheme,
    client::danger::{HandshakeSignatureValid, ServerCertVerified, ServerCertVerifier},
    crypto::{WebPkiSupportedAlgorithms, verify_tls13_signature},
    pki_types::{CertificateDer, ServerName, UnixTime},
    server::{ClientHello, ResolvesServerCert},
    sign::{CertifiedKey, SingleCertAndKey},
    version::TLS13,
};
use std::{
    io,
    sync::{Arc, OnceLock},
    time::Duration,
};

/// Never changes: versions are compared above QUIC, where a mismatch can be explained.
const ALPN: &[u8] = b"fyrox-naia";
/// Room for the largest update. `connection::is_backed_up` keeps a queue from growing this long.
pub(crate) const SEND_BUFFER_BYTES: usize = 4 * 1024 * 1024;
pub(crate) const RECEIVE_BUFFER_BYTES: usize = 512 * 1024;
/// What a peer may send on the streams that HTTP/3 needs, before it is read.
const STREAM_WINDOW_BYTES: u32 = 16 * 1024;
/// Room for a whole datagram beside the longest connection id, which the browser chooses.
const BROWSER_PACKET_BYTES: u16 = 1216;

fn transport() -> TransportConfig {
    // Datagrams are never resent, so acknowledgements can be as rare as quinn allows: one in each
    // round trip or 25 ms.
    let mut acks = AckFrequencyConfig::default();
    acks.ack_eliciting_threshold(32u32.into())
        .max_ack_delay(Some(Duration::from_millis(250)))
        .reordering_threshold(0u32.into());
    let mut config = TransportConfig::default();
    config
        .max_concurrent_bidi_streams(0u32.into())
        .max_concurrent_uni_streams(0u32.into())
        // The link times peers out, to its own setting.
        .max_idle_timeout(None)
        .mtu_discovery_config(None)
        // A lost first packet is repeated after three times this.
        .initial_rtt(Duration::from_millis(50))
        // Reordering is not loss.
        .packet_threshold(64)
        .time_threshold(1.5)
        .ack_frequency_config(Some(acks))
        .datagram_send_buffer_size(SEND_BUFFER_BYTES)
        .datagram_receive_buffer_size(Some(RECEIVE_BUFFER_BYTES))
        .congestion_controller_factory(Arc::new(GameCongestion));
    config
}

/// Must be called inside the network thread's context.
pub(super) fn server_endpoint(
    socket: Arc<ShapedSocket>,
    key: &ServerKey,
) -> Result<Endpoint, SocketError> {
    let mut config = EndpointConfig::new(Arc::new(key.reset_key(socket.address)));
    config
        // Every packet carries its receiver's id.
        .cid_generator(|| Box::new(RandomConnectionIdGenerator::new(4)))
        // After a restart every client needs one. A reset is smaller than the packet that it answers.
        .min_reset_interval(Duration::from_millis(1));
    Endpoint::new_with_abstract_socket(config, Some(server(key)?), socket, Arc::new(TokioRuntime))
        .map_err(setup_error)
}

/// Must be called inside the network thread's context.
pub(super) fn client_endpoint(socket: Arc<ShapedSocket>) -> io::Result<Endpoint> {
    let mut config = EndpointConfig::default();
    // With one connection, it needs no id.
    config.cid_generator(|| Box::new(RandomConnectionIdGenerator::new(0)));
    Endpoint::new_with_abstract_socket(config, None, socket, Arc::new(TokioRuntime))
}

/// TLS 1.3 for these protocols, with no resumption.
pub(crate) fn tls_server(
    key: &ServerKey,
    protocols: &[&[u8]],
) -> Result<rustls::ServerConfig, SocketError> {
    let certificate = SingleCertAndKey::from(key.certified.clone());
    tls_server_with(Arc::new(certificate), protocols)
}

pub(crate) fn tls_server_with(
    certificates: Arc<dyn ResolvesServerCert>,
    protocols: &[&[u8]],
) -> Result<rustls::ServerConfig, SocketError> {
    let mut tls = rustls::ServerConfig::builder_with_provider(Arc::new(provider()))
        .with_protocol_versions(&[&TLS13])
        .map_err(setup_error)?
        .with_no_client_auth()
        .with_cert_resolver(certificates);
    tls.alpn_protocols = protocols.iter().map(|name| name.to_vec()).collect();
    tls.send_tls13_tickets = 0;
    Ok(tls)
}

pub(crate) fn tls_client(
    pin: Arc<PinCheck>,
    protocol: &[u8],
) -> Result<rustls::ClientConfig, SocketError> {
    let mut tls = rustls::ClientConfig::builder_with_provider(Arc::new(provider()))
        .with_protocol_versions(&[&TLS13])
        .map_err(setup_error)?
        .dangerous()
        .with_custom_certificate_verifier(pin)
        .with_no_client_auth();
    tls.alpn_protocols = vec![protocol.to_vec()];
    tls.resumption = rustls::client::Resumption::disabled();
    Ok(tls)
}

fn server(key: &ServerKey) -> Result<quinn::ServerConfig, SocketError> {
    let mut transport = transport();
    let tls = match key.for_browsers.clone() {
        None => tls_server(key, &[ALPN])?,
        Some(browsers) => {
            // A browser gives up during the handshake unless HTTP/3's streams are allowed from the start.
            transport
                .initial_mtu(BROWSER_PACKET_BYTES)
                .min_mtu(BROWSER_PACKET_BYTES)
                .max_concurrent_uni_streams(3u32.into())
                .max_concurrent_bidi_streams(1u32.into())
                .stream_receive_window(STREAM_WINDOW_BYTES.into())
                .receive_window((4 * STREAM_WINDOW_BYTES).into());
            let native = key.certified.clone();
            let certificates = Arc::new(ByProtocol { native, browsers });
            tls_server_with(certificates, &[ALPN, web_transport_quinn::ALPN.as_bytes()])?
        }
    };
    let tls = QuicServerConfig::try_from(tls).map_err(setup_error)?;
    let mut config = quinn::ServerConfig::with_crypto(Arc::new(tls));
    config
        .transport_config(Arc::new(transport))
        .max_incoming(1024)
        .incoming_buffer_size(16 * 1024);
    Ok(config)
}

/// Native clients pin a lasting certificate, which browsers would refuse.
#[derive(Debug)]
struct ByProtocol {
    native: Arc<CertifiedKey>,
    browsers: Arc<dyn ResolvesServerCert>,
}

impl ResolvesServerCert for ByProtocol {
    fn resolve(&self, hello: ClientHello<'_>) -> Option<Arc<CertifiedKey>> {
        if hello.alpn()?.any(|protocol| protocol == ALPN) {
            return Some(self.native.clone());
        }
        self.browsers.resolve(hello)
    }
}

pub(super) fn client(pin: Arc<PinCheck>) -> Result<quinn::ClientConfig, SocketError> {
    let tls = QuicClientConfig::try_from(tls_client(pin, ALPN)?).map_err(setup_error)?;
    let mut config = quinn::ClientConfig::new(Arc::new(tls));
    config.transport_config(Arc::new(transport()));
    Ok(config)
}

/// Accepts the pinned certificate, or any if there is no pin. The server must always prove that it
/// has the certificate's key.
#[derive(Debug)]
pub(crate) struct PinCheck {
    pin: Option<Fingerprint>,
    algorithms: WebPkiSupportedAlgorithms,
    /// Why a certificate was refused, in words for the player.
    pub(crate) refusal: OnceLock<String>,
}

impl PinCheck {
    pub(crate) fn new(pin: Option<Fingerprint>) -> Self {
        Self {
            pin,
            algorithms: provider().signature_verification_algorithms,
            refusal: OnceLock::new(),
        }
    }
}

impl ServerCertVerifier for PinCheck {
    fn verify_server_cert(
        &self,
        certificate: &CertificateDer<'_>,
        _intermediates: &[CertificateDer<'_>],
        _name: &ServerName<'_>,
        _ocsp: &[u8],
        _now: UnixTime,
    ) -> Result<ServerCertVerified, rustls::Error> {
        let found = fingerprint_of(certificate);
        match self.pin {
            Some(pin) if pin != found => {
                let _ = self.refusal.set(format!(
                    "the server's fingerprint is {found}, not the pinned {pin}"
                ));
                Err(CertificateError::ApplicationVerificationFailure.into())
            }
            _ => Ok(ServerCertVerified::assertion()),
        }
    }

    fn verify_tls12_signature(
        &self,
        _: &[u8],
        _: &CertificateDer<'_>,
        _: &DigitallySignedStruct,
    ) -> Result<HandshakeSignatureValid, rustls::Error> {
        Err(rustls::PeerIncompatible::Tls13RequiredForQuic.into())
    }

    fn verify_tls13_signature(
        &self,
        message: &[u8],
        certificate: &CertificateDer<'_>,
        signature: &DigitallySignedStruct,
    ) -> Result<HandshakeSignatureValid, rustls::Error> {
        verify_tls13_signature(message, certificate, signature, &self.algorithms)
    }

    fn supported_verify_schemes(&self) -> Vec<SignatureScheme> {
        self.algorithms.supported_schemes()
    }
}
