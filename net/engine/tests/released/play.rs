//! Frozen with release 0.1.0: never edit this file. If it fails, a change has broken that release.
//!
//! The saved game plays, through every callback.

use super::{
    builder,
    game::{Actor, Ammo, Idle, game, heard},
};
use fyrox::{
    gui::{text::Text, widget::WidgetMessage},
    scene::collider::ColliderShape,
};
use fyrox_naia::{
    Conditions, ControlEvent, DisconnectReason, NetError, NetworkManager, Role, Status,
    prelude::*,
    testkit::{BAD_LINK, Kit},
};
use std::time::Duration;

fn referee(kit: &Kit) -> NetId {
    kit[0].objects("Referee")[0]
}

/// Waits until an object has noted something on a peer.
#[track_caller]
fn expect(kit: &mut Kit, peer: usize, id: NetId, what: &str) {
    let player = kit[peer].network.local_player();
    kit.run_until(20.0, what, |_| heard(player, id, what) > 0);
}

fn spawn_parcel(kit: &mut Kit, how: Spawn) -> NetId {
    let referee = referee(kit);
    let id = kit[0].with_script(referee, |it: &mut Actor, ctx| ctx.spawn(&it.parcel, how));
    let id = id.unwrap();
    kit.run_until(10.0, "all have it", |kit| {
        kit.peers().all(|peer| peer.has(id))
    });
    id
}

#[track_caller]
fn assert_no_mistakes(kit: &Kit) {
    for peer in kit.peers() {
        assert_eq!(peer.network.mistakes().collect::<Vec<&str>>(), [""; 0]);
    }
}

#[test]
fn a_key_moves_a_runner_into_the_wall_on_a_bad_link() {
    let mut kit = builder()
        .level("field")
        .clients(2)
        .conditions(BAD_LINK)
        .seed(7)
        .start();
    assert_eq!((kit.len(), kit.server()), (3, Some(0)));
    let runner = kit[1].own("runner");
    assert_eq!(kit[2].owner(runner), Some(kit[1].player()));
    // The spawn points are 10 m apart.
    let start = kit[0].pose(runner).position.map(f32::round);
    assert_eq!([start.x % 10.0, start.y, start.z], [0.0, 1.0, 0.0]);
    kit[1].press(KeyCode::KeyW);
    expect(&mut kit, 0, runner, "hit Wall, scenery true, forward true");
    kit[1].release(KeyCode::KeyW);
    kit[1].set_conditions(Conditions::CLEAN);
    kit.assert_agree();
    kit.run_until(5.0, "it is drawn there", |kit| {
        kit[2].pose(runner).position.z > 8.5
    });
    assert_no_mistakes(&kit);
}

#[test]
fn fields_reach_their_audience() {
    let mut kit = builder().clients(2).start();
    let (runner, referee, player) = (kit[1].own("runner"), referee(&kit), kit[1].player());
    let ammo = Ammo {
        shells: 3,
        aim: Vector2::new(1.0, -2.0),
    };
    let changed = kit[0].with(None, |ctx| {
        ctx.modify(runner, |it: &mut Actor, ctx| {
            (it.score, it.secret, it.plan, it.fuel) = (5, "key".into(), vec![1], 2.6);
            (it.ammo, it.tint, it.bytes) = (ammo.clone(), Color::RED, vec![1, 2, 3]);
            (it.target, it.reload, it.winner) = (referee.into(), ctx.timer(30.0), Some(player));
            it.stock.insert("tea".into(), 1.5);
        })
    });
    assert_eq!(changed, Some(()));
    kit.assert_agree_on_fields();
    expect(&mut kit, 2, runner, "score from 0 to 5");
    assert_eq!(kit[1].script::<Actor>(runner).secret, "key");
    let seen = kit[2].script::<Actor>(runner).clone();
    assert_eq!(
        (seen.secret.as_str(), seen.plan.len(), seen.fuel),
        ("", 0, 2.5)
    );
    assert_eq!(
        (seen.ammo, seen.tint, seen.bytes),
        (ammo, Color::RED, vec![1, 2, 3])
    );
    assert_eq!((seen.winner, seen.stock["tea"]), (Some(player), 1.5));
    kit[2].with(runner, |ctx| {
        assert_eq!(
            (seen.target.get(ctx), NetRef::NONE.get(ctx)),
            (Some(referee), None)
        );
        assert!(!seen.reload.finished(ctx) && Timer::default().finished(ctx));
        assert!((20.0..31.0).contains(&seen.reload.seconds_left(ctx)));
    });
    let report = kit[2].report();
    let object = report.objects.iter().find(|it| it.id == runner).unwrap();
    assert_eq!(
        (report.role, object.fields["Actor.score"].as_str()),
        (Role::Client, "5")
    );
    assert_no_mistakes(&kit);
}

