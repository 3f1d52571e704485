//! Which page is open, and where keys and clicks go.

use super::{
    connect::{self, Form},
    controls::ControlsPage,
    focus,
    found::Found,
    games::Games,
    invite::Invite,
    notices::{self, Notices},
    recordings::Recordings,
    rooms::RoomsPage,
    settings::SettingsPage,
    waiting,
    widgets::{self, Sent, Widgets, capitalised},
};
use crate::{
    api::{Binding, NetEvent, Pad, Role},
    app::{options::Options, preferences::Preferences},
    peer::Network,
    view::Hud,
};
use fyrox::{
    core::pool::Handle,
    engine::GraphicsContext,
    graph::SceneGraph,
    gui::{
        UiNode, UserInterface,
        button::ButtonMessage,
        message::{KeyCode as UiKey, MessageDirection, UiMessage},
        text_box::TextBox,
        widget::WidgetMessage,
    },
    keyboard::KeyCode,
};
use fyrox_naia_core::DisconnectReason;
use std::{path::PathBuf, sync::mpsc::Receiver};

#[derive(Clone, Copy, PartialEq)]
enum Page {
    Closed,
    Main,
    Lan,
    Rooms,
    Recordings,
    Waiting,
    Serving,
    Pause,
    Settings,
    Controls,
}

impl Page {
    /// Its panel, and the widget that starts with the focus. In a match, that never ends it.
    fn widgets(self) -> (&'static str, &'static str) {
        match self {
            Self::Closed => ("no page", "no widget"),
            Self::Main => ("main page", "host"),
            Self::Lan => ("lan page", "back"),
            Self::Rooms => ("rooms page", "rooms back"),
            Self::Recordings => ("recordings page", "recordings back"),
            Self::Waiting => ("waiting page", "cancel"),
            Self::Serving => ("waiting page", "serving copy"),
            Self::Pause => ("pause page", "resume"),
            Self::Settings => ("settings page", "settings done"),
            Self::Controls => ("controls page", "controls done"),
        }
    }
}

const PANELS: [Page; 8] = [
    Page::Main,
    Page::Lan,
    Page::Rooms,
    Page::Recordings,
    Page::Waiting,
    Page::Pause,
    Page::Settings,
    Page::Controls,
];

pub(crate) struct MenuSetup {
    /// Opens the menu in a match.
    pub(crate) key: KeyCode,
    pub(in crate::app) preferences: Preferences,
    /// The working directory at the start.
    pub(in crate::app) started_in: PathBuf,
}

pub(crate) struct Menu {
    key: KeyCode,
    preferences: Preferences,
    events: Receiver<NetEvent>,
    /// `None` before the first match.
    phase: Option<NetEvent>,
    page: Option<Page>,
    paused: bool,
    /// The settings or the controls, over the main page or the pause page.
    inner_page: Option<Page>,
    focus: Handle<UiNode>,
    wants_to_quit: bool,
    wants_to_leave: bool,
    sent: Sent,
    form: Form,
    games: Games,
    found: Option<Found>,
    rooms: Option<RoomsPage>,
    recordings: Option<Recordings>,
    started_in: PathBuf,
    invite: Option<Invite>,
    notices: Notices,
    settings: SettingsPage,
    controls: ControlsPage,
}

impl Menu {
    pub(in crate::app) fn new(
        options: &Options,
        setup: MenuSetup,
        network: &mut Network,
        ui: &mut UserInterface,
    ) -> Self {
        let MenuSetup {
            key,
            preferences,
            started_in,
        } = setup;
        preferences.rebind(network);
        let has_actions = network.bindings().iter().next().is_some();
        Hud::own(ui)
            .show("controls", has_actions)
            .show("pause controls", has_actions);
        Self {
            key,
            events: network.subscribe(),
            phase: None,
            page: None,
            paused: false,
            inner_page: None,
            focus: Handle::NONE,
            wants_to_quit: false,
            wants_to_leave: false,
            sent: Sent::default(),
            form: Form::new(network, &preferences.address().unwrap_or_default(), ui),
            games: Games::new(network.game(), options.play.game.as_deref(), ui),
            found: None,
            rooms: None,
            recordings: None,
            started_in,
            invite: None,
            notices: Notices::new(ui),
            settings: SettingsPage::new(&options.window),
            controls: ControlsPage::new(ui),
            preferences,
        }
    }

