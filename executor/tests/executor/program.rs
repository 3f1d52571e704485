//! A running executor, and what it wrote.

use crate::view::View;
use std::{
    env, fs,
    io::{BufRead, BufReader, Read, Write},
    path::{Path, PathBuf},
    process::{Child, Command, Stdio},
    sync::{Arc, Mutex},
    thread::{self, JoinHandle},
    time::{Duration, Instant},
};
use tempfile::TempDir;

pub(crate) const EXECUTOR: &str = env!("CARGO_BIN_EXE_executor");
/// Only a failing test waits this long, so it can suit the busiest machine.
const PATIENCE: Duration = Duration::from_secs(120);

pub(crate) fn checkout() -> PathBuf {
    Path::new(&env::var_os("CARGO_MANIFEST_DIR").expect("run by cargo")).join("..")
}

/// A folder with a copy of `data/`, for a test to damage.
pub(crate) fn copy_of_data() -> TempDir {
    let folder = TempDir::new().unwrap();
    run(Command::new("cp")
        .arg("-R")
        .arg(checkout().join("data"))
        .arg(folder.path()));
    folder
}

/// Runs a tool to its successful end, and returns its output.
pub(crate) fn run(command: &mut Command) -> String {
    let output = command
        .output()
        .unwrap_or_else(|error| panic!("{command:?}: {error}; run ./dev setup"));
    assert!(
        output.status.success(),
        "{command:?}: {}",
        String::from_utf8_lossy(&output.stderr)
    );
    String::from_utf8(output.stdout).unwrap()
}

pub(crate) fn poll<T>(mut condition: impl FnMut() -> Option<T>) -> Option<T> {
    let start = Instant::now();
    while start.elapsed() < PATIENCE {
        if let Some(value) = condition() {
            return Some(value);
        }
        thread::sleep(Duration::from_millis(20));
    }
    None
}

/// Lets the match run: part of a scenario, never a wait for something to happen.
pub(crate) fn play_for(seconds: u64) {
    thread::sleep(Duration::from_secs(seconds));
}

/// A child process that ends with the test.
pub(crate) struct Owned(pub(crate) Child);

impl Drop for Owned {
    fn drop(&mut self) {
        let _ = self.0.kill();
        let _ = self.0.wait();
    }
}

/// `program` with these space-separated arguments, bound to loopback and with no display.
pub(crate) fn command_of(program: impl AsRef<Path>, arguments: &str) -> Command {
    let mut command = Command::new(program.as_ref());
    command
        .args(["--bind", "127.0.0.1:0"])
        .args(arguments.split_whitespace())
        .current_dir(checkout());
    for variable in [
        "DISPLAY",
        "WAYLAND_DISPLAY",
        "WAYLAND_SOCKET",
        "FYROX_NAIA_PASSWORD",
    ] {
        command.env_remove(variable);
    }
    command
}

pub(crate) fn command(arguments: &str) -> Command {
    command_of(EXECUTOR, arguments)
}

type Lines = Arc<Mutex<Vec<String>>>;

pub(crate) struct Program {
    child: Owned,
    stdout: Lines,
    stderr: Lines,
    readers: Vec<JoinHandle<()>>,
    folder: TempDir,
}

impl Program {
    pub(crate) fn start(arguments: &str) -> Self {
        Self::spawn(&mut command(arguments))
    }

    /// A headless client, once it is playing.
    pub(crate) fn join(address: &str, arguments: &str) -> Self {
        Self::start(&format!("client {address} --headless {arguments}")).playing()
    }

    pub(crate) fn spawn(command: &mut Command) -> Self {
        let folder = TempDir::new().unwrap();
        if !command.get_args().any(|argument| argument == "--report") {
            command
                .arg("--report")
                .arg(folder.path().join("report.json"));
        }
        command.arg("--exit-with-stdin").stdin(Stdio::piped());
        let mut child = command
            .stdout(Stdio::piped())
            .stderr(Stdio::piped())
            .spawn()
            .unwrap();
        let (stdout, stderr) = (Lines::default(), Lines::default());
        let readers = vec![
            collect(child.stdout.take().unwrap(), stdout.clone()),
            collect(child.stderr.take().unwrap(), stderr.clone()),
        ];
        Self {
            child: Owned(child),
            stdout,
            stderr,
            readers,
            folder,
        }
    }

    pub(crate) fn playing(self) -> Self {
        self.wait_for("playing ");
        self
    }

    pub(crate) fn address(&self) -> String {
        self.wait_for("listening on ")
    }

    /// What follows `text` in the first line that has it.
    pub(crate) fn wait_for(&self, text: &str) -> String {
        let found = poll(|| {
            let ended = self.readers.iter().all(JoinHandle::is_finished);
            let rest = self
                .output()
                .lines()
                .find_map(|line| Some(line.split_once(text)?.1.to_owned()));
            (ended || rest.is_some()).then_some(rest)
        });
        found
            .flatten()
            .unwrap_or_else(|| panic!("no {text:?} in:\n{}", self.output()))
    }

    pub(crate) fn output(&self) -> String {
        [&self.stdout, &self.stderr]
            .map(|lines| lines.lock().unwrap().join("\n"))
            .join("\n")
    }

    pub(crate) fn type_in(&mut self, bytes: &[u8]) {
        self.child
            .0
            .stdin
            .as_mut()
            .unwrap()
            .write_all(bytes)
            .unwrap();
    }

    pub(crate) fn is_running(&mut self) -> bool {
        self.child.0.try_wait().unwrap().is_none()
    }

    pub(crate) fn signal(&self, name: &str) {
        run(Command::new("sh")
            .arg("-c")
            .arg(format!("kill -{name} {}", self.child.0.id())));
    }

    /// Closes its standard input, and returns its last view.
    pub(crate) fn leave(mut self) -> View {
        self.child.0.stdin = None;
        self.succeeds()
    }

    /// Waits for it to end well by itself, and returns its last view.
    pub(crate) fn succeeds(mut self) -> View {
        assert_eq!(self.exit_code(), Some(0), "{}", self.output());
        View::parse(&fs::read_to_string(self.folder.path().join("report.json")).unwrap())
    }

    /// Waits for it to fail with exactly one line, which has each of `causes`.
    pub(crate) fn fails(mut self, causes: &[&str]) -> String {
        assert!(matches!(self.exit_code(), Some(1 | 2)), "{}", self.output());
        let lines = self.stderr.lock().unwrap();
        assert!(
            lines.len() == 1 && lines[0].starts_with("error: "),
            "{lines:#?}"
        );
        assert!(
            causes.iter().all(|cause| lines[0].contains(cause)),
            "no {causes:?} in {lines:?}"
        );
        lines[0].clone()
    }

    pub(crate) fn exit_code(&mut self) -> Option<i32> {
        let status = poll(|| self.child.0.try_wait().unwrap());
        let status = status.unwrap_or_else(|| panic!("still running:\n{}", self.output()));
        self.readers
            .drain(..)
            .for_each(|reader| reader.join().unwrap());
        status.code()
    }
}

fn collect(pipe: impl Read + Send + 'static, lines: Lines) -> JoinHandle<()> {
    thread::spawn(move || {
        for line in BufReader::new(pipe).lines().map_while(Result::ok) {
            lines.lock().unwrap().push(line);
        }
    })
}
