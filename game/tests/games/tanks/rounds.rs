//! Rounds and scores.

use super::{battle, damage, everywhere, health, points};
use crate::table::{assert_no_mistakes, for_two, join};
use fyrox_naia::{Conditions, Role, testkit::BAD_LINK};
use game::tanks::Battle;

#[test]
fn bots_finish_rounds_and_all_agree_on_the_scores() {
    for host in [false, true] {
        let mut kit = for_two("tanks", host, BAD_LINK).clients(3).bots().start();
        let level = kit[0].objects("Battle")[0];
        kit[0].with_script::<Battle, _>(level, |battle, _| *battle.points_to_win = 9);
        for round in 1..=2 {
            kit.run_until(7.0, "the start", |kit| {
                battle(kit, 0).playing && battle(kit, 0).round == round
            });
            kit.run_until(170.0, "a win", |kit| !battle(kit, 0).playing);
            kit.run(1.5);
            let scores = &battle(&kit, 0).scores;
            assert!(scores.iter().any(|score| score.points >= 9), "{scores:?}");
            for peer in 1..kit.len() {
                assert_eq!(&battle(&kit, peer).scores, scores, "peer {peer}");
            }
        }
        assert_no_mistakes(&kit);
    }
}

#[test]
fn time_ends_a_round_and_the_next_starts_afresh() {
    everywhere(|kit, [first, second]| {
        let (level, player) = (kit[0].objects("Battle")[0], kit[second.peer].player());
        assert!(kit[0].network.round_in_progress());
        kit[0].with(first.tank, |ctx| Battle::award(Some(player), 1, ctx));
        kit[0].with_script::<Battle, _>(level, |battle, ctx| battle.clock = ctx.timer(0.2));
        kit.run(1.0);
        assert!(!kit[0].network.round_in_progress());
        assert_eq!(battle(kit, second.peer).leader(), Some(player));

        damage(kit, second.tank, 50, None);
        damage(kit, first.tank, 100, Some(player));
        assert_eq!(points(kit, 0, second), 1, "nothing scores in the break");
        kit.run(6.0);
        assert!(kit[0].network.round_in_progress());
        assert_eq!(
            (
                battle(kit, second.peer).round,
                points(kit, second.peer, second)
            ),
            (2, 0)
        );
        assert_eq!(health(kit, second.peer, second.tank), 100);
    });
}

#[test]
fn an_empty_server_has_no_round_and_no_scores() {
    let mut kit = for_two("tanks", false, Conditions::CLEAN).start();
    kit[1].leave();
    kit.run(0.5);
    assert_eq!(battle(&kit, 2).scores.len(), 1);
    kit[2].leave();
    kit.run(0.5);
    assert!(battle(&kit, 0).scores.is_empty() && kit[0].objects("tank").is_empty());
    assert!(!kit[0].network.round_in_progress());
    join(&mut kit);
    assert!(kit[0].network.round_in_progress());
}

#[test]
fn the_round_outlives_its_host() {
    let mut kit = for_two("tanks", true, BAD_LINK).clients(2).start();
    let (player, wreck, dented) = (kit[1].player(), kit[2].own("tank"), kit[1].own("tank"));
    kit.run(1.0);
    damage(&mut kit, dented, 35, None);
    damage(&mut kit, wreck, 100, Some(player));
    kit.run(1.5);
    let before = battle(&kit, 0).clone();
    kit[0].leave();
    kit.run_until(5.0, "a new host", |kit| {
        (1..3).any(|peer| kit[peer].network.role() == Some(Role::Host))
    });
    kit.run(4.0);
    let host = (1..3)
        .find(|peer| kit[*peer].network.role() == Some(Role::Host))
        .unwrap();
    assert_eq!(battle(&kit, host).next_asteroid, before.next_asteroid);
    for peer in 1..3 {
        let after = battle(&kit, peer);
        assert_eq!(
            (after.round, after.playing, after.clock),
            (1, true, before.clock)
        );
        assert_eq!((after.scores.len(), after.leader()), (2, Some(player)));
        assert_eq!(
            [dented, wreck].map(|tank| health(&kit, peer, tank)),
            [65, 100]
        );
    }
}
