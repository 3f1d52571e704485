//! The jeep, its driver and its gunner.

use super::*;
use crate::{senses::shown, table::assert_no_mistakes};
use game::outpost::Jeep;

/// Seats these peers in a jeep at this pose, the driver first.
fn board(kit: &mut Kit, peers: &[usize], pose: Pose) -> NetId {
    let jeep = kit[0].objects("jeep")[0];
    kit[0].with(jeep, |ctx| ctx.teleport(pose));
    for &peer in peers {
        let beside = pose * Pose::from(Vector3::new(2.5, -0.7, 0.0));
        let soldier = stand(kit, peer, beside.position);
        press(kit, peer, KeyCode::KeyE);
        assert_eq!(kit[peer].with(soldier, |ctx| ctx.carrier()), Some(jeep));
        kit.run(0.5);
    }
    jeep
}

fn on_the_road(z: f32) -> Pose {
    Vector3::new(0.0, 0.78, z).into()
}

#[test]
fn it_rides_over_humps_on_its_springs_at_either_heading() {
    for (z, yaw) in [(20.0, 0.0), (70.0, std::f32::consts::PI)] {
        let mut kit = at_peace(CANYON).start();
        let turned = UnitQuaternion::new(Vector3::y() * yaw);
        let pose = Pose::new(on_the_road(z).position, turned);
        let jeep = board(&mut kit, &[1], pose);
        let (rest, mut highest) = (kit[0].pose(jeep).position.y, 0.0_f32);
        kit[1].press(KeyCode::KeyW);
        kit.run_until(6.0, "40 m", |kit| {
            let now = kit[0].pose(jeep);
            highest = highest.max(now.position.y);
            assert!((now.rotation * Vector3::y()).y > 0.85);
            (pose.inverse() * now).position.z > 40.0
        });
        assert!(highest > rest + 0.02, "{highest}");
        assert_no_mistakes(&kit);
    }
}

#[test]
fn a_driver_steers_gets_out_at_speed_and_the_jeep_stops() {
    let mut kit = at_peace(CANYON).start();
    let jeep = board(&mut kit, &[1], on_the_road(105.0));
    let own = kit[1].own("soldier");
    assert_eq!(shown(&kit, 1, "Prompt"), "E: get out");
    kit[1].press(KeyCode::KeyW);
    kit.run(1.0);
    kit[1].press(KeyCode::KeyA);
    kit.run(0.3);
    kit[1].release(KeyCode::KeyA);
    press(&mut kit, 1, KeyCode::KeyE);
    kit[1].release(KeyCode::KeyW);
    kit.run(4.0);
    assert!(kit[0].pose(jeep).forward().x > 0.1, "it has turned left");
    assert!(kit[0].with(jeep, |ctx| ctx.velocity().norm() < 0.1
        && ctx.controller().is_none()));
    let stance = kit[0].with(own, |ctx| ctx.stance()).unwrap();
    assert!(stance.grounded && kit[0].with(own, |ctx| ctx.carrier().is_none()));
    kit.assert_agree_on_fields();
}

#[test]
fn a_gunner_hits_from_a_moving_jeep_and_a_driver_runs_a_raider_down() {
    let mut kit = dummy(at_peace(CANYON)).start();
    board(&mut kit, &[0, 1], on_the_road(45.0));
    let [beside, ahead] =
        [(6.0, 75.0), (0.0, 72.0)].map(|(x, z)| spawn_raider(&mut kit, Vector3::new(x, 0.05, z)));
    assert!(shown(&kit, 1, "Guns").starts_with("> Machine gun"));
    kit[0].pad(Pad::LeftStickUp, 0.55);
    kit.run(1.0);
    kit[1].pad(Pad::RightTrigger, 1.0);
    for _ in 0..5 {
        let chest = kit[1].pose(beside).position + Vector3::y() * 1.2;
        aim_at(&mut kit, 1, chest);
    }
    kit[1].pad(Pad::RightTrigger, 0.0);
    kit.run_until(4.0, "both are dead", |kit| {
        raider_health(kit, beside) == 0 && raider_health(kit, ahead) == 0
    });
    for peer in 0..2 {
        assert!(soldier(&kit, 0, kit[peer].own("soldier")).points > 0);
    }
}

#[test]
fn a_seat_is_free_again_when_its_soldier_dies_or_leaves() {
    let mut kit = at_peace(CANYON).start();
    let jeep = board(&mut kit, &[1, 0], on_the_road(105.0));
    kit[1].press(KeyCode::KeyW);
    let gunner = kit[0].own("soldier");
    kit.run(0.5);
    kill(&mut kit, gunner);
    assert_eq!(kit[0].script::<Jeep>(jeep).gunner, NetRef::NONE);
    kit[1].leave();
    kit.run(5.0);
    assert!(kit[0].with(jeep, |ctx| ctx.velocity().norm()) < 0.1);
    kit.run(3.0);
    board(&mut kit, &[0], on_the_road(105.0));
    assert_eq!(kit[0].script::<Jeep>(jeep).driver, gunner.into());
}

#[test]
fn an_overturned_jeep_rights_itself() {
    let mut kit = at_peace(CANYON).start();
    let over = UnitQuaternion::new(Vector3::z() * std::f32::consts::PI);
    let jeep = board(&mut kit, &[], Pose::new(on_the_road(110.0).position, over));
    kit.run(6.0);
    assert!((kit[0].pose(jeep).rotation * Vector3::y()).y > 0.99);
}
