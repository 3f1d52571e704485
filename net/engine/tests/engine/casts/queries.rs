//! What a cast finds among things that stand still.

use super::*;
use fyrox::scene::{
    collider::{BitMask, Collider, GeometrySource, InteractionGroups},
    dim2,
    mesh::{
        MeshBuilder,
        surface::{SurfaceBuilder, SurfaceData, SurfaceResource},
    },
};

/// In a row along Z at a height of 5 m: a brick at 0, a wall of layer 2 from 4 to 6, a sensor, a mesh
/// from 14 to 16, and a capsule at 20.
fn row() -> (Kit, NetId) {
    let mut kit = lab()
        .edit("data/brick.rgs", weightless)
        .edit("data/lab.rgs", |scene| {
            add_scenery(scene, "Wall", [0.0, 5.0, 5.0], false);
            add_scenery(scene, "Sensor", [0.0, 5.0, 10.0], true);
            let wall = child(scene, scene.graph.get_root(), "Wall");
            let wall = scene.graph[wall].cast_mut::<Collider>().unwrap();
            wall.set_collision_groups(InteractionGroups::new(BitMask(2), BitMask::all()));
            let cube = SurfaceData::make_cube(fyrox::core::algebra::Matrix4::new_scaling(2.0));
            let cube = SurfaceBuilder::new(SurfaceResource::new_embedded(cube)).build();
            let mesh = MeshBuilder::new(base("Cube", [0.0, 5.0, 15.0])).with_surfaces(vec![cube]);
            let mesh = scene.graph.add_node(mesh.build_node());
            let shape = ColliderShape::trimesh(vec![GeometrySource(mesh)]);
            add_static(
                scene,
                [0.0, 5.0, 15.0],
                collider(base("Mesh", [0.0; 3]), shape),
            );
            let shape = ColliderShape::capsule_y(0.5, 0.4);
            add_static(
                scene,
                [0.0, 5.0, 20.0],
                collider(base("Pole", [0.0; 3]), shape),
            );
        })
        .clients(1)
        .start();
    let brick = share(&mut kit, "brick", at(0.0, 5.0, 0.0));
    kit.run(0.2);
    (kit, brick)
}

fn weightless(scene: &mut Scene) {
    let root = scene.graph.get_root();
    scene.graph[root].as_rigid_body_mut().set_gravity_scale(0.0);
}

/// Each hit's collider and distance.
fn all(peer: &mut Peer, cast: Cast) -> Vec<String> {
    peer.with(None, |ctx| {
        let hits = ctx.cast_all(&cast);
        let first = ctx.cast(&cast).map(|hit| hit.collider);
        assert_eq!(first, hits.first().map(|hit| hit.collider));
        let graph = &*ctx.graph();
        let describe =
            |hit: &fyrox_naia::Hit| format!("{} {:.1}", graph[hit.collider].name(), hit.distance);
        hits.iter().map(describe).collect()
    })
}

fn normals(peer: &mut Peer, cast: Cast) -> Vec<Vector3<f32>> {
    let hits = peer.with(None, |ctx| ctx.cast_all(&cast));
    hits.iter().map(|hit| hit.normal).collect()
}

fn down_the_row() -> Cast {
    Cast::ray(vector(0.0, 5.0, -10.0), Vector3::z(), 50.0)
}

#[test]
fn all_hits_come_nearest_first_with_their_normals() {
    let (mut kit, _) = row();
    for peer in 0..2 {
        let peer = &mut kit[peer];
        let due = ["Collider 9.5", "Wall 14.0", "Mesh 24.0", "Pole 29.6"];
        assert_eq!(all(peer, down_the_row()), due);
        let ball = down_the_row().shape(ColliderShape::ball(0.3));
        let cube = down_the_row().shape(ColliderShape::cuboid(0.3, 0.3, 0.3));
        let due = ["Collider 9.2", "Wall 13.7", "Mesh 23.7", "Pole 29.3"];
        assert_eq!(all(peer, ball.clone()), due);
        assert_eq!(all(peer, cube.clone()), due);
        for cast in [down_the_row(), ball, cube] {
            for normal in normals(peer, cast) {
                assert_near(normal, -Vector3::z(), 0.02);
            }
        }
        let short = Cast::ray(vector(0.0, 5.0, -10.0), Vector3::z(), 13.9);
        assert_eq!(all(peer, short), ["Collider 9.5"]);
    }
}

