//! The code or the address that a player gives to friends.

use super::widgets::{Widgets, capitalised};
use crate::{app::listing::listening_address, peer::Network};
use fyrox::gui::{UserInterface, copypasta::ClipboardProvider};
use fyrox_naia_core::rooms::InviteCode;
use fyrox_naia_io::lan;
use std::net::SocketAddr;

/// All that an invite is made from.
#[derive(Clone, PartialEq)]
struct Ways {
    bound: Option<SocketAddr>,
    code: Option<InviteCode>,
    /// Why the lobby does not have the room.
    problem: Option<String>,
}

impl Ways {
    fn of(network: &Network) -> Self {
        Self {
            bound: listening_address(network),
            code: network.invite_code(),
            problem: network.room_problem().map(ToString::to_string),
        }
    }
}

pub(super) struct Invite {
    ways: Ways,
    /// The likeliest first. It is empty if no other computer can reach this one.
    addresses: Vec<SocketAddr>,
    button: &'static str,
}

impl Invite {
    /// `None` if this peer has no way for others to join.
    pub(super) fn of(network: &Network) -> Option<Self> {
        let ways = Ways::of(network);
        (ways.bound.is_some() || ways.code.is_some()).then(|| Self {
            addresses: ways.bound.map(lan::reachable_at).unwrap_or_default(),
            ways,
            button: "Copy",
        })
    }

    pub(super) fn is_outdated(&self, network: &Network) -> bool {
        self.ways != Ways::of(network)
    }

    /// What to tell a host, if friends can join. `key` opens the menu.
    pub(super) fn news(&self, awaits_code: bool, key: &str) -> Option<String> {
        let way = match (&self.ways.problem, self.ways.code) {
            (Some(problem), _) => return Some(capitalised(problem)),
            (None, Some(code)) => format!("with the code {code:#}"),
            (None, None) if awaits_code => return None,
            (None, None) => format!("at {}", self.addresses.first()?),
        };
        Some(format!(
            "Friends can join {way}. Copy it in the menu ({key})."
        ))
    }

    /// The code, or else the address.
    pub(super) fn text(&self) -> String {
        match (self.ways.code, self.addresses.first(), self.ways.bound) {
            (Some(code), ..) => format!("{code:#}"),
            (None, Some(address), _) => address.to_string(),
            (None, None, Some(bound)) if bound.ip().is_unspecified() => {
                format!("localhost:{}", bound.port())
            }
            (None, None, bound) => bound.map(|it| it.to_string()).unwrap_or_default(),
        }
    }

    pub(super) fn copy(&mut self, ui: &UserInterface) {
        let clipboard = ui.clipboard_mut();
        let copied = clipboard.is_some_and(|mut it| it.set_contents(self.text()).is_ok());
        self.button = if copied { "Copied" } else { "No clipboard" };
    }

    /// The clipboard may hold something else by the next time that the page is seen.
    pub(super) fn forget_copy(&mut self) {
        self.button = "Copy";
    }

    /// Two pages have these widgets, each under its own prefix.
    pub(super) fn show(&self, prefix: &str, widgets: &mut Widgets) {
        let (heading, hint) = match (self.ways.code, &self.addresses[..]) {
            (Some(_), addresses) => {
                let near = addresses.first();
                let hint = near.map(|it| format!("On your network they can also join at {it}."));
                ("Friends anywhere can join with the code", hint)
            }
            (None, []) => ("Only this computer can join, at", None),
            (None, [first, others @ ..]) => {
                let (port, second) = (first.port(), others.first());
                let second = second.map(|it| format!("If that fails, try {it}. "));
                let hint = format!(
                    "{}For the internet, forward UDP port {port} on your router, and give its public address.",
                    second.unwrap_or_default()
                );
                ("Friends on your network can join at", Some(hint))
            }
        };
        let hint = self.ways.problem.as_deref().map(capitalised).or(hint);
        widgets.text(&format!("{prefix} heading"), heading);
        widgets.text(&format!("{prefix} address"), self.text());
        widgets.text(&format!("{prefix} copy text"), self.button);
        widgets.show(&format!("{prefix} hint"), hint.is_some());
        widgets.text(&format!("{prefix} hint"), hint.unwrap_or_default());
    }
}
