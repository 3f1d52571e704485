//! Agones, against a stand-in for its sidecar that is written from the published REST API.

use crate::rig::{SECOND, loopback};
use fyrox_naia_io::agones::Agones;
use tiny_http::{Request, Response, Server};

const READY: &str = "POST /ready {}";
const HEALTH: &str = "POST /health {}";
const ALLOCATE: &str = "POST /allocate {}";
const SHUTDOWN: &str = "POST /shutdown {}";
const STATE: &str = "GET /gameserver ";

fn players(count: u32, capacity: u32) -> String {
    format!(r#"PATCH /v1beta1/counters/players {{"count":"{count}","capacity":"{capacity}"}}"#)
}

struct Sidecar {
    server: Server,
    state: &'static str,
    /// Those that were answered on the way to another.
    passed: Vec<String>,
}

impl Sidecar {
    fn start() -> (Self, Agones) {
        let server = Server::http(loopback()).unwrap();
        let agones = Agones::start(server.server_addr().to_ip().unwrap().port()).unwrap();
        let sidecar = Self {
            server,
            state: "Ready",
            passed: Vec::new(),
        };
        (sidecar, agones)
    }

    /// Answers calls until `wanted` comes, and gives that one unanswered.
    #[track_caller]
    fn wait_for(&mut self, wanted: &str) -> Request {
        for _ in 0..100 {
            let mut request = self
                .server
                .recv_timeout(SECOND * 30)
                .unwrap()
                .expect(wanted);
            let mut call = format!("{} {} ", request.method(), request.url());
            request.as_reader().read_to_string(&mut call).unwrap();
            let kind = request
                .headers()
                .iter()
                .find(|header| header.field.equiv("Content-Type"));
            assert_eq!(kind.unwrap().value, "application/json");
            if call == wanted {
                return request;
            }
            self.answer(request);
            self.passed.push(call);
        }
        panic!("no {wanted} among {:?}", self.passed);
    }

    fn answer(&self, request: Request) {
        let body = format!(r#"{{"status":{{"state":"{}"}}}}"#, self.state);
        let _ = request.respond(Response::from_string(body));
    }

    #[track_caller]
    fn grant(&mut self, call: &str) {
        let request = self.wait_for(call);
        self.answer(request);
    }

    #[track_caller]
    fn fail(&mut self, call: &str, status: u16, body: &str) {
        let response = Response::from_string(body).with_status_code(status);
        let _ = self.wait_for(call).respond(response);
    }

    fn has_passed(&self, call: &str) -> bool {
        self.passed.iter().any(|passed| passed == call)
    }
}

#[test]
fn a_server_is_healthy_while_it_loads_and_then_only_while_it_ticks() {
    let (mut sidecar, agones) = Sidecar::start();
    (0..3).for_each(|_| sidecar.grant(HEALTH));
    assert_eq!(sidecar.passed, [""; 0]);
    agones.set_places(0, 8);
    sidecar.grant(&players(0, 8));
    sidecar.grant(READY);
    sidecar.passed.clear();
    (0..3).for_each(|_| sidecar.grant(STATE));
    assert_eq!(sidecar.passed, [""; 0]);
    agones.beat();
    sidecar.grant(HEALTH);

    let shutdown = std::thread::spawn(|| agones.shutdown());
    sidecar.fail(SHUTDOWN, 503, "");
    sidecar.grant(SHUTDOWN);
    shutdown.join().unwrap().unwrap();
}

#[test]
fn a_server_that_is_joined_while_ready_allocates_itself_once() {
    let (mut sidecar, agones) = Sidecar::start();
    agones.set_places(0, 8);
    sidecar.grant(READY);
    agones.set_places(3, 8);
    sidecar.grant(ALLOCATE);
    // A smaller level, with more players than it takes.
    for capacity in [4, 2] {
        agones.set_places(3, capacity);
        sidecar.grant(&players(3, capacity.max(3)));
    }
    assert!(agones.allocated_for().is_some());
    assert!(!sidecar.has_passed(ALLOCATE) && !sidecar.has_passed(READY));
}

#[test]
fn an_allocation_by_the_fleet_is_noticed() {
    let (mut sidecar, agones) = Sidecar::start();
    agones.set_places(0, 8);
    (0..2).for_each(|_| sidecar.grant(STATE));
    assert_eq!(agones.allocated_for(), None);
    sidecar.state = "Allocated";
    sidecar.grant(STATE);
    for taken in [1, 2] {
        agones.set_places(taken, 8);
        sidecar.grant(&players(taken, 8));
    }
    assert!(agones.allocated_for().is_some() && !sidecar.has_passed(ALLOCATE));
}

#[test]
fn retries_while_the_sidecar_starts_and_says_so_once() {
    let (mut sidecar, agones) = Sidecar::start();
    agones.set_places(0, 8);
    // Too busy to answer, then failing, then up.
    let _unanswered = sidecar.wait_for(READY);
    sidecar.fail(READY, 503, "");
    sidecar.grant(READY);
    sidecar.grant(STATE);
    let errors = std::iter::from_fn(|| agones.poll_error().map(|error| error.to_string()));
    let about_ready = errors.filter(|error| error.starts_with("cannot report ready to Agones: "));
    assert_eq!(about_ready.count(), 1);
}

#[test]
fn a_missing_counter_is_named_and_stops_nothing() {
    let (mut sidecar, agones) = Sidecar::start();
    agones.set_places(0, 8);
    let body = r#"{"code":2,"message":"counter not found:\nplayers","details":[]}"#;
    sidecar.fail(&players(0, 8), 500, body);
    sidecar.grant(READY);
    assert_eq!(
        agones.poll_error().unwrap().to_string(),
        "cannot report players to Agones: counter not found: players \
         (HTTP 500 Internal Server Error); trying again"
    );
    agones.beat();
    sidecar.grant(HEALTH);
}
