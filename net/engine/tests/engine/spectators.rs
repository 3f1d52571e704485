//! Who may watch a match, and what they get of it.

use crate::lab::*;
use fyrox_naia::{
    DisconnectReason, Interest, Role, Status,
    prelude::*,
    testkit::{Kit, KitBuilder},
};
use std::time::Duration;

fn open(lab: KitBuilder, spectators: u32) -> KitBuilder {
    lab.settings(|it| it.spectators = spectators)
}

#[track_caller]
fn refusal(kit: &mut Kit) -> String {
    let peer = kit.join_with(|it| it.spectate = true);
    kit.run_until(5.0, "it is refused", |kit| {
        kit[peer].network.role().is_none()
    });
    let Status::Ended(DisconnectReason::Refused(cause)) = kit[peer].status() else {
        panic!("{:?}", kit[peer].status());
    };
    cause
}

fn set_number(kit: &mut Kit, id: NetId, number: i32) {
    let server = kit.server().unwrap();
    kit[server].with_script(id, |probe: &mut Probe, _| *probe.number = number);
}

#[test]
fn a_server_takes_none_unless_told_and_then_only_so_many() {
    assert_eq!(refusal(&mut lab().start()), "this game takes no spectators");

    let mut kit = open(lab(), 2).settings(|it| it.limits.players = 1).start();
    let first = kit.spectate();
    kit.spectate();
    assert!(refusal(&mut kit).contains("no room for more spectators than 2"));
    // They have taken neither the one place, nor an id, nor a prefab.
    let player = kit.join();
    assert_eq!(kit[player].player(), PlayerId(1));
    assert_eq!(kit[0].objects("thing").len(), 3);
    assert_eq!(kit[0].network.players().count(), 1);
    let report = kit[first].report();
    assert_eq!((report.role, report.you), (Role::Spectator, None));

    let listed = kit[0].command("players").unwrap();
    assert!(
        listed.contains(r#"spectator 1000000001 "Peer 1""#),
        "{listed}"
    );
    kit[0].command("kick 1000000001").unwrap();
    kit.run_until(5.0, "it is out", |kit| kit[first].network.role().is_none());
    kit.spectate();
}

#[test]
fn it_sees_smooth_motion_and_each_effect_once_but_can_do_nothing() {
    everywhere(|lab| {
        let mut kit = open(lab, 1)
            .edit("data/thing.rgs", with_actor)
            .clients(1)
            .start();
        let (spectator, player, thing) = (kit.spectate(), kit[1].player(), kit[1].own("thing"));
        on(Cue::Report, |_, ctx| say(ctx, "reported"));
        kit[spectator].viewer().follow(player);
        // Until its margin suits the link.
        kit.run(20.0);
        kit[spectator].press(KeyCode::KeyS);
        kit[spectator].with(thing, |ctx| {
            assert!(ctx.is_spectator() && ctx.is_local() && !ctx.has_authority());
            ctx.call_server(Report).unwrap();
        });
        kit[1].press(KeyCode::KeyW);
        kit[1].press(KeyCode::Space);
        kit.run(2.5);
        let steps = steps(&xs(&mut kit, spectator, thing, 120));
        let even = steps
            .iter()
            .filter(|step| (**step * 60.0 - 5.0).abs() < 0.7)
            .count();
        assert!(even >= 110, "{steps:?}");
        kit[1].release(KeyCode::KeyW);
        kit[1].release(KeyCode::Space);
        kit.run(3.0);
        assert_near(
            kit[spectator].pose(thing).position,
            kit[0].pose(thing).position,
            0.002,
        );
        let shots = kit[0].script::<Probe>(thing).shots;
        assert_eq!(kit[spectator].network.stats().effects, u64::from(shots));
        assert_eq!(said(&kit[0]), [""; 0]);
    });
}

#[test]
fn secrets_reach_it_only_if_the_server_says_and_then_as_their_player_sees_them() {
    for sees_all in [false, true] {
        let mut kit = open(lab(), 1)
            .settings(|it| it.spectators_see_all = sees_all)
            .edit(
                "data/post.rgs",
                identity(|it| *it.interest = Interest::OwnerOnly),
            )
            .edit(
                "data/brick.rgs",
                identity(|it| *it.interest = Interest::Hook),
            )
            .edit("data/thing.rgs", with_actor)
            .clients(2)
            .start();
        let (spectator, [ann, bob]) = (kit.spectate(), [1, 2].map(|peer| kit[peer].player()));
        let thing = kit[1].own("thing");
        let post = spawn(&mut kit, "post", at(0.0, 0.0, 0.0).owner(ann));
        let brick = spawn(&mut kit, "brick", at(0.0, 5.0, 0.0));
        on(Cue::Announce, |actor, ctx| {
            actor.private += u32::from(ctx.is_spectator());
            Ok(())
        });
        kit[0].with_script(thing, |probe: &mut Probe, _| {
            (probe.secret, probe.heirloom) = ("a trump".to_owned(), 7);
        });
        for (followed, is_anns) in [(None, false), (Some(bob), false), (Some(ann), true)] {
            kit[spectator].viewer().follow(followed);
            kit.run(1.0);
            kit[0].with(thing, |ctx| {
                ctx.call(To::Owner, Announce).unwrap();
                ctx.call(To::All, Announce).unwrap();
            });
            kit.run(1.0);
            let (seen, is_told) = (&kit[spectator], sees_all && is_anns);
            let probe = seen.script::<Probe>(thing);
            assert_eq!((probe.secret == "a trump", probe.heirloom), (is_told, 0));
            assert_eq!([seen.has(post), seen.has(brick)], [is_told, sees_all]);
            assert_eq!(seen.script::<Actor>(thing).private, 1 + u32::from(is_told));
        }
    }
}

#[test]
fn a_delay_holds_for_one_who_has_just_joined_too() {
    let delay = Duration::from_secs(5);
    let mut kit = open(lab(), 2)
        .settings(|it| it.spectator_delay = delay)
        .clients(1)
        .start();
    let (thing, early) = (kit[1].own("thing"), kit.spectate());
    assert!(kit.now() >= delay);
    kit.run(2.0);
    set_number(&mut kit, thing, 1);
    let (changed, late) = (kit.now(), kit.spectate());
    for peer in [early, late] {
        assert_eq!(*kit[peer].script::<Probe>(thing).number, 0);
    }
    kit.run_until(6.0, "one sees the change", |kit| {
        [early, late]
            .iter()
            .any(|it| *kit[*it].script::<Probe>(thing).number == 1)
    });
    assert!(kit.now() >= changed + delay);
}

#[test]
fn it_follows_its_player_through_a_level_a_lost_link_and_a_new_host() {
    let lab = open(lab(), 2).settings(|it| it.timeout = Duration::from_secs(2));
    let mut kit = lab.host().clients(2).start();
    let (spectator, player) = (kit.spectate(), kit[2].player());
    kit[spectator].viewer().follow(player);
    let expect = |kit: &mut Kit, number| {
        let thing = kit[2].own("thing");
        set_number(kit, thing, number);
        kit.run_until(10.0, "it sees the change", |kit| {
            let peer = &kit[spectator];
            peer.status() == Status::Playing
                && peer.has(thing)
                && *peer.script::<Probe>(thing).number == number
        });
        assert!(kit[spectator].with(thing, |ctx| ctx.is_local()));
    };
    kit[0].with(None, |ctx| ctx.change_level("annex")).unwrap();
    kit.run(2.0);
    expect(&mut kit, 1);
    assert_eq!(kit[spectator].network.level(), Some("annex"));

    kit[spectator].cut_link(true);
    kit.run_until(5.0, "it notices", |kit| {
        kit[spectator].status() == Status::Reconnecting
    });
    kit[spectator].cut_link(false);
    expect(&mut kit, 2);

    migrate(&mut kit);
    expect(&mut kit, 3);
    assert_eq!(kit[1].network.players().count(), 2);
}

#[test]
fn one_who_hitches_catches_up_and_plays_no_old_effect() {
    let mut kit = open(lab(), 1).clients(1).start();
    let spectator = kit.spectate();
    kit[spectator].freeze(true);
    kit[1].press(KeyCode::Space);
    kit.run(3.5);
    kit[1].release(KeyCode::Space);
    kit.run(3.0);
    kit[spectator].freeze(false);
    kit.run(2.0);
    let behind = kit[0].report().tick.0 - kit[spectator].report().tick.0;
    assert!(behind < 40, "{behind} ticks");
    assert_eq!(kit[spectator].network.stats().effects, 0);
}

#[net_script("c0ffee00-0000-4000-8000-000000000180")]
struct Doorman {}

#[net_script]
impl NetScript for Doorman {
    fn admit(&mut self, player: &Player, _: &mut NetContext) -> Result<(), String> {
        match player.spectator {
            true => Err("members only".to_owned()),
            false => Ok(()),
        }
    }
}

#[test]
fn a_script_can_tell_and_refuse() {
    let lab = lab_of(game().script::<Doorman>()).edit("data/post.rgs", with_script::<Doorman>);
    let mut kit = open(lab, 1).start();
    spawn(&mut kit, "post", at(0.0, 0.0, 0.0));
    kit.join();
    assert_eq!(refusal(&mut kit), "members only");
}
