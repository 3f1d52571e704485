use crate::lab::*;
use fyrox_naia::{Delivery, ObservedFields, prelude::*, testkit::BAD_LINK};

const DELIVERIES: [Delivery; 3] = [
    Delivery::Unreliable,
    Delivery::Reliable,
    Delivery::ReliableDeltaCompressed,
];

fn delivered(delivery: Delivery) -> impl FnOnce(&mut fyrox::scene::Scene) {
    root(move |fields: &mut ObservedFields| *fields.delivery = delivery)
}

fn on_a_bad_link(delivery: Delivery) -> fyrox_naia::testkit::Kit {
    lab()
        .edit("data/thing.rgs", delivered(delivery))
        .conditions(BAD_LINK)
        .clients(1)
        .start()
}

#[test]
fn every_type_arrives_by_every_delivery() {
    for delivery in DELIVERIES {
        let mut kit = on_a_bad_link(delivery);
        let id = share(&mut kit, "thing", at(0.0, 0.0, 0.0));
        let turn = UnitQuaternion::new(Vector3::new(1.0, -2.0, 0.5));
        let values = Values {
            flag: true,
            wide: u64::MAX - 5,
            double: 123_456_789.125,
            place: Some(Vector3::new(1.5, -100.0, 0.001)),
            turn,
            color: Color::from_rgba(1, 2, 3, 254),
            mood: Mood::Angry {
                at: "無線".to_owned(),
                level: 100.0,
            },
            ammo: Ammo {
                shells: 255,
                spread: Vector2::new(0.5, -0.25),
            },
            prices: [("tea".to_owned(), 2.5), ("jam".to_owned(), -1.0)].into(),
            list: vec![u32::MAX, 0, 7],
            friend: id.into(),
        };
        kit[0].with_script(id, |probe: &mut Probe, _| {
            (probe.values, *probe.number, probe.coarse) = (values.clone(), i32::MIN, 1.3);
            (probe.picked, probe.private, probe.heirloom) = (5, 6, 7);
        });
        kit.assert_agree();
        let late = kit.join();
        for peer in [1, late] {
            let probe = kit[peer].script::<Probe>(id);
            assert!(probe.values.turn.angle_to(&turn) < 0.005);
            assert_eq!(
                Values {
                    turn,
                    ..probe.values.clone()
                },
                values,
                "{delivery:?}"
            );
            assert_eq!(
                (
                    *probe.number,
                    probe.coarse,
                    probe.picked,
                    probe.private,
                    probe.heirloom
                ),
                (i32::MIN, 1.25, 5, 0, 0)
            );
        }
        kit[0].with_script(id, |probe: &mut Probe, _| probe.values = Values::default());
        kit.assert_agree();
        assert_eq!(kit[1].script::<Probe>(id).values, Values::default());
    }
}

#[test]
fn callbacks_run_once_per_change_in_one_order_on_every_role() {
    everywhere(|lab| {
        let mut kit = lab.clients(2).start();
        let id = share(&mut kit, "thing", at(0.0, 0.0, 0.0));
        for (number, text) in [(1, "a"), (1, "a"), (2, "a"), (2, "b")] {
            kit[0].with_script(id, |probe: &mut Probe, _| {
                probe.text = text.to_owned();
                *probe.number = number;
                probe.coarse += 0.01;
            });
            kit.step();
        }
        kit.assert_agree();
        for peer in kit.peers() {
            let expected = [
                "change number 0 to 1, text \"a\"",
                "change text",
                "change number 1 to 2, text \"a\"",
                "change text",
            ];
            assert_eq!(heard(peer, id, "change"), expected);
        }
    });
}

#[test]
fn reliable_has_every_state_and_unreliable_the_last() {
    for delivery in DELIVERIES {
        let mut kit = on_a_bad_link(delivery);
        let id = share(&mut kit, "thing", at(0.0, 0.0, 0.0));
        for _ in 0..100 {
            kit[0].with_script(id, |probe: &mut Probe, _| *probe.number += 1);
            kit.step();
        }
        kit.assert_agree();
        let changes = heard(&kit[1], id, "change");
        assert!(changes.last().unwrap().contains("to 100,"));
        assert_eq!(
            changes == heard(&kit[0], id, "change"),
            delivery != Delivery::Unreliable,
            "{delivery:?}"
        );
    }
}

#[test]
fn one_changed_element_costs_one_element() {
    let mut kit = lab().clients(1).start();
    let id = share(&mut kit, "thing", at(0.0, 0.0, 0.0));
    kit[0].with_script(id, |probe: &mut Probe, _| {
        probe.values.list = (0..20_000).map(|n| n * 7919).collect()
    });
    kit[0].with_script(id, |blob: &mut Blob, _| {
        blob.bytes = (0..50_000).map(|n| (n % 251) as u8).collect()
    });
    kit.assert_agree();
    let mut bytes_in_a_second = |change: bool| {
        kit.run(1.0);
        let before = kit[1].network.stats().bytes_in;
        if change {
            kit[0].with_script(id, |probe: &mut Probe, _| probe.values.list[12_345] = 1);
            kit[0].with_script(id, |blob: &mut Blob, _| blob.bytes[30_000] = 255);
        }
        kit.run(1.0);
        kit[1].network.stats().bytes_in - before
    };
    let (idle, changed) = (bytes_in_a_second(false), bytes_in_a_second(true));
    assert!(changed < idle + 800, "{changed} bytes against {idle}");
    assert_eq!(kit[1].script::<Probe>(id).values.list[12_345], 1);
    assert_eq!(
        kit[1].script::<Blob>(id).bytes,
        kit[0].script::<Blob>(id).bytes
    );
}

#[test]
fn owner_only_fields_follow_the_owner() {
    everywhere(|lab| {
        let mut kit = lab.clients(2).start();
        let (id, second) = (kit[1].own("thing"), kit[2].player());
        let tell = |kit: &mut fyrox_naia::testkit::Kit, secret: &str| {
            kit[0].with_script(id, |probe: &mut Probe, _| probe.secret = secret.to_owned());
            kit.assert_agree();
            [1, 2].map(|peer| kit[peer].script::<Probe>(id).secret.clone())
        };
        assert_eq!(tell(&mut kit, "first"), ["first", ""]);
        kit[0].with(id, |ctx| ctx.set_owner(second));
        assert_eq!(tell(&mut kit, "first")[1], "first");
        assert_eq!(tell(&mut kit, "second"), ["first", "second"]);
        assert_eq!(
            kit.peers()
                .flat_map(|peer| peer.network.mistakes())
                .collect::<Vec<_>>(),
            [""; 0]
        );
    });
}

#[test]
fn reference_is_empty_while_its_object_is_gone() {
    let mut kit = lab().clients(1).start();
    let (holder, friend) = (
        kit[1].own("thing"),
        share(&mut kit, "thing", at(0.0, 0.0, 0.0)),
    );
    kit[0].with_script(holder, |probe: &mut Probe, _| {
        probe.values.friend = friend.into()
    });
    kit.assert_agree();
    assert_eq!(
        kit[1].with_script(holder, |probe: &mut Probe, ctx| probe
            .values
            .friend
            .get(ctx)),
        Some(friend)
    );
    kit[0].with(friend, |ctx| ctx.despawn());
    kit.assert_agree();
    assert_eq!(
        kit[1].with_script(holder, |probe: &mut Probe, ctx| probe
            .values
            .friend
            .get(ctx)),
        None
    );
}
