//! What packets cost, and that they arrive as they were sent.

use crate::rig::{BAD, Rig, SECOND};
use fyrox_naia_core::{
    link::{LinkConfig, MAX_PAYLOAD, MAX_SERVER_PAYLOAD},
    socket::Conditions,
};

#[test]
fn every_length_arrives_whole_both_ways() {
    let mut rig = Rig::memory(LinkConfig::default());
    let peer = rig.join(Conditions::CLEAN);
    let mut random = fastrand::Rng::with_seed(1);
    // More than the 1,024 that naia queues.
    let lengths = (0..1200).map(|index| index % (MAX_PAYLOAD + 1));
    let sent: Vec<Vec<u8>> = lengths
        .map(|n| (0..n).map(|_| random.u8(..)).collect())
        .collect();
    for packet in &sent {
        rig.server.send(peer, packet);
        rig.players[0].link.send(packet);
    }
    rig.step();
    rig.step();
    assert!(rig.players[0].packets == sent && rig.packets == sent);
}

#[test]
fn long_and_short_packets_of_several_flushes_stay_in_order() {
    let mut rig = Rig::memory(LinkConfig::default());
    let peer = rig.join(Conditions::CLEAN);
    let mut random = fastrand::Rng::with_seed(2);
    let mut sent = Vec::new();
    for length in 0..=MAX_SERVER_PAYLOAD {
        for length in [length, random.usize(..=MAX_PAYLOAD)] {
            sent.push(vec![random.u8(..); length]);
            rig.server.send(peer, sent.last().unwrap());
            if random.bool() {
                rig.server.flush(rig.now);
            }
        }
        if length % 50 == 0 {
            rig.step();
        }
    }
    rig.step();
    rig.step();
    assert!(rig.players[0].packets == sent);
}

#[test]
fn packets_share_datagrams_and_only_the_first_pays_for_naia() {
    let mut rig = Rig::memory(LinkConfig::default());
    let peer = rig.join(Conditions::CLEAN);
    let mut overhead = |lengths: &[usize]| {
        let before = rig.server.stats(peer).unwrap().bytes_out;
        for length in lengths {
            rig.server.send(peer, &vec![7; *length]);
        }
        rig.server.flush(rig.now);
        (rig.server.stats(peer).unwrap().bytes_out - before) as usize
            - lengths.iter().sum::<usize>()
    };
    assert_eq!(overhead(&[MAX_PAYLOAD]), 53 + 1 + 15);
    assert_eq!(overhead(&[MAX_PAYLOAD; 3]), 53 + 1 + 15 + 3 * 2);
    assert_eq!(overhead(&[MAX_SERVER_PAYLOAD]), 53 + 1 + 2 * 2);
}

#[test]
fn an_idle_connection_is_cheap() {
    let mut rig = Rig::memory(LinkConfig::default());
    rig.join(Conditions::CLEAN.with_latency_ms(20));
    let before = rig.players[0].link.stats().bytes_in;
    rig.run(SECOND * 60);
    let per_second = (rig.players[0].link.stats().bytes_in - before) / 60;
    println!("{per_second} B/s");
    assert!((50..300).contains(&per_second), "{per_second} B/s");
}

fn arrivals(conditions: Conditions) -> Vec<Vec<u8>> {
    let mut rig = Rig::memory(LinkConfig::default());
    let peers = [rig.join(conditions), rig.join(conditions)];
    for number in 0..2000u16 {
        peers
            .iter()
            .for_each(|peer| rig.server.send(*peer, &number.to_be_bytes()));
        rig.step();
    }
    rig.run(SECOND);
    rig.players.remove(0).packets
}

#[test]
fn a_bad_link_loses_doubles_and_reorders_by_its_seed() {
    let mut packets = arrivals(BAD);
    assert!(packets == arrivals(BAD) && packets != arrivals(BAD.with_seed(1)));
    assert!(!packets.is_sorted());
    let copies = packets.len();
    packets.sort();
    packets.dedup();
    assert!((1750..1850).contains(&packets.len()), "{}", packets.len());
    assert!((130..230).contains(&(copies - packets.len())), "{copies}");
}

#[test]
fn both_sides_know_the_round_trip_from_the_start() {
    let mut rig = Rig::memory(LinkConfig::default());
    let peer = rig.join(Conditions::CLEAN.with_latency_ms(80));
    for _ in 0..2 {
        for stats in [rig.server.stats(peer).unwrap(), rig.players[0].link.stats()] {
            assert!((80..=90).contains(&stats.rtt.as_millis()), "{stats:?}");
        }
        rig.run(SECOND * 20);
    }
}
