//! Lifts, trains and turntables.

use super::*;
use RigidBodyType::{KinematicPositionBased, KinematicVelocityBased};

const MOTIONS: [([f32; 3], f32); 4] = [
    ([0.0, 2.0, 0.0], 0.0),
    ([0.0, -3.0, 0.0], 0.0),
    ([4.0, 0.5, -3.0], 0.0),
    ([0.0; 3], 1.2),
];

/// A platform 10 m across and high in the air, with the first client's character on it.
fn aboard(course: KitBuilder, control: Control, body_type: RigidBodyType) -> (Kit, NetId, NetId) {
    let edit = move |scene: &mut Scene| {
        let shape = ColliderShape::cuboid(5.0, 0.25, 5.0);
        remake(scene, "Deck", control, body_type, shape).add_script(Conveyor::default());
    };
    let mut kit = course.edit("data/post.rgs", edit).start();
    let mut how = Spawn::at(facing([0.0, 49.75, 0.0], 2.8));
    if control == OWNER {
        how = how.owner(kit[2].player());
    }
    let deck = share(&mut kit, "post", how);
    let id = enter(&mut kit, 1, facing([2.0, 50.0, 1.0], 0.5));
    (kit, deck, id)
}

fn set_off(kit: &mut Kit, deck: NetId, (velocity, spin): ([f32; 3], f32)) {
    let server = kit.server().unwrap();
    kit[server].with_script(deck, |conveyor: &mut Conveyor, _| {
        (conveyor.velocity, conveyor.spin) = (velocity.into(), spin);
    });
}

/// As a peer draws them.
fn on_deck(kit: &Kit, peer: usize, deck: NetId, id: NetId) -> Pose {
    kit[peer].pose(deck).inverse() * kit[peer].pose(id)
}

#[test]
fn a_platform_carries_and_turns_its_rider_wherever_that_is_simulated() {
    for (rider, control) in [(SERVER, SERVER), (OWNER, SERVER), (SERVER, OWNER)] {
        for body_type in [KinematicPositionBased, KinematicVelocityBased] {
            let (mut kit, deck, id) = aboard(course(rider), control, body_type);
            let peer = usize::from(rider == OWNER);
            let start = on_deck(&kit, peer, deck, id);
            for motion in MOTIONS.into_iter().chain([Default::default()]) {
                println!("{rider:?} on {control:?}, {body_type:?}, {motion:?}");
                set_off(&mut kit, deck, motion);
                for _ in 0..90 {
                    kit.step();
                    let stance = stance(&mut kit, peer, id);
                    assert!(stance.grounded && stance.platform == Some(deck));
                    assert!(stance.velocity.norm() < 0.02);
                }
            }
            let end = on_deck(&kit, peer, deck, id);
            assert_near(end.position, start.position, 0.005);
            assert_near(end.forward(), start.forward(), 0.05);
        }
    }
}

#[test]
fn a_jump_on_a_platform_lands_where_it_began() {
    for body_type in [KinematicPositionBased, KinematicVelocityBased] {
        for motion in MOTIONS.into_iter().take(3) {
            println!("{body_type:?}, {motion:?}");
            let (mut kit, deck, id) = aboard(course(SERVER), SERVER, body_type);
            set_off(&mut kit, deck, motion);
            kit.run(0.5);
            let (start, mut highest) = (on_deck(&kit, 0, deck, id).position, 0f32);
            kit[1].press(KeyCode::KeyJ);
            for _ in 0..90 {
                kit.step();
                highest = highest.max(on_deck(&kit, 0, deck, id).position.y - start.y);
            }
            assert!((highest - 1.1).abs() < 0.06, "{highest}");
            assert_near(on_deck(&kit, 0, deck, id).position, start, 0.1);
            assert!(stance(&mut kit, 0, id).grounded);
        }
    }
}

