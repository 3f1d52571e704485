//! Create > Network.

use crate::{
    edits, scenes,
    starters::{self, Starter},
};
use fyrox::{
    core::{Uuid, futures::executor::block_on, log::Log, pool::Handle, visitor::Visitor},
    graph::SceneGraph,
    gui::{
        menu::{MenuItem, MenuItemMessage},
        message::UiMessage,
    },
    resource::model::{Model, ModelResource},
    scene::{Scene, graph::Graph},
};
use fyrox_naia::NetworkManager;
use fyroxed_base::{
    Editor, Message,
    command::{Command, CommandGroup},
    menu::create_menu_item,
    scene::{
        Selection,
        commands::{ChangeSelectionCommand, graph::AddModelCommand},
    },
    world::selection::GraphSelection,
};
use std::path::PathBuf;

type Create = fn(&mut Editor) -> Result<(), String>;

const ITEMS: [(&str, Create); 5] = [
    ("Level", level),
    ("Spawn Point", |editor| add(editor, starters::spawn_point)),
    ("Player", player),
    ("Body", |editor| add(editor, starters::body)),
    ("Character", |editor| add(editor, starters::character)),
];
const NO_SCENE: &str = "open a scene first";

pub(crate) struct CreateMenu([Handle<MenuItem>; ITEMS.len()]);

impl CreateMenu {
    pub(crate) fn new(editor: &mut Editor) -> Self {
        let ui = editor.engine.user_interfaces.first_mut();
        let mut item = |label: &str, children| {
            let item = create_menu_item(label, Uuid::new_v4(), children, &mut ui.build_ctx());
            ui[item].set_name(format!("Create {label}"));
            item
        };
        let items = ITEMS.map(|(label, _)| item(label, Vec::new()));
        let group = item("Network", items.to_vec());
        ui.send(
            editor.menu.create_entity_menu.menu,
            MenuItemMessage::AddItem(group),
        );
        Self(items)
    }

    pub(crate) fn on_ui_message(&self, message: &UiMessage, editor: &mut Editor) {
        for (item, (label, create)) in self.0.iter().zip(ITEMS) {
            if message.destination() == *item
                && matches!(message.data(), Some(MenuItemMessage::Click))
                && let Err(cause) = create(editor)
            {
                Log::err(format!("Create > Network > {label}: {cause}"));
            }
        }
    }
}

/// Adds nodes to the current tab as one step of the undo, and selects them.
fn add(editor: &mut Editor, starter: Starter) -> Result<(), String> {
    let entry = editor.scenes.current_scene_entry_ref();
    let (_, root) = scenes::content(editor, entry).ok_or(NO_SCENE)?;
    let graph = &mut editor.engine.scenes[scenes::handle(entry).ok_or(NO_SCENE)?].graph;
    let top = starter(graph);
    graph.link_nodes(top, root);
    let selection = Selection::new(GraphSelection::single_or_empty(top));
    editor.message_sender.do_command(CommandGroup::from(vec![
        Command::new(AddModelCommand::new(graph.take_reserve_sub_graph(top))),
        Command::new(ChangeSelectionCommand::new(selection)),
    ]));
    Ok(())
}

fn level(editor: &mut Editor) -> Result<(), String> {
    if crate::levels::has_manager(editor, editor.scenes.current_scene_entry_ref()) {
        return Err(
            "this scene has a NetworkManager already; start with File > New Scene".to_owned(),
        );
    }
    add(editor, starters::level)
}

/// A player must be a prefab, so this writes one, and gives it to the current level if that has none.
fn player(editor: &mut Editor) -> Result<(), String> {
    let (path, prefab) = write_prefab(editor, "player", starters::player)?;
    let content = scenes::content(editor, editor.scenes.current_scene_entry_ref());
    let lacks_player = |it: &NetworkManager| it.player_prefab.is_none();
    let manager = content.and_then(|(graph, root)| {
        graph.find(root, &mut |node| {
            node.try_get_script().is_some_and(lacks_player)
        })
    });
    match manager {
        Some((handle, node)) => {
            (editor.message_sender).do_command(edits::set_player_prefab(node, handle, prefab));
            Log::info(format!(
                "{} is now this level's Player Prefab.",
                path.display()
            ));
        }
        None => editor.message_sender.send(Message::LoadScene(path)),
    }
    Ok(())
}

/// Under the first name in `data/` that is free.
fn write_prefab(
    editor: &Editor,
    name: &str,
    starter: Starter,
) -> Result<(PathBuf, ModelResource), String> {
    let numbers = std::iter::once(String::new()).chain((2u32..).map(|it| it.to_string()));
    let mut paths = numbers.map(|number| PathBuf::from(format!("data/{name}{number}.rgs")));
    let path = paths.find(|path| !path.exists()).unwrap_or_default();
    let failed = |cause: String| format!("cannot write {}: {cause}", path.display());
    let (mut draft, mut scene, mut visitor) = (Graph::new(), Scene::new(), Visitor::new());
    let top = starter(&mut draft);
    scene.graph = draft
        .clone_ex(
            top,
            false,
            &mut |_, _| true,
            &mut |_, _| {},
            &mut |_, _, _| {},
        )
        .0;
    let saved = scene
        .save("Scene", &mut visitor)
        .and_then(|()| visitor.save_ascii_to_file(&path));
    saved.map_err(|error| failed(error.to_string()))?;
    let resources = &editor.engine.resource_manager;
    let registry = resources.state().resource_registry.clone();
    let registered = registry
        .lock()
        .modify()
        .write_metadata(Uuid::new_v4(), path.clone());
    registered.map_err(|error| failed(error.to_string()))?;
    let prefab =
        block_on(resources.request::<Model>(&path)).map_err(|error| failed(error.to_string()))?;
    Ok((path, prefab))
}