#[test]
fn calls_and_requests_run_once() {
    let mut kit = builder().host().clients(1).start();
    let (referee, player) = (referee(&kit), kit[1].player());
    kit.run_until(5.0, "the client has it", |kit| kit[1].has(referee));
    kit[1].with(referee, |ctx| {
        ctx.call_server("hello".to_owned()).unwrap();
        ctx.request(8).unwrap();
        ctx.request(7).unwrap();
        assert!(matches!(
            ctx.call_server(1.5f64),
            Err(NetError::UnknownRpc(_))
        ));
    });
    kit[0].with(referee, |ctx| {
        for (to, number) in [(To::All, 1u16), (To::Player(player), 2)] {
            ctx.call(to, number).unwrap();
        }
        ctx.call(To::All, true).unwrap();
    });
    let runner = kit[1].own("runner");
    kit[0]
        .with(runner, |ctx| {
            ctx.call(To::Owner, 3u16).and(ctx.call(To::Others, 4u16))
        })
        .unwrap();
    expect(
        &mut kit,
        0,
        referee,
        &format!("told hello by Some({player})"),
    );
    for what in [
        "half of 8 is Ok(4)",
        "half of 7 is Err(\"odd\")",
        "flashed true",
    ] {
        expect(&mut kit, 1, referee, what);
    }
    kit.run(1.0);
    let calls = [(referee, 1), (referee, 2), (runner, 3), (runner, 4)];
    let counts = |peer: usize| {
        calls.map(|(id, number)| heard(Some(kit[peer].player()), id, &format!("shown {number}")))
    };
    assert_eq!((counts(0), counts(1)), ([1, 0, 0, 1], [1, 1, 1, 0]));
}

#[test]
fn a_parcel_is_owned_moved_and_given_back() {
    let mut kit = builder().clients(2).start();
    let parcel = spawn_parcel(
        &mut kit,
        Spawn::at(Vector3::new(0.0, 5.0, -20.0)).data(&9u8),
    );
    expect(&mut kit, 2, parcel, "spawn Some(9)");
    let player = kit[1].player();
    kit[1].with(parcel, |ctx| ctx.request_ownership());
    expect(&mut kit, 0, parcel, &format!("{player} asks"));
    expect(&mut kit, 2, parcel, "owner was None");
    kit.run_until(5.0, "authority", |kit| {
        kit[1].with(parcel, |ctx| ctx.has_authority())
    });
    kit[1].with(parcel, |ctx| ctx.set_velocity(Vector3::x() * 2.0));
    expect(&mut kit, 0, parcel, "claim allowed true");
    kit.run_until(10.0, "it moves", |kit| kit[2].pose(parcel).position.x > 2.0);
    kit[1].with(parcel, |ctx| ctx.release_ownership());
    expect(&mut kit, 2, parcel, &format!("owner was Some({player})"));

    kit[0].with(parcel, |ctx| ctx.set_owner(player));
    kit[1].leave();
    kit.run_until(5.0, "it stays", |kit| kit[0].owner(parcel).is_none());
    let despawned = kit[0].with(parcel, |ctx| [ctx.despawn(), ctx.despawn()]);
    assert_eq!(despawned, [true, false]);
    expect(&mut kit, 2, parcel, "despawn");
}

