//! What a script can ask and do. This file: who and when it is.

mod backend;
mod calls;
mod casts;
mod character;
mod foresight;
pub(super) mod messages;
mod moving;
mod objects;
mod ownership;
mod scene;
mod scripts;

pub(super) use backend::{OnChecked, OnResult, UNDECIDED};

use super::situation::{Operation, Rule, Situation};
use crate::{
    api::{NetError, NetId, Player, PlayerId, Timer, plain_text},
    sim::{Object, Order, Stage},
};
use fyrox::{core::pool::Handle, scene::node::Node};
use fyrox_naia_core::{Limits, Tick, pack};
use serde::de::DeserializeOwned;
use std::ops::Range;

const MARKER_CHARS: usize = 80;

/// A script that is out of its node while it runs, and those whose callbacks led to it.
struct Running<'a> {
    node: Handle<Node>,
    index: usize,
    outer: Option<&'a Running<'a>>,
}

/// A script's access to its object, the scene and the match.
///
/// Methods act on the script's own object; [`other`](Self::other) gives the context of another.
/// Those marked *server* do nothing elsewhere, so one `tick` serves the server and prediction alike.
pub struct NetContext<'a> {
    stage: Stage<'a>,
    id: NetId,
    node: Handle<Node>,
    situation: Situation,
    running: Option<&'a Running<'a>>,
    /// Inside [`predict`](Self::predict), in a tick that the local player predicts.
    foreseeing: bool,
}

impl<'a> NetContext<'a> {
    pub(crate) fn new(
        stage: Stage<'a>,
        id: NetId,
        node: Handle<Node>,
        situation: Situation,
    ) -> Self {
        Self {
            stage,
            id,
            node,
            situation,
            running: None,
            foreseeing: false,
        }
    }

    /// This object.
    pub fn id(&self) -> NetId {
        self.id
    }

    /// Whether this peer is the server, dedicated or a host.
    pub fn is_server(&self) -> bool {
        self.stage.sim.local.is_server()
    }

    /// Whether this peer has a player: a client or a host.
    pub fn is_client(&self) -> bool {
        self.local_player().is_some()
    }

    /// Whether the local player controls this object.
    pub fn is_local(&self) -> bool {
        self.is_client() && self.controller() == self.local_player()
    }

    /// Whether this peer only watches, live or a recording. Its scripts run as on a client that
    /// predicts nothing, presses nothing and cannot call the server. Its
    /// [local player](Self::local_player) is the one that it follows, or else an id that no player has.
    pub fn is_spectator(&self) -> bool {
        self.stage.sim.local.is_spectator()
    }

    /// Whether the local player is a bot, which should act without waiting for keys or clicks.
    pub fn is_bot(&self) -> bool {
        self.stage.sim.local.is_bot()
    }

    /// Whether prediction is running this tick again.
    pub fn is_replaying(&self) -> bool {
        matches!(
            self.situation,
            Situation::Replay | Situation::CoastingReplay
        )
    }

    /// This peer's player; `None` on a dedicated server.
    pub fn local_player(&self) -> Option<PlayerId> {
        self.stage.sim.local.player()
    }

    /// Everyone in the match, in the order of their ids.
    pub fn players(&self) -> impl Iterator<Item = &Player> {
        self.stage.sim.players.iter()
    }

    /// One player, if still in the match.
    pub fn player(&self, id: PlayerId) -> Option<&Player> {
        self.stage.sim.players.get(id)
    }

    /// *Server.* Adds a player whom the server plays for, through [`bot`](crate::NetScript::bot), unless
    /// the match is full. It joins when this tick is over, so [`players`](Self::players) does not have it
    /// yet, and stays until it is [kicked](Self::kick).
    pub fn add_computer_player(&mut self) {
        if self.may_command("add_computer_player") {
            self.stage.sim.orders.push(Order::AddComputer);
        }
    }

