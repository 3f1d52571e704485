use crate::lab::*;
use fyrox_naia::{
    Conditions, DisconnectReason, Interest, Role, Status,
    prelude::*,
    testkit::{BAD_LINK, Kit},
};

const TIMEOUT: f32 = 10.0;

fn hosted(clients: usize, conditions: Conditions) -> Kit {
    let hidden = identity(|identity| *identity.interest = Interest::Hook);
    let mut kit = lab()
        .edit("data/brick.rgs", hidden)
        .host()
        .conditions(conditions)
        .clients(clients)
        .start();
    kit.run(2.0);
    kit
}

/// Steps until these peers play together, with the first as their host.
fn carry_on(kit: &mut Kit, seconds: f32, peers: &[usize]) {
    kit.run_until(seconds, "play resumes", |kit| {
        let together = |peer: &usize| {
            let peer = &kit[*peer];
            peer.status() == Status::Playing
                && peer.report().players.len() == peers.len()
                && !peer.objects("Director").is_empty()
        };
        kit[peers[0]].network.role() == Some(Role::Host) && peers.iter().all(together)
    });
    assert!(
        peers[1..]
            .iter()
            .all(|peer| kit[*peer].network.role() == Some(Role::Client))
    );
}

#[test]
fn match_outlives_a_host_that_quits_twice_in_a_row() {
    for (conditions, seconds) in [
        (Conditions::CLEAN.with_latency_ms(40), 1.0),
        (BAD_LINK, 4.0),
    ] {
        let mut kit = hosted(3, conditions);
        let (thing, player, hosts) = (kit[3].own("thing"), kit[3].player(), kit[0].own("thing"));
        let unseen = spawn(
            &mut kit,
            "brick",
            at(0.0, 2000.0, 0.0).velocity(Vector3::x()),
        );
        kit[0].with_script(thing, |probe: &mut Probe, _| {
            (*probe.number, probe.secret, probe.heirloom, probe.private) =
                (1, "s".to_owned(), 3, 4);
        });
        for host in 0..2 {
            kit.run(2.0);
            let (tick, x) = (kit[host].report().tick, kit[host].pose(unseen).position.x);
            kit[host].leave();
            kit.run_until(seconds, "a successor hosts", |kit| {
                kit.server() == Some(host + 1)
            });
            assert!((0..=60).contains(&tick.since(kit[host + 1].report().tick)));
            assert!((kit[host + 1].pose(unseen).position.x - x).abs() < 1.0);
            carry_on(&mut kit, seconds, &[1, 2, 3][host..]);
            assert_eq!(heard(&kit[host + 1], thing, "migrated"), ["migrated"]);
        }
        let probe = kit[2].script::<Probe>(thing);
        assert_eq!(
            (
                *probe.number,
                probe.secret.as_str(),
                probe.heirloom,
                probe.private
            ),
            (1, "s", 3, 0)
        );
        assert_eq!(kit[2].with(unseen, |ctx| ctx.velocity().x), 1.0);
        assert!(spawn(&mut kit, "thing", at(0.0, 0.0, 0.0)) > unseen);
        let newcomer = kit.join();
        kit.assert_agree();
        assert!(
            kit[newcomer].player() > player && kit[3].own("thing") == thing && !kit[3].has(hosts)
        );
        kit[3].press(KeyCode::KeyW);
        kit.run_until(3.0, "input works", |kit| {
            kit[2].pose(thing).position.x > 1.0
        });
    }
}

#[test]
fn match_outlives_a_killed_host() {
    let mut kit = hosted(3, Conditions::CLEAN.with_latency_ms(40));
    kit[0].freeze(true);
    carry_on(&mut kit, TIMEOUT + 2.0, &[1, 2, 3]);
    kit.assert_agree();
}

#[test]
fn second_successor_takes_over_when_the_first_is_gone_too() {
    let mut kit = hosted(4, Conditions::CLEAN.with_latency_ms(40));
    let thing = kit[1].own("thing");
    (0..2).for_each(|peer| kit[peer].freeze(true));
    carry_on(&mut kit, TIMEOUT + 2.0, &[2, 3, 4]);
    kit.run(31.0);
    kit.assert_agree();
    assert!(!kit[4].has(thing));
}

