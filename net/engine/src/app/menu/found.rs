//! The page of games on the local network.

use super::widgets::{self, Widgets, capitalised};
use fyrox::gui::UserInterface;
use fyrox_naia_io::lan::{Browser, DiscoveryError, LanGame};
use std::net::SocketAddr;

/// It looks for games for as long as it exists.
pub(super) struct Found {
    browser: Browser,
    games: Vec<LanGame>,
    /// How many the page has room for.
    places: usize,
}

impl Found {
    pub(super) fn start(game: &str, ui: &UserInterface) -> Result<Self, DiscoveryError> {
        Ok(Self {
            browser: Browser::start(game)?,
            games: Vec::new(),
            places: widgets::count(ui, "found"),
        })
    }

    pub(super) fn address_of(&self, button: &str) -> Option<SocketAddr> {
        Some(self.games.get(widgets::index(button, "found")?)?.address)
    }

    pub(super) fn show(&mut self, widgets: &mut Widgets) {
        self.games = self.browser.games();
        for place in 0..self.places {
            let label = self.games.get(place).map(|game| {
                let level = capitalised(&game.level);
                format!("{}: {level}, {} playing", game.name, game.players)
            });
            widgets.label(&format!("found {place}"), label);
        }
        let summary = match self.games.len() {
            0 => "Looking for games...".to_owned(),
            count if count <= self.places => format!("Found: {count}"),
            count => format!("The first {} of {count}", self.places),
        };
        widgets.text("lan status", summary);
    }
}
