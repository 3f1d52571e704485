//! Plays a game's real scenes and scripts with several peers in one process, on virtual time and a
//! seeded network. The same seed gives the same run, and a failure prints its seed.
//!
//! ```no_run
//! use fyrox_naia::{prelude::*, testkit::{BAD_LINK, Kit}};
//! # let game = Game::new("tanks");
//!
//! let mut kit = Kit::builder(game).clients(2).conditions(BAD_LINK).start();
//! let tank = kit[1].own("tank");
//! let start = kit[2].pose(tank);
//! kit[1].press(KeyCode::KeyW);
//! kit.run_until(5.0, "the tank moves", |kit| kit[2].pose(tank) != start);
//! kit[1].release(KeyCode::KeyW);
//! kit.assert_agree();
//! ```
//!
//! Like a test's assertions, its methods panic when what they expect does not hold.

mod agreement;
mod builder;
mod peer;
pub mod setups;

pub use builder::KitBuilder;
pub use peer::Peer;

use crate::{
    api::{Interest, Role, Settings, Status},
    script::Game,
    sim::Object,
};
use fyrox::engine::Engine;
use fyrox_naia_core::{
    Tick,
    socket::{Conditions, MemoryNetwork},
};
use std::{
    net::{IpAddr, Ipv4Addr, SocketAddr},
    ops::{Index, IndexMut},
    path::Path,
    rc::Rc,
    time::Duration,
};

/// 150 ms of round trip with 30 ms of jitter, which reorders, 10% loss and 5% duplicates.
pub const BAD_LINK: Conditions = Conditions::CLEAN
    .with_latency_ms(150)
    .with_jitter_ms(30)
    .with_loss_percent(10.0)
    .with_duplication_percent(5.0);

/// The first peer's address on the kit's network, which is in memory.
const ADDRESS: SocketAddr = SocketAddr::new(IpAddr::V4(Ipv4Addr::LOCALHOST), 7777);

/// A server or host, `kit[0]`, and its clients, `kit[1]` onwards.
pub struct Kit {
    game: Game,
    /// Loads the files once, for every peer.
    assets: Rc<Engine>,
    network: MemoryNetwork,
    settings: Settings,
    seed: u64,
    peers: Vec<Peer>,
    /// A set-up's spectator, which has no index, so that a scenario does not meet it.
    spectator: Option<Peer>,
    now: Duration,
    tick: Duration,
}

impl Kit {
    /// A dedicated server of the game's first level, with no clients, on a clean link.
    pub fn builder(game: Game) -> KitBuilder {
        KitBuilder::new(game)
    }

    /// How many peers there are, those that have left included.
    #[allow(clippy::len_without_is_empty)]
    pub fn len(&self) -> usize {
        self.peers.len()
    }

    /// Every peer, the first server first.
    pub fn peers(&self) -> impl Iterator<Item = &Peer> {
        self.peers.iter()
    }

    /// The virtual time since the start.
    pub fn now(&self) -> Duration {
        self.now
    }

    /// The peer that runs the match: the first, or its successor.
    pub fn server(&self) -> Option<usize> {
        let servers = self
            .peers
            .iter()
            .enumerate()
            .filter(|(_, peer)| peer.is_playing() && peer.network.server().is_some());
        // One that is cut off may be hosting a match of its own.
        servers
            .rev()
            .max_by_key(|(_, peer)| {
                peer.network
                    .server()
                    .map(|server| server.connections().count())
            })
            .map(|(index, _)| index)
    }

    /// Adds a client, and steps until it plays. Returns its index.
    #[track_caller]
    pub fn join(&mut self) -> usize {
        let index = self.join_with(|_| {});
        self.wait_for(index);
        index
    }

    /// Adds a client with its own settings, which starts to connect at the next step.
    pub fn join_with(&mut self, configure: impl FnOnce(&mut Settings)) -> usize {
        self.join_as(self.game.clone(), configure)
    }

    /// As [`join_with`](Self::join_with), with another build of the game.
    pub fn join_as(&mut self, game: Game, configure: impl FnOnce(&mut Settings)) -> usize {
        let index = self.add_peer(game, configure);
        self.connect(index);
        index
    }

    /// Adds a spectator, and steps until it sees the match. The server must
    /// [take some](Settings::spectators). Returns its index.
    #[track_caller]
    pub fn spectate(&mut self) -> usize {
        let index = self.join_with(|settings| settings.spectate = true);
        self.wait_for(index);
        index
    }

