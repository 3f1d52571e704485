//! Sorts the inspector's lists of scripts, and greys the settings that do not apply.

use crate::scenes;
use fyrox::{
    core::{Uuid, pool::Handle, reflect::Reflect},
    graph::SceneGraph,
    gui::{
        UiNode, UserInterface,
        dropdown_list::{DropdownList, DropdownListMessage},
        inspector::{ContextEntry, Inspector},
        message::UiMessage,
        text::Text,
        widget::{SortingPredicate, WidgetMessage},
    },
    script::Script,
};
use fyrox_naia::{
    Character, Facing, Interest, NetworkIdentity, NetworkManager, ObservedRigidBody,
    ObservedTransform, Smoothing,
};
use fyroxed_base::{Editor, plugins::inspector::InspectorPlugin};

const GREYED: f32 = 0.4;

/// Fyrox lists scripts by their UUIDs, and finds the chosen one by that order. So only the rows of a
/// list that opens are sorted, and not its items.
pub(crate) fn sort_scripts(message: &UiMessage, ui: &UserInterface) {
    if let Some(DropdownListMessage::Open) = message.data()
        && let Ok(list) = ui.try_get_of_type::<DropdownList>(message.destination())
        && let Some(first) = list.items.first()
        && ui[*first]
            .user_data_cloned::<(Uuid, Option<String>)>()
            .is_some()
    {
        let by_name = SortingPredicate::new(|a, b, ui| name(a, ui).cmp(&name(b, ui)));
        ui.send(
            *ui[*list.list_view].panel,
            WidgetMessage::SortChildren(by_name),
        );
    }
}

fn name(row: Handle<UiNode>, ui: &UserInterface) -> Option<String> {
    let mut parts = ui.traverse_iter(row);
    parts.find_map(|(_, part)| Some(part.cast::<Text>()?.text().to_lowercase()))
}

/// Call it after the editor has brought its inspector up to date.
pub(crate) fn grey(editor: &Editor) {
    let (Some((graph, &[node, ..])), Some(plugin)) = (
        scenes::selection(editor),
        editor.plugins.try_get::<InspectorPlugin>(),
    ) else {
        return;
    };
    let Ok(node) = graph.try_get_node(node) else {
        return;
    };
    let ui = editor.engine.user_interfaces.first();
    let parts = ui.traverse_iter(plugin.inspector);
    let inspectors: Vec<_> = parts
        .filter_map(|(_, part)| Some(&part.cast::<Inspector>()?.context.entries))
        .collect();
    for script in node.scripts() {
        let (settings, mut fields) = (conditional(script), Vec::new());
        script.fields_ref(&mut |all| fields.extend(all.iter().map(|it| it.name.to_owned())));
        // An inspector does not say what it shows, but no two of these scripts have the same fields.
        let is_its =
            |it: &&&Vec<ContextEntry>| it.iter().map(|entry| &entry.property_name).eq(&fields);
        for entry in inspectors
            .iter()
            .find(is_its)
            .copied()
            .into_iter()
            .flatten()
        {
            let row = entry.property_container;
            if let Some(&(_, applies)) = settings
                .iter()
                .find(|(name, _)| *name == entry.property_name)
                && ui[row].enabled() != applies
            {
                ui.send(row, WidgetMessage::Enabled(applies));
                ui.send(row, WidgetMessage::Opacity((!applies).then_some(GREYED)));
            }
        }
    }
}

/// The settings that depend on others, each with whether it applies.
fn conditional(script: &Script) -> Vec<(&'static str, bool)> {
    let extrapolation = |smoothing| ("max_extrapolation_ms", smoothing == Smoothing::Extrapolate);
    if let Some(it) = script.cast::<NetworkIdentity>() {
        vec![("interest_radius", *it.interest == Interest::Radius)]
    } else if let Some(it) = script.cast::<ObservedTransform>() {
        vec![
            ("precision", *it.position || *it.scale),
            ("rotation_precision", *it.rotation),
            extrapolation(*it.smoothing),
        ]
    } else if let Some(it) = script.cast::<ObservedRigidBody>() {
        vec![extrapolation(*it.smoothing)]
    } else if let Some(it) = script.cast::<Character>() {
        vec![("turn_speed", *it.facing == Facing::Movement)]
    } else if let Some(it) = script.cast::<NetworkManager>() {
        vec![("rewind_margin_ms", *it.max_rewind_ms > 0)]
    } else {
        Vec::new()
    }
}
