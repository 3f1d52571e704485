//! One scenario being played in one set-up.

use super::{
    compare::Observed,
    notes::{Note, Recorder, Witness},
    observer::{Late, Observer},
    peers::Peers,
    setup::{History, Origin, Setup},
    text::alike,
};
use crate::{
    api::{NetId, PlayerId, Pose, Spawn},
    script::NetContext,
    testkit::Kit,
};
use fyrox::{keyboard::KeyCode, resource::model::ModelResource};

/// What a run needs of its scenario.
pub(super) struct Plan<'a> {
    pub(super) setup: Setup,
    pub(super) level: &'a str,
    pub(super) watched: &'a [String],
    pub(super) tolerance: f32,
    /// The rest at which the set-up's history happens.
    pub(super) history_at: usize,
    /// `None` while play alone is recorded.
    pub(super) alone: Option<&'a [Observed]>,
}

/// A scenario's hold on its match. Its methods panic when the match differs from play alone.
pub struct Run<'a> {
    plan: Plan<'a>,
    peers: Peers,
    observer: Observer<'a>,
    subject: NetId,
    /// What play alone has observed at each rest so far.
    rests: Vec<Observed>,
    history_is_due: bool,
}

impl<'a> Run<'a> {
    /// The scenario's object.
    pub fn subject(&self) -> NetId {
        self.subject
    }

    /// The scenario's player, who owns the subject at first.
    pub fn player(&self) -> PlayerId {
        self.peers.player_id()
    }

    /// The set-up that is being played.
    pub fn setup(&self) -> &Setup {
        &self.plan.setup
    }

    /// The kit, for what the other methods do not cover.
    pub fn kit(&mut self) -> &mut Kit {
        self.peers.kit()
    }

    /// The kit's index of each peer that is in the match, the server first.
    pub fn peers(&self) -> Vec<usize> {
        self.peers.present()
    }

    /// Runs code with the subject's context on the server, between two ticks.
    #[track_caller]
    pub fn on_server<R>(&mut self, act: impl FnOnce(&mut NetContext) -> R) -> R {
        let (server, subject) = (self.peers.server(), self.subject);
        self.kit()[server].with(subject, act)
    }

    /// Runs code with the subject's context on the player's machine, between two ticks.
    #[track_caller]
    pub fn on_player<R>(&mut self, act: impl FnOnce(&mut NetContext) -> R) -> R {
        let (player, subject) = (self.peers.player(), self.subject);
        self.kit()[player].with(subject, act)
    }

    /// The player holds a key down.
    pub fn press(&mut self, key: KeyCode) {
        let player = self.peers.player();
        self.kit()[player].press(key);
    }

    /// The player lets a key go.
    pub fn release(&mut self, key: KeyCode) {
        let player = self.peers.player();
        self.kit()[player].release(key);
    }

    /// Plays on for this many seconds.
    pub fn wait(&mut self, seconds: f32) {
        self.peers.wait(seconds);
    }

    /// Plays on until `done`, which must come within 20 s.
    #[track_caller]
    pub fn until(&mut self, what: &str, done: impl FnMut(&mut Kit) -> bool) {
        self.peers.until(what, done);
    }

    /// Plays on until nothing changes any more, and compares every peer with play alone. The set-up's
    /// history happens at one of the rests.
    #[track_caller]
    pub fn rest(&mut self) {
        self.reach_rest(Late::Nobody);
        self.play_history();
    }

    /// As [`rest`](Self::rest), and asserts what has been noted since the last rest in play alone.
    /// Each line is the name of an object's root, or `subject`, and the text of a note.
    #[track_caller]
    pub fn expect(&mut self, lines: &[&str]) {
        self.reach_rest(Late::Nobody);
        if let (None, Some(observed)) = (self.plan.alone, self.rests.last()) {
            let line = |note: &Note| format!("{} {}", note.object, note.what);
            let noted: Vec<_> = observed.notes.iter().map(line).collect();
            let same = |(a, b): (&String, &&str)| alike(a, b, self.plan.tolerance);
            assert!(
                noted.len() == lines.len() && noted.iter().zip(lines).all(same),
                "play alone noted {noted:#?}, and not {lines:#?}"
            );
        }
        self.play_history();
    }

