use crate::lab::*;

const SPAWN_PARCEL: Act = |actor, ctx| {
    ctx.spawn(&actor.parcel, pose(9.0, 9.0, 1.0))?;
    Ok(())
};
const TAKE_PARCEL: Act = |_, ctx| {
    let subject = ctx.id();
    let mut parcel = ctx.other(prop(ctx)).unwrap();
    Ok(parcel.attach(subject, "Hand", pose(0.0, 1.0, 0.0))?)
};

#[track_caller]
fn assert_parcel(run: &mut Run, carried: bool, due: Pose) {
    everywhere(run, "the parcel is in its place", |_, ctx| {
        let carrier = carried.then_some(ctx.id());
        let parcel = ctx.other(prop(ctx)).unwrap();
        parcel.carrier() == carrier && (parcel.pose().position - due.position).norm() < 0.03
    });
}

#[test]
fn what_is_carried_follows_and_stays_where_it_is_let_go() {
    scenario(ALL_SHAPES).check(|run| {
        on_server(run, SPAWN_PARCEL);
        in_handler(run, TAKE_PARCEL);
        run.rest();
        assert_parcel(run, true, start() * pose(0.0, 3.0, 0.0));
        in_tick(run, |_, ctx| {
            ctx.teleport(pose(15.0, 4.0, -0.5));
            Ok(())
        });
        run.expect(&[]);
        run.on_server(|ctx| ctx.other(prop(ctx)).unwrap().detach());
        run.expect(&[]);
        assert_parcel(run, false, pose(15.0, 4.0, -0.5) * pose(0.0, 3.0, 0.0));
    });
}

#[test]
fn what_is_carried_outlives_its_carrier() {
    scenario(BODIES).check(|run| {
        on_server(run, SPAWN_PARCEL);
        on_server(run, TAKE_PARCEL);
        in_tick(run, |actor, _| {
            actor.goal = Some(Vector3::new(4.0, 2.0, 0.0));
            Ok(())
        });
        run.rest();
        assert_parcel(run, true, pose(4.0, 2.0, 0.5) * pose(0.0, 3.0, 0.0));
        run.on_server(|ctx| ctx.despawn());
        run.expect(&["subject goes"]);
    });
}

#[test]
fn the_subject_is_carried_and_walks_on() {
    scenario(BODIES).check(|run| {
        on_server(run, SPAWN_PARCEL);
        on_server(run, |_, ctx| {
            Ok(ctx.attach(prop(ctx), "", pose(3.0, 0.0, 0.0))?)
        });
        run.rest();
        run.on_server(|ctx| ctx.other(prop(ctx)).unwrap().teleport(pose(12.0, 0.0, 0.0)));
        run.expect(&[]);
        run.on_server(|ctx| ctx.detach());
        run.expect(&[]);
        in_tick(run, |actor, ctx| {
            let what = format!("was let go at {}", place(ctx.pose().position));
            note(actor, ctx, Callback::Tick, &what);
            actor.goal = Some(Vector3::new(17.0, 1.0, 0.0));
            Ok(())
        });
        run.expect(&["subject was let go at 15.0 0.0"]);
    });
}

#[test]
fn boarding_and_leaving_are_predicted_or_not_to_the_same_end() {
    // An owner's tick may give no commands.
    let scenario = scenario(BODIES).only(|it| it.authority == fyrox_naia::Authority::Server);
    scenario.check(|run| {
        on_server(run, SPAWN_PARCEL);
        run.rest();
        in_tick(run, |_, ctx| {
            Ok(ctx.predict(|ctx| ctx.attach(prop(ctx), "", pose(3.0, 0.0, 0.0)))?)
        });
        run.rest();
        everywhere(run, "it is seated", |_, ctx| ctx.carrier().is_some());
        in_tick(run, |_, ctx| {
            ctx.predict(|ctx| ctx.detach());
            Ok(())
        });
        run.rest();
        let due = (pose(9.0, 9.0, 1.0) * pose(3.0, 0.0, 0.0)).position;
        everywhere(run, "it is let go", |_, ctx| {
            ctx.carrier().is_none() && (ctx.pose().position - due).norm() < 0.03
        });
    });
}
