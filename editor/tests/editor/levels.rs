//! Which tab is a level: for Check, Start, Play and Make networked.

use crate::{
    desktop::{PATIENCE, Window, poll},
    remote::{FITS_PANEL, Remote, content, shown, widget, with_editor},
};
use fyrox::{
    core::pool::Handle,
    graph::SceneGraph,
    scene::{base::BaseBuilder, node::Node, pivot::PivotBuilder, rigidbody::RigidBodyBuilder},
};
use fyrox_naia::{NetworkIdentity, NetworkManager};
use fyroxed_base::{
    Message,
    scene::{
        GameScene, Selection,
        commands::{ChangeSelectionCommand, graph::AddNodeCommand},
    },
    world::selection::GraphSelection,
};
use std::{fs, path::Path};

const LEVEL: &str = "data/board/level.rgs";
const PREFAB: &str = "data/board/white_piece.rgs";

fn root(editor: &Remote) -> Handle<Node> {
    editor.ask(|editor| content(editor).unwrap().1)
}

fn add(editor: &Remote, parent: Handle<Node>, node: Node) -> Handle<Node> {
    let name = node.name_owned();
    editor.ask(move |editor| {
        editor
            .message_sender
            .do_command(AddNodeCommand::new(node, parent, false))
    });
    editor.ask(move |editor| {
        content(editor)
            .unwrap()
            .0
            .find_by_name(parent, &name)
            .unwrap()
            .0
    })
}

fn pivot(name: &str) -> Node {
    PivotBuilder::new(BaseBuilder::new().with_name(name)).build_node()
}

fn select(editor: &Remote, node: Handle<Node>) {
    editor.ask(move |editor| {
        let selection = Selection::new(GraphSelection::single_or_empty(node));
        editor
            .message_sender
            .do_command(ChangeSelectionCommand::new(selection));
    });
}

fn delete_manager(editor: &Remote) {
    editor.ask(|editor| {
        let controller = editor.scenes.current_scene_controller_ref();
        let scene = controller.downcast_ref::<GameScene>().unwrap().scene;
        for node in editor.engine.scenes[scene].graph.linear_iter_mut() {
            if node.has_script::<NetworkManager>() {
                node.remove_all_scripts();
            }
        }
    });
}

fn press_play(editor: &Remote) {
    editor.send(|| Message::SwitchToBuildMode {
        play_after_build: true,
    });
}

#[test]
fn a_level_without_its_manager_is_still_the_level() {
    with_editor(FITS_PANEL, |editor| {
        editor.open_panel();
        // The second is not among the game's levels.
        fs::copy(LEVEL, "data/draft.rgs").unwrap();
        for (file, problem) in [
            (
                LEVEL,
                "data/board/level.rgs: the level has no NetworkManager",
            ),
            (
                "data/draft.rgs",
                "data/draft.rgs: the level has no NetworkManager",
            ),
        ] {
            editor.open(file);
            delete_manager(editor);
            editor.click("Check");
            editor.wait_for_text("Network", problem);
            editor.click("Start");
            editor.wait_for_text("Network status", problem);
        }
        press_play(editor);
        editor.wait_for_log(
            "data/draft.rgs: the level has no NetworkManager; add one to any enabled node.",
        );
        assert!(editor.ask(|editor| editor.mode.is_edit() && editor.build_window.is_none()));
    });
}

#[test]
fn what_holds_objects_cannot_be_networked_and_a_loose_body_is_a_warning() {
    with_editor(FITS_PANEL, |editor| {
        editor.open(LEVEL);
        editor.open_panel();
        let root = root(editor);
        let group = add(editor, root, pivot("Crates"));
        let body = RigidBodyBuilder::new(BaseBuilder::new().with_name("Crate"));
        let body = add(editor, group, body.build_node());
        editor.click("Check");
        editor.click("Warning: data/board/level.rgs: node `Crate`: it is a dynamic body");
        editor.click("Make networked");
        editor.wait_until("the crate is networked", move |editor| {
            content(editor).unwrap().0[body].has_script::<NetworkIdentity>()
        });
        editor.click("Check");
        editor.wait_for_text("Network", "None in data/board/level.rgs.");

        for (node, refusal) in [
            (root, "A level's root cannot be networked"),
            (group, "it holds the network object `Crate`"),
        ] {
            select(editor, node);
            editor.wait_for_text("Network", refusal);
            editor.ask(|editor| {
                let ui = editor.engine.user_interfaces.first();
                let button = &ui[widget(ui, "Make networked").unwrap()];
                assert!(!button.enabled(), "{}", shown(editor, "Network"));
            });
        }
    });
}

#[test]
fn play_on_a_prefabs_tab_saves_every_tab_and_plays_the_level() {
    with_editor(FITS_PANEL, |editor| {
        let play = |level: &str| {
            press_play(editor);
            let window = Window::titled(game::game().name());
            assert_eq!(window.program_arguments(), ["--override-scene", level]);
            editor.wait_until("the prefab's tab is back", |editor| {
                editor.scenes.current_scene_entry_ref().path.as_deref() == Some(Path::new(PREFAB))
            });
            editor.send(|| Message::SwitchToEditMode);
            poll(PATIENCE, || (!window.program_runs()).then_some(())).expect("the game goes on");
        };
        editor.open(PREFAB);
        play(game::game().levels().next().unwrap().1);

        let files = [LEVEL, "data/board/black_piece.rgs", PREFAB];
        for file in files {
            editor.open(file);
            add(editor, root(editor), pivot("Unsaved"));
        }
        play(LEVEL);
        for file in files {
            assert!(
                fs::read_to_string(file).unwrap().contains("Unsaved"),
                "{file}"
            );
        }
    });
}
