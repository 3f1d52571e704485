//! What a program tells a peer of its player's devices and chat, and asks about them.

use super::network::Network;
use crate::api::{Binding, Bindings, ChatLine, ControlEvent, IntoBindings, NetError, Role, Status};
use fyrox::{
    core::pool::Handle,
    gui::{UiContainer, UserInterface},
};

impl Network {
    /// Passes on something that the local player did.
    pub fn control(&mut self, event: &ControlEvent) {
        if let ControlEvent::Key(key, true) = *event
            && !self.input.is_down(Binding::Key(key))
        {
            self.chat_panel.press(key, !self.input.is_muted());
            if self.chat_panel.is_open() {
                self.input.begin_typing();
            }
        }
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

    /// Says something in the chat as this peer's player. The server drops it if the level has no
    /// [`Chat`](crate::Chat), or the player is writing too fast.
    pub fn say(&mut self, text: &str) {
        if self.sim.local.player().is_some() {
            self.sim.chat.say(text);
        }
    }

    /// Says something in the chat as the server itself, with no limit on the rate.
    pub fn announce(&mut self, text: &str) -> Result<(), NetError> {
        if !matches!(self.role(), Some(Role::Server | Role::Host)) {
            return Err(NetError::NotServer("announce"));
        }
        self.sim.chat.announce(text);
        Ok(())
    }

    /// The match's last 32 lines of chat, oldest first.
    pub fn chat(&self) -> impl Iterator<Item = &ChatLine> {
        self.sim.chat.lines()
    }

    /// The chat's interface, or `Handle::NONE`.
    pub fn chat_interface(&self) -> Handle<UserInterface> {
        self.chat_panel.interface()
    }

    /// Brings the chat up to date, and finds out who has the keys. Each frame does this. So does the
    /// plugin before each key, since a quick typist gets several into one frame.
    pub(crate) fn update_typing(&mut self, interfaces: &mut UiContainer) {
        let (panel, input) = (&mut self.chat_panel, &mut self.input);
        panel.fit_level(&mut self.sim, interfaces, &self.resources);
        panel.update(
            &mut self.sim,
            interfaces,
            input.bindings(),
            input.is_menu_open(),
        );
        input.notice_text_boxes(interfaces);
    }

    pub(super) fn log_unknown_actions(&mut self) {
        for mistake in self.input.for_frame().take_mistakes() {
            self.sim.log.mistake(mistake);
        }
    }
}
