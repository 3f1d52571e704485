//! What a character remembers, through rollbacks, joins and migrations.

use super::*;
use fyrox::scene::collider::Collider;
use fyrox_naia::{Facing, testkit::BAD_LINK};

fn height(kit: &mut Kit, peer: usize, id: NetId) -> f32 {
    kit[peer].with(id, |ctx| {
        let root = ctx.root();
        let graph = ctx.graph();
        let collider = graph[graph[root].children()[0]].cast::<Collider>().unwrap();
        let ColliderShape::Capsule(capsule) = collider.shape() else {
            panic!("a character is a capsule");
        };
        (capsule.end - capsule.begin).norm() + 2.0 * capsule.radius
    })
}

#[test]
fn a_replay_repeats_jumps_crouches_and_steps_exactly() {
    let steps = |scene: &mut Scene| {
        for (x, top) in [(2.0, 0.25), (4.0, 0.5), (-2.0, 0.9)] {
            add_scenery(scene, "Step", [x, top - 1.0, 1.0], false);
        }
    };
    let mut kit = course(PREDICTED).edit("data/lab.rgs", steps).start();
    let id = enter(&mut kit, 1, facing([0.0; 3], 1.4));
    let (before, mut random) = (rollbacks(&kit, 1), fastrand::Rng::with_seed(3));
    use KeyCode::{KeyA, KeyC, KeyD, KeyJ, KeyS, KeyW};
    let mut nudges = 0;
    for turn in 0..120 {
        let key = random.choice([KeyW, KeyS, KeyA, KeyD, KeyJ, KeyJ, KeyC]);
        kit[1].control(fyrox_naia::ControlEvent::Key(key.unwrap(), random.bool()));
        kit.run(0.15);
        // The client's picture of it is spoilt for one tick, so that it must replay.
        if turn % 6 == 0 {
            nudges += 1;
            kit[1].with(id, |ctx| shift(ctx, Vector3::x() * 0.02));
        }
    }
    kit.run(1.0);
    let replays = rollbacks(&kit, 1) - before;
    assert!(
        (nudges * 3 / 4..=nudges + 2).contains(&replays),
        "{replays}"
    );
}

#[test]
fn a_crouch_under_a_roof_reaches_a_late_joiner_and_outlasts_the_host() {
    for control in CONTROLS {
        println!("{control:?}");
        let roof = |scene: &mut Scene| add_scenery(scene, "Roof", [0.0, 2.3, 2.5], false);
        let mut kit = course(control).host().edit("data/lab.rgs", roof).start();
        let id = enter(&mut kit, 2, facing([0.0; 3], 0.0));
        kit[2].press(KeyCode::KeyC);
        hold(&mut kit, 2, KeyCode::KeyW, 1.0);
        kit[2].release(KeyCode::KeyC);
        let late = kit.join();
        kit.run(1.0);
        assert!(stance(&mut kit, late, id).crouching);
        migrate(&mut kit);
        for peer in 1..=late {
            let stance = stance(&mut kit, peer, id);
            assert!(stance.crouching && stance.grounded);
            assert_near(stance.eyes.position, Vector3::new(0.0, 0.96, 2.5), 0.1);
            assert!((height(&mut kit, peer, id) - 1.1).abs() < 1e-4);
        }
        hold(&mut kit, 2, KeyCode::KeyW, 1.0);
        assert!((1..=late).all(|peer| (height(&mut kit, peer, id) - 1.8).abs() < 1e-4));
    }
}

#[test]
fn a_knock_back_from_the_server_throws_it_against_its_will() {
    for control in CONTROLS {
        println!("{control:?}");
        let mut kit = course(control).conditions(BAD_LINK).start();
        let id = enter(&mut kit, 1, facing([0.0; 3], 0.0));
        kit[0].with(id, |ctx| ctx.knock_back(Vector3::new(0.0, 5.0, -6.0), 1.5));
        kit.run_until(2.0, "its player feels it", |kit| {
            stance(kit, 1, id).staggered
        });
        kit[1].press(KeyCode::KeyW);
        kit.run_until(3.0, "it recovers", |kit| !stance(kit, 1, id).staggered);
        // A second in the air, and a skid of 1.5 m.
        assert_near(kit[1].pose(id).position, Vector3::z() * -7.5, 0.4);
        kit[1].release(KeyCode::KeyW);
        kit.assert_agree();
    }
}

#[test]
fn one_with_no_script_keeps_the_velocity_of_its_spawn_and_lands() {
    let bare = |scene: &mut Scene| {
        let root = scene.graph.get_root();
        scene.graph[root].remove_script(3);
    };
    let mut kit = course(SERVER).edit("data/brick.rgs", bare).start();
    let id = share(&mut kit, "brick", at(0.0, 4.9, 0.0).velocity(Vector3::x()));
    kit.run(2.0);
    assert_near(kit[1].pose(id).position, Vector3::new(1.0, SKIN, 0.0), 0.03);
}

#[test]
fn it_can_face_where_it_goes() {
    let turning = root(|character: &mut Character| *character.facing = Facing::Movement);
    let mut kit = course(PREDICTED).edit("data/brick.rgs", turning).start();
    let id = enter(&mut kit, 1, facing([0.0; 3], 0.0));
    hold(&mut kit, 1, KeyCode::KeyD, 1.0);
    assert_near(kit[2].pose(id).position, Vector3::x() * -5.0, 0.1);
    assert_near(kit[2].pose(id).forward(), -Vector3::x(), 0.01);
}

#[test]
fn it_is_carried_in_a_seat_and_leaves_it_at_speed() {
    for control in [PREDICTED, OWNER] {
        let mut kit = course(control).start();
        let id = enter(&mut kit, 1, facing([0.0; 3], 0.0));
        let seat = share(
            &mut kit,
            "disc",
            at(0.0, 3.0, 0.0).velocity(Vector3::x() * 9.0),
        );
        kit[0].with(id, |ctx| ctx.attach(seat, "", Vector3::y()).unwrap());
        kit.run(1.0);
        assert!(!stance(&mut kit, 2, id).grounded);
        let from = kit[0].pose(id).position;
        kit[0].with(id, |ctx| ctx.detach());
        kit.run(2.5);
        let flown = kit[2].pose(id).position - from;
        assert_near(flown, Vector3::new(8.9, -4.0, 0.0), 0.4);
    }
}
