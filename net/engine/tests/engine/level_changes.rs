//! What a level change keeps, and what it starts afresh.

use crate::lab::*;
use fyrox::scene::Scene;
use fyrox_naia::{Interest, Prediction, SpawnPoint, prelude::*, testkit::Kit};
use std::collections::BTreeSet;

fn go(kit: &mut Kit, level: &str) {
    let server = kit.server().unwrap();
    kit[server]
        .with(None, |ctx| ctx.change_level(level))
        .unwrap();
    kit.run(2.0);
}

#[test]
fn predicted_scripts_handles_name_its_own_nodes() {
    everywhere(|lab| {
        let lasting = |scene: &mut Scene| {
            with_actor(scene);
            let turret = child(scene, scene.graph.get_root(), "Turret");
            root(|actor: &mut Actor| *actor.part = turret)(scene);
            identity(|it| (*it.persistent, *it.prediction) = (true, Prediction::Controller))(scene);
        };
        let mut kit = lab.edit("data/thing.rgs", lasting).clients(1).start();
        on(Cue::Tick, |actor, ctx| {
            let root = ctx.root();
            if *actor.part != child(ctx.scene(), root, "Turret") {
                say(ctx, "a stale handle")?;
            }
            Ok(())
        });
        kit[1].press(KeyCode::KeyW);
        kit.run(1.0);
        go(&mut kit, "annex");
        go(&mut kit, "lab");
        assert_eq!([0, 1].map(|peer| said(&kit[peer]).len()), [0, 0]);
        assert!(kit[0].pose(kit[1].own("thing")).position.x > 10.0);
    });
}

#[test]
fn asking_on_every_tick_loads_once() {
    for seconds in [0.0, 0.5] {
        let mut kit = lab().edit("data/post.rgs", with_actor).clients(1).start();
        on(Cue::Tick, |_, ctx| Ok(ctx.change_level("annex")?));
        kit[0].delay_loading(seconds);
        spawn(&mut kit, "post", at(0.0, 0.0, 0.0));
        let mut directors = BTreeSet::new();
        for _ in 0..180 {
            directors.extend(kit[0].objects("Director"));
            kit.step();
        }
        assert_eq!(
            (kit[1].report().level.as_str(), directors.len()),
            ("annex", 2)
        );
    }
}

fn lasting_things() -> Kit {
    let lasting = identity(|it| *it.persistent = true);
    lab()
        .edit("data/thing.rgs", lasting)
        .conditions(LAG)
        .host()
        .clients(2)
        .start()
}

fn placed(kit: &Kit, peer: usize) -> Vec<NetId> {
    let things = kit[peer].objects("thing").into_iter();
    things.filter(|id| kit[peer].owner(*id).is_none()).collect()
}

#[test]
fn placed_persistent_object_is_not_placed_again() {
    let mut kit = lasting_things();
    go(&mut kit, "annex");
    let all = placed(&kit, 0);
    assert_eq!(all.len(), 3, "the lab's two and the annex's one");
    for level in ["lab", "annex", "annex", "lab"] {
        go(&mut kit, level);
        assert_eq!([placed(&kit, 0), placed(&kit, 1)], [&all[..]; 2]);
    }
    let late = kit.join();
    kit.assert_agree();
    assert_eq!(placed(&kit, late), all);
}

#[test]
fn new_host_does_not_place_it_again() {
    let mut kit = lasting_things();
    go(&mut kit, "annex");
    let all = placed(&kit, 0);
    migrate(&mut kit);
    go(&mut kit, "lab");
    assert_eq!([placed(&kit, 1), placed(&kit, 2)], [&all[..]; 2]);
}

#[test]
fn round_ends_with_its_level() {
    let mut kit = lab().start();
    kit[0].with(None, |ctx| ctx.set_round_in_progress(true));
    go(&mut kit, "annex");
    assert!(!kit[0].network.round_in_progress());
}

fn near_sighted() -> Kit {
    let nearby = identity(|it| (*it.interest, *it.interest_radius) = (Interest::Radius, 20.0));
    let no_players = root(|manager: &mut fyrox_naia::NetworkManager| *manager.player_prefab = None);
    lab()
        .edit("data/post.rgs", nearby)
        .edit("data/annex.rgs", no_players)
        .clients(1)
        .start()
}

#[test]
fn viewpoint_goes_with_the_players_last_object() {
    let mut kit = near_sighted();
    let thing = kit[1].own("thing");
    let here = kit[0].pose(thing);
    let post = share(&mut kit, "post", here);
    kit[0].with(thing, |ctx| ctx.despawn());
    kit.run(1.0);
    assert!(!kit[1].has(post));
}

#[test]
fn viewpoint_goes_with_the_level() {
    let mut kit = near_sighted();
    let here = kit[0].pose(kit[1].own("thing"));
    go(&mut kit, "annex");
    let post = spawn(&mut kit, "post", here);
    kit.run(1.0);
    assert!(!kit[1].has(post));
}

#[test]
fn players_start_apart_on_pasted_spawn_points() {
    let pasted = |scene: &mut Scene| {
        for node in scene.graph.linear_iter_mut() {
            if node.has_script::<SpawnPoint>() {
                node.local_transform_mut()
                    .set_position(Vector3::z() * 100.0);
            }
        }
    };
    let kit = lab().edit("data/lab.rgs", pasted).clients(3).start();
    let [a, b, c] = [1, 2, 3].map(|peer| kit[0].pose(kit[peer].own("thing")).position);
    assert!(
        [a - b, b - c, a - c].iter().all(|gap| gap.norm() > 1.0),
        "{a} {b} {c}"
    );
}
