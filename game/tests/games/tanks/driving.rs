//! Driving and aiming, and where tanks start.

use super::{everywhere, hold, place};
use crate::table::{assert_no_mistakes, for_two, join, on_both};
use fyrox::scene::{Scene, rigidbody::RigidBody};
use fyrox_naia::{Conditions, prelude::*, testkit::Kit};
use game::tanks::{BattleView, ELEVATION, Tank, TankInput};

/// The turret's yaw and the gun's elevation, in radians.
fn aim(kit: &Kit, peer: usize, id: NetId) -> Vector2<f32> {
    let tank = kit[peer].script::<Tank>(id);
    let turn = |node: Handle<Node>| {
        kit[peer].scene().graph[node]
            .local_transform()
            .rotation()
            .scaled_axis()
    };
    Vector2::new(turn(*tank.turret).y, -turn(*tank.gun).x)
}

#[test]
fn everyone_sees_it_drive_and_steer() {
    everywhere(|kit, [_, driver]| {
        place(kit, driver.tank, 0.0, -10.0);
        kit.run(0.7);
        hold(kit, driver, KeyCode::KeyW, 2.0);
        kit.run(0.7);
        hold(kit, driver, KeyCode::KeyA, 1.0);
        kit.run(0.7);
        kit.assert_agree();
        for peer in 0..kit.len() {
            let pose = kit[peer].pose(driver.tank);
            assert!(
                (pose.position - Vector3::new(0.0, 1.0, 10.0)).norm() < 0.6,
                "{pose:?}"
            );
            assert!(
                (pose.rotation.scaled_axis() - Vector3::y() * 1.2).norm() < 0.08,
                "{pose:?}"
            );
        }
    });
}

#[test]
fn everyone_sees_the_turret_and_the_gun_turn() {
    everywhere(|kit, [_, driver]| {
        kit[driver.peer].press(KeyCode::ArrowUp);
        hold(kit, driver, KeyCode::ArrowRight, 2.0);
        kit[driver.peer].release(KeyCode::ArrowUp);
        kit.run(1.0);
        join(kit);
        let on_server = aim(kit, 0, driver.tank);
        assert!((on_server.x + 2.4).abs() < 0.08, "{on_server}");
        assert!((on_server.y - ELEVATION.end()).abs() < 0.005, "{on_server}");
        for peer in 1..kit.len() {
            assert!(
                (aim(kit, peer, driver.tank) - on_server).norm() < 0.01,
                "peer {peer}"
            );
        }
    });
}

#[test]
fn two_predicted_tanks_ram_each_other_and_neither_passes_through() {
    const LENGTH: f32 = 6.0;
    everywhere(|kit, drivers| {
        let [south, north] = drivers.map(|driver| driver.tank);
        place(kit, south, 0.0, -12.0);
        place(kit, north, 0.0, 12.0);
        kit.run(1.0);
        kit[drivers[0].peer].press(KeyCode::KeyW);
        kit[drivers[1].peer].press(KeyCode::KeyS);
        let mut nearest = vec![f32::MAX; kit.len()];
        for _ in 0..180 {
            kit.step();
            for (peer, nearest) in kit.peers().zip(&mut nearest) {
                *nearest = nearest.min(peer.pose(north).position.z - peer.pose(south).position.z);
            }
        }
        assert!((nearest[0] - LENGTH).abs() < 0.4, "{nearest:?}");
        assert!(nearest.iter().all(|gap| *gap > LENGTH / 2.0), "{nearest:?}");
        kit[drivers[0].peer].release(KeyCode::KeyW);
        kit[drivers[1].peer].release(KeyCode::KeyS);
        kit.run(1.0);
        kit.assert_agree();
        assert!(kit[drivers[1].peer].network.stats().rollbacks > 0);
    });
}

#[test]
fn oversized_input_gains_nothing() {
    let mut kit = for_two("tanks", false, Conditions::CLEAN).start();
    let id = kit[1].own("tank");
    let huge = TankInput {
        throttle: 1e30.into(),
        steer: (-1e30).into(),
        turn_turret: 1e30.into(),
        raise_gun: (-1e30).into(),
        ..Default::default()
    };
    let (speed, spin) = kit[0].with_script::<Tank, _>(id, |tank, ctx| {
        (0..60).for_each(|_| tank.tick(&huge, ctx).unwrap());
        (ctx.velocity().xz().norm(), ctx.spin().y)
    });
    assert!((speed - 10.0).abs() < 0.01, "{speed}");
    assert_eq!(spin, -1.2);
    assert!((aim(&kit, 0, id) - Vector2::new(1.2, *ELEVATION.start())).norm() < 0.001);
}

