//! Guns on the ground, doors, crates and the lift.

use super::*;
use crate::{senses::shown, table::assert_no_mistakes};
use game::outpost::{Door, Pickup};

#[test]
fn a_gun_is_picked_up_before_the_server_hears_and_runs_out() {
    let mut kit = at_peace(CANYON).start();
    let rifle = kit[1].objects("rifle")[0];
    let before = kit[1].pose(rifle).position + Vector3::new(0.0, 0.05, -3.0);
    let own = stand(&mut kit, 1, before);
    kit[1].press(KeyCode::KeyW);
    kit.run_until(2.0, "the rifle", |kit| soldier(kit, 1, own).slot == 1);
    kit[1].release(KeyCode::KeyW);
    assert_eq!(soldier(&kit, 0, own).slot, 0);
    assert_ne!(kit[1].script::<Pickup>(rifle).returns, Timer::default());
    stand(&mut kit, 1, before);
    assert_eq!(shown(&kit, 1, "Guns"), "Pistol\n> Rifle  180");

    kit[0].with_script(own, |soldier: &mut Soldier, _| soldier.rounds[1] = 1);
    kit.run(0.5);
    shoot(&mut kit, 1);
    assert_eq!(shown(&kit, 1, "Guns"), "> Pistol");
    assert_no_mistakes(&kit);
}

#[test]
fn a_door_stops_a_soldier_and_opens_before_the_server_hears() {
    let mut kit = at_peace(CANYON).start();
    let door = kit[1].objects("door")[0];
    let z = kit[1].pose(door).position.z;
    let own = stand(&mut kit, 1, Vector3::new(0.0, 0.05, z - 6.0));
    assert_eq!(shown(&kit, 1, "Prompt"), "");
    kit[1].press(KeyCode::KeyW);
    kit.run(3.0);
    assert!(kit[0].pose(own).position.z < z);
    assert_eq!(shown(&kit, 1, "Prompt"), "E: open");
    press(&mut kit, 1, KeyCode::KeyE);
    assert!(kit[1].script::<Door>(door).open && !kit[0].script::<Door>(door).open);
    kit.run_until(3.0, "it is through", |kit| {
        kit[0].pose(own).position.z > z + 2.0
    });
}

#[test]
fn a_soldier_pushes_a_crate() {
    let mut kit = at_peace(CANYON).start();
    let cargo = kit[1].objects("crate")[1];
    let start = kit[1].pose(cargo).position;
    stand(&mut kit, 1, Vector3::new(start.x, 0.05, start.z - 2.0));
    kit[1].press(KeyCode::KeyW);
    kit.run_until(4.0, "it moves", |kit| {
        kit[0].pose(cargo).position.z > start.z + 2.0
    });
}

#[test]
fn the_lift_carries_two_with_their_feet_on_its_floor() {
    let mut kit = at_peace(FORT).start();
    let lift = kit[1].objects("lift")[0];
    let place = kit[1].pose(lift).position;
    let riders =
        [(0, 1.0), (1, -1.0)].map(|(peer, x)| stand(&mut kit, peer, Vector3::new(x, 7.1, place.z)));
    kit.run(1.0);
    let (mut lowest, mut highest) = (f32::MAX, f32::MIN);
    for _ in 0..14 * 60 {
        kit.step();
        let floor = kit[1].pose(lift).position.y;
        (lowest, highest) = (lowest.min(floor), highest.max(floor));
        for rider in riders {
            let gap = kit[1].pose(rider).position.y - floor;
            assert!(gap.abs() < 0.06, "{rider:?} is {gap} m above the floor");
        }
    }
    assert!(lowest < 0.1 && highest > 6.9);
}
