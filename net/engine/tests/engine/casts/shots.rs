//! A shot that is on target on the shooter's screen counts, and one that is not does not.

use super::*;
use fyrox_naia::{Conditions, NetworkManager, Prediction, Smoothing};

fn predicted(prediction: Prediction) -> impl FnOnce(&mut Scene) {
    identity(move |it| *it.prediction = prediction)
}

/// The last peer's soldier, and another 10 m away that belongs to nobody.
fn duel(builder: KitBuilder) -> (Kit, NetId, NetId) {
    let mut kit = builder.start();
    let player = kit[kit.len() - 1].player();
    let facing = UnitQuaternion::new(Vector3::y() * 3.0);
    let start = Spawn::at(Pose::new(vector(0.0, 5.0, -10.0), facing));
    let shooter = share(&mut kit, SOLDIER, start.owner(player));
    let target = share(&mut kit, SOLDIER, at(0.0, 5.0, 0.0));
    kit.run(2.0);
    (kit, shooter, target)
}

/// The last peer fires at a point of its picture, and the server says what was hit.
fn fire(kit: &mut Kit, shooter: NetId, at: Vector3<f32>) -> String {
    let peer = kit.len() - 1;
    let eye = kit[peer].pose(shooter) * Pose::from(EYE);
    let seat = kit[0].with(shooter, |ctx| ctx.carrier());
    let aim = seat.map_or(Default::default(), |_| eye.rotation).inverse() * (at - eye.position);
    kit[0].with_script(shooter, |it: &mut Soldier, _| it.hits.clear());
    kit[peer].with_script(shooter, |it: &mut Soldier, _| it.aim = Some(aim.into()));
    kit[peer].press(KeyCode::KeyF);
    kit[peer].release(KeyCode::KeyF);
    kit.run_until(2.0, "the server has the shot", |kit| {
        !kit[0].script::<Soldier>(shooter).hits.is_empty()
    });
    kit[0].script::<Soldier>(shooter).hits[0].clone()
}

/// Fires `margin` metres inside and outside each edge of the head. Between the shots, `stir` is
/// given 1 and -1 in turn.
#[track_caller]
fn assert_fair(
    (kit, shooter, target): &mut (Kit, NetId, NetId),
    margin: f32,
    stir: impl Fn(&mut Kit, f32),
) {
    let peer = kit.len() - 1;
    let mut verdicts = Vec::new();
    for shot in 0..8 {
        stir(kit, [1.0, -1.0][shot % 2]);
        for _ in 0..15 + 7 * shot {
            kit.step_by(std::time::Duration::from_millis(7));
        }
        let head = drawn(&kit[peer], *target, "Head");
        let eye = kit[peer].pose(*shooter).position;
        let side = (head - eye).cross(&Vector3::y()).normalize() * [1.0, -1.0][shot / 2 % 2];
        let off = HEAD_RADIUS + [-margin, margin][shot / 4];
        verdicts.push(fire(kit, *shooter, head + side * off));
    }
    assert_eq!(verdicts, ["Head", "Head", "Head", "Head", "", "", "", ""]);
}

fn strafe(target: NetId) -> impl Fn(&mut Kit, f32) {
    move |kit, side| kit[0].with(target, |ctx| ctx.set_velocity(Vector3::x() * side * 5.0))
}

fn walk(kit: &mut Kit, shooter: NetId, speed: f32) {
    let peer = kit.len() - 1;
    kit[peer].with_script(shooter, |it: &mut Soldier, _| it.walk = speed);
}

#[test]
fn a_strafing_shooter_hits_a_strafing_head_however_that_is_shown() {
    for (prediction, smoothing) in [
        (Prediction::Controller, Smoothing::Interpolate),
        (Prediction::Controller, Smoothing::Extrapolate),
        (Prediction::Everyone, Smoothing::Interpolate),
    ] {
        println!("{prediction:?}, {smoothing:?}");
        let builder = range(move |scene| {
            predicted(prediction)(scene);
            root(|body: &mut ObservedRigidBody| *body.smoothing = smoothing)(scene);
        });
        let mut duel = duel(builder.clients(1).conditions(LAG.with_jitter_ms(20)));
        let (shooter, target) = (duel.1, duel.2);
        assert_fair(&mut duel, 0.002, |kit, side| {
            strafe(target)(kit, side);
            walk(kit, shooter, side * -4.0);
        });
    }
}

#[test]
fn a_shooter_who_predicts_nothing_is_judged_by_time_alone() {
    for host in [false, true] {
        let builder = range(|_| {}).conditions(LAG);
        let mut duel = duel(if host {
            builder.host()
        } else {
            builder.clients(1)
        });
        let (shooter, target) = (duel.1, duel.2);
        strafe(target)(&mut duel.0, 0.6);
        walk(&mut duel.0, shooter, 4.0);
        duel.0.run(1.0);
        assert_fair(&mut duel, 0.025, |_, _| {});
    }
}

/// Seats a soldier on a brick that flies along and turns.
fn seat(kit: &mut Kit, soldier: NetId) {
    let place = kit[0].pose(soldier).position - Vector3::y() * 1.6;
    let how = Spawn::at(place).velocity(vector(9.0, 0.0, 0.0));
    let jeep = share(kit, "brick", how.spin(Vector3::y()));
    let attached = kit[0].with(soldier, |ctx| ctx.attach(jeep, "", Vector3::y() * 1.6));
    attached.unwrap();
    kit.run(0.6);
}

fn flying(scene: &mut Scene) {
    let root = scene.graph.get_root();
    let body = scene.graph[root].as_rigid_body_mut();
    body.set_gravity_scale(0.0);
    body.lock_rotations(false);
}

