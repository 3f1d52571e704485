//! The match as it stands on one peer, and what every role does to it alike.

mod attachment;
mod callbacks;
mod capture;
mod effects;
mod level;
mod lifecycle;
mod messages;
mod object;
mod rewind;
mod simulation;
mod smoothing;
mod trail;

pub(crate) use crate::physics::body;
pub(crate) use level::{Level, LevelLoad, LoadedLevel, load_error};
pub(crate) use messages::{Call, Outgoing, Request};
pub(crate) use object::{Mode, Motion, Object};
pub(crate) use smoothing::Offset;

use crate::{
    Game, Limits, NetContext, NetError, NetId, Player, PlayerId, Settings, Tick, TickTimes,
};
use fyrox::{
    core::{log::Log, pool::Handle},
    fxhash::FxHashMap,
    graph::SceneGraph,
    gui::UserInterface,
    scene::{Scene, node::Node},
};
use std::{
    collections::{BTreeMap, BTreeSet, VecDeque},
    sync::Arc,
};

/// What the running callback is part of.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Phase {
    /// Anything that happens once: input, messages, lifecycle, a tick with authority.
    Live,
    Prediction,
    Replay,
    Frame,
}

/// The running callback is an object's `tick` or `on_collision`, which act for its controller.
#[derive(Clone, Copy)]
pub(crate) struct Simulating {
    pub(crate) controller: Option<PlayerId>,
}

/// What a script asks of the server, to be done when the tick is over.
pub(crate) enum Order {
    Kick(PlayerId, String),
    ChangeLevel(String),
}

#[derive(Clone, Default)]
pub(crate) struct Counters {
    pub(crate) dropped_inputs: u64,
    pub(crate) dropped_states: u64,
    pub(crate) dropped_rpcs: u64,
    pub(crate) effects: u64,
    pub(crate) rollbacks: u64,
    pub(crate) replayed_ticks: u64,
    pub(crate) last_correction_m: f32,
}

/// What the program around the match may want to hear. Each list is bounded, in case it does not.
#[derive(Default)]
pub(crate) struct Journal {
    pub(crate) mistakes: BTreeSet<String>,
    pub(crate) events: Vec<String>,
    pub(crate) tick_times: Vec<TickTimes>,
}

impl Journal {
    const MAX_ENTRIES: usize = 1024;

    /// Logs a set-up mistake or a script's error, the first time only.
    pub(crate) fn mistake(&mut self, message: String) {
        if self.mistakes.len() < Self::MAX_ENTRIES && !self.mistakes.contains(&message) {
            Log::err(&message);
            self.mistakes.insert(message);
        }
    }

    pub(crate) fn event(&mut self, line: String) {
        if self.events.len() < Self::MAX_ENTRIES {
            self.events.push(line);
        }
    }

    pub(crate) fn tick_took(&mut self, times: TickTimes) {
        if self.tick_times.len() < Self::MAX_ENTRIES {
            self.tick_times.push(times);
        }
    }
}

pub(crate) struct World {
    pub(crate) game: Arc<Game>,
    pub(crate) limits: Limits,
    pub(crate) is_server: bool,
    pub(crate) you: Option<PlayerId>,
    pub(crate) bot: bool,
    pub(crate) presents: bool,
    pub(crate) seed: u64,

    pub(crate) tick: Tick,
    pub(crate) tick_rate: u32,
    /// On a client, the tick at which interpolated objects are shown.
    pub(crate) view_time: f64,
    pub(crate) frame_seconds: f32,
    pub(crate) phase: Phase,
    pub(crate) simulating: Option<Simulating>,

    pub(crate) level: Level,
    pub(crate) players: BTreeMap<PlayerId, Player>,
    pub(crate) objects: BTreeMap<NetId, Object>,
    pub(crate) roots: FxHashMap<Handle<Node>, NetId>,
    pub(crate) next_id: NetId,
    /// Objects that have yet to hear `on_spawn`.
    pub(crate) newborn: VecDeque<NetId>,
    /// Objects that go at the end of the tick, and have yet to hear `on_despawn`.
    pub(crate) doomed: VecDeque<NetId>,

    /// The scripts that are out of their nodes, running.
    pub(crate) lent: Vec<(Handle<Node>, usize)>,
    pub(crate) sender: Option<PlayerId>,
    pub(crate) outbox: Vec<Outgoing>,
    /// For the server: on a client, to be sent; on the server, its own, to be handled.
    pub(crate) calls: VecDeque<Call>,
    pub(crate) requests: BTreeMap<u32, Request>,
    next_request: u32,
    pub(crate) orders: Vec<Order>,
    pub(crate) leaving: bool,
    pub(crate) round_in_progress: bool,

