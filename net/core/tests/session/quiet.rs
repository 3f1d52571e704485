//! What has not changed, and what has not been lost, is not sent again.

use crate::rig::*;
use fyrox_naia_core::socket::Conditions;
use fyrox_naia_core::{NetId, PlayerId};
use std::collections::{BTreeMap, BTreeSet};

const PLAYER: PlayerId = PlayerId(0);
const ID: NetId = NetId(1);

fn holding(conditions: Conditions, input: &[u8]) -> Rig {
    let mut rig = Rig::with_player(conditions);
    rig.spawn(ID, &[0]);
    (rig.players[0].sends_input, rig.players[0].input) = (true, Some(input.to_vec()));
    rig.idle(300);
    rig
}

/// Bytes a second, up and down.
fn traffic(rig: &mut Rig, mut play: impl FnMut(&mut Rig)) -> [u64; 2] {
    let before = rig.server.stats(PLAYER).unwrap();
    (0..600).for_each(|_| play(rig));
    let after = rig.server.stats(PLAYER).unwrap();
    [
        after.bytes_in - before.bytes_in,
        after.bytes_out - before.bytes_out,
    ]
    .map(|bytes| bytes / 10)
}

#[test]
fn a_held_input_costs_little_and_is_never_missed() {
    let mut rig = holding(link(40, 0, 0.0), &[9; 40]);
    let before = rig.server.stats(PLAYER).unwrap();
    let [up, down] = traffic(&mut rig, |rig| {
        rig.run(1, |server, _| {
            assert_eq!(server.input(PLAYER).unwrap().bytes, [9; 40])
        });
        // The client still hears that nothing has moved.
        let known = rig.players[0].client.track(ID).unwrap().newest().0;
        assert!(rig.server.tick().since(known) < 30);
    });
    let after = rig.server.stats(PLAYER).unwrap();
    assert!(up < 1500 && down < 1200, "{up} and {down}");
    assert_eq!(after.inputs_missed, before.inputs_missed);
    assert!((594..=606).contains(&(after.inputs_used - before.inputs_used)));
}

#[test]
fn each_tick_has_its_own_input_however_rarely_that_changes() {
    on_every_link(|conditions| {
        let (mut rig, mut random) = (holding(conditions, &[0; 12]), fastrand::Rng::with_seed(3));
        let (mut given, mut wrong) = (BTreeMap::new(), 0);
        let missed = rig.server.stats(PLAYER).unwrap().inputs_missed;
        for _ in 0..3000 {
            let input = rig.players[0].input.as_mut().unwrap();
            match random.u32(..40) {
                0 => input.resize(random.usize(1..30), 5),
                1..4 => *random.choice(input.iter_mut()).unwrap() = random.u8(..),
                _ => {}
            }
            let (input, last) = (input.clone(), rig.players[0].client.tick());
            rig.run(1, |server, tick| {
                let used = server.input(PLAYER).map(|it| it.bytes.to_vec());
                wrong += u64::from(
                    given
                        .get(&tick.0)
                        .is_some_and(|it| Some(it) != used.as_ref()),
                );
            });
            given.extend(
                (last.0 + 1..=rig.players[0].client.tick().0).map(|it| (it, input.clone())),
            );
        }
        let missed = rig.server.stats(PLAYER).unwrap().inputs_missed - missed;
        let allowed = if conditions.loss > 0.0 { 10 } else { 0 };
        assert!(
            wrong <= missed && missed <= allowed,
            "{wrong} wrong, {missed} missed"
        );
    });
}

#[test]
fn a_cut_is_counted_as_missed_though_the_input_stays() {
    let mut rig = holding(link(40, 0, 0.0), &[1]);
    let before = rig.server.stats(PLAYER).unwrap().inputs_missed;
    rig.players[0].wire.set_cut(true);
    rig.idle(50);
    rig.players[0].wire.set_cut(false);
    rig.idle(30);
    let missed = rig.server.stats(PLAYER).unwrap().inputs_missed - before;
    assert!((30..=60).contains(&missed), "{missed}");
}

#[test]
fn a_change_costs_its_bytes_and_not_the_inputs() {
    let mut rig = holding(link(40, 0, 0.0), &[9; 100]);
    let [up, _] = traffic(&mut rig, |rig| {
        rig.players[0].input.as_mut().unwrap()[50] = rig.now.subsec_millis() as u8;
        rig.idle(1);
    });
    assert!(up < 60 * 165, "{up}");
}

#[test]
fn an_event_is_repeated_early_only_where_packets_are_lost() {
    let down = |conditions| {
        let mut rig = holding(conditions, &[1]);
        traffic(&mut rig, |rig| {
            rig.run(1, |server, tick| {
                server.set_lanes(ID, &[tick.0 as i32]);
                if tick.0 % 10 == 0 {
                    server.send(PLAYER, message(None, true, &[0; 200])).unwrap();
                }
            })
        })[1]
    };
    // Each copy is 1,200 bytes a second.
    let (clean, lossy) = (down(link(100, 0, 0.0)), down(link(100, 0, 5.0)));
    assert!(clean + 2000 < lossy, "{clean} and {lossy}");
}

#[test]
fn a_tap_after_a_rest_gets_through_a_lossy_link() {
    let mut rig = holding(link(150, 30, 10.0), &[0]);
    let mut unheard = BTreeSet::new();
    for frame in 0..180_030u32 {
        let (is_tap, before) = (frame % 60 == 59, rig.players[0].client.tick());
        let input = (frame * u32::from(is_tap)).to_le_bytes().to_vec();
        rig.players[0].input = Some(input.clone());
        rig.run(1, |server, _| {
            unheard.remove(server.input(PLAYER).map_or(&[][..], |it| it.bytes));
        });
        if is_tap && rig.players[0].client.tick() > before {
            unheard.insert(input);
        }
    }
    assert!(unheard.len() <= 2, "{} of 3000", unheard.len());
}
