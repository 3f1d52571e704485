//! Marks the networked nodes in the World Viewer.

use crate::{scenes, viewport::NETWORK_COLOR};
use fyrox::{
    core::pool::Handle,
    graph::SceneGraph,
    gui::{
        HorizontalAlignment, Thickness, VerticalAlignment,
        brush::Brush,
        grid::{Column, Grid},
        text::{TextBuilder, TextMessage},
        widget::WidgetBuilder,
    },
    scene::node::Node,
};
use fyrox_naia::{
    NetworkIdentity, NetworkManager, ObservedAnimation, ObservedFields, ObservedRigidBody,
    ObservedTransform, SpawnPoint,
};
use fyroxed_base::{Editor, world::item::SceneItem};

const BADGE: &str = "Network badge";

/// Call it after the editor has brought its tree up to date.
pub(crate) fn mark(editor: &mut Editor) {
    let Some((graph, _)) = scenes::content(editor, editor.scenes.current_scene_entry_ref()) else {
        return;
    };
    let ui = editor.engine.user_interfaces.first();
    let items = ui
        .nodes()
        .iter()
        .filter_map(|widget| widget.cast::<SceneItem>());
    let rows = items.map(|item| {
        let node = graph.try_get_node(Handle::<Node>::from(item.entity_handle));
        (item.tree.content, node.map_or("", label))
    });
    let rows: Vec<_> = rows.collect();
    let ui = editor.engine.user_interfaces.first_mut();
    for (row, label) in rows {
        match ui.find_by_name(row, BADGE) {
            Some((badge, _)) => ui.send(badge, TextMessage::Text(label.to_owned())),
            None if label.is_empty() => {}
            None => {
                // After the icon, the name and Fyrox's warning.
                let widget = WidgetBuilder::new()
                    .with_name(BADGE)
                    .on_column(3)
                    .with_margin(Thickness::left(6.0))
                    .with_horizontal_alignment(HorizontalAlignment::Left)
                    .with_vertical_alignment(VerticalAlignment::Center)
                    .with_foreground(Brush::Solid(NETWORK_COLOR).into());
                let ctx = &mut ui.build_ctx();
                let badge = TextBuilder::new(widget).with_text(label).build(ctx);
                ctx.link(badge, row);
                // At once, since the row may be laid out before a message arrives.
                if let Some(grid) = ui[row].cast::<Grid>() {
                    grid.columns.replace(vec![Column::auto(); 4]);
                }
            }
        }
    }
}

fn label(node: &Node) -> &'static str {
    let is_observed = node.has_script::<ObservedTransform>()
        || node.has_script::<ObservedRigidBody>()
        || node.has_script::<ObservedAnimation>()
        || node.has_script::<ObservedFields>();
    match () {
        () if node.has_script::<NetworkIdentity>() => "net object",
        () if is_observed => "observed",
        () if node.has_script::<NetworkManager>() => "net manager",
        () if node.has_script::<SpawnPoint>() => "spawn point",
        () => "",
    }
}
