//! What a script can ask and do. This file: who and when it is.

mod calls;
mod casts;
mod objects;
mod ownership;
mod scene;

pub use casts::{Cast, Hit};

use crate::{
    NetError, NetId, NetScript, Player, PlayerId, Tick, Timer,
    world::{Object, Order, Phase, Stage},
};
use fyrox::{core::pool::Handle, graph::SceneGraph, scene::node::Node};
use std::ops::Range;

/// A script's access to its object, the scene and the match.
///
/// Methods act on the script's own object; [`other`](Self::other) gives the context of another.
/// Those marked *server* do nothing elsewhere, so one `tick` serves the server and prediction alike.
pub struct NetContext<'a> {
    pub(crate) stage: Stage<'a>,
    pub(crate) id: NetId,
    pub(crate) node: Handle<Node>,
}

impl NetContext<'_> {
    /// This object.
    pub fn id(&self) -> NetId {
        self.id
    }

    /// Whether this peer is the server, dedicated or a host.
    pub fn is_server(&self) -> bool {
        self.stage.world.is_server
    }

    /// Whether this peer has a player: a client or a host.
    pub fn is_client(&self) -> bool {
        self.local_player().is_some()
    }

    /// Whether the local player controls this object.
    pub fn is_local(&self) -> bool {
        self.is_client() && self.controller() == self.local_player()
    }

    /// Whether the local player is a bot, which should act without waiting for keys or clicks.
    pub fn is_bot(&self) -> bool {
        self.stage.world.bot
    }

    /// Whether prediction is running this tick again.
    pub fn is_replaying(&self) -> bool {
        self.stage.world.phase == Phase::Replay
    }

    /// This peer's player; `None` on a dedicated server.
    pub fn local_player(&self) -> Option<PlayerId> {
        self.stage.world.you
    }

    /// Everyone in the match, in the order of their ids.
    pub fn players(&self) -> impl Iterator<Item = &Player> {
        self.stage.world.players.values()
    }

    /// One player, if still in the match.
    pub fn player(&self, id: PlayerId) -> Option<&Player> {
        self.stage.world.players.get(&id)
    }

    /// *Server.* Removes a player, who is shown the reason.
    pub fn kick(&mut self, player: PlayerId, reason: &str) {
        self.order(Order::Kick(player, reason.to_owned()));
    }

    /// Takes this peer out of the match, after this tick. It does nothing in a predicted tick, or in the
    /// server's tick of another player's object, so call it from [`frame`](crate::NetScript::frame).
    pub fn leave(&mut self) {
        let world = &mut *self.stage.world;
        let acting_for = world
            .simulating
            .and_then(|simulating| simulating.controller);
        world.leaving |=
            !world.is_predicting() && (acting_for.is_none() || acting_for == world.you);
    }

    /// *Server.* Moves the match to a level, by name or path. Play waits until each player has
    /// loaded it, for up to 30 s.
    pub fn change_level(&mut self, level: &str) -> Result<(), NetError> {
        self.order(Order::ChangeLevel(self.stage.world.game.level_path(level)?));
        Ok(())
    }

    /// Says whether a round is in progress. A fleet's server that is told to stop waits for its end.
    pub fn set_round_in_progress(&mut self, in_progress: bool) {
        self.stage.world.round_in_progress = in_progress;
    }

    /// The tick that this object is at on this peer. On a client, that is ahead of the server for a
    /// predicted object, and behind it for an interpolated one.
    pub fn tick(&self) -> Tick {
        let world = &self.stage.world;
        match self.object() {
            Some(object) if object.is_interpolated() && !world.is_server => {
                Tick(world.view_time as u32)
            }
            _ => world.tick,
        }
    }

    /// Ticks per second.
    pub fn tick_rate(&self) -> u32 {
        self.stage.world.tick_rate
    }

    /// Seconds in one tick; in [`frame`](crate::NetScript::frame), since the last frame.
    pub fn dt(&self) -> f32 {
        match self.stage.world.phase {
            Phase::Frame => self.stage.world.frame_seconds,
            _ => self.stage.world.tick_seconds(),
        }
    }

    /// A timer that finishes this many seconds from now.
    pub fn timer(&self, seconds: f32) -> Timer {
        Timer((self.tick() + (seconds * self.tick_rate() as f32).round() as u32).0)
    }

    /// A random number that is the same on the server, in prediction and in a replay of this tick.
    /// Clients can therefore foresee it: keep secrets with another generator.
    pub fn random(&mut self, range: Range<f32>) -> f32 {
        range.start + self.stage.world.draw(self.id).f32() * (range.end - range.start)
    }

    /// As [`random`](Self::random), a whole number below `count`; zero if that is zero.
    pub fn random_index(&mut self, count: usize) -> usize {
        self.stage.world.draw(self.id).u64(..count.max(1) as u64) as usize
    }

    pub(crate) fn object(&self) -> Option<&Object> {
        self.stage.world.objects.get(&self.id)
    }

    fn order(&mut self, order: Order) {
        if self.is_server() {
            self.stage.world.orders.push(order);
        }
    }

    /// Takes a script out of this context's node, so that it and the scene can be borrowed at once.
    pub(crate) fn lend<T: NetScript, R>(
        &mut self,
        index: usize,
        run: impl FnOnce(&mut T, &mut NetContext) -> R,
    ) -> Option<R> {
        let place = (self.node, index);
        if self.stage.world.lent.contains(&place) {
            return None;
        }
        let mut script = std::mem::take(self.script_slot::<T>(index)?);
        self.stage.world.lent.push(place);
        let result = run(&mut script, self);
        self.stage.world.lent.pop();
        if let Some(slot) = self.script_slot::<T>(index) {
            *slot = script;
        }
        Some(result)
    }

    fn script_slot<T: NetScript>(&mut self, index: usize) -> Option<&mut T> {
        self.stage
            .scene
            .graph
            .try_get_node_mut(self.node)
            .ok()?
            .script_mut(index)?
            .cast_mut()
    }
}
