//! The whole match at one tick, from which another peer can carry it on.
//!
//! A successor plays a snapshot as the client that it is: the objects that it has keep their nodes and
//! take the snapshot's values, and the others appear or go, with the usual callbacks. So whatever its
//! scripts have painted or built stays. Only then does it become the server.
//!
//! It travels as [`Parts`], one for each object, of which only the changes are sent. Most of those would
//! be poses and velocities, which the successor gets in its updates anyway. So while its link loses
//! nothing they are left out, and it takes them from the update of the snapshot's tick.

use crate::{
    api::{NetId, Player, PlayerId, Settings, plain_text},
    protocol::{ColliderId, Header, Pause, Successor, Token, decode, encode},
    schema::{PartKind, Schema, State},
    script::{Notice, Scripts, Situation},
    sim::{
        Contact, Home, SavedState, Stage, authority, carrying, collider_handle, collider_id,
        lifecycle::{self, Start},
    },
};
use fyrox_naia_core::{
    Limits, Tick,
    parts::{Parts, SECRET},
    session::Client,
};
use serde::{Deserialize, Serialize};
use std::{collections::BTreeMap, ops::Range, time::Duration};

/// The host's settings that belong to the match, and so outlive it.
#[derive(Clone, Default, Serialize, Deserialize)]
pub(crate) struct Rules {
    has_password: bool,
    players: u32,
    message_bytes: u32,
    rejoin_time: Duration,
    send_rate: u32,
    same_data: bool,
    takes_browsers: bool,
    spectators: u32,
    spectator_delay: Duration,
    spectators_see_all: bool,
}

impl Rules {
    pub(crate) fn new(settings: &Settings, send_rate: u32) -> Self {
        Self {
            has_password: settings.has_password(),
            players: settings.limits.players,
            message_bytes: settings.limits.message_bytes,
            rejoin_time: settings.rejoin_time,
            send_rate,
            same_data: settings.same_data,
            takes_browsers: settings.takes_browsers,
            spectators: settings.spectators,
            spectator_delay: settings.spectator_delay,
            spectators_see_all: settings.spectators_see_all,
        }
    }

    pub(crate) fn takes_browsers(&self) -> bool {
        self.takes_browsers
    }
}

#[derive(Serialize, Deserialize)]
pub(crate) struct SavedPlayer {
    pub(crate) id: PlayerId,
    pub(crate) name: String,
    #[serde(with = "serde_bytes")]
    pub(crate) payload: Vec<u8>,
    pub(crate) computer: bool,
    pub(crate) token: Token,
    /// Whether this level's scripts have heard of the player, and whether any level's have.
    pub(crate) entered: bool,
    pub(crate) ever_entered: bool,
}

#[derive(Clone, Serialize, Deserialize)]
struct SavedObject {
    header: Header,
    state: State,
    /// The lanes that a client gets as its motion, and whether they have been left out.
    motion: Vec<Range<usize>>,
    lacks_motion: bool,
    touching: Vec<ColliderId>,
    /// The play tick at which its lifetime ends.
    end: Option<Tick>,
    home: Option<Home>,
}

#[derive(Default, Serialize, Deserialize)]
pub(crate) struct Snapshot {
    host: PlayerId,
    rules: Rules,
    tick: Tick,
    tick_rate: u32,
    pause: Pause,
    seed: u64,
    level: String,
    /// The level that the match was about to move to.
    next_level: Option<String>,
    round_in_progress: bool,
    next_object: NetId,
    next_player: PlayerId,
    #[serde(skip)]
    players: Vec<SavedPlayer>,
    /// Those of them who can be reached, and so could succeed the next host too.
    #[serde(skip)]
    candidates: Vec<Successor>,
    #[serde(skip)]
    objects: BTreeMap<NetId, SavedObject>,
    match_state: SavedState,
    viewpoints: Vec<(PlayerId, NetId)>,
}

impl Snapshot {
    pub(crate) fn take(
        stage: &Stage,
        rules: Rules,
        players: Vec<SavedPlayer>,
        next_player: PlayerId,
        candidates: Vec<Successor>,
        next_level: Option<String>,
    ) -> Self {
        let (sim, graph) = (&*stage.sim, &stage.scene.graph);
        let mut objects = BTreeMap::new();
        for (id, object) in sim
            .objects
            .iter()
            .filter(|(_, object)| !object.is_despawned())
        {
            let touching = sim.contacts.touching(id).iter();
            let saved = SavedObject {
                header: object.header().clone(),
                state: object.state().clone(),
                motion: motion_lanes(object.schema()),
                lacks_motion: false,
                touching: touching
                    .filter_map(|contact| collider_id(&sim.objects, graph, contact.collider()))
                    .collect(),
                end: sim.lifetimes.end(id),
                home: sim.objects.home(id).cloned(),
            };
            objects.insert(id, saved);
        }
        let viewpoint = |player: &Player| Some((player.id, sim.players.viewpoint(player.id)?));
        Self {
            host: sim.local.player().unwrap_or_default(),
            rules,
            tick: sim.clock.tick(),
            tick_rate: sim.clock.tick_rate(),
            pause: sim.clock.pause(),
            seed: sim.random.seed(),
            level: sim.level.path().to_owned(),
            next_level,
            round_in_progress: sim.orders.round_in_progress(),
            next_object: sim.objects.next_id(),
            next_player,
            players,
            candidates,
            objects,
            match_state: sim.match_state.save(),
            viewpoints: sim.players.iter().filter_map(viewpoint).collect(),
        }
    }

