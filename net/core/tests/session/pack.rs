//! MessagePack from the network is bounded and finite.

use crate::decoders::damage;
use fyrox_naia_core::Limits;
use fyrox_naia_core::pack::{self, PackError};
use fyrox_naia_core::state::{Value, fuzz};
use serde::de::DeserializeOwned;
use serde::{Deserialize, Serialize};
use std::collections::BTreeMap;

fn decode<T: DeserializeOwned>(bytes: &[u8]) -> Result<T, PackError> {
    pack::decode(bytes, &Limits::default())
}

#[test]
fn structs_and_enums_round_trip() {
    #[derive(Debug, PartialEq, Serialize, Deserialize)]
    enum Order {
        Stop,
        Go { speed: f32, via: Vec<(i8, String)> },
        Wait(Option<u128>, ()),
    }
    let orders = vec![
        Order::Stop,
        Order::Go {
            speed: 1.5,
            via: vec![(-1, "é".into())],
        },
        Order::Wait(Some(7), ()),
    ];
    assert_eq!(decode(&pack::encode(&orders).unwrap()), Ok(orders));
}

#[test]
fn numbers_that_are_not_finite_are_refused() {
    for number in [f64::NAN, f64::INFINITY, -1e300] {
        assert!(decode::<Vec<f32>>(&pack::encode(&[0.0, number]).unwrap()).is_err());
        assert!(decode::<Vec<f32>>(&pack::encode(&[number as f32]).unwrap()).is_err());
    }
}

#[test]
fn what_would_be_refused_is_an_error_at_the_sender() {
    for number in [f64::NAN, f64::INFINITY, -1e300] {
        assert!(pack::encode_checked(&BTreeMap::from([(1, Some([number]))])).is_err());
        assert!(pack::encode_checked(&(1, number as f32)).is_err());
    }
    let deep = [vec![0x91; 33], vec![0]].concat();
    assert!(pack::check_depth(&deep, &Limits::default()).is_err());
    assert!(pack::check_depth(&deep[1..], &Limits::default()).is_ok());
}

#[test]
fn names_are_sent_only_when_a_field_is_left_out() {
    #[derive(Debug, PartialEq, Serialize, Deserialize)]
    enum Order {
        Go {
            #[serde(default, skip_serializing_if = "Option::is_none")]
            via: Option<u8>,
            to: Option<u8>,
        },
    }
    let to = Some(2);
    let (full, sparse) = ([Order::Go { via: to, to }], [Order::Go { via: None, to }]);
    assert_eq!(pack::encode_checked(&full), pack::encode(&full));
    assert_eq!(decode(&pack::encode_checked(&sparse).unwrap()), Ok(sparse));
}

#[test]
fn claimed_lengths_are_not_believed() {
    for marker in [0xdd, 0xdf, 0xdb, 0xc6, 0xc9] {
        assert!(decode::<Vec<u64>>(&[marker, 0xff, 0xff, 0xff, 0xff, 1]).is_err());
    }
}

#[test]
fn depth_and_size_are_limited() {
    let nested = |depth| [vec![0x91; depth], vec![0]].concat();
    assert!(decode::<serde_json::Value>(&nested(32)).is_ok());
    assert!(
        decode::<serde_json::Value>(&nested(33))
            .unwrap_err()
            .to_string()
            .contains("message_depth")
    );
    assert_eq!(
        decode::<u8>(&nested(1 << 20)),
        Err(PackError::TooLarge((1 << 20) + 1))
    );
}

#[test]
fn damaged_values_are_refused_or_survived() {
    let mixed = (
        1.5f32,
        "text",
        Some(vec![1u16, 300]),
        BTreeMap::from([("key", 2.5f64)]),
    );
    let tree = Value::List(vec![Value::Int(-4), Value::Bytes(vec![1; 9]), Value::Unit]);
    for valid in [pack::encode(&mixed).unwrap(), pack::encode(&tree).unwrap()] {
        assert!(fuzz::pack(&valid));
        assert!(
            (0..20_000)
                .filter(|&seed| !fuzz::pack(&damage(&valid, seed)))
                .count()
                > 5_000
        );
    }
}
