//! Every kind of ground, as Fyrox's own physics has it.

use super::*;
use fyrox::{
    core::algebra::Matrix4,
    resource::model::{Model, ModelResourceExtension},
    scene::{
        collider::{ConvexPolyhedronShape, GeometrySource},
        mesh::{
            MeshBuilder,
            surface::{SurfaceBuilder, SurfaceData, SurfaceResource},
        },
        terrain::{Terrain, TerrainBuilder},
    },
};

/// Each makes a ground's shape under its body.
type Ground = fn(&mut Scene, Handle<Node>) -> ColliderShape;

fn slab(scene: &mut Scene, body: Handle<Node>) -> GeometrySource {
    let size = Matrix4::new_nonuniform_scaling(&Vector3::new(120.0, 1.0, 120.0));
    let data = SurfaceResource::new_embedded(SurfaceData::make_cube(size));
    let mesh = MeshBuilder::new(base("Mesh", [0.0, 0.3, 0.0]))
        .with_surfaces(vec![SurfaceBuilder::new(data).build()]);
    GeometrySource(add(scene, body, mesh.build_node()))
}

fn hills(scene: &mut Scene, body: Handle<Node>) -> ColliderShape {
    let terrain = TerrainBuilder::new(base("Terrain", [0.0; 3]))
        .with_chunk_size(Vector2::new(40.0, 24.0))
        .with_width_chunks(-1..1)
        .with_length_chunks(0..3)
        .with_height_map_size(Vector2::new(35, 19))
        .with_block_size(Vector2::new(9, 9))
        .with_mask_size(Vector2::new(8, 8));
    let mut node = terrain.build_node();
    let terrain: &mut Terrain = node.cast_mut().unwrap();
    terrain.for_each_height_map_pixel(|height, at| {
        *height = (at.x * 0.2).sin() + 0.5 * (at.y * 0.3).cos();
    });
    ColliderShape::heightfield(GeometrySource(add(scene, body, node)))
}

/// The ground and a placed character, in a group that is moved, tilted, turned and scaled.
fn in_group(ground: Ground, control: Control) -> Kit {
    let level = move |scene: &mut Scene| {
        let group = add_node(scene, "Group", [40.0, 30.0, -25.0]);
        scene.graph[group]
            .local_transform_mut()
            .set_rotation(UnitQuaternion::from_euler_angles(0.05, 2.2, -0.08))
            .set_scale(Vector3::repeat(2.0));
        let body = RigidBodyBuilder::new(base("Land", [0.0; 3]));
        let body = body.with_body_type(RigidBodyType::Static).build_node();
        let body = add(scene, group, body);
        let shape = ground(scene, body);
        add(scene, body, collider("Land", shape));
        let root = &scene.graph[scene.graph.get_root()];
        let prefabs = &root.try_get_script::<NetworkManager>().unwrap().prefabs;
        let is_hero = |prefab: &&fyrox::asset::Resource<Model>| {
            prefab.data_ref().find_node_by_name("Hero").is_some()
        };
        let prefab = prefabs.iter().flatten().find(is_hero).unwrap().clone();
        let hero = prefab.instantiate(scene);
        scene.graph.link_nodes(hero, group);
        scene.graph[hero]
            .local_transform_mut()
            .set_position(Vector3::new(1.0, 1.5, 0.5))
            .set_scale(Vector3::repeat(0.5));
        scene.graph.update_hierarchical_data();
    };
    course(control).edit("data/lab.rgs", level).start()
}

fn walks_evenly_on(ground: Ground) {
    for control in [PREDICTED, OWNER] {
        let mut kit = in_group(ground, control);
        let (id, player) = (kit[0].objects("brick")[0], kit[1].player());
        kit[0].with(id, |ctx| ctx.set_owner(player));
        kit.run(2.0);
        let before = rollbacks(&kit, 1);
        for radians in [0.3, std::f32::consts::PI, -1.9, 1.5] {
            kit[1].with_script(id, |hero: &mut Hero, _| hero.look = Look::new(radians, 0.0));
            kit[1].press(KeyCode::KeyW);
            kit.run(0.4);
            let mut from = kit[1].pose(id).position;
            for _ in 0..60 {
                kit.step();
                let motion = kit[1].pose(id).position - from;
                from += motion;
                let wanted = facing([0.0; 3], radians).forward() * 5.0;
                assert_near(motion.xz().push(0.0) * 60.0, wanted.xz().push(0.0), 0.3);
                assert!((0..3).all(|peer| stance(&mut kit, peer, id).grounded));
            }
            kit[1].release(KeyCode::KeyW);
            kit.run(1.0);
            let pose = kit[1].pose(id);
            kit.run(0.3);
            assert_eq!(kit[1].pose(id), pose);
            assert_near(pose.rotation * Vector3::y(), Vector3::y(), 1e-3);
            // Fyrox's own ray must find the ground where the character does.
            let down = Cast::ray(pose.position + Vector3::y(), -Vector3::y(), 2.0);
            let hit = kit[0].with(id, |ctx| ctx.cast(&down)).unwrap();
            assert!((1.0..1.04).contains(&hit.distance), "{}", hit.distance);
        }
        assert_eq!(rollbacks(&kit, 1), before);
        kit.assert_agree();
    }
}

#[test]
fn on_a_box() {
    walks_evenly_on(|_, _| ColliderShape::cuboid(100.0, 0.5, 100.0));
}

#[test]
fn on_a_triangle_mesh() {
    walks_evenly_on(|scene, body| ColliderShape::trimesh(vec![slab(scene, body)]));
}

#[test]
fn on_a_height_field() {
    walks_evenly_on(hills);
}

#[test]
fn on_a_polyhedron() {
    let ground: Ground = |scene, body| {
        let geometry_source = slab(scene, body);
        ColliderShape::Polyhedron(ConvexPolyhedronShape { geometry_source })
    };
    let mut kit = in_group(ground, SERVER);
    kit.run(2.0);
    let id = kit[0].objects("brick")[0];
    assert!(stance(&mut kit, 1, id).grounded && kit[1].pose(id).position.y > 31.0);
}
