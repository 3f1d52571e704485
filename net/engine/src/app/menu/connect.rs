//! The main page's form, and starting or joining a match from it.

use super::widgets::{Widgets, typed};
use crate::{app::preferences::Preferences, peer::Network, view::Hud};
use fyrox::{graph::SceneGraph, gui::UserInterface};
use fyrox_naia_core::rooms::{InviteCode, RoomFilter};

#[derive(Default)]
pub(super) struct Form {
    /// Why the last attempt did not start.
    problem: Option<String>,
    /// Whether the last attempt was a join that has not led to play.
    is_joining: bool,
}

impl Form {
    pub(super) fn new(network: &Network, address: &str, ui: &mut UserInterface) -> Self {
        let settings = &network.settings;
        // A player who binds to loopback wants nothing sent to the network.
        let has_lan = !settings.bind.ip().is_loopback();
        // A game's own copy of the menu may be older than these buttons.
        let has_rooms = settings.lobby.is_some() && ui.find_by_name_from_root("quick").is_some();
        if has_rooms {
            Hud::own(ui).text("join hint", "by invite code or address");
        }
        Hud::own(ui)
            .show("lan", has_lan && !has_rooms)
            .show("near", has_lan && has_rooms)
            .show("public", has_rooms)
            .show("quick", has_rooms)
            .show("rooms", has_rooms)
            .text("title", network.game().name())
            .text("name", &settings.name)
            .text("password", settings.password.as_deref().unwrap_or(""))
            .text("address", address);
        Self::default()
    }

    pub(super) fn problem(&self) -> Option<&str> {
        self.problem.as_deref()
    }

    pub(super) fn set_problem(&mut self, problem: String) {
        self.problem = Some(problem);
    }

    pub(super) fn is_joining(&self) -> bool {
        self.is_joining
    }

    pub(super) fn joined(&mut self) {
        self.is_joining = false;
    }

    pub(super) fn show(&self, network: &Network, widgets: &mut Widgets) {
        let room = match network.settings.room.visible {
            true => "Room: public",
            false => "Room: by code only",
        };
        widgets.text("public text", room);
    }

    pub(super) fn quick_match(
        &mut self,
        level: &str,
        network: &mut Network,
        preferences: &mut Preferences,
        ui: &UserInterface,
    ) {
        read_identity(network, preferences, ui);
        network.settings.presents = true;
        let started = network.quick_match(level, RoomFilter::default().with_level(level));
        self.problem = started.err().map(|error| error.to_string());
        self.is_joining = false;
    }

    /// Hosts if the player `plays`, and otherwise serves.
    pub(super) fn start(
        &mut self,
        level: &str,
        plays: bool,
        network: &mut Network,
        preferences: &mut Preferences,
        ui: &UserInterface,
    ) {
        read_identity(network, preferences, ui);
        network.settings.presents = plays;
        let bind = network.settings.bind;
        let started = if plays {
            network.host(level, bind)
        } else {
            network.serve(level, bind)
        };
        self.problem = started.err().map(|error| error.to_string());
        self.is_joining = false;
    }

    pub(super) fn join(
        &mut self,
        address: &str,
        network: &mut Network,
        preferences: &mut Preferences,
        ui: &UserInterface,
    ) {
        if address.is_empty() {
            let wanted = match network.settings.lobby {
                Some(_) => "an invite code or an address",
                None => "the server's address",
            };
            return self.set_problem(format!("type {wanted} first"));
        }
        read_identity(network, preferences, ui);
        network.settings.presents = true;
        self.problem = network.join(address).err().map(|error| error.to_string());
        self.is_joining = true;
        // A code is of no use after its match.
        let is_code = network.settings.lobby.is_some() && address.parse::<InviteCode>().is_ok();
        if self.problem.is_none() && !is_code {
            preferences.set_address(address);
        }
    }
}

/// The password is never remembered, and nor is a name that only a flag gave.
pub(super) fn read_identity(
    network: &mut Network,
    preferences: &mut Preferences,
    ui: &UserInterface,
) {
    let name = typed(ui, "name").unwrap_or_default();
    let name = name.trim();
    if !name.is_empty() && name != network.settings.name {
        name.clone_into(&mut network.settings.name);
        preferences.set_name(name);
    }
    if let Some(password) = typed(ui, "password") {
        network.settings.password = Some(password).filter(|password| !password.is_empty());
    }
}
