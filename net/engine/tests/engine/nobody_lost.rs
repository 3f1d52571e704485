//! Hosts go at awkward moments, and every player who is left ends up in the one match.

use crate::lab::*;
use fyrox_naia::{Conditions, Role, Status, testkit::Kit};
use std::time::Duration;

const TIMEOUT: f32 = 3.0;

fn hosted(clients: usize) -> Kit {
    let mut kit = lab()
        .settings(|settings| settings.timeout = Duration::from_secs_f32(TIMEOUT))
        .conditions(LAG)
        .host()
        .clients(clients)
        .start();
    kit.run(2.0);
    kit
}

/// Steps until these peers, and no others, play in one match.
#[track_caller]
fn assert_together(kit: &mut Kit, peers: &[usize]) {
    let together = |kit: &Kit| {
        let hosts = peers
            .iter()
            .filter(|peer| kit[**peer].network.role() == Some(Role::Host));
        hosts.count() == 1
            && peers.iter().all(|peer| {
                kit[*peer].status() == Status::Playing
                    && kit[*peer].report().players.len() == peers.len()
            })
    };
    let end = kit.now() + Duration::from_secs(20);
    while !together(kit) && kit.now() < end {
        kit.step();
    }
    let states: Vec<_> = kit
        .peers()
        .map(|peer| (peer.network.role(), peer.status()))
        .collect();
    assert!(together(kit), "{peers:?} are apart: {states:?}");
}

/// The host quits, or is killed.
fn lose(kit: &mut Kit, host: usize, killed: bool) {
    if killed {
        kit[host].freeze(true);
    } else {
        kit[host].leave();
    }
}

#[test]
fn second_host_goes_soon_after_taking_over() {
    for killed in [false, true] {
        for ms in [0, 150, 300, 450, 600, 900] {
            println!("killed: {killed}, after {ms} ms");
            let mut kit = hosted(4);
            let things = [2, 3, 4].map(|peer| kit[peer].own("thing"));
            kit[0].leave();
            kit.run_until(2.0, "a new host", |kit| kit.server() == Some(1));
            kit.run(ms as f32 / 1000.0);
            lose(&mut kit, 1, killed);
            kit.run(0.5);
            assert_together(&mut kit, &[2, 3, 4]);
            kit.run(1.0);
            assert_eq!([2, 3, 4].map(|peer| kit[peer].own("thing")), things);
        }
    }
}

#[test]
fn host_goes_just_after_a_rejoin() {
    for ms in [0, 100, 200, 400] {
        println!("after {ms} ms");
        let mut kit = hosted(3);
        kit[3].cut_link(true);
        kit.run(TIMEOUT + 1.0);
        kit[3].cut_link(false);
        kit.run_until(5.0, "it is back", |kit| {
            kit[3].status() != Status::Reconnecting
        });
        kit.run(ms as f32 / 1000.0);
        kit[0].leave();
        assert_together(&mut kit, &[1, 2, 3]);
    }
}

#[test]
fn host_goes_during_a_join() {
    for killed in [false, true] {
        for ms in [0, 50, 100, 200, 400] {
            println!("killed: {killed}, after {ms} ms");
            let mut kit = hosted(2);
            let newcomer = kit.join_with(|_| {});
            kit.run_until(2.0, "it is let in", |kit| {
                kit[newcomer].status() != Status::Connecting
            });
            kit.run(ms as f32 / 1000.0);
            lose(&mut kit, 0, killed);
            assert_together(&mut kit, &[1, 2, newcomer]);
        }
    }
}

#[test]
fn host_goes_while_a_newcomer_loads() {
    let mut kit = hosted(2);
    let newcomer = kit.join_with(|_| {});
    kit[newcomer].delay_loading(5.0);
    kit.run(2.0);
    kit[0].leave();
    assert_together(&mut kit, &[1, 2, newcomer]);
}

#[test]
fn host_goes_during_a_level_change() {
    for ms in [50, 200, 1000] {
        println!("after {ms} ms");
        let mut kit = hosted(3);
        (1..4).for_each(|peer| kit[peer].delay_loading(2.0));
        kit[0].with(None, |ctx| ctx.change_level("annex")).unwrap();
        kit.run(ms as f32 / 1000.0);
        kit[0].leave();
        kit.run(0.5);
        assert_together(&mut kit, &[1, 2, 3]);
        kit.assert_agree();
    }
}

#[test]
fn host_goes_just_after_its_successors() {
    let mut kit = hosted(4);
    kit[1].leave();
    kit[2].leave();
    kit.run(0.3);
    kit[0].leave();
    assert_together(&mut kit, &[3, 4]);
}

