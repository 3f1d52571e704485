use crate::lab::*;
use fyrox_naia::{NetError, prelude::*, testkit::BAD_LINK};

#[test]
fn calls_to_clients_run_once_and_only_where_addressed() {
    everywhere(|lab| {
        let mut kit = lab.clients(2).start();
        let players: Vec<_> = kit
            .peers()
            .map(|peer| peer.network.local_player())
            .collect();
        for owner in players.iter().flatten().copied() {
            let id = share(&mut kit, "thing", at(0.0, 0.0, 0.0).owner(owner));
            let chosen = kit[2].player();
            for (n, to) in (0..).zip([To::All, To::Owner, To::Others, To::Player(chosen)]) {
                kit[0].with(id, |ctx| ctx.call(to, ToClients(n))).unwrap();
                kit[1].with(id, |ctx| ctx.call(to, ToClients(99))).unwrap();
            }
            kit.run(2.0);
            for (peer, player) in kit.peers().zip(&players) {
                let addressed = [
                    true,
                    *player == Some(owner),
                    *player != Some(owner),
                    *player == Some(chosen),
                ];
                let expected = (0..4)
                    .filter(|n| player.is_some() && addressed[*n])
                    .map(|n| format!("rpc clients {n} at 0"));
                assert_eq!(heard(peer, id, "rpc"), expected.collect::<Vec<_>>());
            }
        }
    });
}

#[test]
fn calls_to_the_server_need_the_owner_unless_open_to_anyone() {
    everywhere(|lab| {
        let mut kit = lab.clients(2).start();
        let id = kit[1].own("thing");
        let mut expected = Vec::new();
        for peer in 0..3 {
            kit[peer]
                .with(id, |ctx| {
                    ctx.call_server(ToServer(1))
                        .and(ctx.call_server(FromAnyone(2)))
                })
                .unwrap();
            kit.run(2.0);
            let sender = kit[peer].network.local_player().map(|player| player.0);
            expected.extend(
                (peer == 1 || sender.is_none()).then(|| format!("rpc server 1 from {sender:?}")),
            );
            expected.push(format!("rpc anyone 2 from {sender:?}"));
        }
        assert_eq!(heard(&kit[0], id, "rpc"), expected);
        assert_eq!(
            kit[0].network.stats().dropped_rpcs,
            6 - expected.len() as u64
        );
        assert!(heard(&kit[1], id, "rpc").is_empty());
    });
}

#[test]
fn request_gets_an_answer_or_a_reason() {
    everywhere(|lab| {
        let mut kit = lab.clients(1).start();
        let strangers = share(&mut kit, "thing", at(0.0, 0.0, 0.0));
        let players: Vec<_> = (0..2)
            .filter(|peer| kit[*peer].network.local_player().is_some())
            .collect();
        for peer in players {
            let own = kit[peer].own("thing");
            kit[peer]
                .with(own, |ctx| ctx.request(Halve(8)).and(ctx.request(Halve(7))))
                .unwrap();
            kit[peer]
                .with(strangers, |ctx| ctx.request(Halve(2)))
                .unwrap();
            kit.run(2.0);
            assert_eq!(
                heard(&kit[peer], own, "answer"),
                ["answer 8 Ok(4)", "answer 7 Err(\"odd\")"]
            );
            assert_eq!(
                heard(&kit[peer], strangers, "answer"),
                ["answer 2 Err(\"only the object's owner may ask this\")"]
            );
        }
    });
}

#[test]
fn unreliable_calls_may_be_lost_but_never_run_twice() {
    let mut kit = lab().conditions(BAD_LINK).clients(1).start();
    let id = kit[1].own("thing");
    for n in 0..300 {
        kit[0].with(id, |ctx| ctx.call(To::All, Lossy(n))).unwrap();
        kit[1].with(id, |ctx| ctx.call_server(Whisper(n))).unwrap();
        kit.step();
    }
    kit.run(1.0);
    for peer in kit.peers() {
        let lines = heard(peer, id, "rpc");
        assert!((200..300).contains(&lines.len()), "{} arrived", lines.len());
        assert_eq!(
            lines
                .iter()
                .collect::<std::collections::BTreeSet<_>>()
                .len(),
            lines.len()
        );
    }
}

