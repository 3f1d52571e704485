//! The part of the panel that says what the selected node replicates.

use super::widgets::{self, Widget};
use crate::{edits, levels::Levels, scenes};
use fyrox::{
    core::pool::Handle,
    graph::SceneGraph,
    gui::{BuildContext, message::UiMessage, text::TextMessage, widget::WidgetMessage},
    scene::node::Node,
};
use fyrox_naia::{Game, ObservedFields, check};
use fyroxed_base::{Editor, command::CommandGroup};

#[derive(PartialEq)]
struct Row {
    path: String,
    label: String,
    tooltip: String,
    ticked: bool,
    enabled: bool,
}

pub(super) struct Picker {
    pub(super) section: Widget,
    make_networked: Widget,
    list: Widget,
    hint: Widget,
    /// What the button last did, and to which nodes. It is shown while they stay selected and networked.
    done: Option<(String, Vec<Handle<Node>>)>,
    rows: Vec<Row>,
    /// Each row's tick box.
    ticks: Vec<Widget>,
}

impl Picker {
    pub(super) fn new(ctx: &mut BuildContext) -> Self {
        let heading = widgets::heading(ctx, "Selected node");
        let tooltip = "Adds the observed component that fits the node, and a NetworkIdentity unless it is part of an object.";
        let make_networked = widgets::button(ctx, "Make networked", tooltip);
        let (hint, list) = (widgets::paragraph(ctx, ""), widgets::stack(ctx, []));
        Self {
            section: widgets::stack(ctx, [heading, make_networked, hint, list]),
            make_networked,
            list,
            hint,
            done: None,
            rows: Vec::new(),
            ticks: Vec::new(),
        }
    }

    pub(super) fn refresh(&mut self, game: &Game, levels: &Levels, editor: &mut Editor) {
        let selection = scenes::selection(editor);
        let edit = make_networked(levels, editor);
        let can_add = edit.as_ref().is_ok_and(|(edit, _)| !edit.is_empty());
        (self.done)
            .take_if(|(_, nodes)| can_add || selection.is_none_or(|(_, it)| it != &nodes[..]));
        let rows = match selection {
            Some((graph, &[node])) => graph.try_get_node(node).ok().map(|node| rows(game, node)),
            _ => None,
        };
        let hint = match &rows {
            None => "Select one node to pick its fields.",
            Some(rows) if rows.is_empty() => "It has no script with fields to replicate.",
            Some(_) => "Fields to replicate:",
        };

        let hint = match (&edit, &self.done) {
            (Err(news), _) | (_, Some((news, _))) => format!("{news}\n{hint}"),
            _ => hint.to_owned(),
        };

        let ui = editor.engine.user_interfaces.first_mut();
        ui.send(self.hint, TextMessage::Text(hint));
        ui.send(self.make_networked, WidgetMessage::Enabled(can_add));
        let rows = rows.unwrap_or_default();
        // A click on a box that is being replaced would be lost.
        if rows == self.rows {
            return;
        }
        let ctx = &mut ui.build_ctx();
        self.ticks.clear();
        for row in &rows {
            let tick = widgets::tick(ctx, &row.label, &row.tooltip, row.ticked);
            ctx[tick].set_enabled(row.enabled);
            self.ticks.push(tick);
        }
        self.rows = rows;
        ui.send(
            self.list,
            WidgetMessage::ReplaceChildren(self.ticks.clone()),
        );
    }

    pub(super) fn on_ui_message(&mut self, message: &UiMessage, levels: &Levels, editor: &Editor) {
        let Some((graph, nodes)) = scenes::selection(editor) else {
            return;
        };
        if widgets::clicked(message, self.make_networked)
            && let Ok((edit, summary)) = make_networked(levels, editor)
        {
            self.done = Some((summary, nodes.to_vec()));
            editor.message_sender.do_command(edit);
        }
        for (tick, row) in self.ticks.iter().zip(&self.rows) {
            if let Some(picked) = widgets::ticked(message, *tick)
                && let &[handle] = nodes
                && let Ok(node) = graph.try_get_node(handle)
            {
                editor
                    .message_sender
                    .do_command(edits::pick_field(node, handle, &row.path, picked));
            }
        }
    }
}

/// What the button does to the selection, or why it cannot be used.
fn make_networked(levels: &Levels, editor: &Editor) -> Result<(CommandGroup, String), String> {
    let Some((graph, nodes)) = scenes::selection(editor) else {
        return Ok(Default::default());
    };
    let entry = editor.scenes.current_scene_entry_ref();
    let has_root = scenes::content(editor, entry).is_some_and(|(_, root)| nodes.contains(&root));
    if has_root && levels.is_level(editor, entry) {
        return Err("A level's root cannot be networked; select the nodes in it.".to_owned());
    }
    edits::make_networked(graph, nodes)
}

/// The fields that can be sent, then any picked path that is not one of them, so it can be unticked.
fn rows(game: &Game, node: &Node) -> Vec<Row> {
    let observed = node
        .try_get_scripts::<ObservedFields>()
        .flat_map(|observed| observed.fields.iter());
    let mut picked: Vec<_> = observed.map(|field| field.path.clone()).collect();
    let mut rows = Vec::new();
    for field in check::fields(game, node)
        .into_iter()
        .filter(|field| field.sendable)
    {
        let is_picked = picked.extract_if(.., |path| *path == field.path).count() > 0;
        rows.push(Row {
            label: if field.tagged {
                format!("{} (tagged in code)", field.path)
            } else {
                field.path.clone()
            },
            path: field.path,
            tooltip: field.type_name,
            ticked: is_picked || field.tagged,
            enabled: is_picked || !field.tagged,
        });
    }
    rows.extend(picked.into_iter().map(|path| Row {
        label: format!("{path} (not in the list)"),
        path,
        tooltip: "Typed into ObservedFields, or picked before the script changed. Check says if it is wrong.".into(),
        ticked: true,
        enabled: true,
    }));
    rows
}
