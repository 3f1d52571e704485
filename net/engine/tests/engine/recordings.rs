//! Making a recording in any role, and playing it in a game that has changed.

use crate::lab::*;
use fyrox::scene::{Scene, base::BaseBuilder, node::Node, pivot::PivotBuilder};
use fyrox_naia::{
    NetworkIdentity, NetworkManager, ObservedFields, PickedField, Status,
    prelude::*,
    testkit::{BAD_LINK, Kit},
};
use fyrox_naia_core::feed::{Reader, fuzz};
use std::{fs, path::PathBuf, time::Duration};
use tempfile::TempDir;

fn scratch() -> (TempDir, PathBuf) {
    let folder = TempDir::new().unwrap();
    let path = folder.path().join("match.rec");
    (folder, path)
}

fn marker(kit: &mut Kit, peer: usize, text: &str) -> Duration {
    let found = kit[peer].viewer().markers().find(|(_, it)| *it == text);
    found.unwrap_or_else(|| panic!("no marker {text}")).0
}

fn seek(kit: &mut Kit, peer: usize, to: Duration) {
    kit[peer].viewer().seek(to);
    kit.step();
    kit.run_until(1.0, "it is there", |kit| {
        kit[peer].status() == Status::Playing
    });
}

#[test]
fn a_players_recording_spans_a_level_and_two_new_hosts() {
    let ((_folder, path), mut rests) = (scratch(), Vec::new());
    let lab = lab().host().clients(3).conditions(BAD_LINK);
    let mut kit = lab
        .settings(|it| it.password = Some("sesame".to_owned()))
        .start();
    // It is a client of two hosts, and then the host.
    kit[2].network.record(&path).unwrap();
    let steps: [fn(&mut Kit); 4] = [
        |_| {},
        |kit| kit[0].with(None, |ctx| ctx.change_level("annex")).unwrap(),
        migrate,
        migrate,
    ];
    for (number, step) in (0..).zip(steps) {
        step(&mut kit);
        kit.run(3.0);
        let (server, thing) = (kit.server().unwrap(), kit[2].own("thing"));
        kit[server].with_script(thing, |probe: &mut Probe, _| {
            probe.secret = format!("secret {number}")
        });
        kit[2].press(KeyCode::KeyW);
        kit.run(0.5);
        kit[2].release(KeyCode::KeyW);
        kit.run(1.5);
        kit[server].with(None, |ctx| ctx.mark(&format!("rest {number}")));
        kit.run(1.5);
        rests.push((number, thing, kit[server].report()));
    }
    kit[2].network.stop_recording();

    let (viewer, player) = (kit.watch(&path), kit[2].player());
    kit[viewer].viewer().follow(player);
    for index in [3, 0, 2, 1] {
        let (number, thing, expected) = &rests[index];
        let time = marker(&mut kit, viewer, &format!("rest {number}"));
        seek(&mut kit, viewer, time + Duration::from_millis(500));
        let seen = kit[viewer].report();
        assert_eq!(
            (&seen.level, &seen.players),
            (&expected.level, &expected.players)
        );
        assert_eq!(seen.objects.len(), expected.objects.len());
        for (seen, expected) in seen.objects.iter().zip(&expected.objects) {
            assert_eq!(
                (seen.id, seen.owner, &seen.fields),
                (expected.id, expected.owner, &expected.fields)
            );
            assert_near(seen.position.into(), expected.position.into(), 0.002);
        }
        assert_eq!(
            kit[viewer].script::<Probe>(*thing).secret,
            format!("secret {number}")
        );
    }
    assert_eq!(kit[viewer].network.mistakes().count(), 0);
    let frames = frames_of(&path).concat();
    assert!(!frames.windows(6).any(|it| it == b"sesame"));
}

#[test]
fn a_client_on_a_bad_link_records_smooth_motion() {
    let (_folder, path) = scratch();
    let mut kit = lab().host().clients(1).conditions(BAD_LINK).start();
    let thing = kit[0].own("thing");
    kit[0].press(KeyCode::KeyW);
    kit.run(2.0);
    kit[1].network.record(&path).unwrap();
    kit.run(6.0);
    kit[1].network.stop_recording();
    let viewer = kit.watch(&path);
    kit[viewer].viewer().set_paused(false);
    let steps = steps(&xs(&mut kit, viewer, thing, 300));
    let even = steps
        .iter()
        .filter(|step| (**step * 60.0 - 5.0).abs() < 0.2)
        .count();
    assert!(even >= 285, "{steps:?}");
}

