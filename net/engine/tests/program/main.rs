//! A whole program on a small project with slips in its files and its code.
//!
//! `Launcher` owns the process and its command line, which the standard harness wants too. So this
//! binary has a harness of its own, and is the game when a test starts it again.

mod files;
mod games;
mod project;
#[allow(dead_code, reason = "only its game is used")]
#[path = "../released/game.rs"]
mod released;
mod slips;
mod updates;

use libtest_mimic::{Arguments, Trial};
use std::{env, process::ExitCode};

macro_rules! trials {
    ($($test:path,)*) => {
        vec![$(Trial::test(stringify!($test), || {
            $test();
            Ok(())
        })),*]
    };
}

fn main() -> ExitCode {
    if let Ok(name) = env::var(project::GAME_VARIABLE) {
        return games::launcher(&name).run();
    }
    let trials = trials![
        files::text_is_read_however_it_was_saved,
        files::a_missing_meta_file_is_not_written,
        files::a_damaged_meta_file_is_kept_and_named,
        files::a_file_that_was_copied_with_its_meta_file_is_named,
        files::a_merge_conflict_in_a_scene_is_named,
        files::nodes_in_a_circle_are_refused,
        files::endless_nesting_is_refused,
        files::a_long_chain_of_nodes_plays_or_is_refused,
        files::a_child_that_does_not_exist_is_refused,
        files::prefabs_that_name_each_other_are_refused,
        files::a_child_of_two_nodes_is_refused,
        files::a_loaders_panic_names_the_file,
        slips::a_scripts_panic_is_not_blamed_on_a_file,
        slips::tags_that_send_nothing_are_warnings,
        slips::a_levels_slips_are_warnings,
        slips::a_copied_uuid_names_both_scripts,
        slips::a_levels_path_is_spelt_in_any_way,
        slips::a_networked_root_is_blamed_itself,
        slips::a_disabled_manager_is_a_mistake,
        slips::bodies_and_spawn_points,
        updates::a_server_updates_whatever_needs_it,
    ];
    libtest_mimic::run(&Arguments::from_args(), trials).exit_code()
}
