use crate::lab::*;
use fyrox_naia::{Authority, testkit::setups::Machine};

const COUNT: Act = |actor, _| {
    *actor.count += 1;
    Ok(())
};

#[test]
fn an_owner_is_changed_before_the_fields_of_the_same_tick() {
    scenario(ALL_SHAPES).check(|run| {
        in_handler(run, |actor, ctx| {
            *actor.count = 1;
            ctx.set_owner(None);
            Ok(())
        });
        run.expect(&[
            "subject passes from Some(player) to None",
            "subject counts from 0 to 1",
        ]);
        let player = run.player();
        run.on_server(|ctx| ctx.set_owner(player));
        run.expect(&["subject passes from None to Some(player)"]);
        in_tick(run, COUNT);
        run.expect(&["subject counts from 1 to 2"]);
        let by_owner = run.setup().authority == Authority::Owner;
        everywhere(run, "one peer has authority", |_, ctx| {
            let is_local = ctx.local_player() == Some(player);
            let decides = if by_owner { is_local } else { ctx.is_server() };
            (ctx.has_authority(), ctx.is_local()) == (decides, is_local)
        });
    });
}

#[test]
fn a_player_lets_go_is_refused_and_is_granted() {
    scenario(ALL_SHAPES).check(|run| {
        on_server(run, |actor, _| {
            actor.refuses_owners = true;
            Ok(())
        });
        run.on_player(|ctx| ctx.release_ownership());
        run.expect(&["subject passes from Some(player) to None"]);
        run.on_player(|ctx| ctx.request_ownership());
        run.expect(&["subject is asked for by player"]);
        on_server(run, |actor, _| {
            actor.refuses_owners = false;
            Ok(())
        });
        run.on_player(|ctx| ctx.request_ownership());
        run.expect(&[
            "subject is asked for by player",
            "subject passes from None to Some(player)",
        ]);
    });
}

#[test]
fn a_controller_or_a_bot_gives_the_input_of_what_nobody_owns() {
    scenario(ALL_SHAPES).check(|run| {
        let player = run.player();
        run.on_server(|ctx| {
            ctx.set_owner(None);
            ctx.set_controller(Controller::Player(player));
        });
        run.expect(&["subject passes from Some(player) to None"]);
        in_tick(run, COUNT);
        run.expect(&["subject counts from 0 to 1"]);
        // An unreliable owner-only field can be blanked before the news that control is lost.
        run.release(KeyCode::Space);
        run.wait(1.0);
        run.on_server(|ctx| ctx.set_controller(Controller::Bot));
        run.expect(&[]);
        in_tick(run, COUNT);
        run.expect(&["subject counts from 1 to 2"]);
    });
}

#[test]
fn an_owners_tick_cannot_do_what_is_the_servers() {
    let scenario = scenario(ALL_SHAPES).only(|setup| setup.authority == Authority::Owner);
    scenario.check(|run| {
        in_tick(run, |_, ctx| {
            ctx.call(To::All, ToAll(1))?;
            ctx.set_owner(None);
            ctx.set_controller(Controller::Bot);
            Ok(())
        });
        run.expect(&[]);
        let mistakes = run.kit().peers().flat_map(|peer| peer.network.mistakes());
        assert_eq!(mistakes.count(), 3);
    });
}

#[test]
fn a_claim_that_is_refused_is_never_seen() {
    let scenario = scenario(ALL_SHAPES).only(|setup| setup.authority == Authority::Owner);
    scenario.check(|run| {
        // The server takes its own word, so a host's player makes no claims.
        if !matches!(run.setup().machine, Machine::Alone | Machine::Host) {
            in_tick(run, |_, ctx| {
                ctx.teleport(pose(0.0, 500.0, 0.0));
                Ok(())
            });
            let (server, subject) = (run.peers()[0], run.subject());
            run.until("the claim is refused", |kit| {
                assert!(kit[server].pose(subject).position.y < 100.0);
                kit[server].report().stats.dropped_states > 0
            });
            run.release(KeyCode::Space);
        }
        run.expect(&[]);
    });
}