#[test]
fn objects_are_carried_hit_and_hidden() {
    let mut kit = builder().clients(1).start();
    let (runner, referee, player) = (kit[1].own("runner"), referee(&kit), kit[1].player());
    let parcel = spawn_parcel(&mut kit, Vector3::new(0.0, 1.0, -20.0).into());
    kit.run(1.0);
    let ray = Cast::ray(Vector3::new(0.0, 1.0, 0.0), -Vector3::z(), 50.0);
    let swept = ray.clone().shape(ColliderShape::ball(0.25));
    for (cast, distance) in [(ray, 19.5), (swept, 19.25)] {
        let hit = kit[0].with(runner, |ctx| ctx.cast(&cast)).unwrap();
        assert_eq!(hit.object, Some(parcel));
        assert!((hit.distance - distance).abs() < 0.05 && (hit.point.z + distance).abs() < 0.05);
        assert_eq!(
            kit[0].with(None, |ctx| ctx.object_at(hit.collider)),
            Some(parcel)
        );
    }

    kit[0]
        .with(parcel, |ctx| ctx.attach(runner, "", Vector3::y() * 3.0))
        .unwrap();
    kit[0].with(runner, |ctx| ctx.teleport(Vector3::new(-30.0, 1.0, 0.0)));
    kit.run_until(5.0, "it is carried", |kit| {
        (kit[1].pose(parcel).position - Vector3::new(-30.0, 4.0, 0.0)).norm() < 0.05
    });
    assert_eq!(kit[1].with(parcel, |ctx| ctx.carrier()), Some(runner));
    kit[0].with(parcel, |ctx| ctx.detach());
    kit.run_until(5.0, "it is let go", |kit| {
        kit[1].with(parcel, |ctx| ctx.carrier().is_none())
    });

    assert!(kit[1].has(referee) && kit[1].objects("Vault").is_empty());
    kit[0].with_script(referee, |it: &mut Actor, _| it.hidden_from = Some(player));
    kit.run_until(5.0, "it is hidden", |kit| !kit[1].has(referee));
}

#[test]
fn controls_effects_and_the_interface() {
    let mut kit = builder().clients(1).start();
    let (runner, referee) = (kit[1].own("runner"), referee(&kit));
    for event in [
        ControlEvent::ReleaseAll,
        ControlEvent::Key(KeyCode::KeyE, true),
        ControlEvent::Button(MouseButton::Left, true),
        ControlEvent::Motion(Vector2::repeat(1.0)),
        ControlEvent::Cursor(Vector2::repeat(2.0)),
        ControlEvent::Resized(Vector2::repeat(3.0)),
        ControlEvent::Clicked("Go".into()),
    ] {
        kit[1].control(event);
    }
    expect(
        &mut kit,
        1,
        runner,
        "[true, true] [true, true] [1.0, 2.0, 3.0]",
    );

    let puff = kit[0].script::<Actor>(referee).puff.clone();
    kit[0]
        .with(runner, |ctx| ctx.effect(&puff, ctx.pose()))
        .unwrap();
    kit.run_until(5.0, "the effect plays", |kit| {
        kit[1].network.stats().effects == 1
    });
    let shown = kit[1].with(runner, |ctx| ctx.local_effect(&puff, Vector3::zeros()));
    assert_eq!(kit[1].scene().graph[shown.unwrap().unwrap()].name(), "Puff");

    kit[1].with(runner, |ctx| {
        ctx.hud()
            .text("Label", "Zoë")
            .color("Label", Color::RED)
            .progress("Bar", 0.5)
            .show("Bar", false)
            .send("Label", WidgetMessage::Width(50.0));
        assert!(ctx.hud().ui().is_some() && ctx.camera().is_some());
    });
    kit.step();
    let ui = &kit[1].engine.user_interfaces[kit[1].network.hud()];
    let widget = |name| ui.find_by_name_from_root(name).unwrap().1;
    assert_eq!(widget("Label").cast::<Text>().unwrap().text(), "Zoë");
    assert_eq!(
        (widget("Label").width(), widget("Bar").visibility()),
        (50.0, false)
    );
}

