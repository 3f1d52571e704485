//! Measures the real server process under load from `executor bots`, on loopback. Prints one JSON
//! object per line. It reads the server's CPU time and memory from `/proc`, so it needs Linux.

use serde_json::Value;
use std::{
    error::Error,
    fs,
    io::{BufRead, BufReader},
    path::PathBuf,
    process::{Child, Command, Stdio},
    thread,
    time::{Duration, Instant},
};

type Outcome<T = ()> = Result<T, Box<dyn Error>>;

/// Long enough for 200 players to join.
const WARM_UP: Duration = Duration::from_secs(8);
const MEASURED: Duration = Duration::from_secs(20);
/// Bytes a second for each client: enough that nothing is held back.
const BUDGET: &str = "2000000";
const PHASES: [&str; 6] = ["receive", "scripts", "physics", "capture", "encode", "send"];

fn print(name: &str, value: f64, unit: &str) {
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

struct Usage {
    core_percent: f64,
    tick_thread_percent: f64,
    /// The share of this virtual machine's time that its host gave to others.
    stolen_percent: f64,
}

/// One run of the executor, which leaves when its standard input closes.
struct Process {
    child: Child,
    report: tempfile::TempPath,
}

impl Process {
    fn start(arguments: &[&str]) -> Outcome<Self> {
        let report = tempfile::NamedTempFile::new()?.into_temp_path();
        let child = Command::new(std::env::current_exe()?.with_file_name("../executor"))
            .current_dir(concat!(env!("CARGO_MANIFEST_DIR"), "/.."))
            .args(arguments)
            .args(["--bind", "127.0.0.1:0", "--exit-with-stdin", "--report"])
            .arg(&report)
            .stdin(Stdio::piped())
            .stdout(Stdio::piped())
            .stderr(Stdio::null())
            .spawn()?;
        Ok(Self { child, report })
    }

    fn server(level: &str) -> Outcome<(Self, String)> {
        let mut server = Self::start(&[
            "server",
            "--no-announce",
            "--budget",
            BUDGET,
            "--override-scene",
            level,
        ])?;
        let mut lines = BufReader::new(server.child.stdout.as_mut().ok_or("no output")?)
            .lines()
            .map_while(Result::ok);
        let address = lines.find_map(|line| line.strip_prefix("listening on ").map(str::to_owned));
        Ok((server, address.ok_or("the server did not start")?))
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

    fn usage(&self) -> Outcome<Usage> {
        // In hundredths of a second, over all cores.
        let stolen = || column("/proc/stat".into(), 8);
        let (start, cpu_before, stolen_before) = (Instant::now(), self.cpu_seconds()?, stolen()?);
        thread::sleep(MEASURED);
        let (seconds, cpu) = (start.elapsed().as_secs_f64(), self.cpu_seconds()?);
        let cores = thread::available_parallelism()?.get() as f64;
        Ok(Usage {
            core_percent: 100.0 * (cpu[0] - cpu_before[0]) / seconds,
            tick_thread_percent: 100.0 * (cpu[1] - cpu_before[1]) / seconds,
            stolen_percent: (stolen()? - stolen_before) / seconds / cores,
        })
    }

    fn peak_megabytes(&self) -> Outcome<f64> {
        let status = fs::read_to_string(format!("/proc/{}/status", self.child.id()))?;
        let kilobytes = status
            .lines()
            .find_map(|line| line.strip_prefix("VmHWM:"))
            .ok_or("no VmHWM")?;
        Ok(kilobytes.trim().trim_end_matches(" kB").parse::<f64>()? / 1000.0)
    }

    fn stop(mut self) -> Outcome<Value> {
        self.child.stdin = None;
        self.finish()
    }

    fn finish(mut self) -> Outcome<Value> {
        // `wait` would close the standard input first.
        let _input = self.child.stdin.take();
        match self.child.wait()?.success() {
            true => Ok(serde_json::from_slice(&fs::read(&self.report)?)?),
            false => Err("the executor failed".into()),
        }
    }
}

fn count(report: &Value, list: &str) -> usize {
    report[list].as_array().map_or(0, Vec::len)
}

fn stat(report: &Value, name: &str) -> Outcome<f64> {
    Ok(report["stats"][name]
        .as_f64()
        .ok_or(format!("the report has no {name}"))?)
}

struct Run {
    report: Value,
    usage: Usage,
    megabytes: f64,
}

fn run(level: &str, players: usize) -> Outcome<Run> {
    let (server, address) = Process::server(level)?;
    let bots = Process::start(&["bots", &address, "--count", &players.to_string()])?;
    thread::sleep(WARM_UP);
    let usage = server.usage()?;
    let (megabytes, report) = (server.peak_megabytes()?, server.stop()?);
    bots.stop()?;
    if stat(&report, "updates_deferred")? > 0.0 {
        return Err("an object was left out of an update".into());
    }
    match count(&report, "players") {
        joined if joined == players => Ok(Run {
            report,
            usage,
            megabytes,
        }),
        joined => Err(format!("only {joined} of {players} bots were playing").into()),
    }
}

fn print_phases(case: &str, run: &Run) -> Outcome {
    print(
        &format!("{case}_tick_thread_percent"),
        run.usage.tick_thread_percent,
        "%",
    );
    print(
        &format!("{case}_stolen_percent"),
        run.usage.stolen_percent,
        "%",
    );
    for phase in ["tick"].iter().chain(&PHASES) {
        print(
            &format!("{case}_{phase}_mean_ms"),
            stat(&run.report, &format!("{phase}_mean_ms"))?,
            "ms",
        );
    }
    Ok(())
}

fn tanks() -> Outcome {
    let run = run("data/tanks/arena.rgs", 200)?;
    print("tick_p99_ms", stat(&run.report, "tick_p99_ms")?, "ms");
    print("server_rss_mb", run.megabytes, "MB");
    print("tanks_core_percent", run.usage.core_percent, "%");
    print_phases("tanks", &run)?;
    for tanks in [100, 50] {
        let run = self::run("data/tanks/arena.rgs", tanks)?;
        print(
            &format!("tick_p99_ms_{tanks}_tanks"),
            stat(&run.report, "tick_p99_ms")?,
            "ms",
        );
    }
    Ok(())
}

fn swarm() -> Outcome {
    check_swarm()?;
    let full = run("data/load/moving_2000.rgs", 50)?;
    print("server_core_percent", full.usage.core_percent, "%");
    print_phases("swarm", &full)?;
    for (what, tenth) in [
        ("objects", run("data/load/moving_200.rgs", 50)?),
        ("clients", run("data/load/moving_2000.rgs", 5)?),
    ] {
        print(
            &format!("cpu_growth_10x_{what}"),
            full.usage.core_percent / tenth.usage.core_percent,
            "x",
        );
        print(
            &format!("memory_growth_10x_{what}"),
            full.megabytes / tenth.megabytes,
            "x",
        );
    }
    Ok(())
}

/// From starting a client until it has left with more than `objects`, for the shortest stay that gets them.
fn visit(address: &str, objects: usize) -> Outcome<(f64, Value)> {
    for stay in (1..=50).map(|tenths| (f64::from(tenths) / 10.0).to_string()) {
        let start = Instant::now();
        let report =
            Process::start(&["client", address, "--headless", "--seconds", &stay])?.finish()?;
        if count(&report, "objects") > objects {
            return Ok((start.elapsed().as_secs_f64(), report));
        }
    }
    Err(format!("no client got {objects} objects").into())
}

fn positions(report: &Value) -> impl Iterator<Item = f64> {
    let objects = report["objects"].as_array().into_iter().flatten();
    objects
        .flat_map(|object| (0..3).map(|axis| object["position"][axis].as_f64().unwrap_or(f64::NAN)))
}

fn compare(view: &Value, truth: &Value) -> Outcome {
    const PRECISION_METRES: f64 = 0.001;
    let mut pairs = positions(view).zip(positions(truth));
    let agree = pairs.all(|(seen, real)| (seen - real).abs() <= PRECISION_METRES);
    match agree && count(view, "objects") == count(truth, "objects") {
        true => Ok(()),
        false => Err("the client has an object in the wrong place".into()),
    }
}

/// A whole client watches the swarm beside the bots, and then alone, which brings it to rest. Each
/// state is a difference from earlier ones, so an error on the way would still show at the end.
fn check_swarm() -> Outcome {
    let (server, address) = Process::server("data/load/moving_2000.rgs")?;
    let watcher = Process::start(&["client", &address, "--headless"])?;
    let bots = Process::start(&["bots", &address, "--count", "49"])?;
    thread::sleep(WARM_UP);
    bots.stop()?;
    thread::sleep(Duration::from_secs(3));
    let (view, truth) = (watcher.stop()?, server.stop()?);
    // They start on a grid of whole metres.
    if positions(&truth).all(|metres| metres.fract() == 0.0) {
        return Err("the swarm never moved".into());
    }
    compare(&view, &truth)
}

fn join() -> Outcome {
    let (server, address) = Process::server("data/load/resting_10000.rgs")?;
    let others = Process::start(&["bots", &address, "--count", "8"])?;
    thread::sleep(WARM_UP);
    let (seconds, view) = visit(&address, 10_000)?;
    let truth = server.stop()?;
    others.stop()?;
    compare(&view, &truth)?;
    print("join_10000_s", seconds, "s");
    print("join_tick_max_ms", stat(&truth, "tick_max_ms")?, "ms");
    print(
        "join_tick_gap_max_ms",
        stat(&truth, "tick_gap_max_ms")?,
        "ms",
    );
    Ok(())
}

fn idle() -> Outcome {
    let (server, address) = Process::server("data/tanks/arena.rgs")?;
    print("idle_core_percent", server.usage()?.core_percent, "%");
    print("join_s", visit(&address, 1)?.0, "s");
    server.stop().map(drop)
}

fn main() -> Outcome {
    let chosen = std::env::args().nth(1);
    let cases = [
        ("tanks", tanks as fn() -> Outcome),
        ("swarm", swarm),
        ("join", join),
        ("idle", idle),
    ];
    cases
        .iter()
        .filter(|(name, _)| chosen.as_ref().is_none_or(|chosen| chosen == name))
        .try_for_each(|(_, case)| case())
}
