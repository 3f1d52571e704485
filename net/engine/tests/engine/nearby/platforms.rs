//! Dynamic bodies on a deck, and in its way.

use super::*;

const CONTROLS: [Control; 4] = [
    (Authority::Server, Prediction::Off),
    (Authority::Server, Prediction::Controller),
    NEARBY,
    (Authority::Owner, Prediction::Off),
];

#[test]
fn a_deck_carries_riders_on_every_screen_under_every_authority() {
    let decks = [CONTROLS[0], NEARBY, CONTROLS[3]];
    for (rider, control) in CONTROLS
        .into_iter()
        .flat_map(|it| decks.map(|deck| (it, deck)))
    {
        println!("{rider:?} on {control:?}");
        let mut kit = fair(rider, control).start();
        let owner = (control.0 == Authority::Owner).then(|| kit[2].player());
        let deck = share(&mut kit, "post", at(0.0, 20.0, 0.0).owner(owner));
        let riders = [(1, 2.0), (2, -2.0)]
            .map(|(peer, x)| enter(&mut kit, peer, Vector3::new(x, 20.8, 0.0), 0.4));
        kit.run(1.0);
        set_off(&mut kit, deck, Vector3::new(1.5, 1.0, -1.0));
        kit.run(3.0);
        let before = kit[1].network.stats().rollbacks;
        for _ in 0..120 {
            kit.step();
            for (peer, id) in (1..=2).flat_map(|peer| riders.map(|id| (peer, id))) {
                let place = kit[peer].pose(id).position - kit[peer].pose(deck).position;
                let is_aboard = (place.y - 0.75).abs() < 0.05 && place.xz().norm() < 3.0;
                assert!(is_aboard, "peer {peer} draws {id} at {place:?}");
            }
        }
        assert!(kit[0].pose(deck).position.x > 6.0);
        if control.0 == Authority::Server {
            assert!(kit[1].network.stats().rollbacks - before <= 1);
        }
    }
}

#[test]
fn a_deck_pushes_what_is_in_its_way_under_every_authority() {
    for control in CONTROLS {
        println!("{control:?}");
        let mut kit = fair(control, NEARBY).start();
        let deck = share(&mut kit, "post", at(-7.0, 0.5, 0.0));
        let id = enter(&mut kit, 1, Vector3::y() * 0.5, 0.0);
        set_off(&mut kit, deck, Vector3::x() * 2.0);
        kit.run(4.0);
        let gap = kit[1].pose(id).position.x - kit[1].pose(deck).position.x;
        assert!((gap - 5.5).abs() < 0.1, "{gap}");
    }
}

#[test]
fn check_warns_of_what_a_predicted_player_would_meet_in_the_past() {
    let blamed = |dodgem, deck| {
        let kit = fair(dodgem, deck).clients(0).start();
        let level = prefab(&kit, "lab").unwrap();
        let level = level.data_ref();
        let (game, graph) = (
            game().script::<Dodgem>().script::<Deck>(),
            &level.get_scene().graph,
        );
        let warnings = fyrox_naia::check::warnings(&game, graph, graph.get_root());
        warnings
            .iter()
            .filter(|it| it.message.contains("`Box`") && it.message.contains("rubber-band"))
            .count()
    };
    assert_eq!(blamed(NEARBY, NEARBY), 0);
    assert_eq!(blamed(NEARBY, CONTROLS[0]), 1);
    assert_eq!(blamed(CONTROLS[1], CONTROLS[0]), 2);
    assert_eq!(blamed(CONTROLS[0], CONTROLS[0]), 0);
}

#[test]
fn a_body_that_is_turned_by_its_transform_has_that_spin_at_every_heading() {
    let mut kit = fair(NEARBY, CONTROLS[0])
        .edit("data/post.rgs", with_actor)
        .start();
    on(Cue::Tick, |_, ctx| {
        ctx.turn(ctx.root(), Vector3::y(), 2.0 * ctx.dt(), ..)
    });
    let deck = share(&mut kit, "post", at(0.0, 20.0, 0.0));
    kit.run(0.5);
    for _ in 0..7 * 60 {
        let before = kit[1].pose(deck);
        kit.step();
        assert_near(before.forward(), kit[1].pose(deck).forward(), 0.05);
        assert_near(
            kit[0].with(deck, |ctx| ctx.spin()),
            Vector3::y() * 2.0,
            0.05,
        );
    }
}

#[test]
fn a_replay_takes_the_deck_that_a_client_owns_back_with_its_rider() {
    let mut kit = fair(NEARBY, CONTROLS[3]).start();
    let owner = kit[1].player();
    let deck = share(&mut kit, "post", at(0.0, 20.0, 0.0).owner(owner));
    let id = enter(&mut kit, 1, Vector3::y() * 20.8, 0.0);
    kit.run(1.0);
    set_off(&mut kit, deck, Vector3::x() * 4.0);
    kit.run(2.0);
    kit[0].with(id, |ctx| ctx.set_velocity(Vector3::new(4.0, 0.0, 1.0)));
    kit.run(2.0);
    let before = kit[1].network.stats().rollbacks;
    kit.run(1.0);
    let [theirs, ours] =
        [0, 1].map(|peer| kit[peer].pose(id).position - kit[peer].pose(deck).position);
    assert_near(ours, theirs, 0.03);
    assert!(kit[1].network.stats().rollbacks - before < 5);
}
