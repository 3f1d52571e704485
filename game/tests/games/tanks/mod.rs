//! Tanks. This file sets up the situations that its tests share.

mod driving;
mod gauges;
mod presentation;
mod rounds;
mod weapons;

use crate::table::on_both;
use fyrox_naia::{
    Conditions,
    prelude::*,
    testkit::{BAD_LINK, Kit},
};
use game::tanks::{Battle, Tank};

/// A player's peer and tank.
#[derive(Clone, Copy)]
struct Driver {
    peer: usize,
    tank: NetId,
}

/// Runs a test of two drivers with a dedicated server and a host, on a clean link and a bad one.
fn everywhere(test: impl Fn(&mut Kit, [Driver; 2])) {
    for conditions in [Conditions::CLEAN, BAD_LINK] {
        println!("{conditions:?}");
        on_both("tanks", conditions, |kit, peers| {
            let drivers = peers.map(|peer| Driver {
                peer,
                tank: kit[peer].own("tank"),
            });
            test(kit, drivers);
        });
    }
}

/// Puts a tank on the open ground at the centre, facing +Z.
fn place(kit: &mut Kit, tank: NetId, x: f32, z: f32) {
    kit[0].with(tank, |ctx| ctx.teleport(Vector3::new(x, 1.0, z)));
}

/// Lines up a shooter behind a target, and waits until all have seen it.
fn line_up(kit: &mut Kit, shooter: Driver, target: Driver) {
    place(kit, shooter.tank, 0.0, -12.0);
    place(kit, target.tank, 0.0, 12.0);
    kit.run(1.0);
}

fn hold(kit: &mut Kit, driver: Driver, key: KeyCode, seconds: f32) {
    kit[driver.peer].press(key);
    kit.run(seconds);
    kit[driver.peer].release(key);
}

fn health(kit: &Kit, peer: usize, tank: NetId) -> u32 {
    *kit[peer].script::<Tank>(tank).health
}

fn damage(kit: &mut Kit, tank: NetId, amount: u32, by: Option<PlayerId>) {
    let attacker = kit[0]
        .objects("tank")
        .into_iter()
        .find(|id| by.is_some() && kit[0].owner(*id) == by);
    let sent = kit[0].with(attacker, |ctx| ctx.send(tank, game::tanks::Damage(amount)));
    assert!(sent.unwrap());
}

fn battle(kit: &Kit, peer: usize) -> &Battle {
    kit[peer].script(kit[peer].objects("Battle")[0])
}

fn points(kit: &Kit, peer: usize, of: Driver) -> u32 {
    let player = kit[of.peer].player();
    battle(kit, peer)
        .scores
        .iter()
        .find(|score| score.player == player)
        .unwrap()
        .points
}
