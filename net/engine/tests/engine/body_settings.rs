//! A body's type and a collider's sensor flag stay as a script has set them.

use crate::lab::*;
use fyrox::scene::{
    collider::Collider,
    rigidbody::{RigidBody, RigidBodyType},
};
use fyrox_naia::{Authority, prelude::*, testkit::Kit};

fn parts<'a>(ctx: &'a mut NetContext) -> (&'a mut RigidBody, &'a mut Collider) {
    let root = ctx.root();
    let collider = child(ctx.scene(), root, "Collider");
    let (body, collider) = ctx.graph().get_two_mut((root, collider));
    (body.cast_mut().unwrap(), collider.cast_mut().unwrap())
}

/// Makes a brick a kinematic sensor on the host, and checks it on the server after `event`.
fn survive(authority: Authority, event: impl Fn(&mut Kit, NetId)) {
    let mut kit = lab()
        .edit(
            "data/brick.rgs",
            identity(move |it| *it.authority = authority),
        )
        .conditions(LAG)
        .host()
        .clients(2)
        .start();
    let id = share(&mut kit, "brick", at(0.0, 5.0, 0.0));
    kit[0].with(id, |ctx| {
        let (body, collider) = parts(ctx);
        body.set_body_type(RigidBodyType::KinematicVelocityBased);
        body.set_lin_vel(Vector3::zeros());
        collider.set_is_sensor(true);
    });
    kit.run(0.5);
    event(&mut kit, id);
    kit.run(1.0);
    let server = kit.server().unwrap();
    let settings = kit[server].with(id, |ctx| {
        let (body, collider) = parts(ctx);
        (body.body_type(), collider.is_sensor())
    });
    assert_eq!(settings, (RigidBodyType::KinematicVelocityBased, true));
}

#[test]
fn through_a_new_owner() {
    survive(Authority::Server, |kit, id| {
        let player = kit[1].player();
        kit[0].with(id, |ctx| ctx.set_owner(player));
    });
}

#[test]
fn through_a_new_controller() {
    survive(Authority::Server, |kit, id| {
        kit[0].with(id, |ctx| ctx.set_controller(Controller::Bot));
    });
}

#[test]
fn through_an_owners_authority() {
    survive(Authority::Owner, |kit, id| {
        for owner in [Some(kit[1].player()), None] {
            kit[0].with(id, |ctx| ctx.set_owner(owner));
            kit.run(1.0);
        }
    });
}

#[test]
fn through_a_ride() {
    survive(Authority::Server, |kit, id| {
        let carrier = share(kit, "post", at(0.0, 9.0, 0.0));
        kit[0]
            .with(id, |ctx| ctx.attach(carrier, "", Pose::default()))
            .unwrap();
        kit.run(0.5);
        kit[0].with(id, |ctx| ctx.detach());
    });
}

#[test]
fn through_a_migration() {
    survive(Authority::Server, |kit, _| migrate(kit));
}
