//! Watches a match from rest to rest. In play alone it records, and in a set-up it compares.

use super::{
    compare::{Comparison, Observed, Viewpoint},
    notes::{Callback, Note, Recorder, fields_on},
    peers::Peers,
    state::{self, State},
    text::comparable,
};
use crate::{
    api::{NetId, PlayerId, Status},
    script::NetContext,
    testkit::Peer,
};
use fyrox::graph::SceneGraph;
use std::collections::{BTreeMap, BTreeSet};

/// How often a set-up is compared while it differs, in seconds.
const POLL: f32 = 0.1;
/// Play alone is at rest when nothing has changed for this long, in seconds.
const QUIET: f32 = 0.3;
const LONGEST_ALONE: f32 = 60.0;
/// How much longer than play alone a set-up may take to reach a rest, in seconds.
const PATIENCE: f32 = 5.0;

/// The peers that were not there to hear what play alone did.
#[derive(Clone, Copy)]
pub(super) enum Late<'a> {
    Nobody,
    Peers(&'a [usize]),
    AllForPlaced,
}

pub(super) struct Observer<'a> {
    recorder: Recorder,
    subject: NetId,
    player: PlayerId,
    watched: &'a [String],
    tolerance: f32,
    /// Since the last rest.
    notes: Vec<Note>,
    /// By peer, at the last rest.
    effects: BTreeMap<usize, u64>,
    /// The same for the spectator.
    watched_effects: u64,
}

impl<'a> Observer<'a> {
    pub(super) fn new(
        recorder: Recorder,
        subject: NetId,
        player: PlayerId,
        watched: &'a [String],
        tolerance: f32,
    ) -> Self {
        Self {
            recorder,
            subject,
            player,
            watched,
            tolerance,
            notes: Vec::new(),
            effects: BTreeMap::new(),
            watched_effects: 0,
        }
    }

    /// Plays alone until nothing changes any more.
    #[track_caller]
    pub(super) fn record(&mut self, peers: &mut Peers) -> Observed {
        let (peer, began) = (peers.player(), peers.seconds());
        let (mut last, mut changed) = (None, began);
        while peers.seconds() < changed + QUIET {
            assert!(
                changed < began + LONGEST_ALONE,
                "play alone does not come to rest within {LONGEST_ALONE} s"
            );
            peers.frame();
            self.collect_notes();
            self.note_first_values(peers, peer);
            let now = Some((self.notes.len(), self.state(&mut peers.kit()[peer])));
            if now != last {
                (last, changed) = (now, peers.seconds());
            }
        }
        let fields = |ctx: &mut NetContext| {
            let root = ctx.other(self.subject)?.root();
            let fields = fields_on(ctx.graph().try_get_node(root).ok()?, None);
            Some(comparable(&fields, self.subject, self.player))
        };
        let observed = Observed {
            subject_fields: peers.kit()[peer].with(None, fields),
            seconds: changed - began,
            effects: self.new_effects(peers, peer),
            state: self.state(&mut peers.kit()[peer]),
            mistakes: mistakes(peers),
            notes: std::mem::take(&mut self.notes),
        };
        self.count_effects(peers);
        observed
    }

    /// Plays until every peer agrees with play alone, or else says how one differs. What is doubled
    /// or late shows at the next rest, and a run ends with one that expects nothing.
    pub(super) fn await_match(
        &mut self,
        peers: &mut Peers,
        alone: &Observed,
        late: Late,
    ) -> Result<(), String> {
        peers.wait(alone.seconds + peers.round_trip());
        let end = peers.seconds() + PATIENCE;
        while let Err(difference) = self.compare(peers, alone, late) {
            if peers.seconds() > end {
                return Err(difference);
            }
            peers.wait(POLL);
        }
        self.notes.clear();
        self.count_effects(peers);
        Ok(())
    }

    /// A successor that is cut off hosts a copy of its own, until it finds the match again.
    pub(super) fn forget_other_hosts(&mut self, host: Option<PlayerId>) {
        self.collect_notes();
        self.notes
            .retain(|note| !note.on_server || note.peer == host);
    }

