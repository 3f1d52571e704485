//! What prediction and extrapolation guess wrongly leaves no trace once it is corrected.

use crate::lab::*;
use fyrox::scene::{Scene, rigidbody::RigidBody};
use fyrox_naia::{
    Authority, Delivery, ObservedFields, ObservedTransform, Prediction, Smoothing, prelude::*,
};

fn predicted(scene: &mut Scene) {
    identity(|it| *it.prediction = Prediction::Controller)(scene);
}

#[test]
fn an_effect_that_a_rollback_puts_off_plays_once() {
    let mut kit = lab()
        .edit("data/thing.rgs", with_actor)
        .edit("data/thing.rgs", predicted)
        .conditions(LAG)
        .clients(1)
        .start();
    let (own, puff) = (kit[1].own("thing"), prefab(&kit, "puff"));
    kit.run(1.0);
    on(Cue::Tick, move |actor, ctx| {
        if ctx.owner().is_some() {
            let passed = ctx.pose().position.x > 3.0;
            if passed && std::mem::replace(&mut actor.private, 1) == 0 {
                ctx.effect(&puff, ctx.pose())?;
            }
        }
        Ok(())
    });
    kit[1].press(KeyCode::KeyW);
    kit.run_until(2.0, "the effect is foreseen", |kit| effects(kit) == [1]);
    // The server has yet to get there, and is put back by a quarter of a second.
    kit[0].with(own, |ctx| {
        ctx.teleport(ctx.pose().position - Vector3::x() * 1.25);
    });
    kit.run(2.0);
    assert!(kit[0].pose(own).position.x > 3.0);
    assert_eq!(effects(&kit), [1]);
}

#[test]
fn another_players_object_plays_no_effect_where_it_only_seems_to_hit() {
    let mut kit = lab()
        .edit("data/brick.rgs", with_actor)
        .edit(
            "data/brick.rgs",
            identity(|it| *it.prediction = Prediction::Everyone),
        )
        .edit("data/lab.rgs", |scene| {
            add_scenery(scene, "Wall", [9.0, 30.0, 0.0], false)
        })
        .edit("data/brick.rgs", |scene| {
            let root = scene.graph.get_root();
            let body = scene.graph[root].cast_mut::<RigidBody>();
            body.unwrap().set_gravity_scale(0.0);
        })
        .conditions(LAG)
        .clients(2)
        .start();
    let (owner, puff) = (kit[1].player(), prefab(&kit, "puff"));
    let id = share(&mut kit, "brick", at(0.0, 30.0, 0.0).owner(owner));
    on(Cue::Tick, |_, ctx| {
        if ctx.pose().position.x > 6.5 {
            ctx.set_velocity(Vector3::zeros());
        }
        Ok(())
    });
    on(Cue::Collision, move |_, ctx| {
        ctx.effect(&puff, ctx.pose())?;
        say(ctx, "hit")
    });
    kit[0].with(id, |ctx| ctx.set_velocity(Vector3::x() * 15.0));
    kit.run(2.0);
    assert!(said(&kit[0]).is_empty() && !said(&kit[2]).is_empty());
    assert_eq!(effects(&kit), [0, 0]);
}

#[test]
fn a_reliable_transform_comes_to_rest() {
    for smoothing in [Smoothing::Interpolate, Smoothing::Extrapolate] {
        let observed = root(move |it: &mut ObservedTransform| {
            (*it.delivery, *it.smoothing) = (Delivery::Reliable, smoothing);
        });
        let mut kit = lab().edit("data/thing.rgs", observed).clients(1).start();
        let id = share(&mut kit, "thing", at(0.0, 0.0, 0.0));
        kit.run(0.5);
        kit[0].with(id, |ctx| shift(ctx, Vector3::x() * 0.1));
        kit.run(2.0);
        assert_near(kit[1].pose(id).position, Vector3::x() * 0.1, 0.002);
        assert_eq!(kit[1].with(id, |ctx| ctx.velocity()), Vector3::zeros());
    }
}

#[test]
fn an_object_that_leaves_its_group_with_its_level_is_not_seen_to_fly() {
    let extrapolated = root(|it: &mut ObservedTransform| *it.smoothing = Smoothing::Extrapolate);
    let in_group = |scene: &mut Scene| {
        let (thing, _) = scene.graph.find_by_name_from_root("Thing").unwrap();
        let group = add_node(scene, "Group", [50.0, 0.0, 0.0]);
        scene.graph.link_nodes(thing, group);
        let identity = scene.graph[thing].try_get_script_mut::<fyrox_naia::NetworkIdentity>();
        *identity.unwrap().persistent = true;
        let observed = scene.graph[thing].try_get_script_mut::<ObservedTransform>();
        *observed.unwrap().smoothing = Smoothing::Extrapolate;
    };
    let mut kit = lab()
        .edit("data/thing.rgs", extrapolated)
        .edit("data/lab.rgs", in_group)
        .clients(1)
        .start();
    let mut things = kit[0].objects("thing").into_iter();
    let id = things
        .find(|id| kit[0].pose(*id).position.x > 40.0)
        .unwrap();
    let place = kit[0].pose(id).position;
    kit[0].with(None, |ctx| ctx.change_level("annex")).unwrap();
    for _ in 0..120 {
        kit.step();
        assert_near(kit[1].pose(id).position, place, 0.01);
    }
    assert_eq!(kit[1].network.level(), Some("annex"));
}

#[test]
fn changes_that_the_server_makes_a_tick_late_are_not_heard_again() {
    let mut kit = lab()
        .edit("data/thing.rgs", with_actor)
        .edit("data/thing.rgs", predicted)
        .conditions(LAG)
        .clients(1)
        .start();
    kit.run(1.0);
    // As when an input is late.
    on(Cue::Act, |actor, ctx| {
        actor.private = 1 + u32::from(ctx.is_server());
        Ok(())
    });
    on(Cue::Tick, |actor, _| {
        actor.number += i32::from((1..3).contains(&actor.number) || actor.private == 1);
        actor.private = actor.private.saturating_sub(1);
        Ok(())
    });
    on(Cue::Change, |actor, ctx| say(ctx, actor.number));
    kit[1].press(KeyCode::KeyE);
    kit.run(0.15);
    // Long frames, so that the server's changes arrive together.
    (0..10).for_each(|_| kit.step_by(std::time::Duration::from_millis(100)));
    assert_eq!(said(&kit[0]), ["1", "2", "3"]);
    assert_eq!(said(&kit[1]), ["1", "2", "3"]);
}

#[test]
fn an_extrapolated_object_that_is_taken_from_its_owner_gets_its_last_state() {
    let slow = fyrox_naia::Conditions::CLEAN.with_latency_ms(600);
    let mut kit = lab()
        .edit(
            "data/thing.rgs",
            identity(|it| *it.authority = Authority::Owner),
        )
        .edit(
            "data/thing.rgs",
            root(|it: &mut ObservedFields| *it.delivery = Delivery::Unreliable),
        )
        .edit(
            "data/thing.rgs",
            root(|it: &mut ObservedTransform| *it.smoothing = Smoothing::Extrapolate),
        )
        .conditions(slow)
        .clients(1)
        .start();
    let own = kit[1].own("thing");
    kit.run(2.0);
    kit[0].with_script(own, |probe: &mut Probe, ctx| {
        *probe.number = 1;
        ctx.set_owner(None);
    });
    kit.run(3.0);
    assert_eq!(*kit[1].script::<Probe>(own).number, 1);
}
