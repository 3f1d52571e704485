//! The level's interface, by widget name.

use crate::event_log::EventLog;
use fyrox::{
    core::color::Color,
    graph::SceneGraph,
    gui::{
        UserInterface, brush::Brush, message::MessageData, progress_bar::ProgressBarMessage,
        text::TextMessage, widget::WidgetMessage,
    },
};

/// The interface named by the level's [`NetworkManager`](crate::NetworkManager). Where there is
/// none, calls do nothing. A name that no widget has is logged as a mistake.
pub struct Hud<'a> {
    ui: Option<&'a mut UserInterface>,
    log: Option<&'a mut EventLog>,
}

impl<'a> Hud<'a> {
    pub(crate) fn new(ui: Option<&'a mut UserInterface>, log: &'a mut EventLog) -> Self {
        Self { ui, log: Some(log) }
    }

    /// For the library's own interfaces, in which a game may have removed widgets.
    pub(crate) fn own(ui: &'a mut UserInterface) -> Self {
        Self {
            ui: Some(ui),
            log: None,
        }
    }

    /// Sets a text widget's text. It is shown as it is, never as markup.
    pub fn text(&mut self, name: &str, text: impl Into<String>) -> &mut Self {
        self.send(name, TextMessage::Text(text.into()))
    }

    /// Shows or hides a widget.
    pub fn show(&mut self, name: &str, visible: bool) -> &mut Self {
        self.send(name, WidgetMessage::Visibility(visible))
    }

    /// Sets a widget's foreground, which is a text's colour.
    pub fn color(&mut self, name: &str, color: Color) -> &mut Self {
        self.send(name, WidgetMessage::Foreground(Brush::Solid(color).into()))
    }

    /// Fills a progress bar, from 0 to 1.
    pub fn progress(&mut self, name: &str, fraction: f32) -> &mut Self {
        self.send(name, ProgressBarMessage::Progress(fraction))
    }

    /// Sends any Fyrox message to a widget.
    pub fn send(&mut self, name: &str, message: impl MessageData) -> &mut Self {
        let Some(ui) = &self.ui else {
            return self;
        };
        if let Some((widget, _)) = ui.find_by_name_from_root(name) {
            ui.send(widget, message);
        } else if let Some(log) = &mut self.log {
            log.mistake(format!(
                "the level's interface has no widget named `{name}`"
            ));
        }
        self
    }

    /// The interface itself.
    pub fn ui(&mut self) -> Option<&mut UserInterface> {
        self.ui.as_deref_mut()
    }
}
