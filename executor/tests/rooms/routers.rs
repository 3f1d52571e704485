//! Players who are each behind a router.

use crate::{
    internet::{Home, Internet, Router},
    namespace::figure,
    program::{Program, play_for, poll},
};
use std::time::Instant;

const BAD_LINK: &str = "--latency 150 --loss 5";

fn join(home: &Home, code: &str, arguments: &str) -> Program {
    home.start(&format!("client {code} {arguments}")).playing()
}

/// Waits until one of them has taken over and written `line`, and the other has followed it.
fn await_migration<'a>(guests: [&'a Program; 2], line: &str) -> &'a Program {
    guests
        .iter()
        .for_each(|it| _ = it.wait_for("playing again"));
    let has_room = |it: &&Program| it.output().contains(line);
    let host = poll(|| guests.into_iter().find(has_room));
    host.unwrap_or_else(|| {
        panic!(
            "nobody has {line:?}:\n{}",
            guests.map(Program::output).join("\n")
        )
    })
}

fn match_outlives_its_host(kind: Router, name: &str, path: &str) {
    let internet = Internet::new();
    let homes = [kind; 4].map(|kind| internet.home(kind));
    let host = homes[0].start("host --name Hal --timeout 6");
    let code = host.wait_for("invite ");

    let began = Instant::now();
    let first = join(&homes[3], &code, "--no-migration");
    figure(
        &format!("join_s_{name}"),
        began.elapsed().as_secs_f64(),
        "s",
    );
    first.leave();

    let typed = format!("{} - {}", &code[..4], &code[4..]).to_lowercase();
    let ann = join(
        &homes[1],
        &typed,
        &format!("--name Ann --bot --timeout 6 {BAD_LINK}"),
    );
    let bob = join(
        &homes[2],
        &code,
        &format!("--name Bob --bot --timeout 6 {BAD_LINK}"),
    );
    play_for(3);
    let look = |arguments: &str| join(&homes[3], &code, &format!("--no-migration {arguments}"));
    let before = look(&format!("--seconds 4 {BAD_LINK}")).succeeds();
    assert_eq!(before["stats"]["path"], path);
    assert_eq!(before["invite"], *code);
    assert!(before.stat("rtt_ms") > 140.0, "{}", before["stats"]);
    host.signal("KILL");

    // It asks while the room has no host.
    let newcomer = look("--name Cy");
    await_migration([&ann, &bob], &format!("invite {code}"));
    play_for(2);
    let after = newcomer.leave();
    assert_eq!(after.names(), ["Ann", "Bob", "Cy"]);
    assert!(after.tick() > before.tick());
    for name in ["Ann", "Bob"] {
        assert_eq!(after.player(name), before.player(name));
    }
    assert_eq!(after["stats"]["path"], path);
    assert_eq!(internet.lobby.metric("rooms"), 1);
    drop((ann.leave(), bob.leave()));
    homes.iter().for_each(Home::assert_no_strays);
}

pub(crate) fn ordinary() {
    match_outlives_its_host(Router::Ordinary, "ordinary", "direct");
}

pub(crate) fn symmetric() {
    match_outlives_its_host(Router::Symmetric, "symmetric", "relayed");
}

pub(crate) fn udp_blocked() {
    match_outlives_its_host(Router::UdpBlocked, "udp_blocked", "relayed");
}

pub(crate) fn direct_match_outlives_its_lobby_and_then_its_host() {
    let mut internet = Internet::new();
    let homes = [Router::Ordinary; 4].map(|kind| internet.home(kind));
    let host = homes[0].start("host --name Hal");
    let code = host.wait_for("invite ");
    let ann = join(&homes[1], &code, "--name Ann");
    let bob = join(&homes[2], &code, "--name Bob");
    play_for(5);
    internet.lobby.kill();
    host.wait_for("warning: lobby unreachable");
    // For longer than the timeout.
    play_for(11);
    assert!(!ann.output().contains("reconnecting"), "{}", ann.output());
    assert_eq!(host.leave().names(), ["Ann", "Bob", "Hal"]);

    let successor = await_migration([&ann, &bob], "warning: lobby unreachable");
    internet.lobby.restart();
    assert_eq!(successor.wait_for("invite "), code);
    let view = join(&homes[3], &code, "--name Cy --seconds 1").succeeds();
    assert_eq!(view.names(), ["Ann", "Bob", "Cy"]);
    homes.iter().for_each(Home::assert_no_strays);
}

pub(crate) fn guest_rejoins_after_its_router_was_down() {
    let internet = Internet::new();
    let homes = [Router::Ordinary; 2].map(|kind| internet.home(kind));
    // A full room must not keep it out.
    let server = homes[0].start("server --timeout 4 --rejoin 100 --limit players=1");
    let ann = join(
        &homes[1],
        &server.wait_for("invite "),
        "--name Ann --timeout 4 --rejoin 100",
    );
    homes[1].set_router_on(false);
    ann.wait_for("reconnecting");
    homes[1].set_router_on(true);
    ann.wait_for("playing again");
    server.wait_for("player 1 \"Ann\" rejoined");
    assert_eq!(ann.leave()["you"], 1);
}

pub(crate) fn passwords_and_bans_go_by_a_relayed_guests_address() {
    let internet = Internet::new();
    let homes = [Router::Symmetric; 3].map(|kind| internet.home(kind));
    let mut server =
        homes[0].start("server --password sesame --limit password_guesses_per_minute=1");
    let code = server.wait_for("invite ");
    let refused = |home: &Home, arguments: &str, cause: &str| {
        home.start(&format!("client {code} {arguments}"))
            .fails(&[cause]);
    };
    refused(&homes[1], "", "a password is needed");
    refused(&homes[1], "--password barley", "wrong password");
    refused(&homes[1], "--password sesame", "too many wrong passwords");
    let bob = join(&homes[2], &code, "--password sesame");
    server.type_in(b"ban 1 rude\n");
    assert_eq!(server.wait_for("\"Player\" at "), homes[2].public_address);
    bob.wait_for("banned: rude");
    refused(&homes[2], "--password sesame", "banned: rude");
}

/// Matches of Tanks with four bots, all relayed.
pub(crate) fn relayed_matches_per_core() {
    const MATCHES: u32 = 3;
    const SECONDS: u64 = 30;
    let internet = Internet::new();
    let homes = [Router::Symmetric; 2].map(|kind| internet.home(kind));
    let mut players = Vec::new();
    for _ in 0..MATCHES {
        let host = homes[0].start("host --bot");
        let code = host.wait_for("invite ");
        players.extend([0; 3].map(|_| join(&homes[1], &code, "--bot")));
        players.push(host);
    }
    let totals = || {
        (
            internet.lobby.cpu_seconds(),
            internet.lobby.metric("relayed_bytes_total"),
        )
    };
    let before = totals();
    play_for(SECONDS);
    let (after, match_seconds) = (totals(), f64::from(MATCHES) * SECONDS as f64);
    figure(
        "relayed_matches_per_core",
        match_seconds / (after.0 - before.0),
        "count",
    );
    let kilobytes = (after.1 - before.1) as f64 / 1000.0;
    figure(
        "relayed_kb_per_s_per_match",
        kilobytes / match_seconds,
        "kB/s",
    );
    let first = players.swap_remove(0).leave();
    assert!(first["stats"]["path"] == "relayed" && first.names().len() == 4);
}