    pub(crate) fn wants_to_quit(&self) -> bool {
        self.wants_to_quit
    }

    /// Whether the player has asked to leave the match since the last call.
    pub(crate) fn take_leave_request(&mut self) -> bool {
        std::mem::take(&mut self.wants_to_leave)
    }

    pub(crate) fn volume(&self) -> f32 {
        self.settings.volume()
    }

    pub(crate) fn set_mouse_down(&mut self, down: bool) {
        self.controls.set_mouse_down(down);
    }

    pub(crate) fn update(
        &mut self,
        network: &mut Network,
        ui: &mut UserInterface,
        graphics: &mut GraphicsContext,
    ) {
        for part in network.take_pad_presses() {
            self.pad(part, network, ui);
        }
        self.controls.listen(network, &mut self.preferences, ui);
        self.refresh(network, ui);
        self.settings
            .apply(graphics, &mut Widgets::new(ui, &mut self.sent));
    }

    fn refresh(&mut self, network: &mut Network, ui: &mut UserInterface) {
        while let Ok(event) = self.events.try_recv() {
            self.hear(event, network);
        }
        if network.status().is_in_match() {
            self.invite_friends(network);
        }
        let page = self.wanted_page(network);
        let before = self.page.replace(page);
        if before != Some(page) {
            self.turn_to(page, before, ui);
            network.set_menu_open(page != Page::Closed);
        }
        self.show(page, network, ui);
    }

    fn hear(&mut self, event: NetEvent, network: &Network) {
        self.notices.hear(&event, network);
        match event {
            NetEvent::Playing { .. } => self.form.joined(),
            NetEvent::Ended(_) => (self.paused, self.inner_page, self.invite) = (false, None, None),
            NetEvent::Connecting { .. }
            | NetEvent::Loading { .. }
            | NetEvent::Waiting { .. }
            | NetEvent::Reconnecting { .. } => {}
            _ => return,
        }
        self.close_lists();
        self.phase = Some(event);
    }

    fn close_lists(&mut self) {
        (self.found, self.rooms, self.recordings) = (None, None, None);
    }

    fn invite_friends(&mut self, network: &Network) {
        if self
            .invite
            .as_ref()
            .is_some_and(|it| !it.is_outdated(network))
        {
            return;
        }
        self.invite = Invite::of(network);
        let (awaits_code, key) = (network.settings.lobby.is_some(), format!("{:?}", self.key));
        if let Some(news) = self
            .invite
            .as_ref()
            .and_then(|it| it.news(awaits_code, &key))
            && network.role() == Some(Role::Host)
            && self.notices.has_room_for_address()
        {
            self.notices.tell(news);
        }
    }

    fn is_in_match(&self) -> bool {
        !matches!(self.phase, None | Some(NetEvent::Ended(_)))
    }

    fn wanted_page(&self, network: &Network) -> Page {
        if let Some(inner) = self.inner_page {
            inner
        } else if self.found.is_some() {
            Page::Lan
        } else if self.rooms.is_some() {
            Page::Rooms
        } else if self.recordings.is_some() {
            Page::Recordings
        } else if !self.is_in_match() {
            Page::Main
        } else if network.scene().is_none() {
            // Only then: within a match the game stays in view, and its keys press no button.
            Page::Waiting
        } else if network.role() == Some(Role::Server) {
            Page::Serving
        } else if self.paused {
            Page::Pause
        } else {
            Page::Closed
        }
    }

    fn turn_to(&mut self, page: Page, before: Option<Page>, ui: &mut UserInterface) {
        self.controls.close();
        if let Some(invite) = &mut self.invite {
            invite.forget_copy();
        }
        let (panel, first) = page.widgets();
        ui.send(ui.root(), WidgetMessage::Focus);
        let mut widgets = Widgets::new(ui, &mut self.sent);
        for (candidate, _) in PANELS.map(Page::widgets) {
            widgets.show(candidate, candidate == panel);
        }
        widgets.show("backdrop", page != Page::Closed && !self.paused);
        widgets.show("shade", self.paused);
        widgets.show("question", false);
        match (before, page) {
            // A player who was thrown out may still be pressing the game's keys.
            (Some(Page::Closed), Page::Main) => {}
            (_, Page::Main) if self.form.is_joining() => widgets::focus(ui, "address"),
            _ => widgets::focus(ui, first),
        }
    }

