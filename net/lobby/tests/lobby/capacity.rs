//! What 2,000 connected hosts cost a lobby.
//!
//! So many whole members would take most of the machine. Each host here keeps a member's three connections,
//! and leaves out only iroh's occasional HTTPS probe.

use crate::{LOBBY, members::until, namespace::figure, process::Lobby};
use fyrox_naia_core::rooms::{
    RoomSecret,
    messages::{Answer, Edition, HEARTBEAT, Hold, Holding, Request},
};
use fyrox_naia_io::rooms::{LobbyAddress, Session, trust};
use iroh::{RelayUrl, SecretKey, dns::DnsResolver};
use iroh_relay::{
    client::ClientBuilder,
    protos::relay::{ClientToRelayMsg, RelayToClientMsg},
    quic::QuicClient,
    tls::default_provider,
};
use n0_future::{SinkExt, StreamExt};
use std::{thread, time::Duration};
use tokio::{runtime::Runtime, time::interval};

const HOSTS: u32 = 2000;
/// Longer than the relay's round of pings.
const IDLE: Duration = Duration::from_secs(30);

/// Returns once the host is connected, and leaves it running.
async fn start_host(lobby: &LobbyAddress, udp: &noq::Endpoint, number: u32) {
    let (key, tls) = (SecretKey::generate(), trust(lobby));
    let tls = tls.client_config(default_provider()).unwrap();
    let url: RelayUrl = format!("https://{}", lobby.place()).parse().unwrap();
    let resolver = DnsResolver::builder().disable_fallback().build();
    let relay = ClientBuilder::new(url, key.clone(), resolver).tls_client_config(tls.clone());
    let mut relay = relay.connect().await.unwrap();
    let discovery = QuicClient::new(udp.clone(), tls);
    let discovery = discovery.create_conn(lobby.place().parse().unwrap(), &lobby.host);
    let discovery = discovery.await.unwrap();
    let mut session = Session::open(lobby, &key).await.unwrap();
    let hold = Request::Hold(Hold {
        edition: Edition::default(),
        secret: RoomSecret(u128::from(number).to_le_bytes()),
        holding: Holding {
            name: format!("Host {number}"),
            capacity: Some(4),
            ..Holding::default()
        },
    });
    tokio::spawn(async move {
        let (_discovery, mut beats) = (discovery, interval(HEARTBEAT));
        loop {
            tokio::select! {
                _ = beats.tick() => if !matches!(session.ask(&hold).await, Ok(Answer::Held(..))) {
                    return;
                },
                Some(Ok(RelayToClientMsg::Ping(data))) = relay.next() => {
                    let _ = relay.send(ClientToRelayMsg::Pong(data)).await;
                }
            }
        }
    });
}

pub(crate) fn two_thousand_hosts() {
    rlimit::increase_nofile_limit(u64::MAX).unwrap();
    let (lobby, runtime) = (Lobby::start(LOBBY, ""), Runtime::new().unwrap());
    runtime.block_on(async {
        let address = lobby.link.parse().unwrap();
        let udp = noq::Endpoint::client("127.0.0.1:0".parse().unwrap()).unwrap();
        for number in 0..HOSTS {
            start_host(&address, &udp, number).await;
        }
    });
    until(|| (lobby.metric("rooms") == u64::from(HOSTS)).then_some(()));
    let before = lobby.cpu_seconds();
    thread::sleep(IDLE);
    let share = (lobby.cpu_seconds() - before) / IDLE.as_secs_f64();
    let held = [lobby.metric("rooms"), lobby.metric("connections")];
    assert_eq!(held, [HOSTS, 3 * HOSTS].map(u64::from));
    figure("lobby_mb_2000_hosts", lobby.peak_megabytes(), "MB");
    figure("lobby_core_percent_2000_hosts", 100.0 * share, "%");
}
