//! A tick arrives whole and in order, on every role, predicted or not.

use crate::lab::*;
use fyrox_naia::{
    Authority, Prediction,
    prelude::*,
    testkit::{Kit, KitBuilder},
};

/// Players' things and posts are actors. The things are predicted like this.
fn start(lab: KitBuilder, prediction: Prediction) -> Kit {
    let mut kit = lab
        .edit("data/thing.rgs", with_actor)
        .edit(
            "data/thing.rgs",
            identity(move |it| *it.prediction = prediction),
        )
        .edit("data/post.rgs", with_actor)
        .clients(2)
        .start();
    kit.run(1.0);
    kit
}

#[track_caller]
fn assert_players_said(kit: &Kit, expected: &[&str]) {
    for peer in players(kit) {
        assert_eq!(said(&kit[peer]), expected, "peer {peer}");
    }
}

fn set_then_call(kit: &mut Kit) {
    let id = kit[1].own("thing");
    on(Cue::Change, |actor, ctx| {
        say(ctx, format!("change {}", actor.number))
    });
    on(Cue::Announce, |actor, ctx| {
        say(ctx, format!("call {}", actor.number))
    });
    let mut expected = Vec::new();
    for number in 1..=10 {
        kit[0].with_script(id, |actor: &mut Actor, ctx| {
            actor.number = number;
            ctx.call(To::All, Announce).unwrap();
        });
        expected.extend([format!("change {number}"), format!("call {number}")]);
        kit.run(0.31);
    }
    kit.run(2.0);
    assert_players_said(
        kit,
        &expected.iter().map(String::as_str).collect::<Vec<_>>(),
    );
}

#[test]
fn call_sees_the_field_set_before_it() {
    everywhere(|lab| set_then_call(&mut start(lab, Prediction::Off)));
}

#[test]
fn call_sees_the_field_of_a_predicted_object() {
    for prediction in [Prediction::Controller, Prediction::Everyone] {
        everywhere(|lab| set_then_call(&mut start(lab, prediction)));
    }
}

#[test]
fn call_sees_the_field_of_an_owners_object() {
    everywhere(|lab| {
        let owners = identity(|it| *it.authority = Authority::Owner);
        set_then_call(&mut start(
            lab.edit("data/thing.rgs", owners),
            Prediction::Off,
        ));
    });
}

#[test]
fn answer_sees_what_its_request_changed() {
    for prediction in [Prediction::Off, Prediction::Controller] {
        everywhere(|lab| {
            let mut kit = start(lab, prediction);
            on(Cue::Ask, |actor, _| {
                actor.number = 7;
                Ok(())
            });
            on(Cue::Answer, |actor, ctx| say(ctx, actor.number));
            for peer in players(&kit) {
                let id = kit[peer].own("thing");
                kit[peer].with(id, |ctx| ctx.request(Ask)).unwrap();
            }
            kit.run(3.0);
            assert_players_said(&kit, &["7"]);
        });
    }
}

fn refer_to_a_new_spawn(prediction: Prediction) {
    everywhere(|lab| {
        let mut kit = start(lab, prediction);
        let (id, post) = (kit[1].own("thing"), prefab(&kit, "post"));
        on(Cue::Spawn, |_, ctx| say(ctx, "spawn"));
        on(Cue::Change, |actor, ctx| {
            say(ctx, format!("change {}", actor.friend.get(ctx).is_some()))
        });
        kit[0].with_script(id, |actor: &mut Actor, ctx| {
            actor.friend = ctx.spawn(&post, Pose::default()).unwrap().into();
        });
        kit.run(2.0);
        assert_players_said(&kit, &["spawn", "change true"]);
    });
}

#[test]
fn change_sees_the_spawn_that_it_refers_to() {
    refer_to_a_new_spawn(Prediction::Off);
}

#[test]
fn predicted_change_sees_the_spawn_that_it_refers_to() {
    refer_to_a_new_spawn(Prediction::Controller);
}

#[test]
fn spawns_of_one_tick_see_each_other() {
    everywhere(|lab| {
        let mut kit = start(lab, Prediction::Off);
        let post = prefab(&kit, "post");
        on(Cue::Spawn, |actor, ctx| {
            say(ctx, actor.friend.get(ctx).is_some())
        });
        kit[0].with(None, |ctx| {
            let [a, b] = [(); 2].map(|()| ctx.spawn(&post, Pose::default()).unwrap());
            for (id, friend) in [(a, b), (b, a)] {
                ctx.modify(id, |actor: &mut Actor, _| actor.friend = friend.into());
            }
        });
        kit.run(2.0);
        assert_players_said(&kit, &["true", "true"]);
    });
}

