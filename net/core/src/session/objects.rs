//! The part of [`Server`] that holds the objects.

use super::Server;
use crate::ids::{NetId, PlayerId};
use crate::state::{Haste, Interest, Layout, LayoutId, Message, ObjectInfo, SessionError, Value};

/// Spawns, despawns, info, reliable slots and reliable messages reach a client in the order of the
/// calls. Calls that return nothing ignore an id that does not exist.
impl Server {
    /// Registers a layout. Equal layouts get the same id.
    pub fn add_layout(&mut self, layout: Layout) -> LayoutId {
        self.state.add_layout(layout)
    }

    /// Adds an object. `id` must never have been used in this match. Clients get the lanes that
    /// it has at the end of the tick.
    pub fn spawn(
        &mut self,
        id: NetId,
        layout: LayoutId,
        info: ObjectInfo,
        interest: Interest,
        lanes: &[i32],
        slots: Vec<Value>,
    ) -> Result<(), SessionError> {
        self.state.spawn(id, layout, info, interest, lanes, slots)
    }

    /// Removes an object.
    pub fn despawn(&mut self, id: NetId) {
        self.state.despawn(id);
    }

    /// Changes an object's owner, controller or header. Owner-only data follows.
    pub fn set_info(&mut self, id: NetId, info: ObjectInfo) {
        self.state.set_info(id, info);
    }

    /// Sets all of an object's lanes. Not calling it is the same as passing the same values.
    ///
    /// # Panics
    /// If the object's layout has another number of lanes.
    #[inline]
    pub fn set_lanes(&mut self, id: NetId, lanes: &[i32]) {
        self.state.set_lanes(id, lanes);
    }

    /// Sets one of an object's slots. An equal value is not sent.
    pub fn set_slot(&mut self, id: NetId, index: usize, value: Value) -> Result<(), SessionError> {
        self.state.set_slot(id, index, value)
    }

    /// Places an object, in metres, for [`Interest::Radius`] and for priority when the budget is
    /// short. Until then it is in nobody's radius, and counts as near.
    pub fn set_position(&mut self, id: NetId, position: [f32; 3]) {
        self.state.set_position(id, position);
    }

    /// Sets where a player looks from. Without a viewpoint they are in no object's radius.
    pub fn set_viewpoint(&mut self, player: PlayerId, viewpoint: Option<[f32; 3]>) {
        self.state.set_viewpoint(player, viewpoint);
    }

    /// Adds a player to, or removes them from, an object with [`Interest::Listed`].
    pub fn set_visible(&mut self, id: NetId, player: PlayerId, visible: bool) {
        self.state.set_visible(id, player, visible);
    }

    /// Keeps every object from someone who has just been accepted. Messages about no object still go.
    pub fn blind(&mut self, player: PlayerId) {
        self.state.blind(player);
    }

    /// Drops the viewpoint of a player who has left for good, and their place on every list.
    pub fn forget_player(&mut self, player: PlayerId) {
        self.state.forget_player(player);
    }

    /// Whether a player, connected or not, may see an object.
    pub fn sees(&self, player: PlayerId, id: NetId) -> bool {
        self.state.sees(player, id)
    }

    /// Whether a connected player has been sent an object's spawn, and not its despawn.
    pub fn has_shown(&self, player: PlayerId, id: NetId) -> bool {
        self.state.has_shown(player, id)
    }

    /// Sends a message. One about an object that the player may not see is left out.
    pub fn send(&mut self, player: PlayerId, message: Message) -> Result<(), SessionError> {
        self.state.send(player, message)
    }

    /// As [`send`](Self::send) to each player who is `addressed`, with the message encoded once.
    pub fn send_to_each(
        &mut self,
        addressed: impl Fn(PlayerId) -> bool,
        message: &Message,
        haste: Haste,
    ) -> Result<(), SessionError> {
        self.state.send_to_each(addressed, message, haste)
    }
}
