//! Whether what a player sees is what the server judges.

use super::{
    field::{ARENA, ROCK, each, kit, open_field, park, spawn},
    percent, print,
};
use fyrox::scene::{
    Scene,
    collider::{Collider, ColliderShape},
};
use fyrox_naia::{NetworkManager, ObservedRigidBody, Smoothing, prelude::*, testkit::Kit};
use game::{
    asteroids::Ship,
    tanks::{FallingAsteroid, Tank},
};

const ASTEROID: &str = "data/asteroids/asteroid.rgs";

fn radius(kit: &mut Kit, id: NetId) -> f32 {
    kit[0].with(id, |ctx| {
        let root = ctx.root();
        let graph = &*ctx.graph();
        let shapes = graph[root]
            .children()
            .iter()
            .filter_map(|child| graph[*child].cast::<Collider>().map(Collider::shape));
        shapes
            .filter_map(|shape| {
                if let ColliderShape::Ball(ball) = shape {
                    Some(ball.radius)
                } else {
                    None
                }
            })
            .sum()
    })
}

/// The least distance from the origin along a path of straight steps.
fn closest(path: &[Vector3<f32>]) -> f32 {
    let along = |pair: &[Vector3<f32>]| {
        let step = pair[1] - pair[0];
        (pair[0] + step * (-pair[0].dot(&step) / step.norm_squared()).clamp(0.0, 1.0)).norm()
    };
    path.windows(2).map(along).fold(f32::MAX, f32::min)
}

/// A shielded ship at full thrust meets an asteroid that crosses its path at 12 m/s, and that passes
/// up to 0.5 m inside or outside of contact.
pub(crate) fn collisions(extrapolated: bool) {
    const PASSES: usize = 400;
    const SECONDS_AHEAD: f32 = 0.8;
    let smoothing = if extrapolated {
        Smoothing::Extrapolate
    } else {
        Smoothing::Interpolate
    };
    let mut kit = kit("asteroids")
        .edit(
            ASTEROID,
            each(move |body: &mut ObservedRigidBody| *body.smoothing = smoothing),
        )
        .start();
    let start = Pose::new(
        Vector3::x() * -30.0,
        UnitQuaternion::new(Vector3::y() * std::f32::consts::FRAC_PI_2),
    );
    let pilot = kit[1].player();
    let ship = spawn(
        &mut kit,
        "data/asteroids/ship.rgs",
        Spawn::at(start).owner(pilot),
    );
    kit[0].with_script(ship, |ship: &mut Ship, ctx| ship.shield = ctx.timer(1e6));
    kit[1].press(KeyCode::KeyW);
    kit.run(20.0);
    let mut agreed = 0;
    for pass in 0..PASSES {
        kit[0].with(ship, |ctx| ctx.teleport(start));
        kit.run(0.3);
        // From its travel: the body's own velocity is read after damping, and is a little less.
        let before = kit[0].pose(ship).position;
        kit.step();
        let position = kit[0].pose(ship).position;
        let velocity = (position - before) * 60.0;
        let drift = Vector3::z() * 12.0;
        let asteroid = spawn(&mut kit, ASTEROID, Spawn::default().velocity(drift));
        let contact = radius(&mut kit, ship) + radius(&mut kit, asteroid);
        let miss =
            (contact - 0.5 + (pass / 2 * 2 + 1) as f32 / PASSES as f32) * [1.0, -1.0][pass % 2];
        let aside = (drift - velocity).cross(&Vector3::y()).normalize() * miss;
        kit[0].with(asteroid, |ctx| {
            ctx.teleport(position + (velocity - drift) * SECONDS_AHEAD + aside)
        });
        let mut paths = [Vec::new(), Vec::new()];
        for _ in 0..(SECONDS_AHEAD * 60.0) as u32 + 20 {
            kit.step();
            for (peer, path) in kit
                .peers()
                .zip(&mut paths)
                .filter(|(peer, _)| peer.has(asteroid))
            {
                path.push(peer.pose(asteroid).position - peer.pose(ship).position);
            }
        }
        assert!(
            (closest(&paths[0]) - contact).abs() < 0.52,
            "pass {pass} was not a near one: {} m for {miss} m",
            closest(&paths[0])
        );
        agreed += usize::from((closest(&paths[0]) < contact) == (closest(&paths[1]) < contact));
        kit[0].with(asteroid, |ctx| ctx.despawn());
    }
    print(
        "collision_agreement_percent",
        extrapolated,
        percent(agreed, PASSES),
        "%",
    );
}

/// The machine gun fires once at a 0.5 m ball that crosses 20 m away at 10 m/s, in a frame that
/// shows the gun's line passing through it, anywhere from edge to edge.
pub(crate) fn hits(rewound: bool) {
    const SHOTS: usize = 400;
    const RADIUS: f32 = 0.25;
    let floating_ball = |scene: &mut Scene| {
        let root = scene.graph.get_root();
        let body = scene.graph[root].as_rigid_body_mut();
        body.set_gravity_scale(0.0);
        body.set_lin_damping(0.0);
        let colliders = scene
            .graph
            .linear_iter_mut()
            .filter_map(|node| node.cast_mut::<Collider>());
        colliders.for_each(|collider| _ = collider.set_shape(ColliderShape::ball(RADIUS)));
    };
    let mut builder = open_field(kit("tanks").edit(ROCK, floating_ball), true);
    if !rewound {
        builder = builder.edit(
            ARENA,
            each(|manager: &mut NetworkManager| *manager.max_rewind_ms = 0),
        );
    }
    let mut kit = builder.start();
    let tank = park(&mut kit, 0.0, 0.0);
    let gun =
        |kit: &mut Kit| kit[1].with_script(tank, |tank: &mut Tank, ctx| ctx.node_pose(*tank.gun));
    let mut counted = 0;
    for shot in 0..SHOTS {
        let line = gun(&mut kit);
        let start = line * Pose::from(Vector3::new(-8.0 - shot as f32 * 0.013 % 0.5, 0.0, 20.0));
        let ball = spawn(
            &mut kit,
            ROCK,
            Spawn::at(start).velocity(line.rotation * Vector3::x() * 10.0),
        );
        let health = |kit: &Kit| *kit[0].script::<FallingAsteroid>(ball).health;
        let before = health(&kit);
        // A frame is 0.17 m of travel, so each of these thresholds is met while still on target.
        let threshold = -RADIUS + (2.0 * RADIUS - 0.19) * shot as f32 / SHOTS as f32;
        let across = |kit: &Kit| (line.inverse() * kit[1].pose(ball)).position.x;
        kit.run_until(3.0, "the ball crosses", |kit| {
            kit[1].has(ball) && across(kit) >= threshold
        });
        assert!(across(&kit) <= RADIUS, "the shot was not on target");
        kit[1].press(KeyCode::KeyF);
        kit[1].release(KeyCode::KeyF);
        kit.run(0.4);
        counted += usize::from(health(&kit) < before);
        kit[0].with(ball, |ctx| ctx.despawn());
    }
    print(
        "hit_agreement_percent",
        rewound,
        percent(counted, SHOTS),
        "%",
    );
}
