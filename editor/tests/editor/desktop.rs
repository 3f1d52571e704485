//! A virtual display and a scratch project for one test.

use std::{
    env,
    fs::{self, File},
    io::{BufRead, BufReader},
    path::{Path, PathBuf},
    process::{Child, Command, Stdio},
    sync::{Mutex, PoisonError},
    thread,
    time::{Duration, Instant},
};
use tempfile::TempDir;

const INSIDE_VARIABLE: &str = "FYROX_NAIA_TEST_DESKTOP";
/// Only a failing test waits this long, so it can suit the busiest machine.
pub(crate) const PATIENCE: Duration = Duration::from_secs(400);
const WHOLE_TEST: Duration = Duration::from_secs(1800);

pub(crate) fn checkout() -> PathBuf {
    Path::new(&env::var_os("CARGO_MANIFEST_DIR").expect("run by cargo")).join("..")
}

pub(crate) fn poll<T>(limit: Duration, mut condition: impl FnMut() -> Option<T>) -> Option<T> {
    let start = Instant::now();
    while start.elapsed() < limit {
        if let Some(value) = condition() {
            return Some(value);
        }
        thread::sleep(Duration::from_millis(20));
    }
    None
}

/// A child process that ends with the test.
struct Owned(Child);

impl Owned {
    fn start(command: &mut Command) -> Self {
        let child = command.spawn();
        Self(child.unwrap_or_else(|error| panic!("{command:?}: {error}; run ./dev setup")))
    }
}

impl Drop for Owned {
    fn drop(&mut self) {
        let _ = self.0.kill();
        let _ = self.0.wait();
    }
}

/// Runs the calling test again in a process of its own, and `test` there. An editor needs that:
/// it takes the working directory, the display and the only event loop.
pub(crate) fn enter(test: impl FnOnce()) {
    if env::var_os(INSIDE_VARIABLE).is_some() {
        return test();
    }
    // One at a time, since software rendering takes a whole core.
    static TURN: Mutex<()> = Mutex::new(());
    let _turn = TURN.lock().unwrap_or_else(PoisonError::into_inner);
    let (display, _processes) = open_display();
    let project = TempDir::new().unwrap();
    let mut copy = Command::new("cp");
    copy.arg("-R").arg(checkout().join("data"));
    assert!(copy.arg(project.path()).status().unwrap().success());

    let program = env::current_exe().unwrap();
    let executor = program.ancestors().nth(2).unwrap().join("executor");
    assert!(executor.is_file(), "no executor; run ./dev test");
    let output_path = project.path().join("output.log");
    let output = File::create(&output_path).unwrap();
    let mut inside = Owned::start(
        Command::new(&program)
            .args(["--exact", thread::current().name().unwrap(), "--nocapture"])
            .current_dir(&project)
            .env(INSIDE_VARIABLE, "1")
            .env("FYROX_NAIA_EXECUTOR", executor)
            .env("DISPLAY", display)
            .env("XDG_CONFIG_HOME", project.path().join("config"))
            .env_remove("CARGO_TARGET_DIR")
            .env_remove("WAYLAND_DISPLAY")
            .env_remove("WAYLAND_SOCKET")
            .env_remove("FYROX_NAIA_PASSWORD")
            .stdout(output.try_clone().unwrap())
            .stderr(output),
    );
    let status = poll(WHOLE_TEST, || inside.0.try_wait().unwrap());
    let output = fs::read(output_path).unwrap();
    let output = String::from_utf8_lossy(&output);
    assert!(
        status.is_some_and(|status| status.success()) && output.contains(" 1 passed"),
        "{output}\nended with {status:?}"
    );
}

fn open_display() -> (String, [Owned; 2]) {
    let mut server = Owned::start(
        Command::new("Xvfb")
            .args("-displayfd 1 -screen 0 1024x768x24 -nolisten tcp -noreset".split(' '))
            .stdout(Stdio::piped())
            .stderr(Stdio::null()),
    );
    let mut number = String::new();
    BufReader::new(server.0.stdout.as_mut().unwrap())
        .read_line(&mut number)
        .unwrap();
    let name = format!(":{}", number.trim());
    let manager = Owned::start(
        Command::new("openbox")
            .arg("--sm-disable")
            .env("DISPLAY", &name)
            .stdout(Stdio::null())
            .stderr(Stdio::null()),
    );
    let mut ask = Command::new("xdotool");
    ask.arg("get_num_desktops").env("DISPLAY", &name);
    poll(PATIENCE, || {
        ask.output().ok()?.status.success().then_some(())
    })
    .expect("the window manager did not start");
    (name, [manager, server])
}

/// A window on the test's display.
#[derive(Debug)]
pub(crate) struct Window {
    process: u32,
    corner: [i32; 2],
    size: [i32; 2],
}

impl Window {
    /// Waits for the window whose title matches `pattern`.
    pub(crate) fn titled(pattern: &str) -> Self {
        poll(PATIENCE, || Self::find(pattern).filter(Self::program_runs))
            .unwrap_or_else(|| panic!("no window {pattern}"))
    }

    fn find(pattern: &str) -> Option<Self> {
        let output = Command::new("xdotool")
            .args(["search", "--onlyvisible", "--name", &format!("^{pattern}$")])
            .args(["getwindowpid", "getwindowgeometry", "--shell"])
            .output()
            .ok()?;
        let text = String::from_utf8(output.stdout).ok()?;
        let value = |key| {
            text.lines()
                .find_map(|line| line.strip_prefix(key)?.parse().ok())
        };
        Some(Self {
            process: text.lines().next()?.parse().ok()?,
            corner: [value("X=")?, value("Y=")?],
            size: [value("WIDTH=")?, value("HEIGHT=")?],
        })
    }

    pub(crate) fn overlaps(&self, other: &Self) -> bool {
        (0..2).all(|axis| {
            self.corner[axis] < other.corner[axis] + other.size[axis]
                && other.corner[axis] < self.corner[axis] + self.size[axis]
        })
    }

    pub(crate) fn program_arguments(&self) -> Vec<String> {
        let line = fs::read_to_string(format!("/proc/{}/cmdline", self.process)).unwrap();
        line.split_terminator('\0')
            .skip(1)
            .map(String::from)
            .collect()
    }

    pub(crate) fn program_runs(&self) -> bool {
        // A process that has ended has no `exe`, even before its parent has waited for it.
        Path::new(&format!("/proc/{}/exe", self.process)).exists()
    }
}
