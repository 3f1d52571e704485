//! A server and clients in one process. The benchmarks use it too.

use fyrox_naia_core::session::*;
use fyrox_naia_core::socket::{Conditions, MemoryNetwork, MemoryWire, QueueGauge};
use fyrox_naia_core::state::*;
use fyrox_naia_core::{NetId, PlayerId, Tick};
use std::time::Duration;

pub(crate) fn link(latency_ms: u64, jitter_ms: u64, loss_percent: f32) -> Conditions {
    Conditions::CLEAN
        .with_latency_ms(latency_ms)
        .with_jitter_ms(jitter_ms)
        .with_loss_percent(loss_percent)
}

/// Runs `test` on a clean link and on seeded bad ones.
pub(crate) fn on_every_link(test: impl Fn(Conditions)) {
    test(Conditions::CLEAN);
    for seed in 0..4 {
        println!("bad link, seed {seed}");
        test(
            link(150, 30, 10.0)
                .with_duplication_percent(5.0)
                .with_seed(seed),
        );
    }
}

pub(crate) fn lanes_of(kind: LaneKind, count: usize) -> Vec<Lane> {
    vec![
        Lane {
            kind,
            owner_only: false
        };
        count
    ]
}

pub(crate) fn message(object: Option<NetId>, reliable: bool, bytes: &[u8]) -> Message {
    Message {
        object,
        reliable,
        bytes: bytes.to_vec(),
    }
}

pub(crate) struct Player {
    pub(crate) id: PlayerId,
    pub(crate) client: Client,
    pub(crate) wire: MemoryWire,
    pub(crate) queues: QueueGauge,
    pub(crate) events: Vec<ClientEvent>,
    /// Whether it sends an input, the tick's number, on each tick.
    pub(crate) sends_input: bool,
    /// What it sends in place of the tick's number.
    pub(crate) input: Option<Vec<u8>>,
    /// Its clock's speed, where the server's is 1.
    pub(crate) clock_speed: f64,
    /// It does nothing, as if its process were stopped.
    pub(crate) stalled: bool,
    pub(crate) now: Duration,
}

impl Player {
    fn frame(&mut self, elapsed: Duration) {
        self.now += elapsed.mul_f64(self.clock_speed);
        if self.stalled {
            return;
        }
        self.client.receive(self.now);
        self.events
            .extend(std::iter::from_fn(|| self.client.poll_event()));
        while let Some(tick) = self.client.next_tick(self.now) {
            if self.sends_input {
                self.client.send_input(
                    tick,
                    self.input.as_deref().unwrap_or(&tick.0.to_le_bytes()),
                    self.client.view_time(self.now),
                );
            }
        }
        self.client.flush(self.now);
    }

    pub(crate) fn lanes(&self, id: NetId) -> Option<&[i32]> {
        self.client.track(id).map(|track| track.newest().1)
    }
}

pub(crate) struct Rig {
    pub(crate) server: Server,
    pub(crate) players: Vec<Player>,
    pub(crate) events: Vec<ServerEvent>,
    pub(crate) now: Duration,
    /// How often everyone runs. The default is one tick.
    pub(crate) frame: Duration,
    pub(crate) network: MemoryNetwork,
}

impl Rig {
    pub(crate) fn new(config: ServerConfig) -> Self {
        let network = MemoryNetwork::default();
        let socket = network.listen(([127, 0, 0, 1], 0).into()).unwrap();
        let frame = Duration::from_nanos(1_000_000_000u64.div_ceil(config.tick_rate.into()));
        let server = Server::new(Box::new(socket), config, Duration::ZERO);
        Self {
            server,
            players: Vec::new(),
            events: Vec::new(),
            now: Duration::ZERO,
            frame,
            network,
        }
    }

    /// A default server with one player.
    pub(crate) fn with_player(conditions: Conditions) -> Self {
        let mut rig = Self::new(ServerConfig::default());
        rig.join(conditions);
        rig
    }

    /// Starts a client that asks for the id `player`.
    pub(crate) fn connect(&mut self, player: PlayerId, conditions: Conditions) {
        let wire = MemoryWire::new(conditions);
        let socket = self
            .network
            .connect(self.server.local_addr().unwrap(), &wire);
        let queues = socket.gauge();
        let hello = player.0.to_le_bytes().to_vec();
        let client = Client::new(Box::new(socket), ClientConfig::default(), hello, self.now);
        let (events, now) = (Vec::new(), self.now);
        self.players.push(Player {
            id: player,
            client,
            wire,
            queues,
            events,
            sends_input: false,
            input: None,
            clock_speed: 1.0,
            stalled: false,
            now,
        });
    }

    /// Connects a player whose id is its index, and waits for it.
    pub(crate) fn join(&mut self, conditions: Conditions) -> PlayerId {
        let index = self.players.len();
        self.connect(PlayerId(index as u32), conditions);
        self.until(|rig| !rig.players[index].events.is_empty());
        let player = &mut self.players[index];
        assert!(matches!(
            player.events.remove(0),
            ClientEvent::Connected { .. }
        ));
        player.id
    }

    /// Advances time by a frame, and lets the server receive.
    pub(crate) fn begin_frame(&mut self) {
        self.now += self.frame;
        self.server.receive(self.now);
        while let Some(event) = self.server.poll_event() {
            match event {
                ServerEvent::Joining { request, hello } => {
                    self.server.accept(
                        request,
                        PlayerId(u32::from_le_bytes(hello.try_into().unwrap())),
                        &[],
                    );
                }
                event => self.events.push(event),
            }
        }
    }

    pub(crate) fn run_clients(&mut self) {
        self.players
            .iter_mut()
            .for_each(|player| player.frame(self.frame));
    }

    /// One frame for everyone, with `tick` as the server's game.
    pub(crate) fn step(&mut self, tick: impl FnMut(&mut Server, Tick)) {
        self.begin_frame();
        self.end_frame(tick);
    }

    pub(crate) fn end_frame(&mut self, mut tick: impl FnMut(&mut Server, Tick)) {
        while let Some(number) = self.server.next_tick(self.now) {
            tick(&mut self.server, number);
            self.server.end_tick(self.now);
        }
        self.run_clients();
    }

    pub(crate) fn run(&mut self, ticks: u32, mut tick: impl FnMut(&mut Server, Tick)) {
        let end = self.server.tick() + ticks;
        while self.server.tick() < end {
            self.step(&mut tick);
        }
    }

    pub(crate) fn idle(&mut self, ticks: u32) {
        self.run(ticks, |_, _| {});
    }

    #[track_caller]
    pub(crate) fn until(&mut self, done: impl Fn(&Self) -> bool) {
        let deadline = self.now + Duration::from_secs(60);
        while !done(self) {
            assert!(self.now < deadline, "still waiting after a minute");
            self.step(|_, _| {});
        }
    }

    /// Spawns an ownerless object of smooth lanes that everyone sees.
    pub(crate) fn spawn(&mut self, id: NetId, lanes: &[i32]) {
        spawn(&mut self.server, id, Interest::Everyone, lanes);
    }
}

pub(crate) fn spawn(server: &mut Server, id: NetId, interest: Interest, lanes: &[i32]) {
    let layout = server.add_layout(Layout {
        body: None,
        lanes: lanes_of(LaneKind::Smooth, lanes.len()),
        slots: Vec::new(),
    });
    server
        .spawn(
            id,
            layout,
            ObjectInfo::default(),
            interest,
            lanes,
            Vec::new(),
        )
        .unwrap();
}
