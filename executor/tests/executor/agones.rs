//! A fleet's server, against a stand-in for the Agones sidecar.

use crate::program::{Program, command, poll};
use std::{
    io::{self, BufRead, BufReader, Read, Write},
    net::{TcpListener, TcpStream},
    sync::{Arc, Mutex},
    thread,
};

#[derive(Clone, Default)]
struct Sidecar {
    calls: Arc<Mutex<Vec<String>>>,
    state: Arc<Mutex<&'static str>>,
}

impl Sidecar {
    fn serve(arguments: &str) -> (Self, Program) {
        let listener = TcpListener::bind("127.0.0.1:0").unwrap();
        let port = listener.local_addr().unwrap().port().to_string();
        let sidecar = Self::default();
        let answering = sidecar.clone();
        thread::spawn(move || {
            for stream in listener.incoming().flatten() {
                let _ = answering.answer(stream);
                if answering.has("POST /shutdown") {
                    break;
                }
            }
        });
        let mut server = command(&format!("server --agones {arguments}"));
        (
            sidecar,
            Program::spawn(server.env("AGONES_SDK_HTTP_PORT", port)),
        )
    }

    fn answer(&self, mut stream: TcpStream) -> io::Result<()> {
        let mut reader = BufReader::new(&stream);
        let lines = reader.by_ref().lines().map_while(Result::ok);
        let head: Vec<_> = lines.take_while(|line| !line.is_empty()).collect();
        let length = head.iter().find_map(|line| {
            line.to_lowercase()
                .strip_prefix("content-length: ")?
                .parse()
                .ok()
        });
        let mut call = head.first().cloned().unwrap_or_default();
        reader.take(length.unwrap_or(0)).read_to_string(&mut call)?;
        self.calls.lock().unwrap().push(call);
        let body = format!(
            r#"{{"status":{{"state":"{}"}}}}"#,
            self.state.lock().unwrap()
        );
        write!(stream, "HTTP/1.1 200 OK\r\nConnection: close\r\n\r\n{body}")
    }

    fn has(&self, text: &str) -> bool {
        self.calls
            .lock()
            .unwrap()
            .iter()
            .any(|call| call.contains(text))
    }

    fn wait_for(&self, text: &str) {
        poll(|| self.has(text).then_some(()))
            .unwrap_or_else(|| panic!("no {text} in {:?}", self.calls));
    }
}

#[test]
fn a_round_may_end_after_sigterm() {
    let (sidecar, mut server) = Sidecar::serve("");
    sidecar.wait_for("POST /ready");
    sidecar.wait_for("POST /health");
    let client = Program::join(&server.address(), "");
    sidecar.wait_for(r#""count":"1""#);

    server.signal("TERM");
    server.wait_for("stopping when the round ends");
    sidecar.calls.lock().unwrap().clear();
    sidecar.wait_for("POST /health");
    assert!(server.is_running() && !sidecar.has("/shutdown"));

    client.leave();
    server.succeeds();
    sidecar.wait_for("POST /shutdown");
}

#[test]
fn a_round_gets_only_the_drain_time() {
    let (sidecar, server) = Sidecar::serve("--drain 0.5");
    let _client = Program::join(&server.address(), "--name Ann");
    sidecar.wait_for(r#""count":"1""#);
    server.signal("TERM");
    assert_eq!(server.succeeds().names(), ["Ann"]);
    sidecar.wait_for("POST /shutdown");
}

#[test]
fn the_server_goes_with_its_last_player() {
    let (sidecar, server) = Sidecar::serve("");
    let client = Program::join(&server.address(), "");
    sidecar.wait_for(r#""count":"1""#);
    client.leave();
    server.succeeds();
    sidecar.wait_for("POST /shutdown");
}

#[test]
fn an_allocated_server_that_nobody_joins_goes() {
    let (sidecar, mut server) = Sidecar::serve("--join-wait 0");
    for _ in 0..3 {
        sidecar.wait_for("GET /gameserver");
        sidecar.calls.lock().unwrap().clear();
    }
    assert!(server.is_running());
    *sidecar.state.lock().unwrap() = "Allocated";
    server.wait_for("nobody joined");
    server.succeeds();
    sidecar.wait_for("POST /shutdown");
}

#[test]
fn a_kept_place_counts_and_the_server_is_allocated() {
    let (sidecar, server) = Sidecar::serve("--timeout 2 --rejoin 1000 --limit players=5");
    let address = server.address();
    let lost = Program::join(&address, "");
    sidecar.wait_for("POST /allocate");
    lost.signal("KILL");
    server.wait_for("lost the connection");
    let _second = Program::join(&address, "");
    sidecar.wait_for(r#"{"count":"2","capacity":"5"}"#);
}

#[test]
fn the_capacity_is_the_levels() {
    let (sidecar, _server) = Sidecar::serve("--game asteroids");
    sidecar.wait_for(r#"{"count":"0","capacity":"8"}"#);
}
