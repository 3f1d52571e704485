//! An object with a plain root over dynamic bodies is where its first body has taken it.

use crate::lab::*;
use fyrox_naia::{
    Interest,
    prelude::*,
    testkit::{Kit, KitBuilder},
};

const START: Vector3<f32> = Vector3::new(0.0, 0.5, 0.0);

fn cart(lab: KitBuilder) -> (Kit, NetId) {
    let mut kit = lab.conditions(LAG).host().clients(1).start();
    let owner = kit[1].player();
    let id = share(&mut kit, "cart", Spawn::at(START).owner(owner));
    kit.run(1.0);
    (kit, id)
}

fn drive(kit: &mut Kit, seconds: f32) {
    kit[1].press(KeyCode::KeyW);
    kit.run(seconds);
    kit[1].release(KeyCode::KeyW);
    kit.run(3.0);
}

/// The front body and the back one.
fn bodies(kit: &mut Kit, peer: usize, id: NetId) -> [Pose; 2] {
    kit[peer].with(id, |ctx| {
        ["Front", "Back"].map(|name| {
            let root = ctx.root();
            let body = child(ctx.scene(), root, name);
            ctx.node_pose(body)
        })
    })
}

/// On every peer, with both bodies in their places around it.
#[track_caller]
fn assert_cart_at(kit: &mut Kit, id: NetId, expected: Pose) {
    for peer in 0..kit.len() {
        let pose = kit[peer].with(id, |ctx| ctx.pose());
        assert_near(pose.position, expected.position, 0.1);
        assert_near(pose.forward(), expected.forward(), 0.05);
        for (body, x) in bodies(kit, peer, id).into_iter().zip([1.0, -1.0]) {
            let place = expected * Pose::from(Vector3::x() * x);
            assert_near(body.position, place.position, 0.2);
        }
    }
}

#[test]
fn pose_follows_the_first_body() {
    let (mut kit, id) = cart(lab());
    assert_cart_at(&mut kit, id, START.into());
    drive(&mut kit, 4.0);
    let [front, _] = bodies(&mut kit, 0, id);
    assert!(front.position.x > 10.0);
    let expected = front * Pose::from(-Vector3::x());
    kit.join();
    kit.run(1.0);
    assert_cart_at(&mut kit, id, expected);
    for peer in kit.peers() {
        let report = peer.report();
        let listed = report
            .objects
            .iter()
            .find(|object| object.id == id)
            .unwrap();
        assert_near(listed.position.into(), expected.position, 0.1);
        assert_near(peer.pose(id).position, expected.position, 0.1);
    }
}

#[test]
fn velocity_is_the_first_bodys() {
    let (mut kit, id) = cart(lab());
    kit[1].press(KeyCode::KeyW);
    kit.run(2.0);
    for peer in 0..2 {
        assert_near(
            kit[peer].with(id, |ctx| ctx.velocity()),
            Vector3::x() * 5.0,
            0.5,
        );
    }
}

#[test]
fn teleport_takes_every_body_along() {
    let (mut kit, id) = cart(lab());
    drive(&mut kit, 4.0);
    let to = Pose::new(
        Vector3::new(-30.0, 0.5, 8.0),
        UnitQuaternion::new(Vector3::y()),
    );
    kit[0].with(id, |ctx| ctx.teleport(to));
    kit.run(1.0);
    kit.join();
    kit.run(1.0);
    assert_cart_at(&mut kit, id, to);
}

fn assert_flies_along_z(kit: &mut Kit, id: NetId) {
    let before = bodies(kit, 0, id);
    kit.run(0.5);
    for (after, before) in bodies(kit, 0, id).into_iter().zip(before) {
        let travel = after.position.z - before.position.z;
        assert!((travel - 3.0).abs() < 0.4, "{travel}");
    }
}

#[test]
fn set_velocity_moves_every_body() {
    let (mut kit, _) = cart(lab());
    let id = spawn(&mut kit, "cart", at(0.0, 50.0, 20.0));
    kit[0].with(id, |ctx| ctx.set_velocity(Vector3::z() * 6.0));
    assert_flies_along_z(&mut kit, id);
}

#[test]
fn spawn_velocity_moves_every_body() {
    let (mut kit, _) = cart(lab());
    let id = spawn(
        &mut kit,
        "cart",
        at(0.0, 50.0, 20.0).velocity(Vector3::z() * 6.0),
    );
    assert_flies_along_z(&mut kit, id);
}

#[test]
fn load_rides_on_it_and_leaves_at_its_speed() {
    let (mut kit, id) = cart(lab());
    let load = share(&mut kit, "brick", at(0.0, 0.5, 9.0));
    kit[0]
        .with(load, |ctx| ctx.attach(id, "", Vector3::y() * 9.0))
        .unwrap();
    kit[1].press(KeyCode::KeyW);
    kit.run(3.0);
    let [front, _] = bodies(&mut kit, 0, id);
    let (pose, velocity) = kit[0].with(load, |ctx| {
        ctx.detach();
        (ctx.pose(), ctx.velocity())
    });
    assert_near(
        pose.position,
        front.position + Vector3::new(-1.0, 9.0, 0.0),
        0.5,
    );
    assert_near(velocity, Vector3::x() * 5.0, 0.5);
}

#[test]
fn is_carried_whole_and_let_go_where_it_is() {
    let (mut kit, id) = cart(lab());
    drive(&mut kit, 2.0);
    let crane = share(&mut kit, "post", at(-20.0, 10.0, 0.0));
    kit[0]
        .with(id, |ctx| ctx.attach(crane, "", -Vector3::y() * 2.0))
        .unwrap();
    kit.run(2.0);
    assert_cart_at(&mut kit, id, Vector3::new(-20.0, 8.0, 0.0).into());
    kit[0].with(id, |ctx| ctx.detach());
    kit.run(4.0);
    assert_cart_at(&mut kit, id, Vector3::new(-20.0, 0.5, 0.0).into());
}

#[test]
fn interest_is_measured_to_where_it_is() {
    let nearby = identity(|it| (*it.interest, *it.interest_radius) = (Interest::Radius, 10.0));
    let mut kit = lab().edit("data/cart.rgs", nearby).clients(2).start();
    let (owner, viewer) = (kit[1].player(), kit[2].own("thing"));
    let id = spawn(&mut kit, "cart", Spawn::at(START).owner(owner));
    kit[0].with(viewer, |ctx| ctx.teleport(Vector3::x() * 22.0));
    kit.run(1.0);
    assert!(!kit[2].has(id));
    drive(&mut kit, 4.0);
    assert!(kit[2].has(id));
}

#[test]
fn new_host_has_it_where_it_was() {
    let (mut kit, id) = cart(lab());
    drive(&mut kit, 4.0);
    let [front, _] = bodies(&mut kit, 0, id);
    migrate(&mut kit);
    let pose = kit[1].with(id, |ctx| ctx.pose());
    assert_near(pose.position, front.position - Vector3::x(), 0.1);
}
