//! The page on which a player rebinds the game's actions.
//!
//! Each action is a row of four slots: two for the keyboard and mouse, and two for a gamepad.

use super::widgets::{self, Widgets, capitalised};
use crate::{
    api::{Binding, Pad},
    app::preferences::Preferences,
    peer::Network,
};
use fyrox::{gui::UserInterface, keyboard::KeyCode};
use std::mem;

const COLUMNS: usize = 4;
const COLUMNS_PER_DEVICE: usize = 2;

/// A slot that waits for the player to press something.
struct Listening {
    action: String,
    /// Among all of the page's slots.
    slot: usize,
    /// Whether the press that chose the slot is out of the way.
    is_ready: bool,
}

pub(super) struct ControlsPage {
    rows: usize,
    first_action: usize,
    listening: Option<Listening>,
    /// The question stays until the mouse button is up, or that would click whatever is beneath.
    is_asking: bool,
    mouse_is_down: bool,
    remark: String,
}

impl ControlsPage {
    pub(super) fn new(ui: &UserInterface) -> Self {
        Self {
            rows: widgets::count(ui, "action"),
            first_action: 0,
            listening: None,
            is_asking: false,
            mouse_is_down: false,
            remark: String::new(),
        }
    }

    pub(super) fn is_listening(&self) -> bool {
        self.listening.is_some()
    }

    pub(super) fn set_mouse_down(&mut self, down: bool) {
        self.mouse_is_down = down;
    }

    pub(super) fn close(&mut self) {
        self.listening = None;
        self.remark.clear();
    }

    pub(super) fn click(
        &mut self,
        button: &str,
        network: &mut Network,
        preferences: &mut Preferences,
        ui: &UserInterface,
    ) {
        let actions = network.bindings().iter().count();
        if button == "more actions" {
            let next = self.first_action + self.rows;
            self.first_action = if next < actions { next } else { 0 };
        } else if button == "reset keys" {
            for (action, bindings) in network.game().bindings().clone().iter() {
                let _ = network.rebind(action, bindings.to_vec());
            }
            preferences.forget_keys();
            self.remark = "All are as the game had them.".to_owned();
        } else if let Some(slot) = widgets::index(button, "slot")
            && let Some((action, _)) = network
                .bindings()
                .iter()
                .nth(self.first_action + slot / COLUMNS)
        {
            self.listening = Some(Listening {
                action: action.to_owned(),
                slot,
                is_ready: false,
            });
            // Or Space could not be bound without pressing the slot again.
            widgets::focus(ui, "question");
        }
    }

    /// Call it once in each update, after the window's events.
    pub(super) fn listen(
        &mut self,
        network: &mut Network,
        preferences: &mut Preferences,
        ui: &UserInterface,
    ) {
        let Some(listening) = &mut self.listening else {
            return;
        };
        let pressed = network.take_pressed();
        let was_ready = mem::replace(&mut listening.is_ready, true);
        let column = listening.slot % COLUMNS;
        let binding = match pressed.filter(|_| was_ready) {
            None => return,
            Some(Binding::Key(KeyCode::Escape)) => return self.stop_listening(ui),
            Some(Binding::Key(KeyCode::Delete)) => None,
            Some(binding) if fits(column, &binding) => Some(binding),
            // A player with only a gamepad has no Escape.
            Some(Binding::Pad(Pad::East)) => return self.stop_listening(ui),
            Some(_) => return,
        };
        let action = listening.action.clone();
        let bindings = with_slot(
            network.bindings().get(&action).unwrap_or_default(),
            column,
            binding,
        );
        preferences.set_keys(&action, &bindings);
        let _ = network.rebind(&action, bindings);
        self.remark = binding
            .map(|it| other_uses(network, &action, it))
            .unwrap_or_default();
        self.stop_listening(ui);
    }

    fn stop_listening(&mut self, ui: &UserInterface) {
        if let Some(listening) = self.listening.take() {
            widgets::focus(ui, &format!("slot {}", listening.slot));
        }
    }

