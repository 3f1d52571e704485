//! Programs with a menu, flags or an executor of their own, in real windows.
//!
//! Each owns its process and command line, which the standard harness wants too. So this binary has
//! a harness of its own, and is the program when a test starts it again.

#[allow(dead_code, reason = "the executor's tests use the rest")]
#[path = "../executor/display.rs"]
mod display;
#[allow(dead_code, reason = "the executor's tests use the rest")]
#[path = "../executor/program.rs"]
mod program;
mod programs;
#[allow(dead_code, reason = "the executor's tests use the rest")]
#[path = "../executor/view.rs"]
mod view;

use display::X11;
use libtest_mimic::{Arguments, Trial};
use program::{Program, command_of, play_for, poll};
use std::{
    env, fs,
    process::{Command, ExitCode},
};
use tempfile::TempDir;

const PROGRAM: &str = "FYROX_NAIA_TEST_PROGRAM";
/// One network: a cable with nobody at its far end.
const NETWORK: &str = "ip link set lo up && ip link add lan type veth peer name far &&
    ip address add 10.0.1.1/24 dev lan && ip link set far up && ip link set lan up";

macro_rules! trial {
    ($test:ident) => {
        Trial::test(stringify!($test), || {
            $test();
            Ok(())
        })
    };
}

fn main() -> ExitCode {
    if let Ok(name) = env::var(PROGRAM) {
        return programs::run(&name);
    }
    if cfg!(not(target_os = "linux")) {
        println!("skipped: these tests need Xvfb");
        return ExitCode::SUCCESS;
    }
    let has_namespaces = in_namespace("true")
        .output()
        .is_ok_and(|run| run.status.success());
    let trials = vec![
        trial!(its_own_menu_has_flags_events_and_escape),
        trial!(its_own_flags_are_explained_and_checked),
        trial!(ending_the_loop_shuts_a_server_down),
        trial!(the_stock_menu_leaves_escape_to_it),
        trial!(a_gamepad_works_the_stock_menu),
        trial!(a_rebound_key_is_remembered_and_can_be_reset),
        trial!(its_own_executor_has_the_overlay_and_ticks_while_hidden),
        trial!(its_own_executor_is_listed_and_lists)
            .with_kind("needs network namespaces")
            .with_ignored_flag(!has_namespaces),
    ];
    libtest_mimic::run(&Arguments::from_args(), trials).exit_code()
}

fn own(name: &str, arguments: &str) -> Command {
    let mut command = command_of(env::current_exe().unwrap(), arguments);
    command.env(PROGRAM, name);
    command
}

fn in_window(display: &X11, name: &str, arguments: &str) -> Program {
    let arguments = format!(
        "{} --title Own --timeout 60 {arguments}",
        display::SMALL_WINDOW
    );
    let program = Program::spawn(display.shows(&mut own(name, &arguments)));
    display.focus("Own");
    program
}

fn in_namespace(script: &str) -> Command {
    let mut command = Command::new("unshare");
    command.args(["--map-root-user", "--net", "sh", "-c"]);
    command.arg(format!("{NETWORK} && {script}"));
    command
}

fn its_own_menu_has_flags_events_and_escape() {
    let host =
        Program::start("host --headless --name Hal --game bumpers --no-migration --timeout 60");
    let (address, display) = (host.address(), X11::open());
    let player = in_window(&display, "own menu", &format!("--friend {address}"));
    player.wait_for("in the menu");
    // The stock menu would host.
    display.xdotool("key Return j");
    player.wait_for("heard Playing");
    let ann = Program::join(&address, "--name Ann");
    player.wait_for("heard that Ann joined");
    ann.leave();
    player.wait_for("heard that Ann left");
    display.xdotool("key Escape");
    player.wait_for("heard Ended(Left)");

    let output = player.output();
    let expected = [
        &format!("heard Connecting {{ address: \"{address}\" }}"),
        "heard Loading { level: \"bumpers\", progress: 0.0 }",
        "heard Loading { level: \"bumpers\", progress: 1.0 }",
        "heard Playing { level: \"bumpers\" }",
    ];
    let places = expected.map(|line| output.find(line));
    assert!(places[0].is_some() && places.is_sorted(), "{output}");
    assert!(!output.contains("listening on"), "{output}");
}

