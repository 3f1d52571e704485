//! The kinds of value that options have. Each is checked alike in a flag and in a config file.

use super::Outcome;
use fyrox_naia_core::Limits;
use fyrox_naia_io::{quic::Fingerprint, rooms::LobbyLink};
use serde_json::{Map, Value};
use std::{
    net::{Ipv6Addr, SocketAddr},
    ops::RangeInclusive,
    time::Duration,
};

pub(super) fn seconds(text: &str) -> Outcome<Duration> {
    number(text, 0.0..=1e9).map(Duration::from_secs_f64)
}

pub(super) fn timeout(text: &str) -> Outcome<Duration> {
    number(text, 0.5..=3600.0).map(Duration::from_secs_f64)
}

pub(super) fn milliseconds(text: &str) -> Outcome<Duration> {
    number(text, 0.0..=10_000.0).map(|ms| Duration::from_secs_f64(ms / 1000.0))
}

/// As a fraction from 0 to 1.
pub(super) fn percent(text: &str) -> Outcome<f32> {
    number(text.trim_end_matches('%'), 0.0..=100.0).map(|percent| percent as f32 / 100.0)
}

pub(super) fn fps(text: &str) -> Outcome<u32> {
    whole_number(text, 1..=1000)
}

pub(super) fn send_rate(text: &str) -> Outcome<u32> {
    whole_number(text, 1..=240)
}

pub(super) fn spectators(text: &str) -> Outcome<u32> {
    whole_number(text, 0..=10_000)
}

pub(super) fn delay(text: &str) -> Outcome<Duration> {
    number(text, 0.0..=600.0).map(Duration::from_secs_f64)
}

/// In kilobits a second.
pub(super) fn bandwidth(text: &str) -> Outcome<u32> {
    whole_number(text, 16..=10_000_000)
}

pub(super) fn budget(text: &str) -> Outcome<u32> {
    whole_number(text, 1000..=u32::MAX)
}

fn number(text: &str, range: RangeInclusive<f64>) -> Outcome<f64> {
    match text.parse() {
        Ok(value) if range.contains(&value) => Ok(value),
        _ => Err(format!(
            "expected a number from {} to {}",
            range.start(),
            range.end()
        )),
    }
}

fn whole_number(text: &str, range: RangeInclusive<u32>) -> Outcome<u32> {
    match text.parse() {
        Ok(value) if range.contains(&value) => Ok(value),
        _ => Err(format!(
            "expected a whole number from {} to {}",
            range.start(),
            range.end()
        )),
    }
}

pub(super) fn address(text: &str) -> Outcome<SocketAddr> {
    let text = text
        .strip_prefix("localhost:")
        .map_or(text.to_owned(), |port| format!("127.0.0.1:{port}"));
    text.parse()
        .map_err(|_| "expected an IP address and a port, such as 0.0.0.0:7777 or [::1]:0".into())
}

/// As a URL has it, and so with brackets around an IPv6 address.
pub(super) fn host(text: &str) -> Outcome<String> {
    if let Ok(ip) = text.trim_matches(['[', ']']).parse::<Ipv6Addr>() {
        return Ok(format!("[{ip}]"));
    }
    let allowed = |it: char| it.is_ascii_alphanumeric() || matches!(it, '-' | '.');
    if text.is_empty() || !text.chars().all(allowed) {
        return Err("expected a host name or an IP address, with no scheme and no port".into());
    }
    Ok(text.to_owned())
}

pub(super) fn fingerprint(text: &str) -> Outcome<Fingerprint> {
    text.parse().map_err(|error| format!("{error}"))
}

pub(super) fn lobby(text: &str) -> Outcome<String> {
    let link = text.parse::<LobbyLink>();
    link.map(|_| text.to_owned())
        .map_err(|error| error.to_string())
}

pub(super) fn size(text: &str) -> Outcome<(u32, u32)> {
    let side = |text: &str| whole_number(text, 64..=16_384).ok();
    text.split_once(['x', 'X'])
        .and_then(|(width, height)| side(width).zip(side(height)))
        .ok_or_else(|| "expected a size such as 400x300, each side from 64 to 16384".into())
}

pub(super) fn position(text: &str) -> Outcome<(i32, i32)> {
    let coordinate = |text: &str| text.trim().parse::<i16>().ok().map(i32::from);
    text.split_once(',')
        .and_then(|(x, y)| coordinate(x).zip(coordinate(y)))
        .ok_or_else(|| "expected a position such as 10,40".into())
}

/// By name, so that a new limit is a setting with no change here.
fn default_limits() -> Map<String, Value> {
    match serde_json::to_value(Limits::default()) {
        Ok(Value::Object(limits)) => limits,
        _ => Map::new(),
    }
}

pub(super) fn limits(changes: &[(String, u32)]) -> Outcome<Limits> {
    let mut limits = default_limits();
    limits.extend(
        changes
            .iter()
            .map(|(name, value)| (name.clone(), Value::from(*value))),
    );
    serde_json::from_value(limits.into()).map_err(|error| format!("bad limit: {error}"))
}

/// Parses `NAME=N`.
pub(super) fn parse_limit(text: &str) -> Outcome<(String, u32)> {
    let (name, value) = text
        .split_once('=')
        .ok_or("expected NAME=N, such as players=16")?;
    let known = default_limits();
    let field = name.replace('-', "_");
    if !known.contains_key(&field) {
        let names: Vec<_> = known.keys().map(String::as_str).collect();
        return Err(format!(
            "unknown limit `{name}`; choose one of: {}",
            names.join(", ")
        ));
    }
    match value.parse() {
        Ok(value @ 1..) => Ok((field, value)),
        _ => Err(format!(
            "`{name}` must be a whole number from 1 to {}",
            u32::MAX
        )),
    }
}
