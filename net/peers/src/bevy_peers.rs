//! bevy_replicon and lightyear, each as one Bevy app for the server and one for each client.

use crate::Contender;
use crate::packed::{self, Packed, pack};
use crate::harness::{motion::Pose, timed};
use bevy::prelude::*;
use bevy::state::app::StatesPlugin;
use bevy::time::TimeUpdateStrategy;
use serde::{Deserialize, Serialize};
use std::time::Duration;

const TICK: Duration = Duration::from_nanos(16_666_667);

#[derive(Component, Clone, Copy, PartialEq, Serialize, Deserialize)]
struct NetPose(Packed);

#[derive(Component)]
struct Index(usize);

pub(crate) struct Apps {
    server: App,
    clients: Vec<App>,
    poses: QueryState<(&'static Index, &'static mut NetPose)>,
    /// Carries packets, for a library that has no link of its own. Not timed.
    exchange: fn(&mut App, &mut App),
}

impl Apps {
    fn new(
        mut server: App,
        clients: Vec<App>,
        exchange: fn(&mut App, &mut App),
        poses: &[Pose],
        marker: impl Bundle + Clone,
    ) -> Self {
        for (index, pose) in poses.iter().enumerate() {
            server
                .world_mut()
                .spawn((Index(index), NetPose(pack(pose)), marker.clone()));
        }
        Self {
            poses: server.world_mut().query(),
            server,
            clients,
            exchange,
        }
    }
}

impl Contender for Apps {
    fn step(&mut self, poses: &[Pose]) -> Duration {
        let packed: Vec<_> = poses.iter().map(pack).collect();
        let time = timed(|| {
            for (index, mut pose) in self.poses.iter_mut(self.server.world_mut()) {
                pose.set_if_neq(NetPose(packed[index.0]));
            }
            self.server.update();
        });
        for client in &mut self.clients {
            (self.exchange)(&mut self.server, client);
            client.update();
            (self.exchange)(&mut self.server, client);
        }
        time
    }

    fn check(&self, poses: &[Pose]) {
        let received = |client: &App| {
            let mut query = client.world().try_query::<&NetPose>().unwrap();
            query
                .iter(client.world())
                .map(|pose| pose.0)
                .collect::<Vec<_>>()
        };
        packed::check(self.clients.iter().map(received), poses);
    }
}

fn app(configure: impl FnOnce(&mut App)) -> App {
    let mut app = App::new();
    app.add_plugins((MinimalPlugins, StatesPlugin));
    app.insert_resource(TimeUpdateStrategy::ManualDuration(TICK));
    configure(&mut app);
    app.finish();
    app.cleanup();
    app
}

pub(crate) fn replicon(poses: &[Pose], clients: usize) -> Apps {
    use bevy_replicon::prelude::*;
    use bevy_replicon::test_app::ServerTestAppExt;

    let configure = |app: &mut App| {
        app.add_plugins(RepliconPlugins.set(ServerPlugin::new(PostUpdate)))
            .replicate::<NetPose>();
    };
    let mut server = app(configure);
    let mut clients: Vec<_> = (0..clients).map(|_| app(configure)).collect();
    clients
        .iter_mut()
        .for_each(|client| server.connect_client(client));
    Apps::new(
        server,
        clients,
        App::exchange_with_client,
        poses,
        Replicated,
    )
}

pub(crate) fn lightyear(poses: &[Pose], clients: usize) -> Apps {
    use lightyear::crossbeam::CrossbeamIo;
    use lightyear::prelude::client::{ClientPlugins, RawClient};
    use lightyear::prelude::server::{LinkOf, RawServer, ServerPlugins};
    use lightyear::prelude::*;

    let mut server = app(|app| {
        app.add_plugins(ServerPlugins {
            tick_duration: TICK,
        });
        app.component::<NetPose>().replicate();
    });
    let listener = server.world_mut().spawn(RawServer).insert(Linked).id();
    server.update();
    let connect = |port: u16| {
        let mut client = app(|app| {
            app.add_plugins(ClientPlugins {
                tick_duration: TICK,
            });
            app.component::<NetPose>().replicate();
        });
        let (near, far) = CrossbeamIo::new_pair();
        let address = PeerAddr(([127, 0, 0, 1], port).into());
        server
            .world_mut()
            .spawn((LinkOf { server: listener }, far, address, ReplicationSender))
            .insert(Linked);
        client
            .world_mut()
            .spawn((RawClient, near, ReplicationReceiver))
            .insert(Linked);
        client
    };
    let clients = (1..=clients as u16).map(connect).collect();
    Apps::new(
        server,
        clients,
        |_, _| {},
        poses,
        Replicate::to_clients(NetworkTarget::All),
    )
}
