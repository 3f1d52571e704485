//! The menu: starting, joining and leaving a match. It finds the widgets of `menu.ui` by name, and
//! does without any that a project's own file leaves out.

mod focus;

use super::options::Options;
use crate::{
    api::{Role, Status},
    peer::Network,
    view::Hud,
};
use fyrox::{
    core::pool::Handle,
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
use fyrox_naia_io::lan::{Browser, LanGame};
use std::{collections::BTreeMap, net::SocketAddr};

const VOLUME_STEP: f32 = 0.1;
/// `menu.ui` has buttons `found 0` to `found 5`.
const LISTED_GAMES: usize = 6;

#[derive(Clone, Copy, PartialEq)]
enum Page {
    Closed,
    Main,
    Lan,
    Waiting,
    Pause,
}

/// Each page's panel, and the widget that starts with the focus.
const PAGES: [(Page, &str, &str); 4] = [
    (Page::Main, "main page", "host"),
    (Page::Lan, "lan page", "back"),
    (Page::Waiting, "waiting page", "cancel"),
    (Page::Pause, "pause page", "leave"),
];

pub(super) struct Menu {
    pub(super) volume: f32,
    pub(super) wants_to_quit: bool,
    wants_to_leave: bool,
    bind: SocketAddr,
    levels: Vec<String>,
    level: usize,
    paused: bool,
    /// Looks for games only while their list is open.
    browser: Option<Browser>,
    found: Vec<LanGame>,
    /// Why the last attempt did not start.
    problem: Option<String>,
    joining: Option<String>,
    page: Option<Page>,
    focus: Handle<UiNode>,
    texts: BTreeMap<String, String>,
}

impl Menu {
    pub(super) fn new(options: &Options, network: &Network, ui: &mut UserInterface) -> Self {
        let mut levels: Vec<_> = network
            .game()
            .levels()
            .map(|(name, _)| name.to_owned())
            .collect();
        let chosen = options.play.game.as_ref();
        levels.extend(chosen.filter(|chosen| !levels.contains(chosen)).cloned());
        Hud::own(ui)
            // A player who binds to loopback wants nothing sent to the network.
            .show("lan", !options.connection.bind.ip().is_loopback())
            .text("title", network.game().name())
            .text("name", &network.settings.name)
            .text(
                "password",
                network.settings.password.as_deref().unwrap_or(""),
            );
        Self {
            volume: options.window.volume,
            wants_to_quit: false,
            wants_to_leave: false,
            bind: options.connection.bind,
            level: levels
                .iter()
                .position(|level| Some(level) == chosen)
                .unwrap_or(0),
            levels,
            paused: false,
            browser: None,
            found: Vec::new(),
            problem: None,
            joining: None,
            page: None,
            focus: Handle::NONE,
            texts: BTreeMap::new(),
        }
    }

    pub(super) fn is_open(&self) -> bool {
        self.page != Some(Page::Closed)
    }

    /// Whether the player has asked to leave the match since the last call.
    pub(super) fn take_leave_request(&mut self) -> bool {
        std::mem::take(&mut self.wants_to_leave)
    }

    pub(super) fn update(&mut self, network: &Network, ui: &mut UserInterface) {
        let status = network.status();
        let page = match status {
            Status::Offline | Status::Ended(_) if self.browser.is_some() => Page::Lan,
            Status::Offline | Status::Ended(_) => Page::Main,
            // Within a match the game stays in view, and a key meant for it presses no button.
            Status::Connecting | Status::Loading if network.scene().is_none() => Page::Waiting,
            _ if network.role() == Some(Role::Server) => Page::Waiting,
            _ if self.paused => Page::Pause,
            _ => Page::Closed,
        };
        let before = self.page.replace(page);
        if before != Some(page) {
            self.paused = page == Page::Pause;
            let thrown_out = before == Some(Page::Closed) && page == Page::Main;
            turn_to(page, !thrown_out, ui);
        }
        let notice = match status {
            Status::Reconnecting => "Connection lost. Reconnecting...",
            Status::Loading if page != Page::Waiting => "Loading...",
            Status::Waiting => "Waiting for the other players...",
            _ => "",
        };
        if self.text(ui, "notice text", notice.into()) {
            Hud::own(ui).show("notice", !notice.is_empty());
        }
        let volume = format!("Volume {:.0}%", self.volume * 100.0);
        match page {
            Page::Main => {
                let ended = match status {
                    Status::Ended(reason) if reason != DisconnectReason::Left => reason.to_string(),
                    _ => String::new(),
                };
                self.text(
                    ui,
                    "message",
                    sentence(self.problem.as_ref().unwrap_or(&ended)),
                );
                self.text(ui, "game text", format!("Game: {}", self.level()));
                self.text(ui, "volume", volume);
            }
            Page::Lan => self.list_games(ui),
            Page::Waiting => _ = self.text(ui, "status", self.progress(network)),
            Page::Pause => {
                let hosting = network
                    .local_addr()
                    .filter(|_| network.role() == Some(Role::Host));
                self.text(
                    ui,
                    "hosting",
                    hosting.map_or(String::new(), |at| format!("Hosting on {at}")),
                );
                self.text(ui, "pause volume", volume);
            }
            Page::Closed => {}
        }
    }

    pub(super) fn key(&mut self, key: KeyCode, network: &mut Network, ui: &mut UserInterface) {
        self.catch_up(network, ui);
        match (key, self.page) {
            (KeyCode::Escape, Some(Page::Closed | Page::Pause)) => self.paused = !self.paused,
            (KeyCode::Escape, Some(Page::Lan)) => self.browser = None,
            (KeyCode::Escape, Some(Page::Waiting)) => self.wants_to_leave = true,
            (_, Some(Page::Closed)) => {}
            (KeyCode::ArrowUp, _) => focus::shift(ui, self.focus, -1),
            (KeyCode::Tab, _) if ui.keyboard_modifiers().shift => focus::shift(ui, self.focus, -1),
            (KeyCode::Tab | KeyCode::ArrowDown, _) => focus::shift(ui, self.focus, 1),
            _ => {}
        }
    }

    /// Several keys can come between two updates, and each must find the page and the focus that
    /// the one before it left.
    fn catch_up(&mut self, network: &mut Network, ui: &mut UserInterface) {
        self.drain(network, ui);
        self.update(network, ui);
        self.drain(network, ui);
        ui.update_layout(ui.screen_size());
    }

    pub(super) fn drain(&mut self, network: &mut Network, ui: &mut UserInterface) {
        while let Some(message) = ui.poll_message() {
            self.message(&message, network, ui);
        }
    }

    pub(super) fn message(
        &mut self,
        message: &UiMessage,
        network: &mut Network,
        ui: &UserInterface,
    ) {
        let source = message.destination();
        let Ok(widget) = ui.try_get_node(source) else {
            return;
        };
        if message.direction() != MessageDirection::FromWidget {
            return;
        }
        match message.data() {
            Some(WidgetMessage::Focus) => {
                self.focus = source;
                focus::mark(ui, source, true);
            }
            Some(WidgetMessage::Unfocus) => focus::mark(ui, source, false),
            Some(WidgetMessage::KeyDown(UiKey::Enter | UiKey::NumpadEnter))
                if widget.name() == "address" =>
            {
                self.click("join", network, ui);
            }
            _ => {}
        }
        if let Some(ButtonMessage::Click) = message.data() {
            self.click(widget.name(), network, ui);
        }
    }

    fn click(&mut self, button: &str, network: &mut Network, ui: &UserInterface) {
        match button {
            "game" => self.level = (self.level + 1) % self.levels.len().max(1),
            "host" | "serve" => {
                self.prepare(network, ui, button == "host");
                let start = if button == "host" {
                    Network::host
                } else {
                    Network::serve
                };
                self.problem = start(network, self.level(), self.bind)
                    .err()
                    .map(|it| it.to_string());
            }
            "join" => self.join(typed(ui, "address").unwrap_or_default().trim(), network, ui),
            "lan" => match Browser::start(network.game().name()) {
                Ok(browser) => self.browser = Some(browser),
                Err(error) => self.problem = Some(error.to_string()),
            },
            "back" => self.browser = None,
            "resume" => self.paused = false,
            "cancel" | "leave" => self.wants_to_leave = true,
            "quieter" => self.volume = (self.volume - VOLUME_STEP).max(0.0),
            "louder" => self.volume = (self.volume + VOLUME_STEP).min(1.0),
            "quit" => self.wants_to_quit = true,
            _ => {
                let index = button
                    .strip_prefix("found ")
                    .and_then(|index| index.parse::<usize>().ok());
                if let Some(game) = index.and_then(|index| self.found.get(index)) {
                    self.join(&game.address.to_string(), network, ui);
                }
            }
        }
    }

    fn prepare(&mut self, network: &mut Network, ui: &UserInterface, plays: bool) {
        self.browser = None;
        self.joining = None;
        network.settings.presents = plays;
        if let Some(name) = typed(ui, "name").filter(|name| !name.trim().is_empty()) {
            network.settings.name = name.trim().to_owned();
        }
        if let Some(password) = typed(ui, "password") {
            network.settings.password = Some(password).filter(|password| !password.is_empty());
        }
    }

    fn join(&mut self, address: &str, network: &mut Network, ui: &UserInterface) {
        self.prepare(network, ui, true);
        self.joining = Some(address.to_owned());
        self.problem = match address {
            "" => Some("type the server's address first".into()),
            _ => network.join(address).err().map(|error| error.to_string()),
        };
    }

    fn level(&self) -> &str {
        self.levels.get(self.level).map_or("", String::as_str)
    }

    fn progress(&self, network: &Network) -> String {
        match (network.status(), network.local_addr(), &self.joining) {
            (Status::Connecting, _, Some(address)) => format!("Connecting to {address}..."),
            (Status::Connecting, ..) => "Connecting...".into(),
            (Status::Playing | Status::Waiting, Some(address), _) => {
                let players = network.players().filter(|player| player.connected).count();
                format!("Serving {} on {address}\nPlayers: {players}", self.level())
            }
            _ => "Loading...".into(),
        }
    }

    fn list_games(&mut self, ui: &mut UserInterface) {
        self.found = self
            .browser
            .as_mut()
            .map(Browser::games)
            .unwrap_or_default();
        for index in 0..LISTED_GAMES {
            let label = self
                .found
                .get(index)
                .map(|found| format!("{}: {}, {} playing", found.name, found.level, found.players));
            Hud::own(ui).show(&format!("found {index}"), label.is_some());
            self.text(
                ui,
                &format!("found {index} text"),
                label.unwrap_or_default(),
            );
        }
        let summary = match self.found.len() {
            0 => "Looking for games...".into(),
            count @ ..=LISTED_GAMES => format!("Found: {count}"),
            count => format!("The first {LISTED_GAMES} of {count}"),
        };
        self.text(ui, "lan status", summary);
    }

    /// Sends only changes, since each one lays the page out again, and says whether this was one.
    fn text(&mut self, ui: &mut UserInterface, name: &str, text: String) -> bool {
        let changed = self.texts.get(name) != Some(&text);
        if changed {
            Hud::own(ui).text(name, &text);
            self.texts.insert(name.to_owned(), text);
        }
        changed
    }
}

/// A player who was still pressing the game's keys gets no focus, and so presses no button.
fn turn_to(page: Page, with_focus: bool, ui: &mut UserInterface) {
    ui.send(ui.root(), WidgetMessage::Focus);
    let mut hud = Hud::own(ui);
    hud.show("backdrop", !matches!(page, Page::Closed | Page::Pause));
    for (candidate, panel, first) in PAGES {
        hud.show(panel, candidate == page);
        if candidate == page && with_focus {
            hud.send(first, WidgetMessage::Focus);
        }
    }
}

fn typed(ui: &UserInterface, name: &str) -> Option<String> {
    ui.find_by_name_from_root(name)?
        .1
        .cast::<TextBox>()
        .map(TextBox::text)
}

fn sentence(cause: &str) -> String {
    let mut letters = cause.chars();
    letters
        .next()
        .into_iter()
        .flat_map(char::to_uppercase)
        .chain(letters)
        .collect()
}
