use super::*;
use fyrox_naia::testkit::BAD_LINK;
use game::asteroids::HALF_SIZE;
use std::collections::BTreeSet;

const CLEARING: Vector3<f32> = Vector3::new(20.0, 0.0, 0.0);

fn clear_fragments(kit: &mut Kit) {
    for id in kit[0].objects("small_asteroid") {
        kit[0].with(id, |ctx| ctx.despawn());
    }
    kit.step();
}

#[test]
fn one_enters_from_an_edge_every_five_to_ten_seconds() {
    in_round(Conditions::CLEAN, |kit, _| {
        on_server(kit, |referee, _| referee.next_asteroid = Timer::default());
        let mut waits = Vec::new();
        for _ in 0..6 {
            waits.push(ticks_until(kit, "an asteroid", |kit| {
                !kit[0].objects("asteroid").is_empty()
            }));
            let id = kit[0].objects("asteroid")[0];
            kit[0].with(id, |ctx| {
                let position = ctx.pose().position;
                assert!(
                    position.x.abs() > HALF_SIZE.x || position.z.abs() > HALF_SIZE.y,
                    "{position:?}"
                );
                assert!(
                    ctx.velocity().dot(&position) < 0.0
                        && ctx.velocity().y == 0.0
                        && ctx.spin().norm() > 0.0
                );
                assert_eq!(ctx.owner(), None);
                ctx.despawn();
            });
        }
        assert!(
            waits[1..].iter().all(|ticks| (300..=600).contains(ticks)),
            "{waits:?}"
        );
        assert!(
            waits[1..].iter().any(|ticks| *ticks != waits[1]),
            "{waits:?}"
        );
    });
}

#[test]
fn is_shown_where_the_server_will_judge_it() {
    in_round(BAD_LINK, |kit, [_, b]| {
        let rock = spawn_asteroid(
            kit,
            Spawn::at(CLEARING)
                .velocity(Vector3::z() * 8.0)
                .spin(Vector3::x()),
        );
        kit.run(1.0);
        let ship = kit[b].own("ship");
        let (shown, pilot_tick) = (kit[b].pose(rock), kit[b].with(ship, |ctx| ctx.tick()));
        kit.run_until(1.0, "the server to get there", |kit| {
            kit[0].report().tick.0 >= pilot_tick.0
        });
        assert!((kit[0].pose(rock).position - shown.position).norm() < 0.2);
        assert!(kit[0].pose(rock).rotation.angle_to(&shown.rotation) < 0.1);
    });
}

#[test]
fn a_large_one_splits_once_into_three_to_five_when_two_bullets_hit_together() {
    in_round(Conditions::CLEAN, |kit, [a, b]| {
        let mut counts = BTreeSet::new();
        for round in 1..=20 {
            let rock = spawn_asteroid(kit, CLEARING);
            spawn_bullet(kit, a, CLEARING + Vector3::x() * 2.9);
            spawn_bullet(kit, b, CLEARING - Vector3::x() * 2.9);
            kit.run_until(0.1, "the split", |kit| !kit[0].has(rock));
            counts.insert(kit[0].objects("small_asteroid").len());
            assert_eq!(score(kit, a).points + score(kit, b).points, 2 * round);
            for bullet in kit[0].objects("bullet") {
                kit[0].with(bullet, |ctx| ctx.despawn());
            }
            clear_fragments(kit);
        }
        assert_eq!(counts, BTreeSet::from([3, 4, 5]));
    });
}

#[test]
fn a_large_one_scores_two_and_a_small_one_scores_one() {
    in_round(BAD_LINK, |kit, [a, b]| {
        let ship = kit[b].own("ship");
        kit[0].with(ship, |ctx| ctx.teleport(CLEARING - Vector3::z() * 15.0));
        let rock = spawn_asteroid(kit, CLEARING + Vector3::z() * 5.0);
        kit.run(1.0);
        tap(kit, b, KeyCode::Space);
        kit.run_until(2.0, "the hit", |kit| !kit[0].has(rock));
        assert_eq!((score(kit, a).points, score(kit, b).points), (0, 2));

        let fragments = kit[0].objects("small_asteroid");
        kit.run(1.0);
        let position = kit[0].pose(fragments[0]).position;
        spawn_bullet(kit, a, position);
        kit.run(0.1);
        assert_eq!(kit[0].objects("small_asteroid"), fragments[1..]);
        assert_eq!((score(kit, a).points, score(kit, b).points), (1, 2));
        kit.run_until(2.0, "the scores to arrive", |kit| {
            referee(kit, b).scores == referee(kit, 0).scores
        });
    });
}

#[test]
fn fragments_stay_when_their_shooter_leaves() {
    in_round(Conditions::CLEAN, |kit, [_, b]| {
        let rock = spawn_asteroid(kit, CLEARING);
        spawn_bullet(kit, b, CLEARING);
        kit.run_until(0.1, "the split", |kit| !kit[0].has(rock));
        let fragments = kit[0].objects("small_asteroid");
        kit[b].leave();
        kit.run(0.5);
        assert_eq!(
            (kit[0].objects("ship").len(), referee(kit, 0).scores.len()),
            (1, 1)
        );
        assert_eq!(kit[0].objects("small_asteroid"), fragments);
    });
}

/// Without the library's ballast, this corrupts parry 0.26's tree of colliders, and physics panics.
#[test]
fn physics_survives_all_but_one_collider_going_at_once() {
    let mut kit = crate::table::for_two("asteroids", true, Conditions::CLEAN)
        .clients(0)
        .start();
    start_round(&mut kit, &[0]);
    for wait in 1..8 {
        let rocks = [0.0, 6.0, 12.0].map(|z| spawn_asteroid(&mut kit, CLEARING + Vector3::z() * z));
        (0..wait).for_each(|_| kit.step());
        for rock in rocks {
            kit[0].with(rock, |ctx| ctx.despawn());
        }
        kit.run(0.05);
    }
    wreck(&mut kit, 0);
    assert_eq!(score(&kit, 0).lives, 2);
}
