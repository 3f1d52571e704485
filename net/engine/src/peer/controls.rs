//! What a program tells a peer of its player's devices, and asks about them.

use super::network::Network;
use crate::api::{Binding, Bindings, ControlEvent, IntoBindings, NetError, Status};

impl Network {
    /// Passes on something that the local player did.
    pub fn control(&mut self, event: &ControlEvent) {
        self.input.handle(event);
    }

    /// While a menu is open, the game gets no input and the cursor is free.
    pub fn set_menu_open(&mut self, open: bool) {
        self.input.set_menu_open(open);
    }

    /// Whether a text box has the focus while no menu is open. The game then gets no input, and a
    /// program should leave the keys alone too.
    pub fn is_typing(&self) -> bool {
        self.input.is_typing()
    }

    /// What this player's actions are bound to now. [`Game::bindings`](crate::Game::bindings) has
    /// the defaults.
    pub fn bindings(&self) -> &Bindings {
        self.input.bindings()
    }

    /// Replaces all of one action's bindings, for this match and those that follow.
    pub fn rebind(&mut self, action: &str, bindings: impl IntoBindings) -> Result<(), NetError> {
        self.input.rebind(action, bindings.into_bindings())
    }

    /// What the player last pressed since the last call, even in a menu. For "press a key": call it
    /// once to forget what came before, and then until it gives something.
    pub fn take_pressed(&mut self) -> Option<Binding> {
        self.input.take_pressed()
    }

    /// Whether the cursor should be hidden and held in the window: a script has
    /// [asked](crate::NetContext::capture_cursor), and no menu or text box needs it.
    pub fn captures_cursor(&self) -> bool {
        let captor = self.sim.orders.cursor_captor();
        self.status() == Status::Playing
            && !self.input.is_muted()
            && captor.is_some_and(|id| self.sim.objects.living(id).is_some())
    }

    pub(super) fn log_unknown_actions(&mut self) {
        for mistake in self.input.for_frame().take_mistakes() {
            self.sim.log.mistake(mistake);
        }
    }
}
