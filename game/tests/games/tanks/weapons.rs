//! Shells, the machine gun, and what they do to tanks and asteroids.

use super::{battle, damage, everywhere, health, hold, line_up, place, points};
use crate::table::{for_two, tap};
use fyrox_naia::{Conditions, prelude::*, testkit::BAD_LINK};
use game::tanks::Battle;

#[test]
fn a_shell_belongs_to_its_shooter_and_hits_once() {
    everywhere(|kit, [target, shooter]| {
        line_up(kit, shooter, target);
        tap(kit, shooter.peer, KeyCode::Space);
        kit.step();
        assert_eq!(kit[shooter.peer].objects("shell").len(), 1, "predicted");
        kit.run_until(1.0, "the server's shell", |kit| {
            !kit[0].objects("shell").is_empty()
        });
        let shell = kit[0].objects("shell")[0];
        assert_eq!(
            kit[0].with(shell, |ctx| ctx.owner()),
            Some(kit[shooter.peer].player())
        );
        kit.run(1.5);
        for peer in 0..kit.len() {
            assert_eq!(
                [target, shooter].map(|driver| health(kit, peer, driver.tank)),
                [65, 100]
            );
            assert_eq!(kit[peer].objects("shell"), []);
        }
    });
}

#[test]
fn three_shells_destroy_a_tank_and_score_once() {
    everywhere(|kit, [target, shooter]| {
        line_up(kit, shooter, target);
        hold(kit, shooter, KeyCode::Space, 2.8);
        assert_eq!(health(kit, 0, target.tank), 30, "the cannon must reload");
        hold(kit, shooter, KeyCode::Space, 2.2);
        kit.run(0.7);
        for peer in 0..kit.len() {
            assert_eq!(health(kit, peer, target.tank), 0);
            assert_eq!(
                [target, shooter].map(|driver| points(kit, peer, driver)),
                [0, 3]
            );
        }
    });
}

#[test]
fn a_wreck_does_nothing_then_respawns_in_the_clear() {
    everywhere(|kit, drivers| {
        line_up(kit, drivers[0], drivers[1]);
        drivers
            .iter()
            .for_each(|driver| damage(kit, driver.tank, 500, None));
        kit[drivers[1].peer].press(KeyCode::Space);
        hold(kit, drivers[1], KeyCode::KeyW, 2.0);
        kit[drivers[1].peer].release(KeyCode::Space);
        assert_eq!(kit[0].objects("shell"), []);
        assert!((kit[0].pose(drivers[1].tank).position.z - 12.0).abs() < 0.01);

        kit.run_until(1.5, "the respawn", |kit| {
            health(kit, 0, drivers[1].tank) == 100
        });
        let starts = drivers.map(|driver| kit[0].pose(driver.tank).position);
        assert!(
            (starts[0] - starts[1]).norm() > 30.0,
            "both respawned in one tick, at {starts:?}"
        );
        kit.run(1.0);
        for peer in 0..kit.len() {
            for (driver, start) in drivers.iter().zip(starts) {
                assert_eq!(health(kit, peer, driver.tank), 100);
                assert!((kit[peer].pose(driver.tank).position - start).norm() < 0.01);
                assert!((start.y - 1.0).abs() < 0.01 && (start.xz().norm() - 50.0).abs() < 0.1);
            }
        }
    });
}

#[test]
fn cover_stops_both_weapons() {
    everywhere(|kit, [target, shooter]| {
        let (_, tower) = kit[0]
            .scene()
            .graph
            .find_by_name_from_root("Tower")
            .unwrap();
        let at = tower.global_position();
        place(kit, shooter.tank, at.x, at.z - 9.0);
        place(kit, target.tank, at.x, at.z + 7.0);
        kit.run(1.0);
        kit[shooter.peer].press(KeyCode::KeyF);
        hold(kit, shooter, KeyCode::Space, 1.0);
        assert_eq!(health(kit, 0, target.tank), 100);
        assert_eq!(kit[0].objects("shell"), []);
    });
}

#[test]
fn the_machine_gun_hits_what_the_shooter_saw() {
    let mut kit = for_two("tanks", false, BAD_LINK).start();
    let (shooter, target) = (kit[1].own("tank"), kit[2].own("tank"));
    place(&mut kit, shooter, 0.0, -12.0);
    let crossing = Pose::new(
        Vector3::new(-15.0, 1.0, 5.0),
        UnitQuaternion::new(Vector3::y() * 90f32.to_radians()),
    );
    kit[0].with(target, |ctx| ctx.teleport(crossing));
    kit.run(1.5);
    kit[2].press(KeyCode::KeyW);
    kit.run_until(4.0, "the turret in the sight", |kit| {
        kit[1].pose(target).position.x > -0.3
    });
    assert!(
        kit[0].pose(target).position.x > 0.5,
        "on the server it is already on its way out"
    );
    tap(&mut kit, 1, KeyCode::KeyF);
    kit.run(1.0);
    assert_eq!(health(&kit, 0, target), 98);
}

#[test]
fn an_asteroid_can_be_shot_for_a_point() {
    everywhere(|kit, [_, shooter]| {
        place(kit, shooter.tank, 0.0, -12.0);
        let level = kit[0].objects("Battle")[0];
        kit[0].with_script::<Battle, _>(level, |battle, ctx| {
            ctx.spawn(&battle.asteroid, Vector3::new(0.0, 1.7, 8.0))
                .unwrap();
        });
        kit.run(1.0);
        assert!((0..kit.len()).all(|peer| kit[peer].objects("asteroid").len() == 1));
        tap(kit, shooter.peer, KeyCode::Space);
        kit.run(1.5);
        for peer in 0..kit.len() {
            assert_eq!(kit[peer].objects("asteroid"), []);
            assert_eq!(points(kit, peer, shooter), 1);
        }
    });
}

#[test]
fn an_asteroid_tumbles_down_then_crumbles() {
    let mut kit = for_two("tanks", false, Conditions::CLEAN).start();
    kit.run_until(21.0, "an asteroid", |kit| {
        !kit[1].objects("asteroid").is_empty()
    });
    let id = kit[1].objects("asteroid")[0];
    let first = kit[1].pose(id);
    assert!(first.position.y > 30.0);
    assert_eq!(kit[1].with(id, |ctx| ctx.owner()), None);
    kit.run(1.0);
    assert!(kit[1].pose(id).rotation.angle_to(&first.rotation) > 0.2);
    kit.run(14.0);
    assert!(
        (kit[1].pose(id).position.y - 1.7).abs() < 0.05,
        "{:?}",
        kit[1].pose(id)
    );
    kit.run_until(16.0, "its end", |kit| !kit[1].has(id));
    assert!(battle(&kit, 1).scores.iter().all(|score| score.points == 0));
}
