//! Sensors, bodies and other characters.

use super::*;
use fyrox::scene::{
    collider::{BitMask, Collider, InteractionGroups},
    rigidbody::RigidBody,
};

fn with_crate(course: KitBuilder, control: Control, mass: f32) -> Kit {
    let edit = move |scene: &mut Scene| {
        let shape = ColliderShape::cuboid(0.5, 0.5, 0.5);
        let root = remake(scene, "Crate", control, RigidBodyType::Dynamic, shape);
        root.cast_mut::<RigidBody>().unwrap().set_mass(mass);
    };
    course.edit("data/shot.rgs", edit).start()
}

#[test]
fn it_passes_sensors_and_other_groups_and_the_server_hears_what_it_touches() {
    for control in CONTROLS {
        let scenery = |scene: &mut Scene| {
            add_scenery(scene, "Gate", [0.0, 1.0, 3.0], true);
            add_scenery(scene, "Ghost", [0.0, 1.0, 6.0], false);
            add_scenery(scene, "Wall", [0.0, 1.0, 9.0], false);
            let ghost = child(scene, scene.graph.get_root(), "Ghost");
            let ghost: &mut Collider = scene.graph[ghost].cast_mut().unwrap();
            ghost.set_collision_groups(InteractionGroups::new(BitMask(1), BitMask(0)));
        };
        let mut kit = course(control).edit("data/lab.rgs", scenery).start();
        let id = enter(&mut kit, 1, facing([0.0; 3], 0.0));
        hold(&mut kit, 1, KeyCode::KeyW, 2.5);
        assert_near(
            kit[2].pose(id).position,
            Vector3::new(0.0, SKIN, 7.59),
            0.005,
        );
        let touches = &kit[0].script::<Hero>(id).touches;
        assert_eq!(
            touches[..],
            ["+Collider", "+Gate", "-Gate", "+Wall"],
            "{control:?}"
        );
    }
}

#[test]
fn it_pushes_a_light_crate_out_of_its_sleep_and_not_a_heavy_one() {
    for (mass, pushed) in [(20.0, 4.0..10.0), (500.0, -0.01..0.05)] {
        let mut kit = with_crate(course(PREDICTED), EVERYONE, mass);
        let id = enter(&mut kit, 1, facing([0.0; 3], 0.0));
        let load = share(&mut kit, "shot", at(0.0, 0.5, 2.0));
        kit.run(3.0);
        kit[1].press(KeyCode::KeyW);
        for _ in 0..100 {
            kit.step();
            let gap = kit[0].pose(load).position.z - kit[0].pose(id).position.z;
            assert!(gap > 0.89 && stance(&mut kit, 1, id).grounded, "{gap}");
        }
        kit[1].release(KeyCode::KeyW);
        kit.run(2.0);
        let moved = kit[2].pose(load).position.z - 2.0;
        assert!(pushed.contains(&moved), "{mass} kg moved by {moved}");
    }
}

#[test]
fn a_heavy_body_knocks_it_aside_and_a_light_one_does_not() {
    for (mass, thrown) in [(1.0, 0.0..0.02), (1000.0, 2.0..20.0)] {
        let mut kit = with_crate(course(PREDICTED), SERVER, mass);
        let id = enter(&mut kit, 1, facing([0.0; 3], 0.0));
        let how = at(0.0, 0.5, -3.0).velocity(Vector3::z() * 10.0);
        let load = share(&mut kit, "shot", how);
        kit.run(3.0);
        let [hero, load] = [id, load].map(|id| kit[1].pose(id).position.z);
        assert!(thrown.contains(&hero.abs()) && load < hero, "{hero} {load}");
    }
}

#[test]
fn two_on_one_spot_come_apart_and_then_block_each_other() {
    for control in CONTROLS {
        println!("{control:?}");
        let mut kit = course(control).start();
        let ids = [1, 2].map(|peer| enter(&mut kit, peer, facing([0.0; 3], 0.0)));
        kit.run(1.0);
        let [a, b] = ids.map(|id| kit[0].pose(id).position);
        assert!((0.8..2.0).contains(&(a - b).xz().norm()), "{a} {b}");
        for (id, z) in ids.into_iter().zip([-3.0, 0.0]) {
            kit[0].with(id, |ctx| ctx.teleport(Vector3::new(5.0, 0.0, z)));
        }
        kit.run(1.0);
        hold(&mut kit, 1, KeyCode::KeyW, 0.7);
        let [a, b] = ids.map(|id| kit[0].pose(id).position);
        assert_near(a, Vector3::new(5.0, SKIN, -0.81), 0.03);
        assert_near(b, Vector3::new(5.0, SKIN, 0.0), 0.03);
    }
}
