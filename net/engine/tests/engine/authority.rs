use crate::lab::*;
use fyrox_naia::{
    Authority, OwnerLeaves,
    prelude::*,
    testkit::{Kit, KitBuilder},
};

fn owner_driven(lab: KitBuilder, clients: usize) -> Kit {
    let edit = || {
        identity(|identity| {
            (*identity.authority, *identity.requestable) = (Authority::Owner, true);
            *identity.owner_leaves = OwnerLeaves::ReturnToServer;
        })
    };
    lab.edit("data/brick.rgs", edit())
        .edit("data/thing.rgs", edit())
        .clients(clients)
        .start()
}

fn take(kit: &mut Kit, peer: usize, id: NetId) {
    kit[peer].with(id, |ctx| ctx.request_ownership());
    kit.run_until(5.0, "authority arrives", |kit| {
        kit[peer].with(id, |ctx| ctx.has_authority())
    });
}

#[test]
fn owner_moves_at_once_and_others_follow() {
    everywhere(|lab| {
        let mut kit = owner_driven(lab, 2);
        let id = share(&mut kit, "thing", at(0.0, 0.0, 0.0));
        take(&mut kit, 1, id);
        kit[1].press(KeyCode::KeyW);
        assert!(xs(&mut kit, 1, id, 3)[2] > 0.0);
        kit[1].with_script(id, |probe: &mut Probe, _| probe.text = "mine".to_owned());
        kit.run(1.0);
        kit[1].release(KeyCode::KeyW);
        kit.run(1.0);
        kit[0].with_script(id, |probe: &mut Probe, _| *probe.number = 9);
        kit.assert_agree();
        assert!(kit[2].pose(id).position.x > 4.9);
        assert_eq!(
            (
                kit[2].script::<Probe>(id).text.as_str(),
                *kit[1].script::<Probe>(id).number
            ),
            ("mine", 9)
        );
    });
}

#[test]
fn of_two_requests_in_one_tick_exactly_one_wins() {
    let mut kit = owner_driven(lab(), 3);
    let id = share(&mut kit, "thing", at(0.0, 0.0, 0.0));
    kit[0].with_script(id, |probe: &mut Probe, _| probe.grants = Some(true));
    (1..=2).for_each(|peer| kit[peer].with(id, |ctx| ctx.request_ownership()));
    kit.run(1.0);
    for peer in kit.peers() {
        assert_eq!(heard(peer, id, "owner"), ["owner None to Some(1)"]);
    }
    kit[0].with_script(id, |probe: &mut Probe, _| probe.grants = None);
    kit[3].with(id, |ctx| (ctx.request_ownership(), ctx.release_ownership()));
    kit.run(1.0);
    assert_eq!(kit[3].owner(id), Some(kit[1].player()));
}

#[test]
fn script_with_an_opinion_on_a_request_is_not_outvoted_by_those_without() {
    let mut kit = owner_driven(lab(), 2);
    let id = share(&mut kit, "thing", at(0.0, 0.0, 0.0));
    let players = [1, 2].map(|peer| Some(kit[peer].player()));
    for (grants, asker, owner) in [
        (Some(false), 1, None),
        (None, 1, players[0]),
        (None, 2, players[0]),
        (Some(true), 2, players[1]),
    ] {
        kit[0].with_script(id, |probe: &mut Probe, _| probe.grants = grants);
        kit[asker].with(id, |ctx| ctx.request_ownership());
        kit.run(1.0);
        assert_eq!(kit[0].owner(id), owner, "{grants:?}");
    }
}

#[test]
fn object_that_is_not_requestable_cannot_be_taken() {
    let mut kit = lab().clients(1).start();
    let id = share(&mut kit, "thing", at(0.0, 0.0, 0.0));
    kit[1].with(id, |ctx| ctx.request_ownership());
    kit.run(1.0);
    assert_eq!(
        (kit[0].owner(id), kit[0].network.stats().dropped_rpcs),
        (None, 1)
    );
}

#[test]
fn own_release_fall_and_own_again_never_jumps_back() {
    everywhere(|lab| {
        let mut kit = owner_driven(lab, 1);
        let id = share(&mut kit, "brick", at(0.0, 300.0, 0.0));
        let mut lowest = f32::MAX;
        for tick in 0..360 {
            match tick {
                30 | 240 => kit[1].with(id, |ctx| ctx.request_ownership()),
                120 => kit[1].with(id, |ctx| ctx.release_ownership()),
                _ => {}
            }
            kit.step();
            let y = kit[1].pose(id).position.y;
            assert!(
                y < lowest + 0.05,
                "tick {tick}: back up from {lowest} to {y}"
            );
            lowest = lowest.min(y);
        }
        assert_eq!(heard(&kit[1], id, "owner").len(), 3);
        assert!(lowest < 200.0 && kit[1].with(id, |ctx| ctx.has_authority()));
    });
}

