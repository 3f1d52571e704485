//! The level's interface, by widget name.

use fyrox::{
    core::color::Color,
    graph::SceneGraph,
    gui::{
        UserInterface, brush::Brush, message::MessageData, progress_bar::ProgressBarMessage,
        text::TextMessage, widget::WidgetMessage,
    },
};

/// The interface named by the level's [`NetworkManager`](crate::NetworkManager). Where there is
/// none, or no widget has the name, calls do nothing.
pub struct Hud<'a>(pub(crate) Option<&'a mut UserInterface>);

impl Hud<'_> {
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
        if let Some(ui) = &self.0
            && let Some((widget, _)) = ui.find_by_name_from_root(name)
        {
            ui.send(widget, message);
        }
        self
    }

    /// The interface itself.
    pub fn ui(&mut self) -> Option<&mut UserInterface> {
        self.0.as_deref_mut()
    }
}