#[test]
fn a_wall_sweeps_a_rider_off() {
    let wall = |scene: &mut Scene| add_scenery(scene, "Wall", [5.0, 51.1, 1.0], false);
    let course = course(SERVER).edit("data/lab.rgs", wall);
    let (mut kit, deck, id) = aboard(course, SERVER, KinematicVelocityBased);
    set_off(&mut kit, deck, ([4.0, 0.0, 0.0], 0.0));
    kit.run(1.5);
    assert_near(
        kit[0].pose(id).position,
        Vector3::new(3.59, 50.01, 1.0),
        0.01,
    );
    kit.run_until(3.0, "it falls", |kit| !stance(kit, 0, id).grounded);
}

#[test]
fn a_teleport_leaves_the_platform_behind() {
    let (mut kit, deck, id) = aboard(course(SERVER), SERVER, KinematicVelocityBased);
    set_off(&mut kit, deck, MOTIONS[3]);
    kit.run(1.0);
    let to = Vector3::new(60.0, SKIN, 0.0);
    kit[0].with(id, |ctx| ctx.teleport(to));
    kit.run(1.0);
    assert_near(kit[0].pose(id).position, to, 0.1);
}

#[test]
fn a_rider_stays_aboard_through_a_migration() {
    let (mut kit, deck, id) = aboard(course(PREDICTED).host(), SERVER, KinematicVelocityBased);
    let start = on_deck(&kit, 0, deck, id).position;
    set_off(&mut kit, deck, ([6.0, 2.0, 0.0], 0.7));
    migrate(&mut kit);
    set_off(&mut kit, deck, Default::default());
    kit.run(1.0);
    assert_near(on_deck(&kit, 1, deck, id).position, start, 0.02);
}

const NEARBY: Control = (Authority::Server, Prediction::Nearby);

#[test]
fn an_owners_rider_keeps_its_place_through_a_hitch_and_a_migration() {
    for control in [SERVER, NEARBY] {
        for migrates in [false, true] {
            println!("{control:?}, migrates: {migrates}");
            let (mut kit, deck, id) = aboard(course(OWNER).host(), control, KinematicPositionBased);
            let far = enter(&mut kit, 2, facing([-2.0, 50.0, 0.0], 0.0));
            let starts = [id, far].map(|id| on_deck(&kit, 0, deck, id).position);
            set_off(&mut kit, deck, ([8.0, 4.0, 0.0], 0.0));
            kit.run(1.0);
            if migrates {
                migrate(&mut kit);
            } else {
                kit[2].freeze(true);
                kit.run(1.0);
                kit[2].freeze(false);
                kit.run(1.0);
            }
            set_off(&mut kit, deck, Default::default());
            kit.run(1.5);
            for (id, start) in [id, far].into_iter().zip(starts) {
                assert_near(on_deck(&kit, 1, deck, id).position, start, 0.3);
            }
        }
    }
}

#[test]
fn a_rider_drops_when_its_platform_is_picked_up() {
    let course = course(SERVER).edit("data/brick.rgs", with_actor);
    let (mut kit, deck, id) = aboard(course, SERVER, KinematicPositionBased);
    on(Cue::Act, move |_, ctx| {
        let rider = ctx.id();
        Ok(ctx
            .other(deck)
            .unwrap()
            .attach(rider, "", Vector3::y() * 2.0)?)
    });
    act(&mut kit, 1);
    assert!((40.0..49.0).contains(&kit[0].pose(id).position.y));
}

#[test]
fn a_look_keeps_its_bearing_on_a_turntable_through_a_migration() {
    let (mut kit, deck, id) = aboard(course(NEARBY).host(), NEARBY, KinematicPositionBased);
    let start = on_deck(&kit, 0, deck, id).forward();
    set_off(&mut kit, deck, MOTIONS[3]);
    migrate(&mut kit);
    set_off(&mut kit, deck, Default::default());
    kit.run(1.0);
    assert_near(on_deck(&kit, 1, deck, id).forward(), start, 0.05);
}
