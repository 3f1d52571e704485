//! Events and messages: order, size and delivery.

use crate::rig::*;
use fyrox_naia_core::session::*;
use fyrox_naia_core::socket::Conditions;
use fyrox_naia_core::state::*;
use fyrox_naia_core::{NetId, PlayerId};

const PLAYER: PlayerId = PlayerId(0);

fn outline(events: &[ClientEvent]) -> Vec<(&'static str, u32, u32)> {
    let outline = |event: &ClientEvent| match event {
        ClientEvent::Spawn { tick, id, .. } => ("spawn", tick.0, id.0),
        ClientEvent::Despawn { tick, id } => ("despawn", tick.0, id.0),
        ClientEvent::Message { tick, message } => ("message", tick.0, message.object.unwrap().0),
        other => panic!("{other:?}"),
    };
    events.iter().map(outline).collect()
}

fn short_lives(conditions: Conditions, reliable: bool) {
    let mut rig = Rig::with_player(conditions);
    rig.idle(60);
    let mut expected = Vec::new();
    let mut older = None;
    rig.run(300, |server, tick| {
        let id = NetId(tick.0);
        spawn(server, id, Interest::Everyone, &[0]);
        server
            .send(PLAYER, message(Some(id), reliable, b"hello"))
            .unwrap();
        expected.extend([("spawn", tick.0, id.0), ("message", tick.0, id.0)]);
        let dying = if tick.0 % 3 == 0 {
            Some(id)
        } else {
            older.replace(id)
        };
        if let Some(id) = dying {
            server.set_lanes(id, &[9]);
            server.despawn(id);
            expected.push(("despawn", tick.0, id.0));
        }
    });
    rig.idle(240);
    assert_eq!(outline(&rig.players[0].events), expected);
}

#[test]
fn objects_that_live_for_a_tick_or_two_keep_their_order() {
    on_every_link(|conditions| short_lives(conditions, true));
}

#[test]
fn an_unreliable_message_keeps_its_place_between_spawn_and_despawn() {
    short_lives(Conditions::CLEAN, false);
}

fn bytes_to_client(rig: &Rig) -> Vec<&[u8]> {
    let events = rig.players[0].events.iter();
    events
        .filter_map(|event| {
            if let ClientEvent::Message { message, .. } = event {
                Some(&*message.bytes)
            } else {
                None
            }
        })
        .collect()
}

fn bytes_to_server(rig: &Rig) -> Vec<&[u8]> {
    let events = rig.events.iter();
    events
        .filter_map(|event| {
            if let ServerEvent::Message { message, .. } = event {
                Some(&*message.bytes)
            } else {
                None
            }
        })
        .collect()
}

fn both_ways(conditions: Conditions, reliable: bool, size: usize) {
    let mut rig = Rig::with_player(conditions);
    let mut random = fastrand::Rng::with_seed(1);
    let bytes: Vec<u8> = (0..size).map(|_| random.u8(..)).collect();
    rig.server
        .send(PLAYER, message(None, reliable, &bytes))
        .unwrap();
    rig.players[0]
        .client
        .send(message(None, reliable, &bytes))
        .unwrap();
    rig.until(|rig| !bytes_to_client(rig).is_empty() && !bytes_to_server(rig).is_empty());
    assert!(bytes_to_client(&rig) == [&bytes] && bytes_to_server(&rig) == [&bytes]);
}

#[test]
fn a_message_of_the_largest_size_arrives_both_ways() {
    on_every_link(|conditions| both_ways(conditions, true, 1 << 20));
    both_ways(Conditions::CLEAN, false, 1 << 20);
}

#[test]
fn messages_around_the_size_of_a_packet_arrive() {
    for size in (0..3).chain(345..375).chain(705..725) {
        both_ways(Conditions::CLEAN, true, size);
        both_ways(Conditions::CLEAN, false, size);
    }
}

#[test]
fn unreliable_messages_never_arrive_twice() {
    let mut rig = Rig::with_player(link(50, 30, 10.0).with_duplication_percent(50.0));
    for number in 0..500u32 {
        let sent = message(
            None,
            false,
            &number.to_le_bytes().repeat(1 + number as usize % 2 * 200),
        );
        rig.server.send(PLAYER, sent.clone()).unwrap();
        rig.players[0].client.send(sent).unwrap();
        rig.idle(1);
    }
    for mut received in [bytes_to_client(&rig), bytes_to_server(&rig)] {
        received.sort();
        assert!(received.len() > 350 && received.windows(2).all(|pair| pair[0] != pair[1]));
    }
}

#[test]
fn reliable_events_nearly_always_arrive_before_their_tick_is_shown() {
    let mut rig = Rig::with_player(link(150, 20, 5.0));
    rig.spawn(NetId(1), &[0]);
    let (mut late, mut total) = (0, 0);
    for _ in 0..12_000 {
        let shown = rig.players[0].client.view_time(rig.now);
        rig.step(|server, tick| {
            server.set_lanes(NetId(1), &[tick.0 as i32]);
            if tick.0 % 7 == 0 {
                server.send(PLAYER, message(None, true, b"boom")).unwrap();
            }
        });
        for event in rig.players[0].events.drain(..) {
            if let ClientEvent::Message { tick, .. } = event {
                total += 1;
                late += u32::from(shown >= f64::from(tick.0));
            }
        }
    }
    assert!(
        total > 1700 && late * 100 < total,
        "{late} of {total} were late"
    );
}

#[test]
fn unreliable_messages_over_the_budget_are_dropped_and_not_delayed() {
    let mut rig = Rig::new(ServerConfig {
        budget_bytes_per_s: 16_000,
        ..ServerConfig::default()
    });
    rig.join(Conditions::CLEAN);
    let mut arrived = 0;
    for _ in 0..600 {
        rig.step(|server, _| {
            server
                .send(PLAYER, message(None, false, &[0; 2000]))
                .unwrap()
        });
        for event in rig.players[0].events.drain(..) {
            let ClientEvent::Message { tick, .. } = event else {
                panic!("{event:?}")
            };
            assert!(rig.server.tick().since(tick) < 45);
            arrived += 1;
        }
    }
    assert!(arrived > 55, "{arrived}");
}
