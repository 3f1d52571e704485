//! An owner with authority can do the same things on a host as on a client.

use crate::lab::*;
use fyrox::scene::Scene;
use fyrox_naia::{Authority, prelude::*, testkit::Kit};

fn level(scene: &mut Scene) {
    add_scenery(scene, "Gate", [4.0, 1.0, 0.0], true);
    add_scenery(scene, "Wall", [10.0, 1.0, 0.0], false);
}

/// Runs a test with the peer and the brick of a host's player, of its client's, and of a dedicated
/// server's client's. Owners may spawn posts.
fn as_each_owner(test: impl Fn(&mut Kit, usize, NetId)) {
    for (host, owner) in [(true, 0), (true, 1), (false, 1)] {
        println!("host: {host}, owner: {owner}");
        let lab = if host { lab().host() } else { lab() };
        let mut kit = lab
            .edit("data/brick.rgs", with_actor)
            .edit(
                "data/brick.rgs",
                identity(|it| *it.authority = Authority::Owner),
            )
            .edit("data/post.rgs", identity(|it| *it.owners_may_spawn = true))
            .edit("data/lab.rgs", level)
            .conditions(LAG)
            .clients(2)
            .start();
        let player = kit[owner].player();
        let id = share(&mut kit, "brick", at(0.0, 0.5, 0.0).owner(player));
        kit.run(1.0);
        test(&mut kit, owner, id);
    }
}

#[test]
fn server_hears_of_a_sensor_and_a_wall() {
    as_each_owner(|kit, owner, _| {
        on(Cue::Collision, |actor, ctx| {
            let name = ctx.graph()[actor.touched].name_owned();
            say(ctx, name)
        });
        kit[owner].press(KeyCode::KeyW);
        kit.run(3.0);
        assert_eq!(said(&kit[0]), ["Gate", "Wall"]);
        assert!(said(&kit[1]).is_empty() && said(&kit[2]).is_empty());
    });
}

fn both_hear_of_a_bump(other_owner: Option<usize>) {
    as_each_owner(|kit, owner, id| {
        let player = other_owner.map(|peer| kit[peer].player());
        let other = share(kit, "brick", at(-4.0, 0.5, 0.0).owner(player));
        kit.run(1.0);
        kit[owner].press(KeyCode::KeyS);
        kit.run(0.9);
        kit[owner].release(KeyCode::KeyS);
        kit.run(2.0);
        // A body that is pushed may bounce, and be met again.
        let bumps = heard(&kit[0], id, "touch Some").len().max(1);
        for (id, other) in [(id, other), (other, id)] {
            let touches = [0, 1, 2].map(|peer| heard(&kit[peer], id, "touch Some"));
            assert_eq!(touches[0], vec![format!("touch Some({other})"); bumps]);
            assert!(bumps < 4 && touches[1].is_empty() && touches[2].is_empty());
        }
    });
}

#[test]
fn server_hears_of_a_bump_into_another_owner() {
    both_hear_of_a_bump(Some(2));
}

#[test]
fn server_hears_of_a_bump_into_its_own_object() {
    both_hear_of_a_bump(None);
}

#[test]
fn effect_reaches_everyone_once() {
    as_each_owner(|kit, owner, _| {
        let puff = prefab(kit, "puff");
        on(Cue::Act, move |_, ctx| Ok(ctx.effect(&puff, ctx.pose())?));
        act(kit, owner);
        assert_eq!(effects(kit), vec![1; players(kit).len()]);
    });
}

#[test]
fn despawns_itself() {
    as_each_owner(|kit, owner, id| {
        on(Cue::Act, |_, ctx| {
            let results = [ctx.despawn(), ctx.despawn()];
            say(ctx, format!("{results:?}"))
        });
        act(kit, owner);
        assert_eq!(said(&kit[owner]), ["[true, false]"]);
        for peer in kit.peers() {
            assert!(!peer.has(id));
            assert_eq!(heard(peer, id, "despawn"), ["despawn"]);
        }
    });
}

