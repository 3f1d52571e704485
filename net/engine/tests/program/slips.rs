//! Slips in a game's code and levels. One that leaves the level working is only a warning.

use crate::{
    project::{Project, package},
    released,
};
use fyrox::{
    asset::{io::FsResourceIo, manager::ResourceManager},
    scene::{
        base::BaseBuilder,
        dim2,
        graph::Graph,
        pivot::PivotBuilder,
        rigidbody::{RigidBodyBuilder, RigidBodyType},
    },
};
use fyrox_naia::{
    NetworkIdentity, NetworkManager, ObservedRigidBody, SpawnPoint, check, prelude::*,
};
use std::sync::Arc;

pub(crate) fn a_scripts_panic_is_not_blamed_on_a_file() {
    let run = Project::of_game("panicking").play("");
    assert_eq!(run.code, Some(101), "{run:?}");
    assert!(run.stderr.contains("games.rs") && run.stderr.contains("a bug in on_spawn"));
    assert!(!run.stderr.contains("damaged"), "{run:?}");
}

pub(crate) fn tags_that_send_nothing_are_warnings() {
    let project = Project::of_game("mistagged");
    let source = std::fs::read_to_string(package().join("tests/program/games.rs")).unwrap();
    project.write(&file!().replace("slips", "games"), &source);
    let line = 1 + source.lines().position(|it| it.contains("unseen")).unwrap();
    let hidden = format!("games.rs: the field on line {line} is hidden");
    let tags = [
        "`Actor.gold` has the unknown tag \"net.ownr\"",
        "`Actor.gun.heat` has the unknown tag \"Net\"",
        "`Actor.purse.coins` is ignored, since `Actor.purse` can only be sent whole",
    ];
    // The script is in a level and two prefabs.
    let (in_scenes, rivals) = (
        tags.repeat(3),
        ["`u8` has a handler in Actor and another"; 3],
    );
    project
        .check()
        .warns(&[&in_scenes[..], &rivals, &[&hidden]].concat());
    let log = project.play("").stderr;
    for warning in tags.into_iter().chain([&*hidden]) {
        assert!(log.contains(warning), "no {warning} in {log}");
    }
}

pub(crate) fn a_levels_slips_are_warnings() {
    let project = Project::new();
    project.replace("data/field.rgs", "vec3f32:10; 1; 0>", "vec3f32:0; 1; 0>");
    let warning = ["data/field.rgs: node `Start 2`: this spawn point is on top of `Start 1`"];
    let check = project.check();
    check.warns(&warning);
    assert_eq!(check.stdout, "no mistakes in data/\n");
    project.play("").warns(&warning);
}

pub(crate) fn a_copied_uuid_names_both_scripts() {
    let names = ["`Actor` in", "`Twin` in", "games.rs", "the same UUID"];
    let project = Project::of_game("copied");
    project.check().fails(&names);
    project.play("").fails(&names);
    Project::of_game("plugin").play("").fails(&names);
}

pub(crate) fn a_levels_path_is_spelt_in_any_way() {
    let project = Project::of_game("spelt");
    project.check().warns(&[]);
    for (arguments, level) in [
        ("", "field"),
        ("--game annex", "annex"),
        ("--game ./data//annex.rgs", "annex"),
        (r"--game .\data\old\..\annex.rgs", "annex"),
        (r"--override-scene data\annex.rgs", "annex"),
    ] {
        let run = project.play(arguments);
        run.warns(&[]);
        assert!(
            run.stderr.contains(&format!("playing {level} as")),
            "{run:?}"
        );
    }
    for outside in ["../data/annex.rgs", "/data/annex.rgs"] {
        project
            .play(&format!("--game {outside}"))
            .fails(&[outside, "no such scene"]);
    }
}

pub(crate) fn a_disabled_manager_is_a_mistake() {
    let project = Project::new();
    project.replace(
        "data/field.rgs",
        "Enabled[Value<bool:true>",
        "Enabled[Value<bool:false>",
    );
    let cause = [
        "data/field.rgs",
        "has no NetworkManager; add one to any enabled node",
    ];
    project.check().fails(&cause);
    project.play("").fails(&cause);
}

