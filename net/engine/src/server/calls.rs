//! What players ask of the server, and whether they may.

use super::roster::Roster;
use crate::{
    api::{NetId, PlayerId, Spawn, To},
    protocol::{AskedSpawn, Down, PackedPose, Up},
    schema::CallKind,
    script::{Outcome, Scripts, Situation},
    sim::{Caller, Object, Stage, authority, lifecycle},
};
use fyrox_naia_core::Tick;
use std::collections::{BTreeMap, BTreeSet, VecDeque};

/// A call that waits: for `on_player_joined`, or for the states that its sender sent before it.
pub(super) struct Held {
    pub(super) not_before: Tick,
    pub(super) object: NetId,
    pub(super) call: Up,
    /// About the memory that it takes.
    pub(super) bytes: usize,
}

#[derive(Default)]
struct Queue {
    calls: VecDeque<Held>,
    bytes: usize,
}

pub(super) struct Calls {
    scripts: Scripts,
    queues: BTreeMap<PlayerId, Queue>,
    /// The objects that have been granted to someone in this tick.
    granted: BTreeSet<NetId>,
}

impl Calls {
    pub(super) fn new(scripts: Scripts) -> Self {
        Self {
            scripts,
            queues: BTreeMap::new(),
            granted: BTreeSet::new(),
        }
    }

    pub(super) fn begin_tick(&mut self) {
        self.granted.clear();
    }

    pub(super) fn holds_any_from(&self, player: PlayerId) -> bool {
        self.queues.contains_key(&player)
    }

    /// Returns the bytes that are now held for the player.
    pub(super) fn hold(&mut self, player: PlayerId, call: Held) -> usize {
        let queue = self.queues.entry(player).or_default();
        queue.bytes += call.bytes;
        queue.calls.push_back(call);
        queue.bytes
    }

    /// Runs the held calls that need wait no longer.
    pub(super) fn run_due(&mut self, stage: &mut Stage, roster: &Roster) {
        self.queues
            .retain(|player, _| stage.sim.players.get(*player).is_some());
        for player in self.queues.keys().copied().collect::<Vec<_>>() {
            if roster.entered_at(player).is_some() {
                self.run_held(stage, player, stage.sim.clock.tick());
            }
        }
    }

    /// Runs a player's held calls, as far as those that wait for a tick after `until`.
    pub(super) fn run_held(&mut self, stage: &mut Stage, player: PlayerId, until: Tick) {
        let Some(mut queue) = self.queues.remove(&player) else {
            return;
        };
        while let Some(held) = queue.calls.pop_front_if(|held| held.not_before <= until) {
            queue.bytes -= held.bytes;
            self.run(stage, Caller::Player(player), held.object, held.call);
        }
        if !queue.calls.is_empty() {
            self.queues.insert(player, queue);
        }
    }

    /// Runs the calls that scripts have made on the server itself, but for the first `skip`.
    pub(super) fn run_own(&mut self, stage: &mut Stage, skip: usize) {
        for call in stage.sim.calls.take(skip) {
            self.run(stage, call.caller, call.object, call.message);
        }
    }

    pub(super) fn run(&mut self, stage: &mut Stage, caller: Caller, id: NetId, call: Up) {
        let handled = match (call, caller.sender()) {
            (
                Up::Call {
                    number,
                    request,
                    argument,
                },
                _,
            ) => self.run_rpc(stage, caller, id, (number, request), &argument),
            (Up::RequestOwnership, Some(player)) => self.grant(stage, id, player),
            (Up::ReleaseOwnership, Some(player)) => release(stage, id, player),
            (asked, Some(player)) if has_authority(stage, id, player) => {
                act_for_owner(stage, id, player, asked)
            }
            _ => false,
        };
        stage.sim.counters.dropped_rpcs += u64::from(!handled);
        self.scripts.announce_spawns(stage);
    }

