//! Using the menu by keyboard.

use fyrox::{
    core::pool::Handle,
    graph::SceneGraph,
    gui::{
        UiNode, UserInterface, button::Button, decorator::DecoratorMessage, widget::WidgetMessage,
    },
};

/// Moves the focus among the shown widgets that have a tab index, in that order.
pub(super) fn shift(ui: &UserInterface, from: Handle<UiNode>, by: isize) {
    let mut stops: Vec<_> = ui
        .pair_iter()
        .filter(|(_, widget)| widget.is_globally_visible())
        .filter_map(|(handle, widget)| Some(((*widget.tab_index)?, handle)))
        .collect();
    stops.sort_by_key(|(index, _)| *index);
    let next = stops
        .iter()
        .position(|(_, stop)| *stop == from)
        .map_or(0, |at| at as isize + by);
    if let Some(next) = next.checked_rem_euclid(stops.len() as isize) {
        ui.send(stops[next as usize].1, WidgetMessage::Focus);
    }
}

/// Fyrox's buttons do not show that they have the focus.
pub(super) fn mark(ui: &UserInterface, widget: Handle<UiNode>, focused: bool) {
    if let Ok(button) = ui.try_get_of_type::<Button>(widget) {
        ui.send(*button.decorator, DecoratorMessage::Select(focused));
    }
}
