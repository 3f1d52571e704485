//! Our own decoders: a relay between a real server and client changes the packets inside the link.

#![no_main]

use fyrox_naia_core::{
    Limits, NetId, PlayerId, Tick,
    link::{LinkClient, LinkClientEvent, LinkConfig, LinkServer, LinkServerEvent, MAX_PAYLOAD},
    pack,
    session::{Client, ClientConfig, ClientEvent, Message, Server, ServerConfig, ServerEvent},
    socket::{MemoryClient, MemoryNetwork, MemoryServer, MemoryWire, PeerId},
    state::{
        Delivery, Interest, Lane, LaneKind, Layout, LayoutId, ObjectInfo, Slot, Value, quantise,
    },
};
use fyrox_naia_fuzz::Script;
use std::{collections::BTreeMap, net::SocketAddr, time::Duration};

const PLAYER: PlayerId = PlayerId(1);
const STEP: Duration = Duration::from_millis(34);
const MOST_STEPS: u32 = 80;
/// Damage may show only when later packets build on it.
const STEPS_AFTER_SCRIPT: u32 = 5;

/// Every shape that a game's input or RPC can have.
#[derive(serde::Deserialize)]
#[expect(dead_code)]
enum Argument {
    Nothing,
    Numbers(f32, f64, i64, u8, char),
    Text {
        text: String,
        more: Option<Box<Argument>>,
    },
    List(Vec<Argument>),
    Map(BTreeMap<String, Argument>),
    Unknown(serde::de::IgnoredAny),
}

struct Relay {
    near: LinkServer,
    far: LinkClient,
    client: Option<PeerId>,
    welcome: Option<Vec<u8>>,
    to_server: bool,
    script: Script,
}

impl Relay {
    fn change(&mut self, to_server: bool, packet: Vec<u8>) -> Vec<Vec<u8>> {
        if to_server != self.to_server {
            return vec![packet];
        }
        let mut packets = self.script.apply(packet);
        packets
            .iter_mut()
            .for_each(|packet| packet.truncate(MAX_PAYLOAD));
        packets
    }

    fn step(&mut self, now: Duration) {
        self.far.receive(now);
        self.near.receive(now);
        while let Some(event) = self.near.poll_event() {
            match event {
                LinkServerEvent::Hello { peer, .. } => self.client = Some(peer),
                LinkServerEvent::Packet { bytes, .. } => {
                    for packet in self.change(true, bytes) {
                        self.far.send(&packet);
                    }
                }
                _ => {}
            }
        }
        let Some(client) = self.client else { return };
        while let Some(event) = self.far.poll_event() {
            match event {
                LinkClientEvent::Connected { welcome } => {
                    self.welcome = self.change(false, welcome).pop();
                }
                LinkClientEvent::Packet { bytes } => {
                    for packet in self.change(false, bytes) {
                        self.near.send(client, &packet);
                    }
                }
                LinkClientEvent::Disconnected { reason } => self.near.disconnect(client, reason),
            }
        }
        if let Some(welcome) = self.welcome.take() {
            self.near.accept(client, &welcome);
        }
        while self.near.next_tick(now).is_some() {}
        self.far.flush(now);
        self.near.flush(now);
    }
}

fn layout() -> Layout {
    use LaneKind::*;
    let lane = |kind| Lane {
        kind,
        owner_only: kind == Discrete,
    };
    let slot = |delivery| Slot {
        delivery,
        owner_only: false,
    };
    Layout {
        lanes: [Rotation, Rotation, Rotation, Rotation, Smooth, Discrete]
            .map(lane)
            .into(),
        slots: [
            Delivery::Unreliable,
            Delivery::Reliable,
            Delivery::ReliableDelta,
        ]
        .map(slot)
        .into(),
    }
}

fn value(tick: u32) -> Value {
    let inner = Value::List((0..tick % 4).map(|n| Value::Int(n.into())).collect());
    Value::List(vec![Value::Unit, Value::Bytes(vec![1; 5]), inner])
}

/// One of each kind of message in turn, now and then too long for one packet.
fn message(tick: u32) -> Message {
    Message {
        object: tick.is_multiple_of(3).then_some(NetId(0)),
        reliable: tick.is_multiple_of(2),
        bytes: vec![3; if tick.is_multiple_of(11) { 500 } else { 4 }],
    }
}

