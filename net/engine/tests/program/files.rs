//! Files as people's tools and merges leave them. Each run also shows that `data/` is not written.

use crate::project::Project;
use fyrox::{
    core::visitor::Visitor,
    scene::{Scene, base::BaseBuilder, pivot::PivotBuilder},
};
use fyrox_naia::{NetworkManager, Report, prelude::*};

const NO_PARENT: &str = "Parent[Index<u32:0>Generation<u32:0>]";
const NO_CHILDREN: &str = "Children[Length<u32:0>]{}";

fn only_child(index: u32) -> String {
    format!("Children[Length<u32:1>]{{Item0[Index<u32:{index}>Generation<u32:1>]{{}}}}")
}

fn make_binary(project: &Project, file: &str) {
    let visitor = Visitor::load_from_memory(project.read(file).as_bytes()).unwrap();
    project.write(file, visitor.save_binary_to_vec().unwrap());
}

#[track_caller]
fn assert_refused(project: &Project, texts: &[&str]) {
    project.check().fails(texts);
    project.play("").fails(texts);
}

pub(crate) fn text_is_read_however_it_was_saved() {
    let objects = |project: &Project| {
        project.check().warns(&[]);
        project.play("").warns(&[]);
        let report: Report = serde_json::from_str(&project.read("report.json")).unwrap();
        report.objects
    };
    let clean = objects(&Project::new());
    assert_eq!(clean.len(), 4);
    let forms: [fn(&str) -> Vec<u8>; 4] = [
        |text| text.replace('\n', "\r\n").into(),
        |text| format!("\u{feff}{text}").into(),
        |text| {
            format!("\u{feff}{text}")
                .replace('\n', "\r\n")
                .encode_utf16()
                .flat_map(u16::to_le_bytes)
                .collect()
        },
        |text| {
            format!("\u{feff}{text}")
                .encode_utf16()
                .flat_map(u16::to_be_bytes)
                .collect()
        },
    ];
    for form in forms {
        let project = Project::new();
        for (name, bytes) in project.files() {
            project.write(
                &format!("data/{name}"),
                form(str::from_utf8(&bytes).unwrap()),
            );
        }
        assert_eq!(objects(&project), clean);
    }
    // As Fyrox's export leaves them.
    let project = Project::new();
    for name in project
        .files()
        .keys()
        .filter(|name| !name.ends_with(".meta"))
    {
        make_binary(&project, &format!("data/{name}"));
    }
    assert_eq!(objects(&project), clean);
}

pub(crate) fn a_missing_meta_file_is_not_written() {
    let project = Project::new();
    project.remove("data/field.rgs.meta");
    let warning = ["data/field.rgs: its .meta file is missing"];
    project.check().warns(&warning);
    project.play("").warns(&warning);

    // The level names this one by its id.
    let project = Project::new();
    project.remove("data/runner.rgs.meta");
    project
        .play("")
        .fails(&["data/runner.rgs: its .meta file is missing"]);

    let project = Project::new();
    project.remove("data/runner.rgs");
    project.play("").fails(&["data/runner.rgs: it is missing"]);
}

pub(crate) fn a_damaged_meta_file_is_kept_and_named() {
    let conflict = |project: &Project, file: &str| {
        let ours = project.read(file);
        project.write(
            file,
            format!("<<<<<<< HEAD\n{ours}\n=======\n()\n>>>>>>> theirs\n"),
        );
    };
    let project = Project::new();
    conflict(&project, "data/annex.rgs.meta");
    let warning = ["data/annex.rgs: its .meta file has a merge conflict"];
    project.check().warns(&warning);
    project.play("").warns(&warning);

    // Of the two, it names the one that the level needs.
    conflict(&project, "data/runner.rgs.meta");
    let cause = "data/runner.rgs: its .meta file has a merge conflict";
    project.play("").fails(&[cause]);
    let check = project.check();
    assert!(
        check.code == Some(1) && check.stderr.contains(cause),
        "{check:?}"
    );

    let project = Project::new();
    project.write("data/hud.ui.meta", "");
    project
        .play("")
        .fails(&["data/hud.ui: its .meta file is damaged"]);
}

pub(crate) fn a_file_that_was_copied_with_its_meta_file_is_named() {
    let copy = |from: &str, to: &str| {
        let project = Project::new();
        for suffix in ["", ".meta"] {
            project.write(
                &format!("{to}{suffix}"),
                project.read(&format!("{from}{suffix}")),
            );
        }
        project
    };
    copy("data/puff.rgs", "data/smoke.rgs")
        .check()
        .warns(&["the same id as"]);

    // Which of the two is hidden depends on the file system.
    let project = copy("data/annex.rgs", "data/copy.rgs");
    let mut runs = ["annex", "copy"].map(|name| project.play(&format!("--game data/{name}.rgs")));
    runs.sort_by_key(|run| run.code);
    runs[0].warns(&["the same id as", "collision"]);
    runs[1].fails(&["data/annex.rgs", "data/copy.rgs", "the same id as"]);
}

/// Fyrox reads the markers as part of a name, and goes on without the setting.
pub(crate) fn a_merge_conflict_in_a_scene_is_named() {
    let project = Project::new();
    let text = project.read("data/field.rgs");
    let (index, line) = text
        .lines()
        .enumerate()
        .find(|(_, it)| it.contains("TickRate"))
        .unwrap();
    let theirs = line.replace("50", "40");
    let conflict = format!("<<<<<<< HEAD\n{line}\n=======\n{theirs}\n>>>>>>> theirs");
    project.replace("data/field.rgs", line, &conflict);
    let place = format!("line {} starts a merge conflict", index + 1);
    assert_refused(&project, &["data/field.rgs", &place]);
}

