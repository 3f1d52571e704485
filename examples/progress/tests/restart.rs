//! The example as real processes, on loopback.
#![cfg(target_os = "linux")]

use std::{
    collections::BTreeMap,
    fs,
    io::{self, BufRead, BufReader, Write},
    path::{Path, PathBuf},
    process::{Child, Command, Stdio},
    sync::mpsc::{self, Receiver},
    thread,
    time::{Duration, Instant},
};
use tempfile::TempDir;

/// Only a failing test waits this long.
const PATIENCE: Duration = Duration::from_secs(120);

struct Program {
    child: Child,
    lines: Receiver<String>,
}

impl Program {
    fn start(file: &Path, arguments: &str) -> Self {
        let (reader, writer) = io::pipe().unwrap();
        let child = Command::new(env!("CARGO_BIN_EXE_progress"))
            .args("--bind 127.0.0.1:0 --no-announce --exit-with-stdin".split(' '))
            .args(arguments.split(' '))
            .env("PROGRESS_FILE", file)
            .stdin(Stdio::piped())
            .stdout(writer.try_clone().unwrap())
            .stderr(writer)
            .spawn()
            .unwrap();
        let (sender, lines) = mpsc::channel();
        thread::spawn(move || {
            let mut lines = BufReader::new(reader).lines().map_while(Result::ok);
            lines.try_for_each(|line| sender.send(line))
        });
        Self { child, lines }
    }

    /// What follows `text` in the next line that has it.
    fn wait_for(&self, text: &str) -> String {
        loop {
            let line = self.lines.recv_timeout(PATIENCE).expect(text);
            println!("{line}");
            if let Some((_, rest)) = line.split_once(text) {
                return rest.to_owned();
            }
        }
    }

    fn number_after(&self, text: &str) -> u64 {
        self.wait_for(text).parse().unwrap()
    }

    fn signal(&self, name: &str) {
        let kill = format!("kill -{name} {}", self.child.id());
        assert!(
            Command::new("sh")
                .args(["-c", &kill])
                .status()
                .unwrap()
                .success()
        );
    }

    fn stop(&mut self) {
        self.signal("TERM");
        // Not `wait`, which closes the standard input first.
        until(|| self.child.try_wait().unwrap().is_some());
        assert!(self.child.wait().unwrap().success());
    }
}

impl Drop for Program {
    fn drop(&mut self) {
        let _ = self.child.kill();
        let _ = self.child.wait();
    }
}

fn until(mut condition: impl FnMut() -> bool) {
    let began = Instant::now();
    while !condition() {
        assert!(began.elapsed() < PATIENCE);
        thread::sleep(Duration::from_micros(100));
    }
}

fn new_file() -> (TempDir, PathBuf) {
    let folder = TempDir::new().unwrap();
    let file = folder.path().join("progress.json");
    (folder, file)
}

/// A server, and Ann's client.
fn play(file: &Path, arguments: &str) -> (Program, Program) {
    let server = Program::start(file, arguments);
    let address = server.wait_for("listening on ");
    let ann = Program::start(file, &format!("client {address} --headless --name Ann"));
    (server, ann)
}

fn saved(file: &Path) -> BTreeMap<String, u64> {
    serde_json::from_slice(&fs::read(file).unwrap()).unwrap()
}

#[test]
fn stopping_loses_no_point() {
    let (_folder, file) = new_file();
    let mut points = 0;
    for _ in 0..2 {
        let (mut server, _ann) = play(&file, "server");
        assert_eq!(server.number_after("\"Ann\" resumes with "), points);
        // Until she has more than the first save holds.
        until(|| {
            writeln!(server.child.stdin.as_ref().unwrap(), "points").unwrap();
            let now = server.wait_for("points: {\"Ann\": ");
            now.trim_end_matches('}').parse::<u64>().unwrap() > points + 5
        });
        server.stop();
        points = server.number_after("\"Ann\" leaves with ");
        assert_eq!(saved(&file)["Ann"], points);
    }
}

#[test]
fn being_killed_in_a_save_leaves_the_last_one_whole() {
    let (_folder, file) = new_file();
    let draft = file.with_added_extension("new");
    // So many that a save takes long enough to be caught.
    let others: BTreeMap<_, _> = (0..200_000).map(|n| (format!("Player {n}"), n)).collect();
    fs::write(&file, serde_json::to_vec(&others).unwrap()).unwrap();
    let (mut points, mut caught) = (0, 0);
    until(|| {
        let (mut server, _ann) = play(&file, "server");
        assert_eq!(server.number_after("\"Ann\" resumes with "), points);
        until(|| saved(&file).get("Ann") > Some(&points));
        until(|| draft.exists());
        server.child.kill().unwrap();
        server.child.wait().unwrap();
        caught += u32::from(draft.exists());
        let mut all = saved(&file);
        points = all.remove("Ann").unwrap();
        assert!(all == others);
        caught == 2
    });
}

#[test]
fn damaged_file_is_named_and_left_alone() {
    let (_folder, file) = new_file();
    fs::write(&file, "{\"Ann\": 12").unwrap();
    let (mut server, ann) = play(&file, "server");
    ann.wait_for("your progress cannot be loaded");
    server.wait_for("progress.json: EOF while parsing");
    server.stop();
    assert_eq!(fs::read_to_string(&file).unwrap(), "{\"Ann\": 12");
}

#[test]
fn save_that_hangs_does_not_keep_the_server_from_stopping() {
    let (_folder, file) = new_file();
    // Opening a named pipe that nobody reads blocks for ever.
    let pipe = Command::new("mkfifo")
        .arg(file.with_added_extension("new"))
        .status();
    assert!(pipe.unwrap().success());
    let (mut server, ann) = play(&file, "server --task-wait 0.2");
    server.wait_for("\"Ann\" resumes with ");
    server.stop();
    server.wait_for("warning: tasks not finished after 200ms");
    ann.wait_for("the server closed the game");
}
