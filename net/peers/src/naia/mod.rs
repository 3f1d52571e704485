//! naia's own entity replication.

mod transport;
mod world;

use crate::Contender;
use crate::packed::{self, Packed, pack};
use crate::harness::{motion::Pose, timed};
use naia_client::{Client, ClientConfig, JitterBufferType};
use naia_server::{ConnectEvent, RoomKey, Server, ServerConfig};
use naia_shared::{
    BandwidthConfig, ConnectionConfig, Instant, Property, Protocol, Replicate, TestClock,
};
use std::time::Duration;
use transport::Hub;
use world::World;

const TICK_MS: u64 = 16;

#[derive(Replicate)]
pub struct NetPose {
    pub packed: Property<Packed>,
}

pub(crate) struct Naia {
    server: Server<usize>,
    world: World,
    room: RoomKey,
    clients: Vec<(Client<usize>, World)>,
    /// naia's clock is one per thread, and our link sets it too.
    now_ms: u64,
}

impl Naia {
    pub(crate) fn new(poses: &[Pose], clients: usize) -> Self {
        let now_ms = 1 << 23;
        TestClock::init(now_ms);
        let protocol = || {
            Protocol::builder()
                .tick_interval(Duration::from_millis(TICK_MS))
                .add_component::<NetPose>()
                .build()
        };
        let connection = ConnectionConfig {
            bandwidth: BandwidthConfig {
                target_bytes_per_sec: u32::MAX,
            },
            ..ConnectionConfig::default()
        };
        let hub = Hub::new(clients);
        let config = ServerConfig {
            require_auth: false,
            connection: connection.clone(),
            ..ServerConfig::default()
        };
        let mut server = Server::new(config, protocol());
        server.listen(hub.server_socket());
        let connect = |index| {
            let config = ClientConfig {
                connection: connection.clone(),
                jitter_buffer: JitterBufferType::Bypass,
                ..ClientConfig::default()
            };
            let mut client = Client::new(config, protocol());
            client.connect(hub.client_socket(index));
            (client, World::default())
        };
        let room = server.create_room().key();
        let mut naia = Self {
            server,
            world: World::default(),
            room,
            clients: (0..clients).map(connect).collect(),
            now_ms,
        };
        for pose in poses {
            naia.server
                .spawn_entity(&mut naia.world)
                .insert_component(NetPose::new_complete(pack(pose)))
                .enter_room(&room);
        }
        // Its handshake takes about three seconds.
        for _ in 0..400 {
            naia.step(poses);
        }
        naia
    }
}

impl Contender for Naia {
    fn step(&mut self, poses: &[Pose]) -> Duration {
        self.now_ms += TICK_MS;
        TestClock::init(self.now_ms);
        let now = Instant::now();
        let packed: Vec<_> = poses.iter().map(pack).collect();
        let time = timed(|| {
            let server = &mut self.server;
            server.receive_all_packets();
            server.process_all_packets(&mut self.world, &now);
            for user in server.take_world_events().read::<ConnectEvent>() {
                server.room_mut(&self.room).add_user(&user);
            }
            server.take_tick_events(&now);
            for (_, user, entity) in server.scope_checks_pending() {
                server.user_scope_mut(&user).include(&entity);
            }
            server.mark_scope_checks_pending_handled();
            for (pose, &packed) in self.world.0.iter_mut().flatten().zip(&packed) {
                if *pose.packed != packed {
                    *pose.packed = packed;
                }
            }
            server.send_all_packets(&mut self.world);
        });
        for (client, world) in &mut self.clients {
            client.receive_all_packets();
            if client.connection_status().is_connected() {
                client.take_tick_events(&now);
                client.process_all_packets(&mut *world, &now);
                client.take_world_events();
            }
            client.send_all_packets(world);
        }
        time
    }

    fn check(&self, poses: &[Pose]) {
        packed::check(
            self.clients
                .iter()
                .map(|(_, world)| world.0.iter().flatten().map(|pose| *pose.packed)),
            poses,
        );
    }
}