#[test]
fn a_normal_turns_with_what_was_hit() {
    let (mut kit, brick) = row();
    let turn = UnitQuaternion::new(Vector3::y() * 0.5);
    kit[0].with(brick, |ctx| {
        ctx.teleport(Pose::new(vector(0.0, 5.0, 0.0), turn))
    });
    let normal = normals(&mut kit[0], down_the_row())[0];
    assert_near(normal, turn * -Vector3::z(), 1e-3);
}

#[test]
fn layers_and_ignore_lists_leave_things_out() {
    let (mut kit, brick) = row();
    let scene = kit[0].scene();
    let [wall, mesh] = ["Wall", "Mesh"].map(|name| child(scene, scene.graph.get_root(), name));
    let walls_body = scene.graph[wall].parent();
    let mut first = |cast| kit[0].with(None, |ctx| first_name(ctx, cast));
    assert_eq!(first(down_the_row().ignore(None)), "Collider");
    let past = || down_the_row().ignore(brick);
    assert_eq!(first(past()), "Wall");
    assert_eq!(first(past().layers(2)), "Wall");
    assert_eq!(first(past().layers(!2)), "Mesh");
    assert_eq!(first(past().ignore_node(walls_body)), "Mesh");
    assert_eq!(first(past().ignore_node(wall).ignore_node(mesh)), "Pole");
    assert_eq!(first(down_the_row().layers(0)), "");
}

#[test]
fn an_overlap_finds_what_is_inside_a_turned_shape() {
    let (mut kit, _) = row();
    let peer = &mut kit[0];
    let ball = |z, radius| Cast::overlap(vector(0.0, 5.0, z), ColliderShape::ball(radius));
    assert_eq!(all(peer, ball(2.0, 1.4)), [""; 0]);
    assert_eq!(all(peer, ball(2.0, 1.6)), ["Collider 0.0"]);
    assert_near(normals(peer, ball(2.0, 1.6))[0], Vector3::z(), 1e-3);
    assert_eq!(all(peer, ball(18.0, 2.1)), ["Mesh 0.0", "Pole 0.0"]);
    assert_eq!(all(peer, ball(5.0, 0.1)), ["Wall 0.0"]);
    assert_eq!(all(peer, ball(10.0, 1.0)), [""; 0]);
    let plank = |radians| {
        let pose = Pose::new(
            vector(0.0, 5.0, 2.0),
            UnitQuaternion::new(Vector3::y() * radians),
        );
        Cast::overlap(pose, ColliderShape::cuboid(3.0, 0.1, 0.1))
    };
    assert_eq!(all(peer, plank(0.0)), [""; 0]);
    assert_eq!(all(peer, plank(1.5)), ["Wall 0.0", "Collider 0.0"]);
}

#[test]
fn a_ray_at_the_exact_middle_of_a_capsule_in_the_scenery_hits() {
    let (mut kit, _) = row();
    let mut random = fastrand::Rng::with_seed(1);
    kit[0].with(None, |ctx| {
        for _ in 0..5000 {
            let offset = Vector3::from_fn(|_, _| random.f32() - 0.5).normalize() * 3.0;
            let ray = Cast::ray(vector(0.0, 5.0, 20.0) + offset, -offset, 3.0);
            assert_eq!(first_name(ctx, ray), "Pole");
        }
    });
}