pub(crate) fn a_networked_root_is_blamed_itself() {
    let graph = &mut Graph::new();
    let root = graph.get_root();
    graph[root].add_script(NetworkManager::default());
    graph[root].add_script(NetworkIdentity::default());
    let resources = ResourceManager::new(Arc::new(FsResourceIo), Default::default());
    let blamed = |graph: &Graph| -> Vec<_> {
        let mistakes = check::scene(&released::game(), graph, root, &resources);
        mistakes.iter().map(|mistake| mistake.node).collect()
    };
    assert!(blamed(graph).is_empty());
    assert_warns(graph, &[(root, "the level's root has a NetworkIdentity")]);

    let object = || {
        PivotBuilder::new(BaseBuilder::new().with_script(NetworkIdentity::default())).build_node()
    };
    let outer = add(graph, root, object());
    add(graph, root, object());
    let inner = add(graph, outer, object());
    assert_eq!(blamed(graph), [root, inner]);
    assert_warns(graph, &[]);
}

fn add(graph: &mut Graph, parent: Handle<Node>, node: Node) -> Handle<Node> {
    let handle = graph.add_node(node);
    graph.link_nodes(handle, parent);
    handle
}

#[track_caller]
fn assert_warns(graph: &Graph, expected: &[(Handle<Node>, &str)]) {
    let found = check::warnings(&released::game(), graph, graph.get_root());
    assert_eq!(found.len(), expected.len(), "{found:#?}");
    for (warning, (node, text)) in found.iter().zip(expected) {
        assert!(
            warning.node == *node && warning.message.contains(text),
            "{found:#?}"
        );
    }
}

pub(crate) fn bodies_and_spawn_points() {
    let (graph, base) = (&mut Graph::new(), BaseBuilder::new);
    let root = graph.get_root();
    let body = |base| RigidBodyBuilder::new(base).build_node();
    let debris = add(graph, root, body(base()));
    let disc = add(
        graph,
        root,
        dim2::rigidbody::RigidBodyBuilder::new(base()).build_node(),
    );
    add(
        graph,
        root,
        RigidBodyBuilder::new(base())
            .with_body_type(RigidBodyType::Static)
            .build_node(),
    );
    let observed = base()
        .with_script(NetworkIdentity::default())
        .with_script(ObservedRigidBody::default());
    let cart = add(graph, root, body(observed));
    // So far it is an effect, whose debris may fall as it likes.
    assert_warns(graph, &[]);

    graph[root].add_script(NetworkManager::default());
    assert_warns(
        graph,
        &[(debris, "make it networked, or static (and 1 more)")],
    );
    graph[debris].set_enabled(false);
    let wheel = add(graph, cart, body(base()));
    assert_warns(
        graph,
        &[(wheel, "not observed"), (disc, "no NetworkIdentity")],
    );
    graph[wheel].set_enabled(false);
    graph[disc].set_enabled(false);

    let manager = graph[root].try_get_script_mut::<NetworkManager>().unwrap();
    *manager.player_prefab = Some(Default::default());
    assert_warns(graph, &[(root, "no spawn point")]);
    let point = || PivotBuilder::new(base().with_script(SpawnPoint::default())).build_node();
    let first = add(graph, root, point());
    graph[first]
        .local_transform_mut()
        .set_position(Vector3::x() * 4.0);
    // Their local positions differ, and the group's scale brings them together.
    let group = add(graph, root, PivotBuilder::new(base()).build_node());
    let second = add(graph, group, point());
    graph[second]
        .local_transform_mut()
        .set_position(Vector3::x() * 2.0);
    assert_warns(graph, &[]);
    graph[group]
        .local_transform_mut()
        .set_scale(Vector3::repeat(2.0));
    assert_warns(graph, &[(second, "on top of")]);
}