    fn compare(&mut self, peers: &mut Peers, alone: &Observed, late: Late) -> Result<(), String> {
        self.collect_notes();
        let setup = *peers.setup();
        for peer in peers.present() {
            let network = &peers.kit()[peer].network;
            let (status, local_player) = (network.status(), network.local_player());
            let mut heard = self.notes.clone();
            heard.retain(|note| note.peer == local_player);
            let viewpoint = Viewpoint {
                is_server: peer == peers.server(),
                has_player: local_player.is_some(),
                is_player: peer == peers.player(),
                is_late: matches!(late, Late::Peers(late) if late.contains(&peer)),
                is_arriving: matches!(late, Late::AllForPlaced),
                has_object_in_present: heard.iter().any(|note| note.in_present),
            };
            let blame = |what| format!("{viewpoint} (peer {peer}) {what}");
            if status != Status::Playing {
                return Err(blame(format!("is {status:?}")));
            }
            let comparison = Comparison {
                setup: &setup,
                viewpoint,
                tolerance: self.tolerance,
            };
            if viewpoint.is_server {
                let ticks = comparison.ticks(&self.notes, alone);
                ticks.map_err(|what| format!("the peers with authority {what}"))?;
            }
            comparison.notes(&heard, alone).map_err(blame)?;
            let effects = self.new_effects(peers, peer);
            comparison.effects(effects, alone).map_err(blame)?;
            let state = self.state(&mut peers.kit()[peer]);
            comparison.state(&state, &alone.state).map_err(blame)?;
        }
        let seen = self.compare_spectator(peers, alone, late);
        seen.map_err(|what| format!("the spectator {what}"))?;
        let (logged, due) = (mistakes(peers), &alone.mistakes);
        if logged != *due {
            return Err(format!("the mistakes are {logged:#?}, and not {due:#?}"));
        }
        Ok(())
    }

    /// A feed has one state for each update, so its callbacks are not compared.
    fn compare_spectator(
        &self,
        peers: &mut Peers,
        alone: &Observed,
        late: Late,
    ) -> Result<(), String> {
        let setup = *peers.setup();
        let Some(spectator) = peers.spectator() else {
            return Ok(());
        };
        if spectator.status() != Status::Playing {
            return Err(format!("is {:?}", spectator.status()));
        }
        let viewpoint = Viewpoint {
            is_server: false,
            has_player: true,
            is_player: false,
            is_late: matches!(late, Late::Peers(_)) && setup.migrations() > 0,
            is_arriving: matches!(late, Late::AllForPlaced),
            has_object_in_present: false,
        };
        let comparison = Comparison {
            setup: &setup,
            viewpoint,
            tolerance: self.tolerance,
        };
        comparison.effects(
            spectator.network.stats().effects - self.watched_effects,
            alone,
        )?;
        comparison.state(&self.state(spectator), &alone.state)
    }

    fn collect_notes(&mut self) {
        for mut note in self.recorder.take() {
            if note.id == self.subject {
                note.object = "subject".to_owned();
            } else if note.script.is_none() {
                continue;
            }
            note.what = comparable(&note.what, self.subject, self.player);
            note.fields = comparable(&note.fields, self.subject, self.player);
            self.notes.push(note);
        }
    }

    fn note_first_values(&mut self, peers: &mut Peers, peer: usize) {
        let graph = &peers.kit()[peer].scene().graph;
        for note in &mut self.notes {
            if note.callback == Callback::Spawn
                && note.first_values.is_none()
                && let Ok(node) = graph.try_get_node(note.node)
            {
                let fields = fields_on(node, note.script);
                note.first_values = Some(comparable(&fields, self.subject, self.player));
            }
        }
    }

    fn state(&self, peer: &mut Peer) -> State {
        let mut state = state::read(peer, self.subject, self.watched);
        for value in state.values_mut() {
            *value = comparable(value, self.subject, self.player);
        }
        state
    }

    fn new_effects(&self, peers: &mut Peers, peer: usize) -> u64 {
        let before = self.effects.get(&peer).copied().unwrap_or(0);
        peers.kit()[peer].report().stats.effects - before
    }

    fn count_effects(&mut self, peers: &mut Peers) {
        self.watched_effects = peers.spectator().map_or(0, |it| it.network.stats().effects);
        for peer in peers.present() {
            let effects = peers.kit()[peer].report().stats.effects;
            self.effects.insert(peer, effects);
        }
    }
}

/// Of all peers together: a script's mistake is logged where the script ran.
fn mistakes(peers: &mut Peers) -> BTreeSet<String> {
    let mistakes = peers.kit().peers().flat_map(|peer| peer.network.mistakes());
    mistakes.map(str::to_owned).collect()
}