#[test]
fn spawns_a_prefab_that_allows_it() {
    as_each_owner(|kit, owner, _| {
        let post = prefab(kit, "post");
        on(Cue::Act, move |_, ctx| {
            ctx.spawn(&post, at(3.0, 0.0, 8.0).owner(ctx.owner()).data(&"gift"))?;
            Ok(())
        });
        act(kit, owner);
        for peer in kit.peers() {
            let posts = peer.objects("post");
            assert_eq!(posts.len(), 1);
            assert_eq!(peer.owner(posts[0]), Some(kit[owner].player()));
            assert_eq!(heard(peer, posts[0], "spawn"), ["spawn at 3 with 0 gift"]);
            assert_eq!(peer.network.mistakes().count(), 0);
        }
    });
}

#[test]
fn cannot_spawn_any_other() {
    as_each_owner(|kit, owner, _| {
        let disc = prefab(kit, "disc");
        on(Cue::Act, move |_, ctx| {
            ctx.spawn(&disc, Pose::default())?;
            Ok(())
        });
        act(kit, owner);
        assert!(kit.peers().all(|peer| peer.objects("disc").is_empty()));
        assert_mistake(&kit[owner], &["brick"]);
    });
}

/// The operation is given a post of the server's.
fn is_refused(operation: fn(&mut NetContext, NetId) -> GameResult) {
    as_each_owner(|kit, owner, id| {
        let post = share(kit, "post", at(0.0, 0.0, 9.0));
        let state = |kit: &mut Kit| {
            let object = kit[0].with(id, |ctx| (ctx.owner(), ctx.controller(), ctx.carrier()));
            let number = kit[0]
                .has(post)
                .then(|| *kit[0].script::<Probe>(post).number);
            (object, number, kit[0].network.players().count())
        };
        let before = state(kit);
        on(Cue::Act, move |_, ctx| operation(ctx, post));
        on(Cue::Announce, |_, ctx| say(ctx, "called"));
        act(kit, owner);
        assert_eq!(kit[0].report().level, "lab");
        assert_eq!(state(kit), before);
        assert!(kit.peers().all(|peer| said(peer).is_empty()));
        assert_mistake(&kit[owner], &["brick"]);
    });
}

#[test]
fn cannot_call_clients() {
    is_refused(|ctx, _| Ok(ctx.call(To::All, Announce)?));
}

#[test]
fn cannot_modify_another() {
    is_refused(|ctx, post| {
        ctx.modify(post, |probe: &mut Probe, _| *probe.number = 5);
        Ok(())
    });
}

#[test]
fn cannot_despawn_another() {
    is_refused(|ctx, post| {
        ctx.other(post).unwrap().despawn();
        Ok(())
    });
}

#[test]
fn cannot_change_its_owner() {
    is_refused(|ctx, _| {
        ctx.set_owner(None);
        Ok(())
    });
}

#[test]
fn cannot_change_its_controller() {
    is_refused(|ctx, _| {
        ctx.set_controller(Controller::Bot);
        Ok(())
    });
}

#[test]
fn cannot_attach() {
    is_refused(|ctx, post| Ok(ctx.attach(post, "", Pose::default())?));
}

#[test]
fn cannot_kick() {
    is_refused(|ctx, _| {
        let last = ctx.players().last().unwrap().id;
        ctx.kick(last, "because");
        Ok(())
    });
}

#[test]
fn cannot_change_the_level() {
    is_refused(|ctx, _| Ok(ctx.change_level("annex")?));
}

#[test]
fn servers_handler_sees_the_field_set_before_the_call() {
    as_each_owner(|kit, owner, _| {
        on(Cue::Act, |actor, ctx| {
            actor.number += 1;
            Ok(ctx.call_server(Report)?)
        });
        on(Cue::Report, |actor, ctx| say(ctx, actor.number));
        (0..3).for_each(|_| act(kit, owner));
        assert_eq!(said(&kit[0]), ["1", "2", "3"]);
    });
}

#[test]
fn servers_handler_may_do_what_the_owner_may_not() {
    as_each_owner(|kit, owner, _| {
        let disc = prefab(kit, "disc");
        on(Cue::Act, |_, ctx| Ok(ctx.call_server(Report)?));
        on(Cue::Report, move |_, ctx| {
            ctx.spawn(&disc, Pose::default())?;
            Ok(())
        });
        act(kit, owner);
        assert!(kit.peers().all(|peer| peer.objects("disc").len() == 1));
    });
}
