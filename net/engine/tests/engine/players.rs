use crate::lab::*;
use fyrox_naia::{DisconnectReason, NetworkManager, Settings, Status, prelude::*, testkit::Kit};

fn ending(kit: &mut Kit, peer: usize) -> DisconnectReason {
    kit.run_until(60.0, "the connection ends", |kit| {
        matches!(kit[peer].status(), Status::Ended(_))
    });
    let Status::Ended(reason) = kit[peer].status() else {
        unreachable!()
    };
    reason
}

#[test]
fn names_and_payloads_reach_the_scripts_and_the_hook_can_refuse() {
    let mut kit = lab().clients(1).start();
    let join = |kit: &mut Kit, name: &str, payload: &str| {
        kit.join_with(|settings: &mut Settings| {
            settings.name = name.to_owned();
            settings.set_payload(&payload).unwrap();
        })
    };
    let rude = join(&mut kit, "Rude", "rude");
    assert_eq!(
        ending(&mut kit, rude),
        DisconnectReason::Refused("mind your manners".to_owned())
    );
    join(
        &mut kit,
        &format!(" 小明\n\u{202e}é{}", "x".repeat(100)),
        "hat",
    );
    kit.run(1.0);
    kit.assert_agree();
    let name = format!("小明é{}", "x".repeat(29));
    assert_eq!(kit[1].report().players[1].name, name);
    assert_eq!(
        heard(&kit[0], kit[0].objects("Director")[0], "joined")[1..],
        [format!("joined {name} Some(\"hat\")")]
    );
    assert_eq!(
        kit[1].network.players().last().unwrap().payload::<String>(),
        None
    );
}

#[test]
fn full_game_wrong_password_and_other_builds_are_told_why() {
    let one_player = root(|manager: &mut NetworkManager| *manager.max_players = 1);
    let mut kit = lab()
        .edit("data/lab.rgs", one_player)
        .settings(|settings| settings.password = Some("open".to_owned()))
        .start();
    let extra_level = game().level("cellar", "data/cellar.rgs");
    let other_scripts = Game::new("lab").script::<Blob>().script::<Probe>();
    let older_input = Game::new("lab").script::<older::Probe>();
    for (game, password, cause) in [
        (game(), "shut", "password"),
        (
            named("other"),
            "open",
            "it is \"other\", and the server runs \"lab\"",
        ),
        (
            other_scripts,
            "open",
            "has \"script Blob\" where the server has \"script Probe\"",
        ),
        (older_input, "open", "input Steering {\\\"forward\\\":0.0}"),
    ] {
        let peer = kit.join_as(game, |settings| {
            settings.password = Some(password.to_owned())
        });
        let reason = ending(&mut kit, peer).to_string();
        assert!(reason.contains(cause), "{reason}");
        kit.run(0.5);
    }
    let welcome = kit.join_as(extra_level, |_| {});
    kit.run_until(5.0, "a harmless difference is let in", |kit| {
        kit[welcome].status() == Status::Playing
    });
    let extra = kit.join_with(|_| {});
    assert!(ending(&mut kit, extra).to_string().contains("full"));
}

#[test]
fn kicked_player_sees_the_reason_and_does_not_come_back() {
    everywhere(|lab| {
        let mut kit = lab.clients(2).start();
        let (player, thing) = (kit[1].player(), kit[1].own("thing"));
        kit[0].with(None, |ctx| ctx.kick(player, "idle"));
        assert_eq!(
            ending(&mut kit, 1),
            DisconnectReason::Kicked("idle".to_owned())
        );
        kit.assert_agree();
        assert!(!kit[2].has(thing) && kit[1].engine.scenes.iter().count() == 0);
    });
}

#[test]
fn despawning_a_leavers_object_in_the_handler_cleans_up_once() {
    everywhere(|lab| {
        let mut kit = lab.clients(2).start();
        let thing = kit[1].own("thing");
        kit[0].with_script(thing, |probe: &mut Probe, _| probe.private = TIDY);
        kit[1].leave();
        kit.run_until(1.0, "the server hears of it", |kit| !kit[0].has(thing));
        kit.assert_agree();
        assert_eq!(
            [0, 2].map(|peer| heard(&kit[peer], thing, "despawn").len()),
            [1, 1]
        );
        assert_eq!(
            heard(&kit[0], kit[0].objects("Director")[0], "left"),
            ["left Peer 1"]
        );
    });
}

