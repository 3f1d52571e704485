//! The command line.

use crate::Outcome;
use clap::Parser;
use fyrox_naia_core::rooms::LobbyLimits;
use std::{
    net::{IpAddr, SocketAddr},
    path::PathBuf,
};
use toml::Table;

/// Runs a room directory and a relay for games made with fyrox-naia, and prints `lobby LINK`.
#[derive(Parser)]
#[command(version, args_override_self = true, after_help = limits_help())]
pub(crate) struct Options {
    /// The IP address and the port, both TCP and UDP, to listen on; port 0 picks one and keeps it
    #[arg(long, value_name = "ADDR")]
    pub(crate) bind: SocketAddr,
    /// The folder for the lobby's key, made if missing; the link changes if it is lost
    #[arg(long, value_name = "DIR")]
    pub(crate) state: PathBuf,
    /// The host name or IP address at which players reach the lobby [default: that of --bind]
    #[arg(long, value_name = "HOST[:PORT]")]
    pub(crate) address: Option<String>,
    /// Serves Prometheus metrics over HTTP at this address
    #[arg(long, value_name = "ADDR")]
    pub(crate) metrics: Option<SocketAddr>,
    /// Sets a limit, such as rooms=100; may be repeated
    #[arg(long, value_name = "NAME=N", value_parser = limit)]
    limit: Vec<(String, u32)>,
}

impl Options {
    pub(crate) fn limits(&self) -> Outcome<LobbyLimits> {
        let changes = self.limit.iter().cloned();
        let changes = Table::from_iter(changes.map(|(name, value)| (name, value.into())));
        changes.try_into().map_err(|error| format!("{error}"))
    }
}

/// By name, so that a new limit needs no change here.
fn default_limits() -> Table {
    Table::try_from(LobbyLimits::default()).unwrap_or_default()
}

fn limits_help() -> String {
    let lines = default_limits().into_iter();
    let lines = lines.map(|(name, value)| format!("\n  {name}={value}"));
    format!("Limits, with their defaults:{}", String::from_iter(lines))
}

fn limit(text: &str) -> Outcome<(String, u32)> {
    let (name, value) = (text.split_once('=')).ok_or("expected NAME=N, such as rooms=100")?;
    let name = name.replace('-', "_");
    if !default_limits().contains_key(&name) {
        return Err(format!("there is no limit `{name}`; --help lists them"));
    }
    match value.parse() {
        Ok(value @ 1..) => Ok((name, value)),
        _ => Err(format!("expected a whole number from 1 to {}", u32::MAX)),
    }
}

/// `HOST:PORT`, from a host that may name its own port.
pub(crate) fn with_port(address: &str, port: u16) -> String {
    match address.parse::<IpAddr>() {
        Ok(ip) => SocketAddr::new(ip, port).to_string(),
        Err(_) if address.contains(':') && !address.ends_with(']') => address.to_owned(),
        Err(_) => format!("{address}:{port}"),
    }
}