#[test]
fn successor_that_only_lost_its_own_link_takes_nobody_along_and_returns() {
    for lost in 1..=2 {
        let mut kit = hosted(3, BAD_LINK);
        let (player, thing) = (kit[lost].player(), kit[lost].own("thing"));
        kit[lost].cut_link(true);
        kit.run(TIMEOUT + 8.0);
        carry_on(&mut kit, 0.0, &[0, 3 - lost, 3]);
        kit[lost].cut_link(false);
        carry_on(&mut kit, 8.0, &[0, 1, 2, 3]);
        kit.assert_agree();
        assert_eq!(
            (kit[lost].player(), kit[lost].own("thing")),
            (player, thing)
        );
    }
}

#[test]
fn migration_can_be_switched_off() {
    let mut kit = lab()
        .host()
        .settings(|settings| settings.host_migration = false)
        .clients(2)
        .start();
    kit.run(1.0);
    assert_ends_with_its_server(&mut kit);
}

#[test]
fn large_snapshots_keep_to_the_budget() {
    const BUDGET: u32 = 100_000;
    let mut kit = lab()
        .host()
        .settings(|settings| settings.budget_bytes_per_second = BUDGET)
        .clients(1)
        .start();
    let id = kit[0].own("thing");
    kit[0].with_script(id, |probe: &mut Probe, _| {
        probe.secret = "x".repeat(100_000)
    });
    kit.run(3.0);
    let before = kit[1].network.stats().bytes_in;
    kit.run(20.0);
    let per_second = (kit[1].network.stats().bytes_in - before) / 20;
    assert!(per_second < u64::from(BUDGET) * 7 / 10, "{per_second}");
    kit[0].leave();
    carry_on(&mut kit, 1.0, &[1]);
}

#[test]
fn match_too_large_to_hand_over_ends_and_does_not_go_back_to_an_old_snapshot() {
    let mut kit = lab()
        .host()
        .settings(|settings| settings.limits.message_bytes = 20_000)
        .clients(1)
        .start();
    kit.run(2.0);
    for _ in 0..3 {
        let id = spawn(&mut kit, "thing", at(0.0, 0.0, 0.0));
        kit[0].with_script(id, |probe: &mut Probe, _| probe.secret = "x".repeat(10_000));
    }
    kit.run(2.0);
    assert!(
        kit[0]
            .network
            .mistakes()
            .any(|mistake| mistake.contains("too large for host migration"))
    );
    assert_ends_with_its_server(&mut kit);
}

#[test]
fn first_successor_that_is_late_joins_the_match_that_went_on() {
    let mut kit = hosted(3, Conditions::CLEAN.with_latency_ms(40));
    let thing = kit[1].own("thing");
    kit[1].freeze(true);
    kit[0].leave();
    kit.run(6.0);
    kit[1].freeze(false);
    carry_on(&mut kit, 2.0, &[2, 1, 3]);
    kit.assert_agree();
    assert_eq!(kit[1].own("thing"), thing);
}

#[test]
fn two_lone_successors_that_find_each_other_do_not_both_step_down() {
    let mut kit = hosted(2, Conditions::CLEAN.with_latency_ms(200));
    kit[0].freeze(true);
    (1..=2).for_each(|peer| kit[peer].cut_link(true));
    kit.run(TIMEOUT + 6.0);
    (1..=2).for_each(|peer| kit[peer].cut_link(false));
    kit.run(8.0);
    carry_on(&mut kit, 0.0, &[1, 2]);
}

#[test]
fn successor_keeps_the_hosts_password_and_player_limit() {
    let mut kit = lab()
        .host()
        .settings(|settings| settings.limits.players = 3)
        .start();
    kit.join_with(|settings| {
        (settings.password, settings.limits.players) = (Some("unasked".to_owned()), 9)
    });
    kit.run(1.0);
    kit.join();
    kit.run(2.0);
    kit[0].leave();
    carry_on(&mut kit, 1.0, &[1, 2]);
    kit.join();
    let surplus = kit.join_with(|_| {});
    kit.run(1.0);
    assert!(matches!(
        kit[surplus].status(),
        Status::Ended(DisconnectReason::Refused(_))
    ));
}