    /// Adds a peer that plays a recording, and steps until it is paused at the start. Returns its index.
    #[track_caller]
    pub fn watch(&mut self, path: impl AsRef<Path>) -> usize {
        let index = self.add_peer(self.game.clone(), |_| {});
        if let Err(error) = self[index].network.watch(path) {
            panic!("{error}");
        }
        self[index].viewer().set_paused(true);
        self.wait_for(index);
        index
    }

    /// Makes a peer that has left join the present server, as a new player.
    pub fn connect(&mut self, index: usize) {
        let address = self
            .server()
            .and_then(|server| self.peers[server].network.local_addr())
            .unwrap_or(ADDRESS);
        self.peers[index]
            .network
            .join(&address.to_string())
            .expect("the kit's network takes any address");
    }

    /// Drops a peer, with no word to the others. Those after it move down by one.
    pub fn remove(&mut self, index: usize) {
        self.peers.remove(index);
    }

    /// Advances by one tick, with one frame on each peer.
    pub fn step(&mut self) {
        self.step_by(self.tick);
    }

    /// Advances by any time, with one frame on each peer.
    pub fn step_by(&mut self, time: Duration) {
        self.now += time;
        for peer in self.peers.iter_mut().chain(&mut self.spectator) {
            peer.step(time);
        }
    }

    /// Advances by this many seconds.
    pub fn run(&mut self, seconds: f32) {
        let end = self.now + Duration::from_secs_f32(seconds);
        while self.now < end {
            self.step();
        }
    }

    /// Steps until `done`, which must come within this many seconds.
    #[track_caller]
    pub fn run_until(&mut self, seconds: f32, what: &str, mut done: impl FnMut(&mut Kit) -> bool) {
        let end = self.now + Duration::from_secs_f32(seconds);
        while !done(self) {
            assert!(
                self.now < end,
                "not within {seconds} s: {what} (seed {})",
                self.seed
            );
            self.step();
        }
    }

    #[track_caller]
    fn wait_for(&mut self, index: usize) {
        self.run_until(30.0, "a peer joins", |kit| {
            if let Status::Ended(reason) = kit[index].status() {
                panic!("peer {index} could not play: {reason}");
            }
            kit.is_seated(index)
        });
    }

    /// Whether the server's scripts have heard of a peer's player, and the peer has caught up with that.
    fn is_seated(&self, index: usize) -> bool {
        if self[index].network.role() == Some(Role::Spectator) {
            return self[index].is_playing();
        }
        let Some(server) = self
            .server()
            .map(|server| &self.peers[server].network)
            .filter(|_| self.peers[index].is_playing())
        else {
            return false;
        };
        let sim = self.peers[index].network.sim();
        let player = sim.local.player();
        let Some(entered) =
            player.map_or(Some(Tick(0)), |player| server.server()?.entered_at(player))
        else {
            return false;
        };
        let is_due = |object: &Object| {
            let for_all = *object.schema().identity.interest == Interest::Everyone;
            object.born() <= entered && (for_all || object.header().trusts(player))
        };
        let due = server.sim().objects.find_living(is_due);
        due.iter().all(|id| sim.objects.get(*id).is_some())
    }

    fn add_peer(&mut self, game: Game, configure: impl FnOnce(&mut Settings)) -> usize {
        let mut settings = self.settings.clone();
        settings.name = format!("Peer {}", self.peers.len());
        let draw = self.seed ^ (self.peers.len() as u64) << 32 ^ self.now.as_micros() as u64;
        settings.conditions = settings
            .conditions
            .with_seed(fastrand::Rng::with_seed(draw).u64(..));
        configure(&mut settings);
        self.peers.push(Peer::new(
            game,
            &self.assets,
            self.network.clone(),
            settings,
        ));
        self.peers.len() - 1
    }
}

impl Index<usize> for Kit {
    type Output = Peer;

    fn index(&self, index: usize) -> &Peer {
        &self.peers[index]
    }
}

impl IndexMut<usize> for Kit {
    fn index_mut(&mut self, index: usize) -> &mut Peer {
        &mut self.peers[index]
    }
}

impl Drop for Kit {
    fn drop(&mut self) {
        if std::thread::panicking() {
            eprintln!(
                "the kit's seed was {}; it had run for {:.2} s",
                self.seed,
                self.now.as_secs_f32()
            );
        }
    }
}
