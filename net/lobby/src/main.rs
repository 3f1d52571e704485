//! A room directory and a relay on one port, for any number of games.

mod connections;
mod discovery;
mod front;
mod lobby;
mod metrics;
mod options;
mod ports;
mod relay;
mod state;

use clap::Parser;
use fyrox_naia_io::{lan, metrics::MetricsEndpoint, rooms::LobbyAddress};
use lobby::Lobby;
use options::Options;
use relay::Relay;
use state::State;
use std::{
    io::{self, Write},
    net::SocketAddr,
    process::ExitCode,
    sync::Arc,
    time::{Duration, Instant},
};

/// An `Err` is one line for the operator.
type Outcome<T = ()> = Result<T, String>;

fn main() -> ExitCode {
    let options = Options::parse();
    let runtime = tokio::runtime::Runtime::new().map_err(|error| error.to_string());
    match runtime.and_then(|runtime| runtime.block_on(run(options))) {
        Ok(()) => ExitCode::SUCCESS,
        Err(cause) => {
            log(&format!("error: {cause}"));
            ExitCode::FAILURE
        }
    }
}

/// Unlike `eprintln`, it does not panic when nobody reads.
fn log(line: &str) {
    let _ = writeln!(io::stderr(), "{line}");
}

async fn run(options: Options) -> Outcome {
    let limits = options.limits()?;
    // The usual 1,024 would allow only 500 hosts.
    let files = rlimit::increase_nofile_limit(u64::MAX).unwrap_or(u64::MAX);
    if files < limits.connections.into() {
        log(&format!(
            "warning: the system allows only {files} open files, fewer than the limit `connections`"
        ));
    }
    let mut state = State::open(&options.state)?;
    let (tcp, udp, bound) = ports::bind(options.bind, state.port())?;
    if options.bind.port() == 0 {
        state.remember_port(bound.port())?;
    }
    let link = link(&options, &state, bound)?;
    let lobby = Arc::new(Lobby::new(state.key(), limits));
    if state.has_run_before() {
        lobby.directory().expect_rooms(lobby.now());
    }
    let relay = Arc::new(Relay::new(&lobby));
    let page = metrics::page(lobby.clone(), relay.metrics());
    let metrics = options.metrics.map(|at| MetricsEndpoint::bind(at, page));
    let metrics = metrics.transpose().map_err(|error| error.to_string())?;
    let stop = stop_request().map_err(|error| format!("cannot handle signals: {error}"))?;
    tokio::spawn(keep_tidy(lobby.clone(), relay.clone()));
    discovery::start(udp, state.key(), lobby.clone())?;
    front::start(tcp, state.key(), lobby, relay)?;

    let mut lines = format!("lobby {link}\nlistening on {bound}\n");
    if let Some(metrics) = &metrics {
        lines += &format!("metrics on {}\n", metrics.local_addr());
    }
    let _ = io::stdout().write_all(lines.as_bytes());
    stop.await;
    Ok(())
}

async fn keep_tidy(lobby: Arc<Lobby>, relay: Arc<Relay>) {
    let relayed = &relay.metrics().bytes_recv;
    loop {
        let (before, since) = (relayed.get(), Instant::now());
        tokio::time::sleep(Duration::from_secs(1)).await;
        let rate = (relayed.get() - before) as f64 / since.elapsed().as_secs_f64();
        lobby.sweep(rate as u64, &relay.members());
    }
}

fn link(options: &Options, state: &State, bound: SocketAddr) -> Outcome<LobbyAddress> {
    let fingerprint = state.key().fingerprint();
    let place = match &options.address {
        Some(address) => options::with_port(address, bound.port()),
        None if bound.ip().is_unspecified() => {
            let guess = lan::reachable_at(bound).first().copied();
            let guess = guess.ok_or(
                "this machine has no address that others could reach; give one with --address",
            )?;
            let ip = guess.ip();
            log(&format!(
                "warning: the link names {ip}; if players reach this machine at another address, give that with --address"
            ));
            guess.to_string()
        }
        None => bound.to_string(),
    };
    let link = format!("{fingerprint}@{place}")
        .parse::<LobbyAddress>()
        .ok();
    link.filter(|link| !link.ip().is_some_and(|ip| ip.is_unspecified()))
        .ok_or_else(|| format!("--address {place:?} is no host name or IP address to connect to"))
}

/// In a container this is process 1, which no signal ends by default.
#[cfg(unix)]
fn stop_request() -> io::Result<impl Future<Output = ()>> {
    use tokio::signal::unix::{SignalKind, signal};
    let mut terminate = signal(SignalKind::terminate())?;
    let mut interrupt = signal(SignalKind::interrupt())?;
    Ok(async move {
        tokio::select! {
            _ = terminate.recv() => {}
            _ = interrupt.recv() => {}
        }
    })
}

#[cfg(not(unix))]
fn stop_request() -> io::Result<impl Future<Output = ()>> {
    Ok(async { _ = tokio::signal::ctrl_c().await })
}
