//! iroh, set up for a game, and so that it contacts nobody but the lobby and the room's members.

use crate::{
    quic::{
        congestion::GameCongestion,
        settings::{PinCheck, RECEIVE_BUFFER_BYTES, SEND_BUFFER_BYTES},
    },
    rooms::LobbyAddress,
};
use fyrox_naia_core::rooms::MemberKey;
use iroh::{
    Endpoint, EndpointAddr, NetReportConfig, PublicKey, RelayConfig, RelayMode, RelayUrl,
    SecretKey, Watcher,
    dns::DnsResolver,
    endpoint::{AckFrequencyConfig, Connection, PortmapperConfig, QuicTransportConfig, presets},
};
use iroh_relay::{RelayQuicConfig, tls::CaTlsConfig};
use std::{
    error::Error,
    net::{Ipv4Addr, SocketAddr},
    sync::Arc,
    time::Duration,
};

/// For playing. It never changes: versions are compared above QUIC.
pub(super) const GAME: &[u8] = b"fyrox-naia";
/// For a connection that only keeps a path open.
pub(super) const TOUCH: &[u8] = b"fyrox-naia-touch";

/// iroh's packets have three more bytes of header than quinn's, and must carry `MAX_DATAGRAM` too.
const PACKET_BYTES: u16 = 1203;
/// The least that QUIC waits before it gives a silent peer up by itself.
const LEAST_IDLE_TIME: Duration = Duration::from_secs(30);

pub(super) type Failure = Box<dyn Error + Send + Sync>;

/// A member's one endpoint, which both dials and accepts.
#[derive(Clone)]
pub(super) struct RoomEndpoint {
    pub(super) iroh: Endpoint,
    relay: RelayConfig,
}

impl RoomEndpoint {
    pub(super) async fn bind(
        lobby: &LobbyAddress,
        key: SecretKey,
        timeout: Duration,
    ) -> Result<Self, Failure> {
        let url: RelayUrl = format!("https://{}", lobby.place()).parse()?;
        let relay = RelayConfig::new(url, Some(RelayQuicConfig::new(lobby.port)));
        let mut probes = NetReportConfig::minimal();
        // Without these, a peer whose UDP is blocked never settles on the relay.
        probes.https_probes = true;
        // The fallback would ask public resolvers.
        let mut resolver = DnsResolver::builder().disable_fallback();
        if lobby.ip().is_none() {
            resolver = resolver.with_system_defaults();
        }
        let mut builder = Endpoint::builder(presets::Minimal)
            .secret_key(key)
            .alpns(vec![GAME.to_vec(), TOUCH.to_vec()])
            .relay_mode(RelayMode::Custom(relay.clone().into()))
            .ca_tls_config(trust(lobby))
            .portmapper_config(PortmapperConfig::Disabled)
            .dns_resolver(resolver.build())
            .net_report_config(probes)
            .transport_config(transport(timeout)?);
        // All who reach a lobby on loopback are on this machine.
        let is_local = lobby.host.eq_ignore_ascii_case("localhost");
        let loopback = lobby.ip().filter(|ip| ip.is_loopback());
        if let Some(ip) = loopback.or(is_local.then_some(Ipv4Addr::LOCALHOST.into())) {
            builder = (builder.clear_ip_transports()).bind_addr(SocketAddr::new(ip, 0))?;
        }
        let iroh = builder.bind().await?;
        Ok(Self { iroh, relay })
    }

    /// Whether others can reach it through the relay.
    pub(super) fn is_online(&self) -> bool {
        let relays = self.iroh.home_relay_status().get();
        relays.iter().any(|relay| relay.is_connected())
    }

    /// Makes iroh probe the relay now. After a failure it would wait for over 20 s.
    pub(super) async fn look_for_relay(&self) {
        let (url, config) = (self.relay.url.clone(), Arc::new(self.relay.clone()));
        self.iroh.insert_relay(url, config).await;
    }

    pub(super) async fn connect(
        &self,
        member: MemberKey,
        protocol: &[u8],
    ) -> Result<Connection, Failure> {
        let address = EndpointAddr::new(PublicKey::from_bytes(&member.0)?);
        let address = address.with_relay_url(self.relay.url.clone());
        Ok(self.iroh.connect(address, protocol).await?)
    }
}

/// Takes this lobby's certificate, and no other.
pub fn trust(lobby: &LobbyAddress) -> CaTlsConfig {
    let pin = Arc::new(PinCheck::new(Some(lobby.fingerprint)));
    CaTlsConfig::custom_server_cert_verifier(Arc::new(move |_| Ok(pin.clone())))
}

fn transport(timeout: Duration) -> Result<QuicTransportConfig, Failure> {
    let mut acks = AckFrequencyConfig::default();
    // With a longer delay, iroh renegotiates it without end once a second path opens.
    acks.ack_eliciting_threshold(32u32.into())
        .max_ack_delay(Some(Duration::from_millis(25)))
        .reordering_threshold(0u32.into());
    let idle_time = timeout.saturating_mul(2).max(LEAST_IDLE_TIME);
    Ok(QuicTransportConfig::builder()
        .max_concurrent_bidi_streams(0u32.into())
        // For the ticket.
        .max_concurrent_uni_streams(1u32.into())
        .stream_receive_window(1024u32.into())
        .max_idle_timeout(idle_time.try_into().ok())
        // Discovery starts over whenever a path opens.
        .mtu_discovery_config(None)
        .initial_mtu(PACKET_BYTES)
        .min_mtu(PACKET_BYTES)
        .initial_rtt(Duration::from_millis(100))
        .packet_threshold(64)
        .time_threshold(1.5)
        .ack_frequency_config(Some(acks))
        // A dead direct path must give way to the relay well before a player times out.
        .default_path_max_idle_timeout(Duration::from_secs(2))
        .default_path_keep_alive_interval(Duration::from_millis(500))
        .datagram_send_buffer_size(SEND_BUFFER_BYTES)
        .datagram_receive_buffer_size(Some(RECEIVE_BUFFER_BYTES))
        .congestion_controller_factory(Arc::new(GameCongestion))
        .build())
}
