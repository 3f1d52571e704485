//! The page of a lobby's public rooms.

use super::widgets::{self, Widgets, capitalised};
use crate::{
    api::NetError,
    peer::{Network, RoomBrowser},
};
use fyrox::gui::UserInterface;
use fyrox_naia_core::rooms::{InviteCode, Room, RoomFilter};

/// It asks the lobby for as long as it exists.
pub(super) struct RoomsPage {
    browser: RoomBrowser,
    /// The rooms on the page, and the place of the first in the whole list.
    shown: Vec<Room>,
    first: usize,
    /// How many the page has room for.
    places: usize,
}

impl RoomsPage {
    pub(super) fn start(network: &Network, ui: &UserInterface) -> Result<Self, NetError> {
        Ok(Self {
            browser: network.browse_rooms(&RoomFilter::default())?,
            shown: Vec::new(),
            first: 0,
            places: widgets::count(ui, "room"),
        })
    }

    /// Returns the room to join, if the button is one's.
    pub(super) fn click(&mut self, button: &str) -> Option<InviteCode> {
        if button == "rooms more" {
            self.first += self.places;
        }
        Some(self.shown.get(widgets::index(button, "room")?)?.code)
    }

    pub(super) fn show(&mut self, widgets: &mut Widgets) {
        let (rooms, without) = match self.browser.rooms() {
            None => (Vec::new(), "Asking the lobby...".to_owned()),
            Some(Err(error)) => (Vec::new(), capitalised(&error.to_string())),
            Some(Ok(rooms)) => (rooms, "There are none. Quick match opens one.".to_owned()),
        };
        let count = rooms.len();
        if self.first >= count {
            self.first = 0;
        }
        self.shown = rooms
            .into_iter()
            .skip(self.first)
            .take(self.places)
            .collect();
        for place in 0..self.places {
            widgets.label(&format!("room {place}"), self.shown.get(place).map(label));
        }
        widgets.show("rooms more", count > self.places);
        let summary = match count {
            0 => without,
            _ if count <= self.places => format!("Found: {count}"),
            _ => format!(
                "{} to {} of {count}",
                self.first + 1,
                self.first + self.shown.len()
            ),
        };
        widgets.text("rooms status", summary);
    }
}

/// The name comes last, so that it can neither push the rest out of view nor pass for it.
fn label(room: &Room) -> String {
    let (level, players, capacity) = (capitalised(&room.level), room.players, room.capacity);
    let bar = match (room.open, room.locked) {
        (false, _) => ", closed",
        (true, true) => ", locked",
        (true, false) => "",
    };
    format!("{level}, {players} of {capacity}{bar}: {}", room.name)
}