#[test]
fn players_are_admitted_refused_and_kicked() {
    let mut kit = builder()
        .settings(|it| it.password = Some("sesame".into()))
        .start();
    let (referee, first) = (referee(&kit), kit.join());
    expect(&mut kit, 0, referee, "Peer 1 joined");
    let banned = kit.join_with(|it| it.set_payload(&"banned").unwrap());
    let wrong = kit.join_with(|it| it.password = None);
    let other = kit.join_as(game().script::<Idle>(), |_| {});
    let player = kit[first].player();
    kit[0].with(None, |ctx| ctx.kick(player, "bye"));
    kit.run_until(20.0, "all are out", |kit| {
        kit.peers()
            .skip(1)
            .all(|peer| matches!(peer.status(), Status::Ended(_)))
    });
    expect(&mut kit, 0, referee, "Peer 1 left");
    use {DisconnectReason::*, Status::Ended};
    assert_eq!(kit[first].status(), Ended(Kicked("bye".into())));
    assert_eq!(kit[banned].status(), Ended(Refused("banned".into())));
    assert!(matches!(kit[wrong].status(), Ended(Refused(_))));
    assert!(matches!(kit[other].status(), Ended(Mismatch(_))));

    kit.remove(other);
    kit.connect(first);
    kit.run_until(20.0, "it is back", |kit| {
        kit[first].status() == Status::Playing
    });
    assert_ne!(kit[first].player(), player);
    kit[first].with(None, |ctx| ctx.leave());
    kit.run_until(5.0, "it leaves", |kit| kit[first].status() == Ended(Left));
}

#[test]
fn a_persistent_object_outlives_a_level_and_a_host() {
    let timeout = Duration::from_secs(2);
    let mut kit = builder()
        .host()
        .clients(2)
        .settings(|it| it.timeout = timeout)
        .start();
    let parcel = spawn_parcel(&mut kit, Spawn::at(Vector3::new(0.0, 5.0, -20.0)));
    kit[2].delay_loading(0.5);
    kit[2].set_clock_drift(50.0);
    kit[0].with(None, |ctx| ctx.change_level("annex")).unwrap();
    kit.run_until(20.0, "the annex", |kit| {
        kit.peers()
            .all(|peer| peer.network.level() == Some("annex") && peer.has(parcel))
    });
    kit[0].with_script(parcel, |it: &mut Actor, _| it.plan = vec![4, 2]);
    kit[2].cut_link(true);
    kit.step_by(Duration::from_millis(20));
    kit[2].cut_link(false);
    kit.run(3.0);
    kit[0].freeze(true);
    kit.run_until(30.0, "a successor", |kit| kit.server().is_some());
    let host = kit.server().unwrap();
    expect(&mut kit, host, parcel, "migrated with [4, 2]");
    kit.assert_agree();
    assert_eq!(kit[host].network.role(), Some(Role::Host));
}

#[test]
fn bots_play_an_edited_level() {
    let edit = |scene: &mut fyrox::scene::Scene| {
        let root = scene.graph.get_root();
        *scene.graph[root]
            .try_get_script_mut::<NetworkManager>()
            .unwrap()
            .tick_rate = 30;
    };
    let kit = builder().register(|_| {}).edit("data/field.rgs", edit);
    let mut kit = kit.bots().clients(1).start();
    let (runner, began) = (kit[1].own("runner"), kit.now());
    kit.run_until(10.0, "it backs away", |kit| {
        kit[0].pose(runner).position.z < -4.0
    });
    assert!(kit.now() > began);
    let roles = |ctx: &mut NetContext| (ctx.is_server(), ctx.is_client(), ctx.is_local());
    assert_eq!(kit[0].with(runner, roles), (true, false, false));
    assert_eq!(kit[1].with(runner, roles), (false, true, true));
    assert_eq!(
        kit[1].with(runner, |ctx| (ctx.is_bot(), ctx.tick_rate())),
        (true, 30)
    );
}