    pub(super) fn show(&mut self, network: &Network, widgets: &mut Widgets) {
        let mut actions = network.bindings().iter().skip(self.first_action);
        for row in 0..self.rows {
            let action = actions.next();
            widgets.label(
                &format!("action {row}"),
                action.map(|(name, _)| title(network, name)),
            );
            let bindings = action.map_or(&[][..], |(_, bindings)| bindings);
            for column in 0..COLUMNS {
                let label = position(bindings, column).map(|at| bindings[at].label());
                let slot = row * COLUMNS + column;
                widgets.text(&format!("slot {slot} text"), label.unwrap_or_default());
            }
        }
        let pages = network.bindings().iter().count().div_ceil(self.rows.max(1));
        let page = self.first_action / self.rows.max(1) + 1;
        widgets.label(
            "more actions",
            (pages > 1).then(|| format!("Page {page} of {pages}")),
        );
        widgets.text("controls remark", &self.remark);

        self.is_asking = self.is_listening() || (self.is_asking && self.mouse_is_down);
        widgets.show("question", self.is_asking);
        if let Some(listening) = &self.listening {
            let what = if listening.slot % COLUMNS < COLUMNS_PER_DEVICE {
                "Press a key or a mouse button"
            } else {
                "Press a button or move a stick"
            };
            widgets.text(
                "question text",
                format!("{what} for {}", title(network, &listening.action)),
            );
        }
    }
}

fn fits(column: usize, binding: &Binding) -> bool {
    matches!(binding, Binding::Pad(_)) == (column >= COLUMNS_PER_DEVICE)
}

/// Which of an action's bindings a column shows.
fn position(bindings: &[Binding], column: usize) -> Option<usize> {
    let mut fitting = (0..bindings.len()).filter(|at| fits(column, &bindings[*at]));
    fitting.nth(column % COLUMNS_PER_DEVICE)
}

/// The bindings with one column changed or cleared. Any that have no column are kept.
fn with_slot(bindings: &[Binding], column: usize, new: Option<Binding>) -> Vec<Binding> {
    let mut bindings = bindings.to_vec();
    let held = bindings.iter().position(|it| Some(*it) == new);
    match (position(&bindings, column), new, held) {
        (Some(at), _, Some(held)) => bindings.swap(at, held),
        (Some(at), Some(new), None) => bindings[at] = new,
        (Some(at), None, None) => _ = bindings.remove(at),
        (None, Some(new), None) => bindings.push(new),
        (None, ..) => {}
    }
    bindings
}

/// Two actions may share a key, as those of different levels do, so this is only a remark.
fn other_uses(network: &Network, action: &str, binding: Binding) -> String {
    let mut others = Vec::new();
    for (name, bindings) in network.bindings().iter() {
        if name != action && bindings.contains(&binding) {
            others.push(title(network, name));
        }
    }
    if others.is_empty() {
        return String::new();
    }
    format!("{} is also {}.", binding.label(), others.join(", "))
}

/// With no label, `turn_turret+` reads `Turn turret +`.
fn title(network: &Network, action: &str) -> String {
    if let Some(label) = network.game().label_of(action) {
        return label.to_owned();
    }
    let name = action.trim_end_matches(['-', '+']);
    let title = format!("{} {}", name.replace('_', " "), &action[name.len()..]);
    capitalised(title.trim_end())
}

#[cfg(test)]
mod tests {
    use super::*;

    fn changed(bindings: &str, column: usize, new: &str) -> String {
        let bindings: Vec<Binding> = bindings.split(' ').map(|it| it.parse().unwrap()).collect();
        let changed = with_slot(&bindings, column, new.parse().ok());
        let names: Vec<_> = changed.iter().map(Binding::to_string).collect();
        names.join(" ")
    }

    #[test]
    fn a_slot_changes_only_its_own_binding() {
        let all = "PadSouth A MouseLeft C";
        assert_eq!(changed(all, 1, "X"), "PadSouth A X C");
        assert_eq!(changed(all, 2, "PadEast"), "PadEast A MouseLeft C");
        assert_eq!(changed(all, 3, "PadEast"), "PadSouth A MouseLeft C PadEast");
        assert_eq!(changed(all, 0, ""), "PadSouth MouseLeft C");
        assert_eq!(changed(all, 1, "A"), "PadSouth MouseLeft A C");
        assert_eq!(changed(all, 3, "PadSouth"), all);
        assert_eq!(changed(all, 3, ""), all);
    }
}
