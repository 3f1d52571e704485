//! Invite codes and quick match, with real processes behind routers made of network namespaces.

mod api;
#[allow(dead_code, reason = "the executor's tests use the rest")]
#[path = "../executor/display.rs"]
mod display;
mod internet;
mod joining;
#[allow(dead_code, reason = "the lobby's tests use the rest")]
#[path = "../../../net/lobby/tests/lobby/process.rs"]
mod lobby;
mod menu;
#[path = "../../../net/lobby/tests/lobby/namespace.rs"]
mod namespace;
#[allow(dead_code, reason = "the executor's tests use the rest")]
#[path = "../executor/program.rs"]
mod program;
mod routers;
#[allow(dead_code, reason = "the executor's tests use the rest")]
#[path = "../executor/view.rs"]
mod view;

use libtest_mimic::Arguments;
use namespace::named;
use std::process::ExitCode;

fn main() -> ExitCode {
    let tests = named![
        routers::ordinary,
        routers::symmetric,
        routers::udp_blocked,
        routers::direct_match_outlives_its_lobby_and_then_its_host,
        routers::guest_rejoins_after_its_router_was_down,
        routers::passwords_and_bans_go_by_a_relayed_guests_address,
        joining::each_refusal_has_a_reason,
        joining::guests_by_address_and_by_code_share_a_match_and_its_migration,
        joining::twenty_quick_matches_fill_five_rooms_of_four,
        api::game_carries_its_link_and_decides_about_its_room,
        menu::hosts_copies_lists_and_joins,
    ];
    let mut trials = namespace::trials(internet::NEEDS, &tests);
    trials.extend(namespace::benchmarks(&named![
        routers::relayed_matches_per_core
    ]));
    let mut arguments = Arguments::from_args();
    // Each runs several programs.
    arguments.test_threads.get_or_insert(1);
    libtest_mimic::run(&arguments, trials).exit_code()
}
