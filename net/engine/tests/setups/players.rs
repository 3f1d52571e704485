use crate::lab::*;
use fyrox_naia::{
    DisconnectReason, RoomError, Status,
    testkit::setups::{History, Machine},
};

fn on_the_server<R>(run: &mut Run, read: impl FnOnce(&Actor) -> R) -> R {
    let (server, subject) = (run.peers()[0], run.subject());
    read(run.kit()[server].script(subject))
}

/// Adds a player, and waits until the subject has heard of it on the server.
fn add_guest(run: &mut Run) -> (usize, PlayerId) {
    let guest = run.kit().join();
    let id = run.kit()[guest].player();
    everywhere(run, "everyone knows the guest", |_, ctx| {
        ctx.player(id).is_some() && ctx.players().any(|player| player.id == id)
    });
    (guest, id)
}

#[test]
fn the_server_hears_once_of_each_player_who_comes_and_goes() {
    scenario(&["ball"]).check(|run| {
        if run.setup().machine == Machine::Alone {
            return;
        }
        let rude = run
            .kit()
            .join_with(|settings| settings.set_payload(&"rude").unwrap());
        let refused = Status::Ended(DisconnectReason::Refused("mind your manners".to_owned()));
        run.until("the rude one is refused", |kit| {
            kit[rude].status() == refused
        });

        let (kicked, first) = add_guest(run);
        run.on_server(|ctx| ctx.kick(first, "no reason"));
        let told = Status::Ended(DisconnectReason::Kicked("no reason".to_owned()));
        run.until("the first guest is told", |kit| {
            kit[kicked].status() == told
        });

        let (leaver, second) = add_guest(run);
        run.kit()[leaver].with(None, |ctx| ctx.leave());
        await_leave(run, leaver, second);

        let (joined, left) = on_the_server(run, |actor| (actor.joined.clone(), actor.left.clone()));
        assert!(joined.ends_with(&[first, second]), "{joined:?}");
        assert!(left.ends_with(&[first, second]), "{left:?}");
        let hosts_gone = match run.setup().history {
            History::OneMigration => 1,
            History::TwoMigrations => 2,
            _ => 0,
        };
        assert_eq!(left.len(), hosts_gone + 2, "{left:?}");
        assert_eq!(
            on_the_server(run, |actor| actor.migrations),
            hosts_gone as u32
        );
        assert!(joined.is_sorted_by(|a, b| a < b), "{joined:?}");
    });
}

/// Waits until a peer has left, and the others know.
fn await_leave(run: &mut Run, peer: usize, player: PlayerId) {
    run.until("the second guest leaves", |kit| {
        kit[peer].network.role().is_none()
    });
    everywhere(run, "the second guest is forgotten", |_, ctx| {
        ctx.player(player).is_none()
    });
}

#[test]
fn a_computer_player_stays_and_plays_what_it_is_given() {
    let computer = |ctx: &NetContext| {
        let computer = ctx.players().find(|player| player.computer);
        computer.map(|player| player.id)
    };
    scenario(ALL_SHAPES).check(|run| {
        // The order of an earlier run.
        ask_by_input(0);
        run.on_server(|ctx| ctx.add_computer_player());
        everywhere(run, "the computer joins", |_, ctx| computer(ctx).is_some());
        run.on_server(|ctx| ctx.set_owner(computer(ctx)));
        run.expect(&["subject passes from Some(player) to Some(another player)"]);
        in_tick(run, |actor, _| {
            *actor.count += 1;
            Ok(())
        });
        run.expect(&["subject counts from 0 to 1"]);
    });
}

#[test]
fn a_closed_room_takes_no_newcomer_until_it_opens() {
    scenario(&["ball"]).check(|run| {
        run.on_server(|ctx| ctx.room().unwrap().open = false);
        if run.setup().machine == Machine::Alone {
            return;
        }
        let late = run.kit().join_with(|_| {});
        let refused = Status::Ended(RoomError::Closed.into());
        run.until("the newcomer is refused", |kit| {
            kit[late].status() == refused
        });
        run.on_server(|ctx| ctx.room().unwrap().open = true);
        let (guest, id) = add_guest(run);
        run.kit()[guest].with(None, |ctx| ctx.leave());
        await_leave(run, guest, id);
    });
}
