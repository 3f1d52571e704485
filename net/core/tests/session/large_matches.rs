//! Large matches: updates in two send phases, messages that wait for one, and ack-only clients.

use crate::rig::*;
use fyrox_naia_core::session::*;
use fyrox_naia_core::socket::Conditions;
use fyrox_naia_core::state::*;
use fyrox_naia_core::{NetId, PlayerId};

const ID: NetId = NetId(1);

/// How many players' newest state is from an even tick, and from an odd one.
fn phases(players: usize) -> [usize; 2] {
    let mut rig = Rig::new(ServerConfig::default());
    (0..players as u32).for_each(|id| rig.connect(PlayerId(id), link(40, 0, 0.0)));
    rig.spawn(ID, &[0]);
    spawn(&mut rig.server, NetId(2), Interest::Radius(10.0), &[0]);
    rig.server.set_position(NetId(2), [50.0; 3]);
    (0..players as u32).for_each(|id| rig.server.set_viewpoint(PlayerId(id), Some([0.0; 3])));
    rig.until(|rig| rig.players.iter().all(|player| player.lanes(ID).is_some()));
    rig.run(40, |server, tick| {
        server.set_lanes(ID, &[tick.0.pow(2) as i32])
    });
    let mut phases = [0; 2];
    for player in &rig.players {
        let (tick, lanes) = player.client.track(ID).unwrap().newest();
        assert_eq!(lanes, [tick.0.pow(2) as i32]);
        phases[tick.0 as usize % 2] += 1;
    }
    // Changes that are made once, on a tick of either send phase, reach both.
    rig.idle(31);
    rig.server.set_position(NetId(2), [1.0; 3]);
    for value in [-1, -2] {
        rig.server.set_lanes(ID, &[value]);
        rig.idle(31);
        assert!(
            rig.players
                .iter()
                .all(|player| player.lanes(ID) == Some(&[value]))
        );
    }
    assert!(
        rig.players
            .iter()
            .all(|player| player.lanes(NetId(2)).is_some())
    );
    phases
}

#[test]
fn a_large_match_is_updated_in_two_phases() {
    assert_eq!(phases(64), [64, 0]);
    assert_eq!(phases(140), [70, 70]);
}

#[test]
fn a_message_sent_with_the_update_costs_no_packet() {
    let bytes = |send: fn(&mut Server, &Message)| {
        let mut rig = Rig::with_player(Conditions::CLEAN);
        rig.spawn(ID, &[0]);
        rig.run(100, |server, tick| {
            server.set_lanes(ID, &[tick.0 as i32]);
            send(server, &message(Some(ID), true, b"bang"));
        });
        rig.idle(4);
        assert_eq!(rig.players[0].events.len(), 101);
        rig.server.stats(PlayerId(0)).unwrap().bytes_out
    };
    let at_once =
        bytes(|server, message| server.send_to_each(|_| true, message, Haste::Now).unwrap());
    let later = bytes(|server, message| {
        server
            .send_to_each(|_| true, message, Haste::WithUpdate)
            .unwrap()
    });
    // Fifty datagrams' headers.
    assert!(later + 50 * 69 <= at_once, "{later} and {at_once}");
}

#[test]
fn an_ack_only_client_hears_only_what_it_needs_to_play() {
    let mut rig = Rig::with_player(Conditions::CLEAN);
    rig.players[0].client.ack_only();
    let own = ObjectInfo {
        controller: Some(PlayerId(0)),
        ..ObjectInfo::default()
    };
    rig.spawn(ID, &[0]);
    let layout = rig.server.add_layout(Layout::default());
    (rig.server)
        .spawn(
            NetId(2),
            layout,
            own.clone(),
            Interest::Everyone,
            &[],
            Vec::new(),
        )
        .unwrap();
    rig.idle(10);
    for object in [Some(ID), None] {
        rig.server
            .send(PlayerId(0), message(object, true, b"hi"))
            .unwrap();
    }
    rig.server.set_info(ID, own);
    rig.run(60, |server, tick| server.set_lanes(ID, &[tick.0 as i32]));
    assert!(matches!(
        rig.players[0].events[..],
        [
            ClientEvent::Spawn { id: NetId(2), .. },
            ClientEvent::Message {
                message: Message { object: None, .. },
                ..
            },
            ClientEvent::Info { id: ID, .. },
        ]
    ));
    // It acknowledges all the same, so the object comes to rest.
    rig.idle(30);
    let before = rig.players[0].client.stats().bytes_in;
    rig.idle(60);
    assert!(rig.players[0].client.stats().bytes_in - before < 500);
}
