//! What 2,000 connected hosts cost a lobby. Each is a whole member, with its three connections.

use crate::{
    LOBBY,
    members::{Host, member, until},
    namespace::figure,
    process::Lobby,
};
use std::{
    env,
    io::{self, BufRead, BufReader, Read},
    process::{self, Command, ExitCode, Stdio},
    thread,
    time::Duration,
};

const CROWD_OF: &str = "FYROX_NAIA_TEST_CROWD_OF";
/// In processes of their own, since each host has several files open.
const CROWDS: usize = 8;
const HOSTS_IN_CROWD: usize = 250;
/// Longer than iroh's round of probing its relay.
const IDLE: Duration = Duration::from_secs(30);

pub(crate) fn is_crowd() -> bool {
    env::var_os(CROWD_OF).is_some()
}

/// Hosts rooms until its standard input closes.
pub(crate) fn be_a_crowd() -> ExitCode {
    rlimit::increase_nofile_limit(u64::MAX).unwrap();
    let link = env::var(CROWD_OF).unwrap();
    let _hosts = Vec::from_iter((0..HOSTS_IN_CROWD).map(|_| {
        let host = Host::start(member(&link));
        host.code();
        host
    }));
    println!("ready");
    let _ = io::stdin().read_to_end(&mut Vec::new());
    // Each would take its leave in turn.
    process::exit(0)
}

pub(crate) fn two_thousand_hosts() {
    let lobby = Lobby::start(LOBBY, "");
    let crowds = [0; CROWDS].map(|_| {
        let mut command = Command::new(env::current_exe().unwrap());
        command.env(CROWD_OF, &lobby.link).stdin(Stdio::piped());
        let mut crowd = command.stdout(Stdio::piped()).spawn().unwrap();
        let line = BufReader::new(crowd.stdout.take().unwrap()).lines().next();
        assert_eq!(line.unwrap().unwrap(), "ready");
        crowd
    });
    let hosts = (CROWDS * HOSTS_IN_CROWD) as u64;
    let before = lobby.cpu_seconds();
    thread::sleep(IDLE);
    let share = (lobby.cpu_seconds() - before) / IDLE.as_secs_f64();
    until(|| (lobby.metric("rooms") == hosts).then_some(()));
    let connections = lobby.metric("connections");
    assert!(connections >= 2 * hosts, "{connections}");
    figure("lobby_connections_2000_hosts", connections as f64, "count");
    figure("lobby_mb_2000_hosts", lobby.peak_megabytes(), "MB");
    figure("lobby_core_percent_2000_hosts", 100.0 * share, "%");
    crowds.into_iter().for_each(|mut crowd| _ = crowd.wait());
}
