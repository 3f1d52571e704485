use super::*;
use crate::{
    senses::shown,
    table::{for_two, join},
};
use fyrox::scene::camera::Projection;
use fyrox_naia::{ControlEvent, Status, testkit::BAD_LINK};
use game::asteroids::HALF_SIZE;

#[test]
fn shows_names_and_ready_marks_set_by_key_or_mouse() {
    on_both("asteroids", BAD_LINK, |kit, [a, b]| {
        let row = referee(kit, b)
            .seats
            .iter()
            .position(|seat| seat.player == kit[a].player())
            .unwrap();
        let mark = |kit: &Kit| shown(kit, b, &format!("seat {row} mark"));
        assert_eq!(
            shown(kit, b, &format!("seat {row} name")),
            kit[a].network.settings.name
        );
        assert_eq!(shown(kit, b, "seat 2 name"), "");
        assert_eq!(mark(kit), "not ready");

        tap(kit, a, KeyCode::Enter);
        kit.run(6.0);
        assert_eq!(mark(kit), "READY");
        assert_eq!(
            referee(kit, 0).phase,
            Phase::Lobby,
            "one player is not ready"
        );

        kit[a].control(ControlEvent::Clicked("ready".to_owned()));
        kit.run_until(2.0, "the mark to go", |kit| mark(kit) == "not ready");
    });
}

#[test]
fn counts_down_five_seconds_once_all_are_ready() {
    on_both("asteroids", Conditions::CLEAN, |kit, [a, b]| {
        tap(kit, b, KeyCode::Enter);
        tap(kit, a, KeyCode::Enter);
        kit.run_until(1.0, "the countdown", |kit| {
            referee(kit, 0).phase == Phase::Countdown
        });
        let first = ticks_until(kit, "three", |kit| {
            shown(kit, b, "status") == "Starting in 3"
        });
        assert!(!kit[0].network.round_in_progress() && kit[0].objects("ship").is_empty());
        let rest = ticks_until(kit, "the round", |kit| {
            referee(kit, 0).phase == Phase::Playing
        });
        assert_eq!(first + rest, 300);
        assert!(kit[0].network.round_in_progress());
    });
}

#[test]
fn the_countdown_waits_for_a_newcomer_but_not_for_a_leaver() {
    on_both("asteroids", Conditions::CLEAN, |kit, [a, b]| {
        tap(kit, a, KeyCode::Enter);
        tap(kit, b, KeyCode::Enter);
        kit.run(1.0);
        assert_eq!(referee(kit, 0).phase, Phase::Countdown);
        let newcomer = join(kit);
        assert_eq!(referee(kit, 0).phase, Phase::Lobby);
        kit[newcomer].leave();
        kit.run_until(7.0, "the round", |kit| kit[0].objects("ship").len() == 2);
    });
}

#[test]
fn seats_eight_players_in_eight_colours_and_refuses_a_ninth() {
    let mut kit = for_two("asteroids", true, Conditions::CLEAN)
        .clients(7)
        .start();
    kit[3].leave();
    kit.run(0.5);
    join(&mut kit);
    let mut colors: Vec<_> = referee(&kit, 0)
        .seats
        .iter()
        .map(|seat| seat.paint.0)
        .collect();
    colors.sort_unstable();
    assert_eq!(colors, [0, 1, 2, 3, 4, 5, 6, 7]);
    let ninth = kit.join_with(|_| {});
    kit.run_until(5.0, "the refusal", |kit| {
        matches!(kit[ninth].status(), Status::Ended(_))
    });

    start_round(&mut kit, &[0, 1, 2, 4, 5, 6, 7, 8]);
    let places: Vec<_> = kit[0]
        .objects("ship")
        .iter()
        .map(|ship| kit[0].pose(*ship).position)
        .collect();
    assert_eq!(places.len(), 8);
    for (place, next) in places.iter().zip(places.iter().cycle().skip(1)) {
        assert!(
            (place.norm() - 9.0).abs() < 0.01,
            "{place:?} is off the circle"
        );
        assert!((place.angle(next).to_degrees() - 45.0).abs() < 0.1);
    }
}

#[test]
fn one_player_can_play() {
    let mut kit = for_two("asteroids", true, Conditions::CLEAN)
        .clients(0)
        .start();
    kit.run(0.5);
    start_round(&mut kit, &[0]);
    assert_eq!(kit[0].objects("ship").len(), 1);
}

#[test]
fn the_camera_shows_the_whole_field_in_any_window() {
    let mut kit = for_two("asteroids", true, Conditions::CLEAN)
        .clients(0)
        .start();
    for (width, height) in [
        (400.0, 300.0),
        (1920.0, 1080.0),
        (300.0, 900.0),
        (3000.0, 400.0),
    ] {
        kit[0].control(ControlEvent::Resized(Vector2::new(width, height)));
        kit.step();
        let projection = on_server(&mut kit, |_, ctx| ctx.camera().unwrap().projection_value());
        let Projection::Orthographic(projection) = projection else {
            panic!("{projection:?}")
        };
        let seen = Vector2::new(width / height, 1.0) * projection.vertical_size;
        let spare = seen.component_div(&HALF_SIZE).min();
        assert!((1.0..1.05).contains(&spare), "{seen:?} at {width}x{height}");
    }
}