#[test]
fn leaving_and_joining_again_leaves_no_ghost() {
    everywhere(|lab| {
        let mut kit = lab.clients(1).start();
        let (gone, first) = (share(&mut kit, "brick", at(0.0, 0.5, 0.0)), kit[1].player());
        kit[1].leave();
        kit[0].with(gone, |ctx| ctx.despawn());
        let new = spawn(&mut kit, "brick", at(5.0, 0.5, 0.0));
        kit.run(1.0);
        kit.connect(1);
        kit.assert_agree();
        assert_eq!(kit[1].objects("brick"), [new]);
        assert_ne!(kit[1].player(), first);
    });
}

#[test]
fn players_never_start_on_top_of_each_other() {
    let kit = lab().clients(7).start();
    let places: Vec<_> = (1..=7)
        .map(|peer| kit[0].pose(kit[peer].own("thing")).position)
        .collect();
    assert_eq!(
        places[..2].iter().map(|place| place.z).collect::<Vec<_>>(),
        [100.0, 140.0]
    );
    assert!(
        places
            .iter()
            .enumerate()
            .all(|(index, a)| places[..index].iter().all(|b| (a - b).norm() >= 8.0)),
        "{places:?}"
    );
}

#[test]
fn lost_connection_comes_back_as_the_same_player() {
    everywhere(|lab| {
        let mut kit = lab.clients(3).start();
        let (player, thing) = (kit[3].player(), kit[3].own("thing"));
        kit[0].with_script(thing, |probe: &mut Probe, _| {
            probe.secret = "score".to_owned()
        });
        kit[3].cut_link(true);
        kit.run(9.0);
        assert!(
            kit[1]
                .report()
                .players
                .iter()
                .any(|listed| listed.id == player)
        );
        kit.run(16.0);
        assert!(
            kit[3].status() == Status::Reconnecting
                && kit[1]
                    .report()
                    .players
                    .iter()
                    .all(|listed| listed.id != player)
        );
        let impostor = kit.join_with(|settings| settings.name = "Peer 3".to_owned());
        kit[3].cut_link(false);
        kit.assert_agree();
        assert_ne!(kit[impostor].player(), player);
        assert_eq!((kit[3].player(), kit[3].own("thing")), (player, thing));
        assert_eq!(kit[3].script::<Probe>(thing).secret, "score");
        kit[3].press(KeyCode::KeyW);
        kit.run_until(3.0, "it steers again", |kit| {
            kit[1].pose(thing).position.x > 1.0
        });
        assert!(heard(&kit[0], kit[0].objects("Director")[0], "left").is_empty());
    });
}

#[test]
fn place_is_given_up_after_the_rejoin_time() {
    let mut kit = lab().clients(2).start();
    let thing = kit[1].own("thing");
    kit[1].cut_link(true);
    kit.run(39.0);
    assert!(kit[2].has(thing));
    assert_eq!(ending(&mut kit, 1), DisconnectReason::TimedOut);
    kit.run(1.0);
    assert!(!kit[2].has(thing));
}

#[test]
fn dedicated_server_that_stops_is_not_replaced() {
    let mut kit = lab().clients(2).start();
    kit.run(1.0);
    assert_ends_with_its_server(&mut kit);
}

#[test]
fn leaving_from_a_players_tick_does_not_end_the_server() {
    let mut kit = lab().host().clients(1).start();
    for (peer, playing) in [(1, true), (0, false)] {
        let id = kit[peer].own("thing");
        kit[0].with_script(id, |probe: &mut Probe, _| probe.private = QUITTING);
        kit.run(0.2);
        assert_eq!(kit[0].status() == Status::Playing, playing);
    }
}

#[test]
fn player_who_never_loads_the_level_is_removed() {
    let mut kit = lab().start();
    let slow = kit.join_with(|_| {});
    kit[slow].delay_loading(1000.0);
    kit.run(110.0);
    assert_eq!(kit[0].network.players().count(), 1);
    assert!(
        ending(&mut kit, slow)
            .to_string()
            .contains("more than 120s to load")
    );
    kit.run_until(1.0, "the place is free", |kit| {
        kit[0].network.players().count() == 0
    });
}

/// The lab's script, from before its input had a second field.
mod older {
    use fyrox_naia::prelude::*;

    #[derive(serde::Serialize, serde::Deserialize, Default)]
    pub(super) struct Steering {
        forward: f32,
    }

    #[derive(Visit, Reflect, Default, Debug, Clone, TypeUuidProvider, ComponentProvider)]
    #[type_uuid(id = "c0ffee00-0000-4000-8000-000000000005")]
    pub(super) struct Probe {}

    impl ScriptTrait for Probe {}

    impl NetScript for Probe {
        type Input = Steering;
    }
}
