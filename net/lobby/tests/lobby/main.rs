//! The lobby as a real process, with members that have no engine.

mod capacity;
mod members;
mod namespace;
mod operating;
mod process;
mod rooms;

use libtest_mimic::Arguments;
use namespace::named;
use std::process::ExitCode;

const LOBBY: &str = env!("CARGO_BIN_EXE_fyrox-naia-lobby");

fn main() -> ExitCode {
    let tests = named![
        operating::link_is_the_same_after_a_restart,
        operating::mistakes_are_one_clear_line,
        operating::link_names_the_public_address,
        operating::connections_are_limited_and_silent_ones_ended,
        rooms::guest_reaches_its_host_with_whole_datagrams,
        rooms::key_alone_lets_nobody_in,
        rooms::rooms_come_back_after_a_restart,
        rooms::lobby_that_is_dead_or_an_impostor_is_unreachable,
        rooms::several_lobbies_serve_one_game,
        rooms::relayed_bytes_are_limited,
    ];
    let mut trials = namespace::trials("nft add table ip probe", &tests);
    trials.extend(namespace::benchmarks(&named![capacity::two_thousand_hosts]));
    libtest_mimic::run(&Arguments::from_args(), trials).exit_code()
}
