//! An object's life goes on under a new host.

use crate::lab::*;
use fyrox_naia::{
    Interest,
    prelude::*,
    testkit::{Kit, KitBuilder},
};

fn start(lab: KitBuilder) -> Kit {
    let lab = lab.edit("data/brick.rgs", with_actor);
    lab.conditions(LAG).host().clients(2).start()
}

#[test]
fn contact_does_not_begin_again() {
    let gate = |scene: &mut _| add_scenery(scene, "Gate", [0.0, 1.0, 0.0], true);
    let lab = lab()
        .edit("data/brick.rgs", with_actor)
        .edit("data/lab.rgs", gate);
    let mut kit = lab.conditions(LAG).host().clients(2).start();
    let id = share(&mut kit, "brick", at(0.0, 0.5, 0.0));
    kit.run(1.0);
    on(Cue::Collision, |actor, ctx| {
        let name = ctx.graph()[actor.touched].name_owned();
        say(ctx, name)
    });
    migrate(&mut kit);
    assert_eq!(said(&kit[1]), [""; 0]);
    for y in [20.0, 1.4] {
        kit[1].with(id, |ctx| ctx.teleport(Vector3::y() * y));
        kit.run(0.1);
    }
    assert_eq!(said(&kit[1]), ["Gate"], "a new contact still counts");
}

fn paint_on_spawn() {
    on(Cue::Spawn, |_, ctx| {
        let root = ctx.root();
        ctx.graph()[root].set_tag("painted".to_owned());
        say(ctx, "spawn")
    });
    on(Cue::Despawn, |_, ctx| say(ctx, "despawn"));
}

fn paint(kit: &mut Kit, peer: usize, id: NetId) -> String {
    let root = kit[peer].with(id, |ctx| ctx.root());
    kit[peer].scene().graph[root].tag().to_owned()
}

#[test]
fn what_on_spawn_painted_stays() {
    let mut kit = start(lab());
    paint_on_spawn();
    let id = share(&mut kit, "brick", at(0.0, 0.5, 0.0));
    migrate(&mut kit);
    assert_eq!([1, 2].map(|peer| paint(&mut kit, peer, id)), ["painted"; 2]);
    assert_eq!(said(&kit[1]), ["spawn"]);
}

#[test]
fn object_that_it_never_saw_gets_on_spawn() {
    let mut kit = start(lab().edit(
        "data/brick.rgs",
        identity(|it| *it.interest = Interest::Hook),
    ));
    paint_on_spawn();
    let id = spawn(&mut kit, "brick", at(0.0, 0.5, 0.0));
    migrate(&mut kit);
    assert_eq!(paint(&mut kit, 1, id), "painted");
    assert_eq!(said(&kit[1]), ["spawn"]);
}

#[test]
fn every_spawn_has_its_despawn() {
    // At each moment between two snapshots, so that some of these bricks are in none.
    for ticks in (0..30).step_by(6) {
        let mut kit = start(lab());
        kit.run(2.0 + ticks as f32 / 60.0);
        paint_on_spawn();
        let id = share(&mut kit, "brick", at(0.0, 0.5, 0.0));
        kit[0].leave();
        kit.run(2.0);
        let expected = &["spawn", "despawn"][..if kit[1].has(id) { 1 } else { 2 }];
        assert_eq!(said(&kit[1]), expected);
    }
}

#[test]
fn round_goes_on() {
    let mut kit = start(lab());
    kit[0].with(None, |ctx| ctx.set_round_in_progress(true));
    migrate(&mut kit);
    assert!(kit[1].network.round_in_progress());
}
