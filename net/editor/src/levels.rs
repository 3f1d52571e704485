//! Which of the editor's tabs are levels, and which level is played.

use crate::scenes;
use fyrox::{core::Uuid, graph::SceneGraph};
use fyrox_naia::{Game, NetworkManager};
use fyroxed_base::{Editor, scene::container::EditorSceneEntry};
use std::path::PathBuf;

/// A level stays one when its `NetworkManager` is deleted. It would otherwise pass for a prefab,
/// and another level would be played in its place.
pub(crate) struct Levels {
    /// The game's own.
    paths: Vec<PathBuf>,
    /// The tabs that have had a `NetworkManager`, with the file that each had then.
    tabs: Vec<(Uuid, Option<PathBuf>)>,
}

impl Levels {
    pub(crate) fn new(game: &Game) -> Self {
        Self {
            paths: game.levels().map(|(_, path)| path.into()).collect(),
            tabs: Vec::new(),
        }
    }

    /// Call it after each change to the current tab.
    pub(crate) fn note_current_tab(&mut self, editor: &Editor) {
        let entry = editor.scenes.current_scene_entry_ref();
        let tab = (entry.id, entry.path.clone());
        if !self.tabs.contains(&tab) && has_manager(editor, entry) {
            self.tabs.push(tab);
        }
    }

    pub(crate) fn is_level(&self, editor: &Editor, entry: &EditorSceneEntry) -> bool {
        entry
            .path
            .as_ref()
            .is_some_and(|path| self.paths.contains(path))
            || self.tabs.contains(&(entry.id, entry.path.clone()))
            || has_manager(editor, entry)
    }

    /// The current tab if it is a level, or else the last level that was opened.
    pub(crate) fn open<'a>(&self, editor: &'a Editor) -> Option<&'a EditorSceneEntry> {
        let current = editor.scenes.current_scene_entry_ref();
        let tabs = editor.scenes.iter().chain([current]);
        tabs.filter(|entry| self.is_level(editor, entry)).last()
    }

    /// The file of the open level; while only prefabs are open, of the game's first. An `Err` says
    /// what to do.
    pub(crate) fn to_play(&self, editor: &Editor) -> Result<PathBuf, String> {
        let Some(entry) = self.open(editor) else {
            let first = self.paths.first().cloned();
            return first.ok_or("Open a level: a scene with a NetworkManager.".to_owned());
        };
        if !has_manager(editor, entry) {
            return Err(format!("{}: {NO_MANAGER}.", entry.name()));
        }
        entry.path.clone().ok_or("Save the level first.".to_owned())
    }
}

pub(crate) const NO_MANAGER: &str = "the level has no NetworkManager; add one to any enabled node";

/// One on a disabled node does not count, as in play.
pub(crate) fn has_manager(editor: &Editor, entry: &EditorSceneEntry) -> bool {
    let Some((graph, root)) = scenes::content(editor, entry) else {
        return false;
    };
    let is_active = |node| graph.find_up(node, &mut |it| !it.is_enabled()).is_none();
    let mut nodes = graph.traverse_iter(root);
    nodes.any(|(handle, node)| node.has_script::<NetworkManager>() && is_active(handle))
}
