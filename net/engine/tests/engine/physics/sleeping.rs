//! Bodies at rest fall asleep, and wake when they should.

use super::*;
use crate::lab::{at, share};
use fyrox::scene::{
    rigidbody::RigidBody,
    sound::{DataSource, Sound, SoundBuffer, SoundBufferResource, SoundBuilder},
};
use fyrox_naia::{Authority, testkit::Kit};

/// A `post` that is a block of 2 kg.
fn blocks(space: Space, gravity: f32) -> KitBuilder {
    lab_with(move |graph| {
        let root = base("Block", Pose::default())
            .with_script(identity(Prediction::Off))
            .with_script(observed());
        let root = body(space, root, RigidBodyType::Dynamic, gravity);
        let root = add(graph, Handle::NONE, root);
        add(graph, root, block(space));
    })
}

fn with_body<R>(kit: &mut Kit, id: NetId, run: impl FnOnce(&mut RigidBody) -> R) -> R {
    kit[0].with(id, |ctx| {
        let root = ctx.root();
        run(ctx.graph()[root].as_rigid_body_mut())
    })
}

fn is_asleep(kit: &mut Kit, id: NetId) -> bool {
    with_body(kit, id, |body| body.is_sleeping())
}

#[track_caller]
fn sleep(kit: &mut Kit, id: NetId) {
    kit.run_until(5.0, "the body sleeps", |kit| is_asleep(kit, id));
}

fn position(kit: &mut Kit, id: NetId) -> Vector3<f32> {
    kit[0].with(id, |ctx| ctx.pose().position)
}

#[test]
fn a_body_from_a_file_falls_asleep_and_stays_so() {
    let mut kit = lab::lab().host().clients(1).start();
    let turned = UnitQuaternion::new(Vector3::y() * PI);
    let id = share(
        &mut kit,
        "brick",
        Spawn::at(Pose::new(Vector3::y(), turned)),
    );
    sleep(&mut kit, id);
    let pose = kit[0].pose(id);
    for _ in 0..200 {
        kit[0].with(id, |ctx| ctx.set_velocity(Vector3::zeros()));
        kit.step();
        assert!(is_asleep(&mut kit, id));
    }
    assert_eq!(kit[0].pose(id), pose);
}

#[test]
fn a_slow_body_drifts_on() {
    for space in SPACES {
        let mut kit = blocks(space, 0.0).start();
        let drifting = share(
            &mut kit,
            "post",
            at(0.0, 9.0, 0.0).velocity(Vector3::x() * 0.05),
        );
        let turning = share(&mut kit, "post", at(9.0, 9.0, 0.0).spin(Vector3::z() * 0.1));
        kit.run(6.0);
        assert!((position(&mut kit, drifting).x - 0.3).abs() < 0.01);
        assert!((kit[0].pose(turning).rotation.angle() - 0.6).abs() < 0.01);
    }
}

#[test]
fn a_push_of_one_tick_acts_in_full_however_long_the_body_has_rested() {
    let pushes: [fn(&mut RigidBody); 4] = [
        |body| body.apply_force(Vector3::x() * 12.0),
        |body| body.apply_force_at_point(Vector3::x() * 12.0, body.global_position()),
        |body| body.apply_impulse(Vector3::x() * 0.2),
        |body| _ = body.set_lin_vel(Vector3::x() * 0.1),
    ];
    for push in pushes {
        let mut kit = blocks(Space::Solid, 0.0).start();
        // One is pushed on each tick, from well before they fall asleep to well after.
        let ids: Vec<_> = (0..60)
            .map(|index| lab::spawn(&mut kit, "post", at(0.0, 9.0, 3.0 * index as f32)))
            .collect();
        kit.run(1.3);
        for (index, id) in ids.into_iter().enumerate() {
            assert!(index < 55 || is_asleep(&mut kit, id));
            with_body(&mut kit, id, push);
            kit.step();
            let speed = kit[0].with(id, |ctx| ctx.velocity().x);
            assert!((speed - 0.1).abs() < 0.001, "{speed} m/s for body {index}");
        }
    }
}

