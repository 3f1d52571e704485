//! `fyrox-naia package`, with the development build in place of the optimised one.

use crate::program::{EXECUTOR, Program, checkout, command_of, run};
use std::{fs, path::Path, process::Command};
use tempfile::TempDir;

/// Root can write anywhere, so the test also checks that nothing changed.
fn listing(folder: &Path) -> String {
    run(Command::new("find")
        .arg(folder)
        .args(["-printf", "%p %s %T@\n"]))
}

#[test]
fn many_copies_run_from_a_read_only_folder_with_an_odd_name() {
    let scratch = TempDir::new().unwrap();
    // Not through ./dev, whose cargo would take this test's variables for a change, and build anew.
    let made = run(
        Command::new(Path::new(EXECUTOR).with_file_name("fyrox-naia"))
            .current_dir(checkout())
            .args(["package", "--binary", EXECUTOR, "--out"])
            .arg(scratch.path()),
    );
    let folder = scratch.path().join("Jeux vidéo ñ");
    fs::create_dir(&folder).unwrap();
    let archive = made.lines().last().unwrap();
    run(Command::new("tar")
        .args(["--strip-components=1", "-xzf", archive, "-C"])
        .arg(&folder));
    // Only the package has this level, which shows that the checkout's data is not what runs.
    fs::rename(
        folder.join("data/tanks/arena.rgs"),
        folder.join("data/tanks/own.rgs"),
    )
    .unwrap();
    fs::rename(
        folder.join("data/tanks/arena.rgs.meta"),
        folder.join("data/tanks/own.rgs.meta"),
    )
    .unwrap();
    run(Command::new("chmod").args(["-R", "a-w"]).arg(&folder));
    let before = listing(&folder);

    let elsewhere = TempDir::new().unwrap();
    let start = |arguments: &str| {
        Program::spawn(
            command_of(folder.join("executor"), arguments)
                .current_dir(&elsewhere)
                .env_clear(),
        )
    };
    let alone =
        start("host --headless --name Own --seconds 0.2 --override-scene data/tanks/own.rgs");
    let server = start("server --game asteroids");
    let address = server.address();
    let clients =
        ["A", "B", "C"].map(|name| start(&format!("client {address} --headless --name {name}")));
    let clients = clients.map(Program::playing);
    let output = server.output() + &clients[0].output();
    assert!(
        !output.contains("error") && !output.contains("warning"),
        "{output}"
    );
    assert_eq!(server.leave().names(), ["A", "B", "C"]);
    assert_eq!(alone.succeeds()["level"], "data/tanks/own.rgs");

    assert_eq!(listing(&folder), before);
    assert_eq!(fs::read_dir(&elsewhere).unwrap().count(), 0);
    run(Command::new("chmod").args(["-R", "u+w"]).arg(&folder));
}
