//! What the benchmarks of real processes share. They read CPU time and memory from `/proc`, so they
//! need Linux, and each prints one JSON object a line.

#![allow(dead_code, reason = "each benchmark uses a part")]

use serde_json::Value;
use std::{
    error::Error,
    fs,
    io::{BufRead, BufReader},
    path::{Path, PathBuf},
    process::{Child, Command, Stdio},
    thread,
    time::{Duration, Instant},
};

pub(crate) type Outcome<T = ()> = Result<T, Box<dyn Error>>;

/// Bytes a second for each client: enough that nothing is held back.
const BUDGET: &str = "2000000";
/// Debian's package `libfaketime` has it. The loader fills in the folder.
const FAKETIME: &str = "/usr/$LIB/faketime/libfaketime.so.1";
const PHASES: [&str; 7] = [
    "tick", "receive", "scripts", "physics", "capture", "encode", "send",
];

pub(crate) fn print(name: &str, value: f64, unit: &str) {
    println!(r#"{{"name": "{name}", "value": {value:.3}, "unit": "{unit}"}}"#);
}

fn column(file: PathBuf, index: usize) -> Outcome<f64> {
    let text = fs::read_to_string(file)?;
    Ok(text
        .split_whitespace()
        .nth(index)
        .unwrap_or_default()
        .parse()?)
}

/// An executor, with the folder that holds its `data/`.
#[derive(Clone)]
pub(crate) struct Build {
    executor: PathBuf,
    folder: PathBuf,
    /// The clocks of its processes run this many times slower than the real one.
    slowdown: u32,
}

impl Build {
    pub(crate) fn own() -> Outcome<Self> {
        Ok(Self {
            executor: std::env::current_exe()?.with_file_name("../executor"),
            folder: concat!(env!("CARGO_MANIFEST_DIR"), "/..").into(),
            slowdown: 1,
        })
    }

    /// Another checkout, in which `cargo build --release` has been run.
    pub(crate) fn of_checkout(folder: &Path) -> Outcome<Self> {
        let executor = folder.join("target/release/executor");
        let missing = |error| format!("{}: {error}", executor.display());
        Ok(Self {
            executor: executor.canonicalize().map_err(missing)?,
            folder: folder.into(),
            slowdown: 1,
        })
    }

    pub(crate) fn slowed(&self, slowdown: u32) -> Self {
        Self {
            slowdown,
            ..self.clone()
        }
    }

    /// Sleeps for seconds of its processes' time.
    pub(crate) fn wait(&self, seconds: u64) {
        thread::sleep(Duration::from_secs(seconds) * self.slowdown);
    }

    pub(crate) fn start(&self, arguments: &[&str]) -> Outcome<Process> {
        let (report, log) = (
            tempfile::NamedTempFile::new()?,
            tempfile::NamedTempFile::new()?,
        );
        let mut command = Command::new(&self.executor);
        if self.slowdown > 1 {
            let speed = format!("+0 x{}", 1.0 / f64::from(self.slowdown));
            command.envs([("LD_PRELOAD", FAKETIME), ("FAKETIME", &speed)]);
        }
        let child = command
            .current_dir(&self.folder)
            .args(arguments)
            .args(["--bind", "127.0.0.1:0", "--exit-with-stdin", "--report"])
            .arg(report.path())
            .stdin(Stdio::piped())
            .stdout(Stdio::piped())
            .stderr(log.reopen()?)
            .spawn()?;
        Ok(Process {
            child,
            report: report.into_temp_path(),
            log: log.into_temp_path(),
            build: self.clone(),
        })
    }

    /// `command` is `server` or `host`, with any flags. Also returns the address.
    pub(crate) fn serve(&self, command: &[&str], level: &str) -> Outcome<(Process, String)> {
        let flags = [
            "--no-announce",
            "--budget",
            BUDGET,
            "--override-scene",
            level,
        ];
        let mut server = self.start(&[command, &flags].concat())?;
        let output = server.child.stdout.as_mut().ok_or("no output")?;
        let mut lines = BufReader::new(output).lines().map_while(Result::ok);
        let address = lines.find_map(|line| line.strip_prefix("listening on ").map(str::to_owned));
        let address = address.ok_or_else(|| server.failure())?;
        match server.log().contains("LD_PRELOAD") {
            true => Err("a slowed clock needs libfaketime".into()),
            false => Ok((server, address)),
        }
    }
}

/// Shares are of the time by the process's own clock.
pub(crate) struct Usage {
    pub(crate) core_percent: f64,
    pub(crate) tick_thread_percent: f64,
    /// The share of this virtual machine's time that its host gave to others.
    pub(crate) stolen_percent: f64,
}

/// One run of an executor, which leaves when its standard input closes.
pub(crate) struct Process {
    child: Child,
    report: tempfile::TempPath,
    log: tempfile::TempPath,
    build: Build,
}

impl Process {
    fn log(&self) -> String {
        fs::read_to_string(&self.log).unwrap_or_default()
    }

    fn failure(&self) -> String {
        format!(
            "the executor failed: {}",
            self.log().lines().last().unwrap_or_default()
        )
    }

    /// Waits until this many players have joined this server, for as long as more keep coming.
    pub(crate) fn await_players(&self, count: usize) -> Outcome {
        let (mut joined, mut since) = (0, Instant::now());
        while joined < count {
            thread::sleep(Duration::from_millis(100));
            let now = self
                .log()
                .lines()
                .filter(|it| it.ends_with("\" joined"))
                .count();
            if now > std::mem::replace(&mut joined, now) {
                since = Instant::now();
            } else if since.elapsed() > Duration::from_secs(20) * self.build.slowdown {
                return Err(format!("only {joined} of {count} players joined").into());
            }
        }
        Ok(())
    }

    /// Stops it where it is, as a machine that hangs.
    pub(crate) fn freeze(&self) -> Outcome {
        let kill = format!("kill -STOP {}", self.child.id());
        Command::new("sh").args(["-c", &kill]).status()?;
        Ok(())
    }

    /// Of all its threads, and of the one that ticks.
    fn cpu_seconds(&self) -> Outcome<[f64; 2]> {
        let process = PathBuf::from(format!("/proc/{}", self.child.id()));
        let of = |thread: PathBuf| Ok(column(thread.join("schedstat"), 0)? / 1e9);
        let threads = fs::read_dir(process.join("task"))?;
        let all = threads
            .map(|thread| of(thread?.path()))
            .sum::<Outcome<f64>>()?;
        Ok([all, of(process)?])
    }

    pub(crate) fn usage(&self, seconds: u64) -> Outcome<Usage> {
        // In hundredths of a second, over all cores.
        let stolen = || column("/proc/stat".into(), 8);
        let (start, cpu_before, stolen_before) = (Instant::now(), self.cpu_seconds()?, stolen()?);
        self.build.wait(seconds);
        let (real, cpu) = (start.elapsed().as_secs_f64(), self.cpu_seconds()?);
        let own = real / f64::from(self.build.slowdown);
        let cores = thread::available_parallelism()?.get() as f64;
        Ok(Usage {
            core_percent: 100.0 * (cpu[0] - cpu_before[0]) / own,
            tick_thread_percent: 100.0 * (cpu[1] - cpu_before[1]) / own,
            stolen_percent: (stolen()? - stolen_before) / real / cores,
        })
    }

    pub(crate) fn peak_megabytes(&self) -> Outcome<f64> {
        let status = fs::read_to_string(format!("/proc/{}/status", self.child.id()))?;
        let kilobytes = status
            .lines()
            .find_map(|line| line.strip_prefix("VmHWM:"))
            .ok_or("no VmHWM")?;
        Ok(kilobytes.trim().trim_end_matches(" kB").parse::<f64>()? / 1000.0)
    }

    pub(crate) fn stop(mut self) -> Outcome<Value> {
        self.child.stdin = None;
        self.finish()
    }

    pub(crate) fn finish(mut self) -> Outcome<Value> {
        // `wait` would close the standard input first.
        let _input = self.child.stdin.take();
        match self.child.wait()?.success() {
            true => Ok(serde_json::from_slice(&fs::read(&self.report)?)?),
            false => Err(self.failure().into()),
        }
    }
}

impl Drop for Process {
    fn drop(&mut self) {
        let _ = self.child.kill().and_then(|()| self.child.wait());
    }
}

pub(crate) fn count(report: &Value, list: &str) -> usize {
    report[list].as_array().map_or(0, Vec::len)
}

pub(crate) fn stat(report: &Value, name: &str) -> Outcome<f64> {
    Ok(report["stats"][name]
        .as_f64()
        .ok_or(format!("the report has no {name}"))?)
}

/// The mean times of the parts of a server's tick, in real milliseconds.
pub(crate) fn print_phases(case: &str, report: &Value, usage: &Usage, build: &Build) -> Outcome {
    print(
        &format!("{case}_tick_thread_percent"),
        usage.tick_thread_percent,
        "%",
    );
    print(&format!("{case}_stolen_percent"), usage.stolen_percent, "%");
    for name in PHASES.map(|phase| format!("{phase}_mean_ms")) {
        let real = stat(report, &name)? * f64::from(build.slowdown);
        print(&format!("{case}_{name}"), real, "ms");
    }
    Ok(())
}

/// What a benchmark's command line asks for: `[--beside CHECKOUT] [PART]...`.
pub(crate) struct Request {
    pub(crate) beside: Option<Build>,
    parts: Vec<String>,
}

impl Request {
    pub(crate) fn read(known: &[&str]) -> Outcome<Self> {
        let (mut words, mut beside, mut parts) = (std::env::args().skip(1), None, Vec::new());
        while let Some(word) = words.next() {
            if word == "--beside" {
                let folder = words.next().ok_or("--beside needs a checkout's folder")?;
                beside = Some(Build::of_checkout(folder.as_ref())?);
            } else if known.contains(&word.as_str()) {
                parts.push(word);
            } else {
                return Err(format!("no part is called {word}; there are {known:?}").into());
            }
        }
        Ok(Self { beside, parts })
    }

    pub(crate) fn has(&self, part: &str) -> bool {
        self.parts.is_empty() || self.parts.iter().any(|it| it == part)
    }
}
