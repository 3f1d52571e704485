use crate::lab::*;
use fyrox_naia::{Delivery, ObservedTransform, Smoothing, prelude::*};

#[test]
fn late_joiner_sees_placed_objects_where_they_rest() {
    everywhere(|lab| {
        let mut kit = lab.start();
        let placed: Vec<_> = kit[0]
            .objects("thing")
            .into_iter()
            .filter(|id| kit[0].owner(*id).is_none())
            .collect();
        assert_eq!(placed.len(), 2, "the disabled one is ignored");
        let turn = UnitQuaternion::new(Vector3::y() * 2.0);
        kit[0].with(placed[1], |ctx| {
            shift(ctx, Vector3::y() * 7.0);
            let root = ctx.root();
            let turret = child(ctx.scene(), root, "Turret");
            ctx.graph()[turret].local_transform_mut().set_rotation(turn);
            ctx.graph()[root]
                .local_transform_mut()
                .set_scale(Vector3::repeat(2.0));
        });
        kit[0].with(placed[0], |ctx| ctx.despawn());
        kit.run(1.0);
        let late = kit.join();
        assert!(!kit[late].has(placed[0]));
        assert_eq!(
            kit[late].pose(placed[1]).position,
            Vector3::new(10.0, 7.0, -50.0)
        );
        let turret = kit[late].with(placed[1], |ctx| {
            let root = ctx.root();
            let turret = child(ctx.scene(), root, "Turret");
            ctx.node_pose(turret)
        });
        assert!(
            turret.rotation.angle_to(&turn) < 0.005 && turret.position.y == 11.0,
            "{turret:?}"
        );
        kit.assert_agree();
    });
}

#[test]
fn first_callback_has_pose_fields_and_data() {
    everywhere(|lab| {
        let mut kit = lab.clients(1).start();
        // A post has no observed transform.
        for prefab in ["thing", "post"] {
            let id = spawn(&mut kit, prefab, at(9000.0, 0.0, 0.0).data(&"gift"));
            kit[0].with_script(id, |probe: &mut Probe, _| *probe.number = 7);
            kit.run_until(5.0, "it appears", |kit| kit[1].has(id));
            assert_eq!(kit[1].pose(id).position.x, 9000.0);
            assert_eq!(heard(&kit[1], id, ""), ["spawn at 9000 with 7 gift"]);
            assert!(heard(&kit[0], id, "change").is_empty());
        }
    });
}

#[test]
fn teleport_is_a_cut() {
    for (smoothing, delivery) in [
        (Smoothing::Interpolate, Delivery::Unreliable),
        (Smoothing::Extrapolate, Delivery::Unreliable),
        (Smoothing::Interpolate, Delivery::Reliable),
    ] {
        everywhere(|lab| {
            let edit = root(move |transform: &mut ObservedTransform| {
                (*transform.smoothing, *transform.delivery) = (smoothing, delivery)
            });
            let mut kit = lab.edit("data/thing.rgs", edit).clients(1).start();
            let id = share(&mut kit, "thing", at(0.0, 0.0, 0.0));
            for tick in 0..600 {
                // Short hops, which the fading of corrections would turn into glides.
                kit[0].with(id, |ctx| match tick % 31 {
                    0 => ctx.teleport(ctx.pose().position + Vector3::x() * 8.0),
                    _ => shift(ctx, Vector3::z() * 0.01),
                });
                kit.step();
                for peer in kit.peers() {
                    let x = peer.pose(id).position.x;
                    assert!(
                        (x - (x / 8.0).round() * 8.0).abs() < 0.01,
                        "{smoothing:?} {delivery:?}: gliding through {x}"
                    );
                }
            }
            kit.assert_agree();
        });
    }
}

#[test]
fn stopped_object_rests_at_the_servers_position() {
    everywhere(|lab| {
        let mut kit = lab.clients(1).start();
        let id = share(&mut kit, "thing", at(0.0, 0.0, 0.0));
        for run in 1..=12 {
            for _ in 0..run {
                kit[0].with(id, |ctx| shift(ctx, Vector3::x() * 0.25));
                kit.step();
            }
            kit.run(1.5);
            assert_eq!(kit[1].pose(id).position, kit[0].pose(id).position);
        }
    });
}

#[test]
fn turning_by_less_than_the_precision_arrives() {
    everywhere(|lab| {
        let mut kit = lab.clients(1).start();
        let id = share(&mut kit, "thing", at(0.0, 0.0, 0.0));
        for tick in 1..=300 {
            kit[0].with(id, |ctx| {
                shift(ctx, Vector3::x() * 0.1);
                let (root, angle) = (ctx.root(), (tick as f32 * 0.02).to_radians());
                ctx.graph()[root]
                    .local_transform_mut()
                    .set_rotation(UnitQuaternion::new(Vector3::y() * angle));
            });
            kit.step();
        }
        kit.assert_agree();
        assert!((kit[1].pose(id).rotation.angle().to_degrees() - 6.0).abs() < 0.4);
    });
}

