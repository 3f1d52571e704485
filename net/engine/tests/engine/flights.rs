//! A body in free flight is sent as its start alone.

use crate::lab::*;
use fyrox::scene::{
    Scene,
    rigidbody::{RigidBody, RigidBodyType},
};
use fyrox_naia::{Conditions, ObservedRigidBody, Smoothing, prelude::*, testkit::Kit};

fn extrapolated(scene: &mut Scene) {
    root(|body: &mut ObservedRigidBody| *body.smoothing = Smoothing::Extrapolate)(scene);
}

#[test]
fn it_costs_no_state_and_is_seen_where_physics_has_it() {
    for (name, tick_rate) in [("brick", 60), ("brick", 25), ("disc", 60)] {
        let lab = lab().edit(&format!("data/{name}.rgs"), extrapolated);
        let lab = lab.edit("data/lab.rgs", move |scene| {
            let mut nodes = scene.graph.linear_iter_mut();
            let manager =
                nodes.find_map(|it| it.try_get_script_mut::<fyrox_naia::NetworkManager>());
            *manager.unwrap().tick_rate = tick_rate;
        });
        let mut kit = lab.conditions(LAG).clients(1).start();
        let velocity = Vector3::new(7.123, 9.876, 0.0);
        let id = share(&mut kit, name, at(-9.0, 20.0, 0.0).velocity(velocity));
        kit.run(1.0);
        let bytes = kit[1].network.stats().bytes_by_prefab[name];
        assert_eq!(bytes, 0, "{name} at {tick_rate}");
        let (seen, mut nearest) = (kit[1].pose(id).position, f32::MAX);
        let mut before = kit[0].pose(id).position;
        for _ in 0..30 {
            kit.step();
            let after = kit[0].pose(id).position;
            if (before.x..after.x).contains(&seen.x) {
                let passed = before.lerp(&after, (seen.x - before.x) / (after.x - before.x));
                nearest = (passed - seen).norm();
            }
            before = after;
        }
        assert!(nearest < 0.02, "{name} at {tick_rate}: {nearest} m");
    }
}

#[test]
fn a_stop_a_push_and_a_landing_are_seen() {
    everywhere(|lab| {
        let mut kit = lab.edit("data/brick.rgs", extrapolated).clients(1).start();
        let id = share(&mut kit, "brick", at(5.0, 12.0, 5.0).velocity(Vector3::x()));
        let set_fall = |kit: &mut Kit, gravity_scale: f32, velocity: Vector3<f32>| {
            kit[0].with(id, |ctx| {
                let root = ctx.root();
                let body = ctx.graph()[root].cast_mut::<RigidBody>().unwrap();
                body.set_gravity_scale(gravity_scale);
                ctx.set_velocity(velocity);
            });
        };
        for (gravity_scale, velocity) in [(0.0, Vector3::zeros()), (1.0, -Vector3::z())] {
            set_fall(&mut kit, gravity_scale, velocity);
            kit.run(5.0);
            assert_near(kit[1].pose(id).position, kit[0].pose(id).position, 0.003);
        }
        assert!(kit[1].pose(id).position.y < 1.0);
    });
}

/// Throws a brick at 20 m/s, and edits its body on the server once everyone has it.
fn throw_and_edit(kit: &mut Kit, edit: fn(&mut RigidBody)) -> NetId {
    let id = share(
        kit,
        "brick",
        at(5.0, 50.0, 5.0).velocity(Vector3::x() * 20.0),
    );
    kit[0].with(id, |ctx| {
        let root = ctx.root();
        edit(ctx.graph()[root].cast_mut().unwrap());
    });
    id
}

#[test]
fn a_body_that_sticks_is_not_carried_on_by_its_last_velocity() {
    let sticks: [fn(&mut RigidBody); 3] = [
        |body| _ = body.set_body_type(RigidBodyType::Static),
        |body| _ = body.set_body_type(RigidBodyType::KinematicPositionBased),
        |body| _ = body.set_enabled(false),
    ];
    for (index, stick) in sticks.into_iter().enumerate() {
        println!("way {index}");
        let lab = lab().edit("data/brick.rgs", extrapolated);
        let mut kit = lab.conditions(LAG).clients(1).start();
        let id = throw_and_edit(&mut kit, stick);
        kit.run(2.0);
        assert_near(kit[1].pose(id).position, kit[0].pose(id).position, 0.003);
    }
}

#[test]
fn a_static_body_keeps_its_velocity_for_later_through_a_migration() {
    let lab = lab().edit("data/brick.rgs", extrapolated);
    let mut kit = lab.host().clients(2).start();
    let id = throw_and_edit(&mut kit, |body| {
        _ = body.set_body_type(RigidBodyType::Static)
    });
    migrate(&mut kit);
    assert_eq!(kit[1].with(id, |ctx| ctx.velocity().x.round()), 20.0);
    assert_near(kit[2].pose(id).position, kit[1].pose(id).position, 0.003);
}

#[test]
fn a_new_host_carries_the_flight_on() {
    let lab = lab().edit("data/brick.rgs", extrapolated).host();
    let mut kit = lab
        .conditions(Conditions::CLEAN.with_latency_ms(40))
        .clients(2)
        .start();
    let id = share(
        &mut kit,
        "brick",
        at(0.0, 900.0, 50.0).velocity(Vector3::x() * 3.0),
    );
    let (tick, x) = (kit[0].report().tick, kit[0].pose(id).position.x);
    migrate(&mut kit);
    let seconds = kit[1].report().tick.since(tick) as f32 / 60.0;
    let off = kit[1].pose(id).position.x - x - 3.0 * seconds;
    assert!(off.abs() < 0.1, "{off} m");
    assert_near(kit[2].pose(id).position, kit[1].pose(id).position, 6.0);
}
