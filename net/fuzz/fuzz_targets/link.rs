//! The link's boundary: changed datagrams reach a server or a client, at any stage of a connection.

#![no_main]

use fyrox_naia_core::{
    DisconnectReason, Tick,
    link::{LinkClient, LinkClientEvent, LinkConfig, LinkServer, LinkServerEvent},
    socket::{ClientSocket, MemoryClient, MemoryNetwork, MemoryWire, ServerSocket, SocketEvent},
};
use fyrox_naia_fuzz::Script;
use std::{collections::VecDeque, time::Duration};

struct Tampered {
    inner: MemoryClient,
    to_server: bool,
    script: Script,
    arrived: VecDeque<Vec<u8>>,
}

impl ClientSocket for Tampered {
    fn poll(&mut self, now: Duration) -> Option<SocketEvent> {
        while self.arrived.is_empty() {
            match self.inner.poll(now)? {
                SocketEvent::Datagram(bytes) if !self.to_server => {
                    self.arrived.extend(self.script.apply(bytes));
                }
                event => return Some(event),
            }
        }
        self.arrived.pop_front().map(SocketEvent::Datagram)
    }

    fn send(&mut self, datagram: &[u8], now: Duration) {
        if !self.to_server {
            return self.inner.send(datagram, now);
        }
        for changed in self.script.apply(datagram.to_vec()) {
            self.inner.send(&changed, now);
        }
    }

    fn close(&mut self, reason: &DisconnectReason, now: Duration) {
        self.inner.close(reason, now);
    }
}

libfuzzer_sys::fuzz_target!(|input: &[u8]| {
    let [choices, script @ ..] = input else {
        return;
    };
    // Long steps bring pings and stalls into a short run.
    let step = Duration::from_millis([16, 130, 600, 3000][usize::from(choices >> 2 & 3)]);
    let password = (choices & 2 != 0).then(|| "sesame".to_owned());
    let config = LinkConfig {
        password: password.clone(),
        tick_rate: 20,
        ..LinkConfig::default()
    };
    let timeout = config.timeout;
    let network = MemoryNetwork::default();
    let listener = network.listen(([127, 0, 0, 1], 0).into()).unwrap();
    let socket = Tampered {
        inner: network.connect(listener.local_addr().unwrap(), &MemoryWire::default()),
        to_server: choices & 1 != 0,
        script: Script::new(script),
        arrived: VecDeque::new(),
    };
    let mut now = Duration::ZERO;
    let mut server = LinkServer::new(Box::new(listener), config, Tick(0), now);
    let hello = vec![7; usize::from(choices >> 4) * 100];
    let mut client = LinkClient::new(Box::new(socket), hello, password, timeout, now);
    let (mut hellos, mut goodbyes, mut ended) = (0, 0, false);

    for _ in 0..24 {
        now += step;
        client.receive(now);
        while let Some(event) = client.poll_event() {
            assert!(!ended, "an event after the end");
            ended = matches!(event, LinkClientEvent::Disconnected { .. });
        }
        assert!(client.server_time(now).is_finite());
        client.send(b"up");
        client.flush(now);

        server.receive(now);
        while let Some(event) = server.poll_event() {
            match event {
                LinkServerEvent::Hello { peer, bytes } => {
                    hellos += 1;
                    server.accept(peer, &bytes);
                }
                // The second trails naia's packet.
                LinkServerEvent::Packet { peer, bytes } => {
                    (0..2).for_each(|_| server.send(peer, &bytes));
                }
                LinkServerEvent::Disconnected { .. } => goodbyes += 1,
                LinkServerEvent::Connected { .. } => {}
            }
        }
        while server.next_tick(now).is_some() {}
        server.flush(now);
        if ended {
            break;
        }
    }
    server.shutdown(DisconnectReason::ServerClosed);
    goodbyes += std::iter::from_fn(|| server.poll_event()).count();
    assert_eq!(hellos, goodbyes);
});