    fn show(&mut self, page: Page, network: &Network, ui: &mut UserInterface) {
        let widgets = &mut Widgets::new(ui, &mut self.sent);
        let awaited = self
            .phase
            .as_ref()
            .and_then(|phase| notices::describe(phase, network));
        self.notices
            .show(awaited.clone().filter(|_| page != Page::Waiting), widgets);
        let invite = self.invite.as_ref();
        match page {
            Page::Main => {
                let message = match (self.form.problem(), &self.phase) {
                    (Some(problem), _) => problem.to_owned(),
                    (None, Some(NetEvent::Ended(why))) if *why != DisconnectReason::Left => {
                        why.to_string()
                    }
                    _ => String::new(),
                };
                widgets.text("message", capitalised(&message));
                self.games.show(widgets);
                self.form.show(network, widgets);
            }
            Page::Waiting | Page::Serving => {
                let invite = invite.filter(|_| page == Page::Serving);
                waiting::show(self.phase.as_ref(), awaited, invite, network, widgets);
            }
            Page::Pause => {
                let hosting = invite.filter(|_| network.role() == Some(Role::Host));
                let hosting = hosting.map(|invite| format!("Hosting on {}", invite.text()));
                widgets.text("hosting", hosting.unwrap_or_default());
                widgets.show("pause invite", invite.is_some());
                if let Some(invite) = invite {
                    invite.show("pause", widgets);
                }
            }
            Page::Lan => {
                if let Some(found) = &mut self.found {
                    found.show(widgets);
                }
            }
            Page::Rooms => {
                if let Some(rooms) = &mut self.rooms {
                    rooms.show(widgets);
                }
            }
            Page::Recordings => self
                .recordings
                .iter()
                .for_each(|it| it.show(network, widgets)),
            Page::Controls => self.controls.show(network, widgets),
            Page::Settings | Page::Closed => {}
        }
    }

    pub(crate) fn key(&mut self, key: KeyCode, network: &mut Network, ui: &mut UserInterface) {
        self.catch_up(network, ui);
        if self.controls.is_listening() || network.is_typing() {
            return;
        }
        let in_text = ui.try_get_of_type::<TextBox>(self.focus).is_ok();
        match (key, self.page.unwrap_or(Page::Closed)) {
            (_, Page::Closed) => self.paused = key == self.key,
            (_, Page::Pause) if key == self.key || key == KeyCode::Escape => self.paused = false,
            (KeyCode::Escape, Page::Settings | Page::Controls) => self.inner_page = None,
            (KeyCode::Escape, Page::Lan | Page::Rooms | Page::Recordings) => self.close_lists(),
            (KeyCode::Escape, Page::Waiting) => self.wants_to_leave = true,
            (KeyCode::ArrowLeft, Page::Main) if !in_text => self.games.step(-1),
            (KeyCode::ArrowRight, Page::Main) if !in_text => self.games.step(1),
            (KeyCode::ArrowUp, Page::Controls) => focus::shift_row(ui, self.focus, -1),
            (KeyCode::ArrowDown, Page::Controls) => focus::shift_row(ui, self.focus, 1),
            (KeyCode::ArrowUp, _) => focus::shift(ui, self.focus, -1),
            (KeyCode::ArrowLeft, _) if !in_text => focus::shift(ui, self.focus, -1),
            (KeyCode::Tab, _) if ui.keyboard_modifiers().shift => focus::shift(ui, self.focus, -1),
            (KeyCode::Tab | KeyCode::ArrowDown, _) => focus::shift(ui, self.focus, 1),
            (KeyCode::ArrowRight, _) if !in_text => focus::shift(ui, self.focus, 1),
            _ => {}
        }
    }

    /// Start opens and closes the menu, unless the game has bound it. In the menu, a gamepad does
    /// what the arrows, Enter and Escape do.
    fn pad(&mut self, part: Pad, network: &mut Network, ui: &mut UserInterface) {
        self.catch_up(network, ui);
        let is_bound = |(_, bindings): (&str, &[Binding])| bindings.contains(&Binding::Pad(part));
        let key = match part {
            Pad::Start if !network.bindings().iter().any(is_bound) => self.key,
            _ if self.page == Some(Page::Closed) || self.controls.is_listening() => return,
            Pad::South => return focus::activate(ui, self.focus),
            Pad::East => KeyCode::Escape,
            Pad::Up | Pad::LeftStickUp => KeyCode::ArrowUp,
            Pad::Down | Pad::LeftStickDown => KeyCode::ArrowDown,
            Pad::Left | Pad::LeftStickLeft => KeyCode::ArrowLeft,
            Pad::Right | Pad::LeftStickRight => KeyCode::ArrowRight,
            _ => return,
        };
        self.key(key, network, ui);
    }

