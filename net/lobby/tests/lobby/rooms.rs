//! Members that find each other through a lobby.

use crate::{
    LOBBY,
    members::{Host, NOW, closed, member, opened, until},
    process::Lobby,
};
use fyrox_naia_core::{
    DisconnectReason,
    rooms::{NOT_HOSTING, QuickMatch, RoomError, RoomFilter},
    socket::{MAX_DATAGRAM, SocketEvent},
};
use std::process::Command;

pub(crate) fn guest_reaches_its_host_with_whole_datagrams() {
    let lobby = Lobby::start(LOBBY, "");
    let mut host = Host::start(member(&lobby.link));
    let mut guest = host.admit(&lobby.link);
    assert!(host.socket.peer_addr(guest.id).unwrap().ip().is_loopback());
    until(|| (!guest.socket.is_relayed() && !host.socket.is_relayed(guest.id)).then_some(()));

    let longest = vec![7; MAX_DATAGRAM];
    let arrival = SocketEvent::Datagram(longest.clone());
    guest.socket.send(&longest, NOW);
    assert_eq!(until(|| host.socket.poll(NOW)), (guest.id, arrival.clone()));
    let reason = DisconnectReason::Kicked("rude".to_owned());
    host.socket.send(guest.id, &longest, NOW);
    host.socket.close(guest.id, &reason, NOW);
    assert_eq!(until(|| guest.socket.poll(NOW)), arrival);
    assert_eq!(closed(&mut *guest.socket), reason);
}

pub(crate) fn key_alone_lets_nobody_in() {
    let lobby = Lobby::start(LOBBY, "");
    let mut host = Host::start(member(&lobby.link));
    let guest = host.admit(&lobby.link);
    let mut stranger = member(&lobby.link);
    stranger.enter(guest.member.standing().pass.unwrap());
    let refusal = closed(&mut *stranger.dial(host.member.key()));
    assert!(refusal.to_string().contains("ticket"), "{refusal}");
    assert_eq!((host.socket.poll(NOW), host.socket.refused()), (None, 1));
    let refusal = closed(&mut *host.member.dial(guest.member.key()));
    assert_eq!(
        refusal,
        DisconnectReason::Unreachable(NOT_HOSTING.to_owned())
    );
}

pub(crate) fn rooms_come_back_after_a_restart() {
    let mut lobby = Lobby::start(LOBBY, "--limit guesses_per_minute=100000");
    let mut host = Host::start(member(&lobby.link));
    let code = host.code();
    lobby.kill();
    let problem = until(|| host.member.standing().problem);
    assert!(matches!(problem, RoomError::LobbyUnreachable(_)));
    lobby.restart();
    until(|| host.member.standing().problem.is_none().then_some(()));
    let guest = host.admit(&lobby.link);
    assert_eq!(guest.member.standing().pass.unwrap().code, code);
}

pub(crate) fn lobby_that_is_dead_or_an_impostor_is_unreachable() {
    let mut lobby = Lobby::start(LOBBY, "");
    let refusal = |link: &str| {
        let mut member = member(link);
        let mut socket = member.dial_room("22222222".parse().unwrap());
        opened(&mut *socket).unwrap_err().to_string()
    };
    assert!(refusal(&lobby.link).starts_with("no such room"));
    let impostor = refusal(&format!("{}@{}", "0".repeat(64), lobby.address));
    assert!(impostor.starts_with("lobby unreachable") && impostor.contains("another key"));
    lobby.kill();
    let dead = refusal(&lobby.link);
    assert!(dead.starts_with("lobby unreachable") && dead.contains(&lobby.address));
}

pub(crate) fn several_lobbies_serve_one_game() {
    let mut dead = Lobby::start(LOBBY, "");
    dead.kill();
    let [small, large] = ["--limit rooms=1", ""].map(|limits| Lobby::start(LOBBY, limits));
    let link = [&dead, &small, &large].map(|it| &*it.link).join(",");
    let mut hosts = [0; 2].map(|_| {
        let host = Host::start(member(&link));
        host.code();
        host
    });
    assert_eq!([small.metric("rooms"), large.metric("rooms")], [1, 1]);
    let codes = hosts.each_ref().map(Host::code);
    hosts.iter_mut().for_each(|host| drop(host.admit(&link)));

    let mut browser = member(&link);
    browser.browse(&RoomFilter::default());
    // The list grows as each lobby answers.
    let rooms = until(|| browser.rooms()?.ok().filter(|rooms| rooms.len() > 1));
    assert_eq!(Vec::from_iter(rooms.iter().map(|room| room.code)), codes);

    let quick = |avoid: &[_]| {
        let mut seeker = member(&link);
        seeker.seek("arena", &RoomFilter::default(), avoid);
        until(|| seeker.take_found()).unwrap()
    };
    assert_eq!(quick(&codes[..1]), QuickMatch::Join(codes[1]));
    assert_eq!(quick(&codes[1..]), QuickMatch::Join(codes[0]));
    assert_eq!(quick(&codes), QuickMatch::Host);
}

pub(crate) fn relayed_bytes_are_limited() {
    let limits =
        "--limit relayed_bytes_per_second=20000 --limit total_relayed_bytes_per_second=10000";
    let lobby = Lobby::start(LOBBY, limits);
    let port = lobby.address.rsplit(':').next().unwrap();
    let only_to_lobby = format!(
        "table ip wall {{ chain in {{ type filter hook input priority 0; udp sport != {port} udp dport != {port} drop; }}; }}"
    );
    assert!(
        Command::new("nft")
            .arg(only_to_lobby)
            .status()
            .unwrap()
            .success()
    );
    let mut host = Host::start(member(&lobby.link));
    let mut guest = host.admit(&lobby.link);
    let mut flood_until = |done: &dyn Fn() -> bool| {
        until(|| {
            guest.socket.send(&[0; MAX_DATAGRAM], NOW);
            done().then_some(())
        });
    };
    flood_until(&|| lobby.refusals("relayed_bytes_per_second") > 0);
    let before = lobby.metric("relayed_bytes_total");
    flood_until(&|| lobby.metric("relayed_bytes_total") > before + 60_000);
    let latecomer = Host::start(member(&lobby.link));
    flood_until(&|| latecomer.member.standing().problem.is_some());
    assert!(lobby.refusals("total_relayed_bytes_per_second") > 0);
    assert!(guest.socket.is_relayed());
}
