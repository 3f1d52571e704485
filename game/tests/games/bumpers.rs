//! Bumpers.

use crate::{
    senses::{Heard, shown},
    table::{assert_no_mistakes, for_two, join, on_both, tap},
};
use fyrox_naia::{
    Conditions,
    prelude::*,
    testkit::{BAD_LINK, Kit},
};
use game::bumpers::Ball;

/// Runs a test of two players' peers and balls with a dedicated server and a host, on both links.
fn everywhere(test: impl Fn(&mut Kit, [usize; 2], [NetId; 2])) {
    for conditions in [Conditions::CLEAN, BAD_LINK] {
        println!("{conditions:?}");
        on_both("bumpers", conditions, |kit, peers| {
            let balls = peers.map(|peer| kit[peer].own("ball"));
            test(kit, peers, balls);
        });
    }
}

fn place(kit: &mut Kit, ball: NetId, x: f32, z: f32) {
    kit[0].with(ball, |ctx| {
        ctx.teleport(Vector3::new(x, 0.6, z));
        ctx.set_velocity(Vector3::zeros());
    });
}

/// Puts a ball behind the crate and has its player pick that up.
fn pick_up(kit: &mut Kit, peer: usize, ball: NetId) -> NetId {
    let id = kit[0].objects("crate")[0];
    kit[0].with(id, |ctx| ctx.teleport(Vector3::new(3.0, 0.5, -5.0)));
    place(kit, ball, 3.0, -6.7);
    tap(kit, peer, KeyCode::KeyE);
    kit.run(1.0);
    id
}

#[test]
fn a_ball_answers_at_once_and_everyone_sees_it_roll() {
    let mut kit = for_two("bumpers", false, BAD_LINK).start();
    kit.run(1.0);
    let ball = kit[1].own("ball");
    let start = kit[1].pose(ball).position;
    kit[1].press(KeyCode::KeyA);
    kit.run(0.1);
    assert!(
        (kit[1].pose(ball).position - start).norm() > 0.01,
        "it does not wait for the server"
    );
    kit.run(0.9);
    assert!((0..3).all(|peer| kit[peer].pose(ball).position.x > start.x + 1.0));
}

#[test]
fn a_diagonal_is_no_faster() {
    on_both("bumpers", Conditions::CLEAN, |kit, [_, peer]| {
        let ball = kit[peer].own("ball");
        let speeds = [&[KeyCode::KeyS][..], &[KeyCode::KeyS, KeyCode::KeyD]].map(|keys| {
            keys.iter().for_each(|key| kit[peer].press(*key));
            kit.run(0.3);
            place(kit, ball, -2.0, 2.0);
            kit.run(0.5);
            kit[0].with(ball, |ctx| ctx.velocity().norm())
        });
        assert!(
            speeds[0] > 4.0 && (speeds[0] - speeds[1]).abs() < 0.15,
            "{speeds:?}"
        );
    });
}

#[test]
fn it_jumps_only_from_the_ground() {
    everywhere(|kit, [watcher, jumper], [_, ball]| {
        kit[jumper].press(KeyCode::Space);
        let mut highest = 0f32;
        for _ in 0..150 {
            kit.step();
            highest = highest.max(kit[watcher].pose(ball).position.y);
        }
        assert!((1.8..2.6).contains(&highest), "{highest}");
    });
}

#[test]
fn a_bump_off_the_edge_scores_and_sounds_once() {
    everywhere(|kit, peers, [victim, attacker]| {
        place(kit, victim, 0.0, 10.0);
        place(kit, attacker, 0.0, 8.0);
        kit[0].with(attacker, |ctx| ctx.set_velocity(Vector3::z() * 4.0));
        let mut heard = Heard::default();
        heard.listen(kit, 3.5);
        for peer in 0..kit.len() {
            assert_eq!(
                [victim, attacker].map(|ball| kit[peer].script::<Ball>(ball).points),
                [0, 1]
            );
            assert!(kit[peer].pose(attacker).position.z < 8.0, "it bounces back");
            assert!(
                (kit[peer].pose(victim).position.y - 0.6).abs() < 0.01,
                "it is back in the ring"
            );
            let sounds = if peers.contains(&peer) {
                &["BumpSound", "FallSound"][..]
            } else {
                &[]
            };
            assert_eq!(heard.by(peer), sounds);
        }
        assert!(shown(kit, peers[1], "Score0").ends_with("(you)   1"));
    });
}

