use crate::lab::*;
use fyrox_naia::{NetError, Status, prelude::*};

#[test]
fn level_change_waits_for_everyone_and_keeps_persistent_objects() {
    everywhere(|lab| {
        let mut kit = lab
            .edit(
                "data/brick.rgs",
                identity(|identity| *identity.persistent = true),
            )
            .clients(2)
            .start();
        let (kept, lost) = (
            share(&mut kit, "brick", at(3.0, 0.5, 0.0)),
            kit[1].own("thing"),
        );
        kit[0].with_script(kept, |probe: &mut Probe, _| {
            (*probe.number, probe.private) = (5, 6)
        });
        kit[2].delay_loading(4.0);
        kit[0].with(None, |ctx| ctx.change_level("annex")).unwrap();
        kit.run(3.0);
        let director = kit[0].objects("Director")[0];
        assert_eq!(
            (kit[0].script::<Director>(director).ticks, kit[2].status()),
            (0, Status::Loading)
        );
        kit.run(3.0);
        kit[0].with(kept, |ctx| ctx.set_velocity(Vector3::x() * 3.0));
        kit.run(0.1);
        kit.join();
        kit.assert_agree();

        let players = kit[0].network.players().count();
        assert_eq!(heard(&kit[0], director, "joined").len(), players);
        assert_eq!(kit[0].script::<Probe>(kept).private, 6);
        for peer in kit.peers() {
            assert_eq!(
                (peer.report().level.as_str(), peer.objects("thing").len()),
                ("annex", players + 1)
            );
            assert!(*peer.script::<Probe>(kept).number == 5 && peer.pose(kept).position.x > 3.3);
            assert_eq!(
                (
                    heard(peer, kept, "spawn").len(),
                    peer.engine.scenes.iter().count()
                ),
                (1, 1)
            );
        }
        assert_eq!(heard(&kit[1], lost, "despawn"), ["despawn"]);
    });
}

#[test]
fn slow_loader_ends_with_the_same_world() {
    everywhere(|lab| {
        let mut kit = lab.clients(1).start();
        let slow = kit.join_with(|_| {});
        kit[slow].delay_loading(5.0);
        for index in 0..40 {
            let id = spawn(&mut kit, "brick", at(index as f32 * 2.0, 3.0, 0.0));
            kit.run(0.1);
            kit[0].with_script(id, |probe: &mut Probe, ctx| {
                if index % 2 == 0 {
                    *probe.number = index
                } else {
                    _ = ctx.despawn()
                }
            });
        }
        assert_eq!(kit[slow].status(), Status::Loading);
        kit.assert_agree();
        assert_eq!(kit[slow].objects("brick").len(), 20);
    });
}

#[test]
fn unknown_level_is_an_error_and_the_match_goes_on() {
    let mut kit = lab().clients(1).start();
    assert!(matches!(
        kit[0].with(None, |ctx| ctx.change_level("attic")),
        Err(NetError::UnknownLevel { .. })
    ));
    kit[0]
        .with(None, |ctx| ctx.change_level("../../outside.rgs"))
        .unwrap();
    kit.run(0.5);
    assert!(
        kit[0]
            .network
            .mistakes()
            .any(|mistake| mistake.contains("no such scene"))
    );
    kit.assert_agree();
    assert_eq!(kit[1].report().level, "lab");
}

#[test]
fn one_peer_plays_alone_then_joins_then_hosts() {
    let mut kit = lab().clients(1).start();
    kit[1].network.play_alone("annex").unwrap();
    kit.run(0.5);
    kit[1].press(KeyCode::KeyW);
    kit.run(0.5);
    assert!(
        kit[1].pose(kit[1].own("thing")).position.x > 2.0 && kit[1].network.local_addr().is_none()
    );
    assert_eq!(kit[0].network.players().count(), 0);
    kit[1].release(KeyCode::KeyW);
    kit.connect(1);
    kit.assert_agree();
    kit[1]
        .network
        .host("annex", "127.0.0.1:0".parse().unwrap())
        .unwrap();
    kit[0].leave();
    kit.run(0.5);
    kit.connect(0);
    kit.assert_agree();
    assert_eq!(
        (
            kit[0].report().level.as_str(),
            kit[0].report().players.len()
        ),
        ("annex", 2)
    );
}

#[test]
fn call_from_a_quick_loader_waits_until_the_level_has_heard_of_the_player() {
    let persistent = identity(|identity| *identity.persistent = true);
    let mut kit = lab().edit("data/brick.rgs", persistent).clients(2).start();
    let id = share(&mut kit, "brick", at(0.0, 0.5, 0.0));
    kit[2].delay_loading(4.0);
    kit[0].with(None, |ctx| ctx.change_level("annex")).unwrap();
    kit.run(1.0);
    kit[1]
        .with(id, |ctx| ctx.call_server(FromAnyone(1)))
        .unwrap();
    kit.run(1.0);
    assert_eq!(heard(&kit[0], id, "rpc"), [""; 0]);
    kit.run(3.0);
    assert_eq!(heard(&kit[0], id, "rpc"), ["rpc anyone 1 from Some(1)"]);
}
