//! Any serde type as a value tree, so that the core can send only the elements that changed.
//!
//! Sequences are lists, maps are lists of pairs behind a leading unit, fractional numbers are
//! integers of steps, and every other leaf is its MessagePack bytes.

use fyrox_naia_core::{
    Limits, pack,
    state::{Value, quantise::steps_per_unit},
};
use serde::{Serialize, de::DeserializeOwned};

pub(super) fn to_value<T: Serialize>(value: &T, precision: f32) -> Option<Value> {
    fold(
        &rmpv::decode::read_value(&mut pack::encode_checked(value).ok()?.as_slice()).ok()?,
        precision,
    )
}

pub(super) fn from_value<T: DeserializeOwned>(value: &Value, precision: f32) -> Option<T> {
    // The core has already held the tree to the peer's limits; its MessagePack may be larger.
    let mut limits = Limits::default();
    limits.message_bytes = u32::MAX;
    let mut bytes = Vec::new();
    unfold(value, precision, &mut bytes)?;
    pack::decode(&bytes, &limits).ok()
}

pub(super) fn steps(number: f64, precision: f32) -> Option<i64> {
    let steps = (number * steps_per_unit(precision)).round();
    (steps.abs() < i64::MAX as f64).then_some(steps as i64)
}

pub(super) fn number(steps: i64, precision: f32) -> f64 {
    steps as f64 / steps_per_unit(precision)
}

fn leaf(value: &rmpv::Value) -> Vec<u8> {
    let mut bytes = Vec::new();
    // Writing to a vector cannot fail.
    let _ = rmpv::encode::write_value(&mut bytes, value);
    bytes
}

fn fold(value: &rmpv::Value, precision: f32) -> Option<Value> {
    Some(match value {
        rmpv::Value::F32(number) => Value::Int(steps((*number).into(), precision)?),
        rmpv::Value::F64(number) => Value::Int(steps(*number, precision)?),
        rmpv::Value::Array(items) => Value::List(
            items
                .iter()
                .map(|item| fold(item, precision))
                .collect::<Option<_>>()?,
        ),
        rmpv::Value::Map(entries) => {
            // Sorted, or a hash map's order would make every entry look changed.
            let mut entries: Vec<_> = entries.iter().collect();
            entries.sort_by_cached_key(|(key, _)| leaf(key));
            let pairs = entries.into_iter().map(|(key, value)| {
                Some(Value::List(vec![
                    fold(key, precision)?,
                    fold(value, precision)?,
                ]))
            });
            Value::List(
                [Some(Value::Unit)]
                    .into_iter()
                    .chain(pairs)
                    .collect::<Option<_>>()?,
            )
        }
        other => Value::Bytes(leaf(other)),
    })
}

fn unfold(value: &Value, precision: f32, out: &mut Vec<u8>) -> Option<()> {
    const ARRAY_32: u8 = 0xdd;
    const MAP_32: u8 = 0xdf;
    let mut open = |marker: u8, length: usize| {
        out.push(marker);
        out.extend((length as u32).to_be_bytes());
    };
    match value {
        Value::Unit => return None,
        Value::Int(steps) => out.extend(leaf(&number(*steps, precision).into())),
        Value::Bytes(bytes) => out.extend(bytes),
        Value::List(items) => match items.split_first() {
            Some((Value::Unit, pairs)) => {
                open(MAP_32, pairs.len());
                for pair in pairs {
                    let Value::List(pair) = pair else { return None };
                    pair.iter()
                        .try_for_each(|half| unfold(half, precision, out))?;
                }
            }
            _ => {
                open(ARRAY_32, items.len());
                items
                    .iter()
                    .try_for_each(|item| unfold(item, precision, out))?;
            }
        },
    }
    Some(())
}