fn its_own_flags_are_explained_and_checked() {
    let help = program::run(&mut own("own menu", "--help"));
    for text in [
        "--friend <FRIEND>",
        "Whom J joins",
        "--volume",
        "Runs the game as a server",
    ] {
        assert!(help.contains(text), "no {text:?} in {help}");
    }
    Program::spawn(&mut own("own menu", "server --friend nobody")).fails(&["--friend", "nobody"]);
}

fn ending_the_loop_shuts_a_server_down() {
    let output = program::run(&mut own("quitter", "host --headless"));
    assert!(output.contains("the match has ended"), "{output}");
}

fn the_stock_menu_leaves_escape_to_it() {
    let display = X11::open();
    let mut player = in_window(&display, "stock menu", "host").playing();
    // In the menu, these would end the match.
    display.xdotool("key Escape Down Down Down Return");
    let address = player.address();
    let guest = Program::spawn(&mut own(
        "stock menu",
        &format!("client {address} --headless"),
    ));
    assert_eq!(guest.playing().leave().names().len(), 2);
    display.xdotool("key F10 Down Down Down Return");
    assert_eq!(player.exit_code(), Some(0), "{}", player.output());
}

fn a_gamepad_works_the_stock_menu() {
    let display = X11::open();
    let mut player = in_window(&display, "stock menu", "host").playing();
    // Start, down to Leave, and South.
    display.xdotool("key F5 F6 F6 F6 F7");
    assert_eq!(player.exit_code(), Some(0), "{}", player.output());
}

fn a_rebound_key_is_remembered_and_can_be_reset() {
    let (display, folder) = (X11::open(), TempDir::new().unwrap());
    let file = folder.path().join("player.toml");
    let flags = format!("host --preferences {}", file.display());
    let saved = || fs::read_to_string(&file).unwrap_or_default();
    let player = in_window(&display, "stock menu", &flags).playing();
    player.wait_for("honk is [Key(KeyH), Pad(North)]");
    // From Done, the first slot is the next stop.
    display.xdotool("key F10 Down Down Return Tab Return");
    let rebound = poll(|| {
        display.xdotool("key k");
        saved()
            .contains("honk = [\"K\", \"PadNorth\"]")
            .then_some(())
    });
    assert!(rebound.is_some(), "{}", saved());
    player.wait_for("honk is [Key(KeyK), Pad(North)]");
    player.leave();

    let player = in_window(&display, "stock menu", &flags).playing();
    player.wait_for("honk is [Key(KeyK), Pad(North)]");
    display.xdotool("key F10 Down Down Return");
    let before = if programs::with_horn().bindings().iter().count() <= 9 {
        "Left"
    } else {
        "Left Left"
    };
    display.xdotool(&format!("key {before} Return"));
    player.wait_for("honk is [Key(KeyH), Pad(North)]");
    assert!(!saved().contains("honk"), "{}", saved());
}

fn its_own_executor_has_the_overlay_and_ticks_while_hidden() {
    let display = X11::open();
    let host = in_window(&display, "own executor", "");
    let address = host.wait_for("hosting on ");
    host.wait_for("heard Playing");
    host.wait_for("the overlay is closed");
    display.xdotool("key F3");
    host.wait_for("the overlay has opened");

    display.xdotool(&format!("windowminimize --sync {}", display.focus("Own")));
    let client = Program::join(&address, "--name Ann --timeout 8 --rejoin 0 --no-migration");
    play_for(12);
    assert_eq!(client.leave().names(), ["Ann", "Hal"]);
    host.wait_for("heard that Ann left");
}

fn its_own_executor_is_listed_and_lists() {
    let mut command = in_namespace("exec \"$0\"");
    command
        .arg(env::current_exe().unwrap())
        .current_dir(program::checkout());
    let host = Program::spawn(command.env(PROGRAM, "own executor on a network"));
    let address = host.wait_for("hosting on ");
    host.wait_for(&format!("found Hal playing bumpers at {address}"));
}
