//! Each kind of delivery, and the cost of a change.

use crate::rig::*;
use fyrox_naia_core::NetId;
use fyrox_naia_core::session::*;
use fyrox_naia_core::socket::Conditions;
use fyrox_naia_core::state::*;

const ID: NetId = NetId(1);

fn with_slot(mut rig: Rig, delivery: Delivery, value: Value) -> Rig {
    let layout = rig.server.add_layout(Layout {
        body: None,
        lanes: Vec::new(),
        slots: vec![Slot {
            delivery,
            owner_only: false,
        }],
    });
    rig.server
        .spawn(
            ID,
            layout,
            ObjectInfo::default(),
            Interest::Everyone,
            &[],
            vec![value],
        )
        .unwrap();
    rig.until(|rig| !rig.players[0].events.is_empty());
    rig.idle(60);
    rig
}

fn values(rig: &Rig) -> Vec<Value> {
    let value = |event: &ClientEvent| {
        if let ClientEvent::Slot { value, .. } = event {
            Some(value.clone())
        } else {
            None
        }
    };
    rig.players[0].events.iter().filter_map(value).collect()
}

/// Changes, inserts, removes or replaces something at a random depth.
pub(crate) fn mutate(value: &mut Value, random: &mut fastrand::Rng, depth: u32) {
    match (value, random.u8(..20)) {
        (Value::List(items), 0..7) => {
            items.insert(random.usize(..=items.len()), Value::Int(random.i64(0..3)))
        }
        (Value::List(items), 10..13) if !items.is_empty() => {
            drop(items.remove(random.usize(..items.len())))
        }
        (Value::List(items), _) if !items.is_empty() && depth < 4 => {
            let index = random.usize(..items.len());
            mutate(&mut items[index], random, depth + 1);
        }
        (value, 0..4) => *value = Value::Int(random.i64(..)),
        (value, 4..8) => *value = Value::Bytes(vec![random.u8(..); random.usize(..40)]),
        (value, 8) => *value = Value::Unit,
        (value, _) => *value = Value::List(Vec::new()),
    }
}

#[test]
fn reliable_slots_give_every_value_once_and_in_order() {
    on_every_link(|conditions| {
        for delivery in [Delivery::Reliable, Delivery::ReliableDelta] {
            let mut rig = with_slot(Rig::with_player(conditions), delivery, Value::Unit);
            let mut random = fastrand::Rng::with_seed(conditions.seed);
            let (mut value, mut expected) = (Value::Unit, vec![Value::Unit]);
            rig.run(100, |server, _| {
                for _ in 0..3 {
                    (0..random.u8(..5)).for_each(|_| mutate(&mut value, &mut random, 0));
                    server.set_slot(ID, 0, value.clone()).unwrap();
                    expected.push(value.clone());
                }
            });
            expected.dedup();
            rig.idle(300);
            assert!(values(&rig) == expected[1..]);
        }
    });
}

#[test]
fn an_unreliable_slot_skips_values_for_a_slow_client_and_ends_on_the_last() {
    let mut rig = Rig::new(ServerConfig {
        budget_bytes_per_s: 16_000,
        ..ServerConfig::default()
    });
    rig.join(link(150, 30, 10.0));
    let mut rig = with_slot(rig, Delivery::Unreliable, Value::Unit);
    let value = |tick: u32| Value::Bytes(tick.to_le_bytes().repeat(1000));
    rig.run(600, |server, tick| {
        server.set_slot(ID, 0, value(tick.0)).unwrap()
    });
    let last = value(rig.server.tick().0);
    rig.idle(150);
    let values = values(&rig);
    assert!(
        values.last() == Some(&last) && (10..50).contains(&values.len()),
        "{} values",
        values.len()
    );
}

#[test]
fn one_changed_element_costs_one_element() {
    let element = |number: u32| Value::Bytes(number.to_le_bytes().repeat(5));
    let edits: [fn(&mut Vec<Value>); 4] = [
        |list| list[500] = Value::Int(1),
        |list| list.insert(3, Value::Int(2)),
        |list| drop(list.remove(700)),
        |list| list.rotate_left(1),
    ];
    for delivery in [Delivery::ReliableDelta, Delivery::Unreliable] {
        let mut list: Vec<_> = (0..1000).map(element).collect();
        let nest = |list: &[Value]| Value::List(vec![Value::Unit, Value::List(list.to_vec())]);
        let mut rig = with_slot(Rig::with_player(Conditions::CLEAN), delivery, nest(&list));
        for edit in edits {
            let before = rig.players[0].client.stats().bytes_in;
            edit(&mut list);
            rig.server.set_slot(ID, 0, nest(&list)).unwrap();
            rig.idle(4);
            assert!(values(&rig).last() == Some(&nest(&list)));
            assert!(rig.players[0].client.stats().bytes_in - before < 400);
        }
    }
}

#[test]
fn an_unreliable_slot_is_up_to_date_before_a_message_and_before_the_despawn() {
    let mut rig = with_slot(
        Rig::with_player(Conditions::CLEAN),
        Delivery::Unreliable,
        Value::Unit,
    );
    rig.server.set_slot(ID, 0, Value::Int(1)).unwrap();
    rig.server
        .send(rig.players[0].id, message(Some(ID), true, &[]))
        .unwrap();
    rig.server.set_slot(ID, 0, Value::Int(2)).unwrap();
    rig.server.despawn(ID);
    rig.idle(4);
    use ClientEvent as E;
    let events = &rig.players[0].events[1..];
    assert!(matches!(
        events,
        [
            E::Slot {
                value: Value::Int(1),
                ..
            },
            E::Message { .. },
            E::Slot {
                value: Value::Int(2),
                ..
            },
            E::Despawn { .. }
        ]
    ));
}
