//! An effect plays once on each screen that it is meant for, whichever callback asks for it.

use crate::lab::*;
use fyrox_naia::{
    Prediction,
    prelude::*,
    testkit::{Kit, KitBuilder},
};

fn start(lab: KitBuilder) -> Kit {
    lab.edit("data/post.rgs", with_actor).clients(2).start()
}

fn puff_on(kit: &Kit, cue: Cue) {
    let puff = prefab(kit, "puff");
    on(cue, move |_, ctx| Ok(ctx.effect(&puff, ctx.pose())?));
}

/// A post is spawned, changed, given away and despawned.
fn plays_once_for_all(cue: Cue) {
    for prediction in [Prediction::Off, Prediction::Everyone] {
        everywhere(|lab| {
            let predicted = identity(move |it| *it.prediction = prediction);
            let mut kit = start(lab.edit("data/post.rgs", predicted));
            puff_on(&kit, cue);
            let (id, player) = (share(&mut kit, "post", at(0.0, 0.0, 0.0)), kit[1].player());
            kit[0].with_script(id, |actor: &mut Actor, ctx| {
                actor.number = 1;
                ctx.set_owner(player);
            });
            kit.run(1.0);
            kit[0].with(id, |ctx| ctx.despawn());
            kit.run(2.0);
            assert_eq!(effects(&kit), vec![1; players(&kit).len()]);
        });
    }
}

#[test]
fn from_on_spawn() {
    plays_once_for_all(Cue::Spawn);
}

#[test]
fn from_on_despawn() {
    plays_once_for_all(Cue::Despawn);
}

#[test]
fn from_on_change() {
    plays_once_for_all(Cue::Change);
}

#[test]
fn from_on_owner_changed() {
    plays_once_for_all(Cue::Owner);
}

#[test]
fn from_on_spawn_of_a_predicted_shot() {
    let mut kit = lab()
        .edit("data/shot.rgs", with_actor)
        .edit(
            "data/thing.rgs",
            identity(|it| *it.prediction = Prediction::Controller),
        )
        .conditions(LAG)
        .host()
        .clients(2)
        .start();
    kit.run(1.0);
    puff_on(&kit, Cue::Spawn);
    kit[1].press(KeyCode::Space);
    kit.run(0.2);
    kit[1].release(KeyCode::Space);
    kit.run(1.0);
    assert_eq!(effects(&kit), [2; 3], "the gun's, and the shot's");
}

fn plays_for_one(cue: Cue) {
    for peer in 0..2 {
        let mut kit = start(lab().conditions(LAG).host());
        let (player, puff) = (kit[peer].player(), prefab(&kit, "puff"));
        let id = share(&mut kit, "post", at(0.0, 0.0, 0.0).owner(player));
        on(cue, move |actor, ctx| {
            actor.private += 1;
            if ctx.is_local() && actor.private == 1 {
                ctx.effect(&puff, ctx.pose())?;
            }
            Ok(())
        });
        kit[0].with(id, |ctx| ctx.call(To::All, Announce)).unwrap();
        kit[peer].with(id, |ctx| ctx.request(Ask)).unwrap();
        kit.run(2.0);
        assert_eq!(effects(&kit), [0, 1, 2].map(|it| u64::from(it == peer)));
    }
}

#[test]
fn from_frame_on_that_peer_alone() {
    plays_for_one(Cue::Frame);
}

#[test]
fn from_input_on_that_peer_alone() {
    plays_for_one(Cue::Input);
}

#[test]
fn from_a_clients_handler_on_that_peer_alone() {
    plays_for_one(Cue::Announce);
}

#[test]
fn from_an_answer_on_that_peer_alone() {
    plays_for_one(Cue::Answer);
}
