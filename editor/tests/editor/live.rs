//! The running match in the editor, from an empty scene on.

use crate::remote::{FITS_PANEL, Remote, content, shown, widget, with_editor};
use fyrox::{
    core::color::Color,
    graph::SceneGraph,
    gui::button::{Button, ButtonMessage},
};
use fyrox_naia::{NetworkIdentity, Prediction};
use fyroxed_base::{Editor, Message, scene::GameScene};

/// The lines that the viewport draws for objects that have an owner.
fn owned_lines(editor: &Editor) -> usize {
    let view = editor
        .scenes
        .current_scene_controller_ref()
        .downcast_ref::<GameScene>();
    let lines = editor.engine.scenes[view.unwrap().scene]
        .drawing_context
        .lines
        .iter();
    lines
        .filter(|line| line.color == Color::opaque(255, 110, 220))
        .count()
}

fn click_in(editor: &Remote, list: &'static str, row: usize) {
    editor.ask(move |editor| {
        let ui = editor.engine.user_interfaces.first();
        let mut buttons = ui
            .traverse_iter(widget(ui, list).unwrap())
            .filter(|(_, it)| it.cast::<Button>().is_some())
            .collect::<Vec<_>>();
        buttons.sort_by_key(|(_, it)| it.screen_bounds().y() as i32);
        ui.post(buttons[row].0, ButtonMessage::Click);
    });
}

#[test]
fn an_empty_scene_becomes_a_match_that_is_changed_and_recorded() {
    with_editor(FITS_PANEL, |editor| {
        editor.send(|| Message::NewScene);
        editor.wait_until("there is a scene", |editor| content(editor).is_some());
        for item in [
            "Create Level",
            "Create Player",
            "Create Body",
            "Create Character",
        ] {
            editor.choose(item);
            editor.ask(|_| ());
        }
        editor.wait_for_text("Level to play", "Save the level first.");
        editor.ask(|editor| {
            let (id, path) = (
                editor.scenes.current_scene_entry_ref().id,
                "data/new.rgs".into(),
            );
            editor.message_sender.send(Message::SaveScene { id, path });
        });
        editor.wait_for_text("Level to play", "Start plays data/new.rgs.");
        editor.wait_for_text("Network", "None in data/new.rgs.");
        for tick in ["Dedicated server", "Hide bots", "Record"] {
            editor.click(tick);
        }
        editor.set_number("Bots", 1);
        let nodes = |editor: &mut Editor| content(editor).unwrap().0.node_count();
        let before = editor.ask(nodes);
        editor.click("Start");
        editor.wait_for_text(
            "Live objects",
            "player, owner: Client 1 (bot)\nServer authority, prediction Nearby",
        );
        editor.click("Add bot");
        editor.wait_for_text("Live players", "Client 2 (bot)");
        editor.wait_until("the viewport has both", |editor| {
            owned_lines(editor) == 2 * 17
        });
        assert_eq!(editor.ask(nodes), before);
        assert!(!editor.ask(|editor| editor.scenes.current_scene_entry_ref().has_unsaved_changes));

        editor.set_number("Latency, ms", 300);
        editor.wait_until("the pings rise", |editor| {
            let players = shown(editor, "Live players");
            let pings = players
                .split(['(', ' '])
                .filter_map(|word| word.parse::<u32>().ok());
            pings.filter(|ping| *ping > 250).count() == 2
        });
        click_in(editor, "Live instances", 2);
        editor.wait_for_log("[Client 2 (bot)] ended");

        click_in(editor, "Live objects", 2);
        editor.wait_until("the prefab opens", |editor| {
            editor.scenes.current_scene_entry_ref().path == Some("data/player.rgs".into())
        });
        editor.ask(|editor| {
            let view = editor
                .scenes
                .current_scene_controller_ref()
                .downcast_ref::<GameScene>()
                .unwrap();
            let root = &mut editor.engine.scenes[view.scene].graph[view.scene_content_root];
            let identity = root.try_get_script_mut::<NetworkIdentity>();
            *identity.unwrap().prediction = Prediction::Off;
        });
        editor.save();
        // A client that had not read the file again would have been turned away.
        editor.wait_for_text(
            "Live objects",
            "owner: Client 1 (bot)\nServer authority, prediction Off",
        );
        editor.wait_for_log("[Client 1 (bot)] playing again");

        editor.click("Stop");
        editor.wait_for_text("Network status", "Stopped");
        editor.click("Watch");
        editor.wait_for_log("[Recording] watching data/new.rgs");
        assert_eq!(editor.complaints(), [""; 0]);
        editor.close();
        let remembered =
            ["network-panel.toml", "settings.ron"].map(|it| std::fs::read_to_string(it).unwrap());
        assert!(
            remembered[0].contains("record = true") && remembered[0].contains("latency_ms = 300")
        );
        assert!(remembered[1].contains(r#"Window("Network")"#));
    });
}
