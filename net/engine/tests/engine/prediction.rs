use crate::lab::*;
use fyrox_naia::{
    Conditions, Prediction,
    prelude::*,
    testkit::{Kit, KitBuilder},
};

fn predicted(lab: KitBuilder, prefab: &str, prediction: Prediction) -> KitBuilder {
    lab.edit(
        &format!("data/{prefab}.rgs"),
        identity(move |identity| *identity.prediction = prediction),
    )
}

/// A settled brick that the first client predicts.
fn driving(lab: KitBuilder) -> (Kit, NetId) {
    let mut kit = predicted(lab, "brick", Prediction::Controller)
        .clients(2)
        .start();
    let (owner, thing) = (kit[1].player(), kit[1].own("thing"));
    kit[0].with(thing, |ctx| ctx.despawn());
    let id = share(&mut kit, "brick", at(0.0, 0.5, 0.0).owner(owner));
    kit.run(3.0);
    (kit, id)
}

fn rollbacks(kit: &Kit) -> u64 {
    kit[1].network.stats().rollbacks
}

#[test]
fn input_acts_at_once_and_ends_where_the_server_does() {
    everywhere(|lab| {
        let (mut kit, id) = driving(lab);
        kit[1].press(KeyCode::KeyW);
        let xs = xs(&mut kit, 1, id, 120);
        assert!(
            xs[2] > 0.05 && steps(&xs[2..]).iter().all(|step| *step > 0.05),
            "{xs:?}"
        );
        kit[1].release(KeyCode::KeyW);
        kit.assert_agree();
    });
}

#[test]
fn body_at_rest_is_never_rolled_back() {
    let (mut kit, _) = driving(lab().conditions(LAG));
    let before = rollbacks(&kit);
    kit.run(20.0);
    assert_eq!(rollbacks(&kit), before);
}

#[test]
fn correction_moves_the_body_at_once_and_the_picture_smoothly() {
    let (mut kit, id) = driving(lab().conditions(LAG));
    kit[1].network.diagnostics.log_mispredictions = true;
    kit[1].network.take_events();
    kit[0].with(id, |ctx| shift(ctx, Vector3::x() * 2.0));
    kit.run_until(1.0, "a rollback", |kit| {
        kit[1].network.stats().last_correction_m > 1.9
    });
    let body = kit[1]
        .scene()
        .graph
        .find_by_name_from_root("Brick")
        .unwrap()
        .1
        .global_position()
        .x;
    assert!((body - 2.0).abs() < 0.01 && kit[1].pose(id).position.x < 0.5);
    let xs = xs(&mut kit, 1, id, 60);
    assert!(
        steps(&xs).iter().all(|step| (-0.001..0.35).contains(step)) && (xs[59] - 2.0).abs() < 0.01,
        "{xs:?}"
    );
    let log = kit[1].network.take_events().join("\n");
    assert!(
        log.contains(&format!("brick {id}: Brick's pose: predicted ["))
            && log.contains("server [2.0"),
        "{log}"
    );
}

#[test]
fn rollback_between_a_shot_and_its_confirmation_gives_one_shell_and_one_sound() {
    everywhere(|lab| {
        let (mut kit, id) = driving(lab);
        let before = rollbacks(&kit);
        kit[0].with(id, |ctx| shift(ctx, Vector3::z() * 0.1));
        kit[1].press(KeyCode::Space);
        kit.run_until(0.05, "the shot appears", |kit| {
            kit[1].objects("shot").len() == 1
        });
        kit[1].release(KeyCode::Space);
        assert_eq!(kit[1].network.stats().effects, 1);
        let place = |_| {
            kit.step();
            let shots = kit[1].objects("shot");
            assert_eq!(shots.len(), 1);
            kit[1].pose(shots[0]).position.x
        };
        let steps = steps(&(0..120).map(place).collect::<Vec<_>>());
        assert!(
            steps.iter().all(|step| (step * 3.0 - 1.0).abs() < 0.25),
            "{steps:?}"
        );
        assert!(rollbacks(&kit) > before && kit[1].objects("shot") == kit[0].objects("shot"));
        assert_eq!(
            kit[1].script::<Probe>(id).shots,
            1,
            "unobserved fields are restored"
        );
        for peer in kit.peers() {
            assert_eq!(
                peer.network.stats().effects,
                u64::from(peer.network.local_player().is_some())
            );
        }
        kit.assert_agree();
    });
}

#[test]
fn refused_shot_vanishes() {
    let (mut kit, id) = driving(lab().conditions(LAG));
    kit[0].with_script(id, |probe: &mut Probe, _| *probe.shot = None);
    kit[1].press(KeyCode::Space);
    kit.run_until(0.05, "the shot appears", |kit| {
        kit[1].objects("shot").len() == 1
    });
    kit[1].release(KeyCode::Space);
    kit.run_until(1.0, "it vanishes", |kit| kit[1].objects("shot").is_empty());
    assert!(
        kit[1]
            .scene()
            .graph
            .find_by_name_from_root("Shot")
            .is_none()
    );
}