fn step_server(server: &mut Server, layout: LayoutId, now: Duration) {
    server.receive(now);
    while let Some(event) = server.poll_event() {
        if let ServerEvent::Joining { request, .. } = event {
            server.accept(request, PLAYER, b"welcome");
        }
    }
    while let Some(Tick(tick)) = server.next_tick(now) {
        let _ = server.input(PLAYER);
        let n = tick as i32;
        let lanes = [n, 0, -n, 500, n * n, n / 8];
        let info = |owned: bool| ObjectInfo {
            owner: owned.then_some(PLAYER),
            controller: owned.then_some(PLAYER),
            header: vec![tick as u8],
        };
        // Object 0 stays, and the others come and go.
        if tick % 8 == 1 {
            let (id, slots) = (NetId(tick / 8), vec![value(0); 3]);
            server
                .spawn(
                    id,
                    layout,
                    info(tick == 1),
                    Interest::Everyone,
                    &lanes,
                    slots,
                )
                .unwrap();
        }
        if tick % 8 == 5 && tick > 16 {
            server.despawn(NetId(tick / 8 - 1));
            server.set_info(NetId(tick / 8), info(true));
        }
        server.set_lanes(NetId(0), &lanes);
        server.set_lanes(NetId(tick / 8), &lanes);
        let _ = server.set_slot(NetId(0), tick as usize % 3, value(tick));
        let _ = server.send(PLAYER, message(tick));
        server.end_tick(now);
    }
    let _ = server.stats(PLAYER);
}

/// Gives whether the client is still there.
fn step_client(client: &mut Client, objects: &mut Vec<NetId>, now: Duration) -> bool {
    client.receive(now);
    while let Some(event) = client.poll_event() {
        match event {
            ClientEvent::Spawn { id, .. } => objects.push(id),
            ClientEvent::Disconnected { .. } => return false,
            _ => {}
        }
    }
    let time = client.view_time(now);
    assert!(time.is_finite());
    for track in objects.iter().filter_map(|id| client.track(*id)) {
        let span = track.around(time);
        assert!(span.fraction.is_finite() && span.from.len() == span.to.len());
        let _ = track.at_rest_since();
        if let Some(lanes) = track.newest().1.first_chunk() {
            assert!(
                quantise::unrotation(*lanes, 0.2)
                    .iter()
                    .all(|part| part.is_finite())
            );
        }
    }
    while let Some(Tick(tick)) = client.next_tick(now) {
        client.send_input(Tick(tick), &[(tick / 3) as u8; 3], time);
        let _ = client.send(message(tick));
    }
    client.flush(now);
    let _ = (client.stats(), client.until_next_tick(now));
    true
}

libfuzzer_sys::fuzz_target!(|input: &[u8]| {
    let [choice, script @ ..] = input else { return };
    if *choice >= 0xf0 {
        return drop(pack::decode::<Argument>(script, &Limits::default()));
    }
    let (network, wire) = (MemoryNetwork::default(), MemoryWire::default());
    let ends = |port| -> (Box<MemoryServer>, Box<MemoryClient>) {
        let address = SocketAddr::from(([127, 0, 0, 1], port));
        (
            network.listen(address).unwrap().into(),
            network.connect(address, &wire).into(),
        )
    };
    let ((server_end, far), (near, client_end)) = (ends(1), ends(2));
    let mut now = Duration::ZERO;
    let mut server = Server::new(server_end, ServerConfig::default(), now);
    let mut client = Client::new(client_end, ClientConfig::default(), Vec::new(), now);
    let mut relay = Relay {
        near: LinkServer::new(near, LinkConfig::default(), Tick(0), now),
        far: LinkClient::new(far, Vec::new(), None, LinkConfig::default().timeout, now),
        client: None,
        welcome: None,
        to_server: choice & 1 != 0,
        script: Script::new(script),
    };
    let layout = server.add_layout(layout());
    let (mut objects, mut steps_left) = (Vec::new(), STEPS_AFTER_SCRIPT);
    for _ in 0..MOST_STEPS {
        now += STEP;
        step_server(&mut server, layout, now);
        relay.step(now);
        steps_left -= u32::from(relay.script.is_done());
        if !step_client(&mut client, &mut objects, now) || steps_left == 0 {
            break;
        }
    }
});