#[test]
fn effects_play_once_and_not_while_seeking_or_paused() {
    let (_folder, path) = scratch();
    let mut kit = lab().host().edit("data/post.rgs", with_actor).start();
    let puff = prefab(&kit, "puff");
    for cue in [Cue::Spawn, Cue::Despawn] {
        let puff = puff.clone();
        on(cue, move |_, ctx| {
            Ok(ctx.local_effect(&puff, ctx.pose()).map(drop)?)
        });
    }
    kit[0].network.record(&path).unwrap();
    kit.run(0.5);
    spawn(&mut kit, "post", at(0.0, 0.0, 0.0));
    kit[0].press(KeyCode::Space);
    kit.run(3.5);
    kit[0].release(KeyCode::Space);
    kit.run(0.5);
    kit[0].network.stop_recording();
    let (played, viewer) = (kit[0].network.stats().effects, kit.watch(&path));
    assert_eq!(played, 5);

    let puffs = |kit: &Kit| {
        kit[viewer]
            .scene()
            .graph
            .linear_iter()
            .filter(|it| it.name() == "Puff")
            .count()
    };
    for millis in [4000, 700, 2600, 0] {
        seek(&mut kit, viewer, Duration::from_millis(millis));
        kit.run(0.3);
        assert_eq!(
            kit[viewer].viewer().position(),
            Duration::from_millis(millis)
        );
        assert_eq!(kit[viewer].network.stats().effects, 0);
    }
    kit[viewer].viewer().set_speed(4.0);
    kit[viewer].viewer().set_paused(false);
    kit.run(1.2);
    let viewing = kit[viewer].viewer();
    assert_eq!(viewing.length(), Some(viewing.position()));
    assert_eq!(
        (kit[viewer].network.stats().effects, puffs(&kit)),
        (played, 5)
    );

    let end = kit[viewer].report().tick.0;
    for (by, expected) in [(-10, end - 10), (1, end - 9)] {
        kit[viewer].viewer().step(by);
        kit.run(0.2);
        assert_eq!((kit[viewer].report().tick.0, puffs(&kit)), (expected, 0));
    }
}

#[test]
fn it_still_plays_when_fields_prefabs_and_nodes_have_come_and_gone() {
    let (_folder, path) = scratch();
    let mut kit = lab().host().start();
    kit[0].network.record(&path).unwrap();
    let thing = kit[0].own("thing");
    let [brick, _] = ["brick", "disc"].map(|name| spawn(&mut kit, name, at(3.0, 0.5, 0.0)));
    kit[0].with_script(thing, |probe: &mut Probe, ctx| {
        (*probe.number, probe.picked, probe.text) = (4, 5, "kept".to_owned());
        shift(ctx, Vector3::x() * 7.0);
    });
    kit.run(2.0);
    kit[0].network.stop_recording();
    let poses = [thing, brick].map(|id| kit[0].pose(id).position);

    let changed_thing = |scene: &mut Scene| {
        root(|it: &mut ObservedFields| *it.fields = vec![PickedField::new("Probe.private")])(scene);
        root(|it: &mut Probe| it.private = 9)(scene);
        let turret = child(scene, scene.graph.get_root(), "Turret");
        scene.graph[turret].set_name("Dome");
        with_actor(scene);
    };
    // The disc goes, and the rest change places.
    let changed_list = root(|it: &mut NetworkManager| {
        it.prefabs.remove(4);
        it.prefabs.reverse();
    });
    let lab = lab().edit("data/thing.rgs", changed_thing);
    let mut kit = lab.edit("data/lab.rgs", changed_list).start();
    let viewer = kit.watch(&path);
    kit[viewer].viewer().set_paused(false);
    kit.run(2.5);
    let (seen, probe) = (&kit[viewer], kit[viewer].script::<Probe>(thing));
    assert_eq!(
        (
            *probe.number,
            probe.text.as_str(),
            probe.picked,
            probe.private
        ),
        (4, "kept", 0, 9)
    );
    for (id, position) in [thing, brick].into_iter().zip(poses) {
        assert_near(seen.pose(id).position, position, 0.002);
    }
    assert_eq!(
        (seen.objects("disc").len(), seen.network.mistakes().count()),
        (0, 0)
    );
}

/// Each has an id of its own, which its clones keep.
fn post() -> Node {
    let base = BaseBuilder::new().with_script(NetworkIdentity::default());
    PivotBuilder::new(base.with_script(Probe::default())).build_node()
}

