//! The Prometheus endpoint.

use crate::rig::{SECOND, loopback};
use fyrox_naia_io::metrics::{MetricsServer, Snapshot};
use std::{
    io::{ErrorKind, Read, Write},
    net::TcpStream,
    time::Duration,
};

fn open(server: &MetricsServer, request: &[u8]) -> TcpStream {
    let mut stream = TcpStream::connect(server.local_addr()).unwrap();
    stream.set_read_timeout(Some(SECOND * 30)).unwrap();
    stream.write_all(request).unwrap();
    stream
}

/// What the server sends before it hangs up.
fn response(mut stream: TcpStream) -> String {
    let mut text = String::new();
    if let Err(error) = stream.read_to_string(&mut text) {
        assert_eq!(error.kind(), ErrorKind::ConnectionReset);
    }
    text
}

fn get(server: &MetricsServer, path: &str) -> String {
    response(open(
        server,
        format!("GET {path} HTTP/1.1\r\nHost: game\r\n\r\n").as_bytes(),
    ))
}

#[test]
fn a_scrape_shows_what_was_published() {
    let server = MetricsServer::bind(loopback()).unwrap();
    let mut snapshot = Snapshot::default();
    snapshot.players = 3;
    snapshot.round_trips = [90, 10, 50].map(Duration::from_millis).into();
    (snapshot.bytes_in, snapshot.bytes_out) = (11, 22);
    snapshot.refusals = vec![("password", 4)];
    server.publish(snapshot);
    server.record_tick(Duration::from_millis(3));
    server.record_tick(SECOND * 2);
    let text = get(&server, "/metrics");
    assert!(text.starts_with("HTTP/1.1 200 OK\r\n"));
    for line in [
        "players 3",
        "received_bytes_total 11",
        "sent_bytes_total 22",
        "tick_seconds_bucket{le=\"0.002\"} 0",
        "tick_seconds_bucket{le=\"1\"} 1",
        "tick_seconds_bucket{le=\"+Inf\"} 2",
        "tick_seconds_sum 2.003",
        "round_trip_seconds{player=\"median\"} 0.05",
        "refusals_total{cause=\"password\"} 4",
    ] {
        assert!(
            text.contains(&format!("\nfyrox_naia_{line}\n")),
            "{line} in {text}"
        );
    }
    assert!(get(&server, "/other").starts_with("HTTP/1.1 404"));
}

#[test]
fn slow_and_endless_requests_are_dropped_and_keep_nobody_out() {
    let server = MetricsServer::bind(loopback()).unwrap();
    let mut slow: Vec<_> = (0..100).map(|_| open(&server, b"GET /met")).collect();
    slow.push(open(&server, &[b'a'; 10_000]));
    assert!(get(&server, "/metrics").contains("fyrox_naia_players 0"));
    assert!(slow.into_iter().all(|stream| response(stream).is_empty()));
}

#[test]
fn a_port_in_use_is_named() {
    let first = MetricsServer::bind(loopback()).unwrap();
    let error = MetricsServer::bind(first.local_addr())
        .unwrap_err()
        .to_string();
    assert!(error.starts_with(&format!("cannot serve metrics on {}: ", first.local_addr())));
}
