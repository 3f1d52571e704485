//! Frozen with release 0.1.0: never edit this file. If it fails, a change has broken that release.
//!
//! A transport of the game's own, the default one, and a `Network` that is driven by hand.

use super::{builder, game::game};
use fyrox_naia::{
    DisconnectReason, Fingerprint, NetError, Network, Role, ServerKey, Settings, Status,
    Surroundings,
    transport::{
        ClientSocket, MAX_DATAGRAM, PeerId, Quic, ServerSocket, SocketError, SocketEvent, Traffic,
        Transport,
    },
};
use std::{
    collections::VecDeque,
    net::SocketAddr,
    sync::{Arc, Mutex},
    thread,
    time::{Duration, Instant},
};

const PEER: PeerId = PeerId(1);
/// Only a failing test waits this long.
const PATIENCE: Duration = Duration::from_secs(120);

fn loopback() -> SocketAddr {
    "127.0.0.1:0".parse().unwrap()
}

type Queue = Arc<Mutex<VecDeque<SocketEvent>>>;

/// One connection in memory. It is the transport and both sockets.
#[derive(Clone, Default)]
struct Pipe {
    up: Queue,
    down: Queue,
}

fn push(queue: &Queue, event: SocketEvent) {
    queue.lock().unwrap().push_back(event);
}

impl Transport for Pipe {
    fn listen(
        &mut self,
        _: SocketAddr,
        _: &ServerKey,
        _: &Settings,
    ) -> Result<Box<dyn ServerSocket>, SocketError> {
        Ok(Box::new(self.clone()))
    }

    fn connect(
        &mut self,
        address: &str,
        _: Option<Fingerprint>,
        _: &Settings,
    ) -> Result<Box<dyn ClientSocket>, SocketError> {
        if address != "pipe" {
            return Err(SocketError::BadAddress {
                address: address.into(),
                cause: "not the pipe",
            });
        }
        push(&self.up, SocketEvent::Opened);
        push(&self.down, SocketEvent::Opened);
        Ok(Box::new(self.clone()))
    }
}

impl ServerSocket for Pipe {
    fn poll(&mut self, _: Duration) -> Option<(PeerId, SocketEvent)> {
        Some((PEER, self.up.lock().unwrap().pop_front()?))
    }

    fn send(&mut self, peer: PeerId, datagram: &[u8], _: Duration) {
        assert!(peer == PEER && datagram.len() <= MAX_DATAGRAM);
        push(&self.down, SocketEvent::Datagram(datagram.to_vec()));
    }

    fn flush(&mut self) {}

    fn close(&mut self, _: PeerId, reason: &DisconnectReason, _: Duration) {
        push(&self.down, SocketEvent::Closed(reason.clone()));
    }

    fn local_addr(&self) -> Option<SocketAddr> {
        None
    }

    fn peer_addr(&self, _: PeerId) -> Option<SocketAddr> {
        None
    }

    fn traffic(&self, _: PeerId) -> Traffic {
        Traffic {
            bytes_in: 11,
            bytes_out: 22,
        }
    }

    fn refused(&self) -> u64 {
        0
    }
}

impl ClientSocket for Pipe {
    fn poll(&mut self, _: Duration) -> Option<SocketEvent> {
        self.down.lock().unwrap().pop_front()
    }

    fn send(&mut self, datagram: &[u8], _: Duration) {
        assert!(datagram.len() <= MAX_DATAGRAM);
        push(&self.up, SocketEvent::Datagram(datagram.to_vec()));
    }

    fn close(&mut self, reason: &DisconnectReason, _: Duration) {
        push(&self.up, SocketEvent::Closed(reason.clone()));
    }

    fn local_addr(&self) -> Option<SocketAddr> {
        None
    }

    fn traffic(&self) -> Traffic {
        Traffic {
            bytes_in: 22,
            bytes_out: 11,
        }
    }
}

/// A socket may leave out the methods that have defaults.
#[allow(dead_code)]
struct Least;

