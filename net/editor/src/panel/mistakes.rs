//! The part of the panel that lists set-up mistakes and warnings.

use super::widgets::{self, Widget};
use crate::{
    levels::{self, Levels},
    scenes,
};
use fyrox::{
    core::{Uuid, log::Log, pool::Handle},
    graph::SceneGraph,
    gui::{BuildContext, message::UiMessage, widget::WidgetMessage},
    scene::node::Node,
};
use fyrox_naia::{Game, check};
use fyroxed_base::{
    Editor, Message,
    scene::{Selection, commands::ChangeSelectionCommand},
    world::selection::GraphSelection,
};

struct Listed {
    button: Widget,
    scene: Uuid,
    node: Handle<Node>,
}

pub(super) struct Mistakes {
    pub(super) section: Widget,
    check_now: Widget,
    list: Widget,
    /// Of every open scene, since Start and Save All save several at once.
    listed: Vec<Listed>,
}

impl Mistakes {
    pub(super) fn new(ctx: &mut BuildContext) -> Self {
        let heading = widgets::heading(ctx, "Mistakes");
        let check_now =
            widgets::button(ctx, "Check", "Checks the current scene, as saving it does.");
        let list = widgets::stack(ctx, []);
        Self {
            section: widgets::stack(ctx, [heading, check_now, list]),
            check_now,
            list,
            listed: Vec::new(),
        }
    }

    /// Replaces what is listed for one open scene. True if it has mistakes; a warning may be
    /// meant, so it should not bring up the panel at every save.
    pub(super) fn check(
        &mut self,
        game: &Game,
        levels: &Levels,
        scene: Uuid,
        editor: &mut Editor,
    ) -> bool {
        let Some(entry) = editor.scenes.entry_by_scene_id(scene) else {
            return false;
        };
        let Some((graph, root)) = scenes::content(editor, entry) else {
            return false;
        };
        let name = entry.name();
        let mut found = Vec::new();
        if levels.is_level(editor, entry) && !levels::has_manager(editor, entry) {
            found.push((root, format!("{name}: {}", levels::NO_MANAGER)));
        }
        for mistake in check::scene(game, graph, root, &editor.engine.resource_manager) {
            found.push((mistake.node, format!("{name}: {mistake}")));
        }
        let has_mistakes = !found.is_empty();
        for warning in check::warnings(game, graph, root) {
            found.push((warning.node, format!("Warning: {name}: {warning}")));
        }
        self.listed.retain(|old| {
            old.scene != scene && editor.scenes.entry_by_scene_id(old.scene).is_some()
        });

        let ui = editor.engine.user_interfaces.first_mut();
        let ctx = &mut ui.build_ctx();
        for (node, text) in &found {
            Log::warn(text);
            let button = widgets::link(ctx, text, "Selects the node.");
            self.listed.push(Listed {
                button,
                scene,
                node: *node,
            });
        }
        let all_clear = found
            .is_empty()
            .then(|| widgets::paragraph(ctx, &format!("None in {name}.")));
        let children = all_clear
            .into_iter()
            .chain(self.listed.iter().map(|listed| listed.button));
        ui.send(
            self.list,
            WidgetMessage::ReplaceChildren(children.collect()),
        );
        has_mistakes
    }

    pub(super) fn on_ui_message(
        &mut self,
        message: &UiMessage,
        game: &Game,
        levels: &Levels,
        editor: &mut Editor,
    ) {
        if widgets::clicked(message, self.check_now) {
            self.check(
                game,
                levels,
                editor.scenes.current_scene_entry_ref().id,
                editor,
            );
        } else if let Some(listed) = self
            .listed
            .iter()
            .find(|listed| widgets::clicked(message, listed.button))
        {
            select(listed, editor);
        }
    }
}

fn select(&Listed { scene, node, .. }: &Listed, editor: &Editor) {
    let content = editor
        .scenes
        .entry_by_scene_id(scene)
        .and_then(|entry| scenes::content(editor, entry));
    // The scene may have been closed since the check, or the node deleted.
    if content.is_some_and(|(graph, _)| graph.try_get_node(node).is_ok()) {
        let sender = &editor.message_sender;
        sender.send(Message::SetCurrentScene(scene));
        sender.do_command(ChangeSelectionCommand::new(Selection::new(
            GraphSelection::single_or_empty(node),
        )));
        sender.send(Message::LocateObject {
            handle: node.into(),
        });
    }
}
