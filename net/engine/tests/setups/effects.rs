use crate::lab::*;
use fyrox::gui::text::Text;

const PUFF: Act = |actor, ctx| Ok(ctx.effect(&actor.puff, ctx.pose())?);

/// How many effects the player's machine plays from here to the next rest.
#[track_caller]
fn assert_effects(run: &mut Run, count: u64, act: impl FnOnce(&mut Run)) {
    let played = |run: &mut Run| {
        let (peers, player) = (run.peers(), Some(run.player()));
        let reports = peers.iter().map(|peer| run.kit()[*peer].report());
        let mut own = reports.filter(|report| report.you == player);
        own.next().unwrap().stats.effects
    };
    let before = played(run);
    act(run);
    run.rest();
    // The set-ups are compared with play alone, so that is the one to hold to a number.
    if run.peers().len() == 1 {
        assert_eq!(played(run) - before, count);
    }
}

#[test]
fn an_effect_from_the_simulation_plays_once_on_each_screen() {
    scenario(ALL_SHAPES).check(|run| {
        assert_effects(run, 1, |run| on_server(run, PUFF));
        assert_effects(run, 1, |run| in_handler(run, PUFF));
        assert_effects(run, 1, |run| in_tick(run, PUFF));
    });
}

#[test]
fn an_effect_from_a_callback_of_every_peer_plays_once_on_each_screen() {
    let scenario = scenario(ALL_SHAPES);
    for callback in [
        Callback::Spawn,
        Callback::Change,
        Callback::Clients,
        Callback::Despawn,
    ] {
        hook(callback, PUFF);
    }
    let count: Act = |actor, _| {
        *actor.count += 1;
        Ok(())
    };
    scenario.check(|run| {
        assert_effects(run, 1, |run| on_server(run, count));
        assert_effects(run, 1, |run| in_tick(run, count));
        assert_effects(run, 1, |run| {
            on_server(run, |_, ctx| Ok(ctx.call(To::All, ToAll(1))?))
        });
        assert_effects(run, 1, |run| _ = run.on_server(|ctx| ctx.despawn()));
    });
}

#[test]
fn an_effect_from_on_collision_plays_once_on_each_screen() {
    let scenario = scenario(BODIES);
    hook(Callback::Collision, PUFF);
    scenario.check(|run| {
        assert_effects(run, 1, |run| {
            in_tick(run, |actor, _| {
                actor.goal = Some(Vector3::new(GATE - 3.0, 2.0, 0.0));
                Ok(())
            });
        });
    });
}

#[test]
fn a_local_effect_plays_where_it_is_asked_for() {
    let scenario = scenario(ALL_SHAPES);
    hook(Callback::Change, |actor, ctx| {
        let root = ctx.local_effect(&actor.puff, pose(4.0, 5.0, 0.0))?;
        if let Some(root) = root {
            let what = format!("puffs at {}", place(ctx.node_pose(root).position));
            note(actor, ctx, Callback::Frame, &what);
        }
        Ok(())
    });
    scenario.check(|run| {
        in_tick(run, |actor, _| {
            *actor.count = 1;
            Ok(())
        });
        run.expect(&["subject counts from 0 to 1", "subject puffs at 4.0 5.0"]);
    });
}

#[test]
fn frame_reaches_the_camera_and_the_interface() {
    let scenario = scenario_in("stage", ALL_SHAPES);
    hook(Callback::Frame, |actor, ctx| {
        assert!(ctx.is_client() && !ctx.is_replaying() && !ctx.is_bot());
        ctx.capture_cursor(ctx.is_local());
        ctx.hud().text("Count", actor.count.to_string());
        let position = ctx.pose().position;
        ctx.camera()
            .unwrap()
            .local_transform_mut()
            .set_position(position);
        Ok(())
    });
    scenario.check(|run| {
        in_tick(run, |actor, ctx| {
            *actor.count = 3;
            ctx.teleport(pose(6.0, 7.0, 0.0));
            Ok(())
        });
        run.expect(&["subject counts from 0 to 3"]);
        let (peers, player) = (run.peers(), Some(run.player()));
        for peer in peers {
            let network = &run.kit()[peer].network;
            assert_eq!(network.captures_cursor(), network.local_player() == player);
        }
        everywhere(run, "each screen shows the subject", |_, ctx| {
            if !ctx.is_client() {
                return ctx.hud().ui().is_none();
            }
            let camera = **ctx.camera().unwrap().local_transform().position();
            let mut hud = ctx.hud();
            let (_, widget) = hud.ui().unwrap().find_by_name_from_root("Count").unwrap();
            let text = widget.cast::<Text>().unwrap().text();
            text == "3" && (camera - Vector3::new(6.0, 7.0, 0.0)).norm() < 0.02
        });
    });
}