impl ServerSocket for Least {
    fn poll(&mut self, _: Duration) -> Option<(PeerId, SocketEvent)> {
        None
    }
    fn send(&mut self, _: PeerId, _: &[u8], _: Duration) {}
    fn close(&mut self, _: PeerId, _: &DisconnectReason, _: Duration) {}
}

impl ClientSocket for Least {
    fn poll(&mut self, _: Duration) -> Option<SocketEvent> {
        None
    }
    fn send(&mut self, _: &[u8], _: Duration) {}
    fn close(&mut self, _: &DisconnectReason, _: Duration) {}
}

#[test]
fn a_match_is_played_over_a_transport_of_ones_own() {
    let (mut kit, pipe) = (builder().clients(1).start(), Pipe::default());
    for peer in [1, 0] {
        kit[peer].leave();
        kit[peer].network.set_transport(Box::new(pipe.clone()));
    }
    kit[0].network.serve("annex", loopback()).unwrap();
    kit.run_until(10.0, "it serves", |kit| kit[0].status() == Status::Playing);
    let refused = kit[1].network.join("elsewhere");
    assert!(matches!(
        refused,
        Err(NetError::Socket(SocketError::BadAddress { .. }))
    ));
    kit[1].network.join("pipe").unwrap();
    kit.run_until(10.0, "it plays", |kit| {
        kit[1].network.level() == Some("annex") && kit[1].objects("runner").len() == 1
    });
    let stats = kit[0].network.stats();
    assert_eq!(
        (stats.bytes_in, stats.bytes_out, MAX_DATAGRAM),
        (11, 22, 1165)
    );
    kit[0].leave();
    let closed = Status::Ended(DisconnectReason::ServerClosed);
    kit.run_until(5.0, "it is told", |kit| kit[1].status() == closed);
}

#[test]
fn the_default_transport_connects() {
    let (key, settings) = (ServerKey::generate().unwrap(), Settings::default());
    let mut server = Quic.listen(loopback(), &key, &settings).unwrap();
    let address = server.local_addr().unwrap().to_string();
    let mut client = Quic
        .connect(&address, Some(key.fingerprint()), &settings)
        .unwrap();
    let start = Instant::now();
    let event = loop {
        assert!(start.elapsed() < PATIENCE, "no connection");
        server.poll(start.elapsed());
        match client.poll(start.elapsed()) {
            Some(event) => break event,
            None => thread::sleep(Duration::from_millis(1)),
        }
    };
    assert_eq!(event, SocketEvent::Opened);
}

#[test]
fn a_network_is_stepped_by_hand() {
    let mut kit = builder().start();
    let engine = &mut kit[0].engine;
    let mut network = Network::new(game(), engine.resource_manager.clone());
    assert_eq!((network.status(), network.role()), (Status::Offline, None));
    let Err(NetError::UnknownLevel { name, known }) = network.play_alone("moon") else {
        panic!("there is no such level");
    };
    assert_eq!((name.as_str(), known.as_str()), ("moon", "field, annex"));
    network.play_alone("data/annex.rgs").unwrap();

    let at = &mut Surroundings::new(&mut engine.scenes, &mut engine.user_interfaces);
    let (start, mut now) = (Instant::now(), Duration::ZERO);
    while network
        .report(at.scenes)
        .is_none_or(|it| it.objects.is_empty())
    {
        assert!(start.elapsed() < PATIENCE, "{:?}", network.status());
        now += network.until_next_tick(now).max(Duration::from_millis(1));
        network.step(at, now);
        network.frame(at, now);
        thread::sleep(Duration::from_millis(1));
    }
    assert_eq!(
        (network.role(), network.level()),
        (Some(Role::Host), Some("annex"))
    );
    assert_eq!((network.local_addr(), network.players().count()), (None, 1));
    network
        .with_context(at, None, |ctx| ctx.set_round_in_progress(true))
        .unwrap();
    assert!(network.round_in_progress());
}
