//! What is set in the editor's inspector is what the games play with.

use crate::table::{for_two, join, tap};
use fyrox::scene::{
    Scene,
    collider::{Collider, ColliderShape},
    rigidbody::RigidBody,
};
use fyrox_naia::{Conditions, prelude::*};
use game::tanks::{Battle, Damage, Shell, Tank, health_left};

fn root(scene: &mut Scene) -> &mut Node {
    let root = scene.graph.get_root();
    &mut scene.graph[root]
}

#[test]
fn a_tank_starts_with_its_health_and_is_repaired_to_it() {
    for full in [30, 250] {
        let mut kit = for_two("tanks", true, Conditions::CLEAN)
            .edit("data/tanks/tank.rgs", move |scene| {
                *root(scene).try_get_script_mut::<Tank>().unwrap().health = full;
            })
            .start();
        kit.run(1.0);
        let tanks = kit[0].objects("tank");
        for (peer, tank) in [(0, 0), (0, 1), (1, 0), (1, 1)] {
            assert_eq!(*kit[peer].script::<Tank>(tanks[tank]).health, full);
        }
        for (tank, amount) in [(tanks[0], full), (tanks[1], full / 5)] {
            kit[0]
                .with(None, |ctx| ctx.send(tank, Damage(amount)))
                .unwrap();
        }
        let late = join(&mut kit);
        assert_eq!(health_left(kit[late].script(tanks[1])), 0.8);
        kit.run(3.0);
        assert_eq!(*kit[late].script::<Tank>(tanks[0]).health, full);

        let level = kit[0].objects("Battle")[0];
        kit[0].with_script(level, |battle: &mut Battle, _| {
            (battle.playing, battle.clock) = (false, Timer::default())
        });
        kit.run(0.5);
        assert_eq!(*kit[late].script::<Tank>(tanks[1]).health, full);
    }
}

#[test]
fn aim_follows_the_shells_gravity_scale() {
    let mut kit = for_two("tanks", true, Conditions::CLEAN)
        .edit("data/tanks/shell.rgs", |scene| {
            let body = root(scene).cast_mut::<RigidBody>().unwrap();
            body.set_gravity_scale(2.0);
        })
        .start();
    let tank = kit[0].own("tank");
    let (gravity, shell) = kit[0].with_script(tank, |tank: &mut Tank, ctx| {
        let shell = ctx.spawn(&tank.shell, Vector3::y() * 500.0).unwrap();
        (Shell::gravity(&tank.shell, ctx), shell)
    });
    kit.run(1.0);
    let speed = kit[0].with(shell, |ctx| -ctx.velocity().y);
    assert!(speed > 15.0 && (speed - gravity).abs() < 0.5, "{speed}");
}

#[test]
fn a_larger_ball_jumps() {
    let mut kit = for_two("bumpers", true, Conditions::CLEAN)
        .edit("data/bumpers/ball.rgs", |scene| {
            let mut nodes = scene.graph.linear_iter_mut();
            let collider = nodes.find_map(|node| node.cast_mut::<Collider>()).unwrap();
            collider.set_shape(ColliderShape::ball(1.0));
        })
        .start();
    kit.run(3.0);
    let ball = kit[0].own("ball");
    let rest = kit[0].pose(ball).position.y;
    tap(&mut kit, 0, KeyCode::Space);
    kit.run(0.3);
    assert!(rest > 0.9 && kit[0].pose(ball).position.y > rest + 0.5);
}
