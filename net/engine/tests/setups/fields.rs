use crate::lab::*;

#[test]
fn changes_are_heard_once_with_all_of_their_tick_in_place() {
    scenario(ALL_SHAPES).check(|run| {
        on_server(run, |actor, _| {
            (*actor.count, actor.level) = (1, 0.25);
            Ok(())
        });
        run.expect(&["subject counts from 0 to 1", "subject changes level"]);
        in_tick(run, |actor, _| {
            *actor.count += 1;
            actor.stock = [("nails", 3), ("rope", 1), ("tar", 2)]
                .map(|(name, count)| (name.to_owned(), count))
                .into();
            Ok(())
        });
        run.expect(&["subject counts from 1 to 2", "subject changes stock"]);
        in_handler(run, |actor, _| {
            actor.stock.remove("rope");
            Ok(())
        });
        run.expect(&["subject changes stock"]);
    });
}

#[test]
fn changes_in_a_row_are_all_heard_in_order() {
    let scenario = scenario(ALL_SHAPES);
    hook(Callback::Tick, |actor, _| {
        *actor.count += u32::from((1..3).contains(&*actor.count) && actor.secret == 0);
        actor.secret = 0;
        Ok(())
    });
    scenario.check(|run| {
        in_tick(run, |actor, _| {
            (*actor.count, actor.secret) = (1, 1);
            Ok(())
        });
        run.expect(&[
            "subject counts from 0 to 1",
            "subject counts from 1 to 2",
            "subject counts from 2 to 3",
        ]);
    });
}

#[test]
fn own_state_reaches_everyone_and_a_secret_only_the_owner() {
    scenario(ALL_SHAPES).check(|run| {
        on_server(run, |actor, _| {
            (actor.secret, actor.bytes) = (7, vec![1, 2]);
            Ok(())
        });
        run.rest();
        everywhere(run, "the server's values arrive", |actor, ctx| {
            let trusted = ctx.is_server() || ctx.is_local();
            actor.bytes == [1, 2] && actor.secret == 7 * u32::from(trusted)
        });
        in_tick(run, |actor, _| {
            actor.secret += 1;
            actor.bytes.push(3);
            Ok(())
        });
        run.rest();
        everywhere(run, "the tick's values arrive", |actor, ctx| {
            let trusted = ctx.is_server() || ctx.is_local();
            actor.bytes == [1, 2, 3] && actor.secret == 8 * u32::from(trusted)
        });
    });
}

#[test]
fn a_childs_pose_and_scale_follow() {
    scenario(&["octopus"]).check(|run| {
        in_tick(run, |_, ctx| {
            let limb = child(ctx, "Limb 2");
            let transform = ctx.graph()[limb].local_transform_mut();
            transform.set_position(Vector3::new(0.0, 3.0, 0.0));
            transform.set_scale(Vector3::new(-1.0, 2.0, 1.0));
            Ok(())
        });
        run.rest();
        everywhere(run, "the limb is in its place", |_, ctx| {
            let limb = child(ctx, "Limb 2");
            let due = start() * pose(0.0, 3.0, 0.0);
            (ctx.node_pose(limb).position - due.position).norm() < 0.02
        });
    });
}

/// As a view's angle is, from the mouse.
#[test]
fn what_input_adds_up_outlasts_a_correction() {
    let scenario = scenario(ALL_SHAPES);
    hook(Callback::Input, |actor, _| {
        actor.taps += 1;
        Ok(())
    });
    scenario.check(|run| {
        for x in 0..6u8 {
            run.on_server(|ctx| ctx.teleport(pose(x.into(), 8.0, 0.0)));
            run.press(KeyCode::KeyE);
            run.release(KeyCode::KeyE);
            run.wait(0.07);
        }
        run.wait(1.0);
        assert_eq!(
            run.on_player(|ctx| ctx.get::<Actor>(ctx.id()).unwrap().taps),
            6
        );
    });
}
