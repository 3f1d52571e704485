//! Asteroids. This file sets scenes up; each of the others tests one part of the game.

mod bots;
mod lobby;
mod migration;
mod rocks;
mod round;
mod ship;

use crate::table::{on_both, tap};
use fyrox_naia::{Conditions, prelude::*, testkit::Kit};
use game::asteroids::{Phase, Referee, Score, Ship};

fn referee_id(kit: &Kit, peer: usize) -> NetId {
    kit[peer].objects("Referee")[0]
}

fn referee(kit: &Kit, peer: usize) -> &Referee {
    kit[peer].script(referee_id(kit, peer))
}

/// A peer's player's standing, as the server has it.
fn score(kit: &Kit, peer: usize) -> Score {
    referee(kit, 0)
        .score(kit[peer].player())
        .expect("a place in the round")
        .clone()
}

fn on_server<R>(kit: &mut Kit, act: impl FnOnce(&mut Referee, &mut NetContext) -> R) -> R {
    let id = referee_id(kit, 0);
    kit[0].with_script(id, act)
}

/// Steps until the condition holds, and returns how many ticks of the server that took.
fn ticks_until(kit: &mut Kit, what: &str, done: impl Fn(&Kit) -> bool) -> u32 {
    let start = kit[0].report().tick.0;
    kit.run_until(15.0, what, |kit| done(kit));
    kit[0].report().tick.0 - start
}

/// Readies the players, and runs to the round's first tick, with no asteroid on the way.
fn start_round(kit: &mut Kit, players: &[usize]) {
    for peer in players {
        tap(kit, *peer, KeyCode::Enter);
    }
    kit.run_until(8.0, "the round", |kit| {
        referee(kit, 0).phase == Phase::Playing
    });
    on_server(kit, |referee, ctx| {
        referee.next_asteroid = ctx.timer(1000.0)
    });
}

/// Runs a test in an empty field, a second into a round.
fn in_round(conditions: Conditions, test: impl Fn(&mut Kit, [usize; 2])) {
    on_both("asteroids", conditions, |kit, players| {
        start_round(kit, &players);
        kit.run(1.0);
        test(kit, players);
    });
}

fn spawn_asteroid(kit: &mut Kit, how: impl Into<Spawn>) -> NetId {
    on_server(kit, |referee, ctx| {
        ctx.spawn(&referee.asteroid, how).unwrap()
    })
}

/// Puts a still bullet of this peer's player somewhere.
fn spawn_bullet(kit: &mut Kit, peer: usize, position: Vector3<f32>) {
    let (ship, owner) = (kit[peer].own("ship"), kit[peer].player());
    kit[0].with_script(ship, |ship: &mut Ship, ctx| {
        ctx.spawn(&ship.bullet, Spawn::at(position).owner(owner))
            .unwrap()
    });
}

/// Drops two asteroids on a peer's ship at once, and runs to the tick in which it is wrecked.
fn wreck(kit: &mut Kit, peer: usize) {
    let ship = kit[peer].own("ship");
    let pose = kit[0].pose(ship);
    let rocks = [spawn_asteroid(kit, pose), spawn_asteroid(kit, pose)];
    kit.run_until(1.0, "the wreck", |kit| !kit[0].has(ship));
    for rock in rocks {
        kit[0].with(rock, |ctx| ctx.despawn());
    }
}
