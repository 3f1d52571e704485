//! A small internet in the test's own namespace: a lobby, and homes that each have a router.
//!
//! Home `n` is 192.168.`n`.2, and its router is 203.0.113.(10 + `n`) to the outside.

use crate::{
    lobby::Lobby,
    program::{EXECUTOR, Owned, Program, checkout, poll, run},
};
use std::{
    cell::Cell,
    fs,
    path::Path,
    process::{Command, Stdio},
};

/// Succeeds where such an internet can be made.
pub(crate) const NEEDS: &str = "ip link add probe type bridge &&
    nft 'table ip probe { chain out { type nat hook postrouting priority 100; masquerade; }; }'";

#[derive(Clone, Copy, PartialEq)]
pub(crate) enum Router {
    /// Keeps a socket's port for every destination, and drops what was not asked for.
    Ordinary,
    /// Picks a new port for each destination.
    Symmetric,
    UdpBlocked,
}

pub(crate) fn start_lobby(arguments: &str) -> Lobby {
    let program = Path::new(EXECUTOR).with_file_name("fyrox-naia-lobby");
    Lobby::start(program, arguments)
}

struct Namespace(Owned);

impl Namespace {
    fn new() -> Self {
        let mut holder = Command::new("unshare");
        let holder = Owned(
            holder
                .args(["--net", "cat"])
                .stdin(Stdio::piped())
                .spawn()
                .unwrap(),
        );
        let of = |process: &str| fs::read_link(format!("/proc/{process}/ns/net")).unwrap();
        poll(|| (of(&holder.0.id().to_string()) != of("self")).then_some(())).unwrap();
        Self(holder)
    }

    fn id(&self) -> u32 {
        self.0.0.id()
    }

    fn command(&self, program: &str) -> Command {
        let mut command = Command::new("nsenter");
        command.args(["--net", "--target", &self.id().to_string(), program]);
        command
    }

    fn shell(&self, script: &str) -> String {
        run(self.command("bash").args(["-ec", script]))
    }
}

pub(crate) struct Internet {
    pub(crate) lobby: Lobby,
    homes: Cell<u8>,
}

pub(crate) struct Home {
    computer: Namespace,
    router: Namespace,
    link: String,
    pub(crate) public_address: String,
}

impl Internet {
    pub(crate) fn new() -> Self {
        let script = "ip link add internet type bridge
            ip address add 203.0.113.1/24 dev internet; ip link set internet up";
        run(Command::new("sh").args(["-ec", script]));
        Self {
            lobby: start_lobby("--bind 203.0.113.1:0"),
            homes: Cell::new(0),
        }
    }

    pub(crate) fn home(&self, kind: Router) -> Home {
        let n = self.homes.replace(self.homes.get() + 1);
        let (computer, router) = (Namespace::new(), Namespace::new());
        let public_address = format!("203.0.113.{}", 10 + n);
        let cable = format!(
            "ip link add home{n} type veth peer name wan netns {}
            ip link set home{n} master internet up",
            router.id()
        );
        run(Command::new("sh").args(["-ec", &cable]));
        let ports = if kind == Router::Symmetric {
            "fully-random"
        } else {
            ""
        };
        let udp = if kind == Router::UdpBlocked {
            "meta l4proto udp drop;"
        } else {
            ""
        };
        router.shell(&format!(
            "ip link add lan type veth peer name eth netns {}
            ip address add {public_address}/24 dev wan; ip link set wan up
            ip address add 192.168.{n}.1/24 dev lan; ip link set lan up
            echo 1 > /proc/sys/net/ipv4/ip_forward
            nft 'table ip router {{
                chain out {{ type nat hook postrouting priority 100; oifname wan masquerade {ports}; }}
                chain in {{ type filter hook input priority 0; iifname wan drop; }}
                chain through {{ type filter hook forward priority 0; {udp} }}
            }}'",
            computer.id()
        ));
        // Members probe each other's addresses, private ones too.
        let known = "127.0.0.0/8, 203.0.113.1, 203.0.113.10-203.0.113.19, 192.168.0.2, 192.168.1.2, 192.168.2.2, 192.168.3.2";
        computer.shell(&format!(
            "ip link set lo up; ip address add 192.168.{n}.2/24 dev eth; ip link set eth up
            ip route add default via 192.168.{n}.1
            nft 'table inet watch {{
                counter strays {{ }}
                chain out {{ type filter hook output priority 0;
                    ip daddr {{ {known} }} accept; meta l4proto {{ tcp, udp }} counter name strays; }}
            }}'"
        ));
        Home {
            computer,
            router,
            link: self.lobby.link.clone(),
            public_address,
        }
    }
}

impl Home {
    /// An executor with no window, which knows the lobby.
    pub(crate) fn start(&self, arguments: &str) -> Program {
        let mut command = self.computer.command(EXECUTOR);
        command.args(["--bind", "127.0.0.1:0", "--headless", "--lobby", &self.link]);
        Program::spawn(
            command
                .args(arguments.split_whitespace())
                .current_dir(checkout()),
        )
    }

    pub(crate) fn set_router_on(&self, on: bool) {
        let script = format!("echo {} > /proc/sys/net/ipv4/ip_forward", u8::from(on));
        self.router.shell(&script);
    }

    /// Fails if a packet has gone to anyone but the lobby and the other homes.
    pub(crate) fn assert_no_strays(&self) {
        let counter = || self.computer.shell("nft list counter inet watch strays");
        assert!(counter().contains("packets 0 "), "{}", counter());
        // The count is worth nothing unless it would see one. The router has no way onward.
        self.computer.shell("echo > /dev/udp/198.51.100.1/9");
        assert!(counter().contains("packets 1 "), "{}", counter());
    }
}
