//! The chat on the screen. Its widgets are in `chat.ui`: the text box `Entry` in `Typing`, the text `Hint`, and
//! from the newest line up, the rows `Row0`.. with the texts `Line0`.. in them.

use super::hud::Hud;
use crate::api::ChatLine;
use fyrox::{
    asset::manager::ResourceManager,
    core::{
        algebra::{Matrix3, Vector2},
        color::Color,
        dyntype::DynTypeConstructorContainer,
        visitor::prelude::*,
    },
    graph::SceneGraph,
    gui::{
        UserInterface, constructor::new_widget_constructor_container, text_box::TextBox,
        widget::WidgetMessage,
    },
};
use std::sync::{Arc, mpsc};

/// In a window larger than this, the chat grows with it.
const BASE_SIZE: Vector2<f32> = Vector2::new(640.0, 480.0);
/// Older lines make way once the newer have this many characters, so that long ones fit the window.
const SHOWN_CHARS: usize = 240;
const SERVER_COLOR: Color = Color::opaque(255, 215, 110);

/// All that the chat shows.
#[derive(Clone, Default, PartialEq)]
pub(crate) struct ChatPicture {
    /// Newest first.
    pub(crate) lines: Vec<ChatLine>,
    pub(crate) hint: String,
    pub(crate) open: bool,
    pub(crate) window: Vector2<f32>,
}

pub(crate) fn built_in(resources: &ResourceManager) -> Result<UserInterface, VisitError> {
    let mut visitor = Visitor::load_from_memory(include_bytes!("../../ui/chat.ui"))?;
    let (sender, receiver) = mpsc::channel();
    let blackboard = &mut visitor.blackboard;
    blackboard.register(Arc::new(new_widget_constructor_container()));
    blackboard.register(Arc::new(DynTypeConstructorContainer::default()));
    blackboard.register(Arc::new(resources.clone()));
    blackboard.register(Arc::new(sender.clone()));
    let mut ui = UserInterface::new_with_channel(sender, receiver, BASE_SIZE);
    ui.visit("Ui", &mut visitor)?;
    ui.resolve();
    Ok(ui)
}

/// The text box to type in, if the layout has one.
pub(crate) fn entry(ui: &UserInterface) -> Option<&TextBox> {
    ui.find_by_name_from_root("Entry")?.1.cast()
}

/// Lets the widgets take in the keys so far.
pub(crate) fn settle(ui: &mut UserInterface) {
    while ui.poll_message().is_some() {}
}

pub(crate) fn show(ui: &mut UserInterface, picture: &ChatPicture, was_open: bool) {
    let scale = picture.window.component_div(&BASE_SIZE).min().max(1.0);
    ui.send(
        ui.root(),
        WidgetMessage::RenderTransform(Matrix3::new_scaling(scale)),
    );
    let rows = (0..)
        .take_while(|row| ui.find_by_name_from_root(&format!("Row{row}")).is_some())
        .count();
    let mut hud = Hud::own(ui);
    let mut chars = 0;
    for row in 0..rows {
        let line = picture.lines.get(row).filter(|_| chars < SHOWN_CHARS);
        hud.show(&format!("Row{row}"), line.is_some());
        if let Some(line) = line {
            let (widget, text) = (format!("Line{row}"), line.to_string());
            let color = line.from.map_or(SERVER_COLOR, |_| Color::WHITE);
            chars += text.chars().count();
            hud.text(&widget, text).color(&widget, color);
        }
    }
    hud.text("Hint", picture.hint.as_str())
        .show("Hint", !picture.hint.is_empty())
        .show("Typing", picture.open);
    if picture.open && !was_open {
        hud.text("Entry", "").send("Entry", WidgetMessage::Focus);
    } else if !picture.open {
        ui.send(ui.root(), WidgetMessage::Focus);
    }
    // At once, since only a widget that is laid out as visible gets the next key.
    settle(ui);
    ui.update_layout(ui.screen_size());
}
