use super::*;
use crate::{
    senses::{Heard, shown},
    table::join,
};
use fyrox::scene::sound::Sound;
use fyrox_naia::{Role, Status, testkit::BAD_LINK};

fn leave_one_life(kit: &mut Kit) {
    on_server(kit, |referee, _| {
        referee.scores.iter_mut().for_each(|score| score.lives = 1)
    });
}

#[test]
fn three_lives_with_a_respawn_after_four_seconds() {
    in_round(BAD_LINK, |kit, [a, b]| {
        for lives in [2, 1] {
            wreck(kit, b);
            assert_eq!(score(kit, b).lives, lives);
            assert_eq!(
                ticks_until(kit, "a new ship", |kit| kit[0].objects("ship").len() == 2),
                240
            );
            kit.run(2.1);
        }
        wreck(kit, b);
        kit.run(6.0);
        assert_eq!((score(kit, a).lives, score(kit, b).lives), (3, 0));
        assert_eq!(kit[b].objects("ship"), [kit[a].own("ship")]);
        assert_eq!(
            (referee(kit, b).phase, shown(kit, b, "notice").as_str()),
            (Phase::Playing, "Out of lives")
        );
    });
}

#[test]
fn a_ship_that_respawns_inside_an_asteroid_is_shielded() {
    in_round(Conditions::CLEAN, |kit, [_, b]| {
        let place = kit[0].pose(kit[b].own("ship"));
        wreck(kit, b);
        spawn_asteroid(kit, place);
        kit.run(5.5);
        assert_eq!((score(kit, b).lives, kit[0].objects("ship").len()), (2, 2));
    });
}

#[test]
fn the_winner_is_shown_and_then_the_lobby() {
    in_round(BAD_LINK, |kit, [a, b]| {
        spawn_asteroid(kit, Vector3::x() * 25.0);
        spawn_bullet(kit, b, Vector3::x() * 25.0);
        leave_one_life(kit);
        wreck(kit, b);
        wreck(kit, a);
        kit.run(1.0);
        assert!(!kit[0].network.round_in_progress());
        for peer in [a, b] {
            assert_eq!(
                shown(kit, peer, "banner"),
                format!("{} wins!", kit[b].network.settings.name)
            );
            assert_eq!(shown(kit, peer, "score 0 points"), "2");
            assert_eq!(kit[peer].objects("small_asteroid"), []);
        }
        kit.run(5.0);
        assert_eq!(
            (
                shown(kit, b, "banner").as_str(),
                shown(kit, b, "seat 0 mark").as_str()
            ),
            ("", "not ready")
        );
        start_round(kit, &[a, b]);
        assert_eq!((score(kit, b).points, score(kit, b).lives), (0, 3));
    });
}

#[test]
fn a_late_joiner_watches_until_the_next_round() {
    in_round(BAD_LINK, |kit, [a, b]| {
        let rock = spawn_asteroid(kit, Vector3::x() * 25.0);
        let late = join(kit);
        tap(kit, late, KeyCode::Enter);
        kit.run(5.0);
        assert_eq!(shown(kit, late, "notice"), "Watching until the next round");
        assert!(kit[late].has(rock) && kit[late].objects("ship").len() == 2);
        assert_eq!(referee(kit, late).scores, referee(kit, 0).scores);

        leave_one_life(kit);
        wreck(kit, a);
        wreck(kit, b);
        kit.run(1.0);
        assert!(shown(kit, late, "banner").starts_with("A tie"));
        kit.run(5.0);
        start_round(kit, &[a, b, late]);
        assert_eq!(
            (kit[0].objects("ship").len(), score(kit, late).lives),
            (3, 3)
        );
    });
}

#[test]
fn a_round_that_everyone_leaves_ends() {
    let mut kit = crate::table::for_two("asteroids", false, Conditions::CLEAN).start();
    kit.run(0.5);
    start_round(&mut kit, &[1, 2]);
    spawn_asteroid(&mut kit, Vector3::x() * 25.0);
    kit[1].leave();
    kit[2].leave();
    kit.run(1.0);
    assert_eq!(
        (referee(&kit, 0).phase, kit[0].network.round_in_progress()),
        (Phase::Lobby, false)
    );
    assert_eq!(kit[0].objects("asteroid"), []);
}

