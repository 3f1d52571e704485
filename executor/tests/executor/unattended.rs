//! A server that is left alone keeps running, and harms no file.

use crate::program::{EXECUTOR, Owned, Program, checkout, command, poll, run};
use std::{
    fs,
    io::{self, BufRead, BufReader, Write},
    net::{Ipv4Addr, UdpSocket},
    os::unix::fs::symlink,
    process::{Command, Stdio},
    thread,
};
use tempfile::TempDir;

/// A server on loopback, started by a shell after `setup`.
fn server_after(setup: &str, arguments: &str) -> Command {
    let mut shell = Command::new("sh");
    let script = format!(r#"{setup} "$0" server --bind 127.0.0.1:0 {arguments} "$@""#);
    shell
        .args(["-c", &script, EXECUTOR])
        .current_dir(checkout());
    shell
}

#[test]
fn a_hangup_stops_a_server_and_is_named() {
    // The tests themselves may run under nohup.
    let server = Program::spawn(&mut server_after("exec env --default-signal=HUP", ""));
    server.address();
    server.signal("HUP");
    server.wait_for("asked to stop by SIGHUP");
    server.succeeds();
}

#[test]
fn under_nohup_a_hangup_is_ignored() {
    let server = Program::spawn(&mut server_after("exec nohup", ""));
    let address = server.address();
    server.signal("HUP");
    let _client = Program::join(&address, "--name Ann");
    server.signal("TERM");
    assert_eq!(server.wait_for("asked to stop by "), "SIGTERM");
    assert_eq!(server.succeeds().names(), ["Ann"]);
}

/// A pipe that takes no more for as long as its reader is kept.
fn full_pipe() -> (io::PipeReader, io::PipeWriter) {
    let (reader, writer) = io::pipe().unwrap();
    let mut filler = writer.try_clone().unwrap();
    thread::spawn(move || while filler.write_all(&[b'\n'; 1024]).is_ok() {});
    (reader, writer)
}

fn ends_well_on_sigterm(mut server: Owned) {
    run(Command::new("sh").args(["-c", &format!("kill {}", server.0.id())]));
    let status = poll(|| server.0.try_wait().unwrap());
    assert_eq!(status.and_then(|status| status.code()), Some(0));
}

#[test]
fn a_full_standard_error_stops_nothing() {
    let (_reader, pipe) = full_pipe();
    let mut server = Owned(
        command("server")
            .stdout(Stdio::piped())
            .stderr(pipe)
            .spawn()
            .unwrap(),
    );
    let mut lines = BufReader::new(server.0.stdout.take().unwrap()).lines();
    let first = lines.next().unwrap().unwrap();
    let address = first.strip_prefix("listening on ").unwrap();
    // The first one's coming and going are logged.
    for _ in 0..2 {
        Program::join(address, "").leave();
    }
    ends_well_on_sigterm(server);
}

#[test]
fn a_full_standard_output_stops_nothing() {
    let (_reader, pipe) = full_pipe();
    let free = UdpSocket::bind((Ipv4Addr::LOCALHOST, 0))
        .unwrap()
        .local_addr()
        .unwrap();
    let mut server = command(&format!("server --bind {free}"));
    let server = Owned(server.stdout(pipe).stderr(Stdio::null()).spawn().unwrap());
    Program::join(&free.to_string(), "").leave();
    ends_well_on_sigterm(server);
}

#[test]
fn a_report_that_does_not_fit_leaves_the_old_one() {
    let folder = TempDir::new().unwrap();
    let report = folder.path().join("report.json");
    fs::write(&report, "old").unwrap();
    // Writes past 512 bytes then fail, as on a full disk.
    let mut server = server_after("trap '' XFSZ; ulimit -f 1; exec", "--seconds 0");
    let mut server = Program::spawn(server.arg("--report").arg(&report));
    assert_eq!(server.exit_code(), Some(1));
    server.wait_for("error: cannot write the report");
    assert_eq!(fs::read_to_string(&report).unwrap(), "old");
    assert_eq!(fs::read_dir(&folder).unwrap().count(), 1);
}

#[test]
fn a_report_goes_through_a_link_or_to_the_standard_output() {
    let folder = TempDir::new().unwrap();
    let [link, file] = ["link", "file"].map(|name| folder.path().join(name));
    symlink(&file, &link).unwrap();
    // First to a file that is not there yet, then over it.
    for game in ["tanks", "board"] {
        let mut server = command(&format!("server --seconds 0 --game {game}"));
        run(server.arg("--report").arg(&link));
        assert!(link.is_symlink() && fs::read_to_string(&file).unwrap().contains(game));
    }
    let output = run(&mut command("server --seconds 0 --report /dev/stdout"));
    assert!(output.contains(r#""role": "server""#), "{output}");
}