#[test]
fn a_force_moves_a_2d_body_that_has_long_rested() {
    let mut kit = blocks(Space::Flat, 0.0).start();
    let id = share(&mut kit, "post", at(0.0, 9.0, 0.0));
    kit.run(3.0);
    kit[0].with(id, |ctx| {
        let root = ctx.root();
        let body = ctx.graph()[root].as_rigid_body2d_mut();
        body.apply_force(Vector2::x() * 12.0);
    });
    kit.step();
    assert!((kit[0].with(id, |ctx| ctx.velocity().x) - 0.1).abs() < 0.001);
}

type Disturbance = (&'static str, fn(&mut Kit, NetId));

#[test]
fn a_sleeper_in_the_air_falls_when_it_should() {
    let ways: [Disturbance; 6] = [
        ("gravity", |kit, _| {
            kit[0].with(None, |ctx| ctx.graph().physics.gravity.y = -9.81)
        }),
        ("a velocity", |kit, id| {
            kit[0].with(id, |ctx| ctx.set_velocity(Vector3::y() * -9.0))
        }),
        ("an impulse between ticks", |kit, id| {
            with_body(kit, id, |body| body.apply_impulse(Vector3::y() * -20.0));
            kit[0].with(None, |ctx| {
                ctx.graph()
                    .update(Vector2::repeat(1.0), 0.0, Default::default())
            });
        }),
        ("a push after it may no longer sleep", |kit, id| {
            with_body(kit, id, |body| body.set_can_sleep(false));
            kit.step();
            kit[0].with(id, |ctx| ctx.set_velocity(Vector3::y() * -9.0))
        }),
        ("another body", |kit, _| {
            lab::spawn(
                kit,
                "post",
                at(0.0, 22.0, 0.0).velocity(Vector3::y() * -20.0),
            );
        }),
        ("a teleport and a velocity", |kit, id| {
            kit[0].with(id, |ctx| {
                ctx.teleport(Vector3::new(9.0, 20.0, 0.0));
                ctx.set_velocity(Vector3::y() * -9.0);
            })
        }),
    ];
    for (what, disturb) in ways {
        let weightless = |scene: &mut Scene| scene.graph.physics.gravity.y = 0.0;
        let mut kit = blocks(Space::Solid, 1.0)
            .edit("data/lab.rgs", weightless)
            .start();
        let id = share(&mut kit, "post", at(0.0, 20.0, 0.0));
        sleep(&mut kit, id);
        disturb(&mut kit, id);
        kit.run(1.0);
        assert!(position(&mut kit, id).y < 16.0, "{what}");
    }
}

#[test]
fn a_sleeper_falls_when_its_support_goes() {
    let ways: [Disturbance; 7] = [
        ("despawned", |kit, id| {
            kit[0].with(id, |ctx| _ = ctx.despawn())
        }),
        ("teleported", |kit, id| {
            kit[0].with(id, |ctx| ctx.teleport(Vector3::new(9.0, 9.0, 0.0)))
        }),
        ("shifted", |kit, id| {
            kit[0].with(id, |ctx| lab::shift(ctx, Vector3::x() * 9.0))
        }),
        ("disabled", |kit, id| {
            with_body(kit, id, |body| _ = body.set_enabled(false))
        }),
        ("made dynamic", |kit, id| {
            with_body(kit, id, |body| {
                _ = body.set_body_type(RigidBodyType::Dynamic)
            })
        }),
        ("made a sensor", |kit, id| {
            let collider = with_body(kit, id, |body| body.children()[0]);
            kit[0].with(id, |ctx| {
                ctx.graph()[collider].as_collider_mut().set_is_sensor(true);
            })
        }),
        ("left with no collider", |kit, id| {
            let collider = with_body(kit, id, |body| body.children()[0]);
            kit[0].with(id, |ctx| ctx.graph().remove_node(collider))
        }),
    ];
    for body_type in [RigidBodyType::Static, RigidBodyType::KinematicPositionBased] {
        for (what, remove) in ways {
            let mut kit = blocks(Space::Solid, 1.0).start();
            let support = share(&mut kit, "post", at(0.0, 9.0, 0.0));
            with_body(&mut kit, support, |body| body.set_body_type(body_type));
            let id = share(&mut kit, "post", at(0.0, 10.0, 0.0));
            sleep(&mut kit, id);
            assert!(position(&mut kit, id).y > 9.9);
            remove(&mut kit, support);
            kit.run(1.0);
            assert!(position(&mut kit, id).y < 6.0, "{body_type:?}, {what}");
            kit.run(1.0);
            sleep(&mut kit, id);
        }
    }
}

#[test]
fn a_sleeper_that_is_put_in_the_air_or_given_weight_falls() {
    let mut kit = blocks(Space::Solid, 0.0).start();
    let id = share(&mut kit, "post", at(0.0, 2.0, 0.0));
    let ways: [Disturbance; 3] = [
        ("weight", |kit, id| {
            with_body(kit, id, |body| _ = body.set_gravity_scale(1.0))
        }),
        ("a teleport", |kit, id| {
            kit[0].with(id, |ctx| ctx.teleport(Vector3::y() * 2.0))
        }),
        ("a shift", |kit, id| {
            kit[0].with(id, |ctx| lab::shift(ctx, Vector3::y() * 1.5))
        }),
    ];
    for (what, disturb) in ways {
        sleep(&mut kit, id);
        disturb(&mut kit, id);
        kit.run(1.0);
        assert!(position(&mut kit, id).y < 0.55, "{what}");
    }
}

#[test]
fn a_body_that_is_put_into_a_sleeper_pushes_it_aside() {
    for body_type in [RigidBodyType::Static, RigidBodyType::KinematicPositionBased] {
        let mut kit = blocks(Space::Solid, 0.0).start();
        let id = share(&mut kit, "post", at(0.0, 9.0, 0.0));
        let wall = share(&mut kit, "post", at(-9.0, 9.0, 0.0));
        with_body(&mut kit, wall, |body| body.set_body_type(body_type));
        sleep(&mut kit, id);
        kit.run(0.5);
        kit[0].with(wall, |ctx| ctx.teleport(Vector3::new(-0.7, 9.0, 0.0)));
        kit.run(1.0);
        assert!(position(&mut kit, id).x > 0.29, "{body_type:?}");
    }
}

#[test]
fn a_body_that_its_owner_moves_wakes_what_it_meets_and_what_it_bore() {
    let owned = lab::identity(|identity| *identity.authority = Authority::Owner);
    let mut kit = blocks(Space::Solid, 1.0)
        .edit("data/post.rgs", owned)
        .clients(1)
        .start();
    let owner = kit[1].player();
    let pusher = share(&mut kit, "post", at(0.0, 0.5, 0.0).owner(owner));
    let rider = share(&mut kit, "post", at(0.0, 1.5, 0.0));
    let ahead = share(&mut kit, "post", at(4.0, 0.5, 0.0));
    sleep(&mut kit, rider);
    sleep(&mut kit, ahead);
    for _ in 0..120 {
        kit[1].with(pusher, |ctx| ctx.set_velocity(Vector3::x() * 4.0));
        kit.step();
    }
    assert!(position(&mut kit, rider).y < 0.9);
    // It is kinematic to the owner, and so gives way only slowly.
    assert!(position(&mut kit, ahead).x > 4.01);
}

/// rapier's islands assert much about sleeping bodies, and a broken assertion ends the server.
#[test]
fn a_pile_outlasts_any_mix_of_changes_and_sleeps_again() {
    for seed in 0..6 {
        let mut random = fastrand::Rng::with_seed(seed);
        let mut kit = blocks(Space::Solid, 1.0).start();
        let spot = |index: usize| at((index % 4) as f32, 0.5 + (index / 4) as f32, 0.0);
        let mut ids: Vec<_> = (0..12)
            .map(|index| lab::spawn(&mut kit, "post", spot(index)))
            .collect();
        for _ in 0..40 {
            let index = random.usize(..ids.len());
            let id = ids[index];
            let types = [
                RigidBodyType::Static,
                RigidBodyType::Dynamic,
                RigidBodyType::Dynamic,
                RigidBodyType::KinematicPositionBased,
            ];
            match random.u8(..8) {
                0..4 => {
                    let body_type = types[random.usize(..4)];
                    with_body(&mut kit, id, |body| _ = body.set_body_type(body_type));
                }
                4 => with_body(&mut kit, id, |body| _ = body.set_can_sleep(random.bool())),
                5 => with_body(&mut kit, id, |body| _ = body.set_enabled(random.bool())),
                6 => {
                    let other = ids[(index + 1) % ids.len()];
                    let [a, b] = [id, other].map(|id| kit[0].with(id, |ctx| ctx.root()));
                    let joint = fyrox::scene::joint::JointBuilder::new(BaseBuilder::new())
                        .with_body1(a.transmute())
                        .with_body2(b.transmute());
                    kit[0].with(None, |ctx| add(ctx.graph(), a, joint.build_node()));
                }
                _ => {
                    kit[0].with(id, |ctx| ctx.despawn());
                    ids[index] = lab::spawn(&mut kit, "post", spot(index));
                }
            }
            kit.run([0.0, 0.01, 2.0, 2.5][random.usize(..4)]);
        }
        for id in ids {
            kit[0].with(id, |ctx| ctx.despawn());
        }
        let last = share(&mut kit, "post", at(0.0, 1.0, 0.0));
        sleep(&mut kit, last);
    }
}

#[test]
fn many_static_bodies_become_dynamic_under_sleepers() {
    let mut kit = blocks(Space::Solid, 1.0).start();
    let stacks: Vec<_> = (0..300)
        .map(|index| {
            let x = 3.0 * index as f32 - 450.0;
            let [lower, upper] = [0.5, 1.5].map(|y| lab::spawn(&mut kit, "post", at(x, y, 0.0)));
            with_body(&mut kit, lower, |body| {
                body.set_body_type(RigidBodyType::Static)
            });
            (lower, upper)
        })
        .collect();
    kit.run(3.0);
    for (lower, _) in &stacks {
        with_body(&mut kit, *lower, |body| {
            body.set_body_type(RigidBodyType::Dynamic)
        });
    }
    kit.run(4.0);
    for (_, upper) in stacks {
        assert!(is_asleep(&mut kit, upper));
        assert!((position(&mut kit, upper).y - 1.5).abs() < 0.02);
    }
}

#[test]
fn a_step_leaves_sounds_playing() {
    let mut kit = blocks(Space::Solid, 1.0).host().start();
    let silence = DataSource::Raw {
        sample_rate: 44_100,
        channel_count: 1,
        samples: vec![0.0; 44_100],
    };
    let sound = SoundBuilder::new(BaseBuilder::new())
        .with_buffer(
            SoundBuffer::raw_generic(silence)
                .ok()
                .map(SoundBufferResource::new_embedded),
        )
        .with_status(fyrox::scene::sound::Status::Playing);
    let sound = kit[0].with(None, |ctx| ctx.graph().add_node(sound.build_node()));
    kit.run(0.1);
    // The node takes its time from its source, unless that has been made anew from the node.
    kit[0].with(None, |ctx| {
        let node = ctx.graph()[sound].cast_mut::<Sound>().unwrap();
        node.field_mut("playback_time", &mut |field| {
            field.unwrap().as_inheritable_variable_mut(&mut |variable| {
                let time = variable.unwrap().inner_value_mut();
                time.set(Box::new(0.5f32)).unwrap();
            })
        });
    });
    kit.run(0.1);
    let node = kit[0].scene().graph[sound].cast::<Sound>().unwrap();
    assert_eq!(node.playback_time(), 0.0);
}
