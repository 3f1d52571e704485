use crate::lab::*;
use fyrox::scene::{
    animation::{AnimationPlayer, absm::prelude::*},
    rigidbody::{RigidBody, RigidBodyType},
};
use fyrox_naia::{prelude::*, testkit::Peer};

fn named<'a, T: fyrox::scene::node::NodeTrait>(peer: &'a Peer, name: &str) -> &'a T {
    peer.scene()
        .graph
        .find_by_name_from_root(name)
        .unwrap()
        .1
        .cast()
        .unwrap()
}

#[test]
fn only_the_server_simulates_a_body_and_hears_its_collisions() {
    everywhere(|lab| {
        let mut kit = lab.clients(1).start();
        let lower = share(&mut kit, "brick", at(0.0, 0.5, 0.0));
        let upper = share(&mut kit, "brick", at(0.0, 20.0, 0.0));
        kit.run(0.5);
        assert!(kit[1].with(upper, |ctx| ctx.velocity().y) < -3.0);
        assert_eq!(
            named::<RigidBody>(&kit[1], "Brick").body_type(),
            RigidBodyType::KinematicPositionBased
        );
        kit.run(3.0);
        kit.assert_agree();
        assert!((kit[1].pose(upper).position.y - 1.5).abs() < 0.05);
        assert_eq!(
            heard(&kit[0], lower, "touch")[..2],
            ["touch None".to_owned(), format!("touch Some({upper})")]
        );
        assert_eq!(
            heard(&kit[0], upper, "touch")[0],
            format!("touch Some({lower})")
        );
        assert!(heard(&kit[1], upper, "touch").is_empty());
    });
}

#[test]
fn flat_bodies_move_and_turn() {
    let mut kit = lab().conditions(LAG).clients(1).start();
    let id = share(
        &mut kit,
        "disc",
        at(0.0, 0.0, 0.0)
            .velocity(Vector3::new(2.0, 1.0, 0.0))
            .spin(Vector3::z()),
    );
    kit.run(1.0);
    assert_eq!(
        kit[1].with(id, |ctx| (ctx.velocity(), ctx.spin())),
        (Vector3::new(2.0, 1.0, 0.0), Vector3::z())
    );
    kit[0].with(id, |ctx| {
        ctx.set_velocity(Vector3::zeros());
        ctx.set_spin(Vector3::zeros());
    });
    kit.assert_agree();
    let pose = kit[1].pose(id);
    assert!(
        pose.position.x > 2.0 && (pose.rotation.angle() - pose.position.y).abs() < 0.05,
        "{pose:?}"
    );
}

#[test]
fn animations_and_parameters_arrive() {
    let mut kit = lab().conditions(LAG).clients(1).start();
    let id = share(&mut kit, "dancer", at(0.0, 0.0, 0.0));
    let change = |kit: &mut fyrox_naia::testkit::Kit, enabled: bool| {
        kit[0].with(id, |ctx| {
            let root = ctx.root();
            let [player, machine] =
                ["Player", "Machine"].map(|name| child(ctx.scene(), root, name));
            let player = ctx.graph()[player].cast_mut::<AnimationPlayer>().unwrap();
            player
                .animations_mut()
                .iter_mut()
                .for_each(|animation| _ = animation.set_speed(2.0).set_enabled(enabled));
            let machine = ctx.graph()[machine]
                .cast_mut::<AnimationBlendingStateMachine>()
                .unwrap()
                .machine_mut();
            machine
                .set_parameter("blend", Parameter::Weight(0.75))
                .set_parameter("jump", Parameter::Rule(true));
            machine.layers_mut()[0].set_weight(0.5);
        });
        kit.run(1.0);
    };
    let animation = |peer: &Peer| {
        let animation = named::<AnimationPlayer>(peer, "Player")
            .animations()
            .iter()
            .next()
            .unwrap();
        (
            animation.time_position(),
            animation.speed(),
            animation.is_enabled(),
        )
    };
    change(&mut kit, true);
    for _ in 0..90 {
        let before = animation(&kit[1]).0;
        kit.step();
        let advance = (animation(&kit[1]).0 - before).rem_euclid(1.0);
        assert!(
            (advance * 30.0 - 1.0).abs() < 0.15,
            "it advanced by {advance} s, through its loop"
        );
    }
    change(&mut kit, false);
    let (theirs, ours) = (animation(&kit[0]), animation(&kit[1]));
    assert!(
        (theirs.0 - ours.0).abs() < 0.002 && (ours.1, ours.2) == (2.0, false),
        "{theirs:?} {ours:?}"
    );
    let machine = named::<AnimationBlendingStateMachine>(&kit[1], "Machine").machine();
    assert_eq!(
        machine.parameters().get("blend"),
        Some(&Parameter::Weight(0.75))
    );
    assert_eq!(
        machine.parameters().get("jump"),
        Some(&Parameter::Rule(true))
    );
    assert_eq!(machine.layers()[0].weight(), 0.5);
}
