//! Rough treatment for any game: hosts go, players come and go, levels change, links are cut and peers
//! hitch, at any moment and in bursts. Nobody may be lost, unless more have gone than a match can spare.

use fyrox_naia::{
    Conditions, DisconnectReason, NetworkIdentity, Role, Status,
    testkit::{Kit, KitBuilder, Peer},
};
use std::{collections::VecDeque, time::Duration};

const MOST_PEERS: usize = 5;
/// A host names this many successors, so this many peers can go at once.
const SUCCESSORS: usize = 2;
/// What a new host needs to name successors, once it has settled.
const NAMING_SECONDS: f32 = 1.0;
/// The mean time between blows, and within a burst, in seconds.
const CALM_SECONDS: f32 = 8.0;
const BURST_SECONDS: f32 = 0.5;
const LINES_KEPT: usize = 60;

#[derive(Default, Debug, PartialEq)]
pub(crate) struct Tally {
    pub(crate) joins: u64,
    pub(crate) leaves: u64,
    pub(crate) migrations: u64,
    /// Hosts that went during a join, a load or another migration.
    pub(crate) untimely_migrations: u64,
    pub(crate) level_changes: u64,
    pub(crate) hitches: u64,
    pub(crate) cuts: u64,
    /// Newcomers whose host went before it answered, and peers of a match that had none to spare.
    pub(crate) excused: u64,
}

/// What the storm knows of the peer with the same index.
#[derive(Default)]
struct Seat {
    /// When its hitch ends, and when its link is mended.
    frozen_until: Option<Duration>,
    cut_until: Option<Duration>,
    /// It is not the library's fault if this peer's match ends.
    excused: bool,
}

pub(crate) struct Storm {
    pub(crate) kit: Kit,
    pub(crate) tally: Tally,
    pub(crate) random: fastrand::Rng,
    seats: Vec<Seat>,
    levels: Vec<&'static str>,
    conditions: Conditions,
    /// Of every peer, in seconds. Whatever else takes time is a multiple of it.
    timeout: f32,
    next_blow: Duration,
    /// Since when all have been in one match, with no blow.
    calm_since: Duration,
    /// How many more peers may go before a host has had time to name new successors. Below zero, the
    /// match may end or split.
    spare: isize,
    names: u32,
    /// What has happened lately, to print after a failure.
    lines: VecDeque<String>,
}

