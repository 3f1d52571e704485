//! Using the menu by keyboard or gamepad.

use fyrox::{
    core::pool::Handle,
    graph::SceneGraph,
    gui::{
        UiNode, UserInterface, button::Button, decorator::DecoratorMessage, message::KeyCode,
        widget::WidgetMessage,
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

/// Moves the focus to the nearest widget below, or with a negative `by` above.
pub(super) fn shift_row(ui: &UserInterface, from: Handle<UiNode>, by: isize) {
    let Ok(start) = ui.try_get_node(from).map(|it| it.screen_bounds().center()) else {
        return shift(ui, from, by);
    };
    let offset = |widget: &UiNode| widget.screen_bounds().center() - start;
    let is_ahead = |widget: &UiNode| offset(widget).y * by as f32 > 1.0;
    let nearest = ui
        .pair_iter()
        .filter(|(_, it)| it.tab_index.is_some() && it.is_globally_visible() && is_ahead(it))
        .min_by_key(|(_, it)| (offset(it).y.abs() as u32, offset(it).x.abs() as u32));
    match nearest {
        Some((widget, _)) => ui.send(widget, WidgetMessage::Focus),
        None => shift(ui, from, by),
    }
}

/// Presses Enter on a widget.
pub(super) fn activate(ui: &UserInterface, widget: Handle<UiNode>) {
    ui.post(widget, WidgetMessage::KeyDown(KeyCode::Enter));
}

/// Fyrox's buttons do not show that they have the focus.
pub(super) fn mark(ui: &UserInterface, widget: Handle<UiNode>, focused: bool) {
    if let Ok(button) = ui.try_get_of_type::<Button>(widget) {
        ui.send(*button.decorator, DecoratorMessage::Select(focused));
    }
}