    /// On the server, the tick that each remote player was looking at when giving this tick's input.
    pub(crate) view_times: BTreeMap<PlayerId, f64>,
    predicted_effects: Vec<effects::Predicted>,
    drawn: Vec<smoothing::Drawn>,
    pub(crate) physics: crate::physics::Physics,

    pub(crate) counters: Counters,
    pub(crate) journal: Journal,
}

impl World {
    pub(crate) fn new(
        game: Arc<Game>,
        settings: &Settings,
        is_server: bool,
        you: Option<PlayerId>,
    ) -> Self {
        Self {
            game,
            limits: settings.limits.clone(),
            is_server,
            you,
            bot: settings.bot,
            presents: settings.presents && you.is_some(),
            seed: 0,
            tick: Tick(0),
            tick_rate: 1,
            view_time: 0.0,
            frame_seconds: 0.0,
            phase: Phase::Live,
            simulating: None,
            level: Level::default(),
            players: BTreeMap::new(),
            objects: BTreeMap::new(),
            roots: FxHashMap::default(),
            next_id: if is_server {
                NetId(1)
            } else {
                NetId::FIRST_PROVISIONAL
            },
            newborn: VecDeque::new(),
            doomed: VecDeque::new(),
            lent: Vec::new(),
            sender: None,
            outbox: Vec::new(),
            calls: VecDeque::new(),
            requests: BTreeMap::new(),
            next_request: 0,
            orders: Vec::new(),
            leaving: false,
            round_in_progress: false,
            view_times: BTreeMap::new(),
            predicted_effects: Vec::new(),
            drawn: Vec::new(),
            physics: Default::default(),
            counters: Counters::default(),
            journal: Journal::default(),
        }
    }

    pub(crate) fn tick_seconds(&self) -> f32 {
        1.0 / self.tick_rate as f32
    }

    pub(crate) fn ticks_in(&self, seconds: f32) -> u32 {
        (seconds * self.tick_rate as f32).ceil() as u32
    }

    pub(crate) fn is_predicting(&self) -> bool {
        matches!(self.phase, Phase::Prediction | Phase::Replay)
    }

    pub(crate) fn living(&self, id: NetId) -> Option<&Object> {
        self.objects.get(&id).filter(|object| !object.despawned)
    }

    /// The ids of the living objects that pass a test. A list, so that callbacks can change the world.
    pub(crate) fn select(&self, test: impl Fn(&Object) -> bool) -> Vec<NetId> {
        self.objects
            .iter()
            .filter(|(_, object)| !object.despawned && test(object))
            .map(|(id, _)| *id)
            .collect()
    }

    /// A generator that depends only on the match, the object, the tick and the draws before it.
    pub(crate) fn draw(&mut self, id: NetId) -> fastrand::Rng {
        let draws = self
            .objects
            .get_mut(&id)
            .map_or(0, |object| object.count_draw(self.tick));
        let mix = |seed: u64, part: u32| fastrand::Rng::with_seed(seed ^ u64::from(part)).u64(..);
        fastrand::Rng::with_seed([id.0, self.tick.0, draws].into_iter().fold(self.seed, mix))
    }

    pub(crate) fn check_size(&self, bytes: usize) -> Result<(), NetError> {
        // Room for the message around the value.
        const ENVELOPE_BYTES: usize = 64;
        let most = (self.limits.message_bytes as usize).saturating_sub(ENVELOPE_BYTES);
        match bytes <= most {
            true => Ok(()),
            false => Err(NetError::OverLimit(format!(
                "{bytes} bytes in one message; `message_bytes` allows {most}"
            ))),
        }
    }
}

/// The world together with the scene that it is played in.
pub(crate) struct Stage<'a> {
    pub(crate) world: &'a mut World,
    pub(crate) scene: &'a mut Scene,
    pub(crate) hud: Option<&'a mut UserInterface>,
}

impl Stage<'_> {
    pub(crate) fn context(&mut self, id: NetId, node: Handle<Node>) -> NetContext<'_> {
        NetContext {
            stage: Stage {
                world: self.world,
                scene: self.scene,
                hud: self.hud.as_deref_mut(),
            },
            id,
            node,
        }
    }

    pub(crate) fn in_phase<R>(&mut self, phase: Phase, run: impl FnOnce(&mut Self) -> R) -> R {
        let outer = std::mem::replace(&mut self.world.phase, phase);
        let result = run(self);
        self.world.phase = outer;
        result
    }

    pub(crate) fn object_at(&self, mut node: Handle<Node>) -> Option<NetId> {
        loop {
            if let Some(id) = self.world.roots.get(&node) {
                return Some(*id);
            }
            node = self.scene.graph.try_get_node(node).ok()?.parent();
        }
    }
}