#[test]
fn each_sound_plays_once_for_each_player_and_never_on_a_server() {
    on_both("asteroids", BAD_LINK, |kit, [a, b]| {
        let mut heard = Heard::default();
        on_server(kit, |referee, _| *referee.lives = 1);
        tap(kit, a, KeyCode::Enter);
        tap(kit, b, KeyCode::Enter);
        heard.listen(kit, 6.0);
        on_server(kit, |referee, ctx| {
            referee.next_asteroid = ctx.timer(1000.0)
        });
        let first = kit[0].objects("asteroid")[0];
        kit[0].with(first, |ctx| ctx.despawn());
        for peer in [a, b] {
            tap(kit, peer, KeyCode::Space);
            heard.listen(kit, 1.0);
        }
        spawn_asteroid(kit, Vector3::x() * 22.0);
        spawn_bullet(kit, a, Vector3::x() * 22.0 + Vector3::z() * 2.9);
        heard.listen(kit, 1.0);
        let fragment = kit[0].pose(kit[0].objects("small_asteroid")[0]).position;
        spawn_bullet(kit, b, fragment);
        heard.listen(kit, 0.5);
        wreck(kit, a);
        wreck(kit, b);
        heard.listen(kit, 2.0);

        let mut expected = vec!["Beep"; 5];
        expected.extend([
            "Crumble", "Engine", "Engine", "Shot", "Shot", "Split", "Winner", "Wreck", "Wreck",
        ]);
        assert_eq!((heard.by(a), heard.by(b)), (expected.clone(), expected));
        if a != 0 {
            assert_eq!(heard.by(0), [""; 0]);
        }
        kit.run(2.0);
        let sounds = |peer: usize| {
            kit[peer]
                .scene()
                .graph
                .linear_iter()
                .filter(|node| node.cast::<Sound>().is_some())
                .count()
        };
        assert_eq!([0, a, b].map(sounds), [0; 3]);
    });
}

#[test]
fn everyone_hears_an_engine_while_it_thrusts() {
    in_round(BAD_LINK, |kit, [a, b]| {
        let loudness = |kit: &Kit| {
            [a, b].map(|peer| {
                kit[peer]
                    .scene()
                    .graph
                    .linear_iter()
                    .filter_map(|node| Some(node.cast::<Sound>()?.gain()))
                    .sum::<f32>()
            })
        };
        kit[b].press(KeyCode::ArrowUp);
        kit.run_until(1.0, "one engine", |kit| loudness(kit) == [1.0; 2]);
        kit[b].release(KeyCode::ArrowUp);
        kit.run_until(1.0, "silence", |kit| loudness(kit) == [0.0; 2]);
    });
}

#[test]
fn a_player_who_rejoins_has_the_same_ship_and_score() {
    in_round(BAD_LINK, |kit, [_, b]| {
        spawn_asteroid(kit, Vector3::x() * 25.0);
        spawn_bullet(kit, b, Vector3::x() * 25.0);
        kit.run(0.1);
        for id in kit[0].objects("small_asteroid") {
            kit[0].with(id, |ctx| ctx.despawn());
        }
        let (ship, player) = (kit[b].own("ship"), kit[b].player());
        kit[b].cut_link(true);
        kit.run_until(12.0, "the loss", |kit| {
            kit[b].status() == Status::Reconnecting
        });
        kit[b].cut_link(false);
        // A host's successor may host its own copy for a moment, until it finds the host again.
        kit.run_until(10.0, "the return", |kit| {
            kit[b].status() == Status::Playing && kit[b].network.role() == Some(Role::Client)
        });
        kit.run(1.0);
        assert_eq!((kit[b].own("ship"), kit[b].player()), (ship, player));
        assert_eq!(shown(kit, b, "score 0 points"), "2");
        tap(kit, b, KeyCode::Space);
        kit.run_until(1.0, "a shot", |kit| kit[0].objects("bullet").len() == 1);
    });
}
