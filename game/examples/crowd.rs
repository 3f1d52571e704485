//! The CPU time of a whole server process in large matches, with real scenes, QUIC and uneven links.
//! The server and its bots run on a slowed clock, so that few cores can carry them all.

mod processes;

use processes::{Build, Outcome, Process, Request, count, print, print_phases, stat};
use serde_json::Value;

/// The round trip and the jitter of each quarter of the players, in milliseconds.
const LINKS: [[&str; 2]; 4] = [["20", "4"], ["80", "8"], ["140", "14"], ["200", "20"]];
const SETTLING_SECONDS: u64 = 2;
const MEASURED_SECONDS: u64 = 6;
/// A wreck returns after 3 s, and must then land.
const RESTING_SECONDS: u64 = 6;
/// In metres: the interest radius, and by how much a resting object may differ. Tanks in a heap tremble.
const RADIUS: f64 = 100.0;
const TOLERANCE: f64 = 0.05;

struct Case {
    name: &'static str,
    level: &'static str,
    players: usize,
    slowdown: u32,
    /// Whether all objects go to everyone, and not only those in the radius.
    all_in_sight: bool,
    /// Whether the first release has the level too.
    is_released: bool,
}

const CROWD_1000: Case = Case {
    name: "crowd_1000",
    level: "data/load/crowd.rgs",
    players: 1000,
    slowdown: 6,
    all_in_sight: false,
    is_released: false,
};
const CASES: [Case; 3] = [
    CROWD_1000,
    Case {
        name: "crowd_200",
        level: "data/tanks/arena.rgs",
        players: 200,
        slowdown: 3,
        all_in_sight: true,
        is_released: true,
    },
    Case {
        name: "resting_10000",
        level: "data/load/resting_10000.rgs",
        players: 16,
        slowdown: 2,
        all_in_sight: true,
        is_released: true,
    },
];

fn join(build: &Build, command: &[&str], [latency, jitter]: [&str; 2]) -> Outcome<Process> {
    let link = [
        "--latency",
        latency,
        "--jitter",
        jitter,
        "--loss",
        "1",
        "--timeout",
        "60",
    ];
    build.start(&[command, &link].concat())
}

/// Prints the case's figures under `name`, and returns the server's share of a core.
fn run(case: &Case, build: &Build, name: &str) -> Outcome<f64> {
    let build = build.slowed(case.slowdown);
    let command = ["server", "--limit", "players=1000", "--timeout", "60"];
    let (server, address) = build.serve(&command, case.level)?;
    // One whole client, whose view is checked. It comes first, and so is player 1.
    let watcher = join(&build, &["client", &address, "--headless"], LINKS[2])?;
    server.await_players(1)?;
    let mut bots = Vec::new();
    for (index, link) in LINKS.into_iter().enumerate() {
        let share = (case.players / LINKS.len() - usize::from(index == 0)).to_string();
        bots.push(join(&build, &["bots", &address, "--count", &share], link)?);
    }
    server.await_players(case.players)?;
    build.wait(SETTLING_SECONDS);
    let usage = server.usage(MEASURED_SECONDS)?;

    // With no more input all comes to rest. Each state is a difference from earlier ones, so an error on
    // the way would still show.
    bots.iter().try_for_each(Process::freeze)?;
    build.wait(RESTING_SECONDS);
    let megabytes = server.peak_megabytes()?;
    let truth = server.stop()?;
    let view = watcher.finish()?;
    let playing = count(&truth, "players");
    if playing != case.players {
        return Err(format!("only {playing} of {} players were left", case.players).into());
    }
    for figure in ["updates_deferred", "time_lost_ms"] {
        // The first release does not report lost time.
        if let Ok(count @ 1.0..) = stat(&truth, figure) {
            return Err(format!("{name}: the server fell behind: {figure} is {count}").into());
        }
    }
    let compared = compare(case, &view, &truth)?;

    print(&format!("{name}_core_percent"), usage.core_percent, "%");
    print(&format!("{name}_rss_mb"), megabytes, "MB");
    print(&format!("{name}_slowdown"), case.slowdown.into(), "x");
    print(
        &format!("{name}_objects_compared"),
        compared as f64,
        "objects",
    );
    print_phases(name, &truth, &usage, &build)?;
    Ok(usage.core_percent)
}

fn distance(a: &Value, b: &Value) -> f64 {
    let axis = |object: &Value, axis: usize| object["position"][axis].as_f64().unwrap_or(f64::NAN);
    let squares = (0..3).map(|index| (axis(a, index) - axis(b, index)).powi(2));
    squares.sum::<f64>().sqrt()
}

/// Fails unless the watcher has every tank and marker that it should see, in its place. Returns how many.
fn compare(case: &Case, view: &Value, truth: &Value) -> Outcome<usize> {
    let lasting = |report: &Value| -> Vec<Value> {
        let objects = report["objects"].as_array().into_iter().flatten();
        let is_kind =
            |it: &&Value, kind| it["prefab"].as_str().is_some_and(|it| it.ends_with(kind));
        (objects
            .filter(|it| is_kind(it, "tank") || is_kind(it, "marker"))
            .cloned())
        .collect()
    };
    let (mut seen, mut real) = (lasting(view), lasting(truth));
    if !case.all_in_sight {
        let own = real.iter().find(|it| it["owner"] == 1).cloned();
        let own = own.ok_or("the watcher has no tank")?;
        real.retain(|object| distance(object, &own) < RADIUS - TOLERANCE);
    }
    seen.sort_by_key(|object| object["id"].as_u64());
    for object in &real {
        let id = &object["id"];
        let found = seen.binary_search_by_key(&id.as_u64(), |it| it["id"].as_u64());
        let copy = &seen[found.map_err(|_| format!("the watcher lacks object {id}"))?];
        let metres = distance(copy, object);
        if metres.is_nan() || metres > TOLERANCE {
            return Err(format!("the watcher has object {id} {metres} m from its place").into());
        }
    }
    match real.len() {
        ..=1 => Err("the watcher had nothing to see".into()),
        count => Ok(count),
    }
}

fn main() -> Outcome {
    let request = Request::read(&CASES.map(|case| case.name))?;
    for case in CASES.iter().filter(|case| request.has(case.name)) {
        let own = run(case, &Build::own()?, case.name)?;
        if let Some(other) = request.beside.as_ref().filter(|_| case.is_released) {
            let other = run(case, other, &format!("beside_{}", case.name))?;
            print(&format!("{}_ratio", case.name), own / other, "x");
        }
    }
    Ok(())
}