/// A host and clients whose firewalls are closed, or not.
fn behind_firewalls(closed: &[bool]) -> (Kit, Vec<Firewall>) {
    let (lan, mut kit) = (Lan::default(), lab().conditions(Conditions::CLEAN).start());
    lan.host(&mut kit[0]);
    let mut firewalls = Vec::new();
    for closed in closed {
        kit.run(0.5);
        let peer = kit.join_with(|_| {});
        let firewall = lan.join(&mut kit[peer]);
        firewall.set_closed(*closed);
        firewalls.push(firewall);
    }
    kit.run(3.0);
    (kit, firewalls)
}

#[test]
fn successor_is_one_that_can_be_reached() {
    let (mut kit, _) = behind_firewalls(&[true, true, false]);
    kit.run(15.0);
    let events = kit[0].network.take_events();
    assert_eq!(
        events
            .iter()
            .filter(|line| line.contains("firewall"))
            .count(),
        2
    );
    kit[0].leave();
    assert_together(&mut kit, &[1, 2, 3]);
    assert_eq!(kit.server(), Some(3));
}

#[test]
fn search_for_a_successor_gets_past_many_firewalls() {
    let (mut kit, _) = behind_firewalls(&[[true; 9].as_slice(), &[false]].concat());
    kit.run(5.0);
    kit[0].leave();
    assert_together(&mut kit, &(1..=10).collect::<Vec<_>>());
}

#[test]
fn match_does_not_split_when_nobody_can_be_reached() {
    let (mut kit, _) = behind_firewalls(&[true, true, true]);
    kit[0].leave();
    kit.run(5.0);
    for peer in 1..4 {
        assert!(
            matches!(kit[peer].status(), Status::Ended(_)),
            "peer {peer}"
        );
    }
}

#[test]
fn only_client_takes_over_behind_its_firewall() {
    let (mut kit, _) = behind_firewalls(&[true]);
    kit[0].leave();
    assert_together(&mut kit, &[1]);
}

#[test]
fn firewall_that_is_opened_later_counts() {
    let (mut kit, firewalls) = behind_firewalls(&[true, true, true]);
    firewalls[2].set_closed(false);
    kit.run(30.0);
    kit[0].leave();
    assert_together(&mut kit, &[1, 2, 3]);
}

#[test]
fn frozen_host_learns_that_the_match_went_on() {
    for seconds in [TIMEOUT + 3.0, 60.0] {
        let mut kit = hosted(2);
        kit[0].freeze(true);
        kit.run(seconds);
        assert_together(&mut kit, &[1, 2]);
        kit[0].freeze(false);
        kit.run(5.0);
        assert_together(&mut kit, &[0, 1, 2]);
        assert_eq!(kit.server(), Some(1));
        let told = |line: &String| line.contains("gone on under another host");
        assert!(kit[0].network.take_events().iter().any(told));
    }
}

#[test]
fn frozen_host_ends_if_the_match_has_no_place_for_it() {
    let mut kit = lab()
        .settings(|settings| settings.limits.players = 3)
        .host()
        .clients(2)
        .start();
    kit.run(1.0);
    kit[0].freeze(true);
    kit.run(12.0);
    kit.join();
    kit[0].freeze(false);
    kit.run(15.0);
    let Status::Ended(reason) = kit[0].status() else {
        panic!("it is {:?}", kit[0].status());
    };
    assert!(reason.to_string().contains("full"), "{reason}");
}

#[test]
fn frozen_host_and_its_only_player_find_each_other() {
    for seconds in [TIMEOUT + 3.0, 60.0] {
        let mut kit = hosted(1);
        kit[0].freeze(true);
        kit.run(seconds);
        kit[0].freeze(false);
        kit.run(5.0);
        assert_together(&mut kit, &[0, 1]);
    }
}

#[test]
fn frozen_successor_whose_place_is_gone_joins_anew() {
    let mut kit = hosted(2);
    let player = kit[1].player();
    kit[1].freeze(true);
    kit.run(60.0);
    kit[1].freeze(false);
    kit.run(5.0);
    assert_together(&mut kit, &[0, 1, 2]);
    assert!(kit.server() == Some(0) && kit[1].player() > player);
}

#[test]
fn successor_that_stepped_down_takes_over_again() {
    for ms in [0, 100, 300, 500, 1000] {
        println!("after {ms} ms");
        let mut kit = hosted(3);
        kit[1].freeze(true);
        kit[3].freeze(true);
        kit[0].leave();
        kit.run(1.5);
        assert_eq!(kit.server(), Some(2));
        kit[1].freeze(false);
        kit.run_until(3.0, "it steps down", |kit| {
            kit[2].network.role() == Some(Role::Client)
        });
        kit[3].freeze(false);
        kit.run(ms as f32 / 1000.0);
        kit[1].leave();
        kit.run(0.5);
        assert_together(&mut kit, &[2, 3]);
    }
}

