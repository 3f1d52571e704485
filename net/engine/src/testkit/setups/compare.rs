//! Compares what one peer has observed with what was observed in play alone.

use super::{
    differences::Allowance,
    notes::{Callback, Note},
    setup::{Link, Setup},
    state::{State, print_pose},
    text::alike,
};
use crate::api::{Authority, Delivery};
use std::{
    collections::{BTreeMap, BTreeSet},
    fmt,
};

/// What was observed on the way to one rest, and there.
#[derive(Clone)]
pub(super) struct Observed {
    pub(super) notes: Vec<Note>,
    /// Until the last change.
    pub(super) seconds: f32,
    pub(super) effects: u64,
    pub(super) state: State,
    /// The subject's fields, as its `on_spawn` would see them now. `None` if it is gone.
    pub(super) subject_fields: Option<String>,
    pub(super) mistakes: BTreeSet<String>,
}

/// What a peer is in its match.
#[derive(Clone, Copy)]
pub(super) struct Viewpoint {
    pub(super) is_server: bool,
    pub(super) has_player: bool,
    /// Its player is the scenario's.
    pub(super) is_player: bool,
    /// It has just been sent the subject as it stands.
    pub(super) is_late: bool,
    /// A placed subject has just been given to the player.
    pub(super) is_arriving: bool,
    /// It is a client, and has heard from an object that it does not interpolate.
    pub(super) has_object_in_present: bool,
}

impl fmt::Display for Viewpoint {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(match (self.is_server, self.has_player, self.is_player) {
            (true, false, _) => "the dedicated server",
            (true, true, true) => "the player, who hosts",
            (true, true, false) => "the host",
            (false, _, true) => "the player's client",
            (false, _, false) => "another client",
        })
    }
}

/// Compares for one peer. An `Err` says what differs.
pub(super) struct Comparison<'a> {
    pub(super) setup: &'a Setup,
    pub(super) viewpoint: Viewpoint,
    pub(super) tolerance: f32,
}

