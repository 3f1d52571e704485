//! A recording shows what a live spectator saw, and one from the first release that made any still plays.

use crate::table::{assert_no_mistakes, for_two};
use fyrox_naia::{
    ObjectReport, PlayerReport, Status,
    prelude::*,
    testkit::{BAD_LINK, Kit, Peer},
};
use std::time::Duration;

#[derive(Debug, PartialEq)]
struct Moment {
    level: String,
    tick: u32,
    players: Vec<PlayerReport>,
    objects: Vec<ObjectReport>,
    poses: Vec<(Pose, Option<NetId>)>,
    chat: Vec<String>,
}

fn moment(peer: &mut Peer) -> Moment {
    let report = peer.report();
    let place = |it: &ObjectReport| peer.with(it.id, |ctx| (ctx.pose(), ctx.carrier()));
    Moment {
        poses: report.objects.iter().map(place).collect(),
        chat: peer.network.chat().map(ToString::to_string).collect(),
        level: report.level,
        tick: report.tick.0,
        players: report.players,
        objects: report.objects,
    }
}

fn settle(kit: &mut Kit, peer: usize) {
    kit.run_until(1.0, "it has loaded", |kit| {
        kit[peer].status() == Status::Playing
    });
}

fn equals_the_live_view(level: &str, next: &str) {
    let folder = tempfile::tempdir().unwrap();
    let path = folder.path().join("match.rec");
    // With any delay, the spectators' feed begins with the match, as this recording does.
    let open = for_two(level, false, BAD_LINK)
        .bots()
        .clients(0)
        .settings(|it| {
            (it.spectators, it.spectators_see_all) = (1, true);
            it.spectator_delay = Duration::from_millis(1);
        });
    let mut kit = open.record(&path).start();
    let (player, spectator, mut seen) = (kit.join(), kit.spectate(), Vec::new());
    kit[0].with(None, |ctx| (0..2).for_each(|_| ctx.add_computer_player()));
    let followed = kit[player].player();
    kit[spectator].viewer().follow(followed);
    for step in 0..1500 {
        match step {
            200 => kit[player].network.say("hello"),
            1000 => kit[0].with(None, |ctx| ctx.change_level(next)).unwrap(),
            _ => {}
        }
        kit.step();
        if kit[spectator].status() == Status::Playing {
            seen.push((
                kit[spectator].viewer().position(),
                moment(&mut kit[spectator]),
            ));
        }
    }
    assert_no_mistakes(&kit);
    kit[0].network.stop_recording();
    (0..kit.len()).for_each(|peer| kit[peer].freeze(true));
    assert!(seen.len() > 1400 && seen[0].1.level == level && seen[1399].1.level == next);
    assert_ne!(seen[100].1.poses, seen[900].1.poses);

    let viewer = kit.watch(&path);
    kit[viewer].viewer().follow(followed);
    kit[viewer].viewer().set_paused(false);
    for (time, live) in &seen {
        // Play waits at the change of level, and after a long step.
        while kit[viewer].viewer().position() < *time {
            let left = *time - kit[viewer].viewer().position();
            kit.step_by(left);
        }
        while kit[viewer].status() != Status::Playing {
            kit.step_by(Duration::ZERO);
        }
        assert_eq!(moment(&mut kit[viewer]), *live, "played to {time:?}");
    }

    kit[viewer].viewer().set_paused(true);
    // Any order, but with few changes of level.
    let (first, second) = seen.split_at(1100);
    for part in [first, second, &seen[900..1200]] {
        for turn in 0..part.len() / 8 {
            let (time, live) = &part[turn * 613 % part.len()];
            kit[viewer].viewer().seek(*time);
            kit.step();
            settle(&mut kit, viewer);
            assert_eq!(moment(&mut kit[viewer]), *live, "sought {time:?}");
        }
    }
    assert_no_mistakes(&kit);
}

#[test]
fn every_moment_of_tanks_and_bumpers_equals_the_live_view() {
    equals_the_live_view("tanks", "bumpers");
}

#[test]
fn every_moment_of_asteroids_and_outpost_equals_the_live_view() {
    equals_the_live_view("asteroids", "outpost");
}

/// `format_1.rec` is never made again.
#[test]
fn a_recording_of_format_1_plays() {
    let mut kit = for_two("board", false, BAD_LINK).clients(0).start();
    let viewer = kit.watch("game/tests/games/format_1.rec");
    kit[viewer].viewer().seek(Duration::from_secs(11));
    kit.step();
    let report = kit[viewer].report();
    let names: Vec<_> = report.players.iter().map(|it| it.name.as_str()).collect();
    assert_eq!(
        (report.level.as_str(), names),
        ("tanks", vec!["Ann", "Zoë"])
    );
    let tank = kit[viewer].objects("tank")[0];
    let position = kit[viewer].pose(tank).position;
    assert!(
        (position - Vector3::new(-7.931, 1.0, -9.31)).norm() < 0.01,
        "{position:?}"
    );
    assert_eq!(kit[viewer].viewer().markers().next().unwrap().1, "Round 1");

    kit[viewer].viewer().seek(Duration::ZERO);
    kit[viewer].viewer().set_paused(false);
    kit[viewer].viewer().set_speed(8.0);
    kit.run(2.0);
    assert_eq!(kit[viewer].network.stats().effects, 26);
    assert_no_mistakes(&kit);
}