#[test]
fn spawn_sees_a_carrier_that_was_spawned_after_it() {
    everywhere(|lab| {
        let mut kit = start(lab, Prediction::Off);
        let (post, brick) = (prefab(&kit, "post"), prefab(&kit, "brick"));
        on(Cue::Spawn, |_, ctx| say(ctx, ctx.pose().position.x.round()));
        kit[0].with(None, |ctx| {
            let load = ctx.spawn(&post, Pose::default()).unwrap();
            let carrier = ctx.spawn(&brick, at(9.0, 0.5, 0.0)).unwrap();
            let mut load = ctx.other(load).unwrap();
            load.attach(carrier, "", Vector3::x()).unwrap();
        });
        kit.run(2.0);
        assert_players_said(&kit, &["10"]);
    });
}

#[test]
fn change_sees_the_other_objects_fields() {
    everywhere(|lab| {
        let mut kit = start(lab, Prediction::Off);
        let posts = [0.0, 5.0].map(|x| share(&mut kit, "post", at(x, 0.0, 0.0)));
        on(Cue::Change, |_, ctx| {
            let others: i32 = ctx.all::<Actor>().map(|(_, actor)| actor.number).sum();
            say(ctx, others)
        });
        for id in posts {
            kit[0].with_script(id, |actor: &mut Actor, _| actor.number = 3);
        }
        kit.run(2.0);
        assert_players_said(&kit, &["3", "3"]);
    });
}

#[test]
fn callbacks_come_by_kind_and_not_by_object() {
    everywhere(|lab| {
        let mut kit = start(lab, Prediction::Off);
        let [going, called, changed] = [0.0; 3].map(|x| share(&mut kit, "post", at(x, 0.0, 0.0)));
        let (player, post) = (kit[1].player(), prefab(&kit, "post"));
        for cue in [
            Cue::Spawn,
            Cue::Owner,
            Cue::Change,
            Cue::Announce,
            Cue::Despawn,
        ] {
            on(cue, move |_, ctx| say(ctx, format!("{cue:?}")));
        }
        kit[0].with(going, |ctx| {
            ctx.despawn();
            ctx.other(called).unwrap().call(To::All, Announce).unwrap();
            ctx.modify(changed, |actor: &mut Actor, ctx| {
                actor.number = 1;
                ctx.set_owner(player);
            });
            ctx.spawn(&post, Pose::default()).unwrap();
        });
        kit.run(2.0);
        assert_players_said(&kit, &["Spawn", "Owner", "Change", "Announce", "Despawn"]);
    });
}

#[test]
fn call_from_on_despawn_runs_just_after_it() {
    everywhere(|lab| {
        let mut kit = start(lab, Prediction::Off);
        let posts = [0.0, 5.0].map(|x| share(&mut kit, "post", at(x, 0.0, 0.0)));
        on(Cue::Despawn, |_, ctx| {
            ctx.call(To::All, Announce)?;
            say(ctx, format!("despawn {}", ctx.pose().position.x))
        });
        on(Cue::Announce, |_, ctx| {
            say(ctx, format!("call {}", ctx.pose().position.x))
        });
        for id in posts {
            kit[0].with(id, |ctx| ctx.despawn());
        }
        kit.run(2.0);
        assert_players_said(&kit, &["despawn 0", "call 0", "despawn 5", "call 5"]);
    });
}

#[test]
fn object_that_lives_for_one_tick_is_seen_whole() {
    everywhere(|lab| {
        let mut kit = start(lab, Prediction::Off);
        for cue in [Cue::Spawn, Cue::Announce, Cue::Despawn] {
            on(cue, move |_, ctx| say(ctx, format!("{cue:?}")));
        }
        let id = spawn(&mut kit, "post", at(0.0, 0.0, 0.0));
        kit[0].with(id, |ctx| {
            ctx.call(To::All, Announce).unwrap();
            ctx.despawn();
        });
        kit.run(2.0);
        assert_players_said(&kit, &["Spawn", "Announce", "Despawn"]);
    });
}
