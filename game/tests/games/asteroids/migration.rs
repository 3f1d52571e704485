use super::*;
use crate::table::{assert_no_mistakes, for_two};
use fyrox_naia::{Role, Status, testkit::BAD_LINK};

/// Takes the host away in mid-round, with an asteroid and a respawn due after its successor takes over.
fn round_continues(lose_host: impl Fn(&mut Kit), seconds: f32) {
    let builder = for_two("asteroids", true, BAD_LINK).clients(2);
    let mut kit = builder
        .settings(|settings| settings.timeout = std::time::Duration::from_secs(2))
        .start();
    kit.run(1.0);
    start_round(&mut kit, &[0, 1, 2]);
    kit.run(1.0);
    let velocity = Vector3::z() * 2.0;
    let rock = spawn_asteroid(
        &mut kit,
        Spawn::at(Vector3::new(25.0, 0.0, -15.0)).velocity(velocity),
    );
    on_server(&mut kit, |referee, ctx| {
        referee
            .scores
            .iter_mut()
            .for_each(|score| score.points = 10 + score.player.0);
        (referee.next_asteroid, referee.asteroids_launched) = (ctx.timer(9.0), 4);
    });
    wreck(&mut kit, 2);
    kit.run(1.0);
    let (before, ship) = (referee(&kit, 0).clone(), kit[1].own("ship"));

    lose_host(&mut kit);
    let new_host = |kit: &Kit| {
        [1, 2]
            .into_iter()
            .find(|peer| kit[*peer].network.role() == Some(Role::Host))
    };
    kit.run_until(seconds, "a new host", |kit| {
        new_host(kit).is_some()
            && [1, 2]
                .iter()
                .all(|peer| kit[*peer].status() == Status::Playing)
    });
    let host = new_host(&kit).unwrap();
    let after = referee(&kit, host);
    assert_eq!(
        (after.phase, after.next_asteroid, after.asteroids_launched),
        (Phase::Playing, before.next_asteroid, 4)
    );
    assert!((kit[host].with(rock, |ctx| ctx.velocity()) - velocity).norm() < 0.02);

    kit.run_until(5.0, "the respawn", |kit| {
        referee(kit, 2)
            .score(kit[2].player())
            .unwrap()
            .respawn
            .is_none()
    });
    kit.run_until(9.0, "the next asteroid", |kit| {
        kit[host].objects("asteroid").len() == 2
    });
    assert!(kit[host].network.round_in_progress());
    assert_eq!(
        kit[host].with(rock, |ctx| ctx.timer(0.0)),
        before.next_asteroid,
        "it comes at its tick"
    );
    kit.run(1.0);
    for peer in [1, 2] {
        let player = kit[peer].player();
        let expected = Score {
            respawn: None,
            ..before.score(player).unwrap().clone()
        };
        assert_eq!(referee(&kit, 3 - peer).score(player), Some(&expected));
        assert_eq!(kit[peer].objects("asteroid"), kit[host].objects("asteroid"));
        assert!(kit[peer].has(rock));
        for owner in [1, 2] {
            let (ship, seat) = (
                kit[owner].own("ship"),
                before.seat(kit[owner].player()).unwrap(),
            );
            assert_eq!(
                kit[peer].with(ship, |ctx| ctx.spawn_data()),
                Some(seat.paint)
            );
        }
    }
    assert_eq!(kit[1].own("ship"), ship);

    // The player who is not the host can still score.
    let newest = kit[host].objects("asteroid")[1];
    kit[host].with(newest, |ctx| ctx.despawn());
    let (guest_ship, guest) = (kit[3 - host].own("ship"), kit[3 - host].player());
    let behind = kit[host].pose(rock).position - Vector3::z() * 10.0;
    kit[host].with(guest_ship, |ctx| ctx.teleport(behind));
    kit.run(0.7);
    tap(&mut kit, 3 - host, KeyCode::Space);

    kit.run_until(2.0, "the hit", |kit| {
        referee(kit, 3 - host).score(guest).unwrap().points == 12 + guest.0
    });
    assert_no_mistakes(&kit);
}

#[test]
fn a_round_outlives_a_host_that_leaves() {
    round_continues(|kit| kit[0].leave(), 2.0);
}

#[test]
fn a_round_outlives_a_host_that_freezes() {
    round_continues(|kit| kit[0].freeze(true), 4.0);
}
