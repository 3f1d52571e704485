use crate::lab::*;
use fyrox::scene::{
    collider::ColliderShape,
    rigidbody::{RigidBody, RigidBodyType},
};

#[track_caller]
fn assert_at(run: &mut Run, due: Pose) {
    everywhere(run, "the subject is in its place", |_, ctx| {
        let hand = child(ctx, "Hand");
        let hand = ctx.node_pose(hand).position - (due * pose(0.0, 2.0, 0.0)).position;
        (ctx.pose().position - due.position).norm() < 0.02 && hand.norm() < 0.03
    });
}

#[test]
fn a_teleport_lands_where_it_says() {
    scenario(ALL_SHAPES).check(|run| {
        assert_at(run, start());
        run.on_server(|ctx| ctx.teleport(pose(20.0, 3.0, -1.0)));
        run.expect(&[]);
        assert_at(run, pose(20.0, 3.0, -1.0));
        in_tick(run, |_, ctx| {
            ctx.teleport(ctx.spawn_point());
            Ok(())
        });
        run.expect(&[]);
        assert_at(run, pose(30.0, 40.0, 0.0));
    });
}

#[test]
fn a_body_walks_at_the_speed_that_it_is_given() {
    let scenario = scenario(BODIES);
    hook(Callback::Tick, |actor, ctx| {
        if actor.secret == 0 && ctx.pose().position.x > 3.0 {
            actor.secret = 1;
            let what = format!("goes at {:.0}", ctx.velocity().norm());
            note(actor, ctx, Callback::Tick, &what);
        }
        Ok(())
    });
    scenario.check(|run| {
        in_tick(run, |actor, _| {
            actor.goal = Some(Vector3::new(5.0, 4.0, 0.0));
            Ok(())
        });
        run.expect(&[&format!("subject goes at {SPEED}")]);
        assert_at(run, pose(5.0, 4.0, 0.5));
        on_server(run, |actor, _| {
            actor.goal = Some(Vector3::new(2.0, 4.0, 0.0));
            Ok(())
        });
        run.expect(&[]);
        assert_at(run, pose(2.0, 4.0, 0.5));
    });
}

#[test]
fn velocity_and_spin_from_the_server_are_known_everywhere() {
    scenario(&["ball", "disc"]).check(|run| {
        run.on_server(|ctx| {
            ctx.set_velocity(Vector3::new(2.0, 1.0, 0.0));
            ctx.set_spin(Vector3::z() * 1.5);
        });
        everywhere(run, "the subject moves", |_, ctx| {
            (ctx.velocity() - Vector3::new(2.0, 1.0, 0.0)).norm() < 0.05
                && (ctx.spin() - Vector3::z() * 1.5).norm() < 0.05
        });
        run.on_server(|ctx| {
            ctx.set_velocity(Vector3::zeros());
            ctx.set_spin(Vector3::zeros());
            ctx.teleport(pose(3.0, 3.0, 1.0));
        });
        run.expect(&[]);
        assert_at(run, pose(3.0, 3.0, 1.0));
    });
}

#[test]
fn a_sensor_and_a_wall_are_each_touched_once() {
    scenario(BODIES).check(|run| {
        in_tick(run, |actor, _| {
            actor.goal = Some(Vector3::new(GATE, 2.0, 0.0));
            Ok(())
        });
        run.expect(&["subject touches Gate"]);
        in_tick(run, |actor, _| {
            actor.goal = Some(Vector3::new(WALL + 0.48, 2.0, 0.0));
            Ok(())
        });
        run.expect(&["subject parts from Gate", "subject touches Wall"]);
    });
}

#[test]
fn both_objects_hear_of_their_contact() {
    scenario(&["ball", "cart"]).check(|run| {
        on_server(run, |actor, ctx| {
            ctx.spawn(&actor.parcel, pose(1.0, 5.0, 0.0))?;
            Ok(())
        });
        run.rest();
        on_server(run, |actor, _| {
            actor.goal = Some(Vector3::new(1.0, 4.4, 0.0));
            Ok(())
        });
        run.expect(&[
            "subject touches Skin",
            "Parcel touches Some(subject)",
            "Parcel goes",
            "subject parts from what has gone",
        ]);
    });
}

