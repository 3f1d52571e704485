//! Prometheus metrics follow the match.

use crate::program::{Program, poll};
use std::{
    io::{Read, Write},
    net::TcpStream,
};

/// The sum of the series whose names contain `name`.
fn scrape(address: &str, name: &str) -> f64 {
    let mut stream = TcpStream::connect(address).unwrap();
    stream
        .write_all(b"GET /metrics HTTP/1.1\r\nHost: localhost\r\n\r\n")
        .unwrap();
    let mut page = String::new();
    stream.read_to_string(&mut page).unwrap();
    let series = page
        .lines()
        .filter(|line| !line.starts_with('#') && line.contains(name));
    series
        .map(|line| line.rsplit(' ').next().unwrap().parse::<f64>().unwrap())
        .sum()
}

#[test]
fn players_ticks_round_trips_bytes_and_refusals() {
    let server = Program::start("server --metrics 127.0.0.1:0 --password sesame");
    let (address, metrics) = (server.address(), server.wait_for("metrics on "));
    assert_eq!(scrape(&metrics, "_players"), 0.0);
    let _client = Program::join(&address, "--password sesame --latency 100");
    Program::start(&format!("client {address} --headless")).fails(&["password"]);
    for (name, least) in [
        ("_players", 1.0),
        ("_objects", 2.0),
        ("tick_seconds_count", 10.0),
        ("round_trip", 0.09),
        ("bytes", 1000.0),
        ("refusals", 1.0),
    ] {
        assert!(
            poll(|| (scrape(&metrics, name) >= least).then_some(())).is_some(),
            "{name}"
        );
    }
}
