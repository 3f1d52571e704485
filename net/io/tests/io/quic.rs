//! The link over real QUIC on loopback.

use crate::rig::{BAD, Rig, SECOND, loopback};
use fyrox_naia_core::{
    DisconnectReason::*,
    Limits,
    link::{LinkClient, LinkConfig, MAX_PAYLOAD, MAX_SERVER_PAYLOAD},
    socket::{Conditions, SocketError},
};
use fyrox_naia_io::quic::{QuicClient, QuicServer, ServerKey};
use std::{
    collections::BTreeSet,
    net::{SocketAddr, UdpSocket},
    sync::Mutex,
};

/// 200 handshakes at once keep the process's one network thread busy, which would look like loss.
static NETWORK_THREAD: Mutex<()> = Mutex::new(());

fn server_on(address: SocketAddr) -> Rig {
    Rig::quic(
        address,
        &ServerKey::generate().unwrap(),
        LinkConfig::default(),
    )
}

fn join_by(rig: &mut Rig, host: &str) -> SocketAddr {
    let address = format!("{host}:{}", rig.address().port());
    let index = rig.add_on(
        Box::new(QuicClient::connect(&address, None, Conditions::CLEAN).unwrap()),
        None,
    );
    rig.outcome(index).unwrap();
    let local = rig.players[index].link.local_addr();
    assert_eq!(rig.server.peer_addr(*rig.peers.last().unwrap()), local);
    local.unwrap()
}

#[test]
fn joins_from_loopback_by_address_or_name() {
    let mut rig = server_on(loopback());
    for host in ["127.0.0.1", "localhost"] {
        assert_eq!(join_by(&mut rig, host).ip(), loopback().ip());
    }
    println!("two joins in {:?}", rig.now);
}

#[test]
fn carries_100_kb_a_second_at_10_percent_loss() {
    const PACKETS_PER_SECOND: f32 = 100_000.0 / MAX_PAYLOAD as f32;
    let _alone = NETWORK_THREAD.lock();
    let mut rig = server_on(loopback());
    let peer = rig.join(BAD);
    let (start, mut sent) = (rig.now, 0u32);
    rig.until(|rig| {
        let due = ((rig.now - start).as_secs_f32() * PACKETS_PER_SECOND) as u32;
        // Capped, so that a busy machine slows the test instead of flooding the link.
        for _ in 0..due.saturating_sub(sent).min(20) {
            let mut packet = [0; MAX_PAYLOAD];
            packet[..4].copy_from_slice(&sent.to_be_bytes());
            rig.server.send(peer, &packet);
            sent += 1;
        }
        sent > 1500
    });
    // A starved sender would have dropped its oldest datagrams by the time that this arrives.
    rig.until(|rig| {
        rig.server.send(peer, b"end");
        rig.players[0].packets.iter().any(|packet| packet == b"end")
    });
    let arrived: BTreeSet<_> = rig.players[0].packets.iter().collect();
    let share = arrived.len() as f32 / sent as f32;
    println!("{share} arrived");
    assert!((0.84..0.95).contains(&share), "{share}");
}

#[test]
fn a_burst_over_the_send_queues_limit_keeps_its_first_packets() {
    let mut rig = server_on(loopback());
    let peer = rig.join(Conditions::CLEAN);
    (0..100).for_each(|number| rig.server.send(peer, &[number; MAX_SERVER_PAYLOAD]));
    rig.until(|rig| !rig.players[0].packets.is_empty());
    assert_eq!(rig.players[0].packets[0][0], 0);
}

#[test]
fn a_client_that_is_dropped_has_left() {
    for conditions in [Conditions::CLEAN, Conditions::CLEAN.with_latency_ms(100)] {
        let mut rig = server_on(loopback());
        rig.join(conditions);
        rig.players[0].link.send(b"bye");
        rig.players[0].link.flush(rig.now);
        rig.players.clear();
        rig.until(|rig| !rig.gone.is_empty());
        assert_eq!((rig.packets, rig.gone), (vec![b"bye".to_vec()], vec![Left]));
    }
}

#[test]
fn a_server_that_is_dropped_says_so_and_frees_its_port() {
    let mut rig = server_on(loopback());
    rig.join(Conditions::CLEAN);
    let (address, players) = (rig.address(), std::mem::take(&mut rig.players));
    drop(rig);
    let mut rig = server_on(address);
    rig.players = players;
    assert_eq!(rig.end_of(0), ServerClosed);
}

#[test]
fn a_long_reason_arrives_cut_to_fit() {
    let mut rig = server_on(loopback());
    let peer = rig.join(Conditions::CLEAN);
    rig.server.disconnect(peer, Kicked("é".repeat(5000)));
    assert_eq!(rig.end_of(0), Kicked("é".repeat(450)));
}

#[test]
fn a_silent_peer_times_out() {
    let config = LinkConfig {
        timeout: SECOND * 2,
        ..LinkConfig::default()
    };
    let mut rig = Rig::quic(loopback(), &ServerKey::generate().unwrap(), config);
    rig.join(Conditions::CLEAN);
    let _hung = rig.players.pop();
    rig.until(|rig| !rig.gone.is_empty());
    assert_eq!(rig.gone, [TimedOut]);
}

#[test]
fn a_port_that_never_answers_is_unreachable() {
    let deaf = UdpSocket::bind(loopback()).unwrap();
    let socket = QuicClient::connect(
        &deaf.local_addr().unwrap().to_string(),
        None,
        Conditions::CLEAN,
    );
    let mut rig = Rig::memory(LinkConfig::default());
    rig.add_link(LinkClient::new(
        Box::new(socket.unwrap()),
        Vec::new(),
        None,
        SECOND * 10,
        rig.now,
    ));
    assert!(matches!(rig.end_of(0), Unreachable(_)));
}

#[test]
fn a_port_in_use_is_named() {
    let taken = UdpSocket::bind(loopback()).unwrap();
    let (address, key) = (taken.local_addr().unwrap(), ServerKey::generate().unwrap());
    let error = QuicServer::bind(address, &key, &Limits::default(), Conditions::CLEAN).unwrap_err();
    assert!(
        matches!(error, SocketError::PortInUse(named) if named == address),
        "{error}"
    );
}

#[test]
fn one_process_holds_200_clients() {
    let _alone = NETWORK_THREAD.lock();
    let mut rig = server_on(loopback());
    (0..200).for_each(|_| _ = rig.add(Conditions::CLEAN));
    (0..200).for_each(|index| rig.outcome(index).unwrap());
    println!("joined in {:?}", rig.now);
    rig.players.clear();
    rig.until(|rig| rig.gone.len() == 200);
    assert!(rig.gone.iter().all(|reason| *reason == Left));
}
