//! Agones, against a stand-in for its sidecar that is written from the published REST API.

use crate::rig::{SECOND, loopback};
use fyrox_naia_io::agones::Agones;
use tiny_http::{Response, Server};

const READY: &str = "POST /ready {}";
const HEALTH: &str = "POST /health {}";

fn players(count: u32) -> String {
    format!(r#"PATCH /v1beta1/counters/players {{"count":"{count}"}}"#)
}

fn start() -> (Server, Agones) {
    let sidecar = Server::http(loopback()).unwrap();
    let agones = Agones::start(sidecar.server_addr().to_ip().unwrap().port()).unwrap();
    (sidecar, agones)
}

/// Waits for the next call, checks it and answers it.
#[track_caller]
fn expect(sidecar: &Server, call: &str, status: u16) {
    let mut request = sidecar.recv_timeout(SECOND * 30).unwrap().unwrap();
    let mut body = String::new();
    request.as_reader().read_to_string(&mut body).unwrap();
    assert_eq!(
        format!("{} {} {body}", request.method(), request.url()),
        call
    );
    let kind = request
        .headers()
        .iter()
        .find(|header| header.field.equiv("Content-Type"));
    assert_eq!(kind.unwrap().value, "application/json");
    request
        .respond(Response::from_string("{}").with_status_code(status))
        .unwrap();
}

#[test]
fn reports_a_whole_life_and_health_only_while_ticking() {
    let (sidecar, agones) = start();
    expect(&sidecar, READY, 200);
    expect(&sidecar, &players(0), 200);
    agones.beat();
    expect(&sidecar, HEALTH, 200);
    // Further rounds with no beat bring no health.
    for count in [2, 1] {
        agones.set_players(count);
        expect(&sidecar, &players(count), 200);
    }
    assert!(agones.poll_error().is_none());
    let shutdown = std::thread::spawn(|| agones.shutdown());
    expect(&sidecar, "POST /shutdown {}", 503);
    expect(&sidecar, "POST /shutdown {}", 200);
    shutdown.join().unwrap().unwrap();
}

#[test]
fn retries_while_the_sidecar_starts_and_says_so_once() {
    let (sidecar, agones) = start();
    // Too busy to answer, then failing, then up.
    let _unanswered = sidecar.recv().unwrap();
    expect(&sidecar, READY, 503);
    expect(&sidecar, READY, 200);
    expect(&sidecar, &players(0), 200);
    let error = agones.poll_error().unwrap().to_string();
    assert!(
        error.starts_with("cannot report ready to Agones: "),
        "{error}"
    );
    assert!(agones.poll_error().is_none());
}

#[test]
fn a_missing_counter_does_not_stop_health() {
    let (sidecar, agones) = start();
    agones.beat();
    expect(&sidecar, READY, 200);
    expect(&sidecar, HEALTH, 200);
    agones.beat();
    expect(&sidecar, &players(0), 404);
    expect(&sidecar, HEALTH, 200);
    assert!(agones.poll_error().unwrap().to_string().contains("players"));
}