#[test]
fn a_cast_meets_objects_and_scenery_but_not_sensors_or_its_own() {
    scenario(&["ball", "cart", "marker"]).check(|run| {
        on_server(run, |actor, ctx| {
            ctx.spawn(&actor.parcel, pose(1.0, 8.0, 0.0))?;
            Ok(())
        });
        run.rest();
        in_tick(run, |actor, ctx| {
            let ray = |direction| Cast::ray(ctx.pose().position, direction, 50.0);
            let sweep = ray(Vector3::y()).shape(ColliderShape::ball(0.25));
            for cast in [
                ray(Vector3::y()),
                sweep,
                ray(-Vector3::x()),
                ray(Vector3::z()),
            ] {
                let hit = ctx.cast(&cast).map(|hit| (hit.object, hit.distance));
                note(actor, ctx, Callback::Tick, &format!("hits {hit:?}"));
            }
            Ok(())
        });
        run.expect(&[
            "subject hits Some((Some(another object), 5.75))",
            "subject hits Some((Some(another object), 5.5))",
            "subject hits Some((None, 8.0))",
            "subject hits None",
        ]);
    });
}

#[test]
fn a_body_that_was_made_kinematic_stays_so_for_a_new_owner() {
    use fyrox_naia::{Authority, testkit::setups::History};
    // A body's type is not observed, so only the peer that set it has it.
    let scenario = scenario(&["ball"]).only(|setup| {
        let migrates = matches!(
            setup.history,
            History::OneMigration | History::TwoMigrations
        );
        setup.authority == Authority::Server && !migrates
    });
    let body = |ctx: &mut NetContext, set: Option<RigidBodyType>| {
        let root = ctx.root();
        let body = ctx.graph()[root].cast_mut::<RigidBody>().unwrap();
        set.map(|body_type| body.set_body_type(body_type));
        body.body_type()
    };
    scenario.check(|run| {
        let kinematic = run.on_server(|ctx| body(ctx, Some(RigidBodyType::KinematicVelocityBased)));
        run.on_server(|ctx| ctx.set_owner(None));
        run.expect(&["subject passes from Some(player) to None"]);
        assert_eq!(run.on_server(|ctx| body(ctx, None)), kinematic);
    });
}

#[test]
fn an_object_with_no_body_is_moved_and_turned_in_the_world() {
    scenario(&["octopus"]).check(|run| {
        in_tick(run, |_, ctx| {
            ctx.move_by(Vector3::new(0.2, -0.1, 0.0));
            let limb = child(ctx, "Limb 1");
            ctx.turn(limb, Vector3::z(), 1.0, -0.3..=0.3)
        });
        run.expect(&[]);
        assert_at(run, pose(1.2, 1.9, 0.5));
        everywhere(run, "the limb has turned to its limit", |_, ctx| {
            let limb = child(ctx, "Limb 1");
            (ctx.node_pose(limb).rotation.angle() - 0.8).abs() < 0.02
        });
    });
}

#[test]
fn a_body_is_driven_up_to_speed_and_to_a_halt() {
    let scenario = scenario(BODIES);
    // The secret is 1 while it speeds up, and 2 while it brakes.
    hook(Callback::Tick, |actor, ctx| {
        if actor.secret == 1 && ctx.velocity().x > 5.99 {
            actor.secret = 2;
        }
        if actor.secret > 0 {
            ctx.drive(
                Vector3::x() * if actor.secret == 1 { 6.0 } else { 0.0 },
                36.0,
            );
        }
        Ok(())
    });
    scenario.check(|run| {
        in_tick(run, |actor, _| {
            actor.secret = 1;
            Ok(())
        });
        run.expect(&[]);
        assert_at(run, pose(2.0, 2.0, 0.5));
    });
}
