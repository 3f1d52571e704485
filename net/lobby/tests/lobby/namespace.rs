//! Runs each test again in a network namespace of its own, so that nothing reaches a real network.

use libtest_mimic::Trial;
use std::{env, process::Command};

const INSIDE: &str = "FYROX_NAIA_TEST_NAMESPACE";

/// Each function as its name and itself.
macro_rules! named {
    ($($test:path),* $(,)?) => {
        [$((stringify!($test), $test as fn())),*]
    };
}
pub(crate) use named;

fn in_namespace(script: &str) -> Command {
    let mut command = Command::new("unshare");
    command.args(["--map-root-user", "--net", "sh", "-c"]);
    command.arg(format!("ip link set lo up && {script}"));
    command
}

/// Tests that are reported as ignored where `needs`, a shell command, fails in a new namespace.
pub(crate) fn trials(needs: &str, tests: &[(&'static str, fn())]) -> Vec<Trial> {
    let is_inside = env::var_os(INSIDE).is_some();
    let can_run = is_inside || (in_namespace(needs).output()).is_ok_and(|run| run.status.success());
    let trial = |&(name, test): &(&'static str, fn())| {
        let trial = Trial::test(name, move || {
            match is_inside {
                true => test(),
                false => run_again_inside(name),
            }
            Ok(())
        });
        let trial = trial.with_kind("needs network namespaces");
        trial.with_ignored_flag(!can_run)
    };
    tests.iter().map(trial).collect()
}

/// These run only with `--ignored`.
pub(crate) fn benchmarks(tests: &[(&'static str, fn())]) -> impl Iterator<Item = Trial> {
    let trials = trials("true", tests).into_iter();
    trials.map(|trial| trial.with_kind("benchmark").with_ignored_flag(true))
}

/// Prints a measurement as `./dev bench` does.
pub(crate) fn figure(name: &str, value: f64, unit: &str) {
    println!("\n{{\"name\": \"{name}\", \"value\": {value:.2}, \"unit\": \"{unit}\"}}");
}

fn run_again_inside(test: &str) {
    let output = in_namespace(&format!("exec \"$0\" --include-ignored --exact {test}"))
        .arg(env::current_exe().unwrap())
        .env(INSIDE, "1")
        .output()
        .unwrap();
    let text = String::from_utf8_lossy(&[output.stdout, output.stderr].concat()).into_owned();
    assert!(text.contains(" 1 passed"), "{text}");
    let figures = text.lines().filter(|line| line.starts_with("{\"name\""));
    figures.for_each(|line| println!("\n{line}"));
}