    /// *Server.* Removes a player, who is shown the reason.
    pub fn kick(&mut self, player: PlayerId, reason: &str) {
        if self.may_command("kick") {
            self.stage
                .sim
                .orders
                .push(Order::Kick(player, reason.to_owned()));
        }
    }

    /// *Server.* Measures a player's [radius interest](crate::Interest::Radius) from an object, such as
    /// a friend whom a dead player watches. With `None`, or once that object is gone, it is measured
    /// from the player's own object again.
    pub fn set_viewpoint(&mut self, player: PlayerId, object: impl Into<Option<NetId>>) {
        if self.may_command("set_viewpoint") {
            self.stage.sim.players.set_viewpoint(player, object.into());
        }
    }

    /// *Server.* Says something in the [`Chat`](crate::Chat), as the server itself.
    pub fn announce(&mut self, text: &str) {
        if self.may_command("announce") {
            self.stage.sim.chat.announce(text);
        }
    }

    /// *Server.* Puts a marker of up to 80 characters on the timeline of every recording of this match.
    pub fn mark(&mut self, text: &str) {
        if self.may_command("mark") {
            let text = plain_text(text, MARKER_CHARS);
            self.stage.sim.orders.push(Order::Mark(text));
        }
    }

    /// Takes this peer out of the match, after this tick. It does nothing in a predicted tick, or in the
    /// server's tick of another player's object, so call it from [`frame`](crate::NetScript::frame).
    pub fn leave(&mut self) {
        let for_another = match self.situation {
            Situation::ServerTick { controller } => {
                controller.is_some() && controller != self.local_player()
            }
            other => other.is_predicted(),
        };
        if !for_another {
            self.stage.sim.orders.ask_to_leave();
        }
    }

    /// *Server.* Moves the match to a level, by name or path. Play waits until each player has
    /// loaded it, for up to 30 s.
    pub fn change_level(&mut self, level: &str) -> Result<(), NetError> {
        let path = self.stage.sim.catalog.level_path(level)?;
        if self.may_command("change_level") {
            self.stage.sim.orders.push(Order::ChangeLevel(path));
        }
        Ok(())
    }

    /// Says whether a round is in progress. A fleet's server that is told to stop waits for its end.
    /// A new level starts with none.
    pub fn set_round_in_progress(&mut self, in_progress: bool) {
        self.stage.sim.orders.set_round_in_progress(in_progress);
    }

    /// The tick that this object is at on this peer. On a client, that is ahead of the server for a
    /// predicted object, and behind it for an interpolated one. It stands still while play waits for
    /// a level to load.
    pub fn tick(&self) -> Tick {
        let clock = &self.stage.sim.clock;
        if self.is_in_past() {
            clock.viewed_play_tick()
        } else {
            clock.play_tick()
        }
    }

    /// Ticks per second.
    pub fn tick_rate(&self) -> u32 {
        self.stage.sim.clock.tick_rate()
    }

    /// Seconds in one tick; in [`frame`](crate::NetScript::frame), since the last frame.
    pub fn dt(&self) -> f32 {
        match self.situation {
            Situation::Frame => self.stage.sim.clock.frame_seconds(),
            _ => self.stage.sim.clock.tick_seconds(),
        }
    }

    /// A timer that finishes this many seconds from now.
    pub fn timer(&self, seconds: f32) -> Timer {
        let end = self.tick() + (seconds * self.tick_rate() as f32).round() as u32;
        Timer(end.0, !self.is_in_past())
    }

    /// True if `timer` has finished, and it is then started again for this many seconds. So whatever it
    /// guards, such as firing, happens at most that often.
    pub fn cooldown(&self, timer: &mut Timer, seconds: f32) -> bool {
        let ready = timer.finished(self);
        if ready {
            *timer = self.timer(seconds);
        }
        ready
    }

