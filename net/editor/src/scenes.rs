//! Questions about the scenes that are open in the editor.

use fyrox::{
    core::pool::Handle,
    graph::SceneGraph,
    scene::{graph::Graph, node::Node},
};
use fyrox_naia::NetworkManager;
use fyroxed_base::{
    Editor,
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

/// The current tab's graph and its selected nodes.
pub(crate) fn selection(editor: &Editor) -> Option<(&Graph, &[Handle<Node>])> {
    let entry = editor.scenes.current_scene_entry_ref();
    Some((
        content(editor, entry)?.0,
        entry.selection.as_graph()?.nodes(),
    ))
}

/// The current tab if it is a level, or else the last level that was opened.
pub(crate) fn open_level(editor: &Editor) -> Option<&EditorSceneEntry> {
    let tabs = editor
        .scenes
        .iter()
        .chain([editor.scenes.current_scene_entry_ref()]);
    tabs.filter(|entry| content(editor, entry).is_some_and(is_level))
        .last()
}

fn is_level((graph, root): (&Graph, Handle<Node>)) -> bool {
    graph
        .traverse_iter(root)
        .any(|(_, node)| node.has_script::<NetworkManager>())
}