    /// Returns whether the handler ran.
    fn run_rpc(
        &self,
        stage: &mut Stage,
        caller: Caller,
        id: NetId,
        (number, request): (u32, u32),
        argument: &[u8],
    ) -> bool {
        let Some(&call) = stage
            .sim
            .catalog
            .call(number)
            .filter(|call| call.kind != CallKind::ToClients)
        else {
            return false;
        };
        let is_entitled = |object: &Object| match caller {
            Caller::Server(_) => true,
            Caller::Player(player) => call.anyone || object.header().trusts(Some(player)),
        };
        let situation = Situation::Server {
            sender: caller.sender(),
        };
        let entitled = stage.sim.objects.living(id).is_some_and(is_entitled);
        let outcome = entitled.then(|| {
            self.scripts
                .run_call(stage, id, number, call.kind, argument, situation)
        });
        let handled = matches!(outcome, Some(Outcome::Done(_) | Outcome::Answer(_)));
        if call.kind != CallKind::Request {
            return handled;
        }
        let answer = match outcome {
            Some(Outcome::Answer(Ok(bytes))) => stage
                .sim
                .local
                .check_size(bytes.len())
                .map(|()| bytes)
                .map_err(|error| error.to_string()),
            Some(Outcome::Answer(refusal)) => refusal,
            Some(_) => Err("the server could not read the request".to_owned()),
            None => Err("only the object's owner may ask this".to_owned()),
        };
        match caller {
            Caller::Player(player) => {
                let answer = Down::Answer {
                    request,
                    answer: answer.map(Into::into),
                };
                stage
                    .sim
                    .outbox
                    .push(To::Player(player), id, None, true, answer);
            }
            Caller::Server(_) => self.scripts.answer(
                stage,
                request,
                answer.as_deref().map_err(String::as_str),
                situation,
            ),
        }
        handled
    }

    /// Returns whether the object can be asked for at all.
    fn grant(&mut self, stage: &mut Stage, id: NetId, player: PlayerId) -> bool {
        let Some(object) = requestable(stage, id) else {
            return false;
        };
        // Of two requests in one tick the first wins, even where scripts let objects be taken.
        if object.header().owner != Some(player)
            && !self.granted.contains(&id)
            && self.scripts.grants_ownership(stage, id, player)
        {
            self.granted.insert(id);
            authority::set_owner(stage, id, Some(player));
        }
        true
    }
}

fn requestable<'a>(stage: &'a Stage, id: NetId) -> Option<&'a Object> {
    stage
        .sim
        .objects
        .living(id)
        .filter(|object| *object.schema().identity.requestable)
}

fn release(stage: &mut Stage, id: NetId, player: PlayerId) -> bool {
    let is_owner =
        requestable(stage, id).is_some_and(|object| object.header().owner == Some(player));
    if is_owner {
        authority::set_owner(stage, id, None);
    }
    is_owner
}

/// An object that has been despawned in this tick counts: its last tick may have asked for more.
fn has_authority(stage: &Stage, id: NetId, player: PlayerId) -> bool {
    stage.sim.objects.get(id).is_some_and(|object| {
        let header = object.header();
        header.owner_decides(&object.schema().identity) && header.owner == Some(player)
    })
}

/// Does what the `tick` of an owner with authority has asked for. Returns whether it may.
fn act_for_owner(stage: &mut Stage, id: NetId, owner: PlayerId, asked: Up) -> bool {
    match asked {
        Up::Effect { prefab, pose } => {
            let Some(pose) = pose
                .unpack()
                .filter(|_| stage.sim.level.prefab(prefab).is_some())
            else {
                return false;
            };
            // The owner has played it already.
            let effect = Down::Effect {
                prefab,
                pose: PackedPose::new(pose),
            };
            stage
                .sim
                .outbox
                .push(To::Others, id, Some(owner), true, effect);
            true
        }
        Up::Despawn => {
            lifecycle::despawn(stage.sim, id);
            true
        }
        Up::Spawn(asked) => spawn_for_owner(stage, owner, *asked),
        _ => false,
    }
}

fn spawn_for_owner(stage: &mut Stage, owner: PlayerId, asked: AskedSpawn) -> bool {
    let schema = stage.sim.level.spawnable(asked.prefab);
    let Some(schema) = schema
        .ok()
        .filter(|schema| *schema.identity.owners_may_spawn)
    else {
        return false;
    };
    let mut how = Spawn::at(asked.pose)
        .owner(asked.owned.then_some(owner))
        .controller(asked.controller)
        .encoded_data(asked.data);
    (how.velocity, how.spin) = (asked.velocity.map(Into::into), asked.spin.map(Into::into));
    if let Err(error) = lifecycle::spawn(stage, asked.prefab, how) {
        stage
            .sim
            .log
            .mistake(format!("{}: an owner's spawn failed: {error}", schema.name));
    }
    true
}
