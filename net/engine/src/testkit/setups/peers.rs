//! The machines of one set-up, and what befalls them.

use super::{
    notes::Witness,
    setup::{History, Link, Machine, Setup},
};
use crate::{
    api::{NetId, PlayerId, Role, Status},
    testkit::{BAD_LINK, Kit, KitBuilder, Peer},
};
use fyrox::engine::Engine;
use fyrox_naia_core::socket::Conditions;
use std::{rc::Rc, time::Duration};

/// Short, so that little time is spent on noticing a lost connection.
const TIMEOUT: Duration = Duration::from_millis(1500);
/// For anything that a set-up waits for, in seconds.
const PATIENCE: f32 = 20.0;
/// How often a host sends its successors a snapshot, in seconds.
const SNAPSHOT_INTERVAL: f32 = 0.5;

/// In the order of joining: the hosts that will go, a server or host that stays unless the player is
/// to host, the player, and the second player, who only looks on. A spectator watches them all.
pub(super) struct Peers {
    kit: Kit,
    setup: Setup,
    player: usize,
    /// The hosts before this index have gone.
    first: usize,
    random: fastrand::Rng,
}

impl Peers {
    pub(super) fn start(builder: KitBuilder, assets: Rc<Engine>, setup: Setup) -> Self {
        let is_client = !matches!(setup.machine, Machine::Alone | Machine::Host);
        let player = setup.migrations() + usize::from(is_client);
        let clients = player + usize::from(setup.history != History::JoinedLate);
        let conditions = match setup.link {
            Link::Clean => Conditions::CLEAN,
            Link::Bad => BAD_LINK,
            Link::Slow => Conditions::CLEAN.with_bandwidth_kbit(256),
        };
        let builder = builder
            .seed(setup.seed)
            .conditions(conditions)
            .settings(|settings| {
                settings.timeout = TIMEOUT;
                // The subject's scripts decide who sees it.
                (settings.spectators, settings.spectators_see_all) = (2, true);
            });
        let builder = match setup.machine {
            Machine::Alone => builder.alone().clients(0),
            Machine::Host | Machine::ClientOfHost => builder.host().clients(clients),
            Machine::ClientOfServer => builder.clients(clients),
        };
        let mut kit = builder.start_with(assets);
        if setup.machine != Machine::Alone {
            kit.spectate();
            kit.spectator = kit.peers.pop();
        }
        Self {
            kit,
            setup,
            player,
            first: 0,
            random: fastrand::Rng::with_seed(setup.seed),
        }
    }

    pub(super) fn kit(&mut self) -> &mut Kit {
        &mut self.kit
    }

    /// `None` in play alone.
    pub(super) fn spectator(&mut self) -> Option<&mut Peer> {
        self.kit.spectator.as_mut()
    }

    pub(super) fn setup(&self) -> &Setup {
        &self.setup
    }

    pub(super) fn server(&self) -> usize {
        self.first
    }

    pub(super) fn player(&self) -> usize {
        self.player
    }

    pub(super) fn player_id(&self) -> PlayerId {
        self.kit[self.player].player()
    }

    /// The peers that are in the match.
    pub(super) fn present(&self) -> Vec<usize> {
        let in_match = |peer: &usize| self.kit[*peer].network.role().is_some();
        (self.first..self.kit.len()).filter(in_match).collect()
    }

    pub(super) fn seconds(&self) -> f32 {
        self.kit.now().as_secs_f32()
    }

    /// Long enough for a word to go to the server and come back, with a loss on the way, in seconds.
    pub(super) fn round_trip(&self) -> f32 {
        match self.setup.link {
            Link::Clean => 0.1,
            Link::Bad | Link::Slow => 0.4,
        }
    }

    pub(super) fn frame(&mut self) {
        // Rounded up, so that no frame falls just short of its tick.
        let nanoseconds = 1_000_000_000u64.div_ceil(self.setup.frame_rate.into());
        self.kit.step_by(Duration::from_nanos(nanoseconds));
    }

    pub(super) fn wait(&mut self, seconds: f32) {
        let end = self.seconds() + seconds;
        while self.seconds() < end {
            self.frame();
        }
    }

    #[track_caller]
    pub(super) fn until(&mut self, what: &str, mut done: impl FnMut(&mut Kit) -> bool) {
        let end = self.seconds() + PATIENCE;
        while !done(&mut self.kit) {
            assert!(self.seconds() < end, "not within {PATIENCE} s: {what}");
            self.frame();
        }
    }

    /// Each of these returns the peers that have been sent the match anew.
    pub(super) fn join_late(&mut self) -> Vec<usize> {
        let peer = self.kit.join_with(|_| {});
        self.until_together();
        vec![peer]
    }

    pub(super) fn rejoin(&mut self) -> Vec<usize> {
        let peer = self.random.usize(self.player.max(1)..=self.player + 1);
        self.await_snapshot();
        self.kit[peer].cut_link(true);
        self.until("a client notices its loss", |kit| !is_client(kit, peer));
        self.kit[peer].cut_link(false);
        self.until_together();
        vec![peer]
    }

    pub(super) fn hide_and_show(&mut self, subject: NetId) -> Vec<usize> {
        let (server, peer) = (self.server(), self.player + 1);
        if !self.kit[server].has(subject) {
            return Vec::new();
        }
        for hidden_from in [Some(self.kit[peer].player()), None] {
            self.kit[server].with_script(subject, |witness: &mut Witness, _| {
                witness.hidden_from = hidden_from;
            });
            self.until("the subject leaves or enters an interest", |kit| {
                kit[peer].has(subject) == hidden_from.is_none()
            });
        }
        vec![peer]
    }

    pub(super) fn migrate(&mut self) -> Vec<usize> {
        self.await_snapshot();
        let host = self.first;
        if self.random.bool() {
            self.kit[host].leave();
            self.frame();
        }
        self.kit[host].freeze(true);
        self.first += 1;
        self.until_together();
        self.present()[1..].to_vec()
    }

    pub(super) fn change_level(&mut self, level: &str) {
        let (server, present) = (self.server(), self.present());
        let scenes = |kit: &Kit| Vec::from_iter(present.iter().map(|p| kit[*p].network.scene()));
        let before = scenes(&self.kit);
        self.kit[server]
            .with(None, |ctx| ctx.change_level(level))
            .unwrap_or_else(|error| panic!("cannot change the level: {error}"));
        self.until("every peer has the new level", |kit| {
            scenes(kit).iter().zip(&before).all(|(new, old)| new != old)
        });
        self.until_together();
    }

    /// A successor that loses its host goes back to its last snapshot, so that must be of this rest.
    fn await_snapshot(&mut self) {
        if self.setup.machine != Machine::ClientOfServer {
            self.wait(SNAPSHOT_INTERVAL + 2.0 * self.round_trip());
        }
    }

    /// Until every peer plays in the server's match, and sees just the others there.
    fn until_together(&mut self) {
        let (server, present) = (self.server(), self.present());
        let players = present.len() - usize::from(self.setup.machine == Machine::ClientOfServer);
        self.until("every peer plays with the others", |kit| {
            present.iter().all(|peer| {
                let roster = kit[*peer]
                    .network
                    .players()
                    .filter(|player| !player.computer);
                kit[*peer].status() == Status::Playing
                    && is_client(kit, *peer) == (*peer != server)
                    && roster
                        .map(|player| player.connected)
                        .eq(vec![true; players])
            })
        });
    }
}

fn is_client(kit: &Kit, peer: usize) -> bool {
    kit[peer].status() == Status::Playing && kit[peer].network.role() == Some(Role::Client)
}
