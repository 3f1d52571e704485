//! Measures the real server process under load from `executor bots`, on loopback and on the real clock.

mod processes;

use processes::{Build, Outcome, Usage, count, print, print_phases, stat};
use serde_json::Value;
use std::{
    thread,
    time::{Duration, Instant},
};

/// Long enough for 200 players to join.
const WARM_UP: Duration = Duration::from_secs(8);
const MEASURED_SECONDS: u64 = 20;

struct Run {
    report: Value,
    usage: Usage,
    megabytes: f64,
}

fn run(level: &str, players: usize) -> Outcome<Run> {
    let (server, address) = Build::own()?.serve(&["server"], level)?;
    let bots = Build::own()?.start(&["bots", &address, "--count", &players.to_string()])?;
    thread::sleep(WARM_UP);
    let usage = server.usage(MEASURED_SECONDS)?;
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

fn tanks() -> Outcome {
    let run = run("data/tanks/arena.rgs", 200)?;
    print("tick_p99_ms", stat(&run.report, "tick_p99_ms")?, "ms");
    print("server_rss_mb", run.megabytes, "MB");
    print("tanks_core_percent", run.usage.core_percent, "%");
    print_phases("tanks", &run.report, &run.usage, &Build::own()?)?;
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
    print_phases("swarm", &full.report, &full.usage, &Build::own()?)?;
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
        let report = Build::own()?
            .start(&["client", address, "--headless", "--seconds", &stay])?
            .finish()?;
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
    let (server, address) = Build::own()?.serve(&["server"], "data/load/moving_2000.rgs")?;
    let watcher = Build::own()?.start(&["client", &address, "--headless"])?;
    let bots = Build::own()?.start(&["bots", &address, "--count", "49"])?;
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
    let (server, address) = Build::own()?.serve(&["server"], "data/load/resting_10000.rgs")?;
    let others = Build::own()?.start(&["bots", &address, "--count", "8"])?;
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
    let (server, address) = Build::own()?.serve(&["server"], "data/tanks/arena.rgs")?;
    print(
        "idle_core_percent",
        server.usage(MEASURED_SECONDS)?.core_percent,
        "%",
    );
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