#[test]
fn the_prefab_sets_the_speed() {
    let slow_down = |scene: &mut Scene| {
        let root = scene.graph.get_root();
        assert_eq!(
            scene.graph[root].cast::<RigidBody>().unwrap().mass(),
            30_000.0
        );
        *scene.graph[root]
            .try_get_script_mut::<Tank>()
            .unwrap()
            .speed = 4.0;
    };
    let mut kit = for_two("tanks", false, Conditions::CLEAN)
        .edit("data/tanks/tank.rgs", slow_down)
        .start();
    let id = kit[1].own("tank");
    kit[1].press(KeyCode::KeyW);
    kit.run(1.5);
    assert!((kit[0].with(id, |ctx| ctx.velocity().norm()) - 4.0).abs() < 0.02);
}

#[test]
fn with_no_input_it_stays_exactly_at_rest() {
    on_both("tanks", Conditions::CLEAN, |kit, [_, peer]| {
        let id = kit[peer].own("tank");
        let poses = |kit: &Kit| Vec::from_iter((0..kit.len()).map(|peer| kit[peer].pose(id)));
        let before = poses(kit);
        kit.run(10.0);
        for (before, after) in before.into_iter().zip(poses(kit)) {
            assert!(
                (before.position - after.position).norm() < 1e-5,
                "{before:?} {after:?}"
            );
            assert!(
                (before.forward() - after.forward()).norm() < 1e-5,
                "{before:?} {after:?}"
            );
        }
    });
}

#[test]
fn the_disabled_tank_is_ignored() {
    on_both("tanks", Conditions::CLEAN, |kit, _| {
        for peer in 0..kit.len() {
            let (_, spare) = kit[peer]
                .scene()
                .graph
                .find_by_name_from_root("TankForEditing")
                .unwrap();
            assert!(!spare.is_enabled());
            assert_eq!(spare.global_position().y, 1.0, "it stands on the ground");
            assert_eq!(kit[peer].objects("tank").len(), 2);
        }
    });
}

#[test]
fn two_hundred_tanks_start_clear_of_everything() {
    let mut kit = for_two("tanks", true, Conditions::CLEAN).start();
    let level = kit[0].objects("Battle")[0];
    let starts = kit[0].with_script::<BattleView, _>(level, |view, ctx| {
        let mut spawn = |_| {
            let start = ctx.spawn_point();
            (
                ctx.spawn(
                    &view.computer_tank,
                    Spawn::at(start).owner(ctx.local_player()),
                )
                .unwrap(),
                start.position,
            )
        };
        Vec::from_iter((0..200).map(&mut spawn))
    });
    kit.run(0.3);
    // Physics would have pushed a tank out of anything that it overlapped.
    for (id, start) in starts {
        assert!(
            (kit[0].pose(id).position - start).norm() < 0.01,
            "at {start}"
        );
    }
    assert_no_mistakes(&kit);
}

#[test]
fn a_tank_that_faces_minus_z_drives_forwards_with_no_rollbacks() {
    let link = Conditions::CLEAN.with_latency_ms(150);
    on_both("tanks", link, |kit, [_, driver]| {
        let tank = kit[driver].own("tank");
        let turned = UnitQuaternion::new(Vector3::y() * std::f32::consts::PI);
        let start = Pose::new(Vector3::new(0.0, 1.0, 10.0), turned);
        kit[0].with(tank, |ctx| ctx.teleport(start));
        kit.run(1.0);
        let before = kit[driver].report().stats.rollbacks;
        kit[driver].press(KeyCode::KeyW);
        for _ in 0..90 {
            kit.step();
            assert!(kit[driver].pose(tank).forward().z < -0.999);
        }
        assert!(kit[0].pose(tank).position.z < 0.0);
        assert_eq!(kit[driver].report().stats.rollbacks, before);
    });
}

#[test]
fn the_turret_follows_the_mouse_at_its_own_rate_and_is_not_rolled_back() {
    let mut kit = for_two("tanks", false, Conditions::CLEAN.with_latency_ms(150)).start();
    let id = kit[1].own("tank");
    kit.run(1.0);
    kit[1].control(fyrox_naia::ControlEvent::Motion(Vector2::new(
        -200.0, -40.0,
    )));
    kit.run(0.1);
    assert!((0.05..0.2).contains(&aim(&kit, 1, id).x));
    kit[0].with(id, |ctx| ctx.set_velocity(Vector3::x() * 3.0));
    kit.run(2.0);
    assert!(kit[1].network.stats().rollbacks > 0);
    assert!((aim(&kit, 0, id) - Vector2::new(0.5, 0.1)).norm() < 0.01);
}
