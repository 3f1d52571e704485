//! Other players' objects, which are predicted while they are near.

use super::*;
use std::collections::BTreeMap;

/// The furthest that a pusher's first prediction of a tick is from the server's, in metres.
fn push_error(mut kit: Kit, heading: f32) -> f32 {
    let ahead = UnitQuaternion::new(Vector3::y() * heading) * Vector3::z();
    let (pusher_peer, start) = (kit.len() - 1, Vector3::y() * 0.5);
    let pusher = enter(&mut kit, pusher_peer, start, heading);
    let pushed = enter(&mut kit, pusher_peer - 1, start + ahead * 4.0, heading);
    kit.run(2.0);
    kit[pusher_peer].press(KeyCode::KeyW);
    let (mut predicted, mut furthest) = (BTreeMap::new(), 0f32);
    for _ in 0..180 {
        kit.step();
        let [(tick, guess), (now, truth)] = [pusher_peer, 0]
            .map(|peer| kit[peer].with(pusher, |ctx| (ctx.tick(), ctx.pose().position)));
        predicted.entry(tick).or_insert(guess);
        if let Some(guess) = predicted.get(&now) {
            furthest = furthest.max((guess - truth).norm());
        }
    }
    assert!(kit[0].pose(pushed).position.dot(&ahead) > 10.0);
    furthest
}

#[test]
fn a_push_is_foreseen_at_any_heading_against_a_client_or_a_host() {
    let builder = |prediction| fair((Authority::Server, prediction), NEARBY);
    for heading in [0.0, 2.1, std::f32::consts::PI] {
        let nearby = || builder(Prediction::Nearby);
        for kit in [nearby().start(), nearby().host().clients(1).start()] {
            let error = push_error(kit, heading);
            assert!(error < 0.05, "{error} m at {heading}");
        }
    }
    assert!(push_error(builder(Prediction::Controller).start(), 0.0) > 0.3);
}

#[test]
fn a_passer_by_is_predicted_only_while_near_and_never_jumps() {
    let mut kit = fair(NEARBY, NEARBY).start();
    enter(&mut kit, 1, Vector3::y() * 0.5, 0.0);
    let passer = enter(&mut kit, 2, Vector3::new(2.0, 0.5, -50.0), 0.0);
    kit[2].press(KeyCode::KeyW);
    kit.run(1.5);
    let ticks = |kit: &Kit| kit[1].script::<Dodgem>(passer).ticks;
    assert_eq!(ticks(&kit), 0);

    let mut all = strides(&mut kit, 1, passer, 8 * 60 + 30);
    let lead = (kit[1].pose(passer).position - kit[2].pose(passer).position).norm();
    assert!(
        ticks(&kit) > 0 && lead < 0.3,
        "{lead} m from its own player's picture"
    );
    all.extend(strides(&mut kit, 1, passer, 10 * 60));
    let so_far = ticks(&kit);
    kit.run(1.0);
    assert_eq!(ticks(&kit), so_far);
    let uneven = all.iter().find(|it| (**it / all[0] - 1.0).abs() > 0.15);
    assert_eq!(uneven, None);
}

#[test]
fn a_neighbours_tick_spawns_plays_and_calls_nothing_of_its_own() {
    let mut kit = fair(NEARBY, NEARBY).start();
    enter(&mut kit, 1, Vector3::y() * 0.5, 0.0);
    let neighbour = enter(&mut kit, 2, Vector3::new(2.0, 0.5, 0.0), 0.0);
    let [puff, shot] = ["puff", "shot"].map(|name| prefab(&kit, name));
    on(Cue::Act, move |_, ctx| {
        ctx.effect(&puff, ctx.pose())?;
        ctx.spawn(&shot, at(0.0, 50.0, 0.0).owner(ctx.owner()))?;
        ctx.call_server(Report)?;
        say(ctx, "acts")
    });
    on(Cue::Report, |_, ctx| say(ctx, "hears"));
    kit.run(1.0);
    kit[2].press(KeyCode::KeyE);
    for _ in 0..40 {
        kit.step();
        assert!(kit[1].objects("shot").len() <= kit[0].objects("shot").len());
    }
    assert!(kit[1].script::<Dodgem>(neighbour).ticks > 0);
    assert!(
        said(&kit[1]).contains(&"acts".to_owned()),
        "it has the input"
    );
    assert_eq!(effects(&kit), [1, 1]);
    assert!(said(&kit[0]).iter().filter(|it| *it == "hears").count() <= 1);
}

#[test]
fn a_neighbour_whose_player_hitches_or_leaves_ends_up_where_the_server_has_it() {
    let mut kit = fair(NEARBY, NEARBY).start();
    let own = enter(&mut kit, 1, Vector3::y() * 0.5, 0.0);
    let other = enter(&mut kit, 2, Vector3::new(0.0, 0.5, 3.0), 3.1);
    kit[2].press(KeyCode::KeyW);
    kit.run(1.0);
    kit[2].freeze(true);
    kit.run(2.0);
    kit[2].release(KeyCode::KeyW);
    kit[2].freeze(false);
    kit.run(3.0);
    for id in [own, other] {
        assert_near(kit[1].pose(id).position, kit[0].pose(id).position, 0.01);
    }
    kit[2].leave();
    kit.run(1.0);
    assert!(!kit[1].has(other));
    kit.assert_agree();
}

#[test]
fn an_owned_body_and_the_servers_do_not_push_each_other_on_for_ever() {
    let mut kit = fair((Authority::Owner, Prediction::Off), NEARBY).start();
    let own = enter(&mut kit, 1, Vector3::y() * 0.5, 0.0);
    let other = share(&mut kit, "brick", at(0.3, 0.5, 1.0));
    kit.run(1.0);
    // As after a hitch: both are under way, and the owner has the other behind it.
    kit[0].with(other, |ctx| ctx.set_velocity(Vector3::z() * 12.0));
    kit.run(0.1);
    kit[1].with(own, |ctx| {
        ctx.teleport(Vector3::new(0.0, 0.5, 1.4));
        ctx.set_velocity(Vector3::z() * 12.0);
    });
    kit.run(8.0);
    assert!(kit[0].with(other, |ctx| ctx.velocity().norm()) < 0.01);
    kit.assert_agree();
}
