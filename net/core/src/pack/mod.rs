//! Any `serde` type as MessagePack, for inputs, RPC arguments and custom values.

mod survey;

use crate::limits::Limits;
use serde::Serialize;
use serde::de::{self, DeserializeOwned, DeserializeSeed};
use std::fmt;

/// Why a value could not be encoded or decoded.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[non_exhaustive]
pub enum PackError {
    /// The value's `Serialize` failed, or the other side could not decode it.
    #[error("cannot encode the value: {0}")]
    Encode(String),
    /// The bytes are not a value of the type, are nested too deeply, or hold NaN or infinity.
    #[error("cannot decode the value: {0}")]
    Decode(String),
    /// There are more bytes than [`Limits::message_bytes`].
    #[error("{0} bytes is over the limit for one message (message_bytes)")]
    TooLarge(usize),
}

/// Structs are written as lists of their fields, without names.
pub fn encode<T: Serialize + ?Sized>(value: &T) -> Result<Vec<u8>, PackError> {
    rmp_serde::to_vec(value).map_err(|error| PackError::Encode(error.to_string()))
}

/// As [`encode`], for a type of the game's. What [`decode`] would refuse for its numbers is an error
/// here. If a struct leaves a field out, all fields are written with their names, since a list
/// would put the later ones in the wrong places.
pub fn encode_checked<T: Serialize + ?Sized>(value: &T) -> Result<Vec<u8>, PackError> {
    let failed = |error: rmp_serde::encode::Error| PackError::Encode(error.to_string());
    if survey::skips_fields(value).map_err(failed)? {
        rmp_serde::to_vec_named(value).map_err(failed)
    } else {
        encode(value)
    }
}

/// An error if [`decode`] would find these bytes nested too deeply.
pub fn check_depth(bytes: &[u8], limits: &Limits) -> Result<(), PackError> {
    check(bytes, limits, true).map_err(|error| PackError::Encode(error.to_string()))
}

/// Decodes bytes from the network. Every claimed length is checked against the bytes present
/// before anything is allocated, and a float that is not finite as an `f32` is refused.
pub fn decode<T: DeserializeOwned>(bytes: &[u8], limits: &Limits) -> Result<T, PackError> {
    decode_checked(bytes, limits, true)
}

/// As [`decode`], for what a server has kept for itself, where a float may be anything.
pub fn decode_any_floats<T: DeserializeOwned>(
    bytes: &[u8],
    limits: &Limits,
) -> Result<T, PackError> {
    decode_checked(bytes, limits, false)
}

fn decode_checked<T: DeserializeOwned>(
    bytes: &[u8],
    limits: &Limits,
    finite: bool,
) -> Result<T, PackError> {
    if bytes.len() > limits.message_bytes as usize {
        return Err(PackError::TooLarge(bytes.len()));
    }
    check(bytes, limits, finite)
        .and_then(|()| rmp_serde::from_slice(bytes))
        .map_err(|error| PackError::Decode(error.to_string()))
}

fn check(bytes: &[u8], limits: &Limits, finite: bool) -> Result<(), rmp_serde::decode::Error> {
    let depth = limits.message_depth;
    Check { depth, finite }.deserialize(&mut rmp_serde::Deserializer::from_read_ref(bytes))
}

/// Walks a value of any type, and keeps nothing of it.
#[derive(Clone, Copy)]
struct Check {
    depth: u32,
    /// Whether floats must be finite.
    finite: bool,
}

impl Check {
    fn inner<E: de::Error>(self) -> Result<Self, E> {
        let depth = self
            .depth
            .checked_sub(1)
            .ok_or_else(|| E::custom("it is nested too deeply (message_depth)"))?;
        Ok(Self { depth, ..self })
    }
}

impl<'de> DeserializeSeed<'de> for Check {
    type Value = ();

    fn deserialize<D: de::Deserializer<'de>>(self, deserializer: D) -> Result<(), D::Error> {
        deserializer.deserialize_any(self)
    }
}

macro_rules! allow {
    ($($method:ident($($kind:ty)?)),*) => {
        $(fn $method<E>(self $(, _: $kind)?) -> Result<(), E> {
            Ok(())
        })*
    };
}

impl<'de> de::Visitor<'de> for Check {
    type Value = ();

    fn expecting(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
        formatter.write_str("plain MessagePack, without extensions")
    }

    allow!(
        visit_unit(),
        visit_bool(bool),
        visit_i64(i64),
        visit_u64(u64),
        visit_str(&str),
        visit_bytes(&[u8])
    );

    fn visit_f64<E: de::Error>(self, value: f64) -> Result<(), E> {
        if !self.finite {
            return Ok(());
        }
        survey::check_number(value).map_err(E::custom)
    }

    fn visit_seq<A: de::SeqAccess<'de>>(self, mut items: A) -> Result<(), A::Error> {
        let inner = self.inner()?;
        while items.next_element_seed(inner)?.is_some() {}
        Ok(())
    }

    fn visit_map<A: de::MapAccess<'de>>(self, mut entries: A) -> Result<(), A::Error> {
        let inner = self.inner()?;
        while entries.next_entry_seed(inner, inner)?.is_some() {}
        Ok(())
    }
}
