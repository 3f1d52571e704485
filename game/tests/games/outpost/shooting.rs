//! Guns, hitboxes and limbs.

use super::*;
use crate::{senses::shown, table::assert_no_mistakes};
use game::outpost::FULL_HEALTH;

fn range() -> Kit {
    let mut kit = dummy(at_peace(CANYON)).start();
    stand(&mut kit, 1, Vector3::new(0.0, 0.05, 105.0));
    kit
}

/// Where a node of an object is on a peer.
fn part(kit: &mut Kit, peer: usize, id: NetId, name: &str) -> Vector3<f32> {
    kit[peer].with(id, |ctx| {
        let root = ctx.root();
        let (node, _) = ctx.graph().find_by_name(root, name).unwrap();
        ctx.node_pose(node).position
    })
}

#[test]
fn a_shot_at_the_head_does_three_times_the_damage_and_scores_double() {
    let mut kit = range();
    let own = kit[1].own("soldier");
    for (hitbox, x, health, points) in [("TorsoHitbox", 4.0, 40, 0), ("Head", -4.0, 0, 2)] {
        let raider = spawn_raider(&mut kit, Vector3::new(x, 0.05, 117.0));
        let target = part(&mut kit, 1, raider, hitbox);
        aim_at(&mut kit, 1, target);
        shoot(&mut kit, 1);
        assert_eq!(raider_health(&kit, raider), health, "{hitbox}");
        assert_eq!(soldier(&kit, 1, own).points, points);
    }
    assert!(shown(&kit, 0, "Score0").ends_with("   2"));
    assert_no_mistakes(&kit);
}

#[test]
fn a_shot_passes_through_a_friend() {
    let mut kit = range();
    let raider = spawn_raider(&mut kit, Vector3::new(-0.55, 0.05, 117.0));
    let friend = stand(&mut kit, 0, Vector3::new(-0.55, 0.05, 114.0));
    let target = part(&mut kit, 1, raider, "TorsoHitbox");
    aim_at(&mut kit, 1, target);
    shoot(&mut kit, 1);
    assert_eq!(raider_health(&kit, raider), 40);
    assert_eq!(soldier(&kit, 0, friend).health, FULL_HEALTH);
}

#[test]
fn a_raider_finds_a_soldier_and_wounds_it_and_the_wound_heals() {
    let mut kit = at_peace(CANYON).start();
    let own = stand(&mut kit, 1, Vector3::new(0.0, 0.05, 105.0));
    // Behind a rock.
    let raider = spawn_raider(&mut kit, Vector3::new(-16.0, 0.05, 130.0));
    kit.run_until(30.0, "a wound", |kit| soldier(kit, 1, own).health < 90);
    kill(&mut kit, raider);
    kit.run_until(10.0, "healing", |kit| {
        soldier(kit, 1, own).health == FULL_HEALTH && !kit[1].has(raider)
    });
}

#[test]
fn legs_swing_and_a_crouch_lowers_the_head_on_every_peer() {
    let mut kit = range();
    let own = kit[1].own("soldier");
    kit[1].press(KeyCode::KeyW);
    let mut strides = [(0.0_f32, 0.0_f32); 2];
    for _ in 0..90 {
        kit.step();
        for (peer, (least, most)) in strides.iter_mut().enumerate() {
            let [left, right] = ["LeftShin", "RightShin"].map(|it| part(&mut kit, peer, own, it));
            (*least, *most) = (least.min(left.z - right.z), most.max(left.z - right.z));
        }
    }
    let swings = |(least, most): &(f32, f32)| *least < -0.4 && *most > 0.4;
    assert!(strides.iter().all(swings), "{strides:?}");
    kit[1].release(KeyCode::KeyW);
    kit[1].press(KeyCode::KeyC);
    kit.run(1.0);
    for peer in 0..2 {
        assert!(part(&mut kit, peer, own, "Head").y < 1.25);
    }
}

#[test]
fn a_fuel_drum_kills_the_raiders_beside_it_for_the_shooter() {
    let mut kit = range();
    let (own, drum) = (kit[1].own("soldier"), kit[1].objects("drum")[1]);
    let at = kit[1].pose(drum).position;
    stand(&mut kit, 1, Vector3::new(at.x, 0.05, at.z - 6.5));
    let raider = spawn_raider(&mut kit, Vector3::new(at.x + 2.0, 0.05, at.z));
    aim_at(&mut kit, 1, at);
    shoot(&mut kit, 1);
    assert!(!kit[1].has(drum));
    assert_eq!(raider_health(&kit, raider), 0);
    assert_eq!(soldier(&kit, 1, own).points, 1);
    assert!(kit[0].pose(raider).position.x > at.x + 3.0, "it is thrown");
}