#[test]
fn servers_change_to_a_predicted_field_is_heard_once() {
    everywhere(|lab| {
        let (mut kit, id) = driving(lab);
        kit[1].press(KeyCode::KeyW);
        for _ in 0..10 {
            kit[0].with_script(id, |probe: &mut Probe, _| *probe.number += 1);
            kit.run(0.7);
        }
        kit.assert_agree_on_fields();
        assert_eq!(heard(&kit[1], id, "change"), heard(&kit[0], id, "change"));
    });
}

#[test]
fn prediction_follows_control() {
    everywhere(|lab| {
        let (mut kit, id) = driving(lab);
        let next = kit[2].player();
        kit[0].with(id, |ctx| ctx.set_controller(Controller::Player(next)));
        kit.run(2.0);
        kit[1].press(KeyCode::KeyS);
        kit[2].press(KeyCode::KeyW);
        assert!(xs(&mut kit, 2, id, 3)[2] > 0.05 && kit[1].pose(id).position.x.abs() < 0.01);
        kit.run(1.0);
        kit[1].release(KeyCode::KeyS);
        kit[2].release(KeyCode::KeyW);
        kit.assert_agree();
    });
}

#[test]
fn pushed_body_that_everyone_predicts_moves_at_once() {
    let mut kit = predicted(lab(), "brick", Prediction::Everyone)
        .conditions(LAG)
        .clients(2)
        .start();
    let owner = kit[1].player();
    share(&mut kit, "brick", at(0.0, 0.5, 0.0).owner(owner));
    let load = share(&mut kit, "brick", at(1.05, 0.5, 0.0));
    kit.run(2.0);
    kit[1].press(KeyCode::KeyW);
    kit.run(0.08);
    assert!(kit[1].pose(load).position.x > 1.1 && kit[0].pose(load).position.x < 1.06);
    kit.run(1.0);
    kit[1].release(KeyCode::KeyW);
    kit.assert_agree();
}

#[test]
fn jointed_cart_keeps_its_anchors_through_rollbacks() {
    everywhere(|lab| {
        let mut kit = predicted(lab, "cart", Prediction::Controller)
            .clients(1)
            .start();
        let owner = kit[1].player();
        let id = share(&mut kit, "cart", at(0.0, 0.5, 0.0).owner(owner));
        let parts = |ctx: &mut NetContext| {
            let root = ctx.root();
            ["Front", "Back"].map(|name| child(ctx.scene(), root, name))
        };
        kit[1].press(KeyCode::KeyW);
        for push in 0..30 {
            kit[0].with(id, |ctx| {
                let back = parts(ctx)[1];
                ctx.graph()[back]
                    .as_rigid_body_mut()
                    .set_lin_vel_z([3.0, -3.0][push % 2]);
            });
            kit.run(0.3);
        }
        kit[1].release(KeyCode::KeyW);
        kit.run(3.0);
        let before = rollbacks(&kit);
        kit.run(2.0);
        assert!(
            before >= 20 && rollbacks(&kit) == before,
            "{before} rollbacks, then {}",
            rollbacks(&kit)
        );
        let gap = kit[1].with(id, |ctx| {
            let [front, back] = parts(ctx).map(|part| ctx.node_pose(part));
            ((front * Pose::from(-Vector3::x())).position
                - (back * Pose::from(Vector3::x())).position)
                .norm()
        });
        assert!(gap < 0.01, "the hitch is {gap} m open");
        kit.assert_agree();
    });
}

#[test]
fn round_trip_can_jump_from_30_to_300_ms_and_back() {
    let link = |ms| Conditions::CLEAN.with_latency_ms(ms);
    let (mut kit, id) = driving(lab().conditions(link(30)));
    kit[1].press(KeyCode::KeyW);
    for ms in [300, 30] {
        kit[1].set_conditions(link(ms));
        kit.run(8.0);
        let (missed, before) = (kit[0].network.stats().inputs_missed, rollbacks(&kit));
        let steps = steps(&xs(&mut kit, 1, id, 120));
        assert!(
            steps.iter().all(|step| (0.07..0.095).contains(step)),
            "{ms} ms: {steps:?}"
        );
        assert_eq!(
            (kit[0].network.stats().inputs_missed, rollbacks(&kit)),
            (missed, before),
            "{ms} ms"
        );
        let lead = kit[1].report().tick.since(kit[0].report().tick);
        assert!(
            lead <= ms as i64 * 60 / 2000 + 4,
            "{lead} ticks ahead at {ms} ms"
        );
    }
}

#[test]
fn stall_does_not_spiral() {
    let (mut kit, _) = driving(lab().conditions(LAG));
    kit[1].press(KeyCode::KeyW);
    kit.run(1.0);
    kit[1].freeze(true);
    kit.run(5.0);
    kit[1].freeze(false);
    for _ in 0..120 {
        let before = kit[1].network.stats();
        kit.step();
        let after = kit[1].network.stats();
        assert!(
            after.replayed_ticks - before.replayed_ticks
                <= 40 * (after.rollbacks - before.rollbacks)
        );
    }
    kit[1].release(KeyCode::KeyW);
    kit.assert_agree();
}
