//! Peers whose files differ in what is simulated are told which file, and cosmetic edits stay free.

use crate::lab::*;
use fyrox::{
    core::algebra::Matrix4,
    scene::{
        Scene,
        base::BaseBuilder,
        collider::{Collider, ColliderShape, GeometrySource},
        mesh::{
            MeshBuilder,
            surface::{SurfaceBuilder, SurfaceData, SurfaceResource},
        },
        rigidbody::RigidBody,
    },
};
use fyrox_naia::{Status, prelude::*, testkit::Kit};

type Edit = fn(&mut Scene);

/// A host with the lab's files, and a client with one of them edited.
fn meet(file: &str, edit: Edit) -> [Kit; 2] {
    meet_strictly(file, edit, [false; 2])
}

fn meet_strictly(file: &str, edit: Edit, same_data: [bool; 2]) -> [Kit; 2] {
    let mut kits = [lab().start(), lab().edit(file, edit).start()];
    for (kit, same_data) in kits.iter_mut().zip(same_data) {
        kit[0].network.settings.same_data = same_data;
    }
    play(kits)
}

fn play(mut kits: [Kit; 2]) -> [Kit; 2] {
    let lan = Lan::default();
    lan.host(&mut kits[0][0]);
    lan.join(&mut kits[1][0]);
    for _ in 0..120 {
        kits.iter_mut().for_each(Kit::step);
    }
    kits
}

fn lines_about_files(kit: &mut Kit) -> Vec<String> {
    let mut lines = kit[0].network.take_events();
    lines.retain(|line| line.contains(".rgs"));
    lines
}

#[track_caller]
fn is_named(file: &str, edit: Edit) {
    let mut kits = meet(file, edit);
    assert_eq!(kits[1][0].status(), Status::Playing);
    for kit in &mut kits {
        let lines = lines_about_files(kit);
        assert!(lines.len() == 1 && lines[0].contains(file), "{lines:?}");
    }
}

fn named_node<'a>(scene: &'a mut Scene, name: &str) -> &'a mut Node {
    let node = child(scene, scene.graph.get_root(), name);
    &mut scene.graph[node]
}

#[test]
fn script_setting() {
    is_named("data/brick.rgs", |scene| {
        root(|probe: &mut Probe| probe.bot_forward = 2.0)(scene)
    });
}

#[test]
fn gravity() {
    is_named("data/lab.rgs", |scene| scene.graph.physics.gravity.y = -1.6);
}

#[test]
fn extra_wall() {
    is_named("data/lab.rgs", |scene| {
        add_scenery(scene, "Wall", [0.0; 3], false)
    });
}

#[test]
fn moved_ground() {
    is_named("data/lab.rgs", |scene| {
        named_node(scene, "Ground")
            .local_transform_mut()
            .offset(Vector3::y());
    });
}

#[test]
fn collider_shape() {
    is_named("data/brick.rgs", |scene| {
        let collider = named_node(scene, "Collider")
            .cast_mut::<Collider>()
            .unwrap();
        collider.set_shape(ColliderShape::ball(0.5));
    });
}

#[test]
fn body_mass() {
    is_named("data/brick.rgs", |scene| {
        named_node(scene, "Brick")
            .cast_mut::<RigidBody>()
            .unwrap()
            .set_mass(40.0);
    });
}

fn hill(scene: &mut Scene, height: f32) {
    let shape = SurfaceData::make_cube(Matrix4::new_scaling(height));
    let surface = SurfaceBuilder::new(SurfaceResource::new_embedded(shape)).build();
    let mesh = MeshBuilder::new(BaseBuilder::new()).with_surfaces(vec![surface]);
    let mesh = scene.graph.add_node(mesh.build_node());
    let collider = named_node(scene, "Collider")
        .cast_mut::<Collider>()
        .unwrap();
    collider.set_shape(ColliderShape::trimesh(vec![GeometrySource(mesh)]));
}

#[test]
fn mesh_that_a_collider_is_made_from() {
    for (height, lines) in [(1.0, 0), (2.0, 1)] {
        let start = |height| {
            lab()
                .edit("data/lab.rgs", move |scene| hill(scene, height))
                .start()
        };
        let mut kits = play([start(1.0), start(height)]);
        assert_eq!(kits[1][0].status(), Status::Playing);
        assert_eq!(lines_about_files(&mut kits[1]).len(), lines);
    }
}

#[test]
fn spawn_point() {
    is_named("data/lab.rgs", |scene| {
        named_node(scene, "Start")
            .local_transform_mut()
            .offset(Vector3::x());
    });
}

#[test]
fn prefab_that_a_script_spawns() {
    is_named("data/brick.rgs", |scene| {
        root(|probe: &mut Probe| *probe.shot = None)(scene)
    });
}

#[test]
fn either_side_can_refuse_it() {
    for same_data in [[true, false], [false, true]] {
        let mut kits = meet_strictly(
            "data/lab.rgs",
            |scene| scene.graph.physics.gravity.y = 0.0,
            same_data,
        );
        let Status::Ended(reason) = kits[1][0].status() else {
            panic!("it was let in");
        };
        assert!(
            reason.to_string().contains("gameplay data in data/lab.rgs"),
            "{reason}"
        );
        assert_eq!(lines_about_files(&mut kits[0]).len(), 1);
        assert_eq!(kits[0][0].network.players().count(), 1);
    }
}

#[test]
fn cosmetic_edits_are_not_mentioned() {
    let edits: [(&str, Edit); 3] = [
        ("data/lab.rgs", |scene| {
            add_node(scene, "Flowers", [1.0; 3]);
            named_node(scene, "Ground").set_name("Lawn");
        }),
        ("data/brick.rgs", |scene| {
            root(|probe: &mut Probe| (*probe.puff, probe.values.color) = (None, Color::RED))(scene);
            named_node(scene, "Visual").set_visibility(false);
            named_node(scene, "Visual")
                .local_transform_mut()
                .offset(Vector3::y());
        }),
        ("data/puff.rgs", |scene| {
            _ = add_node(scene, "Smoke", [1.0; 3])
        }),
    ];
    for (file, edit) in edits {
        let mut kits = meet_strictly(file, edit, [true; 2]);
        assert_eq!(kits[1][0].status(), Status::Playing);
        assert_eq!(kits.each_mut().map(lines_about_files).concat(), [""; 0]);
    }
}
