//! Frozen with release 0.1.0: never edit this file. If it fails, a change has broken that release.
//!
//! What operators and their tools rely on: every flag, every key of the config file, key files,
//! the output's lines, the exit codes, and the names in the report and the metrics. `project/` was
//! saved by that release.

// The lints of later compilers must not force an edit.
#![allow(clippy::all)]

mod process;

use process::{Process, get, project, sidecar};
use serde_json::{Value, json};
use std::fs;
use tempfile::TempDir;

const FINGERPRINT: &str = "7e6c259811795ffa9f3f25356f9ea2fe0dfe3d7fbd155a75e15fb729cd55680a";

const STATS: &str = "rtt_ms jitter_ms loss_percent bytes_in bytes_out interpolation_delay_ms \
    rollbacks replayed_ticks last_correction_m inputs_used inputs_missed input_wait_ticks \
    updates_deferred dropped_inputs dropped_states dropped_rpcs effects ticks_measured frames";
const PHASES: &str = "tick receive scripts physics capture encode send rollback tick_gap";
const CAUSES: &str = "players pending_handshakes connections_per_address password \
    password_guesses_per_minute packets_per_second bytes_per_second malformed version game \
    malformed_state rpc_or_queue_limit unreliable_over_rate message_for_unseen_object";

/// Every flag that both a server and a client take, but for those about access.
const FLAGS: &str = "--game tanks --override-scene data/annex.rgs --bot --headless --window 400x300 \
    --position -10,40 --title Frozen --fullscreen --quality low --fps 20 --volume 50 \
    --bind 127.0.0.1:0 --timeout 100 --rejoin 5 --no-migration --no-announce --send-rate 20 \
    --budget 200000 --drain 1 --exit-with-stdin --verbose --seconds 600 --latency 40 --jitter 2 \
    --loss 1 --duplication 1% --seed 7 --overlay --draw-server-poses --log-mispredictions";

fn report(folder: &TempDir, file: &str) -> Value {
    serde_json::from_str(&fs::read_to_string(folder.path().join(file)).unwrap()).unwrap()
}

fn assert_report(report: &Value, role: &str) {
    assert_eq!(
        [&report["role"], &report["level"]],
        [role, "data/annex.rgs"]
    );
    assert!(report["tick"].is_u64());
    // The name was longer than `name_chars`.
    let player = &report["players"][0];
    assert!(player["id"].is_u64() && player["name"] == "Zoë", "{report}");
    let you = if role == "client" {
        &player["id"]
    } else {
        &Value::Null
    };
    assert_eq!(report.get("you"), Some(you));

    let object = &report["objects"][0];
    assert!(
        object["id"].is_u64() && object["fields"].is_object(),
        "{report}"
    );
    assert_eq!(
        [&object["prefab"], &object["owner"]],
        [&json!("runner"), &player["id"]]
    );
    let position: [f32; 3] = serde_json::from_value(object["position"].clone()).unwrap();
    assert_eq!(position.map(f32::round), [0.0, 1.0, 0.0]);

    let stats = &report["stats"];
    let times = PHASES
        .split(' ')
        .flat_map(|it| ["mean", "p99", "max"].map(|of| format!("{it}_{of}_ms")));
    for name in STATS.split(' ').map(String::from).chain(times) {
        assert!(stats[&name].is_number(), "no {name} in {stats}");
    }
    assert!(stats["bytes_by_prefab"].is_object() && stats["refusals"].is_object());
}

fn assert_metrics(address: &str) {
    let page = process::wait("a player's round trip", || {
        Some(get(address, "/metrics")).filter(|page| page.contains("player=\"worst\""))
    });
    let has = |start: String| assert!(page.contains(&format!("\n{start}")), "no {start} in {page}");
    for family in [
        "players gauge",
        "objects gauge",
        "received_bytes_total counter",
        "sent_bytes_total counter",
        "tick_seconds histogram",
        "round_trip_seconds gauge",
        "refusals_total counter",
    ] {
        has(format!("# TYPE fyrox_naia_{family}\n"));
    }
    let plain =
        "players objects received_bytes_total sent_bytes_total tick_seconds_sum tick_seconds_count";
    for name in plain.split(' ') {
        has(format!("fyrox_naia_{name} "));
    }
    for (series, labels) in [
        (
            "tick_seconds_bucket{le",
            "0.0005 0.001 0.002 0.004 0.008 0.016 0.033 0.1 1 +Inf",
        ),
        ("round_trip_seconds{player", "best median worst"),
        ("refusals_total{cause", CAUSES),
    ] {
        for label in labels.split(' ') {
            has(format!("fyrox_naia_{series}=\"{label}\"}} "));
        }
    }
}

