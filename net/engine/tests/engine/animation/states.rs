//! States, and what the server, an owner and prediction each set.

use super::*;

#[test]
fn a_state_outlasts_its_rule_through_a_join_a_level_change_and_a_migration() {
    for kind in KINDS {
        let (mut kit, _) = start(kind, LAG);
        trigger(&mut kit, author(kind), "fall");
        kit.run(1.0);
        let early = kit.join();
        kit.run(0.3);
        let (_, progress) = state(&mut kit, author(kind));
        for peer in [0, 1, 2, early] {
            let (name, theirs) = state(&mut kit, peer);
            assert_eq!(name, "Fall", "peer {peer}");
            let late = (progress - theirs) * FALL_SECONDS;
            assert!((-0.02..0.35).contains(&late), "peer {peer}: {late} s");
        }
        kit.run(FALL_SECONDS);
        kit.join();
        kit.run(0.5);
        let all_are = |kit: &mut Kit, first: usize, wanted: &str| {
            for peer in first..kit.len() {
                assert_eq!(state(kit, peer).0, wanted, "peer {peer}");
            }
        };
        all_are(&mut kit, 0, "Down");
        kit[0].with(None, |ctx| ctx.change_level("annex").unwrap());
        kit.run(2.0);
        all_are(&mut kit, 0, "Down");
        migrate(&mut kit);
        all_are(&mut kit, 1, "Down");
        // The new host's machine, which only followed, now has to decide.
        let server = kit.server().unwrap();
        set(&mut kit, server, "rise", Parameter::Rule(true));
        kit.run(1.0);
        all_are(&mut kit, 1, "Idle");
    }
}

#[test]
fn each_peer_enters_each_state_once_and_hears_its_clip_once() {
    for kind in KINDS {
        let (mut kit, _) = start(kind, LAG);
        for round in 0..6 {
            // From the server too, where it is not the author; for one tick, and for many.
            let peer = if round < 3 { author(kind) } else { 0 };
            set(&mut kit, peer, "hurt", Parameter::Rule(true));
            kit.run([0.01, 0.05, 0.2][round % 3]);
            set(&mut kit, peer, "hurt", Parameter::Rule(false));
            kit.run(1.51);
            for peer in 0..3 {
                let what = format!("round {round}, peer {peer}");
                assert_eq!(states_entered(&mut kit, peer), ["Hurt", "Idle"], "{what}");
                assert_eq!(signals(&mut kit, peer, "flinch"), ["0.1"], "{what}");
            }
        }
    }
}

#[test]
fn what_the_server_sets_reaches_everyone_and_leaves_the_rest_to_the_owner() {
    for (kind, link) in [Kind::Predicted, Kind::Owned]
        .into_iter()
        .flat_map(|kind| [(kind, LAG), (kind, BAD_LINK)])
    {
        let (mut kit, _) = start(kind, link);
        set(&mut kit, 0, "limp", Parameter::Weight(0.5));
        with_clip(&mut kit, 0, "walk", |clip| {
            _ = clip.set_speed(2.0).set_enabled(true)
        });
        with_machine(&mut kit, 0, |machine| {
            machine.layers_mut()[0].set_weight(0.25)
        });
        for tick in 0..120 {
            // As a script's `tick` would: on the owner, and later on a server that simulates.
            let pace = |tick: i32| Parameter::Weight(tick.clamp(0, 60) as f32 / 64.0);
            set(&mut kit, 1, "pace", pace(tick));
            if kind == Kind::Predicted {
                set(&mut kit, 0, "pace", pace(tick - 8));
            }
            kit.step();
            let Parameter::Weight(now) = get(&mut kit, 1, "pace") else {
                panic!("the pace is a weight");
            };
            assert!(
                (now - tick.min(60) as f32 / 64.0).abs() < 0.001,
                "tick {tick}"
            );
            assert_eq!(get(&mut kit, 0, "limp"), Parameter::Weight(0.5));
        }
        for peer in 0..3 {
            assert_eq!(get(&mut kit, peer, "limp"), Parameter::Weight(0.5));
            let weight = with_machine(&mut kit, peer, |machine| machine.layers()[0].weight());
            let walk = with_clip(&mut kit, peer, "walk", |clip| {
                (clip.speed(), clip.is_enabled())
            });
            assert_eq!((weight, walk), (0.25, (2.0, true)), "peer {peer}");
        }
        assert_eq!(kit[1].report().stats.rollbacks, 0);
    }
}

#[test]
fn a_mispredicted_parameter_is_put_right_and_one_that_is_set_on_each_frame_is_left() {
    let (mut kit, _) = start(Kind::Predicted, LAG);
    set(&mut kit, 1, "limp", Parameter::Weight(1.0));
    let mut overruled = 0;
    for _ in 0..180 {
        set(&mut kit, 1, "pace", Parameter::Weight(1.0));
        kit.step();
        overruled += usize::from(get(&mut kit, 1, "pace") != Parameter::Weight(1.0));
    }
    assert_eq!(get(&mut kit, 1, "limp"), Parameter::Weight(0.0));
    assert!(overruled <= 1, "{overruled} times");
}

#[test]
fn a_clip_that_input_starts_plays_once_however_often_the_server_corrects() {
    for kind in [Kind::Predicted, Kind::Owned] {
        let (mut kit, id) = start(kind, LAG);
        for round in 0..4 {
            kit[1].press(KeyCode::Space);
            kit[1].release(KeyCode::Space);
            // Each is a rollback over the press, or a new state for the owner to start from.
            for step in 0..round {
                kit[0].with(id, |ctx| ctx.teleport(Vector3::x() * step as f32));
                kit.run([0.04, 0.3][step % 2]);
            }
            kit.run(1.5);
            for peer in 0..3 {
                let heard = signals(&mut kit, peer, "swing");
                assert_eq!(heard.len(), 3, "round {round}, peer {peer}: {heard:?}");
            }
        }
        assert_eq!(kit[1].report().stats.rollbacks > 0, kind == Kind::Predicted);
    }
}

#[test]
fn what_the_server_sets_at_a_spawn_or_with_a_teleport_reaches_the_owner() {
    for kind in [Kind::Predicted, Kind::Owned] {
        let mut kit = stage(kind).conditions(LAG).clients(2).start();
        let owner = kit[1].player();
        let id = lab::spawn(&mut kit, "post", at(0.0, 0.0, 0.0).owner(owner));
        for limp in [0.5, 0.25] {
            set(&mut kit, 0, "limp", Parameter::Weight(limp));
            kit[0].with(id, |ctx| ctx.teleport(Vector3::x() * limp));
            kit.run(2.0);
            for peer in 0..3 {
                assert_eq!(get(&mut kit, peer, "limp"), Parameter::Weight(limp));
            }
        }
    }
}
