//! The typed events that a program's menu hears.

use crate::lab::*;
use fyrox_naia::{
    DisconnectReason, NetEvent,
    testkit::{BAD_LINK, Kit},
};
use std::sync::mpsc::Receiver;

/// Each event in a few words, with a level's loading as one.
fn heard(events: &Receiver<NetEvent>) -> Vec<String> {
    let mut words: Vec<_> = events.try_iter().map(|event| describe(&event)).collect();
    words.dedup_by(|next, last| next == last && next.starts_with("loading"));
    words
}

fn describe(event: &NetEvent) -> String {
    match event {
        NetEvent::Connecting { .. } => "connecting".to_owned(),
        NetEvent::Loading { level, .. } => format!("loading {level}"),
        NetEvent::Playing { level } => format!("playing {level}"),
        NetEvent::Waiting { players } => {
            let ids: Vec<_> = players.iter().map(ToString::to_string).collect();
            format!("waiting for [{}]", ids.join(" "))
        }
        NetEvent::Reconnecting { cause } => format!("reconnecting {cause:?}"),
        NetEvent::NewHost(player) => format!("host {}", player.id),
        NetEvent::PlayerJoined(player) => format!("joined {}", player.name),
        NetEvent::PlayerLeft(player) => format!("left {}", player.id),
        other => format!("{other:?}"),
    }
}

/// Subscribes, and passes over the first event, which is the present phase.
fn listen(kit: &mut Kit, peer: usize) -> Receiver<NetEvent> {
    let events = kit[peer].network.subscribe();
    kit.run(0.1);
    assert_eq!(heard(&events), ["playing lab"]);
    events
}

#[test]
fn a_client_hears_each_phase_and_nobody_who_was_there_first() {
    everywhere(|lab| {
        let mut kit = lab.clients(2).start();
        let events = listen(&mut kit, 2);
        kit.connect(2);
        kit.run(3.0);
        kit[2].leave();
        let phases = ["connecting", "loading lab", "playing lab"];
        let all = [&["Ended(Left)"], &phases[..], &["Ended(Left)"]].concat();
        let mut heard = heard(&events);
        // On a bad link, the server may not have heard that this peer's old player left.
        heard.retain(|event| !event.starts_with("left"));
        assert_eq!(heard, all);
    });
}

#[test]
fn every_role_and_every_subscriber_hears_of_joins_and_leaves() {
    everywhere(|lab| {
        let mut kit = lab.clients(1).start();
        let listeners = [0, 1, 1].map(|peer| listen(&mut kit, peer));
        drop(listen(&mut kit, 1));
        let ann = kit.join_with(|settings| settings.name = "Анна".to_owned());
        kit.run(3.0);
        let id = kit[ann].player();
        kit[0].with(None, |ctx| ctx.kick(id, "no"));
        kit.run(3.0);
        for events in listeners {
            assert_eq!(heard(&events), ["joined Анна", &format!("left {id}")]);
        }
    });
}

#[test]
fn a_level_change_names_who_is_awaited() {
    let mut kit = lab().conditions(LAG).host().clients(3).start();
    let [host, client] = [0, 1].map(|peer| listen(&mut kit, peer));
    kit[0].delay_loading(0.5);
    kit[2].delay_loading(2.0);
    kit[3].delay_loading(3.0);
    kit[0].with(None, |ctx| ctx.change_level("annex")).unwrap();
    kit.run(5.0);
    let end = ["waiting for [3 4]", "waiting for [4]", "playing annex"];
    let start = ["loading annex", "waiting for [2 3 4]"];
    assert_eq!(heard(&host), [&start[..], &end].concat());
    let start = ["waiting for [1]", "loading annex"];
    assert_eq!(heard(&client), [&start[..], &end].concat());
}

#[test]
fn progress_rises_to_the_whole() {
    let mut kit = lab().clients(1).start();
    let events = listen(&mut kit, 1);
    kit[0].with(None, |ctx| ctx.change_level("annex")).unwrap();
    kit.run(2.0);
    let mut shares = Vec::new();
    for event in events.try_iter() {
        if let NetEvent::Loading { progress, .. } = event {
            shares.push(progress);
        }
    }
    assert!(shares.is_sorted(), "{shares:?}");
    assert_eq!((shares[0], shares[shares.len() - 1]), (0.0, 1.0));
}

#[test]
fn a_server_with_nothing_to_say_is_not_silent() {
    let mut kit = lab().conditions(BAD_LINK).clients(1).start();
    let events = listen(&mut kit, 1);
    kit.run(30.0);
    assert_eq!(heard(&events), [""; 0]);
}

#[test]
fn a_silent_server_comes_back_or_is_looked_for() {
    let mut kit = lab().clients(2).start();
    let events = listen(&mut kit, 1);
    kit[1].cut_link(true);
    kit.run(2.0);
    assert_eq!(heard(&events), ["ServerSilent"]);
    kit[1].cut_link(false);
    kit.run(2.0);
    assert_eq!(heard(&events), ["ServerBack"]);

    kit[1].cut_link(true);
    kit[2].leave();
    kit.run(12.0);
    assert_eq!(heard(&events), ["ServerSilent", "reconnecting TimedOut"]);
    kit[1].cut_link(false);
    kit.run(5.0);
    assert_eq!(heard(&events), ["loading lab", "playing lab", "left 2"]);
}

#[test]
fn everyone_hears_who_the_new_host_is() {
    let mut kit = lab().conditions(LAG).host().clients(2).start();
    let listeners = [1, 2].map(|peer| listen(&mut kit, peer));
    migrate(&mut kit);
    for events in listeners {
        let mut heard = heard(&events);
        heard.retain(|event| !event.starts_with("loading"));
        let expected = [
            "reconnecting ServerClosed",
            "playing lab",
            "left 1",
            "host 2",
        ];
        assert_eq!(heard, expected);
    }
}

#[test]
fn the_same_failure_is_heard_each_time() {
    let mut kit = lab().clients(1).start();
    let events = listen(&mut kit, 1);
    let id = kit[1].player();
    kit[0].with(None, |ctx| ctx.kick(id, "no"));
    kit.run(1.0);
    let kicked = NetEvent::Ended(DisconnectReason::Kicked("no".to_owned()));
    assert_eq!(events.try_iter().last(), Some(kicked));
    for _ in 0..2 {
        kit.connect(1);
        kit[1].leave();
        assert_eq!(heard(&events), ["connecting", "Ended(Left)"]);
    }
}
