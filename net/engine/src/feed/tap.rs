//! Writes a peer's objects, messages and players into frames.

use super::stored;
use crate::{
    api::{Interest, NetId, PlayerId},
    assets::asset_path,
    protocol::{Down, Header, Origin},
    schema::{Schema, State},
    sim::Sim,
};
use fyrox::fxhash::{FxHashMap, FxHashSet};
use fyrox_naia_core::{
    Tick,
    feed::{Call, Event, Frame, Kind, Spawn, Writer},
};

/// The players that a message is for.
#[derive(Clone, Copy, Default)]
pub(crate) struct Recipients {
    pub(crate) only: Option<PlayerId>,
    pub(crate) except: Option<PlayerId>,
}

#[derive(Clone, Copy, Default)]
enum Phase {
    /// It waits for a cut.
    #[default]
    Idle,
    Cut,
    /// With the tick of its last frame.
    Running(Tick),
    /// The match is too large. It tries again in the next level.
    Failed,
}

#[derive(Default)]
pub(crate) struct Tap {
    writer: Writer,
    /// Whether it takes what only some players are sent.
    sees_all: bool,
    phase: Phase,
    kinds: FxHashMap<Origin, u32>,
    /// The objects that this frame ends.
    gone: FxHashSet<NetId>,
    /// They outlive a cut.
    markers: Vec<String>,
    /// The chat's count at the last frame.
    chat_count: u64,
    frames: Vec<Frame>,
}

impl Tap {
    pub(crate) fn new(sees_all: bool) -> Self {
        Self {
            sees_all,
            ..Self::default()
        }
    }

    /// Whether it must be [cut](Self::cut) before it takes anything.
    pub(crate) fn is_idle(&self) -> bool {
        matches!(self.phase, Phase::Idle)
    }

    pub(crate) fn has_failed(&self) -> bool {
        matches!(self.phase, Phase::Failed)
    }

    /// The level is over. What no frame has taken is lost.
    pub(crate) fn stop(&mut self) {
        self.phase = Phase::Idle;
    }

    /// Starts afresh in the present level. Every object must be [put](Self::put) again.
    pub(crate) fn cut(&mut self, sim: &Sim) {
        let (rate, seed) = (sim.clock.tick_rate(), sim.random.seed());
        self.writer.cut(sim.level.path(), rate, seed);
        (self.phase, self.chat_count) = (Phase::Cut, 0);
        self.kinds.clear();
        self.gone.clear();
    }

    /// Whether a frame should end at this tick. Frames come when the server's updates do.
    pub(crate) fn is_due(&self, sim: &Sim, tick: Tick, send_rate: u32) -> bool {
        let rate = u64::from(sim.clock.tick_rate());
        let update = |tick: Tick| u64::from(tick.0) * u64::from(send_rate) / rate;
        match self.phase {
            Phase::Idle | Phase::Failed => false,
            Phase::Cut => true,
            Phase::Running(last) => update(tick) > update(last),
        }
    }

    /// Takes an object's state, at most once in a frame.
    pub(crate) fn put(&mut self, sim: &Sim, id: NetId, header: &Header, state: &State) {
        let schema = self.schema(sim, header.origin);
        let Some(schema) = schema.filter(|_| !self.gone.contains(&id)) else {
            return;
        };
        let sees_all = self.sees_all;
        let parts = || stored::parts(schema, sees_all);
        let lanes = parts().flat_map(|part| &state.lanes[part.lanes.clone()]);
        let slots = parts().filter(|part| part.lanes.is_empty());
        let slots = slots.filter_map(|part| state.slots.get(part.slot?));
        if self.writer.world().object(id.0).is_some() {
            return (self.writer).update(id.0, stored::header(header), lanes.copied(), slots);
        }
        let kind = self.kind(sim, header.origin);
        self.writer.spawn(Spawn {
            id: id.0,
            kind,
            placed: match header.origin {
                Origin::Placed(key) => sim.level.marks(key),
                Origin::Prefab(_) => None,
            },
            header: stored::header(header),
            lanes: lanes.copied().collect(),
            steps: Vec::new(),
            slots: slots.cloned().collect(),
        });
    }

    /// Takes an object's last state.
    pub(crate) fn despawn(&mut self, sim: &Sim, id: NetId, header: &Header, state: &State) {
        self.put(sim, id, header, state);
        if self.schema(sim, header.origin).is_some() && self.gone.insert(id) {
            self.writer.despawn(id.0);
        }
    }