#[test]
fn motion_from_rest_has_even_steps() {
    everywhere(|lab| {
        let mut kit = lab.clients(1).start();
        let id = share(
            &mut kit,
            "thing",
            at(0.0, 0.0, 0.0).controller(Controller::Bot),
        );
        kit.run(3.0);
        kit[0].with_script(id, |probe: &mut Probe, _| probe.bot_forward = 1.0);
        let all = steps(&xs(&mut kit, 1, id, 120));
        let moving: Vec<_> = all.iter().skip_while(|step| **step == 0.0).collect();
        let even = 5.0 / 60.0;
        // The motion may begin within a frame, or within the two ticks of an update.
        assert!(
            moving.len() > 90 && moving[..3].iter().all(|step| **step < even * 1.1),
            "{all:?}"
        );
        assert!(
            moving[3..]
                .iter()
                .all(|step| (*step / even - 1.0).abs() < 0.1),
            "{all:?}"
        );
    });
}

#[test]
fn host_draws_between_ticks() {
    let mut kit = lab().host().start();
    let id = share(
        &mut kit,
        "brick",
        at(0.0, 50.0, 0.0).velocity(Vector3::x() * 6.0),
    );
    let frame = std::time::Duration::from_secs_f64(1.0 / 144.0);
    kit.run(0.1);
    let drawn = |_| {
        kit.step_by(frame);
        let graph = &kit[0].scene().graph;
        assert!(
            (graph
                .find_by_name_from_root("Visual")
                .unwrap()
                .1
                .global_position()
                - kit[0].pose(id).position)
                .norm()
                < 1e-3
        );
        kit[0].pose(id).position.x
    };
    let steps = steps(&(0..100).map(drawn).collect::<Vec<_>>());
    assert!(
        steps
            .iter()
            .all(|step| (step * 144.0 / 6.0 - 1.0).abs() < 0.02),
        "{steps:?}"
    );
}

#[test]
fn change_arrives_after_a_long_rest_and_across_tick_65535() {
    let mut kit = lab()
        .conditions(fyrox_naia::testkit::BAD_LINK)
        .clients(1)
        .start();
    let (idle, own) = (
        share(&mut kit, "thing", at(0.0, 0.0, 0.0)),
        kit[1].own("thing"),
    );
    // Several ticks a step, to be quick.
    while kit[0].report().tick.0 < 65_200 {
        (0..50).for_each(|_| kit.step_by(std::time::Duration::from_millis(50)));
    }
    kit[1].press(KeyCode::KeyW);
    kit.run(2.0);
    let steps = steps(&xs(&mut kit, 1, own, 400));
    assert!(kit[0].report().tick.0 > 65_600);
    assert!(
        steps
            .iter()
            .filter(|step| (**step * 12.0 - 1.0).abs() > 0.15)
            .count()
            < 8,
        "{steps:?}"
    );
    kit[1].release(KeyCode::KeyW);
    kit[0].with(idle, |ctx| shift(ctx, Vector3::x()));
    kit.assert_agree();
    assert_eq!(kit[1].pose(idle).position.x, 1.0);
}

#[test]
fn objects_that_live_for_a_tick_or_two_leave_no_ghost() {
    everywhere(|lab| {
        let mut kit = lab.clients(1).start();
        let mut ids = Vec::new();
        for index in 0..120 {
            let id = *ids.push_mut(spawn(&mut kit, "brick", at(0.0, 5.0, 0.0)));
            (0..index % 3).for_each(|_| kit.step());
            kit[0].with(id, |ctx| ctx.despawn());
        }
        kit.run(2.0);
        kit.assert_agree();
        for id in ids {
            let lines = heard(&kit[1], id, "");
            assert!(
                lines.len() == 2 && lines[0].starts_with("spawn") && lines[1] == "despawn",
                "{lines:?}"
            );
        }
        assert!(
            kit[1]
                .scene()
                .graph
                .find_by_name_from_root("Brick")
                .is_none()
        );
        assert_eq!(
            kit.peers().flat_map(|peer| peer.network.mistakes()).count(),
            0
        );
    });
}

#[test]
fn extrapolated_object_is_in_the_players_present_and_stops_at_the_limit() {
    let mut kit = lab().conditions(LAG).clients(1).start();
    kit.run(2.0);
    let id = spawn(
        &mut kit,
        "shot",
        at(-200.0, 5.0, 0.0).velocity(Vector3::x() * 20.0),
    );
    kit.run_until(2.0, "it appears", |kit| kit[1].has(id));
    for _ in 0..60 {
        let ahead = kit[1].report().tick.since(kit[0].report().tick) as f32 / 3.0;
        let gap = kit[1].pose(id).position.x - kit[0].pose(id).position.x;
        assert!(
            ahead > 1.0 && (gap - ahead).abs() < 0.4,
            "{gap} m ahead, not {ahead}"
        );
        kit.step();
    }
    kit[1].cut_link(true);
    let before = kit[1].pose(id).position.x;
    kit.run(3.0);
    assert!(kit[1].pose(id).position.x - before < 10.0);
}