    /// Brings the subject in, and plays to the first rest.
    pub(super) fn begin(
        plan: Plan<'a>,
        start_peers: impl FnOnce() -> Peers,
        prefab: ModelResource,
        start: Pose,
    ) -> Self {
        let recorder = Recorder::start();
        let mut peers = start_peers();
        let (server, player) = (peers.server(), peers.player_id());
        let server = &mut peers.kit()[server];
        let (subject, late) = if plan.setup.origin == Origin::Spawned {
            recorder.take();
            let how = Spawn::at(start).owner(player);
            let spawned = server.with(None, |ctx| ctx.spawn(&Some(prefab), how));
            let subject = spawned.unwrap_or_else(|error| panic!("cannot spawn: {error}"));
            (subject, Late::Nobody)
        } else {
            let find = |ctx: &mut NetContext| ctx.all::<Witness>().next().map(|(id, _)| id);
            let placed = server.with(None, find);
            let subject = placed.expect("the placed subject is gone before the scenario starts");
            server.with(subject, |ctx| ctx.set_owner(player));
            (subject, Late::AllForPlaced)
        };
        let mut run = Self {
            observer: Observer::new(recorder, subject, player, plan.watched, plan.tolerance),
            plan,
            peers,
            subject,
            rests: Vec::new(),
            history_is_due: true,
        };
        run.reach_rest(late);
        run.play_history();
        run
    }

    /// Makes sure that nothing more is on its way. Returns what play alone observed.
    pub(super) fn end(mut self) -> Vec<Observed> {
        self.rest();
        self.rests
    }

    #[track_caller]
    fn reach_rest(&mut self, late: Late) {
        let Some(alone) = self.plan.alone else {
            return self.rests.push(self.observer.record(&mut self.peers));
        };
        let index = self.rests.len();
        let rest = alone.get(index);
        let rest = rest.expect("the scenario has more rests here than in play alone");
        if let Err(difference) = self.observer.await_match(&mut self.peers, rest, late) {
            panic!("on the way to rest {index}, {difference}");
        }
        self.rests.push(rest.clone());
    }

    #[track_caller]
    fn play_history(&mut self) {
        if !self.history_is_due || self.rests.len() <= self.plan.history_at {
            return;
        }
        self.history_is_due = false;
        let subject = self.subject;
        match self.plan.setup.history {
            History::FromStart => {}
            History::JoinedLate => self.upset(Peers::join_late),
            History::Rejoined => self.upset(Peers::rejoin),
            History::BackInInterest => self.upset(|peers| peers.hide_and_show(subject)),
            History::OneMigration | History::TwoMigrations => {
                (0..self.plan.setup.migrations()).for_each(|_| self.upset(Peers::migrate));
            }
            History::LevelChange => self.change_level(),
        }
    }

    /// Nothing may come of an upset, but that some peers are sent the match anew.
    #[track_caller]
    fn upset(&mut self, upset: impl FnOnce(&mut Peers) -> Vec<usize>) {
        let late = upset(&mut self.peers);
        if self.plan.setup.history == History::Rejoined {
            let server = self.peers.server();
            let host = self.kit()[server].network.local_player();
            self.observer.forget_other_hosts(host);
        }
        let index = self.rests.len() - 1;
        let unchanged = Observed {
            notes: Vec::new(),
            effects: 0,
            seconds: 0.0,
            ..self.rests[index].clone()
        };
        let late = Late::Peers(&late);
        if let Err(difference) = self.observer.await_match(&mut self.peers, &unchanged, late) {
            panic!("in the history at rest {index}, {difference}");
        }
    }

    /// Play alone changes its level too, since that ends the other objects.
    #[track_caller]
    fn change_level(&mut self) {
        let server = self.peers.server();
        let count = |ctx: &mut NetContext| ctx.all::<Witness>().count();
        let before = self.kit()[server].with(None, count);
        // A placed subject that was despawned would come back with its level, as another object.
        let subject = self.subject;
        if !self.kit()[server].has(subject) {
            return;
        }
        self.peers.change_level(self.plan.level);
        self.reach_rest(Late::Nobody);
        let after = self.kit()[server].with(None, count);
        assert!(
            after <= before,
            "the level change made a copy of the subject"
        );
    }
}
