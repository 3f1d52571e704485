//! Runs other programs, and passes on what they say.

use crate::Outcome;
use std::{
    env,
    io::{self, BufRead, BufReader, Read},
    process::{Command, Stdio},
    sync::mpsc::{self, RecvTimeoutError, Sender},
    thread,
    time::Duration,
};

const CANCEL_POLL: Duration = Duration::from_millis(100);

/// News of packaging.
#[derive(Debug, PartialEq)]
pub enum Progress {
    /// A new step begins.
    Step(String),
    /// A line from cargo or another tool.
    Output(String),
    /// How many of how many units cargo has built in this step.
    Compiled(u32, u32),
}

/// Whoever waits for a package.
pub trait Monitor {
    /// Takes news.
    fn report(&self, progress: Progress);

    /// Whether to end the running tool and give up.
    fn is_cancelled(&self) -> bool {
        false
    }
}

/// The cargo that started this program, or else the one on the path.
pub fn cargo() -> Command {
    let mut cargo = Command::new(env::var_os("CARGO").unwrap_or_else(|| "cargo".into()));
    // `cargo run` leaves these behind, and build scripts that watch them (ring's) would run again.
    for (name, _) in env::vars_os() {
        let text = name.to_string_lossy();
        if text.starts_with("CARGO_PKG_") || text.starts_with("CARGO_MANIFEST_") {
            cargo.env_remove(&name);
        }
    }
    cargo
}

fn cannot_run(command: &Command, error: &io::Error) -> String {
    format!("cannot run {}: {error}", command.get_program().display())
}

/// The standard output of a quick tool. Its failure is its first line of errors.
pub(crate) fn output_of(command: &mut Command) -> Outcome<String> {
    let output = command.output();
    let output = output.map_err(|error| cannot_run(command, &error))?;
    if !output.status.success() {
        let errors = String::from_utf8_lossy(&output.stderr);
        let first = errors.lines().find(|line| line.starts_with("error"));
        let cause = first.unwrap_or(errors.trim());
        return Err(cause.trim_start_matches("error: ").to_owned());
    }
    Ok(String::from_utf8_lossy(&output.stdout).into_owned())
}

/// Runs a slow tool as the step `what`. Returns the lines of JSON in its output, and reports the rest.
pub(crate) fn run(
    what: &str,
    command: &mut Command,
    monitor: &dyn Monitor,
) -> Outcome<Vec<String>> {
    monitor.report(Progress::Step(what.to_owned()));
    let (pipe, errors) = (Stdio::piped(), Stdio::piped());
    let child = command
        .env("CARGO_TERM_PROGRESS_WHEN", "always")
        .env("CARGO_TERM_PROGRESS_WIDTH", "100")
        .env("CARGO_TERM_COLOR", "never")
        .stdin(Stdio::null())
        .stdout(pipe)
        .stderr(errors)
        .spawn();
    let mut child = child.map_err(|error| cannot_run(command, &error))?;
    let (sender, lines) = mpsc::channel();
    relay(child.stdout.take(), sender.clone());
    relay(child.stderr.take(), sender);
    let (mut json, mut first_error) = (Vec::new(), None);
    while !monitor.is_cancelled() {
        match lines.recv_timeout(CANCEL_POLL) {
            Ok(line) if line.starts_with('{') => json.push(line),
            Ok(line) => {
                if line.starts_with("error") {
                    first_error.get_or_insert_with(|| line.clone());
                }
                monitor.report(progress_of(line));
            }
            Err(RecvTimeoutError::Timeout) => {}
            Err(RecvTimeoutError::Disconnected) => {
                let status = child.wait().map_err(|error| error.to_string())?;
                let cause = first_error.unwrap_or_else(|| status.to_string());
                let failure = format!("{what} failed: {}", cause.trim_start_matches("error: "));
                return status.success().then_some(json).ok_or(failure);
            }
        }
    }
    let _ = child.kill().and_then(|()| child.wait());
    Err("cancelled".to_owned())
}

fn relay(pipe: Option<impl Read + Send + 'static>, lines: Sender<String>) {
    let Some(pipe) = pipe else { return };
    thread::spawn(move || {
        for bytes in BufReader::new(pipe).split(b'\n').map_while(Result::ok) {
            // Cargo's progress bar ends in a carriage return, and is wiped by an escape or by spaces.
            let text = String::from_utf8_lossy(&bytes).replace("\u{1b}[K", "");
            for line in text.split('\r').filter(|line| !line.trim().is_empty()) {
                let _ = lines.send(line.trim_end().to_owned());
            }
        }
    });
}

fn progress_of(line: String) -> Progress {
    let counts = || {
        let (_, rest) = line
            .trim_start()
            .strip_prefix("Building [")?
            .split_once("] ")?;
        let (done, all) = rest.split(':').next()?.trim().split_once('/')?;
        Some(Progress::Compiled(done.parse().ok()?, all.parse().ok()?))
    };
    counts().unwrap_or(Progress::Output(line))
}
