//! Frozen with release 0.1.0: never edit this file. If it fails, a change has broken that release.
//!
//! The saved files load whole, and have no mistakes.

use super::{
    builder,
    game::{Actor, game},
    project, saved,
};
use fyrox::{
    core::futures::executor::block_on,
    resource::model::Model,
    scene::{Scene, base::BaseBuilder, pivot::PivotBuilder},
};
use fyrox_naia::{
    Fingerprint, ObservedTransform, Report, Role, ServerKey, Tick,
    check::{self, Field, Mistake},
    prelude::*,
    testkit::Kit,
};

const FINGERPRINT: &str = "a6330d154004838242fd5d4efcc79451e646a8793c2807fac52d4cf6ae27c78c";

fn load(kit: &Kit, path: &str) -> Scene {
    let model = block_on(kit[0].engine.resource_manager.request::<Model>(path)).unwrap();
    model.data_ref().get_scene().clone()
}

#[test]
fn every_setting_loads() {
    let kit = builder().start();
    let level = load(&kit, "data/field.rgs").graph;
    saved::assert_level(&level, &kit[0].engine.resource_manager);
    saved::assert_parcel(&load(&kit, "data/parcel.rgs").graph, true);
    saved::assert_runner(&load(&kit, "data/runner.rgs").graph);
    let (_, referee) = level.find_by_name_from_root("Referee").unwrap();
    let timer = referee.try_get_script::<Actor>().unwrap().saved_timer;
    assert_eq!(serde_json::to_string(&timer).unwrap(), "120");
}

#[test]
fn check_accepts_them_and_finds_a_mistake() {
    let kit = builder().start();
    let lines: Vec<String> = check::folder(&game());
    assert_eq!(lines, [""; 0]);

    let resources = &kit[0].engine.resource_manager;
    let mut graph = load(&kit, "data/field.rgs").graph;
    assert_eq!(
        check::scene(&game(), &graph, graph.get_root(), resources),
        []
    );
    let stray = BaseBuilder::new()
        .with_name("Stray")
        .with_script(ObservedTransform::default());
    let stray = graph.add_node(PivotBuilder::new(stray).build_node());
    let found: Vec<Mistake> = check::scene(&game(), &graph, graph.get_root(), resources);
    let [mistake @ Mistake { node, message, .. }] = &found[..] else {
        panic!("{found:?}");
    };
    assert_eq!((*node, message), (stray, &mistake.to_string()));
    assert!(message.contains("Stray"));
}

#[test]
fn a_scripts_fields_are_listed() {
    let graph = load(&builder().start(), "data/runner.rgs").graph;
    let fields: Vec<Field> = check::fields(&game(), &graph[graph.get_root()]);
    let describe = |path: &str| {
        let field = fields.iter().find(|field| field.path == path).unwrap();
        (field.type_name.as_str(), field.tagged, field.sendable)
    };
    assert_eq!(describe("Actor.ammo.shells"), ("u8", true, true));
    assert_eq!(describe("Actor.weight"), ("f32", false, true));
    assert!(!describe("Actor.parcel").2);
}

#[test]
fn the_key_keeps_its_fingerprint() {
    let (path, pin) = (
        project().join("server.key"),
        FINGERPRINT.parse::<Fingerprint>().unwrap(),
    );
    assert_eq!(
        ServerKey::from_pem_files(&path, &path)
            .unwrap()
            .fingerprint(),
        pin
    );
    assert_eq!(ServerKey::load_or_create(&path).unwrap().fingerprint(), pin);
    assert_ne!(ServerKey::generate().unwrap().fingerprint(), pin);
    assert_eq!(pin.to_string(), FINGERPRINT);
    assert_eq!(String::from(pin), FINGERPRINT);
    assert_eq!(
        Fingerprint::try_from(FINGERPRINT.to_uppercase()).unwrap(),
        pin
    );
    assert_eq!(serde_json::to_value(pin).unwrap(), FINGERPRINT);
}

#[test]
fn a_saved_report_is_read() {
    let text = std::fs::read_to_string(project().join("report.json")).unwrap();
    let report: Report = serde_json::from_str(&text).unwrap();
    assert_eq!(
        (report.role, report.level.as_str()),
        (Role::Client, "field")
    );
    assert!(report.tick > Tick(0) && report.stats.bytes_in > 0);
    assert_eq!(
        (report.you, report.players[0].name.as_str()),
        (Some(report.players[0].id), "Peer 1")
    );
    let runner = report
        .objects
        .iter()
        .find(|it| it.prefab == "runner")
        .unwrap();
    assert_eq!(
        (runner.owner, runner.fields["Actor.score"].as_str()),
        (report.you, "0")
    );
}
