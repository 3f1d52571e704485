//! A server and its clients, with a record of what each saw. `fyrox-naia-io` uses it too.

use fyrox_naia_core::{
    DisconnectReason, Tick,
    link::{LinkClient, LinkClientEvent, LinkConfig, LinkServer, LinkServerEvent},
    socket::{ClientSocket, Conditions, MemoryNetwork, MemoryWire, PeerId, ServerSocket},
};
use std::{
    net::SocketAddr,
    thread,
    time::{Duration, Instant},
};

pub(crate) const STEP: Duration = Duration::from_millis(5);
pub(crate) const SECOND: Duration = Duration::from_secs(1);
pub(crate) const BAD: Conditions = Conditions::CLEAN
    .with_latency_ms(150)
    .with_jitter_ms(30)
    .with_loss_percent(10.0)
    .with_duplication_percent(10.0);

type Connect = fn(SocketAddr, Conditions) -> Box<dyn ClientSocket>;

pub(crate) struct Player {
    pub(crate) link: LinkClient,
    pub(crate) welcome: Option<Vec<u8>>,
    pub(crate) packets: Vec<Vec<u8>>,
    pub(crate) ended: Option<DisconnectReason>,
    /// How fast its clock runs beside the server's.
    pub(crate) speed: f64,
}

pub(crate) struct Rig {
    pub(crate) network: MemoryNetwork,
    pub(crate) server: LinkServer,
    pub(crate) players: Vec<Player>,
    pub(crate) now: Duration,
    /// Set when time is real.
    pub(crate) started: Option<Instant>,
    /// Set when clients use other sockets than those of `network`.
    pub(crate) connect: Option<Connect>,
    pub(crate) server_runs: bool,
    /// Whether each hello is accepted, with itself as the welcome.
    pub(crate) accepts: bool,
    pub(crate) asking: Vec<PeerId>,
    pub(crate) peers: Vec<PeerId>,
    pub(crate) packets: Vec<Vec<u8>>,
    pub(crate) gone: Vec<DisconnectReason>,
}

pub(crate) fn loopback() -> SocketAddr {
    ([127, 0, 0, 1], 0).into()
}

impl Rig {
    pub(crate) fn memory(config: LinkConfig) -> Self {
        Self::memory_from(config, Tick(0))
    }

    pub(crate) fn memory_from(config: LinkConfig, first_tick: Tick) -> Self {
        let network = MemoryNetwork::default();
        let socket = Box::new(network.listen(loopback()).unwrap());
        Self {
            network,
            ..Self::on(socket, config, first_tick)
        }
    }

    pub(crate) fn on(socket: Box<dyn ServerSocket>, config: LinkConfig, first_tick: Tick) -> Self {
        Self {
            network: MemoryNetwork::default(),
            server: LinkServer::new(socket, config, first_tick, Duration::ZERO),
            players: Vec::new(),
            now: Duration::ZERO,
            started: None,
            connect: None,
            server_runs: true,
            accepts: true,
            asking: Vec::new(),
            peers: Vec::new(),
            packets: Vec::new(),
            gone: Vec::new(),
        }
    }

    pub(crate) fn address(&self) -> SocketAddr {
        self.server.local_addr().unwrap()
    }

    pub(crate) fn socket(&self, wire: &MemoryWire) -> Box<dyn ClientSocket> {
        Box::new(self.network.connect(self.address(), wire))
    }

    /// Adds a player, and gives its index.
    pub(crate) fn add(&mut self, conditions: Conditions) -> usize {
        let socket = match self.connect {
            Some(connect) => connect(self.address(), conditions),
            None => self.socket(&MemoryWire::new(conditions)),
        };
        self.add_on(socket, None)
    }

    pub(crate) fn add_on(
        &mut self,
        socket: Box<dyn ClientSocket>,
        password: Option<&str>,
    ) -> usize {
        let password = password.map(str::to_owned);
        self.add_link(LinkClient::new(
            socket,
            b"hello".into(),
            password,
            SECOND * 10,
            self.now,
        ))
    }

    pub(crate) fn add_link(&mut self, link: LinkClient) -> usize {
        self.players.push(Player {
            link,
            welcome: None,
            packets: Vec::new(),
            ended: None,
            speed: 1.0,
        });
        self.players.len() - 1
    }

    /// Runs until the player is in, or gives the reason why not.
    pub(crate) fn outcome(&mut self, index: usize) -> Result<(), DisconnectReason> {
        self.until(|rig| {
            rig.players[index].welcome.is_some() || rig.players[index].ended.is_some()
        });
        self.players[index].ended.clone().map_or(Ok(()), Err)
    }

    pub(crate) fn join(&mut self, conditions: Conditions) -> PeerId {
        let index = self.add(conditions);
        self.outcome(index).unwrap();
        *self.peers.last().unwrap()
    }

    /// Runs until the player's connection has ended.
    pub(crate) fn end_of(&mut self, index: usize) -> DisconnectReason {
        self.until(|rig| rig.players[index].ended.is_some());
        self.players[index].ended.clone().unwrap()
    }

    pub(crate) fn refusals(&self, cause: &str) -> u64 {
        self.server
            .refusals()
            .into_iter()
            .find(|(name, _)| *name == cause)
            .unwrap()
            .1
    }

    pub(crate) fn step(&mut self) {
        self.now = match self.started {
            None => self.now + STEP,
            Some(started) => {
                thread::sleep(STEP);
                started.elapsed()
            }
        };
        if self.server_runs {
            self.step_server();
        }
        for player in &mut self.players {
            let now = self.now.mul_f64(player.speed);
            player.link.receive(now);
            while let Some(event) = player.link.poll_event() {
                assert_eq!(player.ended, None, "{event:?} after the end");
                match event {
                    LinkClientEvent::Connected { welcome } => player.welcome = Some(welcome),
                    LinkClientEvent::Packet { bytes } => player.packets.push(bytes),
                    LinkClientEvent::Disconnected { reason } => player.ended = Some(reason),
                }
            }
            player.link.flush(now);
        }
    }

    fn step_server(&mut self) {
        self.server.receive(self.now);
        while let Some(event) = self.server.poll_event() {
            match event {
                LinkServerEvent::Hello { peer, bytes } if self.accepts => {
                    self.server.accept(peer, &bytes)
                }
                LinkServerEvent::Hello { peer, .. } => self.asking.push(peer),
                LinkServerEvent::Connected { peer } => self.peers.push(peer),
                LinkServerEvent::Packet { bytes, .. } => self.packets.push(bytes),
                LinkServerEvent::Disconnected { reason, .. } => self.gone.push(reason),
            }
        }
        while self.server.next_tick(self.now).is_some() {}
        self.server.flush(self.now);
    }

    /// Steps until `done`, and gives how long that took.
    #[track_caller]
    pub(crate) fn until(&mut self, mut done: impl FnMut(&mut Self) -> bool) -> Duration {
        let start = self.now;
        while !done(self) {
            assert!(self.now - start < SECOND * 60, "it never happened");
            self.step();
        }
        self.now - start
    }

    pub(crate) fn run(&mut self, time: Duration) {
        let end = self.now + time;
        while self.now < end {
            self.step();
        }
    }
}