    /// Several keys can come between two updates, and each must find the page and the focus that
    /// the one before it left.
    fn catch_up(&mut self, network: &mut Network, ui: &mut UserInterface) {
        self.drain(network, ui);
        self.refresh(network, ui);
        self.drain(network, ui);
        ui.update_layout(ui.screen_size());
    }

    pub(crate) fn drain(&mut self, network: &mut Network, ui: &mut UserInterface) {
        while let Some(message) = ui.poll_message() {
            self.message(&message, network, ui);
        }
    }

    pub(crate) fn message(
        &mut self,
        message: &UiMessage,
        network: &mut Network,
        ui: &mut UserInterface,
    ) {
        let source = message.destination();
        let Ok(widget) = ui.try_get_node(source) else {
            return;
        };
        if message.direction() != MessageDirection::FromWidget {
            return;
        }
        let name = widget.name().to_owned();
        // After a refusal, the player mends the password or the name, and presses Enter there.
        let joins =
            name == "address" || (self.form.is_joining() && widget.cast::<TextBox>().is_some());
        match message.data() {
            Some(WidgetMessage::Focus) => {
                self.focus = source;
                focus::mark(ui, source, true);
            }
            Some(WidgetMessage::Unfocus) => focus::mark(ui, source, false),
            Some(WidgetMessage::KeyDown(UiKey::Enter | UiKey::NumpadEnter)) if joins => {
                self.click("join", network, ui);
            }
            _ => {}
        }
        if let Some(ButtonMessage::Click) = message.data() {
            self.click(&name, network, ui);
        }
    }

    fn click(&mut self, button: &str, network: &mut Network, ui: &mut UserInterface) {
        let preferences = &mut self.preferences;
        match button {
            "host" | "serve" => {
                self.form.start(
                    self.games.level(),
                    button == "host",
                    network,
                    preferences,
                    ui,
                );
            }
            "join" => {
                let address = widgets::typed(ui, "address").unwrap_or_default();
                self.form.join(address.trim(), network, preferences, ui);
            }
            "quick" => (self.form).quick_match(self.games.level(), network, preferences, ui),
            "public" => network.settings.room.visible ^= true,
            "rooms" => match RoomsPage::start(network, ui) {
                Ok(rooms) => self.rooms = Some(rooms),
                Err(error) => self.form.set_problem(error.to_string()),
            },
            "lan" | "near" => match Found::start(network.game().name(), ui) {
                Ok(found) => self.found = Some(found),
                Err(error) => self.form.set_problem(error.to_string()),
            },
            "recordings" => self.recordings = Some(Recordings::find(network, &self.started_in, ui)),
            "back" | "rooms back" | "recordings back" => self.close_lists(),
            "settings" | "pause settings" => self.inner_page = Some(Page::Settings),
            "controls" | "pause controls" => self.inner_page = Some(Page::Controls),
            "settings done" | "controls done" => self.inner_page = None,
            "pause copy" | "serving copy" => {
                if let Some(invite) = &mut self.invite {
                    invite.copy(ui);
                }
            }
            "resume" => self.paused = false,
            "cancel" | "leave" => self.wants_to_leave = true,
            "quit" => {
                connect::read_identity(network, preferences, ui);
                self.wants_to_quit = true;
            }
            _ => {
                self.games.click(button);
                self.recordings
                    .iter_mut()
                    .for_each(|it| it.click(button, network));
                self.settings.click(button, preferences);
                self.controls.click(button, network, preferences, ui);
                let near = self.found.as_ref().and_then(|it| it.address_of(button));
                let room = self.rooms.as_mut().and_then(|it| it.click(button));
                let chosen = near.map(|it| it.to_string());
                if let Some(address) = chosen.or(room.map(|code| format!("{code:#}"))) {
                    // So that Enter tries the same game again.
                    Hud::own(ui).text("address", &address);
                    (self.found, self.rooms) = (None, None);
                    self.form.join(&address, network, preferences, ui);
                }
            }
        }
    }
}
