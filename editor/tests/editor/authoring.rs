//! Making a node networked, picking its fields, and the check on saving.

use crate::remote::{FITS_PANEL, Remote, content, with_editor};
use fyrox::{
    core::pool::Handle,
    graph::SceneGraph,
    scene::{base::BaseBuilder, node::Node, rigidbody::RigidBodyBuilder},
};
use fyrox_naia::{NetworkIdentity, ObservedFields, ObservedRigidBody};
use fyroxed_base::{Message, scene::commands::graph::AddNodeCommand};
use game::tanks::FallingAsteroid;

/// Adds a body with a script but no identity, which is a mistake.
fn add_rock(editor: &Remote) -> Handle<Node> {
    editor.ask(|editor| {
        let base = BaseBuilder::new().with_name("Rock");
        let rock = RigidBodyBuilder::new(base.with_script(FallingAsteroid::default()));
        let root = content(editor).unwrap().1;
        let command = AddNodeCommand::new(rock.build_node(), root, false);
        editor.message_sender.do_command(command);
    });
    editor.ask(|editor| {
        let (graph, root) = content(editor).unwrap();
        graph.find_by_name(root, "Rock").unwrap().0
    })
}

fn picked(node: &Node) -> Vec<&str> {
    let observed = node.try_get_scripts::<ObservedFields>();
    let fields = observed.flat_map(|observed| observed.fields.iter());
    fields.map(|field| field.path.as_str()).collect()
}

#[test]
fn a_mistake_is_found_on_saving_and_mended_from_the_panel() {
    with_editor(FITS_PANEL, |editor| {
        editor.open("data/board/level.rgs");
        let rock = add_rock(editor);
        let expect = |what, holds: fn(&Node) -> bool| {
            editor.wait_until(what, move |editor| holds(&content(editor).unwrap().0[rock]))
        };

        editor.save();
        editor.click("data/board/level.rgs: node `Rock`: its FallingAsteroid is not part");
        editor.wait_until("the rock is selected", move |editor| {
            let selection = &editor.scenes.current_scene_entry_ref().selection;
            selection.as_graph().is_some_and(|it| it.nodes() == [rock])
        });

        editor.click("Make networked");
        expect("it is networked", |rock| {
            let identity = rock.try_get_script::<NetworkIdentity>();
            identity.is_some_and(|it| *it.prediction == fyrox_naia::Prediction::Nearby)
                && rock.has_script::<ObservedRigidBody>()
        });
        editor.wait_for_text(
            "Network",
            "Added NetworkIdentity (prediction Nearby) and ObservedRigidBody to `Rock`.",
        );
        editor.click("FallingAsteroid.lifetime");
        expect("the field is picked", |rock| {
            picked(rock) == ["FallingAsteroid.lifetime"]
        });
        editor.save();
        editor.wait_for_text("Network", "None in data/board/level.rgs.");
        editor.click("FallingAsteroid.lifetime");
        expect("the field is dropped", |rock| picked(rock).is_empty());

        editor.send(|| Message::UndoCurrentSceneCommand);
        expect("the field is back", |rock| picked(rock).len() == 1);
        editor.send(|| Message::UndoCurrentSceneCommand);
        expect("ObservedFields is gone", |rock| rock.script_count() == 3);
        editor.send(|| Message::UndoCurrentSceneCommand);
        expect("it is as it was", |rock| rock.script_count() == 1);
        editor.send(|| Message::RedoCurrentSceneCommand);
        expect("it is networked again", |rock| rock.script_count() == 3);
    });
}
