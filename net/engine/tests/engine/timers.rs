//! A timer reads the same from any script, and only runs while the match does.

use crate::lab::*;
use fyrox::scene::Scene;
use fyrox_naia::{Authority, NetworkIdentity, Prediction, Status, prelude::*, testkit::Kit};

fn reads_alike(edit: fn(&mut NetworkIdentity)) {
    let mut kit = lab()
        .edit("data/thing.rgs", with_actor)
        .edit("data/thing.rgs", identity(edit))
        .conditions(LAG)
        .host()
        .clients(1)
        .start();
    kit.run(1.0);
    on(Cue::Act, |actor, ctx| {
        actor.timer = ctx.timer(3.0);
        Ok(())
    });
    for peer in 0..2 {
        act(&mut kit, peer);
        let (id, director) = (kit[peer].own("thing"), kit[peer].objects("Director")[0]);
        for reader in [id, director] {
            let left = kit[peer].with(reader, |ctx| {
                ctx.get::<Actor>(id).unwrap().timer.seconds_left(ctx)
            });
            assert!((left - 1.8).abs() < 0.06, "peer {peer} reads {left}");
        }
    }
}

#[test]
fn predicted_timer_reads_alike_from_any_script() {
    reads_alike(|it| *it.prediction = Prediction::Controller);
}

#[test]
fn owners_timer_reads_alike_from_any_script() {
    reads_alike(|it| *it.authority = Authority::Owner);
}

fn acting_director(scene: &mut Scene) {
    let director = child(scene, scene.graph.get_root(), "Director");
    scene.graph[director].add_script(Actor::default());
}

/// A host and two clients with persistent, predicted players. The last takes 8 s to load the annex.
fn slow_change(before: impl FnOnce(&mut Kit)) -> Kit {
    let lasting = identity(|it| (*it.persistent, *it.prediction) = (true, Prediction::Controller));
    let mut kit = lab()
        .edit("data/thing.rgs", with_actor)
        .edit("data/thing.rgs", lasting)
        .edit("data/annex.rgs", acting_director)
        .conditions(LAG)
        .host()
        .clients(2)
        .start();
    kit.run(1.0);
    before(&mut kit);
    kit[2].delay_loading(8.0);
    kit[0].with(None, |ctx| ctx.change_level("annex")).unwrap();
    kit.run(1.0);
    kit
}

fn seconds_left(kit: &mut Kit, peer: usize, id: NetId) -> f32 {
    kit[peer].with_script(id, |actor: &mut Actor, ctx| actor.timer.seconds_left(ctx))
}

#[test]
fn timer_from_on_spawn_waits_for_a_slow_loader() {
    let mut kit = slow_change(|_| {
        on(Cue::Spawn, |actor, ctx| {
            if ctx.is_server() {
                actor.timer = ctx.timer(5.0);
            }
            Ok(())
        });
    });
    let director = kit[0].objects("Director")[0];
    kit.run_until(10.0, "the first tick", |kit| {
        kit[0].script::<Director>(director).ticks > 0
    });
    let left = seconds_left(&mut kit, 0, director);
    assert!(left > 4.9, "{left}");
    kit.run(2.0);
    for peer in 0..3 {
        let left = seconds_left(&mut kit, peer, director);
        assert!((left - 3.0).abs() < 0.4, "peer {peer} reads {left}");
    }
}

#[test]
fn clock_and_timers_stand_still_while_play_waits() {
    let mut kit = slow_change(|kit| {
        let id = kit[1].own("thing");
        kit[0].with_script(id, |actor: &mut Actor, ctx| actor.timer = ctx.timer(5.0));
    });
    let id = kit[1].own("thing");
    let ticks = |kit: &mut Kit| [0, 1].map(|peer| kit[peer].with(id, |ctx| ctx.tick()));
    let before = ticks(&mut kit);
    kit.run(6.0);
    assert_eq!(ticks(&mut kit), before);
    assert!((0..2).all(|peer| seconds_left(&mut kit, peer, id) > 4.5));
}

#[test]
fn those_who_wait_are_told_so() {
    let mut kit = slow_change(|_| {});
    let statuses = |kit: &Kit| [0, 1, 2].map(|peer| kit[peer].status());
    assert_eq!(
        statuses(&kit),
        [Status::Waiting, Status::Waiting, Status::Loading]
    );
    kit.run(8.0);
    assert_eq!(statuses(&kit), [const { Status::Playing }; 3]);
}

#[test]
fn player_who_waits_makes_no_rollbacks() {
    let mut kit = slow_change(|kit| kit[1].press(KeyCode::KeyW));
    let id = kit[1].own("thing");
    let state = |kit: &Kit| (kit[1].network.stats().rollbacks, kit[1].pose(id).position);
    let before = state(&kit);
    kit.run(6.0);
    assert_eq!(state(&kit), before);
    kit.run(3.0);
    assert!(kit[0].pose(id).position.x > before.1.x + 3.0);
}