#[test]
fn a_gunner_on_a_turning_seat_hits_and_is_hit() {
    for (prediction, margin) in [(Prediction::Controller, 0.005), (Prediction::Off, 0.06)] {
        for seats_target in [false, true] {
            println!("{prediction:?}, the target is seated: {seats_target}");
            let builder = range(predicted(prediction)).edit("data/brick.rgs", flying);
            let mut duel = duel(builder.clients(1).conditions(LAG));
            let (shooter, target) = (duel.1, duel.2);
            let (seated, other) = [(shooter, target), (target, shooter)][usize::from(seats_target)];
            seat(&mut duel.0, seated);
            strafe(other)(&mut duel.0, 1.8);
            walk(&mut duel.0, shooter, 9.0);
            duel.0.run(0.6);
            assert_fair(&mut duel, margin, |_, _| {});
        }
    }
}

#[test]
fn the_default_covers_a_round_trip_of_350_ms_and_more_is_counted() {
    let link = Conditions::CLEAN.with_latency_ms(350).with_jitter_ms(20);
    let builder = range(predicted(Prediction::Controller)).clients(1);
    let mut duel = duel(builder.conditions(link.with_loss_percent(5.0)));
    let (shooter, target) = (duel.1, duel.2);
    assert_fair(&mut duel, 0.002, strafe(target));
    let kit = &mut duel.0;
    assert_eq!(kit[0].network.stats().clipped_rewinds, 0);

    let (sender, log) = std::sync::mpsc::channel();
    fyrox::core::log::Log::add_listener(sender);
    kit[1].set_conditions(link.with_latency_ms(800));
    kit.run(5.0);
    for _ in 0..3 {
        let head = drawn(&kit[1], target, "Head");
        assert_eq!(fire(kit, shooter, head), "");
    }
    kit.step();
    assert_eq!(kit[0].network.stats().clipped_rewinds, 3);
    let lines = log.try_iter().filter(|it| it.content.contains("650 ms"));
    assert_eq!(lines.count(), 1);
}

#[test]
fn a_level_from_before_the_margin_keeps_its_limit() {
    let saved = |manager: &mut NetworkManager| {
        let mut visitor = Visitor::new();
        manager.visit("Manager", &mut visitor).unwrap();
        visitor.save_ascii_to_string()
    };
    let margin_in = |text: &str| {
        let mut visitor = Visitor::load_ascii_from_memory(text.as_bytes()).unwrap();
        let mut manager = NetworkManager::default();
        manager.visit("Manager", &mut visitor).unwrap();
        *manager.rewind_margin_ms
    };
    let text = saved(&mut NetworkManager::default());
    assert_eq!(margin_in(&text), 250);
    assert_eq!(margin_in(&text.replace("RewindMarginMs", "Unknown")), 0);
}

#[test]
fn a_cast_without_rewind_meets_things_where_they_are() {
    let (mut kit, shooter, target) = duel(range(|_| {}).clients(1).conditions(LAG));
    strafe(target)(&mut kit, 1.0);
    kit.run(1.0);
    let chest = kit[0].pose(target).position;
    let ray = || Cast::ray(chest - Vector3::z() * 5.0, Vector3::z(), 10.0);
    kit[0].with(shooter, |ctx| {
        assert_eq!(first_name(ctx, ray()), "");
        assert_eq!(first_name(ctx, ray().without_rewind()), "Chest");
    });
}

/// Draws a soldier's model elsewhere on the client, and fires at its head there.
fn fire_at_displaced(kit: &mut Kit, shooter: NetId, target: NetId, by: Vector3<f32>) -> String {
    kit[1].with(target, |ctx| {
        let root = ctx.root();
        let model = child(ctx.scene(), root, "Model");
        ctx.graph()[model].local_transform_mut().set_position(by);
    });
    kit.step();
    let head = drawn(&kit[1], target, "Head");
    let verdict = fire(kit, shooter, head);
    let on_client = kit[1].script::<Soldier>(shooter).hits.last();
    assert_eq!(on_client.unwrap(), "Head");
    verdict
}

#[test]
fn a_wrong_picture_is_believed_only_as_far_as_the_targets_speed_explains() {
    let builder = range(predicted(Prediction::Controller)).clients(1);
    let (mut kit, shooter, target) = duel(builder.conditions(LAG));
    let fire_above =
        |kit: &mut Kit, metres| fire_at_displaced(kit, shooter, target, Vector3::y() * metres);
    assert_eq!(fire_above(&mut kit, 0.2), "Head");
    assert_eq!(fire_above(&mut kit, 0.5), "");
    strafe(target)(&mut kit, 1.0);
    kit.run(1.0);
    assert_eq!(fire_above(&mut kit, 0.5), "Head");
    assert_eq!(fire_above(&mut kit, 1.0), "");
}

#[test]
fn a_wrong_picture_is_not_believed_through_a_wall() {
    let builder = range(predicted(Prediction::Controller)).edit("data/lab.rgs", |scene| {
        let wall = ColliderShape::cuboid(400.0, 3.0, 0.02);
        add_static(
            scene,
            [0.0, 5.0, -0.45],
            collider(base("Wall", [0.0; 3]), wall),
        );
    });
    let (mut kit, shooter, target) = duel(builder.clients(1).conditions(LAG));
    strafe(target)(&mut kit, 2.0);
    kit.run(0.6);
    let verdict = fire_at_displaced(&mut kit, shooter, target, Vector3::z() * -0.7);
    assert_eq!(verdict, "Wall");
}
