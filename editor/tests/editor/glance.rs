//! What the editor shows of a scene without being asked.

use crate::remote::{FITS_PANEL, content, shown, with_editor};
use fyrox::{
    core::Uuid,
    graph::SceneGraph,
    gui::{
        dropdown_list::{DropdownList, DropdownListMessage},
        inspector::Inspector,
        text::Text,
    },
};
use fyrox_naia::SpawnPoint;
use fyroxed_base::{
    Editor,
    scene::{GameScene, Selection, commands::ChangeSelectionCommand},
    world::selection::GraphSelection,
};

fn is_enabled(editor: &Editor, setting: &str) -> Option<bool> {
    let ui = editor.engine.user_interfaces.first();
    let inspectors = ui.nodes().iter().filter_map(|it| it.cast::<Inspector>());
    let mut entries = inspectors.flat_map(|it| &it.context.entries);
    let entry = entries.find(|it| it.property_display_name == setting)?;
    Some(ui[entry.property_container].enabled())
}

#[test]
fn a_level_opens_on_its_spawn_points_and_a_prefab_shows_what_applies() {
    with_editor(FITS_PANEL, |editor| {
        editor.open("data/tanks/arena.rgs");
        editor.wait_for_text("WorldOutliner", "spawn point");
        editor.wait_until("the spawn points are in view", |editor| {
            let view = editor
                .scenes
                .current_scene_controller_ref()
                .downcast_ref::<GameScene>();
            let graph = content(editor).unwrap().0;
            let camera = &graph[view.unwrap().camera_controller.camera];
            let points = graph
                .linear_iter()
                .filter(|it| it.has_script::<SpawnPoint>());
            points.take(8).all(|it| {
                (it.global_position() - camera.global_position()).angle(&camera.look_vector())
                    < 0.65
            })
        });

        editor.open("data/tanks/tank.rgs");
        editor.wait_for_text("WorldOutliner", "net object");
        editor.ask(|editor| {
            let root = GraphSelection::single_or_empty(content(editor).unwrap().1);
            (editor.message_sender).do_command(ChangeSelectionCommand::new(Selection::new(root)));
        });
        editor.wait_until("what does not apply is greyed", |editor| {
            let settings = ["Max Extrapolation (ms)", "Velocity Precision (m/s)"];
            settings.map(|it| is_enabled(editor, it)) == [Some(false), Some(true)]
        });

        let before = editor.ask(|editor| shown(editor, "Inspector"));
        let list = editor.ask(|editor| {
            let ui = editor.engine.user_interfaces.first();
            let is_of_scripts = |list: &DropdownList| {
                (list.items.first()).is_some_and(|it| {
                    ui[*it]
                        .user_data_cloned::<(Uuid, Option<String>)>()
                        .is_some()
                })
            };
            let (list, _) = ui
                .pair_iter()
                .find(|(_, it)| it.cast().is_some_and(is_of_scripts))
                .unwrap();
            ui.send(list, DropdownListMessage::Open);
            list
        });
        editor.wait_until("the scripts are sorted", move |editor| {
            let ui = editor.engine.user_interfaces.first();
            let rows = ui.traverse_iter(*ui[list].cast::<DropdownList>().unwrap().list_view);
            let texts = rows.filter_map(|(_, it)| it.cast::<Text>());
            let mut rows: Vec<_> = texts
                .map(|it| (it.screen_bounds().y() as i32, it.text().to_lowercase()))
                .collect();
            rows.sort_by_key(|(y, _)| *y);
            rows.len() > 20 && rows.iter().map(|(_, name)| name).is_sorted()
        });
        assert_eq!(editor.ask(|editor| shown(editor, "Inspector")), before);
    });
}
