//! What the player is told of the network's events.

use super::widgets::{self, Widgets};
use crate::{
    api::{NetEvent, Player},
    peer::Network,
};
use fyrox::gui::UserInterface;
use std::{collections::VecDeque, time::Duration};
use web_time::Instant;

const NEWS_TIME: Duration = Duration::from_secs(6);
const NAMED_AWAITED: usize = 3;

pub(super) struct Notices {
    server_is_silent: bool,
    /// The oldest first.
    news: VecDeque<(Instant, String)>,
    /// How many lines of news there is room for. With none, the newest takes the notice's place.
    places: usize,
}

impl Notices {
    pub(super) fn new(ui: &UserInterface) -> Self {
        Self {
            server_is_silent: false,
            news: VecDeque::new(),
            places: widgets::count(ui, "news"),
        }
    }

    pub(super) fn hear(&mut self, event: &NetEvent, network: &Network) {
        let is_local = |player: &Player| Some(player.id) == network.local_player();
        match event {
            NetEvent::PlayerJoined(player) => self.tell(format!("{} joined", player.name)),
            NetEvent::PlayerLeft(player) => self.tell(format!("{} left", player.name)),
            NetEvent::NewHost(player) if is_local(player) => {
                self.tell("You are the host now".to_owned());
            }
            NetEvent::NewHost(player) => self.tell(format!("{} is the host now", player.name)),
            NetEvent::ServerSilent => self.server_is_silent = true,
            NetEvent::ServerBack | NetEvent::Reconnecting { .. } => self.server_is_silent = false,
            NetEvent::Ended(_) => {
                self.server_is_silent = false;
                self.news.clear();
            }
            _ => {}
        }
    }

    /// The first release's notice is narrow, and would cut an address short.
    pub(super) fn has_room_for_address(&self) -> bool {
        self.places > 0
    }

    pub(super) fn tell(&mut self, news: String) {
        self.news.push_back((Instant::now(), news));
        if self.news.len() > self.places.max(1) {
            self.news.pop_front();
        }
    }

    /// `phase` is shown until it is over, and news for a few seconds.
    pub(super) fn show(&mut self, phase: Option<String>, widgets: &mut Widgets) {
        self.news.retain(|(told, _)| told.elapsed() < NEWS_TIME);
        let line = |place: usize| self.news.get(place).map(|(_, news)| news.clone());
        for place in 0..self.places {
            widgets.label(&format!("news {place}"), line(place));
        }
        let notice = if self.server_is_silent {
            Some("The server is not answering...".to_owned())
        } else {
            phase.or(line(0).filter(|_| self.places == 0))
        };
        widgets.label("notice", notice);
    }
}

/// What the player is waiting for in this phase, if anything.
pub(super) fn describe(phase: &NetEvent, network: &Network) -> Option<String> {
    Some(match phase {
        NetEvent::Connecting { address } => format!("Connecting to {address}..."),
        NetEvent::Reconnecting { .. } => "Connection lost. Reconnecting...".to_owned(),
        NetEvent::Loading { level, progress } => {
            // A level with no name goes by its path.
            let name = level.rsplit('/').next().unwrap_or_default();
            format!(
                "Loading {}... {:.0}%",
                widgets::capitalised(name.trim_end_matches(".rgs")),
                progress * 100.0
            )
        }
        NetEvent::Waiting { players } => {
            let awaited = network.players().filter(|it| players.contains(&it.id));
            let names: Vec<_> = awaited.map(|player| player.name.as_str()).collect();
            format!("Waiting for {}...", list(&names))
        }
        _ => return None,
    })
}

fn list(names: &[&str]) -> String {
    match names {
        [] => "the server".to_owned(),
        [only] => (*only).to_owned(),
        _ if names.len() > NAMED_AWAITED => {
            format!("{} and others", names[..NAMED_AWAITED].join(", "))
        }
        [first @ .., last] => format!("{} and {last}", first.join(", ")),
    }
}

#[cfg(test)]
mod tests {
    #[test]
    fn the_awaited_are_listed_as_in_a_sentence() {
        let names = ["A", "B", "C", "D"];
        let lists = [0, 1, 2, 3, 4].map(|count| super::list(&names[..count]));
        let expected = [
            "the server",
            "A",
            "A and B",
            "A, B and C",
            "A, B, C and others",
        ];
        assert_eq!(lists, expected);
    }
}