impl Storm {
    /// The match starts in the first of the levels.
    pub(crate) fn new(
        builder: KitBuilder,
        levels: &[&'static str],
        seed: u64,
        conditions: Conditions,
        timeout: f32,
    ) -> Self {
        let builder = builder.settings(|settings| {
            settings.timeout = Duration::from_secs_f32(timeout);
            settings.rejoin_time = 4 * settings.timeout;
        });
        let builder = builder.level(levels[0]).seed(seed).conditions(conditions);
        let kit = builder.host().clients(2).start();
        Self {
            tally: Tally::default(),
            random: fastrand::Rng::with_seed(seed),
            seats: kit.peers().map(|_| Seat::default()).collect(),
            levels: levels.to_vec(),
            conditions,
            timeout,
            next_blow: kit.now(),
            calm_since: kit.now(),
            spare: 0,
            names: kit.len() as u32,
            lines: VecDeque::new(),
            kit,
        }
    }

    /// Whether a peer's program is running, and in a level.
    pub(crate) fn can_act(&self, peer: usize) -> bool {
        self.seats[peer].frozen_until.is_none() && self.kit[peer].status() == Status::Playing
    }

    /// Plays for this many seconds, with blows.
    pub(crate) fn rage(&mut self, seconds: f32) {
        let end = self.later(seconds);
        while self.kit.now() < end {
            self.step();
            if self.kit.now() >= self.next_blow {
                self.strike();
                let in_burst = self.random.bool();
                let mean = if in_burst {
                    BURST_SECONDS
                } else {
                    CALM_SECONDS
                };
                let pause = 2.0 * mean * self.random.f32();
                self.next_blow = self.later(pause);
            }
        }
    }

    /// Strikes no more, and waits on a clean link until all are in one match. It undoes nothing.
    pub(crate) fn abate(&mut self) {
        let end = self.later(10.0 * self.timeout);
        while !self.is_together() && self.kit.now() < end {
            self.step();
        }
        if !self.is_together() {
            self.end_split();
        }
        self.set_link(Conditions::CLEAN.with_latency_ms(30));
    }

    /// What must hold of any game once its peers agree. Then the link is bad again.
    pub(crate) fn check_and_resume(&mut self) {
        for peer in 0..self.kit.len() {
            // The stand-in of a predicted shot is in no report either, but it goes.
            let end = self.later(10.0);
            while has_ghost(&self.kit[peer]) {
                assert!(self.kit.now() < end, "peer {peer} has a ghost");
                self.step();
            }
            let mistakes = Vec::from_iter(self.kit[peer].network.mistakes());
            assert_eq!(mistakes, [""; 0], "peer {peer}");
        }
        let server = self.kit[self.kit.server().unwrap()].report();
        let end = self.later(2.0 * self.timeout);
        while let Some((peer, ticks)) = self.stray_clock() {
            assert!(
                self.kit.now() < end,
                "peer {peer} is {ticks} ticks ahead of its host"
            );
            self.step();
        }
        self.step();
        self.step();
        let tick = self.kit[self.kit.server().unwrap()].report().tick;
        assert!(tick > server.tick, "the match stands still");
        self.set_link(self.conditions);
    }

    /// A client whose clock is more than half a second from its host's.
    fn stray_clock(&self) -> Option<(usize, i64)> {
        let tick = |peer: &Peer| i64::from(peer.report().tick.0);
        let host = tick(&self.kit[self.kit.server()?]);
        let mut leads = self.kit.peers().map(|peer| tick(peer) - host).enumerate();
        leads.find(|(_, lead)| lead.abs() > 30)
    }

    fn later(&self, seconds: f32) -> Duration {
        self.kit.now() + Duration::from_secs_f32(seconds)
    }

    fn log(&mut self, peer: usize, line: &str) {
        let (name, now) = (&self.kit[peer].network.settings.name, self.kit.now());
        self.lines
            .push_back(format!("{:.2} s: {name}: {line}", now.as_secs_f64()));
        if self.lines.len() > LINES_KEPT {
            self.lines.pop_front();
        }
    }

    fn set_link(&mut self, conditions: Conditions) {
        (0..self.kit.len()).for_each(|peer| self.kit[peer].set_conditions(conditions));
    }

    fn step(&mut self) {
        self.kit.step();
        let now = self.kit.now();
        for peer in (0..self.kit.len()).rev() {
            let seat = &mut self.seats[peer];
            if seat.frozen_until.take_if(|end| *end <= now).is_some() {
                self.kit[peer].freeze(false);
            }
            if seat.cut_until.take_if(|end| *end <= now).is_some() {
                self.kit[peer].cut_link(false);
            }
            for event in self.kit[peer].network.take_events() {
                self.log(peer, &event);
            }
            if let Status::Ended(reason) = self.kit[peer].status() {
                self.lose(peer, &reason);
            }
        }
        if self.kit.len() == 0 {
            self.host_anew();
        }
        self.excuse_newcomers();
        if !self.is_together() {
            self.calm_since = now;
        } else if (now - self.calm_since).as_secs_f32() > self.timeout + NAMING_SECONDS {
            self.spare = (self.kit.len() - 1).min(SUCCESSORS) as isize;
            self.seats.iter_mut().for_each(|seat| seat.excused = false);
        }
    }

    /// One who has not been let in may be asking a host that has gone, or that is about to step down.
    fn excuse_newcomers(&mut self) {
        let is_host = |peer: &&Peer| peer.network.role() == Some(Role::Host);
        if self.kit.peers().filter(is_host).count() != 1 || self.kit.server().is_none() {
            for (peer, seat) in self.kit.peers().zip(&mut self.seats) {
                seat.excused |= peer.status() == Status::Connecting;
            }
        }
    }

    fn is_together(&self) -> bool {
        let is_host = |peer: &&Peer| peer.network.role() == Some(Role::Host);
        let has_all = |peer: &Peer| {
            let connected = peer.network.players().filter(|player| player.connected);
            peer.status() == Status::Playing && connected.count() == self.kit.len()
        };
        let is_well = |seat: &Seat| seat.frozen_until.is_none() && seat.cut_until.is_none();
        self.kit.peers().filter(is_host).count() == 1
            && self.kit.peers().all(has_all)
            && self.seats.iter().all(is_well)
    }

    fn lose(&mut self, peer: usize, reason: &DisconnectReason) {
        self.log(peer, &format!("ends: {reason}"));
        let is_full = reason.to_string().contains("full");
        assert!(
            self.seats[peer].excused || self.spare < 0 || is_full,
            "a peer was lost: {reason}"
        );
        self.tally.excused += 1;
        self.remove(peer);
    }

    /// The players of the smaller matches give up, and those of the largest must be all that is left.
    fn end_split(&mut self) {
        let statuses = Vec::from_iter(
            self.kit
                .peers()
                .map(|peer| (peer.status(), peer.network.role())),
        );
        let all_play = self
            .kit
            .peers()
            .all(|peer| peer.status() == Status::Playing);
        assert!(
            self.spare < 0 && all_play,
            "the peers do not find each other: {statuses:?}"
        );
        self.tally.excused += self.kit.len() as u64;
        (0..self.kit.len()).rev().for_each(|peer| self.remove(peer));
        self.host_anew();
    }

    fn host_anew(&mut self) {
        self.join();
        let address = "127.0.0.1:0".parse().unwrap();
        self.kit[0].network.host(self.levels[0], address).unwrap();
        self.kit
            .run_until(60.0, "a new match starts", |kit| kit.server().is_some());
        self.log(0, "hosts a new match");
        self.spare = 0;
    }

    fn remove(&mut self, peer: usize) {
        self.kit.remove(peer);
        self.seats.remove(peer);
    }

    fn strike(&mut self) {
        let peer = self.random.usize(..self.kit.len());
        let host = self.kit.server();
        let short = self.timeout / 3.0 * self.random.f32();
        match (self.random.u32(..100), host) {
            (0..36, _) if self.kit.len() < MOST_PEERS => self.join(),
            (36..44, _) => self.depart(peer),
            (44..62, Some(host)) => self.depart(host),
            (62..72, Some(host)) => self.change_level(host),
            (72..82, _) => self.hitch(peer, short),
            (82..88, _) => self.hitch_together(short),
            (88..91, _) if self.may_lose(peer) => self.hitch(peer, self.timeout + 3.0 * short),
            (91..96, _) => self.cut(peer, short),
            (96..100, _) if self.may_lose(peer) => self.cut(peer, self.timeout + 3.0 * short),
            _ => {}
        }
    }

    /// Counts a peer as gone, for good or for a while. Now and then one goes that cannot be spared.
    fn may_lose(&mut self, peer: usize) -> bool {
        if self.kit.len() == 1 || (self.spare < 1 && self.random.u32(..20) > 0) {
            return false;
        }
        (self.spare, self.calm_since) = (self.spare - 1, self.kit.now());
        // One who has not been let in has no place to come back to.
        self.seats[peer].excused |= self.kit[peer].status() == Status::Connecting;
        if self.kit[peer].network.role() == Some(Role::Host) {
            for other in 0..self.kit.len() {
                // The host itself is given up by the others, and a newcomer knows of nobody else.
                let is_new = self.kit[other].status() == Status::Connecting;
                self.seats[other].excused |= other == peer || is_new;
            }
        }
        true
    }

    fn join(&mut self) {
        let name = format!("Peer {}", self.names);
        let peer = self.kit.join_with(|settings| settings.name = name);
        self.seats.push(Seat::default());
        self.excuse_newcomers();
        self.kit[peer].set_clock_drift(if self.random.bool() { 200.0 } else { -200.0 });
        self.kit[peer].delay_loading(2.0 * self.random.f32());
        (self.names, self.tally.joins) = (self.names + 1, self.tally.joins + 1);
        self.log(peer, "starts to join");
    }

    fn depart(&mut self, peer: usize) {
        let untimely = !self.is_together();
        if !self.may_lose(peer) {
            return;
        }
        if self.kit[peer].network.role() == Some(Role::Host) {
            self.tally.migrations += 1;
            self.tally.untimely_migrations += u64::from(untimely);
        } else {
            self.tally.leaves += 1;
        }
        let quits = self.random.bool() && self.seats[peer].frozen_until.is_none();
        self.log(peer, if quits { "QUITS" } else { "DIES" });
        if quits {
            self.kit[peer].leave();
        }
        self.remove(peer);
    }

    fn change_level(&mut self, host: usize) {
        let level = self.levels[self.random.usize(..self.levels.len())];
        for peer in 0..self.kit.len() {
            self.kit[peer].delay_loading(2.0 * self.random.f32().powi(3));
        }
        self.kit[host]
            .with(None, |ctx| ctx.change_level(level))
            .unwrap();
        self.tally.level_changes += 1;
        self.log(host, &format!("CHANGES the level to {level}"));
    }

    /// Whether a peer is free of hitches and cuts, two of which in a row could add up to a timeout.
    fn is_untouched(&self, peer: usize) -> bool {
        self.seats[peer].frozen_until.is_none() && self.seats[peer].cut_until.is_none()
    }

    fn hitch(&mut self, peer: usize, seconds: f32) {
        if self.is_untouched(peer) {
            self.seats[peer].frozen_until = Some(self.later(seconds));
            self.kit[peer].freeze(true);
            self.tally.hitches += 1;
            self.log(peer, &format!("HITCHES for {seconds:.2} s"));
        }
    }

    /// As on one overloaded machine: long frames for all, with a few short ones between.
    fn hitch_together(&mut self, seconds: f32) {
        let times = self.random.u32(1..8);
        self.log(
            0,
            &format!("HITCHES with all, {times} times for {seconds:.2} s"),
        );
        for _ in 0..times {
            self.kit.step_by(Duration::from_secs_f32(seconds));
            self.calm_since = self.kit.now();
            (0..3).for_each(|_| self.step());
        }
        self.tally.hitches += u64::from(times);
    }

    fn cut(&mut self, peer: usize, seconds: f32) {
        if self.is_untouched(peer) {
            self.seats[peer].cut_until = Some(self.later(seconds));
            self.kit[peer].cut_link(true);
            self.tally.cuts += 1;
            self.log(peer, &format!("is CUT off for {seconds:.2} s"));
        }
    }
}

fn has_ghost(peer: &Peer) -> bool {
    let nodes = peer.scene().graph.linear_iter();
    let roots = nodes.filter(|n| n.is_globally_enabled() && n.has_script::<NetworkIdentity>());
    roots.count() != peer.report().objects.len()
}

impl Drop for Storm {
    fn drop(&mut self) {
        if std::thread::panicking() {
            self.lines.iter().for_each(|line| eprintln!("{line}"));
        }
    }
}
