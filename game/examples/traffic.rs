//! The bytes of an ordinary match of Tanks, between real processes over QUIC at a round trip of 40 ms.
//! They are counted by a relay in front of each client, with the headers of UDP and IPv4.

mod processes;

use processes::{Build, Outcome, Process, Request, print};
use std::{
    net::{SocketAddr, UdpSocket},
    sync::{
        Arc, OnceLock,
        atomic::{AtomicU64, Ordering},
    },
    thread,
};

const ARENA: &str = "data/tanks/arena.rgs";
const HEADER_BYTES: u64 = 28;
/// A link is not taken to be clean until it has been so for a while.
const WARM_UP_SECONDS: u64 = 4;
/// The first asteroid falls 20 s into a round, and one more every 20 s.
const STILL_SECONDS: u64 = 12;
const MATCH_SECONDS: u64 = 40;

/// A client, and the bytes that it has sent and been sent.
struct Counted {
    _client: Process,
    bytes: Arc<[AtomicU64; 2]>,
}

impl Counted {
    fn join(build: &Build, server: &str, flags: &[&str]) -> Outcome<Self> {
        let (near, far) = (
            UdpSocket::bind("127.0.0.1:0")?,
            UdpSocket::bind("127.0.0.1:0")?,
        );
        let (address, server) = (
            near.local_addr()?.to_string(),
            server.parse::<SocketAddr>()?,
        );
        let bytes = Arc::<[AtomicU64; 2]>::default();
        let ends = Arc::new(([near, far], [OnceLock::new(), OnceLock::from(server)]));
        for way in 0..2 {
            let (bytes, ends) = (bytes.clone(), ends.clone());
            // It ends with this program.
            thread::spawn(move || {
                let ((sockets, peers), mut packet) = (&*ends, [0; 2048]);
                while let Ok((length, sender)) = sockets[way].recv_from(&mut packet) {
                    peers[way].get_or_init(|| sender);
                    bytes[way].fetch_add(length as u64 + HEADER_BYTES, Ordering::Relaxed);
                    let _ = sockets[1 - way].send_to(&packet[..length], peers[1 - way].wait());
                }
            });
        }
        let command = ["client", &address, "--headless", "--latency", "40"];
        Ok(Self {
            _client: build.start(&[&command, flags].concat())?,
            bytes,
        })
    }
}

struct Match {
    build: Build,
    clients: Vec<Counted>,
    _server: Process,
}

impl Match {
    fn start(build: &Build, command: &[&str], clients: usize, flags: &[&str]) -> Outcome<Self> {
        let (server, address) = build.serve(command, ARENA)?;
        let join = |count| {
            let client = Counted::join(build, &address, flags)?;
            server.await_players(count).map(|()| client)
        };
        let clients = (1..=clients).map(join).collect::<Outcome<_>>()?;
        build.wait(WARM_UP_SECONDS);
        Ok(Self {
            build: build.clone(),
            clients,
            _server: server,
        })
    }

    /// Each client's bytes a second, up and down, in the order of their joining.
    fn measure(&self, seconds: u64) -> Outcome<Vec<[f64; 2]>> {
        let take = |client: &Counted| {
            let bytes = client
                .bytes
                .each_ref()
                .map(|it| it.swap(0, Ordering::Relaxed));
            bytes.map(|bytes| bytes as f64 / seconds as f64)
        };
        let _before: Vec<_> = self.clients.iter().map(take).collect();
        self.build.wait(seconds);
        let rates: Vec<_> = self.clients.iter().map(take).collect();
        // Pings alone come to more.
        match rates.as_flattened().iter().all(|rate| *rate > 150.0) {
            true => Ok(rates),
            false => Err("a client was lost".into()),
        }
    }
}

fn mean(rates: &[[f64; 2]], way: usize) -> f64 {
    rates.iter().map(|rate| rate[way]).sum::<f64>() / rates.len() as f64
}

fn print_both(name: &str, rates: &[[f64; 2]]) {
    print(&format!("{name}_up"), mean(rates, 0), "bytes/s");
    print(&format!("{name}_down"), mean(rates, 1), "bytes/s");
}

fn run(request: &Request, build: &Build, prefix: &str) -> Outcome {
    if request.has("match") {
        let game = Match::start(build, &["server"], 8, &["--bot"])?;
        print_both(&format!("{prefix}match"), &game.measure(MATCH_SECONDS)?);
    }
    if request.has("still") {
        let game = Match::start(build, &["server"], 2, &[])?;
        print_both(&format!("{prefix}still"), &game.measure(STILL_SECONDS)?);
        print_both(
            &format!("{prefix}still_with_asteroids"),
            &game.measure(MATCH_SECONDS)?,
        );
    }
    if request.has("successor") {
        // The first two who join are the host's successors.
        let game = Match::start(build, &["host", "--headless", "--bot"], 7, &["--bot"])?;
        let rates = game.measure(MATCH_SECONDS)?;
        let extra = mean(&rates[..2], 1) - mean(&rates[2..], 1);
        print(&format!("{prefix}successor_extra"), extra, "bytes/s");
    }
    Ok(())
}

fn main() -> Outcome {
    let request = Request::read(&["match", "still", "successor"])?;
    run(&request, &Build::own()?, "")?;
    (request.beside.iter()).try_for_each(|other| run(&request, other, "beside_"))
}