impl Comparison<'_> {
    /// Whether an entry of the list of differences applies to this peer.
    fn allows(&self, allowance: Allowance) -> bool {
        let (setup, peer) = (self.setup, self.viewpoint);
        let by_owner = setup.authority == Authority::Owner;
        match allowance {
            Allowance::Prediction | Allowance::FirstValues => !peer.is_server,
            Allowance::NewScene => peer.is_late,
            Allowance::Placed => peer.is_arriving,
            Allowance::Unreliable => {
                setup.delivery == Delivery::Unreliable
                    && (!peer.is_server || (by_owner && !peer.is_player))
            }
            Allowance::LateClaims => by_owner && setup.link != Link::Clean && !peer.is_player,
            Allowance::Timelines => peer.has_object_in_present,
        }
    }

    /// Notes of `tick` are left to [`ticks`](Self::ticks).
    pub(super) fn notes(&self, heard: &[Note], alone: &Observed) -> Result<(), String> {
        let is_predicted = |note: &Note| note.callback == Callback::Collision && !note.on_server;
        let mut heard: Vec<_> = heard.iter().collect();
        heard.retain(|note| note.callback != Callback::Tick);
        if self.allows(Allowance::Prediction) {
            heard.retain(|note| !is_predicted(note));
        }
        if self.allows(Allowance::Placed) {
            return self.one_spawn(&heard, alone).map(drop);
        }
        if self.allows(Allowance::NewScene) {
            self.late_spawn(&heard, alone)?;
            heard.retain(|note| !matches!(note.callback, Callback::Spawn | Callback::Despawn));
        }
        let mut due: Vec<_> = alone.notes.iter().collect();
        due.retain(|note| self.is_due(note));
        if self.allows(Allowance::Unreliable) || self.allows(Allowance::LateClaims) {
            let is_change = |note: &mut &Note| note.callback == Callback::Change;
            let [changes, most] =
                [&mut heard, &mut due].map(|notes| Vec::from_iter(notes.extract_if(.., is_change)));
            if changes.len() > most.len() {
                return Err(mismatch(&changes, &most));
            }
        }
        let mut sequences: BTreeMap<&str, [Vec<&Note>; 2]> = BTreeMap::new();
        for (side, notes) in [heard, due].into_iter().enumerate() {
            for note in notes {
                sequences.entry(self.sequence(note)).or_default()[side].push(note);
            }
        }
        sequences
            .values()
            .try_for_each(|[heard, due]| self.in_order(heard, due))
    }

    /// `heard` is from all peers, since authority can move between them.
    pub(super) fn ticks(&self, heard: &[Note], alone: &Observed) -> Result<(), String> {
        if self.allows(Allowance::Placed) {
            return Ok(());
        }
        let [heard, due] = [heard, &alone.notes].map(|notes| {
            let counts = |note: &&Note| note.callback == Callback::Tick && note.has_authority;
            Vec::from_iter(notes.iter().filter(counts))
        });
        self.in_order(&heard, &due)
    }

    pub(super) fn effects(&self, played: u64, alone: &Observed) -> Result<(), String> {
        let due = alone.effects * u64::from(self.viewpoint.has_player);
        if played == due || self.allows(Allowance::NewScene) || self.allows(Allowance::Placed) {
            return Ok(());
        }
        Err(format!("played {played} effects, and not {due}"))
    }

    pub(super) fn state(&self, state: &State, alone: &State) -> Result<(), String> {
        let mut lines = Vec::new();
        for name in BTreeSet::from_iter(state.keys().chain(alone.keys())) {
            let [has, due] = [state, alone].map(|state| state.get(name).map_or("absent", |v| v));
            if !self.alike(has, due) {
                lines.push(format!("\n    {name} is {has}\n      and not {due}"));
            }
        }
        if lines.is_empty() {
            return Ok(());
        }
        Err(format!("has another state:{}", lines.concat()))
    }

    fn alike(&self, a: &str, b: &str) -> bool {
        alike(a, b, self.tolerance)
    }

    /// Whether this peer must make a note that was made in play alone.
    fn is_due(&self, note: &Note) -> bool {
        match note.callback {
            Callback::Spawn | Callback::Despawn | Callback::Change | Callback::OwnerChanged => true,
            Callback::Frame | Callback::Clients => self.viewpoint.has_player,
            Callback::Input | Callback::Player => self.viewpoint.is_player,
            Callback::Server | Callback::Collision => self.viewpoint.is_server,
            Callback::Tick => false,
        }
    }

    /// Notes of one sequence must keep their order.
    fn sequence<'a>(&self, note: &'a Note) -> &'a str {
        match note.callback {
            Callback::Input => "(input)",
            Callback::Frame => "(frame)",
            _ if self.allows(Allowance::Timelines) => &note.object,
            _ => "",
        }
    }

    fn in_order(&self, heard: &[&Note], due: &[&Note]) -> Result<(), String> {
        let same = |(heard, due): (&&Note, &&Note)| {
            (heard.callback, &heard.object) == (due.callback, &due.object)
                && self.alike(&heard.what, &due.what)
                && self.saw_the_same(heard, due)
        };
        if heard.len() == due.len() && heard.iter().zip(due).all(same) {
            return Ok(());
        }
        Err(mismatch(heard, due))
    }

    fn saw_the_same(&self, heard: &Note, due: &Note) -> bool {
        let first_values = due.first_values.as_ref();
        let paced = matches!(due.callback, Callback::Input | Callback::Frame);
        self.alike(&heard.fields, &due.fields)
            || paced
            || self.allows(Allowance::Unreliable)
            || (self.allows(Allowance::FirstValues)
                && first_values.is_some_and(|fields| self.alike(&heard.fields, fields)))
    }

    /// The subject's one `on_spawn`, if it lives.
    fn one_spawn<'a>(
        &self,
        heard: &[&'a Note],
        alone: &Observed,
    ) -> Result<Option<&'a Note>, String> {
        let is_spawn = |note: &&&Note| note.script.is_none() && note.callback == Callback::Spawn;
        let spawns: Vec<_> = heard.iter().filter(is_spawn).copied().collect();
        let (count, due) = (spawns.len(), usize::from(alone.subject_fields.is_some()));
        if count != due {
            return Err(format!(
                "heard the subject's on_spawn {count} times, and not {due}"
            ));
        }
        Ok(spawns.first().copied())
    }

    fn late_spawn(&self, heard: &[&Note], alone: &Observed) -> Result<(), String> {
        let (Some(spawn), Some(fields)) = (self.one_spawn(heard, alone)?, &alone.subject_fields)
        else {
            return Ok(());
        };
        let saw = format!("{}{}", spawn.fields, print_pose(spawn.pose));
        let due = format!("{fields}{}", alone.state["subject: pose"]);
        if self.alike(&saw, &due) {
            return Ok(());
        }
        Err(format!(
            "saw in the subject's on_spawn\n    {saw}\n  and not\n    {due}"
        ))
    }
}

fn mismatch(heard: &[&Note], due: &[&Note]) -> String {
    let list = |notes: &[&Note]| {
        if notes.is_empty() {
            return " nothing".to_owned();
        }
        let line = |note: &&Note| {
            let (object, what, fields) = (&note.object, &note.what, &note.fields);
            format!("\n    {:?}: {object} {what} [{fields}]", note.callback)
        };
        notes.iter().map(line).collect::<String>()
    };
    format!("heard{}\n  and not{}", list(heard), list(due))
}
