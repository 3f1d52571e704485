use crate::lab::*;
use fyrox_naia::{NetworkIdentity, Status};

#[test]
fn a_timer_takes_its_time_in_ticks() {
    let scenario = scenario(ALL_SHAPES);
    // The secret is the tick at which the timer was set.
    hook(Callback::Tick, |actor, ctx| {
        if actor.secret > 0 && actor.timer.finished(ctx) {
            let ticks = ctx.tick().0 - std::mem::take(&mut actor.secret);
            let seconds = ticks as f32 * ctx.dt();
            let what = format!("rings after {ticks} of {}, or {seconds:?}", ctx.tick_rate());
            note(actor, ctx, Callback::Tick, &what);
            *actor.count += 1;
        }
        Ok(())
    });
    scenario.check(|run| {
        in_tick(run, |actor, ctx| {
            (actor.timer, actor.secret) = (ctx.timer(0.25), ctx.tick().0);
            let what = format!("has {:?} left", actor.timer.seconds_left(ctx));
            note(actor, ctx, Callback::Tick, &what);
            Ok(())
        });
        run.expect(&[
            "subject has 0.25 left",
            "subject rings after 15 of 60, or 0.25",
            "subject counts from 0 to 1",
        ]);
    });
}

#[test]
fn a_long_timer_reads_alike_on_the_server_and_its_owner() {
    scenario(ALL_SHAPES).check(|run| {
        on_server(run, |actor, ctx| {
            actor.timer = ctx.timer(100.0);
            Ok(())
        });
        run.rest();
        let left = |run: &mut Run, on_server: bool| {
            let read = |ctx: &mut NetContext| {
                let timer = ctx.get::<Actor>(ctx.id()).unwrap().timer;
                timer.seconds_left(ctx)
            };
            if on_server {
                run.on_server(read)
            } else {
                run.on_player(read)
            }
        };
        run.wait(0.5);
        let (server, player) = (left(run, true), left(run, false));
        assert!((85.0..100.0).contains(&server), "{server}");
        assert!((server - player).abs() < 0.5, "{server} {player}");
    });
}

#[test]
fn random_numbers_are_the_same_for_everyone() {
    scenario(ALL_SHAPES).check(|run| {
        in_tick(run, |actor, ctx| {
            let number = ctx.random(10.0..20.0) as u8;
            actor.bytes = vec![number, ctx.random_index(3) as u8];
            Ok(())
        });
        let (server, subject) = (run.peers()[0], run.subject());
        let drawn =
            |kit: &fyrox_naia::testkit::Kit| kit[server].script::<Actor>(subject).bytes.clone();
        run.until("the numbers are drawn", |kit| !drawn(kit).is_empty());
        let drawn = drawn(run.kit());
        assert!(matches!(drawn[..], [10..20, 0..3]), "{drawn:?}");
        run.rest();
        everywhere(run, "everyone has the numbers", |actor, _| {
            actor.bytes == drawn
        });
    });
}

#[test]
fn a_persistent_object_walks_on_through_a_level_change() {
    let scenario = scenario(BODIES).kit(|mut kit| {
        for prefab in BODIES {
            kit = kit.edit(&format!("data/{prefab}.rgs"), |scene| {
                let root = scene.graph.get_root();
                let identity = scene.graph[root].try_get_script_mut::<NetworkIdentity>();
                *identity.unwrap().persistent = true;
            });
        }
        kit.root(folder())
    });
    // The script's handle to its own node must hold in the new scene, rollbacks or not.
    hook(Callback::Tick, |actor, ctx| {
        assert_eq!(actor.hand, child(ctx, "Hand"));
        Ok(())
    });
    scenario.check(|run| {
        in_tick(run, |actor, _| {
            actor.goal = Some(Vector3::new(14.0, 2.0, 0.0));
            Ok(())
        });
        everywhere(run, "the subject walks", |_, ctx| {
            ctx.pose().position.x > 2.0
        });
        let (server, subject) = (run.peers()[0], run.subject());
        run.on_server(|ctx| ctx.set_round_in_progress(true));
        assert!(run.kit()[server].network.round_in_progress());
        let (peers, scene) = (run.peers(), run.kit()[server].network.scene());
        run.on_server(|ctx| ctx.change_level("yard")).unwrap();
        run.until("the level changes", |kit| {
            kit[server].network.scene() != scene
                && peers
                    .iter()
                    .all(|peer| kit[*peer].status() == Status::Playing)
        });
        assert!(!run.kit()[server].network.round_in_progress());
        run.until("the subject arrives", |kit| {
            kit[server].pose(subject).position.x > 13.9
        });
        run.expect(&[]);
    });
}

#[test]
fn a_cooldown_lets_one_through_at_a_time() {
    let scenario = scenario(ALL_SHAPES);
    hook(Callback::Tick, |actor, ctx| {
        if (1..3).contains(&*actor.count) && ctx.cooldown(&mut actor.timer, 0.2) {
            *actor.count += 1;
            let ticks = ctx.tick().0 - std::mem::replace(&mut actor.secret, ctx.tick().0);
            note(actor, ctx, Callback::Tick, &format!("fires after {ticks}"));
        }
        Ok(())
    });
    scenario.check(|run| {
        in_tick(run, |actor, ctx| {
            (*actor.count, actor.secret) = (1, ctx.tick().0);
            assert!(ctx.cooldown(&mut actor.timer, 0.2));
            Ok(())
        });
        run.expect(&[
            "subject counts from 0 to 1",
            "subject fires after 12",
            "subject counts from 1 to 2",
            "subject fires after 12",
            "subject counts from 2 to 3",
        ]);
    });
}
