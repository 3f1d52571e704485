//! A running lobby.

use std::{
    fs,
    io::{BufRead, BufReader, Read, Write},
    net::TcpStream,
    path::{Path, PathBuf},
    process::{Child, Command, Stdio},
};
use tempfile::TempDir;

/// It ends with the test.
pub(crate) struct Lobby {
    program: PathBuf,
    arguments: String,
    state: TempDir,
    child: Option<Child>,
    pub(crate) link: String,
    pub(crate) address: String,
    metrics: String,
}

impl Lobby {
    pub(crate) fn start(program: impl AsRef<Path>, arguments: &str) -> Self {
        let mut lobby = Self {
            program: program.as_ref().to_owned(),
            arguments: format!("--bind 127.0.0.1:0 --metrics 127.0.0.1:0 {arguments}"),
            state: TempDir::new().unwrap(),
            child: None,
            link: String::new(),
            address: String::new(),
            metrics: String::new(),
        };
        lobby.restart();
        lobby
    }

    pub(crate) fn kill(&mut self) {
        if let Some(mut child) = self.child.take() {
            let _ = child.kill();
            let _ = child.wait();
        }
    }

    pub(crate) fn restart(&mut self) {
        self.kill();
        let child = Command::new(&self.program)
            .args(self.arguments.split_whitespace())
            .arg("--state")
            .arg(self.state.path())
            .stdout(Stdio::piped())
            .spawn();
        let child = child.expect("build the lobby first: cargo build --workspace --bins");
        let mut lines = BufReader::new(self.child.insert(child).stdout.as_mut().unwrap()).lines();
        let mut word_after = |start: &str| {
            let line = lines.next().expect("the lobby did not start").unwrap();
            line.strip_prefix(start).unwrap().to_owned()
        };
        self.link = word_after("lobby ");
        self.address = word_after("listening on ");
        self.metrics = word_after("metrics on ");
    }

    /// The metric whose name ends in this.
    pub(crate) fn metric(&self, name: &str) -> u64 {
        let (mut stream, mut page) = (TcpStream::connect(&self.metrics).unwrap(), String::new());
        stream.write_all(b"GET /metrics HTTP/1.1\r\n\r\n").unwrap();
        stream.read_to_string(&mut page).unwrap();
        let start = format!("fyrox_naia_lobby_{name} ");
        let value = page.lines().find_map(|line| line.strip_prefix(&start));
        value
            .unwrap_or_else(|| panic!("no {name} in {page}"))
            .parse()
            .unwrap()
    }

    pub(crate) fn refusals(&self, cause: &str) -> u64 {
        self.metric(&format!("refusals_total{{cause={cause:?}}}"))
    }

    fn process_file(&self, name: &str) -> String {
        let id = self.child.as_ref().unwrap().id();
        fs::read_to_string(format!("/proc/{id}/{name}")).unwrap()
    }

    /// The most that it has had resident.
    pub(crate) fn peak_megabytes(&self) -> f64 {
        let status = self.process_file("status");
        let (_, rest) = status.split_once("VmHWM:").unwrap();
        rest.split_whitespace()
            .next()
            .unwrap()
            .parse::<f64>()
            .unwrap()
            / 1000.0
    }

    /// In user space and in the kernel.
    pub(crate) fn cpu_seconds(&self) -> f64 {
        let stat = self.process_file("stat");
        let hundredths = stat.split(' ').skip(13).take(2);
        hundredths.map(|it| it.parse::<f64>().unwrap()).sum::<f64>() / 100.0
    }
}

impl Drop for Lobby {
    fn drop(&mut self) {
        self.kill();
    }
}
