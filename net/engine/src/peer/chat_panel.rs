//! The local player's chat: opening it, typing, and how long its lines stay.

use crate::{
    api::{Binding, Bindings, Chat},
    assets::load_error,
    sim::Sim,
    view::chat_box::{self, ChatPicture},
};
use fyrox::{
    asset::{Resource, manager::ResourceManager},
    core::pool::Handle,
    gui::{UiContainer, UserInterface},
    keyboard::KeyCode,
};
use std::{collections::VecDeque, time::Duration};

/// More than any layout has room for.
const MAX_ROWS: usize = 16;

#[derive(Clone, Copy, Default, PartialEq)]
enum Phase {
    #[default]
    Closed,
    Open,
    /// Enter or Escape has been pressed. Until the next update the keys still count as the chat's, so
    /// that neither the game nor a menu takes that press too.
    Sending,
    Cancelling,
}

/// An interface of its own, so that a level needs no HUD, and a line half typed outlasts the level.
#[derive(Default)]
pub(super) struct ChatPanel {
    ui: Handle<UserInterface>,
    /// The level's own layout that `ui` was made from.
    layout: Option<Resource<UserInterface>>,
    shown: Option<ChatPicture>,
    phase: Phase,
    /// The keys that open it now.
    openers: Vec<KeyCode>,
    /// The log's count at the last update, and when each of its newest lines came, newest first.
    seen: u64,
    arrivals: VecDeque<Duration>,
    now: Duration,
}

impl ChatPanel {
    pub(super) fn interface(&self) -> Handle<UserInterface> {
        self.ui
    }

    pub(super) fn is_open(&self) -> bool {
        self.phase != Phase::Closed
    }

    pub(super) fn set_time(&mut self, now: Duration) {
        self.now = now;
    }

    /// `is_free` is false while a menu or another text box has the keys.
    pub(super) fn press(&mut self, key: KeyCode, is_free: bool) {
        self.phase = match (self.phase, key) {
            (Phase::Closed, _) if is_free && self.openers.contains(&key) => Phase::Open,
            (Phase::Open, KeyCode::Enter | KeyCode::NumpadEnter) => Phase::Sending,
            (Phase::Open, KeyCode::Escape) => Phase::Cancelling,
            (phase, _) => phase,
        };
    }

    /// Gives the panel the layout that the level asks for, or takes it away.
    pub(super) fn fit_level(
        &mut self,
        sim: &mut Sim,
        interfaces: &mut UiContainer,
        resources: &ResourceManager,
    ) {
        let chat = sim.level.chat().filter(|_| sim.local.presents());
        let layout = chat.map(|chat| (*chat.interface).clone());
        if self.ui.is_some() && layout.as_ref() != Some(&self.layout) {
            if interfaces.is_valid_handle(self.ui) {
                interfaces.remove(self.ui);
            }
            *self = Self {
                now: self.now,
                ..Self::default()
            };
        }
        let Some(layout) = layout.filter(|_| self.ui.is_none()) else {
            return;
        };
        let own = layout
            .as_ref()
            .map(own_layout)
            .transpose()
            .unwrap_or_else(|cause| {
                let level = sim.level.path();
                sim.log
                    .mistake(format!("{level}: cannot use the Chat's interface: {cause}"));
                None
            });
        match own.map_or_else(|| chat_box::built_in(resources), Ok) {
            Ok(ui) => (self.ui, self.layout) = (interfaces.add(ui), layout),
            Err(error) => sim.log.mistake(format!("cannot load chat.ui: {error}")),
        }
    }

    /// Sends what has been entered, and shows the rest.
    pub(super) fn update(
        &mut self,
        sim: &mut Sim,
        interfaces: &mut UiContainer,
        bindings: &Bindings,
        menu_open: bool,
    ) {
        let (Ok(ui), Some(chat)) = (interfaces.try_get_mut(self.ui), sim.level.chat()) else {
            return;
        };
        let was_open = self.shown.as_ref().is_some_and(|shown| shown.open);
        if was_open {
            chat_box::settle(ui);
        }
        let entry = chat_box::entry(ui).filter(|_| was_open);
        if let (Phase::Sending, Some(entry)) = (self.phase, entry) {
            sim.chat.say(&entry.text());
        }
        let clicked_away = entry.is_some_and(|entry| !entry.has_focus);
        if self.phase != Phase::Open || clicked_away || menu_open {
            self.phase = Phase::Closed;
        }
        self.openers = openers(chat, bindings);
        self.openers.retain(|_| !sim.local.is_spectator());

        let new_lines = sim
            .chat
            .count()
            .saturating_sub(self.seen)
            .min(MAX_ROWS as u64);
        self.seen = sim.chat.count();
        for _ in 0..new_lines {
            self.arrivals.push_front(self.now);
        }
        self.arrivals.truncate(MAX_ROWS);
        let is_shown = |arrival: &&Duration| {
            self.is_open() || self.now.saturating_sub(**arrival).as_secs_f32() < *chat.show_seconds
        };
        let mut picture = ChatPicture {
            open: self.is_open(),
            window: ui.screen_size(),
            ..ChatPicture::default()
        };
        if !menu_open {
            let rows = self.arrivals.iter().take_while(is_shown).count();
            picture.lines = sim.chat.lines().rev().take(rows).cloned().collect();
            if let (Phase::Closed, Some(key)) = (self.phase, self.openers.first()) {
                picture.hint = format!("{}: chat", Binding::Key(*key));
            }
        }
        if self.shown.as_ref() != Some(&picture) {
            chat_box::show(ui, &picture, was_open);
            self.shown = Some(picture);
        }
    }
}

fn own_layout(layout: &Resource<UserInterface>) -> Result<UserInterface, String> {
    if let Some(cause) = load_error(layout) {
        return Err(cause);
    }
    let ui = layout.data_ref().clone();
    if chat_box::entry(&ui).is_none() {
        return Err("it has no text box named `Entry`; add one".to_owned());
    }
    Ok(ui)
}

/// The game's actions come first.
fn openers(chat: &Chat, bindings: &Bindings) -> Vec<KeyCode> {
    let is_taken = |key| {
        bindings
            .iter()
            .any(|(_, bound)| bound.contains(&Binding::Key(key)))
    };
    let keys = [
        (KeyCode::KeyT, *chat.opens_with_t),
        (KeyCode::Enter, *chat.opens_with_enter),
    ];
    let usable = keys
        .into_iter()
        .filter(|(key, wanted)| *wanted && !is_taken(*key));
    usable.map(|(key, _)| key).collect()
}