#[test]
fn new_host_that_freezes_at_once_learns_that_the_match_went_on() {
    for ms in (0..=600).step_by(100) {
        println!("after {ms} ms");
        let mut kit = hosted(4);
        kit[2].freeze(true);
        kit[0].leave();
        kit.run_until(2.0, "a new host", |kit| kit.server() == Some(1));
        kit.run(ms as f32 / 1000.0);
        kit[1].freeze(true);
        kit[2].freeze(false);
        kit.run(TIMEOUT + 5.0);
        kit[1].freeze(false);
        kit.run(TIMEOUT + 1.0);
        assert_together(&mut kit, &[1, 2, 3, 4]);
    }
}

#[test]
fn player_that_also_knocked_at_a_lone_successor_does_not_settle_it() {
    for ms in [0, 2000] {
        println!("after {ms} ms");
        let mut kit = hosted(2);
        kit[1].cut_link(true);
        kit[2].freeze(true);
        kit.run(TIMEOUT + 0.5);
        kit[2].freeze(false);
        kit.run(1.0 + ms as f32 / 1000.0);
        kit[1].cut_link(false);
        kit.run(1.0);
        assert_together(&mut kit, &[0, 1, 2]);
    }
}

#[test]
fn host_resumes_while_its_players_move_over() {
    for ms in (0..=400).step_by(25) {
        println!("after {ms} ms");
        let mut kit = hosted(3);
        kit[0].freeze(true);
        kit.run(TIMEOUT + ms as f32 / 1000.0);
        kit[0].freeze(false);
        kit.run(2.0);
        assert_together(&mut kit, &[0, 1, 2, 3]);
    }
}

#[test]
fn link_is_cut_just_after_joining_a_new_host() {
    for cut in [2, 3] {
        let mut kit = hosted(3);
        kit[0].leave();
        kit.run_until(2.0, "it joins the new host", |kit| {
            kit[cut].status() == Status::Loading
        });
        kit[cut].cut_link(true);
        kit.run(TIMEOUT + 0.5);
        kit[cut].cut_link(false);
        kit.run(1.0);
        assert_together(&mut kit, &[1, 2, 3]);
    }
}

#[test]
fn newcomer_that_freezes_while_it_loads_joins_anew() {
    let mut kit = hosted(2);
    let newcomer = kit.join_with(|_| {});
    kit.run_until(2.0, "it is let in", |kit| {
        kit[newcomer].status() == Status::Loading
    });
    kit[newcomer].freeze(true);
    kit.run(TIMEOUT + 2.0);
    kit[newcomer].freeze(false);
    kit.run(1.0);
    assert_together(&mut kit, &[0, 1, 2, newcomer]);
}

#[test]
fn newcomer_that_is_in_no_snapshot_joins_anew() {
    let mut kit = hosted(2);
    (1..3).for_each(|peer| kit[peer].cut_link(true));
    let newcomer = kit.join();
    kit[0].freeze(true);
    (1..3).for_each(|peer| kit[peer].cut_link(false));
    assert_together(&mut kit, &[1, 2, newcomer]);
    kit.assert_agree();
}

#[test]
fn host_whose_players_were_cut_off_goes_on() {
    let mut kit = hosted(2);
    (1..3).for_each(|peer| kit[peer].freeze(true));
    kit.run(TIMEOUT + 5.0);
    assert_eq!(
        (kit[0].status(), kit[0].network.role()),
        (Status::Playing, Some(Role::Host))
    );
}

#[test]
fn newcomer_does_not_settle_a_successor_that_was_cut_off() {
    let mut kit = hosted(3);
    kit[1].cut_link(true);
    kit.run(TIMEOUT + 0.5);
    // The old host has gone, and the next is slower to answer than the newcomer is to ask.
    kit[0].leave();
    kit.run(1.0);
    kit[2].freeze(true);
    kit[1].cut_link(false);
    let stray = kit[1].network.local_addr().unwrap();
    let newcomer = kit.join_with(|_| {});
    kit[newcomer].network.join(&stray.to_string()).unwrap();
    kit.run(1.0);
    kit[2].freeze(false);
    assert_together(&mut kit, &[1, 2, 3]);
    kit.run_until(2.0 * TIMEOUT, "the newcomer is told", |kit| {
        matches!(kit[newcomer].status(), Status::Ended(_))
    });
}

#[test]
fn newcomer_to_a_new_host_can_follow_the_next() {
    let mut kit = hosted(4);
    kit[1].leave();
    kit[0].leave();
    kit.run_until(3.0, "a new host", |kit| kit.server() == Some(2));
    let newcomer = kit.join_with(|_| {});
    kit.run_until(6.0, "it is let in", |kit| {
        kit[newcomer].status() != Status::Connecting
    });
    kit[2].leave();
    assert_together(&mut kit, &[3, 4, newcomer]);
}

