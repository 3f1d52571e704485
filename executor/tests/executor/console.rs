//! A server's standard input.

use crate::program::{EXECUTOR, Owned, Program, checkout, command, poll, run};
use std::{
    fs::{self, File},
    io::Write,
    path::Path,
    process::{Command, Stdio},
};
use tempfile::TempDir;

#[test]
fn commands_are_run_and_answered() {
    let mut server = Program::start("server");
    // Before the level has loaded, and as a Windows editor saves it.
    server.type_in(b"\xef\xbb\xbfplayers\r\n\r\nhelp\r\n");
    server.wait_for("no players");
    server.wait_for("kick ID [REASON]: removes a player");
    let address = server.address();
    let ann = Program::join(&address, "--name Ann");
    server.type_in(b"players\nlevel board\n");
    server.wait_for("player 1 \"Ann\" from 127.0.0.1:");
    ann.wait_for("playing again in board");
    server.type_in("ban 1 zu laut für uns\n".as_bytes());
    ann.wait_for("removed from the game: banned: zu laut für uns");
    Program::start(&format!("client {address} --headless")).fails(&["banned: zu laut"]);
    server.type_in(b"unban 127.0.0.1\n");
    server.wait_for("127.0.0.1 may join again");
    Program::join(&address, "").leave();
    assert!(!server.output().contains("console:"), "{}", server.output());
    server.leave();
}

#[test]
fn bad_lines_are_named_and_no_part_of_them_is_run() {
    let mut server = Program::start("server");
    server.type_in(b"level board\xff\n\x1b[2Jhello\n");
    server.type_in(format!("{}level board\n", " ".repeat(2 * 4097)).as_bytes());
    server.type_in(b"level\n");
    server.wait_for("console: the line is not UTF-8");
    server.wait_for("console: there is no command `[2Jhello`");
    server.wait_for("console: a line is at most 4096 bytes");
    server.wait_for("the levels are");
    assert!(!server.output().contains("changing to"));
    server.leave();
}

/// What follows `text` in a log, once it is there.
fn logged(log: &Path, text: &str) -> String {
    let read = || fs::read_to_string(log).unwrap_or_default();
    let found = poll(|| Some(read().split_once(text)?.1.split_once('\n')?.0.to_owned()));
    found.unwrap_or_else(|| panic!("no {text:?} in:\n{}", read()))
}

/// How many reads the console's thread has asked the system for.
fn console_reads(server: &Owned) -> u64 {
    let threads = fs::read_dir(format!("/proc/{}/task", server.0.id())).unwrap();
    let is_console =
        |thread: &Path| fs::read_to_string(thread.join("comm")).is_ok_and(|it| it == "console\n");
    let mut threads = threads.map(|thread| thread.unwrap().path());
    let console = threads.find(|thread| is_console(thread)).unwrap();
    logged(&console.join("io"), "syscr: ").parse().unwrap()
}

#[test]
fn empty_endless_or_unreadable_input_neither_stops_nor_spins() {
    for input in ["/dev/null", "/dev/zero", "/"] {
        let folder = TempDir::new().unwrap();
        let log = folder.path().join("log");
        let mut server = command("server");
        server
            .stdin(File::open(input).unwrap())
            .stderr(Stdio::null());
        let server = Owned(server.stdout(File::create(&log).unwrap()).spawn().unwrap());
        let address = logged(&log, "listening on ");
        let began = std::time::Instant::now();
        Program::join(&address, "--seconds 1").succeeds();
        // A loop with no pause reads hundreds of thousands of times a second.
        let most = 1000 + began.elapsed().as_millis() as u64;
        assert!(console_reads(&server) < most, "{input}");
    }
}

#[test]
fn named_pipe_takes_one_writer_after_another() {
    let folder = TempDir::new().unwrap();
    let [pipe, log] = ["pipe", "log"].map(|name| folder.path().join(name));
    run(Command::new("mkfifo").arg(&pipe));
    let script = r#"exec "$0" server --bind 127.0.0.1:0 <"$1" >"$2" 2>&1"#;
    let mut shell = Command::new("sh");
    shell.args(["-c", script, EXECUTOR]).args([&pipe, &log]);
    let _server = Owned(shell.current_dir(checkout()).spawn().unwrap());
    // The first has no line ending.
    for (line, reply) in [("players", "no players"), ("ban\n", "no bans")] {
        fs::write(&pipe, line).unwrap();
        logged(&log, reply);
    }
}

#[test]
fn background_job_plays_on_and_has_its_console_in_the_foreground() {
    let folder = TempDir::new().unwrap();
    let log = folder.path().join("log");
    // `script` gives the shell a terminal, and hangs the job up when it is killed.
    let job =
        r#"set -m; "$SERVER" server --bind 127.0.0.1:0 --seconds 300 >"$LOG" 2>&1 & read _; fg"#;
    let mut terminal = Command::new("script");
    terminal
        .args(["-qc", job, "/dev/null"])
        .current_dir(checkout());
    terminal
        .env("SHELL", "/bin/bash")
        .env("SERVER", EXECUTOR)
        .env("LOG", &log);
    let mut terminal = Owned(
        terminal
            .stdin(Stdio::piped())
            .stdout(Stdio::null())
            .spawn()
            .unwrap(),
    );
    let _ann = Program::join(&logged(&log, "listening on "), "--name Ann");
    let mut keys = terminal.0.stdin.take().unwrap();
    // Ctrl-D does not close the console for good.
    keys.write_all(b"\n\x04players\n").unwrap();
    logged(&log, "player 1 \"Ann\" from");
    keys.write_all(b"\x03").unwrap();
    assert!(poll(|| terminal.0.try_wait().unwrap()).is_some());
}
