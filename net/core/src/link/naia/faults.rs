//! The faults that keep the link from using more of naia, each shown on naia alone.
//!
//! These tests assert the fault. When one fails after an upgrade, that part of naia can be used.

use super::{
    client,
    no_world::{Entity, NoWorld},
    server, set_clock,
};
use crate::socket::PeerId;
use naia_client::{Client, ClientConfig, DespawnEntityEvent, SpawnEntityEvent};
use naia_server::{RoomKey, Server, ServerConfig, UserKey};
use naia_shared::{
    Instant, Message, Protocol,
    default_channels::{OrderedReliableChannel, TickBufferedChannel},
};
use std::{collections::BTreeSet, time::Duration};

const TICK: Duration = Duration::from_millis(16);
const PEER: PeerId = PeerId(0);

#[derive(Message)]
struct Sample {
    value: u8,
}

/// One server and one client on a perfect link.
struct Bare {
    server: Server<Entity>,
    client: Client<Entity>,
    server_pipes: server::Pipes,
    client_pipes: client::Pipes,
    now: Duration,
    client_entities: BTreeSet<Entity>,
}

impl Bare {
    fn connected() -> (Self, UserKey, RoomKey) {
        set_clock(Duration::ZERO);
        let protocol = || {
            let mut protocol = Protocol::builder();
            protocol.tick_interval(TICK).add_default_channels();
            protocol.add_message::<Sample>().build()
        };
        let config = ServerConfig {
            require_auth: false,
            ..ServerConfig::default()
        };
        let id = naia_shared::ProtocolId::default();
        let mut bare = Self {
            server: Server::new_with_protocol_id(config, protocol(), id),
            client: Client::new_with_protocol_id(ClientConfig::default(), protocol(), id),
            server_pipes: Default::default(),
            client_pipes: Default::default(),
            now: Duration::ZERO,
            client_entities: BTreeSet::new(),
        };
        bare.server
            .listen(Box::new(bare.server_pipes.clone()) as Box<dyn naia_server::transport::Socket>);
        bare.client.connect(Box::new(bare.client_pipes.clone()) as Box<dyn naia_client::transport::Socket>);
        bare.server_pipes.auth.push(PEER, Vec::new());
        while !bare.client.connection_status().is_connected() {
            assert!(bare.now < TICK * 1000, "no handshake");
            bare.steps(1);
        }
        let user = bare.server.user_keys()[0];
        let room = bare.server.create_room().add_user(&user).key();
        (bare, user, room)
    }

    fn steps(&mut self, count: u32) {
        for _ in 0..count {
            self.now += TICK;
            set_clock(self.now);
            let now = Instant::now();
            self.client.send_all_packets(NoWorld);
            let (on_server, on_client) = (&self.server_pipes, &self.client_pipes);
            on_client
                .outgoing
                .drain(|_, packet| on_server.incoming.push(PEER, packet.to_vec()));
            self.server.receive_all_packets();
            self.server.process_all_packets(NoWorld, &now);
            self.server.take_world_events();
            self.server.take_tick_events(&now);
            self.server.send_all_packets(NoWorld);
            on_server
                .outgoing
                .drain(|_, packet| on_client.incoming.push(PEER, packet.to_vec()));
            self.client.receive_all_packets();
            self.client.take_tick_events(&now);
            self.client.process_all_packets(NoWorld, &now);
            let mut events = self.client.take_world_events();
            self.client_entities
                .extend(events.read::<SpawnEntityEvent>());
            for entity in events.read::<DespawnEntityEvent>() {
                self.client_entities.remove(&entity);
            }
        }
    }
}

/// Entities left on the client after `bullets` came and went, and then one older than all of them.
fn ghosts_after(bullets: u32) -> usize {
    let (mut bare, _, room) = Bare::connected();
    let spawn = |bare: &mut Bare| bare.server.spawn_entity(NoWorld).enter_room(&room).id();
    let despawn = |bare: &mut Bare, entity| bare.server.entity_mut(NoWorld, &entity).despawn();
    let old = spawn(&mut bare);
    for _ in 0..bullets / 20 {
        let volley: Vec<_> = (0..20).map(|_| spawn(&mut bare)).collect();
        bare.steps(4);
        assert_eq!(bare.client_entities.len(), 21);
        volley
            .into_iter()
            .for_each(|bullet| despawn(&mut bare, bullet));
    }
    despawn(&mut bare, old);
    bare.steps(100);
    bare.client_entities.len()
}

#[test]
fn entity_replication_drops_the_despawn_of_an_old_entity() {
    assert_eq!((ghosts_after(100), ghosts_after(17_000)), (0, 1));
}

#[test]
fn a_reliable_channel_stalls_after_32768_packets() {
    let (mut bare, user, _) = Bare::connected();
    let first_refused = (0..40_000).find(|_| {
        bare.steps(1);
        bare.server
            .send_message::<OrderedReliableChannel, _>(&user, &Sample { value: 1 })
            .is_err()
    });
    assert!(
        first_refused.is_some_and(|tick| tick > 10_000),
        "{first_refused:?}"
    );
}

#[test]
#[should_panic(expected = "can't encode a negative number")]
fn the_tick_buffer_panics_when_a_send_is_held_back() {
    let (mut bare, ..) = Bare::connected();
    // A new connection has no bandwidth budget yet, so its first input waits behind the second.
    for _ in 0..10 {
        let tick = bare.client.client_tick().unwrap();
        bare.client
            .send_tick_buffer_message::<TickBufferedChannel, _>(&tick, &Sample { value: 1 });
        bare.steps(1);
    }
}