#[test]
fn nothing_of_the_old_owners_is_applied_after_a_handover() {
    everywhere(|lab| {
        let mut kit = owner_driven(lab, 3);
        let (id, next) = (share(&mut kit, "thing", at(0.0, 0.0, 0.0)), kit[2].player());
        take(&mut kit, 1, id);
        kit[1].press(KeyCode::KeyW);
        kit.run(1.0);
        let handed_at = kit[0].with(id, |ctx| {
            ctx.set_owner(next);
            ctx.pose().position.x
        });
        kit.run(1.0);
        kit[0].with(id, |ctx| ctx.set_owner(None));
        kit[1].release(KeyCode::KeyW);
        kit.assert_agree();
        assert!(handed_at > 3.0 && (kit[3].pose(id).position.x - handed_at).abs() < 0.002);
        assert!(kit[0].network.stats().dropped_states > 0);
    });
}

#[test]
fn servers_teleport_wins_over_the_owners_packets() {
    everywhere(|lab| {
        let mut kit = owner_driven(lab, 2);
        let id = share(&mut kit, "thing", at(0.0, 0.0, 0.0));
        take(&mut kit, 1, id);
        kit[1].press(KeyCode::KeyW);
        kit.run(1.0);
        kit[0].with(id, |ctx| ctx.teleport(Vector3::x() * 40.0));
        assert!(xs(&mut kit, 0, id, 120).iter().all(|x| *x >= 40.0));
        kit[1].release(KeyCode::KeyW);
        kit.assert_agree();
        assert!(kit[2].pose(id).position.x > 42.0);
    });
}

#[test]
fn refused_state_is_seen_by_nobody_and_puts_the_owner_back() {
    everywhere(|lab| {
        let mut kit = owner_driven(lab, 2);
        let id = share(&mut kit, "thing", at(0.0, 0.0, 0.0));
        take(&mut kit, 1, id);
        kit[1].with_script(id, |probe: &mut Probe, ctx| {
            probe.text = "cheat".to_owned();
            shift(ctx, Vector3::x() * 500.0);
        });
        assert!(xs(&mut kit, 2, id, 120).iter().all(|x| *x == 0.0));
        kit.assert_agree();
        assert_eq!(kit[1].pose(id).position.x, 0.0);
        assert!(
            heard(&kit[2], id, "change").is_empty() && kit[0].network.stats().dropped_states > 0
        );
    });
}

#[test]
fn object_returns_to_the_server_when_its_owner_leaves() {
    let mut kit = owner_driven(lab(), 2);
    let id = share(&mut kit, "brick", at(0.0, 20.0, 0.0));
    take(&mut kit, 1, id);
    kit[1].leave();
    kit.run(3.0);
    kit.assert_agree();
    assert!(kit[2].owner(id).is_none() && kit[2].pose(id).position.y < 0.6);
}

#[test]
fn one_owner_can_move_fifty_objects() {
    let mut kit = owner_driven(lab(), 1);
    let owner = kit[1].player();
    let ids =
        Vec::from_iter((0..50).map(|_| spawn(&mut kit, "thing", at(0.0, 0.0, 0.0).owner(owner))));
    kit.run(1.0);
    kit[1].press(KeyCode::KeyW);
    for tick in 0..300 {
        ids.iter()
            .take(25)
            .for_each(|id| kit[1].with_script(*id, |probe: &mut Probe, _| *probe.number = tick));
        kit.step();
    }
    assert!(ids.iter().all(|id| kit[0].pose(*id).position.x > 24.0));
}

#[test]
fn an_owner_waits_while_others_load_and_loses_nothing() {
    let edit =
        identity(|identity| (*identity.authority, *identity.persistent) = (Authority::Owner, true));
    let mut kit = lab().edit("data/brick.rgs", edit).clients(2).start();
    let owner = kit[1].player();
    let id = share(&mut kit, "brick", at(0.0, 0.5, 0.0).owner(owner));
    kit[2].delay_loading(15.0);
    kit[0].with(None, |ctx| ctx.change_level("annex")).unwrap();
    kit.run(1.0);
    kit[1].with_script(id, |probe: &mut Probe, _| probe.text = "first".to_owned());
    kit[1].press(KeyCode::KeyW);
    kit.run(7.0);
    kit[1].release(KeyCode::KeyW);
    kit.run(8.0);
    kit.assert_agree();
    assert!(kit[0].pose(id).position.x.abs() < 0.01);
    assert_eq!(kit[2].script::<Probe>(id).text, "first");
}

#[test]
fn a_new_owner_that_predicted_the_object_gets_its_secret_with_no_mistake() {
    let edit = identity(|it| {
        (*it.authority, *it.prediction) = (Authority::Owner, fyrox_naia::Prediction::Everyone)
    });
    let mut kit = lab().edit("data/brick.rgs", edit).clients(1).start();
    let (id, player) = (share(&mut kit, "brick", at(0.0, 0.5, 0.0)), kit[1].player());
    kit[0].with_script(id, |probe: &mut Probe, ctx| {
        probe.secret = "kept".to_owned();
        ctx.set_owner(player);
    });
    kit.assert_agree();
    assert_eq!(kit[1].script::<Probe>(id).secret, "kept");
    assert_eq!(kit[1].network.mistakes().next(), None);
}
