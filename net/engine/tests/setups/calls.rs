use crate::lab::*;
use fyrox_naia::Authority;

#[test]
fn a_call_sees_the_fields_that_were_set_before_it() {
    let set_and_call: Act = |actor, ctx| {
        *actor.count += 1;
        Ok(ctx.call(To::All, ToAll(*actor.count))?)
    };
    scenario(ALL_SHAPES).check(|run| {
        on_server(run, set_and_call);
        run.expect(&["subject counts from 0 to 1", "subject hears 1"]);
        in_handler(run, set_and_call);
        run.expect(&["subject counts from 1 to 2", "subject hears 2"]);
    });
}

#[test]
fn a_call_from_the_servers_tick_is_made_once() {
    let scenario = scenario(ALL_SHAPES).only(|setup| setup.authority == Authority::Server);
    scenario.check(|run| {
        in_tick(run, |actor, ctx| {
            ctx.call(To::All, ToAll(1))?;
            *actor.count = 1;
            Ok(ctx.call(To::Owner, ToPlayer(2))?)
        });
        run.expect(&[
            "subject counts from 0 to 1",
            "subject hears 1",
            "subject alone hears 2",
        ]);
    });
}

#[test]
fn calls_reach_whom_they_name_in_order() {
    scenario(ALL_SHAPES).check(|run| {
        let player = run.player();
        run.on_server(|ctx| {
            ctx.call(To::All, Urgent(1)).unwrap();
            ctx.call(To::Owner, ToPlayer(2)).unwrap();
            ctx.call(To::All, ToAll(3)).unwrap();
            ctx.call(To::Player(player), ToPlayer(4)).unwrap();
        });
        run.expect(&[
            "subject hears 1 at once",
            "subject alone hears 2",
            "subject hears 3",
            "subject alone hears 4",
        ]);
        run.on_server(|ctx| ctx.call(To::Others, Quiet(5))).unwrap();
        everywhere(run, "the others are called", |actor, ctx| {
            actor.last_quiet_call == 5 * u32::from(ctx.is_client() && !ctx.is_local())
        });
    });
}

#[test]
fn the_server_hears_calls_and_answers_requests() {
    scenario(ALL_SHAPES).check(|run| {
        run.on_player(|ctx| {
            ctx.call_server(ToServer(1)).unwrap();
            ctx.call_server(FromAnyone(2)).unwrap();
            ctx.request(Halve(6)).unwrap();
        });
        run.expect(&[
            "subject is told 1 by Some(player)",
            "subject overhears 2 from Some(player)",
            "subject halves 6",
            "subject half of 6 is Ok(3)",
        ]);
        in_tick(run, |_, ctx| {
            ctx.call_server(ToServer(3))?;
            Ok(ctx.request(HalveInTick(7))?)
        });
        run.expect(&[
            "subject is told 3 by Some(player)",
            "subject halves 7",
            "subject half of 7 is Err(\"odd\")",
        ]);
    });
}

#[test]
fn a_call_to_the_server_sees_what_its_tick_set() {
    scenario(ALL_SHAPES).check(|run| {
        in_tick(run, |actor, ctx| {
            *actor.count = 1;
            Ok(ctx.call_server(ToServer(1))?)
        });
        run.expect(&[
            "subject is told 1 by Some(player)",
            "subject counts from 0 to 1",
        ]);
    });
}

#[test]
fn a_call_from_input_is_made_once() {
    let scenario = scenario(ALL_SHAPES);
    hook(Callback::Input, |_, ctx| Ok(ctx.call_server(ToServer(1))?));
    scenario.check(|run| {
        run.press(KeyCode::KeyE);
        run.release(KeyCode::KeyE);
        run.expect(&["subject feels a tap", "subject is told 1 by Some(player)"]);
    });
}

#[test]
fn a_call_returns_to_the_node_that_made_it() {
    scenario(&["octopus"]).check(|run| {
        on_server(run, |_, ctx| {
            let limb = child(ctx, "Limb 2");
            ctx.graph()[limb]
                .try_get_script_mut::<Limb>()
                .unwrap()
                .raised = true;
            Ok(())
        });
        run.expect(&["subject limb 2 twitches for limb 2"]);
    });
}

#[test]
fn a_call_from_on_despawn_follows_it() {
    let scenario = scenario(ALL_SHAPES);
    hook(Callback::Despawn, |_, ctx| Ok(ctx.call(To::All, ToAll(9))?));
    scenario.check(|run| {
        in_handler(run, |actor, ctx| {
            *actor.count = 1;
            ctx.call(To::All, ToAll(8))?;
            ctx.despawn();
            Ok(())
        });
        run.expect(&[
            "subject counts from 0 to 1",
            "subject hears 8",
            "subject goes",
            "subject hears 9",
        ]);
    });
}

#[test]
fn what_a_handler_keeps_outlasts_a_correction() {
    scenario(ALL_SHAPES).check(|run| {
        run.on_server(|ctx| {
            ctx.call(To::All, Quiet(5)).unwrap();
            ctx.teleport(pose(4.0, 4.0, 0.0));
        });
        run.wait(0.1);
        run.on_server(|ctx| ctx.teleport(pose(6.0, 4.0, 0.0)));
        run.wait(1.0);
        everywhere(run, "each player keeps the number", |actor, ctx| {
            actor.last_quiet_call == 5 * u32::from(ctx.is_client())
        });
    });
}