pub(crate) fn nodes_in_a_circle_are_refused() {
    let second_as_parent = "Parent[Index<u32:1>Generation<u32:1>]";
    for file in ["data/field.rgs", "data/runner.rgs", "data/hud.ui"] {
        for (old, new) in [
            (NO_CHILDREN, &*only_child(0)),
            (NO_PARENT, second_as_parent),
        ] {
            let project = Project::new();
            project.replace(file, old, new);
            assert_refused(&project, &[file, "its own ancestor"]);
            make_binary(&project, file);
            assert_refused(&project, &[file, "its own ancestor"]);
        }
    }
    let project = Project::new();
    project.replace("data/runner.rgs", "Root[Index<u32:0>", "Root[Index<u32:70>");
    assert_refused(&project, &["data/runner.rgs", "root node does not exist"]);
}

pub(crate) fn endless_nesting_is_refused() {
    let text = format!("FTAX:0;{}{}", "A[]{".repeat(100_000), "}".repeat(100_000));
    // A region with no name, no fields and one child.
    let region = [0u32, 0, 1].map(u32::to_le_bytes).concat();
    let binary = [&b"FBAF\0\0\0\0"[..], &region.repeat(100_000), &[0; 12]].concat();
    for file in ["data/field.rgs", "data/hud.ui"] {
        for bytes in [text.as_bytes(), &binary] {
            let project = Project::new();
            project.write(file, bytes);
            assert_refused(&project, &[file, "nested more than"]);
        }
    }
    // Four billion children, for which Fyrox would reserve the memory.
    let project = Project::new();
    project.write(
        "data/field.rgs",
        [&b"FBAF"[..], &[0; 12], &[0xff; 4]].concat(),
    );
    assert_refused(&project, &["data/field.rgs", "ends too early"]);
    project.write("data/field.rgs", "");
    assert_refused(&project, &["data/field.rgs", "it is empty"]);
}

pub(crate) fn a_long_chain_of_nodes_plays_or_is_refused() {
    let with_chain = |length: usize| {
        let mut scene = Scene::new();
        let mut last = scene.graph.get_root();
        scene.graph[last].add_script(NetworkManager::default());
        for _ in 1..length {
            let node = scene
                .graph
                .add_node(PivotBuilder::new(BaseBuilder::new()).build_node());
            scene.graph.link_nodes(node, last);
            last = node;
        }
        let (project, mut visitor) = (Project::new(), Visitor::new());
        scene.save("Scene", &mut visitor).unwrap();
        project.write("data/field.rgs", visitor.save_binary_to_vec().unwrap());
        project
    };
    let longest = with_chain(7000);
    longest.check().warns(&[]);
    longest.play("").warns(&[]);
    assert_refused(
        &with_chain(7001),
        &["data/field.rgs", "nested more than 7000 deep"],
    );
}

pub(crate) fn prefabs_that_name_each_other_are_refused() {
    /// Puts another prefab in the `parcel` field of a prefab's script.
    fn name(project: &Project, holder: &str, named: &str) {
        let metadata = project.read(&format!("{named}.meta"));
        let id = metadata.split('"').nth(1).unwrap();
        let text = project.read(holder);
        let (before, after) = text.split_once("Parcel[").unwrap();
        let filled = format!("Value[IsSome<u8:1>]{{Data[Uuid<uuid:{id}>]{{}}}}");
        let after = after.replacen("Value[IsSome<u8:0>]{}", &filled, 1);
        project.write(holder, format!("{before}Parcel[{after}"));
    }
    let (parcel, runner, level) = ("data/parcel.rgs", "data/runner.rgs", "data/annex.rgs");
    let project = Project::new();
    name(&project, parcel, parcel);
    name(&project, runner, parcel);
    project.play("").warns(&[]);

    let project = Project::new();
    name(&project, runner, level);
    project.play("").fails(&[runner, level, "name each other"]);

    let circle = |game| {
        let project = Project::of_game(game);
        name(&project, parcel, runner);
        name(&project, runner, parcel);
        project
    };
    let project = circle("sound");
    assert_refused(&project, &[parcel, runner, "name each other"]);
    make_binary(&project, parcel);
    assert_refused(&project, &[parcel, runner, "name each other"]);
    // Fyrox does not wait for a hidden field, so that circle has always worked.
    assert_eq!(circle("mistagged").play("").code, Some(0));
}

pub(crate) fn a_loaders_panic_names_the_file() {
    let project = Project::of_game("unreadable");
    assert_refused(&project, &["data/", "may be damaged: cannot read this"]);
}

pub(crate) fn a_child_that_does_not_exist_is_refused() {
    for file in ["data/field.rgs", "data/runner.rgs", "data/hud.ui"] {
        let project = Project::new();
        project.replace(file, NO_CHILDREN, &only_child(700));
        assert_refused(&project, &[file, "a child that does not exist"]);
    }
    // The last node is there, and Fyrox does not read it.
    let project = Project::new();
    project.replace(
        "data/runner.rgs",
        "Records[Length<u32:2>",
        "Records[Length<u32:1>",
    );
    assert_refused(
        &project,
        &["data/runner.rgs", "a child that does not exist"],
    );
    let project = Project::new();
    project.replace(
        "data/runner.rgs",
        "Payload[IsSome<u8:1>",
        "Payload[IsSome<u8:0>",
    );
    make_binary(&project, "data/runner.rgs");
    assert_refused(&project, &["data/runner.rgs", "root node does not exist"]);
}

pub(crate) fn a_child_of_two_nodes_is_refused() {
    let project = Project::new();
    project.replace("data/field.rgs", NO_CHILDREN, &only_child(2));
    assert_refused(&project, &["data/field.rgs", "as a child twice"]);
}
