//! Frozen with release 0.1.0: never edit this file. If it fails, a change has broken that release.
//!
//! Runs the executor. These tests share nothing with the others, which may change.

use std::{
    env,
    fs::{self, File},
    io::{self, BufRead, BufReader, Read, Write},
    net::{TcpListener, TcpStream},
    path::Path,
    process::{Child, Command, Stdio},
    sync::mpsc::{self, Receiver, Sender},
    thread,
    time::{Duration, Instant},
};
use tempfile::TempDir;

/// Only a failing test waits this long, so it can suit the busiest machine.
const PATIENCE: Duration = Duration::from_secs(180);

#[track_caller]
pub(super) fn wait<T>(what: &str, mut condition: impl FnMut() -> Option<T>) -> T {
    let start = Instant::now();
    loop {
        if let Some(value) = condition() {
            return value;
        }
        assert!(start.elapsed() < PATIENCE, "never came: {what}");
        thread::sleep(Duration::from_millis(50));
    }
}

/// A scratch copy of `project/`.
pub(super) fn project() -> TempDir {
    let package = env::var_os("CARGO_MANIFEST_DIR").expect("run by cargo");
    let saved = Path::new(&package).join("tests/executor/released/project/.");
    let folder = TempDir::new().unwrap();
    let copied = Command::new("cp")
        .arg("-R")
        .arg(saved)
        .arg(folder.path())
        .status();
    assert!(copied.unwrap().success());
    folder
}

pub(super) struct Process {
    child: Child,
    output: TempDir,
}

impl Process {
    pub(super) fn start(folder: &TempDir, arguments: &str, variables: &[(&str, &str)]) -> Self {
        let output = TempDir::new().unwrap();
        let file = |name| File::create(output.path().join(name)).unwrap();
        let child = Command::new(env!("CARGO_BIN_EXE_executor"))
            .args(arguments.split_whitespace())
            .current_dir(folder)
            .env_remove("FYROX_NAIA_PASSWORD")
            .envs(variables.iter().copied())
            .stdin(Stdio::piped())
            .stdout(file("stdout"))
            .stderr(file("stderr"))
            .spawn()
            .unwrap();
        Self { child, output }
    }

    /// The rest of the line of the standard output that starts so.
    pub(super) fn printed(&self, start: &str) -> String {
        self.line("stdout", start)
    }

    pub(super) fn logged(&self, start: &str) -> String {
        self.line("stderr", start)
    }

    fn line(&self, stream: &str, start: &str) -> String {
        wait(start, || {
            let text = self.read(stream);
            let mut lines = text.split_inclusive('\n');
            lines.find_map(|it| Some(it.strip_prefix(start)?.strip_suffix('\n')?.to_owned()))
        })
    }

    fn read(&self, stream: &str) -> String {
        String::from_utf8_lossy(&fs::read(self.output.path().join(stream)).unwrap()).into_owned()
    }

    /// Closes its standard input, and returns its exit code.
    pub(super) fn leave(mut self) -> i32 {
        self.child.stdin = None;
        self.exit_code()
    }

    pub(super) fn exit_code(mut self) -> i32 {
        let code = wait("its end", || self.child.try_wait().unwrap())
            .code()
            .unwrap();
        let log = self.read("stderr");
        let names_cause = log
            .lines()
            .last()
            .is_some_and(|it| it.starts_with("error: "));
        assert!(code == 0 || names_cause, "{log}");
        code
    }
}

impl Drop for Process {
    fn drop(&mut self) {
        let _ = self.child.kill();
        let _ = self.child.wait();
        // Shown only if the test fails.
        println!("{}{}", self.read("stdout"), self.read("stderr"));
    }
}

pub(super) fn get(address: &str, path: &str) -> String {
    let (mut stream, mut page) = (TcpStream::connect(address).unwrap(), String::new());
    let request = format!("GET {path} HTTP/1.1\r\nHost: localhost\r\nConnection: close\r\n\r\n");
    stream.write_all(request.as_bytes()).unwrap();
    stream.read_to_string(&mut page).unwrap();
    page
}

/// A stand-in for the Agones sidecar on loopback: its port, and each request's first line.
pub(super) fn sidecar() -> (String, Receiver<String>) {
    let listener = TcpListener::bind("127.0.0.1:0").unwrap();
    let port = listener.local_addr().unwrap().port().to_string();
    let (calls, received) = mpsc::channel();
    thread::spawn(move || {
        for stream in listener.incoming().flatten() {
            if answer(stream, &calls).is_ok_and(|call| call.starts_with("POST /shutdown ")) {
                break;
            }
        }
    });
    (port, received)
}

fn answer(mut stream: TcpStream, calls: &Sender<String>) -> io::Result<String> {
    let mut reader = BufReader::new(&stream);
    let lines = reader.by_ref().lines().map_while(Result::ok);
    let head: Vec<_> = lines.take_while(|line| !line.is_empty()).collect();
    let length = head.iter().find_map(|line| {
        line.to_lowercase()
            .strip_prefix("content-length: ")?
            .parse()
            .ok()
    });
    io::copy(&mut reader.take(length.unwrap_or(0)), &mut io::sink())?;
    let call = head.first().cloned().unwrap_or_default();
    let _ = calls.send(call.clone());
    stream.write_all(b"HTTP/1.1 200 OK\r\nContent-Length: 2\r\nConnection: close\r\n\r\n{}")?;
    Ok(call)
}