/// A lab whose only placed objects are these.
fn lab_with(posts: [(&'static str, &Node); 3]) -> Kit {
    let posts = posts.map(|(name, node)| (name, node.clone()));
    let edit = move |scene: &mut Scene| {
        for node in scene.graph.linear_iter_mut() {
            let stays = !node.has_script::<NetworkIdentity>();
            node.set_enabled(stays);
        }
        for (name, mut node) in posts {
            node.set_name(name);
            scene.graph.add_node(node);
        }
    };
    lab().edit("data/lab.rgs", edit).start()
}

#[test]
fn placed_objects_are_found_again_in_a_level_that_was_edited_or_generated_anew() {
    let (_folder, path) = scratch();
    let [a, b, c] = [post(), post(), post()];
    let mut kit = lab_with([("a", &a), ("b", &b), ("c", &c)]);
    kit[0].network.record(&path).unwrap();
    for (name, number) in [("a", 1), ("b", 2), ("c", 3)] {
        let id = kit[0].objects(name)[0];
        kit[0].with_script(id, |probe: &mut Probe, _| *probe.number = number);
    }
    kit.run(0.5);
    drop(kit);
    let numbers = |posts: [(&'static str, &Node); 3]| {
        let mut kit = lab_with(posts);
        let viewer = kit.watch(&path);
        seek(&mut kit, viewer, Duration::MAX);
        let number = |id: &NetId| *kit[viewer].script::<Probe>(*id).number;
        posts.map(|(name, _)| kit[viewer].objects(name).first().map(number))
    };
    // A new one has the place and the name of one that was deleted, and another is renamed.
    let edited = numbers([("a", &post()), ("c", &c), ("renamed", &b)]);
    assert_eq!(edited, [None, Some(3), Some(2)]);
    let generated = numbers([("new", &post()), ("c", &post()), ("a", &post())]);
    assert_eq!(generated, [None, Some(3), Some(1)]);
}

#[test]
fn every_spawn_has_its_despawn_when_a_seek_changes_the_level() {
    let (_folder, path) = scratch();
    let mut kit = lab().host().start();
    kit[0].network.record(&path).unwrap();
    let thing = kit[0].own("thing");
    kit.run(1.0);
    kit[0].with(None, |ctx| ctx.change_level("annex")).unwrap();
    kit.run(1.0);
    kit[0].network.stop_recording();
    let (viewer, host) = (kit.watch(&path), kit[0].player());
    // What it hears is then noted as the host's.
    kit[viewer].viewer().follow(host);
    kit.step();
    forget();
    for to in [Duration::MAX, Duration::ZERO, Duration::MAX] {
        seek(&mut kit, viewer, to);
    }
    let count = |word| heard(&kit[0], thing, word).len();
    assert_eq!((count("spawn"), count("despawn")), (1, 2));
}

#[test]
fn asking_twice_to_record_to_one_file_loses_nothing() {
    let (_folder, path) = scratch();
    let mut kit = lab().start();
    (0..2).for_each(|_| kit[0].network.record(&path).unwrap());
    kit.run(1.0);
    kit[0].network.stop_recording();
    let viewer = kit.watch(&path);
    assert!(kit[viewer].viewer().length().unwrap() > Duration::from_millis(900));
}

#[test]
fn a_file_of_another_game_or_none_is_refused_and_ends_no_match() {
    let (folder, path) = scratch();
    let mut kit = lab_of(named("other")).start();
    kit[0].network.record(&path).unwrap();
    kit.run(0.2);
    drop(kit);
    let mut kit = lab().start();
    for (file, cause) in [
        (path, r#"it is of the game "other""#),
        ("data/lab.rgs".into(), "it is not a recording"),
        (folder.path().to_owned(), "cannot play"),
    ] {
        let error = kit[0].network.watch(file).unwrap_err().to_string();
        assert!(error.contains(cause), "{error}");
    }
    assert!(kit[0].network.record("data/lab.rgs").is_err());
    assert_eq!(kit[0].status(), Status::Playing);
}

fn frames_of(path: &std::path::Path) -> Vec<Vec<u8>> {
    let mut reader = Reader::open(Box::new(fs::File::open(path).unwrap())).unwrap();
    std::iter::from_fn(|| reader.next_frame().unwrap())
        .map(|it| it.encode().unwrap())
        .collect()
}

#[test]
fn changed_frames_behind_good_checksums_never_panic() {
    let (_folder, path) = scratch();
    let mut kit = lab().host().start();
    kit[0].network.record(&path).unwrap();
    let thing = kit[0].own("thing");
    for name in ["brick", "disc", "dancer", "cart", "post"] {
        let id = spawn(&mut kit, name, at(3.0, 2.0, 0.0));
        kit[0].press(KeyCode::Space);
        kit.run(0.05);
        if name == "brick" {
            kit[0]
                .with(id, |ctx| ctx.attach(thing, "Turret", Pose::default()))
                .unwrap();
        }
    }
    kit[0]
        .with(thing, |ctx| ctx.call(To::All, ToClients(1)))
        .unwrap();
    kit.run(0.1);
    kit[0].network.stop_recording();
    let (honest, viewer) = (frames_of(&path), kit.watch(&path));
    let title = fyrox_naia_core::feed::title_of(&mut fs::File::open(&path).unwrap()).unwrap();
    kit[0].freeze(true);
    let (mut random, mut played) = (fastrand::Rng::with_seed(1), 0);
    for _ in 0..400 {
        let mut frames = honest.clone();
        for _ in 0..random.u32(1..6) {
            let frame = &mut frames[random.usize(..honest.len())];
            let place = random.usize(..frame.len());
            // Most are small numbers, and one that stays so gets past the decoder.
            frame[place] = if frame[place] < 0x80 {
                random.u8(..0x80) >> random.u8(..7)
            } else {
                random.u8(..)
            };
        }
        fs::write(
            &path,
            fuzz::file_of(&title, frames, Duration::from_millis(400)),
        )
        .unwrap();
        kit[viewer].network.watch(&path).unwrap();
        kit[viewer].viewer().set_speed(4.0);
        kit.run(0.2);
        played += u32::from(kit[viewer].status() == Status::Playing);
    }
    assert!((50..390).contains(&played), "{played}");
}
