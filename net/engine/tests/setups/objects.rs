use crate::lab::*;
use fyrox_naia::Authority;

const BEFRIEND_PARCEL: Act = |actor, ctx| {
    let how = Spawn::at(pose(5.0, 6.0, 1.0)).data(&"fragile");
    actor.friend = ctx.spawn(&actor.parcel, how)?.into();
    Ok(())
};
const BEFRIENDED: &[&str] = &[
    "Parcel appears for None with \"fragile\"",
    "subject befriends Some(another object)",
];

#[test]
fn a_reference_to_a_new_object_is_never_heard_empty() {
    scenario(ALL_SHAPES).check(|run| {
        in_handler(run, BEFRIEND_PARCEL);
        run.expect(BEFRIENDED);
        on_server(run, |actor, ctx| {
            let friend = actor.friend.get(ctx).unwrap();
            ctx.other(friend).unwrap().despawn();
            Ok(())
        });
        run.expect(&["Parcel goes"]);
        everywhere(run, "the reference is empty", |actor, ctx| {
            actor.friend.get(ctx).is_none()
        });
    });
}

#[test]
fn a_reference_from_the_servers_tick_is_never_heard_empty() {
    let scenario = scenario(ALL_SHAPES).only(|setup| setup.authority == Authority::Server);
    scenario.check(|run| {
        in_tick(run, BEFRIEND_PARCEL);
        run.expect(BEFRIENDED);
    });
}

#[test]
fn objects_find_and_change_each_other() {
    scenario(ALL_SHAPES).check(|run| {
        on_server(run, |actor, ctx| {
            let parcel = ctx.spawn(&actor.parcel, pose(5.0, 6.0, 0.0))?;
            ctx.modify(parcel, |prop: &mut Prop, _| prop.weight = 2);
            Ok(())
        });
        run.expect(&["Parcel appears for None with \"\""]);
        in_handler(run, |_, ctx| {
            ctx.modify(prop(ctx), |prop: &mut Prop, _| prop.weight += 1);
            Ok(())
        });
        run.expect(&["Parcel changes weight"]);
        everywhere(run, "the parcel is found", |_, ctx| {
            let parcel = prop(ctx);
            let root = ctx.other(parcel).unwrap().root();
            let hand = child(ctx, "Hand");
            let (id, node) = (ctx.id(), ctx.node());
            ctx.exists(parcel)
                && ctx.get::<Prop>(parcel).unwrap().weight == 3
                && [root, hand, node].map(|node| ctx.object_at(node)) == [parcel, id, id].map(Some)
                && ctx.owner_of(parcel).is_none()
                && ctx.velocity_of(parcel).unwrap().norm() < 0.02
                && (ctx.pose_of(parcel).unwrap().position.y - 6.0).abs() < 0.02
                && ctx.scene().graph[root].name() == "Parcel"
        });
    });
}

#[test]
fn a_spawn_from_tick_appears_once() {
    scenario(ALL_SHAPES).check(|run| {
        in_tick(run, |actor, ctx| {
            let muzzle = ctx.pose() * pose(0.0, 5.0, 0.0);
            ctx.spawn(&actor.shot, Spawn::at(muzzle).owner(ctx.owner()))?;
            Ok(())
        });
        run.expect(&["Shot appears for Some(player) with \"\""]);
        in_tick(run, |actor, ctx| {
            ctx.spawn(&actor.parcel, pose(8.0, 8.0, 2.0))?;
            Ok(())
        });
        run.expect(&["Parcel appears for None with \"\""]);
    });
}

#[test]
fn a_new_shot_can_call_the_server_at_once() {
    scenario(ALL_SHAPES).check(|run| {
        in_tick(run, |actor, ctx| {
            let how = Spawn::at(pose(5.0, 9.0, 0.0)).velocity(Vector3::x() * 20.0);
            ctx.spawn(&actor.shot, how.owner(ctx.owner()).data(&CHATTY))?;
            Ok(())
        });
        run.expect(&[
            "Shot appears for Some(player) with \"chatty\"",
            "Shot is told 1",
            "Shot halves 8",
            "Shot half of 8 is Ok(4)",
            "Shot goes",
        ]);
    });
}

#[test]
fn an_object_despawns_itself_from_tick() {
    scenario(ALL_SHAPES).check(|run| {
        in_tick(run, |actor, ctx| {
            *actor.count = 1;
            let what = format!("despawns {:?}", [ctx.despawn(), ctx.despawn()]);
            note(actor, ctx, Callback::Tick, &what);
            Ok(())
        });
        run.expect(&[
            "subject despawns [true, false]",
            "subject counts from 0 to 1",
            "subject goes",
        ]);
    });
}

#[test]
fn an_object_that_lives_for_one_tick_is_heard_of() {
    scenario(ALL_SHAPES).check(|run| {
        in_handler(run, |actor, ctx| {
            let parcel = ctx.spawn(&actor.parcel, pose(5.0, 6.0, 0.0))?;
            ctx.other(parcel).unwrap().despawn();
            Ok(())
        });
        run.expect(&["Parcel appears for None with \"\"", "Parcel goes"]);
    });
}

#[test]
fn an_object_whose_root_is_removed_despawns() {
    scenario(ALL_SHAPES).check(|run| {
        on_server(run, BEFRIEND_PARCEL);
        run.expect(BEFRIENDED);
        on_server(run, |_, ctx| {
            let root = ctx.other(prop(ctx)).unwrap().root();
            ctx.graph()[root].set_lifetime(Some(0.1));
            Ok(())
        });
        run.rest();
        everywhere(run, "the parcel is gone", |_, ctx| prop(ctx) == NetId::NONE);
    });
}

#[test]
fn messages_and_changes_reach_other_objects() {
    scenario(ALL_SHAPES).check(|run| {
        on_server(run, BEFRIEND_PARCEL);
        run.expect(BEFRIENDED);
        in_handler(run, |actor, ctx| {
            assert!(ctx.send(actor.friend.get(ctx), Load(1))?);
            ctx.modify_single(|prop: &mut Prop, _| prop.weight *= 10);
            ctx.modify_all(|prop: &mut Prop, _| prop.weight += 2);
            Ok(())
        });
        run.expect(&["Parcel is loaded by Some(player)", "Parcel changes weight"]);
        everywhere(run, "the parcel has its weight", |_, ctx| {
            ctx.single::<Prop>().is_some_and(|prop| prop.weight == 12)
        });
    });
}