    /// For a successor whose update of this tick has the motion of the objects that it `is_sent`.
    pub(crate) fn to_parts(&self, is_sent: impl Fn(NetId) -> bool) -> Parts {
        let mut parts = Parts::from([
            (NetId::NONE.0, encode(self).into()),
            (SECRET, encode(&(&self.players, &self.candidates)).into()),
        ]);
        for (id, saved) in &self.objects {
            let mut saved = saved.clone();
            saved.lacks_motion = is_sent(*id);
            if saved.lacks_motion {
                (saved.motion.iter()).for_each(|lanes| saved.state.lanes[lanes.clone()].fill(0));
            }
            parts.insert(id.0, encode(&saved).into());
        }
        parts
    }

    pub(crate) fn host(&self) -> PlayerId {
        self.host
    }

    pub(crate) fn level(&self) -> &str {
        &self.level
    }

    pub(crate) fn next_level(&self) -> Option<&String> {
        self.next_level.as_ref()
    }

    /// Everyone in the match, and the id that the next player gets.
    pub(crate) fn players(&self) -> (&[SavedPlayer], PlayerId) {
        (&self.players, self.next_player)
    }

    pub(crate) fn candidates(&self) -> &[Successor] {
        &self.candidates
    }

    /// This peer's settings, for carrying on the match. If that had a password, this peer knows it.
    pub(crate) fn settings_from(&self, own: &Settings) -> Settings {
        let (mut settings, rules) = (own.clone(), &self.rules);
        settings.password.take_if(|_| !rules.has_password);
        settings.limits.players = rules.players;
        settings.limits.message_bytes = rules.message_bytes.min(own.limits.queue_bytes);
        settings.rejoin_time = rules.rejoin_time;
        settings.same_data = rules.same_data;
        settings.takes_browsers = rules.takes_browsers;
        settings.spectators = rules.spectators;
        settings.spectator_delay = rules.spectator_delay;
        settings.spectators_see_all = rules.spectators_see_all;
        settings.send_rate = Some(rules.send_rate);
        settings
    }

    /// Brings a client that is in the snapshot's level to its tick. The snapshot came from the
    /// network, so whatever does not fit the level is left out.
    pub(crate) fn restore(&self, scripts: &Scripts, stage: &mut Stage) {
        self.restore_match(stage);
        self.remove_others(scripts, stage);
        let next_object = self.next_object.min(NetId::FIRST_PROVISIONAL);
        stage.sim.objects.set_next_id(next_object);
        let mut restored = Vec::new();
        for (&id, saved) in self.objects.range(..next_object) {
            if restore_object(stage, id, saved) {
                restored.push((id, saved));
            }
        }
        carrying::follow_carriers(stage);
        scripts.announce_spawns(stage);
        for (id, _) in &restored {
            scripts.announce_changes(stage, *id);
        }
        for (id, saved) in restored {
            // Again, since the callbacks may have changed what only a host is told.
            authority::write_state(stage, id, |part| part.is_script_data());
            scripts.accept_changes(stage, id);
            let sim = &mut *stage.sim;
            let touching = saved.touching.iter().filter_map(|collider| {
                collider_handle(&sim.objects, &stage.scene.graph, *collider)
            });
            let contacts: Vec<_> = touching
                .map(|collider| Contact::new(&sim.objects, &stage.scene.graph, collider))
                .collect();
            sim.contacts.set_touching(id, &contacts);
            sim.lifetimes.set_end(id, saved.end);
            sim.objects.set_home(id, saved.home.clone());
        }
        stage
            .sim
            .orders
            .set_round_in_progress(self.round_in_progress);
    }

    fn restore_match(&self, stage: &mut Stage) {
        let sim = &mut *stage.sim;
        sim.begin_match(self.tick_rate, self.seed);
        sim.clock.set_tick(self.tick);
        sim.clock.set_view_time(self.tick.0.into());
        sim.clock.set_pause(self.pause);
        sim.match_state.restore(self.match_state.clone());
        sim.players = Default::default();
        for saved in &self.players {
            let name = plain_text(&saved.name, sim.local.limits().name_chars as usize);
            sim.players.insert(Player {
                connected: saved.computer || Some(saved.id) == sim.local.player(),
                computer: saved.computer,
                payload: saved.payload.clone(),
                ..Player::new(saved.id, name)
            });
        }
        for (player, object) in &self.viewpoints {
            sim.players.set_viewpoint(*player, Some(*object));
        }
    }

