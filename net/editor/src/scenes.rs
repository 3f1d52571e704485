//! Questions about the scenes that are open in the editor.

use fyrox::{
    core::pool::Handle,
    scene::{Scene, graph::Graph, node::Node},
};
use fyroxed_base::{
    Editor, Message,
    scene::{GameScene, container::EditorSceneEntry},
};

/// A tab's graph, and the root of what is saved from it; `None` for an interface.
pub(crate) fn content<'a>(
    editor: &'a Editor,
    entry: &EditorSceneEntry,
) -> Option<(&'a Graph, Handle<Node>)> {
    let scene = entry.controller.downcast_ref::<GameScene>()?;
    Some((
        &editor.engine.scenes[scene.scene].graph,
        scene.scene_content_root,
    ))
}

/// A tab's scene; `None` for an interface.
pub(crate) fn handle(entry: &EditorSceneEntry) -> Option<Handle<Scene>> {
    Some(entry.controller.downcast_ref::<GameScene>()?.scene)
}

/// The current tab's graph and its selected nodes.
pub(crate) fn selection(editor: &Editor) -> Option<(&Graph, &[Handle<Node>])> {
    let entry = editor.scenes.current_scene_entry_ref();
    Some((
        content(editor, entry)?.0,
        entry.selection.as_graph()?.nodes(),
    ))
}

/// Saves each tab that has a file and has changed, before the editor's next update.
pub(crate) fn save_changed(editor: &Editor) {
    for entry in editor.scenes.iter() {
        if entry.has_unsaved_changes
            && let Some(path) = entry.path.clone()
        {
            let id = entry.id;
            editor.message_sender.send(Message::SaveScene { id, path });
        }
    }
}
