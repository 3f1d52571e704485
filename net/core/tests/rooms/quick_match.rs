use crate::rig::{Rig, key, room, secret};
use fyrox_naia_core::rooms::{
    InviteCode, RoomFilter,
    messages::{Answer, Holding, Quick, Request},
};
use std::collections::BTreeMap;

fn quick(rig: &mut Rig, member: u8, filter: RoomFilter, avoid: &[InviteCode]) -> Answer {
    let quick = Quick {
        edition: rig.edition.clone(),
        filter,
        avoid: avoid.to_vec(),
        patient: true,
        or_host: Some(("arena".to_owned(), secret(member))),
    };
    rig.ask(member, &Request::Quick(quick))
}

/// The host that a member is sent to, which is the member itself for a new room.
fn host_for(rig: &mut Rig, member: u8, avoid: &[InviteCode]) -> Option<u8> {
    match quick(rig, member, RoomFilter::default(), avoid) {
        Answer::Held(..) => Some(member),
        Answer::Found(host, _) => Some(host.0[0]),
        Answer::Wait => None,
        other => panic!("{other:?}"),
    }
}

#[test]
fn twenty_fill_five_rooms_of_four_in_any_order() {
    for seed in 0..200 {
        let (mut rig, mut random) = (Rig::new(), fastrand::Rng::with_seed(seed));
        let mut sent: BTreeMap<u8, u8> = BTreeMap::new();
        // The hosts learn of their guests at other times than the lobby does.
        let mut seated: BTreeMap<u8, Vec<u32>> = BTreeMap::new();
        while sent.len() < 20 {
            let member = random.u8(1..=20);
            match sent.get(&member) {
                None => sent.extend(host_for(&mut rig, member, &[]).map(|host| (member, host))),
                Some(&host) if host == member => {
                    let seated = seated.entry(host).or_default().clone();
                    let players = 1 + seated.len() as u32;
                    rig.hold(
                        host,
                        host,
                        Holding {
                            players,
                            seated,
                            ..room()
                        },
                    )
                    .unwrap();
                }
                Some(host) => {
                    let seated = seated.entry(*host).or_default();
                    seated.retain(|tag| *tag != key(member).tag());
                    seated.push(key(member).tag());
                }
            }
        }
        let size = |host: u8| sent.values().filter(|it| **it == host).count();
        let sizes = Vec::from_iter((1..=20).map(size).filter(|size| *size > 0));
        assert_eq!(sizes, [4; 5], "seed {seed}");
    }
}

#[test]
fn place_that_nobody_takes_up_is_given_out_again() {
    let mut rig = Rig::new();
    rig.hold(
        1,
        1,
        Holding {
            players: 3,
            ..room()
        },
    )
    .unwrap();
    assert_eq!(host_for(&mut rig, 2, &[]), Some(1));
    assert_eq!(host_for(&mut rig, 3, &[]), Some(3));
    assert_eq!(host_for(&mut rig, 4, &[]), None);
    rig.wait(15);
    assert_eq!(host_for(&mut rig, 4, &[]), Some(1));
    // Nor does a host that never gets ready hold the others up.
    assert_eq!(host_for(&mut rig, 5, &[]), Some(5));
}

#[test]
fn only_a_room_that_would_take_a_stranger_is_chosen() {
    let mut rig = Rig::new();
    let changes: [fn(&mut Holding); 4] = [
        |it| it.locked = true,
        |it| it.settings.open = false,
        |it| it.settings.visible = false,
        |it| it.players = 4,
    ];
    for (member, change) in (1..).zip(changes) {
        let mut holding = Holding {
            players: 3,
            ..room()
        };
        change(&mut holding);
        rig.hold(member, member, holding).unwrap();
    }
    rig.hold(5, 5, room()).unwrap();
    let fuller = rig
        .hold(
            6,
            6,
            Holding {
                players: 2,
                ..room()
            },
        )
        .unwrap();
    assert_eq!(host_for(&mut rig, 10, &[fuller]), Some(5));
    rig.wait(15);
    assert_eq!(host_for(&mut rig, 11, &[]), Some(6));

    let duel = RoomFilter::default().with_property("mode", "duel");
    assert!(matches!(
        quick(&mut rig, 12, duel.clone(), &[]),
        Answer::Held(..)
    ));
    assert_eq!(quick(&mut rig, 13, duel, &[]), Answer::Wait);
}

#[test]
fn seeker_who_gives_up_gives_the_place_back() {
    let mut rig = Rig::new();
    rig.hold(
        1,
        1,
        Holding {
            players: 3,
            ..room()
        },
    )
    .unwrap();
    assert_eq!(host_for(&mut rig, 2, &[]), Some(1));
    rig.hang_up(2);
    assert_eq!(host_for(&mut rig, 3, &[]), Some(1));
}
