//! Discovery, in a network namespace of the test's own, so that nothing reaches a real network.

use crate::rig::{SECOND, STEP};
use fyrox_naia_io::lan::{Announcer, Browser, LanGame};
use libtest_mimic::Trial;
use socket2::{Domain, Socket, Type};
use std::{
    env,
    net::{Ipv4Addr, SocketAddr, UdpSocket},
    process::Command,
    thread,
    time::Instant,
};

const INSIDE: &str = "FYROX_NAIA_TEST_NAMESPACE";
/// Two networks, each a cable with nobody at its far end. The second has two addresses.
const NETWORKS: &str = "ip link set lo up && for n in 1 2; do
    ip link add lan$n type veth peer name far$n && ip address add 10.0.$n.1/24 dev lan$n &&
    ip link set far$n up && ip link set lan$n up || exit 1; done &&
    ip address add 10.0.2.2/24 dev lan2";

pub(crate) fn trials() -> Vec<Trial> {
    let tests: [(&str, fn()); 3] = [
        ("games_appear_change_and_go", games_appear_change_and_go),
        ("another_game_is_not_listed", another_game_is_not_listed),
        (
            "a_server_is_announced_only_where_it_listens",
            a_server_is_announced_only_where_it_listens,
        ),
    ];
    let is_inside = env::var_os(INSIDE).is_some();
    let can_run = is_inside
        || in_namespace("true")
            .output()
            .is_ok_and(|run| run.status.success());
    let trial = |(name, test): (&'static str, fn())| {
        let trial = Trial::test(name, move || {
            if is_inside {
                test()
            } else {
                run_again_inside(name)
            }
            Ok(())
        });
        trial
            .with_kind("needs network namespaces")
            .with_ignored_flag(!can_run)
    };
    tests.map(trial).into()
}

fn in_namespace(script: &str) -> Command {
    let mut command = Command::new("unshare");
    command.args(["--map-root-user", "--net", "sh", "-c"]);
    command.arg(format!("{NETWORKS} && {script}"));
    command
}

fn run_again_inside(test: &str) {
    let output = in_namespace(&format!("exec \"$0\" --exact {test}"))
        .arg(env::current_exe().unwrap())
        .env(INSIDE, "1")
        .output()
        .unwrap();
    let text = String::from_utf8_lossy(&[output.stdout, output.stderr].concat()).into_owned();
    assert!(text.contains(" 1 passed"), "{text}");
}

#[track_caller]
fn games_when(browser: &mut Browser, done: impl Fn(&[LanGame]) -> bool) -> Vec<LanGame> {
    let deadline = Instant::now() + SECOND * 30;
    loop {
        let games = browser.games();
        if done(&games) {
            return games;
        }
        assert!(Instant::now() < deadline, "{games:?}");
        thread::sleep(STEP);
    }
}

fn announce(bound: &str, name: &str) -> Announcer {
    Announcer::start(bound.parse().unwrap(), name, "Ours", "tanks").unwrap()
}

fn games_appear_change_and_go() {
    let _private = announce("127.0.0.1:1", "Private");
    let mut first = announce("10.0.2.2:2", "Ann's\ngame");
    let mut browser = Browser::start("Ours").unwrap();
    games_when(&mut browser, |games| games.len() == 1);
    let _second = announce("0.0.0.0:3", &"é".repeat(300));
    let games = games_when(&mut browser, |games| games.len() == 2);
    assert_eq!(
        (&*games[0].name, &*games[0].level, games[0].players),
        ("Ann's game", "tanks", 0)
    );
    assert_eq!(games[0].address.to_string(), "10.0.2.2:2");
    assert_eq!(games[1].name, "é".repeat(100));
    assert!(["10.0.1.1:3", "10.0.2.1:3"].contains(&&*games[1].address.to_string()));
    for players in [5, 0, 5] {
        first.set_players(players);
        games_when(&mut browser, |games| games[0].players == players);
    }
    drop(first);
    games_when(&mut browser, |games| {
        games.len() == 1 && games[0].address.port() == 3
    });
}

fn another_game_is_not_listed() {
    let bound = "10.0.1.1:1".parse().unwrap();
    let _theirs = Announcer::start(bound, "Bob's", "Theirs", "tanks").unwrap();
    let mut browsers = ["Ours", "Theirs"].map(|game| Browser::start(game).unwrap());
    games_when(&mut browsers[1], |games| !games.is_empty());
    let _ours = announce("10.0.1.1:2", "Ann's");
    let games = games_when(&mut browsers[0], |games| {
        games.iter().any(|game| game.name == "Ann's")
    });
    assert_eq!(games.len(), 1, "{games:?}");
}

/// Hears the mDNS packets of one interface.
fn eavesdrop(interface: [u8; 4]) -> UdpSocket {
    let socket = Socket::new(Domain::IPV4, Type::DGRAM, None).unwrap();
    socket.set_reuse_address(true).unwrap();
    socket.set_multicast_all_v4(false).unwrap();
    socket
        .bind(&SocketAddr::from(([0; 4], 5353)).into())
        .unwrap();
    socket
        .join_multicast_v4(&Ipv4Addr::new(224, 0, 0, 251), &interface.into())
        .unwrap();
    socket.set_read_timeout(Some(SECOND * 30)).unwrap();
    socket.into()
}

fn a_server_is_announced_only_where_it_listens() {
    let (own, other) = (eavesdrop([10, 0, 1, 1]), eavesdrop([10, 0, 2, 1]));
    let _announcers = [
        announce("127.0.0.1:1", "Private"),
        announce("10.0.1.1:2", "Local"),
    ];
    let mut browser = Browser::start("Ours").unwrap();
    games_when(&mut browser, |games| !games.is_empty());
    let heard = |socket: UdpSocket| {
        socket.set_nonblocking(true).unwrap();
        let (mut packet, mut all) = ([0; 9000], String::new());
        while let Ok(length) = socket.recv(&mut packet) {
            all += &String::from_utf8_lossy(&packet[..length]);
        }
        ["name=Local", "name=Private"].map(|name| all.contains(name))
    };
    assert_eq!([heard(own), heard(other)], [[true, false], [false, false]]);
}