    /// Takes a message about an object, if it is a call or an effect. An effect may be about none.
    pub(crate) fn message(
        &mut self,
        sim: &Sim,
        (id, origin): (NetId, Option<Origin>),
        to: Recipients,
        message: &Down,
    ) {
        let schema = origin.and_then(|origin| self.schema(sim, origin));
        match (message, schema) {
            _ if !self.is_open() || (origin.is_some() && schema.is_none()) => {}
            (Down::Effect { prefab, pose }, _) => {
                if let Some(pose) = pose.unpack() {
                    let kind = self.kind(sim, Origin::Prefab(*prefab));
                    self.writer
                        .event(Event::Effect(kind, stored::effect_pose(pose)));
                }
            }
            (Down::Call { number, argument }, Some(schema))
                if self.sees_all || to.only.is_none() =>
            {
                let mut numbers = stored::call_numbers(schema, &sim.catalog);
                if let Some(call) = numbers.position(|known| known == *number) {
                    self.writer.event(Event::Call(Call {
                        object: id.0,
                        call: call as u32,
                        only: to.only.map(|player| player.0),
                        except: to.except.map(|player| player.0),
                        argument: argument.clone().into(),
                    }));
                }
            }
            _ => {}
        }
    }

    pub(crate) fn mark(&mut self, text: &str) {
        if !self.has_failed() {
            self.markers.push(text.to_owned());
        }
    }

    /// Ends a frame, with what has changed among the players and in the chat.
    pub(crate) fn finish(&mut self, sim: &mut Sim, tick: Tick) {
        if !self.is_open() {
            return;
        }
        for event in self.news(sim) {
            self.writer.event(event);
        }
        self.chat_count = sim.chat.count();
        self.gone.clear();
        self.phase = match self.writer.finish(tick.0) {
            Ok(frame) => {
                self.frames.push(frame);
                Phase::Running(tick)
            }
            Err(_) => {
                let level = sim.level.path();
                let mistake = format!("{level}: the match is too large to be watched or recorded");
                sim.log.mistake(mistake);
                Phase::Failed
            }
        };
    }

    /// The frames since the last call.
    pub(crate) fn take_frames(&mut self) -> Vec<Frame> {
        std::mem::take(&mut self.frames)
    }

    fn is_open(&self) -> bool {
        matches!(self.phase, Phase::Cut | Phase::Running(_))
    }

    /// `None` for a kind of object that it does not take.
    fn schema<'a>(&self, sim: &'a Sim, origin: Origin) -> Option<&'a Schema> {
        let schema = sim.level.schema(origin).filter(|_| self.is_open())?;
        let is_public = matches!(
            *schema.identity.interest,
            Interest::Everyone | Interest::Radius
        );
        (is_public || self.sees_all).then_some(schema)
    }

    fn kind(&mut self, sim: &Sim, origin: Origin) -> u32 {
        *self.kinds.entry(origin).or_insert_with(|| {
            let mut kind = Kind {
                name: String::new(),
                file: sim.level.file(origin).map(asset_path),
                parts: Vec::new(),
                calls: Vec::new(),
            };
            if let Some(schema) = sim.level.schema(origin) {
                let calls = stored::call_numbers(schema, &sim.catalog);
                kind.name.clone_from(&schema.name);
                kind.parts = stored::parts(schema, self.sees_all)
                    .map(stored::part)
                    .collect();
                kind.calls = calls
                    .map(|it| stored::call_name(&sim.catalog, it))
                    .collect();
            }
            self.writer.kind(kind)
        })
    }

    fn news(&mut self, sim: &Sim) -> Vec<Event> {
        let (world, mut events) = (self.writer.world(), Vec::new());
        let mut known = world.players().peekable();
        for player in sim.players.iter() {
            while let Some(left) = known.next_if(|it| it.id < player.id.0) {
                events.push(Event::Left(left.id));
            }
            let before = known.next_if(|it| it.id == player.id.0);
            if !before.is_some_and(|it| stored::is_player(it, player)) {
                events.push(Event::Player(stored::player(player)));
            }
        }
        events.extend(known.map(|left| Event::Left(left.id)));
        let pause = stored::pause(sim.clock.pause());
        events.extend((pause != world.pause()).then_some(Event::Pause(pause)));
        let lines = sim.chat.public_since(self.chat_count);
        events.extend(lines.map(stored::line).map(Event::Chat));
        events.extend(self.markers.drain(..).map(Event::Marker));
        events
    }
}