#[test]
fn call_plays_at_its_tick_or_at_once() {
    let mut kit = lab().conditions(LAG).clients(1).start();
    let id = share(&mut kit, "thing", at(0.0, 0.0, 0.0));
    for tick in 1..=60 {
        kit[0].with(id, |ctx| shift(ctx, Vector3::x()));
        if tick == 30 {
            kit[0]
                .with(id, |ctx| {
                    ctx.call(To::All, ToClients(1))
                        .and(ctx.call(To::All, Urgent(2)))
                })
                .unwrap();
        }
        kit.step();
    }
    let lines = heard(&kit[1], id, "rpc");
    assert_eq!(lines[0], "rpc urgent 2");
    assert!(
        ["rpc clients 1 at 29", "rpc clients 1 at 30"].contains(&lines[1].as_str()),
        "{lines:?}"
    );
}

#[test]
fn large_arguments_work_up_to_the_limit() {
    let mut kit = lab().conditions(BAD_LINK).clients(1).start();
    let id = kit[1].own("thing");
    kit[1]
        .with(id, |ctx| ctx.call_server(Parcel("x".repeat(200_000))))
        .unwrap();
    kit.run_until(20.0, "the parcel arrives", |kit| {
        heard(&kit[0], id, "rpc") == ["rpc parcel 200000"]
    });
    let too_large = kit[1].with(id, |ctx| ctx.call_server(Parcel("x".repeat(2_000_000))));
    assert!(
        matches!(too_large, Err(NetError::OverLimit(_))),
        "{too_large:?}"
    );
    assert!(matches!(
        kit[1].with(id, |ctx| ctx.call_server(ToClients(1))),
        Err(NetError::UnknownRpc(_))
    ));
}

#[test]
fn call_in_an_objects_only_tick_comes_between_its_spawn_and_despawn() {
    everywhere(|lab| {
        let mut kit = lab.clients(1).start();
        let id = spawn(&mut kit, "thing", at(0.0, 0.0, 0.0));
        kit[0]
            .with(id, |ctx| {
                ctx.call(To::All, Urgent(1)).map(|()| ctx.despawn())
            })
            .unwrap();
        kit.run(2.0);
        for peer in kit
            .peers()
            .filter(|peer| peer.network.local_player().is_some())
        {
            assert_eq!(
                heard(peer, id, ""),
                ["spawn at 0 with 0 ", "rpc urgent 1", "despawn"]
            );
        }
    });
}

#[test]
fn call_from_a_collision_is_the_controllers_on_a_server_and_a_host_alike() {
    everywhere(|lab| {
        let mut kit = lab.clients(1).start();
        let owner = kit[1].player();
        let id = spawn(&mut kit, "brick", at(0.0, 1.0, 0.0).owner(owner));
        kit[0].with_script(id, |probe: &mut Probe, _| probe.private = REPORTING);
        kit.run(1.0);
        assert_eq!(
            heard(&kit[0], id, "rpc"),
            [format!("rpc server 7 from Some({})", owner.0)]
        );
    });
}

#[test]
fn client_goes_by_the_servers_size_limit() {
    for (server, client, fits) in [(50_000, 200_000, false), (200_000, 50_000, true)] {
        let mut kit = lab()
            .settings(|settings| settings.limits.message_bytes = server)
            .start();
        let peer = kit.join_with(|settings| settings.limits.message_bytes = client);
        kit.run(1.0);
        let id = kit[peer].own("thing");
        let sent = kit[peer].with(id, |ctx| ctx.call_server(Parcel("x".repeat(100_000))));
        assert_eq!(sent.is_ok(), fits);
        kit[0].with_script(id, |probe: &mut Probe, _| {
            probe.text = "x".repeat(server as usize / 2)
        });
        kit.run(2.0);
        kit.assert_agree();
        assert_eq!(heard(&kit[0], id, "rpc").len(), usize::from(fits));
    }
}