/// A fleet's server and its client, each with these arguments.
fn play(server: &str, client: &str) {
    let folder = project();
    let (port, calls) = sidecar();
    let variables = [("AGONES_SDK_HTTP_PORT", port.as_str())];
    let server = Process::start(&folder, &format!("server {server}"), &variables);
    let address = server.printed("listening on ");
    assert!(address.starts_with("127.0.0.1:"));
    assert_eq!(server.printed("fingerprint "), FINGERPRINT);
    process::wait("Ready", || {
        calls
            .try_iter()
            .find(|call| call.starts_with("POST /ready "))
    });

    let stranger = format!("client {address} --headless --bind 127.0.0.1:0 --timeout 100");
    assert_eq!(Process::start(&folder, &stranger, &[]).exit_code(), 1);
    let client = Process::start(&folder, &format!("client {address} {client}"), &[]);
    assert_metrics(&server.printed("metrics on "));
    // Enough ticks for the client to have taken a view with its runner in it.
    client.logged("playing ");
    let ticks = || {
        let page = get(&server.printed("metrics on "), "/metrics");
        let count = page
            .lines()
            .find_map(|it| it.strip_prefix("fyrox_naia_tick_seconds_count "));
        count.unwrap().parse::<u64>().unwrap()
    };
    let first = ticks();
    process::wait("five seconds of play", || {
        (ticks() > first + 300).then_some(())
    });

    assert_eq!([server.leave(), client.exit_code()], [0, 0]);
    let seen = report(&folder, "client.json");
    assert_report(&report(&folder, "server.json"), "server");
    assert_report(&seen, "client");
    assert!(seen["stats"]["rtt_ms"].as_f64().unwrap() > 40.0);
}

#[test]
fn every_key_of_the_config_file() {
    play("--config server.toml", "--config client.toml");
}

#[test]
fn every_flag() {
    let server = "--name Frozen --password-file password.txt --key server.key --limit players=3 \
        --limit name-chars=3 --metrics 127.0.0.1:0 --agones --report server.json";
    let client =
        format!("--name Zoëlla --password sesame --pin {FINGERPRINT} --report client.json");
    play(&format!("{FLAGS} {server}"), &format!("{FLAGS} {client}"));
}

#[test]
fn the_other_commands_and_exit_codes() {
    let folder = project();
    let start = |arguments: &str, variables: &[(&str, &str)]| {
        Process::start(
            &folder,
            &format!("--bind 127.0.0.1:0 --timeout 100 {arguments}"),
            variables,
        )
    };
    let host = "host --headless -o data/annex.rgs --certificate server.key --key server.key \
        --no-announce --exit-with-stdin --report host.json";
    let host = start(host, &[("FYROX_NAIA_PASSWORD", "sesame")]);
    assert_eq!(host.printed("fingerprint "), FINGERPRINT);
    let address = host.printed("listening on ");
    let bots = format!("bots {address} --count 2 --seconds 0.5");
    assert_eq!(start(&bots, &[]).exit_code(), 1);
    assert_eq!(
        start(&format!("{bots} --password sesame"), &[]).exit_code(),
        0
    );
    assert_eq!(host.leave(), 0);
    assert_eq!(report(&folder, "host.json")["role"], "host");

    let alone = "--override-scene data/annex.rgs --headless --seconds 0.1";
    for (arguments, code) in [
        (alone, 0),
        ("--help", 0),
        ("check --help", 0),
        ("--sped 3", 2),
    ] {
        assert_eq!(start(arguments, &[]).exit_code(), code, "{arguments}");
    }
}
