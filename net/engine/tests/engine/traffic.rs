//! What goes over a link: less where less will do, and nothing old where it is slow.

use crate::lab::*;
use fyrox_naia::{Conditions, prelude::*, testkit::Kit};

const NEARBY: Conditions = Conditions::CLEAN.with_latency_ms(40);

/// Bricks far above the floor, each flying its own way.
fn throw_bricks(kit: &mut Kit, count: u16) -> Vec<NetId> {
    let throw = |index: u16| {
        let along = f32::from(index);
        let how = at(along * 3.0, 3000.0, 50.0).velocity(Vector3::z() * (along / 7.0 + 1.0));
        spawn(kit, "brick", how)
    };
    (0..count).map(throw).collect()
}

#[test]
fn a_successor_is_not_sent_motion_twice_and_still_has_it() {
    let mut kit = lab().host().conditions(NEARBY).clients(3).start();
    let bricks = throw_bricks(&mut kit, 30);
    kit.run(4.0);
    let received = |kit: &Kit| [1, 3].map(|peer| kit[peer].network.stats().bytes_in);
    let before = received(&kit);
    kit.run(5.0);
    let after = received(&kit);
    let extra = (after[0] - before[0]).abs_diff(after[1] - before[1]) / 5;
    assert!(extra < 300, "{extra} bytes a second");

    let motion = |kit: &mut Kit, peer: usize| -> Vec<_> {
        let of = |id: &NetId| kit[peer].with(*id, |ctx| (ctx.pose().position.z, ctx.velocity().z));
        bricks.iter().map(of).collect()
    };
    let (tick, old) = (kit[0].report().tick, motion(&mut kit, 0));
    kit[0].leave();
    kit.run_until(1.0, "a successor hosts", |kit| kit.server() == Some(1));
    let seconds = kit[1].report().tick.since(tick) as f32 / 60.0;
    for ((z, speed), (new_z, new_speed)) in old.into_iter().zip(motion(&mut kit, 1)) {
        assert!((new_speed - speed).abs() < 0.02, "{new_speed} for {speed}");
        let off = (z + speed * seconds - new_z) / speed;
        assert!(off.abs() < 0.02, "{off} s off");
    }
}

#[test]
fn a_player_on_a_slow_link_is_answered_at_once() {
    let mut kit = lab().conditions(NEARBY).clients(1).start();
    throw_bricks(&mut kit, 400);
    kit.run(2.0);
    kit[1].set_conditions(NEARBY.with_bandwidth_kbit(64));
    kit.run(8.0);
    assert!(kit[0].network.stats().updates_deferred > 0);
    let (thing, missed) = (kit[1].own("thing"), kit[1].network.stats().inputs_missed);
    let start = kit[0].pose(thing).position.x;
    kit[1].press(KeyCode::KeyW);
    kit.run_until(0.25, "the server has moved it", |kit| {
        kit[0].pose(thing).position.x != start
    });
    kit.run(2.0);
    kit[1].release(KeyCode::KeyW);
    kit.run(0.7);
    assert_near(
        kit[1].pose(thing).position,
        kit[0].pose(thing).position,
        0.01,
    );
    let stats = kit[1].network.stats();
    assert!(stats.rtt_ms < 150.0, "{stats:?}");
    assert!(stats.inputs_missed <= missed + 2, "{stats:?}");
}

#[test]
fn snapshots_do_not_pile_up_on_a_slow_link() {
    let slow = NEARBY.with_bandwidth_kbit(64);
    let mut kit = lab().host().conditions(slow).clients(1).start();
    throw_bricks(&mut kit, 60);
    kit.run(25.0);
    let thing = kit[1].own("thing");
    kit[0].with_script(thing, |probe: &mut Probe, _| *probe.number = 7);
    kit.run_until(1.5, "the field arrives", |kit| {
        *kit[1].script::<Probe>(thing).number == 7
    });
    let tick = kit[0].report().tick;
    kit[0].leave();
    kit.run_until(15.0, "a successor hosts", |kit| kit.server() == Some(1));
    assert!(tick.since(kit[1].report().tick) < 5 * 60);
}

#[test]
fn a_spectator_on_a_slow_link_stays_near_the_present() {
    let lab = lab().settings(|settings| settings.spectators = 1);
    let mut kit = lab.conditions(NEARBY.with_bandwidth_kbit(64)).start();
    throw_bricks(&mut kit, 100);
    let spectator = kit.spectate();
    kit.run(90.0);
    let behind = kit[0].report().tick.since(kit[spectator].report().tick);
    // A key frame of these takes 5 s, and is shown until the next has come.
    assert!(behind < 15 * 60, "{behind} ticks");
    assert_eq!(kit[spectator].objects("brick").len(), 100);
}

#[test]
fn an_owners_objects_take_turns_on_a_slow_link() {
    let owned = identity(|it| *it.authority = fyrox_naia::Authority::Owner);
    let lab = lab().edit("data/brick.rgs", owned);
    let mut kit = lab
        .conditions(NEARBY.with_bandwidth_kbit(128))
        .clients(1)
        .start();
    let (bricks, player) = (throw_bricks(&mut kit, 30), kit[1].player());
    for id in &bricks {
        kit[0].with(*id, |ctx| ctx.set_owner(player));
    }
    kit.run(10.0);
    for id in bricks {
        let speed = kit[1].with(id, |ctx| ctx.velocity().z);
        let age = (kit[1].pose(id).position.z - kit[0].pose(id).position.z) / speed;
        assert!(speed > 0.5 && age < 0.6, "{age} s");
    }
}

#[test]
fn inputs_are_in_time_at_a_low_frame_rate() {
    let mut kit = lab().conditions(NEARBY).clients(1).start();
    let missed = [0, 1].map(|_| {
        for frame in 0..600 {
            match frame % 18 {
                0 => kit[1].press(KeyCode::KeyW),
                9 => kit[1].release(KeyCode::KeyW),
                _ => {}
            }
            kit[1].freeze(frame % 3 != 0);
            kit.step();
        }
        kit[0].network.stats().inputs_missed
    });
    assert_eq!(missed[0], missed[1]);
}