    /// A random number that is the same on the server, in prediction and in a replay of this tick.
    /// Clients can therefore foresee it: keep secrets with another generator.
    pub fn random(&mut self, range: Range<f32>) -> f32 {
        range.start + self.draw().f32() * (range.end - range.start)
    }

    /// As [`random`](Self::random), a whole number below `count`; zero if that is zero.
    pub fn random_index(&mut self, count: usize) -> usize {
        self.draw().u64(..count.max(1) as u64) as usize
    }

    fn draw(&mut self) -> fastrand::Rng {
        let sim = &mut *self.stage.sim;
        sim.random.draw(self.id, sim.clock.tick())
    }

    fn object(&self) -> Option<&Object> {
        self.stage.sim.objects.get(self.id)
    }

    fn is_in_past(&self) -> bool {
        !self.is_server() && self.object().is_some_and(Object::is_interpolated)
    }

    /// The same callback's context for another object.
    fn about(&mut self, id: NetId, node: Handle<Node>) -> NetContext<'_> {
        NetContext {
            stage: self.stage.reborrow(),
            id,
            node,
            situation: self.situation,
            running: self.running,
            foreseeing: self.foreseeing,
        }
    }

    fn rule(&self, operation: Operation) -> Rule {
        match self.situation.rule(operation, self.is_server()) {
            Rule::Ask if self.is_spectator() => Rule::Skip,
            rule => rule,
        }
    }

    /// Whether to do something that only the server can.
    fn may_command(&mut self, name: &str) -> bool {
        let rule = self.rule(Operation::Command);
        if rule == Rule::Refuse {
            self.refuse_to_owner(name);
        }
        rule == Rule::Do
    }

    /// Whether an owner with authority is reaching for an object that is not theirs to simulate.
    fn is_beyond_owner(&self) -> bool {
        let is_own = |object: &Object| {
            let header = object.header();
            header.owner_decides(&object.schema().identity) && header.owner == self.local_player()
        };
        self.situation == Situation::OwnerTick && !self.object().is_some_and(is_own)
    }

    fn refuse_to_owner(&mut self, name: &str) {
        let objects = &self.stage.sim.objects;
        let caller = self.running.and_then(|running| {
            objects.get(objects.at_node(&self.stage.scene.graph, running.node)?)
        });
        let prefab = caller.map_or("", |object| &object.schema().name);
        let mistake = format!(
            "{prefab}: `{name}` does nothing in the `tick` of an owner with authority, which runs on that player's machine; ask the server with `call_server`"
        );
        self.stage.sim.log.mistake(mistake);
    }

    pub(super) fn limits(&self) -> &Limits {
        self.stage.sim.local.limits()
    }

    /// Counts an input that cannot be read as dropped.
    pub(super) fn decode_input<T: DeserializeOwned>(&mut self, bytes: &[u8]) -> Option<T> {
        let input = pack::decode(bytes, self.limits()).ok();
        self.stage.sim.counters.dropped_inputs += u64::from(input.is_none());
        // An input that could not be written is empty, and its sender has logged why.
        if input.is_none() && !bytes.is_empty() {
            let name = crate::schema::short_name(std::any::type_name::<T>());
            self.stage.sim.log.mistake(format!(
                "an input `{name}` could not be read, and counts as neutral; a field that is skipped needs `#[serde(default)]`"
            ));
        }
        input
    }
}

impl Timer {
    /// Whether its time has come.
    pub fn finished(self, ctx: &NetContext) -> bool {
        self.ticks_left(ctx) == 0
    }

    /// Seconds until it finishes, or zero.
    pub fn seconds_left(self, ctx: &NetContext) -> f32 {
        self.ticks_left(ctx) as f32 / ctx.tick_rate() as f32
    }

    fn ticks_left(self, ctx: &NetContext) -> u32 {
        let Self(end, in_present) = self;
        let now = if in_present {
            ctx.stage.sim.clock.play_tick()
        } else {
            ctx.tick()
        };
        end.saturating_sub(now.0)
    }
}
