//! The menu's widgets, by name. A project's own `menu.ui` may leave out any of them.

use crate::view::Hud;
use fyrox::{
    graph::SceneGraph,
    gui::{UserInterface, text_box::TextBox, widget::WidgetMessage},
};
use std::collections::BTreeMap;

/// What has been sent to the widgets. Only changes are, since each lays the page out again.
#[derive(Default)]
pub(in crate::app) struct Sent {
    texts: BTreeMap<String, String>,
    shown: BTreeMap<String, bool>,
}

pub(in crate::app) struct Widgets<'a> {
    ui: &'a mut UserInterface,
    sent: &'a mut Sent,
}

impl<'a> Widgets<'a> {
    pub(in crate::app) fn new(ui: &'a mut UserInterface, sent: &'a mut Sent) -> Self {
        Self { ui, sent }
    }

    pub(in crate::app) fn text(&mut self, name: &str, text: impl Into<String>) {
        let text = text.into();
        if self.sent.texts.get(name) != Some(&text) {
            Hud::own(self.ui).text(name, &text);
            self.sent.texts.insert(name.to_owned(), text);
        }
    }

    pub(in crate::app) fn show(&mut self, name: &str, visible: bool) {
        if self.sent.shown.get(name) != Some(&visible) {
            Hud::own(self.ui).show(name, visible);
            self.sent.shown.insert(name.to_owned(), visible);
        }
    }

    /// Shows the widget `name` with this in its `<name> text`, or else hides it.
    pub(super) fn label(&mut self, name: &str, text: Option<String>) {
        self.show(name, text.is_some());
        if let Some(text) = text {
            self.text(&format!("{name} text"), text);
        }
    }

    pub(in crate::app) fn hud(&mut self) -> Hud<'_> {
        Hud::own(self.ui)
    }
}

/// How many widgets there are of `<prefix> 0`, `<prefix> 1` and so on.
pub(super) fn count(ui: &UserInterface, prefix: &str) -> usize {
    let exists = |index: &usize| {
        ui.find_by_name_from_root(&format!("{prefix} {index}"))
            .is_some()
    };
    (0..).take_while(exists).count()
}

/// The number in a name such as `found 3`.
pub(super) fn index(name: &str, prefix: &str) -> Option<usize> {
    name.strip_prefix(prefix)?.trim_start().parse().ok()
}

pub(super) fn focus(ui: &UserInterface, name: &str) {
    let widget = ui.find_by_name_from_root(name);
    ui.send(
        widget.map_or(ui.root(), |(handle, _)| handle),
        WidgetMessage::Focus,
    );
}

pub(super) fn typed(ui: &UserInterface, name: &str) -> Option<String> {
    let (_, widget) = ui.find_by_name_from_root(name)?;
    widget.cast::<TextBox>().map(TextBox::text)
}

pub(super) fn capitalised(text: &str) -> String {
    let mut letters = text.chars();
    let first = letters.next().into_iter().flat_map(char::to_uppercase);
    first.chain(letters).collect()
}