#[test]
fn a_carried_crate_stays_on_its_ball_for_late_joiners_too() {
    everywhere(|kit, [_, peer], [_, ball]| {
        let id = pick_up(kit, peer, ball);
        join(kit);
        kit[peer].press(KeyCode::KeyW);
        for _ in 0..50 {
            kit.step();
            for peer in 0..kit.len() {
                let offset = kit[peer].pose(id).position - kit[peer].pose(ball).position;
                assert!(
                    (offset - Vector3::y() * 1.25).norm() < 0.01,
                    "peer {peer}: {offset}"
                );
            }
        }
        assert!(kit[0].pose(id).position.z > -6.0);
    });
}

#[test]
fn the_thrower_has_authority_until_the_server_takes_it_back() {
    everywhere(|kit, peers, [victim, ball]| {
        for (peer, ball) in [(peers[0], victim), (peers[1], ball)] {
            let id = pick_up(kit, peer, ball);
            tap(kit, peer, KeyCode::KeyE);
            kit.run(0.9);
            for other in 0..kit.len() {
                assert_eq!(
                    kit[other].with(id, |ctx| ctx.has_authority()),
                    other == peer,
                    "peer {other}"
                );
                assert!(kit[other].pose(id).position.z > -5.0, "peer {other}");
            }
            place(kit, ball, -6.0, 0.0);
            kit.run(3.0);
            assert!(kit[0].with(id, |ctx| ctx.has_authority() && ctx.owner().is_none()));
        }
    });
}

#[test]
fn a_thrown_crate_knocks_a_ball_away() {
    everywhere(|kit, [_, peer], [victim, ball]| {
        place(kit, victim, 3.0, -1.0);
        pick_up(kit, peer, ball);
        tap(kit, peer, KeyCode::KeyE);
        kit.run(1.4);
        assert_eq!(kit[0].script::<Ball>(victim).bumped_by, ball.into());
        assert!(kit[0].pose(victim).position.z > 3.0);
    });
}

#[test]
fn of_two_who_grab_at_once_one_gets_it() {
    everywhere(|kit, peers, balls| {
        let id = kit[0].objects("crate")[0];
        let at = kit[0].pose(id).position;
        for (side, (peer, ball)) in [-1.7, 1.7].into_iter().zip(peers.into_iter().zip(balls)) {
            place(kit, ball, at.x + side, at.z);
            kit[peer].press(KeyCode::KeyE);
        }
        kit.run(1.5);
        let holder =
            |kit: &mut Kit, peer: usize| kit[peer].with(id, |ctx| (ctx.carrier(), ctx.owner()));
        let winner = balls
            .iter()
            .position(|ball| holder(kit, 0).0 == Some(*ball))
            .unwrap();
        for peer in 0..kit.len() {
            assert_eq!(
                holder(kit, peer),
                (Some(balls[winner]), Some(kit[peers[winner]].player()))
            );
        }
    });
}

#[test]
fn the_crate_survives_its_holder_and_a_fall() {
    everywhere(|kit, [watcher, peer], [_, ball]| {
        let id = pick_up(kit, peer, ball);
        place(kit, ball, 0.0, 14.0);
        kit[peer].leave();
        kit[0].with(ball, |ctx| ctx.despawn());
        kit.run(6.0);
        assert_eq!(
            kit[watcher].with(id, |ctx| (ctx.carrier(), ctx.owner())),
            (None, None)
        );
        assert!((kit[watcher].pose(id).position - Vector3::y() * 0.5).norm() < 0.5);
    });
}

#[test]
fn bots_score_on_a_bad_link() {
    let mut kit = for_two("bumpers", true, BAD_LINK).clients(3).bots().start();
    let total = |kit: &Kit| {
        kit[3]
            .objects("ball")
            .iter()
            .map(|id| kit[3].script::<Ball>(*id).points)
            .sum::<u32>()
    };
    kit.run_until(90.0, "three points", |kit| total(kit) >= 3);
    assert_no_mistakes(&kit);
}
