//! A dedicated server's objects without their looks.

use crate::lab::*;
use fyrox::scene::{
    Scene,
    base::BaseBuilder,
    collider::{ColliderBuilder, ColliderShape, GeometrySource},
    mesh::{Mesh, MeshBuilder},
    particle_system::{ParticleSystem, ParticleSystemBuilder},
    sound::{Sound, SoundBuilder},
    transform::TransformBuilder,
};
use fyrox_naia::{NetworkIdentity, prelude::*, testkit::Kit};

fn hang(scene: &mut Scene, parent: Handle<Node>, node: Node) -> Handle<Node> {
    let handle = scene.graph.add_node(node);
    scene.graph.link_nodes(handle, parent);
    handle
}

/// Gives an object a mesh with smoke above it, and a mesh that is a collider's shape.
fn dress(scene: &mut Scene, root: Handle<Node>, is_bare: bool) {
    let base = |name: &str| {
        let above = TransformBuilder::new().with_local_position(Vector3::y());
        (BaseBuilder::new().with_name(name)).with_local_transform(above.build())
    };
    let identity = scene.graph[root].try_get_script_mut::<NetworkIdentity>();
    *identity.unwrap().bare_on_server = is_bare;
    let hull = hang(scene, root, MeshBuilder::new(base("Hull")).build_node());
    let smoke = ParticleSystemBuilder::new(base("Smoke"));
    hang(scene, hull, smoke.build_node());
    let keel = hang(scene, root, MeshBuilder::new(base("Keel")).build_node());
    let shape = ColliderShape::trimesh(vec![GeometrySource(keel)]);
    let collider = ColliderBuilder::new(base("Shape").with_enabled(false));
    hang(scene, root, collider.with_shape(shape).build_node());
}

fn dressed(is_bare: bool) -> impl FnOnce(&mut Scene) {
    move |scene| dress(scene, scene.graph.get_root(), is_bare)
}

/// Whether the hull, the smoke and the keel are what they were made as.
fn looks(kit: &mut Kit, peer: usize, id: NetId) -> [bool; 3] {
    kit[peer].with(id, |ctx| {
        let root = ctx.root();
        let [hull, smoke, keel] =
            ["Hull", "Smoke", "Keel"].map(|name| ctx.graph().find_by_name(root, name).unwrap().0);
        let height = ctx.node_pose(smoke).position - ctx.pose().position;
        assert_near(height, Vector3::y() * 2.0, 1e-4);
        let graph = ctx.graph();
        [
            graph[hull].cast::<Mesh>().is_some(),
            graph[smoke].cast::<ParticleSystem>().is_some(),
            graph[keel].cast::<Mesh>().is_some(),
        ]
    })
}

#[test]
fn only_a_dedicated_server_leaves_looks_out_and_only_if_it_may() {
    for (is_bare, hosts) in [(true, false), (true, true), (false, false)] {
        let lab = lab().edit("data/thing.rgs", dressed(is_bare));
        let mut kit = if hosts { lab.host() } else { lab }.clients(1).start();
        let id = kit[1].own("thing");
        let keeps = hosts || !is_bare;
        assert_eq!(looks(&mut kit, 0, id), [keeps, keeps, true]);
        assert_eq!(looks(&mut kit, 1, id), [true; 3]);
    }
}

#[test]
fn a_placed_object_is_bare_too() {
    let lab = lab().edit("data/lab.rgs", |scene| {
        let root = BaseBuilder::new().with_name("Statue");
        let root = MeshBuilder::new(root.with_script(NetworkIdentity::default()));
        let root = hang(scene, scene.graph.get_root(), root.build_node());
        dress(scene, root, true);
    });
    let mut kit = lab.clients(1).start();
    let id = kit[0].objects("Statue")[0];
    assert_eq!(looks(&mut kit, 0, id), [false, false, true]);
    assert_eq!(looks(&mut kit, 1, id), [true; 3]);
}

#[test]
fn what_hangs_under_a_sound_stays_enabled_on_a_server() {
    let lab = lab().edit("data/lab.rgs", |scene| {
        let bell = SoundBuilder::new(BaseBuilder::new()).build_node();
        let bell = hang(scene, scene.graph.get_root(), bell);
        let rope = add_node(scene, "Rope", [0.0; 3]);
        scene.graph.link_nodes(rope, bell);
    });
    assert!(lab.start()[0].with(None, |ctx| {
        let (_, rope) = ctx.graph().find_by_name_from_root("Rope").unwrap();
        rope.is_globally_enabled()
    }));
}

#[test]
fn a_sound_that_plays_once_stays_a_sound() {
    let lab = lab().edit("data/thing.rgs", |scene| {
        let root = scene.graph.get_root();
        dress(scene, root, true);
        let bang = SoundBuilder::new(BaseBuilder::new().with_name("Bang"));
        hang(scene, root, bang.with_play_once(true).build_node());
    });
    let mut kit = lab.start();
    let id = spawn(&mut kit, "thing", at(0.0, 0.0, 0.0));
    assert!(kit[0].with(id, |ctx| {
        let root = ctx.root();
        let (_, bang) = ctx.graph().find_by_name(root, "Bang").unwrap();
        bang.cast::<Sound>().is_some()
    }));
}
