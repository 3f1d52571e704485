//! Death, defeat, level changes, and the whole game.

use super::*;
use crate::{
    senses::shown,
    table::{assert_no_mistakes, join},
};
use fyrox_naia::Status;
use game::outpost::Phase;

fn is_in(kit: &Kit, level: &str) -> bool {
    kit.peers()
        .all(|peer| peer.status() == Status::Playing && peer.report().level == level)
}

#[test]
fn a_dead_player_sees_what_a_far_friend_sees_and_returns_there() {
    let mut kit = dummy(at_peace(CANYON)).start();
    let own = kit[1].own("soldier");
    let friend = stand(&mut kit, 0, Vector3::new(0.0, 0.05, 230.0));
    let raider = spawn_raider(&mut kit, Vector3::new(0.0, 0.05, 245.0));
    assert!(!kit[1].has(raider));
    kill(&mut kit, own);
    kit.run(1.5);
    assert!(kit[1].has(raider));
    assert!(shown(&kit, 1, "Banner").starts_with("Watching"));
    let camera = kit[1].with(None, |ctx| ctx.camera().unwrap().global_position());
    assert!((camera - kit[1].pose(friend).position).norm() < 6.0);
    kit.run(10.0);
    assert!(soldier(&kit, 1, own).is_up());
    let gap = (kit[1].pose(own).position - kit[1].pose(friend).position).norm();
    assert!((0.6..3.0).contains(&gap), "{gap}");
    assert_no_mistakes(&kit);
}

#[test]
fn a_beaten_squad_starts_again_at_the_checkpoint_under_a_new_host() {
    let mut kit = for_two(CANYON, true, LINK).clients(2).start();
    stand(&mut kit, 1, Vector3::new(0.0, 0.05, 16.0));
    stand(&mut kit, 1, Vector3::new(0.0, 0.05, 70.0));
    kit.run(2.0);
    assert_eq!(
        shown(&kit, 2, "Orders"),
        "Clear the roadblock\nWave 1 of 2: 7 left"
    );
    for id in kit[0].objects("soldier") {
        kill(&mut kit, id);
    }
    kit.run(1.0);
    assert!(shown(&kit, 1, "Banner").starts_with("The squad is down"));
    kit[0].leave();
    kit.run(8.0);
    for peer in [1, 2] {
        let own = kit[peer].own("soldier");
        assert!(soldier(&kit, peer, own).is_up() && kit[peer].objects("raider").is_empty());
        assert!((kit[peer].pose(own).position.z - 16.0).abs() < 2.0);
        assert_eq!(
            (mission(&kit, peer).phase, mission(&kit, peer).done),
            (Phase::Advance, 1)
        );
    }
}

#[test]
fn guns_outlive_a_level_change_made_from_a_jeep_and_not_the_end_of_the_game() {
    let mut kit = at_peace(CANYON).start();
    let shotgun = kit[1].pose(kit[1].objects("shotgun")[0]).position;
    let own = stand(&mut kit, 1, shotgun + Vector3::y() * 0.05);
    stand(&mut kit, 1, Vector3::new(2.5, 0.05, 24.0));
    shoot(&mut kit, 1);
    press(&mut kit, 1, KeyCode::KeyE);
    kit.run(0.5);
    assert!(kit[0].with(own, |ctx| ctx.carrier().is_some()));
    for (level, guns) in [(FORT, "Pistol\n> Shotgun  23"), ("outpost", "> Pistol")] {
        let id = kit[0].objects("Mission")[0];
        kit[0].with_script(id, |mission: &mut Mission, _| mission.done = 99);
        kit.run_until(10.0, level, |kit| is_in(kit, level));
        kit.run(1.0);
        assert_eq!(shown(&kit, 1, "Guns"), guns);
        assert_eq!(kit[1].own("soldier"), own);
        assert!(kit[1].pose(own).position.z < 0.0);
        let players = join(&mut kit) + 1;
        assert_eq!(kit[1].objects("soldier").len(), players);
    }
    assert_no_mistakes(&kit);
}

#[test]
fn bots_play_both_levels_to_the_end() {
    let mut kit = for_two("outpost", true, LINK).bots().start();
    kit[0].with(None, |ctx| ctx.add_computer_player());
    kit.run_until(600.0, "the fort", |kit| {
        kit.run(1.0);
        is_in(kit, FORT)
    });
    kit.run_until(600.0, "victory", |kit| mission(kit, 1).phase == Phase::Won);
    kit.run(0.1);
    assert_eq!(shown(&kit, 1, "Banner"), "The outpost is yours");
    for id in kit[1].objects("soldier") {
        assert!(soldier(&kit, 1, id).points > 5);
    }
    assert_no_mistakes(&kit);
}