#[test]
fn newcomer_joins_a_successor_that_is_alone() {
    let mut kit = hosted(1);
    kit[0].freeze(true);
    kit.run(TIMEOUT + 0.5);
    let address = kit[1].network.local_addr().unwrap();
    let newcomer = kit.join_with(|_| {});
    kit[newcomer].network.join(&address.to_string()).unwrap();
    kit.run(4.5);
    assert_eq!(kit[newcomer].status(), Status::Playing);
}

#[test]
fn host_that_froze_together_with_a_player_brings_that_player_along() {
    let mut kit = hosted(3);
    [0, 3].into_iter().for_each(|peer| kit[peer].freeze(true));
    kit.run(TIMEOUT + 2.0);
    [0, 3].into_iter().for_each(|peer| kit[peer].freeze(false));
    kit.run(1.0);
    assert_together(&mut kit, &[0, 1, 2, 3]);
    assert_eq!(kit[1].network.role(), Some(Role::Host));
}

#[test]
fn host_that_loses_both_successors_goes_on_and_names_others() {
    let mut kit = hosted(4);
    (1..3).for_each(|peer| kit[peer].freeze(true));
    kit.run(TIMEOUT + 5.0);
    assert_eq!(kit[0].network.role(), Some(Role::Host));
    kit[0].leave();
    assert_together(&mut kit, &[3, 4]);
}

#[test]
fn successor_that_one_player_follows_by_an_old_list_gives_way() {
    let mut kit = hosted(4);
    kit[1].cut_link(true);
    kit.run(TIMEOUT - 0.5);
    // It does not hear that the first successor has been struck off.
    kit[4].cut_link(true);
    kit.run(1.0);
    [2, 3].into_iter().for_each(|peer| kit[peer].freeze(true));
    kit[0].leave();
    [1, 4]
        .into_iter()
        .for_each(|peer| kit[peer].cut_link(false));
    kit.run_until(TIMEOUT + 1.0, "it follows the first", |kit| {
        kit[1].report().players.len() == 2
    });
    kit.run(0.5);
    [2, 3].into_iter().for_each(|peer| kit[peer].freeze(false));
    assert_together(&mut kit, &[1, 2, 3, 4]);
}

#[test]
fn frozen_host_finds_a_successor_whose_leaving_it_never_heard() {
    let mut kit = hosted(2);
    kit[0].freeze(true);
    kit.run(TIMEOUT - 0.2);
    kit[1].cut_link(true);
    kit.run(0.35);
    kit[1].cut_link(false);
    kit.run(1.2);
    kit[0].freeze(false);
    kit.run(1.0);
    assert_together(&mut kit, &[0, 1, 2]);
}

#[test]
fn player_follows_a_second_successor_back_to_a_first_that_had_stalled() {
    let mut kit = hosted(3);
    kit[0].leave();
    kit.run_until(2.0, "the others have rejoined", |kit| {
        kit[1].network.role() == Some(Role::Host)
            && (2..4).all(|peer| kit[peer].status() == Status::Loading)
    });
    kit[1].freeze(true);
    kit.run(TIMEOUT + 1.7);
    assert_eq!(kit[2].network.role(), Some(Role::Host));
    kit[1].freeze(false);
    kit.run(1.0);
    assert_together(&mut kit, &[1, 2, 3]);
}

#[test]
fn players_follow_a_host_that_gives_way_to_a_successor_whom_they_have_struck_off() {
    let mut kit = hosted(4);
    kit[1].cut_link(true);
    kit.run(TIMEOUT - 0.5);
    // It alone does not hear of the new list, and so still counts on the first successor.
    kit[2].cut_link(true);
    kit.run(1.0);
    kit[2].cut_link(false);
    kit[0].leave();
    kit.run(2.4);
    kit[1].cut_link(false);
    kit.run(2.0);
    assert_together(&mut kit, &[1, 2, 3, 4]);
}

#[test]
fn newcomer_that_is_put_off_outlasts_a_lost_refusal() {
    for tenths in 8..14 {
        let mut kit = hosted(1);
        kit[0].freeze(true);
        kit.run(TIMEOUT + 0.5);
        let address = kit[1].network.local_addr().unwrap();
        let newcomer = kit.join_with(|_| {});
        kit[newcomer].network.join(&address.to_string()).unwrap();
        kit.run(tenths as f32 / 10.0);
        kit[newcomer].cut_link(true);
        kit.run(0.3);
        kit[newcomer].cut_link(false);
        assert_together(&mut kit, &[1, newcomer]);
    }
}