    /// Ends the objects that the snapshot does not have.
    fn remove_others(&self, scripts: &Scripts, stage: &mut Stage) {
        for id in stage.sim.objects.find_all(|_| true) {
            let Some(object) = stage.sim.objects.get_mut(id) else {
                continue;
            };
            let stays = self.objects.get(&id).is_some_and(|saved| {
                id < self.next_object
                    && saved.header.origin == object.header().origin
                    && object.schema().fits(&saved.state)
            });
            if !stays {
                object.set_despawned(true);
                scripts.notify(stage, id, Situation::Shared, Notice::Despawning);
                lifecycle::remove(stage, id);
            }
        }
    }
}

fn motion_lanes(schema: &Schema) -> Vec<Range<usize>> {
    let is_motion = |kind: &PartKind| matches!(kind, PartKind::Pose(_) | PartKind::Velocity(_));
    let parts = schema.parts.iter();
    let sent = parts.filter(|it| is_motion(&it.kind) && it.slot.is_none() && it.reaches(false));
    sent.map(|part| part.lanes.clone()).collect()
}

/// A snapshot as a successor holds it, which is decoded only if that takes over.
pub(crate) struct HeldSnapshot {
    parts: Parts,
    /// Of the connection that brought it.
    limits: Limits,
    tick: Tick,
    /// Each object's lanes at that tick, or at the last before it that has come.
    lanes: BTreeMap<NetId, Vec<i32>>,
    /// The update of that tick can no longer be on its way.
    is_complete: bool,
}

impl HeldSnapshot {
    /// For the parts that were sent at `tick`.
    pub(crate) fn new(parts: Parts, tick: Tick, core: &Client) -> Self {
        let mut held = Self {
            parts,
            limits: core.limits().clone(),
            tick,
            lanes: BTreeMap::new(),
            is_complete: false,
        };
        held.take_lanes(core);
        held
    }

    fn take_lanes(&mut self, core: &Client) {
        for (id, track) in core
            .tracks()
            .filter(|(id, _)| self.parts.contains_key(&id.0))
        {
            let span = track.around(self.tick.0.into());
            let lanes = if span.fraction < 1.0 {
                span.from
            } else {
                span.to
            };
            self.lanes.insert(NetId(id.0), lanes.to_vec());
        }
    }

    /// Takes in the pieces of its update that came after it. Call it only with the same connection.
    pub(crate) fn complete(&mut self, core: &Client, now: Duration) {
        if !self.is_complete && core.view_time(now) >= self.tick.0.into() {
            self.is_complete = true;
            self.take_lanes(core);
        }
    }

    /// The connection that brought it has ended.
    pub(crate) fn seal(&mut self) {
        self.is_complete = true;
    }

    /// `None` if it cannot be read.
    pub(crate) fn decode(&self) -> Option<Snapshot> {
        let head = self.parts.get(&NetId::NONE.0)?;
        let mut snapshot: Snapshot = decode(head, &self.limits).ok()?;
        (snapshot.players, snapshot.candidates) =
            decode(self.parts.get(&SECRET)?, &self.limits).ok()?;
        for (&id, part) in self.parts.range(NetId::NONE.0 + 1..SECRET) {
            let mut saved: SavedObject = decode(part, &self.limits).ok()?;
            if !saved.lacks_motion || self.fill_in(NetId(id), &mut saved).is_some() {
                snapshot.objects.insert(NetId(id), saved);
            }
        }
        Some(snapshot)
    }

    /// `None` if the object was long gone when the snapshot came.
    fn fill_in(&self, id: NetId, saved: &mut SavedObject) -> Option<()> {
        for range in &saved.motion {
            let known = self.lanes.get(&id)?.get(range.clone())?;
            (saved.state.lanes.get_mut(range.clone())?).copy_from_slice(known);
        }
        Some(())
    }
}

/// Returns whether the object fits the level.
fn restore_object(stage: &mut Stage, id: NetId, saved: &SavedObject) -> bool {
    let (header, state) = (saved.header.clone(), saved.state.clone());
    if stage.sim.objects.get(id).is_none() {
        let schema = stage.sim.level.schema(header.origin);
        return schema.is_some_and(|schema| schema.fits(&state))
            && lifecycle::create(stage, id, header, Start::Restored(state)).is_ok();
    }
    lifecycle::set_vanished(stage, id, false);
    authority::receive_header(stage, id, header);
    if let Some(object) = stage.sim.objects.get_mut(id) {
        *object.observed_mut().state_mut() = state;
    }
    authority::write_state(stage, id, |_| true);
    true
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::protocol::Origin;
    use fyrox_naia_core::state::Value;

    #[test]
    fn snapshot_holds_a_value_of_the_full_depth_and_not_much_more() {
        let limits = Limits::default();
        let decodes = |depth: u32| {
            let value = (0..depth).fold(Value::Int(1), |inner, _| Value::List(vec![inner]));
            let object = SavedObject {
                header: Header::new(Origin::Prefab(0)),
                state: State {
                    lanes: Vec::new(),
                    slots: vec![value],
                },
                motion: Vec::new(),
                lacks_motion: false,
                touching: Vec::new(),
                end: None,
                home: None,
            };
            decode::<SavedObject>(&encode(&object), &limits).is_ok()
        };
        assert!(decodes(limits.message_depth));
        assert!(!decodes(limits.message_depth + 4));
    }
}