#[test]
fn what_was_spawned_or_teleported_is_met_at_once_among_many() {
    let (mut kit, brick) = row();
    for index in 0..200 {
        spawn(&mut kit, "brick", at(10.0 + 2.0 * index as f32, 5.0, 0.0));
    }
    let at_x = |kit: &mut Kit, x| {
        let ray = Cast::ray(vector(x, 5.0, -10.0), Vector3::z(), 12.0);
        kit[0].with(None, |ctx| ctx.cast(&ray)?.object)
    };
    for index in 0..200 {
        assert!(at_x(&mut kit, 10.0 + 2.0 * index as f32).is_some());
    }
    kit[0].with(brick, |ctx| ctx.teleport(vector(-80.0, 5.0, 0.0)));
    assert_eq!([0.0, -80.0].map(|x| at_x(&mut kit, x)), [None, Some(brick)]);
    kit[0].with(brick, |ctx| ctx.despawn());
    assert_eq!(at_x(&mut kit, -80.0), None);
}

#[test]
fn a_cast_that_makes_no_sense_finds_nothing() {
    let (mut kit, _) = row();
    let origin = vector(0.0, 5.0, -10.0);
    for cast in [
        Cast::ray(origin * f32::NAN, Vector3::z(), 50.0),
        Cast::ray(origin, Vector3::z() * f32::INFINITY, 50.0),
        Cast::ray(origin, Vector3::z(), f32::NAN),
        Cast::ray(origin, Vector3::z(), -50.0),
        down_the_row().shape(ColliderShape::ball(f32::NAN)),
        down_the_row().shape(ColliderShape::trimesh(Vec::new())),
        down_the_row().in_2d(),
    ] {
        assert_eq!(all(&mut kit[0], cast), [""; 0]);
    }
    let endless = Cast::ray(origin, Vector3::z(), f32::INFINITY);
    assert_eq!(all(&mut kit[0], endless).len(), 4);
}

#[test]
fn a_2d_cast_meets_2d_colliders_on_any_layer_of_the_picture() {
    use dim2::collider::{ColliderBuilder, ColliderShape as Flat};
    let mut kit = lab()
        .edit("data/lab.rgs", |scene| {
            add_scenery(scene, "Solid", [-5.0, 5.0, 0.0], false);
            let ramp = Flat::triangle([0.0, -1.0].into(), [2.0, -1.0].into(), [2.0, 1.0].into());
            for (name, x, shape) in [("Box", 5.0, Flat::cuboid(1.0, 1.0)), ("Ramp", 10.0, ramp)] {
                let body = dim2::rigidbody::RigidBodyBuilder::new(base("Flat", [x, 5.0, 7.0]));
                let body = body.with_body_type(RigidBodyType::Static).build_node();
                let body = scene.graph.add_node(body);
                let collider = ColliderBuilder::new(base(name, [0.0; 3])).with_shape(shape);
                add(&mut scene.graph, body, collider.build_node());
            }
        })
        .start();
    spawn(&mut kit, "disc", at(0.0, 5.0, -3.0));
    kit.run(0.1);
    let peer = &mut kit[0];
    let ray = || Cast::ray(vector(-10.0, 5.0, 0.0), Vector3::x(), 50.0);
    assert_eq!(all(peer, ray()), ["Solid 4.0"]);
    let due = ["Collider 9.5", "Box 14.0", "Ramp 21.0"];
    assert_eq!(all(peer, ray().in_2d()), due);
    let slope = vector(-1.0, 1.0, 0.0).normalize();
    let due = [-Vector3::x(), -Vector3::x(), slope];
    for (normal, due) in normals(peer, ray().in_2d()).into_iter().zip(due) {
        assert_near(normal, due, 1e-3);
    }
    let square = ray().in_2d().shape(ColliderShape::cuboid(0.3, 0.3, 9.0));
    assert_eq!(all(peer, square), ["Collider 9.2", "Box 13.7", "Ramp 20.4"]);
    let circle = Cast::overlap(vector(8.0, 4.5, 0.0), ColliderShape::ball(2.3)).in_2d();
    assert_eq!(all(peer, circle), ["Ramp 0.0", "Box 0.0"]);
}
