//! Reads the [`values`] of options from TOML, for serde's `deserialize_with`.
//!
//! An error's message follows the key's name. It never quotes a string, which may be a password.

use super::values;
use fyrox_naia_io::quic::Fingerprint;
use serde::{Deserialize, Deserializer, de::Error};
use std::{net::SocketAddr, path::PathBuf, time::Duration};

/// Each function fills a field of its parser's type, or an `Option` of that.
macro_rules! parsed {
    ($read:ident: $($parse:ident -> $kind:ty),*) => {$(
        pub(super) fn $parse<'de, D: Deserializer<'de>, T: From<$kind>>(
            value: D,
        ) -> Result<T, D::Error> {
            let text: String = $read(value)?;
            values::$parse(&text).map(T::from).map_err(|cause| Error::custom(format!("is wrong: {cause}")))
        }
    )*};
}

parsed!(number: seconds -> Duration, timeout -> Duration, milliseconds -> Duration);
parsed!(number: percent -> f32, fps -> u32, send_rate -> u32, budget -> u32);
parsed!(number: spectators -> u32, bandwidth -> u32, delay -> Duration);
parsed!(text: address -> SocketAddr, fingerprint -> Fingerprint, lobby -> String);
parsed!(text: host -> String, size -> (u32, u32), position -> (i32, i32));

pub(super) fn number<'de, D: Deserializer<'de>>(value: D) -> Result<String, D::Error> {
    match toml::Value::deserialize(value)? {
        toml::Value::Integer(number) => Ok(number.to_string()),
        toml::Value::Float(number) => Ok(number.to_string()),
        other => Err(wrong_type("a number", &other)),
    }
}

pub(super) fn text<'de, D: Deserializer<'de>, T: From<String>>(value: D) -> Result<T, D::Error> {
    match toml::Value::deserialize(value) {
        Ok(toml::Value::String(text)) => Ok(text.into()),
        Ok(other) => Err(wrong_type("a string in quotes", &other)),
        // A number too long for TOML, which the error would quote.
        Err(_) => Err(Error::custom("must be a string in quotes")),
    }
}

pub(super) fn switch<'de, D: Deserializer<'de>>(value: D) -> Result<bool, D::Error> {
    match toml::Value::deserialize(value)? {
        toml::Value::Boolean(on) => Ok(on),
        other => Err(wrong_type("true or false", &other)),
    }
}

pub(super) fn path<'de, D: Deserializer<'de>>(value: D) -> Result<Option<PathBuf>, D::Error> {
    let path: String = text(value)?;
    // In double quotes, TOML reads the `\n` of "keys\new.key" as a line break.
    if let Some(control) = path.chars().find(|c| c.is_control()) {
        return Err(Error::custom(format!(
            "holds the control character {control:?}; put a Windows path in 'single quotes'"
        )));
    }
    Ok(Some(path.into()))
}

fn wrong_type<E: Error>(expected: &str, found: &toml::Value) -> E {
    E::custom(format!("must be {expected}, found {}", found.type_str()))
}
