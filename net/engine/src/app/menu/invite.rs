//! The address that a host gives to friends.

use super::widgets::Widgets;
use fyrox::gui::{UserInterface, copypasta::ClipboardProvider};
use fyrox_naia_io::lan;
use std::net::SocketAddr;

pub(super) struct Invite {
    bound: SocketAddr,
    /// The likeliest first. It is empty if no other computer can reach this one.
    addresses: Vec<SocketAddr>,
    button: &'static str,
}

impl Invite {
    pub(super) fn new(bound: SocketAddr) -> Self {
        Self {
            bound,
            addresses: lan::reachable_at(bound),
            button: "Copy",
        }
    }

    pub(super) fn bound(&self) -> SocketAddr {
        self.bound
    }

    pub(super) fn is_for_friends(&self) -> bool {
        !self.addresses.is_empty()
    }

    pub(super) fn address(&self) -> String {
        match self.addresses.first() {
            Some(address) => address.to_string(),
            None if self.bound.ip().is_unspecified() => format!("localhost:{}", self.bound.port()),
            None => self.bound.to_string(),
        }
    }

    pub(super) fn copy(&mut self, ui: &UserInterface) {
        let clipboard = ui.clipboard_mut();
        let copied = clipboard.is_some_and(|mut it| it.set_contents(self.address()).is_ok());
        self.button = if copied { "Copied" } else { "No clipboard" };
    }

    /// The clipboard may hold something else by the next time that the page is seen.
    pub(super) fn forget_copy(&mut self) {
        self.button = "Copy";
    }

    /// Two pages have these widgets, each under its own prefix.
    pub(super) fn show(&self, prefix: &str, widgets: &mut Widgets) {
        let (heading, mut hint) = if self.is_for_friends() {
            let port = self.bound.port();
            (
                "Friends on your network can join at",
                format!(
                    "For the internet, forward UDP port {port} on your router, and give its public address."
                ),
            )
        } else {
            ("Only this computer can join, at", String::new())
        };
        if let Some(second) = self.addresses.get(1) {
            hint = format!("If that fails, try {second}. {hint}");
        }
        widgets.text(&format!("{prefix} heading"), heading);
        widgets.text(&format!("{prefix} address"), self.address());
        widgets.text(&format!("{prefix} copy text"), self.button);
        widgets.show(&format!("{prefix} hint"), !hint.is_empty());
        widgets.text(&format!("{prefix} hint"), hint);
    }
}
