use super::*;
use fyrox_naia::testkit::BAD_LINK;
use game::asteroids::{HALF_SIZE, ShipInput};
use std::collections::BTreeSet;

#[test]
fn thrusts_and_turns_at_once_and_everyone_follows() {
    in_round(BAD_LINK, |kit, [a, b]| {
        let ship = kit[b].own("ship");
        let start = kit[b].pose(ship);
        kit[b].press(KeyCode::KeyW);
        kit.run(0.05);
        assert!(
            (start.inverse() * kit[b].pose(ship)).position.z > 0.004,
            "the pilot sees it move"
        );
        assert!(
            (kit[0].pose(ship).position - start.position).norm() < 0.002,
            "before the server does"
        );
        kit.run(0.4);
        kit[b].release(KeyCode::KeyW);
        kit[b].press(KeyCode::KeyA);
        kit.run(0.4);
        kit[b].release(KeyCode::KeyA);
        kit.run(6.0);
        for peer in [0, a, b] {
            let moved = start.inverse() * kit[peer].pose(ship);
            assert!(
                moved.position.z > 5.0 && moved.forward().x > 0.9,
                "peer {peer}: {moved:?}"
            );
            assert!((kit[peer].pose(ship).position - kit[0].pose(ship).position).norm() < 0.05);
        }
    });
}

#[test]
fn turns_no_faster_for_a_larger_input() {
    in_round(Conditions::CLEAN, |kit, [_, b]| {
        let id = kit[b].own("ship");
        kit[0].with_script(id, |ship: &mut Ship, ctx| {
            ship.tick(
                &ShipInput {
                    turn: 1e9.into(),
                    ..ShipInput::default()
                },
                ctx,
            )
            .unwrap();
            assert_eq!(ctx.spin().y, *ship.turn_speed);
        });
    });
}

#[test]
fn wraps_with_a_cut_on_every_screen() {
    in_round(BAD_LINK, |kit, [a, b]| {
        let ship = kit[b].own("ship");
        kit[0].with(ship, |ctx| ctx.teleport(Vector3::z() * (HALF_SIZE.y - 4.0)));
        kit.run(1.0);
        kit[b].press(KeyCode::KeyW);
        for _ in 0..80 {
            kit.step();
            for peer in [0, a, b] {
                let z = kit[peer].with(ship, |ctx| ctx.pose().position.z);
                assert!(z.abs() > 8.0, "peer {peer} saw it glide through {z}");
            }
        }
        assert!(
            [0, a, b]
                .iter()
                .all(|peer| kit[*peer].pose(ship).position.z < 0.0)
        );
    });
}

#[test]
fn fires_every_fifth_of_a_second_and_bullets_end_at_the_edge() {
    in_round(Conditions::CLEAN, |kit, players| {
        for peer in players {
            let (mut bullets, mut ticks) = (BTreeSet::new(), Vec::new());
            kit[peer].press(KeyCode::Space);
            while ticks.len() < 6 {
                ticks.push(ticks_until(kit, "a shot", |kit| {
                    kit[0]
                        .objects("bullet")
                        .iter()
                        .any(|id| !bullets.contains(id))
                }));
                bullets.extend(kit[0].objects("bullet"));
            }
            assert_eq!(ticks[1..], [12; 5]);
            kit[peer].release(KeyCode::Space);
            kit.run(2.0);
            assert!((0..kit.len()).all(|peer| kit[peer].objects("bullet").is_empty()));
        }
    });
}

#[test]
fn a_shot_appears_at_once_for_its_shooter() {
    in_round(BAD_LINK, |kit, [_, b]| {
        tap(kit, b, KeyCode::Space);
        kit.step();
        let bullets = |kit: &Kit, peer: usize| {
            kit[peer]
                .scene()
                .graph
                .linear_iter()
                .filter(|node| node.name() == "Bullet")
                .count()
        };
        assert_eq!((bullets(kit, b), bullets(kit, 0)), (1, 0));
        kit.run_until(1.0, "the server's bullet", |kit| bullets(kit, 0) == 1);
        kit.run(0.1);
        assert!(bullets(kit, b) <= 1);
    });
}

#[test]
fn the_second_ship_starts_facing_away_from_the_first() {
    in_round(Conditions::CLEAN, |kit, players| {
        let ships = players.map(|peer| kit[peer].own("ship"));
        for peer in kit.peers() {
            let [first, second] = ships.map(|ship| peer.pose(ship).forward());
            assert!((first + second).norm() < 0.005, "{first} and {second}");
        }
    });
}
