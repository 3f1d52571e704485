use crate::lab::*;
use fyrox::{resource::model::Model, scene::Scene};
use fyrox_naia::{
    NetworkIdentity, NetworkManager, ObservedFields, PickedField, check, prelude::*, testkit::Kit,
};

fn only_mistake(kit: &mut Kit, parts: &[&str]) {
    kit.run(0.5);
    let mistakes: Vec<_> = kit[0].network.mistakes().collect();
    assert!(
        mistakes.len() == 1 && parts.iter().all(|part| mistakes[0].contains(part)),
        "{mistakes:#?}"
    );
}

#[test]
fn sound_files_have_no_mistakes() {
    let kit = lab().start();
    assert_eq!(kit[0].network.mistakes().collect::<Vec<_>>(), [""; 0]);
    assert_eq!(check::folder(&game()), [""; 0]);
    assert_eq!(
        check::folder(&game().level("attic", "data/attic.rgs")),
        ["data/attic.rgs: the level `attic` does not exist"]
    );
}

#[test]
fn observed_component_without_an_identity() {
    let strip = |scene: &mut Scene| {
        let root = scene.graph.get_root();
        assert!(
            scene.graph[root]
                .script(0)
                .unwrap()
                .cast::<NetworkIdentity>()
                .is_some()
        );
        scene.graph[root].replace_script(0, None);
    };
    only_mistake(
        &mut lab().edit("data/disc.rgs", strip).start(),
        &["disc.rgs", "`Disc`", "add a NetworkIdentity"],
    );
}

#[test]
fn picked_field_that_is_gone_or_cannot_be_sent() {
    for (path, fix) in [
        ("Probe.renamed", "pick it again"),
        ("Probe.unsendable", "Game::value"),
    ] {
        let pick = move |scene: &mut Scene| {
            let (root, mut fields) = (scene.graph.get_root(), ObservedFields::default());
            fields.fields.push(PickedField::new(path));
            scene.graph[root].add_script(fields);
        };
        only_mistake(
            &mut lab().edit("data/brick.rgs", pick).start(),
            &["brick.rgs", "`Brick`", path, fix],
        );
    }
}

#[test]
fn prefab_that_is_not_listed() {
    let mut kit = lab().start();
    let stray = Some(
        kit[0]
            .engine
            .resource_manager
            .request::<Model>("data/stray.rgs"),
    );
    let error = kit[0]
        .with(None, |ctx| ctx.spawn(&stray, Pose::default()))
        .unwrap_err()
        .to_string();
    assert!(
        error.contains("`stray`") && error.contains("NetworkManager"),
        "{error}"
    );

    let kit = lab()
        .edit(
            "data/lab.rgs",
            root(|manager: &mut NetworkManager| _ = manager.prefabs.remove(0)),
        )
        .start();
    assert!(
        kit[0]
            .network
            .mistakes()
            .any(|mistake| mistake.contains("in data/brick.rgs, `Probe.puff` names data/puff.rgs"))
    );
}

#[test]
fn value_that_is_not_finite_or_out_of_range_keeps_the_last_good_one() {
    for bad in [f32::NAN, 1e12] {
        let mut kit = lab().clients(1).start();
        let id = share(&mut kit, "thing", at(1.0, 0.0, 0.0));
        kit[0].with_script(id, |probe: &mut Probe, _| {
            (probe.coarse, *probe.number) = (bad, 3)
        });
        only_mistake(
            &mut kit,
            &["thing", "`Thing`", "Probe.coarse", "NaN or out of range"],
        );
        let probe = kit[1].script::<Probe>(id);
        assert_eq!((probe.coarse, *probe.number), (0.0, 3));
    }
}

#[test]
fn script_error_is_reported_once_and_the_game_goes_on() {
    let mut kit = lab().clients(1).start();
    let id = kit[1].own("thing");
    kit[0].with_script(id, |probe: &mut Probe, _| probe.fail = true);
    kit[1].press(KeyCode::KeyW);
    only_mistake(&mut kit, &["thing: script Probe", "assign a prefab"]);
    assert!(kit[0].pose(id).position.x > 1.0);
}

#[test]
fn object_inside_another_in_a_level() {
    let nest = |scene: &mut Scene| {
        let find = |name| child(scene, scene.graph.get_root(), name);
        let (inner, outer) = (find("Director"), find("Thing"));
        scene.graph.link_nodes(inner, outer);
    };
    only_mistake(
        &mut lab().edit("data/lab.rgs", nest).start(),
        &["lab.rgs", "`Director`", "inside another object"],
    );
}
