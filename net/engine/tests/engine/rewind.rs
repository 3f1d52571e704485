use crate::lab::*;
use fyrox::scene::{Scene, collider::ColliderShape};
use fyrox_naia::{Conditions, prelude::*, testkit::Kit};

/// A client whose object casts a ray along X = 0 in every tick, and a brick that will cross it.
fn range(latency_ms: u64) -> (Kit, NetId, NetId) {
    let floating = |scene: &mut Scene| {
        let root = scene.graph.get_root();
        scene.graph[root].as_rigid_body_mut().set_gravity_scale(0.0);
    };
    let mut kit = lab()
        .edit("data/brick.rgs", floating)
        .conditions(Conditions::CLEAN.with_latency_ms(latency_ms))
        .clients(1)
        .start();
    let gun = kit[1].own("thing");
    let target = spawn(
        &mut kit,
        "brick",
        at(-50.0, 5.0, 0.0).velocity(Vector3::x() * 10.0),
    );
    kit[0].with_script(gun, |probe: &mut Probe, _| probe.private = AIMING);
    kit.run(2.0);
    (kit, gun, target)
}

/// The X of the brick on the shooter's screen and on the server, whenever the server's ray hits it.
fn hits(latency_ms: u64) -> (Vec<f32>, Vec<f32>) {
    let (mut kit, gun, target) = range(latency_ms);
    let (mut seen, mut on_screen, mut on_server) =
        (std::collections::BTreeMap::new(), Vec::new(), Vec::new());
    for _ in 0..300 {
        let x = kit[1].pose(target).position.x;
        forget();
        kit.step();
        seen.insert(kit[1].report().tick, x);
        if heard(&kit[0], gun, "cast") == [format!("cast Some({target})")] {
            on_screen.extend(seen.get(&kit[0].report().tick));
            on_server.push(kit[0].pose(target).position.x);
        }
    }
    (on_screen, on_server)
}

#[test]
fn server_judges_a_ray_as_the_shooter_saw_it() {
    let (on_screen, on_server) = hits(150);
    assert!(
        (5..=7).contains(&on_screen.len()) && on_screen.iter().all(|x| x.abs() < 0.51),
        "{on_screen:?}"
    );
    assert!(on_server.iter().all(|x| *x > 1.5), "{on_server:?}");
}

#[test]
fn a_press_is_judged_by_the_frame_that_was_on_the_screen() {
    const FRAME: std::time::Duration = std::time::Duration::from_micros(2_000);
    let (mut kit, gun, target) = range(150);
    for shot in 0..4 {
        let start = Vector3::new(-15.0 - 0.04 * shot as f32, 5.0, 0.0);
        kit[0].with(target, |ctx| ctx.teleport(start));
        kit.run(1.0);
        // The brick's edge is on the ray for one more frame.
        while kit[1].pose(target).position.x < 0.475 {
            kit.step_by(FRAME);
        }
        kit[1].press(KeyCode::Space);
        kit[1].release(KeyCode::Space);
        while kit[0].script::<Probe>(gun).shots == shot {
            forget();
            kit.step_by(FRAME);
        }
        assert_eq!(
            heard(&kit[0], gun, "cast"),
            [format!("cast Some({target})")]
        );
    }
}

#[test]
fn rewind_stops_at_the_levels_limit() {
    let (_, on_server) = hits(700);
    // 10 m/s for 400 ms and a margin of 250.
    assert!(
        !on_server.is_empty() && on_server.iter().all(|x| (x - 6.5).abs() < 0.51),
        "{on_server:?}"
    );
}

#[test]
fn shapes_hit_what_a_ray_misses_and_scenery_blocks_both() {
    let mut kit: Kit = lab().start();
    let brick = spawn(&mut kit, "brick", at(0.0, 0.5, 0.0));
    kit.run(0.2);
    let mut cast = |cast: Cast| {
        kit[0]
            .with(None, |ctx| ctx.cast(&cast))
            .map(|hit| (hit.object, hit.distance.round()))
    };
    let past = Cast::ray(Vector3::new(0.7, 0.6, -10.0), Vector3::z(), 50.0);
    assert_eq!(cast(past.clone()), None);
    assert_eq!(
        cast(past.shape(ColliderShape::ball(0.4))),
        Some((Some(brick), 9.0))
    );
    let from_below = Cast::ray(Vector3::y() * -10.0, Vector3::y(), 50.0);
    assert_eq!(cast(from_below.clone()), Some((None, 8.0)));
    assert_eq!(
        cast(from_below.shape(ColliderShape::ball(1.0))),
        Some((None, 7.0))
    );
}
